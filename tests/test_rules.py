import re
import shlex

import numpy as np
import pytest
from frameworks import Program, run_programs
from manual import code_blocks, magnitude_rules
from snippets import briefly

from outlayer import OutlayerError, suggest
from outlayer.rules import load_rules
from outlayer.rules.references import broken_references

TASK = """\
tasks:
  mood:
    summary: How a text feels.
    predicts: class
    heads:
      - activation: softmax
        nodes: {per: class}
        loss: {keras: sparse_categorical_crossentropy, torch: CrossEntropyLoss}
"""
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def test_the_built_in_rules_are_whole():
    rules = load_rules()
    assert list(broken_references(rules)) == []
    assert all(entry.summary for entry in (*rules.activations.values(), *rules.losses.values()))
    used = {head.recipe for entry in (*rules.tasks.values(), *rules.objectives.values()) for head in entry.heads}
    assert set(rules.recipes) - used == {"unscaled"}


def test_the_manuals_magnitude_task_is_in_every_command(run, write):
    write("magnitude.yaml", magnitude_rules())
    printed = {}
    for line in code_blocks("tasks.md", "sh")[0].splitlines():
        command, _, file = line.partition(" > ")
        arguments = shlex.split(command)[1:]
        result = run(*arguments, stdin="number\n6\n1\nkeras\n")
        assert result.code == 0, result.err
        if file:
            write(file, result.out)
            write("wrong.yaml", result.out.replace("units: 1", "units: 2"))
        else:
            printed[arguments[0]] = result.out
    assert re.search(r"Nodes +1\n.*np\.log.*Validation relative_error", printed["suggest"], re.S)
    assert printed["wizard"].startswith(printed["suggest"])
    assert printed["wizard"].endswith("outlayer suggest --task magnitude --rules magnitude.yaml\n")
    assert "1 for each output" in printed["explain"]
    assert "  magnitude " in run("explain", "--rules", "magnitude.yaml").out
    assert run("lint", "wrong.yaml", "--rules", "magnitude.yaml").code == 1
    assert run("suggest", "--task", "magnitude").code == 2


def test_a_change_keeps_the_rest_of_the_task(write):
    path = write("huber.yaml", code_blocks("tasks.md", "yaml")[0])
    changed = suggest("regression", rules=path)
    assert changed.snippet == suggest("regression").snippet.replace("mean_squared_error", "huber")
    assert load_rules(path).tasks["regression"].summary == load_rules().tasks["regression"].summary


def test_a_task_needs_no_recipe_or_prose(write):
    path = write("mood.yaml", TASK)
    for framework in ("keras", "torch"):
        advice = suggest("mood", classes=3, framework=framework, rules=path)
        assert advice.snippet.endswith("predictions = outputs.argmax(axis=-1)\n")
        assert all(advice.reasons.values())


def test_a_linear_head_before_a_cross_entropy_is_a_logits_head(write):
    head = "{activation: linear, nodes: {}, loss: {keras: binary_crossentropy, torch: BCEWithLogitsLoss}}"
    path = write("mine.yaml", f"tasks: {{binary: {{heads: [{head}]}}}}")
    for framework in ("keras", "torch"):
        advice = suggest("binary", framework=framework, rules=path)
        assert (advice.from_logits, advice.prediction_activation) == (True, "sigmoid")
        assert re.search(r"outputs = .*sigmoid\(", advice.snippet)


def test_a_recipe_for_classes_takes_ids_unless_it_says_otherwise(write):
    path = write("mood.yaml", TASK + "        recipe: mine\nrecipes: {mine: {predictions: predictions = outputs}}")
    assert "torch.long" in suggest("mood", classes=3, labels="integer", framework="torch", rules=path).snippet


def test_a_task_for_one_framework(run, write):
    path = write("mood.yaml", TASK.replace("keras: sparse_categorical_crossentropy, ", ""))
    assert "--framework torch" in run("wizard", "--rules", path, stdin="1\nn\nmood\n3\n").out
    with pytest.raises(OutlayerError, match="no keras loss"):
        suggest("mood", classes=3, rules=path)


@pytest.mark.parametrize("content", ["", "# nothing yet\n", "---\n", "tasks:\n", "\ufeffversion: 1\r\n"])
def test_a_file_that_changes_nothing(write, content):
    assert load_rules(write("mine.yaml", content)) == load_rules()


BROKEN = {
    "section": (TASK.replace("tasks", "task"), "1: task: .*Did you mean 'tasks'"),
    "key": (TASK.replace("summary", "sumary"), "3: tasks.mood.sumary: .*Did you mean 'summary'"),
    "inner key": (TASK.replace("per:", "pre:"), "7: .*The keys are per, times, plus"),
    "missing": (TASK.replace("    predicts: class\n", ""), "2: tasks.mood.predicts: this is missing"),
    "choice": (TASK.replace("predicts: class", "predicts: clas"), "4: .*Did you mean 'class'"),
    "activation": (TASK.replace("softmax", "softmx"), "6: .*Did you mean 'softmax'"),
    "framework": (TASK.replace("torch:", "pytorch:"), "8: .*Did you mean 'torch'"),
    "loss of the other framework": (TASK.replace("CrossEntropyLoss", "huber"), "8: .*no torch loss 'huber'"),
    "recipe": (TASK + "        recipe: class-id\n", "9: .*Did you mean 'class-ids'"),
    "placeholder": ("recipes:\n  mine:\n    predictions: $row\n", "3: .*Did you mean 'rows'"),
    "list": (TASK + "    aliases: feeling\n", "9: .*must be a list"),
    "number": (TASK.replace("per: class", "times: 0"), "7: .*greater than or equal to 1"),
    "twice": (TASK + TASK, "9: 'tasks' is already given on line 1"),
    "version": ("version: 2\n", "1: version: this must be 1"),
    "syntax": ("tasks:\n  a: b\n c: d\n", "3: this is not valid YAML"),
    "python tag": ("tasks: !!python/name:print\n", "1: this is not valid YAML"),
    "date": ("tasks: 2025-13-45\n", "1: .*quotes"),
    "not a mapping": ("- tasks\n", "1: the rules must be a mapping"),
    "section not a mapping": ("tasks: [a]\n", "1: tasks: this must be a mapping"),
    "not text": (b"\x80\x04\xff", "1: this is not UTF-8"),
    "alias bomb": (ALIAS_BOMB, r"\d+: with its aliases"),
    "alias loop": ("tasks: &a {a: *a}\n", "1: with its aliases"),
    "nesting": ("tasks: " + "[" * 30 + "]" * 30, "1: this is nested over"),
    "endless nesting": ("tasks: " + "[" * 200_000, "1: .*nest"),
    "size": ("#" * 1_000_001, "1: the file is over"),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_gives_its_line_and_the_cure(write, fault):
    content, message = BROKEN[fault]
    with pytest.raises(OutlayerError, match=f"^mine.yaml:{message}"):
        load_rules(write("mine.yaml", content).name)


@pytest.mark.parametrize("command", ["suggest", "wizard", "explain", "lint"])
def test_every_command_takes_rules(run, command):
    result = run(command, "--rules", "missing.yaml")
    assert (result.code, result.out) == (2, "")
    assert "--rules: cannot read missing.yaml" in result.err


@pytest.mark.slow
@pytest.mark.parametrize(("runtime", "framework"), [("keras-jax", "keras"), ("torch", "torch"), ("flax", "flax")])
def test_any_activation_can_end_a_users_head(write, runtime, framework):
    head = "{activation: %s, nodes: {per: output}, loss: {keras: huber, torch: HuberLoss}}"
    names = list(load_rules().activations) if framework == "torch" else ["leaky_relu", "hard_swish", "softsign"]
    tasks = "".join(f"  {name}: {{summary: Any., predicts: values, heads: [{head % name}]}}\n" for name in names)
    rules = load_rules(write("mine.yaml", f"tasks:\n{tasks}"))
    x = np.random.default_rng(0).normal(size=(32, 3))
    given = {"x_train": x, "y_train": x[:, :2], "x_test": x}
    programs = {
        name: Program(
            briefly(suggest(name, outputs=2, framework=framework, rules=rules).snippet, 1), given, ("predictions",)
        )
        for name in names
    }
    for name, (predictions,) in run_programs(runtime, programs).items():
        low, high = rules.activations[name].range
        assert predictions.shape == (32, 2)
        assert low <= predictions.min() <= predictions.max() <= high, name

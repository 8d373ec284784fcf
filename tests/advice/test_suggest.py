import ast
import contextlib
import itertools
import re
import shlex
from functools import cache

import pytest
import yaml
from manual import code_blocks
from snippets import source_faults

import outlayer
from outlayer import OutlayerError, suggest
from outlayer.rules import load_rules


@cache
def every_recommendation(per=("sample", "token", "pixel")):
    """Each head and loss of each task, with every label form, framework, --logits and --per that it accepts."""
    rules, found = load_rules(), {}
    for name in [*rules.tasks, *rules.jobs]:
        task = rules.task_of(name)
        size = {"class": {"classes": 7}, "output": {"outputs": 3}}.get(task.heads[0].nodes.per, {})
        choices = [{"activation": head.activation} for head in task.heads] + [{"loss": key} for key in rules.objectives]
        for sizes, choice, labels, framework, logits, each in itertools.product(
            [size, {}] if "outputs" in size else [size],
            choices,
            [None] if task.predicts == "values" else ["integer", "one-hot", "multi-hot", "soft"],
            rules.dialects,
            [False, True],
            per,
        ):
            if logits and framework != "keras":  # the others have no choice
                continue
            with contextlib.suppress(OutlayerError):
                advice = suggest(name, per=each, labels=labels, framework=framework, logits=logits, **sizes, **choice)
                found.setdefault((name, advice.snippet), advice)
    return list(found.values())


@pytest.mark.parametrize(
    ("options", "keras", "torch"),
    [
        ("binary", "1 sigmoid binary_crossentropy", "1 linear BCEWithLogitsLoss"),
        ("binary --activation softmax", "2 softmax sparse_categorical_crossentropy", "2 linear CrossEntropyLoss"),
        ("multiclass --classes 9", "9 softmax sparse_categorical_crossentropy", "9 linear CrossEntropyLoss"),
        ("multiclass --classes 9 --labels soft", "9 softmax categorical_crossentropy", "9 linear CrossEntropyLoss"),
        ("multiclass --classes 9 --activation sigmoid", "9 sigmoid binary_crossentropy", "9 linear BCEWithLogitsLoss"),
        ("multiclass --classes 2", "1 sigmoid binary_crossentropy", "1 linear BCEWithLogitsLoss"),
        ("multiclass --classes 2 --labels one-hot", "2 softmax categorical_crossentropy", "2 linear CrossEntropyLoss"),
        ("multilabel --classes 17", "17 sigmoid binary_crossentropy", "17 linear BCEWithLogitsLoss"),
        ("multilabel --classes 2 --logits", "2 linear binary_crossentropy", "2 linear BCEWithLogitsLoss"),
        ("regression --outputs 3", "3 linear mean_squared_error", "3 linear MSELoss"),
        ("Non_Negative-regression", "1 softplus mean_squared_error", "1 softplus MSELoss"),
        ("nonnegative --activation ReLU", "1 relu mean_squared_error", "1 relu MSELoss"),
        ("count", "1 exponential poisson", "1 linear PoissonNLLLoss"),
        ("count --activation softplus", "1 softplus poisson", "1 softplus PoissonNLLLoss"),
        ("bounded --min -5 --max 5", "1 sigmoid mean_squared_error", "1 sigmoid MSELoss"),
        ("bounded --activation tanh", "1 tanh mean_squared_error", "1 tanh MSELoss"),
        ("ordinal --classes 5", "4 sigmoid binary_crossentropy", "4 linear BCEWithLogitsLoss"),
        ("quantile --quantiles 0.95,0.05", "2 linear pinball", "2 linear pinball"),
    ],
)
def test_head(run, options, keras, torch):
    for framework, expected in (("keras", keras), ("PyTorch", torch)):
        advice = run("suggest", "--task", *options.split(), "--framework", framework, "--output-format", "json").json
        assert "{units} {activation} {loss}".format(**advice) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("multiclass --classes 9 --framework flax", "9 linear optax.softmax_cross_entropy_with_integer_labels"),
        ("count --framework jax", "1 exponential poisson_loss"),
        ("binary --loss focal", "1 sigmoid binary_focal_crossentropy"),
        ("multiclass --classes 9 --loss label_smoothing", "9 softmax categorical_crossentropy"),
        ("multiclass --classes 9 --loss label_smoothing --framework torch", "9 linear CrossEntropyLoss"),
        ("regression --loss HuberLoss --framework torch", "1 linear HuberLoss"),
        ("regression --loss gaussian --outputs 3", "6 linear gaussian_loss"),
        ("nonnegative --loss tweedie", "1 exponential tweedie_loss"),
        ("count --loss negative-binomial", "2 exponential negative_binomial_loss"),
        ("angle --outputs 2", "4 linear mean_squared_error"),
        ("segmentation --classes 2", "1 linear sigmoid_dice_ce"),
        ("segmentation --classes 5", "5 linear softmax_dice_ce"),
        ("segmentation --classes 5 --labels multi-hot", "5 linear sigmoid_dice_ce"),
        ("segmentation --classes 5 --loss cross-entropy", "5 softmax sparse_categorical_crossentropy"),
        ("token-classification --classes 9 --framework torch", "9 linear CrossEntropyLoss"),
    ],
)
def test_the_head_follows_from_the_loss_and_the_job(run, options, expected):
    advice = run("suggest", "--task", *options.split(), "--output-format", "json").json
    assert "{units} {activation} {loss}".format(**advice) == expected


def test_json_is_the_python_result(run):
    printed = run("suggest", "--task", "multilabel", "--classes", 17, "--output-format", "json").json
    assert printed == outlayer.suggest(task="multilabel", classes=17).to_dict()
    expected = {"task": "multilabel", "framework": "keras", "classes": 17, "from_logits": False}
    assert printed.items() >= (expected | {"metrics": ["pr_auc", "f1"]}).items()
    assert suggest("regression").classes is None


@pytest.mark.parametrize("columns", [80, 50])
def test_text_wraps_its_prose_and_leaves_the_code_whole(run, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    command = ("suggest", "--task", "nonnegative")
    code = run(*command, "--output-format", "code").out
    text, coloured = run(*command).out, run(*command, "--color", "always").out
    assert code == suggest("nonnegative").snippet
    assert text.endswith(code)
    assert max(map(len, text.removesuffix(code).splitlines())) <= columns
    assert coloured != text == re.sub(r"\x1b\[[\d;]*m", "", coloured)


def test_text_gives_the_reasons_that_people_look_for(run):
    def words(*options):
        return " ".join(run("suggest", "--task", *options).out.split())

    assert re.search("--activation relu: ReLU .* often dies", words("nonnegative"))
    assert "--loss huber" in words("regression")
    assert "this is a binary task" in words("multiclass", "--classes", 2)
    assert "do not sum to 1" in words("multiclass", "--classes", 3, "--activation", "sigmoid")
    assert "--labels one-hot" in words("multiclass", "--classes", 3)
    assert "Apply softmax first" in words("multiclass", "--classes", 3, "--framework", "torch")


def test_every_snippet_is_tidy_python_and_every_reason_is_one_line():
    percentiles = [step / 100 for step in range(1, 100)]
    extremes = [
        suggest("quantile", quantiles=percentiles),
        suggest("quantile", quantiles=percentiles, framework="torch"),
        suggest("multiclass", classes=10**9, labels="soft", per="pixel"),
    ]
    everything = [*every_recommendation(), *extremes]
    assert len(everything) > 250
    for advice in everything:
        lines = advice.snippet.splitlines()
        assert all(len(line) < 80 and line == line.rstrip() for line in lines), advice.snippet
        assert ("import numpy as np" in lines) == ("np." in advice.snippet)
        assert all(0 < len(reason) <= 68 for reason in advice.reasons.values()), advice.reasons
        assert "$" not in str(advice) + advice.snippet
    for snippet in {advice.snippet for advice in everything}:
        ast.parse(snippet)


def test_threshold_reaches_the_predictions_and_the_metrics():
    plain, logits = (suggest("binary", threshold=0.2, logits=logits).snippet for logits in (False, True))
    assert ">= 0.2" in plain
    assert "threshold=0.2" in plain
    assert ">= 0.2" in logits
    assert "threshold=-1.3863" in logits


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "--task: .*binary, multiclass.*wizard"),
        ("--task multiclas --classes 3", "--task: .*Did you mean 'multiclass'"),
        ("--task multiclass", "--classes: .*needs the number of classes"),
        ("--task multiclass --classes 0", "--classes: 0 .*from 2"),
        ("--task multiclass --classes many", "--classes.*integer"),
        ("--task binary --classes 3", "--classes: .*--task multiclass"),
        ("--task regression --classes 5", "--classes: .*--outputs 5"),
        ("--task regression --outputs 0", "--outputs: 0 .*from 1"),
        ("--task multilabel --classes 3 --outputs 3", "--outputs: .*--classes"),
        ("--task multilabel --classes 3 --activation softmax", "--activation: .*compete.*Use sigmoid"),
        ("--task binary --activation sigmod", "--activation: .*Did you mean 'sigmoid'"),
        ("--task multilabel --classes 3 --labels integer", "--labels: .*multi-hot"),
        ("--task regression --labels soft", "--labels: .*Leave it out"),
        ("--task binary --labels onehut", "--labels: .*Did you mean 'one-hot'"),
        ("--task binary --framework kera", "--framework: .*Did you mean 'keras'"),
        ("--task binary --per pixels", "--per: .*Did you mean 'pixel'"),
        ("--task binary --threshold 1", "--threshold: .*below 1"),
        ("--task binary --threshold nan", "--threshold: .*below 1"),
        ("--task multiclass --classes 3 --threshold 0.4", "--threshold: .*Leave it out"),
        ("--task regression --logits", "--logits: .*Leave it out"),
        ("--task regression --max 5", "--max: .*--task bounded"),
        ("--task bounded --min 5", "--max: .*not above the minimum, 5"),
        ("--task bounded --max inf", "--max: .*finite"),
        ("--task quantile --quantiles 10,90", "--quantiles: .*below 1"),
        ("--task quantile --quantiles ,", "--quantiles: .*such as"),
        ("--task count --quantiles 0.5", "--quantiles: .*--task quantile"),
        (
            "--task regression --loss focal",
            "--loss: focal does not suit .*classes.* Use mse or mae or huber or gaussian",
        ),
        ("--task binary --loss dice", "--loss: dice does not suit .*pixel.*Use cross-entropy or focal"),
        ("--task count --loss HuberLoss", "--loss: huber does not suit the task count"),
        ("--task binary --loss hinge", "--loss: hinge is not offered"),
        ("--task binary --loss focl", "--loss: .*Did you mean 'focal'"),
        ("--task ner --classes 9 --loss focal", "--loss: focal cannot skip the padding"),
        ("--task nonnegative --loss tweedie --activation relu", "--activation: .*with tweedie.*Use exponential"),
        ("--task segmentation", "--classes: .*Count the background"),
        ("--task ner --classes 9 --per pixel", "--per: .*each token"),
    ],
)
def test_bad_input_names_the_option_and_the_cure(run, options, message):
    result = run("suggest", *options.split())
    assert (result.code, result.out) == (2, "")
    assert re.search(message, result.err)


def test_python_callers_get_the_same_error():
    with pytest.raises(OutlayerError, match="--classes"):
        suggest("multiclass", classes=2.5)


def test_the_manual_shows_real_output(run):
    for block in code_blocks("suggest.md", "console"):
        command, shown = block.split("\n", 1)
        assert run(*shlex.split(command)[2:]).out == shown


def findings(write, *configs):
    """What lint finds in each config."""
    paths = [write(f"model{index}.yaml", yaml.safe_dump(config)) for index, config in enumerate(configs)]
    found = outlayer.lint(paths).findings
    return [[finding.rule for finding in found if finding.span.path == path.name] for path in paths]


def test_printed_yaml_is_the_config_and_lints_clean(run, write):
    printed = run("suggest", "--task", "binary", "--logits", "--output-format", "yaml").out
    assert yaml.safe_load(printed) == suggest("binary", logits=True).config
    report = run("lint", write("model.yaml", printed), "--output-format", "json").json
    assert (report["findings"], [pairing["status"] for pairing in report["pairings"]]) == ([], ["checked"])


def test_every_snippet_lints_clean(write):
    assert source_faults(write, every_recommendation()) == []


def distinct_configs(**options):
    return list({str(advice.config): advice.config for advice in every_recommendation(**options)}.values())


def test_every_recommendation_lints_clean(write):
    configs = distinct_configs()
    assert [(config, found) for config, found in zip(configs, findings(write, *configs), strict=True) if found] == []
    assert [pairing.status for pairing in outlayer.lint(".").pairings] == ["checked"] * len(configs)


def wrong_nodes(config):
    return {"output": config["output"] | {"units": config["output"]["units"] + 3}}


def wrong_activation(config):
    """No head of a class task takes tanh, and no value is a log-probability."""
    return {"output": config["output"] | {"activation": "tanh" if "classes" in config else "log_softmax"}}


def wrong_loss(config):
    """A loss of counts for classes, and a loss of classes for values."""
    keras, torch = ("poisson", "PoissonNLLLoss") if "classes" in config else ("categorical_crossentropy", "NLLLoss")
    return {"loss": torch} if config["framework"] == "torch" else {"loss": keras, "framework": "keras"}


@pytest.mark.parametrize("fault", [wrong_nodes, wrong_activation, wrong_loss])
def test_a_recommendation_made_wrong_does_not_lint_clean(write, fault):
    configs = [config | fault(config) | {"metrics": []} for config in distinct_configs(per=("sample",))]
    # Lint cannot tell how many nodes a loss for a distribution needs, or what they may hold.
    configs = [config for config in configs if not re.search("gaussian|binomial", str(config["loss"]))]
    assert [config for config, found in zip(configs, findings(write, *configs), strict=True) if not found] == []

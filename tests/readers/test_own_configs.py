import json
import random

import pytest

from outlayer.readers.files import read_file
from outlayer.rules import load_rules
from outlayer.workspace import Workspace

CLEAN = "task: multilabel\nclasses: 17\noutput:\n  units: 17\n  activation: softmax\nloss: binary_crossentropy\n"
TREE = {"task": "multilabel", "classes": 17, "output": {"units": 17, "activation": "softmax"}}
JSON = json.dumps(TREE | {"loss": {"name": "binary_crossentropy"}}, indent="\t")
TOML = """
name = '''é
[output]''' # units = 3
task = "multilabel"
"classes" = 17
loss.name = 'binary_crossentropy'
[[output]]
units = 17
activation = "softmax"
"""
FORMS = {
    "clean.yaml": CLEAN.encode(),
    "bom.yaml": CLEAN.encode("utf-8-sig"),
    "utf16.yaml": CLEAN.encode("utf-16"),
    "latin1.yaml": f"# café\n{CLEAN}".encode("latin-1"),
    "crlf.yml": CLEAN.replace("\n", "\r\n").encode(),
    "quoted.yaml": CLEAN.replace("17", '"17"').encode(),
    "UPPER.YAML": CLEAN.upper().encode(),
    "anchor.yaml": CLEAN.replace("units: 17", "units: &n 17").replace("classes: 17\n", "").encode() + b"classes: *n",
    "merge.yaml": b"base: &b {units: 17, activation: relu}\n" + CLEAN.replace("units: 17", "<<: *b").encode(),
    "documents.yaml": f"kind: other\n---\n{CLEAN}---\n".encode(),
    "settings.yaml": f"epochs: 3\n{CLEAN}".encode(),
    "tabs.json": JSON.encode("utf-8-sig"),
    "comments.json": f"// é\r\n{JSON}".encode(),
    "tables.toml": TOML.replace("\n", "\r\n").encode(),
    "inline.toml": b'task="multilabel"\nloss="binary_crossentropy"\noutput={units=17,activation="softmax"}',
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_finding_and_exact_spans(name, found, read):
    assert found(FORMS[name], name) == ["softmax-multilabel"]
    [pairing] = read(FORMS[name], name)
    lines = FORMS[name].decode(json.detect_encoding(FORMS[name]), "replace").lower().splitlines()
    spans = pairing.output.units_span, pairing.output.steps[0].span, pairing.loss.span
    shown = [lines[span.line - 1][span.column - 1 : span.end_column - 1].strip("\"'") for span in spans]
    assert shown == ["17", "softmax", "binary_crossentropy"]


@pytest.mark.parametrize(
    ("right", "wrong", "line", "words"),
    [
        ("multilabel", "multilable", 1, "Did you mean 'multilabel'?"),
        ("softmax", "sofmax", 5, "Did you mean 'softmax'?"),
        ("activation", "activaton", 5, "Did you mean 'activation'?"),
        ("output", "ouput", 3, "Did you mean 'output'?"),
        ("classes: 17", "classes: 0", 2, "a whole number of 1 or more"),
        ("units: 17", "units: many", 4, "a whole number of 1 or more"),
        ("classes: 17", "labels: integr", 2, "Did you mean 'integer'?"),
        ("binary_crossentropy", "{name: bce, from_logit: true}", 6, "Did you mean 'from_logits'?"),
        ("binary_crossentropy", "{name: bce, from_logits: maybe}", 6, "true or false"),
        ("units: 17", "units: 17: 3", 4, "not valid YAML"),
    ],
)
def test_a_slip_is_reported_at_its_line(right, wrong, line, words, read):
    [problem] = read(CLEAN.replace(right, wrong))
    assert (problem.rule, problem.span.line) == ("unreadable-file", line)
    assert words in problem.reason


def test_models_and_heads_inherit_what_they_do_not_set(read):
    first, second, third = read("""
        framework: torch
        models:
          - output:
              - {task: count, units: 1, activation: linear, loss: PoissonNLLLoss}
              - {task: quantile, quantiles: [0.1, 0.9], units: 2, loss: my_loss}
          - {framework: keras, task: multiclass, labels: integer, per: pixel, output: {activation: null}}
    """)
    assert (first.framework, first.loss.from_logits, first.output.steps) == ("torch", True, ())
    assert (second.target.quantiles, second.loss, second.output.from_layer, second.output.units) == (2, None, False, 2)
    assert (third.framework, third.target.encoding, third.output.rank) == ("keras", "ids", 4)


def test_metrics_keep_their_settings(found):
    config = "output: {units: 1, activation: linear}\nloss: {name: binary_crossentropy, from_logits: true}\nmetrics: "
    assert found(config + "[accuracy]") == ["metric-on-logits"]
    assert found(config + "[{name: binary_accuracy, threshold: 0.0}, {name: auc, from_logits: true}, mine]") == []


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 30))
PAST_A_LIMIT = {
    "aliases.yaml": (CLEAN + BOMB, "aliases expand"),
    "chain.yaml": (CLEAN + "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)), "nested"),
    "flow.yaml": (CLEAN + "a: " + "[" * 200_000, "nested"),
    "block.yaml": (CLEAN + "a:\n" + "- " * 200_000, "nested"),
    "deep.json": ('{"loss": ' + "[" * 100_000 + "]" * 100_000 + "}", "nested"),
    "deep.toml": ("loss = " + "[" * 100_000, "nested"),
    "dotted.toml": ("loss" + ".a" * 100_000 + " = 1", "nested"),
    "large.yaml": (CLEAN + "#" * 2**21, "larger than"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(name, read):
    content, words = PAST_A_LIMIT[name]
    [problem] = read(content.encode(), name)
    assert words in problem.reason


def test_damaged_configs_never_crash():
    chance = random.Random(0)
    for name, text in [("a.yaml", CLEAN), ("a.json", JSON), ("a.toml", TOML)] * 100:
        at = chance.randrange(len(text))
        damaged = text[:at] + chance.choice([*"[]{}:,\"'#&*!.\n ", ""]) + text[at + chance.randrange(3) :]
        for result in read_file(name, load_rules(), Workspace({name: damaged.encode()})).found:
            assert 1 <= result.span.line <= damaged.count("\n") + 2

import pytest

import outlayer
from outlayer.records import Target

SOFTMAX = "framework: keras\noutput: {units: 5, activation: softmax}\nloss: categorical_crossentropy\n"


def rules_found(**declared):
    return [finding.rule for finding in outlayer.lint(**declared).findings]


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        ("", []),
        ("--task multiclass --classes 5 --labels one-hot", []),
        ("--task Multi-Label", ["softmax-multilabel"]),
        ("--task multiclass --classes 7", ["node-count"]),
        ("--labels integer", ["label-encoding"]),
    ],
)
def test_options_declare_the_labels(write, found, options, rules):
    write("model.yaml", SOFTMAX)
    assert [rule for rule, _ in found(*options.split())] == rules


def test_what_the_input_states_stands(write):
    write("model.yaml", "task: multiclass\nclasses: 5\n" + SOFTMAX)
    assert rules_found(task="multilabel", classes=7) == rules_found(task="multiclass", classes=7) == []
    assert rules_found(min=-50, max=500) == []


def test_a_hugging_face_config_is_checked_against_the_declared_task(write):
    write("config.json", '{"model_type": "bert", "problem_type": "single_label_classification", "num_labels": 5}')
    assert rules_found(task="multiclass") == []
    assert rules_found(task="multilabel") == ["softmax-multilabel"]


def test_declarations_by_path(write, found):
    for name in ("tags/a.yaml", "tags/single.yaml", "other.yaml"):
        write(name, SOFTMAX)
    write("pyproject.toml", '[tool.outlayer.targets]\n"tags/".task = "multilabel"\n"single.*".task = "multiclass"')
    assert found() == [("softmax-multilabel", "tags/a.yaml")]
    assert found("--task", "multiclass") == []


def test_not_assumed_beside_a_different_head(write, analysed, pairing, at, run):
    write("gan.py", "")
    classifier = pairing(at("gan.py", 1), at("gan.py", 2), None)
    analysed(classifier, pairing(at("gan.py", 3), at("gan.py", 4), None, "BCEWithLogitsLoss", units=1))
    result = run("lint", "--task", "multiclass", "--classes", "10")
    assert result.code == 0
    assert "gan.py has several different heads" in result.err


def test_applied_to_every_head_of_one_kind(write, analysed, pairing, at):
    write("a.py", "")
    analysed(pairing(at("a.py", 1), at("a.py", 2), None), pairing(at("a.py", 3), at("a.py", 4), None))
    assert rules_found(task="multiclass", classes=12) == ["node-count", "node-count"]


def test_not_applied_to_an_extra_term_on_the_same_head(write, analysed, pairing, at):
    write("a.py", "")
    extra = pairing(at("a.py", 1), at("a.py", 3), None, "MSELoss")
    analysed(pairing(at("a.py", 1), at("a.py", 2), None), extra)
    assert rules_found(task="multiclass", classes=10) == []
    analysed(extra)
    assert rules_found(task="multiclass", classes=10) == ["regression-loss-on-classes"]


def test_models_that_share_a_trainer_are_declared_by_their_own_files(write, analysed, pairing, at):
    write("train.py", "")
    write("pyproject.toml", "[tool.outlayer.targets]\n'a.py' = {task = 'multiclass', classes = 12}")
    analysed(pairing(at("a.py", 1), at("train.py", 2), None), pairing(at("b.py", 1), at("train.py", 2), None, units=3))
    [finding] = outlayer.lint().findings
    assert [related.span.path for related in finding.related] == ["a.py"]


def test_a_declared_task_replaces_a_guess(write, analysed, pairing, at):
    write("a.py", "")
    analysed(pairing(at("a.py", 1), at("a.py", 2), None, target=Target("multiclass", guessed=True)))
    assert rules_found(task="multilabel") == ["softmax-multilabel"]


@pytest.mark.parametrize(("raw_labels", "rules"), [(True, ["unreachable-targets"]), (False, [])])
def test_a_range_is_not_assumed_where_labels_may_be_rescaled(write, analysed, pairing, at, raw_labels, rules):
    write("a.py", "")
    analysed(pairing(at("a.py", 1), at("a.py", 2), "sigmoid", "MSELoss", units=1, raw_labels=raw_labels))
    assert rules_found(min=10, max=500) == rules


@pytest.mark.parametrize(
    ("task", "formula"),
    [("count", "r * F.softplus(out) + y * F.softplus(-out)"), ("quantile", "weights * (y - out).abs()")],
)
def test_a_formula_for_values_is_not_judged_by_its_terms(write, task, formula):
    start = "import torch.nn.functional as F\nfrom torch import nn\nout = nn.Linear(4, count)(x)\n"
    write("train.py", f"{start}({formula}).mean().backward()\n")
    report = outlayer.lint(task=task)
    assert not report.findings
    assert [pairing.status for pairing in report.pairings] == ["checked"]

import re

import pytest
import yaml
from frameworks import Program, run_programs

from outlayer.advice.curves import COMPUTABLE, evaluate
from outlayer.rules import load_rules

RULES = load_rules()


def test_the_listing_has_every_name_but_the_libraries_losses(run):
    out = run("explain").out
    listed = set(re.findall(r"^  (\S+)", out, re.M))
    plain = {
        name
        for name in RULES.names()
        if not re.search(r"\.|hand-written", name) and f"snippet.{name}" not in RULES.losses
    }
    assert listed == plain | {name.removeprefix("optax.") for name in RULES.losses if name.startswith("optax.")}
    assert re.findall(r"^(\w+) losses$", out, re.M) == [profile.title for profile in RULES.frameworks.values()]


def test_the_listing_has_a_users_framework(run, write):
    losses = dict.fromkeys(["binary_loss", "ids_loss", "rows_loss", "regression_loss"], "acme_error")
    rules = {
        "frameworks": {"acme": {"title": "Acme", "clips": False, **losses}},
        "losses": {"acme_error": {"summary": "Ours.", "framework": "acme", "family": "other", "expects": "anything"}},
    }
    out = run("explain", "--rules", write("mine.yaml", yaml.dump(rules))).out
    assert re.search(r"Acme losses\n(  .*\n)*  acme_error +Ours", out)


def test_every_name_is_explained(run):
    """Activations are tried below, with their plots."""
    names = set(RULES.names()) - set(COMPUTABLE)
    assert {"hand-written distance", "optax.huber_loss", "tweedie_loss", "entity_f1", "calibration"} <= names
    assert [name for name in names if not re.search(rf"^{re.escape(name)} \(", run("explain", name).out, re.M)] == []


@pytest.mark.parametrize(("name", "columns"), [(name, (80, 50)[index % 2]) for index, name in enumerate(COMPUTABLE)])
def test_an_activation_has_its_facts_and_two_plots(run, monkeypatch, name, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    out = run("explain", *name.upper().split("_")).out
    for label in ("Formula", "Range", "Gradient", "As output", "As hidden"):
        assert f"\n{label} " in out
    assert out.count("┌") == 2
    assert ("█" in out) == ("softmax" in name)
    assert max(map(len, out.splitlines())) <= columns


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("softmax", "1,3,2", ["0.0900", "0.6652", "0.2447"]),
        ("softmax", "1000,1001", ["0.2689", "0.7311"]),
        ("softmax", "5", ["1.0000"]),
        ("log-softmax", "-1000,1000", ["-2000.0000", "0.0000"]),
        ("sigmoid", "-1000,0,1000", ["0.0000", "0.5000", "1.0000"]),
        ("softplus", "-1000,1000", ["0.0000", "1000.0000"]),
    ],
)
def test_values(run, name, values, expected):
    rows = run("explain", name, "--values", values).out.splitlines()[-len(expected) :]
    assert [row.split()[1] for row in rows] == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("multi-label", ["BCEWithLogitsLoss", "Never", "outlayer suggest --task multilabel --classes"]),
        ("mse", ["mean_squared_error (Keras loss)", "MSELoss (PyTorch loss)"]),
        ("binary_crossentropy", ["from_logits=True", "binary, multiclass, multilabel, ordinal"]),
        ("softmax-twice", ["error", RULES.checks["softmax-twice"].wrong, RULES.checks["softmax-twice"].right]),
        ("logits", ["from_logits=True"]),
        ("threshold", ["1 / (1 + c)"]),
        ("label_smoothing", ["binary, multiclass, multilabel", "Caution"]),
        ("class weights", ["pos_weight", "lint rule"]),
        ("jaccard", ["iou (metric)", "segmentation"]),
        ("ner", ["-100", "entity_f1"]),
        ("gelu", ["From -0.17 up"]),
    ],
)
def test_one_name(run, name, expected):
    out = run("explain", name).out
    assert [words for words in expected if words not in out] == []


def test_a_rule_without_examples_shows_none(run):
    result = run("explain", "internal-error")
    assert RULES.checks["internal-error"].summary in result.out
    assert "Wrong" not in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sofmax", "Did you mean 'softmax'"),
        ("softmax --values 1,x", "--values: give"),
        ("softmax --values nan", "--values: give"),
        ("binary --values 1", "--values: this works only with linear"),
        ("--values 1", "--values: name an activation"),
    ],
)
def test_bad_input(run, arguments, message):
    result = run("explain", *arguments.split())
    assert (result.code, result.out) == (2, "")
    assert message in result.err


@pytest.mark.slow
def test_values_and_gradients_are_those_of_keras():
    inputs = [-6.0, -1.5, 0.25, 2.0]
    source = "import jax, keras\nf = keras.activations.get(name)\nx = jax.numpy.array(inputs)"
    wanted = ("f(x).tolist()", "jax.jacobian(f)(x).diagonal().tolist()")
    programs = {name: Program(source, {"name": name, "inputs": inputs}, wanted) for name in COMPUTABLE}
    for name, (values, gradients) in run_programs("keras-jax", programs).items():
        points = evaluate(name, inputs)
        assert [point.value for point in points] == pytest.approx(values, abs=1e-5), name
        assert [point.gradient for point in points] == pytest.approx(gradients, abs=1e-5), name

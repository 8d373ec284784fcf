"""What a framework does is data: its variants, and a framework that a user's rules add."""

import ast
from pathlib import Path

import pytest
from analyser.programs import table, verdict

import outlayer
from outlayer.rules import load_rules

SOURCE = Path(outlayer.__file__).parent
VARIANTS = """
=== softmax and a cross-entropy on logits
loss = keras.losses.CategoricalCrossentropy(from_logits=True)
net(3, "softmax").compile(loss=loss)  # expect: warning softmax-twice
=== a categorical focal loss
loss = keras.losses.CategoricalFocalCrossentropy(from_logits=True)
net(3, "softmax").compile(loss=loss)  # expect: SEVERITY softmax-twice
=== a binary focal loss, which no Keras rescues
loss = keras.losses.BinaryFocalCrossentropy(from_logits=True)
net(1, "sigmoid").compile(loss=loss)  # expect: error sigmoid-twice
=== an ignored class
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=255)
net(3, "softmax").compile(loss=loss)  # expect: SEVERITY softmax-twice
=== one column for the nodes of a regression
model = net(3)
model.compile(loss="mse")  # expect: SEVERITY node-count
model.fit(x, np.array([0.5, 1.5, 2.5, 3.5]))
"""
NET = """
import numpy as np
def net(units, activation=None):
    return keras.Sequential([keras.layers.Dense(units, activation)])
"""
test_keras_2 = table("import tf_keras as keras" + NET, VARIANTS.replace("SEVERITY", "warning"))
test_either_keras = table("from tensorflow import keras" + NET, VARIANTS.replace("SEVERITY", "error"))


def test_tf_keras_is_told_what_each_version_does(write):
    loss = "keras.losses.CategoricalFocalCrossentropy(from_logits=True)"
    program = f"from tensorflow import keras{NET}net(3, 'softmax').compile(loss={loss})"
    (finding,) = outlayer.lint(write("main.py", program)).findings
    assert finding.message.endswith("Keras 3 silently squashes them again, and only Keras 2 recovers the logits here")


PADDLE = """
frameworks:
  paddle:
    title: Paddle
    clips: true
    binary_loss: logit_loss
    ids_loss: id_loss
    rows_loss: row_loss
    regression_loss: square_error
    class_axis: 1
    ignored_id: -1
    axis_argument: along
losses:
  chance_loss: {framework: paddle, family: binary, expects: probabilities, twins: {logits: logit_loss}}
  logit_loss: {framework: paddle, family: binary, expects: logits}
  id_loss: {framework: paddle, family: categorical, expects: logits, labels: ids}
  row_loss: {framework: paddle, family: categorical, expects: logits, labels: rows, twins: {other-labels: id_loss}}
  square_error: {framework: paddle, family: regression, expects: anything}
"""
CONFIG = "framework: paddle\noutput:\n  units: {}\n  activation: {}\nloss: {}\n"


@pytest.mark.parametrize(
    ("config", "expected", "words"),
    [
        (CONFIG.format(1, "linear", "chance_loss"), "error missing-activation", "Paddle clips them"),
        (CONFIG.format(1, "linear", "id_loss"), "error categorical-one-node", "Use logit_loss, with no activation"),
        (CONFIG.format(3, "log_softmax(along=0)", "id_loss"), "error softmax-batch-axis", "with along=1"),
        (CONFIG.format(3, "linear", "row_loss") + "labels: integer", "error label-encoding", "Use id_loss, or"),
        (CONFIG.format(3, "linear", "id_loss") + "min: -2\nmax: 2", "error label-range", "crashes on the others "),
        (CONFIG.format(1, "linear", "square_error") + "task: binary", "warning regression-loss-on-classes", "a binary"),
    ],
)
def test_a_users_framework_is_advised_in_its_own_terms(write, config, expected, words):
    (finding,) = outlayer.lint(write("model.yaml", config), rules=write("rules.yml", PADDLE)).findings
    assert verdict(finding) == expected
    assert words in f"{finding.message} {finding.help}"


def test_a_users_framework_ignores_its_own_id(write):
    config = write("model.yaml", CONFIG.format(3, "linear", "id_loss") + "min: -1\nmax: 2")
    report = outlayer.lint(config, rules=write("rules.yml", PADDLE))
    assert (report.findings, [pairing.status for pairing in report.pairings]) == ((), ["checked"])


@pytest.mark.parametrize(
    "config",
    [
        "framework: PaddlePaddle\noutput: {units: 3, activation: softmax}\nloss: id_loss",
        "epochs: 9\nframework: paddle\nfinal_activation: softmax\nloss: id_loss",
        "epochs: 9\nfinal_activation: softmax\nloss: {_target_: paddle.nn.id_loss}",
    ],
)
def test_each_kind_of_config_can_name_a_users_framework(write, config):
    rules = write("rules.yml", PADDLE.replace("title: Paddle", "title: Paddle\n    names: [paddlepaddle]"))
    assert list(map(verdict, outlayer.lint(write("model.yaml", config), rules=rules).findings)) == [
        "error softmax-twice"
    ]


def test_an_unknown_framework_is_told_the_known_ones(write):
    config = write("model.yaml", CONFIG.format(3, "linear", "id_loss").replace("paddle", "padle"))
    (finding,) = outlayer.lint(config, rules=write("rules.yml", PADDLE)).findings
    assert finding.message.endswith("'framework' must be one of keras, torch, jax, paddle. Did you mean 'paddle'?")


def test_a_users_framework_gets_fixes_and_is_explained(write, run):
    write("rules.yml", PADDLE)
    config = write("model.yaml", CONFIG.format(3, "linear", "row_loss") + "labels: integer\n")
    assert run("lint", "model.yaml", "--rules", "rules.yml", "--fix").code == 0
    assert "loss: id_loss" in config.read_text()
    assert "Paddle loss" in run("explain", "id_loss", "--rules", "rules.yml").out


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("ids_loss: id_loss", "ids_loss: NLLLoss", "6: .*there is no paddle loss 'NLLLoss'"),
        ("    clips: true\n", "", "2: frameworks.paddle.clips: this is missing"),
        ("axis_argument: along", "variants: {old: {clips: false}}", "11: .*The keys are recovers_logits"),
        ("{logits: logit_loss}", "{logits: logit_los}", "13: .*Did you mean 'logit_loss'"),
        ("chance_loss: {framework: paddle", "chance_loss: {framework: padle", "13: .*Did you mean 'paddle'"),
    ],
)
def test_a_broken_profile_gives_its_line(write, right, wrong, message):
    with pytest.raises(outlayer.OutlayerError, match=f"^rules.yml:{message}"):
        load_rules(write("rules.yml", PADDLE.replace(right, wrong)).name)


def words_in_code(path):
    """Each name and string in a file, other than its docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    fields = (value for node in nodes if node not in docstrings for _, value in ast.iter_fields(node))
    return {value for value in fields if isinstance(value, str)}


def test_no_check_or_fix_names_a_framework_or_a_loss():
    rules = load_rules()
    frameworks = {*rules.frameworks, "tensorflow", "jax"}
    losses = rules.losses.keys() - {loss.family for loss in rules.losses.values()}
    files = [*SOURCE.glob("checks/**/*.py"), *SOURCE.glob("fixes/**/*.py")]
    assert len(files) > 30
    named = [
        (path.name, word)
        for path in files
        for word in words_in_code(path)
        if word in losses or any(framework in word.lower() for framework in frameworks)
    ]
    assert named == []


def test_only_its_own_file_names_a_rule():
    files = [*SOURCE.glob("checks/**/*.py"), *SOURCE.glob("fixes/**/*.py")]
    homes = [(word, path) for path in files for word in words_in_code(path) & load_rules().checks.keys()]
    assert {path.parent.name for _, path in homes} == {"catalogue"}
    assert len(homes) == len(dict(homes)) > 20

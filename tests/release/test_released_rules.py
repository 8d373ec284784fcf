"""Rules files that were written for version 0.1.0 still load, and mean the same.

rules.yaml here is that version's whole file, and the others are the examples of its manual. Never edit them.
"""

import json
import zipfile
from pathlib import Path

import pytest
import yaml

import outlayer

HERE = Path(__file__).parent
RELEASED = HERE / "rules.yaml"


def as_code(write, units, activation, loss):
    model = f"keras.Sequential([keras.layers.Dense({units}, {activation!r})])"
    return write("train.py", f"import keras\n{model}.compile(loss={loss!r})")


def as_own_config(write, units, activation, loss):
    config = {"framework": "keras", "output": {"units": units, "activation": activation}, "loss": loss}
    return write("own.yaml", yaml.dump(config))


def as_team_config(write, units, activation, loss):
    model = {"output_units": units, "final_activation": activation}
    return write("team.yaml", yaml.dump({"framework": "keras", "model": model, "training": {"loss": loss}}))


def as_saved_model(write, units, activation, loss):
    dense = {"class_name": "Dense", "config": {"name": "head", "units": units, "activation": activation}}
    model = {"class_name": "Sequential", "config": {"layers": [dense]}, "compile_config": {"loss": loss}}
    path = write("model.keras", b"")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("config.json", json.dumps(model))
    return path


in_every_form = pytest.mark.parametrize("form", [as_code, as_own_config, as_team_config, as_saved_model])


def found(path, rules):
    """The rules that a file breaks. Its one loss must have been checked."""
    report = outlayer.lint(path, rules=rules)
    assert [pairing.status for pairing in report.pairings] == ["checked"]
    return [finding.rule for finding in report.findings]


@pytest.fixture
def edited(write):
    """The released file as a user would change it: with some keys of one entry set."""

    def edited(section, name, **changes):
        rules = yaml.load(RELEASED.read_bytes(), yaml.CSafeLoader)
        entry = rules[section].setdefault(name, {}) if name else rules[section]
        entry.update(changes)
        return write("mine.yaml", yaml.dump(rules, Dumper=yaml.CSafeDumper, sort_keys=False))

    return edited


# A task and its options; then the nodes, and the activation and loss in Keras and in PyTorch.
ADVICE = [
    ("binary", {}, 1, "sigmoid binary_crossentropy", "linear BCEWithLogitsLoss"),
    ("multiclass", {"classes": 5}, 5, "softmax sparse_categorical_crossentropy", "linear CrossEntropyLoss"),
    ("multilabel", {"classes": 5}, 5, "sigmoid binary_crossentropy", "linear BCEWithLogitsLoss"),
    ("ordinal", {"classes": 5}, 4, "sigmoid binary_crossentropy", "linear BCEWithLogitsLoss"),
    ("regression", {"outputs": 3}, 3, "linear mean_squared_error", "linear MSELoss"),
    ("nonnegative", {}, 1, "softplus mean_squared_error", "softplus MSELoss"),
    ("count", {}, 1, "exponential poisson", "linear PoissonNLLLoss"),
    ("bounded", {"min": 0, "max": 5}, 1, "sigmoid mean_squared_error", "sigmoid MSELoss"),
    ("quantile", {"quantiles": [0.1, 0.9]}, 2, "linear pinball", "linear pinball"),
]


@pytest.mark.parametrize(("task", "options", "units", "in_keras", "in_torch"), ADVICE, ids=[row[0] for row in ADVICE])
def test_the_whole_file_gives_the_same_advice(write, task, options, units, in_keras, in_torch):
    for framework, expected in [("keras", in_keras), ("torch", in_torch)]:
        advice = outlayer.suggest(task, framework=framework, rules=RELEASED, **options)
        assert (advice.units, f"{advice.activation} {advice.loss}") == (units, expected)
        assert found(write("advice.yaml", yaml.dump(advice.config)), RELEASED) == []


@in_every_form
@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ((3, "softmax", "categorical_crossentropy"), []),
        ((1, "sigmoid", "bce"), []),
        ((1, "softmax", "binary_crossentropy"), ["softmax-one-node"]),
        ((3, "linear", "categorical_crossentropy"), ["missing-activation"]),
        ((1, "tanh", "poisson"), ["negative-rate"]),
    ],
)
def test_the_whole_file_gives_the_same_findings(write, form, head, expected):
    assert found(form(write, *head), RELEASED) == expected


@pytest.mark.parametrize(("step", "expected"), [("softmax(1)", ["softmax-twice"]), ("flatten(1)", [])])
def test_the_whole_file_judges_pytorch(write, step, expected):
    program = f"from torch import nn\nnn.CrossEntropyLoss()(nn.Linear(8, 3)(x).{step}, y)"
    assert found(write("train.py", program), RELEASED) == expected


@in_every_form
def test_what_a_built_in_loss_expects_can_be_changed(write, edited, form):
    path = form(write, 3, "softmax", "kl_divergence")
    assert found(path, RELEASED) == []
    rules = edited("losses", "kl_divergence", family="categorical", expects="logits")
    assert found(path, rules) == ["softmax-twice"]


@pytest.mark.parametrize("form", [as_own_config, as_team_config, as_saved_model])
def test_the_default_of_a_flag_can_be_changed(write, edited, form):
    rules = edited("losses", "categorical_crossentropy", flag={"name": "from_logits", "default": True})
    assert found(form(write, 3, "linear", "categorical_crossentropy"), rules) == []


@in_every_form
def test_a_loss_can_have_another_name(write, edited, form):
    rules = edited("losses", "categorical_crossentropy", names=["xent"])
    assert found(form(write, 3, "linear", "xent"), rules) == ["missing-activation"]


@in_every_form
def test_an_activation_can_have_another_name(write, edited, form):
    rules = edited("activations", "softmax", names=["normalised_exp"])
    assert found(form(write, 1, "normalised_exp", "binary_crossentropy"), rules) == ["softmax-one-node"]


def test_a_metric_can_be_added(write, edited):
    rules = edited("metrics", "area", kind="curve")
    program = """
    import keras
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    keras.Sequential([keras.layers.Dense(1)]).compile(loss=loss, metrics=["area"])
    """
    assert found(write("train.py", program), RELEASED) == []
    assert found("train.py", rules) == ["metric-on-logits"]


def test_a_dataset_can_be_changed(write, edited):
    program = """
    import keras
    (x, y), _ = keras.datasets.mnist.load_data()
    model = keras.Sequential([keras.layers.Dense(10, "softmax")])
    model.compile(loss="sparse_categorical_crossentropy")
    model.fit(x, y)
    """
    assert found(write("train.py", program), RELEASED) == []
    assert found("train.py", edited("datasets", "MNIST", classes=12)) == ["node-count"]


def test_config_keys_can_be_changed(write, edited):
    path = write("team.yaml", "model: {final_activation: softmax}\ntraining: {objective: CrossEntropyLoss}")
    assert found(path, edited("config_keys", None, loss=["objective"])) == ["softmax-twice"]


def test_the_words_of_a_check_can_be_changed(write, edited):
    rules = edited("checks", "softmax-one-node", cases={"binary": {"message": "Our $activation.", "help": "Ask us."}})
    (finding,) = outlayer.lint(as_code(write, 1, "softmax", "binary_crossentropy"), rules=rules).findings
    assert (finding.rule, finding.message, finding.help) == ("softmax-one-node", "Our softmax.", "Ask us.")


@pytest.mark.parametrize(("framework", "loss"), [("keras", "huber"), ("torch", "HuberLoss")])
def test_the_huber_example(write, framework, loss):
    advice = outlayer.suggest("regression", framework=framework, rules=HERE / "huber.yaml")
    assert (advice.units, advice.activation, advice.loss, advice.metrics) == (1, "linear", loss, ["mae"])
    assert loss in advice.snippet
    assert found(write("advice.yaml", yaml.dump(advice.config)), HERE / "huber.yaml") == []


@pytest.mark.parametrize(("framework", "loss"), [("keras", "mean_squared_error"), ("torch", "MSELoss")])
def test_the_angle_example(write, framework, loss):
    rules = HERE / "angle.yaml"
    advice = outlayer.suggest("angle", outputs=3, framework=framework, rules=rules)
    assert (advice.units, advice.activation, advice.loss, advice.metrics) == (6, "linear", loss, ["angular_error"])
    assert "np.arctan2(sine, cosine)" in advice.snippet
    config = yaml.dump(advice.config)
    assert found(write("right.yaml", config), rules) == []
    assert found(write("wrong.yaml", config.replace("units: 6", "units: 3")), rules) == ["node-count"]


@in_every_form
def test_the_poly_loss_example(write, form):
    rules = HERE / "poly_loss.yaml"
    assert found(form(write, 3, "linear", "poly_loss"), rules) == []
    path = form(write, 3, "softmax", "poly_loss")
    assert found(path, rules) == ["softmax-twice"]
    assert outlayer.lint(path).findings == ()


def test_a_users_tasks_keep_their_names_and_their_numbers_in_the_wizard(run, write):
    head = {"activation": "linear", "nodes": {"per": "output"}, "loss": {"keras": "huber", "torch": "HuberLoss"}}
    task = {"summary": "Ours.", "predicts": "values", "heads": [head]}
    tasks = {"delay": task | {"aliases": ["time-of-day"]}, "segmentation": task, "angle": task}
    for count in (1, 3):
        rules = write("mine.yaml", yaml.dump({"tasks": dict([*tasks.items()][:count])}, sort_keys=False))
        for number, name in enumerate([*tasks][:count], 6):
            assert f"--task {name} --rules" in run("wizard", "--rules", rules, stdin=f"2\n{number}\n1\n1\n").out
            assert outlayer.suggest(name, rules=rules).loss == "huber"
        assert outlayer.suggest("time-of-day", rules=rules).task == "delay"

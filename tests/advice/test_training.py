"""Every snippet trains on seeded data, and clearly beats a constant prediction on held-out rows."""

import contextlib

import numpy as np
import pytest
from frameworks import FLAX, RUNTIMES, Program, run_programs
from problems import LOSSES, TASKS, TRAIN, advise, make_data, shortfall
from snippets import briefly

from outlayer import OutlayerError, suggest
from outlayer.rules import load_rules

VARIANTS = [
    {"task": "binary", "logits": True, "threshold": 0.3},
    {"task": "binary", "activation": "softmax"},
    {"task": "binary", "labels": "one-hot"},
    {"task": "multiclass", "classes": 4, "logits": True},
    {"task": "multiclass", "classes": 4, "labels": "one-hot"},
    {"task": "multiclass", "classes": 4, "labels": "soft", "logits": True},
    {"task": "multiclass", "classes": 4, "activation": "sigmoid"},
    {"task": "multilabel", "classes": 3, "logits": True},
    *({"task": task, "mean": mean} for task in ("regression", "nonnegative") for mean in (0.05, 1)),
    {"task": "nonnegative", "mean": 300_000, "activation": "relu", "outputs": 2},
    {"task": "count", "mean": 2},
    {"task": "count", "mean": 2, "activation": "softplus", "outputs": 3},
    {"task": "angle", "max": 24},
    {"task": "multiclass", "classes": 4, "per": "pixel"},
    {"task": "segmentation", "classes": 2},
    {"task": "segmentation", "classes": 4, "labels": "one-hot"},
    {"task": "multiclass", "classes": 4, "labels": "one-hot", "loss": "focal", "logits": True},
    {"task": "regression", "mean": 1, "outputs": 2, "loss": "gaussian"},
    {"task": "multiclass", "classes": 4, "per": "token"},
    {"task": "multilabel", "classes": 3, "per": "token"},
    {"task": "multiclass", "classes": 4, "per": "pixel", "logits": True},
    {"task": "binary", "per": "pixel"},
    {"task": "count", "mean": 3000, "per": "pixel", "outputs": 2},
    {"task": "binary", "labels": "soft"},
    {"task": "multiclass", "classes": 2},
    {"task": "multiclass", "classes": 4, "labels": "one-hot", "activation": "sigmoid"},
    {"task": "multiclass", "classes": 4, "labels": "one-hot", "per": "token", "logits": True},
    {"task": "multiclass", "classes": 4, "labels": "soft", "per": "pixel"},
    {"task": "multiclass", "classes": 4, "activation": "sigmoid", "per": "token"},
    {"task": "multilabel", "classes": 3, "per": "pixel", "threshold": 0.4},
    {"task": "ordinal", "classes": 5, "activation": "softmax"},
    {"task": "ordinal", "classes": 5, "logits": True, "per": "token"},
    {"task": "regression", "mean": 300_000, "outputs": 3, "per": "token"},
    {"task": "nonnegative", "mean": 0.05, "activation": "relu"},
    {"task": "nonnegative", "mean": 1, "per": "pixel"},
    {"task": "bounded"},
    {"task": "bounded", "min": -40, "max": 10, "activation": "tanh", "outputs": 2},
    {"task": "quantile", "mean": 0.05, "quantiles": [0.05, 0.25, 0.75, 0.95], "per": "pixel"},
]


@pytest.fixture(autouse=True)
def quick_compiling(monkeypatch):
    monkeypatch.setenv("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")


def cases_for(runtime):
    """PyTorch is quick, and runs them all. Each framework runs every task and loss, which Keras' backends share out."""
    if runtime == "torch":
        return TASKS + LOSSES + VARIANTS
    if runtime == "flax":
        return TASKS + LOSSES
    return (TASKS + LOSSES + VARIANTS)[list(RUNTIMES).index(runtime) :: 3]


def shortfalls(runtime, trials):
    """`trials` has a case, its advice and a program under each name."""
    programs, labels = {}, {}
    for name, (case, _, program) in trials.items():
        x, labels[name] = make_data(**case)
        given = {"x_train": x[:TRAIN], "y_train": labels[name][:TRAIN], "x_test": x[TRAIN:]}
        programs[name] = Program(briefly(program), given, ("predictions", "outputs"))
    found = {}
    for name, (predictions, outputs) in run_programs(runtime, programs).items():
        case, advice, _ = trials[name]
        assert outputs.shape[-1] == advice.units, name
        found[name] = shortfall(case, advice, labels[name], predictions, outputs)
    return found


def test_the_cases_hold_every_task_and_loss():
    rules = load_rules()
    assert {case["task"] for case in TASKS} == {*rules.tasks, *rules.jobs}
    tried = {(case["task"], advise(case, "torch").plan.objective_name) for case in TASKS + LOSSES}
    offered = {(task, loss) for loss, entry in rules.objectives.items() for head in entry.heads for task in head.tasks}
    assert offered <= tried


@pytest.mark.slow
@pytest.mark.parametrize("runtime", RUNTIMES | FLAX)
def test_snippets_learn(runtime):
    trials = {}
    for case in cases_for(runtime):
        # Only PyTorch smooths class ids, and padding needs those.
        with contextlib.suppress(OutlayerError) if case == LOSSES[-1] else contextlib.nullcontext():
            advice = advise(case, (RUNTIMES | FLAX)[runtime][0])
            trials[str(case)] = (case, advice, advice.snippet)
    assert {name: fault for name, fault in shortfalls(runtime, trials).items() if fault} == {}


@pytest.mark.slow
def test_a_wrong_head_would_be_noticed():
    trials = {}
    for case in TASKS + LOSSES:
        advice = advise(case, "torch")
        if advice.task != "quantile":  # its coverage is asserted, and not reported
            wrong = "nn.Sigmoid()" if advice.classes or advice.activation != "linear" else "nn.Softmax(dim=-1)"
            trials[str(case)] = (
                case,
                advice,
                advice.snippet.replace("\n)\nloss_fn =", f"\n    {wrong},\n)\nloss_fn ="),
            )
    assert [name for name, fault in shortfalls("torch", trials).items() if not fault] == []


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["torch", "flax", "keras-jax"])
def test_each_loss_does_what_it_is_for(runtime):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, size=(1280, 1))
    level, noise = x[:, 0], random.normal(size=len(x))
    spread, rate = 0.6 + 0.5 * level, 20 * np.exp(level)
    with_outliers = level + 0.1 * noise + 20 * (random.random(len(x)) < 0.05)
    problems = {
        "gaussian": ("regression", level + spread * noise, "spread"),
        "negative-binomial": ("count", random.poisson(rate * random.gamma(2, 0.5, len(x))), "spread"),
        "tweedie": ("nonnegative", rate * random.gamma(random.poisson(0.7, len(x))) / 0.7, "predictions"),
        "huber": ("regression", with_outliers, "predictions"),
        "mae": ("regression", with_outliers, "predictions"),
        "label-smoothing": ("binary", (level > 0).astype(int), "outputs"),
    }
    programs = {}
    for loss, (task, y, wanted) in problems.items():
        snippet = suggest(task, loss=loss, framework=(RUNTIMES | FLAX)[runtime][0]).snippet
        programs[loss] = Program(briefly(snippet, 20), {"x_train": x, "y_train": y, "x_test": x}, (wanted,))
    got = {loss: values.ravel() for loss, (values,) in run_programs(runtime, programs).items()}

    assert np.median(abs(got["gaussian"] / spread - 1)) < 0.15
    assert np.median(abs(got["negative-binomial"] / np.sqrt(rate + rate**2 / 2) - 1)) < 0.15
    assert np.median(abs(got["tweedie"] / rate - 1)) < 0.15  # the mean, though half the labels are 0
    assert abs(got["mae"] - level).mean() < 0.1  # the outliers move the mean by 1
    assert abs(got["huber"] - level).mean() < 0.45
    assert 0.9 < np.median(got["label-smoothing"][level > 0.3]) < 0.98

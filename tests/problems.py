"""Seeded problems for every task and loss, and the measures of what a snippet has learned from them."""

import numpy as np

from outlayer import suggest

TRAIN, TEST, FEATURES = 320, 128, 4  # each part of the split is whole batches, which JAX compiles only once
POSITIONS = {"sample": (), "token": (5,), "pixel": (3, 4)}
JOBS = {"segmentation": "pixel", "ner": "token"}

# The options of `suggest`, and for values their `mean`.
TASKS = [
    {"task": "binary"},
    {"task": "multiclass", "classes": 4},
    {"task": "multilabel", "classes": 3},
    {"task": "ordinal", "classes": 5},
    {"task": "count", "mean": 3000},
    {"task": "bounded", "min": 0, "max": 100},
    {"task": "quantile", "mean": 300_000},
    {"task": "regression", "mean": 300_000},
    {"task": "nonnegative", "mean": 300_000},
    {"task": "angle"},
    {"task": "segmentation", "classes": 4},
    {"task": "ner", "classes": 3},
]
LOSSES = [
    *({**case, "loss": loss} for case in TASKS[:3] for loss in ("focal", "label-smoothing")),
    {"task": "binary", "per": "pixel", "loss": "dice"},
    {"task": "multiclass", "classes": 4, "per": "token", "loss": "dice"},
    {"task": "multilabel", "classes": 3, "per": "pixel", "loss": "dice"},
    *({"task": "regression", "mean": 300, "loss": loss} for loss in ("mae", "huber", "gaussian")),
    *({"task": "nonnegative", "mean": 300, "loss": loss} for loss in ("mae", "huber", "poisson", "tweedie")),
    *({"task": "count", "mean": 20, "loss": loss} for loss in ("tweedie", "negative-binomial")),
    *({"task": "bounded", "loss": loss} for loss in ("mae", "cross-entropy")),
    *({"task": "segmentation", "classes": 4, "loss": loss} for loss in ("cross-entropy", "focal", "label-smoothing")),
    {"task": "segmentation", "classes": 3, "labels": "multi-hot"},
    {"task": "ner", "classes": 3, "loss": "label-smoothing"},
]


def advise(case, framework):
    return suggest(**{name: value for name, value in case.items() if name != "mean"}, framework=framework)


def make_data(task, per="sample", **options):
    """Inputs far from standard, with a constant feature, and labels that follow from them."""
    signal = np.random.default_rng(0).normal(size=(TRAIN + TEST, *POSITIONS[JOBS.get(task, per)], FEATURES))
    x = np.concatenate([signal * [1, 300, 0.01, 20] + [0, 5000, 1, -70], np.ones_like(signal[..., :1])], axis=-1)
    y = make_labels(signal, task, **options)
    if task == "ner":
        y[::2, 3:] = -100
    return x, y


def make_labels(signal, task, classes=2, outputs=1, labels=None, mean=1, **options):
    random = np.random.default_rng(1)
    if task in JOBS:
        task = "multilabel" if labels == "multi-hot" else "multiclass"
    value = signal[..., 0] if outputs == 1 else signal[..., :outputs]
    noisy = value + random.normal(scale=0.2, size=value.shape)
    rate = mean * np.exp(0.8 * value - 0.32)
    ids = signal[..., :classes].argmax(axis=-1)
    if labels == "soft":
        return np.eye(classes)[ids] * 0.9 + 0.1 / classes if task == "multiclass" else ids * 0.9 + 0.05
    low, high = options.get("min", 0), options.get("max", 360 if task == "angle" else 1)
    return {
        "binary": lambda: np.eye(2)[ids] if labels else ids,
        "multiclass": lambda: np.eye(classes)[ids] if labels else ids,
        "multilabel": lambda: (signal[..., :classes] > 0.3).astype(int),
        "ordinal": lambda: np.digitize(value, np.linspace(-1, 1, classes - 1)),
        "regression": lambda: mean * (1 + noisy),
        "quantile": lambda: mean * (1 + noisy),
        "nonnegative": lambda: mean * np.maximum(0, 1 + 0.7 * noisy),
        # Small counts are mostly noise, so the held-out rows keep their true rates.
        "count": lambda: np.concatenate([random.poisson(rate[:TRAIN]), rate[TRAIN:]]),
        "bounded": lambda: low + (high - low) / (1 + np.exp(-1.5 * noisy)),
        "angle": lambda: low + np.arctan2(signal[..., 0], signal[..., 1]) / (2 * np.pi) % 1 * (high - low),
    }[task]()


def shortfall(case, advice, y, predictions, outputs):
    """What shows that the snippet has not learned the held-out rows of `y`, if anything does."""
    ratio = _error_ratio(case, advice, y[:TRAIN], y[TRAIN:], predictions)
    if not ratio < 0.5:
        return f"its error is {ratio:.2f} of a constant's"
    if not advice.classes:
        return None
    # An activation too many or too few leaves the largest output in its place, but not the probabilities.
    if not (0 <= outputs.min() < 0.15 and 0.8 < outputs.max() <= 1):
        return f"its outputs run from {outputs.min():.2f} to {outputs.max():.2f}"
    sums_to_one = np.allclose(outputs.sum(axis=-1), 1, atol=1e-3)
    if sums_to_one != (advice.plan.head.activation == "softmax"):
        return "its outputs have the wrong sum"
    return None


def _error_ratio(case, advice, train, truth, predictions):
    """The error of the predictions, as a share of the best constant's."""
    if quantiles := advice.config.get("quantiles"):
        q = np.array(quantiles)
        assert predictions.shape == (*truth.shape, len(q))
        assert np.allclose((truth[..., None] < predictions).reshape(-1, len(q)).mean(axis=0), q, atol=0.2)
        errors = [truth[..., None] - guess for guess in (predictions, np.quantile(train, q))]
        ours, constant = (np.maximum(q * error, (q - 1) * error).mean() for error in errors)
        return ours / constant
    assert predictions.shape == truth.shape
    if advice.classes:
        assert predictions.dtype.kind == "i"
        if case.get("labels") in ("one-hot", "soft") and advice.units > 1:
            assert (predictions.sum(axis=-1) == 1).all()
            truth, predictions = truth.argmax(axis=-1), predictions.argmax(axis=-1)
        truth, predictions = truth[truth != -100].round(), predictions[truth != -100]
        return (predictions != truth).mean() / min((truth != label).mean() for label in np.unique(truth))
    if advice.task == "angle":
        period = advice.config["max"] - advice.config["min"]
        return np.abs((predictions - truth + period / 2) % period - period / 2).mean() / (period / 4)
    if advice.task != "regression":
        assert case.get("min", 0) <= predictions.min() <= predictions.max() <= case.get("max", np.inf)
    return ((predictions - truth) ** 2).mean() / ((train.mean() - truth) ** 2).mean()

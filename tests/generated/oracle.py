"""Run generated programs, and learn from their results which are right. This runs in a process of its own.

From a program's trained weights, NumPy alone works out what its loss and its score should be.
"""

import warnings

import numpy as np
from scipy import special
from sklearn import metrics

warnings.simplefilter("ignore")
METRICS = {
    "accuracy": lambda truth, p, labels: metrics.accuracy_score(truth, labels),
    "balanced accuracy": lambda truth, p, labels: metrics.balanced_accuracy_score(truth, labels),
    "F1": lambda truth, p, labels: metrics.f1_score(truth, labels, average="macro"),
    "AUC": lambda truth, p, labels: metrics.roc_auc_score(truth, p[:, 1] if p.shape[1] == 2 else p),
    "log loss": lambda truth, p, labels: -metrics.log_loss(truth, p),
    "R2": lambda truth, p, labels: metrics.r2_score(truth, p),
}


def data(task, size=300, seed=0):
    """Noisy enough that many examples lie near the boundary, where a wrong reading shows."""
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(size, 4)).astype("float32")
    signal = x[:, :3] + 0.7 * generator.normal(size=(size, 3))
    truth = {"classes": signal.argmax(1), "labels": (signal > 0.2).astype(int), "values": 3 * signal[:, 0]}
    return x, truth.get(task, (signal[:, 0] > 0.2).astype(int))


def run_torch(source, variables, steps):
    import torch
    from torch.optim.optimizer import register_optimizer_step_pre_hook

    def skip_the_last(optimizer, *_):  # so that the last loss is that of the final weights
        if next(turns) == steps:
            optimizer.param_groups[0]["lr"] = 0

    turns = iter(range(1, steps + 1))
    torch.manual_seed(0)
    with register_optimizer_step_pre_hook(skip_the_last):
        exec(source, variables)
    return [each.detach().numpy().T for each in variables["model"].parameters()], variables["loss"].item()


def run_keras(source, variables, _):
    import keras

    keras.backend.clear_session(free_memory=False)
    keras.utils.set_random_seed(0)
    exec(source, variables)
    return variables["model"].get_weights(), variables["model"].test_on_batch(variables["x"], variables["y"])


def run_flax(source, variables, _):
    import jax

    jax.config.update("jax_disable_most_optimizations", True)  # compiling takes most of the time
    exec(source, variables)
    if "params" in variables:
        layers = [(layer["kernel"], layer["bias"]) for _, layer in sorted(variables["params"]["params"].items())]
    else:
        layers = [(layer.kernel[...], layer.bias[...]) for layer in (variables["model"].hidden, variables["model"].out)]
    return [np.asarray(part) for layer in layers for part in layer], float(variables["loss"])


def reference(task, z, truth):
    """The losses that are sound for the last layer's raw output, its predictions, and its labels."""
    if task == "values":
        return [np.mean((z[:, 0] - truth) ** 2)], z, None
    if "classes" in task:
        return [-special.log_softmax(z, 1)[range(len(z)), truth].mean()], special.softmax(z, 1), z.argmax(1)
    p, y = special.expit(z), truth.reshape(z.shape)
    return [np.mean(np.logaddexp(0, z) - y * z), 1 - 2 * (p * y).sum() / (p.sum() + y.sum())], p, (z > 0).astype(int)


def outcome(framework, task, metric, source, steps):
    x, truth = data(task)
    variables = {"__name__": "__main__", "x": x, "truth": truth}
    try:
        (hidden, hidden_bias, last, last_bias), loss = globals()[f"run_{framework}"](source, variables, steps)
    except Exception as error:
        return {"crash": f"{type(error).__name__}: {error}"[:200]}
    new_x, new_truth = data(task, 2000, seed=1)
    z, new_z = (np.maximum(inputs @ hidden + hidden_bias, 0) @ last + last_bias for inputs in (x, new_x))
    if not np.isfinite(z).all():
        return {"crash": "the weights are NaN"}
    losses, predictions, labels = reference(task, z, truth)
    score, true_score = float(variables["score"]), float(METRICS[metric](truth, predictions, labels))
    return {
        "trains_rightly": bool(np.isclose(loss, losses, rtol=2e-3).any()),
        "reads_rightly": bool(np.isclose(score, true_score, atol=2e-4)),
        "score": score,
        "held_out": float(METRICS[metric](new_truth, *reference(task, new_z, new_truth)[1:])),
    }

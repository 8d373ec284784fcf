"""Wrong programs, each with the edits that make it right, and whether they are safe."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

# The right loss, in NumPy, from the last layer's raw output `z` and the labels `t`.
FORMULAS = {
    "cross-entropy": "np.log(np.exp(z).sum(1)) - z[range(6), [0, 1, 2] * 2]",
    "binary": "np.logaddexp(0, z) - t * z",
    "squared": "(z - t) ** 2",
    "log-rate": "np.exp(z) - t * z",
    "softplus rate": "np.logaddexp(0, z) - t * np.log(np.logaddexp(0, z))",
}
KERAS = """\
import keras
import numpy as np
from keras import layers

x = np.random.default_rng(0).normal(size=(6, 4))
y = {labels}
model = keras.Sequential([keras.Input((4,)), {head}])
model.compile(loss={loss}, metrics=[{metrics}])
model.fit(x, y, verbose=0)
"""
TORCH = """\
import torch
import torch.nn.functional as F
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.out = {head}
        self.softmax = nn.Softmax(dim=1)

    def forward(self, x):
        x = self.out(x)
        {last}


x, y = torch.randn(6, 4), {labels}
net = Net()
loss = {loss}(net(x), y)
loss.backward()
"""
IDS, BITS = "np.array([0, 1, 2, 0, 1, 2])", "np.array([0, 1, 1, 0, 1, 0])"
ROWS = f"keras.utils.to_categorical({IDS}, 3)"
TAGS = "(x[:, :3] > 0).astype(float)"
BINARY, DENSE, SPARSE = '"binary_crossentropy"', '"categorical_crossentropy"', '"sparse_categorical_crossentropy"'


def dense(units, activation=None):
    return f'layers.Dense({units}, activation="{activation}")' if activation else f"layers.Dense({units})"


class Example(NamedTuple):
    runtime: str
    safe: bool
    wrong: str
    right: str
    formula: str = "cross-entropy"  # a key of FORMULAS
    declared: Mapping = MappingProxyType({})

    def of(self, formula, **declared):
        return self._replace(formula=formula, declared=declared)


def keras(safe, head, loss, labels, metrics="", /, **right):
    wrong = {"head": head, "loss": loss, "labels": labels, "metrics": metrics}
    return Example("keras-jax", safe, KERAS.format(**wrong), KERAS.format(**wrong | right))


def torch(safe, last, loss, head="nn.Linear(4, 3)", labels="torch.tensor([0, 1, 2, 0, 1, 2])", /, **right):
    wrong = {"head": head, "last": last, "loss": loss, "labels": labels}
    return Example("torch", safe, TORCH.format(**wrong), TORCH.format(**wrong | right))


ON_LOGITS = "keras.losses.BinaryCrossentropy(from_logits={})"
CE, BCE, NLL, RAW = "nn.CrossEntropyLoss()", "nn.BCEWithLogitsLoss()", "nn.NLLLoss()", "return x"
EXAMPLES = {
    "flag on": keras(True, dense(1), BINARY, BITS, loss=ON_LOGITS.format(True)).of("binary"),
    "metrics on logits": keras(
        True,
        dense(1),
        ON_LOGITS.format(True),
        BITS,
        '"acc", keras.metrics.AUC()',
        metrics='keras.metrics.BinaryAccuracy(threshold=1e-07, name="acc"), keras.metrics.AUC(from_logits=True)',
    ).of("binary"),
    "known metrics": keras(True, dense(1), BINARY, BITS, '"acc"', head=dense(1, "sigmoid")).of("binary"),
    "flag off": keras(True, dense(1, "sigmoid"), ON_LOGITS.format(True), BITS, loss=ON_LOGITS.format(False)).of(
        "binary"
    ),
    "sparse": keras(
        True,
        dense(3, "softmax"),
        DENSE,
        IDS,
        '"categorical_accuracy"',
        loss=SPARSE,
        metrics='"sparse_categorical_accuracy"',
    ),
    "dense": keras(True, dense(3, "softmax"), SPARSE, ROWS, loss=DENSE),
    "one node": keras(True, dense(1, "softmax"), BINARY, BITS, head=dense(1, "sigmoid")).of("binary"),
    "relu": keras(False, dense(3, "relu"), SPARSE, IDS, head=dense(3, "softmax")),
    "nodes": keras(False, dense(2, "softmax"), DENSE, ROWS, head=dense(3, "softmax")),
    "other metric": keras(False, dense(1), BINARY, BITS, '"mae"', head=dense(1, "sigmoid")).of("binary"),
    "categorical on one node": keras(True, dense(1, "sigmoid"), SPARSE, BITS, loss=BINARY).of("binary", task="binary"),
    "binary on softmax": keras(True, dense(3, "softmax"), BINARY, ROWS, loss=DENSE),
    "categorical on sigmoid": keras(False, dense(3, "sigmoid"), DENSE, ROWS, head=dense(3, "softmax")),
    "multi-label": keras(False, dense(3, "softmax"), DENSE, TAGS, head=dense(3, "sigmoid"), loss=BINARY).of(
        "binary", task="multilabel"
    ),
    "negative rate": keras(False, dense(1), '"poisson"', IDS, head=dense(1, "exponential")).of("log-rate"),
    "unreachable": keras(False, dense(1, "sigmoid"), '"mse"', "x[:, 0] * 50", head=dense(1)).of(
        "squared", task="regression"
    ),
    "dropout": keras(False, dense(3, "softmax") + ", layers.Dropout(0.5)", SPARSE, IDS, head=dense(3, "softmax")),
    "rate": torch(
        True,
        "return F.softplus(x)",
        "nn.PoissonNLLLoss()",
        "nn.Linear(4, 1)",
        "torch.ones(6, 1)",
        loss="nn.PoissonNLLLoss(log_input=False)",
    ).of("softplus rate"),
    "torch multi-label": torch(False, RAW, CE, "nn.Linear(4, 3)", "(torch.rand(6, 3) > 0.5).float()", loss=BCE).of(
        "binary", task="multilabel"
    ),
    "nll": torch(True, RAW, NLL, loss=CE),
    "bce": torch(
        True,
        RAW,
        "F.binary_cross_entropy",
        "nn.Linear(4, 1)",
        "torch.ones(6, 1)",
        loss="F.binary_cross_entropy_with_logits",
    ).of("binary"),
    "function": torch(True, "return F.softmax(x, dim=1)", CE, last=RAW),
    "method": torch(False, "return x.relu()", CE, last=RAW),
    "layer call": torch(True, "x = self.softmax(x)\n        return x", CE, last=RAW),
    "sequential": torch(
        True, RAW, CE, "nn.Sequential(nn.Linear(4, 3), nn.Softmax(1))", head="nn.Sequential(nn.Linear(4, 3))"
    ),
    "log": torch(True, "return x.softmax(1)", NLL, last="return x.log_softmax(1)"),
    "axis": torch(False, "return F.log_softmax(x, dim=0)", NLL, last="return F.log_softmax(x, dim=1)"),
}

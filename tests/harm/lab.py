"""What the proofs are written with. This runs in a process of its own, for one Keras backend."""

import warnings
from typing import NamedTuple

import keras
import numpy as np
from keras import layers as L
from keras import losses, metrics, ops
from keras.src.losses.losses import LossFunctionWrapper

BACKEND = keras.backend.backend()
TF, JAX, TORCH = (name == BACKEND for name in ("tensorflow", "jax", "torch"))
if TF:
    import tensorflow as tf
elif JAX:
    import jax

    jax.config.update("jax_disable_most_optimizations", True)  # compiling takes most of the time
else:
    import torch
    import torchmetrics as tm  # noqa: F401
    from sklearn import metrics as sk  # noqa: F401
    from torch import nn
    from torch.distributions import Categorical  # noqa: F401

    CE, NLL, MSE, KL = nn.CrossEntropyLoss(), nn.NLLLoss(), nn.MSELoss(), nn.KLDivLoss(reduction="batchmean")
    BCE, WITH_LOGITS, POISSON = nn.BCELoss(), nn.BCEWithLogitsLoss(), nn.PoissonNLLLoss()
warnings.simplefilter("ignore")
REFUSALS = (ValueError, RuntimeError, IndexError, *([tf.errors.OpError] if TF else []))

SPARSE, ROWS, BINARY = "sparse_categorical_crossentropy", "categorical_crossentropy", "binary_crossentropy"
SPARSE_LOGITS = losses.SparseCategoricalCrossentropy(from_logits=True)
BINARY_LOGITS = losses.BinaryCrossentropy(from_logits=True)
AUC, F1Score, Recall = metrics.AUC, metrics.F1Score, metrics.Recall


def floats(*values):
    return np.array(values, "float32")


def column(*values):
    return floats(*values)[:, None]


def softmax(z):
    return np.exp(z) / np.exp(z).sum(-1, keepdims=True)


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


# What the last layer gives for four examples, on three nodes and on one. The last example is wrong in both.
z3, z1 = floats([2, -1, 0.3], [-0.5, 1.5, -2], [0.2, -1, 3], [-3, 2, 0.5]), column(2, -1.5, 0.3, -3)
ids, flags, prices = np.array([0, 1, 2, 0]), column(1, 0, 1, 1), column(120.5, 80.5, 310.5, 45.5)
z2, pairs = z3[:, :2], np.eye(2, dtype="float32")[ids % 2]
one_hot, tags = np.eye(3, dtype="float32")[ids], floats([1, 1, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0])
sure3, sure1 = 24 * one_hot - 12, 24 * flags - 12  # a perfect model
# Eight logits that rank their labels almost perfectly, and the same as the logits of two classes.
ranked, truth = floats(-3, -2, -1, -0.5, -0.2, 0.2, 0.4, 3), np.array([0, 0, 0, 1, 0, 1, 1, 1])
ranked2 = np.stack([0 * ranked, ranked], 1)


class Run(NamedTuple):
    loss: float
    gradient: np.ndarray  # with respect to what the last layer gives
    output: np.ndarray


def near(first, second):
    return bool(np.allclose(first, second, rtol=1e-3, atol=1e-4))


def same(first, second):
    return near(first.loss, second.loss) and near(first.gradient, second.gradient)


def categorical(z=z3, y=one_hot):
    """The true cross-entropy, from its definition."""
    return Run(-(y * np.log(softmax(z))).sum(-1).mean(), (softmax(z) - y) / len(z), softmax(z))


def binary(z=z1, y=flags):
    return Run((np.logaddexp(0, z) - y * z).mean(), (sigmoid(z) - y) / z.size, sigmoid(z))


def fit(head, loss, z, y):
    """The loss and the gradient of one Keras training step."""
    head = [L.Activation(each) if isinstance(each, str) else each for each in (head if type(head) is list else [head])]
    loss = LossFunctionWrapper(losses.get(loss)) if isinstance(loss, str) else loss  # as `compile` does

    def step(output):
        for layer in head:
            output = layer(output, training=True)
        return ops.mean(loss(ops.convert_to_tensor(y), output)), output

    z = ops.convert_to_tensor(z)
    if TF:
        with tf.GradientTape() as tape:
            tape.watch(z)
            value, output = step(z)
        gradient = tape.gradient(value, z, unconnected_gradients="zero")
    elif JAX:
        both = jax.value_and_grad(step, has_aux=True)
        stateless = all(isinstance(layer, L.Activation) for layer in head)
        (value, output), gradient = (jax.jit(both) if stateless else both)(z)
    else:
        value, output = step(z.requires_grad_())
        (gradient,) = torch.autograd.grad(value, z)
    return Run(*map(ops.convert_to_numpy, (value, gradient, output)))


def step(head, criterion, z, y):
    """The same in plain PyTorch."""
    z = torch.tensor(z, requires_grad=True)
    output = head(z) if head else z
    loss = criterion(output, torch.tensor(y))
    loss.backward()
    return Run(loss.item(), z.grad.numpy(), output.detach().numpy())


def predict(z):
    """What a PyTorch model gives at prediction."""
    return torch.tensor(z)


def overlap(mask):
    """The IoU with `flags`, by MONAI."""
    vars(torch.jit).setdefault("interface", lambda cls: cls)  # MONAI 1.6 imports it, and PyTorch 2.16 has dropped it
    from monai.metrics import MeanIoU

    return MeanIoU()(mask[None, None], torch.tensor(flags)[None, None]).item()


def by_hand(p, y):
    return -(y * p.log()).sum(-1).mean()


def crashes(run, *arguments):
    """Whether the framework refuses; a slip in the proof itself is not taken for that."""
    try:
        run(*arguments)
    except REFUSALS:
        return True
    return False


def score(metric, output, y):
    """A metric as `compile` resolves it."""
    model = keras.Sequential([L.Identity()])
    model.compile(loss="mse", metrics=[metric], optimizer=None)
    *_, value = model.compute_metrics(None, ops.convert_to_tensor(y), ops.convert_to_tensor(output)).values()
    return float(ops.mean(value))


def node(activation, dtype):
    return L.Dense(1, activation, kernel_initializer="ones", dtype=dtype)


def bend(activation):
    """How far a network of two layers is from a straight line."""
    model = keras.Sequential([L.Dense(16, activation), L.Dense(1)])
    left, middle, right = ops.convert_to_numpy(model(column(-5, 0, 5)))[:, 0]
    return abs(left + right - 2 * middle)


def steps_ahead(loss_of):
    """Train a tiny language model to count. How far ahead of each token is the one that it then predicts?"""
    from transformers import GPT2Config, GPT2LMHeadModel

    torch.manual_seed(0)
    sizes = {"vocab_size": 8, "n_positions": 8, "n_embd": 16, "n_layer": 1, "n_head": 1}
    lm = GPT2LMHeadModel(GPT2Config(**sizes, bos_token_id=0, eos_token_id=0)).eval()
    texts = (torch.arange(8)[:, None] + torch.arange(8)) % 8
    optimiser = torch.optim.Adam(lm.parameters(), 0.02)
    for _ in range(60):
        optimiser.zero_grad()
        loss_of(lm, texts).backward()
        optimiser.step()
    ahead = (lm(texts[:, :4]).logits.argmax(-1) - texts[:, :4]) % 8
    return ahead.unique().item()

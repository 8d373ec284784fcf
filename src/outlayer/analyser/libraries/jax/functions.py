"""The functions of `jax.numpy`, `jax.nn` and `jax.random` that differ from those of other frameworks."""

from outlayer.analyser.engine import Call, Unknown, Value, arithmetic
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.known_losses import apply_known_loss, read_loss
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import LossValue
from outlayer.analyser.libraries.data.making import eye, filled, one_hot
from outlayer.analyser.libraries.data.random import ids_between
from outlayer.analyser.libraries.tensors.arithmetic import where as masked
from outlayer.analyser.libraries.tensors.functions import as_method, matrix_product
from outlayer.rules.catalog import Known

library.function("jax.nn", "one_hot")(one_hot)
library.function("jax.numpy", "zeros ones zeros_like ones_like")(filled)
library.function("jax.numpy", "eye")(eye)
library.function("jax.numpy", "dot tensordot")(matrix_product)


def _as(method: str, call: Call, arguments: list[Value]) -> Value:
    renamed = Call(call.run, call.site, arguments, call.keywords, call.open)
    renamed.name, renamed.spelling = method, call.spelling
    return as_method(renamed)


@library.function("jax.numpy", "max")
def largest(call: Call) -> Value:
    """Unlike PyTorch's, it gives no positions."""
    return _as("amax", call, call.args)


@library.function("jax.numpy", "take_along_axis")
def take_along_axis(call: Call) -> Value:
    return _as("gather", call, [call.raw(0, "arr"), call.raw(2, "axis", default=-1), call.raw(1, "indices")])


@library.function("jax.numpy", "where")
def where(call: Call) -> Value:
    """A masked loss is still a loss."""
    losses = (side for side in (call.arg(1, "x"), call.arg(2, "y")) if isinstance(side, LossValue))
    return next(losses, None) or masked(call)


@library.function("jax.lax", "psum")
def sum_over_devices(call: Call) -> Value:
    return arithmetic(call.run, "*", call.raw(0, "x", default=Unknown()), Unknown())


@library.function("jax.random", "randint")
def randint(call: Call) -> Value:
    return ids_between(call, call.arg(2, "minval"), call.arg(3, "maxval"), call.arg(1, "shape"))


@library.function("optax optax.losses", "smooth_labels")
def smooth_labels(call: Call) -> Value:
    labels = call.arg(0, "labels")
    if isinstance(labels, Array) and labels.encoding == "one-hot":
        return labels.copy(encoding="soft", whole=False)
    return Unknown()


@library.role("loss", framework="jax")
def loss(known: Known, call: Call) -> Value:
    made = Arguments(known, call)
    targets = made.raw(known.row.signature.positional[1], default=None)
    if targets is None:  # a penalty on the weights, or on errors that the code has worked out
        return LossValue()
    return apply_known_loss(made, read_loss(made), call)

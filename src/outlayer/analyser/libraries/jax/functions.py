"""The functions of `jax.numpy`, `jax.nn` and `jax.random` that differ from those of other frameworks."""

from outlayer.analyser.engine import Call, Unknown, Value
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.known_losses import apply_known_loss, read_loss
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import LossValue, Tensor, Weight
from outlayer.analyser.libraries.data.making import eye, filled, one_hot
from outlayer.analyser.libraries.data.random import ids_between
from outlayer.analyser.libraries.tensors.functions import as_method, matrix_product
from outlayer.rules.catalog import Known

library.function("jax.nn", "one_hot")(one_hot)
library.function("jax.numpy", "zeros ones zeros_like ones_like")(filled)
library.function("jax.numpy", "eye")(eye)
library.function("jax.numpy", "dot")(matrix_product)

_AS_METHODS = {"max": "amax", "take_along_axis": "gather", "average": "mean"}


@library.function("jax.numpy", " ".join(_AS_METHODS))
def under_another_name(call: Call) -> Value:
    """Each as the method that does the same, with its arguments in that one's order."""
    arguments = call.args
    if call.name == "take_along_axis" and len(arguments) > 1:
        arguments = [arguments[0], call.raw(2, "axis", default=-1), arguments[1]]
    renamed = Call(call.run, call.site, arguments, call.keywords, call.open)
    renamed.name, renamed.spelling = _AS_METHODS[call.name], call.spelling
    return as_method(renamed)


@library.function("jax.numpy", "einsum tensordot")
def contraction(call: Call) -> Value:
    has_weight = any(isinstance(call.run.definite(operand), Weight) for operand in call.args)
    return Tensor(layer=call.site) if has_weight else call.unknown()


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

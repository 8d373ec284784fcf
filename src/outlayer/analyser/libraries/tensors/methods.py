"""The methods of tensors that take more than a row. Each is also a function that takes the tensor first."""

from collections.abc import Callable

from outlayer.analyser.engine import ABSENT, Call, Unknown, Value, arithmetic, as_int, as_number
from outlayer.analyser.libraries.core.analysis import use
from outlayer.analyser.libraries.core.idioms import dimensions, named_tuple_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import OPERATIONS, Operation, Tensor, as_tensor, multiply_matrices
from outlayer.analyser.libraries.tensors.functions import as_method
from outlayer.records import ARITHMETIC, POOLING

_OPERATORS = {"add": "+", "sub": "-", "subtract": "-", "mul": "*", "multiply": "*", "div": "/", "divide": "/"}


def operation(names: str) -> Callable[[Operation], Operation]:
    def register(handler: Operation) -> Operation:
        OPERATIONS.update(dict.fromkeys(names.split(), handler))
        library.function("tensor", names)(as_method)
        return handler

    return register


@library.method("softmax log_softmax sigmoid sigmoid_ relu tanh exp view reshape flatten")
def of_unknown_tensor(receiver: Value, call: Call) -> Value:
    return as_tensor(call.run, receiver).invoke(call.name, call)


@library.method("squeeze unsqueeze item long int")
def unchanged_unknown(receiver: Value, call: Call) -> Value:
    return receiver


@library.method("mean sum div mul")
def reduced_unknown(receiver: Value, call: Call) -> Value:
    """Arithmetic keeps sight of the call that an unknown loss came from."""
    return arithmetic(call.run, "*", receiver, Unknown())


@operation("view reshape")
def reshape(tensor: Tensor, call: Call) -> Value:
    shape = dimensions(call, "shape", "newshape")
    return tensor.reshaped(len(shape), shape[-1]) if shape else tensor.reshaped(None)


@operation("flatten batch_flatten")
def flatten(tensor: Tensor, call: Call) -> Value:
    start = 1 if call.name == "batch_flatten" else as_int(call.arg(0, "start_dim", default=0))
    to_the_end = call.arg(1, "end_dim", default=-1) == -1
    if to_the_end and start is not None and start >= 0:
        return tensor.reshaped(start + 1, -1)
    return tensor.but(rank=None) if start == 0 and tensor.class_axis == -1 else tensor.reshaped(None)


@operation("squeeze")
def squeeze(tensor: Tensor, call: Call) -> Value:
    if tensor.rank is None and (as_int(call.arg(0, "dim", "axis")) or 0) > 1:
        return tensor.but(units=None, class_axis=None)  # so axis 1 was not the nodes' after all
    if tensor.units == 1 and tensor.rank == 2 and call.arg(0, "dim", "axis", default=1) in (1, -1):
        return tensor.but(rank=1)
    return tensor.but(rank=None) if type(tensor.units) is int and tensor.units > 1 else tensor.reshaped(None)


@operation("unsqueeze expand_dims")
def unsqueeze(tensor: Tensor, call: Call) -> Value:
    keeps_classes = tensor.class_axis == -1 and call.arg(0, "dim", "axis") == 0
    return tensor.but(rank=None) if keeps_classes else tensor.reshaped(None)


@operation("permute transpose t movedim moveaxis swapaxes permute_dimensions")
def permute(tensor: Tensor, call: Call) -> Value:
    return tensor.reshaped(None if tensor.rank in (1, 2) else tensor.rank)


@operation("mean amax reduce_mean reduce_max sum reduce_sum")
def reduce(tensor: Tensor, call: Call) -> Value:
    to_one_number = call.arg(0, "dim", "axis") is ABSENT
    leaves_range = "sum" in call.name and not tensor.is_logits
    return tensor.then(ARITHMETIC if to_one_number or leaves_range else POOLING, call.site).shapeless()


@operation("max topk top_k")
def largest(tensor: Tensor, call: Call) -> Value:
    if call.name == "max" and as_int(call.arg(0, "dim")) is None:
        return Unknown()
    use(call.run, tensor, "ranking", call.site)
    return named_tuple_of(call.run, values=reduce(tensor, call), indices=Unknown())


@operation("clamp clip clip_by_value clamp_min clamp_max")
def clamp(tensor: Tensor, call: Call) -> Value:
    bounds = map(as_number, (*call.args, *call.keywords.values()))
    if tensor.last_step in ("sigmoid", "softmax") and all(bound is None or 0 <= bound <= 1 for bound in bounds):
        return tensor  # only to keep a logarithm finite
    return tensor.then(ARITHMETIC, call.site)


@operation(" ".join(_OPERATORS))
def operate(tensor: Tensor, call: Call) -> Value:
    return arithmetic(call.run, _OPERATORS[call.name.removesuffix("_")], tensor, call.raw(0, "other", "y"))


OPERATIONS |= dict.fromkeys(
    ["mm", "bmm", "matmul", "dot"], lambda left, call: multiply_matrices(call.site, left, call.arg(0))
)

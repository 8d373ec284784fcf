"""Functions of tensors."""

from outlayer.analyser.engine import ABSENT, Abstract, Call, List, Unknown, Value, as_int, replace_everywhere
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import without_first
from outlayer.analyser.libraries.core.literals import literal_array
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import (
    LossValue,
    Tensor,
    Weight,
    as_tensor,
    joined,
    multiply_matrices,
)
from outlayer.analyser.libraries.data.methods import as_array_method
from outlayer.rules.catalog import Known

_FIRST = ("input", "x", "logits", "tensor", "inputs", "features", "input_tensor", "a", "data", "value")


def as_method(call: Call) -> Value:
    """A function of a tensor, an array or a loss's value does what the method of that name does."""
    receiver = call.arg(0, *_FIRST)
    if isinstance(receiver, List):
        receiver = literal_array(call.site, receiver)
    is_known = isinstance(receiver, Tensor | Array | Weight | LossValue)
    if not is_known and call.name not in rules_of(call.run).catalog.unchanging:
        receiver = as_tensor(call.run, receiver)
    return receiver.invoke(call.name, without_first(call)) if isinstance(receiver, Abstract) else Unknown()


def apply_function(known: Known, call: Call) -> Value:
    """A layer, an activation or another step, as a function that takes the tensor first."""
    if known.name.startswith("tensor.") and known.row.role == "step":
        return as_method(call)
    tensor = as_tensor(call.run, call.arg(0, *_FIRST))
    result = tensor.through(Arguments(known, call), call)
    if call.name.endswith("_") or call.keywords.get("inplace") is True:
        replace_everywhere(call.run, tensor, result)
    return result


library.function("tensor", "argmax")(as_array_method)


@library.function("tensor", "mm bmm matmul spmm xw_plus_b")
@library.function("torch.sparse", "mm spmm")
def matrix_product(call: Call) -> Value:
    return multiply_matrices(call.site, call.arg(0), call.arg(1))


def new_weight(call: Call) -> Value:
    return Weight()


@library.function("numpy tensor", "cat concat concatenate stack vstack")
def join(call: Call) -> Value:
    given, _ = call.run.elements(call.raw(0, "tensors", "values", "inputs"))
    parts = [part for part in map(call.run.definite, given) if part is not ABSENT]
    default_axis = -1 if "backend" in call.spelling else 0
    along_batch = call.name != "stack" and as_int(call.arg(1, "dim", "axis", default=default_axis)) == 0
    match parts:
        case [LossValue() as loss, *_]:
            return loss
        case [Array() as first, *rest] if all(isinstance(part, Array) for part in rest):
            makes_rows = call.name == "vstack" and first.shape == (None,)
            return _rows_of_all(first, rest) if along_batch and not makes_rows else Unknown()
    return joined(parts, along_batch)


@library.function("numpy", "append")
def append(call: Call) -> Value:
    first, axis = call.arg(0, "arr"), call.arg(2, "axis", default=None)
    if not isinstance(first, Array) or axis not in (0, None):
        return Unknown()
    rows = _rows_of_all(first, [call.arg(1, "values")])
    return rows if axis == 0 else call.run.call(rows, call.with_args(), "ravel")


def _rows_of_all(first: Array, rest: list[Value]) -> Value:
    rows: Array | None = first.copy()
    for part in rest:
        rows = rows.followed_by(part) if rows and isinstance(part, Array) else None
    return rows or Unknown()

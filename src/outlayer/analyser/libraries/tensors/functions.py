"""Functions of tensors."""

import re
from collections.abc import Callable

from outlayer.analyser.engine import (
    ABSENT,
    Abstract,
    Call,
    List,
    Run,
    Unknown,
    Value,
    arithmetic,
    as_int,
    canonical,
    leaves,
    replace_everywhere,
)
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import without_first
from outlayer.analyser.libraries.core.literals import literal_array
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import (
    OPERATIONS,
    LossValue,
    Operation,
    Tensor,
    Weight,
    as_tensor,
    joined,
    multiply_matrices,
)
from outlayer.records import SIMILARITY
from outlayer.rules.catalog import Known

_FIRST = ("input", "x", "logits", "tensor", "inputs", "features", "input_tensor", "a", "data", "value")
_SCORES_OF_EXAMPLES = re.compile(r"(\w)\w*,\1\w*->\1\w")  # such as "bd,bcd->bc"
_WHOLE = re.compile(r"\b(u?int\d*|long|bool_?|short|(Long|Int|Byte|Bool)Tensor)\b")


def as_method(call: Call) -> Value:
    """A function of a tensor, an array or a loss's value does what the method of that name does."""
    receiver = call.arg(0, *_FIRST)
    if isinstance(receiver, List):
        receiver = gathered(call.run, receiver) or literal_array(call.site, receiver)
    is_known = isinstance(receiver, Tensor | Array | Weight | LossValue)
    if not is_known and call.name not in rules_of(call.run).catalog.unchanging:
        receiver = as_tensor(call.run, receiver)
    return receiver.invoke(call.name, without_first(call)) if isinstance(receiver, Abstract) else Unknown()


def operation(names: str) -> Callable[[Operation], Operation]:
    """Handle these methods of a tensor, and the functions of the same names that take the tensor first."""

    def register(handler: Operation) -> Operation:
        OPERATIONS.update(dict.fromkeys(names.split(), handler))
        library.function("tensor", names)(as_method)
        return handler

    return register


@library.method("softmax log_softmax sigmoid sigmoid_ relu tanh exp view reshape flatten argmax mm bmm matmul")
def of_unknown_tensor(receiver: Value, call: Call) -> Value:
    return as_tensor(call.run, receiver).invoke(call.name, call)


@library.method("squeeze unsqueeze item long int detach cpu numpy float")
def unchanged_unknown(receiver: Value, call: Call) -> Value:
    return receiver


@library.method("mean sum div mul")
def reduced_unknown(receiver: Value, call: Call) -> Value:
    """Arithmetic keeps sight of the call that an unknown loss came from."""
    return arithmetic(call.run, "*", receiver, Unknown())


@operation("long int bool to type astype cast")
def convert(tensor: Tensor, call: Call) -> Value:
    """Whole numbers are no longer scores, though labels stay labels."""
    dtypes = [each if isinstance(each, str) else canonical(each) for each in (*call.args, *call.keywords.values())]
    makes_whole = _WHOLE.search(" ".join([call.name, *dtypes]).replace("builtins.", ""))
    return Unknown() if makes_whole and not tensor.is_decided else tensor


def apply_function(known: Known, call: Call) -> Value:
    """A layer, an activation or another step, as a function that takes the tensor first."""
    if known.name.startswith("tensor.") and known.row.role == "step":
        return as_method(call)
    tensor = as_tensor(call.run, call.arg(0, *_FIRST))
    result = tensor.through(Arguments(known, call), call)
    if call.name.endswith("_") or call.keywords.get("inplace") is True:
        replace_everywhere(call.run, tensor, result)
    return result


OPERATIONS |= dict.fromkeys(
    ["mm", "bmm", "matmul", "dot"], lambda left, call: multiply_matrices(call.site, left, call.arg(0))
)


@library.function("tensor", "einsum")
def einsum(call: Call) -> Value:
    if len(call.args) != 3:
        return call.unknown()
    product = multiply_matrices(call.site, call.arg(1), call.arg(2))
    has_score_for_each = _SCORES_OF_EXAMPLES.fullmatch(str(call.arg(0)).replace(" ", ""))
    return product.but(units="its", class_axis=-1, rank=2) if has_score_for_each else product


@library.function("tensor", "cosine_similarity")
def cosine(call: Call) -> Value:
    return Tensor(layer=call.site).then(SIMILARITY, call.site)


@library.function("tensor", "mm bmm matmul spmm xw_plus_b")
@library.function("torch.sparse", "mm spmm")
def matrix_product(call: Call) -> Value:
    return multiply_matrices(call.site, call.arg(0), call.arg(1))


def gathered(run: Run, value: Value) -> Tensor | None:
    """A tensor, or a list of them as the array that a library makes of it."""
    if not isinstance(value, List):
        return value if isinstance(value, Tensor) else None
    parts = [leaf for part in value.values for _, leaf in leaves(part, run.conditions) if leaf is not ABSENT]
    if not parts or not all(isinstance(part, Tensor) for part in parts):
        return None
    return _stacked(joined(parts, along_batch=True))


def _stacked(tensor: Tensor) -> Tensor:
    """With a new first axis, which may hold the examples or the models of an ensemble."""
    return (tensor if tensor.class_axis == -1 else tensor.shapeless()).regrouped().but(rank=None, has_batch=False)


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
        case [Array() | Unknown(), Tensor() as batch] if along_batch and call.run.sampled_loops:
            return batch  # the first has gathered the earlier batches
    is_stacked = call.name == "stack" and call.arg(1, "dim", "axis", default=0) == 0
    return _stacked(joined(parts, along_batch=True)) if is_stacked else joined(parts, along_batch)


@library.function("numpy", "append")
def append(call: Call) -> Value:
    first, axis = call.arg(0, "arr"), call.arg(2, "axis", default=None)
    if isinstance(batch := call.arg(1, "values"), Tensor) and call.run.sampled_loops:
        return batch if axis == 0 else batch.reshaped(None)
    if not isinstance(first, Array) or axis not in (0, None):
        return Unknown()
    rows = _rows_of_all(first, [call.arg(1, "values")])
    return rows if axis == 0 else call.run.call(rows, call.with_args(), "ravel")


def _rows_of_all(first: Array, rest: list[Value]) -> Value:
    rows: Array | None = first.copy()
    for part in rest:
        rows = rows.followed_by(part) if rows and isinstance(part, Array) else None
    return rows or Unknown()

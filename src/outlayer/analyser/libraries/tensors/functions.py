"""Functions of tensors."""

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.containers import Items
from outlayer.analyser.engine.values import ABSENT, Abstract, Unknown, Value, as_int
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import without_first
from outlayer.analyser.libraries.core.literals import literal_array
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import (
    OPERATIONS,
    Reduced,
    Tensor,
    Weight,
    as_tensor,
    joined,
    multiply_matrices,
)
from outlayer.analyser.libraries.data.methods import as_array_method
from outlayer.analyser.libraries.tensors.methods import UNCHANGING
from outlayer.records import ARITHMETIC

_FIRST = ("input", "x", "logits", "tensor", "inputs", "features", "input_tensor", "a", "data", "value")
_JOINING = "cat concat concatenate stack vstack"


def offer_tensor_functions(namespaces: str) -> None:
    """Handle them under a framework's own modules."""
    library.function(namespaces, "mm bmm matmul spmm xw_plus_b")(matrix_product)
    library.function(namespaces, _JOINING)(join)
    library.function(namespaces, "argmax")(as_array_method)
    library.by_rule(namespaces, lambda rules, name: name in OPERATIONS)(as_method)
    library.by_rule(namespaces, lambda rules, name: name.islower() and rules.activation_named(name))(activation)


def as_method(call: Call) -> Value:
    receiver = call.arg(0, *_FIRST)
    if isinstance(receiver, Items):
        receiver = literal_array(call.site, receiver)
    if call.name not in UNCHANGING and not isinstance(receiver, Tensor | Array | Weight | Reduced):
        receiver = as_tensor(call.run, receiver)
    return receiver.invoke(call.name, without_first(call)) if isinstance(receiver, Abstract) else Unknown()


def activation(call: Call) -> Value:
    name = rules_of(call.run).activation_named(call.name) or ""
    in_torch = call.spelling.startswith("torch")
    tensor = as_tensor(call.run, call.arg(0, *_FIRST))
    if name == "relu" and not in_torch and len(call.args) + len(call.keywords) > 1:
        name = ARITHMETIC  # capped or leaky
    result = tensor.activated(name, call.site, call.arg(1, "dim", "axis", default=None if in_torch else -1))
    if call.name.endswith("_") or call.keywords.get("inplace") is True:
        call.run.replace_everywhere(tensor, result)
    return result


def matrix_product(call: Call) -> Value:
    return multiply_matrices(call.site, call.arg(0), call.arg(1))


def new_weight(call: Call) -> Value:
    return Weight()


@library.function("einops", "rearrange repeat")
def rearrange_by_pattern(call: Call) -> Value:
    return as_tensor(call.run, call.raw(0)).reshaped(None)


@library.function("numpy", _JOINING)
def join(call: Call) -> Value:
    given, _ = call.run.elements(call.raw(0, "tensors", "values", "inputs"))
    parts = [part for part in map(call.run.definite, given) if part is not ABSENT]
    default_axis = -1 if "backend" in call.spelling else 0
    along_batch = call.name != "stack" and as_int(call.arg(1, "dim", "axis", default=default_axis)) == 0
    match parts:
        case [Reduced() as loss, *_]:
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

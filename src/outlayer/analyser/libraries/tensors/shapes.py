"""What changes the shape of a tensor, and keeps its values."""

import ast

from outlayer.analyser.engine import Call, Slice, Unknown, Value, as_int
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import dimensions, has_origin, index_parts, is_whole_slice
from outlayer.analyser.libraries.core.tensors import OPERATIONS, NodeCount, Shape, Tensor
from outlayer.analyser.libraries.tensors.functions import operation
from outlayer.records import RESHAPE, Axis


@operation("view reshape")
def reshape(tensor: Tensor, call: Call) -> Value:
    tensor, shape = tensor.regrouped(), dimensions(call, "shape", "newshape")
    if not shape:
        return tensor.reshaped(None)
    last, (code, node) = shape[-1], call.site
    is_own_size = isinstance(last, NodeCount) and last.layer == tensor.layer
    is_same_words = isinstance(tensor.units, str) and code.segment(node).rstrip(") ").endswith(f", {tensor.units}")
    if (is_own_size or is_same_words) and len(shape) > 1 and tensor.class_axis == -1:
        return tensor.but(rank=len(shape), has_batch=True)
    return tensor.reshaped(len(shape), last)


@operation("flatten batch_flatten")
def flatten(tensor: Tensor, call: Call) -> Value:
    start = 1 if call.name == "batch_flatten" else as_int(call.arg(0, "start_dim", default=0))
    to_the_end = call.arg(1, "end_dim", default=-1) == -1
    if to_the_end and start is not None and start >= 0:
        return tensor.reshaped(start + 1, -1)
    return tensor.but(rank=None) if start == 0 and tensor.class_axis == -1 else tensor.reshaped(None)


@operation("squeeze")
def squeeze(tensor: Tensor, call: Call) -> Value:
    axis = call.arg(0, "dim", "axis", default=None)
    if tensor.rank is None and (as_int(axis) or 0) > 1:
        return tensor.but(units=None, class_axis=None)  # so axis 1 was not the nodes' after all
    if tensor.units == 1 and tensor.rank == 2 and axis in (None, 1, -1):
        return tensor.but(rank=1)
    has_several = tensor.units != 1 and (type(tensor.units) is int or (tensor.units and axis == 0))
    if has_several and (tensor.class_axis == -1 or axis not in (None, 0)):
        return tensor.but(rank=None, has_batch=tensor.has_batch and axis not in (None, 0))
    return tensor.reshaped(None)


@operation("unsqueeze expand_dims")
def unsqueeze(tensor: Tensor, call: Call) -> Value:
    tensor = tensor.regrouped()
    keeps_classes = tensor.class_axis == -1 and call.arg(0, "dim", "axis") == 0
    return tensor.but(rank=None, has_batch=False) if keeps_classes else tensor.reshaped(None)


@operation("permute transpose t movedim moveaxis swapaxes permute_dimensions")
def permute(tensor: Tensor, call: Call) -> Value:
    tensor = tensor.regrouped()
    rank, order = tensor.rank, _new_order(tensor.rank or 0, call)
    if not rank or rank <= 2:
        return tensor.reshaped(None)
    place = order.index(tensor.class_axis % rank) if order and tensor.class_axis is not None else None
    if place == rank - 1 or (place == 1 and not call.spelling.startswith(("tensorflow", "keras"))):
        return tensor.but(class_axis=-1 if place == rank - 1 else 1)
    return tensor.reshaped(rank)


def _new_order(rank: int, call: Call) -> list[int] | None:
    """The old axes, in their new order."""
    given = (dimensions(call, "dims", "perm", "axes") or ()) if rank else ()
    axes, order = [axis % rank for axis in given if type(axis) is int], list(range(rank))
    if sorted(axes) == order and len(given) == rank:
        return axes
    if len(axes) != 2 or len(given) != 2:
        return None
    if call.name.startswith("move"):
        order.insert(axes[1], order.pop(axes[0]))
    else:
        order[axes[0]], order[axes[1]] = order[axes[1]], order[axes[0]]
    return order


def subscript(tensor: Tensor, call: Call) -> Value:
    index = call.arg(0)
    if isinstance(index, str):
        return tensor if index == "logits" else Unknown()
    parts = index_parts(index) or [index]
    tensor = tensor.regrouped() if any(part is None for part in parts) else tensor
    picks_cells = isinstance(index, Array) and len(index.shape or ()) > 1
    if len(parts) == 1 and tensor.rank != 1 and not picks_cells and index is not None:
        return _rows(tensor, index, call)
    if tensor.class_axis == -1 and _leaves_last_axis(tensor, parts):
        keeps_rank = all(isinstance(part, Slice) for part in parts)
        return tensor.but(rank=tensor.rank if keeps_rank else None, has_batch=isinstance(parts[0], Slice))
    return _some_cells(tensor, parts, call)


def _leaves_last_axis(tensor: Tensor, parts: list[Value]) -> bool:
    stops_short = len(parts) < (tensor.rank or 0) and all(isinstance(part, Slice) for part in parts)
    return stops_short or (len(parts) == (tensor.rank or 3) and is_whole_slice(parts[-1]))


def _some_cells(tensor: Tensor, parts: list[Value], call: Call) -> Tensor:
    nodes = parts[-1] if tensor.class_axis != 1 else parts[min(1, len(parts) - 1)]
    are_nodes = tensor.class_axis == 1 or len(parts) == tensor.rank or "..." in call.site[0].segment(call.site[1])
    axis: Axis = "part" if are_nodes and isinstance(nodes, Slice) and not nodes.is_whole else "classes"
    keeps_rows = isinstance(parts[0], Slice) and any(isinstance(part, Slice) for part in parts[1:])
    part = tensor.reshaped(None).but(first_axis=tensor.first_axis if keeps_rows else None)
    return part.then(RESHAPE, call.site, is_linear=True, axis=axis, dim=_column(tensor, parts, call))


def _rows(tensor: Tensor, index: Value, call: Call) -> Tensor:
    if as_int(index) is not None:
        return tensor.row().then(RESHAPE, call.site, is_linear=True)
    if isinstance(index, Slice):
        return tensor
    may_be_one_row = has_origin(index, "loop")
    if may_be_one_row and tensor.class_axis == 1:
        return tensor.reshaped(None)
    return tensor.but(rank=None, has_batch=tensor.has_batch and not may_be_one_row)


def _column(tensor: Tensor, parts: list[Value], call: Call) -> int | None:
    """The class that `[:, 0]` picks, if the code spells it out and so means no other."""
    match call.site[1]:
        case ast.Subscript(slice=ast.Tuple(elts=[_, ast.Constant(value=int(column))])):
            return column if tensor.class_axis == -1 and tensor.rank in (None, 2) and len(parts) == 2 else None
    return None


OPERATIONS["__getitem__"] = subscript
OPERATIONS["size"] = lambda tensor, call: Shape(tensor).item(call.run, call.raw(0)) if call.args else Shape(tensor)
OPERATIONS["tolist"] = OPERATIONS["to_numpy"] = OPERATIONS["copy"] = lambda tensor, call: tensor
OPERATIONS["item"] = lambda tensor, call: tensor.reshaped(None)

"""What arrays and columns can be asked to do."""

import re
from collections.abc import Callable

from outlayer.analyser.engine import Call, Dict, Unknown, Value, as_int, canonical
from outlayer.analyser.libraries.core.arrays import ARRAY_METHODS, Array, Shape, class_ids
from outlayer.analyser.libraries.core.idioms import dimensions, without_first
from outlayer.analyser.libraries.core.literals import literal_array
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.frames import Frame
from outlayer.analyser.libraries.data.generated import sample_of, with_sample

ArrayMethod = Callable[[Array, Call], Value]

_TORCH_DTYPE = re.compile(r"torch\.(bool|long|u?int\d*)")


def _array_method(names: str) -> Callable[[ArrayMethod], ArrayMethod]:
    def register(handler: ArrayMethod) -> ArrayMethod:
        ARRAY_METHODS.update(dict.fromkeys(names.split(), handler))
        return handler

    return register


@library.function("numpy", "reshape ravel squeeze expand_dims argmax")
def as_array_method(call: Call) -> Value:
    array = call.arg(0, "a", "input")
    return array.invoke(call.name, without_first(call)) if isinstance(array, Array) else Unknown()


@_array_method("long int bool astype type cast")
def convert_values(array: Array, call: Call) -> Value:
    return converted(array, call.arg(0, "dtype", default=call.name))


@_array_method("to")
def move_or_convert(array: Array, call: Call) -> Value:
    dtypes = [value for value in (*call.args, *call.keywords.values()) if _TORCH_DTYPE.fullmatch(canonical(value))]
    return converted(array, dtypes[0]) if dtypes else array.copy()


@_array_method("reset_index")
def reset_index(column: Array, call: Call) -> Value:
    return column.copy() if call.arg(None, "drop") is True else Unknown()


def converted(array: Array, dtype: Value) -> Array:
    name = dtype if isinstance(dtype, str) else canonical(dtype).lower()
    to_float = "float" in name or "double" in name
    to_number = name != "" and "bool" not in name
    if array.raw or (not array.is_text and (to_float or (to_number and array.whole))):
        return array.copy()
    return Array(shape=array.shape)


@_array_method("view reshape")
def reshape_array(array: Array, call: Call) -> Value:
    sizes = dimensions(call, "shape", "newshape")
    if not sizes:
        return _reshaped(array, None)
    return _reshaped(array, (None, *(None if size == -1 else as_int(size) for size in sizes[1:])))


@_array_method("ravel flatten")
def flatten_array(array: Array, call: Call) -> Value:
    keeps_rows = call.arg(0, "start_dim", default=0) != 0
    return _reshaped(array, (None, None) if keeps_rows else (None,))


@_array_method("squeeze")
def squeeze_array(array: Array, call: Call) -> Value:
    if array.shape and array.width == 1:
        return _reshaped(array, array.shape[:1])
    return array.copy(shape=None, encoding=None)


@_array_method("unsqueeze expand_dims")
def unsqueeze_array(array: Array, call: Call) -> Value:
    to_column = array.is_flat and call.arg(0, "dim", "axis") in (1, -1)
    return _reshaped(array, (*array.shape, 1) if array.shape and to_column else None)


@_array_method("tolist to_list")
def as_list(array: Array, call: Call) -> Value:
    """A column's cells may hold rows, which an array of the list would lay out along a new axis."""
    return array.copy() if array.encoding else array.copy(shape=None)


def _reshaped(array: Array, shape: Shape | None) -> Array:
    if array.raw or isinstance(array, Frame):
        return Array(shape=shape, raw=array.raw, site=array.site, base=array)
    changed = array.copy(shape=shape, base=array)
    if array.width is not None and changed.width == array.width:
        return with_sample(changed, sample_of(array))
    return changed.copy(encoding=None, classes=None, task=None, is_permutation=False)


@_array_method("argmax")
def argmax(array: Array, call: Call) -> Value:
    axis = call.arg(0, "axis", "dim", default=-1 if "backend" in call.spelling else None)
    if array.encoding != "one-hot" or axis not in (-1, (array.rank or 2) - 1):
        return Unknown()
    ids = class_ids(array.classes, call.site).copy(task=array.task)
    return ids if array.rank == 2 else ids.loosely()


@_array_method("map")
@library.method("map")
def mapped(column: Value, call: Call) -> Value:
    """A column whose values are looked up in a literal dict."""
    mapping = call.arg(0)
    if not isinstance(mapping, Dict):
        return call.unknown()
    labels = literal_array(call.site, mapping.view(call.run, "values"))
    # Two values must both occur for there to be anything to learn. Of more, some may be filtered out or unused.
    is_sure = call.name == "map" and len(mapping.entries) <= 2
    return labels.copy(likely=not is_sure) if isinstance(labels, Array) else labels


@_array_method("replace")
def replaced(column: Array, call: Call) -> Value:
    """Other values stay, so this tells the range only if it turns names into numbers: no name can be left then."""
    mapping = call.arg(0, "to_replace")
    of_names = isinstance(mapping, Dict) and all(isinstance(key, str) for key in mapping.entries)
    labels = mapped(column, call) if of_names and column.encoding is None else None
    return labels if isinstance(labels, Array) and labels.encoding == "ids" and labels.is_flat else Unknown()

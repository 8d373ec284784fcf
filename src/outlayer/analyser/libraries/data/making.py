"""Making, reading and encoding arrays."""

from outlayer.analyser.engine import Abstract, Call, List, Run, Slice, Unknown, Value, as_int, as_number
from outlayer.analyser.libraries.core.arrays import Array, are_whole, class_ids
from outlayer.analyser.libraries.core.idioms import forget_unless_undefined, has_keyword, tuple_of
from outlayer.analyser.libraries.core.literals import Range, array_argument, as_array, counting, literal_array
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, Weight
from outlayer.analyser.libraries.data.generated import POINTS, sample_of, with_sample
from outlayer.analyser.libraries.data.methods import converted

_DTYPES = {"LongTensor": "long", "float32": "float", "float64": "float"}


@library.function("numpy jax.numpy", "array asarray asanyarray ascontiguousarray copy float32 float64")
@library.function("pandas", "Series")
def new_array(call: Call) -> Value:
    value = call.arg(0, "object", "data", "value", "a")
    if isinstance(value, List):
        value = _counted(value, literal_array(call.site, value))
    elif isinstance(value, Range):
        value = counting(call.site, value.numbers)
    if isinstance(value, Array):
        dtype = call.arg(2 if call.name == "Series" else 1, "dtype", default=_DTYPES.get(call.name))
        if "ndmin" in call.keywords:
            return Array()
        shared = value if call.name in ("from_numpy", "asarray", "as_tensor") else None
        if dtype is not None:
            return converted(value, dtype)
        return with_sample(value.copy(base=shared, count=value.count), sample_of(value))
    return value if isinstance(value, Tensor) else forget_unless_undefined(value)


def _counted(items: List, array: Value) -> Value:
    is_spelt_out = items.exact and all(as_number(value) is not None for value in items.values)
    return array.copy(count=len(items.values)) if isinstance(array, Array) and is_spelt_out else array


def one_hot(call: Call) -> Value:
    ids = array_argument(call, 0, "y", "x", "indices", "tensor")
    if has_keyword(call, "axis", "on_value", "off_value"):
        return Unknown()
    if call.name == "to_categorical" and ids.shape == (None, 1):  # the others keep that axis
        ids = ids.copy(shape=(None,))
    return ids.one_hot(call.site, call.arg(1, "num_classes", "depth", "nb_classes", default=None))


@library.function("pandas", "get_dummies")
def dummies(call: Call) -> Value:
    labels = array_argument(call, 0, "data")
    if has_keyword(call, "drop_first", "columns", "dummy_na") or labels.encoding == "one-hot":
        return Unknown()
    if (labels.width or 1) > 1:
        return Unknown()
    rows = labels.one_hot(call.site, labels.classes or Unknown())
    return Dummies(**vars(rows.copy(likely=labels.width is None)))  # of several columns, it makes multi-hot rows


class Dummies(Array):
    """One-hot rows in a table, whose subscripts pick columns."""

    def attribute(self, run: Run, name: str) -> Value:
        return self._as_array() if name in ("values", "iloc") else super().attribute(run, name)

    def item(self, run: Run, index: Value) -> Value:
        return super().item(run, index) if isinstance(run.definite(index), Slice) else Unknown()

    def invoke(self, name: str, call: Call) -> Value:
        if name == "pop":
            self.forget()
            self.shape = None
        return self._as_array() if name == "to_numpy" else super().invoke(name, call)

    def _as_array(self) -> Array:
        return Array(**vars(self)).copy(base=self)


class Identity(Abstract):
    """`np.eye(n)`, whose rows are one-hot labels."""

    def __init__(self, size: Value) -> None:
        self.size = size

    def item(self, run: Run, index: Value) -> Value:
        match index := run.definite(index):
            case Array() | Unknown() | List(is_tuple=False):
                return as_array(run, run.site, index).one_hot(run.site, self.size)
        return Unknown()

    def invoke(self, name: str, call: Call) -> Value:
        return self if name in ("to", "cuda", "astype", "float") else Unknown()


@library.function("numpy", "eye identity")
def eye(call: Call) -> Value:
    return Identity(call.arg(0, "N", "n", default=Unknown())) if len(call.args) < 2 else Unknown()


class Buffer(Array):
    """Zeros or ones, which a loop may fill with a model's outputs."""

    sizes: Value = None  # as it was made

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        stored = run.definite(value)
        if isinstance(stored, Tensor):
            return stored.reshaped(None)
        number, mask = as_number(stored), getattr(index, "mask", index)
        if isinstance(mask, Tensor) and mask.is_decided and (number, self.low, self.high) == (1, 0, 0):
            return mask  # its zeros and ones are now those of the mask
        if number is None or self.low is None or self.high is None or {number, self.low, self.high} - {0, 1}:
            count = self.count
            super().set_item(run, index, value)
            self.count = count
            return self
        self.low, self.high = min(self.low, number), max(self.high, number)
        return self


@library.function("numpy", "zeros ones zeros_like ones_like")
def filled(call: Call) -> Value:
    if call.keywords.get("requires_grad") is True:
        return Weight()
    value = 1 if call.name.startswith("ones") else 0
    count = as_int(call.raw(0)) if len(call.args) == 1 and not call.name.endswith("_like") else None
    return Buffer(low=value, high=value, whole=True, site=call.site).copy(sizes=call.raw(0), count=count)


@library.function("numpy", "arange linspace")
@library.function("torch", "linspace")
def evenly_spaced(call: Call) -> Value:
    ends = [as_number(call.arg(position, default=None)) for position in (0, 1)]
    start, stop = [0, ends[0]] if len(call.args) == 1 else ends
    if start is None or stop is None or start >= stop or call.keywords.keys() - {"num", "steps", "dtype"}:
        return Unknown()
    values = Array(shape=(None,), encoding="values", low=start, high=stop, site=call.site, sorted=True)
    if call.name == "linspace":
        points = [start + (stop - start) * at / (POINTS - 1) for at in range(POINTS)]
        return with_sample(values.copy(fills_range=True), lambda _: points)
    by_ones = len(call.args) <= 2 and are_whole(start, stop)
    return counting(call.site, range(int(start), int(stop))) if by_ones else Unknown()


@library.function("numpy", "where")
def where(call: Call) -> Value:
    if len(call.args) == 1:
        return List(call.run, [Array(shape=(None,))], exact=False, is_tuple=True)  # the positions along each axis
    condition, values = call.arg(0), [as_number(call.arg(position)) for position in (1, 2)]
    numbers = [number for number in values if number is not None]
    if len(numbers) < 2:
        return Unknown()
    labels = Array(low=min(numbers), high=max(numbers), whole=are_whole(*numbers), site=call.site)
    if isinstance(condition, Array) and condition.is_flat and labels.whole:
        return labels.copy(shape=condition.shape, encoding="ids")
    return labels


@library.function("numpy", "delete")
def delete(call: Call) -> Value:
    rows = call.arg(0, "arr")
    if isinstance(rows, Array) and rows.rank == 2 and call.arg(1, "obj") == 0 and call.arg(2, "axis") in (1, -1):
        return rows.without_a_column() or Unknown()
    return Unknown()


@library.function("pandas", "factorize")
def factorize(call: Call) -> Value:
    return tuple_of(call.run, class_ids(None, call.site), Unknown())


@library.function("numpy", "put put_along_axis putmask place copyto fill_diagonal")
def writes_to_first(call: Call) -> Value:
    return overwrite(call.arg(0))


@library.function("numpy", "minimum maximum clip add subtract multiply divide true_divide mod")
def writes_to_out(call: Call) -> Value:
    return overwrite(call.arg(3 if call.name == "clip" else 2, "out"))


def overwrite(value: Value) -> Value:
    if isinstance(value, Array):
        value.forget()
    return Unknown()

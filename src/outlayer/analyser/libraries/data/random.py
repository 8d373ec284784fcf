"""Random labels and data."""

from outlayer.analyser.engine import ABSENT, Call, List, Run, Unknown, Value, as_int, as_number, canonical
from outlayer.analyser.libraries.core.arrays import Array, Shape
from outlayer.analyser.libraries.core.idioms import dimensions
from outlayer.analyser.libraries.core.literals import literal_array
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Weight
from outlayer.analyser.libraries.data.generated import drawn, with_sample


@library.function("numpy.random", "randint")
def random_ids(call: Call) -> Value:
    low, high = call.arg(0, "low", default=0), call.arg(1, "high", default=None)
    if high is None:
        low, high = 0, low
    return ids_between(call, low, high, call.arg(2, "size"))


def ids_between(call: Call, low: Value, high: Value, size: Value) -> Value:
    if size is ABSENT:
        return Unknown()
    shape = _shape(call.run, size)
    ids = Array(shape=shape, encoding="ids" if shape else None, whole=True, site=call.site, fills_range=True)
    return ids.copy(low=low, high=high - 1) if type(low) is int and type(high) is int else ids


@library.function("numpy.random", "choice")
def choice(call: Call) -> Value:
    options, size = call.arg(0, "a"), call.arg(1, "size")
    if isinstance(chances := call.arg(3, "p"), List) and 0 in chances.values:
        return Unknown()
    if as_int(options) is not None:
        return ids_between(call, 0, options, size)
    ids = literal_array(call.site, options) if isinstance(options, List) else None
    if isinstance(ids, Array) and ids.whole and ids.is_flat and ids.low is not None and ids.high is not None:
        chosen = ids_between(call, int(ids.low), int(ids.high) + 1, size)
        return chosen.copy(fills_range=False) if isinstance(chosen, Array) else chosen
    return Unknown()


@library.function("numpy.random", "binomial")
def binomial(call: Call) -> Value:
    return ids_between(call, 0, 2, call.arg(2, "size")) if call.arg(0, "n") == 1 else Unknown()


def uniform_by_shape(call: Call) -> Value:
    """TensorFlow's gives class ids if its dtype is whole."""
    size, low, high = call.arg(0, "shape"), call.arg(1, "minval", default=0), call.arg(2, "maxval", default=1)
    dtype = call.arg(3, "dtype", default="float32")
    name = dtype if isinstance(dtype, str) else canonical(dtype)
    if "int" in name:
        return ids_between(call, low, high, size)
    return _values(call, size, as_number(low), as_number(high)) if "float" in name else Unknown()


@library.function("numpy.random", "rand randn")
def random_by_dimensions(call: Call) -> Value:
    if call.keywords.get("requires_grad") is True:
        return Weight()
    size = List(call.run, dimensions(call, "size") or ())
    return _values(call, size, low=0, high=1) if call.name == "rand" else _normal(call, size)


@library.function("numpy.random", "random random_sample")
def random_fractions(call: Call) -> Value:
    return _values(call, call.arg(0, "size"), low=0, high=1)


@library.function("numpy.random", "uniform")
def uniform(call: Call) -> Value:
    low, high = as_number(call.arg(0, "low", default=0)), as_number(call.arg(1, "high", default=1))
    return _values(call, call.arg(2, "size"), low, high)


@library.function("numpy.random", "normal standard_normal")
def normal(call: Call) -> Value:
    if call.name == "standard_normal":
        return _normal(call, call.arg(0, "size"))
    mean, deviation = as_number(call.arg(0, "loc", default=0)), as_number(call.arg(1, "scale", default=1))
    size = call.arg(2, "size")
    return _values(call, size) if mean is None or deviation is None else _normal(call, size, mean, deviation)


def _normal(call: Call, size: Value, mean: float = 0, deviation: float = 1) -> Value:
    """By itself it has no range, as it mostly stands in for data in a test. What is computed from it has one."""
    values = Array() if isinstance(size, Unknown) else _values(call, size)
    sample = drawn(call.run, lambda source: source.gauss(mean, deviation))
    return with_sample(values, sample) if isinstance(values, Array) else values


@library.function("numpy.random", "permutation")
def permutation(call: Call) -> Value:
    return Unknown() if isinstance(call.arg(0), Array) else Array(is_permutation=True)


def _values(call: Call, size: Value, low: float | None = None, high: float | None = None) -> Value:
    shape = _shape(call.run, size)
    if shape is None:
        return Unknown()
    values = Array(shape=shape, encoding="values", whole=False, site=call.site)
    if low is None or high is None:
        return values
    sample = drawn(call.run, lambda source: source.uniform(low, high))
    return with_sample(values.copy(low=low, high=high, fills_range=True), sample)


def _shape(run: Run, size: Value) -> Shape | None:
    if isinstance(size, List) and size.exact and size.values:
        return (None, *(as_int(run.definite(value)) for value in size.values[1:]))
    return None if as_int(size) is None else (None,)

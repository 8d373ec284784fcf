"""What arithmetic, or a function such as the sine, does to the range of an array."""

import math
from collections.abc import Callable
from functools import partial

from outlayer.analyser.engine import Call, Site, Unknown, Value
from outlayer.analyser.libraries.core.arrays import ARRAY_COMBINATIONS, ARRAY_METHODS, ARRAY_OPERATORS, Array, are_whole
from outlayer.analyser.libraries.core.idioms import without_first
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.generated import OPERATORS, computed, sample_of, summed, with_sample

_POINTS_ON_A_CURVE = 100
_CURVES: dict[str, Callable[[float], float]] = {
    "sin": math.sin,
    "cos": math.cos,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "log1p": math.log1p,
    "square": lambda number: number**2,
}


class Statistic(Unknown):
    """An array's mean or standard deviation."""

    def __init__(self, name: str, array: Array) -> None:
        self.name = name
        self.array = array


class Centred(Array):
    """An array less its mean."""

    source: Array | None = None


def standardised(values: Array, site: Site) -> Array:
    """With a mean of 0 and a standard deviation of 1, they reach at least this far."""
    return Array(shape=values.shape, encoding="values", low=-1.0, high=1.0, whole=False, site=site)


def with_number(array: Array, site: Site, operator: str, number: float, reflected: bool) -> Array:
    result = _by_range(array, site, operator, number, reflected)
    if operator not in OPERATORS:
        return result
    apply = OPERATORS[operator]
    return _by_sample(array, result, site, lambda value: apply(number, value) if reflected else apply(value, number))


def with_other(array: Array, site: Site, operator: str, other: Value) -> Array:
    match operator, other:
        case "-", Statistic(name="mean") if other.array is array:
            centred = Centred(shape=array.shape)
            centred.source = array
            return centred
        case "/", Statistic(name="std") if isinstance(array, Centred) and other.array in (array, array.source):
            return standardised(array, site)
        case _, Array() if (ours := sample_of(array)) and (theirs := sample_of(other)):
            if array.shape == other.shape:
                return computed(OPERATORS[operator], array.shape, site, ours, theirs)
            if None in (array.shape, other.shape):  # noise of a size that is not known
                return computed(OPERATORS[operator], None, site, ours, theirs)
    return Array()


@library.function("numpy", "mean std sum")
def reduction(call: Call) -> Value:
    array = call.arg(0, "a")
    return array.invoke(call.name, without_first(call)) if isinstance(array, Array) else call.unknown()


def _reduce(name: str, array: Array, call: Call) -> Value:
    axis = call.arg(0, "axis", "dim", default=None)
    if axis in (None, 0):
        return Unknown() if name == "sum" else Statistic(name, array)
    shape = (None, 1) if call.arg(None, "keepdims", "keepdim", default=False) is True else (None,)
    return (axis in (1, -1) and name != "std" and summed(array, call.site, shape, name == "mean")) or Unknown()


def _by_sample(array: Array, result: Array, site: Site, function: Callable[[float], float]) -> Array:
    """Carry a sample through a function. It gives the range, unless that is known more exactly."""
    if (sample := sample_of(array)) is None:
        return result
    sampled = computed(function, array.shape, site, sample)
    return sampled if result.low is None else with_sample(result, sample_of(sampled))


def _by_range(array: Array, site: Site, operator: str, number: float, reflected: bool) -> Array:
    match operator, reflected:
        case "+", _:
            return _affine(array, site, shift=number)
        case "-", False:
            return _affine(array, site, shift=-number)
        case "-", True:
            return _affine(array, site, scale=-1, shift=number)
        case "*", _:
            return _affine(array, site, scale=number)
        case "/", False if number != 0:
            return _affine(array, site, scale=1 / number)
        case "**", False if number > 1:
            return _through(array, site, lambda value: math.pow(value, number))
        case "%", False if array.encoding == "ids" and array.low == 0 and 1 < number <= (array.high or 0):
            return Array(shape=array.shape, encoding="ids", low=0, high=number - 1, whole=True, site=site)
    return Array(shape=array.shape)


ARRAY_OPERATORS.update(dict.fromkeys(["+", "-", "*", "/", "**", "%"], with_number))
ARRAY_COMBINATIONS.update(dict.fromkeys(OPERATORS, with_other))
ARRAY_METHODS.update({name: partial(_reduce, name) for name in ("mean", "std", "sum")})


@library.function("numpy", " ".join(_CURVES))
@library.function("torch tensorflow", "sin cos")
def curve(call: Call) -> Value:
    values = call.arg(0)
    if not isinstance(values, Array) or len(call.args) + len(call.keywords) > 1:
        return call.unknown(f"`{call.spelling}` cannot be followed")
    function = _CURVES[call.name]
    return _by_sample(values, _through(values, call.site, function), call.site, function)


def _affine(array: Array, site: Site, scale: float = 1, shift: float = 0) -> Array:
    if scale == 1 and shift == 0:
        return array.copy()
    result = Array(shape=array.shape, site=site, fills_range=array.fills_range, likely=array.likely)
    if array.low is not None and array.high is not None:
        # Rounded, so that scaling to 0..1 does not overshoot by a rounding error.
        ends = sorted(round(end * scale + shift, 12) for end in (array.low, array.high))
        result.low, result.high = ends
        if array.encoding in ("ids", "values"):
            result.encoding = "values"
        if (array.whole and not are_whole(*ends)) or (array.whole is False and array.fills_range and scale):
            result.whole = False
    if array.whole and are_whole(scale, shift):
        result.whole = True
        result.fills_range &= abs(scale) == 1
        if array.encoding == "ids":
            return result.copy(encoding="ids", classes=array.classes, sorted=array.sorted)
    return result


def _through(array: Array, site: Site, function: Callable[[float], float]) -> Array:
    """The range is taken only at values that occur, so the true one may be wider."""
    result = Array(shape=array.shape)
    if array.low is None or array.high is None or array.encoding not in ("ids", "values"):
        return result
    steps = _POINTS_ON_A_CURVE if array.fills_range else 1
    points = (array.low + (array.high - array.low) * step / steps for step in range(steps + 1))
    try:
        values = [round(function(round(point) if array.whole else point), 3) for point in points]
    except ArithmeticError, ValueError:
        return result
    return result.copy(encoding="values", low=min(values), high=max(values), site=site, sorted=True)

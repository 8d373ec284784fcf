"""What arithmetic with a number, or a function such as the sine, does to the range of an array."""

import math
from collections.abc import Callable

from outlayer.analyser.engine import Call, Site, Value
from outlayer.analyser.libraries.core.arrays import ARRAY_OPERATORS, Array, are_whole
from outlayer.analyser.libraries.core.registry import library

_POINTS_ON_A_CURVE = 100
_CURVES: dict[str, Callable[[float], float]] = {
    "sin": math.sin,
    "cos": math.cos,
    "exp": math.exp,
    "sqrt": math.sqrt,
    "square": lambda number: number**2,
}


def with_number(array: Array, site: Site, operator: str, number: float, reflected: bool) -> Array:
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


@library.function("numpy", " ".join(_CURVES))
def curve(call: Call) -> Value:
    values = call.arg(0)
    if not isinstance(values, Array) or len(call.args) + len(call.keywords) > 1:
        return call.unknown(f"`{call.spelling}` cannot be followed")
    return _through(values, call.site, _CURVES[call.name])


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

"""Strings and numbers."""

from collections.abc import Callable

from outlayer.analyser.engine import Call, Choice, Unknown, Value, limits, test
from outlayer.analyser.libraries.core.registry import library

_STRING_METHODS = ("lower", "upper", "strip", "startswith", "endswith", "replace", "title", "capitalize")
_CONVERSIONS: dict[str, Callable[[float], Value]] = {"int": int, "float": float, "str": str, "bool": bool}
_LARGEST = 2**63


@library.function("str", "*")
def string_method(call: Call) -> Value:
    strings = [value for value in call.args if isinstance(value, str)]
    if call.name not in _STRING_METHODS or len(strings) < len(call.args):
        return Unknown()
    text, *arguments = strings
    if len(text) * max([1, *map(len, arguments)]) >= limits.ITEMS:  # `replace` can multiply the length
        return Unknown()
    try:
        return getattr(text, call.name)(*arguments)
    except TypeError:
        return Unknown()


@library.method("startswith")
def starts_with(receiver: Value, call: Call) -> Value:
    prefix = call.arg(0)
    if isinstance(receiver, Unknown) and isinstance(prefix, str):
        return call.run.current(Choice(test(receiver, "startswith", prefix), True, False))
    return Unknown()


@library.function("builtins", " ".join(_CONVERSIONS))
def convert(call: Call) -> Value:
    value = call.arg(0)
    if isinstance(value, int | float) and abs(value) < _LARGEST:
        return _CONVERSIONS[call.name](value)
    if isinstance(value, Unknown) or (isinstance(value, str) and call.name == "str"):
        return value
    return Unknown()

"""Strings and numbers."""

import re
from collections.abc import Callable
from string import Formatter

from outlayer.analyser.engine import Call, Choice, List, Slice, Unknown, Value, concatenate, is_constant, limits, test
from outlayer.analyser.libraries.core.registry import library

_STRING_METHODS = frozenset(
    """lower upper casefold strip lstrip rstrip startswith endswith replace title capitalize split rsplit partition
    rpartition removeprefix removesuffix find rfind count isdigit isupper islower __getitem__""".split()
)
_CONVERSIONS: dict[str, Callable[[float], Value]] = {"int": int, "float": float, "str": str, "bool": bool}
_LARGEST = 2**63
_PERCENT_FIELD = re.compile("%[sd]")


@library.function("str", "*")
def string_method(call: Call) -> Value:
    text, rest = call.args[0], call.with_args(*call.args[1:], **call.keywords)
    if not isinstance(text, str) or call.open:
        return Unknown()
    if formatter := _FORMATTERS.get(call.name):
        return formatter(text, rest)
    if call.name not in _STRING_METHODS:
        rest.name = call.name
        return method(text, rest) if (method := library.methods.get(call.name)) else Unknown()
    arguments = [_plain(call.run.definite(value)) for value in rest.args]
    longest = max((len(value) for value in arguments if isinstance(value, str)), default=1)
    if call.name == "replace" and len(text) * longest >= limits.ITEMS:
        return Unknown()
    try:
        result = getattr(text, call.name)(*arguments, **call.keywords)
    except TypeError, ValueError, IndexError, OverflowError:
        return Unknown()
    return List(call.run, result, is_tuple=type(result) is tuple) if isinstance(result, list | tuple) else result


def _plain(value: Value) -> object:
    if isinstance(value, Slice):
        return slice(value.start, value.stop, value.step)
    return tuple(value.values) if isinstance(value, List) and value.exact else value


def _format(text: str, call: Call) -> Value:
    parts: list[Value] = []
    positional = iter(call.args)
    named = {str(position): value for position, value in enumerate(call.args)} | call.keywords
    try:
        for literal, field, specification, conversion in Formatter().parse(text):
            parts.append(literal)
            if field is not None:
                value = named.get(field, Unknown()) if field else next(positional, Unknown())
                parts.append(Unknown() if specification or conversion else call.run.current(value))
    except ValueError:
        return Unknown()
    return concatenate(*parts)


def _format_with_percent(text: str, call: Call) -> Value:
    given = call.raw(0)
    values = given.values if isinstance(given, List) and given.is_tuple else [given]
    first, *others = _PERCENT_FIELD.split(text)
    if len(others) != len(values) or text.count("%") != len(values):
        return Unknown()
    return concatenate(first, *(part for pair in zip(values, others, strict=True) for part in pair))


def _join(text: str, call: Call) -> Value:
    parts = call.raw(0)
    if not isinstance(parts, List) or not parts.exact or not all(map(is_constant, parts.values)):
        return Unknown()
    return concatenate(*[each for part in parts.values for each in (text, part)][1:])


_FORMATTERS = {"format": _format, "__mod__": _format_with_percent, "join": _join}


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
    if isinstance(value, str) and call.name == "int" and value.isdecimal():
        return int(value)
    return bool(value) if call.name == "bool" and is_constant(value) else Unknown()


@library.function("builtins", "min max abs round")
def of_numbers(call: Call) -> Value:
    numbers = [value for value in call.args if isinstance(value, int | float) and abs(value) < _LARGEST]
    if call.keywords or call.open or len(numbers) != len(call.args) or not numbers:
        return call.unknown()
    if call.name in ("min", "max"):
        return min(numbers) if call.name == "min" else max(numbers)
    return Unknown() if numbers[1:] else abs(numbers[0]) if call.name == "abs" else round(numbers[0])

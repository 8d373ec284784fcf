"""Turn outlayer's records into JSON, and back. Loading can build only containers and those records."""

import json
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from importlib import import_module
from itertools import batched, chain
from typing import Any, Self

_SCALARS = frozenset({str, int, float, bool, type(None)})
_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {
    "tuple": tuple,
    "list": list,
    "set": set,
    "frozenset": frozenset,
    "dict": lambda items: dict(_pairs(items)),
}


class Record:
    """Like a frozen dataclass with keyword fields, but quick to define. A default is a class attribute."""

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields, _given=fields)

    def given(self) -> dict[str, Any]:
        """The fields that were set, as opposed to left at their defaults."""
        given: dict[str, Any] = vars(self)["_given"]
        return given

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is frozen")

    def __replace__(self, **changes: Any) -> Self:
        return type(self)(**self.given() | changes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record) or type(other) is not type(self):
            return NotImplemented
        return self is other or all(getattr(self, key) == getattr(other, key) for key in self.given() | other.given())

    def __hash__(self) -> int:
        return hash(type(self))  # a field may be a dict

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.given().items())})"


class Encoder:
    """A container or a record becomes a list: the number of its type, and then its items."""

    def __init__(self) -> None:
        self._types: dict[type, tuple[int, Callable[[Any], Iterable[Any]]]] = {}

    def encode(self, value: object) -> Any:
        """Raises TypeError for a value that is not plain data."""
        kind = type(value)
        if kind in _SCALARS:
            return value
        number, items = self._types.get(kind) or self._types.setdefault(kind, (len(self._types), _items_of(kind)))
        return [number, *[item if type(item) in _SCALARS else self.encode(item) for item in items(value)]]

    def dumps(self, encoded: object) -> bytes:
        """One line of JSON, with the names of the types."""
        names = [[kind.__module__, kind.__name__] for kind in self._types]
        return json.dumps([names, encoded], separators=(",", ":")).encode()


class Decoder:
    def __init__(self, data: bytes) -> None:
        names, self.encoded = json.loads(data)
        self._builders = [_builder(module, name) for module, name in names]

    def decode(self, encoded: Any) -> Any:
        if type(encoded) is not list:
            return encoded
        return self._builders[encoded[0]]([self.decode(item) if type(item) is list else item for item in encoded[1:]])


def dumps(value: object) -> bytes:
    encoder = Encoder()
    return encoder.dumps(encoder.encode(value))


def loads(data: bytes) -> Any:
    decoder = Decoder(data)
    return decoder.decode(decoder.encoded)


def _items_of(kind: type) -> Callable[[Any], Iterable[Any]]:
    if kind is dict:
        return lambda value: chain.from_iterable(value.items())
    if kind in (tuple, list, set, frozenset):
        return iter
    if kind.__module__.startswith("outlayer.") and kind.__name__ == kind.__qualname__:
        if issubclass(kind, Record):
            return lambda value: chain.from_iterable(value.given().items())
        if issubclass(kind, tuple):
            return iter
        if is_dataclass(kind) and all(field.init and not field.kw_only for field in fields(kind)):
            names = [field.name for field in fields(kind)]
            return lambda value: [getattr(value, name) for name in names]
    raise TypeError(f"{kind.__name__} is not plain data")


def _builder(module: str, name: str) -> Callable[[list[Any]], Any]:
    if module == "builtins":
        return _CONTAINERS[name]
    if not module.startswith("outlayer."):
        raise TypeError(f"{name} is not plain data")
    kind = getattr(import_module(module), name)
    _items_of(kind)  # it refuses all but records
    if issubclass(kind, Record):
        return lambda items: kind(**dict(_pairs(items)))
    return lambda items: kind(*items)


def _pairs(items: list[Any]) -> Any:
    return batched(items, 2, strict=True)

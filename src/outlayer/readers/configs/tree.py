"""A config as a tree that remembers where each key and value was written."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from outlayer.errors import UnreadableError
from outlayer.records import Span
from outlayer.rules.schema import simplify

MAX_DEPTH = 100
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class LimitError(UnreadableError):
    """The file is past a limit of size or nesting."""


@dataclass(eq=False, slots=True)
class Node:
    """A value. Scalars are kept as text, so that `3` and `"3"` are the same; null is None."""

    span: Span  # of the value as written, with its quotes
    value: str | list[Node] | dict[str, Node] | None = None  # a mapping is keyed by simplified names
    unknown: bool = False  # it has a custom tag, or a placeholder that the file does not resolve
    key: str = ""  # as written; empty for a list's item and for the root
    key_span: Span | None = None
    parent: Node | None = field(default=None, repr=False)

    @property
    def text(self) -> str | None:
        return self.value.strip() if isinstance(self.value, str) and not self.unknown else None

    @property
    def is_null(self) -> bool:
        return self.value is None and not self.unknown

    @property
    def number(self) -> float | None:
        try:
            number = float(self.text or "")
        except ValueError:
            return None
        return number if math.isfinite(number) else None

    @property
    def count(self) -> int | None:
        number = self.number
        return int(number) if number is not None and number >= 1 and number.is_integer() else None

    @property
    def boolean(self) -> bool | None:
        return _BOOLEANS.get((self.text or "").lower())

    @property
    def fields(self) -> dict[str, Node]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list[Node]:
        return self.value if isinstance(self.value, list) else []

    @property
    def children(self) -> list[Node]:
        return self.items or list(self.fields.values())

    def get(self, *keys: str) -> Node | None:
        """The value of the first of these keys that is present, however it is spelt."""
        return next((self.fields[key] for key in map(simplify, keys) if key in self.fields), None)

    def add(self, child: Node, key: str = "", key_span: Span | None = None) -> None:
        child.parent, child.key, child.key_span = self, key, key_span
        if isinstance(self.value, dict):
            self.value[simplify(key)] = child
        elif isinstance(self.value, list):
            self.value.append(child)

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of the file."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack.extend(reversed(node.children))

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: child.plain() for key, child in self.value.items()}
        return [item.plain() for item in self.value] if isinstance(self.value, list) else self.text

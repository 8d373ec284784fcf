"""Build trees from JSON and TOML. The standard parsers give the values, and a scan of the valid text their places."""

import json
import re
from bisect import bisect_right
from typing import Any

from outlayer.errors import UnreadableError
from outlayer.readers.configs.tree import MAX_DEPTH, TOO_DEEP, LimitError, Node
from outlayer.records import Span

Address = tuple[str | int, ...]

_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_STRING = rf'''"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{{3,5}}|\'\'\'[\s\S]*?'{{3,5}}|{_QUOTED}|'[^'\n]*\''''
_GAP = re.compile(r"(?:[\s,]|#.*)*+")
_KEY_PART = re.compile(rf"[ \t]*({_QUOTED}|'[^'\n]*'|[\w-]+)\s*([.:=]|\]\]?)")
_SCALAR = re.compile(rf"{_STRING}|[^\s,\]}}#]+(?: \d\d:[^\s,\]}}#]+)?")
_JSON_COMMENT = re.compile(rf"({_QUOTED}?)|//.*|/\*[\s\S]*?(?:\*/|\Z)")
_LONG_DOTTED_KEY = re.compile(rf"(?:\.[ \t]*+[^\s.,=]++[ \t]*+){{{MAX_DEPTH}}}")


def parse_json(text: str, path: str) -> list[Node]:
    # Many tools allow comments in JSON configs. Spaces in their place keep every position.
    text = _JSON_COMMENT.sub(lambda match: match[1] or re.sub(".", " ", match[0]), text)
    try:
        data = json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and text.startswith("{", error.pos):
            return []  # a record on each line is data
        raise UnreadableError(f"it is not valid JSON: {error.msg}", error.lineno, error.colno) from None
    places = _Places(text, path)
    places.scan_value(())
    return [places.tree(data)]


def parse_toml(text: str, path: str) -> list[Node]:
    import tomllib

    if _LONG_DOTTED_KEY.search(text):  # tomllib takes quadratic time over one
        raise LimitError(TOO_DEEP)
    try:
        data = tomllib.loads(text)
    except ValueError as error:
        reason, _, where = str(error).partition(" (at ")
        raise UnreadableError(f"it is not valid TOML: {reason}", *map(int, re.findall(r"\d+", where))) from None
    places = _Places(text, path)
    places.scan_tables()
    return [places.tree(data)]


class _Places:
    """Where the keys and values of a valid text are. JSON's values are written as TOML's inline ones are."""

    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.at = 0
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self.keys: dict[Address, Span] = {}
        self.values: dict[Address, Span] = {}
        self.last_table: dict[Address, int] = {}  # of each array of tables

    def tree(self, data: Any, address: Address = ()) -> Node:
        if len(address) > MAX_DEPTH:
            raise LimitError(TOO_DEEP)
        node = Node(self.values.get(address) or self.keys.get(address) or Span(self.path))
        if isinstance(data, dict):
            node.value = {}
            for key, value in data.items():
                node.add(self.tree(value, (*address, key)), key, self.keys.get((*address, key)))
        elif isinstance(data, list):
            node.value = []
            for index, value in enumerate(data):
                node.add(self.tree(value, (*address, index)))
        elif data is not None:
            node.value = str(data)
        return node

    def scan_tables(self) -> None:
        table: Address = ()
        while next_character := self._skip_gap():
            if next_character != "[":
                self.scan_value(self._scan_key(table))
                continue
            start = self.at
            in_array = self.text.startswith("[[", start)
            self.at += 2 if in_array else 1
            table = self._scan_key(())
            if in_array:
                self.last_table[table] = self.last_table.get(table, -1) + 1
                table = (*table, self.last_table[table])
            self.values[table] = self._span(start, self.at)

    def scan_value(self, address: Address) -> None:
        opening = self._skip_gap()
        start = self.at
        if len(address) > MAX_DEPTH:
            raise LimitError(TOO_DEEP, self._span(start, start).line)
        if opening in "[{":
            self.at += 1
            index = 0
            while self._skip_gap() not in "]}":
                self.scan_value((*address, index) if opening == "[" else self._scan_key(address))
                index += 1
            self.at += 1
        else:
            self._take(_SCALAR)
        self.values[address] = self._span(start, self.at)

    def _scan_key(self, address: Address) -> Address:
        while True:
            part = self._take(_KEY_PART)
            address = (*address, _unquote(part[1]))
            self.keys[address] = self._span(*part.span(1))
            if part[2] != ".":
                return address
            if address in self.last_table:
                address = (*address, self.last_table[address])

    def _skip_gap(self) -> str:
        self._take(_GAP)
        return self.text[self.at : self.at + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        match = pattern.match(self.text, self.at)
        assert match, "the text was parsed before it was scanned"
        self.at = match.end()
        return match

    def _span(self, start: int, end: int) -> Span:
        line, end_line = bisect_right(self.line_starts, start), bisect_right(self.line_starts, end)
        column, end_column = start - self.line_starts[line - 1] + 1, end - self.line_starts[end_line - 1] + 1
        return Span(self.path, line, column, end_line, end_column)


def _unquote(key: str) -> str:
    if key.startswith('"') and "\\" in key and "\\U" not in key:  # TOML's other escapes are JSON's
        return str(json.loads(key, strict=False))
    return key[1:-1] if key[0] in "\"'" else key

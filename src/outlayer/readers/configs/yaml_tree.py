"""Build trees from YAML's events. Nothing is constructed from a tag, and nothing recurses in C."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from outlayer.errors import UnreadableError
from outlayer.readers.configs.tree import MAX_DEPTH, TOO_DEEP, LimitError, Node
from outlayer.records import Span

MAX_ALIASED_VALUES = 100_000
_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in "str int float bool null map seq".split())}
_NULLS = {"", "~", "null", "Null", "NULL"}
_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*[ \t]+)*")


def parse_yaml(text: str, path: str) -> list[Node]:
    builder = _Builder(text, path)
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line, column = (mark.line + 1, mark.column + 1) if mark else (1, 1)
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and may meet its own limit first
            raise LimitError(TOO_DEEP, line, column) from None
        raise UnreadableError(f"it is not valid YAML: {error.problem}", line, column) from None
    except yaml.YAMLError:
        raise UnreadableError("it is not valid YAML: it holds control characters") from None
    return builder.documents.items


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    node: Node
    anchor: str | None = None
    key: Node | None = None


class _Builder:
    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self.lines = re.split("[\n\x85\u2028\u2029]", text)
        self.documents = Node(Span(path), [])
        self.open = [_Open(self.documents)]
        self.anchors: dict[str, Node] = {}
        self.aliased = 0

    def take(self, event: Any) -> None:
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
            self._place(Node(self._span(event), value, event.tag not in _PLAIN_TAGS), event.anchor)
        elif isinstance(event, yaml.CollectionStartEvent):
            empty: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
            node = Node(self._span(event), empty, event.tag not in _PLAIN_TAGS)
            if len(self.open) > MAX_DEPTH:
                raise LimitError(TOO_DEEP, node.span.line, node.span.column)
            self.open.append(_Open(node, event.anchor))
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close(self.open.pop(), self._span(event))
        elif isinstance(event, yaml.AliasEvent):
            self._place(self._alias(event.anchor or "", self._span(event)))

    def _span(self, event: Any) -> Span:
        start, end = event.start_mark, event.end_mark
        column = start.column
        if getattr(event, "anchor", None) or getattr(event, "tag", None):
            column = min(_ANCHOR_AND_TAG.match(self.lines[start.line], column).end(), end.column)  # type: ignore[union-attr]
        return Span(self.path, start.line + 1, column + 1, end.line + 1, end.column + 1)

    def _close(self, block: _Open, closing: Span) -> None:
        node = block.node
        # An indented block has no closing bracket: its end event sits at whatever comes next.
        has_bracket = closing.column != closing.end_column
        last = closing if has_bracket or not node.children else node.children[-1].span
        node.span = Span(self.path, node.span.line, node.span.column, last.end_line, last.end_column)
        if merged := node.fields.pop("<<", None):
            for source in merged.items or [merged]:
                for key, child in source.fields.items():
                    if key not in node.fields:
                        node.add(child, child.key, child.key_span)
        if node.unknown:
            node.value = None
        self._place(node, block.anchor)

    def _place(self, node: Node, anchor: str | None = None) -> None:
        if anchor:
            self.anchors[anchor] = node
        block = self.open[-1]
        if isinstance(block.node.value, list):
            block.node.add(node)
        elif block.key is None:
            block.key = node
            block.node.unknown |= isinstance(node.value, dict)  # a template's {{ name }}
        else:
            block.node.add(node, block.key.text or "", block.key.span)
            block.key = None

    def _alias(self, anchor: str, span: Span) -> Node:
        if any(block.anchor == anchor for block in self.open):
            return Node(span, unknown=True)  # it contains itself
        if anchor not in self.anchors:
            raise UnreadableError(f"it is not valid YAML: there is no anchor '{anchor}'", span.line, span.column)
        node = self._copy(self.anchors[anchor], len(self.open), span)
        node.span = span
        return node

    def _copy(self, node: Node, depth: int, alias: Span) -> Node:
        self.aliased += 1
        if self.aliased > MAX_ALIASED_VALUES:
            raise LimitError(f"its aliases expand to more than {MAX_ALIASED_VALUES:,} values", alias.line, alias.column)
        if depth > MAX_DEPTH + 1:
            raise LimitError(TOO_DEEP, alias.line, alias.column)
        value = type(node.value)() if isinstance(node.value, dict | list) else node.value
        copy = Node(node.span, value, node.unknown)
        for child in node.children:
            copy.add(self._copy(child, depth + 1, alias), child.key, child.key_span)
        return copy

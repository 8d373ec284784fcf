"""Spans and new contents in the protocol's terms: lines from 0, and columns in the units that the editor counts."""

import os
import re
from functools import lru_cache
from itertools import accumulate

from lsprotocol import types
from pygls.uris import from_fs_path
from pygls.workspace import PositionCodec

from outlayer.fixes.documents import Page
from outlayer.records import Span
from outlayer.reports.findings.differences import LineMatcher
from outlayer.reports.findings.locations import NotebookFile
from outlayer.server.documents import Documents, Text
from outlayer.workspace import Workspace
from outlayer.workspace.source import read_source
from outlayer.workspace.text import decode, is_saved_model

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@lru_cache(64)
def split_lines(text: str) -> tuple[str, ...]:
    """With their ends. `str.splitlines` would also split at a form feed, which editors do not."""
    return tuple(_LINE.findall(text))


class Places:
    def __init__(self, documents: Documents, workspace: Workspace, codec: PositionCodec) -> None:
        self._documents = documents
        self._workspace = workspace
        self._codec = codec
        self._closed: dict[str, Text] = {}

    def text(self, path: str, cell: int | None) -> Text:
        """The cell, if the editor shows the notebook by cells, and otherwise the whole file."""
        document = self._documents.get(path, {})
        if text := document.get(cell) or document.get(None) or next(iter(document.values()), None):
            return text
        if path not in self._closed:
            saved = "" if is_saved_model(path) else decode(path, self._workspace.data(path))
            self._closed[path] = Text(from_fs_path(os.path.abspath(path)) or path, None, saved, saved)
        return self._closed[path]

    def has_cell(self, span: Span) -> bool:
        return span.cell in self._documents.get(span.path, {})

    def location(self, span: Span) -> types.Location:
        text = self.text(span.path, span.cell)
        if span.cell is not None and not self.has_cell(span):
            span = _notebook(text.checked).in_file(span)
        start = self._position(text, span.line, span.column)
        end = self._position(text, span.end_line, span.end_column)
        return types.Location(text.uri, types.Range(start, max(start, end)))

    def edits(self, contents: dict[str, bytes]) -> types.WorkspaceEdit | None:
        """What gives files these contents. None if one of them is half typed, as it is not what was checked."""
        changes = {}
        for path, data in contents.items():
            is_by_cell = None not in self._documents.get(path, [None])
            for cell, new in (read_source(path, data).cells if is_by_cell else {None: decode(path, data)}).items():
                if (text := self.text(path, cell)).checked != new:
                    if text.typed != text.checked:
                        return None
                    changes[text.uri] = self.differences(text.typed, new)
        return types.WorkspaceEdit(changes)

    def differences(self, old: str, new: str) -> list[types.TextEdit]:
        before, after, page = split_lines(old), split_lines(new), Page("", None, old)
        starts, text = [0, *accumulate(map(len, before))], Text("", None, old, old)
        return [
            types.TextEdit(
                types.Range(*(self._position(text, *page.position(starts[line])) for line in (first, last))),
                "".join(after[new_first:new_last]),
            )
            for kind, first, last, new_first, new_last in LineMatcher(before, after).get_opcodes()
            if kind != "equal"
        ]

    def _position(self, text: Text, line: int, column: int) -> types.Position:
        lines = split_lines(text.typed)
        number = line - 1 if text.typed == text.checked else _moved(text.checked, text.typed).get(line - 1, len(lines))
        before = lines[number].rstrip("\r\n")[: column - 1] if number < len(lines) else ""
        return types.Position(min(number, len(lines)), self._codec.client_num_units(before))


@lru_cache(16)
def _notebook(text: str) -> NotebookFile:
    return NotebookFile(text)


@lru_cache(16)
def _moved(old: str, new: str) -> dict[int, int]:
    """Where each line of a text is in a later version. A deleted line goes to the one that took its place."""
    blocks = LineMatcher(split_lines(old), split_lines(new)).get_opcodes()
    return {
        line: min(new_first + line - first, max(new_first, new_last - 1))
        for _, first, last, new_first, new_last in blocks
        for line in range(first, last)
    }

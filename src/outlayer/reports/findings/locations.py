"""Spans as CI services address them: from the repository's root, and in a notebook's JSON file itself."""

import os
from functools import cache
from pathlib import Path

from outlayer.fixes.documents import Page
from outlayer.fixes.notebook import Layout
from outlayer.linting.git import repository_root
from outlayer.records import Finding, Span
from outlayer.workspace import Workspace
from outlayer.workspace.text import decode


class NotebookFile:
    """The JSON text of a notebook."""

    def __init__(self, text: str) -> None:
        self._file = Page("", None, text)
        self._layout = Layout(text)

    def in_file(self, span: Span) -> Span:
        """Where a span of one of its cells lies in that text."""
        assert span.cell is not None
        cell = Page(span.path, span.cell, self._layout.source(span.cell))
        start, end = (self._file.position(self._layout.index(span.cell, offset)) for offset in cell.offsets(span))
        return Span(span.path, *start, *end)


class Locations:
    def __init__(self, workspace: Workspace) -> None:
        self._root = os.path.realpath(repository_root(Path.cwd()) or ".")
        self._notebook = cache(lambda path: NotebookFile(decode(path, workspace.data(path))))

    def physical(self, span: Span) -> Span:
        end_line, end_column = max((span.line, span.column), (span.end_line, span.end_column))
        span = span._replace(end_line=end_line, end_column=end_column)
        return self.named(span if span.cell is None else self._notebook(span.path).in_file(span))

    def named(self, span: Span) -> Span:
        """The span that a message names, where a notebook keeps its cells."""
        return span._replace(path=self._from_root(span.path))

    def _from_root(self, path: str) -> str:
        # A link that leaves the repository keeps its own name, which the service knows.
        resolved = os.path.realpath(path)
        inside = resolved if Path(resolved).is_relative_to(self._root) else path
        return os.path.relpath(inside, self._root).replace(os.sep, "/")


def located_message(finding: Finding) -> str:
    """The message, with the cell that a physical position does not show."""
    span = finding.span
    return finding.message if span.cell is None else f"cell {span.cell}, line {span.line}: {finding.message}"

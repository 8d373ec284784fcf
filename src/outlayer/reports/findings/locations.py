"""Spans as CI services address them: from the repository's root, and in a notebook's JSON file itself."""

import os
from pathlib import Path

from outlayer.fixes.documents import Page
from outlayer.fixes.notebook import Layout
from outlayer.linting.git import repository_root
from outlayer.records import Finding, Span
from outlayer.workspace import Workspace
from outlayer.workspace.text import decode


class Locations:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._root = os.path.realpath(repository_root(Path.cwd()) or ".")
        self._notebooks: dict[str, tuple[Page, Layout]] = {}

    def physical(self, span: Span) -> Span:
        start = span.line, span.column
        end = max(start, (span.end_line, span.end_column))
        if span.cell is not None:
            if span.path not in self._notebooks:
                text = decode(span.path, self._workspace.data(span.path))
                self._notebooks[span.path] = Page(span.path, None, text), Layout(text)
            file, layout = self._notebooks[span.path]
            cell = Page(span.path, span.cell, layout.source(span.cell))
            start, end = (file.position(layout.index(span.cell, cell.offset(*point))) for point in (start, end))
        return Span(self._from_root(span.path), *start, *end)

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

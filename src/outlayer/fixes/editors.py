"""Hand each change to the editor for its kind of file. A file is parsed once, when it is first needed."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from outlayer.checks.changes import Nodes, Part
from outlayer.fixes.documents import NoFixError, Page
from outlayer.records import Edit, Loss, Metric, Pairing, Span, Step
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.text import is_config, is_source

if TYPE_CHECKING:
    from outlayer.fixes.configs import Config
    from outlayer.fixes.python.source import Source


class Editors:
    def __init__(self, rules: Rules, workspace: Workspace) -> None:
        self._rules = rules
        self._workspace = workspace
        self._source = cache(self._read_source)
        self._config = cache(self._read_config)

    def edits(self, old: Part, new: Part, pairing: Pairing) -> Iterator[Edit]:
        path = new.span.path
        if is_source(path):
            from outlayer.fixes.python import heads, losses

            if isinstance(old, Loss) and isinstance(new, Loss):
                return losses.loss_edits(self._source, old, new, pairing)
            if isinstance(old, Metric) and isinstance(new, Metric):
                return losses.metric_edits(self._source, old, new, pairing)
            if isinstance(old, Step) and isinstance(new, Step):
                return heads.step_edits(self._source, old, new, pairing)
            if isinstance(new, Nodes):
                return heads.node_edits(self._source(path), new)
        if is_config(path):
            return self._config(path).edits(old, new)
        raise NoFixError

    def drops_comment(self, edit: Edit) -> bool:
        return "#" in self._page(edit.span).at(edit.span)

    def _page(self, span: Span) -> Page:
        if is_source(span.path):
            return self._source(span.path).pages[span.cell]
        return self._config(span.path).page

    def _read_source(self, path: str) -> Source:
        from outlayer.fixes.python.source import Source

        return Source(path, self._workspace, self._rules)

    def _read_config(self, path: str) -> Config:
        from outlayer.fixes.configs import Config

        return Config(path, self._workspace.data(path), self._rules)

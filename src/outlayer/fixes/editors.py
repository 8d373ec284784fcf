"""Hand each change to the editor for its kind of file. A file is parsed once, when it is first needed."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from outlayer.checks.changes import Nodes, Part
from outlayer.fixes.documents import require
from outlayer.fixes.python import heads, losses
from outlayer.fixes.python.source import Source
from outlayer.records import Edit, Loss, Metric, Pairing, Step
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.text import is_config, is_source

if TYPE_CHECKING:
    from outlayer.fixes.configs import Config


class Editors:
    def __init__(self, rules: Rules, workspace: Workspace) -> None:
        self._source = cache(lambda path: Source(path, workspace, rules))
        self._config = cache(lambda path: _read_config(path, workspace, rules))

    def edits(self, old: Part, new: Part, pairing: Pairing) -> Iterator[Edit]:
        path = new.span.path
        if is_config(path):
            return self._config(path).edits(old, new)
        require(is_source(path))
        if isinstance(old, Loss) and isinstance(new, Loss):
            return losses.loss_edits(self._source, old, new, pairing)
        if isinstance(old, Metric) and isinstance(new, Metric):
            return losses.metric_edits(self._source, old, new, pairing)
        if isinstance(old, Step) and isinstance(new, Step):
            return heads.step_edits(self._source, old, new, pairing)
        assert isinstance(new, Nodes)
        return heads.node_edits(self._source(path), new)

    def drops_comment(self, edit: Edit) -> bool:
        path = edit.span.path
        page = self._source(path).pages[edit.span.cell] if is_source(path) else self._config(path).page
        return "#" in page.at(edit.span)


def _read_config(path: str, workspace: Workspace, rules: Rules) -> Config:
    from outlayer.fixes.configs import Config  # a run over code never loads the config readers

    return Config(path, workspace.data(path), rules)

"""Hand each change to the editor for its kind of file. A file is parsed once, when it is first needed."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING

from outlayer.checks.changes import Nodes, Part
from outlayer.fixes.documents import collide, listed, require
from outlayer.fixes.python import heads, losses, predictions
from outlayer.fixes.python.source import Source
from outlayer.records import ARGMAX, RESHAPE, Edit, Fix, Framework, Loss, Metric, Output, Pairing, Span, Step, Stop, Use
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.text import is_config, is_source

if TYPE_CHECKING:
    from outlayer.fixes.configs import Config


class Editors:
    def __init__(self, rules: Rules, workspace: Workspace, editable: Collection[str]) -> None:
        self._rules = rules
        self._editable = editable
        self._source = cache(lambda path: Source(path, workspace, rules))
        self._config = cache(lambda path: _read_config(path, workspace, rules))

    def edits(self, old: Part, new: Part, pairing: Pairing, *, keeps_places: bool) -> Iterator[Edit]:
        path = new.span.path
        require(path in self._editable)
        if is_config(path):
            return self._config(path).edits(old, new)
        require(is_source(path))
        if isinstance(old, Loss) and isinstance(new, Loss):
            return losses.loss_edits(self._source, old, new, pairing)
        if isinstance(old, Metric) and isinstance(new, Metric):
            return losses.metric_edits(self._source, old, new, pairing)
        if isinstance(old, Step) and isinstance(new, Step):
            return heads.step_edits(self._source, old, new, pairing, keeps_places)
        assert isinstance(new, Nodes)
        return heads.node_edits(self._source(path), new)

    def activation(self, stop: Stop, name: str, framework: Framework | None) -> list[Edit]:
        require(stop.span.path in self._editable)
        source = self._source(stop.span.path)
        return list(predictions.activation_edits(source, stop, name, self._rules.profile(framework)))

    def prediction_step(
        self, old: Step, new: Step, output: Output, framework: Framework | None, *, is_tensor: bool
    ) -> Iterator[Edit]:
        """`is_tensor` if the step is known to be given a framework's tensor, and not an array."""
        source, profile = self._source(old.span.path), self._rules.profile(framework)
        if old.name == RESHAPE:
            yield from predictions.column_edits(source, new)
        elif old.name == ARGMAX:
            yield from predictions.axis_edits(source, old, profile)
        else:
            if new.name != old.name:
                yield from predictions.type_edits(source, old, new, profile, is_tensor=is_tensor)
            yield from heads.step_edits(self._source, old, new, Pairing(old.span, framework, output, None), False)

    def cut_off(self, use: Use, threshold: float) -> Iterator[Edit]:
        return predictions.cut_off_edits(self._source(use.span.path), use, threshold)

    def swap(self, use: Use) -> Iterator[Edit]:
        return predictions.swap_edits(self._source(use.span.path), use.span)

    def operand(self, span: Span) -> Span:
        require(span.path in self._editable and is_source(span.path))
        return predictions.operand(self._source(span.path), span)

    def framework_of(self, output: Output | None, of_loss: Framework | None) -> Framework | None:
        """That of the output's loss, or else the only one that its layer's file imports."""
        if of_loss or output is None or not is_source(output.span.path):
            return of_loss
        imported = self._source(output.span.path).packages
        profiles = self._rules.frameworks.items()
        found = [key for key, each in profiles if each.functions and imported & {*each.packages, *each.names}]
        return found[0] if len(found) == 1 else None

    def as_fix(self, message: str, edits: Iterable[Edit], safe: bool, doubts: list[Span]) -> Fix:
        """`doubts` are the uses that somebody has to check."""
        ordered = sorted(dict.fromkeys(edits), key=lambda edit: edit.span.order)
        require(ordered and all(edit.span.path in self._editable for edit in ordered))
        require(not any(collide(*two) for two in combinations(ordered, 2)))
        if doubts:
            where = "in the code that reads this config" if is_config(doubts[0].path) else f"at {listed(doubts)}"
            message += f"; then check how the output is used, {where}"
        return Fix(message, safe and not doubts and not any(map(self._drops_comment, ordered)), tuple(ordered))

    def _drops_comment(self, edit: Edit) -> bool:
        path = edit.span.path
        page = self._source(path).pages[edit.span.cell] if is_source(path) else self._config(path).page
        return "#" in page.at(edit.span)


def _read_config(path: str, workspace: Workspace, rules: Rules) -> Config:
    from outlayer.fixes.configs import Config  # a run over code never loads the config readers

    return Config(path, workspace.data(path), rules)

"""Which programs may use the output that a finding is about, and what they do with it."""

from collections.abc import Iterator, Sequence
from functools import cache

from outlayer.checks.changes import parts_of
from outlayer.fixes.usage import Usage
from outlayer.records import Finding, Output, Pairing, Use
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.graph import with_importers
from outlayer.workspace.text import is_config

MOST_PROGRAMS = 40  # that are traced for one fix


class Usages:
    def __init__(
        self, rules: Rules, pairings: Sequence[Pairing], sources: frozenset[str], workspace: Workspace
    ) -> None:
        self._rules = rules
        self._sources = sources
        self._workspace = workspace
        self._judged = set(map(_ends, pairings))
        self._has_metrics = cache(lambda path: "metric" in workspace.source(path).text.lower())
        self._by_files: dict[frozenset[str], Usage] = {}

    def of(self, finding: Finding) -> Usage:
        pairing = finding.pairings[0]
        if is_config(pairing.span.path):
            return Usage(self._in_config(pairing))
        files = frozenset(
            path for each in finding.pairings for path in (each.program, *(part.span.path for part in parts_of(each)))
        )
        if files not in self._by_files:
            self._by_files[files] = self._in_code(files)
        return self._by_files[files]

    def _in_config(self, pairing: Pairing) -> Iterator[Use]:
        """The code that reads a config is unknown. If the config mentions a metric, that code reads the values."""
        if output := pairing.output:
            yield Use(pairing.span, output, "computation" if self._has_metrics(pairing.span.path) else "export")

    def _in_code(self, files: frozenset[str]) -> Usage:
        from outlayer.analyser.tracing import trace

        programs = with_importers(self._workspace, files, self._sources)
        if len(programs) > MOST_PROGRAMS:
            return Usage((), is_complete=False)
        traced = trace(programs, self._rules, self._workspace)
        others = (use for pairing in traced.pairings for use in self._uses_by_loss(pairing))
        return Usage([*traced.uses, *others], is_complete=traced.is_complete)

    def _uses_by_loss(self, pairing: Pairing) -> Iterator[Use]:
        """A loss counts as a use if no check would notice a change: it was not judged, or it takes any values."""
        is_judged = _ends(pairing) in self._judged
        if pairing.loss and not is_judged:
            yield Use(pairing.span, Output(pairing.loss.span, from_layer=False), "computation")
        takes_anything = pairing.loss and self._rules.losses[pairing.loss.name].expects == "anything"
        if pairing.output and (takes_anything or not is_judged):
            yield Use(pairing.span, pairing.output, "loss")


def _ends(pairing: Pairing) -> object:
    return pairing.span, pairing.loss and pairing.loss.span, pairing.output and pairing.output.span

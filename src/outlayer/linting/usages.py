"""Which programs may use the output that a finding is about, and what they do with it."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from outlayer.checks.changes import parts_of
from outlayer.fixes.usage import Routes, Usage
from outlayer.records import Finding, Output, Pairing, Span, Use
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.graph import with_importers
from outlayer.workspace.text import is_config

if TYPE_CHECKING:
    from outlayer.analyser.tracing import Trace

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
        self._trace = cache(self._run)
        self._by_files: dict[frozenset[str], Usage] = {}

    def of(self, finding: Finding) -> Usage:
        if finding.pairings and is_config(finding.pairings[0].span.path):
            return Usage(self._in_config(finding.pairings[0]))
        files = _files_of(finding)
        if files not in self._by_files:
            self._by_files[files] = self._in_code(files)
        return self._by_files[files]

    def routes(self, finding: Finding) -> Routes:
        """This takes a further run of each program, so it is asked for only by a fix that would edit a use."""
        files = _files_of(finding)

        def is_uniform(span: Span) -> bool:
            traced = self._trace(files | {span.path}, with_routes=True)
            origins = {origin for table in traced.origins for origin in table.get(span, ())}
            return len(origins) == 1 and None not in origins

        traced = self._trace(files, with_routes=True)
        return Routes(Usage(traced.uses), traced.is_complete, is_uniform)

    def _in_config(self, pairing: Pairing) -> Iterator[Use]:
        """The code that reads a config is unknown. If the config mentions a metric, that code reads the values."""
        if output := pairing.output:
            yield Use(pairing.span, output, "computation" if self._has_metrics(pairing.span.path) else "export")

    def _run(self, files: frozenset[str], *, with_routes: bool) -> Trace:
        from outlayer.analyser.tracing import Trace, trace

        programs = with_importers(self._workspace, files, self._sources)
        if len(programs) > MOST_PROGRAMS:
            return Trace([], [], is_complete=False)
        return trace(programs, self._rules, self._workspace, with_routes=with_routes)

    def _in_code(self, files: frozenset[str]) -> Usage:
        traced = self._trace(files, with_routes=False)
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


def edited_paths(finding: Finding) -> set[str]:
    """The files that hold the parts of its pairings, or its uses and their steps."""
    parts = (part.span for each in finding.pairings for part in parts_of(each))
    steps = (step.span for use in finding.uses for step in use.output.steps)
    return {span.path for span in (*parts, *steps, *(use.span for use in finding.uses))}


def _files_of(finding: Finding) -> frozenset[str]:
    programs = (*(each.program for each in finding.pairings), *(use.program for use in finding.uses))
    return frozenset({*edited_paths(finding), *programs})


def _ends(pairing: Pairing) -> object:
    return pairing.span, pairing.loss and pairing.loss.span, pairing.output and pairing.output.span

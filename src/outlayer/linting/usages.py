"""Which programs may use the output that a finding is about, and what they do with it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from outlayer.fixes.changes import parts_of
from outlayer.fixes.usage import Usage
from outlayer.linting.importers import Importers
from outlayer.readers.text import decode, is_config
from outlayer.records import Finding, Output, Pairing, Use
from outlayer.rules import Rules

if TYPE_CHECKING:
    from outlayer.analyser.tracing import Tracing

MOST_PROGRAMS = 40  # that are traced for one fix


class Usages:
    def __init__(
        self,
        rules: Rules,
        pairings: Sequence[Pairing],
        sources: Iterable[str],
        unsaved: Mapping[str, bytes],
        read: Callable[[str], bytes],
    ) -> None:
        self._rules = rules
        self._sources = sources
        self._unsaved = unsaved
        self._read = read
        self._judged = set(map(_ends, pairings))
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
        """The code that reads a config is out of sight, and so is what it means by a metric that is not known."""
        if output := pairing.output:
            text = decode(pairing.span.path, self._read(pairing.span.path))
            yield Use(pairing.span, output, "computation" if "metric" in text.lower() else "export")

    def _in_code(self, files: frozenset[str]) -> Usage:
        programs = self._importers.with_importers(files) if any(path.endswith(".py") for path in files) else files
        if len(programs) > MOST_PROGRAMS:
            return Usage((), is_complete=False)
        trace = self._tracing.trace(programs)
        others = (use for pairing in trace.pairings for use in self._uses_by_loss(pairing))
        return Usage([*trace.uses, *others], is_complete=trace.is_complete)

    def _uses_by_loss(self, pairing: Pairing) -> Iterator[Use]:
        """The checks guard the pairings that lint has judged, but a loss that takes any values shows no fault."""
        is_judged = _ends(pairing) in self._judged
        if pairing.loss and not is_judged:
            yield Use(pairing.span, Output(pairing.loss.span, from_layer=False), "computation")
        takes_anything = pairing.loss and self._rules.losses[pairing.loss.name].expects == "anything"
        if pairing.output and (takes_anything or not is_judged):
            yield Use(pairing.span, pairing.output, "loss")

    @cached_property
    def _importers(self) -> Importers:
        return Importers(self._sources, self._read)

    @cached_property
    def _tracing(self) -> Tracing:
        from outlayer.analyser.tracing import Tracing

        return Tracing(self._rules, self._unsaved)


def _ends(pairing: Pairing) -> object:
    return pairing.span, pairing.loss and pairing.loss.span, pairing.output and pairing.output.span

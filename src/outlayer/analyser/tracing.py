"""Trace the uses of outputs through several programs."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.code import span_of
from outlayer.analyser.engine.objects import Class
from outlayer.analyser.entries import Entry
from outlayer.analyser.libraries import OUT_OF_STEPS, library
from outlayer.analyser.parsing import parse
from outlayer.analyser.project import Project
from outlayer.analyser.relevance import Relevance
from outlayer.analyser.uses import Tracer
from outlayer.analyser.workers import room_to_work
from outlayer.errors import UnreadableError
from outlayer.records import Pairing, Span, Use
from outlayer.rules import Rules


class Trace(NamedTuple):
    uses: list[Use]
    pairings: list[Pairing]
    is_complete: bool = True  # False if some code could not be run
    called: frozenset[Span] = frozenset()  # the functions and classes that the programs themselves call


class Tracing:
    def __init__(self, rules: Rules, unsaved: Mapping[str, bytes]) -> None:
        self._library = library.with_rules(rules)
        self._project = Project(unsaved)
        self._relevance = Relevance(self._project, self._library, rules)
        self._traces: dict[str, Trace] = {}

    def trace(self, paths: Iterable[str]) -> Trace:
        traces = [self._traces[path] if path in self._traces else self._run(path) for path in sorted(paths)]
        # What a function returns is out of sight only if none of the programs calls it.
        called = frozenset().union(*(trace.called for trace in traces))
        uses = [use for trace in traces for use in trace.uses if use.span not in called]
        pairings = [pairing for trace in traces for pairing in trace.pairings]
        return Trace(uses, pairings, all(trace.is_complete for trace in traces), called)

    def _run(self, path: str) -> Trace:
        try:
            with room_to_work():
                self._traces[path] = self._follow(path)
        except UnreadableError:
            self._traces[path] = Trace([], [], is_complete=False)
        return self._traces[path]

    def _follow(self, path: str) -> Trace:
        self._project.start(path)
        source = self._project.source(path)
        if len(source.text) > limits.SOURCE_BYTES:
            raise UnreadableError("it is too large")
        pieces, run = parse(source), Tracer(self._library, self._project)
        entry = Entry(run, self._relevance, path, pieces)
        pairings = [meeting.pairing for meeting in entry.meetings()]
        was_run = (each for each in run.definitions if (each.instantiated if isinstance(each, Class) else each.called))
        called = frozenset(span_of((each.code, each.node)) for each in was_run if each not in entry.uncalled)
        is_cut_short = any(code.error for code in pieces) or any(each.reason == OUT_OF_STEPS for each in pairings)
        return Trace(list(run.uses), pairings, not is_cut_short, called)

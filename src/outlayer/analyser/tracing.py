"""Trace the uses of outputs through several programs."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from outlayer.analyser.engine import Class, Function
from outlayer.analyser.libraries import OUT_OF_STEPS
from outlayer.analyser.predictions import uses_of
from outlayer.analyser.reading import Analyser
from outlayer.analyser.routes import Origin, Router
from outlayer.analyser.uses import Tracer
from outlayer.analyser.workers import room_to_work
from outlayer.records import Pairing, Span, Use
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.code import span_of


class Trace(NamedTuple):
    uses: list[Use]
    pairings: list[Pairing]
    is_complete: bool = True  # False if some code could not be run
    called: frozenset[Span] = frozenset()  # the functions and classes that the programs themselves call
    origins: Sequence[dict[Span, set[Origin]]] = ()  # of each program's expressions, if routes were asked for


def trace(paths: Iterable[str], rules: Rules, workspace: Workspace, *, with_routes: bool = False) -> Trace:
    analyser = Analyser(rules, workspace)
    traces: list[Trace] = []
    with room_to_work():
        for path in sorted(paths):
            key = "routes" if with_routes else "traces", path, analyser.token
            traces += workspace.memo.ask(key, partial(list, _traces(analyser, path, Router if with_routes else Tracer)))
    # What a function returns is out of sight only if none of the programs calls it.
    called = frozenset().union(*(each.called for each in traces))
    uses = [use for each in traces for use in each.uses if use.span not in called]
    pairings = [pairing for each in traces for pairing in each.pairings]
    origins = [table for each in traces for table in each.origins]
    return Trace(uses, pairings, all(each.is_complete for each in traces), called, origins)


def _traces(analyser: Analyser, path: str, kind: type[Tracer]) -> Iterator[Trace]:
    source = analyser.workspace.source(path)
    if source.error or source.is_too_large:
        yield Trace([], [], is_complete=False)
        return
    pieces = [code for cell in source.cells for code in analyser.workspace.code(path, cell)]
    for run, program, _ in analyser.scripts(path, pieces, kind):
        pairings = [guarded.pairing for guarded in program.pairings()]
        was_run = (each for each in run.objects if isinstance(each, Class | Function) and each.called)
        called = frozenset(span_of((each.code, each.node)) for each in was_run if each not in program.uncalled)
        is_cut_short = any(code.error for code in program.pieces) or any(
            each.reason == OUT_OF_STEPS for each in pairings
        )
        has_other_runs = any(len(pick.alternatives) > 1 for pick in run.picks.values())  # too many to trace in full
        uses = list(dict.fromkeys(uses_of(run.state.uses, "")))
        origins = [run.origins(program.scope.path)] if isinstance(run, Router) else []
        yield Trace(uses, pairings, not (is_cut_short or has_other_runs), called, origins)

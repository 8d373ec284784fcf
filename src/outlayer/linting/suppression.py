"""Hide the findings that ignore comments name, and report the comments that are sure to hide nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from outlayer.checks import make_finding
from outlayer.errors import did_you_mean
from outlayer.linting.comments import Ignore, find_ignores
from outlayer.records import Finding, Pairing, Span
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.text import is_source

type Line = tuple[str, int | None, int]  # a path, a cell and a number


class Suppressions:
    def __init__(self, workspace: Workspace) -> None:
        self._in_file = partial(find_ignores, workspace=workspace)
        self._by_line = cache(self._index)
        self._used: set[Ignore] = set()

    def _index(self, path: str) -> dict[Line, list[Ignore]]:
        by_line = defaultdict(list)
        for ignore in self._in_file(path):
            by_line[_line(ignore.span)].append(ignore)
        return by_line

    def hides(self, finding: Finding) -> bool:
        spans = [finding.span, *(other.span for other in finding.related), *(p.span for p in finding.pairings)]
        hiding = {
            ignore
            for span in spans
            if (by_line := self._by_line(span.path))
            for line in _lines_for_comment(span)
            for ignore in by_line.get(line, ())
            if ignore.rule == finding.rule
        }
        self._used |= hiding
        return bool(hiding)

    def unused(self, paths: Iterable[str]) -> Iterator[Ignore]:
        """The comments in these files that have hidden nothing so far."""
        return (ignore for path in paths for ignore in self._in_file(path) if ignore not in self._used)


class Staleness:
    """Tells whether an unused comment is stale. It is only if the code under it was judged, and found right."""

    def __init__(
        self, pairings: Sequence[Pairing], gaps: Iterable[Span], is_used_from_outside: Callable[[str], bool]
    ) -> None:
        """`gaps` are the unresolved pairings and the files that could not be read."""
        places = set(map(_line, gaps))
        self._gap_files = {path for path, _, _ in places}
        self._source_has_gaps = any(map(is_source, self._gap_files))
        self._is_used_from_outside = is_used_from_outside
        self._is_checked: dict[Line, bool] = {}  # whether all the pairings that a comment there reaches are
        for pairing in pairings:
            for line in (line for span in _spans(pairing) for line in _lines_for_comment(span)):
                self._is_checked[line] = self._is_checked.get(line, True) and _line(pairing.span) not in places

    def is_stale(self, ignore: Ignore) -> bool:
        path = ignore.span.path
        if (line := _line(ignore.span)) in self._is_checked:
            understood = self._is_checked[line]
        else:
            # It may sit on the head of a pairing that could not be followed back, and any code can import a module.
            understood = not (self._source_has_gaps if path.endswith(".py") else path in self._gap_files)
        return understood and not (path.endswith(".py") and self._is_used_from_outside(path))


def unused_ignore(ignore: Ignore, rules: Rules) -> Finding:
    case = "unused" if ignore.rule in rules.checks else "unknown" if ignore.rule else "bare"
    hint = did_you_mean(ignore.rule, rules.checks)
    return make_finding(rules, "unused-ignore", ignore.span, case, rule=ignore.rule, hint=hint)


def _line(span: Span) -> Line:
    return span.path, span.cell, span.line


def _lines_for_comment(span: Span) -> list[Line]:
    """The span's lines, and the one above."""
    return [(span.path, span.cell, line) for line in range(span.line - 1, max(span.line, span.end_line) + 1)]


def _spans(pairing: Pairing) -> Iterator[Span]:
    steps = pairing.output.steps if pairing.output else ()
    parts = (pairing, pairing.output, pairing.loss, pairing.target, *steps, *pairing.metrics)
    yield from filter(None, (part and part.span for part in parts))
    yield from filter(None, (pairing.output and pairing.output.units_span, *(step.definition for step in steps)))

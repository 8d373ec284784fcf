"""A file's text, and the bytes that it becomes under edits."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from outlayer.fixes.notebook import Layout, Splice
from outlayer.records import Edit, Span
from outlayer.workspace import marimo, nbconvert
from outlayer.workspace.magics import CELL_MAGIC, PYTHON_MAGICS
from outlayer.workspace.parsing import parse_cell
from outlayer.workspace.text import LINE_END, encoding_of, is_source, with_plain_line_ends

MOST_NAMED_PLACES = 3


class NoFixError(Exception):
    """The text is not of a shape that can be edited with certainty."""


def require(condition: object) -> None:
    """Decline the fix unless the condition holds."""
    if not condition:
        raise NoFixError


class Page:
    """The text of a file or of a notebook's cell, with its own line ends, addressed by spans and by offsets."""

    def __init__(self, path: str, cell: int | None, text: str) -> None:
        self.path = path
        self.cell = cell
        self.text = text

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(end.end() for end in LINE_END.finditer(self.text))]

    @cached_property
    def _embedded(self) -> list[tuple[int, int]]:
        """The ranges that are never edited: a `%%writefile` cell, which has its own imports, and code in a string."""
        text = with_plain_line_ends(self.text)
        if self.cell and (magic := CELL_MAGIC.match(text)) and magic["name"] not in PYTHON_MAGICS:
            return [(0, len(self.text))]
        if not (is_source(self.path) and nbconvert.has_magics(text)):
            return []
        code = parse_cell(self.path, self.cell, text)
        return [self.offsets(code.span(magic.statement)) for magic in nbconvert.magics_in(code.body)]

    def offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1] + column - 1

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def offsets(self, span: Span) -> tuple[int, int]:
        return self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)

    def at(self, span: Span) -> str:
        return self.text[slice(*self.offsets(span))]

    def line_start(self, offset: int) -> int:
        return self._starts[bisect_right(self._starts, offset) - 1]

    def line_end(self, offset: int) -> int:
        end = LINE_END.search(self.text, offset)
        return end.start() if end else len(self.text)

    def edit(self, start: int, end: int, text: str = "") -> Edit:
        require(all(end < first or last < start for first, last in self._embedded))
        require(not _breaks_marimo_cell(self.text, self.text[:start] + text + self.text[end:]))
        newline = LINE_END.search(self.text, start) or LINE_END.search(self.text)
        span = Span(self.path, *self.position(start), *self.position(end), self.cell)
        return Edit(span, text.replace("\n", newline[0]) if newline else text)


def collide(first: Edit, second: Edit) -> bool:
    """Whether two edits cannot both be made. Equal ones are made once."""
    one, other = sorted((first.span, second.span), key=lambda span: (span.order, span.end_line, span.end_column))
    if first == second or one.order[:2] != other.order[:2]:
        return False
    return (one.end_line, one.end_column) > (other.line, other.column)


def listed(places: Iterable[Span]) -> str:
    ordered = sorted(places, key=lambda span: span.order)
    lines = list(
        dict.fromkeys(f"{span.path}:{f'cell {span.cell}:' if span.cell else ''}{span.line}" for span in ordered)
    )
    more = f" and {len(lines) - MOST_NAMED_PLACES} more" if len(lines) > MOST_NAMED_PLACES else ""
    return ", ".join(lines[:MOST_NAMED_PLACES]) + more


def apply_edits(path: str, data: bytes, edits: Iterable[Edit]) -> bytes:
    """The edits must not overlap. Raises NoFixError if any other byte would change."""
    encoding = encoding_of(path, data)
    by_cell: dict[int | None, list[Edit]] = defaultdict(list)
    for edit in dict.fromkeys(edits):
        by_cell[edit.span.cell].append(edit)
    try:
        text = data.decode(encoding, "surrogateescape")
        require(text.encode(encoding, "surrogateescape") == data)
        splices = _splices(Page(path, None, text), by_cell.pop(None, []))
        if by_cell:
            layout = Layout(text)
            for cell in filter(None, by_cell):
                splices.append(layout.splice(cell, _splices(Page(path, cell, layout.source(cell)), by_cell[cell])))
        parts: list[str] = []
        done = 0
        for start, end, new in sorted(splices):
            parts += text[done:start], new
            done = end
        return "".join([*parts, text[done:]]).encode(encoding, "surrogateescape")
    except UnicodeError:
        raise NoFixError from None


def _splices(page: Page, edits: list[Edit]) -> list[Splice]:
    return [(*page.offsets(edit.span), edit.text) for edit in edits]


def _breaks_marimo_cell(before: str, after: str) -> bool:
    """Whether a cell of a marimo notebook now uses a name that it is not given, or returns one that it lacks."""
    if (app := marimo.app_name(before)) is None:
        return False
    old, new = (parse_cell("", None, text) for text in (before, after))
    # Removing a call takes two edits, one for each bracket, and neither parses by itself.
    return not (new.error or marimo.loose_ends(new.body, app) <= marimo.loose_ends(old.body, app))

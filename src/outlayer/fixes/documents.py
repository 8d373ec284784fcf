"""A file's text, and the bytes that it becomes under edits."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from outlayer.fixes import embedded
from outlayer.fixes.notebook import Layout, Splice
from outlayer.readers.text import LINE_END, encoding_of, is_source
from outlayer.records import Edit, Span


class NoFixError(Exception):
    """The text is not of a shape that can be edited with certainty."""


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
        spans = embedded.spans(self.path, self.cell, LINE_END.sub("\n", self.text)) if is_source(self.path) else []
        return list(map(self.stretch, spans))

    def offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self._starts)) - 1] + column - 1

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def stretch(self, span: Span) -> tuple[int, int]:
        return self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)

    def at(self, span: Span) -> str:
        return self.text[slice(*self.stretch(span))]

    def line_start(self, offset: int) -> int:
        return self._starts[bisect_right(self._starts, offset) - 1]

    def line_end(self, offset: int) -> int:
        end = LINE_END.search(self.text, offset)
        return end.start() if end else len(self.text)

    def edit(self, start: int, end: int, text: str = "") -> Edit:
        if any(start <= last and first <= end for first, last in self._embedded):
            raise NoFixError
        if "marimo" in self.text and embedded.breaks_wiring(self.text, self.text[:start] + text + self.text[end:]):
            raise NoFixError
        newline = LINE_END.search(self.text, start) or LINE_END.search(self.text)
        span = Span(self.path, *self.position(start), *self.position(end), self.cell)
        return Edit(span, text.replace("\n", newline[0]) if newline else text)


def apply_edits(path: str, data: bytes, edits: Iterable[Edit]) -> bytes:
    """The edits must not overlap. Raises NoFixError if any other byte would change."""
    encoding = encoding_of(path, data)
    by_cell: dict[int | None, list[Edit]] = defaultdict(list)
    for edit in dict.fromkeys(edits):
        by_cell[edit.span.cell].append(edit)
    try:
        text = data.decode(encoding, "surrogateescape")
        if text.encode(encoding, "surrogateescape") != data:
            raise NoFixError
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
    return [(*page.stretch(edit.span), edit.text) for edit in edits]

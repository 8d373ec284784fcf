"""Code frames: the lines of a finding's head and loss, underlined and labelled."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from outlayer.records import Finding, Span
from outlayer.reports.findings import View
from outlayer.reports.findings.text import paint, place, printable, wrapped
from outlayer.workspace import Workspace

PIPED_WIDTH = 120
LONGEST_SPAN = 4  # lines; of a longer span, the first two and the last are shown
CUT = "..."


@dataclass(frozen=True, slots=True)
class _Mark:
    span: Span
    label: str
    sign: str
    style: str


@dataclass(frozen=True, slots=True)
class _Underline:
    start: int  # characters of the line, from 0
    end: int
    label: str
    mark: _Mark


def frame(finding: Finding, workspace: Workspace, view: View) -> Iterator[str]:
    """A block for each file or cell, the finding's own first."""
    marks = [_Mark(finding.span, finding.label, "^", finding.severity)]
    # A training loop and a test loop meet the same loss, and the first of them tells the story.
    for related in finding.related:
        if all(mark.label != related.label for mark in marks):
            marks.append(_Mark(related.span, related.label, "-", "guide"))
    blocks: dict[tuple[str, int | None], list[_Mark]] = defaultdict(list)
    for mark in marks:
        blocks[mark.span.path, mark.span.cell].append(mark)
    digits = len(str(max(max(mark.span.line, mark.span.end_line) for mark in marks)))

    own, *others = blocks
    for index, (path, cell) in enumerate([own, *sorted(others, key=lambda place: (place[0], place[1] or 0))]):
        block = blocks[path, cell]
        # A span with no position, as in a saved model, stands for the whole file.
        placed = [mark for mark in block if mark.span != Span(path)]
        lines = workspace.source(path).lines.get(cell, []) if placed else []
        placed = [mark for mark in placed if mark.span.line <= len(lines)]
        arrow = paint(":::" if index else "-->", "guide", view)
        yield f"{' ' * digits}{arrow} {printable(path) if block[0].span == Span(path) else place(block[0].span)}"
        if placed:
            yield from _block(lines, placed, digits, view)


def _block(lines: list[str], marks: list[_Mark], digits: int, view: View) -> Iterator[str]:
    def row(number: int | str = "", text: str = "") -> str:
        return f"{paint(f'{number:>{digits}} |', 'guide', view)} {text}".rstrip()

    underlines: dict[int, list[_Underline]] = defaultdict(list)
    for mark in marks:
        for number, underline in _underlines(mark, lines):
            underlines[number].append(underline)
    room = max((view.width or PIPED_WIDTH) - digits - 3, 30)

    yield row()
    previous = min(underlines) - 1
    for number in sorted(underlines):
        if number == previous + 2:
            yield row(number - 1, _Window(lines[number - 2], 0, 0, room).text)
        elif number > previous + 2:
            yield paint(CUT, "guide", view)
        previous = number
        line, window = lines[number - 1], None
        ordered = sorted(underlines[number], key=lambda underline: underline.start)
        for underline in ordered:
            # A line too long for one window is shown again for each part that matters.
            if window is None or underline.start >= window.end:
                window = _Window(line, underline.start, max(other.end for other in ordered), room)
                yield row(number, window.text)
            yield from (row("", text) for text in _drawn(underline, window, room, view))
    yield row()


def _underlines(mark: _Mark, lines: list[str]) -> Iterator[tuple[int, _Underline]]:
    span = mark.span
    last = min(max(span.line, span.end_line), len(lines))
    numbers = range(span.line, last + 1) if last - span.line < LONGEST_SPAN else (span.line, span.line + 1, last)
    for number in numbers:
        line = lines[number - 1]
        start = min(span.column - 1, len(line)) if number == span.line else len(line) - len(line.lstrip())
        end = span.end_column - 1 if number == span.end_line else len(line.rstrip())
        if line.strip() or number in (span.line, last):
            yield number, _Underline(start, max(start, min(end, len(line))), mark.label * (number == last), mark)


def _drawn(underline: _Underline, window: _Window, room: int, view: View) -> Iterator[str]:
    indent = window.column(underline.start)
    signs = underline.mark.sign * max(window.column(underline.end) - indent, 1)
    label = printable(underline.label)
    if indent + len(signs) + 1 + len(label) <= room or not label:
        yield " " * indent + paint(f"{signs} {label}".rstrip(), underline.mark.style, view)
    else:
        yield " " * indent + paint(signs, underline.mark.style, view)
        indent = min(indent, max(room - len(label), 0))
        yield from (" " * indent + paint(line, underline.mark.style, view) for line in wrapped(label, room))


class _Window:
    """As much of a line as fits in `room` columns. It shows `first`, and reaches `last` if it can."""

    def __init__(self, line: str, first: int, last: int, room: int) -> None:
        self._line = line = line.rstrip()
        self._start = 0
        if _fitting(line[: room + 1], room) < len(line):
            room -= len(CUT)
            if _fitting(line[:room], room) < min(last, len(line)):
                room -= len(CUT)
                spare = room - _width(line[first : min(last, first + room)])
                before = line[max(first - room, 0) : first][::-1]
                self._start = first - _fitting(before, max(spare // 2, room // 5))
        end = self._start + _fitting(line[self._start : self._start + room], room)
        self._lead = CUT * bool(self._start)
        self.text = self._lead + _shown(line[self._start : end]) + CUT * (end < len(line))
        self.end = end + (end == len(line))  # past the end, where a missing bracket belongs

    def column(self, index: int) -> int:
        return len(self._lead) + _width(self._line[self._start : min(index, self.end)])


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _width(text: str) -> int:
    """In the columns of a terminal."""
    shown = _shown(text)
    if shown.isascii():
        return len(shown)
    visible = (character for character in shown if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)


def _fitting(text: str, room: int) -> int:
    """How many of the first characters fit."""
    if _width(text) > room:
        for count, character in enumerate(text):
            room -= _width(character)
            if room < 0:
                return count
    return len(text)

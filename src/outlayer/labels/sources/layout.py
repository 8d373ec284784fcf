"""Find the header and the title of a table from its first lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from outlayer.errors import OutlayerError
from outlayer.labels.notation import NO_NUMBER, is_numeral
from outlayer.labels.sources.delimiter import find_delimiter
from outlayer.labels.sources.rows import (
    JUDGED_ROWS,
    Dialect,
    Row,
    fold,
    names_all,
    numeric_columns,
    parse_rows,
    recurring,
    usual_width,
)

POSITIONS = re.compile(r"[-0-9, ]+")
YEAR = re.compile(r"[0-9]{4}")
LONGEST_TITLE = 50  # rows


@dataclass(frozen=True, slots=True)
class Layout:
    dialect: Dialect
    names: list[str]  # blank for a column without one
    header: list[str] | None  # as it would look if it came again further down
    skip: int  # rows above the data
    title: list[str]
    body: list[list[str]]


def find_layout(lines: list[str], wanted: Sequence[str], delimiter: str | None = None) -> Layout:
    """`wanted` are the names of the target, which show where the header is."""
    if declared := re.fullmatch(r"sep=(.)\s*", lines[0]):  # as Excel writes it
        delimiter, lines = declared[1], ["\n", *lines[1:]]
    worded = [fold(name) for name in wanted if not POSITIONS.fullmatch(name)]
    dialect, rows = parse_rows(lines, delimiter or find_delimiter(lines[:JUDGED_ROWS], worded))
    if not rows:
        raise OutlayerError("is empty.")
    width = usual_width(rows)
    years = [name for name in wanted if YEAR.fullmatch(name) and int(name) > width and name in rows[0].cells]
    bands = [name for name in wanted if "-" in name and names_all(rows[0], [name])]  # such as 0-14
    start, has_header = _find_start(rows, width, worded + years + bands)
    body = [row.cells for row in rows[start + has_header :]]
    names = rows[start].cells if has_header else [""] * width
    header = names if has_header else _header_among(body, width)
    if len(names) == width - 1 and any(any(cells[width - 1 :]) for cells in body):
        names = ["", *names]  # R gives its row names no heading
    names = names + [""] * (width - len(names))
    title = [" ".join(filter(None, row.cells)) for row in rows[:start]]
    return Layout(dialect, names, header, rows[start].place + has_header, title, body)


def _has_words(cells: list[str], numeric: list[int]) -> bool:
    """Whether the row has words in at least half the columns that hold numbers elsewhere."""
    found = [cells[at] for at in numeric if at < len(cells) and cells[at].lower() not in NO_NUMBER]
    return bool(found) and sum(not is_numeral(cell) for cell in found) >= len(found) / 2


def _is_header(cells: list[str], body: list[list[str]], numeric: list[int]) -> bool:
    """Words above numbers make a header, unless they are values too, as "more" is among 2, 4 and "more"."""
    return _has_words(cells, numeric) and recurring(cells, [row for row in body[:JUDGED_ROWS] if row != cells]) < 0.6


def _find_start(rows: list[Row], width: int, wanted: list[str]) -> tuple[int, bool]:
    """The first row below any title, and whether it is a header."""
    top = rows[:LONGEST_TITLE]
    start = next((at for at in range(len(top) - 1) if not _is_title(top[at], top[at + 1], width)), 0)
    named = [at for at, row in enumerate(top) if names_all(row, wanted)]
    if named and (named[0] <= start or len(named) <= 2):  # in more rows, the name is that of a class
        return next((at for at in named if any(top[at].cells[1:]) or width == 1), named[0]), True
    below = [row.cells for row in rows[start + 1 :]]
    numeric = numeric_columns(below, width)
    cells = rows[start].cells
    if _is_header(cells, below, numeric):
        while start + 2 < len(top) and _is_header(top[start + 1].cells, below, numeric):
            start += 1
        return start, True
    return start, _could_be_names(cells, below, len(numeric), width)


def _could_be_names(cells: list[str], below: list[list[str]], numeric: int, width: int) -> bool:
    """Whether a first row names the columns, though it has no words above the `numeric` columns of numbers."""
    counting = [cell for cell in cells if cell]
    if len(counting) > 2 and counting == [str(at) for at in range(len(counting))]:  # as pandas numbers its columns
        return True
    words = [at for at, cell in enumerate(cells) if cell.lower() not in NO_NUMBER and not is_numeral(cell)]
    recurs = any(row[at : at + 1] == [cells[at]] for row in below if row != cells or width == 1 for at in words)
    # A heading such as 2020 is a number too, so it is enough to have more words than the other rows.
    return len(words) > (len(cells) - numeric if numeric else 0) and not recurs


def _is_title(row: Row, following: Row, width: int) -> bool:
    if width == 1:
        return following.place > row.place + 1 and " " in row.cells[0]
    if row.cells[0].startswith("#") and len(row.cells) != width:
        return True
    filled = sum(map(bool, row.cells))
    sparse = bool(row.cells[0]) and not any(row.cells[filled:]) and filled <= max(1, width // 3)
    return len(row.cells) < width - 1 or (sparse and not is_numeral(row.cells[0]))


def _header_among(body: list[list[str]], width: int) -> list[str] | None:
    """A header further down a file that has none on top, as when two files were joined."""
    numeric = numeric_columns(body, width)[:8]
    if len(numeric) < 2:
        return None
    worded = (cells for cells in body if len(cells) == width and all(cells) and not is_numeral(cells[numeric[0]]))
    found = next((cells for cells in worded if all(_has_words(cells, [at]) for at in numeric)), None)
    return found if found and _is_header(found, body, numeric) else None

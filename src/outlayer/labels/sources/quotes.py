"""Find the quotation marks that would join several rows into one."""

import csv
from collections.abc import Iterable, Iterator

from outlayer.labels.notation import NO_NUMBER, is_numeral
from outlayer.labels.sources.layout import Layout
from outlayer.labels.sources.rows import RARE_IN_TEXT, Dialect, csv_reader, numeric_columns


def find_open_quote(lines: Iterable[str], dialect: Dialect) -> int | None:
    """The line that starts the first row whose quotation marks do not pair up."""
    reader, line = csv_reader(lines, dialect, strict=True), 1
    try:
        for _ in reader:
            line = reader.line_num + 1
    except csv.Error:
        return line
    return None


def find_stray_quote(lines: Iterable[str], layout: Layout) -> int | None:
    """The line of the first mark that pairs up with one in a later row, as in `"so good` and `my new 15"`."""
    numeric = numeric_columns(layout.body, len(layout.names))
    seen = [{cell for row in layout.body for cell in row[at : at + 1]} for at in range(len(layout.names))]
    recurring = {at: cells for at, cells in enumerate(seen) if len(cells) <= len(layout.body) / 2}

    def is_like_the_others(cells: list[str]) -> bool:
        if layout.dialect.delimiter in RARE_IN_TEXT:
            return True
        if numeric:
            return all(is_numeral(cells[at]) or cells[at].lower() in NO_NUMBER for at in numeric)
        return any(cells[at] in known for at, known in recurring.items())

    for line, joined in _rows_of_several_lines(lines, layout.dialect):
        rows = [
            [cell.strip('" \r\n') for cell in text.split(layout.dialect.delimiter)] for text in joined if text.strip()
        ]
        if all(len(cells) == len(seen) > 1 for cells in rows) and all(map(is_like_the_others, (rows[0], rows[-1]))):
            return line
    return None


def _rows_of_several_lines(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """The number of each one's first line, and its lines."""
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv_reader(taking(), dialect, strict=False)
    try:
        for _ in reader:
            if len(taken) > 1:
                yield reader.line_num - len(taken) + 1, taken.copy()
            taken.clear()
    except csv.Error:  # a quote that is never closed, which `find_open_quote` reports
        return

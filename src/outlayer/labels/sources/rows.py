"""Split lines of text into rows of cells, and say what those rows are like."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from outlayer.labels.notation import NO_NUMBER, is_numeral

if TYPE_CHECKING:
    from _csv import Reader

SPACES = " "  # any run of spaces or tabs
COLONS = "::"
RARE_IN_TEXT = ("\t", COLONS)  # so files with these are often written without quoting
NO_DELIMITER = "\x1f"
FIELD = r'"[^"]*"|\S+'
JUDGED_ROWS = 300


class Dialect(NamedTuple):
    delimiter: str
    quote: str = '"'
    escape: str = '"'


class Row(NamedTuple):
    cells: list[str]  # without outer spaces
    place: int  # among the rows, blank ones included


def fold(name: str) -> str:
    return " ".join(name.casefold().split())


def csv_reader(lines: Iterable[str], dialect: Dialect, strict: bool) -> Reader:
    if dialect.delimiter == COLONS:  # the csv module takes only one character
        lines = (line.replace(COLONS, NO_DELIMITER) for line in lines)
        dialect = dialect._replace(delimiter=NO_DELIMITER)
    return csv.reader(
        lines,
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        escapechar="\\" if dialect.escape == "\\" else None,
        skipinitialspace=True,
        strict=strict,
    )


def split_rows(lines: list[str], dialect: Dialect, strict: bool) -> list[Row]:
    if dialect.delimiter == SPACES:
        cells = ([field.strip('"').strip() for field in re.findall(FIELD, line)] for line in lines)
        return [Row(found, at) for at, found in enumerate(cells) if found]
    reader = csv_reader(lines, dialect, strict)
    rows = []
    try:
        for place, fields in enumerate(reader):
            if any(found := [field.strip() for field in fields]):
                rows.append(Row(found, place))
    except csv.Error:
        if reader.line_num < len(lines):  # the last row may only have been cut short
            raise
    return rows


def parse_rows(lines: list[str], delimiter: str) -> tuple[Dialect, list[Row]]:
    """The rows, under the first way of quoting that the lines keep to."""
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    unquoted = [Dialect(delimiter, "", "")] if delimiter in RARE_IN_TEXT else []
    for dialect in (Dialect(delimiter), Dialect(delimiter, escape="\\"), *unquoted):
        try:
            return dialect, split_rows(lines, dialect, strict=True)
        except csv.Error:
            continue
    return Dialect(delimiter), split_rows(lines, Dialect(delimiter), strict=False)


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (width > 1, widths[width], width))


def names_all(row: Row, wanted: list[str]) -> bool:
    cells = set(map(fold, row.cells)) if wanted else set()
    return bool(wanted) and all(name in cells or cells.issuperset(map(fold, name.split(","))) for name in wanted)


def numeric_columns(body: list[list[str]], width: int) -> list[int]:
    def is_numeric(at: int) -> bool:
        cells = [row[at] for row in body[-50:] if at < len(row) and row[at].lower() not in NO_NUMBER]
        return sum(map(is_numeral, cells)) > 0.6 * len(cells)

    return list(filter(is_numeric, range(width)))


def recurring(cells: list[str], below: list[list[str]]) -> float:
    """The share of a row's cells that other rows have in the same column."""
    return sum(any(row[at : at + 1] == [cell] for row in below) for at, cell in enumerate(cells[:20])) / len(cells[:20])

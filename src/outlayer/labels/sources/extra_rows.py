"""Find the rows at either end of a table that look like data, but are none: units and totals."""

import re
from collections.abc import Sequence
from functools import partial

from outlayer.labels.notation import DASHES, NO_NUMBER, DecimalHint, is_numeral
from outlayer.labels.sources.queries import add_up, notation_parameters
from outlayer.labels.sources.rows import numeric_columns
from outlayer.labels.sources.table import SMALL_FILE, ExtraRow, Table
from outlayer.labels.sources.totals import Sample, Sum, find_totals

MOST_COLUMNS = 12  # that are added up
BRACKETED = re.compile(r"\([^,]*\)|\[[^,'\"]+\]")


def find_extra_rows(table: Table, target: Sequence[int], hint: DecimalHint) -> list[ExtraRow]:
    rows, width = table.ends, len(table.names)
    places = list(dict.fromkeys([*target[: MOST_COLUMNS // 2], *range(width)]))[:MOST_COLUMNS]
    units = rows[:1] if table.layout and table.layout.header and width > 1 and _starts_with_units(rows) else []
    totals = find_totals(rows, places, hint, partial(_add_up, table), eager=table.thorough and table.size < SMALL_FILE)
    return [
        ExtraRow(kind, {at: row[at] for at in [*target, *places]})
        for kind, found in (("units", units), ("total", totals))
        for row in found
    ]


def _starts_with_units(rows: list[list[str]]) -> bool:
    """Whether the first row has only words above numbers, words in brackets, and dashes."""
    if len(rows) < 3 or any(map(is_numeral, rows[0])):
        return False
    numeric = numeric_columns(rows[1:], len(rows[0]))

    def is_unit(at: int, cell: str) -> bool:
        if any(row[at] == cell for row in rows[1:]):
            return False
        return cell in DASHES or bool(BRACKETED.fullmatch(cell)) or (at in numeric and cell.lower() not in NO_NUMBER)

    return bool(numeric) and all(is_unit(at, cell) for at, cell in enumerate(rows[0]) if cell)


def _add_up(table: Table, columns: list[Sample]) -> list[Sum]:
    marks = [(table.cells[column.at], column.marks if column.values else None) for column in columns]
    parameters = {
        name: value
        for at, column in enumerate(columns)
        for name, value in notation_parameters(column.marks, at).items()
    }
    (sums,) = table.rows(lambda source: add_up(source, marks), **parameters)
    return [Sum(total or 0.0, cells) for total, cells in sums]

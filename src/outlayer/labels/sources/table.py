"""A file as DuckDB scans it. The SQL is built from positions and constants only."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from outlayer.labels.notation import is_numeral
from outlayer.labels.sources.database import Database, QueryError
from outlayer.labels.sources.layout import Layout

SMALL_FILE = 8_000_000  # bytes; below this, looking at every column costs no time that one would notice
PADDING = "chr(9) || chr(32) || chr(160)"


class ExtraRow(NamedTuple):
    """A row of totals or of units, which is not data."""

    kind: str
    cells: dict[int, str]  # by column; enough of them to recognise the row


class Origin(NamedTuple):
    """The file that a table came from, before any copy was made of it."""

    format: Literal["text", "workbook", "arff", "conll", "parquet", "json", "json-lines", "array"] = "text"
    encoding: str = "utf-8"
    gzipped: bool = False
    sheet: str = ""
    top: int = 0  # the empty rows of a sheet above its first cell, or the lines of an ARFF file above its data
    left: int = 0  # the empty columns before that cell
    single_quotes: bool = False  # an ARFF file may have either kind


@dataclass(slots=True)
class Table:
    database: Database
    names: list[str]
    cells: list[str]  # an expression for each column
    sources: list[str]  # FROM clauses, each more forgiving and slower than the last
    size: int  # bytes
    parameters: dict[str, object] = field(default_factory=dict)
    layout: Layout | None = None  # of a text file
    notes: list[str] = field(default_factory=list)
    ends: list[list[str]] = field(default_factory=list)  # the first and last rows of a text file
    before_next_source: Callable[[], None] = lambda: None
    thorough: bool = True  # whether to look at every column, which only a small file or a sign of odd rows is worth
    origin: Origin = field(default_factory=Origin)
    usual_target: tuple[str, ...] = ()  # for a format that keeps its labels in a known column

    def rows(self, query: Callable[[str], str], **parameters: object) -> list[tuple[Any, ...]]:
        """Run the query that `query` makes of a FROM clause."""
        while True:
            try:
                return self.database.rows(query(self.sources[0]), self.parameters | parameters)
            except QueryError as error:
                if len(self.sources) == 1 or error.is_encoding:
                    raise
            del self.sources[0]
            self.before_next_source()

    def skip_reason(self, target: int, extra_rows: list[ExtraRow]) -> str:
        """An expression that names what is wrong with a row, and is NULL for a good one."""
        if not self.layout:
            return "NULL"
        cells, width = self.cells, len(self.names)
        # The cheap first half of each test spares nearly every row the trimming.
        cases = [f"WHEN {cells[width]} <> '' AND trim({cells[width]}) <> '' THEN 'long'"]
        if watched := self._header_cells(self.layout, target):
            tests = [f"contains({cells[at]}, $name{at}) AND trim({cells[at]}) = $name{at}" for at in watched]
            cases.append(f"WHEN {' AND '.join(tests)} THEN 'header'")
        cases += (f"WHEN {self._is_row(extra, number)} THEN '{extra.kind}'" for number, extra in enumerate(extra_rows))
        if self.thorough:
            # Empty, or starting with a space or a control character.
            unlabelled = f"coalesce({cells[target]}, '') < '!'"
            cases.append(f"WHEN {unlabelled} AND trim(concat({', '.join(cells)})) IN ('', chr(26)) THEN 'blank'")
            if width > 2:
                cases.append(f"WHEN {cells[1]} IS NULL THEN 'title'")
        return f"CASE {' '.join(cases)} END"

    def _is_row(self, extra: ExtraRow, number: int) -> str:
        tests = []
        for at, text in extra.cells.items():
            self.parameters[name := f"extra{number}_{at}"] = text
            cell = f"coalesce({self.cells[at]}, '')"
            tests.append(f"contains({cell}, ${name}) AND trim({cell}, {PADDING}) = ${name}")
        return " AND ".join(tests)

    def _header_cells(self, layout: Layout, target: int) -> list[int]:
        """The few columns that tell a repeated header from data. A class may share its column's name."""
        header = layout.header or []
        named = [at for at, name in enumerate(header) if name]
        named.sort(key=lambda at: (is_numeral(header[at]), at != target))
        cells = (row[target] for row in layout.body[:20] if target < len(row))
        among_numbers = named[:1] == [target] and all(map(is_numeral, cells))
        enough = 1 if among_numbers else 2
        watched = named[: 8 if self.size < SMALL_FILE else enough]
        if not watched or is_numeral(header[watched[0]]):
            return []
        alike = sum(all(row[at : at + 1] == [header[at]] for at in watched) for row in layout.body)
        return watched if len(watched) > 1 or alike <= max(1, len(layout.body) / 50) else []

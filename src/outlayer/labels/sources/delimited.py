"""Open a CSV file, or one with any other delimiter, as a table that DuckDB can scan."""

from functools import partial
from pathlib import Path

from outlayer.errors import OutlayerError
from outlayer.labels.sources.database import Database
from outlayer.labels.sources.layout import Layout
from outlayer.labels.sources.quotes import find_open_quote, find_stray_quote
from outlayer.labels.sources.rows import FIELD, RARE_IN_TEXT, SPACES, split_rows
from outlayer.labels.sources.table import SMALL_FILE, Table
from outlayer.labels.sources.text import LONGEST_ROW, compression, is_whole, open_text, read_tail
from outlayer.labels.wording import quoted

END_ROWS = 200  # from each end of a file, to show what an ordinary row is like


def delimited_table(database: Database, path: Path, head: list[str], layout: Layout) -> Table:
    dialect, size = layout.dialect, path.stat().st_size
    parameters: dict[str, object] = {f"name{at}": name for at, name in enumerate(layout.header or ())}
    parameters |= {"delimiter": dialect.delimiter, "quote": dialect.quote, "escape": dialect.escape, "field": FIELD}
    cells, sources = _sql(path, layout)
    tail = [] if is_whole(head) else read_tail(path)
    table = Table(database, layout.names, cells, sources, size, parameters, layout, ends=_ends(layout, tail))
    table.notes = [f"Skipped the title {quoted(layout.title, 2)}."] if layout.title else []
    table.thorough = size < SMALL_FILE or _shows_odd_rows(head[layout.skip :] + tail, layout)
    table.before_next_source = partial(_check_quotes, table, path, head, layout)
    return table


def _sql(path: Path, layout: Layout) -> tuple[list[str], list[str]]:
    """An expression for each column, with an extra one that shows rows that are too long, and the FROM clauses."""
    width = len(layout.names)

    def read(width: int, options: str) -> str:
        types = ", ".join(f"c{at}: 'VARCHAR'" for at in range(width))
        # No text is NULL, so that NULL means that the row was too short.
        return (
            f"read_csv($path, auto_detect = false, header = false, skip = {layout.skip}, columns = {{{types}}}, "
            f"compression = '{compression(path)}', hive_partitioning = false, max_line_size = {LONGEST_ROW}, "
            f"nullstr = chr(1), {options})"
        )

    if layout.dialect.delimiter == SPACES:
        lines = read(1, "delim = chr(31), quote = '', escape = '', strict_mode = false")
        cells = [f"""trim(fields[{at + 1}], '"')""" for at in range(width + 1)]
        return cells, [f"(SELECT regexp_extract_all(c0, $field) AS fields FROM {lines})"]
    # The first takes rows of any length, the second line breaks in quotes, the third both and mixed line ends.
    quoting = "delim = $delimiter, quote = $quote, escape = $escape"
    return [f"c{at}" for at in range(width + 1)], [
        read(width + 1, f"{quoting}, null_padding = true"),
        f"(SELECT *, '' AS c{width} FROM {read(width, quoting)})",
        read(width + 1, f"{quoting}, null_padding = true, parallel = false, strict_mode = false"),
    ]


def _check_quotes(table: Table, path: Path, head: list[str], layout: Layout) -> None:
    """The more forgiving reads would let a quotation mark swallow the rows below it."""
    if not table.parameters["quote"]:
        return
    with open_text(path) as file:
        if len(table.sources) == 1:
            line = find_open_quote(file, layout.dialect)
        else:
            # If the first rows have proper line breaks in quotes, the file's writer knew how to quote.
            breaks = any("\n" in cell for row in layout.body for cell in row)
            line = find_stray_quote(head if breaks else file, layout)
    if not line:
        return
    if layout.dialect.delimiter not in RARE_IN_TEXT:
        raise OutlayerError(
            f'has a quotation mark on line {line} that does not enclose a cell. Inside quotes, write it as "".'
        )
    table.parameters.update(quote="", escape="")
    table.notes.append(
        f"Quotation marks are read as text, since the one on line {line} encloses no cell. With pandas, pass quoting=3."
    )


def _ends(layout: Layout, tail: list[str]) -> list[list[str]]:
    """The first rows and the last, at the table's width."""
    # A line at a time, because the tail may start inside quotes.
    last = [row.cells for line in tail[-END_ROWS:] for row in split_rows([line], layout.dialect, strict=False)]
    rows, width = layout.body[:END_ROWS] + (last or layout.body[END_ROWS:][-END_ROWS:]), len(layout.names)
    return [(row + [""] * width)[:width] for row in rows if row != layout.header and not any(row[width:])]


def _shows_odd_rows(lines: list[str], layout: Layout) -> bool:
    """Whether there are rows that may be no data: empty ones or titles."""
    delimiter, width = layout.dialect.delimiter, len(layout.names)
    return any(
        not line.strip(f'{delimiter} "\x1a') or (width > 2 and delimiter not in line)
        for line in filter(None, (line.rstrip("\r\n") for line in lines))
    )

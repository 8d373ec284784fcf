"""Find the mark that separates the cells of a table."""

import re

from outlayer.labels.notation import is_numeral
from outlayer.labels.sources.rows import (
    COLONS,
    NO_DELIMITER,
    SPACES,
    Row,
    names_all,
    numeric_columns,
    parse_rows,
    recurring,
    usual_width,
)

SPLIT_BY_COLONS = re.compile(r"\w+::.*::")  # in every row, which names such as std::map are not
ALIGNED_NUMBERS = re.compile(r"[0-9.]  +-?[0-9.]+  +-?[0-9]")


def find_delimiter(lines: list[str], wanted: list[str]) -> str:
    """The mark that splits the most rows alike. Tabs and semicolons win ties, since decimal commas make those."""
    if all(SPLIT_BY_COLONS.match(line) for line in lines if line.strip()):
        return COLONS
    best, most = NO_DELIMITER, 0.0
    for delimiter in ("\t", ";", "|", ",", SPACES):
        if delimiter == SPACES and most > 0.5 and best != "\t":  # tabs too may only be there to align
            continue
        if delimiter != SPACES and not any(delimiter in line for line in lines):
            continue
        if delimiter == "\t" and all(map(ALIGNED_NUMBERS.search, lines[1:10])) and len(lines) > 1:
            continue
        rows = parse_rows(lines, delimiter)[1]
        if not rows or (width := usual_width(rows)) == 1 or _is_one_column(rows, width, delimiter, wanted):
            continue
        score = _share_of_width(rows, width)
        score += len(rows[0].cells) >= width and names_all(rows[0], wanted)
        if score > most:
            best, most = delimiter, score
    return best


def _is_one_column(rows: list[Row], width: int, delimiter: str, wanted: list[str]) -> bool:
    """Whether the mark is part of the values: of tag lists, names, or numbers with a decimal comma."""
    titles = next(at for at, row in enumerate(rows) if len(row.cells) > 1)
    split = rows[titles:]
    if any(names_all(row, wanted) for row in rows[:titles]):
        return True
    if names_all(split[0], wanted) and len(split[0].cells) >= width - 1:
        return False
    alike = _share_of_width(split, width)
    below = [row.cells for row in split[1:]]
    if titles == 1 and width == 2 and delimiter in ", " and recurring(split[0].cells, below) == 1:
        return True
    if delimiter == SPACES:
        return alike < 0.9 or not (_lists_files(below) or numeric_columns(below, width))
    if titles:
        return alike < 0.8 or (width == 2 and delimiter == "," and all(map(_is_decimal_comma, split)))
    return _share_of_width(split, 1) > 0.3


def _share_of_width(rows: list[Row], width: int) -> float:
    return sum(len(row.cells) == width for row in rows) / len(rows)


def _lists_files(rows: list[list[str]]) -> bool:
    """Whether each row has a name of its own first, and one of a few labels last."""
    return len({cells[0] for cells in rows}) == len(rows) > 2 * len({cells[-1] for cells in rows})


def _is_decimal_comma(row: Row) -> bool:
    return is_numeral(",".join(row.cells)) and "." not in row.cells[0]

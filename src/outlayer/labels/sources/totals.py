"""Find the rows that sum or average the others. Their captions differ by language, so their arithmetic decides.

A real label can equal the mean of the others, so a match counts only if a real row would hardly make it by chance.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from outlayer.labels.notation import NO_NUMBER, DecimalHint, Marks, find_marks, is_numeral

CAPTIONS = frozenset({"total", "totals", "total:", "grand total", "sum"})
LONGEST_FOOTER = 6  # rows, such as a sum, a mean, a count, a median, a minimum and a maximum
CHANCE = 0.001  # that a real row matches so well; below it, a row is taken for totals
COMMON = 0.05  # a value that this share of the rows have proves nothing
OUTLIER = 0.2  # of the values that no other row has, the share that are unusual for their column too
EPSILON = 1e-9
DIGITS = re.compile(r"\d+")

Cells = list[str]


class Sum(NamedTuple):
    total: float
    cells: int  # that hold a number, or in a column of words, that hold anything


class Clue(NamedTuple):
    """What one cell says about its row."""

    adds_up: bool = False
    vote: int = 0  # 1 for a row of totals, -1 for a real one
    chance: float = 1.0  # that a real row has such a cell


@dataclass(frozen=True)
class Sample:
    """What one column holds in ordinary rows."""

    at: int
    texts: Counter[str]
    marks: Marks

    @classmethod
    def of(cls, at: int, rows: list[Cells], hint: DecimalHint) -> Sample:
        texts = Counter(row[at] for row in rows)
        return cls(at, texts, find_marks(texts, hint))

    @cached_property
    def values(self) -> Counter[float]:
        """Empty for a column of words."""
        values: Counter[float] = Counter()
        for text, value in self.marks.parse(self.texts).items():
            values[value] += self.texts[text]
        written = sum(rows for text, rows in self.texts.items() if text.lower() not in NO_NUMBER)
        return values if values.total() > written / 2 else Counter()

    @cached_property
    def step(self) -> float:
        return min(map(_last_place, self.values), default=1.0)

    def number(self, cell: str) -> float | None:
        """A total may be the only number that is large enough to show the thousands mark."""
        return (self.marks.parse([cell]) or find_marks([cell]).parse([cell])).get(cell)

    def is_caption(self, cell: str) -> bool:
        """Whether it is a word where the other rows have numbers, dates or ids."""
        if cell in self.texts or cell.lower() in NO_NUMBER or _has_digit(cell):
            return False
        return cell.lower() in CAPTIONS or all(_has_digit(text) for text in self.texts if text.lower() not in NO_NUMBER)

    def is_familiar(self, cell: str) -> bool:
        """Whether other rows have this word, perhaps with another number in it."""
        return cell.lower() not in NO_NUMBER and DIGITS.sub("0", cell) in {DIGITS.sub("0", text) for text in self.texts}

    def is_unusual(self, cell: str) -> bool:
        """Whether no ordinary row has anything like it."""
        if cell in self.texts:
            return False
        value = self.number(cell)
        if value is None:
            return not cell or self.is_caption(cell) or len(self.texts) <= self.texts.total() / 5
        if not self.values:
            return True
        low, high = min(self.values), max(self.values)
        return max(low - value, value - high) > (high - low) / 2 or _last_place(value) < self.step


def find_totals(
    rows: list[Cells],
    places: Sequence[int],
    hint: DecimalHint,
    add_up: Callable[[list[Sample]], list[Sum]],
    eager: bool,
) -> list[Cells]:
    """`rows` come from both ends of the table, and `places` are the columns to look at, the target first.

    `add_up` reads the whole file. Unless `eager`, it is called only if the first or the last row stands out.
    """
    rows = [row for row in rows if any(is_numeral(row[at]) for at in places)]  # a footnote may follow the totals
    if len(rows) < 3:
        return []
    footers = [rows[-size:] for size in range(1, min(LONGEST_FOOTER, len(rows) // 3) + 1)]
    ordinary = rows[1 if len(rows) > 4 else 0 : -len(footers)]
    columns = [Sample.of(at, ordinary, hint) for at in places]
    if not eager and not any(column.is_unusual(row[column.at]) for row in (rows[0], rows[-1]) for column in columns):
        return []
    sums = add_up(columns)
    for block in [*footers, rows[:1]]:
        rest = [_without(block, column, whole) for column, whole in zip(columns, sums, strict=True)]
        others = [row for row in block if not _is_total(row, columns, rest)]
        if len(others) < len(block) and all(_has_caption(row, columns) for row in others):
            return block
    return rows[-1:] if _is_stale_total(rows[-1], columns[0]) else []


def _without(block: list[Cells], column: Sample, whole: Sum) -> Sum:
    cells = [row[column.at] for row in block if row[column.at]]
    if not column.values:
        return Sum(0, whole.cells - len(cells))
    counted = column.marks.parse(cells)
    values = [counted[cell] for cell in cells if cell in counted]
    return Sum(whole.total - sum(values), whole.cells - len(values))


def _is_total(row: Cells, columns: list[Sample], sums: list[Sum]) -> bool:
    clues = [_clue(row[column.at], column, rest) for column, rest in zip(columns, sums, strict=True)]
    return (
        any(clue.adds_up for clue in clues)
        and sum(clue.vote for clue in clues) > 0
        and math.prod(clue.chance for clue in clues) <= CHANCE
    )


def _clue(cell: str, column: Sample, rest: Sum) -> Clue:
    unusual, value = column.is_unusual(cell), column.number(cell)
    unseen = 1 / (column.texts.total() + 1)
    if value is None and unusual:
        return Clue(vote=1, chance=CHANCE if column.is_caption(cell) else unseen)
    if value is None:
        return Clue(vote=-1 if column.is_familiar(cell) else 0)
    slack = _rounding_error(value, column, rest, unusual)
    if slack is None:
        return Clue(vote=-1)
    chance = _chance_of(value, slack, column)
    if chance >= COMMON and value in column.values:
        return Clue(adds_up=math.isclose(value * rest.cells, rest.total))
    return Clue(adds_up=True, vote=1, chance=chance * (OUTLIER * unseen if unusual else 1))


def _rounding_error(value: float, column: Sample, rest: Sum, unusual: bool) -> float | None:
    """How far rounding could move the value, if it is the column's count, sum or mean."""
    is_row_id = column.step == 1 and set(column.values.values()) == {1}  # whose last one is the count
    if unusual and value == rest.cells and not is_row_id:
        return 0.5
    if not column.values or rest.cells < 2:
        return None
    rounding = min(column.step, _last_place(value)) / 2 + EPSILON * abs(value)
    # A spreadsheet adds the numbers up before it rounds them for display.
    drift = min(column.step * math.sqrt(rest.cells), abs(value) / 1000)
    for expected, slack in ((rest.total / rest.cells, rounding), (rest.total, rounding + drift)):
        if abs(value - expected) <= slack:
            return slack
    return None


def _chance_of(value: float, slack: float, column: Sample) -> float:
    """The chance that a real row has a number so close to this one."""
    reached = [value, *(column.values or [0])]
    span = max(max(reached) - min(reached), 2 * slack)
    return max(2 * slack / span, column.values[value] / column.texts.total())


def _has_caption(row: Cells, columns: list[Sample]) -> bool:
    """Enough for a row beside a proven one, such as the median."""
    return any(column.is_unusual(row[column.at]) and not is_numeral(row[column.at]) for column in columns)


def _is_stale_total(row: Cells, target: Sample) -> bool:
    """A row called Total that no longer adds up, as after rows were deleted. A firm of that name has a usual label."""
    return row[0].lower() in CAPTIONS and target.at > 0 and target.is_unusual(row[target.at])


def _has_digit(text: str) -> bool:
    return DIGITS.search(text) is not None


def _last_place(value: float) -> float:
    """0.01 for 2.25, and 1 for any whole number."""
    return 1.0 if value.is_integer() else 10.0 ** int(Decimal(repr(value)).as_tuple().exponent)

"""Labels boiled down to counts, in memory that does not grow with the number of rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from outlayer.labels.notation import Leaning, Marks

MOST_DISTINCT = 200_000
SUM_TOLERANCE = 0.011  # probabilities are often saved with two decimals

Filled = Literal["none", "some", "all"]
Sum = Literal["zero", "one", "usual", "other"]  # "usual": the whole number that a sample of rows sums to


class Bin(NamedTuple):
    """One number, or neighbouring ones that were too many to count apart."""

    low: float
    high: float
    rows: int
    total: float
    whole: bool

    @classmethod
    def of(cls, value: float, rows: int) -> Bin:
        return cls(value, value, rows, value * rows, value.is_integer())


@dataclass(slots=True)
class Column:
    name: str
    texts: Counter[str] = field(default_factory=Counter)  # without outer spaces
    bins: list[Bin] = field(default_factory=list)  # numbers that are parsed already, and are not in `texts`
    marks: Marks | None = None  # that the bins were parsed with
    separator: str | None = None  # set if the tag lists were too varied to count whole
    tags: Counter[str] = field(default_factory=Counter)  # then their tags are here, and only markers in `texts`
    lists: int = 0  # and this is how many there were

    @property
    def rows(self) -> int:
        return self.texts.total() + sum(found.rows for found in self.bins) + self.lists


@dataclass(slots=True)
class Tally:
    columns: list[Column]
    row_kinds: Counter[tuple[Filled, Sum]] = field(default_factory=Counter)  # only for several columns
    notes: list[str] = field(default_factory=list)
    leaning: Leaning = "points"
    packed: bool = False
    skipped: tuple[str, ...] = ()  # the kinds of row that were no data

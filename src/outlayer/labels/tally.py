"""Labels reduced to counts, in memory that does not grow with the number of rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from outlayer.labels.notation import DecimalHint, Marks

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
    tags: Counter[str] = field(default_factory=Counter)  # with a separator, the count of each tag
    lists: int = 0  # with a separator, the number of lists; `texts` then holds only missing markers
    is_sequence: bool = False  # the lists have a tag for each token, and `tags` counts the tokens

    @property
    def rows(self) -> int:
        return self.texts.total() + sum(found.rows for found in self.bins) + self.lists

    def holds(self, text: str, marks: Marks) -> bool:
        """Whether some row has this text, or the same number."""
        value = marks.parse([text]).get(text)
        numbers = {*marks.parse(self.texts).values(), *(found.low for found in self.bins)}
        return text in self.texts or value in numbers


@dataclass(slots=True)
class Tally:
    columns: list[Column]
    row_kinds: Counter[tuple[Filled, Sum]] = field(default_factory=Counter)  # only for several columns
    notes: list[str] = field(default_factory=list)
    hint: DecimalHint = "points"
    packed: bool = False
    skipped: tuple[str, ...] = ()  # the kinds of row that were no data
    extra_rows: list[tuple[str, ...]] = field(default_factory=list)  # the target's cells in rows of totals or units

    @property
    def texts(self) -> list[str]:
        return [text for column in self.columns for text in column.texts]

"""Arrays that the code spells out as lists."""

from outlayer.analyser.engine import (
    ABSENT,
    DEAD,
    Call,
    Choice,
    List,
    Offset,
    Run,
    Site,
    Stream,
    Unknown,
    Value,
    leaves,
    unknown,
)
from outlayer.analyser.libraries.core.arrays import Array, are_whole, class_ids
from outlayer.analyser.libraries.core.idioms import has_origin
from outlayer.records import Encoding

_LARGEST_EXACT = 2**53  # in a float
_MOST_VALUES_OF_ONE_EXAMPLE = 3


class Range(Stream):
    """A known range that is too long to unroll."""

    def __init__(self, numbers: range) -> None:
        super().__init__(unknown("loop"))
        self.numbers = numbers


def counting(site: Site, numbers: range) -> Array:
    low, high = sorted((numbers[0], numbers[-1]))
    return class_ids(None, site).copy(low=low, high=high, sorted=True, fills_range=abs(numbers.step) == 1)


def as_array(run: Run, site: Site, value: Value) -> Array:
    value = run.definite(value)
    if isinstance(value, List):
        value = literal_array(site, value)
    return value if isinstance(value, Array) else Array(raw=has_origin(value, "undefined"))


def array_argument(call: Call, position: int, *keywords: str) -> Array:
    return as_array(call.run, call.site, call.raw(position, *keywords))


def literal_array(site: Site, items: List) -> Value:
    """An array of labels, of numbers, or of rows of numbers."""
    if not items.values:
        return Unknown()
    first = items.values[0]
    if isinstance(first, Array) and first.encoding and all(map(first.is_like, items.values)):
        return _batch_of(first, items)
    values = [leaf for value in items.values for _, leaf in leaves(value, {}) if leaf not in (ABSENT, DEAD)]
    if values and all(isinstance(value, str) for value in values):
        return Array(shape=(None,), is_text=True, site=site)
    if values and all(map(_is_loop_index, values)):
        return class_ids(None, site)
    rows = _rows_of_numbers(values)
    return _array_of_numbers(site, items, rows, not isinstance(values[0], List)) if rows else Unknown()


def _array_of_numbers(site: Site, items: List, rows: list[list[float]], is_flat: bool) -> Array:
    numbers = [number for row in rows for number in row]
    array = Array(whole=are_whole(*numbers), site=site, sorted=True)
    if not any(isinstance(value, Choice) for value in items.values):  # a branch may never be taken
        array.low, array.high = min(numbers), max(numbers)
    are_few_and_distinct = len(set(numbers)) == len(numbers) <= _MOST_VALUES_OF_ONE_EXAMPLE
    if len(rows) == 1 or (is_flat and are_few_and_distinct and not array.whole):
        return array  # one example, so its axes mean something else
    return array.copy(shape=(None,) if is_flat else (None, len(rows[0])), encoding=_encoding(rows, numbers))


def _batch_of(label: Array, items: List) -> Value:
    """Single labels, gathered into a batch. A loop may have left some classes out."""
    if items.exact and len(items.values) == 1 and label.is_flat:
        may_be_one_row = label.rank == 1 and label.task is None
        return label.copy(shape=None, encoding=None, classes=None) if may_be_one_row else label.loosely()
    return label.loosely().subset() if label.encoding == "one-hot" else Unknown()


def _is_loop_index(value: Value) -> bool:
    """Whether it counts up to a length, as `range` and `enumerate` do. A loop's other values may be arrays."""
    return isinstance(value, Offset) and value.origin == "loop" and value.base.origin != "loop"


def _rows_of_numbers(values: list[Value]) -> list[list[float]] | None:
    """None unless all are known, and as long as each other."""
    rows = []
    for value in values:
        cells = value.values if isinstance(value, List) and value.exact else [value]
        numbers = [cell for cell in cells if isinstance(cell, int | float) and abs(cell) < _LARGEST_EXACT]
        if not numbers or len(numbers) < len(cells):
            return None
        rows.append(numbers)
    return rows if len(set(map(len, rows))) == 1 else None


def _encoding(rows: list[list[float]], numbers: list[float]) -> Encoding | None:
    if len(rows[0]) > 1 and set(numbers) == {0, 1}:
        return "one-hot" if all(row.count(1) == 1 for row in rows) else None
    return "ids" if are_whole(*numbers) else "values"

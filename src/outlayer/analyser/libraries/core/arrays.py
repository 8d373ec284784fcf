"""Labels and other data, as far as the code shows them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from types import EllipsisType
from typing import Any

from outlayer.analyser.engine import (
    Abstract,
    Call,
    List,
    Run,
    Site,
    Slice,
    Unknown,
    Value,
    as_int,
    as_number,
    canonical,
    map_leaves,
    span_of,
)
from outlayer.analyser.libraries.core.idioms import has_origin, index_parts, is_whole_slice, tuple_of
from outlayer.records import Encoding, Target

# It starts with None for one axis of examples, or with `...` if only the axes after that are sure.
Shape = tuple[int | EllipsisType | None, ...]

ARRAY_METHODS: dict[str, Callable[[Array, Call], Value]] = {}
ARRAY_OPERATORS: dict[str, Callable[[Array, Site, str, float, bool], Array]] = {}  # with a number
ARRAY_COMBINATIONS: dict[str, Callable[[Array, Site, str, Value], Array]] = {}  # with an array or an unknown
_SAME_VALUES = frozenset(
    "cuda cpu float double half contiguous clone detach copy numpy to_numpy toarray todense type_as "
    "as_matrix requires_grad_ identity convert_to_tensor as_tensor stop_gradient dropna sample".split()
)
_WRITING = ("fill", "put", "sort", "resize", "update", "itemset")
INDEXERS = ("iloc", "loc", "at", "iat", "ix")


@dataclass(eq=False, repr=False, kw_only=True)
class Array(Abstract):
    """The first axis is always the examples', even after a loop has taken one of them."""

    is_data = True

    shape: Shape | None = None
    encoding: Encoding | None = None
    low: float | None = None
    high: float | None = None
    whole: bool | None = None
    classes: int | None = None
    task: str | None = None
    site: Site | None = None
    sorted: bool = False  # by class, so a slice may lack some
    raw: bool = False  # as a data file holds it
    is_permutation: bool = False  # as an index, it picks every row
    fills_range: bool = False  # evenly or at random, so as an index it picks rows whatever their class
    is_text: bool = False
    binarized: bool = False  # one column if there are two classes, and otherwise one-hot rows
    likely: bool = False  # the code allows for its whole range, but the data may not reach the ends
    count: int | None = None  # of its values, if it is flat and the code spells them out
    base: Array | None = None  # the array that it is a part of, which a write to it changes too
    views: list[Array] = field(default_factory=list)  # and its own parts, which a write to it changes

    def copy(self, **changes: Any) -> Array:
        changed = object.__new__(type(self))
        changed.__dict__ = (
            self.__dict__ | {"base": None, "views": [], "count": None if changes else self.count} | changes
        )
        if changed.base:
            changed.base.views.append(changed)
        return changed

    def subset(self) -> Array:
        """Some of the rows: their form is the same, but not their range."""
        return self.copy(low=None, high=None, classes=None, task=None, is_permutation=False, fills_range=False)

    def loosely(self) -> Array:
        """The same values, perhaps with an axis more or less at the front."""
        return self.copy(shape=self.shape and (..., *self.shape[1:]))

    def stacked(self) -> Array:
        """What one example gave, as a batch holds it. Unless it is a row of a larger array, it gains an axis."""
        if not self.rank or self.shape is None:
            return self
        form = self.encoding if self.rank > 1 or self.encoding == "values" else None
        return self.copy(shape=(None, *self.shape), encoding=form, classes=None, task=None)

    def masked(self) -> Array:
        """As a loss that is weighted by example sees it: a negative label may only mark the rows that get no weight."""
        return self.subset() if (self.low or 0) < 0 and self.whole else self

    def followed_by(self, other: Array) -> Array | None:
        """The rows of both, if they are of one form."""
        if self.is_like(other):
            return self.copy() if self.shape == other.shape else self.loosely()
        ends = [end for end in (self.low, self.high, other.low, other.high) if end is not None]
        if len(ends) < 4 or not (self.whole and other.whole) or self.encoding != other.encoding:
            return None
        return Array(low=min(ends), high=max(ends), whole=True, site=self.site, sorted=True)

    def is_like(self, other: Value) -> bool:
        ours = (self.width, self.encoding, self.low, self.high)
        return isinstance(other, Array) and ours == (other.width, other.encoding, other.low, other.high)

    def forget(self) -> None:
        base, views = self.base, self.views
        self._become(Array(shape=self.shape))
        for view in views:
            view.base = None
            view.forget()
        if base:
            base.views = []  # its other parts are mostly other rows or columns
            base.forget()

    @property
    def rank(self) -> int | None:
        return len(self.shape) if self.shape and self.shape[0] is None else None

    @property
    def is_flat(self) -> bool:
        return self.shape in ((None,), (...,))

    @property
    def width(self) -> int | None:
        if not self.shape or (len(self.shape) > 2 and self.shape[-1] == 1):  # Keras drops such an axis
            return None
        return 1 if len(self.shape) == 1 else as_int(self.shape[-1])

    def target(self) -> Target:
        finite = self.low is not None and self.high is not None and math.isfinite(self.high - self.low)
        return Target(
            task=self.task,
            classes=self.classes,
            encoding=self.encoding,
            width=self.width,
            low=self.low if finite else None,
            high=self.high if finite else None,
            whole=self.whole,
            likely=self.likely,
            rank=self.rank,
            binarized=self.binarized,
            dtype="string" if self.is_text else None,
            span=span_of(self.site) if self.site else None,
        )

    def one_hot(self, site: Site, depth: Value) -> Array:
        width = as_int(depth)
        if self.encoding in ("one-hot", "multi-hot", "soft"):
            gains_axis = self.encoding == "one-hot" and width
            return Array(shape=(*self.shape, width), site=site) if self.shape and gains_axis else Array()
        if depth in (None, -1) and self.high is not None and math.isfinite(self.high):
            width = int(self.high) + 1
        rows = zeros_and_ones((None if self.shape == (None,) else ..., width), "one-hot", site)
        rows.likely = self.likely and as_int(depth) is None
        if self.task in ("binary", "multiclass") and width == self.classes:
            return rows.copy(classes=width, task="multiclass")
        return rows

    def without_a_column(self) -> Array | None:
        """One-hot rows less the column of an unused id. Of two columns, what is left would be class ids."""
        if self.shape is None or self.encoding != "one-hot" or (width := self.width or 0) <= 2:
            return None
        return self.copy(shape=(*self.shape[:-1], width - 1), classes=None, task=None)

    def attribute(self, run: Run, name: str) -> Value:
        if name in ("values", "data", *INDEXERS) or (self.raw and name == "cat"):
            return self
        if name == "shape" and self.shape:
            sizes = [Unknown(), *(size or Unknown() for size in self.shape[1:])]
            return List(run, sizes, is_tuple=True) if self.rank else List(run, [Unknown(), sizes[-1]], exact=False)
        if name == "T" and self.width == 1:
            return self if self.is_flat else tuple_of(run, self.copy(shape=self.shape and self.shape[:1], base=self))
        return class_ids(None, run.site) if self.raw and name == "codes" else super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        self.forget()
        self.shape = None

    def item(self, run: Run, index: Value) -> Value:
        index = run.definite(index)
        rows, *other_axes = index_parts(index) or [index]
        rows = Slice(None, None, None) if rows is ... and other_axes else rows
        part = self._across(other_axes)
        picked = part._rows(rows) if part else None
        if picked is None:
            return Array(raw=True, base=self) if self.raw else Unknown()
        return picked.copy(base=self)

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        self.forget()
        if isinstance(index, str) or (self.is_flat and as_number(value) is None):
            self.shape = None  # a table may gain a column, and a list may now hold rows
        return self

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        is_known = self.encoding or self.low is not None
        return ([self.loosely().copy(base=self)], False) if is_known else super().elements(run)

    def invoke(self, name: str, call: Call) -> Value:
        if name in _SAME_VALUES:
            return self.copy()
        if name.endswith("_") or name in _WRITING or call.keywords.get("inplace", False) is not False:
            self.forget()
        elif name in ARRAY_METHODS:
            return ARRAY_METHODS[name](self, call)
        return Unknown()

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        number = as_number(other)
        if operator in ("==", "<", ">"):
            is_binary = self.width == 1 and (number is not None or isinstance(other, str))
            return zeros_and_ones(self.shape, "ids", run.site) if self.shape and is_binary else Array()
        symbol = operator.removesuffix("=")
        if number is not None:
            handler = ARRAY_OPERATORS.get(symbol)
            result = handler(self, run.site, symbol, number, reflected) if handler else Array(shape=self.shape)
        elif isinstance(other, Array | Unknown | bool):
            combine = None if reflected else ARRAY_COMBINATIONS.get(symbol)
            result = combine(self, run.site, symbol, other) if combine else Array()
        else:
            return NotImplemented
        if symbol == operator:
            return result
        self.forget()
        # Under a condition only the variable takes the result, as the other paths still see this array.
        return result if run.conditions else self._become(result)

    def truth(self, run: Run) -> Value:
        return Unknown()

    def _become(self, other: Array) -> Array:
        self.__dict__ |= other.__dict__
        return self

    def _across(self, axes: list[Value]) -> Array | None:
        """What a subscript leaves of each example."""
        if len(axes) < len(self.shape or [...]) and all(map(is_whole_slice, axes)):
            return self
        match self.shape, axes:
            case (examples,), [axis] if axis is None or canonical(axis).endswith(".newaxis"):
                return self.copy(shape=(examples, 1))
            case (None, 1), [0 | -1]:
                return self.copy(shape=(None,))
            case _, [Slice(start=1, stop=None, step=None)] if self.rank == 2:
                return self.without_a_column()
        return None

    def _slice(self, rows: Slice) -> Array:
        if self.shape and not (self.rank or self.is_flat or rows.is_whole or self.encoding == "one-hot"):
            return self.copy(shape=None).subset()  # it may be one row already, of which this takes some columns
        every_row = rows.is_whole or has_origin(rows.start, "loop") or has_origin(rows.stop, "loop")
        return self.subset() if self.sorted and not every_row else self

    def _rows(self, rows: Value) -> Array | None:
        if isinstance(rows, Slice):
            return self._slice(rows)
        if isinstance(rows, Array) and (rows.is_permutation or (rows.fills_range and not self.sorted)):
            return (self if rows.is_permutation or rows.is_flat else self.loosely()).copy(sorted=False)
        if isinstance(rows, Unknown) and rows.origin == "loop" and not rows.is_element:
            return self.loosely().copy(sorted=False)
        may_be_a_table = isinstance(rows, Array) and rows.width != 1  # of row numbers, which gives windows
        keeps_form = self.encoding == "one-hot" or (self.width == 1 and not self.raw and not may_be_a_table)
        if isinstance(rows, Abstract) and keeps_form:
            return self.loosely().subset()
        return None


def are_whole(*numbers: float) -> bool:
    return all(number % 1 == 0 for number in numbers)


def zeros_and_ones(shape: Shape, encoding: Encoding, site: Site) -> Array:
    return Array(shape=shape, encoding=encoding, low=0, high=1, whole=True, site=site)


def class_ids(classes: int | None, site: Site) -> Array:
    ids = Array(shape=(None,), encoding="ids", whole=True, site=site)
    if not classes:
        return ids
    return ids.copy(low=0, high=classes - 1, classes=classes, task="binary" if classes == 2 else "multiclass")


def each_array(run: Run, example: Value, change: Callable[[Array], Array]) -> Value:
    """An example with each of its arrays changed."""

    def changed(part: Value) -> Value:
        if isinstance(part, List):
            return List(run, [each_array(run, value, change) for value in part.values], part.exact, part.is_tuple)
        return change(part) if isinstance(part, Array) else part

    return map_leaves(example, changed)

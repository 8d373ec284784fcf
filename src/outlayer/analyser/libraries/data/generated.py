"""Data that the code generates, such as `y = 3 * x**2 + noise`.

Each array carries a sample of its values, and arithmetic is done on those. So `x - x` is 0, which ranges alone cannot
tell. The samples are seeded, so a program always gets the same ones.
"""

import math
import operator
import random
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from outlayer.analyser.engine import Run, Site, Value, as_int
from outlayer.analyser.libraries.core.arrays import Array, Shape
from outlayer.analyser.libraries.core.idioms import index_parts, is_whole_slice

type Sample = Callable[[int], Sequence[float]]  # the values in a column, worked out when they are needed

POINTS = 60
_TAIL = 3  # points at each end that real data may not reach
_MOST_COLUMNS = 32
OPERATORS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": math.pow,
}


class Generated(Array):
    sample: Sample | None = None

    def copy(self, **changes: Any) -> Array:
        """Other rows, or rows in another order, no longer line up with the arrays that they were made from."""
        return super().copy(**({"sample": None} if changes else {}) | changes)

    def forget(self) -> None:
        self.sample = None
        super().forget()

    def item(self, run: Run, index: Value) -> Value:
        sample, parts = self.sample, index_parts(run.definite(index))
        column = as_int(parts[1]) if len(parts) == 2 and is_whole_slice(parts[0]) else None
        if sample and column is not None and self.rank == 2 and (width := self.width):
            return self.copy(shape=(None,), base=self, sample=lambda _: sample(column % width))
        picked = super().item(run, index)
        is_column = self.is_flat and len(parts) == 2 and is_whole_slice(parts[0])  # as in `x[:, None]`
        return with_sample(picked, sample) if is_column and isinstance(picked, Array) else picked


def sample_of(array: Array) -> Sample | None:
    return array.sample if isinstance(array, Generated) else None


def with_sample(array: Array, sample: Sample | None) -> Array:
    """For an array that was just made."""
    if sample and type(array) in (Array, Generated):
        array.__class__ = Generated
        vars(array)["sample"] = sample
    return array


def drawn(run: Run, draw: Callable[[random.Random], float]) -> Sample:
    """Independent of every other sample."""
    seed = run.steps  # no two calls share one

    @cache
    def sample(column: int) -> Sequence[float]:
        source = random.Random(f"{seed} {column}")
        return [draw(source) for _ in range(POINTS)]

    return sample


def computed(function: Callable[..., float], shape: Shape | None, site: Site, *samples: Sample) -> Array:
    """The function of each element of these samples, with the range that it is sure to reach."""
    width = Array(shape=shape).width or 1
    try:
        columns = [
            list(map(function, *(each(at) for each in samples), strict=True)) for at in range(min(width, _MOST_COLUMNS))
        ]
    except ArithmeticError, ValueError:
        return Array(shape=shape)
    ordered = sorted(columns[0])
    low, high = round(ordered[_TAIL], 2), round(ordered[-1 - _TAIL], 2)
    result = Array(shape=shape, encoding="values", low=low, high=high, site=site, sorted=True)
    return with_sample(result, lambda at: columns[at % len(columns)])


def summed(array: Array, site: Site, shape: Shape, is_mean: bool) -> Array | None:
    """The sum or the mean of each row."""
    sample, width = sample_of(array), array.width
    if not (sample and width and width <= _MOST_COLUMNS and array.rank == 2):
        return None
    totals = [sum(row) / (width if is_mean else 1) for row in zip(*map(sample, range(width)), strict=True)]
    return computed(float, shape, site, lambda _: totals)

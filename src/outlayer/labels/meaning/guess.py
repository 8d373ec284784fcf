"""Tell ids, ratings, counts and amounts apart by the shape of their distribution."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from outlayer.labels.evidence import RunnerUp, Values
from outlayer.labels.meaning import curves
from outlayer.labels.meaning.numbers import Numbers, quantile
from outlayer.labels.tally import Bin
from outlayer.labels.wording import number

FEW = 12  # values; a rating scale has no more
ORDERED = RunnerUp("ordinal", "the classes have an order, as ratings do")
UNORDERED = RunnerUp("multiclass", "the order of the classes means nothing")
IDS = RunnerUp("multiclass", "the numbers are class ids")
COUNTS = RunnerUp("count", "the numbers count events")
AMOUNTS = RunnerUp("nonnegative", "the numbers are amounts")


class Guess(NamedTuple):
    task: str
    reason: str
    runner_up: RunnerUp | None = None


def guess_task(numbers: Numbers, values: Values) -> Guess:
    frequencies = numbers.frequencies
    as_classes = _guess_classes(frequencies, values.whole) if frequencies else None
    if not as_classes and numbers.marks.unit == "%" and values.low >= 0 and 20 < values.high <= 100:
        return Guess("bounded", f"percentages from {number(values.low)} to {number(values.high)}", AMOUNTS)
    guess = as_classes or guess_quantity(numbers.bins, values)
    if not as_classes and not values.whole and frequencies and _are_few(frequencies):
        return guess._replace(runner_up=RunnerUp("ordinal", "no other value can occur"))
    return guess


def guess_quantity(bins: list[Bin], values: Values) -> Guess:
    """Which regression task. `bins` are in rising order."""
    low, high, rows = values.low, values.high, sum(found.rows for found in bins)
    span = f"{'whole numbers' if values.whole else 'numbers'} from {number(low)} to {number(high)}"
    could_be_ids = _could_be_ids(len(bins), rows, values)
    if low < 0:
        return Guess("regression", f"{span}, some of them negative", IDS if could_be_ids else None)
    if high <= 1:
        if high >= 0.75:
            return Guess("bounded", f"{span}, which could be proportions", AMOUNTS)
        return Guess("nonnegative", f"{span}, none negative", RunnerUp("bounded", "they are proportions"))
    at_hundred = sum(found.rows for found in bins if found.low == 100)
    if high == 100 and at_hundred >= max(3, 0.03 * rows):
        return Guess("bounded", f"{span} that pile up at 100, as percentages do", AMOUNTS)
    median = quantile(bins, 0.5)
    if values.whole and low <= 1 and median <= 10 and high - median > 1.5 * (median - low):
        return Guess("count", f"{span}, mostly small and thinning out", IDS if could_be_ids else AMOUNTS)
    return Guess("nonnegative", f"{span}, none negative", IDS if could_be_ids and low <= 1 else _rival(values, median))


def _could_be_ids(kinds: int, rows: int, values: Values) -> bool:
    """Whether whole numbers recur, and fill most of their range."""
    gapless = values.low in (0, 1) and values.high - values.low + 1 == kinds
    few = kinds <= 50 and values.high - values.low < 2 * kinds
    return values.whole and kinds <= rows / 3 and (few or gapless)


def _rival(amounts: Values, median: float) -> RunnerUp | None:
    """What else amounts may be."""
    if 80 <= amounts.high <= 100 and median >= 20:
        return RunnerUp("bounded", "they are percentages")
    return COUNTS if amounts.whole and median <= 5000 else None


def bounds_of(values: Values) -> tuple[float, float]:
    """The usual scale that the values fill, or else their own range."""
    for low, high in ((0.0, 1.0), (-1.0, 1.0)):
        if low <= values.low and values.high <= high:
            return low, high
    if values.low >= 0 and 20 < values.high <= 100:
        return 0.0, 100.0
    return float(math.floor(values.low)), float(math.ceil(values.high))


def is_row_id(bins: list[Bin], values: Values) -> bool:
    """Whether whole numbers never repeat, though their range is so tight that measurements would."""
    rows, places = sum(found.rows for found in bins), values.high - values.low + 1
    if not values.whole or rows < 10 or any(found.rows > found.high - found.low + 1 for found in bins):
        return False
    if len(bins) < rows:  # not counted one by one
        return rows == places
    return rows == places or rows * rows / (2 * places) > 12


def _guess_classes(frequencies: Mapping[float, int], whole: bool) -> Guess | None:
    seen, rows = list(frequencies), sum(frequencies.values())
    kinds, low, high = len(seen), seen[0], seen[-1]
    span = f"from {number(low)} to {number(high)}"
    if kinds == 2 and (rows > 2 or seen == [0, 1]):
        return Guess("binary", f"two values, {number(low)} and {number(high)}")
    if not whole:
        steps = Guess("ordinal", f"{kinds} steps {span}", RunnerUp("regression", "any value can occur"))
        return steps if _are_steps(seen) and _are_few(frequencies) else None
    if kinds < 0.7 * (high - low + 1):
        codes = Guess("multiclass", f"{kinds:,} codes {span}, each used often", _amounts(low))
        return codes if _are_codes(frequencies) else None
    if rows < (1.5 if kinds <= FEW else 3) * kinds:
        return None
    if FEW < kinds <= 40 and rows < 4 * kinds and kinds <= high - low:  # a small sample of ids has a row for each
        return None
    curve = [frequencies.get(value, 0) for value in range(int(low), int(high) + 1)]
    return (_guess_many if kinds > FEW else _guess_few)(curve, int(low), kinds, span)


def _guess_many(curve: list[int], low: int, kinds: int, span: str) -> Guess | None:
    """Whether more whole numbers than a scale has are ids."""
    if low in (0, 1) and curves.is_ranked(curve):
        return Guess("multiclass", f"{kinds:,} ids {span}, in order of frequency", COUNTS)
    if low in (0, 1) and curves.ends_abruptly(curve):
        return Guess("multiclass", f"{kinds:,} ids {span}, of which even the last are common", COUNTS)
    if curves.is_level_with_holes(curve):
        return Guess("multiclass", f"{kinds:,} codes {span}, about equally common, with some unused", _amounts(low))
    if _are_counts(curve, low):
        return None
    are_ids = not curves.is_measured(curve, low) if low in (-1, 0, 1) else curves.is_jagged(curve)
    doubt = _amounts(low) if sum(curve) < 10 * kinds else None  # so few rows may hide a trend
    return Guess("multiclass", f"{kinds:,} ids {span}, with no trend in their frequencies", doubt) if are_ids else None


def _guess_few(curve: list[int], low: int, kinds: int, span: str) -> Guess | None:
    """Whether a few whole numbers are ratings or ids."""
    high = low + len(curve) - 1
    if _are_counts(curve, low):
        return None
    if low < -1 and kinds > 7:  # differences
        return None
    rated = low == 1 and kinds >= 5 and curves.is_hill(curve)
    if rated or (kinds >= (6 if low in (0, 1) else 4) and curves.is_bell(curve)):
        return Guess("ordinal", f"{kinds} steps {span}, most often the middle ones", UNORDERED) if high <= 10 else None
    if kinds > (5 if high > 20 else 7) and low > 1:  # years, ages or sizes
        return None
    falling = curves.falls(curve) and curve[0] > 3 * curve[-1]
    mostly_one = curves.peak(curve) == 1 and curve[1] > 10 * curve[-1] and kinds > 4
    runner_up = COUNTS if low == 0 and (falling or mostly_one) else ORDERED
    return Guess("multiclass", f"{kinds} whole numbers {span}, used again and again", runner_up)


def _amounts(low: float) -> RunnerUp:
    return AMOUNTS if low >= 0 else RunnerUp("regression", AMOUNTS.condition)


def _are_steps(seen: list[float]) -> bool:
    """Whether the values are evenly spaced, or are the halves of a short scale."""
    reach = seen[-1] - seen[0]
    even = len({round((after - before) / reach, 2) for before, after in pairwise(seen)}) == 1
    return even or (reach <= 5 and all(value % 0.5 == 0 for value in seen))


def _are_few(frequencies: Mapping[float, int]) -> bool:
    """Whether so few values fill so many rows that they may be the steps of a scale."""
    return len(frequencies) <= min(FEW, sum(frequencies.values()) / 10)


def _are_counts(curve: list[int], low: int) -> bool:
    """A few values can fall like counts by chance, the more easily as ids often start with the commonest class."""
    if low < 0 or len(curve) < (4 if low == 0 else 7):
        return False
    if curves.odds_of_counts(curve, low) > (1 if low == 0 else 2.5):
        return True
    if low > 1 or len(curve) > FEW:
        return False
    if low == 0 and len(curve) >= 7 and curves.has_long_tail(curve):
        return True
    if low == 0 and curve[0] > curve[1]:  # counts often have extra zeros
        return curves.thins_out(curve, skip=1) and (len(curve) >= 7 or curves.falls(curve))
    return curves.thins_out(curve) and curves.peak(curve) < len(curve) / 3


def _are_codes(frequencies: Mapping[float, int]) -> bool:
    """Whether scattered numbers are a closed set: amounts would leave some that occur only once or twice."""
    counts, rows = list(frequencies.values()), sum(frequencies.values())
    if len(counts) > 3 and frequencies.get(0, 0) > rows / 2:  # counts that were recorded in bands
        return False
    rare = sum(count <= 2 for count in counts)
    if len(counts) <= FEW:
        with_outliers = frequencies.keys() >= {1, 2, 3, 4} and counts[-1] < 0.05 * max(counts)
        return rows >= 5 * len(counts) and rare <= len(counts) / 3 and not with_outliers
    steps = {after - before for before, after in pairwise(frequencies)}
    rounded = math.gcd(*map(int, steps)) > 1
    return rows >= 10 * len(counts) and rare <= len(counts) / 50 and not rounded and curves.smoothness(counts) < 0.5

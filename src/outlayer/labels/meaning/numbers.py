"""Read a column as numbers, setting aside whatever marks a missing one."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate, permutations

from outlayer.labels.evidence import Bar, Values
from outlayer.labels.notation import (
    MANY_VALUES,
    NO_NUMBER,
    PLAIN,
    DecimalHint,
    Marks,
    find_marks,
    is_numeral,
    other_reading,
)
from outlayer.labels.tally import Bin, Column
from outlayer.labels.wording import UnusableError, counted, number, quoted

BARS = 10
NINES = re.compile(r"-?9+(\.9+)?")
# Quantities that are not read, and must not pass for class names.
QUANTITIES = {
    "numbers with a unit": re.compile(r"[-+]?[0-9][0-9.,]* ?(?P<unit>[^\W\d_][^\d]{0,11}|°[CF]?)"),
    "numbers after a unit": re.compile(r"(?P<unit>[^\d\s]{1,3}) [0-9]+[.,][0-9.,]+"),
    "dates or times": re.compile(r"([0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}|[0-9]+:[0-9]{2})[-+0-9:. TZ]*"),
}
HUNDREDS = re.compile(r"-[1-9]00+|-32768")


@dataclass(frozen=True, slots=True)
class Numbers:
    bins: list[Bin]  # in rising order
    sentinels: list[Bin]
    markers: Counter[str]
    marks: Marks
    notes: list[str]

    @property
    def rows(self) -> int:
        return sum(found.rows for found in self.bins)

    @property
    def frequencies(self) -> dict[float, int] | None:
        """How often each value occurs, unless there were too many to tell."""
        if any(found.low != found.high for found in self.bins):
            return None
        return {found.low: found.rows for found in self.bins}


def read_numbers(column: Column, hint: DecimalHint = "points") -> Numbers | None:
    """The column's numbers, or None if it holds words."""
    marks = column.marks or find_marks(column.texts, hint)
    values = marks.parse(column.texts)
    bins = _merged([*column.bins, *(Bin.of(value, column.texts[text]) for text, value in values.items())])
    markers = Counter({text: rows for text, rows in column.texts.items() if text not in values})
    strays = Counter({text: rows for text, rows in markers.items() if text.lower() not in NO_NUMBER})
    if not bins or not _are_strays(strays, bins):
        return None
    numerals = [text for text in strays if is_numeral(text)]
    if misfits := find_marks(numerals).parse(numerals):
        raise UnusableError(
            f"mixes ways of writing numbers: most have '{marks.decimal}' as the decimal mark and "
            f"{f'{marks.thousands!r}' if marks.thousands else 'nothing'} between thousands, "
            f"but not {quoted(misfits)}. Write them all one way."
        )
    sentinels = _sentinels(bins)
    notes = _notation_notes(column, marks, hint) + [
        f"{number(found.low)} lies apart from the other values, so it is taken to mark a missing label "
        f"({counted(found.rows, 'row')})."
        for found in sentinels
    ]
    return Numbers([found for found in bins if found not in sentinels], sentinels, markers, marks, notes)


def find_equal_codes(texts: Collection[str], marks: Marks) -> tuple[str, ...]:
    """Two texts such as 1.1 and 1.10, which as codes are two classes. Beside 1 and 1.00, the formats are just mixed."""
    spellings: defaultdict[float, list[str]] = defaultdict(list)
    for text, value in marks.parse(texts).items():
        spellings[value].append(text)
    equal_codes = {
        value: (short, long)
        for value, found in spellings.items()
        for short, long in permutations(found, 2)
        if long.startswith(short) and not long.removeprefix(short).strip(f"0{marks.decimal}")
    }
    return equal_codes[min(equal_codes)] if equal_codes and not any(value.is_integer() for value in equal_codes) else ()


def kind_of_quantity(texts: Collection[str]) -> str | None:
    """What kind of quantity the texts are, if they are many and mostly of one kind, with one unit."""
    if len(texts) < MANY_VALUES:
        return None
    for kind, pattern in QUANTITIES.items():
        units = Counter(found.groupdict().get("unit") for text in texts if (found := pattern.fullmatch(text)))
        if max(units.values(), default=0) >= 0.75 * len(texts):
            return kind
    return None


def _merged(bins: list[Bin]) -> list[Bin]:
    """The bins in order, with 1 and 1.0 as one."""
    merged: list[Bin] = []
    for found in sorted(bins):
        if merged and merged[-1].low == merged[-1].high == found.high:
            merged[-1] = Bin.of(found.low, merged[-1].rows + found.rows)
        else:
            merged.append(found)
    return merged


def _are_strays(words: Counter[str], bins: list[Bin]) -> bool:
    """Whether the words are accidents among numbers, and not classes beside classes that have digits for names."""
    share = words.total() / (words.total() + sum(found.rows for found in bins))
    if len(bins) >= MANY_VALUES:
        return share <= 0.05 or (share <= 0.5 and len(words) <= 3)
    if not all(found.whole for found in bins) and len(bins) > 2 * len(words):
        return share <= 0.25
    usual = {1: 0.1, 2: 0.02}.get(max(words.values(), default=1), 0.002)  # a word that recurs is likelier a class
    return not words or (len(bins) > 1 and share <= usual)


def _notation_notes(column: Column, marks: Marks, hint: DecimalHint) -> list[str]:
    values = marks.parse(column.texts) if marks != PLAIN or hint != "points" else {}
    if doubtful := other_reading(values, marks):
        return [
            f"{doubtful!r} is read as {values[doubtful]:.15g}, though its mark could be decimal or for thousands. "
            "If that is wrong, save the numbers with a decimal point and nothing between thousands."
        ]
    parts = [
        *(["a decimal comma"] if marks.decimal == "," else []),
        *([f"{marks.thousands!r} between thousands"] if marks.thousands else []),
        *([f"a {marks.unit} sign"] if marks.unit else []),
        *(["brackets or a minus after them for negative amounts"] if marks.accounting else []),
    ]
    return [f"Numbers are read with {' and '.join(parts)}."] if parts else []


def _sentinels(bins: list[Bin]) -> list[Bin]:
    """The lowest and the highest value, if they are codes such as -999 that lie apart from the rest."""
    found = []
    if len(bins) > 2 and _is_low_sentinel(bins[0], bins[1:]):
        found, bins = [bins[0]], bins[1:]
    if len(bins) > 2 and (last := bins[-1]).low == last.high >= 99 and NINES.fullmatch(f"{last.low:.15g}"):
        far = last.low - bins[-2].high > 3 * (bins[-2].high - bins[0].low)
        if far and (last.rows > 1 or last.low >= 999):
            found.append(last)
    return found


def _is_low_sentinel(first: Bin, rest: list[Bin]) -> bool:
    if first.low != first.high or first.low >= 0:
        return False
    only_negative = rest[0].low >= 0 and len(rest) >= MANY_VALUES
    if first.low == -1:  # among whole numbers that go on from 0, it may be a real value or class
        return only_negative and first.rows > 1 and (rest[0].low > 0 or not all(found.whole for found in rest))
    text = f"{first.low:.15g}"
    if not (NINES.fullmatch(text) or (HUNDREDS.fullmatch(text) and first.rows > 1)):
        return False
    return only_negative or rest[0].low - first.low > max(found.high for found in rest) - rest[0].low


def outlier_notes(bins: list[Bin]) -> tuple[str, ...]:
    """Point out a lone value at either end that is much further from the rest than they are from each other."""
    if len(bins) < 4 or sum(found.rows for found in bins) < 100:
        return ()
    return tuple(
        f"One row has {number(end.low)}, while the others go from {number(low)} to {number(high)}. "
        "It is kept: check that it is no slip."
        for end, low, high in ((bins[0], bins[1].low, bins[-1].high), (bins[-1], bins[0].low, bins[-2].high))
        if end.rows == 1 and max(low - end.low, end.low - high) > 3 * (high - low)
    )


def summarise(columns: Sequence[Sequence[Bin]]) -> Values:
    bins = sorted(found for column in columns for found in column)
    low, high = min(found.low for found in bins), max(found.high for found in bins)
    whole = all(found.whole for found in bins)
    means = tuple(_mean(column) for column in columns)
    rows, mean = sum(found.rows for found in bins), _mean(bins)
    first, third = quantile(bins, 0.25), quantile(bins, 0.75)
    reach = 3 * (third - first) or math.inf
    return Values(
        low,
        high,
        mean,
        whole,
        _histogram(bins, low, high, whole),
        means,
        variance=sum(min(abs(_centre(found) - mean), 1e150) ** 2 * (found.rows / rows) for found in bins),
        zeros=sum(found.rows for found in bins if found.low == found.high == 0) / rows,
        outliers=sum(found.rows for found in bins if not first - reach <= found.low <= third + reach) / rows,
    )


def quantile(bins: list[Bin], share: float) -> float:
    """`bins` are in rising order."""
    rows_so_far = list(accumulate(found.rows for found in bins))
    return bins[bisect_left(rows_so_far, rows_so_far[-1] * share)].low


def _mean(bins: Sequence[Bin]) -> float:
    rows = sum(found.rows for found in bins)
    return sum(_centre(found) * (found.rows / rows) for found in bins)


def _centre(found: Bin) -> float:
    return min(max(found.total / found.rows, found.low), found.high)  # the total may have overflowed


def _histogram(bins: list[Bin], low: float, high: float, whole: bool) -> tuple[Bar, ...]:
    rough = high / BARS - low / BARS
    if rough < 1e-300:
        return (Bar(low, high, sum(found.rows for found in bins)),)
    power = 10.0 ** math.floor(math.log10(rough))
    step = max(next(power * factor for factor in (1, 2, 5, 10) if power * factor >= 0.7 * rough), float(whole))
    first = math.floor(low / step + 1e-9)
    last = math.floor(high / step) if whole else max(first, math.ceil(high / step - 1e-9) - 1)
    counts: Counter[int] = Counter()
    for found in bins:
        counts[min(math.floor(_centre(found) / step + 1e-9), last)] += found.rows
    return tuple(Bar(at * step, (at + 1) * step - whole, counts[at]) for at in range(first, last + 1))

"""The shapes of a curve: the frequencies of consecutive whole numbers, of which the first is `low`."""

import math
from itertools import pairwise

BALANCES = (0.5, 2.0, 10.0, 1000.0)  # Dirichlet concentrations, from very uneven classes to even ones


def odds_of_counts(curve: list[int], low: int) -> float:
    """The log odds that a negative binomial made the curve, against classes of arbitrary frequencies."""
    rows, kinds = sum(curve), len(curve)
    mean = sum(value * count for value, count in enumerate(curve, low)) / rows
    variance = sum((value - mean) ** 2 * count for value, count in enumerate(curve, low)) / rows
    size = mean**2 / max(variance - mean, mean / 1000)
    as_counts = rows * (size * math.log(size / (size + mean)) - math.lgamma(size)) + sum(
        count * (math.lgamma(value + size) - math.lgamma(value + 1) + value * math.log(mean / (size + mean)))
        for value, count in enumerate(curve, low)
    )
    as_classes = max(
        math.lgamma(kinds * balance)
        - math.lgamma(rows + kinds * balance)
        + sum(math.lgamma(count + balance) - math.lgamma(balance) for count in curve)
        for balance in BALANCES
    )
    return as_counts - math.log(rows) / 2 - as_classes  # the middle term pays for fitting the mean


def is_measured(curve: list[int], low: int) -> bool:
    """Whether neighbouring values have related frequencies, which ids have no reason to."""
    ranked, edge = sorted(curve), len(curve) // 10
    if ranked[-1 - edge] <= 3 * ranked[edge]:
        return False
    fives = [at for at in range(1, len(curve) - 1) if (low + at) % 5 == 0]
    heaped = sum(curve[at] > 1.5 * max(curve[at - 1], curve[at + 1]) for at in fives) >= max(3, 0.6 * len(fives))
    top = curve[-max(2, len(curve) // 7) :]
    thin = sum(top) / len(top) < 0.15 * sum(curve) / len(curve)
    smooth = max(smoothness(curve[1:]), smoothness(curve[1:-1])) > 0.55  # a cap piles values up at the end
    return heaped or ((thin or smooth) and not is_jagged(curve))


def smoothness(curve: list[int]) -> float:
    """The correlation of each log frequency with the next."""
    logs = [math.log1p(count) for count in curve]
    mean = sum(logs) / len(logs)
    spread = sum((log - mean) ** 2 for log in logs)
    return sum((one - mean) * (two - mean) for one, two in pairwise(logs)) / spread if spread > 1e-9 else 0.0


def is_jagged(curve: list[int]) -> bool:
    """Whether many values are far more frequent, or far less, than both their neighbours."""
    spikes = sum(
        _exceeds(middle, max(left, right), 1.5) or _exceeds(min(left, right), middle, 1.5)
        for left, middle, right in zip(curve, curve[1:], curve[2:], strict=False)
    )
    return spikes >= len(curve) / 4


def is_ranked(curve: list[int]) -> bool:
    """Whether the frequencies never rise, and end abruptly. The tail of counts is ragged, and dies away."""
    return curve == sorted(curve, reverse=True) and 3 <= curve[-1] < curve[0] / 2


def ends_abruptly(curve: list[int]) -> bool:
    """Whether the frequencies fall from the first to a level that they keep to the end. Capped counts pile up there."""
    tail = curve[-(len(curve) // 3) :]
    thick = min(tail) >= max(20, sum(curve) / len(curve) / 4)
    return thick and peak(curve) == 0 and max(tail) < min(curve[0] / 2, 2 * min(tail))


def is_level_with_holes(curve: list[int]) -> bool:
    """Whether some values never occur, though all the others are common, and about equally so."""
    used = list(filter(None, curve))
    return len(used) < len(curve) and min(used) >= max(10, max(used) / 3)


def peak(curve: list[int]) -> int:
    return curve.index(max(curve))


def falls(curve: list[int], deviations: float = 2.0) -> bool:
    return not any(_exceeds(after, before, 1.3, deviations) for before, after in pairwise(curve))


def thins_out(curve: list[int], skip: int = 0) -> bool:
    """Whether the frequencies past the first `skip` have one peak, and fall from it by degrees to a thin tail."""
    thin = curve[-1] <= max(1, (0.03 if len(curve) <= 5 else 0.1) * max(curve)) and _exceeds(max(curve), curve[-1])
    cliff = any(before > 40 * (after + 1) for before, after in pairwise(curve[skip:]))
    return thin and not cliff and _has_one_peak(curve[skip:], 2.0) and sum(curve[-2:]) < 0.15 * sum(curve)


def has_long_tail(curve: list[int]) -> bool:
    """Whether the first three values are the commonest, and the last third is thin, however bumpy the way down."""
    return min(curve[:3]) > max(curve[3:]) and sum(curve[-(len(curve) // 3) :]) < 0.07 * sum(curve)


def is_bell(curve: list[int]) -> bool:
    return _has_one_peak(curve, 1.0) and _exceeds(max(curve), max(curve[0], curve[-1]), 4.0)


def is_hill(curve: list[int]) -> bool:
    """Whether the frequencies clearly rise at every step to a peak between the ends, and fall at every step from it."""
    slopes = curve[peak(curve) :], curve[peak(curve) :: -1]
    return all(len(slope) > 1 and all(_exceeds(*step, deviations=1) for step in pairwise(slope)) for slope in slopes)


def _has_one_peak(curve: list[int], deviations: float) -> bool:
    return falls(curve[peak(curve) :], deviations) and falls(curve[peak(curve) :: -1], deviations)


def _exceeds(one: int, two: int, factor: float = 1.0, deviations: float = 2.0) -> bool:
    """Whether one frequency is above another by the factor, and by more than chance."""
    return one > factor * two and one - two > deviations * math.sqrt(one + two)

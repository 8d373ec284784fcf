"""Run a script once for each config, or each of many models, that it may be given."""

from collections import Counter, deque
from collections.abc import Hashable, Iterator
from dataclasses import replace

from outlayer.analyser.engine import TOO_MANY, Picks, Plan, Run, Unknown, limits
from outlayer.analyser.libraries import OUT_OF_STEPS
from outlayer.records import Pairing

_NO_CONFIG = "no config is seen to fit this program"


class Runs:
    """The first run takes every default. Each further one departs from an earlier run at one point."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Hashable, Plan]] = deque([(None, {})])
        self._seen: set[tuple[Hashable, str]] = set()
        self._fruitless: Counter[Hashable] = Counter()
        self._designs: Counter[Hashable] = Counter()  # how many runs have each head with each loss
        self._pairings: list[Pairing] = []
        self._misfits: list[Pairing] = []  # of the runs with a config that is meant for another program
        self._point: Hashable = None
        self._steps = self._count = 0

    def plans(self) -> Iterator[Plan]:
        while self._waiting and self._count < limits.RUNS and self._steps < limits.STEPS_OF_RUNS:
            self._point, plan = self._waiting.popleft()
            if self._point is None or self._fruitless[self._point] < limits.FRUITLESS_RUNS:
                yield plan

    def add(self, run: Run, pairings: list[Pairing]) -> None:
        picks = run.picks
        steps = min(run.steps, run.progress_at + limits.STEPS_IN_VAIN)  # giving up makes the count jump
        self._steps += steps
        self._count += 1
        if picks.is_misfit and not all(pick.is_default for pick in picks.values()):
            self._misfits += [replace(each, output=None, reason=_NO_CONFIG) for each in pairings]
            pairings = []
        if any(each.reason in (TOO_MANY, OUT_OF_STEPS) for each in pairings) and self._split(run):
            self._steps -= steps
            pairings = [each for each in pairings if each.reason not in (TOO_MANY, OUT_OF_STEPS)]
        designs = set(map(_design, pairings))
        is_fruitful = any(_design(each) not in self._designs for each in pairings if each.output or self._count == 1)
        self._fruitless[self._point] = 0 if is_fruitful else self._fruitless[self._point] + 1
        self._designs.update(designs)
        words = _words(picks)
        self._pairings += [replace(pairing, config=words) for pairing in pairings] if words else pairings
        if pairings or not all(pick.is_default for pick in picks.values()):
            self._plan_others(picks)

    def pairings(self) -> list[Pairing]:
        """One that all the runs have does not depend on what they picked."""
        return [
            replace(each, config="") if self._designs[_design(each)] == self._count > 1 else each
            for each in self._pairings or self._misfits
        ]

    def _split(self, run: Run) -> bool:
        """The first run had more branches than it could follow. Give each value of the option with most a run."""
        option = max(
            run.options, key=lambda each: (any(pin.picks_model for pin in each.pins), len(_values(each))), default=None
        )
        if self._count > 1 or option is None or option.fixed is not None or len(_values(option)) < limits.SPLIT_NAMES:
            return False
        self._waiting += [(None, {option.flag: value}) for value in _values(option)]
        return True

    def _plan_others(self, picks: Picks) -> None:
        self._seen |= {(point, pick.value) for point, pick in picks.items()}
        others = [(rank, point, each) for point, pick in picks.items() for rank, each in enumerate(pick.alternatives)]
        for _, point, value in sorted(others, key=lambda other: other[0]):
            if (point, value) not in self._seen:
                self._seen.add((point, value))
                self._waiting.append((point, {**picks.plan, point: value}))


def _values(option: Unknown) -> list[str]:
    """Its default, and the names that the code compares it with."""
    named = (*option.defaults, *(pin.operand for pin in option.pins))
    return list(dict.fromkeys(value for value in named if isinstance(value, str)))


def _design(pairing: Pairing) -> Hashable:
    output = pairing.output
    return pairing.span, pairing.loss, output and (output.span, output.steps)


def _words(picks: Picks) -> str:
    """The first that was picked, and each that is not a default."""
    return " ".join(pick.words for place, pick in enumerate(picks.values()) if not place or not pick.is_default)

"""Run a script once for each config, or each of many models, that it may be given."""

from collections import Counter, deque
from collections.abc import Hashable, Iterator
from dataclasses import replace

from outlayer.analyser.engine import TOO_MANY, Picks, Plan, Run, Unknown, limits, span_of
from outlayer.analyser.libraries import OUT_OF_STEPS
from outlayer.records import Pairing

_NO_CONFIG = "no config is seen to fit this program"


class Runs:
    """The first run takes every default. Each further one departs from an earlier run at one point."""

    def __init__(self) -> None:
        self._most = limits.RUNS
        self._waiting: deque[tuple[Hashable, Plan]] = deque([(None, {})])
        self._seen: set[tuple[Hashable, str]] = set()
        self._fruitless: Counter[Hashable] = Counter()
        self._designs: set[Hashable] = set()
        self._results: list[tuple[frozenset[str], list[Pairing]]] = []  # each with the keys that its config lacks
        self._misfits: list[Pairing] = []  # of the runs with a config that is meant for another program
        self._files: set[str] = set()
        self._point: Hashable = None
        self._steps = self._count = 0

    def plans(self) -> Iterator[Plan]:
        while self._waiting and self._count < self._most and self._has_steps_left:
            self._point, plan = self._waiting.popleft()
            if self._point is None or self._fruitless[self._point] < limits.FRUITLESS_RUNS:
                yield plan

    @property
    def _has_steps_left(self) -> bool:
        return self._steps < limits.STEPS_OF_RUNS + self._count * limits.STEPS_PER_RUN

    def add(self, run: Run, pairings: list[Pairing], may_train: bool, has_uses: bool) -> None:
        self._most = limits.RUNS if may_train else limits.RUNS_WITHOUT_TRAINING
        picks = run.picks
        steps = min(run.steps, run.progress_at + limits.STEPS_IN_VAIN)  # giving up makes the count jump
        self._steps += steps
        self._count += 1
        is_default = all(pick.is_default for pick in picks.values())
        missing = frozenset(() if is_default else picks.missing_keys)
        if len(missing) >= limits.MISSING_KEYS:
            self._misfits += [replace(each, output=None, reason=_NO_CONFIG) for each in pairings]
            pairings = []
        finished = [each for each in pairings if each.reason not in (TOO_MANY, OUT_OF_STEPS)]
        if len(finished) < len(pairings) and self._split(run):
            self._steps -= steps
            pairings = finished
        self._note_fruit(run, pairings, steps)
        words = _words(picks)
        self._results.append((missing, [replace(each, config=words) for each in pairings] if words else pairings))
        if pairings or missing or ((may_train or has_uses) and not is_default):
            self._plan_others(picks)

    def pairings(self) -> list[Pairing]:
        """One that all the runs have does not depend on what they picked."""
        # A config that lacks a key would stop the program, unless code that was not followed supplies it.
        fitting = [missing for missing, pairings in self._results if any(each.output for each in pairings)]
        kept = [pairings for missing, pairings in self._results if not any(other < missing for other in fitting)]
        counts = Counter(design for pairings in kept for design in set(map(_design, pairings)))
        found = [
            replace(each, config="") if counts[_design(each)] == len(kept) > 1 else each
            for pairings in kept
            for each in pairings
        ] or self._misfits
        files = tuple(sorted(self._files))
        return [replace(each, config_files=files) for each in found] if files else found

    def _note_fruit(self, run: Run, pairings: list[Pairing], steps: int) -> None:
        """A run is of use if it has a new head or loss, or hands an output on through a new function."""
        heads = {each.output.span for each in pairings if each.output}
        designs: set[Hashable] = {_design(each) for each in pairings if each.output or self._count == 1}
        designs |= {span_of(function) for function, layer in run.handed_on if span_of(layer) in heads}
        cost = max(1, steps * limits.FRUITLESS_RUNS // limits.FRUITLESS_STEPS)
        self._fruitless[self._point] = self._fruitless[self._point] + cost if designs <= self._designs else 0
        self._designs |= designs
        if any(each.output and each.loss for each in pairings):
            self._files |= run.picks.files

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

"""Alternatives that are too many or too different to share a run, such as configs. Each gets a run of its own."""

from collections.abc import Hashable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

type Plan = Mapping[Hashable, str]  # what to pick at some of the points. At the others, it is the first alternative


class Pick(NamedTuple):
    alternatives: Sequence[str]
    value: str
    words: str  # that tell a user how to select it
    is_default: bool


class Picks(dict[Hashable, Pick]):
    """What one run has picked, at each point that it came to."""

    plan: Plan = MappingProxyType({})

    is_guess = False  # nothing shows that the option is ever given one of the values

    def __init__(self) -> None:
        self.files: set[str] = set()  # the configs that the run has read
        self.missing_keys: set[str] = set()  # that the code asked of one, which may be meant for another program

    def pick(self, point: Hashable, alternatives: Sequence[str], prefix: str = "", default: object = None) -> str:
        if point not in self or self[point].value not in alternatives:
            alternatives = sorted(alternatives, key=lambda each: each != default)
            value = self.plan[point] if self.plan.get(point) in alternatives else alternatives[0]
            self[point] = Pick(alternatives, value, prefix + value, value == default)
        return self[point].value

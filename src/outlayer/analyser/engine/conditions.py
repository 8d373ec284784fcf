"""The tests that the code makes of unknown values, such as `args.task == "binary"`."""

import operator
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from typing import Any, Literal

from outlayer.analyser.engine import limits

type Value = object
# Where an unknown comes from: a command-line option, a parameter of a function that nobody calls, a loop's turn, a name
# that is never defined, or anything else.
type Origin = Literal["option", "parameter", "loop", "undefined", "opaque"]
# The outcome that each condition is taken to have at some point of the program. Never changed in place.
type Conditions = dict[Condition, bool]

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "in": lambda value, container: value in container,
    "contains": operator.contains,
    "startswith": str.startswith,
    "truth": lambda value, _: bool(value),
}


class Symbolic:
    """Any value that is not a constant. Constants are plain Python numbers, strings and None."""


class Symbol(Symbolic):
    """A value of which only its identity is known, so that two tests of it agree."""

    origin: Origin = "opaque"
    defaults: tuple[Value, ...] = ()  # of an option: its default, if that is known
    fixed: str | None = None  # of an option: the value that this run has picked for it
    allowed: tuple[Value, ...] = ()  # of an option that its parser holds to a list of choices
    tests: dict[Hashable, Test] | None = None
    feasible: dict[Hashable, bool] | None = None  # whether some value gives its tests these outcomes
    pins: tuple[Test, ...] = ()  # the tests for equality, any of which gives its value when it holds


class Condition:
    """Something that the code tests, and that may come out either way."""

    subjects: frozenset[Symbol]
    picks_model = False  # its two outcomes lead to different models

    def implied(self, conditions: Conditions) -> bool | None:
        """What the other conditions say of this one."""
        raise NotImplementedError

    def assume(self, conditions: Conditions, outcome: bool) -> Conditions:
        return {**conditions, self: outcome}


class Test(Condition):
    """A question about one unknown."""

    def __init__(self, subject: Symbol, comparison: str, operand: Hashable) -> None:
        self.subject = subject
        self.subjects = frozenset([subject])
        self.comparison = comparison
        self.operand = operand

    def implied(self, conditions: Conditions) -> bool | None:
        if self.subject.fixed is not None:
            return self._outcome_for(self.subject.fixed)
        for other in self.subject.pins:
            if other is not self and conditions.get(other):
                return self._outcome_for(other.operand)
        return self._outcome_for_all if self.subject.allowed else None

    @cached_property
    def _outcome_for_all(self) -> bool | None:
        outcomes = set(map(self._outcome_for, self.subject.allowed))
        return outcomes.pop() if len(outcomes) == 1 else None

    def _outcome_for(self, value: Value) -> bool | None:
        try:
            return None if isinstance(self.operand, Symbolic) else COMPARISONS[self.comparison](value, self.operand)
        except KeyError, TypeError:
            return None


class Compound(Condition):
    """Several tests as one, such as `a or b`, so that a branch runs once."""

    def __init__(self, routes: list[tuple[Conditions, bool]]) -> None:
        self.routes = routes  # each way in which its parts can come out, and what it then comes to
        self.parts = {part for route, _ in self.routes for part in route}
        self.subjects = frozenset().union(*(part.subjects for part in self.parts))

    def implied(self, conditions: Conditions) -> bool | None:
        if self.parts.isdisjoint(conditions):
            for subject in self.subjects:
                if subject.fixed is not None or subject.allowed or any(map(conditions.get, subject.pins)):
                    break
            else:
                return None
        outcomes = {outcome for _, outcome in self._open_routes(conditions)}
        return outcomes.pop() if len(outcomes) == 1 else None

    def assume(self, conditions: Conditions, outcome: bool) -> Conditions:
        routes = [route for route, leads_to in self._open_routes(conditions) if leads_to is outcome]
        return {**conditions, **(routes[0] if len(routes) == 1 else {}), self: outcome}

    def _open_routes(self, conditions: Conditions) -> Iterator[tuple[Conditions, bool]]:
        for route, outcome in self.routes:
            for part, needed in route.items():
                # Compounds within compounds are not looked into, which would take exponential time.
                if (conditions.get(part) if type(part) is Compound else decide(part, conditions)) is (not needed):
                    break
            else:
                yield route, outcome


def test(subject: Symbol, comparison: str, operand: Hashable = None) -> Test:
    if subject.tests is None:
        subject.tests = {}
    key = (comparison, operand)
    if key not in subject.tests:
        subject.tests[key] = Test(subject, comparison, operand)
        if comparison == "==" and not isinstance(operand, Symbolic):
            subject.pins = (*subject.pins, subject.tests[key])[-limits.ALTERNATIVES :]
    return subject.tests[key]


def decide(condition: Condition, conditions: Conditions) -> bool | None:
    outcome = conditions.get(condition)
    return condition.implied(conditions) if outcome is None else outcome

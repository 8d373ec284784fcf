"""Values that depend on conditions which the code does not settle, kept as decision trees."""

import operator
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.values import DEAD, Abstract, Unknown, Value, unknown

# The conditions taken to hold, or not to, at some point of the program. Never changed in place.
Path = dict["Condition", bool]

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "in": lambda value, container: value in container,
    "contains": operator.contains,
    "startswith": str.startswith,
    "truth": lambda value, _: bool(value),
}


class Condition:
    subjects: frozenset[Unknown]
    picks_model = False

    def implied(self, path: Path) -> bool | None:
        """What the other conditions on the path say of this one."""
        raise NotImplementedError

    def assume(self, path: Path, outcome: bool) -> Path:
        return {**path, self: outcome}


class Test(Condition):
    """A question about one unknown."""

    def __init__(self, subject: Unknown, comparison: str, operand: Hashable) -> None:
        self.subject = subject
        self.subjects = frozenset([subject])
        self.comparison = comparison
        self.operand = operand

    def implied(self, path: Path) -> bool | None:
        for other in self.subject.pins:
            if other is not self and path.get(other) and not isinstance(self.operand, Abstract):
                try:
                    return COMPARISONS[self.comparison](other.operand, self.operand)
                except KeyError, TypeError:
                    return None
        return None


class Compound(Condition):
    """Several tests as one, such as `a or b`, so that a branch runs once."""

    def __init__(self, tree: Choice) -> None:
        self.routes = [(route, bool(leaf)) for route, leaf in _routes(tree, {})]
        self.parts = {part for route, _ in self.routes for part in route}
        self.subjects = frozenset().union(*(part.subjects for part in self.parts))

    def implied(self, path: Path) -> bool | None:
        if self.parts.isdisjoint(path) and not any(map(path.get, (pin for s in self.subjects for pin in s.pins))):
            return None
        outcomes = {outcome for _, outcome in self._open_routes(path)}
        return outcomes.pop() if len(outcomes) == 1 else None

    def assume(self, path: Path, outcome: bool) -> Path:
        routes = [route for route, leads_to in self._open_routes(path) if leads_to is outcome]
        return {**path, **(routes[0] if len(routes) == 1 else {}), self: outcome}

    def _open_routes(self, path: Path) -> Iterator[tuple[Path, bool]]:
        for route, outcome in self.routes:
            for part, needed in route.items():
                # Compounds within compounds are not looked into, which would take exponential time.
                if (path.get(part) if type(part) is Compound else decide(part, path)) is (not needed):
                    break
            else:
                yield route, outcome


class Choice(Abstract):
    restricted: tuple[Path, Value] | None = None  # by the latest path, on which it tends to be read again

    def __init__(self, condition: Condition, then: Value, otherwise: Value) -> None:
        self.condition = condition
        self.then = then
        self.otherwise = otherwise
        self.size: int = _size(then) + _size(otherwise)
        self.is_model = is_model(then) or is_model(otherwise)


class Split(Exception):
    """Raised to have the current operation run again under each outcome of a condition. With none, it has no way on."""

    def __init__(self, condition: Condition | None) -> None:
        self.condition = condition


def test(subject: Unknown, comparison: str, operand: Hashable = None) -> Test:
    if subject.tests is None:
        subject.tests = {}
    key = (comparison, operand)
    if key not in subject.tests:
        subject.tests[key] = Test(subject, comparison, operand)
        if comparison == "==" and not isinstance(operand, Abstract):
            subject.pins = (*subject.pins, subject.tests[key])[-limits.ALTERNATIVES :]
    return subject.tests[key]


def decide(condition: Condition, path: Path) -> bool | None:
    outcome = path.get(condition)
    return condition.implied(path) if outcome is None and path else outcome


def choose(condition: Condition, then: Value, otherwise: Value) -> Value:
    if same(then, otherwise):
        return then
    if type(then) is Unknown and type(otherwise) is Unknown:
        return then if then.made_at or then.reason else unknown("loop" if then.origin == "loop" else "opaque")
    if isinstance(then, Abstract) and (both := then.merged(otherwise)) is not NotImplemented:
        return both
    if _size(then) + _size(otherwise) > limits.ALTERNATIVES:
        then, otherwise = _collapsed(then), _collapsed(otherwise)
    if _size(then) + _size(otherwise) > limits.ALTERNATIVES:
        then = _pruned(then, max(limits.ALTERNATIVES - _size(otherwise), limits.ALTERNATIVES // 2))
        otherwise = _pruned(otherwise, limits.ALTERNATIVES - _size(then))
    choice = Choice(condition, then, otherwise)
    if choice.is_model and all(is_model(side) or isinstance(side, Unknown | Choice) for side in (then, otherwise)):
        condition.picks_model = True
    return choice


def same(first: Value, second: Value) -> bool:
    if first is second:
        return True
    if type(first) is Choice and type(second) is Choice:
        branches_agree = first.condition is second.condition and same(first.then, second.then)
        return branches_agree and same(first.otherwise, second.otherwise)
    return type(first) is type(second) and first == second


def restrict(value: Value, path: Path) -> Value:
    """The value, without the alternatives that the path rules out."""
    while type(value) is Choice:
        outcome = decide(value.condition, path)
        if outcome is None:
            then, otherwise = restrict(value.then, path), restrict(value.otherwise, path)
            unchanged = then is value.then and otherwise is value.otherwise
            return value if unchanged else choose(value.condition, then, otherwise)
        value = value.then if outcome else value.otherwise
    return value


def overwrite(old: Value, new: Value, guard: list[tuple[Condition, bool]]) -> Value:
    """`new` where the whole guard holds, and `old` elsewhere."""
    if not guard:
        return new
    (condition, outcome), rest = guard[0], guard[1:]
    inside, outside = old, old
    if type(old) is Choice:
        inside, outside = restrict(old, {condition: outcome}), restrict(old, {condition: not outcome})
    inside = overwrite(inside, new, rest)
    return choose(condition, inside, outside) if outcome else choose(condition, outside, inside)


def leaves(value: Value, path: Path) -> Iterator[tuple[Path, Value]]:
    """Each alternative that the path allows, with the path that leads to it."""
    if type(value) is not Choice:
        yield path, value
        return
    known = decide(value.condition, path)
    for outcome, branch in ((True, value.then), (False, value.otherwise)):
        if known in (None, outcome):
            yield from leaves(branch, {**path, value.condition: outcome})


def map_leaves(value: Value, change: Callable[[Value], Value]) -> Value:
    if type(value) is Choice:
        return choose(value.condition, map_leaves(value.then, change), map_leaves(value.otherwise, change))
    return change(value)


def _routes(value: Value, route: Path) -> Iterator[tuple[Path, Value]]:
    if type(value) is not Choice:
        yield route, value
        return
    for outcome, branch in ((True, value.then), (False, value.otherwise)):
        if route.get(value.condition, outcome) is outcome:
            yield from _routes(branch, {**route, value.condition: outcome})


def _size(value: Value) -> int:
    return value.size if type(value) is Choice else 1


def _collapsed(value: Value) -> Value:
    """With one value for each run of alternatives that merge, but for those on which the program has stopped."""
    if type(value) is not Choice:
        return value
    then, otherwise = _collapsed(value.then), _collapsed(value.otherwise)
    first = _survivor(then)
    if isinstance(first, Abstract) and (both := first.merged(_survivor(otherwise))) is not NotImplemented:
        return both
    return value if then is value.then and otherwise is value.otherwise else Choice(value.condition, then, otherwise)


def _survivor(value: Value) -> Value:
    while type(value) is Choice and (value.then is DEAD or value.otherwise is DEAD):
        value = value.otherwise if value.then is DEAD else value.then
    return value


def _pruned(value: Value, room: int) -> Value:
    """At most so many alternatives. An unknown stands for those that are cut off."""
    if type(value) is not Choice or value.size <= room:
        return value
    if room < 2:
        return unknown(reason="it has too many alternatives")
    then = _pruned(value.then, max(room - _size(value.otherwise), room // 2))
    return Choice(value.condition, then, _pruned(value.otherwise, room - _size(then)))


def is_model(value: Value) -> bool:
    return getattr(value, "is_model", False)

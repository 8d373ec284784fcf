"""Values that depend on conditions which the code does not settle, kept as decision trees."""

from collections.abc import Callable, Iterator

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.conditions import Condition, Conditions, Value, decide
from outlayer.analyser.engine.core import DEAD, Abstract, Unknown, unknown

TOO_MANY = "it has too many alternatives"


class Choice(Abstract):
    """One value if a condition holds, and another if not."""

    restricted: tuple[Conditions, Value] | None = (
        None  # by the latest conditions, under which it tends to be read again
    )

    def __init__(self, condition: Condition, then: Value, otherwise: Value) -> None:
        self.condition = condition
        self.then = then
        self.otherwise = otherwise
        self.size: int = _size(then) + _size(otherwise)
        self.is_model = getattr(then, "is_model", False) or getattr(otherwise, "is_model", False)


class Split(Exception):
    """Raised to have the current operation run again under each outcome of a condition. With none, it has no way on."""

    def __init__(self, condition: Condition | None) -> None:
        self.condition = condition


def choose(condition: Condition, then: Value, otherwise: Value) -> Value:
    if same(then, otherwise):
        return then
    if type(then) is Unknown and type(otherwise) is Unknown:
        if then.cut_from or otherwise.cut_from:  # what stands for both is no one part of anything
            return unknown("loop" if then.origin == "loop" else "opaque", then.reason)
        return then if then.made_at or then.reason else unknown("loop" if then.origin == "loop" else "opaque")
    if isinstance(then, Abstract) and (both := then.merged(otherwise)) is not NotImplemented:
        return both
    choice = Choice(condition, then, otherwise)
    if choice.size > limits.ALTERNATIVES:
        then, otherwise = _collapsed(then), _collapsed(otherwise)
        then = _pruned(then, max(limits.ALTERNATIVES - _size(otherwise), limits.ALTERNATIVES // 2))
        choice = Choice(condition, then, otherwise := _pruned(otherwise, limits.ALTERNATIVES - _size(then)))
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


def restrict(value: Value, conditions: Conditions) -> Value:
    """The value, without the alternatives that the conditions rule out."""
    while type(value) is Choice:
        outcome = decide(value.condition, conditions)
        if outcome is None:
            then, otherwise = restrict(value.then, conditions), restrict(value.otherwise, conditions)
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


def leaves(value: Value, conditions: Conditions) -> Iterator[tuple[Conditions, Value]]:
    """Each alternative that the conditions allow, with the conditions that lead to it."""
    if type(value) is not Choice:
        yield conditions, value
        return
    known = decide(value.condition, conditions)
    for outcome, branch in ((True, value.then), (False, value.otherwise)):
        if known in (None, outcome):
            yield from leaves(branch, {**conditions, value.condition: outcome})


def alternatives(value: Choice) -> list[Value]:
    found, waiting = [], [value.otherwise, value.then]
    while waiting:
        if type(each := waiting.pop()) is Choice:
            waiting += each.otherwise, each.then
        else:
            found.append(each)
    return found


def map_leaves(value: Value, change: Callable[[Value], Value]) -> Value:
    if type(value) is Choice:
        return choose(value.condition, map_leaves(value.then, change), map_leaves(value.otherwise, change))
    return change(value)


def replaced(value: Value, old: Value, new: Value) -> Value:
    if type(value) is Choice and any(leaf is old for leaf in alternatives(value)):
        return map_leaves(value, lambda leaf: new if leaf is old else leaf)
    return new if value is old else value


def routes(value: Value, route: Conditions) -> Iterator[tuple[Conditions, Value]]:
    if type(value) is not Choice:
        yield route, value
        return
    for outcome, branch in ((True, value.then), (False, value.otherwise)):
        if route.get(value.condition, outcome) is outcome:
            yield from routes(branch, {**route, value.condition: outcome})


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
        return unknown(reason=TOO_MANY)
    then = _pruned(value.then, max(room - _size(value.otherwise), room // 2))
    return Choice(value.condition, then, _pruned(value.otherwise, room - _size(then)))


def is_model(value: Value) -> bool:
    return getattr(value, "is_model", False)

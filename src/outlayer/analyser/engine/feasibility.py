"""Whether some value of each unknown makes all the conditions come out as they are taken to."""

from collections import defaultdict

from outlayer.analyser.engine.conditions import (
    COMPARISONS,
    Compound,
    Condition,
    Conditions,
    Symbol,
    Symbolic,
    Test,
    Value,
)

_ANOTHER = object()  # a value that the code does not mention


def is_feasible(conditions: Conditions) -> bool:
    if any(condition.implied(conditions) is (not outcome) for condition, outcome in conditions.items()):
        return False
    about: dict[Symbol, Conditions] = defaultdict(dict)
    for condition, outcome in conditions.items():
        if len(condition.subjects) == 1:
            about[next(iter(condition.subjects))][condition] = outcome
    return all(_has_value(subject, literals) for subject, literals in about.items() if len(literals) > 1)


def _has_value(subject: Symbol, literals: Conditions) -> bool:
    if subject.feasible is None:
        subject.feasible = {}
    key = subject.fixed, *literals.items()
    if key not in subject.feasible:
        subject.feasible[key] = any(agrees(literals, value) for value in _values_to_try(literals))
    return subject.feasible[key]


def agrees(literals: Conditions, value: Value) -> bool:
    """Whether no condition comes out otherwise if their one subject has this value."""
    return all(_outcome(condition, value) is not (not outcome) for condition, outcome in literals.items())


def _values_to_try(literals: Conditions) -> list[Value]:
    parts = (part for condition in literals for part in getattr(condition, "parts", [condition]))
    tests = [part for part in parts if isinstance(part, Test) and part.comparison in ("==", "<", ">", "in")]
    named = [value for test in tests for value in (test.operand if type(test.operand) is tuple else [test.operand])]
    numbers = {value + step for value in named if type(value) is int for step in (-1, 0, 1)}
    if not any(test.comparison in "<>" and type(test.operand) is int for test in tests):
        return [*named, _ANOTHER]
    # Code that asks both `n == 1` and `n > 1` takes it that n is never less.
    if any(test.comparison == "==" for test in tests):
        numbers.remove(min(numbers))
    return [*numbers, *(value for value in named if type(value) is not int)]


def _outcome(condition: Condition, value: Value) -> bool | None:
    if isinstance(condition, Compound):
        settled = {part: _outcome(part, value) for part in condition.parts if isinstance(part, Test)}
        return condition.implied({part: outcome for part, outcome in settled.items() if outcome is not None})
    assert isinstance(condition, Test)
    if isinstance(condition.operand, Symbolic) or isinstance(value, Symbolic):
        return None
    if value is _ANOTHER:
        return False if condition.comparison in ("==", "in") else None
    try:
        return COMPARISONS[condition.comparison](value, condition.operand)
    except KeyError, TypeError:
        return None

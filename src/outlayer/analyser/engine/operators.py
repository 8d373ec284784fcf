"""Arithmetic and comparisons."""

import ast
import operator
from collections.abc import Callable
from itertools import islice
from typing import Any

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.choices import Choice, leaves, map_leaves
from outlayer.analyser.engine.conditions import COMPARISONS, Value, test
from outlayer.analyser.engine.containers import Dict, List
from outlayer.analyser.engine.core import (
    ABSENT,
    Abstract,
    Call,
    Member,
    Offset,
    Run,
    Text,
    Unknown,
    concatenate,
    is_constant,
)
from outlayer.analyser.engine.externals import External
from outlayer.analyser.engine.objects import Instance

SYMBOLS: dict[type[ast.operator], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.BitOr: "|",
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
# Each comparison as one that conditions know, and whether it is that one's opposite.
_RELATIONS: dict[type[ast.cmpop], tuple[str, bool]] = {
    ast.Eq: ("==", False),
    ast.Is: ("==", False),
    ast.NotEq: ("==", True),
    ast.IsNot: ("==", True),
    ast.Lt: ("<", False),
    ast.GtE: ("<", True),
    ast.Gt: (">", False),
    ast.LtE: (">", True),
    ast.In: ("in", False),
    ast.NotIn: ("in", True),
}
_MIRRORED = {"==": "==", "<": ">", ">": "<", "in": "contains"}
_LARGEST = 2**63


def arithmetic(run: Run, symbol: str, left: Value, right: Value) -> Value:
    """`symbol` is an operator, with `=` after it when it works in place."""
    run.observe(symbol.removesuffix("="), left, right)
    if type(left) is Choice and type(right) is Choice and left.size * right.size > limits.ALTERNATIVES:
        # Two values that come from one output share its conditions, and so have no more combinations than it has.
        combinations = (pair for conditions, _ in leaves(left, run.conditions) for pair in leaves(right, conditions))
        if next(islice(combinations, 2 * limits.ALTERNATIVES, None), None):
            return Unknown()
    return run.explore(lambda: _arithmetic(run, symbol, run.definite(left), run.definite(right)))


def _arithmetic(run: Run, symbol: str, left: Value, right: Value) -> Value:
    if isinstance(left, Abstract) and (result := left.operate(run, symbol, right, False)) is not NotImplemented:
        return result
    symbol = symbol.removesuffix("=")
    if isinstance(right, Abstract) and (result := right.operate(run, symbol, left, True)) is not NotImplemented:
        return result
    if symbol == "+" and (isinstance(left, str | Text) or isinstance(right, str | Text)):
        return concatenate(left, right)
    if symbol == "%" and isinstance(left, str):
        return run.call(left, Call(run, run.site, [right]), "__mod__")
    if symbol == "/" and (isinstance(left, str | Text) or isinstance(right, str | Text)):  # as paths are joined
        return concatenate(left, "/", right)
    if isinstance(left, int | float) and isinstance(right, int | float):
        return _fold(symbol, left, right)
    if isinstance(left, Unknown) and type(right) is int and symbol in ("+", "-"):
        return Offset(left, right if symbol == "+" else -right, "loop" if left.origin == "loop" else "opaque")
    return _made_from(left, right)


def _made_from(left: Value, right: Value) -> Unknown:
    result = Unknown()
    for operand in (right, left):
        if isinstance(operand, Unknown):
            result.made_at = operand.made_at or result.made_at
            result.origin = "loop" if operand.origin == "loop" else result.origin
    return result


def _fold(symbol: str, left: float, right: float) -> Value:
    if symbol not in _ARITHMETIC or max(abs(left), abs(right)) > _LARGEST or (symbol == "**" and abs(right) > 64):
        return Unknown()
    try:
        return _ARITHMETIC[symbol](left, right)
    except ArithmeticError:
        return Unknown()


def negate(run: Run, value: Value) -> Value:
    return map_leaves(run.truth(value), operator.not_)


def compare(run: Run, comparison: ast.cmpop, left: Value, right: Value) -> Value:
    relation, opposite = _RELATIONS[type(comparison)]
    run.observe(relation, left, right)

    def action() -> Value:
        result = relate(run, relation, run.definite(left), run.definite(right))
        if not opposite or not isinstance(result, bool | Choice):
            return result
        return negate(run, result)

    return run.explore(action)


def relate(run: Run, relation: str, left: Value, right: Value) -> Value:
    if relation == "in" and isinstance(right, Instance):
        if method := right.method("__contains__"):
            return run.truth(method.call(Call(run, run.site, [left])))
        right = right.base if isinstance(right.base, Dict) else right
    if relation == "in" and isinstance(right, List | Dict):
        return _membership(run, left, right)
    return _relate_single(run, relation, left, right)


def _relate_single(run: Run, relation: str, left: Value, right: Value) -> Value:
    if is_constant(left) and is_constant(right):
        try:
            return COMPARISONS[relation](left, right)
        except TypeError:
            return Unknown()
    if relation == "==" and type(right) is bool and isinstance(left, Unknown):
        return run.truth(left) if right else negate(run, left)
    if relation == "==" and ((left is None and _is_something(right)) or (right is None and _is_something(left))):
        return False
    for value, other, reflected in ((left, right, False), (right, left, True)):
        result = value.operate(run, relation, other, reflected) if isinstance(value, Abstract) else NotImplemented
        if result is not NotImplemented:
            return result
    return _relate_unknowns(run, relation, left, right)


def _is_something(value: Value) -> bool:
    """Whether it is sure not to be None."""
    if isinstance(value, External):
        return value.origin != "option"
    is_from_batch = isinstance(value, Member) and value.origin in ("loop", "undefined") and value.name.isdigit()
    return is_from_batch or type(value) is Text or not isinstance(value, Unknown)


def _relate_unknowns(run: Run, relation: str, left: Value, right: Value) -> Value:
    if isinstance(left, Unknown) and isinstance(right, Unknown) and relation != "in":
        first, second = Offset(left, 0, "opaque"), Offset(right, 0, "opaque")
        if first.base is second.base:
            return COMPARISONS[relation](first.amount, second.amount)
    if isinstance(left, External) and isinstance(right, External) and relation == "==":
        return left.name == right.name or Unknown()
    if isinstance(left, Unknown) and not (isinstance(right, Unknown) and right.origin == "loop"):
        return run.current(Choice(test(left, relation, right), True, False))
    if isinstance(right, Unknown):
        return run.current(Choice(test(right, _MIRRORED[relation], left), True, False))
    return (relation == "==" and left is right) or Unknown()


def _membership(run: Run, value: Value, container: List | Dict) -> Value:
    if isinstance(container, Dict) and is_constant(value):
        return container.has(run, value)
    members, exact = container.elements(run)
    certain = tuple(member for member in members if is_constant(member))
    if is_constant(value) and value in certain:
        return True
    if not exact or len(certain) < len(members):
        optional = (member for member in members if any(leaf == value for _, leaf in leaves(member, run.conditions)))
        found = next(optional, None) if is_constant(value) else None
        return Unknown() if found is None else map_leaves(found, lambda leaf: leaf is not ABSENT and leaf == value)
    if isinstance(value, Unknown):
        return run.current(Choice(test(value, "in", certain), True, False))
    return False if is_constant(value) else Unknown()

"""Statements that branch, or leave a block early."""

import ast
from collections.abc import Callable
from functools import partial

from outlayer.analyser.engine import limits, operators
from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.containers import List
from outlayer.analyser.engine.core import PENDING, Call, Ending, Run, Unknown
from outlayer.analyser.engine.modules import bind
from outlayer.analyser.engine.objects import Instance

_BY_REACH = ("continue", "break", "return", "raise")


def return_(run: Run, node: ast.Return) -> Ending:
    return leave(run, node.value and run.evaluate(node.value), "return")


def leave(run: Run, value: Value, ending: Ending) -> Ending:
    if run.frames:
        frame = run.frames[-1]
        here = run.written(PENDING, value, frame.entered)
        frame.result = here if frame.result is PENDING else _fill(run, frame.result, here)
    return ending


def _fill(run: Run, result: Value, here: Value) -> Value:
    """An earlier return wins over a later one."""
    outer, run.conditions = run.conditions, run.frames[-1].entered
    try:
        return run.explore(lambda: run.current(here) if (earlier := run.definite(result)) is PENDING else earlier)
    finally:
        run.conditions = outer


def if_(run: Run, node: ast.If) -> Ending:
    return _branch(run, run.evaluate(node.test), lambda: run.execute(node.body), lambda: run.execute(node.orelse))


def assert_(run: Run, node: ast.Assert) -> Ending:
    # Only a plain test of options can rule a branch out, and the others are not worth their cost.
    if not any(isinstance(part, ast.Call | ast.Subscript) for part in ast.walk(node.test)):
        _branch(run, run.evaluate(node.test), lambda: None, lambda: "raise")
    elif run.may_use_output(node.test):
        run.evaluate(node.test)
    return None


def _branch(run: Run, value: Value, then: Callable[[], Ending], otherwise: Callable[[], Ending]) -> Ending:
    outcome = run.condition(value)
    if isinstance(outcome, bool):
        return then() if outcome else otherwise()
    if len(run.conditions) >= limits.CONDITIONS:
        run.give_up()
        return None
    condition, when = outcome
    conditions, scope, created_under = run.conditions, run.scope, run.scope.created_under
    run.conditions = then_conditions = condition.assume(conditions, when)
    first = then()
    run.conditions = else_conditions = condition.assume(conditions, not when)
    scope.created_under = created_under
    second = otherwise()
    run.conditions, scope.created_under = conditions, created_under
    for taken, ending in ((then_conditions, first), (else_conditions, second)):
        if ending == "raise":
            run.raised_under[condition].append(taken)
    if first and second:
        return min(first, second, key=_BY_REACH.index)
    if (ending := first or second) and ending != "raise":
        run.conditions = else_conditions if first else then_conditions
        if ending == "return" and created_under is conditions:
            scope.created_under = run.conditions  # where it has returned, the locals are gone
    return None


def match(run: Run, node: ast.Match) -> Ending:
    subject = run.evaluate(node.subject)

    def matches(pattern: ast.pattern) -> Value:
        if isinstance(pattern, ast.MatchValue | ast.MatchSingleton):
            value = run.evaluate(pattern.value) if isinstance(pattern, ast.MatchValue) else pattern.value
            return operators.compare(run, ast.Eq(), subject, value)
        if isinstance(pattern, ast.MatchOr) and all(isinstance(each, ast.MatchValue) for each in pattern.patterns):
            values = [run.evaluate(each.value) for each in pattern.patterns if isinstance(each, ast.MatchValue)]
            return operators.compare(run, ast.In(), subject, List(run, values))
        for part in ast.walk(pattern):
            if isinstance(part, ast.MatchAs | ast.MatchStar) and part.name:
                bind(run, part.name, Unknown())
        return (isinstance(pattern, ast.MatchAs) and pattern.pattern is None) or Unknown()

    def from_case(index: int) -> Ending:
        if index == len(node.cases):
            return None
        case = node.cases[index]
        matched = matches(case.pattern)
        chosen = Unknown() if case.guard else matched
        return _branch(run, chosen, lambda: run.execute(case.body), lambda: from_case(index + 1))

    return from_case(0)


def with_(run: Run, node: ast.With) -> Ending:
    for item in node.items:
        value = run.evaluate(item.context_expr)
        if item.optional_vars:
            if isinstance(value, Instance) and value.method("__enter__"):
                value = run.call(value, Call(run, (run.code, item.context_expr), []), "__enter__")
            run.assign(item.optional_vars, value)
    ending = run.execute(node.body)
    return None if ending == "raise" else ending  # the manager may swallow it


def try_(run: Run, node: ast.Try) -> Ending:
    def body() -> Ending:
        return run.execute(node.body) or run.execute(node.orelse)

    def handle(handler: ast.ExceptHandler) -> Ending:
        if handler.name:
            bind(run, handler.name, Unknown())
        return run.execute(handler.body)

    # A handler that only reports, or that falls back to another import, changes nothing that matters here.
    rebuilds = [handler for handler in node.handlers if any(map(_is_assignment, handler.body))]
    rebuilds = [handler for handler in rebuilds if not _is_retry(node.body, handler.body)]
    if rebuilds and not isinstance(node.body[0], ast.Import | ast.ImportFrom):
        ending = _branch(run, Unknown(), body, lambda: handle(rebuilds[0]))
    else:
        ending = body()
        rebuilds = []
    for handler in node.handlers if run.thorough else ():
        if handler not in rebuilds[:1]:
            _branch(run, Unknown(), lambda: None, partial(handle, handler))
    return run.execute(node.finalbody) or (None if ending == "raise" and node.handlers else ending)


def _is_assignment(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) or (isinstance(node, ast.Return) and node.value is not None)


def _is_retry(body: list[ast.stmt], handler: list[ast.stmt]) -> bool:
    """Whether a handler only loads the same thing with other arguments, as for another version of a library."""
    match body, handler:
        case [ast.Assign(_, ast.Call(ast.Attribute(_, "load") as first))], [ast.Assign(_, ast.Call(second))]:
            return ast.compare(first, second)
    return False

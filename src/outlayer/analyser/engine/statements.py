"""Simple statements, and the table of all."""

import ast
from collections.abc import Callable
from typing import Any

from outlayer.analyser.engine import branches, definitions, loops, operators
from outlayer.analyser.engine.core import DEAD, Call, Ending, Run, Unknown
from outlayer.analyser.engine.externals import External

_EXITS = ("sys.exit", "builtins.exit", "builtins.quit")


def expression(run: Run, node: ast.Expr) -> Ending:
    callee = _external_callee(run, node.value)
    if callee.startswith(run.library.displays) and not run.thorough:
        calls_more = run.code.segment(node).count("(") > 1
        if not (calls_more and run.may_use_output(node.value)):
            return None
    run.evaluate(node.value)
    # A script's own top-level exit is often left in from debugging, and the code below it still matters.
    return branches.leave(run, DEAD, "raise") if callee in _EXITS and run.conditions else None


def _external_callee(run: Run, node: ast.expr) -> str:
    """The name of what is called, if it is `name(...)` or `name.attribute(...)` from outside the project."""
    if type(node) is ast.Call:
        function = node.func
        root, suffix = (function.value, f".{function.attr}") if type(function) is ast.Attribute else (function, "")
        if type(root) is ast.Name and type(value := run.evaluate(root)) is External:
            return value.spelling + suffix
    return ""


def assignment(run: Run, node: ast.Assign) -> Ending:
    value = run.evaluate(node.value)
    for target in node.targets:
        run.assign(target, value)
    return None


def annotated(run: Run, node: ast.AnnAssign) -> Ending:
    if node.value:
        run.assign(node.target, run.evaluate(node.value))
    return None


def augmented(run: Run, node: ast.AugAssign) -> Ending:
    left, right = run.evaluate(node.target), run.evaluate(node.value)
    run.site = run.code, node
    result = operators.arithmetic(run, operators.SYMBOLS.get(type(node.op), "?") + "=", left, right)
    if run.sampled_loops and isinstance(result, int | float):
        result = Unknown()
    if result is not left:
        run.assign(node.target, result)
    return None


def delete(run: Run, node: ast.Delete) -> Ending:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            container, index = run.evaluate(target.value), run.evaluate(target.slice)
            run.call(container, Call(run, (run.code, node), [index]), "pop")
    return None


# A test holds this against the running Python, which may have a kind of node that is new.
STATEMENTS: dict[type[ast.stmt], Callable[[Run, Any], Ending]] = {
    ast.Expr: expression,
    ast.Assign: assignment,
    ast.AnnAssign: annotated,
    ast.AugAssign: augmented,
    ast.Return: branches.return_,
    ast.Raise: lambda run, node: branches.leave(run, DEAD, "raise"),
    ast.Break: lambda run, node: "break",
    ast.Continue: lambda run, node: "continue",
    ast.If: branches.if_,
    ast.Assert: branches.assert_,
    ast.Match: branches.match,
    ast.For: loops.for_,
    ast.AsyncFor: loops.for_,
    ast.While: loops.while_,
    ast.With: branches.with_,
    ast.AsyncWith: branches.with_,
    ast.Try: branches.try_,
    ast.TryStar: branches.try_,
    ast.FunctionDef: definitions.function,
    ast.AsyncFunctionDef: definitions.function,
    ast.ClassDef: definitions.class_,
    ast.Import: definitions.import_,
    ast.ImportFrom: definitions.import_from,
    ast.Global: definitions.outer_names,
    ast.Nonlocal: definitions.outer_names,
    ast.Delete: delete,
    ast.Pass: lambda run, node: None,
    ast.TypeAlias: lambda run, node: None,
}

"""Evaluate expressions."""

import ast
from collections.abc import Callable
from typing import Any

from outlayer.analyser.engine import limits, operators
from outlayer.analyser.engine.choices import Choice, leaves
from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.containers import Dict, List, Slice, as_dict
from outlayer.analyser.engine.core import ABSENT, Call, Run, Unknown, concatenate, is_constant, unknown
from outlayer.analyser.engine.externals import External
from outlayer.analyser.engine.loops import each_turn
from outlayer.analyser.engine.modules import Imported, missing_global
from outlayer.analyser.engine.objects import Class, Function
from outlayer.analyser.engine.scopes import Scope


def name(run: Run, node: ast.Name) -> Value:
    identifier, scope = node.id, run.scope
    while identifier not in scope.names:
        if scope.parent is None:
            return missing_global(run, scope.globals, identifier)
        scope = scope.parent
    if run.distrust_rebound and not run.thorough and scope.parent is None and identifier in scope.globals.rebound:
        return unknown(reason=f"`{identifier}` is assigned several times")
    value = scope.names[identifier]
    kind = type(value)
    if kind is not Choice and kind is not Imported:
        return value
    return run.current(value.resolve(run) if isinstance(value, Imported) else value)


def attribute(run: Run, node: ast.Attribute) -> Value:
    value = run.evaluate(node.value)
    run.site = run.code, node
    return run.attribute(value, node.attr)


def subscript(run: Run, node: ast.Subscript) -> Value:
    value, index = run.evaluate(node.value), run.evaluate(node.slice)
    run.site = run.code, node
    return run.item(value, index)


def slice_(run: Run, node: ast.Slice) -> Value:
    return Slice(*(part and run.evaluate(part) for part in (node.lower, node.upper, node.step)))


def call(run: Run, node: ast.Call) -> Value:
    function = node.func
    if type(function) is ast.Attribute:
        callee, method = run.evaluate(function.value), function.attr
    else:
        callee, method = run.evaluate(function), None
    args, keywords, tables, spreads = [], {}, [], False
    for argument in node.args:
        args.append(run.evaluate(argument))
        if type(argument) is ast.Starred:
            spreads = True
    for keyword in node.keywords:
        if keyword.arg:
            keywords[keyword.arg] = run.evaluate(keyword.value)
        else:
            tables.append(run.evaluate(keyword.value))
    site = run.site = run.code, node
    if spreads or tables:
        return run.explore(_call_spread, callee, Call(run, site, args, keywords), tables, method)
    if type(callee) is External and not run.thorough:  # by far the commonest callee, and most are of no interest
        callee, method = callee.attribute(run, method) if method else callee, None
        if type(callee) is External and callee.handler is None:
            return Call(run, site, args, keywords).unknown(callee.reason)
    return run.call(callee, Call(run, site, args, keywords), method)


class _Spread:
    def __init__(self, value: Value) -> None:
        self.value = value


def starred(run: Run, node: ast.Starred) -> Value:
    return _Spread(run.evaluate(node.value))


def _spread(run: Run, values: list[Value]) -> tuple[list[Value], bool]:
    flat, exact = [], True
    for value in values:
        elements, all_there = run.elements(value.value) if type(value) is _Spread else ([value], True)
        flat += elements
        exact &= all_there
    return (flat, exact) if len(flat) <= limits.ITEMS else ([Unknown()], False)


def _call_spread(callee: Value, call: Call, tables: list[Value], method: str | None) -> Value:
    run = call.run
    args, exact = _spread(run, call.args)
    keywords, is_open = dict(call.keywords), call.open or not exact
    passes_on = method is None and _is_own(run.definite(callee))  # a key that only some paths have, as it is
    for table in tables:
        extra = as_dict(run.definite(table))
        is_open |= extra is None or extra.open
        for key, value in list(extra.entries.items()) if extra else ():
            optional = not passes_on and any(leaf is ABSENT for _, leaf in leaves(value, run.conditions))
            value = run.definite(value) if optional else value
            if isinstance(key, str) and value is not ABSENT:
                keywords[key] = value
    return run.call(callee, Call(run, call.site, args, keywords, is_open), method)


def _is_own(callee: Value) -> bool:
    return isinstance(callee.find("__init__") if isinstance(callee, Class) else callee, Function)


def sequence(run: Run, node: ast.List | ast.Tuple | ast.Set) -> Value:
    if len(node.elts) > limits.ITEMS:
        return unknown(reason="the constant is too large")
    made = List(run, map(run.evaluate, node.elts), is_tuple=type(node) is ast.Tuple)
    return run.explore(_flattened, run, made) if _Spread in map(type, made.values) else made


def _flattened(run: Run, items: List) -> List:
    return List(run, *_spread(run, items.values), items.is_tuple)


def dictionary(run: Run, node: ast.Dict) -> Value:
    if len(node.keys) > limits.ITEMS:
        return unknown(reason="the constant is too large")
    table = Dict(run)
    table.imported &= not node.keys
    for key_node, value_node in zip(node.keys, node.values, strict=True):
        key, value = run.evaluate(key_node) if key_node else ABSENT, run.evaluate(value_node)
        if key_node is None:
            run.explore(lambda given: table.update(run, run.definite(given)), value)
        elif is_constant(key):
            table.entries[key] = value
        else:
            run.explore(table.set_item, run, key if type(key) is Unknown else Unknown(), value)
    return table


def comprehension(run: Run, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Value:
    result = Dict(run) if isinstance(node, ast.DictComp) else List(run)

    def collect() -> None:
        match node, result:
            case ast.DictComp(key=part, value=None), Dict() as table:  # {**part for part in parts}
                run.explore(lambda given: table.update(run, run.definite(given)), run.evaluate(part))
            case ast.DictComp(key=key, value=value), Dict() as table:
                run.explore(table.set_item, run, run.evaluate(key), run.evaluate(value))
            case ((ast.ListComp(elt=part) | ast.SetComp(elt=part) | ast.GeneratorExp(elt=part)), List() as items):
                if isinstance(part, ast.Starred):
                    run.explore(items.extend, run, run.evaluate(part.value))
                else:
                    items.append(run, run.evaluate(part))

    def loop(clauses: list[ast.comprehension]) -> None:
        def turn() -> None:
            outcomes = [run.condition(run.evaluate(test)) for test in clauses[0].ifs]
            undecided = [outcome for outcome in outcomes if not isinstance(outcome, bool)]
            if False in outcomes:
                return
            # As in `{name: value for name, value in settings.items() if value is not None}`.
            is_setting = all(subject.origin == "option" for each, _ in undecided for subject in each.subjects)
            for condition, when in undecided if is_setting else ():
                run.conditions = condition.assume(run.conditions, when)
            loop(clauses[1:]) if clauses[1:] else collect()
            if not is_setting:
                result.forget()

        each_turn(run, clauses[0].target, run.evaluate(clauses[0].iter), turn, builds=True)

    outer = run.scope
    run.scope = Scope(outer, run.conditions)
    try:
        loop(node.generators)
    finally:
        run.scope = outer
    return result


def binary(run: Run, node: ast.BinOp) -> Value:
    left, right = run.evaluate(node.left), run.evaluate(node.right)
    run.site = run.code, node
    return operators.arithmetic(run, operators.SYMBOLS.get(type(node.op), "?"), left, right)


def unary(run: Run, node: ast.UnaryOp) -> Value:
    value = run.evaluate(node.operand)
    run.site = run.code, node
    if type(node.op) is ast.Not:
        return operators.negate(run, value)
    if type(node.op) is ast.USub:
        return -value if isinstance(value, int | float) else operators.arithmetic(run, "*", value, -1)
    return value if type(node.op) is ast.UAdd else operators.arithmetic(run, "~", value, Unknown())


def comparison(run: Run, node: ast.Compare) -> Value:
    left, *others = (run.evaluate(operand) for operand in (node.left, *node.comparators))
    run.site = run.code, node
    if len(others) == 1:
        return operators.compare(run, node.ops[0], left, others[0])
    run.observe("chain", left, *others)
    return Unknown()


def boolean(run: Run, node: ast.BoolOp, start: int = 0) -> Value:
    first = run.evaluate(node.values[start])
    if start == len(node.values) - 1:
        return first
    outcomes = (lambda: run.current(first), lambda: boolean(run, node, start + 1))
    return _either(run, first, *(outcomes if type(node.op) is ast.Or else reversed(outcomes)))


def conditional(run: Run, node: ast.IfExp) -> Value:
    return _either(run, run.evaluate(node.test), lambda: run.evaluate(node.body), lambda: run.evaluate(node.orelse))


def _either(run: Run, test: Value, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
    outcome = run.condition(test)
    if isinstance(outcome, bool):
        return then() if outcome else otherwise()
    condition, when = outcome
    return run.fork(condition, then, otherwise) if when else run.fork(condition, otherwise, then)


def formatted(run: Run, node: ast.JoinedStr) -> Value:
    return concatenate(*[run.current(run.evaluate(part)) for part in node.values])


def template(run: Run, node: ast.TemplateStr) -> Value:
    for part in node.values:
        run.evaluate(part)
    return Unknown()


def field(run: Run, node: ast.FormattedValue | ast.Interpolation) -> Value:
    """What stands in braces. Only a name can be part of another name, so the rest is seldom worth evaluating."""
    is_name = not node.format_spec and _is_name(node.value)
    value = run.evaluate(node.value) if is_name or run.may_use_output(node) else None
    run.site = run.code, node
    run.observe("format", value)
    return value if is_name else Unknown()


def _is_name(node: ast.expr) -> bool:
    """Whether it only looks something up, as `config["model"].lower()` does."""
    match node:
        case ast.Attribute(ast.Call(function, [])):
            return _is_name(function)
        case ast.Attribute(owner) | ast.Subscript(owner, ast.Constant() | ast.Name()):
            return _is_name(owner)
        case ast.Call(ast.Attribute(owner, "lower" | "upper" | "capitalize" | "title" | "get" | "replace")):
            return _is_name(owner)
    return type(node) is ast.Name


def lambda_(run: Run, node: ast.Lambda) -> Value:
    defined = Function(run, node)
    run.objects.append(defined)
    return defined


def named(run: Run, node: ast.NamedExpr) -> Value:
    value = run.evaluate(node.value)
    run.assign(node.target, value)
    return value


def yield_(run: Run, node: ast.Yield | ast.YieldFrom) -> Value:
    value = node.value and run.evaluate(node.value)
    if run.frames:
        frame = run.frames[-1]
        if not isinstance(frame.yields, List):
            frame.yields = List(run)
            frame.yields.created_under, frame.yields.loops = frame.entered, ()
        run.explore(frame.yields.append if type(node) is ast.Yield else frame.yields.extend, run, value)
        value = value if type(node) is ast.Yield else Unknown()
        frame.yielded = value if frame.yielded is ABSENT else run.written(frame.yielded, value, frame.entered)
    return Unknown()


# A test holds this against the running Python, which may have a kind of node that is new.
EXPRESSIONS: dict[type[ast.expr], Callable[[Run, Any], Value]] = {
    ast.Constant: lambda run, node: node.value,
    ast.Name: name,
    ast.Attribute: attribute,
    ast.Subscript: subscript,
    ast.Slice: slice_,
    ast.Call: call,
    ast.Starred: starred,
    ast.List: sequence,
    ast.Tuple: sequence,
    ast.Set: sequence,
    ast.Dict: dictionary,
    ast.ListComp: comprehension,
    ast.SetComp: comprehension,
    ast.GeneratorExp: comprehension,
    ast.DictComp: comprehension,
    ast.BinOp: binary,
    ast.UnaryOp: unary,
    ast.Compare: comparison,
    ast.BoolOp: boolean,
    ast.IfExp: conditional,
    ast.JoinedStr: formatted,
    ast.TemplateStr: template,
    ast.FormattedValue: field,
    ast.Interpolation: field,
    ast.NamedExpr: named,
    ast.Lambda: lambda_,
    ast.Yield: yield_,
    ast.YieldFrom: yield_,
    ast.Await: lambda run, node: run.evaluate(node.value),
}

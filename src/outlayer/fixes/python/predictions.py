"""Edits to what is done with a prediction."""

import ast
import re
from collections.abc import Iterator

from outlayer.checks.changes import LINEAR
from outlayer.fixes.documents import NoFixError, require
from outlayer.fixes.python.names import Names
from outlayer.fixes.python.source import Source, argument, arguments, last_name
from outlayer.records import Edit, Span, Step, Stop, Use
from outlayer.rules.schema import Profile

_ABOUT_THE_TENSOR = re.compile("grad|hook|_$")  # attributes that would then be those of a copy
_TO_ARRAY = ("numpy", "detach", "cpu")
_TRUTH_AND_PREDICTION = re.compile("y_(true|pred|score)")


def activation_edits(source: Source, stop: Stop, name: str, profile: Profile) -> Iterator[Edit]:
    """Apply an activation to an expression, as in `model(x).sigmoid()` or `jax.nn.sigmoid(model(x))`."""
    node, function = source.node(stop.span), profile.functions.get(name)
    parent, (page, start, end) = source.parent(node), source.locate(node)
    is_changed = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store) and parent.value is node
    is_inspected = isinstance(parent, ast.Attribute) and _ABOUT_THE_TENSOR.search(parent.attr)
    if function is None or is_changed or is_inspected or isinstance(node, ast.NamedExpr):
        raise NoFixError
    axis = f"{profile.axis_argument}={stop.axis}" if "softmax" in name else ""
    if function.startswith("."):
        is_atom = isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript)
        opening, closing = ("", f"{function}({axis})") if is_atom else ("(", f"){function}({axis})")
    else:
        names = Names(source, node, profile)
        opening = f"{names.spell(function)}("
        closing = f", {axis})" if axis and stop.axis != -1 else ")"
        require(not names.edits or function.partition(".")[0] in profile.packages)  # another may not be installed
        yield from names.edits
    yield from [page.edit(start, start, opening)] if opening else ()
    yield page.edit(end, end, closing + ".numpy()" * (stop.form == "predicted"))


def cut_off_edits(source: Source, use: Use, new: float) -> Iterator[Edit]:
    """Only a literal is overwritten: a variable may have other uses."""
    parts = _parts(source, source.node(use.span))
    literals = [part for part in parts if isinstance(part, ast.Constant) and part.value == use.threshold]
    require(len(literals) == 1)
    yield source.replace(literals[0], f"{new:g}")


def axis_edits(source: Source, step: Step, profile: Profile) -> Iterator[Edit]:
    """The axis of an argmax."""
    call = source.node(step.span)
    if not isinstance(call, ast.Call) or last_name(call) not in ("argmax", "max"):
        raise NoFixError
    require(step.class_axis)
    is_method, axis = _is_method(source, call), step.class_axis
    key = next((key for key in ("dim", "axis") if argument(call, key, None)), None)
    position = 0 if is_method else 1
    if key is None and len(call.args) == position and is_method:
        page, _, end = source.locate(call)
        require(not call.keywords)
        yield page.edit(end - 1, end - 1, str(axis))  # PyTorch and NumPy name it differently
    else:
        module = Names(source, call, profile).dotted(call.func) or ""
        own_key = profile.axis_argument if module.partition(".")[0] in profile.packages else "axis"
        yield source.set_argument(call, key or own_key, position, str(axis))


def type_edits(source: Source, old: Step, new: Step, profile: Profile, *, is_tensor: bool) -> Iterator[Edit]:
    """An activation may also turn an array into a tensor, or the reverse. Code after it must not miss that."""
    call = source.node(old.span)
    function = call.func if isinstance(call, ast.Call) else call
    package = (Names(source, call, profile).dotted(function) or "").partition(".")[0]
    if package and package not in (*profile.packages, *profile.names):
        require(new.name == LINEAR and not is_tensor)
    elif new.name == LINEAR and profile.activation_layer and not is_tensor:
        conversions = [read for name in _TO_ARRAY for read in source.reads[name] if isinstance(read, ast.Attribute)]
        for conversion in conversions:
            outer = source.parent(conversion)
            require(conversion.value is call and conversion.attr == "numpy" and isinstance(outer, ast.Call))
            page, _, end = source.locate(call)
            yield page.edit(end, source.locate(outer)[2])  # type: ignore[arg-type]


def column_edits(source: Source, step: Step) -> Iterator[Edit]:
    match source.node(step.span):
        case ast.Subscript(slice=ast.Tuple(elts=[_, ast.Constant() as column])):
            yield source.replace(column, str(step.dim))
        case _:
            raise NoFixError


def swap_edits(source: Source, span: Span) -> Iterator[Edit]:
    """The first two arguments of a metric."""
    parts = _parts(source, source.node(span))
    require(len(parts) == 2 and not any(isinstance(part, ast.GeneratorExp | ast.NamedExpr) for part in parts))
    texts = list(map(source.text, parts))
    require(not any("\n" in text for text in texts))
    yield from map(source.replace, parts, reversed(texts), strict=True)


def operand(source: Source, span: Span) -> Span:
    """The expression that a step, a cut-off or a metric is given first."""
    node = source.node(span)
    given = [part for part in _parts(source, node) if not isinstance(part, ast.Constant)]
    require(given)
    return source.span(given[0])


def _parts(source: Source, node: ast.expr) -> list[ast.expr]:
    """The first two operands."""
    match node:
        case ast.Compare(left=left, comparators=[right]):
            return [left, right]
        case ast.Subscript(value=value):
            return [value]
        case ast.Call(func=function, args=given, keywords=keywords):
            arguments(node)  # declines `*args` and `**kwargs`
            receiver = [function.value] if isinstance(function, ast.Attribute) and _is_method(source, node) else []
            named = [each for each in keywords if _TRUTH_AND_PREDICTION.fullmatch(each.arg or "")]
            named.sort(key=lambda each: each.arg != "y_true")
            return [*receiver, *given, *(each.value for each in named)][:2]
    raise NoFixError


def _is_method(source: Source, call: ast.Call) -> bool:
    if not isinstance(call.func, ast.Attribute):
        return False
    is_layer = last_name(call.func.value) == "self"
    return not (is_layer or Names(source, call, source.rules.profile(None)).is_module(call.func))

"""Spend the steps on the right work: leave code that leads nowhere, and calls that only repeat."""

import ast
import re
from collections.abc import Hashable, Iterator

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.choices import TOO_MANY, Choice, alternatives, is_model
from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.core import DEAD, Call, Ending, Frame, Member, Offset, Run, Unknown, unknown
from outlayer.workspace.code import Code

_ABOUT_MODEL = re.compile(r"[mM]odel|[nN]et\b|[nN]etwork|[lL]oss|[cC]riterion")
_FILLING = ("append", "extend", "insert", "add", "add_module", "update", "pop")


class Abandoned(Exception):
    """Raised to leave the function in hand, as if it had not been followed."""


def review(run: Run) -> None:
    """Leave a function that has long been busy with something other than layers, configs and losses."""
    run.review_at = run.steps + limits.STEPS_BETWEEN_REVIEWS
    run.note_progress()
    if not run.frames or run.thorough:
        return
    frame = run.frames[-1]
    is_idle = frame.own_steps(run) > limits.OWN_IDLE_STEPS + frame.own_credit(run)
    if run.steps - frame.steps > limits.CALL_IDLE_STEPS + run.credit - frame.credit:
        is_idle |= not may_be_about_model(run.code, frame)
    if is_idle and not run.is_needed(frame):
        raise Abandoned


def may_be_about_model(code: Code, frame: Frame) -> bool:
    if frame.is_about_model is None:
        is_in_model = frame.depth > 0 or is_model(frame.receiver)
        frame.is_about_model = is_in_model or _ABOUT_MODEL.search(code.segment(frame.node)) is not None
    return frame.is_about_model


def call_key(frame: Frame, caller: Frame | None) -> Hashable:
    """The same for calls that come by the same way, on the same object, with arguments of the same kinds."""
    call: Call = frame.call
    kinds = tuple(map(_kind, (*call.args, *call.keywords.values())))
    return hash((caller and caller.key, frame.node, call.site[1], id(frame.receiver), kinds))


def _kind(value: Value) -> Hashable:
    """Its class, or the place where it was made."""
    if isinstance(value, str | bool):
        return value
    return getattr(value, "cls", None) or getattr(value, "layer", None) or getattr(value, "site", None)


def model_depth(run: Run, frame: Frame) -> int:
    """How many models are being applied, one within the other, once this call has started."""
    caller = run.frames[-1] if run.frames else None
    if frame.is_initialiser or run.thorough:
        return 0
    is_another = is_model(frame.receiver) and not (caller and caller.depth and caller.receiver is frame.receiver)
    return (caller.depth if caller else 0) + is_another


def simplified(run: Run, value: Choice) -> Value:
    """A variable's value, without alternatives that double the work and tell nothing.

    Inside a model, the next layer also hides which of many tensors it held.
    """
    depth = run.frames[-1].depth if run.frames else 0
    alive = {id(leaf): leaf for leaf in alternatives(value) if leaf is not DEAD}.values()
    first = next(iter(alive), DEAD)
    if run.thorough or not all(_is_plain(run, leaf, depth) for leaf in alive):
        return value
    if len(alive) == 1 and (isinstance(first, Unknown) or (depth > 1 and hasattr(first, "steps"))):
        return first
    if alive and all(map(_is_blank, alive)):
        return unknown(reason=getattr(first, "reason", None))
    kinds = {(getattr(leaf, "layer", None), len(getattr(leaf, "steps", ()))) for leaf in alive}
    count = max(len(kinds), value.size // 6) if any(layer for layer, _ in kinds) else value.size
    return unknown(reason=None if depth else TOO_MANY) if count > limits.PLAIN_ALTERNATIVES[min(depth, 3)] else value


def _is_blank(value: Value) -> bool:
    """Whether nothing is known of it, not even a test that a later one has to agree with."""
    return not value.tests if isinstance(value, Unknown) else getattr(value, "layer", True) is None


def _is_plain(run: Run, value: Value, depth: int) -> bool:
    """Whether it is no setting, no part of the program, and nothing that a loss may be about to get."""
    if isinstance(value, Unknown):
        return type(value) in (Unknown, Member, Offset) and value.origin in ("opaque", "loop") and not value.parts
    if hasattr(value, "steps"):
        return depth > 0 and not run.may_be_output(value)
    return type(value) is float or getattr(value, "is_data", False)


def run_body(run: Run, frame: Frame, body: list[ast.stmt]) -> Ending:
    """Run a function's body. If it may be about a model, only the statement that takes too long is left out."""
    left_out = 0
    for statement in body:
        conditions, created_under = run.conditions, (scope := run.scope).created_under
        try:
            if ending := run.execute([statement]):
                return ending
        except Abandoned:
            nodes, left_out = list(ast.walk(statement)), left_out + 1
            may_go_on = left_out <= limits.STATEMENTS_LEFT_OUT and may_be_about_model(run.code, frame)
            if not may_go_on or any(type(node) is ast.Return for node in nodes):
                raise
            run.conditions, scope.created_under = conditions, created_under
            frame.inner_steps += frame.own_steps(run) - frame.own_credit(run)
            for target in _changed(nodes):
                if not (isinstance(target, ast.Name) and scope.names.get(target.id, DEAD) is frame.receiver):
                    run.assign(target, Unknown())
    return None


def _changed(nodes: list[ast.AST]) -> Iterator[ast.Name | ast.Attribute]:
    for node in nodes:
        match node:
            case ast.Name(_, ast.Store()) | ast.Attribute(ast.Name(), _, ast.Store()):
                yield node
            case ast.Subscript(ast.Name() | ast.Attribute(ast.Name()) as owner, _, ast.Store()):
                yield owner
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() | ast.Attribute(ast.Name()) as owner, method))):
                yield from [owner] if method in _FILLING else ()

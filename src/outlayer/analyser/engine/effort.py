"""Spend the steps on the right work: leave code that leads nowhere, and calls that only repeat."""

import ast
from collections.abc import Hashable, Iterator

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.choices import TOO_MANY, Choice, alternatives, is_model
from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.core import DEAD, Call, Ending, Frame, Member, Offset, Run, Unknown, unknown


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
    is_idle |= (
        not (frame.depth or is_model(frame.receiver))
        and run.steps - frame.steps > limits.CALL_IDLE_STEPS + run.credit - frame.credit
    )
    if is_idle and not run.is_needed(frame):
        raise Abandoned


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
    is_blank = all(isinstance(leaf, Unknown) or getattr(leaf, "layer", True) is None for leaf in alive)
    if (is_blank and alive) or value.size > limits.PLAIN_ALTERNATIVES[min(depth, 3)]:
        return unknown(reason=getattr(first, "reason", None) if is_blank else TOO_MANY if not depth else None)
    return value


def _is_plain(run: Run, value: Value, depth: int) -> bool:
    """Whether it is no setting, no part of the program, and nothing that a loss may be about to get."""
    if isinstance(value, Unknown):
        return type(value) in (Unknown, Member, Offset) and value.origin in ("opaque", "loop") and not value.parts
    if hasattr(value, "steps"):
        return depth > 0 and not run.may_be_output(value)
    return type(value) is float or getattr(value, "is_data", False)


def run_in_haste(run: Run, frame: Frame, body: list[ast.stmt]) -> Ending:
    """Run a model's method. Its head comes last, so a statement that takes too long is left out, and not the rest."""
    left_out = 0
    for statement in body:
        conditions, created_under = run.conditions, (scope := run.scope).created_under
        try:
            if ending := run.execute([statement]):
                return ending
        except Abandoned:
            nodes = list(ast.walk(statement))
            if (left_out := left_out + 1) > limits.STATEMENTS_LEFT_OUT or any(type(n) is ast.Return for n in nodes):
                raise
            run.conditions, scope.created_under = conditions, created_under
            frame.inner_steps += frame.own_steps(run) - frame.own_credit(run)
            scope.names |= {
                name: Unknown() for name in _changed_names(nodes) if scope.names.get(name) is not frame.receiver
            }
    return None


def _changed_names(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                yield name
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                yield name

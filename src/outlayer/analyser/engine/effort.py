"""Spend the steps on the right work: leave code that leads nowhere, and calls that only repeat."""

from collections.abc import Hashable

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.choices import Choice, is_model
from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.core import Call, Frame, Run, Unknown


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


def simplify_inputs(run: Run, frame: Frame, names: dict[str, Value]) -> None:
    """Deep inside a model, the next layer hides which of many tensors a block was given."""
    crowded = [
        name for name, value in names.items() if type(value) is Choice and value.size > limits.INNER_ALTERNATIVES
    ]
    if not crowded or run.thorough or not is_model(frame.receiver):
        return
    if len({id(each.receiver) for each in run.frames if is_model(each.receiver)}) > 2 and not run.is_needed(frame):
        names |= {name: Unknown() for name in crowded if not is_model(names[name])}

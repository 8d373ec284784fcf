"""Run a costly part of a model only once, if a later layer hides what it gives."""

from collections.abc import Iterator
from typing import Any

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.choices import Choice, alternatives, is_model
from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.containers import Dict, List
from outlayer.analyser.engine.core import DEAD, Frame, Run, Unknown
from outlayer.records import Span
from outlayer.workspace.code import span_of

_NESTING = 3  # of the containers in a result


def note_result(run: Run, frame: Frame, result: Value) -> None:
    """When the whole model returns, it shows which of its parts gave neither its output nor that of a loss."""
    if frame.depth > 1:
        is_costly = run.steps - frame.steps > limits.HIDDEN_STEPS and run.pairing_count == frame.pairing_count
        if is_costly and is_model(frame.receiver):
            run.costly_parts.append(((frame.node, frame.receiver), result))
    elif run.costly_parts and not (run.frames and run.frames[-1].depth):
        run.note_progress()
        heads = run.heads | _layers(result)
        hidden = {key: given for key, given in run.costly_parts if heads.isdisjoint(_layers(given))}
        shown = {key for key, given in run.costly_parts if not heads.isdisjoint(_layers(given))}
        run.hidden_parts |= {key: given for key, given in hidden.items() if heads and key not in shown}
        run.costly_parts = []


def stand_in(run: Run, value: Value, depth: int = 0) -> Value:
    """What has the form of an earlier result, and tells nothing of its values."""
    if type(value) is Choice:
        alive = [leaf for leaf in alternatives(value) if leaf is not DEAD]
        forms = {(type(leaf), getattr(leaf, "rank", None), len(_parts(leaf))) for leaf in alive}
        return stand_in(run, alive[0], depth) if len(forms) == 1 else Unknown()
    if isinstance(value, List) and depth < _NESTING:
        return List(run, [stand_in(run, each, depth + 1) for each in value.values], value.exact, value.is_tuple)
    tensor: Any = value
    return tensor.untraced(None).but(formula=None, terms=(), units=None) if hasattr(value, "steps") else Unknown()


def _layers(result: Value) -> set[Span]:
    return {span_of(layer) for leaf in _leaves(result, 0) if (layer := getattr(leaf, "layer", None))}


def _leaves(value: Value, depth: int) -> Iterator[Value]:
    for leaf in alternatives(value) if type(value) is Choice else [value]:
        yield leaf
        for part in _parts(leaf) if depth < _NESTING else ():
            yield from _leaves(part, depth + 1)


def _parts(value: Value) -> list[Value]:
    if isinstance(value, Dict):
        return list(value.entries.values())
    if isinstance(value, List):
        return value.values
    is_record = hasattr(value, "cls") and not is_model(value)
    return list(getattr(value, "attributes", {}).values()) if is_record else []

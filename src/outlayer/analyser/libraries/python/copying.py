"""`copy`: what is done to a copy must leave its original as it is."""

import copy
from typing import Any

from outlayer.analyser.engine import Bound, Call, Choice, Dict, Instance, List, Member, Run, Unknown, Value, map_leaves
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.layers import Copier, Layer
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.python.options import Options

_MOST_OBJECTS = 2_000  # in one deep copy
_CHANGEABLE = (Instance, Layer, List, Dict, Array, Bound)


@library.function("copy", "copy")
def shallow_copy(call: Call) -> Value:
    original = call.arg(0, "x")
    shares_layers = isinstance(original, Layer) or (isinstance(original, Instance) and original.base is not None)
    if shares_layers or not _can_change(original):
        return original
    twin = copy.copy(original)
    _copy_parts(call.run, twin, original, lambda part: part)
    return twin


@library.function("copy", "deepcopy")
def deep_copy(call: Call) -> Value:
    run = call.run
    twins: dict[int, Value] = {}  # by the original's identity, so that what it shares stays shared
    unfinished: list[tuple[Value, Value]] = []

    def twin_of(original: Value) -> Value:
        if isinstance(original, Choice):
            return map_leaves(original, twin_of)
        if not _can_change(original):
            return original
        if id(original) not in twins:
            twins[id(original)] = copy.copy(original)
            unfinished.append((twins[id(original)], original))
        return twins[id(original)]

    result = twin_of(call.arg(0, "x"))
    while unfinished:
        if len(twins) > _MOST_OBJECTS or run.exhausted:
            return call.unknown("the copy is too large to follow")
        _copy_parts(run, *unfinished.pop(), twin_of)
        run.steps += 1
        run.credit += 1
    return result


def _can_change(value: Value) -> bool:
    """An unknown with no parts keeps its identity, so that tests of it and of its copy agree."""
    return isinstance(value, _CHANGEABLE) or ((type(value) is Unknown or type(value) is Options) and bool(value.parts))


def _copy_parts(run: Run, twin: Value, original: Value, copy_of: Copier) -> None:
    match twin:
        case Layer():
            twin.copy_parts(run, copy_of)
        case Instance():
            twin.attributes = _copied(twin.attributes, original, copy_of)
            twin.missing = {}
            twin.first_models = _copied(twin.first_models, original, copy_of)
            twin.base, twin.created_under = copy_of(twin.base), run.conditions
            run.objects.append(twin)
        case List():
            twin.values = list(map(copy_of, twin.values))
            twin.created_under, twin.loops = run.conditions, run.sampled_loops
        case Dict():
            twin.entries, twin.created_under = _copied(twin.entries, original, copy_of), run.conditions
            twin.owner = copy_of(twin.owner)
        case Bound():
            twin.receiver = copy_of(twin.receiver)
        case Options():
            twin.table = Dict(run, {key: copy_of(part) for key, part in twin.table.entries.items()}, twin.table.open)
            twin.parts = twin.table.entries
        case Unknown() if twin.parts:
            twin.parts = {key: copy_of(part) for key, part in twin.parts.items()}


def _copied(parts: dict[Any, Value], original: Value, copy_of: Copier) -> dict[Any, Value]:
    """Without what only stands in for the original's missing attributes, since calling one would act on it."""
    return {
        key: copy_of(part) for key, part in parts.items() if not (isinstance(part, Member) and part.owner is original)
    }

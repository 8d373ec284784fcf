"""Find the expressions that each output passes through, so that a fix can edit one of them.

An output carries its route with it. That makes copies of tensors, which hides a change in place, so a fix compares the
uses that this pass finds with those of the plain `Tracer`.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from operator import eq
from typing import Any, TypeGuard

from outlayer.analyser.engine import (
    ABSENT,
    DEAD,
    Call,
    Files,
    Instance,
    List,
    Site,
    Value,
    canonical,
    is_model,
    leaves,
    map_leaves,
    span_of,
)
from outlayer.analyser.libraries.core.registry import RuledLibrary
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.keras.base import KerasLayer
from outlayer.analyser.libraries.tensors.functions import gathered
from outlayer.analyser.uses import Tracer, continues
from outlayer.outputs.flow import Flow
from outlayer.records import RESHAPE, Consumer, Form, Span, Stop

# The layer and the steps that made an expression's value. None for any value that is not an output.
type Origin = tuple[Span, ...] | None
type Route = tuple[Stop, ...]

_MOST_ROUTES = 32  # to one use
_MAKE_ARRAYS = frozenset("numpy tolist item to_numpy device_get convert_to_numpy eval get_value".split())
_ARRAY_LIBRARIES = ("numpy", "pandas", "scipy", "sklearn", "builtins")


class Router(Tracer):
    def __init__(self, library: RuledLibrary, files: Files) -> None:
        super().__init__(library, files)
        self._span = cache(span_of)
        self._origins: dict[Site, set[Origin]] = defaultdict(set)
        self._scripted: set[Site] = set()  # evaluated by the top level, and not only on made-up arguments
        self._joins: dict[Span, dict[Route, None]] = defaultdict(dict)  # the other routes that lead into a call
        self._form: Form | None = None  # of what the latest call gave, if it changed that

    def origins(self, path: str) -> dict[Span, set[Origin]]:
        """All that each expression was seen to be. Made-up arguments say nothing of what a helper's callers pass."""
        return {
            self._span(site): origins
            for site, origins in self._origins.items()
            if site in self._scripted or site[0].path != path or any(origins)
        }

    def evaluate(self, node: ast.expr) -> Value:
        site, value = (self.code, node), super().evaluate(node)
        if isinstance(node, ast.Constant):
            return value
        found = [leaf for _, leaf in leaves(value, self.conditions) if leaf is not DEAD and leaf is not ABSENT]
        self._origins[site].update(map(self._origin, found))
        if not self.distrust_rebound:
            self._scripted.add(site)
        is_read = not isinstance(getattr(node, "ctx", None), ast.Store)
        if is_read and any(map(_is_output, found)):
            return map_leaves(value, lambda leaf: self._past(leaf, site) if _is_output(leaf) else leaf)
        return value

    def call(self, callee: Value, call: Call, method: str | None = None) -> Value:
        result, self._form = super().call(callee, call, method), None
        for _, leaf in leaves(callee, self.conditions):
            if _runs_keras(leaf, method):
                # What came before may be symbolic, and takes no functions.
                result = map_leaves(result, lambda output: _closed(output) if _is_output(output) else output)
                is_symbolic = not is_model(leaf) or (isinstance(call.raw(0), Tensor | List) and not method)
                self._form = "other" if is_symbolic else "predicted" if _predicts(method) else "tensor"
            elif _makes_array(canonical(leaf), method):
                self._form = "other"
            if canonical(leaf) or isinstance(leaf, Tensor):
                self._note_joins(result, call)
        return result

    def use(self, value: Value, consumer: Consumer | None, site: Site) -> None:
        for _, leaf in leaves(value, self.conditions) if consumer is None else ():
            if _is_output(leaf):
                self.record(leaf, "loss", site)
        super().use(value, consumer, site)

    def record(self, flow: Flow[Site], consumer: Consumer, site: Site, **details: Any) -> None:
        routes = list(islice(self._all_routes(getattr(flow, "route", ())), _MOST_ROUTES + 1))
        for route in routes[:_MOST_ROUTES]:
            super().record(flow, consumer, site, route=route, **details)
        if len(routes) > _MOST_ROUTES:
            super().record(flow, "computation", site)

    def _note_joins(self, result: Value, call: Call) -> None:
        """Where a library joins tensors, the result has the route of only one."""
        given = [part for part in self._watched([*call.args, *call.keywords.values()]) if _is_output(part)]
        for _, leaf in leaves(result, self.conditions) if given else ():
            for part in given:
                if _is_output(leaf) and continues(leaf, part, eq) and part.route != leaf.route[: len(part.route)]:
                    self._joins[self._span(call.site)][part.route] = None

    def _all_routes(self, route: Route, seen: frozenset[Span] = frozenset()) -> Iterator[Route]:
        yield route
        for index, stop in enumerate(route):
            for other in self._joins.get(stop.span, ()) if stop.span not in seen else ():
                yield from (start + route[index:] for start in self._all_routes(other, seen | {stop.span}))

    def _origin(self, value: Value) -> Origin:
        tensor = gathered(self, value)
        if tensor is None or not tensor.has_history:
            return None
        steps = (step.place for step in tensor.steps if step.name != RESHAPE)
        return tuple(map(self._span, filter(None, (tensor.layer, *steps))))

    def _past(self, tensor: Tensor, site: Site) -> Tensor:
        span, node = self._span(site), site[1]
        if any(stop.span == span for stop in tensor.route):  # a loop has brought it back
            return tensor
        form: Form = "tensor" if not tensor.route or tensor.route[-1].form == "tensor" else "other"
        if isinstance(node, ast.Call):
            form = self._form or form
        elif _takes_logits(node):  # so it was a library's record of outputs until now
            tensor = _closed(tensor)
        is_computed = tensor.formula is not None and tensor.formula.kind != "maximum"
        stop = Stop(span, len(tensor.steps), form, tensor.units, _class_axis(tensor), is_computed)
        return tensor.but(route=(*tensor.route, stop))


def _is_output(value: Value) -> TypeGuard[Tensor]:
    return isinstance(value, Tensor) and value.has_history


def _closed(tensor: Tensor) -> Tensor:
    return tensor.but(route=tuple(stop._replace(form="other") for stop in tensor.route))


def _predicts(method: str | None) -> bool:
    return (method or "").startswith("predict")


def _runs_keras(callee: Value, method: str | None) -> bool:
    if isinstance(callee, Instance):
        return not (method and callee.method(method)) and _runs_keras(callee.base, method)
    return isinstance(callee, KerasLayer) and (method is None or _predicts(method))


def _makes_array(callee: str, method: str | None) -> bool:
    return callee.partition(".")[0] in _ARRAY_LIBRARIES or (method or callee.rpartition(".")[2]) in _MAKE_ARRAYS


def _takes_logits(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr="logits") | ast.Subscript(slice=ast.Constant(value="logits")):
            return True
    return False


def _class_axis(tensor: Tensor) -> int | None:
    """As the latest softmax numbers it, if the layout is still the same."""
    softmax = next((step for step in reversed(tensor.steps) if "softmax" in step.name), None)
    if softmax is None or softmax.dim is None or tensor.class_axis is None:
        return tensor.class_axis
    is_same = (softmax.class_axis, softmax.rank) == (tensor.class_axis, tensor.rank) and tensor.has_batch
    return softmax.dim if is_same else tensor.class_axis

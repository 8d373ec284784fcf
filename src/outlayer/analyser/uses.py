"""Find every use of a program's outputs, so that a fix can tell what it would upset.

Lint skips the code that cannot lead to a loss. This pass runs all of it, and keeps account: an output that goes into an
operation, and neither comes out of it nor is followed into it, has been used there.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from operator import eq, is_
from typing import Any

from outlayer.analyser.engine import (
    Abstract,
    Bound,
    Call,
    Dict,
    Ending,
    Files,
    Instance,
    List,
    Member,
    Site,
    Slice,
    Stream,
    Unknown,
    Value,
    as_number,
    canonical,
    leaves,
)
from outlayer.analyser.libraries import Analysis
from outlayer.analyser.libraries.core.analysis import GuardedUse
from outlayer.analyser.libraries.core.layers import Layer, Measure
from outlayer.analyser.libraries.core.registry import RuledLibrary
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.outputs.flow import Flow
from outlayer.records import ARGMAX, THRESHOLD, Consumer, Output, Span

_NESTING = 3  # of the containers and objects in which outputs are looked for
_CONSUMERS: dict[str, Consumer] = {
    **dict.fromkeys("argmin argsort in_top_k".split(), "argmax"),
    **dict.fromkeys("print pprint format str repr imshow matshow plot scatter hist bar".split(), "display"),
}
# These look at the form of a tensor, and not at its values.
_READ_NO_VALUES = frozenset(
    "shape size ndim dim numel dtype device len type isinstance hasattr is_tensor zeros_like ones_like empty_like "
    "new_zeros new_ones get_shape int_shape".split()
)
# These build, train or describe a model. They make no predictions that the program could see.
_MAKE_NO_PREDICTIONS = _READ_NO_VALUES | frozenset(
    "add add_module append build compile fit fit_generator train_on_batch evaluate evaluate_generator test_on_batch "
    "parameters named_parameters modules named_modules zero_grad load_state_dict load_weights "
    "register_buffer save_hyperparameters log log_dict summary count_params plot_model print super __init__ "
    "init tabulate".split()
)


class _Setting(Flow[Site]):
    """Stands for a loss or a metric that the program also uses for something else."""

    def as_output(self, span: Callable[[Site], Span]) -> Output | None:
        return self.layer and Output(span(self.layer), from_layer=False)


class Tracer(Analysis):
    thorough = True

    def __init__(self, library: RuledLibrary, files: Files) -> None:
        super().__init__(library, files)
        self._accounted: list[Value] = []  # what was followed into the project's code, or has a use on record
        self._exporting = False

    def use(self, value: Value, consumer: Consumer | None, site: Site) -> None:
        for part in self._watched([value]):
            self._accounted.append(part)
            if consumer is None:
                continue
            if isinstance(part, Tensor):
                self.record(part, consumer, site)
            elif isinstance(part, Measure):
                self.record(_Setting(layer=part.site), "computation", site)
            else:
                self._export(part, site)

    def execute(self, body: list[ast.stmt]) -> Ending:
        if (
            self.frames
            and isinstance(whole := getattr(self.frames[-1].node, "body", None), list)
            and body[:1] == whole[:1]
        ):
            self._accounted += self._watched(self.scope.names.values())
        return super().execute(body)

    def call(self, callee: Value, call: Call, method: str | None = None) -> Value:
        given = list(self._watched([*call.args, *call.keywords.values()]))
        receivers = [leaf for _, leaf in leaves(callee, self.conditions) if not _only_runs(leaf, method)]
        held = list(self._watched(receivers))
        start, result = len(self._accounted), super().call(callee, call, method)
        if (given or held) and not isinstance(result, Layer):  # a layer holds what it is built from
            accounted = set(map(id, self._accounted[start:]))
            kept = list(self._watched([result, callee if isinstance(callee, List | Dict) else None]))
            has_run, is_same = isinstance(result, Tensor), eq if canonical(callee) else is_
            for part in (*given, *(part for part in held if isinstance(part, Tensor) or not has_run)):
                if id(part) not in accounted and not any(continues(each, part, is_same) for each in kept):
                    self._consume(part, callee, call, method or canonical(callee).rpartition(".")[2])
        return result

    def attribute(self, value: Value, name: str) -> Value:
        found = super().attribute(value, name)
        if isinstance(value, Tensor | Measure) and isinstance(found, Member) and name not in _READ_NO_VALUES:
            self.use(value, "computation", self.site)
        elif name == "layers" and isinstance(value, Layer):
            self._export(value, self.site, "positions")
        return found

    def item(self, value: Value, index: Value) -> Value:
        site, found = self.site, super().item(value, index)
        is_lost = isinstance(found, Unknown) and not any(found is part for part in _parts(value))
        if is_lost and isinstance(value, List | Tensor):
            self.use(value, "computation", site)
        elif isinstance(value, Layer) and self._counts_from_the_end(value, index, found):
            self._export(value, site, "positions")
        return found

    def _counts_from_the_end(self, layers: Layer, index: Value, found: Value) -> bool:
        if isinstance(index, int):
            return index < 0 or found is super().item(layers, -1)
        return isinstance(index, Slice)

    def observe(self, operator: str, *operands: Value) -> None:
        numbers = [number for number in map(as_number, operands) if number is not None]
        if None in operands or (operator in ("*", "/") and numbers and numbers[0] > 0) or operator in ("<", ">", "=="):
            return  # a change of scale, after which the output goes on, or a comparison, which records its own use
        is_shown = operator == "format" or isinstance(operands[0], str)
        for part in self._watched(operands, depth=int(is_shown)):
            if isinstance(part, Tensor):
                self.use(part, "display" if is_shown else "computation", self.site)

    def _set_item(self, container: Value, index: Value, value: Value) -> Value:
        holder = super()._set_item(container, index, value)
        self._store(value, holder)
        return holder

    def _set_attribute(self, owner: Value, name: str, value: Value) -> None:
        super()._set_attribute(owner, name, value)
        if not isinstance(self.definite(owner), Instance | Layer):
            self._store(value, owner)

    def _store(self, value: Value, holder: Value) -> None:
        kept = list(self._watched([holder]))
        for part in self._watched([value]):
            if not any(continues(each, part) for each in kept):
                self.use(part, "computation", self.site)

    def _consume(self, part: Value, callee: Value, call: Call, name: str) -> None:
        self._accounted.append(part)
        if name in ("children", "named_children") and not isinstance(part, Tensor):
            self._export(part, call.site, "positions")
        elif not isinstance(part, Tensor):
            self.use(part, None if name in _MAKE_NO_PREDICTIONS else "export", call.site)
        elif name == "round" and len(call.args) == 1:
            self.record(part, "threshold", call.site, threshold=0.5)
        elif name not in _READ_NO_VALUES:
            is_layer = isinstance(callee, Layer) and not isinstance(callee, Measure)
            self.use(part, "layer" if is_layer else _CONSUMERS.get(name, "computation"), call.site)

    def _export(self, model: Value, site: Site, consumer: Consumer = "export") -> None:
        """Whoever gets a model may run it, so its outputs are used out of sight."""
        if not self._exporting:
            self._exporting = True
            try:
                self.use(self.call(model, Call(self, site, [Unknown()], open=True)), consumer, site)
            finally:
                self._exporting = False

    def record(self, flow: Flow[Site], consumer: Consumer, site: Site, **details: Any) -> None:
        # What is done with an activation's result shows in later uses. Hard labels stay as they are if their cut does.
        if consumer != "activation":
            self._accounted.append(flow)
            if flow.has_history and not _is_decision(flow, consumer):
                self.state.uses.append(GuardedUse(flow, consumer, site, details, {}, False))

    def _watched(self, values: Iterable[Value], depth: int = _NESTING) -> Iterator[Value]:
        """The outputs, models, losses and metrics that these values are or hold."""
        for value in values:
            for _, leaf in leaves(value, self.conditions) if isinstance(value, Abstract) else ():
                is_model = isinstance(leaf, Layer | Instance) and leaf.is_model
                if is_model or isinstance(leaf, Measure) or (isinstance(leaf, Tensor) and leaf.has_history):
                    yield leaf
                elif depth:
                    yield from self._watched(_parts(leaf), depth - 1)


def _is_decision(flow: Flow[Site], consumer: Consumer | None = None) -> bool:
    """Whether it comes after an argmax or a threshold, which has a use of its own on record."""
    steps = flow.steps[:-1] if consumer == "argmax" else flow.steps
    return any(step.name in (ARGMAX, THRESHOLD) for step in steps)


def _only_runs(callee: Value, method: str | None) -> bool:
    """Whether the call runs a layer, or a part of one of the project's objects. That hands neither to anybody."""
    if isinstance(callee, Instance) and method:
        return method in callee.attributes or callee.method(method) is not None
    return method is None and isinstance(callee, Layer | Instance)


def _parts(value: Value) -> Iterable[Value]:
    match value:
        case List():
            return value.values
        case Dict():
            return value.entries.values()
        case Stream():
            return [value.element]
        case Instance():
            return value.attributes.values()
        case Bound():
            return [value.receiver]
        case Member() if value.name.startswith(("predict", "forward")):
            return [value.owner]
    return ()


def continues(later: Value, earlier: Value, is_same: Callable[[Any, Any], bool] = is_) -> bool:
    """Whether it is the same thing, or the same output with further steps.

    Layers that are built in a loop give equal outputs, so only a library's function may be taken to join those.
    """
    if isinstance(later, Tensor) and isinstance(earlier, Tensor):
        has_its_steps = len(later.steps) >= len(earlier.steps) and all(
            map(is_same, later.steps, earlier.steps, strict=False)
        )
        return later.layer == earlier.layer and has_its_steps
    return later is earlier

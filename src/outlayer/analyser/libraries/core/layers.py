"""What the layers and models of all frameworks have in common."""

from collections.abc import Callable
from typing import Any, ClassVar

from outlayer.analyser.engine import (
    Abstract,
    Bound,
    Call,
    Extensible,
    Instance,
    List,
    Run,
    Site,
    Unknown,
    Value,
    are_alike,
    limits,
)
from outlayer.analyser.libraries.core.analysis import state_of
from outlayer.analyser.libraries.core.idioms import not_followed
from outlayer.analyser.libraries.core.tensors import Tensor, as_tensor

Transform = Callable[[Tensor, Call], Value]
Copier = Callable[[Any], Any]


class Measure(Abstract):
    """A loss or a metric, as an object."""

    site: Site  # where it is made


class Layer(Extensible):
    entry: ClassVar[str]  # the method that a subclass overrides

    def __init__(self, made: Call, transform: Transform | None = None) -> None:
        self.site = made.site
        self.class_name = made.name
        self.transform = transform
        if transform:
            made.run.credit += limits.STEPS_PER_LAYER

    def own_entry(self) -> Value:
        """The project's own `forward` or `call`, if there is one."""
        if not isinstance(self.owner, Instance):
            return None
        return self.owner.attributes.get(self.entry) or self.owner.method(self.entry)

    def own_method(self, name: str) -> Bound | None:
        return self.owner.method(name) if isinstance(self.owner, Instance) else None

    def call(self, call: Call) -> Value:
        own = self.own_entry()
        return self.apply(call) if own is None else as_network(call, call.run.call, own, call)

    def apply(self, call: Call) -> Value:
        """What the library's own class does with an input."""
        if self.transform is None:
            return not_followed(call, self.class_name)
        call.run.credit += limits.STEPS_PER_LAYER
        return self.transform(as_tensor(call.run, call.raw(0, "input", "inputs")), call)

    def invoke(self, name: str, call: Call) -> Value:
        if name == self.entry:
            return self.apply(call)
        return self.call(call) if name == "__call__" else call.unknown()

    def length(self, run: Run) -> Value:
        return Unknown()

    def copy_parts(self, run: Run, copy_of: Copier) -> None:
        """Stop sharing what can change with the layer that this is a copy of."""
        self.owner = copy_of(self.owner)


class Part(Unknown):
    """Some part of a model whose layers are not known. The model is told of any change to it, or to a part of it."""

    def __init__(self, on_change: Callable[[Run, Value, Value], None]) -> None:
        self.on_change = on_change

    def attribute(self, run: Run, name: str) -> Value:
        return Part(self.on_change)

    def item(self, run: Run, index: Value) -> Value:
        return Part(self.on_change)

    def invoke(self, name: str, call: Call) -> Value:
        return Part(self.on_change) if name == "get_layer" else super().invoke(name, call)

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        return [Part(self.on_change)], False

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        self.on_change(run, name, value)

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        self.on_change(run, index, value)
        return self


def as_network[*Arguments](call: Call, action: Callable[[*Arguments], Value], *arguments: *Arguments) -> Value:
    """Run a model, noting what the outermost one is given, so that a network with no non-linearity can be told."""
    state = state_of(call.run)
    if state.inside_model:
        return action(*arguments)
    given = call.raw(0)
    may_be_an_output = isinstance(given, Unknown) and given.made_at is not None
    state.inside_model, state.network_input = True, None if may_be_an_output else given
    try:
        return action(*arguments)
    finally:
        state.inside_model, state.network_input = False, None


def run_in_turn(run: Run, layers: List, value: Value, site: Site) -> Value:
    """Pass a value through a sequence of layers."""
    chain = layers.elements(run)[0]
    for place, layer in enumerate(chain):
        if place + 2 < len(chain) and are_alike(chain[place : place + 3]) and not run.thorough:
            value = Unknown()  # the last two of a stack of blocks show what it gives
            continue
        value = run.call(layer, Call(run, layer.site if isinstance(layer, Layer) else site, [value]))
    return value.but(linear_layers=None) if isinstance(value, Tensor) and not layers.exact else value

"""A tensor on its way from the last learned layer to a loss."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.code import Site, span_of
from outlayer.analyser.engine.containers import Slice
from outlayer.analyser.engine.run import Run
from outlayer.analyser.engine.values import Abstract, Unknown, Value, as_int, as_number
from outlayer.analyser.libraries.core.analysis import notes, rules_of
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import index_parts, is_whole_slice, not_followed
from outlayer.records import ARITHMETIC, DROPOUT, NORMALIZATION, RESHAPE, Axis, Output, Step

_MOST_STEPS = 12
_EPSILON = 1e-3  # added to a probability only to keep its logarithm finite
_LINEAR_STEPS = (DROPOUT, NORMALIZATION, RESHAPE)

# A layer's size, as a number or else in the code's own words, and where it is written.
Units = tuple[int | str | None, Site | None]
UNKNOWN_UNITS: Units = None, None

Operation = Callable[["Tensor", Call], Value]
OPERATIONS: dict[str, Operation] = {}  # by method name


class Applied(NamedTuple):
    name: str
    site: Site
    axis: Axis
    definition: Site | None
    dim: int | None
    units: int | str | None  # of the tensor that it was applied to
    class_axis: int | None

    def step(self, units: int | str | None) -> Step:
        """`units` is the size of the class axis in the end. If it has changed, the classes are not these."""
        definition = span_of(self.definition) if self.definition else None
        return Step(
            self.name,
            span_of(self.site),
            self.axis,
            definition,
            self.class_axis if units == self.units else None,
            self.dim,
        )


@dataclass(unsafe_hash=True, repr=False, kw_only=True)
class Tensor(Abstract):
    """Never changed in place."""

    layer: Site | None = None  # None if it cannot be traced to a learned layer
    steps: tuple[Applied, ...] = ()
    units: int | str | None = None
    units_site: Site | None = None
    rank: int | None = None
    class_axis: int | None = None  # -1 or 1
    linear_layers: int | None = None  # how many it has passed, while it has met no non-linearity
    float16: bool = False
    name: str | None = None  # of the Keras layer that made it
    reason: str | None = None  # why it cannot be traced

    def but(self, **changes: Any) -> Tensor:
        changed = object.__new__(Tensor)
        changed.__dict__ = self.__dict__ | changes
        return changed

    def then(
        self, name: str, site: Site, axis: Axis = "classes", definition: Site | None = None, dim: int | None = None
    ) -> Tensor:
        step = Applied(name, site, axis, definition, dim, self.units, self.class_axis)
        if len(self.steps) >= _MOST_STEPS:
            return Tensor(steps=(step,), rank=self.rank)
        return self.but(steps=(*self.steps, step))

    def learned(self, site: Site, units: Units, *, rank: int | None = None, class_axis: int = -1) -> Tensor:
        """The output of a learned layer that is given this tensor."""
        output = logits_of(site, units, rank=rank or self.rank, class_axis=class_axis)
        if self.linear_layers is not None and self.is_raw:
            return output.but(linear_layers=self.linear_layers + 1)
        return output

    def activated(self, name: str, site: Site, axis: Value = -1, definition: Site | None = None) -> Tensor:
        if name == "linear":
            return self
        if "softmax" not in name:
            return self.then(name, site, "classes", definition)
        return self.then(name, site, self._softmax_axis(axis), definition, as_int(axis))

    def reshaped(self, rank: int | None, last: Value = None) -> Tensor:
        """The same values in another shape, whose last axis has the size `last`."""
        if self.units == 1 and any("softmax" in step.name for step in self.steps):
            return self.but(rank=rank)  # still the constant that a softmax over one node is
        if rank == self.rank == 2 and last in (-1, self.units):
            return self
        units = last if type(last) is int and last > 1 and rank != 1 else None
        units_site = self.units_site if units == self.units else None
        return self.but(rank=rank, units=units, units_site=units_site, class_axis=-1 if units else None)

    def shapeless(self) -> Tensor:
        """Values of the same kind, of whose layout nothing is known."""
        return self.but(units=None, rank=None, class_axis=None, linear_layers=None)

    @property
    def is_raw(self) -> bool:
        """Whether no step has bent or bounded its values."""
        return all(step.name in _LINEAR_STEPS for step in self.steps)

    @property
    def is_logits(self) -> bool:
        return self.layer is not None and self.is_raw

    @property
    def last_step(self) -> str | None:
        return self.steps[-1].name if self.steps else None

    @property
    def has_history(self) -> bool:
        return bool(self.layer or self.steps)

    def output(self) -> Output | None:
        if not self.has_history:
            return None
        return Output(
            span=span_of(self.layer or self.steps[-1].site),
            steps=tuple(applied.step(self.units) for applied in self.steps),
            from_layer=self.layer is not None,
            units=self.units,
            units_span=span_of(self.units_site) if self.units_site else None,
            rank=self.rank,
            class_axis=self.class_axis if self.units_site or not self.steps else None,
            float16=self.float16,
            linear_layers=self.linear_layers or 0,
        )

    def attribute(self, run: Run, name: str) -> Value:
        if name in ("data", "logits"):
            return self
        return self.reshaped(None) if name in ("T", "mT") else super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name == "data":
            run.replace_everywhere(self, value)

    def invoke(self, name: str, call: Call) -> Value:
        bare = name.removesuffix("_")
        if operation := OPERATIONS.get(bare):
            result = operation(self, call)
        elif activation := rules_of(call.run).activation_named(bare):
            result = self.activated(activation, call.site, call.arg(0, "dim", "axis", default=None))
        else:
            result = not_followed(call, name)
        if bare != name:
            call.run.replace_everywhere(self, result)
        return result

    def item(self, run: Run, index: Value) -> Value:
        index = run.definite(index)
        if isinstance(index, str):
            return self if index == "logits" else Unknown()
        parts = index_parts(index)
        picks_cells = isinstance(index, Array) and len(index.shape or ()) > 1
        if len(parts) == 1 and self.rank != 1 and as_int(index) is None and not picks_cells:  # some of the rows
            return self if isinstance(index, Slice) else self.but(rank=None)
        if self.class_axis == -1 and len(parts) == (self.rank or 3) and is_whole_slice(parts[-1]):
            return self.but(rank=None)
        return self.reshaped(None).then(RESHAPE, run.site)

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        if joined([self, run.definite(value)]).layer:
            return self
        return Tensor(rank=self.rank, reason="the output is changed in place")

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        return [self.reshaped(None)], False

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        if isinstance(other, Reduced):
            return NotImplemented
        operator, number = operator.removesuffix("="), as_number(other)
        if operator == "@":
            return multiply_matrices(run.site, self, other)
        if operator not in ("+", "-", "*", "/", "**"):
            return Unknown()
        if number is None or operator == "**" or (operator == "/" and reflected):
            return self._combined(run.site, operator, other)
        return self._affine(run.site, operator, number)

    def truth(self, run: Run) -> Value:
        return Unknown()

    def merged(self, other: Value) -> Value:
        """One head gives one output, whichever data the network was given."""
        if not (self.layer and isinstance(other, Tensor) and other.layer == self.layer):
            return NotImplemented
        both = self.but(rank=self.rank if self.rank == other.rank else None, linear_layers=None)
        return both if both == other.but(rank=both.rank, linear_layers=None) else NotImplemented

    def _affine(self, site: Site, operator: str, number: float) -> Tensor:
        is_negligible = (operator in ("*", "/") and number == 1) or (operator == "+" and abs(number) <= _EPSILON)
        if is_negligible or self.is_logits:
            return self
        return self.then(ARITHMETIC, site) if self.has_history else Tensor(rank=self.rank, reason=self.reason)

    def _combined(self, site: Site, operator: str, other: Value) -> Tensor:
        if operator in ("+", "-") and self.is_logits and _is_unbounded(other):
            return self.but(linear_layers=None, units=self._units_of_sum(other))
        base = other if self.layer is None and isinstance(other, Tensor) else self
        if not base.has_history:
            return Tensor(reason=self.reason)
        return base.then(ARITHMETIC, site).but(units=None, rank=None, linear_layers=None)

    def _units_of_sum(self, other: Value) -> int | str | None:
        """One node is broadcast to whatever it is added to."""
        agree = other.units == self.units if isinstance(other, Tensor) else self.units != 1
        return self.units if agree else None

    def _softmax_axis(self, axis: Value) -> Axis:
        if axis == 0 and self.rank != 1:
            return self._first_axis()
        return "classes" if self._holds_classes(axis) else "other"

    def _first_axis(self) -> Axis:
        has_nodes = self.layer is not None and self.units not in (None, 1)
        if has_nodes and (self.class_axis == 1 or self.rank in (2, None)):
            return "batch" if self.rank else "first"
        return "other"

    def _holds_classes(self, axis: Value) -> bool:
        if axis is None:  # PyTorch then takes axis 0 of three, and axis 1 of more
            return self.rank in (None, 1, 2) or (self.rank != 3 and self.class_axis != -1)
        is_last = axis == -1 or (self.rank is not None and axis == self.rank - 1)
        if self.class_axis == 1:
            return axis == 1 or (is_last and self.rank == 2)
        return is_last or (axis == 1 and self.rank is None)


class Reduced(Unknown):
    """A loss's value. What is computed from it is one too, so its gradient is accounted for."""

    def invoke(self, name: str, call: Call) -> Value:
        return self

    def item(self, run: Run, index: Value) -> Value:
        return self

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        return Reduced() if operator.startswith(("+", "-", "*", "/")) else NotImplemented


class Weight(Abstract):
    """A parameter that the code made by hand."""

    def attribute(self, run: Run, name: str) -> Value:
        return self if name in ("T", "data", "mT") else super().attribute(run, name)

    def invoke(self, name: str, call: Call) -> Value:
        if name in ("mm", "bmm", "matmul"):
            return Tensor(layer=call.site)
        return self if name in ("t", "transpose", "permute", "to", "cuda", "unsqueeze", "expand", "view") else Unknown()

    def item(self, run: Run, index: Value) -> Value:
        return self

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        return Tensor(layer=run.site) if operator == "@" else NotImplemented

    def truth(self, run: Run) -> Value:
        return Unknown()


def logits_of(site: Site, units: Units, *, rank: int | None, class_axis: int = -1) -> Tensor:
    """The output of the learned layer that is made at this site."""
    return Tensor(layer=site, units=units[0], units_site=units[1], rank=rank, class_axis=class_axis)


def multiply_matrices(site: Site, first: Value, second: Value) -> Tensor:
    """A product with a weight or with logits is as unbounded as a layer's output."""
    if _is_unbounded(first) or _is_unbounded(second):
        return Tensor(layer=site)
    return Tensor(reason="the output is a product of unknown matrices")


def _is_unbounded(value: Value) -> bool:
    return isinstance(value, Weight) or (isinstance(value, Tensor) and value.is_logits)


def joined(parts: list[Value], along_batch: bool = False) -> Tensor:
    """Tensors side by side are of one kind only if each of them is."""
    tensors = [part for part in parts if isinstance(part, Tensor)]
    kinds = {(part.layer is None, tuple(step.name for step in part.steps)) for part in tensors}
    if len(tensors) < len(parts) or len(kinds) != 1:
        return Tensor(reason="the output is joined from different tensors")
    first = tensors[0]
    return first if along_batch and all(part.units == first.units for part in tensors) else first.shapeless()


def as_tensor(run: Run, value: Value) -> Tensor:
    value = run.definite(value)
    if isinstance(value, Tensor):
        return value
    if isinstance(value, Array):
        return Tensor(rank=value.rank, linear_layers=0, reason="the output is plain data")
    reason = value.reason if isinstance(value, Unknown) else None
    return Tensor(linear_layers=0 if value is notes(run).network_input else None, reason=reason)

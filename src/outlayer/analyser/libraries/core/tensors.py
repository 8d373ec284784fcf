"""A tensor on its way from the last learned layer to a loss."""

from collections.abc import Callable

from outlayer.analyser.engine import (
    Abstract,
    Call,
    Run,
    Site,
    Slice,
    Unknown,
    Value,
    as_int,
    as_number,
    replace_everywhere,
)
from outlayer.analyser.libraries.core.analysis import rules_of, state_of
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import index_parts, is_whole_slice, not_followed
from outlayer.outputs.flow import Flow
from outlayer.outputs.layers import pass_through
from outlayer.records import ARITHMETIC, RESHAPE

_EPSILON = 1e-3  # added to a probability only to keep its logarithm finite

Operation = Callable[["Tensor", Call], Value]
OPERATIONS: dict[str, Operation] = {}  # the methods that take more than a row, by name


class Tensor(Flow[Site], Abstract):
    def attribute(self, run: Run, name: str) -> Value:
        if name in ("data", "logits"):
            return self
        return self.reshaped(None) if name in ("T", "mT") else super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name == "data":
            replace_everywhere(run, self, value)

    def invoke(self, name: str, call: Call) -> Value:
        bare = name.removesuffix("_")
        if operation := OPERATIONS.get(bare):
            result = operation(self, call)
        elif known := rules_of(call.run).catalog.find(f"tensor.{bare}"):
            result = self.through(Arguments(known, call.with_receiver(self)), call)
        else:
            result = not_followed(call, name)
        if bare != name:
            replace_everywhere(call.run, self, result)
        return result

    def through(self, made: Arguments, call: Call) -> Tensor:
        """What a layer or a function makes of it, by its row."""
        return pass_through(self, made, call.site, is_training=state_of(call.run).training)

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
        return self.reshaped(None).then(RESHAPE, run.site, is_linear=True)

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        if joined([self, run.definite(value)]).layer:
            return self
        return Tensor(rank=self.rank, reason="the output is changed in place")

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        return [self.reshaped(None)], False

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        if isinstance(other, LossValue):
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


class LossValue(Unknown):
    """A loss's value. What is computed from it is one too, so its gradient is accounted for."""

    def invoke(self, name: str, call: Call) -> Value:
        return self

    def item(self, run: Run, index: Value) -> Value:
        return self

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        return LossValue() if operator.startswith(("+", "-", "*", "/")) else NotImplemented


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
    return Tensor(linear_layers=0 if value is state_of(run).network_input else None, reason=reason)

"""What is known of a tensor since the last learned layer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from outlayer.records import (
    ARGMAX,
    ARITHMETIC,
    DROPOUT,
    MIXTURE,
    NORMALIZATION,
    POOLING,
    RESHAPE,
    THRESHOLD,
    Axis,
    Meaning,
    Output,
    Span,
    Step,
)

_MOST_STEPS = 12
SQUASHING = ("sigmoid", "softmax", "log_softmax")
_KEEP_LOGITS = (DROPOUT, NORMALIZATION, RESHAPE)

type Units = int | str | None  # a layer's size: a number, or else the code's own words for it

# Whose axis 0 it still has: the network's input's, through a plain chain of layers, or else the last learned layer's.
type FirstAxis = Literal["input", "layer"] | None


class Applied[Place](NamedTuple):
    """A step, before its place is worked out as a span."""

    name: str
    place: Place
    axis: Axis
    definition: Place | None
    dim: int | None
    units: Units  # of the tensor that it was applied to
    class_axis: int | None
    rank: int | None
    has_batch: bool
    first_axis: FirstAxis


@dataclass(unsafe_hash=True, repr=False, kw_only=True)
class Flow[Place]:
    """Never changed in place. A `Place` is whatever the reader has to say where something is written."""

    layer: Place | None = None  # None if it cannot be traced to a learned layer
    steps: tuple[Applied[Place], ...] = ()
    units: Units = None
    units_place: Place | None = None
    rank: int | None = None
    class_axis: int | None = None  # -1 or 1
    linear_layers: int | None = None  # the learned layers since the input, if nothing between them was non-linear
    is_bent: bool = False  # by a non-linear step since the last of those
    has_batch: bool = False  # axis 0 is taken to hold the examples
    first_axis: FirstAxis = None
    likely: bool = False  # its kind rests on a guess
    is_example: bool = False  # one example with no batch axis, as under `vmap`
    meaning: Meaning | None = None  # if its layer is out of sight, and only the loss that took it shows what it is
    float16: bool = False
    name: str | None = None  # of the Keras layer that made it
    reason: str | None = None  # why it cannot be traced

    def but(self, **changes: Any) -> Self:
        changed = object.__new__(type(self))
        changed.__dict__ = self.__dict__ | changes
        if changes.get("has_batch") is False and "first_axis" not in changes:
            changed.first_axis = None
        return changed

    def untraced(self, reason: str | None) -> Self:
        """Other values, of which only the shape is still known."""
        return self.but(layer=None, steps=(), linear_layers=None, reason=reason)

    def shapeless(self) -> Self:
        """Values of the same kind, of whose layout nothing is known."""
        return self.but(units=None, rank=None, class_axis=None, linear_layers=None)

    def learned(self, place: Place, **shape: Any) -> Self:
        """The output of a learned layer that is given this tensor."""
        depth = None if self.linear_layers is None or self.is_bent else self.linear_layers + 1
        first_axis: FirstAxis = "input" if self.first_axis == "input" else "layer"
        return type(self)(layer=place, linear_layers=depth, has_batch=self.has_batch, first_axis=first_axis, **shape)

    def then(
        self, name: str, place: Place, *, is_linear: bool = False, axis: Axis = "classes", dim: int | None = None
    ) -> Self:
        # A long formula is one step, and these tell nothing of unknown values.
        if name == ARITHMETIC == self.last_step or (name in (ARITHMETIC, POOLING, RESHAPE) and not self.has_history):
            return self.but(is_bent=self.is_bent or not is_linear)
        return self._with(Applied(name, place, axis, None, dim, *self._layout()), is_linear)

    def activated(self, name: str, place: Place, axis: object = -1, definition: Place | None = None) -> Self:
        """An `axis` of None stands for the one that PyTorch picks when it is not told."""
        if name == "linear":
            return self
        meaning = self.meaning_of(axis) if "softmax" in name else "classes"
        dim = axis if type(axis) is int and "softmax" in name else None
        result = self._with(Applied(name, place, meaning, definition, dim, *self._layout()), False)
        if dim == 1:  # so there is an axis before it
            result = result.but(has_batch=True)
        # Whatever went in, it is now certain what comes out.
        return result.but(likely=False) if self.likely and self.is_raw and name in SQUASHING else result

    def regrouped(self) -> Self:
        """Before it gains an axis. A step on axis 0 of what may be one example then says nothing of the new axis 0."""
        steps = (
            step._replace(dim=None) if step.dim == 0 and "softmax" in step.name and not step.has_batch else step
            for step in self.steps
        )
        return self.but(steps=tuple(steps))

    def reshaped(self, rank: int | None, last: object = None) -> Self:
        """The same values in another shape, whose last axis has the size `last`."""
        if self.units == 1 and any("softmax" in step.name for step in self.steps):
            return self.but(rank=rank)  # still the constant that a softmax over one node is
        if rank == self.rank == 2 and last in (-1, self.units):
            return self
        units = last if type(last) is int and last > 1 and rank != 1 else None
        units_place = self.units_place if units == self.units else None
        class_axis = -1 if units else None
        return self.but(rank=rank, units=units, units_place=units_place, class_axis=class_axis, has_batch=bool(rank))

    @property
    def is_raw(self) -> bool:
        """Whether no step has bounded its values."""
        return all(step.name in _KEEP_LOGITS for step in self.steps)

    @property
    def is_logits(self) -> bool:
        return self.layer is not None and self.is_raw

    @property
    def kind_step(self) -> str | None:
        """The last step that changed the kind of its values."""
        return next((step.name for step in reversed(self.steps) if step.name not in (RESHAPE, POOLING, MIXTURE)), None)

    @property
    def is_probabilities(self) -> bool:
        undoes_logarithm = self.kind_step == "exponential" and any(
            step.name == "log_softmax" for step in self.steps[-2:]
        )
        return self.kind_step in ("sigmoid", "softmax") or undoes_logarithm

    @property
    def holds_scores(self) -> bool:
        """Whether it comes from a model. Labels also go through thresholds and arithmetic."""
        return (self.layer is not None or any(step.name in SQUASHING for step in self.steps)) and not self.is_decided

    @property
    def is_decided(self) -> bool:
        """Whether it holds hard labels."""
        return self.kind_step in (ARGMAX, THRESHOLD) and POOLING not in (step.name for step in self.steps[-1:])

    @property
    def last_step(self) -> str | None:
        return self.steps[-1].name if self.steps else None

    @property
    def has_history(self) -> bool:
        return bool(self.layer or self.steps)

    def as_output(self, span: Callable[[Place], Span]) -> Output | None:
        if not self.has_history:
            return None
        steps = []
        for name, place, axis, definition, dim, units, class_axis, rank, has_batch, first_axis in self.steps:
            class_axis = class_axis if units == self.units else None  # or the classes that reach the loss are others
            steps.append(
                Step(
                    name,
                    span(place),
                    axis,
                    span(definition) if definition else None,
                    class_axis,
                    dim,
                    units,
                    rank,
                    has_batch,
                    first_axis == "layer",
                )
            )
        return Output(
            span=span(self.layer or self.steps[-1].place),
            steps=tuple(steps),
            from_layer=self.layer is not None,
            units=self.units,
            units_span=span(self.units_place) if self.units_place else None,
            rank=self.rank,
            class_axis=self.class_axis if self.units_place or not self.steps else None,
            float16=self.float16,
            linear_layers=self.linear_layers or 0,
            likely=self.likely,
            meaning=self.meaning,
            keeps_first_axis=self.first_axis == "layer",
        )

    def _layout(self) -> tuple[Units, int | None, int | None, bool, FirstAxis]:
        return self.units, self.class_axis, self.rank, self.has_batch, self.first_axis

    def _with(self, step: Applied[Place], is_linear: bool) -> Self:
        if len(self.steps) >= _MOST_STEPS:
            return type(self)(steps=(step,), rank=self.rank)
        return self.but(steps=(*self.steps, step), is_bent=self.is_bent or not is_linear)

    def meaning_of(self, axis: object) -> Axis:
        """What an axis holds, as far as is known."""
        if self.rank and self.class_axis is not None and type(axis) is int and -self.rank <= axis < self.rank:
            if axis % self.rank == self.class_axis % self.rank:
                return "classes"
            if self.layer and self.units not in (None, 1) and self.rank > 2 and (axis or self.class_axis != 1):
                return "positions"
        if axis == 0 and (self.is_example or self.rank != 1):
            return self._meaning_of_first()
        return "classes" if self._holds_classes(axis) else "other"

    def _meaning_of_first(self) -> Axis:
        if self.is_example:
            return "classes" if self.rank in (1, None) else "other"
        has_nodes = self.layer is not None and self.units not in (None, 1)
        if has_nodes and (self.class_axis == 1 or self.rank in (2, None)):
            return "batch" if self.rank else "first"
        return "other"

    def _holds_classes(self, axis: object) -> bool:
        if axis is None:  # PyTorch then takes axis 0 of three, and axis 1 of more
            return self.rank in (None, 1, 2) or (self.rank != 3 and self.class_axis != -1)
        is_last = axis == -1 or (self.rank is not None and axis == self.rank - 1)
        if self.class_axis == 1:
            return axis == 1 or (is_last and self.rank == 2)
        return is_last or (axis == 1 and self.rank is None)

"""A change to a pairing or to a use, in terms of its records and not of any file's syntax."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from outlayer.records import Loss, Metric, Pairing, Span, Step
from outlayer.rules import Rules

LINEAR = "linear"  # as a step's name: the step is dropped


class Nodes(NamedTuple):
    units: int | str | None
    span: Span


Part = Loss | Step | Metric | Nodes
Place = tuple[type, Span]


def place_of(part: Part) -> Place:
    return type(part), part.span


def parts_of(pairing: Pairing) -> Iterator[Part]:
    """All that a fix could change. The last layer counts as a linear step, so replacing that adds an activation."""
    yield from filter(None, [pairing.loss, *pairing.metrics])
    if output := pairing.output:
        yield Step(LINEAR, output.span, class_axis=output.class_axis)
        yield from output.steps
        if output.units_span:
            yield Nodes(output.units, output.units_span)


def metric_settings(old: Metric, new: Metric, rules: Rules) -> dict[str, object]:
    """The arguments in which the new metric differs from the old one, such as `{"from_logits": True}`."""
    settings: dict[str, object] = {}
    if new.from_logits != old.from_logits:
        settings["from_logits"] = new.from_logits
    if new.threshold != old.threshold:
        settings[rules.metrics[new.name].threshold_argument] = new.threshold
    return settings


def _differs(old: Part, new: Part) -> bool:
    if isinstance(old, Step) and isinstance(new, Step):
        return (old.name, old.axis) != (new.name, new.axis)
    return old != new


class Change:
    """New parts, each in place of the part that has its type and its span."""

    def __init__(self, *parts: Part, safe: bool = False) -> None:
        self.parts = {place_of(part): part for part in parts}
        self.safe = safe

    def then(self, other: Change) -> Change:
        return Change(*self.parts.values(), *other.parts.values(), safe=self.safe and other.safe)

    def replaces_only(self, part: Part | None) -> bool:
        return part is not None and self.parts.keys() == {place_of(part)}

    def changes(self, pairing: Pairing) -> list[tuple[Part, Part]]:
        """Each part of the pairing that changes, and what it becomes."""
        olds = {place_of(part): part for part in parts_of(pairing)}
        return [(olds[place], new) for place, new in self.parts.items() if place in olds and _differs(olds[place], new)]

    def applied_to(self, pairing: Pairing) -> Pairing:
        for old, new in self.changes(pairing):
            output = pairing.output
            if isinstance(new, Loss):
                pairing = replace(pairing, loss=new)
            elif isinstance(new, Metric):
                pairing = replace(pairing, metrics=tuple(new if each == old else each for each in pairing.metrics))
            elif output and isinstance(new, Nodes):
                pairing = replace(pairing, output=replace(output, units=new.units))
            elif output and isinstance(new, Step):
                steps = [new if step == old else step for step in output.steps]
                steps = [step for step in (steps if old in output.steps else [new, *steps]) if step.name != LINEAR]
                pairing = replace(pairing, output=replace(output, steps=tuple(steps)))
        return pairing


class Activate(NamedTuple):
    """Apply an activation on the way to a use."""

    name: str


class CutAt(NamedTuple):
    threshold: float


class SwapArguments(NamedTuple):
    pass


class Repair(NamedTuple):
    """A change to one use of an output. A step stands in place of the step that has its span."""

    action: Step | Activate | CutAt | SwapArguments
    safe: bool = False

"""The arguments that a layer, a loss or a metric was made with, as its row names them."""

from abc import ABC, abstractmethod
from typing import Any

from outlayer.outputs.flow import Flow, Units
from outlayer.records import Loss, Metric, Span
from outlayer.rules import Rules
from outlayer.rules.catalog import Known

NOT_GIVEN = object()


class Options[Place](ABC):
    """Each reader says how to get at them: from a call in code, or from a saved config."""

    def __init__(self, known: Known, place: Place, rules: Rules) -> None:
        self.row = known.row
        self.applies = known.applies
        self.name = known.name.rpartition(".")[2]
        self.place = place  # where it is made
        self.rules = rules

    @abstractmethod
    def given(self, parameter: str) -> object:
        """A constant or a list of them, NOT_GIVEN, or any other object for a value that is not known."""

    @abstractmethod
    def activate[F: Flow[Any]](self, flow: F, activation: object, place: Place) -> F:
        """Apply an activation that is given as a function or a layer."""

    def place_of(self, parameter: str | None) -> Place:
        return self.place

    def get(self, parameter: str | None, fallback: object = None) -> object:
        """What is given, or else the default."""
        if parameter is None:
            return fallback
        value = self.given(parameter)
        value = self.row.signature.defaults.get(parameter, ...) if value is NOT_GIVEN else value
        return fallback if value is ... else value

    def is_set(self, parameter: str | None) -> bool:
        """Whether it may have another value than its default."""
        if parameter is None:
            return False
        return self.given(parameter) not in (NOT_GIVEN, None, self.row.signature.defaults.get(parameter))

    def flag(self, parameter: str, default: bool) -> bool | None:
        value = self.given(parameter)
        value = default if value is NOT_GIVEN else value
        return bool(value) if isinstance(value, int) else None

    def units(self) -> Units:
        size = self.get(self.row.units)
        size = size[-1] if isinstance(size, list) and size else size
        return size if type(size) is int and size > 0 else None

    def loss(self, span: Span) -> Loss:
        flag = self.rules.losses[self.applies].flag
        from_logits = self.flag(flag.name, flag.default) if flag else False
        return Loss(self.applies, span, from_logits, ignores_ids=self.is_set(self.row.ignore))

    def metric(self, span: Span) -> Metric | None:
        """None unless all that bears on its value is known."""
        threshold = self.get(self.row.threshold) if self.is_set(self.row.threshold) else None
        from_logits = self.flag("from_logits", False) if "from_logits" in self.row.signature.defaults else False
        if from_logits is None or not isinstance(threshold, int | float | None) or self.is_unusual():
            return None
        return Metric(self.applies, span, threshold, from_logits)

    def is_unusual(self) -> bool:
        """Whether it is given an option under which its row does not hold."""
        return any(map(self.is_set, self.row.unless))

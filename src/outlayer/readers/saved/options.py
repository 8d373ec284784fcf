"""The config of a saved layer, loss or metric, under the names that its row gives."""

from typing import Any

from outlayer.outputs.flow import Flow
from outlayer.outputs.options import NOT_GIVEN, Options
from outlayer.records import Span
from outlayer.rules import Rules
from outlayer.rules.catalog import Known


class Config(Options[Span]):
    def __init__(self, known: Known, config: dict[str, Any], span: Span, rules: Rules) -> None:
        super().__init__(known, span, rules)
        self.config = config

    def given(self, parameter: str) -> object:
        return next((self.config[name] for name in self.row.keywords(parameter) if name in self.config), NOT_GIVEN)

    def activate[F: Flow[Any]](self, flow: F, activation: Any, place: Span) -> F:
        return flow.untraced("the activation is a custom one")

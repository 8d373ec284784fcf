"""The arguments of a call, under the names that its row gives them."""

from typing import Any, cast

from outlayer.analyser.engine import ABSENT, Call, External, List, Site, Unknown, Value, as_int
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.outputs.flow import Flow, Units
from outlayer.outputs.options import NOT_GIVEN, Options
from outlayer.rules.catalog import Known


class Arguments(Options[Site]):
    def __init__(self, known: Known, call: Call) -> None:
        super().__init__(known, call.site, rules_of(call.run))
        self.call = call

    def raw(self, parameter: str, default: Value = ABSENT) -> Value:
        """It may be a choice."""
        position = self.row.position(parameter)
        if position is None and len(self.call.args) > len(self.row.signature.positional):
            default = Unknown()  # the row does not say where it stands, so it may be one of the further arguments
        return self.call.raw(position, *self.row.keywords(parameter), default=default)

    def given(self, parameter: str) -> object:
        run, value = self.call.run, self.raw(parameter)
        if value is ABSENT:
            return NOT_GIVEN
        if parameter != self.row.rate:  # only a rate of 0 matters, which is not worth a run for each alternative
            value = run.setting(value) if parameter == self.row.activation else run.definite(value)
        return list(map(run.definite, value.values)) if isinstance(value, List) and value.exact else value

    def place_of(self, parameter: str | None) -> Site:
        return (
            self.call.site_of(self.row.position(parameter), *self.row.keywords(parameter)) if parameter else self.place
        )

    def units(self) -> Units:
        name = self.row.units
        return name and (super().units() or units_of(self.call, self.row.position(name), *self.row.keywords(name)))

    def is_unusual(self) -> bool:
        """What `**kwargs` may hold does not count. It is far more often a size or a name."""
        return any(
            self.is_set(name)
            for name in self.row.unless
            if self.place_of(name) is not self.place or name in self.call.keywords
        )

    def activate[F: Flow[Any]](self, flow: F, activation: object, place: Site) -> F:
        return apply_activation(self.call, flow, activation, place)


def apply_activation[F: Flow[Any]](call: Call, flow: F, activation: Value, site: Site) -> F:
    """Apply a function or a layer that is given as another layer's activation."""
    if isinstance(activation, Unknown) and not isinstance(activation, External):
        return flow.untraced("the activation is not known")
    result = call.run.definite(call.run.call(activation, Call(call.run, site, [flow])))
    return cast(F, result) if isinstance(result, Flow) else flow.untraced("the activation cannot be followed")


def units_of(call: Call, position: int | None, *keywords: str) -> Units:
    """A size, as a number or else in the code's own words."""
    code, node = site = call.site_of(position, *keywords)
    if (count := as_int(call.arg(position, *keywords))) is not None:
        return count if count > 0 else None
    if site is call.site:
        return None
    if node.lineno != node.end_lineno:
        return "its"  # too long for a message, which then speaks of "its nodes"
    line = code.lines[node.lineno - 1].encode(errors="replace")
    return line[node.col_offset : node.end_col_offset].decode(errors="replace")

"""Carry a fix through: choose where to apply the activation that gives each use the values that it expects."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from outlayer.fixes.effects import Conversion, Effect, Verdict
from outlayer.fixes.usage import Routes, identity
from outlayer.records import RESHAPE, Output, Span, Stop, Use


class Carried(NamedTuple):
    activations: dict[Stop, str]
    left: list[tuple[Effect, Span]]  # the uses that none of them reaches


def carry(
    head: Output, known: dict[Use, Verdict], routes: Routes, can_edit: Callable[[Stop, str], bool]
) -> Carried | None:
    """None unless the routes of all the `known` uses are found, and each passes through one activation at most.

    An activation goes as early on a route as it can without reaching a loss, or a use that is right without it.
    """
    uses = routes.usage.sharing(head)
    by_identity: dict[object, Verdict] = {}
    for use, verdict in sorted(known.items(), key=lambda item: item[1].effect):
        by_identity[identity(use)] = verdict
    is_new = (identity(use) not in by_identity for use in uses if use.consumer != "loss")
    if not by_identity.keys() <= set(map(identity, uses)) or any(is_new):
        return None
    verdicts = {use: by_identity.get(identity(use), Verdict(Effect.RIGHT)) for use in uses}
    needs: dict[Span, set[str | None]] = {}  # what the uses beyond each expression need. None is nothing.
    for use, (effect, conversion) in verdicts.items():
        for stop in use.route if effect is not Effect.NONE else ():
            needs.setdefault(stop.span, set()).add(conversion.name if conversion and effect > Effect.RIGHT else None)

    chosen: dict[Span, tuple[Stop, str]] = {}
    for use, (effect, conversion) in verdicts.items():
        if conversion and effect > Effect.RIGHT and not _passed(use, chosen):
            name = conversion.name
            free = (stop for stop in stops_for(use, conversion) if needs[stop.span] == {name})
            if first := next((stop for stop in free if can_edit(stop, name) and routes.is_uniform(stop.span)), None):
                chosen[first.span] = first, name

    left = []
    for use, (effect, conversion) in verdicts.items():
        passed = _passed(use, chosen)
        suited = set(stops_for(use, conversion)) if conversion else set()
        if len(passed) > 1 or any(stop not in suited or stop.axis != chosen[stop.span][0].axis for stop in passed):
            return None
        if effect > Effect.RIGHT and not passed:
            left.append((effect, use.span))
    return Carried(dict(chosen.values()), left)


def stops_for(use: Use, conversion: Conversion) -> Iterator[Stop]:
    """The places on a use's route where the values are still as the head left them."""
    nodes = use.route[0].units if use.route else None
    if not conversion.after and nodes != 1 and (nodes is None or nodes != conversion.units):
        return  # the loss may take only some of the nodes, and the others keep their meaning
    for stop in use.route:
        is_untouched = all(step.name == RESHAPE for step in use.output.steps[conversion.after : stop.steps])
        has_classes = "softmax" not in conversion.name or (stop.axis is not None and stop.units == conversion.units)
        if stop.form != "other" and stop.steps >= conversion.after and is_untouched and has_classes:
            yield stop


def _passed(use: Use, chosen: dict[Span, tuple[Stop, str]]) -> list[Stop]:
    return [stop for stop in use.route if stop.span in chosen]

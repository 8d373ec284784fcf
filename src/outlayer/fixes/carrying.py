"""Carry a fix through: choose where to apply the activation that gives each use the values that it expects."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from outlayer.fixes.effects import Conversion, Effect, Verdict
from outlayer.fixes.usage import Routes, identity
from outlayer.records import RESHAPE, Output, Span, Stop, Use

type Verdicts = dict[Use, Verdict]
type _Chosen = dict[Span, tuple[Stop, str]]  # each activation, by the expression that it is applied to


class Carried(NamedTuple):
    activations: dict[Stop, str]
    left: list[tuple[Effect, Span]]  # the uses that none of them reaches


def carry(head: Output, known: Verdicts, routes: Routes, can_edit: Callable[[Stop, str], bool]) -> Carried | None:
    """None unless the routes of all the `known` uses are found, and each passes through one activation at most."""
    verdicts = _with_routes(known, routes.usage.sharing(head))
    if verdicts is None:
        return None
    chosen = _choose(verdicts, lambda stop, name: can_edit(stop, name) and routes.is_uniform(stop.span))
    left = []
    for use, (effect, conversion) in verdicts.items():
        passed = _passed(use, chosen)
        suited = set(_stops_for(use, conversion)) if conversion else set()
        if len(passed) > 1 or any(stop not in suited or stop.axis != chosen[stop.span][0].axis for stop in passed):
            return None
        if effect > Effect.RIGHT and not passed:
            left.append((effect, use.span))
    return Carried(dict(chosen.values()), left)


def _with_routes(known: Verdicts, routed: list[Use]) -> Verdicts | None:
    """The verdicts, by the same uses with their routes. A loss that has none takes the new values."""
    worst = {identity(use): verdict for use, verdict in sorted(known.items(), key=lambda item: item[1].effect)}
    is_new = (identity(use) not in worst for use in routed if use.consumer != "loss")
    if any(is_new) or not worst.keys() <= set(map(identity, routed)):
        return None
    return {use: worst.get(identity(use), Verdict(Effect.RIGHT)) for use in routed}


def _choose(verdicts: Verdicts, can_edit: Callable[[Stop, str], bool]) -> _Chosen:
    """An activation goes as early on a route as it can without reaching a use that is right without it."""
    wanted = {use: conversion for use, (effect, conversion) in verdicts.items() if conversion and effect > Effect.RIGHT}
    needs: dict[Span, set[str | None]] = defaultdict(set)  # what the uses beyond each expression need, if anything
    for use, verdict in verdicts.items():
        for stop in use.route if verdict.effect is not Effect.NONE else ():
            needs[stop.span].add(wanted[use].name if use in wanted else None)
    chosen: _Chosen = {}
    for use, conversion in wanted.items():
        for stop in _stops_for(use, conversion):
            if not _passed(use, chosen) and needs[stop.span] == {conversion.name} and can_edit(stop, conversion.name):
                chosen[stop.span] = stop, conversion.name
    return chosen


def _stops_for(use: Use, conversion: Conversion) -> Iterator[Stop]:
    """The places on a use's route where the values are still as the head left them."""
    nodes = use.route[0].units if use.route else None
    if not conversion.after and nodes != 1 and (nodes is None or nodes != conversion.units):
        return  # the loss may take only some of the nodes, and the others keep their meaning
    for stop in use.route:
        is_untouched = all(step.name == RESHAPE for step in use.output.steps[conversion.after : stop.steps])
        has_classes = "softmax" not in conversion.name or (stop.axis is not None and stop.units == conversion.units)
        if stop.form != "other" and stop.steps >= conversion.after and is_untouched and has_classes:
            yield stop


def _passed(use: Use, chosen: _Chosen) -> list[Stop]:
    return [stop for stop in use.route if stop.span in chosen]

"""Find the fix for a finding about a prediction: a repair of that use which upsets no other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from outlayer.checks.changes import LINEAR, Activate, CutAt, Repair, SwapArguments
from outlayer.checks.prediction import Prediction
from outlayer.checks.predictions import fault_of
from outlayer.checks.rule import PREDICTION_REMEDIES
from outlayer.checks.subject import Subject
from outlayer.fixes.documents import NoFixError, require
from outlayer.fixes.usage import UsageFinder
from outlayer.records import MIXTURE, POOLING, RESHAPE, Edit, Finding, Fix, Framework, Pairing, Span, Step, Stop, Use
from outlayer.rules import Rules

if TYPE_CHECKING:
    from outlayer.fixes.editors import Editors

_UNAFFECTED = ("argmax", "scores", "display")  # by an activation that is added or dropped, as long as the order stays
_TRAINING = ("loss", "layer")


class _Plan(NamedTuple):
    message: str
    edits: Iterable[Edit]
    place: Span  # the expression whose values are then treated otherwise
    reached: Sequence[Use] = ()  # the uses that get other values


class Repairer:
    def __init__(self, rules: Rules, pairings: Iterable[Pairing], editors: Editors, usages: UsageFinder) -> None:
        self._rules = rules
        self._editors = editors
        self._usages = usages
        self._trainings: dict[Span, list[Pairing]] = defaultdict(list)
        for pairing in pairings:
            if pairing.output and pairing.loss:
                self._trainings[pairing.output.span].append(pairing)

    def fix(self, finding: Finding) -> Fix | None:
        use = finding.uses[0]
        if any(each.output.likely or MIXTURE in (step.name for step in each.output.steps) for each in finding.uses):
            return None  # the arithmetic on the way was written for the values as they are
        trainings = self._trainings[use.output.span]
        trainings = [each for each in trainings if each.program == use.program] or trainings
        prediction = Prediction(use, (Subject(each, self._rules) for each in trainings), self._rules)
        fault = fault_of(prediction)
        for repair in (
            PREDICTION_REMEDIES[finding.rule](prediction, fault) if fault and fault.rule.name == finding.rule else ()
        ):
            with suppress(NoFixError, RecursionError):
                return self._as_fix(repair, prediction, finding)
        return None

    def _as_fix(self, repair: Repair, prediction: Prediction, finding: Finding) -> Fix:
        use, routes = prediction.use, self._usages.routes(finding)
        of_loss = prediction.trainings[0].framework if prediction.trainings else None
        plan = self._plan(
            repair, use, routes.usage.sharing(use.output), self._editors.framework_of(use.output, of_loss)
        )
        faulty = {each.span for each in finding.uses}
        others = [each for each in plan.reached if each.span not in faulty and each.consumer not in _UNAFFECTED]
        require(routes.is_uniform(plan.place) and not any(each.consumer in _TRAINING for each in others))
        # A step is wrong for all that follow it, but the others were written for the values without an activation.
        require(not (others and isinstance(repair.action, Activate)))
        is_safe = repair.safe and routes.is_complete
        return self._editors.as_fix(plan.message, plan.edits, is_safe, [each.span for each in others])

    def _plan(self, repair: Repair, use: Use, routed: list[Use], framework: Framework | None) -> _Plan:
        editors = self._editors
        match repair.action:
            case Activate(name):
                stop = _last_stop(use, routed, name)
                reached = [each for each in routed if any(passed.span == stop.span for passed in each.route)]
                return _Plan(f"Apply {name} first", editors.activation(stop, name, framework), stop.span, reached)
            case Step() as new:
                old = next(step for step in use.output.steps if step.span == new.span)
                place, reached = editors.operand(old.span), [each for each in routed if old.span in _step_spans(each)]
                forms = {stop.form for each in reached for stop in each.route if stop.span == place}
                edits = editors.prediction_step(old, new, use.output, framework, is_tensor=forms == {"tensor"})
                return _Plan(_described(old, new), edits, place, reached)
            case CutAt(threshold):
                return _Plan(f"Cut at {threshold:g}", editors.cut_off(use, threshold), editors.operand(use.span))
            case SwapArguments():
                return _Plan("Swap the two arguments", editors.swap(use), editors.operand(use.span))


def _last_stop(use: Use, routed: list[Use], name: str) -> Stop:
    """The place nearest to the use where the activation can go."""
    routes = {each.route for each in routed if (each.span, _step_spans(each)) == (use.span, _step_spans(use))}
    stops = {next(_stops(use, route, name), None) for route in routes}
    stop = stops.pop() if len(stops) == 1 else None
    if stop is None:
        raise NoFixError
    return stop


def _stops(use: Use, route: tuple[Stop, ...], name: str) -> Iterator[Stop]:
    for stop in reversed(route):
        is_last_change = all(step.name in (RESHAPE, POOLING) for step in use.output.steps[stop.steps :])
        is_before_arithmetic = route[-1].is_computed and stop != route[-1]
        has_classes = "softmax" not in name or stop.axis is not None
        if stop.form != "other" and is_last_change and has_classes and not is_before_arithmetic:
            yield stop


def _step_spans(use: Use) -> set[Span]:
    return {step.span for step in use.output.steps}


def _described(old: Step, new: Step) -> str:
    if new.name == LINEAR:
        return f"Remove this {old.name}"
    if new.name == RESHAPE:
        return f"Take column {new.dim}"
    return f"Run {old.name} over the classes" if new.name == old.name else f"Replace {old.name} with {new.name}"

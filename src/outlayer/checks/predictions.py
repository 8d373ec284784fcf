"""Run the checks of what is done with a prediction, and make one finding of each fault."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cache

from outlayer.checks.facts import counted
from outlayer.checks.prediction import Prediction
from outlayer.checks.rule import PREDICTION_CHECKS, Fault
from outlayer.checks.subject import Subject
from outlayer.checks.wording import make_finding
from outlayer.records import Finding, Related, Span, Use
from outlayer.rules import Rules

type _Path = frozenset[tuple[int, bool]]  # the outcomes of the tests that lead to a use

_CONSUMERS = {"threshold": "cut here", "argmax": "the label is picked here", "comparison": "compared here"}


def judge_uses(uses: Iterable[Use], judged: Iterable[tuple[Subject, dict[str, Fault]]], rules: Rules) -> list[Finding]:
    trainings: dict[Span, list[Subject]] = defaultdict(list)
    broken: set[tuple[str, Span]] = set()  # the heads that are already reported, by program
    for subject, faults in judged:
        if subject.loss and subject.pairing.output:
            trainings[subject.output.span].append(subject)
        if "activation" in faults:
            broken.add((subject.pairing.program, subject.output.span))

    by_program: dict[str, list[tuple[Prediction, Fault | None]]] = defaultdict(list)
    for use in sorted(dict.fromkeys(uses), key=lambda use: (use.span.order, use.output.span.order)):
        of_head = trainings.get(use.output.span, [])
        of_head = [each for each in of_head if each.pairing.program == use.program] or of_head
        if not any((each.pairing.program, use.output.span) in broken for each in of_head):
            prediction = Prediction(use, of_head, rules)
            by_program[use.program].append((prediction, fault_of(prediction)))

    findings: dict[Hashable, Finding] = {}
    for results in by_program.values():
        for prediction, fault in _sure_faults(results):
            finding = _describe(prediction, fault, rules)
            first = findings.setdefault(finding.span, finding)
            if (first.severity, finding.severity) == ("warning", "error"):
                first, finding = finding, first
            uses = tuple(dict.fromkeys((*first.uses, *finding.uses)))
            places = {place.span: place for place in (*finding.related, *first.related)}
            findings[first.span] = replace(first, related=tuple(places.values()), uses=uses)
    return list(findings.values())


def fault_of(prediction: Prediction) -> Fault | None:
    found = (fault for _, check in PREDICTION_CHECKS for fault in check(prediction))
    return min(found, key=lambda fault: fault.severity, default=None)


def _sure_faults(results: list[tuple[Prediction, Fault | None]]) -> Iterator[tuple[Prediction, Fault]]:
    """Code that branches on how to read an output, or on which output to read, is taken to pick rightly."""
    sound: dict[Span, set[_Path]] = defaultdict(set)  # the ways to a sound use, by its place and by its head
    faulty: dict[Span, set[_Path]] = defaultdict(set)
    for prediction, fault in results:
        use = prediction.use
        if fault:
            faulty[use.span].add(use.conditions)
        elif prediction.is_understood:
            sound[use.span].add(use.conditions)
            sound[use.output.span].add(use.conditions)

    @cache
    def is_avoided(place: Span, path: _Path, rivals: Span) -> bool:
        """Whether a test leads away to a sound use, and does not also lead to the fault that way."""
        for way in sound[rivals]:
            turns = {(test, not holds) for test, holds in path} & way
            if turns and all(_exclude(way, other) or turns.isdisjoint(other) for other in faulty[place]):
                return True
        return False

    for prediction, fault in results:
        use = prediction.use
        if fault is None:
            continue
        rivals = (use.span, use.output.span) if fault.may_suit_other_head else (use.span,)
        if not any(is_avoided(use.span, use.conditions, each) for each in rivals) or _is_always_repeated(
            prediction, fault, results
        ):
            yield prediction, fault


def _exclude(first: _Path, second: _Path) -> bool:
    return any((test, not holds) in second for test, holds in first)


def _is_always_repeated(prediction: Prediction, fault: Fault, results: list[tuple[Prediction, Fault | None]]) -> bool:
    """Whether, within one file, every path from the first of two activations leads to the second."""
    if fault.case != "chain" or fault.step is None or prediction.output.from_layer:
        return False
    first, second = prediction.output.steps[0].span, fault.step.span
    chains = ({step.span for step in each.output.steps} for each, _ in results)
    return first.path == second.path and all(second in chain for chain in chains if first in chain)


def _describe(prediction: Prediction, fault: Fault, rules: Rules) -> Finding:
    use, output, last = prediction.use, prediction.output, prediction.values.step
    step = fault.step or last
    facts = {"activation": step.name if step else "linear", "name": use.name, "kind": prediction.values.kind}
    facts |= {"nodes": counted(output.units, "node"), "threshold": f"{use.threshold or 0:g}"}
    here = Related(_CONSUMERS.get(use.consumer, "used here"), use.span)
    places = [Related(f"{fault.step.name} applied here", fault.step.span), here] if fault.step else [here]
    places += [
        Related(f"{each.name} applied here", each.span)
        for each in output.steps
        if each.name in rules.activations or each is last
    ]
    places += [Related(f"{step.name} defined here", step.definition)] if step and step.definition else []
    places += [Related("the metric is made here", use.definition)] if use.definition else []
    places += (
        [Related("this loss shows what the values are" if output.meaning else "the last layer", output.span)]
        if output.from_layer
        else []
    )
    for each in prediction.trainings[:1]:
        places += [Related(f"trained with {each.pairing.loss.name}", each.pairing.span)] if each.pairing.loss else []
    blamed = places[0]
    related = tuple({place.span: place for place in reversed(places) if place.span != blamed.span}.values())[::-1]
    finding = make_finding(rules, fault.rule.name, blamed.span, fault.case, **(facts | dict(fault.facts)))
    is_mild = fault.severity == "warning" or output.likely
    severity = "warning" if is_mild else finding.severity
    return replace(finding, severity=severity, label=blamed.label, related=related, uses=(use,))

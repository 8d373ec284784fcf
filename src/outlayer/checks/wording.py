"""Put a fault into words, and point at the head and the loss."""

from collections.abc import Iterator
from dataclasses import replace
from string import Template

from outlayer.checks.facts import counted, facts_of
from outlayer.checks.rule import Fault
from outlayer.checks.subject import Subject
from outlayer.records import Finding, Metric, Related, Span
from outlayer.rules import Rules


def make_finding(rules: Rules, rule: str, span: Span, /, case: str = "default", **facts: object) -> Finding:
    wording = rules.checks[rule].cases[case]
    message, advice = (Template(text).safe_substitute(facts) for text in (wording.message, wording.help))
    return Finding(rule, rules.checks[rule].severity, message, advice, span)


def describe(subject: Subject, fault: Fault) -> Finding:
    pairing = subject.pairing
    blamed, *others = _places(subject, fault)
    # The finding belongs to the file where the head meets the loss.
    if blamed.span.path != pairing.span.path:
        blamed, others = Related(_loss_label(subject), pairing.span), [blamed, *others]
    related = {place.span: place for place in reversed(others) if place.span != blamed.span}
    finding = make_finding(subject.rules, fault.rule.name, blamed.span, fault.case, **facts_of(subject, fault))
    return replace(
        finding,
        severity="warning" if fault.severity == "warning" else finding.severity,
        message=finding.message + "".join(f" ({note})" for note in _notes(subject)),
        label=blamed.label,
        related=tuple(reversed(related.values())),
        pairings=(pairing,),
    )


def _notes(subject: Subject) -> Iterator[str]:
    if subject.output.layer:
        yield f"layer '{subject.output.layer}'"
    if subject.pairing.config:
        yield f"with {subject.pairing.config}"


def blamed_span(subject: Subject, fault: Fault) -> Span:
    return next(_places(subject, fault)).span


def _places(subject: Subject, fault: Fault) -> Iterator[Related]:
    """Every place that bears on the fault, the one to edit first."""
    pairing, output = subject.pairing, subject.output
    step = fault.step or subject.values.step
    nodes = Related(
        counted(output.units, "node") if output.units else "the last layer", output.units_span or output.span
    )
    head = Related(f"{step.name} applied here", step.span) if step else Related("no activation", output.span)
    if subject.values.kind in ("unknown", "adjusted") and not step:
        head = Related("the output", output.span)
    loss = Related(_loss_label(subject), pairing.loss.span if pairing.loss else pairing.span)

    if isinstance(fault.blame, Metric):
        yield Related("reported here", fault.blame.span)
    else:
        yield {"head": head, "nodes": nodes, "loss": loss}[fault.blame]
    if pairing.output:
        if fault.rule.about_nodes:
            yield nodes
        if fault.blame != "nodes":
            yield head
        if step and step.definition:
            yield Related(f"{step.name} defined here", step.definition)
    is_apart = not pairing.span.encloses(loss.span)
    if is_apart:
        yield Related(loss.label if fault.blame != "loss" else "the output meets the loss here", pairing.span)
    yield Related("the loss is chosen here", loss.span) if is_apart else loss
    yield from (Related("the output is passed to the loss here", span) for span in pairing.via)
    if fault.rule.about_labels:
        yield from _places_of_labels(subject)


def _places_of_labels(subject: Subject) -> Iterator[Related]:
    if teacher := subject.target.output:
        yield Related("the targets come from here", teacher.steps[-1].span if teacher.steps else teacher.span)
    if subject.target.span:
        yield Related("the labels", subject.target.span)


def _loss_label(subject: Subject) -> str:
    if subject.pairing.loss is None:
        return "the output"
    takes = subject.expects in ("logits", "probabilities", "log-probabilities", "rates")
    return f"{subject.pairing.loss.name} expects {subject.expects}" if takes else "the loss"

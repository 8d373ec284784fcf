"""Run the checks, and make one finding of each fault."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

import outlayer.checks.catalogue  # noqa: F401 (it registers the rules)
from outlayer.checks.predictions import judge_uses
from outlayer.checks.rule import CHECKS, Fault
from outlayer.checks.subject import Subject
from outlayer.checks.wording import blamed_span, describe
from outlayer.records import Coverage, Finding, Pairing, Related, Severity, Span, Use
from outlayer.rules import Rules

_Judged = list[tuple[Subject, dict[str, Fault]]]
_MILDEST_FIRST = [None, "warning", "error"]


def judge(pairings: Iterable[Pairing], rules: Rules, uses: Iterable[Use] = ()) -> tuple[list[Finding], list[Coverage]]:
    """The findings, and for each place where a loss meets an output, whether it could be judged."""
    subjects = [Subject(pairing, rules) for pairing in dict.fromkeys(pairings)]
    subjects.sort(key=lambda subject: (subject.pairing.span.order, subject.output.span.order))
    judged = [(subject, faults_of(subject)) for subject in subjects]
    alternatives = _Alternatives(judged)
    findings: dict[Hashable, Finding] = {}
    first_keys: dict[Hashable, Hashable] = {}  # the key in `findings` that each key stands for
    for subject, faults in judged:
        for group, found in faults.items():
            if fault := _as_certain(subject, group, found, alternatives):
                # Faults with the same cause are merged, if they show in the same file or the same program.
                cause = group, blamed_span(subject, fault), subject.output.layer, fault.step or subject.activation
                keys = [(cause, path) for path in (subject.pairing.span.path, subject.pairing.program) if path]
                first = next((first_keys[key] for key in keys if key in first_keys), keys[0])
                first_keys |= dict.fromkeys(keys, first)
                finding = describe(subject, fault)
                findings[first] = _merge(findings[first], finding) if first in findings else finding
    found_in_uses = judge_uses(uses, judged, rules)
    ordered = sorted(
        [*findings.values(), *found_in_uses], key=lambda finding: (finding.span.order, finding.rule, finding.message)
    )
    return ordered, _coverage(judged)


def faults_of(subject: Subject) -> dict[str, Fault]:
    """The fault that each group of rules reports. Each faulty metric counts as a group."""
    groups: dict[str, list[Fault]] = defaultdict(list)
    for _, check in CHECKS:
        for fault in check(subject):
            groups[fault.rule.group].append(fault)
    of_metrics = groups.pop("metrics", [])
    faults = {group: _most_severe(subject, found) for group, found in groups.items()}
    head, labels = faults.get("activation"), faults.get("labels")
    if head and labels:
        if head.rule.supersedes_labels and _is_error(subject, head):
            del faults["labels"]
        # Choosing the right loss for the labels also removes the warning about the head.
        elif labels.blame == "loss" and _is_error(subject, labels) and not _is_error(subject, head):
            del faults["activation"]
    if not any(_is_error(subject, fault) for fault in faults.values()):
        faults |= {f"metric {index}": fault for index, fault in enumerate(of_metrics)}
    return faults


def _most_severe(subject: Subject, faults: list[Fault]) -> Fault:
    fault = next((fault for fault in faults if _is_error(subject, fault)), faults[0])
    is_guess = subject.output.likely or (fault.rule.needs_sure_labels and subject.target.likely)
    return fault._replace(severity="warning") if is_guess else fault


def _is_error(subject: Subject, fault: Fault) -> bool:
    return fault.severity == subject.rules.checks[fault.rule.name].severity == "error"


class _Alternatives:
    """The pairings that may occur in place of one another, as when an option picks the head or the loss."""

    def __init__(self, judged: _Judged) -> None:
        self._by_loss: dict[Hashable, _Judged] = defaultdict(list)
        self._by_head: dict[Hashable, _Judged] = defaultdict(list)
        self._faultless: set[Hashable] = set()  # the groups in which some branch of a fork has no fault
        for subject, faults in judged:
            self._by_loss[subject.pairing.span, subject.pairing.loss].append((subject, faults))
            if subject.pairing.run:
                self._by_loss[subject.pairing.span, subject.pairing.loss, subject.pairing.run].append((subject, faults))
            self._by_head[subject.output.span].append((subject, faults))
            if fork := subject.pairing.fork:
                for group in {"activation", "labels"} - faults.keys():
                    self._faultless |= {(fork, group, None), (fork, group, _nodes(subject))}

    def severity(self, subject: Subject, group: str) -> Severity | None:
        """The severity that holds whichever alternative occurs. None if one of them has no such fault."""
        pairing = subject.pairing
        run = (pairing.run,) if pairing.run and pairing.doubt == "head" else ()
        any_head = _mildest(self._by_loss[pairing.span, pairing.loss, *run], group)
        any_loss = _mildest(self._by_head[subject.output.span], group)
        milder, stricter = sorted((any_head, any_loss), key=_MILDEST_FIRST.index)
        sure = {"head": any_head, "loss": any_loss, "both": milder, "combination": stricter}
        # A softmax head is not meant for the regression that a branch offers, as each `problem_type` has one.
        rivals = [rival for rival in self._by_head[subject.output.span] if rival[0].family != "regression"]
        is_meant = pairing.doubt == "loss" and subject.activation == "softmax" and subject.family != "regression"
        is_likely = pairing.by_default or (is_meant and _mildest(rivals, group))
        return sure[pairing.doubt or "both"] or ("warning" if is_likely else None)

    def is_for_other_data(self, subject: Subject, group: str, fault: Fault) -> bool:
        """Whether the labels suit another branch, as in `if classes == 2: binary head, else: categorical head`."""
        if group != "labels" and not fault.rule.supersedes_labels:
            return False
        return (subject.pairing.fork, group, _nodes(subject) if fault.rule.about_nodes else None) in self._faultless


def _nodes(subject: Subject) -> Hashable:
    return subject.output.units_span, subject.units


def _mildest(alternatives: _Judged, group: str) -> Severity | None:
    if any(group not in faults for _, faults in alternatives):
        return None
    return "error" if all(_is_error(subject, faults[group]) for subject, faults in alternatives) else "warning"


def _as_certain(subject: Subject, group: str, fault: Fault, alternatives: _Alternatives) -> Fault | None:
    """The fault itself if it is sure to do harm, a warning if it only may, and None if it may well be harmless."""
    trained = subject.pairing.trained if fault.needs_training else True
    severity = alternatives.severity(subject, group) if subject.pairing.doubt else "error"
    if trained is False or severity is None or alternatives.is_for_other_data(subject, group, fault):
        return None
    return fault if trained and severity == "error" else fault._replace(severity="warning")


def _merge(first: Finding, second: Finding) -> Finding:
    if (first.severity, second.severity) == ("warning", "error"):
        first, second = second, first
    places: dict[Span, Related] = {}
    for place in (*first.related, Related(second.label, second.span), *second.related):
        places.setdefault(place.span, place)
    places.pop(first.span, None)
    return replace(first, related=tuple(places.values()), pairings=first.pairings + second.pairings)


def _coverage(judged: _Judged) -> list[Coverage]:
    """A place counts as checked if any of its pairings was judged.

    If a branch picks a head there that could not be judged, the place is also listed as unresolved "for some models".
    """
    places: dict[Span, Coverage] = {}
    checked: set[tuple[str, Span]] = set()
    gaps: dict[tuple[str, Span], str] = {}
    for subject, faults in judged:
        pairing, reason = subject.pairing, subject.unresolved
        if faults.keys() & {"activation", "labels"}:
            reason = "the model is never trained with this loss" if pairing.trained is False else None
        for span in (pairing.span, *pairing.via):
            if span not in places or reason is None:
                places[span] = Coverage(span, reason)
        if reason is None:
            checked.add((pairing.program, pairing.span))
        elif pairing.is_alternative:
            gaps.setdefault((pairing.program, pairing.span), reason)
    partly = {
        place[1]: Coverage(place[1], f"for some models, {why}") for place, why in gaps.items() if place in checked
    }
    return sorted([*places.values(), *partly.values()], key=lambda coverage: coverage.span.order)

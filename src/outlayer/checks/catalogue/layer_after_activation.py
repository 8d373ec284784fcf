"""Dropout or normalisation follows the final activation."""

from dataclasses import replace
from itertools import pairwise

from outlayer.checks.changes import LINEAR, Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import Subject
from outlayer.records import DROPOUT, NORMALIZATION, Severity

RULE = Rule("layer-after-activation", "activation")


@check(precedence=30)
def layer_after_activation(subject: Subject) -> Faults:
    steps = subject.output.steps
    for index, (before, step) in enumerate(zip(subject.stages, steps, strict=False)):
        final = all(later.name not in subject.rules.activations for later in steps[index:])
        if step.name in (DROPOUT, NORMALIZATION) and final and before.step and "probabilities" in before.kind:
            if step.name == DROPOUT and subject.expects == "logits" and before.kind == "probabilities":
                continue  # the activation is the fault
            severity: Severity = "error" if subject.expects in ("probabilities", "log-probabilities") else "warning"
            yield Fault(RULE, step=step, severity=severity, facts={"layer": step.name, "activation": before.step.name})


@remedy(RULE)
def drop_layer(subject: Subject, _: Fault) -> Changes:
    for before, step in pairwise(subject.output.steps):
        if step.name in (DROPOUT, NORMALIZATION) and before.name in subject.rules.activations:
            yield Change(replace(step, name=LINEAR))

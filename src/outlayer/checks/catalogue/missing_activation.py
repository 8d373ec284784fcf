"""The loss expects probabilities or their logarithms, and the head stops short of them."""

from dataclasses import replace

from outlayer.checks.catalogue.wrong_activation import (
    harm_of_other_values,
    is_plain_squashing,
    replace_activation,
    suited_activation,
)
from outlayer.checks.changes import Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import Subject
from outlayer.records import RESHAPE, Loss, Step

ACTIVATION = Rule("missing-activation", "activation")
LOG = Rule("missing-log", "activation")


@check(precedence=50)
def missing_step(subject: Subject) -> Faults:
    if subject.values.kind == "probabilities" and subject.expects == "log-probabilities":
        yield Fault(LOG)
    elif subject.values.kind == "logits" and subject.expects in ("probabilities", "log-probabilities"):
        fault = Fault(ACTIVATION, "no-twin", "loss" if subject.prefers_logits else "head")
        if twin := _on_logits(subject):
            flag = subject.rules.losses[twin.name].flag
            spelt = f"{subject.rules.class_name(twin.name)}({flag.name}=True)" if flag else twin.name
            fault = fault._replace(case=harm_of_other_values(subject), facts={"for_logits": spelt})
        elif subject.loss and subject.loss.for_logits:
            fault = fault._replace(case="option", blame="loss", facts={"for_logits": subject.loss.for_logits})
        yield fault


def _on_logits(subject: Subject) -> Loss | None:
    """The same loss for logits: itself with its flag set, or else its twin."""
    if subject.pairing.loss and subject.loss and subject.loss.flag:
        return replace(subject.pairing.loss, from_logits=True)
    return subject.twin("logits")


@remedy(ACTIVATION, LOG)
def take_logits_or_activate(subject: Subject, fault: Fault) -> Changes:
    if fault.rule == LOG:
        step = subject.values.step
        is_exact = subject.activation == "softmax" and is_plain_squashing(step)
        for change in replace_activation(subject, fault):
            yield Change(*change.parts.values(), safe=is_exact and change.replaces_only(step))
        return
    if twin := _on_logits(subject):
        yield Change(twin, safe=True)
    # Any layer that changes the values would now come after the activation.
    if (wanted := suited_activation(subject)) and all(step.name == RESHAPE for step in subject.output.steps):
        yield Change(Step(wanted, subject.output.span), safe=True)

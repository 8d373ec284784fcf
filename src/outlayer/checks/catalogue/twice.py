"""Probabilities go through a second sigmoid or softmax, in the model or in the loss."""

from dataclasses import replace

from outlayer.checks.catalogue.metrics import on_probabilities
from outlayer.checks.catalogue.wrong_activation import is_plain_squashing, replace_activation
from outlayer.checks.changes import LINEAR, Change, Repair
from outlayer.checks.prediction import Prediction
from outlayer.checks.rule import Changes, Fault, Faults, Repairs, Rule, check, prediction_remedy, remedy
from outlayer.checks.subject import Subject
from outlayer.checks.values import SIGMOIDS, SOFTMAXES
from outlayer.rules.schema import LossRule, When

SOFTMAX = Rule("softmax-twice", "activation")
SIGMOID = Rule("sigmoid-twice", "activation")
MIXED = Rule("probabilities-as-logits", "activation")
_CASES: dict[When, str] = {"never": "flag", "by-backend": "backend", "by-version": "version", "always": "recovered"}


@check(precedence=40)
def twice_in_model(subject: Subject) -> Faults:
    for before, step in zip(subject.stages, subject.output.steps, strict=False):
        first = before.step
        squashes = step.name in SOFTMAXES or step.name in SIGMOIDS
        if squashes and first and before.kind == "probabilities" and not before.pooled and first.axis == step.axis:
            rule = rule_for(first.name, step.name)
            if subject.pairing.loss and step.definition == subject.pairing.loss.span:  # an option of the loss adds it
                yield Fault(rule, "loss", step=first, facts={"inner": step.name})
            else:
                yield Fault(rule, "chain", step=first, facts={"second": step.name}, needs_training=False)


@check(precedence=50)
def again_in_loss(subject: Subject) -> Faults:
    step = subject.values.step
    if not (step and subject.values.kind == "probabilities" and subject.expects == "logits"):
        return
    if subject.family == "poisson":  # it applies exp, and neither sigmoid nor softmax
        return
    follows_head = subject.loss and subject.loss.squashes_either_way and step.name in SIGMOIDS
    inner = "sigmoid" if subject.family == "binary" or follows_head else "softmax"
    fault = Fault(rule_for(step.name, inner), "loss", facts={"inner": inner})
    if subject.loss and subject.loss.flag:
        when = _recovers_logits(subject, subject.loss)
        fault = fault._replace(case=_CASES[when], blame="loss", severity="warning" if when == "always" else "error")
    yield fault


def _recovers_logits(subject: Subject, loss: LossRule) -> When:
    """When the loss reads the input of the final activation in place of its output, so that no harm is done."""
    output, chosen = subject.output, subject.pairing.loss
    logits_are_lost = output.steps[-1] != subject.values.step or output.float16 or subject.activation == "hard_sigmoid"
    if logits_are_lost or loss.recovers_logits == "never":
        return "never"
    if loss.recovers_logits and chosen and not chosen.ignores_ids:
        return subject.profile.recovers_logits
    return subject.profile.recovers_other_logits


def rule_for(first: str, second: str) -> Rule:
    if first == "softmax" and second in SOFTMAXES:
        return SOFTMAX
    return SIGMOID if first in SIGMOIDS and second in SIGMOIDS else MIXED


@remedy(SOFTMAX, SIGMOID, MIXED)
def apply_once(subject: Subject, fault: Fault) -> Changes:
    loss = subject.pairing.loss
    if loss and loss.from_logits and len(subject.activations) == 1 and fault.rule != MIXED:
        yield Change(replace(loss, from_logits=False), *map(on_probabilities, subject.pairing.metrics), safe=True)
    # A loss that applies the same activation itself trains the head to mean what it meant.
    step = fault.step or subject.values.step
    is_exact = fault.case == "loss" and fault.rule != MIXED and is_plain_squashing(step)
    for change in replace_activation(subject, fault):
        yield Change(*change.parts.values(), safe=is_exact and change.replaces_only(step))


@prediction_remedy(SOFTMAX, SIGMOID, MIXED)
def drop_second(prediction: Prediction, fault: Fault) -> Repairs:
    """Of a sigmoid and a softmax, the one to keep is the one that the head is trained for."""
    keeps_first = prediction.meaning == ("categorical" if fault.facts["activation"] == "softmax" else "binary")
    if fault.step and fault.step.name != "log_softmax" and (fault.rule != MIXED or keeps_first):
        yield Repair(replace(fault.step, name=LINEAR))

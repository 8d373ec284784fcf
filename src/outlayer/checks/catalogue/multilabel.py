"""Labels are made to compete, though an example can have several."""

from dataclasses import replace

from outlayer.checks.changes import LINEAR, Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import Subject
from outlayer.checks.values import SOFTMAXES
from outlayer.records import RESHAPE

RULE = Rule("softmax-multilabel", "activation", about_labels=True, supersedes_labels=True, needs_sure_labels=True)


@check(precedence=20)
def competing_labels(subject: Subject) -> Faults:
    step = subject.values.step
    # A softmax over each of several groups, flattened afterwards, does allow several labels.
    grouped = step and step.name in SOFTMAXES and (step.axis != "classes" or subject.output.steps[-1].name == RESHAPE)
    if not subject.several_labels or grouped:
        return
    severity = "error" if subject.target.encoding == "multi-hot" else subject.task_severity
    if subject.activation in SOFTMAXES:
        yield Fault(RULE, "activation", severity=severity)
    elif subject.family == "categorical":
        yield Fault(RULE, "loss", blame="loss", severity=severity)


@remedy(RULE)
def decide_each_label(subject: Subject, _: Fault) -> Changes:
    loss = subject.pairing.loss
    new_loss = [replace(loss, name=subject.profile.binary_loss)] if loss and subject.family == "categorical" else []
    name = LINEAR if subject.expects == "logits" or (new_loss and subject.prefers_logits) else "sigmoid"
    yield Change(*new_loss, *(replace(step, name=name) for step in subject.activations if step.name in SOFTMAXES))

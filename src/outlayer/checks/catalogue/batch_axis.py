"""A softmax runs across the examples of a batch, or across steps or pixels."""

from dataclasses import replace

from outlayer.checks.changes import Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import Subject
from outlayer.checks.values import SOFTMAXES

RULE = Rule("softmax-batch-axis", "activation")
POSITIONS = Rule("softmax-wrong-axis", "activation")


@check(precedence=60)
def softmax_axis(subject: Subject) -> Faults:
    for step in subject.output.steps:
        if step.name in SOFTMAXES and step.axis in ("batch", "first"):
            facts = {"axis": f"{subject.profile.axis_argument}={subject.profile.class_axis or -1}"}
            fault = Fault(RULE, step.axis, step=step, facts=facts)
            yield fault if step.axis == "batch" else fault._replace(severity="warning")
        # A softmax over pixels or steps is right if those are what the loss picks among.
        elif (
            step.name in SOFTMAXES and step.axis == "positions" and step.class_axis and subject.family == "categorical"
        ):
            yield Fault(POSITIONS, step=step)


@remedy(RULE)
def use_class_axis(subject: Subject, _: Fault) -> Changes:
    if subject.family == "binary" or subject.expects == "positive values":
        return  # it may be a multi-label head, which no softmax suits
    yield Change(*(replace(step, axis="classes") for step in subject.activations if step.axis in ("batch", "first")))

"""A softmax or a categorical loss has only one node to work on."""

from dataclasses import replace

from outlayer.checks.catalogue.wrong_activation import suited_activation
from outlayer.checks.changes import LINEAR, Change, Nodes
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import MEASURING, Subject
from outlayer.checks.values import SOFTMAXES
from outlayer.records import Severity, Target

SOFTMAX = Rule("softmax-one-node", "activation", about_nodes=True, supersedes_labels=True)
CATEGORICAL = Rule("categorical-one-node", "activation", about_nodes=True, supersedes_labels=True)


@check(precedence=10)
def one_node(subject: Subject) -> Faults:
    if subject.units != 1:
        return
    # With one score for each of several candidates, axis 1 holds the candidates and not the single node.
    output, labels = subject.output, subject.target
    may_have_candidates = output.rank is None and output.class_axis == -1 and labels.rank != 1 and labels.task is None
    along_axis_1: Severity = "warning" if may_have_candidates else "error"
    for step in output.steps:
        if step.name in SOFTMAXES and step.axis == "classes":
            severity = along_axis_1 if step.dim == 1 else "error"
            case = {"categorical": "categorical", **dict.fromkeys(MEASURING, "values")}.get(subject.family or "")
            facts = {"instead": "no activation" if subject.expects == "logits" else "sigmoid"}
            yield Fault(SOFTMAX, case or "binary", step=step, severity=severity, facts=facts, needs_training=False)
    if subject.family == "categorical":
        severity = along_axis_1 if subject.profile.class_axis == 1 else "error"
        yield Fault(CATEGORICAL, blame="nodes" if (labels.classes or 0) > 2 else "loss", severity=severity)


@remedy(SOFTMAX, CATEGORICAL)
def make_binary_or_add_nodes(subject: Subject, _: Fault) -> Changes:
    softmaxes = [step for step in subject.activations if step.name in SOFTMAXES]
    target, loss = subject.target, subject.pairing.loss
    if subject.family != "categorical":
        # The output was a constant, so no caller can depend on what it meant.
        wanted = suited_activation(subject) or ("sigmoid" if target.task == "binary" else LINEAR)
        yield Change(*(replace(step, name=wanted) for step in softmaxes), safe=subject.family == "binary")
        return
    classes = _classes(target)
    # Of an unknown number of classes, only a sigmoid suggests that there are two.
    is_binary = classes == 2 or (classes is None and subject.activation == "sigmoid")
    if loss and is_binary and target.encoding in (None, "ids") and (twin := subject.twin("binary")):
        steps = (replace(step, name=LINEAR if loss.from_logits else "sigmoid") for step in softmaxes)
        yield Change(twin, *steps, safe=classes == 2)
    if classes and subject.output.units_span:
        yield Change(Nodes(classes, subject.output.units_span))


def _classes(target: Target) -> int | None:
    if classes := target.classes or (target.width if target.encoding == "one-hot" else None):
        return classes
    return 2 if target.task == "binary" and not target.guessed else None

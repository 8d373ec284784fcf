"""A softmax is trained with a binary loss, or sigmoids with a categorical one."""

from dataclasses import replace

from outlayer.checks.changes import Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import Subject
from outlayer.checks.values import SIGMOIDS

SOFTMAX = Rule("softmax-binary-loss", "activation")
SIGMOID = Rule("sigmoid-categorical-loss", "activation")


@check(precedence=70)
def mismatched_loss(subject: Subject) -> Faults:
    """These do harm only if the loss recovers the logits or rescales, and so trains values that are never output."""
    if subject.loss is None or subject.expects != "probabilities":
        return
    reads_logits, rescales = subject.profile.recovers_logits != "never", subject.loss.normalises
    if subject.family == "binary" and subject.activation == "softmax" and reads_logits:
        count = subject.units or subject.target.classes
        # A count that the code gives by a name, such as `num_classes`, is taken to be above two.
        is_named = not count and subject.output.units is not None
        if is_named or (count or 0) > 2:
            yield Fault(SOFTMAX, blame="loss")
    elif subject.family == "categorical":
        has_sigmoids = subject.activation in SIGMOIDS
        if (has_sigmoids and (reads_logits or rescales)) or (subject.activation == "softplus" and rescales):
            yield Fault(SIGMOID)


@remedy(SOFTMAX, SIGMOID)
def pick_one_class(subject: Subject, fault: Fault) -> Changes:
    """Multi-label data would need the opposite fix, so the labels must show that each example has one class."""
    target = subject.target
    declared = subject.task and subject.task.predicts == "class" and not target.guessed
    if declared or (target.encoding in ("ids", "one-hot") and not target.likely) or subject.reads_as_ids:
        if fault.rule == SIGMOID:
            yield Change(replace(subject.activations[-1], name="softmax"))
        elif twin := subject.twin("categorical"):
            yield Change(twin, safe=True)

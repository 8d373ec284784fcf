"""The loss belongs to another kind of task."""

from outlayer.checks.rule import Fault, Faults, Rule, check
from outlayer.checks.subject import MEASURING, Subject
from outlayer.rules.schema import Family, Nodes

WRONG_LOSS = Rule("wrong-loss-for-task", "labels", about_labels=True)
REGRESSION_LOSS = Rule("regression-loss-on-classes", "labels", about_labels=True)


@check(precedence=40)
def loss_for_task(subject: Subject) -> Faults:
    task, target, family = subject.task, subject.target, subject.family
    if task is None or family in (None, "other") or any(family == valid for valid, _ in valid_heads(subject)):
        return
    if task.predicts == "values" and subject.pairing.loss and subject.pairing.loss.name.startswith("hand-written"):
        return  # only its terms are known, and those of a negative binomial look like a binary cross-entropy's
    facts = {
        "task_is": f"the labels look like the task {target.task}" if target.guessed else f"the task is {target.task}"
    }
    if task.predicts == "values" and family not in MEASURING:
        proportions = target.low is not None and target.high is not None and target.low >= 0 and target.high <= 1
        if not proportions:
            yield Fault(WRONG_LOSS, "classes", "loss", severity=subject.task_severity, facts=facts)
    elif task.predicts == "values" or family != "regression":
        yield Fault(WRONG_LOSS, "other", "loss", severity="warning", facts=facts)
    elif target.encoding not in ("one-hot", "soft"):
        yield Fault(REGRESSION_LOSS, blame="loss", facts=facts)


def valid_heads(subject: Subject) -> list[tuple[Family, Nodes]]:
    """Each family of losses that suits the task, with the nodes that it needs."""
    if subject.task is None:
        return []
    losses = subject.rules.losses
    offered = [(losses[name].family, head.nodes) for head in subject.task.heads for name in head.loss.values()]
    return offered + [(alternative.family, alternative.nodes) for alternative in subject.task.also_valid]

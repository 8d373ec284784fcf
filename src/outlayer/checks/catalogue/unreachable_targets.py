"""The output's range cannot reach the targets."""

import math
from dataclasses import replace

from outlayer.checks.changes import LINEAR, Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import MEASURING, Subject

RULE = Rule("unreachable-targets", "labels", about_labels=True, needs_sure_labels=True)
_OVERSHOOT = 0.005  # of a head's range: pixels scaled by (x - 127) / 127 reach 1.008


@check(precedence=90)
def reach(subject: Subject) -> Faults:
    task = subject.task if subject.task and subject.task.predicts == "values" else None
    is_measuring = subject.family in MEASURING or (subject.loss is None and task)
    if subject.activation is None or subject.recoded or not is_measuring:
        return
    target, lowest, highest = subject.target, subject.lowest, subject.highest
    is_bounded = math.isfinite(highest - lowest)
    facts = {"reach": _reach(lowest, highest), "instead": _instead(subject)}
    if target.low is not None and target.high is not None:
        slack = _OVERSHOOT * (highest - lowest) if is_bounded else 0
        if target.low < lowest - slack or target.high > highest + slack:
            yield Fault(RULE, "values", facts=facts)
    elif subject.family == "poisson" and highest == math.inf:
        return  # the loss says that the targets are counts, whatever the task is called
    elif task and (task.range[0] < lowest or task.range[1] > highest):
        # A ReLU may suit a regression whose targets are all positive. A sigmoid or a tanh belongs to another task.
        severity = subject.task_severity if is_bounded and not task.recoded else "warning"
        yield Fault(RULE, "task", severity=severity, facts=facts)


def _reach(lowest: float, highest: float) -> str:
    if highest == math.inf:
        return f"of {lowest:g} or more"
    return f"of {highest:g} or less" if lowest == -math.inf else f"from {lowest:g} to {highest:g}"


def _instead(subject: Subject) -> str:
    low = subject.target.low
    if low is None and subject.task and subject.task.heads[0].activation != LINEAR:
        return subject.task.heads[0].activation
    return "no activation (linear)" + (" or softplus" if low is not None and low >= 0 else "")


@remedy(RULE)
def drop_activations(subject: Subject, _: Fault) -> Changes:
    yield Change(*(replace(step, name=LINEAR) for step in subject.activations))

"""The targets are a model's output, of a kind that the loss cannot take as probabilities."""

from outlayer.checks.rule import Fault, Faults, Rule, check
from outlayer.checks.subject import Subject
from outlayer.checks.values import trace
from outlayer.records import Severity

RULE = Rule("output-as-target", "labels", about_labels=True)


@check(precedence=5)
def soft_targets(subject: Subject) -> Faults:
    teacher, loss = subject.target.output, subject.pairing.loss
    is_divergence = subject.family == "other" and subject.expects in ("probabilities", "log-probabilities")
    if not (teacher and loss and subject.loss and subject.loss.labels != "other") or loss.log_targets:
        return
    if subject.family not in ("binary", "categorical") and not is_divergence:
        return
    kind = trace(teacher, subject.rules)[-1].kind
    if kind in ("logits", "log-probabilities"):
        case = "teacher" if subject.pairing.output else "swapped"
        severity: Severity = "error" if is_divergence and not teacher.likely else "warning"
        yield Fault(RULE, case, "loss", severity=severity, facts={"kind": kind})

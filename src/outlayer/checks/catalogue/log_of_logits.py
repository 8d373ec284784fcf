"""A hand-written loss takes the logarithm of values that can be negative."""

from outlayer.checks.rule import Fault, Faults, Rule, check
from outlayer.checks.subject import Subject

RULE = Rule("log-of-logits", "activation")


@check(precedence=50)
def negative_values(subject: Subject) -> Faults:
    if (
        subject.expects == "positive values"
        and subject.values.kind not in ("unknown", "adjusted")
        and subject.lowest < 0
    ):
        yield Fault(RULE, "logits" if subject.values.kind == "logits" else "activation")

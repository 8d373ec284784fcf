"""A Poisson loss gets a rate that can be negative, or a rate where it expects a logarithm."""

from dataclasses import replace

from outlayer.checks.changes import LINEAR, Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import Subject
from outlayer.records import Step

RULE = Rule("negative-rate", "activation")


@check(precedence=50)
def rate(subject: Subject) -> Faults:
    if subject.expects == "logits" and subject.family == "poisson" and subject.never_negative:
        yield Fault(RULE, "log-rate")
    elif subject.expects == "rates" and subject.values.kind not in ("unknown", "adjusted") and subject.lowest < 0:
        yield Fault(RULE, "negative")


@remedy(RULE)
def switch_flag_or_exponentiate(subject: Subject, _: Fault) -> Changes:
    if (loss := subject.pairing.loss) and subject.loss and subject.loss.flag:
        yield Change(replace(loss, from_logits=not loss.from_logits), safe=bool(loss.from_logits))
    if subject.expects == "rates":
        last = subject.activations[-1] if subject.activations else Step(LINEAR, subject.output.span)
        yield Change(replace(last, name="exponential"))

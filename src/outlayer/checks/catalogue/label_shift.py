"""A causal language model is trained to predict another token than the next."""

from outlayer.checks.rule import Fault, Faults, Rule, check
from outlayer.checks.subject import Subject

RULE = Rule("label-shift", "shift")
_CASES = {0: "never", 2: "twice"}


@check()
def next_token(subject: Subject) -> Faults:
    if subject.family == "categorical" and subject.pairing.shift in _CASES:
        yield Fault(RULE, _CASES[subject.pairing.shift], blame="loss")

"""Faults of the network itself, whatever its loss."""

from outlayer.checks.rule import Fault, Faults, Rule, check
from outlayer.checks.subject import Subject

FLOAT16 = Rule("float16-head", "precision")
LINEAR_NETWORK = Rule("linear-network", "depth")


@check()
def network(subject: Subject) -> Faults:
    if subject.output.float16:
        yield Fault(FLOAT16, blame="nodes")
    if subject.output.linear_layers > 1:
        yield Fault(LINEAR_NETWORK, blame="nodes")

"""The loss has class weights of another length than the output has nodes."""

from outlayer.checks.facts import counted
from outlayer.checks.rule import Fault, Faults, Rule, check
from outlayer.checks.subject import Subject

RULE = Rule("class-weights", "labels", about_nodes=True)


@check(precedence=85)
def class_weights(subject: Subject) -> Faults:
    weights, units = subject.pairing.loss and subject.pairing.loss.weights, subject.units
    if weights is None or units is None or weights == units:
        return
    is_binary = subject.family == "binary"
    if is_binary and (weights == 1 or subject.output.class_axis != -1):  # they are broadcast along the last axis
        return
    case = "one-node" if is_binary and units == 1 else "default"
    yield Fault(RULE, case, "loss", facts={"weights": counted(weights, "class weight")})

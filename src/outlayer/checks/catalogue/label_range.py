"""The labels hold values that the loss is not defined for."""

from outlayer.checks.catalogue.node_count import id_range, lacks_nodes_for_ids
from outlayer.checks.rule import Fault, Faults, Rule, check
from outlayer.checks.subject import Subject

RULE = Rule("label-range", "labels", about_labels=True, needs_sure_labels=True)
_ROUNDING = 1e-6


@check(precedence=20)
def class_ids(subject: Subject) -> Faults:
    if subject.gets_ids and subject.target.whole is False and not subject.recoded:
        yield Fault(RULE, "fractions", "loss")
    if ids := id_range(subject):
        negative = ids[0] < 0 and ids[0] != subject.profile.ignored_id
        too_high = subject.units is not None and ids[1] >= subject.units
        if negative or (too_high and not lacks_nodes_for_ids(subject)):
            last = (subject.units or subject.target.classes or 0) - 1
            yield Fault(RULE, "ids", "loss", facts={"last": last if last > 0 else "the node count less one"})


@check(precedence=30)
def other_labels(subject: Subject) -> Faults:
    low, high = subject.target.low, subject.target.high
    if low is None or high is None or subject.recoded:
        return
    if subject.family == "binary" and (low < -_ROUNDING or high > 1 + _ROUNDING):
        yield Fault(RULE, "binary", "loss")
    elif subject.family == "categorical" and subject.loss and subject.loss.labels == "rows" and low < 0:
        yield Fault(RULE, "rows", "loss")
    elif subject.family == "poisson" and low < 0:
        yield Fault(RULE, "counts", "loss")
    elif subject.loss and subject.loss.signed_labels and subject.target.whole and (low, high) in ((0, 0), (0, 1)):
        yield Fault(RULE, "signs", "loss")

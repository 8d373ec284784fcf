"""The loss expects class ids and gets rows, or the reverse."""

from outlayer.checks.catalogue.node_count import has_two_sigmoids_for_ids
from outlayer.checks.changes import Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import MEASURING, ROWS, Subject

RULE = Rule("label-encoding", "labels", about_labels=True)


@check(precedence=10)
def encoding(subject: Subject) -> Faults:
    if subject.loss is None or subject.recoded or has_two_sigmoids_for_ids(subject):
        return
    wanted, target = subject.loss.labels, subject.target
    if wanted == "ids" and target.encoding in ROWS and not subject.has_label_per_step:
        yield Fault(RULE, "wants-ids", "loss")
    elif wanted == "rows" and target.encoding is None and target.rank and target.width == 1:
        if subject.output.units not in (None, 1):
            yield Fault(RULE, "one-column", "loss")
    elif target.encoding == "ids" and target.width in (None, 1) and _wants_rows(subject, wanted):
        yield Fault(RULE, "wants-rows", "loss")


def _wants_rows(subject: Subject, wanted: str) -> bool:
    if wanted != "like-output":
        return wanted == "rows"
    # Under a regression loss, whole numbers may be measurements unless the task says otherwise.
    are_classes = subject.task is not None and subject.task.predicts == "class" and not subject.target.guessed
    return (subject.units or 1) > 1 and (are_classes or subject.family not in MEASURING)


@remedy(RULE)
def use_twin(subject: Subject, _: Fault) -> Changes:
    if twin := subject.twin("other-labels"):
        # A twin that refuses some dtypes may refuse these labels, and one of another family needs a softmax.
        takes_any_dtype = not subject.rules.losses[twin.name].refuses
        yield Change(twin, safe=takes_any_dtype and (subject.family != "binary" or subject.activation == "softmax"))

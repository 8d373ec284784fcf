"""The labels and the output have shapes that the loss refuses, or broadcasts."""

from math import prod

from outlayer.checks.rule import Fault, Faults, Rule, check
from outlayer.checks.subject import ROWS, Subject
from outlayer.records import Severity
from outlayer.rules.schema import LossRule, Profile

RULE = Rule("label-shape", "labels", about_labels=True)
Shape = tuple[int, ...]
_BATCH = -1  # stands for N, as there may be more labels than examples in the batch


@check(precedence=70)
def shapes(subject: Subject) -> Faults:
    loss, output, labels = subject.loss, subject.output.shape, subject.target.shape
    if loss and not output:
        yield from _column_against_vector(subject, loss)
        yield from _classes_last(subject, loss)
    if loss is None or loss.labels == "other":
        return
    if output and labels:
        yield from _batch(subject, loss, (_BATCH, *output[1:]), (_BATCH, *labels[1:]))
    elif subject.profile.class_axis == -1:  # code shows only the size of the last axis
        yield from _axes(subject)
        yield from _columns(subject)


def _column_against_vector(subject: Subject, loss: LossRule) -> Faults:
    """Code shows (N, 1) against (N,), or the reverse."""
    output, target = subject.output, subject.target
    is_elementwise = loss.labels == "like-output" or loss.broadcasts == "both"
    if not is_elementwise or subject.profile.squeezes or subject.units != 1 or target.width != 1:
        return
    rank = output.rank or (2 if output.class_axis == -1 and target.rank == 1 else None)
    if {rank, target.rank} == {1, 2}:
        shapes = ("(N, 1)", "(N,)") if rank == 2 else ("(N,)", "(N, 1)")
        facts = {"output_shape": shapes[0], "label_shape": shapes[1], "wanted_shape": shapes[0]}
        broadcasts = (loss.broadcasts or ("neither" if loss.family == "binary" else "both")) != "neither"
        severity: Severity = "warning" if broadcasts or not output.rank else "error"
        yield Fault(RULE, "broadcast" if broadcasts else "crash", "loss", severity=severity, facts=facts)


def _classes_last(subject: Subject, loss: LossRule) -> Faults:
    if (
        loss.family == "categorical"
        and loss.labels != "other"  # such a loss may have a layout of its own
        and subject.profile.class_axis == 1
        and subject.output.class_axis == -1
        and (subject.output.rank or 0) > 2
        and not subject.output.steps
    ):
        yield Fault(RULE, "classes-last", "loss", severity="warning")


def _axes(subject: Subject) -> Faults:
    """Compare the numbers of axes. Code seldom shows their sizes, so a fault must hold even if a size is 1."""
    output, labels, width = subject.output.rank, subject.target.rank, subject.target.width or 0
    if output is None or labels is None:
        return
    facts = {"output_axes": output, "label_axes": labels}
    are_rows = labels == 2 and not subject.reads_as_ids and width > 1 and width == subject.units
    if output > 2 and (are_rows or (width == 1 and output - labels > 1)):
        may_run = subject.profile.stretches_labels != "never" and not are_rows
        yield Fault(RULE, "per-step", "nodes", severity="warning" if may_run else "error", facts=facts)
    elif output == 2 < labels and width > 1 and subject.family in ("binary", "categorical"):
        yield Fault(RULE, "more-axes", "loss", facts=facts)


def _columns(subject: Subject) -> Faults:
    """Several columns for a loss that takes class ids."""
    target, rank = subject.target, subject.output.rank
    if not subject.reads_as_ids or target.encoding in ROWS:
        return
    if target.binarized and (subject.units or 0) > 2:
        yield Fault(RULE, "binarized", "loss", severity="warning")
    elif target.rank == 2 and (target.width or 1) > 1:
        if rank == 2:
            yield Fault(RULE, "columns", "loss")
        elif rank is None and target.width == subject.units:  # the output may have a step for each column
            yield Fault(RULE, "columns", "loss", severity="warning")


def _batch(subject: Subject, loss: LossRule, output: Shape, labels: Shape) -> Faults:
    classes_first, takes_ids = subject.profile.class_axis == 1, subject.reads_as_ids
    wanted = output
    if takes_ids:
        wanted = (_BATCH, *(output[2:] if classes_first else output[1:-1]))
    facts = {"output_shape": _show(output), "label_shape": _show(labels), "wanted_shape": _show(wanted)}
    if classes_first and loss.family == "categorical" and len(output) > 2 and output[1] != subject.units == output[-1]:
        yield Fault(RULE, "class-axis", "loss", facts=facts)
    elif len(labels) == len(output) == 2 and not takes_ids:
        return  # if their widths differ, the node count is at fault
    elif labels != wanted and not _is_reshaped(subject, labels, wanted):
        broadcasts = not takes_ids and _broadcasts(subject, loss, output, labels)
        yield Fault(RULE, "broadcast" if broadcasts else "crash", "loss", facts=facts)


def _is_reshaped(subject: Subject, labels: Shape, wanted: Shape) -> bool:
    """Whether the framework gives the labels the wanted shape by itself."""
    profile = subject.profile
    if not subject.reads_as_ids:
        return profile.squeezes and (labels == (*wanted, 1) or wanted == (*labels, 1))
    is_flattened = profile.stretches_labels == "always" and prod(labels) == prod(wanted)
    return is_flattened or (profile.squeezes and labels in ((*wanted, 1), (*wanted, 1, 1)))


def _broadcasts(subject: Subject, loss: LossRule, output: Shape, labels: Shape) -> bool:
    """Whether the loss runs on shapes that differ."""
    broadcasts = loss.broadcasts or ("neither" if loss.family in ("binary", "categorical") else "both")
    # Where the last axis is dropped, Keras 2 loses a sigmoid's logits and falls back on arithmetic.
    drops_axis = output[-1] == 1 and len(output) == len(labels) + 1
    if subject.profile.stretches_labels == "always" and subject.expects == "probabilities" and drops_axis:
        broadcasts = "both"
    if broadcasts == "neither" or (broadcasts == "labels" and len(labels) > len(output)):
        return False
    output, labels = _squeezed(subject.profile, output, labels)
    pairs = zip(output[::-1], labels[::-1], strict=False)
    return all(label in (1, size) or (broadcasts == "both" and size == 1) for size, label in pairs)


def _squeezed(profile: Profile, output: Shape, labels: Shape) -> tuple[Shape, Shape]:
    """The shapes once the framework has added or dropped a last axis of size 1."""
    if profile.squeezes and len(labels) == len(output) + 1 and labels[-1] == 1:
        return output, labels[:-1]
    if profile.squeezes and len(output) == len(labels) + 1 and output[-1] == 1:
        return output[:-1], labels
    is_stretched = profile.stretches_labels == "always" and len(labels) == 1 and len(output) == 2
    return output, (*labels, 1) if is_stretched else labels


def _show(shape: Shape) -> str:
    return f"(N, {', '.join(map(str, shape[1:]))})" if len(shape) > 1 else "(N,)"

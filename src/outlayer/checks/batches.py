"""The shapes and dtypes of a real batch, or as much of them as code shows."""

from collections.abc import Iterator
from math import prod

from outlayer.checks.subject import Fault, Subject

Shape = tuple[int, ...]
_BATCH = -1  # stands for N, as there may be more labels than examples in the batch
# The PyTorch losses that refuse each kind of label, in the forward or the backward pass of a float32 model.
_REFUSE_OTHER_FLOATS = ("BCELoss",)
_REFUSE_INTEGERS = (*_REFUSE_OTHER_FLOATS, "BCEWithLogitsLoss", "CrossEntropyLoss", "KLDivLoss")
_REFUSE_WIDE_UNSIGNED = (*_REFUSE_INTEGERS, "MultiLabelSoftMarginLoss", "SoftMarginLoss")
_REFUSE_BOOLS = (*_REFUSE_WIDE_UNSIGNED, "L1Loss", "GaussianNLLLoss")


def shapes(subject: Subject) -> Iterator[Fault]:
    loss, output, labels = subject.loss, subject.output.shape, subject.target.shape
    if loss is None or loss.labels == "other":
        return
    if not output or not labels:
        if subject.framework == "keras":
            yield from _axes(subject)
            yield from _columns(subject)
        return
    output, labels = (_BATCH, *output[1:]), (_BATCH, *labels[1:])
    in_torch, takes_ids = subject.framework == "torch", _takes_ids(subject)
    wanted = output
    if takes_ids:
        wanted = (_BATCH, *(output[2:] if in_torch else output[1:-1]))
    if in_torch and subject.family == "categorical" and len(output) > 2 and output[1] != subject.units == output[-1]:
        yield _fault("class-axis", output, labels, wanted)
    elif labels == wanted or (not in_torch and _keras_mends(subject, labels, wanted)):
        return
    elif len(labels) == len(output) == 2 and not takes_ids:
        yield Fault("node-count", "width", "nodes", facts={"expected": labels[1]})
    else:
        broadcasts = not takes_ids and _loss_broadcasts(subject, output, labels)
        yield _fault("broadcast" if broadcasts else "crash", output, labels, wanted)


def dtype(subject: Subject) -> Iterator[Fault]:
    loss, given = subject.pairing.loss, subject.target.dtype
    if loss is None or given is None:
        return
    conversion = None
    if given == "string":
        conversion = "np.unique(y, return_inverse=True)[1] if they are class names, or else y.astype(float)"
    elif subject.framework == "torch":
        conversion = _torch_conversion(subject, loss.name, given)
    if conversion:
        yield Fault("label-dtype", blame="loss", facts={"dtype": given, "conversion": conversion})


def _axes(subject: Subject) -> Iterator[Fault]:
    """Code shows how many axes there are but seldom their sizes, so this must hold even for a sequence of one step."""
    output, labels, width = subject.output.rank, subject.target.rank, subject.target.width
    if output is None or labels is None:
        return
    facts: dict[str, object] = {"output_axes": output, "label_axes": labels}
    are_rows = labels == 2 and not _takes_ids(subject) and (width or 0) > 1 and width == subject.units
    if output > 2 and (are_rows or (width == 1 and output - labels > 1)):
        # Some versions of Keras 2 flatten class ids, and spread one label over the steps.
        may_run = subject.pairing.tensorflow_only and not are_rows
        yield Fault("label-shape", "per-step", "nodes", severity="warning" if may_run else "error", facts=facts)
    elif output == 2 < labels and (width or 0) > 1 and subject.family in ("binary", "categorical"):
        yield Fault("label-shape", "more-axes", "loss", facts=facts)


def _columns(subject: Subject) -> Iterator[Fault]:
    """Several columns for a loss that takes class ids."""
    target, rank = subject.target, subject.output.rank
    if not _takes_ids(subject) or target.encoding in ("one-hot", "multi-hot", "soft"):
        return
    if target.binarized and (subject.units or 0) > 2:
        yield Fault("label-shape", "binarized", "loss", severity="warning")
    elif target.rank == 2 and (target.width or 1) > 1:
        if rank == 2:
            yield Fault("label-shape", "columns", "loss")
        elif rank is None and target.width == subject.units:  # the output may have a step for each column
            yield Fault("label-shape", "columns", "loss", severity="warning")


def _torch_conversion(subject: Subject, loss: str, given: str) -> str | None:
    if _takes_ids(subject):
        # Bytes pass for ids only where each example has one.
        takes_bytes = subject.family == "categorical" and subject.output.rank == 2
        return None if given == "int64" or (given == "uint8" and takes_bytes) else "y.long()"
    if "float" in given:
        return "y.float()" if given != "float32" and loss in _REFUSE_OTHER_FLOATS else None
    if given in ("uint16", "uint32", "uint64"):
        return "y.float()" if loss in _REFUSE_WIDE_UNSIGNED else None
    refusing = _REFUSE_BOOLS if given == "bool" else _REFUSE_INTEGERS
    return "y.float()" if loss in refusing else None


def _takes_ids(subject: Subject) -> bool:
    """CrossEntropyLoss takes labels of the output's own shape as rows, and any others as ids."""
    labels = subject.loss.labels if subject.loss else None
    same_shape = (subject.output.shape or ())[1:] == (subject.target.shape or ())[1:]
    return labels == "ids" or (labels == "ids-or-rows" and not (same_shape and subject.output.shape))


def _keras_mends(subject: Subject, labels: Shape, wanted: Shape) -> bool:
    """Keras adds or drops a last axis of size 1 by itself, and Keras 2 flattens class ids."""
    if _takes_ids(subject):
        is_flattened = subject.pairing.tensorflow_only and prod(labels) == prod(wanted)
        return is_flattened or labels in ((*wanted, 1), (*wanted, 1, 1))
    return labels == (*wanted, 1) or wanted == (*labels, 1)


def _loss_broadcasts(subject: Subject, output: Shape, labels: Shape) -> bool:
    """Whether the loss runs on shapes that differ."""
    name = subject.pairing.loss.name if subject.pairing.loss else None
    if name == "SoftMarginLoss":  # it stretches only the labels
        return len(labels) <= len(output) and _broadcasts(output, labels, stretches_output=False)
    keras_2 = subject.pairing.tensorflow_only
    # Keras 2 loses a sigmoid's logits when it drops the last axis, and falls back on arithmetic.
    lost_logits = keras_2 and subject.expects == "probabilities" and output[-1] == 1 and len(output) == len(labels) + 1
    if subject.family in ("binary", "categorical") and name != "MultiLabelSoftMarginLoss" and not lost_logits:
        return False
    if subject.framework != "torch":
        output, labels = _keras_aligned(output, labels, keras_2=keras_2)
    return _broadcasts(output, labels)


def _keras_aligned(output: Shape, labels: Shape, *, keras_2: bool) -> tuple[Shape, Shape]:
    """The shapes once Keras has added or dropped a last axis of size 1."""
    if len(labels) == len(output) + 1 and labels[-1] == 1:
        return output, labels[:-1]
    if len(output) == len(labels) + 1 and output[-1] == 1:
        return output[:-1], labels
    return output, (*labels, 1) if keras_2 and len(labels) == 1 and len(output) == 2 else labels


def _broadcasts(output: Shape, labels: Shape, *, stretches_output: bool = True) -> bool:
    pairs = zip(output[::-1], labels[::-1], strict=False)
    return all(label in (1, size) or (stretches_output and size == 1) for size, label in pairs)


def _fault(case: str, output: Shape, labels: Shape, wanted: Shape) -> Fault:
    shown = {"output_shape": output, "label_shape": labels, "wanted_shape": wanted}
    return Fault("label-shape", case, "loss", facts={name: _show(shape) for name, shape in shown.items()})


def _show(shape: Shape) -> str:
    return f"(N, {', '.join(map(str, shape[1:]))})" if len(shape) > 1 else "(N,)"

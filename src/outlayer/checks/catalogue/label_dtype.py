"""The labels have a dtype that the loss refuses."""

from outlayer.checks.rule import Fault, Faults, Rule, check
from outlayer.checks.subject import Subject

RULE = Rule("label-dtype", "labels", about_labels=True)
_FROM_TEXT = "np.unique(y, return_inverse=True)[1] if they are class names, or else y.astype(float)"


@check(precedence=80)
def dtype(subject: Subject) -> Faults:
    loss, given, profile = subject.loss, subject.target.dtype, subject.profile
    if loss is None or given is None:
        return
    if given == "string":
        refused, conversion = True, _FROM_TEXT
    elif subject.reads_as_ids:
        # uint8 ids are accepted only if there is one for each example, and not one for each pixel.
        are_bytes = given == "uint8" and loss.takes_byte_ids and subject.output.rank == 2
        refused, conversion = profile.id_dtype not in (None, given) and not are_bytes, profile.to_ids
    else:
        refused, conversion = _kind(given) in loss.refuses, profile.to_floats
    if refused:
        yield Fault(RULE, blame="loss", facts={"dtype": given, "conversion": conversion})


def _kind(dtype: str) -> str:
    """The dtype, in the terms of a loss's `refuses`."""
    if dtype in ("bool", "float32"):
        return dtype
    if "float" in dtype:
        return "other-floats"
    return "wide-unsigned" if dtype in ("uint16", "uint32", "uint64") else "integers"

"""The head's activation against what the loss expects."""

from collections.abc import Iterator

from outlayer.checks.subject import Fault, Subject
from outlayer.checks.values import SIGMOIDS, SOFTMAXES
from outlayer.records import DROPOUT, NORMALIZATION, RESHAPE, Severity

# These erase or cap logits. The other activations only bend them.
_DESTRUCTIVE = ("relu", "relu6", "tanh", "softsign")


def one_node(subject: Subject) -> Iterator[Fault]:
    if subject.units != 1:
        return
    # With one score for each of several candidates, axis 1 holds the candidates and not the single node.
    output, labels = subject.output, subject.target
    may_have_candidates = output.rank is None and output.class_axis == -1 and labels.rank != 1 and labels.task is None
    along_axis_1: Severity = "warning" if may_have_candidates else "error"
    for step in output.steps:
        if step.name in SOFTMAXES and step.axis == "classes":
            severity = along_axis_1 if step.dim == 1 else "error"
            case = {"categorical": "categorical", "regression": "values", "quantile": "values", "poisson": "values"}
            facts: dict[str, object] = {"instead": "no activation" if subject.expects == "logits" else "sigmoid"}
            yield Fault("softmax-one-node", case.get(subject.family or "", "binary"), "head", step, severity, facts)
    if subject.family == "categorical":
        many_classes = (labels.classes or 0) > 2
        severity = along_axis_1 if subject.framework == "torch" else "error"
        yield Fault("categorical-one-node", blame="nodes" if many_classes else "loss", severity=severity)


def layer_after_activation(subject: Subject) -> Iterator[Fault]:
    steps = subject.output.steps
    for index, (before, step) in enumerate(zip(subject.stages, steps, strict=False)):
        final = all(later.name not in subject.rules.activations for later in steps[index:])
        if step.name in (DROPOUT, NORMALIZATION) and final and before.step and "probabilities" in before.kind:
            if step.name == DROPOUT and subject.expects == "logits" and before.kind == "probabilities":
                continue  # the activation is the fault
            severity: Severity = "error" if subject.expects in ("probabilities", "log-probabilities") else "warning"
            facts: dict[str, object] = {"layer": step.name, "activation": before.step.name}
            yield Fault("layer-after-activation", step=step, severity=severity, facts=facts)


def squashed_twice(subject: Subject) -> Iterator[Fault]:
    for before, step in zip(subject.stages, subject.output.steps, strict=False):
        first = before.step
        squashes = step.name in SOFTMAXES or step.name in SIGMOIDS
        if squashes and first and before.kind == "probabilities" and not before.pooled and first.axis == step.axis:
            yield Fault(_twice_rule(first.name, step.name), "chain", step=first, facts={"second": step.name})


def input_of_loss(subject: Subject) -> Iterator[Fault]:
    match subject.expects:
        case "logits" if subject.family == "poisson":
            if subject.values.kind in ("probabilities", "activated") and _lowest(subject) == 0:
                yield Fault("negative-rate", "log-rate")
        case "logits":
            yield from _into_logits(subject)
        case "probabilities" | "log-probabilities":
            yield from _into_probabilities(subject)
        case "rates":
            if subject.values.kind not in ("unknown", "adjusted") and _lowest(subject) < 0:
                yield Fault("negative-rate", "negative")
        case None if subject.loss is None and subject.task and subject.task.predicts != "values":
            if subject.values.kind == "activated" and not subject.values.pooled and subject.pairing.reason is None:
                yield Fault("wrong-activation", "task", severity="warning")
        case "scores":
            if subject.values.kind in ("probabilities", "activated") and _lowest(subject) == 0:
                yield Fault("wrong-activation", "scores", severity="warning")


def softmax_axis(subject: Subject) -> Iterator[Fault]:
    for step in subject.output.steps:
        if step.name in SOFTMAXES and step.axis in ("batch", "first"):
            severity: Severity = "error" if step.axis == "batch" else "warning"
            facts: dict[str, object] = {"axis": "dim=1" if subject.framework == "torch" else "axis=-1"}
            yield Fault("softmax-batch-axis", step.axis, step=step, severity=severity, facts=facts)


def competing_labels(subject: Subject) -> Iterator[Fault]:
    step = subject.values.step
    # A softmax over each of several groups, flattened afterwards, does allow several labels.
    grouped = step and step.name in SOFTMAXES and (step.axis != "classes" or subject.output.steps[-1].name == RESHAPE)
    if not subject.several_labels or grouped:
        return
    severity = "error" if subject.target.encoding == "multi-hot" else subject.task_severity
    if subject.activation in SOFTMAXES:
        yield Fault("softmax-multilabel", "activation", severity=severity)
    elif subject.family == "categorical":
        yield Fault("softmax-multilabel", "loss", blame="loss", severity=severity)


def mismatched_family(subject: Subject) -> Iterator[Fault]:
    if subject.framework != "keras" or subject.expects != "probabilities":
        return
    if subject.family == "binary" and subject.activation == "softmax":
        count = subject.units or subject.target.classes
        if count > 2 if count else subject.output.units is not None:
            yield Fault("softmax-binary-loss", blame="loss")
    elif subject.family == "categorical" and (subject.activation in SIGMOIDS or _is_normalised(subject, "softplus")):
        yield Fault("sigmoid-categorical-loss")


def distorted_logits(subject: Subject) -> Iterator[Fault]:
    for before, step in zip(subject.stages, subject.output.steps, strict=False):
        first = before.step
        if first and first.name in _DESTRUCTIVE and not before.pooled and step.name in (*SOFTMAXES, "sigmoid"):
            yield Fault("wrong-activation", "chain", step=first, severity="warning", facts={"second": step.name})


def _into_logits(subject: Subject) -> Iterator[Fault]:
    values = subject.values
    inner = "sigmoid" if subject.family == "binary" else "softmax"
    if values.kind == "probabilities" and values.step:
        rule = _twice_rule(values.step.name, inner)
        if subject.loss is None or subject.loss.flag is None:
            yield Fault(rule, "loss", facts={"inner": inner})
        elif _tensorflow_recovers_logits(subject):
            if subject.pairing.tensorflow_only:
                yield Fault(rule, "recovered", "loss", severity="warning")
            else:
                yield Fault(rule, "backend", "loss")
        else:
            yield Fault(rule, "flag", "loss", facts={"inner": inner})
    elif values.kind == "log-probabilities" and inner == "sigmoid":
        yield Fault("wrong-activation", "logits")
    # A pooled ReLU is how SqueezeNet and its kin are meant to end.
    elif values.kind == "activated" and not values.pooled:
        yield Fault("wrong-activation", "logits", severity="error" if subject.activation in _DESTRUCTIVE else "warning")


def _into_probabilities(subject: Subject) -> Iterator[Fault]:
    kind, in_torch = subject.values.kind, subject.framework == "torch"
    # The normalised exponential is the softmax.
    if kind in (subject.expects, "unknown", "adjusted") or _is_normalised(subject, "exponential", "softplus"):
        return
    harm = "unbounded" if subject.expects == "log-probabilities" else "crash" if in_torch else "clipped"
    if kind == "logits":
        has_twin = subject.family in ("binary", "categorical")
        yield Fault("missing-activation", harm if has_twin else "no-twin", "loss" if in_torch else "head")
    elif kind == "probabilities":
        yield Fault("missing-log")
    else:
        yield Fault("wrong-activation", harm)


def _is_normalised(subject: Subject, *activations: str) -> bool:
    return subject.loss is not None and subject.loss.normalises and subject.activation in activations


def _tensorflow_recovers_logits(subject: Subject) -> bool:
    pairing, output = subject.pairing, subject.output
    if output.steps[-1] != subject.values.step or output.float16 or subject.activation == "hard_sigmoid":
        return False
    # Keras 2 recovers them in more losses than Keras 3 does.
    in_keras_3 = bool(subject.loss and subject.loss.recovers_logits and pairing.loss and not pairing.loss.ignores_ids)
    return in_keras_3 or pairing.tensorflow_only


def _twice_rule(first: str, second: str) -> str:
    if first == "softmax" and second in SOFTMAXES:
        return "softmax-twice"
    return "sigmoid-twice" if first in SIGMOIDS and second in SIGMOIDS else "probabilities-as-logits"


def _lowest(subject: Subject) -> float:
    return subject.rules.activations[subject.activation or "linear"].range[0]

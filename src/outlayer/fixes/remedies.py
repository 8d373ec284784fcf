"""What may repair each rule's fault, the best first. The checks then say which of them does."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from outlayer.checks.subject import Subject
from outlayer.checks.values import SOFTMAXES
from outlayer.fixes.changes import LINEAR, Change, Nodes
from outlayer.records import DROPOUT, NORMALIZATION, RESHAPE, Finding, Loss, Metric, Step

Remedy = Callable[[Subject, Finding], Iterator[Change]]

NEAR_ZERO = 1e-7  # before Keras 3.5, BinaryAccuracy refuses a threshold of 0
_ON_LOGITS = {"NLLLoss": "CrossEntropyLoss", "BCELoss": "BCEWithLogitsLoss"}
_BINARY, _DENSE, _SPARSE = "binary_crossentropy", "categorical_crossentropy", "sparse_categorical_crossentropy"
_OTHER_ENCODING = {_DENSE: _SPARSE, _SPARSE: _DENSE, _BINARY: _SPARSE}


def remedies(subject: Subject, finding: Finding) -> Iterator[Change]:
    return _REMEDIES[finding.rule](subject, finding) if finding.rule in _REMEDIES else iter(())


def has_remedies(rule: str) -> bool:
    return rule in _REMEDIES


def _missing_activation(subject: Subject, _: Finding) -> Iterator[Change]:
    if loss := subject.pairing.loss:
        if loss.name in _ON_LOGITS:
            yield Change(replace(loss, name=_ON_LOGITS[loss.name]), safe=True)
        elif _has_flag(subject):
            yield Change(replace(loss, from_logits=True), safe=True)
    # Any layer that changes the values would now come after the activation.
    if (wanted := _wanted_activation(subject)) and all(step.name == RESHAPE for step in subject.output.steps):
        yield Change(Step(wanted, subject.output.span), safe=True)


def _wrong_activation(subject: Subject, _: Finding) -> Iterator[Change]:
    activations = _activations(subject)
    yield from (Change(replace(step, name=LINEAR)) for step in activations[:-1])
    if activations and (wanted := _wanted_activation(subject)):
        yield Change(replace(activations[-1], name=wanted))


def _squashed_twice(subject: Subject, finding: Finding) -> Iterator[Change]:
    activations, loss = _activations(subject), subject.pairing.loss
    if loss and loss.from_logits and len(activations) == 1 and finding.rule != "probabilities-as-logits":
        metrics = (_on_probabilities(metric) for metric in subject.pairing.metrics)
        yield Change(replace(loss, from_logits=False), *metrics, safe=True)
    yield from _wrong_activation(subject, finding)


def _one_node(subject: Subject, _: Finding) -> Iterator[Change]:
    constants = [step for step in _activations(subject) if step.name in SOFTMAXES]
    target, loss = subject.target, subject.pairing.loss
    if subject.family != "categorical":
        # The output was a constant, so no caller can depend on what it meant.
        wanted = _wanted_activation(subject) or ("sigmoid" if target.task == "binary" else LINEAR)
        yield Change(*(replace(step, name=wanted) for step in constants), safe=subject.family == "binary")
        return
    classes = target.classes or (target.width if target.encoding == "one-hot" else None)
    if classes is None and target.task == "binary" and not target.guessed:
        classes = 2
    # Of an unknown number of classes, only a sigmoid suggests that there are two.
    is_binary = classes == 2 or (classes is None and subject.activation == "sigmoid")
    if loss and loss.name in (_DENSE, _SPARSE) and is_binary and target.encoding in (None, "ids"):
        steps = (replace(step, name=LINEAR if loss.from_logits else "sigmoid") for step in constants)
        yield Change(replace(loss, name=_BINARY), *steps, safe=classes == 2)
    if classes and subject.output.units_span:
        yield Change(Nodes(classes, subject.output.units_span))


def _batch_axis(subject: Subject, _: Finding) -> Iterator[Change]:
    yield Change(*(replace(step, axis="classes") for step in _activations(subject) if step.axis in ("batch", "first")))


def _several_labels(subject: Subject, _: Finding) -> Iterator[Change]:
    loss, in_torch = subject.pairing.loss, subject.framework == "torch"
    parts: list[Loss | Step] = []
    if loss and subject.family == "categorical":
        parts.append(replace(loss, name="BCEWithLogitsLoss" if in_torch else _BINARY))
    name = LINEAR if subject.expects == "logits" or (in_torch and parts) else "sigmoid"
    yield Change(*parts, *(replace(step, name=name) for step in _activations(subject) if step.name in SOFTMAXES))


def _one_class_each(subject: Subject, finding: Finding) -> Iterator[Change]:
    """These two rules have a second answer, for several labels, so the labels must rule that out."""
    loss, target = subject.pairing.loss, subject.target
    declared = subject.task is not None and subject.task.predicts == "class" and not target.guessed
    if loss and (declared or (target.encoding in ("ids", "one-hot") and not target.likely) or loss.name == _SPARSE):
        if finding.rule == "sigmoid-categorical-loss":
            yield Change(replace(_activations(subject)[-1], name="softmax"))
        elif loss.name == _BINARY:
            yield Change(replace(loss, name=_DENSE), safe=True)


def _label_encoding(subject: Subject, _: Finding) -> Iterator[Change]:
    if (loss := subject.pairing.loss) and loss.name in _OTHER_ENCODING:
        safe = loss.name != _BINARY or subject.activation == "softmax"
        yield Change(replace(loss, name=_OTHER_ENCODING[loss.name]), safe=safe)
    elif loss and loss.name == "NLLLoss":
        yield Change(replace(loss, name="CrossEntropyLoss"))  # unsafe, as it takes rows only if they are floats


def _node_count(subject: Subject, _: Finding) -> Iterator[Change]:
    target = subject.target
    counts = [target.width, target.classes]
    for head in subject.task.heads if subject.task else ():
        counts.append(head.nodes.count(target.classes, target.outputs, target.quantiles))
    if target.high is not None and target.encoding == "ids":
        counts.append(int(target.high) + 1)
    if span := subject.output.units_span:
        fewest = 2 if subject.family == "categorical" else 1
        yield from (Change(Nodes(count, span)) for count in dict.fromkeys(counts) if count and count >= fewest)


def _negative_rate(subject: Subject, _: Finding) -> Iterator[Change]:
    if (loss := subject.pairing.loss) and _has_flag(subject):
        yield Change(replace(loss, from_logits=not loss.from_logits), safe=bool(loss.from_logits))
    last = (_activations(subject) or [Step(LINEAR, subject.output.span)])[-1]
    if subject.expects == "rates":
        yield Change(replace(last, name="exponential"))


def _unreachable_targets(subject: Subject, _: Finding) -> Iterator[Change]:
    yield Change(*(replace(step, name=LINEAR) for step in _activations(subject)))


def _layer_after_activation(subject: Subject, _: Finding) -> Iterator[Change]:
    for before, step in pairwise(subject.output.steps):
        if step.name in (DROPOUT, NORMALIZATION) and before.name in subject.rules.activations:
            yield Change(replace(step, name=LINEAR))


def _metric(subject: Subject, finding: Finding) -> Iterator[Change]:
    for metric in subject.pairing.metrics:
        if metric.span not in (finding.span, *(related.span for related in finding.related)):
            continue
        kind = subject.rules.metrics[metric.name].kind
        if finding.rule == "metric-on-logits" and subject.family != "binary":
            continue  # neither a threshold nor a sigmoid makes a probability of one of a softmax's logits
        if kind == "curve":
            yield Change(replace(metric, from_logits=True), safe=True)
        elif kind in ("by-shape", "thresholded"):
            name = "binary_accuracy" if kind == "by-shape" else metric.name
            threshold = NEAR_ZERO if name == "binary_accuracy" else 0.0
            yield Change(replace(metric, name=name, threshold=threshold), safe=True)
        elif kind in ("rows", "ids"):
            name = f"sparse_{metric.name}" if kind == "rows" else metric.name.removeprefix("sparse_")
            yield Change(replace(metric, name=name), safe=True)
        elif kind == "exact":
            yield Change(replace(metric, name="accuracy"), safe=True)
        elif subject.values.kind == "probabilities":
            yield Change(replace(metric, threshold=0.5), safe=True)


def _on_probabilities(metric: Metric) -> Metric:
    return replace(metric, threshold=0.5 if metric.threshold in (0, NEAR_ZERO) else metric.threshold, from_logits=False)


def _has_flag(subject: Subject) -> bool:
    return subject.loss is not None and subject.loss.flag is not None


def _activations(subject: Subject) -> list[Step]:
    return [step for step in subject.output.steps if step.name in subject.rules.activations]


def _wanted_activation(subject: Subject) -> str | None:
    if subject.expects in ("logits", "scores"):
        return LINEAR
    if subject.expects == "log-probabilities":
        return "log_softmax"
    return {"binary": "sigmoid", "categorical": "softmax"}.get(subject.family or "")


_REMEDIES: dict[str, Remedy] = {
    "missing-activation": _missing_activation,
    "missing-log": _wrong_activation,
    "wrong-activation": _wrong_activation,
    "softmax-twice": _squashed_twice,
    "sigmoid-twice": _squashed_twice,
    "probabilities-as-logits": _squashed_twice,
    "softmax-one-node": _one_node,
    "categorical-one-node": _one_node,
    "softmax-batch-axis": _batch_axis,
    "softmax-multilabel": _several_labels,
    "softmax-binary-loss": _one_class_each,
    "sigmoid-categorical-loss": _one_class_each,
    "label-encoding": _label_encoding,
    "node-count": _node_count,
    "spare-nodes": _node_count,
    "negative-rate": _negative_rate,
    "unreachable-targets": _unreachable_targets,
    "layer-after-activation": _layer_after_activation,
    "metric-on-logits": _metric,
    "wrong-metric": _metric,
}

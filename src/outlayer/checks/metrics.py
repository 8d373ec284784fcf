"""Metrics that misreport the model."""

from collections.abc import Iterator

from outlayer.checks.subject import Fault, Subject
from outlayer.records import Metric


def misleading_metrics(subject: Subject) -> Iterator[Fault]:
    for metric in subject.pairing.metrics:
        if fault := _fault(subject, metric):
            yield fault


def _fault(subject: Subject, metric: Metric) -> Fault | None:
    kind = subject.rules.metrics[metric.name].kind
    if "accuracy" in metric.name and _is_regression(subject, names_classes=kind not in ("by-shape", "exact")):
        return Fault("accuracy-on-regression", blame=metric)
    if subject.framework != "keras" or subject.loss is None:
        return None
    if kind == "by-shape" and subject.units == 1:
        kind = "thresholded"
    if kind in ("by-shape", "rows") and subject.several_labels and subject.units:
        return Fault("accuracy-on-multilabel", blame=metric)
    gets_logits = subject.values.kind == subject.expects == "logits" and not metric.from_logits
    if gets_logits and (kind == "curve" or (kind == "thresholded" and metric.threshold in (None, 0.5))):
        return Fault("metric-on-logits", kind if subject.family == "binary" else "softmax", metric)
    if (kind, subject.loss.labels) in (("rows", "ids"), ("ids", "rows")):
        instead = f"sparse_{metric.name}" if kind == "rows" else metric.name.removeprefix("sparse_")
        return Fault("wrong-metric", "encoding", metric, facts={"instead": instead})
    if kind in ("thresholded", "curve") and subject.loss.labels == "ids" and (subject.units or 0) > 1:
        return Fault("wrong-metric", "encoding", metric, facts={"instead": "sparse_categorical_accuracy"})
    if kind == "rows" and subject.units == 1 and subject.family == "binary":
        return Fault("wrong-metric", "one-node", metric)
    if kind == "exact" and subject.values.kind in ("logits", "probabilities"):
        return Fault("wrong-metric", "exact", metric)
    if kind == "f-score" and metric.threshold is None and (subject.units == 1 or subject.several_labels):
        return Fault("wrong-metric", "f-score", metric)
    return None


def _is_regression(subject: Subject, names_classes: bool) -> bool:
    target = subject.target
    if subject.task and not target.guessed:
        return subject.task.predicts == "values"
    if subject.family not in ("regression", "quantile", "poisson"):
        return False
    if target.encoding == "values" and target.whole is False:
        return True
    # A regression loss on a sigmoid or a softmax, or on class labels, is still a classifier.
    zero_or_one = target.whole and target.low in (0, 1) and target.high in (0, 1)
    return subject.values.kind in ("logits", "activated") and not (zero_or_one or names_classes)

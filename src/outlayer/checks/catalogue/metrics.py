"""A metric misreports the model."""

from dataclasses import replace

from outlayer.checks.changes import Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import MEASURING, Subject
from outlayer.records import Metric

ON_REGRESSION = Rule("accuracy-on-regression", "metrics")
ON_MULTILABEL = Rule("accuracy-on-multilabel", "metrics", about_labels=True)
ON_LOGITS = Rule("metric-on-logits", "metrics")
WRONG = Rule("wrong-metric", "metrics")
NEAR_ZERO = 1e-7  # before Keras 3.5, BinaryAccuracy refuses a threshold of 0


@check()
def misleading_metrics(subject: Subject) -> Faults:
    for metric in subject.pairing.metrics:
        kind = subject.rules.metrics[metric.name].kind
        if "accuracy" in metric.name and _is_regression(subject, names_classes=kind not in ("by-shape", "exact")):
            yield Fault(ON_REGRESSION, blame=metric)
        elif subject.loss and subject.profile.metrics_module:
            kind = "thresholded" if kind == "by-shape" and subject.units == 1 else kind
            if fault := _misread_output(subject, metric, kind) or _wrong_form(subject, metric, kind):
                yield fault


def _is_regression(subject: Subject, names_classes: bool) -> bool:
    target = subject.target
    if subject.task and not target.guessed:
        return subject.task.predicts == "values"
    if subject.family not in MEASURING:
        return False
    if target.encoding == "values" and target.whole is False:
        return True
    # A regression loss on a sigmoid or a softmax, or on class labels, is still a classifier.
    zero_or_one = target.whole and target.low in (0, 1) and target.high in (0, 1)
    return subject.values.kind in ("logits", "activated") and not (zero_or_one or names_classes)


def _misread_output(subject: Subject, metric: Metric, kind: str) -> Fault | None:
    if kind in ("by-shape", "rows") and subject.several_labels and subject.units:
        return Fault(ON_MULTILABEL, blame=metric)
    gets_logits = subject.gives_logits and not metric.from_logits
    if gets_logits and (kind == "curve" or (kind == "thresholded" and metric.threshold in (None, 0.5))):
        return Fault(ON_LOGITS, kind if subject.family == "binary" else "softmax", metric)
    return None


def _wrong_form(subject: Subject, metric: Metric, kind: str) -> Fault | None:
    labels = subject.loss.labels if subject.loss else None
    if (kind, labels) in (("rows", "ids"), ("ids", "rows")):
        return Fault(WRONG, "encoding", metric, facts={"instead": _for_other_labels(metric, kind)})
    if kind in ("thresholded", "curve") and labels == "ids" and (subject.units or 0) > 1:
        return Fault(WRONG, "encoding", metric, facts={"instead": "sparse_categorical_accuracy"})
    if kind == "rows" and subject.units == 1 and subject.family == "binary":
        return Fault(WRONG, "one-node", metric)
    if kind == "exact" and subject.values.kind in ("logits", "probabilities"):
        return Fault(WRONG, "exact", metric)
    if kind == "f-score" and metric.threshold is None and (subject.units == 1 or subject.several_labels):
        return Fault(WRONG, "f-score", metric)
    return None


def _for_other_labels(metric: Metric, kind: str) -> str:
    return f"sparse_{metric.name}" if kind == "rows" else metric.name.removeprefix("sparse_")


@remedy(ON_LOGITS, WRONG)
def adjust_metric(subject: Subject, fault: Fault) -> Changes:
    metric = fault.blame
    # A softmax's probability depends on all the logits, so no setting of the metric can recover it from one.
    if not isinstance(metric, Metric) or fault.case == "softmax":
        return
    kind = subject.rules.metrics[metric.name].kind
    if kind == "curve":
        yield Change(replace(metric, from_logits=True), safe=True)
    elif kind in ("by-shape", "thresholded"):
        name = "binary_accuracy" if kind == "by-shape" else metric.name
        yield Change(replace(metric, name=name, threshold=NEAR_ZERO if name == "binary_accuracy" else 0.0), safe=True)
    elif kind in ("rows", "ids"):
        yield Change(replace(metric, name=_for_other_labels(metric, kind)), safe=True)
    elif kind == "exact":
        yield Change(replace(metric, name="accuracy"), safe=True)
    elif subject.values.kind == "probabilities":
        yield Change(replace(metric, threshold=0.5), safe=True)


def on_probabilities(metric: Metric) -> Metric:
    """The metric without any settings that it had for logits."""
    return replace(metric, threshold=0.5 if metric.threshold in (0, NEAR_ZERO) else metric.threshold, from_logits=False)

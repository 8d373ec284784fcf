"""Metrics as objects, functions and strings."""

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.code import Site, span_of
from outlayer.analyser.engine.run import Run
from outlayer.analyser.engine.values import Unknown, Value, as_number, is_constant
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.analyser.libraries.core.layers import Measure
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.keras.base import identifier
from outlayer.records import Metric


class MetricObject(Measure):
    def __init__(self, site: Site, metric: Metric) -> None:
        self.site = site
        self.metric = metric


@library.by_rule(
    "keras.metrics tensorflow.metrics", lambda rules, name: name[:1].isupper() and rules.metric_named(name)
)
def metric_object(call: Call) -> Value:
    name = "exact_accuracy" if call.name == "Accuracy" else rules_of(call.run).metric_named(call.name)
    threshold = call.arg(None, "threshold", "thresholds", default=None)
    from_logits = call.arg(None, "from_logits", default=False)
    may_set_by_position = not all(isinstance(value, str) for value in call.args)
    if (
        name is None
        or may_set_by_position
        or call.arg(None, "top_k", default=None) is not None
        or not (is_constant(threshold) and is_constant(from_logits))
    ):
        return Unknown()
    return MetricObject(call.site, Metric(name, span_of(call.site), as_number(threshold), bool(from_logits)))


def metric_of(run: Run, value: Value, site: Site) -> Metric | None:
    """The standard metric that `compile` is given."""
    if isinstance(value, MetricObject):
        return value.metric
    name = rules_of(run).metric_named(identifier(value, "keras.metrics"))
    return Metric(name, span_of(site)) if name else None

"""Losses and metrics as objects, functions and strings, and gradients taken by hand."""

from outlayer.analyser.engine import Call, Run, Site, Unknown, Value, canonical, span_of
from outlayer.analyser.libraries.core.analysis import record, rules_of
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.known_losses import apply_known_loss, read_loss
from outlayer.analyser.libraries.core.layers import Layer, Measure
from outlayer.analyser.libraries.core.losses import apply_loss, differentiate
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.keras.base import variant_of
from outlayer.analyser.libraries.keras.eager import variant_for
from outlayer.records import Loss, Metric
from outlayer.rules.catalog import Known


@library.function("keras.losses", "Loss")
class KerasLoss(Layer, Measure):
    is_loss = True
    entry = "call"

    def __init__(self, call: Call, made: Arguments | None = None) -> None:
        super().__init__(call)
        self.made = made
        self.loss = read_loss(made) if made else None
        self.variant = variant_of(call.spelling)

    def call(self, call: Call) -> Value:
        if own := self.own_entry():
            return call.run.call(own, call.with_args(call.raw(0, "y_true"), call.raw(1, "y_pred")))
        return self.apply(call)

    def apply(self, call: Call) -> Value:
        if self.made and self.loss:
            return apply_known_loss(self.made, self.loss, call, variant_for(call, self.variant))
        return apply_loss(call, "keras", None, call.raw(1, "y_pred"), call.raw(0, "y_true", default=None))


@library.role("loss", framework="keras")
def known_loss(known: Known, call: Call) -> Value:
    made = Arguments(known, call)
    if known.is_function:
        return apply_known_loss(made, read_loss(made), call, variant_for(call, variant_of(call.spelling)))
    return KerasLoss(call, made)


class KerasMetric(Measure):
    def __init__(self, made: Arguments) -> None:
        self.site = made.place
        self.metric = made.metric(span_of(made.place))

    def call(self, call: Call) -> Value:
        return self.invoke("update_state", call)

    def invoke(self, name: str, call: Call) -> Value:
        """In a loop of the program's own."""
        metric, output = self.metric, call.arg(1, "y_pred")
        if name != "update_state" or not metric or not isinstance(output, Tensor) or call.run.thorough:
            return call.unknown()
        kind = rules_of(call.run).metrics[metric.name].kind
        if kind == "thresholded":
            record(
                call.run,
                output,
                "threshold",
                call.site,
                threshold=0.5 if metric.threshold is None else metric.threshold,
            )
        elif kind == "exact":
            record(call.run, output, "comparison", call.site)
        return Unknown()


@library.role("metric", framework="keras")
def known_metric(known: Known, call: Call) -> Value:
    return KerasMetric(Arguments(known, call))


def loss_of(run: Run, value: Value, site: Site) -> Loss | None:
    """The standard loss that `compile` is given, as a string, a function or an object."""
    if isinstance(value, KerasLoss):
        return value.loss
    if isinstance(value, str):
        name = rules_of(run).loss_named(value, "keras")
    else:
        known = rules_of(run).catalog.find(canonical(value))
        name = known.applies if known and known.row.role == "loss" else None
    return Loss(name, span_of(site)) if name else None


def metric_of(run: Run, value: Value, site: Site) -> Metric | None:
    """The same for a metric."""
    if isinstance(value, KerasMetric):
        return value.metric
    name = rules_of(run).metric_named(
        value if isinstance(value, str) else canonical(value).removeprefix("keras.metrics.")
    )
    return Metric(name, span_of(site)) if name else None


@library.method("gradient")
def gradient(tape: Value, call: Call) -> Value:
    return differentiate(call, "keras", call.arg(0, "target")) if len(call.args) > 1 else call.unknown()


@library.method("minimize compute_gradients")
def minimize(optimizer: Value, call: Call) -> Value:
    """As in TensorFlow 1."""
    loss = call.arg(0, "loss")
    return differentiate(call, "keras", loss) if isinstance(loss, Tensor) else call.unknown()

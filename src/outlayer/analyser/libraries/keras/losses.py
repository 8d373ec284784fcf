"""Losses as objects, functions and strings, and gradients taken by hand."""

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.code import Site, span_of
from outlayer.analyser.engine.run import Run
from outlayer.analyser.engine.values import Value
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.analyser.libraries.core.layers import Layer, Measure
from outlayer.analyser.libraries.core.meetings import differentiate, meet, read_loss
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.keras.base import identifier, variant_of
from outlayer.records import Loss

_NAMESPACES = "keras.losses keras.backend keras.ops tensorflow.nn tensorflow.losses"


class KerasLoss(Layer, Measure):
    is_loss = True
    entry = "call"

    def __init__(self, made: Call, loss: Loss | None) -> None:
        super().__init__(made)
        self.loss = loss
        self.variant = variant_of(made.spelling)

    def call(self, call: Call) -> Value:
        if own := self.own_entry():
            return call.run.call(own, call.with_args(call.raw(0, "y_true"), call.raw(1, "y_pred")))
        return self.apply(call)

    def apply(self, call: Call) -> Value:
        output, labels = call.raw(1, "y_pred"), call.raw(0, "y_true", default=None)
        return meet(call, "keras", self.loss, output, labels, variant=self.variant)


@library.function("keras.losses", "Loss")
def base_loss(call: Call) -> Value:
    return KerasLoss(call, None)


@library.function("keras.metrics", "binary_crossentropy categorical_crossentropy sparse_categorical_crossentropy")
@library.by_rule(_NAMESPACES, lambda rules, name: name not in ("ce", "ctc_loss") and rules.loss_named(name, "keras"))
def standard_loss(call: Call) -> Value:
    is_function = not call.name[0].isupper() or (call.name.isupper() and len(call.args) == 2)  # as MSE is
    is_focal = "focal" in call.name.lower()  # other settings come before its flag
    if not is_function:
        return KerasLoss(call, read_loss(call, "keras", flag_position=None if is_focal else 0))
    output = call.raw(1, "y_pred", "output", "logits", "predictions")
    labels = call.raw(0, "y_true", "target", "labels", "onehot_labels", "multi_class_labels", "targets", default=None)
    if "_with_logits" in call.name and len(call.args) > 1 and isinstance(call.arg(0), Tensor):
        output, labels = labels, output  # TensorFlow 0.x took the logits first
    loss = read_loss(call, "keras", flag_position=None if is_focal else 2)
    return meet(call, "keras", loss, output, labels, variant=variant_of(call.spelling))


def loss_of(run: Run, value: Value, site: Site) -> Loss | None:
    """The standard loss that `compile` is given, as a string, a function or an object."""
    if isinstance(value, KerasLoss):
        return value.loss
    name = rules_of(run).loss_named(identifier(value, f"{_NAMESPACES} keras.metrics"), "keras")
    return Loss(name, span_of(site)) if name else None


@library.method("gradient")
def gradient(tape: Value, call: Call) -> Value:
    return differentiate(call, "keras", call.arg(0, "target")) if len(call.args) > 1 else call.unknown()

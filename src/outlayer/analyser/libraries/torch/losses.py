"""Losses as modules and functions, and their gradients."""

from dataclasses import replace

from outlayer.analyser.engine import Call, Run, Unknown, Value
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.known_losses import apply_known_loss, read_loss
from outlayer.analyser.libraries.core.layers import Measure
from outlayer.analyser.libraries.core.losses import differentiate
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.tensors.functions import operation
from outlayer.analyser.libraries.torch.base import Module
from outlayer.rules.catalog import Known


class LossModule(Module, Measure):
    is_loss = True

    def __init__(self, made: Arguments) -> None:
        super().__init__(made.call)
        self.made = made
        self.loss = read_loss(made)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name == self.made.row.ignore:
            self.loss = replace(self.loss, ignores_ids=True)

    def apply(self, call: Call) -> Value:
        return apply_known_loss(self.made, self.loss, call)


@library.role("loss")
def known_loss(known: Known, call: Call) -> Value:
    made = Arguments(known, call)
    return apply_known_loss(made, read_loss(made), call) if known.is_function else LossModule(made)


@operation("backward")
def backward(tensor: Tensor, call: Call) -> Value:
    return differentiate(call, "torch", tensor)


@library.method("backward")
def backward_of_unknown(receiver: Value, call: Call) -> Value:
    given = call.arg(0)  # an accelerator is given the loss as an argument
    return differentiate(call, "torch", given if isinstance(given, Tensor | Unknown) else receiver)


@library.method("scale")
def scale_for_precision(scaler: Value, call: Call) -> Value:
    return call.raw(0, default=Unknown())

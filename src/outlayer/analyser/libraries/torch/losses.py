"""Losses as modules and functions, and their gradients."""

from dataclasses import replace

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.run import Run
from outlayer.analyser.engine.values import Unknown, Value
from outlayer.analyser.libraries.core.analysis import rules_of, use
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import first_argument
from outlayer.analyser.libraries.core.layers import Measure
from outlayer.analyser.libraries.core.meetings import differentiate, meet, read_loss
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, as_tensor
from outlayer.analyser.libraries.data.datasets import each_array
from outlayer.analyser.libraries.tensors.methods import operation
from outlayer.analyser.libraries.torch.base import Module
from outlayer.records import LOG, Loss


@library.by_rule("torch.nn", lambda rules, name: name.endswith(("Loss", "Loss2d")) and rules.loss_named(name, "torch"))
class TorchLoss(Module, Measure):
    is_loss = True

    def __init__(self, made: Call) -> None:
        super().__init__(made)
        self.loss = read_loss(made, "torch", flag_position=0)
        self.made = made

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name == "ignore_index":
            self.loss = replace(self.loss, ignores_ids=True)

    def apply(self, call: Call) -> Value:
        output, labels = call.raw(0, "input", "log_input", "log_probs"), call.raw(1, "target", default=None)
        return _meet(call, self.made, self.loss, output, labels)


@library.by_rule("torch.nn.functional torchvision.ops", lambda rules, name: rules.loss_named(name, "torch"))
def loss_function(call: Call) -> Value:
    output, labels = call.raw(0, "input", "inputs", "log_probs"), call.raw(1, "target", "targets", default=None)
    return _meet(call, call, read_loss(call, "torch", flag_position=2), output, labels)


def _meet(call: Call, made: Call, loss: Loss, output: Value, labels: Value) -> Value:
    tensor, reason = as_tensor(call.run, output), None
    is_per_example = made.keywords.get("reduction") == "none"
    # NLLLoss only picks out each labelled value, which is how focal losses and hand-made cross-entropies start.
    is_gather = loss.name == "NLLLoss" and tensor.has_history and tensor.last_step not in ("log_softmax", LOG)
    if is_gather and (is_per_example or "logsumexp" in _enclosing_text(call.run)):
        use(call.run, output, "computation", call.site)
        output, reason = Tensor(), "NLLLoss may only pick out the labelled values here"
    takes_classes = rules_of(call.run).losses[loss.name].labels in ("ids", "ids-or-rows")
    if takes_classes and (tensor.rank or 0) > 2 and tensor.class_axis == -1 and not reason:
        output = tensor.but(units=None, units_site=None, class_axis=None)  # the loss takes the classes from axis 1
    labels = each_array(call.run, labels, Array.masked) if is_per_example else labels
    return meet(call, "torch", loss, output, labels, reason=reason)


def _enclosing_text(run: Run) -> str:
    return run.code.segment(run.frames[-1].function.node) if run.frames else run.code.text


@operation("backward")
def backward(tensor: Tensor, call: Call) -> Value:
    return differentiate(call, "torch", tensor)


@library.method("backward")
def backward_of_unknown(receiver: Value, call: Call) -> Value:
    given = call.arg(0)  # an accelerator is given the loss as an argument
    return differentiate(call, "torch", given if isinstance(given, Tensor | Unknown) else receiver)


library.function("apex.amp", "scale_loss")(first_argument("loss"))


@library.method("scale")
def scale_for_precision(scaler: Value, call: Call) -> Value:
    return call.raw(0, default=Unknown())

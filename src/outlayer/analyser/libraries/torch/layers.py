"""Layers as modules."""

from outlayer.analyser.engine import Call, Unknown, Value
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.idioms import not_followed
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.tensors.functions import apply_function
from outlayer.analyser.libraries.torch.base import Module
from outlayer.rules.catalog import Known


@library.role("layer", "activation", "step")
def layer(known: Known, call: Call) -> Value:
    if known.is_function:
        return apply_function(known, call)
    made = Arguments(known, call)
    return Module(call, lambda tensor, applied: tensor.through(made, applied))


@library.function("torch.nn", "*")
def other_module(call: Call) -> Value:
    return Module(call) if call.name[:1].isupper() else not_followed(call)


class PassThrough(Module):
    def apply(self, call: Call) -> Value:
        return call.raw(0, "input", default=Unknown())


@library.function("torch.nn", "Flatten")
def flatten(call: Call) -> Value:
    to_rows = call.arg(0, "start_dim", default=1) == 1 and call.arg(1, "end_dim", default=-1) == -1
    return Module(call, lambda tensor, _: tensor.reshaped(2 if to_rows else None, -1))

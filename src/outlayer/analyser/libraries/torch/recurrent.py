"""Layers over sequences. Only the rank of their output is known."""

from outlayer.analyser.engine import Call, Unknown, Value
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.torch.base import Module


@library.function("torch.nn", "LSTM GRU RNN")
def recurrent(call: Call) -> Value:
    """Its output has a step axis and a batch axis, unless it is given one sequence or a packed batch."""

    def transform(tensor: Tensor, applied: Call) -> Value:
        rank = None if tensor.reason and "pack" in tensor.reason else tensor.rank or 3
        output = Tensor(rank=rank, has_batch=True, reason=f"`{call.name}` cannot be followed")
        return tuple_of(applied.run, output, Unknown())

    return Module(call, transform)

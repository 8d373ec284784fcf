"""Plain functions."""

from outlayer.analyser.engine import Call, List, Unknown, Value
from outlayer.analyser.libraries.core.idioms import only_looks
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, Weight, as_tensor, multiply_matrices
from outlayer.analyser.libraries.data.making import eye, filled, new_array, one_hot
from outlayer.analyser.libraries.data.random import ids_between, permutation, random_by_dimensions, random_ids
from outlayer.analyser.libraries.tensors.functions import new_weight

library.function("torch", "tensor Tensor from_numpy as_tensor FloatTensor DoubleTensor LongTensor")(new_array)
library.function("torch.cuda", "FloatTensor LongTensor")(new_array)
library.function("torch", "zeros ones zeros_like ones_like")(filled)
library.function("torch", "eye")(eye)
library.function("torch", "rand randn")(random_by_dimensions)
library.function("torch", "randperm")(permutation)
library.function("torch.nn.functional", "one_hot")(one_hot)
library.function("torch.nn", "Parameter")(new_weight)
library.function("torchsummary torchinfo", "summary")(only_looks)


@library.function("torch", "randint")
def randint(call: Call) -> Value:
    without_low = len(call.args) == 1 or isinstance(call.arg(1, default=None), List)
    return ids_between(call, 0, call.arg(0, "high"), call.arg(1, "size")) if without_low else random_ids(call)


@library.function("torch.nn.functional", "linear conv1d conv2d conv3d")
def learned_by_hand(call: Call) -> Value:
    if isinstance(weight := call.arg(1, "weight"), Weight):
        nodes = {"units": "its", "class_axis": -1} if call.name == "linear" else {}
        return Tensor(layer=call.site).but(has_batch=as_tensor(call.run, call.arg(0, "input")).has_batch, **nodes)
    # With normalised operands it is a cosine. A convolution's unknown weight may be a fixed filter.
    return multiply_matrices(call.site, Unknown(), weight) if call.name == "linear" else call.unknown()

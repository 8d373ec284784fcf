"""The layers of `torch.nn`."""

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.values import Unknown, Value
from outlayer.analyser.libraries.core.analysis import notes, rules_of
from outlayer.analyser.libraries.core.idioms import in_each_rank, not_followed
from outlayer.analyser.libraries.core.layers import units_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import UNKNOWN_UNITS, Tensor, as_tensor, logits_of
from outlayer.analyser.libraries.tensors.methods import normalise, pool
from outlayer.analyser.libraries.torch.base import Module, module_giving
from outlayer.records import DROPOUT

_PREFIX = "torch.nn"
_OUT_FEATURES_POSITION = {"LazyLinear": 0, "Linear": 1, "Bilinear": 2}


@library.function(_PREFIX, "*")
def other_module(call: Call) -> Value:
    return Module(call) if call.name[:1].isupper() else not_followed(call)


@library.function(_PREFIX, " ".join(_OUT_FEATURES_POSITION))
def linear(call: Call) -> Value:
    units = units_of(call, _OUT_FEATURES_POSITION[call.name], "out_features")
    return Module(call, lambda tensor, _: tensor.learned(call.site, units))


@library.function(_PREFIX, in_each_rank("Conv{}d ConvTranspose{}d LazyConv{}d"))
def convolution(call: Call) -> Value:
    units = units_of(call, 0 if call.name.startswith("Lazy") else 1, "out_channels")
    rank = 2 + int(call.name[-2])
    return Module(call, lambda tensor, _: tensor.learned(call.site, units, rank=rank, class_axis=1))


@library.function("torch_geometric.nn", "GCNConv SAGEConv GraphConv ChebConv GATConv GATv2Conv SGConv Linear")
def graph_convolution(call: Call) -> Value:
    has_several_heads = call.name.startswith("GAT")
    units = UNKNOWN_UNITS if has_several_heads else units_of(call, 1, "out_channels")
    return module_giving(call, logits_of(call.site, units, rank=2))


@library.function("torch_geometric.nn", "global_mean_pool global_max_pool")
def graph_pooling(call: Call) -> Value:
    return pool(as_tensor(call.run, call.raw(0, "x")), call)


@library.function(_PREFIX, "Embedding")
def embedding(call: Call) -> Value:
    return module_giving(call, Tensor(layer=call.site))


@library.function(_PREFIX, "Upsample UpsamplingBilinear2d UpsamplingNearest2d")
class PassThrough(Module):
    def apply(self, call: Call) -> Value:
        return call.raw(0, "input", default=Unknown())


@library.by_rule(_PREFIX, lambda rules, name: name[:1].isupper() and rules.activation_named(name))
@library.function(_PREFIX, "Softmax2d")
def activation(call: Call) -> Value:
    name = rules_of(call.run).activation_named(call.name.removesuffix("2d")) or ""
    if name == "linear":
        return PassThrough(call)
    axis = call.arg(0, "dim", default=None) if "softmax" in name else None

    def transform(tensor: Tensor, applied: Call) -> Value:
        return tensor.activated(name, applied.site, axis, definition=None if applied.site == call.site else call.site)

    return Module(call, transform)


@library.function(_PREFIX, "Flatten")
def flatten(call: Call) -> Value:
    to_rows = call.arg(0, "start_dim", default=1) == 1 and call.arg(1, "end_dim", default=-1) == -1
    return Module(call, lambda tensor, _: tensor.reshaped(2 if to_rows else None, -1))


@library.function(_PREFIX, "Unflatten PixelShuffle")
def unflatten(call: Call) -> Value:
    return Module(call, lambda tensor, _: tensor.reshaped(None))


@library.function(_PREFIX, "Dropout AlphaDropout " + in_each_rank("Dropout{}d"))
def dropout(call: Call) -> Value:
    return PassThrough(call) if call.raw(0, "p") == 0 else Module(call, _drop_in_training)


def _drop_in_training(tensor: Tensor, applied: Call) -> Value:
    return tensor.then(DROPOUT, applied.site) if notes(applied.run).training else tensor


@library.function(_PREFIX, "BatchNorm1d BatchNorm2d BatchNorm3d LayerNorm GroupNorm InstanceNorm1d InstanceNorm2d")
def normalisation(call: Call) -> Value:
    return Module(call, normalise)


@library.function(_PREFIX, in_each_rank("AvgPool{}d MaxPool{}d AdaptiveAvgPool{}d AdaptiveMaxPool{}d"))
def pooling(call: Call) -> Value:
    return Module(call) if "return_indices" in call.keywords else Module(call, pool)

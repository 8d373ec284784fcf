"""`keras.layers`."""

from collections.abc import Callable

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.containers import Items
from outlayer.analyser.engine.library import Handler
from outlayer.analyser.engine.operators import arithmetic
from outlayer.analyser.engine.values import Unknown, Value, as_int, is_constant
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.analyser.libraries.core.idioms import has_keyword, in_each_rank, not_followed, without_first
from outlayer.analyser.libraries.core.layers import units_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, as_tensor, joined, logits_of
from outlayer.analyser.libraries.keras.base import KerasLayer, activate, declared_rank
from outlayer.records import ARITHMETIC, DROPOUT, NORMALIZATION, POOLING, RESHAPE

_PREFIX = "keras.layers"
_EMBEDDING = "the output is an embedding"
_STEPS = {
    **dict.fromkeys(in_each_rank("UpSampling{}D Cropping{}D").split(), RESHAPE),
    **dict.fromkeys(in_each_rank("MaxPooling{}D MaxPool{}D AveragePooling{}D AvgPool{}D").split(), POOLING),
    **dict.fromkeys(["BatchNormalization", "LayerNormalization", "GroupNormalization"], NORMALIZATION),
}


class _Function(KerasLayer):
    """A layer that may be given several tensors."""

    def __init__(self, made: Call, function: Handler) -> None:
        super().__init__(made)
        self.function = function

    def apply(self, call: Call) -> Value:
        return self.function(call)


def _with_activation(
    call: Call, position: int | None, before: Callable[[Tensor], Tensor], default: Value = None
) -> KerasLayer:
    activation, site = call.raw(position, "activation", default=default), call.site_of(position, "activation")
    return KerasLayer(call, lambda tensor, _: activate(call.run, before(tensor), call.run.setting(activation), site))


@library.function(_PREFIX, "Layer *")
def other_layer(call: Call) -> Value:
    return KerasLayer(call) if call.name[:1].isupper() else not_followed(call)


@library.function(_PREFIX, "Input")
def model_input(call: Call) -> Value:
    rank = declared_rank(call, call.raw(0, "input_shape", "shape"))
    return Tensor(rank=rank, linear_layers=0, reason="the model has no learned layer")


@library.function(_PREFIX, "InputLayer")
def input_layer(call: Call) -> Value:
    return KerasLayer(call, lambda *_: model_input(call))


@library.function(_PREFIX, "Dense")
def dense(call: Call) -> Value:
    input_size_first = as_int(call.raw(1)) is not None  # as in Keras 0.x
    units_position, activation_position = (1, None) if input_size_first else (0, 1)
    units = units_of(call, units_position, "units", "output_dim")
    return _with_activation(call, activation_position, lambda tensor: tensor.learned(call.site, units))


@library.function(_PREFIX, in_each_rank("Conv{}D Convolution{}D SeparableConv{}D"))
@library.function(_PREFIX, in_each_rank("Conv{}DTranspose Convolution{}DTranspose"))
def convolution(call: Call) -> Value:
    units = units_of(call, 0, "filters", "nb_filter")
    layout = call.arg(None, "data_format", "dim_ordering", default=None)
    axis = -1 if layout in (None, "channels_last", "tf") else 1
    rank = 2 + int(next(filter(str.isdigit, call.name)))
    return _with_activation(call, None, lambda tensor: tensor.learned(call.site, units, rank=rank, class_axis=axis))


@library.function(_PREFIX, "LSTM GRU SimpleRNN ConvLSTM2D")
def recurrent(call: Call) -> Value:
    if call.arg(None, "return_state", default=False) is not False:
        return KerasLayer(call)
    units = units_of(call, 0, "units", "output_dim", "filters")
    if call.name == "ConvLSTM2D":
        rank, activation_position = None, None
    else:
        sequences = call.raw(None, "return_sequences", default=False)
        rank = (3 if sequences else 2) if is_constant(sequences) else None
        activation_position = None if as_int(call.raw(1)) else 1  # Keras 0.x took two sizes
    output = logits_of(call.site, units, rank=rank)
    return _with_activation(call, activation_position, lambda _: output, default="tanh")


@library.function("tensorflow.layers", "dense conv1d conv2d conv2d_transpose")
def layer_as_function(call: Call) -> Value:
    """TensorFlow 1 made a layer and applied it in one call."""
    make = dense if call.name == "dense" else convolution
    return call.run.call(make(without_first(call)), call.with_args(call.raw(0, "inputs")))


@library.function("tensorflow.contrib.layers tensorflow.contrib.slim tf_slim", "fully_connected")
def fully_connected(call: Call) -> Value:
    """Its default is ReLU, but an `arg_scope` may have changed that."""
    logits = as_tensor(call.run, call.raw(0, "inputs")).learned(call.site, units_of(call, 1, "num_outputs"))
    activation = call.setting(2, "activation_fn", default=Unknown())
    return activate(call.run, logits, activation, call.site_of(2, "activation_fn"))


@library.function(_PREFIX, "Embedding")
def embedding(call: Call) -> Value:
    is_free = not has_keyword(call, "embeddings_constraint", "W_constraint", "trainable")
    reason = _EMBEDDING if is_free else "the output is a constrained embedding"
    return KerasLayer(call, lambda tensor, _: Tensor(rank=tensor.rank and tensor.rank + 1, reason=reason))


@library.function(_PREFIX, "Dot dot")
def dot(call: Call) -> Value:
    is_layer = call.name == "Dot"

    def function(applied: Call) -> Value:
        factors = [as_tensor(call.run, part) for part in call.run.elements(applied.raw(0, "inputs"))[0]]
        is_unbounded = any(part.is_logits or (part.reason == _EMBEDDING and part.is_raw) for part in factors)
        is_cosine = call.arg(1 if is_layer else 2, "normalize", default=False) is not False
        return Tensor(layer=call.site) if is_unbounded and not is_cosine else not_followed(call)

    layer = _Function(call, function)
    return layer if is_layer else layer.call(call)


@library.function(_PREFIX, "Activation")
def activation_layer(call: Call) -> Value:
    return _with_activation(call, 0, lambda tensor: tensor)


@library.by_rule(_PREFIX, lambda rules, name: name[:1].isupper() and rules.activation_named(name))
def named_activation(call: Call) -> Value:
    name = rules_of(call.run).activation_named(call.name) or ""
    if name == "relu" and (call.args or has_keyword(call, "max_value", "negative_slope", "threshold")):
        name = ARITHMETIC  # capped or leaky
    axis = call.arg(0, "axis", default=-1) if name == "softmax" else -1
    return KerasLayer(call, lambda tensor, _: tensor.activated(name, call.site, axis))


@library.function(_PREFIX, "Lambda")
def lambda_layer(call: Call) -> Value:
    return _Function(call, lambda applied: call.run.call(call.raw(0, "function"), call.with_args(applied.raw(0))))


@library.function(_PREFIX, "TimeDistributed")
def time_distributed(call: Call) -> Value:
    def transform(tensor: Tensor, applied: Call) -> Value:
        return _wrapped_output(call, tensor, applied).then(RESHAPE, call.site).but(rank=3 if tensor.rank == 3 else None)

    return KerasLayer(call, transform)


@library.function(_PREFIX, "Bidirectional")
def bidirectional(call: Call) -> Value:
    def transform(tensor: Tensor, applied: Call) -> Value:
        output = _wrapped_output(call, tensor, applied)
        match call.arg(1, "merge_mode", default="concat"):
            case "concat":
                return output.but(units=None)
            case "ave":
                return output
            case "sum" | "mul":
                return output.then(ARITHMETIC, call.site)
        return Unknown()

    return KerasLayer(call, transform)


def _wrapped_output(made: Call, tensor: Tensor, applied: Call) -> Tensor:
    return as_tensor(made.run, made.run.call(made.raw(0, "layer"), applied.with_args(tensor.but(rank=None))))


@library.function(_PREFIX, "Flatten")
def flatten(call: Call) -> Value:
    def transform(tensor: Tensor, _: Call) -> Value:
        flat = tensor.reshaped(2, -1).then(RESHAPE, call.site)
        if flat.units is None and tensor.units not in (None, 1, 2):
            return flat.but(units=f"a multiple of {tensor.units}")
        return flat

    return KerasLayer(call, transform)


@library.function(_PREFIX, "Reshape Permute RepeatVector")
def reshape(call: Call) -> Value:
    shape = call.arg(0, "target_shape") if call.name == "Reshape" else None
    rank, last = 3 if call.name == "RepeatVector" else None, None
    if isinstance(shape, Items) and shape.exact and shape.values:
        rank, last = len(shape.values) + 1, call.run.definite(shape.values[-1])
    return KerasLayer(call, lambda tensor, _: tensor.reshaped(rank, last).then(RESHAPE, call.site))


@library.function(_PREFIX, " ".join(_STEPS))
def plain_step(call: Call) -> Value:
    step = _STEPS[call.name]
    bends = step != RESHAPE and call.name != "BatchNormalization"
    return KerasLayer(
        call, lambda tensor, _: tensor.then(step, call.site).but(linear_layers=None if bends else tensor.linear_layers)
    )


@library.function(_PREFIX, " ".join(f"Global{name}" for name, step in _STEPS.items() if step == POOLING))
def global_pooling(call: Call) -> Value:
    if call.arg(0, "data_format", default=None) not in (None, "channels_last"):
        return KerasLayer(call, lambda tensor, _: tensor.then(POOLING, call.site).shapeless())
    rank = 2 if call.raw(None, "keepdims", default=False) is False else None
    return KerasLayer(call, lambda tensor, _: tensor.then(POOLING, call.site).but(rank=rank, class_axis=-1))


@library.function(_PREFIX, "Dropout GaussianDropout AlphaDropout " + in_each_rank("SpatialDropout{}D"))
def dropout(call: Call) -> Value:
    return KerasLayer(call, lambda tensor, _: tensor if call.raw(0, "rate") == 0 else tensor.then(DROPOUT, call.site))


@library.function(_PREFIX, "Rescaling Normalization")
def rescaling(call: Call) -> Value:
    return KerasLayer(call, lambda tensor, _: tensor if tensor.is_raw else tensor.then(ARITHMETIC, call.site))


@library.function(_PREFIX, "Concatenate Add Subtract Average Multiply concatenate add subtract average multiply")
def merge(call: Call) -> Value:
    run, kind = call.run, call.name.lower()

    def function(applied: Call) -> Value:
        parts = [run.definite(part) for part in run.elements(applied.raw(0, "inputs"))[0]]
        if kind in ("concatenate", "average"):
            return joined(parts, along_batch=kind == "average")
        if len(parts) != 2:
            return Unknown()
        run.site = call.site
        return arithmetic(run, "*" if kind == "multiply" else "+", *parts)

    layer = _Function(call, function)
    return layer if call.name[0].isupper() else layer.call(call)

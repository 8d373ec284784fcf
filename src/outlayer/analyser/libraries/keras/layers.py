"""`keras.layers`."""

from outlayer.analyser.engine import Call, Handler, Unknown, Value, arithmetic, as_int
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.idioms import has_keyword, not_followed, without_first
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, as_tensor, joined
from outlayer.analyser.libraries.keras.base import KerasLayer, declared_rank
from outlayer.analyser.libraries.tensors.functions import apply_function
from outlayer.outputs.layers import pass_through
from outlayer.records import ARITHMETIC, RESHAPE
from outlayer.rules.catalog import Known

_PREFIX = "keras.layers"
_EMBEDDING = "the output is an embedding"


class _Function(KerasLayer):
    """A layer that may be given several tensors."""

    def __init__(self, made: Call, function: Handler) -> None:
        super().__init__(made)
        self.function = function

    def apply(self, call: Call) -> Value:
        return self.function(call)


@library.role("layer", "activation", "step", framework="keras")
def layer(known: Known, call: Call) -> Value:
    if known.is_function:
        return apply_function(known, call)
    has_input_size = known.row.position(known.row.activation) == 1 and as_int(call.raw(1))  # first, as in Keras 0.x
    made = Arguments(known, without_first(call) if has_input_size else call)
    return KerasLayer(call, lambda tensor, _: pass_through(tensor, made, call.site))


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


@library.function(_PREFIX, "Lambda")
def lambda_layer(call: Call) -> Value:
    return _Function(call, lambda applied: call.run.call(call.raw(0, "function"), call.with_args(applied.raw(0))))


@library.function(_PREFIX, "TimeDistributed")
def time_distributed(call: Call) -> Value:
    def transform(tensor: Tensor, applied: Call) -> Value:
        return (
            _wrapped_output(call, tensor, applied)
            .then(RESHAPE, call.site, is_linear=True)
            .but(rank=3 if tensor.rank == 3 else None)
        )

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

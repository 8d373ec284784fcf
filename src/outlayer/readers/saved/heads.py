"""Say what a chain of saved Keras layers hands to the loss."""

import re
from dataclasses import replace
from typing import Any

from outlayer.outputs.flow import Flow
from outlayer.outputs.layers import pass_through
from outlayer.readers.saved.graph import INPUT, SavedLayer, is_from_keras, layer_of
from outlayer.readers.saved.options import Config
from outlayer.records import RESHAPE, Output, Span
from outlayer.rules import Rules
from outlayer.rules.catalog import Known

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")


def read_output(layers: list[SavedLayer], span: Span, rules: Rules) -> tuple[Output | None, str | None]:
    """The output of a chain that starts at the last layer, and why it is not fully known if it is not."""
    if not layers:
        return None, "the file does not hold the layers of a subclassed model"
    flow, repeats = Flow[Span](), 0
    for layer in reversed(layers):
        # Inside TimeDistributed, a layer sees one axis less.
        rank = flow.rank and flow.rank + repeats - layer.repeats
        flow = flow.but(rank=rank if layer.kind == "TimeDistributed" else layer.input_rank or rank)
        flow, repeats = _apply(layer, flow, span, rules), layer.repeats
    output = flow.as_output(lambda place: place) or Output(span, from_layer=False, units=flow.units, rank=flow.rank)
    last = next((layer for layer in layers if layer.kind != "TimeDistributed"), layers[0])
    name = flow.name if flow.layer else layers[0].name
    output = replace(output, units_span=None, class_axis=None, layer=name, float16=_policy(last) == "mixed_float16")
    return output, None if flow.layer else f"what the layer '{flow.name}' gives is not known"


def _apply(layer: SavedLayer, flow: Flow[Span], span: Span, rules: Rules) -> Flow[Span]:
    if layer.kind == INPUT:
        return flow.but(linear_layers=0, name=layer.name)
    if layer.kind == "TimeDistributed":  # the layer inside goes by this one's name
        return flow.then(RESHAPE, span, is_linear=True).but(name=layer.name)
    layer = _unwrap(layer)
    known = _row_of(layer, rules) if layer.inputs == 1 and not layer.result else None
    if known is None:
        return Flow(name=layer.name)
    config = layer.config | layer.arguments | {"return_state": False}  # `result` has told which is used
    result = pass_through(flow, _LayerConfig(known, config, span, rules), span)
    if known.applies == "linear" and known.row.shape == "unknown":
        result = result.then(RESHAPE, span, is_linear=True)
    has_same_source = known.row.role != "layer" and (result.layer or not flow.layer)
    return result.but(name=flow.name if has_same_source else layer.name)


class _LayerConfig(Config):
    def activate[F: Flow[Any]](self, flow: F, activation: Any, place: Span) -> F:
        layer = layer_of(activation)
        if layer.kind == "function" and is_from_keras(activation):
            layer = replace(layer, kind="Activation", config={"activation": activation["config"]})
        known = _row_of(layer, self.rules)
        if known is None or known.row.role != "activation":
            return super().activate(flow, activation, place)
        return pass_through(flow, _LayerConfig(known, layer.config, place, self.rules), place)


def _row_of(layer: SavedLayer, rules: Rules) -> Known | None:
    """That of a layer, or of the function behind an operation such as `LogSoftmax`."""
    kind = str(layer.config["function"]).rpartition(".")[2] if layer.kind == "TFOpLambda" else layer.kind
    as_layer, as_function = f"keras.layers.{kind}", f"keras.ops.{_WORD_START.sub('_', kind).lower()}"
    names = (as_layer,) if as_layer in rules.catalog.rows else (as_function, as_layer)
    return next(filter(None, map(rules.catalog.find, names)), None) if kind else None


def _unwrap(layer: SavedLayer) -> SavedLayer:
    """A Bidirectional layer as the recurrent layer that it amounts to."""
    mode = layer.config.get("merge_mode")
    if layer.kind != "Bidirectional" or mode not in ("concat", "ave"):
        return layer
    inner = layer_of(layer.config["layer"])
    size = {key: inner.config[key] * 2 for key in ("units", "filters") if key in inner.config and mode == "concat"}
    return replace(layer, kind=inner.kind, config=inner.config | size)


def _policy(layer: SavedLayer) -> object:
    policy = layer.config.get("dtype")
    return policy["config"].get("name") if isinstance(policy, dict) else policy

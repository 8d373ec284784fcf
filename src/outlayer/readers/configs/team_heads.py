"""Find the output layer in a team's head block or layer list, where the same keys also describe hidden layers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from outlayer.readers.configs.parts import Component, activation_name, agreed, read_component
from outlayer.readers.configs.tree import Node
from outlayer.records import DROPOUT, NORMALIZATION, Step
from outlayer.rules import Rules
from outlayer.rules.schema import simplify

_SINGLE_LAYER = re.compile(r"dense|(lazy)?linear|fc|fullyconnected|conv(olution)?(\dd)?|output(layer)?")
_TRAILING = {DROPOUT: re.compile(r"dropout(\dd)?"), NORMALIZATION: re.compile(r"(batch|layer)norm(alization|\dd)?")}
_HIDDEN_LAYERS = re.compile("hidden|layers|depth|dropout|norm|mid|inner")
FINAL_ACTIVATIONS = ("sigmoid", "softmax", "log_softmax")


@dataclass(frozen=True, slots=True)
class OutputLayer:
    """Where a config gives the last layer's size and activation, and the steps that follow it."""

    units: Node | None = None
    activation: Node | None = None
    after: tuple[Step, ...] = ()


def find_head(found: Mapping[str, list[Node]], classes: int | None, rules: Rules) -> OutputLayer | None:
    """The output layer among one model's facts. Keys such as `final_activation` win over its block's own."""
    layers = [layer for node in found["heads"] if (layer := _read_head_block(node, classes, rules))]
    if not (layers or found["activation"] or found["nodes"]):
        layers = [layer for node in found["layers"] if (layer := _read_layer_list(node.items, classes, rules))]
    head = layers[0] if len(layers) == 1 else OutputLayer()
    if found["activation"]:
        head = replace(head, activation=agreed(found["activation"], lambda node: activation_name(node, rules)))
    if found["nodes"]:
        head = replace(head, units=agreed(found["nodes"], lambda node: node.count))
    return head if head.units or head.activation else None


def _read_head_block(block: Node, classes: int | None, rules: Rules) -> OutputLayer | None:
    layer = read_component(block, rules)
    if not block.get(*rules.config_keys.name):
        layer = Component(block.span, options=block.fields | layer.options)
    units, activation = _units_and_activation(layer, rules)
    name = activation_name(activation, rules) if activation else None
    has_hidden_layers = simplify(block.key) == "classifier" or any(map(_HIDDEN_LAYERS.search, layer.options))
    is_network = has_hidden_layers or (
        not _is_single_layer(layer)
        and (_names_its_class(block, rules) or simplify(layer.name or "").endswith(("head", "mlp")))
    )
    if name not in FINAL_ACTIVATIONS:
        if is_network:
            activation = None
            units = units if units and simplify(units.key).startswith("out") else None
        elif name and not _is_called_last(block, units, classes) and _is_hidden(units, name, classes):
            return None
    return OutputLayer(units, activation) if units or activation else None


def _read_layer_list(layers: list[Node], classes: int | None, rules: Rules) -> OutputLayer | None:
    if not layers:
        return None
    *earlier, last = layers
    layer = read_component(last, rules)
    if step := _trailing_step(layer):
        # A list of hidden layers often ends in dropout too, so only a softmax before it shows an output.
        head = _read_layer_list(earlier[-3:], classes, rules)
        if head and head.activation and activation_name(head.activation, rules) == "softmax":
            return replace(head, after=(*head.after, step))
        return None
    units, activation = _units_and_activation(layer, rules)
    if not units and not activation and activation_name(last, rules) not in (None, "linear"):
        activation = last
    if activation is last or simplify(layer.name or "") == "activation":
        units = _units_and_activation(read_component(earlier[-1], rules), rules)[0] if earlier else None
    elif _names_its_class(last, rules) and not _is_single_layer(layer):
        return None
    name = activation_name(activation, rules) if activation else None
    # Many lists hold only the hidden layers, and the code adds the head.
    if name not in FINAL_ACTIVATIONS and (not units or _is_hidden(units, name, classes)):
        return None
    return OutputLayer(units, activation)


def _trailing_step(layer: Component) -> Step | None:
    name = next((name for name, kinds in _TRAILING.items() if kinds.fullmatch(simplify(layer.name or ""))), None)
    is_off = any(option.number == 0 for key, option in layer.options.items() if key in ("rate", "p"))
    return Step(name, layer.span) if name and not is_off else None


def _is_called_last(block: Node, units: Node | None, classes: int | None) -> bool:
    """Whether a key says that this is the output. A class count can still show that `out_features` is not its size."""
    by_size = classes is None and units is not None and simplify(units.key).startswith("out")
    return by_size or simplify(block.key).startswith(("output", "final", "last"))


def _units_and_activation(layer: Component, rules: Rules) -> tuple[Node | None, Node | None]:
    options, keys = Node(layer.span, layer.options), rules.config_keys
    return options.get(*keys.nodes, *keys.head_nodes), options.get(*keys.activation, *keys.head_activation)


def _names_its_class(block: Node, rules: Rules) -> bool:
    """A plain `name` may be only a label."""
    return any(block.get(key) for key in rules.config_keys.name if key != "name")


def _is_single_layer(layer: Component) -> bool:
    return bool(_SINGLE_LAYER.fullmatch(simplify(layer.name or "")))


def _is_hidden(units: Node | None, activation: str | None, classes: int | None) -> bool:
    """Whether a layer with no sigmoid or softmax is wider than an output would be."""
    if units is None or activation == "linear":
        return False
    return units.count is None or units.count > (classes or 1)

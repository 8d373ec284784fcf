"""Pass an output through one layer or function, as its row describes it."""

from typing import Any

from outlayer.outputs.flow import Flow
from outlayer.outputs.options import Options
from outlayer.records import ARITHMETIC, DROPOUT

_CHANNELS_LAST = (None, "channels_last", "tf")
_SURVIVE_A_GATE = ("tanh", "relu", "sigmoid")  # a gate scales values, which keeps these ranges but spoils a softmax


def pass_through[F: Flow[Any]](flow: F, options: Options[Any], place: Any, *, is_training: bool = True) -> F:
    """`place` is where it is applied, which for a PyTorch module is not where it is made."""
    row = options.row
    if options.is_unusual():
        return type(flow)(reason=f"`{options.name}` cannot be followed with these options")
    if row.role in ("layer", "model"):
        return activate(learn(flow, options), options)
    if row.role == "activation":
        return activate(flow, options) if row.activation else _named_activation(flow, options, place)
    is_off = not is_training or options.get(row.rate) == 0 or options.get(row.training) is False
    if options.applies == DROPOUT and is_off:
        return flow
    flow = _reshape(flow, options)
    only_rescales_logits = options.applies == ARITHMETIC and row.linear and flow.is_raw
    if options.applies == "linear" or only_rescales_logits:
        return flow
    return flow.then(options.applies, place, is_linear=row.linear)


def learn[F: Flow[Any]](flow: F, options: Options[Any]) -> F:
    """The output of a learned layer, before any activation that it has."""
    row, units = options.row, options.units()
    rank = row.rank or (flow.rank if row.shape == "same" else None)
    if row.extra_axis:
        has_axis = options.flag(row.extra_axis, False)
        rank = None if has_axis is None or rank is None else rank + has_axis
    flow = flow.but(linear_layers=None) if row.gated or row.extra_axis or row.role == "model" else flow
    units_place = options.place_of(row.units) if row.units else None
    flow = flow.but(has_batch=True) if rank and rank > 1 else flow
    return flow.learned(options.place, units=units, units_place=units_place, rank=rank, class_axis=_class_axis(options))


def activate[F: Flow[Any]](flow: F, options: Options[Any]) -> F:
    """Apply what the `activation` option holds: nothing, a name, a function or a layer."""
    row = options.row
    given, place = options.get(row.activation), options.place_of(row.activation)
    if given is None:
        return flow
    if not isinstance(given, str):
        result = options.activate(flow, given, place)
    elif name := options.rules.activation_named(given.removesuffix("2d")):
        result = flow.activated(name, place, row.default_axis)
    else:
        return flow.untraced(f"the activation '{given}' is a custom one")
    if row.gated and result.last_step not in (None, *_SURVIVE_A_GATE):
        return result.untraced("a recurrent layer's gate scales its activation")
    return result


def _named_activation[F: Flow[Any]](flow: F, options: Options[Any], place: Any) -> F:
    row, name = options.row, options.applies
    changes = [parameter for parameter in row.variants if options.is_set(parameter)]
    for parameter in changes:
        variant, value = row.variants[parameter], options.get(parameter)
        if len(changes) > 1 or not isinstance(value, int | float):
            return flow.then(ARITHMETIC, place)
        name = variant if isinstance(variant, str) else variant.get(value, ARITHMETIC)
    axis = options.get(row.axis)
    axis = axis[0] if isinstance(axis, list) and len(axis) == 1 else axis
    definition = None if place == options.place else options.place
    return flow.activated(name, place, row.default_axis if axis is None else axis, definition)


def _reshape[F: Flow[Any]](flow: F, options: Options[Any]) -> F:
    row = options.row
    if row.new_shape:
        sizes = options.get(row.new_shape)
        return flow.reshaped(len(sizes) + 1, sizes[-1]) if isinstance(sizes, list) and sizes else flow.reshaped(None)
    match row.shape:
        case "rows":
            flat = flow.reshaped(2, -1)
            has_many = flat.units is None and flow.units not in (None, 1, 2)
            return flat.but(units=f"a multiple of {flow.units}") if has_many else flat
        case "pooled":
            keeps_classes = _class_axis(options) == (flow.class_axis or -1)
            return flow.but(rank=2, class_axis=-1, units=flow.units if keeps_classes else None)
        case "unknown":
            return flow.reshaped(row.rank)
    return flow.but(rank=row.rank) if row.rank else flow


def _class_axis(options: Options[Any]) -> int | None:
    if options.row.layout is None:
        return options.row.class_axis
    return -1 if options.get(options.row.layout) in _CHANNELS_LAST else 1

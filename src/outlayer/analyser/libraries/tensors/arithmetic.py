"""What arithmetic does to the kind of a tensor's values.

Logits stay logits when they are scaled, shifted or masked, and an average of probabilities is a probability. Where that
rests on an unknown operand being what it usually is, the result is marked `likely`.
"""

from outlayer.analyser.engine import Call, Site, Unknown, Value, as_number
from outlayer.analyser.libraries.core.analysis import use
from outlayer.analyser.libraries.core.losses import terms_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Formula, Tensor, Weight, as_tensor, joined
from outlayer.analyser.libraries.tensors.functions import operation
from outlayer.records import ARITHMETIC, MIXTURE, SIMILARITY, THRESHOLD

_EPSILON = 1e-3  # added to a probability only to keep its logarithm finite


def computed(tensor: Tensor, operator: str, other: Value, reflected: bool, site: Site) -> Tensor:
    if (number := as_number(other)) is not None:
        result = _with_number(tensor, operator, number, reflected, site)
        return result or tensor.then(ARITHMETIC, site)
    if isinstance(other, Tensor) and other.has_history:
        result = _with_output(tensor, operator, other, reflected, site)
    else:
        result = _with_unknown(tensor, operator, other, reflected, site)
    return result or tensor.then(ARITHMETIC, site).but(units=None, rank=None, linear_layers=None)


def _with_number(tensor: Tensor, operator: str, number: float, reflected: bool, site: Site) -> Tensor | None:
    if operator == "**" or (operator == "/" and reflected):
        return None
    if (operator in "*/" and number == 1) or (operator == "+" and abs(number) <= _EPSILON):
        return tensor
    if tensor.is_decided and operator in "+-*" and number % 1 == 0:  # the labels are numbered in another way
        return tensor.then(THRESHOLD, site)
    if tensor.is_logits:
        is_reversed = (operator == "-" and reflected) or (operator in "*/" and number < 0)
        return tensor.but(likely=True) if is_reversed else tensor
    return _bounded_with_number(tensor, operator, number, reflected, site)


def _bounded_with_number(tensor: Tensor, operator: str, number: float, reflected: bool, site: Site) -> Tensor | None:
    if tensor.is_probabilities and (operator, number, reflected) == ("-", 1, True):
        return tensor.then(MIXTURE, site)
    if tensor.is_probabilities and operator == "/" and 0 < number < 1:  # a temperature, as an average divides by more
        return tensor.but(likely=True)
    shrinks = 0 < number < 1 if operator == "*" else number > 1
    return _scaled(tensor, site, shrinks, not shrinks) if operator in "*/" else None


def _scaled(tensor: Tensor, site: Site, may_shrink: bool, may_grow: bool) -> Tensor | None:
    if may_shrink and tensor.formula and tensor.formula.kind == "ensemble":
        return _mixture(tensor.formula.source, site)
    is_cosine = tensor.steps and tensor.steps[0].name == SIMILARITY and tensor.kind_step in (SIMILARITY, ARITHMETIC)
    return tensor.but(steps=(), likely=True) if may_grow and is_cosine and not tensor.terms else None


def _with_unknown(tensor: Tensor, operator: str, other: Value, reflected: bool, site: Site) -> Tensor | None:
    # What a call returned may have been computed from this very tensor, as a sum to divide it by is.
    is_setting = isinstance(other, Weight) or (isinstance(other, Unknown) and other.made_at is None)
    is_temperature = operator == "/" and is_setting and not reflected
    if tensor.is_logits and (operator in ("+", "-", "*") or is_temperature):
        is_bias = operator != "*" and isinstance(other, Weight)
        units = tensor.units if tensor.units != 1 or is_temperature else None  # one node is broadcast
        rank = tensor.rank if is_bias or is_temperature else None
        return tensor.but(units=units, rank=rank, linear_layers=None, likely=tensor.likely or not is_bias)
    if tensor.is_probabilities and is_temperature:
        return tensor.but(likely=True)
    return _scaled(tensor, site, is_temperature, True) if is_setting and (operator == "*" or is_temperature) else None


def _with_output(tensor: Tensor, operator: str, other: Tensor, reflected: bool, site: Site) -> Tensor | None:
    is_same_head, kind = tensor.layer == other.layer, other.formula.kind if other.formula else None
    if operator == "-" and is_same_head and kind in ("maximum", "logsumexp") and not reflected:
        return tensor if kind == "maximum" else tensor.activated("log_softmax", site, tensor.class_axis or -1)
    if operator in ("+", "-") and tensor.is_logits and other.is_logits:
        units = tensor.units if tensor.units == other.units else None
        return tensor.but(units=units, linear_layers=None, likely=tensor.likely or other.likely)
    if operator == "*":
        return _product(tensor, other, site)
    parts = [weighted_probabilities(part) for part in (tensor, other) if part.formula]
    return _mixture(parts[0], site) if operator == "+" and len(parts) == 2 and parts[0] and parts[1] else None


def _product(first: Tensor, second: Tensor, site: Site) -> Tensor | None:
    if first.is_probabilities and second.is_probabilities:  # a softmax among them is the gate of a mixture
        return _mixture(first if first.kind_step == "sigmoid" else second, site).shapeless()
    logits, gate = (first, second) if first.is_logits else (second, first)
    is_gated = logits.is_logits and (gate.is_logits or gate.is_probabilities) and gate.layer != logits.layer
    return logits.shapeless().but(likely=True) if is_gated else None


def weighted_probabilities(tensor: Tensor) -> Tensor | None:
    """The probabilities of which it is a multiple, if the factor may be a weight from 0 to 1."""
    match tensor.formula:
        case Formula("product", source, factor) if source.is_probabilities and 0 < (as_number(factor) or 1) <= 1:
            return source
    return None


def _mixture(probabilities: Tensor, site: Site) -> Tensor:
    return probabilities.then(MIXTURE, site).but(likely=True)


@operation("clamp clip clip_by_value clamp_min clamp_max")
def clamp(tensor: Tensor, call: Call) -> Value:
    bounds = [bound for bound in map(as_number, (*call.args, *call.keywords.values())) if bound is not None]
    if tensor.is_probabilities and all(0 <= bound <= 1 for bound in bounds):
        return tensor  # only to keep a logarithm finite
    use(call.run, tensor, "computation", call.site)
    if tensor.is_logits and len(bounds) == 2 and min(bounds) < -1 and max(bounds) > 1:
        return tensor.but(likely=True, linear_layers=None)
    if tensor.formula and bounds == [0] and tensor.formula.source.is_logits:
        return tensor.then(ARITHMETIC, call.site).but(formula=None, terms=tensor.activated("relu", call.site).terms)
    return tensor.then(ARITHMETIC, call.site).but(formula=tensor.formula or Formula("clipped", tensor))


@operation("masked_fill")
def masked_fill(tensor: Tensor, call: Call) -> Value:
    return _masked(tensor, call.arg(1, "value"), call)


@library.function("tensor", "where")
def where(call: Call) -> Value:
    if len(call.args) != 3:
        return call.unknown()
    condition, first, second = (call.arg(position) for position in range(3))
    if isinstance(first, Tensor) and isinstance(second, Tensor) and first.has_history and second.has_history:
        both = joined([first, second], along_batch=True)
        return both if both.has_history else first.then(ARITHMETIC, call.site).but(formula=None)
    for tensor, filler in ((first, second), (second, first)):
        if isinstance(tensor, Tensor) and tensor.has_history:
            return _masked(tensor, filler, call)
    are_labels = as_number(first) is not None and as_number(second) is not None
    return condition if are_labels and as_tensor(call.run, condition).is_decided else Unknown()


def _masked(tensor: Tensor, filler: Value, call: Call) -> Tensor:
    use(call.run, tensor, "computation", call.site)
    if tensor.is_logits or tensor.is_decided:
        return tensor.but(likely=True, linear_layers=None)
    return tensor.then(ARITHMETIC, call.site).but(terms=terms_of(tensor))

"""Record each loss that is applied to an output."""

from collections.abc import Iterable
from dataclasses import replace

from outlayer.analyser.engine import (
    ABSENT,
    Call,
    Dict,
    List,
    Run,
    Site,
    Unknown,
    Value,
    leaves,
    limits,
    span_of,
)
from outlayer.analyser.libraries.core.analysis import GuardedPairing, rules_of, state_of, use
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.literals import as_array
from outlayer.analyser.libraries.core.tensors import LossValue, Tensor, Term, as_tensor
from outlayer.analyser.libraries.core.unseen import learn_from_loss, without_meaning
from outlayer.records import POOLING, RESHAPE, Framework, Loss, Metric, Pairing, Span, Target

CUSTOM_LOSS = "the loss is a custom one"
OUT_OF_STEPS = "the analysis ran out of steps"
NEVER_APPLIED = "the loss is not seen to be applied to an output"
_SWAPPED = "a model's output is given as the labels, so the arguments may be swapped"
_NESTING = 2  # of the lists and dicts in which an output is looked for


def apply_loss(
    call: Call,
    framework: Framework | None,
    loss: Loss | None,
    output: Value,
    labels: Value,
    *,
    reason: str | None = None,
    metrics: tuple[Metric, ...] = (),
    variant: str | None = None,
) -> Value:
    """Record that a loss meets an output at this call. The labels are ABSENT if no training is seen."""
    run, state = call.run, state_of(call.run)
    run.credit += limits.STEPS_PER_LOSS
    is_symmetric = loss is not None and rules_of(run).losses[loss.name].family == "regression"
    output, labels, swapped = _in_order(run, output, labels, is_symmetric)
    tensor, array = as_tensor(run, output), as_array(run, call.site, labels)
    state.losses[loss.span if loss else span_of(call.site)] = True
    given = run.definite(output)
    if tensor.meaning:
        tensor = without_meaning(tensor)
    elif loss and not swapped and not run.thorough:
        learn_from_loss(call, tensor, loss)
    if isinstance(given, Array) and given.site and not swapped:  # plain data, as in a worked example
        if run.thorough:
            state.pairings.append(GuardedPairing(Pairing(span_of(call.site), framework, None, loss), run.conditions))
        return LossValue()
    use(run, output, None if loss else "computation", call.site)
    if swapped and not tensor.has_history:
        reason = _SWAPPED
    state.met_loss |= loss is not None
    if not run.is_reachable:
        return LossValue()
    pairing = Pairing(
        span=span_of(call.site),
        framework=framework,
        output=tensor.as_output(span_of),
        loss=loss,
        target=replace(_target(array, tensor), output=as_tensor(run, labels).as_output(span_of) if swapped else None),
        metrics=metrics,
        reason=reason or tensor.reason,
        variant=variant,
        trained=state.trained,
        via=_callers(run, tensor),
        shift=tensor.shift_to(run.definite(labels)),
        raw_labels=array.raw or labels is ABSENT,
    )
    if run.exhausted:
        pairing = Pairing(pairing.span, framework, output=None, loss=None, reason=OUT_OF_STEPS)
    state.pairings.append(GuardedPairing(pairing, run.conditions))
    return LossValue()


def _in_order(run: Run, output: Value, labels: Value, is_symmetric: bool) -> tuple[Value, Value, bool]:
    """The output, the labels, and whether a model's output still stands for the labels."""
    swapped = _is_traced(run, labels)
    if swapped and is_symmetric and not _is_traced(run, output):
        return labels, output, False
    return output, labels, swapped


def differentiate(call: Call, framework: Framework, value: Value) -> Value:
    """Take a gradient. If no standard loss made the value, say that a loss was not checked."""
    state = state_of(call.run)
    use(call.run, value, "computation", call.site)
    match value:
        case LossValue():
            pass
        case Tensor() if apply_terms(call, value, framework, is_final=True):
            pass
        case Tensor() if (value.layer and not value.meaning) or not state.met_loss:
            apply_loss(call, framework, loss=None, output=value, labels=None, reason=CUSTOM_LOSS)
        case Unknown() if value.made_at or not state.met_loss:
            made = Call(call.run, value.made_at or call.site, [])
            apply_loss(made, framework, loss=None, output=Unknown(), labels=None, reason=value.reason or CUSTOM_LOSS)
    state.met_loss = False
    return Unknown()


def terms_of(tensor: Tensor) -> tuple[Term, ...]:
    """The parts of a hand-written loss that it holds."""
    step = next((step for step in reversed(tensor.steps) if step.name not in (RESHAPE, POOLING)), None)
    if tensor.terms or step is None or step.name not in ("log_softmax", "log_sigmoid"):
        return tensor.terms
    before = tensor.steps[: tensor.steps.index(step)]
    if step.name == "log_sigmoid":
        return (Term("hand-written binary cross-entropy", tensor.but(steps=before), step.place),)
    return (Term("hand-written cross-entropy", tensor.but(steps=(*before, step)), step.place),)


def apply_terms(call: Call, tensor: Tensor, framework: Framework | None = None, is_final: bool = False) -> bool:
    """Record the hand-written losses that make up a value. `is_final` if it is known to be what is minimised."""
    terms, formula = terms_of(tensor), tensor.formula
    if is_final and not terms and formula and formula.kind in ("expectation", "intersection"):  # `-(y * output).sum()`
        is_one_hot = isinstance(formula.other, Array) and formula.other.encoding == "one-hot"
        is_mean_of_logits = formula.source.is_logits and formula.kind == "expectation"
        has_nodes = formula.source.units != 1 and bool(formula.source.units or formula.source.first_axis)
        if (is_mean_of_logits or is_one_hot) and has_nodes:
            terms = (Term("hand-written cross-entropy", formula.source.but(likely=True), formula.site or call.site),)
    if not is_final:  # arithmetic on anything else need not be a loss
        terms = tuple(term for term in terms if term.source.holds_scores)
    for term in terms:
        apply_loss(call, framework, Loss(term.loss, span_of(term.site)), term.source, term.labels)
    return bool(terms)


def _target(labels: Array, output: Tensor) -> Target:
    if output.rank == 1 and output.units != 1 and output.class_axis == -1 and labels.rank == 1:
        return replace(labels.target(), encoding=None, width=None, rank=None)  # one example, with no batch axis
    if output.units == 1 and labels.rank is None and (labels.width or 1) > 1 and labels.encoding in ("ids", "values"):
        return replace(labels.target(), width=None)  # one row of a table may be a batch of single labels
    if output.class_axis == -1:
        return labels.target()
    return replace(labels.target(), width=1 if labels.is_flat else None)  # their last axis is not the classes'


def _is_traced(run: Run, value: Value) -> bool:
    return any(
        isinstance(leaf, Tensor) and leaf.layer and not leaf.meaning for _, leaf in leaves(value, run.conditions)
    )


def _callers(run: Run, tensor: Tensor) -> tuple[Span, ...]:
    """The calls of the project's own loss functions through which the output came."""
    spans = []
    for frame in reversed(run.frames):
        given = (*frame.call.args, *frame.call.keywords.values())
        if tensor.layer is None or not _hold_output_of(given, tensor.layer, _NESTING):
            break
        spans.append(span_of(frame.call.site))
    return tuple(spans)


def _hold_output_of(values: Iterable[Value], layer: Site, depth: int) -> bool:
    for leaf in (leaf for value in values for _, leaf in leaves(value, {})):
        match leaf:
            case Tensor() if leaf.layer == layer:
                return True
            case List() if depth and _hold_output_of(leaf.values, layer, depth - 1):
                return True
            case Dict() if depth and _hold_output_of(leaf.entries.values(), layer, depth - 1):
                return True
    return False

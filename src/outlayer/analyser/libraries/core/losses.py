"""Record each loss that is applied to an output."""

from collections.abc import Iterable
from dataclasses import replace

from outlayer.analyser.engine import ABSENT, Call, Dict, List, Run, Site, Unknown, Value, leaves, limits, span_of
from outlayer.analyser.libraries.core.analysis import GuardedPairing, rules_of, state_of, use
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.arrays import Array, each_array
from outlayer.analyser.libraries.core.literals import as_array
from outlayer.analyser.libraries.core.tensors import LossValue, Tensor, as_tensor
from outlayer.records import LOG, Framework, Loss, Metric, Pairing, Span, Target

CUSTOM_LOSS = "the loss is a custom one"
OUT_OF_STEPS = "the analysis ran out of steps"
NEVER_APPLIED = "the loss is not seen to be applied to an output"
_SWAPPED = "a model's output is given as the labels, so the arguments may be swapped"
_NESTING = 2  # of the lists and dicts in which an output is looked for


def read_loss(made: Arguments) -> Loss:
    """The loss that a constructor or a function stands for, with its settings."""
    run, loss = made.call.run, made.loss(span_of(made.place))
    state_of(run).losses.setdefault(loss.span, False)
    if loss.from_logits is None and (flag := made.rules.losses[loss.name].flag):
        return replace(loss, from_logits=_flag_state(run, made.given(flag.name)))
    return loss


def apply_known_loss(made: Arguments, loss: Loss, call: Call, variant: str | None = None) -> Value:
    """Apply a loss as its row says. For a function, the call that makes it also applies it."""
    run, row, reason = call.run, made.row, None
    names = (row.signature if call is made.call else row.call_signature).positional[:2]
    output, labels = (call.raw(at, *row.keywords(name), default=None) for at, name in enumerate(names))
    if row.labels_first:
        # TensorFlow 0.x took the logits first.
        is_old_order = "_with_logits" in made.name and len(call.args) > 1 and isinstance(call.arg(0), Tensor)
        output, labels = (output, labels) if is_old_order else (labels, output)
    tensor, is_per_example = as_tensor(run, output), made.get(row.reduction) == "none"
    # To pick out each labelled value is how focal losses and hand-made cross-entropies start.
    only_gathers = row.gathers and tensor.has_history and tensor.last_step not in ("log_softmax", LOG)
    if only_gathers and (is_per_example or "logsumexp" in _enclosing_text(run)):
        use(run, output, "computation", call.site)
        output, reason = Tensor(), f"{loss.name} may only pick out the labelled values here"
    else:
        output = along_loss_axis(made, output)
    labels = each_array(run, labels, Array.masked) if is_per_example else labels
    return apply_loss(call, row.framework, loss, output, labels, reason=reason, variant=variant)


def along_loss_axis(made: Arguments, output: Value) -> Value:
    """If the loss takes its classes from another axis than the layer has them on, their number is not known."""
    tensor = as_tensor(made.call.run, output)
    if made.is_set(made.row.axis) and made.get(made.row.axis) != (tensor.rank or 0) - 1:
        steps = tuple(step._replace(axis="other") if "softmax" in step.name else step for step in tensor.steps)
        return tensor.shapeless().but(steps=steps)
    takes_classes = made.rules.losses[made.applies].labels in ("ids", "ids-or-rows")
    if (
        takes_classes
        and made.rules.profile(made.row.framework).class_axis == 1
        and (tensor.rank or 0) > 2
        and tensor.class_axis == -1
    ):
        return tensor.but(units=None, units_place=None, class_axis=None)
    return output


def _enclosing_text(run: Run) -> str:
    return run.code.segment(run.frames[-1].node) if run.frames else run.code.text


def _flag_state(run: Run, given: Value) -> bool | None:
    """An unknown flag is tried both ways if a user sets it, or if the code tests it elsewhere."""
    if not isinstance(given, Unknown):
        return None
    if given.origin == "option" or given.tests:
        return bool(run.definite(run.truth(given)))
    return None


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
    swapped = _is_traced(run, labels)
    is_symmetric = loss is not None and rules_of(run).losses[loss.name].family == "regression"
    if swapped and is_symmetric and not _is_traced(run, output):
        output, labels, swapped = labels, output, False
    tensor, array = as_tensor(run, output), as_array(run, call.site, labels)
    state.losses[loss.span if loss else span_of(call.site)] = True
    if isinstance(run.definite(output), Array) and not swapped:  # plain data, as in a worked example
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
        target=_target(array, tensor),
        metrics=metrics,
        reason=reason or tensor.reason,
        variant=variant,
        trained=state.trained,
        via=_callers(run, tensor),
        raw_labels=array.raw or labels is ABSENT,
    )
    if run.exhausted:
        pairing = Pairing(pairing.span, framework, output=None, loss=None, reason=OUT_OF_STEPS)
    state.pairings.append(GuardedPairing(pairing, run.conditions))
    return LossValue()


def differentiate(call: Call, framework: Framework, value: Value) -> Value:
    """Take a gradient. If no standard loss made the value, say that a loss was not checked."""
    state = state_of(call.run)
    use(call.run, value, "computation", call.site)
    match value:
        case LossValue():
            pass
        case Tensor() if value.layer or not state.met_loss:
            apply_loss(call, framework, loss=None, output=value, labels=None, reason=CUSTOM_LOSS)
        case Unknown() if value.made_at or not state.met_loss:
            made = Call(call.run, value.made_at or call.site, [])
            apply_loss(made, framework, loss=None, output=Unknown(), labels=None, reason=value.reason or CUSTOM_LOSS)
    state.met_loss = False
    return Unknown()


def _target(labels: Array, output: Tensor) -> Target:
    if output.rank == 1 and output.units != 1 and output.class_axis == -1 and labels.rank == 1:
        return replace(labels.target(), encoding=None, width=None, rank=None)  # one example, with no batch axis
    if output.units == 1 and labels.rank is None and (labels.width or 1) > 1 and labels.encoding in ("ids", "values"):
        return replace(labels.target(), width=None)  # one row of a table may be a batch of single labels
    if output.class_axis == -1:
        return labels.target()
    return replace(labels.target(), width=1 if labels.is_flat else None)  # their last axis is not the classes'


def _is_traced(run: Run, value: Value) -> bool:
    return any(isinstance(leaf, Tensor) and leaf.layer for _, leaf in leaves(value, run.conditions))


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

"""Record each meeting of a loss with an output."""

from collections.abc import Iterable
from dataclasses import replace

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.choices import leaves
from outlayer.analyser.engine.code import Site, span_of
from outlayer.analyser.engine.containers import Items, Table
from outlayer.analyser.engine.run import Run
from outlayer.analyser.engine.values import ABSENT, Unknown, Value
from outlayer.analyser.libraries.core.analysis import Meeting, notes, rules_of, use
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import has_keyword
from outlayer.analyser.libraries.core.literals import as_array
from outlayer.analyser.libraries.core.tensors import Reduced, Tensor, as_tensor
from outlayer.records import Framework, Loss, Metric, Pairing, Span, Target

CUSTOM_LOSS = "the loss is a custom one"
OUT_OF_STEPS = "the analysis ran out of steps"
NEVER_APPLIED = "the loss is not seen to be applied to an output"
_SWAPPED = "a model's output is given as the labels, so the arguments may be swapped"
_NESTING = 2  # of the lists and dicts in which an output is looked for


def read_loss(call: Call, framework: Framework, flag_position: int | None) -> Loss:
    """The loss that a constructor or a function stands for, with its settings."""
    rules = rules_of(call.run)
    name = rules.loss_named(call.name, framework) or ""
    flag = rules.losses[name].flag
    given = call.arg(flag_position, flag.name, default=flag.default) if flag else False
    notes(call.run).losses.setdefault(span_of(call.site), False)
    ignores_ids = call.open or has_keyword(call, "ignore_index", "ignore_class")
    return Loss(name, span_of(call.site), from_logits=_flag_state(call.run, given), ignores_ids=ignores_ids)


def _flag_state(run: Run, given: Value) -> bool | None:
    """An unknown flag is tried both ways if a user sets it, or if the code tests it elsewhere."""
    if not isinstance(given, Unknown):
        return None if given is None else bool(given)
    if given.origin == "option" or given.tests:
        return bool(run.definite(run.truth(given)))
    return None


def meet(
    call: Call,
    framework: Framework,
    loss: Loss | None,
    output: Value,
    labels: Value,
    *,
    reason: str | None = None,
    metrics: tuple[Metric, ...] = (),
    variant: str | None = None,
) -> Value:
    """Record that a loss meets an output at this call. The labels are ABSENT if no training is seen."""
    run, state = call.run, notes(call.run)
    run.earned += limits.STEPS_PER_LOSS
    swapped = _is_traced(run, labels)
    is_symmetric = loss is not None and rules_of(run).losses[loss.name].family == "regression"
    if swapped and is_symmetric and not _is_traced(run, output):
        output, labels, swapped = labels, output, False
    tensor, array = as_tensor(run, output), as_array(run, call.site, labels)
    state.losses[loss.span if loss else span_of(call.site)] = True
    if isinstance(run.definite(output), Array) and not swapped:  # plain data, as in a worked example
        if run.thorough:
            state.meetings.append(Meeting(Pairing(span_of(call.site), framework, None, loss), run.path))
        return Reduced()
    use(run, output, None if loss else "computation", call.site)
    if swapped and not tensor.has_history:
        reason = _SWAPPED
    state.met_loss |= loss is not None
    if not run.is_reachable:
        return Reduced()
    pairing = Pairing(
        span=span_of(call.site),
        framework=framework,
        output=tensor.output(),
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
    state.meetings.append(Meeting(pairing, run.path))
    return Reduced()


def differentiate(call: Call, framework: Framework, value: Value) -> Value:
    """Take a gradient. If no standard loss made the value, say that a loss was not checked."""
    state = notes(call.run)
    use(call.run, value, "computation", call.site)
    match value:
        case Reduced():
            pass
        case Tensor() if value.layer or not state.met_loss:
            meet(call, framework, loss=None, output=value, labels=None, reason=CUSTOM_LOSS)
        case Unknown() if value.made_at or not state.met_loss:
            made = Call(call.run, value.made_at or call.site, [])
            meet(made, framework, loss=None, output=Unknown(), labels=None, reason=value.reason or CUSTOM_LOSS)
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
    return any(isinstance(leaf, Tensor) and leaf.layer for _, leaf in leaves(value, run.path))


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
            case Items() if depth and _hold_output_of(leaf.values, layer, depth - 1):
                return True
            case Table() if depth and _hold_output_of(leaf.entries.values(), layer, depth - 1):
                return True
    return False

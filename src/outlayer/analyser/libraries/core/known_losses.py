"""Apply a library's loss, as its row describes it."""

from dataclasses import replace

from outlayer.analyser.engine import Call, Run, Unknown, Value, span_of
from outlayer.analyser.libraries.core.analysis import state_of, use
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.arrays import Array, each_array
from outlayer.analyser.libraries.core.losses import apply_loss
from outlayer.analyser.libraries.core.tensors import Tensor, as_tensor
from outlayer.outputs.layers import activate
from outlayer.records import LOG, Loss


def read_loss(made: Arguments) -> Loss:
    """The loss that a constructor or a function stands for, with its settings."""
    run, loss = made.call.run, made.loss(span_of(made.place))
    state_of(run).losses.setdefault(loss.span, False)
    loss = replace(loss, log_targets=made.is_set(made.row.log_labels))
    if made.row.weights and isinstance(weights := made.given(made.row.weights), Array):
        loss = replace(loss, weights=weights.count)
    if loss.from_logits is None and (flag := made.rules.losses[loss.name].flag):
        return replace(loss, from_logits=_flag_state(run, made.given(flag.name)))
    return loss


def apply_known_loss(made: Arguments, loss: Loss, call: Call, variant: str | None = None) -> Value:
    """Apply a loss as its row says. For a function, the call that makes it also applies it."""
    run, row, reason = call.run, made.row, None
    names = (row.signature if call is made.call else row.call_signature).positional
    output, labels = (call.raw(at, *row.keywords(names[at]), default=None) for at in (0, row.labels_at))
    if row.labels_first:
        # TensorFlow 0.x took the logits first.
        is_old_order = "_with_logits" in made.name and len(call.args) > 1 and isinstance(call.arg(0), Tensor)
        output, labels = (output, labels) if is_old_order else (labels, output)
    given, output = output, _activated(made, output)
    if row.also and output is given and not as_tensor(run, output).is_raw:  # or else the first term is the one at fault
        loss = replace(loss, name=row.also)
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


def _activated(made: Arguments, output: Value) -> Value:
    """Some losses apply an activation first if they are told to, as with `DiceLoss(sigmoid=True)`."""
    run = made.call.run
    for parameter, name in made.row.activates.items():
        given = made.get(parameter, False)
        if (is_on := _flag_state(run, given) if isinstance(given, Unknown) else bool(given)) is None:
            return Tensor(reason=f"it is not known whether `{parameter}` is set")
        tensor = as_tensor(run, output)
        if is_on and not (name == "softmax" and tensor.units == 1 and made.row.skips_one_node):
            output = tensor.activated(name, made.place_of(parameter), made.row.default_axis, definition=made.place)
    return activate(as_tensor(run, output), made) if made.is_set(made.row.activation) else output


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
        return tensor.but(units=None, units_place=None, class_axis=None if tensor.units in (None, 1) else -1)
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

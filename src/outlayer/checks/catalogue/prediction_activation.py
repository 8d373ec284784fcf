"""An activation that is applied to make a prediction does not suit the head. The rules are those of training."""

from dataclasses import replace

from outlayer.checks.catalogue import batch_axis, multilabel, one_node, twice, wrong_activation
from outlayer.checks.changes import LINEAR, Repair
from outlayer.checks.prediction import Prediction
from outlayer.checks.rule import Fault, Faults, Repairs, prediction_check, prediction_remedy
from outlayer.checks.values import SIGMOIDS, SOFTMAXES, Values
from outlayer.records import ARGMAX, RESHAPE, Step

_AXIS = {"axis": "the axis of the classes"}


@prediction_check(precedence=10)
def activations(prediction: Prediction) -> Faults:
    # An activation that nothing is seen to read may be a hidden one, unless a loss shows that this is the head.
    if prediction.use.consumer == "activation" and not (prediction.meaning or prediction.may_pick_one):
        return
    for before, step in prediction.steps():
        if step.name in SOFTMAXES or step.name in SIGMOIDS:
            yield from _after_another(prediction, before, step)
        if step.name in SOFTMAXES:
            yield from _over_one_node(prediction, step)
            yield from _over_other_axis(prediction, step)
            yield from _over_several_labels(prediction, step)


def _after_another(prediction: Prediction, before: Values, step: Step) -> Faults:
    first = before.step
    if first is None or before.pooled:
        return
    is_same_axis = first.axis == step.axis and (prediction.output.from_layer or first.axis == "classes")
    if before.kind == "probabilities" and is_same_axis:
        facts = {"activation": first.name, "second": step.name}
        yield Fault(twice.rule_for(first.name, step.name), "chain", step=step, severity="warning", facts=facts)
    elif (
        first.name == "relu"
        and before.kind == "activated"
        and prediction.use.consumer in ("logits", "export", "argmax")
    ):
        yield Fault(wrong_activation.RULE, "chain", step=first, severity="warning", facts={"second": step.name})


def _over_one_node(prediction: Prediction, step: Step) -> Faults:
    if step.units != 1 or step.axis != "classes":
        return
    fault = Fault(one_node.SOFTMAX, "binary", step=step, facts={"instead": "sigmoid"})
    if step.dim != 1 or step.rank or step.class_axis == 1:
        yield fault
    elif prediction.use.consumer == "export" or (prediction.meaning == "binary" and prediction.keeps_classes):
        yield fault._replace(severity="warning")  # axis 1 may hold several candidates


def _over_other_axis(prediction: Prediction, step: Step) -> Faults:
    fault = Fault(batch_axis.RULE, "batch", step=step, severity="warning", facts=_AXIS, may_suit_other_head=False)
    rows = (1, -1) if step.has_batch else (1,)
    is_read_by_row = any(
        (later.name == ARGMAX and later.dim in rows) or (later.name == RESHAPE and later.dim is not None)
        for later in prediction.output.steps[prediction.output.steps.index(step) :]
    ) or (prediction.use.consumer == "predictions" and prediction.output.steps[-1] is step and step.axis == "first")
    is_head = prediction.is_classifier or prediction.may_pick_one or prediction.use.consumer == "export"
    if (prediction.is_across_examples(step) and is_head) or (
        step.dim == 0 and step.axis != "classes" and step.units != 1 and is_read_by_row
    ):
        yield fault
    elif (step.axis == "positions" and prediction.meaning == "categorical" and prediction.keeps_classes) or _is_crossed(
        prediction, step
    ):
        yield fault._replace(rule=batch_axis.POSITIONS, case="default")


def _is_crossed(prediction: Prediction, step: Step) -> bool:
    """Whether the next step picks the class on another axis of the same layout."""
    steps = prediction.output.steps
    after = next(iter(steps[steps.index(step) + 1 :]), None)
    if after is None or after.name != ARGMAX or not prediction.output.from_layer or step.units in (None, 1):
        return False
    is_same_layout = (after.units, after.class_axis, after.rank) == (step.units, step.class_axis, step.rank)
    shows_more_axes = is_same_layout and step.class_axis == -1 and step.dim == 1 and (after.dim or 0) > 1
    return prediction.may_pick_one and (shows_more_axes or (step.axis, after.axis) == ("positions", "classes"))


def _over_several_labels(prediction: Prediction, step: Step) -> Faults:
    """One class can also be trained with a binary loss, so it takes the labels, or a cut-off, to show several."""
    is_cut = prediction.use.consumer == "threshold" and prediction.output.steps[-1] is step
    if (
        step.axis == "classes"
        and step.units != 1
        and prediction.meaning == "binary"
        and (prediction.several_labels or is_cut)
    ):
        yield Fault(multilabel.RULE, "prediction", step=step, severity="warning")


@prediction_remedy(batch_axis.RULE, batch_axis.POSITIONS)
def use_class_axis(prediction: Prediction, fault: Fault) -> Repairs:
    if fault.step and prediction.meaning != "binary":
        yield Repair(replace(fault.step, axis="classes"))


@prediction_remedy(one_node.SOFTMAX, multilabel.RULE)
def use_sigmoid(prediction: Prediction, fault: Fault) -> Repairs:
    """Over one node the softmax was a constant, so nothing can depend on it."""
    step = fault.step
    if step and step.name == "softmax" and prediction.meaning == "binary":
        is_given_logits = prediction.stages[prediction.output.steps.index(step)].kind == "logits"
        yield Repair(
            replace(step, name="sigmoid" if is_given_logits else LINEAR),
            safe=fault.rule == one_node.SOFTMAX and fault.severity == "error",
        )

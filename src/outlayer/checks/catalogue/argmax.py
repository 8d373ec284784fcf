"""An argmax runs over something other than the classes."""

from dataclasses import replace
from itertools import pairwise

from outlayer.checks.changes import Repair
from outlayer.checks.prediction import Prediction
from outlayer.checks.rule import Fault, Faults, Repairs, Rule, prediction_check, prediction_remedy
from outlayer.checks.values import Values
from outlayer.records import ARGMAX, THRESHOLD, Step

RULE = Rule("wrong-argmax", "prediction")
_SCORED = ("comparison", "labels", "predictions")


@prediction_check(precedence=20)
def argmax(prediction: Prediction) -> Faults:
    for before, step in prediction.steps():
        if step.name != ARGMAX or before.pooled:
            continue
        is_scored = prediction.use.consumer in _SCORED
        if step.units == 1 and step.axis == "classes":
            yield from _one_node(prediction, step)
        elif _is_not_over_classes(prediction, step, is_scored) or _crosses_softmax(prediction, step):
            yield Fault(
                RULE,
                "batch" if step.dim == 0 else "positions",
                step=step,
                severity="warning",
                may_suit_other_head=False,
            )
        elif step.axis == "all" and prediction.may_pick_one and _meets_batch(prediction):
            yield Fault(RULE, "all", step=step, severity="warning")
        elif _follows_cut(prediction, before, step):
            yield Fault(RULE, "cut", step=step, severity="warning")
        elif step.axis == "classes" and prediction.several_labels and is_scored:
            yield Fault(RULE, "multilabel", step=step, severity="warning")


def _one_node(prediction: Prediction, step: Step) -> Faults:
    # With one score for each of several candidates, axis 1 holds the candidates and not the single node.
    may_have_candidates = step.dim == 1 and step.class_axis == -1 and not step.rank
    if not may_have_candidates:
        yield Fault(RULE, "one-node", step=step)
    elif prediction.meaning == "binary" and prediction.keeps_classes:
        yield Fault(RULE, "one-node", step=step, severity="warning")


def _is_not_over_classes(prediction: Prediction, step: Step, is_scored: bool) -> bool:
    if prediction.may_pick_one:
        return prediction.is_across_examples(step) or (step.axis == "positions" and prediction.keeps_classes)
    return is_scored and prediction.meaning is None and prediction.is_across_examples(step)


def _crosses_softmax(prediction: Prediction, step: Step) -> bool:
    """A softmax over axis 1 just before it shows where the classes are, even if the model is out of sight."""
    return (
        step.dim == 0
        and step.has_batch
        and any(
            "softmax" in softmax.name and softmax.dim == 1 and after is step
            for softmax, after in pairwise(prediction.output.steps)
        )
    )


def _follows_cut(prediction: Prediction, before: Values, step: Step) -> bool:
    """Of two probabilities, the larger is always above 0.5."""
    is_cut = before.step is not None and before.step.name == THRESHOLD and step.axis == "classes"
    return is_cut and prediction.meaning == "categorical" and isinstance(step.units, int) and step.units > 2


def _meets_batch(prediction: Prediction) -> bool:
    """A single number meets the labels. Several that were gathered may each be of one example."""
    use = prediction.use
    if use.output.rank != 0:
        return False
    return use.consumer == "labels" or (use.consumer == "comparison" and use.name in ("batch", "vector"))


@prediction_remedy(RULE)
def use_class_axis(prediction: Prediction, fault: Fault) -> Repairs:
    if fault.step and fault.case in ("batch", "positions", "all") and prediction.meaning != "binary":
        yield Repair(replace(fault.step, axis="classes"))

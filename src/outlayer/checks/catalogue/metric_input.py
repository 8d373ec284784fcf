"""A metric or a sampler is given another kind of values than it needs."""

from dataclasses import replace

from outlayer.checks.changes import Activate, Repair, SwapArguments
from outlayer.checks.prediction import Prediction
from outlayer.checks.rule import Fault, Faults, Repairs, Rule, prediction_check, prediction_remedy
from outlayer.records import ARGMAX, LABELS, POOLING, RESHAPE, THRESHOLD

NOT_PROBABILITIES = Rule("logits-as-probabilities", "prediction")
NOT_SCORES = Rule("ranking-metric-input", "prediction")
NOT_LABELS = Rule("scores-as-labels", "prediction")
SWAPPED = Rule("swapped-metric-arguments", "prediction")
BROADCAST = Rule("metric-broadcast", "prediction")
CLASS_COUNT = Rule("metric-classes", "prediction")


@prediction_check(precedence=40)
def needs_probabilities(prediction: Prediction) -> Faults:
    use = prediction.use
    is_sure = prediction.is_logits or prediction.values.kind == "log-probabilities"
    is_raw = prediction.values.kind == "logits" and prediction.meaning != "values"
    if use.consumer == "percentage" and is_sure:
        yield Fault(NOT_PROBABILITIES, "percentage", severity="warning")
    elif use.consumer == "probabilities" and (is_sure or is_raw):
        fault = Fault(NOT_PROBABILITIES, "returned" if use.name == "predict_proba" else "default")
        yield fault if is_sure and fault.case == "default" else fault._replace(severity="warning")


@prediction_check(precedence=40)
def needs_scores(prediction: Prediction) -> Faults:
    if prediction.use.consumer != "scores":
        return
    if prediction.values.kind == "labels":
        case = "shared" if prediction.values.step and prediction.values.step.name == LABELS else "labels"
        yield Fault(NOT_SCORES, case, severity="warning", may_suit_other_head=False)
    elif (
        prediction.may_pick_one
        and prediction.use.task != "one-against-rest"
        and not prediction.values.pooled
        and not prediction.output.likely
    ):
        columns = [step.dim for step in prediction.output.steps if step.name == RESHAPE and step.dim is not None]
        may_have_two_classes = not prediction.trainings or any(each.units in (2, None) for each in prediction.trainings)
        if prediction.values.kind != "adjusted" and columns == [0] and may_have_two_classes:
            yield Fault(NOT_SCORES, "class-0", severity="warning")


@prediction_check(precedence=40)
def needs_labels(prediction: Prediction) -> Faults:
    consumer, kind = prediction.use.consumer, prediction.values.kind
    if consumer == "labels" and (kind in ("logits", "probabilities", "log-probabilities")):
        yield Fault(NOT_LABELS, "regression" if prediction.meaning == "values" else "metric")
    elif consumer == "masks" and (prediction.is_logits or kind == "probabilities"):
        yield Fault(NOT_LABELS, "masks", severity="warning")
    elif consumer == "comparison" and _holds_scores(prediction):
        yield Fault(NOT_LABELS, "comparison", severity="warning", may_suit_other_head=prediction.use.is_guarded)
    elif (
        consumer == "truth"
        and prediction.output.from_layer
        and (prediction.meaning or kind == "labels")
        and kind != "adjusted"
    ):
        yield Fault(SWAPPED, may_suit_other_head=False)


def _holds_scores(prediction: Prediction) -> bool:
    """The largest of several scores is still a score."""
    is_pooled = [step.name for step in prediction.output.steps[-1:]] == [POOLING]
    kind = prediction.stages[-2 if is_pooled else -1].kind
    return prediction.is_classifier and kind in ("logits", "probabilities", "log-probabilities")


@prediction_check(precedence=50)
def column_against_vector(prediction: Prediction) -> Faults:
    use, output, step = prediction.use, prediction.output, prediction.values.step
    if use.consumer != "comparison" or use.name != "vector" or step is None or step is not output.steps[-1]:
        return
    is_column = step.units == 1 and step.class_axis == -1 and (step.rank == 2 or (step.has_batch and not step.rank))
    if step.name == THRESHOLD and is_column:
        yield Fault(BROADCAST)


@prediction_check(precedence=50)
def class_count(prediction: Prediction) -> Faults:
    use, step = prediction.use, prediction.values.step
    are_ids = step is not None and step.name == ARGMAX and step.axis == "classes"
    nodes = step.units if step and are_ids else prediction.units
    if use.consumer not in ("predictions", "scores") or not isinstance(nodes, int):
        return
    facts = {"classes": use.classes, "task": use.task, "nodes": f"{nodes} nodes"}
    if use.task in ("multiclass", "multilabel") and use.classes and nodes > 1:
        if nodes > use.classes or (nodes < use.classes and not are_ids):
            yield Fault(CLASS_COUNT, "count", severity="warning" if are_ids else "error", facts=facts)
    elif use.task == "binary" and prediction.meaning == "categorical" and nodes > 1 + are_ids:
        yield Fault(CLASS_COUNT, "task", severity="warning", facts=facts)


@prediction_remedy(NOT_PROBABILITIES)
def make_probabilities(prediction: Prediction, fault: Fault) -> Repairs:
    is_broken = fault.case == "default"
    if prediction.values.kind == "log-probabilities":
        yield Repair(Activate("exponential"), safe=is_broken)
    elif prediction.is_logits:
        yield Repair(Activate("sigmoid" if prediction.meaning == "binary" else "softmax"), safe=is_broken)


@prediction_remedy(NOT_SCORES)
def take_class_1(prediction: Prediction, fault: Fault) -> Repairs:
    if fault.case == "class-0":
        columns = (step for step in prediction.output.steps if step.name == RESHAPE and step.dim == 0)
        yield from (Repair(replace(step, dim=1)) for step in columns)


@prediction_remedy(SWAPPED)
def swap(_: Prediction, __: Fault) -> Repairs:
    yield Repair(SwapArguments())

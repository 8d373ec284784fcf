"""A cut-off does not suit the values that it cuts."""

from dataclasses import replace

from outlayer.checks.changes import LINEAR, Activate, CutAt, Repair
from outlayer.checks.prediction import Prediction
from outlayer.checks.rule import Fault, Faults, Repairs, Rule, prediction_check, prediction_remedy
from outlayer.records import RESHAPE

RULE = Rule("wrong-threshold", "prediction")
_NEAR_ZERO = 1e-3  # such a cut-off stands for 0
_SIGMOID_OF_1 = 0.73


@prediction_check(precedence=30)
def cut_off(prediction: Prediction) -> Faults:
    use, values = prediction.use, prediction.values
    if use.consumer != "threshold" or use.threshold is None or use.name == "range":
        return
    names = [step.name for step in prediction.output.steps if step.name != RESHAPE]
    is_fraction, is_rounded = _NEAR_ZERO < use.threshold < 1, use.name == "round"
    if is_fraction and prediction.is_logits:
        yield Fault(RULE, "rounded" if is_rounded else "logits", severity="warning")
    elif is_fraction and values.kind == "log-probabilities" and not is_rounded:
        yield Fault(RULE, "log-probabilities")
    elif use.threshold == 0 and prediction.is_classifier and names[-1:] == ["sigmoid"]:
        yield Fault(RULE, "zero")
    elif names[-2:] == ["sigmoid", "sigmoid"] and is_fraction and not 0.5 < use.threshold < _SIGMOID_OF_1:
        yield Fault(RULE, "twice", step=values.step)


@prediction_remedy(RULE)
def suit_values_to_cut_off(prediction: Prediction, fault: Fault) -> Repairs:
    """Only a constant answer is safe to change. A cut-off on logits may have been tuned, and `p > 0` may be a guard."""
    is_binary = prediction.meaning == "binary"
    if fault.case == "logits" and is_binary and prediction.use.threshold == 0.5:
        yield Repair(CutAt(0))
    if fault.case in ("logits", "rounded"):
        yield Repair(Activate("sigmoid" if is_binary else "softmax"))
    elif fault.case == "log-probabilities":
        yield Repair(Activate("exponential"), safe=True)
    elif fault.case == "zero":
        yield Repair(CutAt(0.5))
    elif fault.step:
        yield Repair(replace(fault.step, name=LINEAR), safe=True)

"""What kind of values a chain of steps makes of the last layer's output."""

from dataclasses import replace
from typing import Literal, NamedTuple

from outlayer.records import (
    ARGMAX,
    DROPOUT,
    LABELS,
    LOG,
    MIXTURE,
    NORMALIZATION,
    POOLING,
    RESHAPE,
    THRESHOLD,
    Output,
    Step,
)
from outlayer.rules import Rules

# "activated": an activation of logits that yields no probabilities, such as ReLU.
# "adjusted": a known head, after arithmetic that may have made anything of it.
Kind = Literal["logits", "probabilities", "log-probabilities", "activated", "labels", "adjusted", "unknown"]

SOFTMAXES = ("softmax", "log_softmax")
SIGMOIDS = ("sigmoid", "hard_sigmoid")


class Values(NamedTuple):
    kind: Kind
    step: Step | None = None  # the activation that made them
    pooled: bool = False


def trace(output: Output, rules: Rules) -> list[Values]:
    """The values before the first step, and after each."""
    stages = [Values("logits" if output.from_layer else "unknown")]
    for step in output.steps:
        stages.append(_after(stages[-1], step, rules))
    return stages


def _after(values: Values, step: Step, rules: Rules) -> Values:
    activation = values.step.name if values.step else None
    if step.name in (DROPOUT, RESHAPE):
        return values
    if step.name == NORMALIZATION:
        return Values("logits")
    if step.name in (ARGMAX, THRESHOLD, LABELS):
        return Values("labels", step)
    if step.name in (POOLING, MIXTURE) and values.kind not in ("labels", "log-probabilities"):
        return values._replace(pooled=True)
    if step.name == "softmax" or step.name in SIGMOIDS:
        return Values("probabilities", step)
    if step.name == "log_softmax" or (step.name == LOG and activation == "softmax"):
        return Values("log-probabilities", replace(step, name="log_softmax"))
    if step.name == "exponential" and values.kind == "log-probabilities":
        return Values("probabilities", replace(step, name="softmax"))
    if step.name in rules.activations and step.name != "log_sigmoid":
        if values.kind == "logits":
            return Values("activated", step)
        if step.name == activation or (step.name, values.kind) == ("relu", "probabilities"):
            return values
    return Values("unknown" if values.kind == "unknown" else "adjusted")

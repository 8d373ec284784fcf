"""What a change to a pairing does to each other use of its output.

A change can alter the output's values, or only what training makes them mean. With `from_logits=True`, a linear head
that was trained to give probabilities gives logits, so `predict(x) > 0.5` no longer cuts where it did.
"""

from dataclasses import replace
from enum import IntEnum

from outlayer.checks.changes import Change
from outlayer.checks.subject import Subject
from outlayer.checks.values import SIGMOIDS, SOFTMAXES
from outlayer.records import ARITHMETIC, LOG, MIXTURE, Output, Use

_PROBABILITIES = ("softmax", *SIGMOIDS)
# What the output must mean for each of these steps to be right after it.
_STEP_TAKES = {
    **dict.fromkeys(SIGMOIDS, ("logits",)),
    **dict.fromkeys(SOFTMAXES, ("logits", "log_softmax")),
    "exponential": ("log_softmax", "log-rates"),
    LOG: (*_PROBABILITIES, "rates"),
}


class Effect(IntEnum):
    """From the best to the worst."""

    RIGHT = 0  # the use is right afterwards, or gets just what it got before
    DOUBTFUL = 1  # somebody has to look at it
    WRONG = 2


class Impact:
    """A change to one pairing, as the other uses of its output see it."""

    def __init__(self, change: Change, before: Subject) -> None:
        after = Subject(change.applied_to(before.pairing), before.rules)
        self._change, self._before = change, before
        self._meaning, self._units = meaning(after), after.units
        self._gains_or_loses_classes = (before.units == 1) != (after.units == 1)
        self.keeps_meaning = meaning(before) == self._meaning and not self._gains_or_loses_classes

    def on(self, use: Use) -> Effect:
        head, output = self._before.output, use.output
        is_changed = bool(self._change.changes(replace(self._before.pairing, output=output, loss=None, metrics=())))
        if is_changed and (use.consumer == "layer" or _is_another_head(output, head)):
            return Effect.WRONG
        is_other_size = _is_another_head(output, head) and type(_nodes(output)) is type(_nodes(head)) is int
        comes_from_head = output.span == head.span and _names(output)[: len(head.steps)] == _names(head)
        if not is_changed and (self.keeps_meaning or is_other_size or not comes_from_head):
            return Effect.RIGHT
        added_steps = _names(output)[len(head.steps) :]
        return self._through(use, [name for name in added_steps if name in (*_STEP_TAKES, ARITHMETIC, MIXTURE)])

    def _through(self, use: Use, own_steps: list[str]) -> Effect:
        """The effect on a use that applies steps of its own to the head's output, such as a sigmoid to predict."""
        if self._gains_or_loses_classes and (own_steps or use.consumer not in ("display", "export")):
            suits = use.consumer == ("threshold" if self._units == 1 else "argmax")
            return self._on_values(use) if suits and not own_steps else Effect.WRONG
        if not own_steps:
            return self._on_values(use)
        if own_steps[0] in _STEP_TAKES:
            return Effect.RIGHT if self._meaning in _STEP_TAKES[own_steps[0]] else Effect.WRONG
        return self._on_values(
            use if use.consumer == "display" else replace(use, consumer="computation", threshold=None)
        )

    def _on_values(self, use: Use) -> Effect:
        if use.consumer == "argmax" or (use.consumer == "scores" and self._units == 1):  # these go by the order alone
            return Effect.RIGHT
        if use.threshold is not None and self._meaning in _PROBABILITIES:
            return Effect.RIGHT if 0 < use.threshold < 1 else Effect.WRONG
        if (
            use.threshold == 0
            and self._meaning == "logits"
            and not (use.name == "range" and self._before.never_negative)
        ):
            return Effect.RIGHT
        if self.keeps_meaning:
            return Effect.RIGHT if use.consumer == "display" or _is_constant(self._before) else Effect.DOUBTFUL
        return Effect.DOUBTFUL if use.consumer in ("display", "export") else Effect.WRONG


def meaning(subject: Subject) -> str:
    """What the trained output stands for: the activation that makes such values, or else their kind."""
    if subject.family == "poisson":
        return "log-rates" if subject.expects == "logits" else "rates"
    if _is_constant(subject):
        return "values" if subject.expects == "anything" else "sigmoid"
    if subject.expects == "anything":
        return "values"
    if subject.activation and "probabilities" in subject.values.kind:
        return subject.activation
    if subject.expects == "probabilities":
        return "softmax" if subject.family == "categorical" else "sigmoid"
    return "log_softmax" if subject.expects == "log-probabilities" else "logits"


def _is_constant(subject: Subject) -> bool:
    """No use can depend on the values of a softmax over one node."""
    return subject.units == 1 and subject.activation in SOFTMAXES and subject.family != "categorical"


def _is_another_head(output: Output, head: Output) -> bool:
    """Whether the code that makes the head also makes this output, for another layer or at another size."""
    is_other_size = output.units_span == head.units_span and _nodes(output) not in (None, _nodes(head))
    return output.span != head.span or is_other_size


def _nodes(output: Output) -> int | str | None:
    """Those of its layer, whatever later steps make of them."""
    return output.steps[0].units if output.steps else output.units


def _names(output: Output) -> list[str]:
    return [step.name for step in output.steps]

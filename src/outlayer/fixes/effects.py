"""What a change to a pairing does to each other use of its output.

A change can alter the output's values, or only what training makes them mean. With `from_logits=True`, a linear head
that was trained to give probabilities gives logits, so `predict(x) > 0.5` no longer cuts where it did.
"""

from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from outlayer.checks.changes import LINEAR, Change
from outlayer.checks.subject import Subject
from outlayer.checks.values import SIGMOIDS, SOFTMAXES, trace
from outlayer.records import ARGMAX, ARITHMETIC, LOG, MIXTURE, POOLING, RESHAPE, Output, Step, Use

_PROBABILITIES = ("softmax", *SIGMOIDS)
# What the output must mean for each of these steps to be right after it.
_STEP_TAKES = {
    **dict.fromkeys(SIGMOIDS, ("logits",)),
    **dict.fromkeys(SOFTMAXES, ("logits", "log_softmax")),
    "exponential": ("log_softmax", "log-rates"),
    LOG: (*_PROBABILITIES, "rates"),
}
_ACTIVATIONS = {"binary": "sigmoid", "categorical": "softmax"}


class Effect(IntEnum):
    """From the best to the worst."""

    NONE = 0  # the use goes by the order of the values alone, and that stays
    RIGHT = 1  # it is right afterwards, or gets just what it got before
    DOUBTFUL = 2  # somebody has to look at it
    WRONG = 3


class Conversion(NamedTuple):
    """The activation that makes the new output mean what the old one meant."""

    name: str
    after: int  # of the use's steps
    units: int | str | None  # the nodes whose meaning changes


class Verdict(NamedTuple):
    effect: Effect
    conversion: Conversion | None = None


class _Branch(NamedTuple):
    """Where a use leaves the way to the loss: what the values mean there, and what it then does with them."""

    before: str
    after: str
    shared: tuple[Step, ...]
    own: list[Step]


class Impact:
    """A change to one pairing, as the other uses of its output see it."""

    def __init__(self, change: Change, before: Subject) -> None:
        self._change, self._before = change, before
        self._after = after = Subject(change.applied_to(before.pairing), before.rules)
        self._gains_or_loses_classes = (before.units == 1) != (after.units == 1)
        self.keeps_meaning = meaning(before) == meaning(after) and not self._gains_or_loses_classes

    def on(self, use: Use) -> Verdict:
        head, output = self._before.output, use.output
        changes = self._change.changes(replace(self._before.pairing, output=output, loss=None, metrics=()))
        if use.consumer == "positions":  # a layer that is dropped moves them
            is_dropped = any(isinstance(new, Step) and new.name == LINEAR for _, new in changes)
            return Verdict(Effect.DOUBTFUL if is_dropped else Effect.NONE)
        is_changed = bool(changes)
        if is_changed and _is_another_head(output, head):
            return Verdict(Effect.WRONG)
        branch = self._branch(output)
        is_other_size = _is_another_head(output, head) and type(_nodes(output)) is type(_nodes(head)) is int
        if not is_changed and (self._keeps(branch) or is_other_size or output.span != head.span):
            return Verdict(Effect.RIGHT)
        effect = Effect.WRONG if is_changed and use.consumer == "layer" else self._through(use, branch)
        if effect is Effect.RIGHT and self._squashes_otherwise(branch):
            return Verdict(Effect.DOUBTFUL)
        # A formula may read the output in several places, and each of them needs the new values.
        may_be_the_loss = self._before.loss and not self._before.loss.framework and use.consumer == "computation"
        return Verdict(effect, None if may_be_the_loss else self._conversion(branch))

    def _branch(self, output: Output) -> _Branch:
        spans = {step.span for step in self._before.output.steps if step.name != RESHAPE}
        count = max((count for count, step in enumerate(output.steps, 1) if step.span in spans), default=0)
        shared = output.steps[:count]
        left_out = spans - {step.span for step in shared}
        before, after = (
            _meaning_before(subject, [step for step in subject.output.steps if step.span in left_out])
            for subject in (self._before, self._after)
        )
        return _Branch(before, after, shared, list(output.steps[count:]))

    def _keeps(self, branch: _Branch) -> bool:
        return branch.before == branch.after and not self._gains_or_loses_classes

    def _squashes_otherwise(self, branch: _Branch) -> bool:
        """Whether the use applies a sigmoid to the logits of a softmax, or the reverse."""
        first = next((step.name for step in branch.own if step.name in _STEP_TAKES), None)
        return first in {"binary": SOFTMAXES, "categorical": SIGMOIDS}.get(self._after.family or "", ())

    def _conversion(self, branch: _Branch) -> Conversion | None:
        old, last = branch.before, branch.shared[-1] if branch.shared else None
        if self._gains_or_loses_classes or (last and (last.name != old or last.axis != "classes")):
            return None
        if branch.after == "logits" and old in _PROBABILITIES:
            name = _ACTIVATIONS.get(self._after.family or "", old)
        elif (old, branch.after) == ("log_softmax", "logits"):
            name = old
        elif (old, branch.after) == ("softmax", "log_softmax"):
            name = "exponential"
        else:
            return None
        return Conversion(name, len(branch.shared), last.units if last else self._after.output.units)

    def _through(self, use: Use, branch: _Branch) -> Effect:
        """The effect on a use that may apply steps of its own to the head's output, such as a sigmoid to predict."""
        own = [step.name for step in branch.own if step.name in (*_STEP_TAKES, ARITHMETIC, MIXTURE)]
        if self._gains_or_loses_classes and (own or use.consumer not in ("display", "export")):
            suits = use.consumer == ("threshold" if self._after.units == 1 else "argmax")
            return self._on_values(use, branch) if suits and not own else Effect.WRONG
        if not own:
            return self._on_values(use, branch)
        if own[0] in _STEP_TAKES:
            return Effect.RIGHT if branch.after in _STEP_TAKES[own[0]] else Effect.WRONG
        if branch.after in _PROBABILITIES and "exponential" in own and LOG not in own:
            return Effect.WRONG  # a sigmoid or a softmax that is written out
        plain = use if use.consumer == "display" else replace(use, consumer="computation", threshold=None)
        return self._on_values(plain, branch)

    def _on_values(self, use: Use, branch: _Branch) -> Effect:
        if use.consumer == "argmax" or (use.consumer == "scores" and self._after.units == 1):
            return Effect.NONE if self._keeps(branch) or self._keeps_order(branch) else Effect.DOUBTFUL
        if use.threshold is not None and branch.after in _PROBABILITIES:
            return Effect.RIGHT if 0 < use.threshold < 1 else Effect.WRONG
        # On a softmax, or as `p >= 0`, a cut-off of 0 is a test of the range.
        tests_range = self._before.never_negative and (use.name == "range" or branch.before == "softmax")
        if use.threshold == 0 and branch.after == "logits" and not tests_range:
            return Effect.RIGHT
        if use.consumer == "labels" and any(step.name in SOFTMAXES and step.units == 1 for step in branch.shared):
            return Effect.WRONG  # the constant passed for a label, and scores do not
        return self._on_other_use(use, branch)

    def _on_other_use(self, use: Use, branch: _Branch) -> Effect:
        if self._keeps(branch):
            return Effect.RIGHT if use.consumer == "display" or _is_constant(self._before) else Effect.DOUBTFUL
        return Effect.DOUBTFUL if use.consumer in ("display", "export") else Effect.WRONG

    def _keeps_order(self, branch: _Branch) -> bool:
        """A softmax keeps the order of one example's classes, but not that of the examples, nor that of averages."""
        if any(step.name == POOLING for step in branch.own):
            return False
        picks_column = any(step.name == RESHAPE and step.units is None for step in branch.own)
        crosses = any(step.name == ARGMAX and step.axis in ("batch", "first", "positions") for step in branch.own)
        return branch.before not in SOFTMAXES or not (picks_column or crosses)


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


def _meaning_before(subject: Subject, last_steps: list[Step]) -> str:
    """The same, for the values that the last steps on the way to the loss are given."""
    if not any(step.name in _STEP_TAKES for step in last_steps):
        return meaning(subject)
    values = trace(subject.output, subject.rules)[subject.output.steps.index(last_steps[0])]
    if values.step and "probabilities" in values.kind:
        return values.step.name
    return "logits" if any(step.name in (*SIGMOIDS, *SOFTMAXES) for step in last_steps) else "values"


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

"""A use of an output, with what the training of its head says that the output means."""

from collections.abc import Iterable
from functools import cached_property

from outlayer.checks.subject import Subject
from outlayer.checks.values import SIGMOIDS, SOFTMAXES, Values, trace
from outlayer.records import RESHAPE, Meaning, Output, Step, Use
from outlayer.rules import Rules


class Prediction:
    """What a check of a use is given. `trainings` are the pairings that train the same head, in any file."""

    def __init__(self, use: Use, trainings: Iterable[Subject], rules: Rules) -> None:
        self.use = use
        self.output = use.output
        self.units = use.output.units if isinstance(use.output.units, int) else None
        self.stages = trace(use.output, rules)
        self.values = self.stages[-1]
        # One helper may build several heads, of which only those of the same size can be this one.
        sizes = (use.output.units, None)
        self.trainings = [
            each
            for each in trainings
            if (use.output.units is None or each.output.units in sizes) and _may_share_nodes(each.output, use.output)
        ]
        self._meanings = {use.output.meaning} if use.output.meaning else set(map(_meaning, self.trainings))

    @cached_property
    def meaning(self) -> Meaning | None:
        """None unless every loss that is seen on the head agrees."""
        return next(iter(self._meanings)) if len(self._meanings) == 1 else None

    @property
    def may_pick_one(self) -> bool:
        """Whether it is trained, at least for some tasks, to pick one of its nodes. Its axes are the same for all."""
        return "categorical" in self._meanings

    @property
    def is_classifier(self) -> bool:
        return bool(self._meanings) and self._meanings <= {"binary", "categorical"}

    @property
    def is_logits(self) -> bool:
        """Whether the values are a classifier's logits, and not the raw output of a regression."""
        return self.values.kind == "logits" and self.is_classifier

    @property
    def is_understood(self) -> bool:
        """Whether enough is known that the lack of a fault means that the use is right."""
        if any(step.axis == "other" for step in self.output.steps):
            return False
        return self.values.kind != "logits" or (bool(self._meanings) and None not in self._meanings)

    @property
    def several_labels(self) -> bool:
        return any(each.several_labels for each in self.trainings)

    @property
    def keeps_classes(self) -> bool:
        """Whether the loss takes its classes from the axis on which the head has its nodes."""
        return bool(self.trainings) and all(each.output.units is not None for each in self.trainings)

    def steps(self) -> Iterable[tuple[Values, Step]]:
        """Each step, with the values that it is given."""
        return zip(self.stages, self.output.steps, strict=False)

    def is_across_examples(self, step: Step) -> bool:
        """If the layer's own axis 0 goes to a loss, the layer gives a batch."""
        gives_batch = (
            step.keeps_first_axis and self.trainings and all(t.output.keeps_first_axis for t in self.trainings)
        )
        return (
            step.axis == "batch"
            or (step.axis == "first" and step.has_batch)
            or bool(step.dim == 0 and step.axis in ("first", "other") and step.units != 1 and gives_batch)
        )


def _may_share_nodes(trained: Output, used: Output) -> bool:
    """A head may hold several things side by side, such as boxes and classes. A loss explains only what it takes."""
    taken, read = (
        [step.span if step.dim is None else step.dim for step in output.steps if _picks_nodes(step)]
        for output in (trained, used)
    )
    is_only_column = taken == [0] and not read
    return not taken or taken == read or is_only_column


def _picks_nodes(step: Step) -> bool:
    return step.name == RESHAPE and (step.axis == "part" or step.dim is not None)


def _meaning(subject: Subject) -> Meaning | None:
    squashing = next((step for step in subject.activations if step.name in (*SIGMOIDS, *SOFTMAXES)), None)
    if squashing and subject.family != "regression":
        if squashing.name in SIGMOIDS:
            return "binary"
        return "categorical" if squashing.axis == "classes" else None
    if subject.expects == "logits" and subject.family in ("binary", "categorical"):
        return "binary" if subject.family == "binary" else "categorical"
    return "values" if subject.family == "regression" and not squashing else None

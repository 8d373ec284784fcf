"""Read the labels as the loss will read them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outlayer.checks import make_finding
from outlayer.checks.subject import MEASURING
from outlayer.labels import profile_array
from outlayer.labels.sources.arrays import with_facts
from outlayer.live.arrays import NUMERIC
from outlayer.live.observation import Observation
from outlayer.records import Finding, Output, Pairing, Target
from outlayer.rules import Rules
from outlayer.rules.schema import LossRule

ENOUGH = 100  # labels; fewer may be one batch, which can lack a class and says little of the task
MOST_COLUMNS = 100  # wider targets of a regression are images or signals, not flags
CHANCE = 1e-6  # that the labels miss the last classes only by luck


def with_target(observation: Observation, declared: Target, rules: Rules) -> Pairing:
    pairing, labels = observation.pairing, observation.labels
    loss = rules.losses[pairing.loss.name] if pairing.loss else None
    if labels is None:
        return replace(pairing, target=declared)
    output = pairing.output or Output(pairing.span)
    shape = filled_shape(output.shape, labels.shape)
    target = Target()
    # A custom loss can make anything of the labels.
    if loss and (loss.labels != "other" or loss.family == "quantile"):
        target = _profile(observation, labels, replace(output, shape=shape), loss, rules)
    dtype = (observation.dtype or labels.dtype.name) if labels.dtype.kind in NUMERIC else "string"
    target = replace(target, shape=shape and labels.shape, dtype=dtype)
    return replace(
        pairing,
        output=pairing.output and replace(output, shape=shape),
        loss=pairing.loss and replace(pairing.loss, ignores_ids=False),  # the target leaves them out
        target=_declare(target, declared, rules),
    )


def missing_labels(observation: Observation, rules: Rules) -> Iterator[Finding]:
    labels, loss = observation.labels, observation.pairing.loss
    if loss and labels is not None and labels.dtype.kind == "f" and (count := np.count_nonzero(~np.isfinite(labels))):
        facts = {"count": f"{count:,}", "total": f"{labels.size:,}", "loss": loss.name}
        yield make_finding(rules, "label-range", loss.span, "missing", **facts)


def filled_shape(shape: tuple[int, ...] | None, labels: tuple[int, ...]) -> tuple[int, ...] | None:
    """An output's shape, with the sizes that the model leaves open (0) taken from the labels."""
    if shape is None or 0 in shape[len(labels) :] or (len(shape) > 1 and not shape[-1]):
        return None
    return tuple(size or labels[axis] for axis, size in enumerate(shape))


def _profile(observation: Observation, labels: NDArray[Any], output: Output, loss: LossRule, rules: Rules) -> Target:
    units = output.units if isinstance(output.units, int) else None
    table = _as_table(labels, output, observation.class_axis, loss)
    if table.ndim == 1 and observation.ignored is not None and table.dtype.kind in NUMERIC:
        table = table[table != observation.ignored]
    if table.ndim > 2 or (loss.family in MEASURING and (labels.ndim > 2 or table.size > MOST_COLUMNS * len(table))):
        return replace(with_facts(Target(), table), width=None)
    target = profile_array(table)
    if table.dtype.kind not in NUMERIC:
        return Target(classes=target.classes, width=target.width)
    # The profile passes over sentinels such as -999, but the loss does not.
    facts = with_facts(Target(), table)
    target = replace(target, low=facts.low, high=facts.high, whole=facts.whole)
    enough = len(labels) >= ENOUGH
    if table.ndim == 1 and loss.labels in ("ids", "ids-or-rows") and target.whole:
        classes = _count_classes(table, units, enough=enough)
        agrees = classes and classes == target.classes and target.task and rules.tasks[target.task].predicts == "class"
        return target if agrees else replace(_without_task(target), encoding="ids", classes=classes)
    return _without_weak_guess(target, loss, enough=enough)


def _without_weak_guess(target: Target, loss: LossRule, *, enough: bool) -> Target:
    """Drop a guessed task that rests on too few labels, or that the loss explains in another way."""
    if loss.family == "poisson" or (loss.family in MEASURING and not enough):
        return replace(_without_task(target), encoding="values")
    # Rows with no 1 in them may be padding, and are no proof of several labels.
    if target.encoding == "multi-hot" and target.guessed and loss.family == "categorical":
        return replace(_without_task(target), encoding="one-hot")
    return replace(_without_task(target), classes=target.classes) if target.guessed and not enough else target


def _without_task(target: Target) -> Target:
    return replace(target, task=None, guessed=False, classes=None, outputs=None)


def _count_classes(ids: NDArray[Any], units: int | None, *, enough: bool) -> int | None:
    """The number of classes, unless the labels may lack some."""
    seen = np.unique(ids[np.isfinite(ids)]).astype(float)
    if units is None:
        return None
    if seen[-1] >= units:  # then the count tells too few nodes from ids that are only shifted
        return len(seen) if enough or seen[-1] - seen[0] < units else None
    gapless = seen[-1] - seen[0] + 1 == len(seen) > 1
    return len(seen) if enough and gapless and (len(seen) / units) ** len(ids) < CHANCE else None


def _as_table(labels: NDArray[Any], output: Output, class_axis: int, loss: LossRule) -> NDArray[Any]:
    """One id or one row for each example, step or pixel."""
    if output.shape:
        like_output = labels.ndim > 1 and labels.shape[1:] == output.shape[1:]
    else:
        like_output = labels.ndim > 1 and labels.shape[-1] == output.units
    if like_output:
        labels = np.moveaxis(labels, class_axis, -1)
        return labels.ravel() if labels.shape[-1] == 1 else labels.reshape(-1, labels.shape[-1])
    per_step = output.rank != 2 and (loss.labels in ("ids", "ids-or-rows") or output.units == 1)
    return labels.ravel() if per_step or labels.size == len(labels) else labels


def _declare(target: Target, declared: Target, rules: Rules) -> Target:
    if declared.task:
        task = rules.tasks[declared.task]
        # The checks skip the labels of a declared task that recodes them. These are recoded already, so need checking.
        target = replace(target, task=declared.task, guessed=task.recoded)
        if task.predicts == "values":
            target = replace(target, classes=None, outputs=target.width, encoding=target.encoding and "values")
        elif task.recoded and target.width != 1:  # the columns are steps between the classes
            target = replace(target, classes=None)
        elif task.predicts == "class" and target.width == 1 and target.whole:
            target = replace(target, encoding="ids")
    elif declared.classes not in (None, target.classes):
        target = replace(target, task=None)
    return replace(target, classes=declared.classes or target.classes)

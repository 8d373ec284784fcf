"""Take the answers from real labels, and refuse those that the labels contradict."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from outlayer.advice.answers import Answers, OptionError
from outlayer.advice.heads import make_plan, recipe_of, require_task_or_job
from outlayer.advice.placeholders import number
from outlayer.advice.plan import Plan, is_circular, uses
from outlayer.labels import Labels, read_labels
from outlayer.labels.meaning.tasks import CLASS_TASKS, VALUE_TASKS
from outlayer.labels.wording import counted
from outlayer.rules import Rules
from outlayer.rules.schema import LabelForm, Recipe, Task

# How the labels are read for a task that the user's own rules add.
READ_AS = {"class": "multiclass", "labels": "multilabel", "values": "regression"}
READ_JOB_AS = {"sample": "multiclass", "token": "ner", "pixel": "segmentation"}
PER_BY_AXES = ("sample", "token", "pixel")


def read_data(answers: Answers, rules: Rules, on_progress: Callable[[float], None] | None = None) -> Labels:
    assert answers.data is not None
    task = require_task_or_job(answers.task, rules) if answers.task else _implied_task(answers)
    read_as = task
    if task in rules.tasks and task not in CLASS_TASKS | VALUE_TASKS:
        read_as = READ_AS[rules.tasks[task].predicts]
    elif task in rules.jobs:
        read_as = READ_JOB_AS[rules.jobs[task].per]
    path = os.path.expanduser(answers.data)
    data = read_labels(path, answers.target, encoding=answers.encoding, task=read_as, on_progress=on_progress)
    return replace(data, task=task, reason="as given") if task and task != data.task else data


def plan_for(data: Labels, answers: Answers, rules: Rules) -> Plan:
    name = require_task_or_job(data.task, rules)
    job = rules.job(name)
    task = rules.tasks[(data.form == "multi-hot" and job.overlapping) or job.task] if job else rules.tasks[name]
    facts = {"task": data.task, "classes": len(data.classes) or None, "per": _per(data, answers)}
    _refuse_other_sizes(data, answers)
    if data.values:
        facts["outputs"] = len(data.columns)
        if len(data.columns) > 1 and task.heads[0].nodes.per != "output":
            raise OptionError("target", f"the task {data.task} takes one column, not {len(data.columns)}. Choose one.")
        if uses(recipe := recipe_of(task, task.heads[0], rules), "min", "max"):
            facts |= _period(data, answers, recipe) if is_circular(recipe) else _limits(data, answers)
    else:
        facts["labels"] = _label_form(data, answers, task, rules)
    plan = make_plan(answers.model_copy(update=facts), rules, padded=data.form == "sequences")
    return replace(plan, data=data)


def _implied_task(answers: Answers) -> str | None:
    if answers.quantiles:
        return "quantile"
    return None if answers.min is None and answers.max is None else "bounded"


def _refuse_other_sizes(data: Labels, answers: Answers) -> None:
    if answers.classes and data.values:
        cure = "Leave it out, or add --task multiclass if they are class ids."
        raise OptionError("classes", f"the labels are read as numbers to predict ({data.reason}). {cure}")
    if answers.classes and answers.classes != len(data.classes):
        found = counted(len(data.classes), "label" if data.task == "multilabel" else "class")
        raise OptionError("classes", f"{data.source} has {found}, not {answers.classes:,}. Leave it out.")
    if data.values and "outputs" in answers.model_fields_set and answers.outputs != len(data.columns):
        found = counted(len(data.columns), "column")
        raise OptionError("outputs", f"the target has {found}, not {answers.outputs:,}. Leave it out.")


def _limits(data: Labels, answers: Answers) -> dict[str, Any]:
    assert data.values
    low, high = data.values.low, data.values.high
    if answers.min is not None and answers.min > low:
        raise OptionError("min", f"the labels go down to {number(low)}. Give that or less.")
    if answers.max is not None and answers.max < high:
        raise OptionError("max", f"the labels go up to {number(high)}. Give that or more.")
    low, high = data.bounds or (low, high)
    return {"min": low if answers.min is None else answers.min, "max": high if answers.max is None else answers.max}


def _period(data: Labels, answers: Answers, recipe: Recipe) -> dict[str, Any]:
    """Labels seldom reach the end of their circle, so a range that is not that of degrees must be given."""
    assert data.values
    low, high = data.values.low, data.values.high
    if answers.max is not None:
        return {}
    if not 100 < high - low <= recipe.default_limits[1]:
        cure = "Give the end of the circle, such as 24 for hours, 6.2832 for radians or 360 for degrees."
        raise OptionError(
            "max", f"the labels go from {number(low)} to {number(high)}, which may not be degrees. {cure}"
        )
    return {"min": -180.0, "max": 180.0} if low < 0 and answers.min is None else {}


def _label_form(data: Labels, answers: Answers, task: Task, rules: Rules) -> LabelForm:
    """The form that the snippet brings the labels into. A task that takes no rows gets each row's largest."""
    forms: dict[str, LabelForm] = {"one-hot": "one-hot", "multi-hot": "multi-hot", "tags": "multi-hot", "soft": "soft"}
    form = forms.get(data.form, "integer")
    if answers.labels not in (None, form):
        held = "one class to a row" if form == "integer" else f"{form} rows"
        raise OptionError("labels", f"the labels are {held}, not {answers.labels}. Leave it out.")
    if task.predicts == "class" and not any(form in recipe_of(task, head, rules).accepts for head in task.heads):
        return "integer"
    return form


def _per(data: Labels, answers: Answers) -> str:
    per = PER_BY_AXES[min(data.axes, 2)] if data.axes else answers.per
    if answers.per not in ("sample", per):
        raise OptionError("per", f"the file has a label for each {per}, not for each {answers.per}. Leave it out.")
    if (
        per != "sample"
        and data.form != "sequences"
        and (data.missing or data.partial or data.form == "tags" or data.packed)
    ):
        raise OptionError(
            "data",
            f"a snippet for each {per} needs a plain label everywhere, with no blanks or lists. "
            f"Leave it out, and pass --task {data.task} --per {per}.",
        )
    return per

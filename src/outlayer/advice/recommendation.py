"""The advice for one problem, as data."""

import os
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from outlayer.advice.answers import OptionError
from outlayer.advice.checkpoints import head_settings
from outlayer.advice.command import FOR_ANY_TASK, command_for
from outlayer.advice.heads import make_plan, other_losses
from outlayer.advice.hints import hints
from outlayer.advice.placeholders import fill, label_shape
from outlayer.advice.plan import DEFAULT_THRESHOLD, Plan
from outlayer.advice.snippet import write_script, write_snippet
from outlayer.records import Framework
from outlayer.rules.schema import Reasons

if TYPE_CHECKING:
    from outlayer.labels import Labels


@dataclass(frozen=True)
class Recommendation:
    task: str
    framework: Framework
    classes: int | None
    units: int
    activation: str  # what the model applies, so "linear" for a logits head
    loss: str
    from_logits: bool
    metrics: list[str]
    per: str
    threshold: float | None
    prediction_activation: str | None  # what to apply to the logits when predicting
    note: str
    reasons: dict[str, str]  # for the nodes, the activation and the loss
    metric_reasons: dict[str, str]
    label_format: str
    reading: str
    alternatives: dict[str, str]  # the options that give another head, and what sets it apart
    other_losses: list[str]  # what else --loss takes
    hints: dict[str, str]  # the options that a label file calls for, and why
    tips: dict[str, str]  # on what a job or a framework needs besides
    config: dict[str, Any]  # what `outlayer lint` reads
    snippet: str = field(repr=False)
    plan: Plan = field(repr=False, compare=False)
    data: Labels | None = field(default=None, repr=False)
    command: str = field(default="", repr=False)  # reads the same data, whatever the task

    @property
    def evidence(self) -> dict[str, Any] | None:
        """What the label file showed."""
        if self.data is None:
            return None
        from outlayer.labels import evidence_dict

        return evidence_dict(self.data, self.command)

    def script(self) -> str:
        """A whole program, from the label file to a score. It reads the file again, to look at the other columns."""
        return write_script(self.plan)

    def to_dict(self) -> dict[str, Any]:
        names = [each.name for each in fields(self) if each.name not in ("plan", "data", "command")]
        return {name: getattr(self, name) for name in [*names, "evidence"]}


def recommend(plan: Plan, rules_file: str | os.PathLike[str] | None = None) -> Recommendation:
    return Recommendation(
        task=plan.name,
        framework=plan.answers.framework,
        classes=plan.classes,
        units=plan.units,
        activation=plan.activation,
        loss=plan.loss_name,
        from_logits=plan.from_logits,
        metrics=plan.metrics,
        per=plan.answers.per,
        threshold=plan.threshold,
        prediction_activation=plan.left_to_loss,
        note=plan.note,
        reasons=_reasons(plan),
        metric_reasons={name: plan.rules.scores[name].summary for name in plan.metrics},
        label_format=_label_format(plan),
        reading=_reading(plan),
        alternatives=_alternatives(plan),
        other_losses=other_losses(plan),
        hints=hints(plan),
        tips=_tips(plan),
        config=_config(plan),
        plan=plan,
        snippet=write_snippet(plan),
        data=plan.data,
        command=command_for(plan.answers, rules_file, FOR_ANY_TASK) if plan.data else "",
    )


def _reasons(plan: Plan) -> dict[str, str]:
    why, activation = plan.head.why or Reasons(), plan.head.activation
    reasons = {
        "nodes": why.nodes or plan.head.nodes.describe(),
        "activation": why.activation or plan.rules.activations[activation].summary,
        "loss": (plan.objective and plan.objective.reason) or why.loss or plan.loss.summary,
    }
    if plan.from_logits:
        reasons["activation"] = f"The loss applies {plan.left_to_loss} itself, which is more stable."
    return {part: fill(reason, plan) for part, reason in reasons.items()}


def _label_format(plan: Plan) -> str:
    wanted = fill(plan.recipe.labels, plan)
    if plan.padded and not plan.data:
        wanted += " Give -100 to padding."
    if plan.data and plan.data.form == "sequences":
        return "The file's own sequences, one for each example. They are read as class ids, and padded with -100."
    if plan.answers.framework == "transformers" and plan.padded:
        return f"For each example, a list with a class id from 0 to {fill('$last', plan)} for each word."
    if not plan.data:
        return f"{wanted} Shape: {label_shape(plan)}.".lstrip()
    sentences = [f"The file's own values, in the shape {label_shape(plan)}."]
    if wanted:
        sentences.append(f"They are read as {wanted[0].lower()}{wanted[1:]}")
    if plan.data.missing:
        sentences.append("Rows with no label are dropped.")
    if plan.masks:
        sentences.append("The gaps in partly labelled rows are masked.")
    if plan.weighting:
        sentences.append("Rare classes are weighted.")
    return " ".join(sentences)


def _reading(plan: Plan) -> str:
    reading = fill(plan.recipe.reading, plan)
    if plan.from_logits:
        reading = f"Apply {plan.left_to_loss} first. {reading}"
    if plan.weighting:
        reading += " The weights inflate a rare class's probability; leave them out if you need true ones."
    return f"{reading} {plan.objective.caution if plan.objective else ''}".rstrip()


def _tips(plan: Plan) -> dict[str, str]:
    tips = dict(plan.job.tips) if plan.job else {}
    if plan.answers.framework == "transformers":
        settings = ", ".join(f"{name}={value}" for name, value in head_settings(plan).items())
        labels = "Class ids are integers." if plan.takes_ids else "The labels must be floats."
        return {"Settings": f"{settings}. {labels}"} | tips
    if plan.data and plan.answers.per == "sample" and os.path.isfile(plan.data.source):
        tips["Script"] = "If the file also holds the features, --output-format script gives a whole program."
    return tips


def _alternatives(plan: Plan) -> dict[str, str]:
    """Each other activation, and other form of label, that `suggest` would accept in place of this one."""
    alternatives: dict[str, str] = {}
    for head in plan.task.heads:
        if head.activation != plan.head.activation and _with(plan, activation=head.activation):
            summary = plan.rules.activations[head.activation].summary
            alternatives.setdefault(f"--activation {head.activation}", head.tradeoff or summary)
    other = _with(plan, labels="one-hot") if plan.labels == "integer" and not plan.data else None
    if other and other.loss_name != plan.loss_name:
        alternatives["--labels one-hot"] = f"One-hot labels need {other.loss_name}."
    if plan.job and plan.job.overlapping not in (None, plan.task_name) and not plan.data:
        alternatives["--labels multi-hot"] = "For masks that overlap, with a sigmoid for each."
    return alternatives


def _with(plan: Plan, **changes: str) -> Plan | None:
    try:
        return make_plan(plan.answers.model_copy(update=changes), plan.rules, plan.padded)
    except OptionError:
        return None


def _config(plan: Plan) -> dict[str, Any]:
    low, high = plan.limits or (None, None)
    config = {
        "task": plan.task_name,
        "classes": plan.classes,
        "outputs": plan.outputs,
        "quantiles": plan.quantiles and list(plan.quantiles),
        "min": low,
        "max": high,
        "labels": plan.recipe.loss_gets or plan.labels,
        "per": None if plan.answers.per == "sample" else plan.answers.per,
        "framework": plan.dialect.profile,
        "output": {"units": plan.units, "activation": plan.activation},
        "loss": _named(plan.loss_key, plan.loss_settings),
        "metrics": [_named(name, _metric_settings(name, plan)) for name in plan.metrics] or None,
    }
    return {key: value for key, value in config.items() if value is not None}


def _metric_settings(name: str, plan: Plan) -> dict[str, Any]:
    metric = plan.rules.metrics.get(plan.rules.metric_named(name) or "")
    match metric and metric.kind:
        case "thresholded" if plan.from_logits:
            return {"threshold": plan.logit_threshold}
        case "thresholded" if plan.threshold not in (None, DEFAULT_THRESHOLD):
            return {"threshold": plan.threshold}
        case "curve" if plan.from_logits:
            return {"from_logits": True}
    return {}


def _named(name: str, settings: dict[str, Any]) -> str | dict[str, Any]:
    return {"name": name, **settings} if settings else name

"""Choose the head that fits the answers, and refuse answers that do not fit together."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from outlayer.advice.answers import Answers, OptionError
from outlayer.errors import did_you_mean
from outlayer.rules import Rules
from outlayer.rules.schema import Head, LabelForm, LossRule, Recipe, Score, Task

if TYPE_CHECKING:
    from outlayer.labels import Labels

DEFAULT_LIMITS = (0.0, 1.0)
DEFAULT_QUANTILES = (0.1, 0.5, 0.9)
DEFAULT_THRESHOLD = 0.5
IMBALANCE = 4  # times as many rows in the commonest class as in the rarest, or without a label as with it
PLAIN_LABELS: dict[str, tuple[LabelForm, ...]] = {"class": ("integer",), "labels": ("multi-hot",), "values": ()}
# The activation that each family of losses applies itself, when it is given logits.
BUILT_INTO_LOSS = {"binary": "sigmoid", "categorical": "softmax", "poisson": "exponential"}
# The scores that compare a prediction with a class id or with 0 and 1, and what takes their place for soft labels.
IF_SOFT = {"accuracy": "categorical_accuracy"} | dict.fromkeys(
    ("binary_accuracy", "roc_auc", "pr_auc", "f1", "macro_f1"), "brier"
)


@dataclass(frozen=True)
class Plan:
    """One head and its recipe, with the defaults filled in. An option that does not apply is `None`."""

    rules: Rules
    answers: Answers
    task_name: str
    head: Head
    recipe: Recipe
    note: str = ""
    data: Labels | None = None

    @property
    def task(self) -> Task:
        return self.rules.tasks[self.task_name]

    @property
    def loss_name(self) -> str:
        return self.head.loss[self.answers.framework]

    @property
    def loss(self) -> LossRule:
        return self.rules.losses[self.loss_name]

    @property
    def classes(self) -> int | None:
        return None if self.task.predicts == "values" else self.answers.classes or 2

    @property
    def outputs(self) -> int | None:
        return self.answers.outputs if self.head.nodes.per == "output" else None

    @property
    def quantiles(self) -> tuple[float, ...] | None:
        return self.answers.quantiles or DEFAULT_QUANTILES if self.head.nodes.per == "quantile" else None

    @property
    def limits(self) -> tuple[float, float] | None:
        if not uses(self.recipe, "min", "max"):
            return None
        low, high = self.answers.min, self.answers.max
        return DEFAULT_LIMITS[0] if low is None else low, DEFAULT_LIMITS[1] if high is None else high

    @property
    def threshold(self) -> float | None:
        return self.answers.threshold or DEFAULT_THRESHOLD if uses(self.recipe, "threshold") else None

    @property
    def logit_threshold(self) -> float:
        """The same cut, before the sigmoid."""
        threshold = self.threshold or DEFAULT_THRESHOLD
        return round(math.log(threshold / (1 - threshold)), 4)

    @property
    def accepts(self) -> tuple[LabelForm, ...]:
        return self.recipe.accepts or PLAIN_LABELS[self.task.predicts]

    @property
    def labels(self) -> LabelForm | None:
        return self.answers.labels or next(iter(self.accepts), None)

    @property
    def label_width(self) -> int | None:
        """The size of the last axis of `y_train`, if each label is a row."""
        if self.classes is None:
            return self.outputs if self.outputs != 1 else None
        return self.classes if self.labels != "integer" and self.units > 1 else None

    @property
    def units(self) -> int:
        return self.head.nodes.count(self.classes, self.outputs, len(self.quantiles or ())) or 0

    @property
    def left_to_loss(self) -> str | None:
        """The activation that the loss applies for the model. PyTorch's losses do so unasked; Keras' when told."""
        built_in, flag = BUILT_INTO_LOSS.get(self.loss.family), self.loss.flag
        if flag:
            takes_logits = flag.default or self.answers.logits or self.head.activation == "linear"
        else:
            takes_logits = self.loss.expects == "logits"
        return built_in if takes_logits and self.head.activation in (built_in, "linear") else None

    @property
    def from_logits(self) -> bool:
        return self.left_to_loss is not None

    @property
    def activation(self) -> str:
        """What the model itself applies."""
        return "linear" if self.from_logits else self.head.activation

    @property
    def loss_settings(self) -> dict[str, bool]:
        flag = self.loss.flag
        return {flag.name: self.from_logits} if flag and flag.default != self.from_logits else {}

    @property
    def loss_arguments(self) -> list[str]:
        return [f"{name}={value}" for name, value in self.loss_settings.items()]

    @property
    def takes_ids(self) -> bool:
        return self.loss.labels in ("ids", "ids-or-rows") and (self.recipe.loss_gets or self.labels) == "integer"

    @property
    def imbalanced(self) -> bool:
        shares = [found.share for found in self.data.classes if found.count] if self.data else []
        if self.task.predicts == "labels":
            return any(max(share, 1 - share) >= IMBALANCE * min(share, 1 - share) for share in shares)
        return bool(shares) and max(shares) >= IMBALANCE * min(shares)

    @property
    def weighting(self) -> Literal["classes", "positives"] | None:
        takes_weights = self.loss.family in ("binary", "categorical") and not self.loss.code
        if not (takes_weights and self.imbalanced) or self.answers.per != "sample" or self.labels == "soft":
            return None
        return "positives" if self.task.predicts == "labels" else "classes"

    @property
    def row_weights(self) -> str:
        """Code for each row's weight. One-vs-rest needs it, as its targets no longer show the loss a class."""
        if self.weighting != "classes" or self.loss.family != "binary" or self.units == 1:
            return ""
        return "class_weights[labels]" if self.labels == "integer" else "labels @ class_weights"

    @property
    def masks(self) -> bool:
        """Whether the gaps in partly labelled rows are kept out of the loss. Otherwise those rows are dropped."""
        separate = self.task.predicts != "class" and self.units == self.label_width and not self.loss.code
        return bool(self.data and self.data.partial) and separate

    @property
    def metrics(self) -> list[str]:
        if self.labels == "soft":
            return list(dict.fromkeys(IF_SOFT.get(name, name) for name in self.head.metrics))
        if not self.imbalanced:
            return list(self.head.metrics)
        return list(dict.fromkeys(self.rules.scores[name].if_imbalanced or name for name in self.head.metrics))

    @property
    def scores(self) -> list[Score]:
        return [self.rules.scores[name] for name in self.metrics]


def make_plan(answers: Answers, rules: Rules) -> Plan:
    if answers.task is None:
        cure = "If unsure, give --data a label file, or run `outlayer wizard`."
        raise OptionError("task", f"this is missing. Give one of {', '.join(rules.tasks)}. {cure}")
    name = rules.require_task(answers.task)
    plan = _choose_head(name, answers, rules)
    simpler = plan.task.with_two_classes
    if simpler and answers.classes == 2 and plan.labels == "integer":
        plan = replace(_choose_head(simpler.task, answers, rules), note=simpler.why)
    _refuse_idle_options(plan)
    _refuse_contradictions(plan)
    return plan


def recipe_of(task: Task, head: Head, rules: Rules) -> Recipe:
    """The recipe that a head names, or else the plain one for its kind."""
    if head.recipe:
        name = head.recipe
    elif task.predicts == "labels":
        name = "label-rows"
    elif task.predicts == "class":
        takes = {rules.losses[loss].labels for loss in head.loss.values()}
        if takes & {"rows", "ids", "ids-or-rows"}:
            name = "class-rows" if "rows" in takes else "class-ids"
        else:
            name = "one-vs-rest" if head.nodes.per else "yes-or-no"
    elif head.nodes.per == "quantile":
        name = "quantiles"
    else:
        rates = any(rules.losses[loss].family == "poisson" for loss in head.loss.values())
        name = "standardised" if head.activation == "linear" and not rates else "unscaled"
    return rules.recipes[name]


def uses(recipe: Recipe, *placeholders: str) -> bool:
    """An option applies to a head if its recipe's code has a place for it."""
    code = recipe.targets + recipe.start + recipe.predictions
    return any(f"${name}" in code or f"${{{name}}}" in code for name in placeholders)


def _choose_head(name: str, answers: Answers, rules: Rules) -> Plan:
    task = rules.tasks[name]
    heads = [head for head in task.heads if answers.framework in head.loss]
    if not heads:
        raise OptionError("framework", f"the task {name} has no {answers.framework} loss. Add one to its rules.")
    if answers.activation is not None:
        offered = dict.fromkeys(head.activation for head in heads)
        wanted = rules.activation_named(answers.activation)
        heads = [head for head in heads if head.activation == wanted]
        if not heads:
            problem = (
                f"{wanted} does not suit the task {name}. {task.ruled_out.get(wanted, '')}"
                if wanted
                else f"there is no activation '{answers.activation}'.{did_you_mean(answers.activation, offered)}"
            )
            raise OptionError("activation", f"{problem.rstrip()} Use {' or '.join(offered)}.")
    plans = [Plan(rules, answers, name, head, recipe_of(task, head, rules)) for head in heads]
    for plan in plans:
        if answers.labels in (None, *plan.accepts):
            return plan
    forms = dict.fromkeys(form for plan in plans for form in plan.accepts)
    advice = f"Use {' or '.join(forms)}." if forms else "Leave it out."
    head = f"the task {name}" + (f" with {heads[0].activation}" if answers.activation else "")
    raise OptionError("labels", f"{head} does not take {answers.labels} labels. {advice}")


def _refuse_idle_options(plan: Plan) -> None:
    """An option that would change nothing shows a misunderstanding, so it is refused."""
    answers, task = plan.answers, f"the task {plan.task_name}"
    if answers.classes and plan.classes is None:
        several = f" For {answers.classes} values, use --outputs {answers.classes}." if plan.outputs else ""
        raise OptionError("classes", f"{task} predicts numbers.{several} For classes, use --task multiclass.")
    if answers.outputs != 1 and plan.outputs is None:
        instead = "Use --classes." if plan.classes else "Leave it out."
        raise OptionError("outputs", f"{task} does not predict several values. {instead}")
    if answers.quantiles and plan.quantiles is None:
        raise OptionError("quantiles", f"{task} has no quantiles. Use --task quantile.")
    for option, limit in (("min", answers.min), ("max", answers.max)):
        if limit is not None and plan.limits is None:
            raise OptionError(option, f"{task} has no limits to set. Use --task bounded.")
    if answers.threshold and plan.threshold is None:
        raise OptionError("threshold", f"{task} with {plan.head.activation} has no threshold to set. Leave it out.")
    if answers.logits and not plan.from_logits:
        raise OptionError("logits", f"{plan.loss_name} cannot take logits for {task}. Leave it out.")


def _refuse_contradictions(plan: Plan) -> None:
    answers, task = plan.answers, f"the task {plan.task_name}"
    if plan.classes and plan.head.nodes.per == "class" and not answers.classes:
        counted = "labels" if plan.task.predicts == "labels" else "classes"
        raise OptionError("classes", f"{task} needs the number of {counted}. Add it, as in --classes 10.")
    if plan.classes and plan.head.nodes.per != "class" and plan.classes != 2:
        raise OptionError("classes", f"{task} has 2 classes, not {plan.classes}. Use --task multiclass.")
    if plan.limits and plan.limits[0] >= plan.limits[1]:
        low, high = plan.limits
        raise OptionError("max", f"the maximum, {high:g}, is not above the minimum, {low:g}. Give a higher one.")
    if answers.framework == "torch" and not plan.rules.activations[plan.activation].torch:
        raise OptionError("framework", f"the activation {plan.activation} has no torch module. Add one to its rules.")
    if plan.units < 1:
        raise OptionError("task", f"{task} has no nodes for these answers. Check `nodes` in its rules.")

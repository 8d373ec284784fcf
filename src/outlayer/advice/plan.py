"""One head with its loss and its recipe, and everything that follows from them."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from outlayer.advice.answers import Answers
from outlayer.rules import Rules
from outlayer.rules.schema import Dialect, Head, Job, LabelForm, LossRule, Objective, ObjectiveHead, Recipe, Score, Task

if TYPE_CHECKING:
    from outlayer.labels import Labels

DEFAULT_QUANTILES = (0.1, 0.5, 0.9)
DEFAULT_THRESHOLD = 0.5
IMBALANCE = 4  # times as many rows in the commonest class as in the rarest, or without a label as with it
PLAIN_LABELS: dict[str, tuple[LabelForm, ...]] = {"class": ("integer",), "labels": ("multi-hot",), "values": ()}
PLAIN_SCORES = {"class": "accuracy", "labels": "micro_f1", "values": "mae"}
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
    name: str  # of the task, or of a job
    task_name: str
    head: Head
    recipe: Recipe
    loss_key: str  # in the rules
    objective_name: str | None  # as --loss calls it
    padded: bool  # a label of -100 marks a position that does not count
    note: str = ""
    data: Labels | None = None
    for_script: bool = False

    @property
    def task(self) -> Task:
        return self.rules.tasks[self.task_name]

    @property
    def dialect(self) -> Dialect:
        return self.rules.dialects[self.answers.framework]

    @property
    def job(self) -> Job | None:
        return self.rules.job(self.name)

    @property
    def objective(self) -> Objective | None:
        """The other loss that was chosen, if the head is not one of the task's own."""
        return self.rules.objectives[self.objective_name or ""] if isinstance(self.head, ObjectiveHead) else None

    @property
    def loss(self) -> LossRule:
        return self.rules.losses[self.loss_key]

    @property
    def loss_name(self) -> str:
        """As the program calls it."""
        return self.loss_key.removeprefix("snippet.")

    @property
    def loss_code(self) -> str:
        """The loss's definition, if the framework lacks it."""
        code = self.loss.code
        return code.get(self.answers.framework) or code.get(self.dialect.follows or "", "")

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
        low, high, usual = self.answers.min, self.answers.max, self.recipe.default_limits
        return usual[0] if low is None else low, usual[1] if high is None else high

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
    def loss_settings(self) -> dict[str, bool | float]:
        flag = self.loss.flag
        own = self.head.settings if isinstance(self.head, ObjectiveHead) and not self.loss_code else {}
        return ({flag.name: self.from_logits} if flag and flag.default != self.from_logits else {}) | own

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
        takes_weights = self.loss.family in ("binary", "categorical") and not (self.loss_code or self.objective)
        if self.for_script or self.answers.framework == "transformers":
            return None
        if not (takes_weights and self.imbalanced) or self.answers.per != "sample" or self.labels == "soft":
            return None
        return "positives" if self.task.predicts == "labels" else "classes"

    @property
    def label_weights(self) -> str:
        """Code for the weight of each row or each label, which is 0 for a gap. Empty if they all weigh the same."""
        if self.weighting == "positives":
            return f"np.where(labels == 1, pos_weight, {'known' if self.masks else 1})"
        if self.weighting:
            return "class_weights[labels]" if self.labels == "integer" else "labels @ class_weights"
        return 'known.astype("float32")' if self.masks else ""

    @property
    def masks(self) -> bool:
        """Whether the gaps in partly labelled rows are kept out of the loss. Otherwise those rows are dropped."""
        has_gaps = bool(self.data and self.data.partial) and self.answers.framework != "transformers"
        separate = self.task.predicts != "class" and self.units == self.label_width
        return has_gaps and separate and (self.loss.elementwise or not self.loss_code)

    @property
    def metrics(self) -> list[str]:
        if self.job:
            return list(self.job.metrics)
        if self.labels == "soft":
            return list(dict.fromkeys(IF_SOFT.get(name, name) for name in self.head.metrics))
        if not self.imbalanced:
            return list(self.head.metrics)
        return list(dict.fromkeys(self.rules.scores[name].if_imbalanced or name for name in self.head.metrics))

    @property
    def scores(self) -> list[Score]:
        return [self.rules.scores[name] for name in self.metrics]

    @property
    def printed_scores(self) -> list[str]:
        """What the program works out for held-out rows. A snippet prints only the first."""
        names = list(self.job.scores if self.job and self.recipe.scores else self.recipe.scores)
        if self.imbalanced and "balanced_accuracy" in names and not self.for_script:
            return ["balanced_accuracy"]
        return names or [PLAIN_SCORES[self.task.predicts]] * self.for_script


def uses(recipe: Recipe, *placeholders: str) -> bool:
    """An option applies to a head if its recipe's code has a place for it."""
    code = recipe.targets + recipe.start + recipe.predictions
    return any(f"${name}" in code or f"${{{name}}}" in code for name in placeholders)


def is_circular(recipe: Recipe) -> bool:
    """Whether --min and --max are the two ends of a circle, and not limits."""
    return "angular_error" in recipe.scores

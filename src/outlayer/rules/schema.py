"""What rules.yaml may hold."""

from functools import cached_property
from typing import Annotated, Literal

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.records import Framework, Severity
from outlayer.rules.catalog import Catalog
from outlayer.rules.entry import Entry, limits
from outlayer.rules.library import LibraryModel, Row

Family = Literal["binary", "categorical", "regression", "quantile", "poisson", "margin", "overlap", "other"]
Expects = Literal["logits", "probabilities", "log-probabilities", "rates", "positive values", "scores", "anything"]
LabelForm = Literal["integer", "one-hot", "multi-hot", "soft"]
Size = Literal["classes", "labels", "outputs", "limits", "period", "quantiles"]
Topic = Literal["kind", "several", "task", Size, "path", "column", "close_call", "framework"]
Per = Literal["sample", "token", "pixel"]
Twin = Literal["logits", "other-labels", "binary", "categorical"]
When = Literal["never", "by-backend", "by-version", "always"]
Bounds = tuple[float, float]
GIVE_WAY = ("angle",)  # newer than users' files: their tasks come first, and a whole one of this name replaces it
UNBOUNDED: Bounds = (float("-inf"), float("inf"))


def simplify(name: str) -> str:
    """A name without its letter case, hyphens, underscores and spaces."""
    return name.lower().replace("-", "").replace("_", "").replace(" ", "")


def _key_named(name: str, aliases: dict[str, tuple[str, ...]]) -> str | None:
    return next((key for key, others in aliases.items() if simplify(name) in map(simplify, (key, *others))), None)


class Activation(Entry):
    range: Bounds = UNBOUNDED
    names: tuple[str, ...] = ()
    class_name: str = ""
    summary: str = ""
    formula: str = ""
    gradient: str = ""
    as_output: str = ""
    as_hidden: str = ""
    torch: str = ""
    torch_code: str = ""


class Variant(Entry):
    """The facts in which the variants of a framework may differ. rules.yaml explains each."""

    recovers_logits: When = "never"
    recovers_other_logits: When = "never"
    stretches_labels: When = "never"
    on_bad_ids: str = ""


class Profile(Variant):
    """What a framework's losses do, and how its code is spelt."""

    title: str
    clips: bool
    binary_loss: str
    ids_loss: str
    rows_loss: str
    regression_loss: str
    names: tuple[str, ...] = ()
    class_axis: Literal[1, -1] | None = None
    squeezes: bool = False
    ignored_id: int | None = None
    id_dtype: str | None = None
    to_ids: str = "y.astype(int)"
    to_floats: str = 'y.astype("float32")'
    packages: tuple[str, ...] = ()
    parent_package: str | None = None
    losses_module: str | None = None
    metrics_module: str | None = None
    functions_module: str | None = None
    functions: dict[str, str] = {}
    activation_layer: str | None = None
    axis_argument: str = "axis"
    variants: dict[str, Variant] = {}


class Flag(Entry):
    """The argument that makes a loss take logits."""

    name: str
    default: bool = False


class LossRule(Entry):
    framework: Framework | None = None
    family: Family
    expects: Expects
    labels: Literal["ids", "rows", "ids-or-rows", "like-output", "other"] = "like-output"
    flag: Flag | None = None
    recovers_logits: bool | Literal["never"] = False
    normalises: bool = False
    squashes_either_way: bool = False
    signed_labels: bool = False
    for_logits: str = ""
    broadcasts: Literal["neither", "labels", "both"] | None = None
    refuses: tuple[Literal["bool", "integers", "wide-unsigned", "other-floats"], ...] = ()
    takes_byte_ids: bool = False
    twins: dict[Twin, str] = {}
    names: tuple[str, ...] = ()
    class_name: str = ""
    function_name: str = ""
    summary: str = ""
    code: dict[Framework, str] = {}
    elementwise: bool = False  # its `code` gives a loss for each node


class MetricRule(Entry):
    kind: Literal["by-shape", "exact", "thresholded", "curve", "f-score", "rows", "ids"]
    names: tuple[str, ...] = ()
    class_name: str = ""
    threshold_argument: str = "thresholds"


class Score(Entry):
    """A metric that `suggest` recommends."""

    summary: str
    if_imbalanced: str | None = None  # the score that takes its place
    keras: str = ""
    keras_logits: str = ""
    per_sample_only: bool = False  # Keras refuses it on sequences and images
    names: tuple[str, ...] = ()
    code: str = ""
    rows_code: str = ""
    variable: str = ""  # that the code sets, if that is not the score's name


class Baseline(Entry):
    """A guess that needs no features."""

    name: str
    code: str


class Recipe(Entry):
    """The way from labels to a head and back, in NumPy."""

    accepts: tuple[LabelForm, ...] = ()
    loss_gets: LabelForm | None = None
    labels: str = ""
    reading: str = ""
    targets: str = ""
    start: str = ""
    predictions: str
    default_limits: Bounds = (0.0, 1.0)
    scores: tuple[str, ...] = ()
    baseline: Baseline | None = None


class Nodes(Entry):
    """A node count: `times` for each class, output or quantile, plus `plus`."""

    per: Literal["class", "output", "quantile"] | None = None
    times: Annotated[int, limits(ge=1)] = 1
    plus: int = 0

    def count(self, classes: int | None, outputs: int | None, quantiles: int | None) -> int | None:
        each = {"class": classes, "output": outputs, "quantile": quantiles, None: 1}[self.per]
        return None if each is None else each * self.times + self.plus

    def describe(self) -> str:
        if self.per is None:
            return f"Always {self.times + self.plus}."
        extra = f", {'plus' if self.plus > 0 else 'less'} {abs(self.plus)}" if self.plus else ""
        return f"{self.times} for each {self.per}{extra}."


class Reasons(Entry):
    nodes: str = ""
    activation: str = ""
    loss: str = ""


class Head(Entry):
    activation: str
    nodes: Nodes
    loss: Annotated[dict[Framework, str], limits(min_length=1)]
    recipe: str | None = None
    metrics: tuple[str, ...] = ()
    why: Reasons | None = None
    tradeoff: str = ""  # shown when another head is chosen


class Alternative(Entry):
    """A family of losses that also suits a task, though `suggest` does not offer it."""

    family: Family
    nodes: Nodes


class Simplification(Entry):
    task: str
    why: str


class Task(Entry):
    summary: str
    choice: str = ""
    aliases: tuple[str, ...] = ()
    predicts: Literal["class", "labels", "values"]
    range: Bounds = UNBOUNDED
    recoded: bool = False
    heads: Annotated[tuple[Head, ...], limits(min_length=1)]
    also_valid: tuple[Alternative, ...] = ()
    with_two_classes: Simplification | None = None
    ruled_out: dict[str, str] = {}  # why a tempting activation is not offered


class Job(Entry):
    """A task for each pixel or token, under the name that people know it by."""

    summary: str
    choice: str = ""
    aliases: tuple[str, ...] = ()
    task: str
    overlapping: str | None = None
    per: Per
    loss: str | None = None
    padded: bool = False
    counting: str = ""
    metrics: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    tips: dict[str, str] = {}


class ObjectiveHead(Head):
    tasks: tuple[str, ...]
    settings: dict[str, float] = {}


class Objective(Entry):
    """A loss as `--loss` names it, whatever each framework calls it."""

    summary: str
    aliases: tuple[str, ...] = ()
    means: tuple[str, ...] = ()
    heads: tuple[ObjectiveHead, ...] = ()
    per: tuple[Per, ...] = ("sample", "token", "pixel")
    needs: str = ""
    when: Literal["rare-positives", "masks", "outliers", "many-zeros", "over-dispersed"] | None = None
    reason: str = ""
    caution: str = ""


class Dialect(Entry):
    """A framework that `suggest` writes code for."""

    title: str
    profile: Framework
    follows: Framework | None = None
    losses: dict[str, str] = {}
    activations: dict[str, str] = {}
    problem_types: dict[str, str] = {}


class Concept(Entry):
    summary: str
    names: tuple[str, ...] = ()
    uses: dict[str, str] = {}


class Question(Entry):
    ask: str
    hint: str = ""
    choices: dict[str, str] = {}


class Wording(Entry):
    message: str
    help: str


class Check(Entry):
    severity: Severity
    summary: str
    why: str
    wrong: str
    right: str
    cases: dict[str, Wording]


class Dataset(Entry):
    names: tuple[str, ...]
    classes: int | None = None
    low: float | None = None
    high: float | None = None


class ConfigKeys(Entry):
    """The keys under which teams' own configs keep each fact."""

    task: tuple[str, ...]
    framework: tuple[str, ...]
    classes: tuple[str, ...]
    nodes: tuple[str, ...]
    head_nodes: tuple[str, ...]
    activation: tuple[str, ...]
    head_activation: tuple[str, ...]
    heads: tuple[str, ...]
    layers: tuple[str, ...]
    loss: tuple[str, ...]
    name: tuple[str, ...]
    arguments: tuple[str, ...]
    metrics: tuple[str, ...]
    ambiguous_losses: tuple[str, ...]


class Rules(Entry):
    version: Literal[1]
    tasks: dict[str, Task]
    jobs: dict[str, Job]
    objectives: dict[str, Objective]
    recipes: dict[str, Recipe]
    scores: dict[str, Score]
    dialects: dict[Framework, Dialect]
    concepts: dict[str, Concept]
    wizard: dict[Topic, Question]
    activations: dict[str, Activation]
    frameworks: dict[Framework, Profile]
    losses: dict[str, LossRule]
    metrics: dict[str, MetricRule]
    checks: dict[str, Check]
    datasets: dict[str, Dataset]
    config_keys: ConfigKeys
    libraries: dict[str, LibraryModel] = {}

    @cached_property
    def fingerprint(self) -> str:
        """What tells these rules from others, also in another run."""
        from hashlib import sha256

        return sha256(ascii(self).encode()).hexdigest()[:16]

    def names(self) -> list[str]:
        """Everything that `explain` knows."""
        losses = [*self.objectives, *(name.removeprefix("snippet.") for name in self.losses)]
        names = [*self.tasks, *self.jobs, *self.concepts, *self.activations, *losses, *self.scores, *self.checks]
        return list(dict.fromkeys(names))

    def task_named(self, name: str) -> str | None:
        return self._task_keys.get(simplify(name))

    def require_task(self, name: str, where: str = "--task") -> str:
        if key := self.task_named(name):
            return key
        hint = did_you_mean(name, self.tasks)
        raise OutlayerError(f"{where}: there is no task '{name}'.{hint} The tasks are {', '.join(self.tasks)}.")

    def job_named(self, name: str) -> str | None:
        return _key_named(name, {key: job.aliases for key, job in self.jobs.items()})

    def job(self, key: str) -> Job | None:
        """None for a task, even if a job has its name."""
        return None if key in self.tasks else self.jobs[key]

    def task_of(self, key: str) -> Task:
        """The task of that name, or the one behind a job."""
        return self.tasks.get(key) or self.tasks[self.jobs[key].task]

    def objective_named(self, name: str) -> str | None:
        return _key_named(name, {key: objective.aliases for key, objective in self.objectives.items()})

    def activation_named(self, name: str) -> str | None:
        return self._activation_keys.get(simplify(name))

    def metric_named(self, name: str) -> str | None:
        return self._metric_keys.get(simplify(name))

    def losses_called(self, name: str) -> list[str]:
        """Every loss that has this name in any framework or library, with or without its module."""
        spellings = {key: (key, key.rpartition(".")[2], *loss.names) for key, loss in self.losses.items()}
        return [key for key, names in spellings.items() if simplify(name) in map(simplify, names)]

    def loss_named(self, name: str, framework: Framework | None) -> str | None:
        """The loss that a framework calls so. Without a framework, only a name that has one meaning."""
        keys = self._loss_keys.get(simplify(name), [])
        if framework:
            return next((key for key in keys if self.losses[key].framework in (framework, None)), None)
        meanings = {(self.losses[key].family, self.losses[key].expects) for key in keys}
        if len(meanings) != 1 or simplify(name) in map(simplify, self.config_keys.ambiguous_losses):
            return None
        return next((key for key in keys if name in (key, *self.losses[key].names)), keys[0])

    def framework_named(self, name: str) -> Framework | None:
        return self._framework_keys.get(simplify(name))

    def profile(self, framework: Framework | None, variant: str | None = None) -> Profile:
        return self._profiles.get((framework, variant)) or self._profiles[framework, None]

    def class_name(self, name: str) -> str:
        """How the class of a loss, a metric or an activation is spelt."""
        entry = self.losses.get(name) or self.metrics.get(name) or self.activations.get(name)
        if entry and entry.class_name:
            return entry.class_name
        name = name.rpartition(".")[2]
        return name if name[0].isupper() else name.title().replace("_", "")

    def spelt_like(self, old: str, name: str) -> str:
        """The name of the class if `old` is that of a class, and otherwise of the function."""
        if old[0].isupper() and not old.isupper():
            return self.class_name(name)
        return (self.losses[name].function_name if name in self.losses else "") or name

    @cached_property
    def _profiles(self) -> dict[tuple[Framework | None, str | None], Profile]:
        # An unknown framework has only the facts that every profile must give, so that advice can be worded.
        first = next(iter(self.frameworks.values()))
        profiles: dict[tuple[Framework | None, str | None], Profile] = {}
        profiles[None, None] = Profile(**{name: value for name, value in first if not hasattr(Profile, name)})
        for key, profile in self.frameworks.items():
            profiles[key, None] = profile
            for name, variant in profile.variants.items():
                profiles[key, name] = Profile(**profile.given() | variant.given())
        return profiles

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.libraries.values(), self._key_for)

    def _key_for(self, row: Row, name: str) -> str | None:
        last = name.rpartition(".")[2]
        if row.role == "loss":
            return name if name in self.losses else self.loss_named(last, row.framework)
        return self.metric_named(last) if row.role == "metric" else self.activation_named(last)

    @cached_property
    def _framework_keys(self) -> dict[str, Framework]:
        return {simplify(name): key for key, entry in self.frameworks.items() for name in (key, *entry.names)}

    @cached_property
    def _task_keys(self) -> dict[str, str]:
        aliases = {simplify(alias): key for key, task in self.tasks.items() for alias in task.aliases}
        return aliases | {simplify(key): key for key in self.tasks}

    @cached_property
    def _activation_keys(self) -> dict[str, str]:
        return {simplify(name): key for key, entry in self.activations.items() for name in (key, *entry.names)}

    @cached_property
    def _metric_keys(self) -> dict[str, str]:
        return {simplify(name): key for key, entry in self.metrics.items() for name in (key, *entry.names)}

    @cached_property
    def _loss_keys(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key, loss in self.losses.items():
            for name in (key, *loss.names):
                keys.setdefault(simplify(name), []).append(key)
        return keys

"""The framework-neutral records that readers produce and checks judge. `None` always means unknown."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Framework = str  # a key of the rules' frameworks
Severity = Literal["error", "warning"]
Encoding = Literal["ids", "one-hot", "multi-hot", "soft", "values"]
# What an axis holds. "first" is axis 0 of a tensor that may have no batch axis, and "positions" are steps or pixels.
# A subscript that keeps only some of the nodes is marked "part".
Axis = Literal["classes", "batch", "first", "positions", "all", "part", "other"]
# What a head is trained to give: a decision for each node, one choice among its nodes, or measurements.
Meaning = Literal["binary", "categorical", "values"]
# What branches leave in doubt: that this head occurs, that this loss does, either, or only that the two occur together.
Doubt = Literal["head", "loss", "both", "combination"]
# What a metric or a sampler takes in one of its arguments. "scores" are any values that rank the examples,
# "predictions" are scores or labels, "masks" are zeros and ones, and "truth" is the true labels.
Intake = Literal["labels", "scores", "probabilities", "logits", "predictions", "masks", "truth"]
# What takes an output. A "comparison" tests it for equality, a "computation" is anything else that reads its values,
# and an "export" hands it to code that is out of sight, as when the model is saved. "positions" takes no values: the
# program reaches the model's layers by their places.
Consumer = (
    Literal["loss", "activation", "argmax", "threshold", "comparison", "percentage"]
    | Literal["layer", "computation", "display", "export", "positions"]
    | Intake
)

# An output as a framework's tensor, as the NumPy array that Keras's `predict` has just returned, or as anything else.
Form = Literal["tensor", "predicted", "other"]

# Steps that are not activations.
DROPOUT = "dropout"
NORMALIZATION = "normalization"
POOLING = "pooling"
RESHAPE = "reshape"  # keeps the values, but TensorFlow loses sight of the logits behind them
LOG = "log"
LABELS = "a metric of labels"  # takes them, which is all that is known of these values
ARITHMETIC = "arithmetic"
MIXTURE = "mixture"  # of probabilities, such as their average or `1 - p`
SIMILARITY = "similarity"  # a product of two matrices, such as the cosines of features and class centres
ARGMAX = "argmax"
THRESHOLD = "threshold"
STEPS = ("linear", DROPOUT, NORMALIZATION, POOLING, RESHAPE, LOG, ARITHMETIC)  # that a row may apply


def display_path(path: str | os.PathLike[str]) -> str:
    """A path as spans hold it: relative to the working directory, with forward slashes."""
    plain = os.path.normpath(path)
    is_inside = not (os.path.isabs(plain) or plain.startswith(".."))  # then `relpath`, which is slow, changes nothing
    return (plain if is_inside else os.path.relpath(plain)).replace(os.sep, "/")


class Span(NamedTuple):  # the commonest record, and tuples are quick to hash and to send between processes
    """A stretch of a file. All count from 1, columns count characters, and `end_column` is exclusive."""

    path: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1
    cell: int | None = None

    @property
    def order(self) -> tuple[str, int, int, int]:
        return self.path, self.cell or 0, self.line, self.column

    def encloses(self, inner: Span) -> bool:
        ends = (inner.end_line, inner.end_column) <= (self.end_line, self.end_column)
        return self.order[:2] == inner.order[:2] and self.order <= inner.order and ends


@dataclass(frozen=True, slots=True)
class Step:
    """One operation after the last learned layer: an activation of the rules, or one of the names above."""

    name: str
    span: Span
    axis: Axis = "classes"
    definition: Span | None = None  # where the layer was built, if it is applied elsewhere
    class_axis: int | None = None  # where the classes that reach the loss are at this step
    dim: int | None = None  # as the code numbers it: the axis of a softmax or an argmax, or the column of a subscript
    # Of the tensor that it was applied to. With `has_batch`, the first axis is taken to hold the examples.
    units: int | str | None = field(default=None, compare=False)
    rank: int | None = field(default=None, compare=False)
    has_batch: bool = field(default=False, compare=False)
    keeps_first_axis: bool = field(default=False, compare=False)  # as the layer gave it, which was not given the input


@dataclass(frozen=True, slots=True)
class Output:
    """What reaches the loss."""

    span: Span  # the last learned layer; in a config, the activation's value if there is one
    steps: tuple[Step, ...] = ()
    from_layer: bool = True  # False when nothing is known of what the steps were applied to
    units: int | str | None = None  # a string is the code's own expression, for messages
    units_span: Span | None = None
    rank: int | None = None  # with the batch axis
    class_axis: int | None = None  # where the layer has the classes that reach the loss
    shape: tuple[int, ...] | None = None  # of a real batch
    layer: str | None = None  # named in messages, for models that have no lines
    keeps_first_axis: bool = field(default=False, compare=False)  # as for a step
    float16: bool = False  # computed in half precision under a mixed policy
    linear_layers: int = 0  # the network's learned layers, if it is certain that it has no non-linearity
    likely: bool = False  # its kind rests on a guess, such as that an unknown factor is a temperature
    meaning: Meaning | None = None  # if the model is out of sight, and `span` is the loss that shows what it gives


@dataclass(frozen=True, slots=True)
class Loss:
    name: str  # a key of the rules' losses
    span: Span  # where the loss is chosen
    from_logits: bool | None = False  # its flag, as given or by default; False for a loss without one
    ignores_ids: bool = False  # `ignore_index` or `ignore_class` is set
    log_targets: bool = False  # its targets may be log-probabilities
    weights: int | None = None  # how many class weights it is given


@dataclass(frozen=True, slots=True)
class Metric:
    """A metric whose settings are all known."""

    name: str  # a key of the rules' metrics
    span: Span
    threshold: float | None = None  # None when it is not set
    from_logits: bool = False


@dataclass(frozen=True, slots=True)
class Target:
    """What is known of the labels."""

    task: str | None = None  # a key of the rules' tasks
    guessed: bool = False  # a guessed task can give a warning, never an error
    classes: int | None = None
    outputs: int | None = None
    quantiles: int | None = None  # how many
    encoding: Encoding | None = None
    width: int | None = None  # size of the last axis; 1 for one label per example
    low: float | None = None  # values that the labels really reach
    high: float | None = None
    whole: bool | None = None  # whether every label is a whole number
    likely: bool = False  # the code allows for that range and encoding, but the data may turn out otherwise
    binarized: bool = False  # one column of 0 and 1 if there are two classes, and otherwise one-hot rows
    rank: int | None = None  # with the batch axis, as code shows it
    shape: tuple[int, ...] | None = None  # of a real batch
    dtype: str | None = None  # NumPy's name for it
    span: Span | None = None  # where the code or the config shows it
    output: Output | None = None  # if they are themselves a model's output, as a teacher's are


@dataclass(frozen=True, slots=True)
class Pairing:
    """One loss applied to one output."""

    span: Span  # where they meet: the loss call, `compile`, or the config's loss
    framework: Framework | None
    output: Output | None
    loss: Loss | None
    target: Target = Target()
    metrics: tuple[Metric, ...] = ()
    reason: str | None = None  # why the output or the loss is unknown
    variant: str | None = None  # a key of the framework's variants, such as "tf.keras", if the input shows one
    trained: bool | None = True  # False for a compile that is provably never trained with; None if only used
    doubt: Doubt | None = None
    is_alternative: bool = False  # a branch picks this head or another
    fork: Span | None = None  # shared by the pairings that a program picks among for itself, perhaps by its labels
    run: str = ""  # shared by all the heads that may meet the loss here, if one run of a program shows them all
    by_default: bool = False  # despite the doubt, it is what the defaults of the options select
    via: tuple[Span, ...] = ()  # calls of the project's own loss functions that hand the output on
    program: str = field(default="", compare=False)  # the file that wires it up, in code
    shift: int | None = None  # of a causal language model: how far each label lies after the token that predicts it
    config: str = field(default="", compare=False)  # the config or the options that select it, as a user gives them
    config_files: tuple[str, ...] = field(default=(), compare=False)  # that its program was followed with
    raw_labels: bool = True  # False when the code may change a label file's values before the loss sees them


class Stop(NamedTuple):
    """An expression that an output passes through on its way to a use. A fix may apply an activation there."""

    span: Span
    steps: int  # how many the output has had
    form: Form
    units: int | str | None
    axis: int | None  # of the classes
    is_computed: bool  # by arithmetic that leaves no step, such as a temperature


@dataclass(frozen=True, slots=True)
class Use:
    """An output that goes to a consumer. A loss or a metric that is itself used stands as an output with no layer."""

    span: Span
    output: Output
    consumer: Consumer
    threshold: float | None = None
    name: str = ""  # of the function that takes it
    classes: int | None = None  # that a metric is told to count
    task: str | None = None  # as a metric is told it
    is_guarded: bool = False  # of a comparison: a test in its own function leads to it, such as one of the shape
    definition: Span | None = None  # where the metric is made, if it is applied elsewhere
    program: str = ""
    conditions: frozenset[tuple[int, bool]] = frozenset()  # the outcome of each of the program's tests that leads here
    route: tuple[Stop, ...] = ()  # known only when a fix asks for it


@dataclass(frozen=True, slots=True)
class Problem:
    """A file that a reader could not get through."""

    rule: Literal["unreadable-file", "internal-error"]
    span: Span
    reason: str
    case: str = "default"  # of the rule's wording


class Reading(NamedTuple):
    """What a reader made of one file."""

    path: str
    found: Sequence[Pairing | Use | Problem] = ()
    skipped: str = ""  # why, if it was not read and that is not a finding

    @staticmethod
    def of_crash(path: str, error: Exception) -> Reading:
        """A reader's failure on one file must not cost the others."""
        return Reading(path, [Problem("internal-error", Span(path), f"{type(error).__name__}: {error}")])


@dataclass(frozen=True, slots=True)
class Related:
    label: str
    span: Span


@dataclass(frozen=True, slots=True)
class Edit:
    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Fix:
    message: str
    safe: bool
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    help: str
    span: Span
    label: str = ""  # what the span shows
    related: tuple[Related, ...] = ()
    fix: Fix | None = None
    pairings: tuple[Pairing, ...] = field(default=(), compare=False, repr=False)
    uses: tuple[Use, ...] = field(default=(), compare=False, repr=False)  # if it is about a prediction

    @property
    def is_about_a_model(self) -> bool:
        return bool(self.pairings or self.uses)


@dataclass(frozen=True, slots=True)
class Coverage:
    """Whether the pairings at one place could be judged."""

    span: Span
    reason: str | None = None

    @property
    def status(self) -> Literal["checked", "unresolved"]:
        return "unresolved" if self.reason else "checked"

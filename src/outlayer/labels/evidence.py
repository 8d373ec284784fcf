"""What was found in a set of labels."""

from dataclasses import asdict, dataclass
from typing import Literal

from outlayer.labels.notation import PLAIN, Marks
from outlayer.records import Target

Form = Literal["names", "ids", "one-hot", "multi-hot", "soft", "tags", "sequences", "numbers"]
BRACKETS = "[]"  # the separator of tags that are written as a JSON or Python list


@dataclass(frozen=True, slots=True)
class LabelClass:
    """A class, a tag, or one of several 0/1 columns."""

    name: str
    count: int  # rows that have it; for soft labels, the rounded sum of its column
    known: int  # rows that say whether they have it
    spellings: tuple[str, ...] = ()  # of a name or a tag: every text that stands for it, without outer spaces
    value: float | None = None  # of an id

    @property
    def share(self) -> float:
        return self.count / self.known if self.known else 0.0


@dataclass(frozen=True, slots=True)
class Bar:
    low: float
    high: float  # for whole numbers, the last one in the bar
    count: int


@dataclass(frozen=True, slots=True)
class Values:
    """The numbers of all the target's columns together, without those that mark a missing label."""

    low: float
    high: float
    mean: float
    whole: bool
    histogram: tuple[Bar, ...]
    means: tuple[float, ...]  # one for each column
    variance: float
    zeros: float  # their share
    outliers: float  # the share that lie more than three interquartile ranges outside the quartiles


@dataclass(frozen=True, slots=True)
class RunnerUp:
    task: str
    condition: str  # completes "choose it if ..."


@dataclass(frozen=True, slots=True)
class Labels:
    """The evidence, the task that it points to, and how to get from the raw labels to what a loss takes."""

    form: Form
    task: str
    reason: str
    target: Target
    rows: int
    missing: int = 0  # rows with no label
    partial: int = 0  # rows that are labelled in only some of the columns
    classes: tuple[LabelClass, ...] = ()  # in the order of their ids: positive last, or lowest first if ordinal
    values: Values | None = None  # for the form "numbers"
    bounds: tuple[float, float] | None = None  # for a bounded task
    runner_up: RunnerUp | None = None
    notes: tuple[str, ...] = ()
    source: str = ""
    columns: tuple[str, ...] = ()
    marks: Marks = PLAIN
    separator: str | None = None  # between tags: a character, or BRACKETS
    markers: tuple[str, ...] = ()  # the texts that stood for a missing label, without outer spaces
    sentinels: tuple[float, ...] = ()  # the numbers that did
    positives: tuple[str, ...] = ()  # in 0/1 columns, the texts that mean 1
    negatives: tuple[str, ...] = ()  # and the words that mean 0
    ticks: bool = False  # the columns hold only 1 and blanks, which mean 0
    votes: bool = False  # soft labels whose rows have to be divided by their sums
    skipped: tuple[str, ...] = ()  # the kinds of row that were no data, such as "blank" or "total"
    extra_rows: tuple[
        tuple[str, ...], ...
    ] = ()  # the target's cells in rows of totals or units, unless labels equal them
    lookalikes: str = ""  # characters in its numbers that stand for ASCII ones, such as a typeset minus
    equal_codes: tuple[str, ...] = ()  # two class names that are one number, such as 1.1 and 1.10
    axes: int = 0  # of an array, between the examples and the columns: 1 for sequences, 2 for images
    packed: bool = False  # the columns are the places of a list in one cell

    @property
    def class_of(self) -> dict[str, int]:
        """The id of each spelling of a name or a tag."""
        return {spelling: index for index, found in enumerate(self.classes) for spelling in found.spellings}


def evidence_dict(labels: Labels, command: str = "") -> dict[str, object]:
    """The same evidence, in types that JSON and YAML can hold."""
    runner_up = labels.runner_up and asdict(labels.runner_up)
    if runner_up and command:
        runner_up["command"] = f"{command} --task {runner_up['task']}"
    values = labels.values
    return {
        "source": labels.source,
        "columns": list(labels.columns),
        "form": labels.form,
        "rows": labels.rows,
        "missing": labels.missing,
        "partial": labels.partial,
        "task": labels.task,
        "reason": labels.reason,
        "runner_up": runner_up,
        "classes": [
            {"name": found.name, "count": found.count, "known": found.known, "spellings": list(found.spellings)}
            for found in labels.classes
        ],
        "values": values
        and asdict(values) | {"histogram": list(map(asdict, values.histogram)), "means": list(values.means)},
        "bounds": labels.bounds and list(labels.bounds),
        "notes": list(labels.notes),
    }

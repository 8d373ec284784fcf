"""What the user declares about the labels."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

from outlayer.errors import OutlayerError
from outlayer.records import Target, display_path
from outlayer.rules import Rules
from outlayer.rules.entry import Entry, converted, limits
from outlayer.rules.schema import Task, simplify

type ReadLabels = Callable[[str, tuple[str, ...], str | None, str | None], Target]


def _columns(given: object) -> list[str]:
    return [str(column) for column in (given if isinstance(given, list | tuple) else [given])]


def _label_form(given: object) -> object:
    return {"integer": "integer", "onehot": "one-hot", "soft": "soft"}.get(simplify(str(given)), given)


class Declaration(Entry):
    _config: ClassVar[dict[str, Any]] = {"allow_inf_nan": False}

    task: str | None = None
    classes: Annotated[int | None, limits(ge=2)] = None
    outputs: Annotated[int | None, limits(ge=1)] = None
    labels: Annotated[Literal["integer", "one-hot", "soft"], converted(_label_form)] | None = None
    min: float | None = None
    max: float | None = None
    quantiles: Annotated[list[Annotated[float, limits(gt=0, lt=1)]] | None, limits(min_length=1)] = None
    data: Annotated[str | None, limits(min_length=1)] = None
    target: Annotated[tuple[str, ...], converted(_columns)] = ()
    encoding: str | None = None

    def stated(self, rules: Rules, prefix: str) -> Target:
        """`prefix` turns a key into the place where the user wrote it."""
        if self.data is None and (self.target or self.encoding):
            stray = "target" if self.target else "encoding"
            raise OutlayerError(f"{prefix}{stray}: describes a label file, so it needs {prefix}data.")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise OutlayerError(f"{prefix}min: should be below the maximum, {self.max:g}.")
        target = Target(
            task=None if self.task is None else rules.require_task(self.task, prefix + "task"),
            classes=self.classes,
            outputs=self.outputs,
            quantiles=len(self.quantiles) if self.quantiles else None,
            encoding="ids" if self.labels == "integer" else self.labels,
            low=self.min,
            high=self.max,
        )
        if target.task and (key := conflicting_key(target, rules.tasks[target.task])):
            value = getattr(self, key)
            raise OutlayerError(f"{prefix}{key}: {value} does not fit the task {target.task}. Change or drop one.")
        return target


def read_label_file(path: str, columns: tuple[str, ...], encoding: str | None, task: str | None) -> Target:
    from outlayer.labels import read_labels

    return read_labels(path, columns, encoding=encoding, task=task).target


class DeclaredLabels:
    """A checked declaration. Its label file, which lies relative to `root`, is read when a model first needs it."""

    def __init__(self, declaration: Declaration, rules: Rules, prefix: str, root: str, read: ReadLabels) -> None:
        self.stated = declaration.stated(rules, prefix)
        self.file = declaration.data and display_path(os.path.join(root, os.path.expanduser(declaration.data)))
        self._declaration = declaration
        self._prefix = prefix
        self._read = read

    @cached_property
    def data(self) -> Target | None:
        if not self.file:
            return None
        try:
            return self._read(self.file, self._declaration.target, self._declaration.encoding, self.stated.task)
        except OutlayerError as error:
            if self._prefix == "--":
                raise
            message = str(error).replace("--target", "`target`").replace("--encoding", "`encoding`")
            raise OutlayerError(f"{self._prefix}data: {message}") from None


def conflicting_key(stated: Target, task: Task) -> str | None:
    """The key of a declared fact that this task cannot have."""
    counted = {head.nodes.per for head in task.heads}
    fits = {
        "classes": stated.classes is None or "class" in counted or (task.predicts == "class" and stated.classes == 2),
        "outputs": stated.outputs in (None, 1) or "output" in counted,
        "quantiles": stated.quantiles is None or "quantile" in counted,
        "labels": stated.encoding is None or task.predicts == "class",
        "min": stated.low is None or task.predicts == "values",
        "max": stated.high is None or task.predicts == "values",
    }
    return next((key for key, fit in fits.items() if not fit), None)

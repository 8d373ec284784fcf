"""Library models: what each layer, loss, metric and ready-made model of a package does, as rows of data."""

import ast
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from outlayer.records import Intake
from outlayer.rules.entry import Entry

type Role = Literal["layer", "activation", "step", "loss", "metric", "wrapper", "model"]

_BRACES = re.compile(r"\{([^{}]*)\}")

# The fields of a row that name one of its parameters.
_OPTIONS = "units activation axis layout extra_axis rate training new_shape top".split()
_OPTIONS += "ignore log_labels reduction weights threshold task".split()


class Signature(NamedTuple):
    positional: tuple[str, ...]
    defaults: dict[str, object]  # of every parameter; `...` for one that is required, or not a plain constant


class Row(Entry):
    """One class or function. docs/libraries.md explains each field."""

    role: Role
    parameters: str = ""
    synonyms: dict[str, tuple[str, ...]] = {}
    framework: str | None = None
    function: bool = False
    unchecked: bool = False
    unless: tuple[str, ...] = ()

    # What it does to values.
    applies: str | None = None
    variants: dict[str, str | dict[float, str]] = {}
    activation: str | None = None
    gated: bool = False
    linear: bool = False
    rate: str | None = None
    training: str | None = None

    # What it does to the shape.
    units: str | None = None
    axis: str | None = None
    default_axis: int | None = -1
    class_axis: Literal[-1, 1] | None = -1
    layout: str | None = None
    rank: int | None = None
    extra_axis: str | None = None
    shape: Literal["same", "rows", "pooled", "unknown"] = "same"
    new_shape: str | None = None

    # A ready-made model.
    top: str | None = None
    head: tuple[str, ...] = ()
    head_layers: tuple[Literal["other", "classifier", "activation"], ...] = ()
    returns: Literal["tensor", "dict", "model-output"] = "tensor"

    # A loss or a metric.
    call: str = "output, labels"
    labels_first: bool = False
    labels_at: int = 1
    ignore: str | None = None
    reduction: str | None = None
    log_labels: str | None = None
    gathers: bool = False
    activates: dict[str, str] = {}
    skips_one_node: bool = False
    also: str | None = None
    weights: str | None = None
    threshold: str | None = None
    reads: dict[str, Intake] = {}
    task: str | None = None

    def _check(self) -> None:
        try:
            parameters, _ = self.signature.defaults, self.call_signature
        except SyntaxError, ValueError:
            raise ValueError('write the parameters as in a `def`, such as "inputs, units=1"') from None
        if unknown := [name for name in self.options() if name not in parameters]:
            raise ValueError(f"'{unknown[0]}' is not one of its parameters. Add it to `parameters`")

    @cached_property
    def signature(self) -> Signature:
        return _parse(self.parameters)

    @cached_property
    def call_signature(self) -> Signature:
        return _parse(self.call)

    def position(self, parameter: str | None) -> int | None:
        return self.signature.positional.index(parameter) if parameter in self.signature.positional else None

    def keywords(self, parameter: str) -> tuple[str, ...]:
        return parameter, *self.synonyms.get(parameter, ())

    def options(self) -> Iterator[str]:
        """The parameters whose values matter."""
        yield from filter(
            None, (*(getattr(self, field) for field in _OPTIONS), *self.unless, *self.variants, *self.activates)
        )


class LibraryModel(Entry):
    packages: tuple[str, ...] = ()  # taken to be installed, and so never looked for among a project's files
    conventions: dict[str, str] = {}  # what a name that is never imported stands for
    aliases: dict[str, str] = {}  # regular expressions that turn the start of a name into the canonical one, in turn
    tensor_functions: tuple[str, ...] = ()  # the modules that offer the `tensor` rows as functions
    training_words: tuple[str, ...] = ()  # code that holds one is worth reading, as it may train with a loss
    prediction_words: tuple[str, ...] = ()  # or may read a prediction
    defaults: dict[str, Any] = {}  # fields that hold for each row
    rows: dict[str, Row] = {}

    @classmethod
    def _prepared(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("defaults"), dict) and isinstance(given.get("rows"), dict):
            rows = {
                key: given["defaults"] | row if isinstance(row, dict) else row for key, row in given["rows"].items()
            }
            return given | {"rows": rows}
        return given

    @cached_property
    def roots(self) -> tuple[str, ...]:
        """How its names start."""
        return tuple({*self.packages, *(name.partition(".")[0] for name, _ in self.named_rows)})

    @cached_property
    def named_rows(self) -> list[tuple[str, Row]]:
        return [(name, row) for key, row in self.rows.items() for name in expand(key)]


def expand(key: str) -> list[str]:
    """The names that a key such as `torch.nn.Conv{1,2}d` stands for."""
    if braces := _BRACES.search(key):
        names = (key[: braces.start()] + part.strip() + key[braces.end() :] for part in braces[1].split(","))
        return list(dict.fromkeys(name for each in names for name in expand(each)))
    return [key]


@cache
def _parse(parameters: str) -> Signature:
    """Raises SyntaxError unless they are written as in a `def`."""
    (function,) = ast.parse(f"def function({parameters}): ...").body
    assert isinstance(function, ast.FunctionDef)
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults, *given.kw_defaults]
    names = [argument.arg for argument in (*positional, *given.kwonlyargs)]
    return Signature(tuple(names[: len(positional)]), dict(zip(names, map(_constant, defaults), strict=True)))


def _constant(node: ast.expr | None) -> object:
    try:
        return ... if node is None else ast.literal_eval(node)
    except ValueError:
        return ...

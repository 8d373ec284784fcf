"""Look up the rows of all library models, the built-in ones and a user's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import NamedTuple

from outlayer.rules.library import LibraryModel, Row


class Known(NamedTuple):
    """A name that has a row."""

    name: str
    row: Row
    applies: str  # its key in the rules, or its kind of step; empty for a layer, a wrapper or a model

    @property
    def is_function(self) -> bool:
        return self.row.function or not self.name.rpartition(".")[2][0].isupper()


class Catalog:
    def __init__(self, models: Iterable[LibraryModel], key_in_rules: Callable[[Row, str], str | None]) -> None:
        self._key_in_rules = key_in_rules
        self.models = list(models)
        self.packages = frozenset(package for model in self.models for package in model.packages)
        self.conventions = {short: name for model in self.models for short, name in model.conventions.items()}
        self.tensor_functions = {module for model in self.models for module in model.tensor_functions}
        self.rows: dict[str, Row] = {}
        self._patterns: dict[str, list[tuple[str, Row]]] = defaultdict(list)  # by module
        for name, row in (named for model in self.models for named in model.named_rows):
            if "*" in name:
                module, _, pattern = name.rpartition(".")
                self._patterns[module].append((pattern, row))
            else:
                self.rows[name] = row  # a user's come last, and win
        self.find = cache(self._find)

    @cached_property
    def training_words(self) -> list[str]:
        return [word for model in self.models for word in model.training_words]

    @cached_property
    def prediction_words(self) -> list[str]:
        return [word for model in self.models for word in model.prediction_words]

    @cached_property
    def framework_packages(self) -> set[str]:
        return {name.partition(".")[0] for name, row in self.rows.items() if row.framework}

    @cached_property
    def loss_names(self) -> set[str]:
        return {name.rpartition(".")[2] for name, row in self.rows.items() if row.role == "loss"}

    @cached_property
    def unchanging(self) -> set[str]:
        """The methods of a tensor that change neither its values nor its shape, such as `detach`."""
        rows = ((name, row) for name, row in self.rows.items() if name.startswith("tensor."))
        return {name.removeprefix("tensor.") for name, row in rows if row.applies == "linear" and row.shape == "same"}

    def canonical(self, spelling: str) -> str:
        """The one name for something that can be imported under several."""
        for model in self.models:
            for pattern, replacement in model.aliases.items() if spelling.startswith(model.roots) else ():
                if found := re.match(pattern, spelling):
                    spelling = found.expand(replacement) + spelling[found.end() :]
        return spelling

    def row_called(self, name: str, framework: str | None) -> Row | None:
        """A row of the framework's by the last part of its name, which is all that a fix may see in the code."""
        fitting = (row for each, row in self.rows.items() if each.endswith(f".{name}") and row.framework == framework)
        return next(fitting, None)

    def _find(self, name: str) -> Known | None:
        """The row of a canonical name: its own, the first pattern that it fits, or that of a tensor function."""
        module, _, last = name.rpartition(".")
        fitting = (row for pattern, row in self._patterns.get(module, ()) if fnmatchcase(last, pattern))
        for row in filter(None, (self.rows.get(name), *fitting)):
            if (applies := self._applies(row, name)) is not None:
                return Known(name, row, applies)
        return self.find(f"tensor.{last}") if module in self.tensor_functions else None

    def _applies(self, row: Row, name: str) -> str | None:
        """None if the row is for an activation, a loss or a metric that the rules do not know."""
        is_plain_activation = row.role == "activation" and not row.activation
        goes_by_name = (is_plain_activation or row.role in ("loss", "metric")) and not (row.applies or row.reads)
        return self._key_in_rules(row, name) if goes_by_name else row.applies or ""

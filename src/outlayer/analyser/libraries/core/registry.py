"""The one library that all handlers join."""

import copy
from collections.abc import Callable
from functools import partial

from outlayer.analyser.engine import Call, Handler, Library, Value
from outlayer.rules import Rules
from outlayer.rules.catalog import Known
from outlayer.rules.library import Role

type RowHandler = Callable[[Known, Call], Value]


class RuledLibrary(Library[Call]):
    """A name that has no handler of its own is handled by its row in the library models."""

    rules: Rules

    def __init__(self) -> None:
        super().__init__()
        self._roles: dict[tuple[str, str | None], RowHandler] = {}

    def role(
        self, *roles: Role, framework: str | None = None, package: str | None = None
    ) -> Callable[[RowHandler], RowHandler]:
        """Handle the rows of these roles: a framework's, or else a package's, or else all that have no handler."""

        def register(handler: RowHandler) -> RowHandler:
            self._roles |= {(role, framework or package): handler for role in roles}
            return handler

        return register

    def with_rules(self, rules: Rules) -> RuledLibrary:
        bound = copy.copy(self)
        bound.rules, bound._resolved = rules, {}
        bound.packages, bound.conventions = rules.catalog.packages, rules.catalog.conventions
        bound.methods = dict.fromkeys(rules.catalog.unchanging, lambda receiver, call: receiver) | self.methods
        return bound

    def canonical(self, spelling: str) -> str:
        return self.rules.catalog.canonical(spelling)

    def own_handler(self, name: str) -> Handler | None:
        module, _, last = name.rpartition(".")
        of_tensors = f"tensor.{last}" if module in self.rules.catalog.tensor_functions else ""
        return self.functions.get(name) or self.functions.get(of_tensors) or self.row_handler(name)

    def row_handler(self, name: str) -> Handler | None:
        if (known := self.rules.catalog.find(name)) is None:
            return None
        keys = [(known.row.role, owner) for owner in (known.row.framework, known.name.partition(".")[0], None)]
        return partial(next(self._roles[key] for key in keys if key in self._roles), known)


library = RuledLibrary()

"""The one library that all handlers join."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING

from outlayer.analyser.engine.library import Handler, Library

if TYPE_CHECKING:
    from outlayer.rules import Rules

Lookup = Callable[["Rules", str], object]


class RuledLibrary(Library):
    """A library that also handles the names of the rules' activations, losses, metrics and datasets."""

    rules: Rules

    def __init__(self) -> None:
        super().__init__()
        self._lookups: dict[str, list[tuple[Lookup, Handler]]] = {}

    def by_rule(self, prefixes: str, lookup: Lookup) -> Callable[[Handler], Handler]:
        """Handle the names under these prefixes that `lookup` accepts, unless they have a handler of their own."""

        def register(handler: Handler) -> Handler:
            for prefix in prefixes.split():
                self._lookups.setdefault(prefix, []).append((lookup, handler))
            return handler

        return register

    def with_rules(self, rules: Rules) -> RuledLibrary:
        bound = copy.copy(self)
        bound.rules, bound._resolved = rules, {}
        return bound

    def own_handler(self, name: str) -> Handler | None:
        if name in self.functions:
            return self.functions[name]
        prefix, _, last = name.rpartition(".")
        for lookup, handler in self._lookups.get(prefix, ()):
            if lookup(self.rules, last):
                return handler
        return None


library = RuledLibrary()

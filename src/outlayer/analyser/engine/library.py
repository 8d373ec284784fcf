"""What is known of installed packages, keyed by canonical dotted name."""

from collections.abc import Callable
from typing import NamedTuple

from outlayer.analyser.engine.conditions import Origin, Value


class Resolved[Call](NamedTuple):
    name: str  # the canonical one
    handler: Callable[[Call], Value] | None
    reason: str  # why its result is unknown, if it has no handler
    origin: Origin


class Library[Call]:
    """A handler stands in for a function of a package: it takes the call, and returns what is known of the result."""

    def __init__(self) -> None:
        self.functions: dict[str, Callable[[Call], Value]] = {}
        self.methods: dict[str, Callable[[Value, Call], Value]] = {}  # for receivers of unknown type
        self.packages: frozenset[str] = frozenset()  # never looked for among the project's files
        self.conventions: dict[str, str] = {}  # what a name that is never imported stands for, as `np` does
        self.usual_stars: list[str] = []  # and where to look for it otherwise
        self.base_by_method: dict[str, str] = {}  # a class with this method and a hidden base is one of these
        self.copies: dict[tuple[str, str], str] = {}  # the classes that projects copy, by their name and one method
        self.option_sources: tuple[str, ...] = ()  # what the program's user sets
        self.displays: tuple[str, ...] = ()  # what only prints or plots
        self._resolved: dict[str, Resolved[Call]] = {}

    def function(self, prefixes: str, names: str) -> Callable[[Callable[[Call], Value]], Callable[[Call], Value]]:
        """Handle each of the names under each of the prefixes. The name `*` handles whatever else lies below."""

        def register(handler: Callable[[Call], Value]) -> Callable[[Call], Value]:
            self.functions |= {f"{prefix}.{name}": handler for prefix in prefixes.split() for name in names.split()}
            return handler

        return register

    def method(self, names: str) -> Callable[[Callable[[Value, Call], Value]], Callable[[Value, Call], Value]]:
        def register(handler: Callable[[Value, Call], Value]) -> Callable[[Value, Call], Value]:
            self.methods |= dict.fromkeys(names.split(), handler)
            return handler

        return register

    def resolve(self, spelling: str) -> Resolved[Call]:
        if spelling not in self._resolved:
            name = prefix = self.canonical(spelling)
            handler = self.own_handler(name)
            while handler is None and "." in prefix:
                prefix = prefix.rpartition(".")[0]
                handler = self.functions.get(f"{prefix}.*")
            reason = f"`{spelling.removeprefix('builtins.')}` cannot be followed"
            origin: Origin = "option" if spelling.startswith(self.option_sources) else "opaque"
            self._resolved[spelling] = Resolved(name, handler, reason, origin)
        return self._resolved[spelling]

    def knows(self, spelling: str) -> bool:
        """Whether it has a handler of its own."""
        return self.own_handler(self.resolve(spelling).name) is not None

    def canonical(self, spelling: str) -> str:
        """The one name for something that can be imported under several."""
        raise NotImplementedError

    def own_handler(self, name: str) -> Callable[[Call], Value] | None:
        raise NotImplementedError

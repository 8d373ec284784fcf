"""Knowledge of installed packages, keyed by canonical dotted name."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.values import Abstract, Origin, Unknown, Value

if TYPE_CHECKING:
    from outlayer.analyser.engine.run import Run

Handler = Callable[[Call], Value]
MethodHandler = Callable[[Value, Call], Value]


class Resolved(NamedTuple):
    name: str  # the canonical one
    handler: Handler | None
    reason: str
    origin: Origin


class Library:
    def __init__(self) -> None:
        self.functions: dict[str, Handler] = {}
        self.methods: dict[str, MethodHandler] = {}  # for receivers of unknown type
        self.packages: set[str] = set()  # never looked for among the project's files
        self.conventions: dict[str, str] = {}  # what a name that is never imported stands for
        self.usual_stars: list[str] = []  # and where to look for it otherwise
        self.base_by_method: dict[str, str] = {}  # a class with this method and a hidden base is one of these
        self.option_sources: tuple[str, ...] = ()  # what the program's user sets
        self.displays: tuple[str, ...] = ()  # what only prints or plots
        self._rewrites: list[tuple[re.Pattern[str], str]] = []
        self._resolved: dict[str, Resolved] = {}

    def function(self, prefixes: str, names: str) -> Callable[[Handler], Handler]:
        """Handle each of the names under each of the prefixes. The name `*` handles whatever else lies below."""

        def register(handler: Handler) -> Handler:
            self.functions |= {f"{prefix}.{name}": handler for prefix in prefixes.split() for name in names.split()}
            return handler

        return register

    def method(self, names: str) -> Callable[[MethodHandler], MethodHandler]:
        def register(handler: MethodHandler) -> MethodHandler:
            self.methods |= dict.fromkeys(names.split(), handler)
            return handler

        return register

    def rewrite(self, pattern: str, replacement: str) -> None:
        """Map other spellings of the start of a name to the canonical one."""
        self._rewrites.append((re.compile(pattern), replacement))

    def resolve(self, spelling: str) -> Resolved:
        if spelling not in self._resolved:
            name = spelling
            for pattern, replacement in self._rewrites:
                if found := pattern.match(name):
                    name = found.expand(replacement) + name[found.end() :]
            handler, prefix = self.own_handler(name), name
            while handler is None and "." in prefix:
                prefix = prefix.rpartition(".")[0]
                handler = self.functions.get(f"{prefix}.*")
            reason = f"`{spelling.removeprefix('builtins.')}` cannot be followed"
            origin: Origin = "option" if spelling.startswith(self.option_sources) else "opaque"
            self._resolved[spelling] = Resolved(name, handler, reason, origin)
        return self._resolved[spelling]

    def names(self, spelling: str) -> bool:
        """Whether it has a handler of its own."""
        return self.own_handler(self.resolve(spelling).name) is not None

    def own_handler(self, name: str) -> Handler | None:
        return self.functions.get(name)


class External(Unknown):
    """Something from an installed package, known by its dotted name. A run has one for each name."""

    def __init__(self, library: Library, spelling: str) -> None:
        self.spelling = spelling
        self.name, self.handler, self.reason, self.origin = library.resolve(spelling)
        self._members: dict[str, External] = {}

    def attribute(self, run: Run, name: str) -> External:
        if name not in self._members:
            self._members[name] = run.external(f"{self.spelling}.{name}")
        return self._members[name]

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        pass

    def item(self, run: Run, index: Value) -> Value:
        if self.spelling.endswith(".__dict__"):
            return run.external(f"{self.spelling.removesuffix('__dict__')}{index if isinstance(index, str) else '?'}")
        return super().item(run, index)

    def call(self, call: Call) -> Value:
        if self.handler is None:
            return call.unknown(self.reason)
        call.spelling, call.name = self.spelling, self.name.rpartition(".")[2]
        return self.handler(call)

    def invoke(self, name: str, call: Call) -> Value:
        return self.attribute(call.run, name).call(call)


def canonical(value: Value) -> str:
    """The canonical name of an external, and nothing for any other value."""
    return value.name if isinstance(value, External) else ""


class Extensible(Abstract):
    """A library object that a project's class can inherit from."""

    owner: Abstract | None = None  # the instance of that class

    @property
    def whole(self) -> Abstract:
        return self.owner or self

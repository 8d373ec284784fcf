"""Values from installed packages."""

from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.core import Abstract, Call, Run, Unknown


class External(Unknown):
    """Something from an installed package, known by its dotted name. A run has one for each name."""

    def __init__(self, run: Run, spelling: str) -> None:
        self.spelling = spelling
        self.name, self.handler, self.reason, self.origin = run.library.resolve(spelling)
        self.members: dict[str, Value] = {}  # a handler may define one, such as a flag

    def attribute(self, run: Run, name: str) -> Value:
        if name not in self.members:
            self.members[name] = external(run, f"{self.spelling}.{name}")
        return self.members[name]

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        pass

    def item(self, run: Run, index: Value) -> Value:
        if self.spelling.endswith(".__dict__"):
            return external(run, f"{self.spelling.removesuffix('__dict__')}{index if isinstance(index, str) else '?'}")
        if handler := run.library.functions.get(f"{self.name}.__getitem__"):
            return handler(Call(run, run.site, [index]))
        return super().item(run, index)

    def call(self, call: Call) -> Value:
        if self.handler is None:
            return call.unknown(self.reason)
        call.spelling, call.name = self.spelling, self.name.rpartition(".")[2]
        return self.handler(call)

    def invoke(self, name: str, call: Call) -> Value:
        return call.run.call(self.attribute(call.run, name), call)


def external(run: Run, spelling: str) -> External:
    if not isinstance(found := run.externals.get(spelling), External):
        found = run.externals[spelling] = External(run, spelling)
    return found


def canonical(value: Value) -> str:
    """The canonical name of an external, and nothing for any other value."""
    return value.name if isinstance(value, External) else ""


class Extensible(Abstract):
    """A library object that a project's class can inherit from."""

    owner: Abstract | None = None  # the instance of that class

    @property
    def whole(self) -> Abstract:
        return self.owner or self

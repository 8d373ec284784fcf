"""The values that every other kind builds on. Constants are plain Python numbers, strings and None."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from outlayer.analyser.engine.calls import Call
    from outlayer.analyser.engine.choices import Test
    from outlayer.analyser.engine.code import Site
    from outlayer.analyser.engine.run import Run

type Value = object
# Where an unknown comes from: a command-line option, a parameter of a function that nobody calls, a loop's turn, a name
# that is never defined, or anything else.
Origin = Literal["option", "parameter", "loop", "undefined", "opaque"]


class Abstract:
    """A value that is not a constant. By default, whatever is done to it gives an unknown."""

    is_model = False
    is_data = False
    is_loss = False

    def attribute(self, run: Run, name: str) -> Value:
        return Member(self, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        pass

    def item(self, run: Run, index: Value) -> Value:
        return Unknown()

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        """Returns what the variable holds afterwards, so that an immutable value can give way to an unknown."""
        return self

    def call(self, call: Call) -> Value:
        return call.unknown()

    def invoke(self, name: str, call: Call) -> Value:
        """Call a method."""
        return call.unknown()

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        """What a loop over it sees, and whether that is every turn or only a sample."""
        return [unknown("loop")], False

    def unpack(self, run: Run, count: int) -> list[Value]:
        return [self.item(run, index) for index in range(count)]

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        return NotImplemented

    def truth(self, run: Run) -> Value:
        """True, False or an unknown."""
        return True

    def merged(self, other: Value) -> Value:
        """One value that stands for both, if they differ in nothing that is worth a choice."""
        return NotImplemented

    def held(self) -> Iterable[Value]:
        """The functions and layers that calling it may call."""
        return ()

    def escape(self) -> None:
        """It was handed to code that cannot be followed."""


class Marker(Abstract):
    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


DEAD = Marker("DEAD")  # the value on a path that has raised, or that never set it
ABSENT = Marker("ABSENT")  # an argument that was not given, or an element that was not appended on this path


class Unknown(Abstract):
    """Nothing is known of it but its identity, so two tests of it agree."""

    origin: Origin = "opaque"
    reason: str | None = None
    made_at: Site | None = None  # the call that it came from
    candidates: tuple[Value, ...] = ()  # values that it is known to take, among others
    default: Value = ABSENT  # of an option
    is_element = False  # of an unknown collection, so unlike a counter it may skip any value
    parts: dict[Hashable, Value] | None = None
    tests: dict[Hashable, Test] | None = None
    pins: tuple[Test, ...] = ()  # those tests that, when they hold, give its value

    def attribute(self, run: Run, name: str) -> Value:
        return run.current(self._part(name))

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        old = self._part(name)
        assert self.parts is not None
        self.parts[name] = run.written(old, run.out_of_sight(value))

    def item(self, run: Run, index: Value) -> Value:
        return run.current(self._part(index)) if isinstance(index, str | int) else unknown(self.origin, self.reason)

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        if isinstance(index, str):
            self.set_attribute(run, index, value)
        return Unknown() if self.origin == "undefined" else self

    def call(self, call: Call) -> Value:
        return call.unknown(self.reason)

    def invoke(self, name: str, call: Call) -> Value:
        if self.parts and name in self.parts and not isinstance(call.run.current(self.parts[name]), Member):
            return call.run.call(self.parts[name], call)
        if name in ("lower", "upper", "strip"):
            return self
        if name == "get" and call.args and isinstance(call.args[0], str):
            return self.item(call.run, call.args[0])
        method = call.run.library.methods.get(name)
        return method(self, call) if method else call.unknown(self.reason)

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        element = unknown("undefined" if self.origin == "undefined" else "loop")
        element.is_element = True
        return [element], False

    def truth(self, run: Run) -> Value:
        return self

    def _part(self, key: str | int) -> Value:
        if self.parts is None:
            self.parts = {}
        if key not in self.parts:
            part = self.parts[key] = Member(self, str(key))
            part.origin, part.reason = self.origin, self.reason
        return self.parts[key]


class Member(Unknown):
    """An attribute that nothing is known of. It may turn out to be a method."""

    def __init__(self, owner: Abstract, name: str) -> None:
        self.owner = owner
        self.name = name

    def call(self, call: Call) -> Value:
        return self.owner.invoke(self.name, call)


class Offset(Unknown):
    """An unknown number plus a known one, so that `i < n - 1` can be settled on a loop's last turn."""

    def __init__(self, base: Unknown, amount: int, origin: Origin) -> None:
        self.base: Unknown = base.base if isinstance(base, Offset) else base
        self.amount: int = amount + (base.amount if isinstance(base, Offset) else 0)
        self.origin = origin
        self.made_at = base.made_at


class Prefixed(Unknown):
    """A dotted name of which only the last part is unknown."""

    def __init__(self, prefix: str, rest: Unknown) -> None:
        self.prefix = prefix
        self.rest = rest


def unknown(origin: Origin = "opaque", reason: str | None = None) -> Unknown:
    value = Unknown()
    value.origin, value.reason = origin, reason
    return value


def last_index(length: Value) -> Unknown:
    """The index of a loop's sampled turn. That is its last, since the last turn's output is what flows on."""
    return Offset(length, -1, "loop") if isinstance(length, Unknown) else unknown("loop")


def is_constant(value: Value) -> bool:
    return not isinstance(value, Abstract)


def as_int(value: Value) -> int | None:
    return value if type(value) is int else None


def as_number(value: Value) -> float | None:
    return value if type(value) is int or type(value) is float else None

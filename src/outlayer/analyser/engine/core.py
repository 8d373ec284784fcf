"""The three types that refer to each other: a value, a call, and the run in which both occur."""

import ast
import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, Protocol

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.conditions import Condition, Conditions, Origin, Symbol, Symbolic, Value
from outlayer.analyser.engine.library import Library
from outlayer.analyser.engine.picks import Picks
from outlayer.analyser.engine.scopes import Globals, Scope
from outlayer.records import Span
from outlayer.workspace.code import Code, Site

type Ending = Literal["continue", "break", "return", "raise"] | None  # how a block was left early
type Handler = Callable[[Call], Value]


class Abstract(Symbolic):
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
PENDING = Marker("PENDING")  # a function's result on the paths that have not returned yet


class Unknown(Abstract, Symbol):
    """A value of which nothing is known. Its attributes and items are unknown too, but keep their identity."""

    reason: str | None = None
    made_at: Site | None = None  # the call that it came from
    candidates: tuple[Value, ...] = ()  # values that it is known to take, among others
    flag = ""  # of an option: how a user writes it
    help = ""  # which often lists the values that matter most
    is_element = False  # of an unknown collection, so unlike a counter it may skip any value
    parts: dict[Hashable, Value] | None = None
    cut_from: tuple[Unknown, Value] | None = None  # what it is a subscript of, and the index
    is_overwritten = False  # in part, by anything but a negative number
    came_from: tuple[Unknown, Hashable] | None = None  # the unknown that was called, and the form of the call
    results: Mapping[Hashable, Value] = MappingProxyType({})  # what calls of such a form have since been seen to give

    def attribute(self, run: Run, name: str) -> Value:
        return run.current(self._part(name))

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        old = self._part(name)
        assert self.parts is not None
        self.parts[name] = run.written(old, run.as_hidden(value))

    def item(self, run: Run, index: Value) -> Value:
        if isinstance(index, str | int):
            return run.current(self._part(index))
        part = unknown(self.origin, self.reason)
        part.cut_from = self, index
        return part

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        if isinstance(index, str):
            self.set_attribute(run, index, value)
        elif (as_number(value) or 0) >= 0:
            self.is_overwritten = True
        return Unknown() if self.origin == "undefined" else self

    def call(self, call: Call) -> Value:
        form = (*(getattr(value, "layer", None) for value in call.args), *call.keywords)
        result = call.unknown(self.reason)
        result.came_from = self, form
        return call.run.current(self.results.get(form, result))

    def invoke(self, name: str, call: Call) -> Value:
        if self.parts and name in self.parts and not isinstance(call.run.current(self.parts[name]), Member):
            return call.run.call(self.parts[name], call)
        if self.fixed is not None:
            return call.run.call(self.fixed, call, name)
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

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        if type(other) is float and 0 < other < 1 and self.origin != "option" and operator in run.library.methods:
            return run.library.methods[operator](self, Call(run, run.site, [other]))
        return NotImplemented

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


class Raised(Unknown):
    """What a function gives that is sure to raise, as one does that misses a file which its user has to supply."""


class Text(Unknown):
    """A string of which some pieces are known."""

    def __init__(self, pieces: list[str | Unknown]) -> None:
        self.pieces = pieces

    @property
    def gaps(self) -> list[Unknown]:
        return [piece for piece in self.pieces if isinstance(piece, Unknown)]


def concatenate(*parts: Value) -> str | Unknown:
    pieces: list[str | Unknown] = []
    for part in (piece for each in parts for piece in (each.pieces if type(each) is Text else [each])):
        if isinstance(part, Unknown) and part.fixed is None:
            pieces.append(part)
        elif isinstance(part, Unknown | str | int | float | None):
            text = str(part.fixed if isinstance(part, Unknown) else part)
            pieces.append(f"{pieces.pop()}{text}" if pieces and isinstance(pieces[-1], str) else text)
        else:
            pieces.append(Unknown())
    pieces = [piece for piece in pieces if piece != ""] or [""]
    if len(pieces) > limits.UNROLLED or any(isinstance(piece, str) and len(piece) > limits.ITEMS for piece in pieces):
        return Unknown()
    return pieces[0] if len(pieces) == 1 else Text(pieces)


class Wrapper(Abstract):
    """What a library's decorator puts in the place of a function."""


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


class Call:
    """A call's arguments, as handlers read them."""

    __slots__ = ("args", "keywords", "name", "open", "run", "site", "spelling")

    def __init__(
        self, run: Run, site: Site, args: list[Value], keywords: dict[str, Value] | None = None, open: bool = False
    ) -> None:
        self.run = run
        self.site = site
        self.args = args
        self.keywords = keywords or {}
        self.open = open  # an unresolved * or ** may supply further arguments
        self.name = ""  # the last part of a library callee's name
        self.spelling = ""  # its whole name, as the code imports it

    def raw(self, position: int | None, *names: str, default: Value = ABSENT) -> Value:
        """An argument by position or keyword. It may be a choice."""
        if position is not None and position < len(self.args):
            return self.args[position]
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return Unknown() if self.open else default

    def arg(self, position: int | None, *names: str, default: Value = ABSENT) -> Value:
        """An argument, one alternative at a time."""
        return self.run.definite(self.raw(position, *names, default=default))

    def setting(self, position: int | None, *names: str, default: Value = ABSENT) -> Value:
        return self.run.setting(self.raw(position, *names, default=default))

    def site_of(self, position: int | None, *names: str) -> Site:
        """Where an argument is written, or else the call."""
        code, node = self.site
        if isinstance(node, ast.Call):
            for keyword in node.keywords:
                if keyword.arg in names:
                    return code, keyword.value
            if position is not None and position < len(node.args) == len(self.args):
                return code, node.args[position]
        return self.site

    def with_args(self, *args: Value, **keywords: Value) -> Call:
        """Another call from the same place."""
        return Call(self.run, self.site, list(args), keywords)

    def with_receiver(self, receiver: Value) -> Call:
        """A method call, as the call of a function."""
        call = Call(self.run, self.site, [receiver, *self.args], self.keywords, self.open)
        call.name = self.name
        return call

    def unknown(self, reason: str | None = None) -> Unknown:
        """The result of a call that cannot be followed."""
        for value in (*self.args, *self.keywords.values()) if self.keywords else self.args:
            if isinstance(value, Abstract):
                value.escape()
        result = Unknown()
        result.made_at = self.site
        if reason:
            result.reason = reason
        return result


class Files(Protocol):
    def find(self, name: str, importer: str, level: int) -> str | None:
        """The project file or folder that an import statement in `importer` names."""

    def modules_in(self, package: str, importer: str) -> list[str]: ...

    def add_root(self, folder: str) -> None:
        """Also look for imports in this folder, which is relative to any of the usual roots."""

    def code(self, path: str) -> list[Code]: ...

    def changes_roots(self, path: str) -> bool:
        """Whether it is a short module that is imported for what it adds to `sys.path`."""

    def registering(self, name: str) -> list[str]:
        """The files that put a class or a function into a registry by this name, with a decorator."""

    def registers(self, path: str, names: set[str]) -> bool:
        """Whether importing it may add to a registry, through one of these names."""


class Frame:
    """A call of one of the project's functions that has not returned yet."""

    def __init__(self, node: ast.stmt | ast.expr, owner: Value, call: Call, receiver: Value) -> None:
        self.node = node
        self.owner = owner  # the class that defines it
        self.call = call
        self.caller = call.run.scope
        self.receiver = receiver
        self.entered = call.run.conditions
        self.key: Hashable = None
        self.is_about_model: bool | None = None  # once that has been asked
        self.depth = 0  # of the models that are being applied
        self.steps, self.credit = call.run.steps, call.run.credit  # at its start
        self.pairing_count = call.run.pairing_count
        self.inner_steps = self.inner_credit = 0  # of the functions that it has called
        self.result: Value = PENDING
        self.yielded: Value = ABSENT  # a sample
        self.yields: Value = None  # the list of them all

    @property
    def is_initialiser(self) -> bool:
        return getattr(self.node, "name", "") == "__init__"

    def own_steps(self, run: Run) -> int:
        return run.steps - self.steps - self.inner_steps

    def own_credit(self, run: Run) -> int:
        return run.credit - self.credit - self.inner_credit


class Run(ABC):
    """One program's analysis: its state, and what values and handlers may ask of it.

    Nothing is copied at a branch. Both sides run, each under its conditions, and a write leaves a choice between the
    old value and the new.
    """

    code: Code
    scope: Scope
    site: Site  # of the operation in hand
    thorough = False  # whether it also runs the code that cannot lead to a loss

    def __init__(self, library: Library[Call], files: Files) -> None:
        self.library = library
        self.files = files
        self.conditions: Conditions = {}
        self.raised_under: dict[Condition, list[Conditions]] = defaultdict(list)  # by the last of the conditions
        self.frames: list[Frame] = []
        self.steps = 0
        self.credit = 0  # steps that handlers give back for work that leads towards a loss
        self.idle_limit = math.inf
        self.importing = 0
        self.is_spawned = False  # whether this is the code of a worker process
        self.step_limit = limits.STEPS_PER_ENTRY
        self.sampled_loops: tuple[object, ...] = ()  # the enclosing loops, of which only one turn is run
        self.modules: dict[str, Globals] = {}
        self.externals: dict[str, Value] = {}
        self.objects: list[Value] = []  # the project's functions, classes and instances, as they are made
        self.distrust_rebound = False
        self.picks = Picks()
        self.options: list[Unknown] = []
        self.handed_on: set[tuple[Site, Site]] = set()  # a function, and a layer whose output it has returned
        self.heads: set[Span] = set()  # the layers whose output has reached a loss
        self.costly_parts: list[tuple[Hashable, Value]] = []  # of the model in hand, each with what it gave
        self.hidden_parts: dict[Hashable, Value] = {}
        self.progress_at = 0  # the step at which something new was last found
        self.review_at = 0  # the step at which to ask again whether the work is worth it
        self.repeats: dict[Hashable, tuple[int, int]] = {}  # how often a like call was made, and at what cost

    @property
    def exhausted(self) -> bool:
        return self.steps > self.step_limit

    def give_up(self) -> None:
        """Code was skipped, so from here on the variables cannot be trusted."""
        self.steps = max(self.steps, limits.STEPS_PER_FILE + 1)

    @property
    @abstractmethod
    def is_reachable(self) -> bool:
        """Whether the conditions can all hold, without the program having raised an exception before."""

    @property
    @abstractmethod
    def pairing_count(self) -> int: ...

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def execute(self, body: list[ast.stmt]) -> Ending: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    @abstractmethod
    def may_use_output(self, node: ast.expr) -> bool:
        """Whether an expression whose value is not needed, such as what is printed, is still worth evaluating."""

    @abstractmethod
    def may_be_output(self, tensor: Value) -> bool:
        """Whether it has been through what a model's output goes through, such as a sigmoid or a part of a loss."""

    @abstractmethod
    def note_progress(self) -> None:
        """Renew the budget if something new has been found."""

    @abstractmethod
    def is_needed(self, frame: Frame) -> bool:
        """Whether a function has to run to its end, however long it takes."""

    @abstractmethod
    def observe(self, operator: str, *operands: Value) -> None:
        """Be told of an operation other than a call."""

    @abstractmethod
    def current(self, value: Value) -> Value:
        """A stored value, without the alternatives that the conditions rule out."""

    @abstractmethod
    def written(self, old: Value, new: Value, created_under: Conditions | None = None) -> Value:
        """What a place holds once `new` is written to it: `new` where the conditions hold, and `old` elsewhere."""

    @abstractmethod
    def as_hidden(self, value: Value) -> Value:
        """A value as an unknown object holds it. Any method of that object may change data in place."""

    @abstractmethod
    def definite(self, value: Value) -> Value:
        """One alternative of a value. If there are several, the enclosing `explore` runs again for each."""

    @abstractmethod
    def setting(self, value: Value) -> Value:
        """Like `definite`, but an option is also tried at each of the values that it is known to take."""

    @abstractmethod
    def fix(self, option: Unknown, values: Sequence[str]) -> str | None:
        """Give an option one of these values for the rest of the run. The others get runs of their own.

        None if the branch in hand is only for some of them.
        """

    @abstractmethod
    def explore[*Arguments](self, action: Callable[[*Arguments], Value], *arguments: *Arguments) -> Value:
        """The result of an action, over every alternative of the values that it asks for."""

    @abstractmethod
    def fork(self, condition: Condition, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value: ...

    @abstractmethod
    def truth(self, value: Value) -> Value:
        """True, False, or a choice between them."""

    @abstractmethod
    def condition(self, value: Value) -> bool | tuple[Condition, bool]:
        """A test's outcome, or else the condition that it turns on and the outcome that makes it true."""

    @abstractmethod
    def call(self, callee: Value, call: Call, method: str | None = None) -> Value:
        """Call a value, or one of its methods, over every alternative as `explore` does."""

    @abstractmethod
    def attribute(self, value: Value, name: str) -> Value: ...

    @abstractmethod
    def item(self, value: Value, index: Value) -> Value: ...

    @abstractmethod
    def elements(self, value: Value) -> tuple[list[Value], bool]: ...

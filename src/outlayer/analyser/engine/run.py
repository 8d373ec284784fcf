"""The state of one file's analysis, and the operations that respect its branches."""

import ast
import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Literal, Protocol

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.choices import (
    Choice,
    Compound,
    Condition,
    Path,
    Split,
    choose,
    decide,
    map_leaves,
    overwrite,
    restrict,
    test,
)
from outlayer.analyser.engine.code import Code, Site
from outlayer.analyser.engine.feasibility import is_feasible
from outlayer.analyser.engine.library import External, Library
from outlayer.analyser.engine.values import ABSENT, DEAD, Abstract, Marker, Unknown, Value

if TYPE_CHECKING:
    from outlayer.analyser.engine.modules import Module
    from outlayer.analyser.engine.objects import Class, Function, Instance

PENDING = Marker("PENDING")  # a function's result on the paths that have not returned yet
_NO_CONDITIONS: Path = {}
Ending = Literal["continue", "break", "return", "raise"] | None  # how a block was left early


class Files(Protocol):
    def find(self, name: str, importer: str, level: int) -> str | None:
        """The project file or folder that an import statement in `importer` names."""

    def modules_in(self, package: str, importer: str) -> list[str]: ...

    def add_root(self, folder: str) -> None:
        """Also look for imports in this folder, which is relative to any of the usual roots."""

    def code(self, path: str) -> list[Code]: ...

    def registers(self, path: str) -> bool:
        """Whether importing it may add to a registry."""


class Scope:
    __slots__ = ("born", "module", "names", "outer_names", "parent")

    def __init__(self, module: Module, parent: Scope | None, born: Path) -> None:
        self.names: dict[str, Value] = {}
        self.module = module
        self.parent = parent
        self.born = born  # conditions that already held when it was made do not guard writes to it
        self.outer_names: dict[str, Scope] | None = None  # from `global` and `nonlocal`


class Frame:
    __slots__ = ("call", "caller", "entered", "function", "receiver", "result", "yielded")

    def __init__(self, function: Function, call: Call, receiver: Value, entered: Path) -> None:
        self.function = function
        self.call = call
        self.caller = call.run.scope
        self.receiver = receiver
        self.entered = entered
        self.result: Value = PENDING
        self.yielded: Value = ABSENT


class Run:
    code: Code
    scope: Scope
    site: Site  # of the operation in hand
    thorough = False  # whether it also runs the code that cannot lead to a loss

    def __init__(self, library: Library, files: Files) -> None:
        self.library = library
        self.files = files
        self.path = _NO_CONDITIONS
        self.stopped: dict[Condition, list[Path]] = defaultdict(list)  # where it raised, by the last condition
        self.frames: list[Frame] = []
        self.steps = 0
        self.earned = 0  # steps that libraries grant for work that leads somewhere
        self.idle_limit = math.inf
        self.importing = 0
        self.step_limit = limits.STEPS_PER_ENTRY
        self.sampled_loops: tuple[object, ...] = ()  # the enclosing loops, of which only one turn is run
        self.modules: dict[str, Module] = {}
        self.instances: list[Instance] = []
        self.definitions: list[Function | Class] = []
        self.distrust_rebound = False
        self._externals: dict[str, External] = {}
        self._compounds: dict[Hashable, Compound] = {}

    def evaluate(self, node: ast.expr) -> Value:
        raise NotImplementedError

    def execute(self, body: list[ast.stmt]) -> Ending:
        raise NotImplementedError

    def assign(self, target: ast.expr, value: Value) -> None:
        raise NotImplementedError

    def may_use_output(self, node: ast.expr) -> bool:
        """Whether an expression whose value is not needed, such as what is printed, is still worth evaluating."""
        raise NotImplementedError

    def observe(self, operator: str, *operands: Value) -> None:
        """Be told of an operation other than a call."""

    def fill_registries(self) -> None:
        """Run the imported modules that were put off, if they may register something."""
        tried: set[str] = set()
        while not self.importing and (waiting := [path for path in self.modules if path not in tried]):
            tried.update(waiting)
            for path in waiting:
                if not self.modules[path].started and self.files.registers(path):
                    self.modules[path].load(self)

    def dismantle(self) -> None:
        """Break the cycles that hold on to syntax trees, which are costly for the collector to walk."""
        for part in (*self.definitions, *self.instances, *self.modules.values(), self):
            vars(part).clear()

    @property
    def exhausted(self) -> bool:
        return self.steps > self.step_limit

    @property
    def is_reachable(self) -> bool:
        stopped = (path for condition in self.path for path in self.stopped.get(condition, ()))
        return is_feasible(self.path) and not any(path.items() <= self.path.items() for path in stopped)

    def give_up(self) -> None:
        """Code was skipped, so from here on the variables cannot be trusted."""
        self.steps = max(self.steps, limits.STEPS_PER_FILE + 1)

    def external(self, spelling: str) -> External:
        if spelling not in self._externals:
            self._externals[spelling] = External(self.library, spelling)
        return self._externals[spelling]

    def current(self, value: Value) -> Value:
        """A stored value as it is on this path."""
        if type(value) is not Choice or not self.path:
            return value
        if value.restricted is None or value.restricted[0] is not self.path:
            value.restricted = self.path, restrict(value, self.path)
        return value.restricted[1]

    def written(self, old: Value, new: Value, born: Path = _NO_CONDITIONS) -> Value:
        """What a place holds once `new` is written to it on this path."""
        path = self.path
        if path is born or not path or self.steps > limits.STEPS_PER_FILE:
            return new
        return overwrite(old, new, [literal for literal in path.items() if literal[0] not in born])

    def out_of_sight(self, value: Value) -> Value:
        """A value as an unknown object holds it. Any method of that may change data in place."""
        return map_leaves(value, lambda leaf: Unknown() if isinstance(leaf, Abstract) and leaf.is_data else leaf)

    def replace_everywhere(self, old: Value, new: Value) -> None:
        """Show a change in place to an immutable value, in the variables of this call and of its callers."""
        for scope in (self.scope, *(frame.caller for frame in self.frames)):
            for name in [name for name, held in scope.names.items() if held is old]:
                scope.names[name] = self.written(old, new, scope.born)

    def definite(self, value: Value) -> Value:
        """One alternative of a value. If there are several, the enclosing `explore` runs again for each."""
        while type(value) is Choice:
            outcome = decide(value.condition, self.path)
            if outcome is None:
                raise Split(value.condition)
            value = value.then if outcome else value.otherwise
        if value is DEAD:
            raise Split(None)
        return value

    def setting(self, value: Value) -> Value:
        """Like `definite`, but an option is also tried at each of the values that it is known to take."""
        value = self.definite(value)
        for candidate in value.candidates if isinstance(value, Unknown) else ():
            assert isinstance(value, Unknown)
            if self.definite(Choice(test(value, "==", candidate), True, False)):
                return candidate
        return value

    def explore[*Arguments](self, action: Callable[[*Arguments], Value], *arguments: *Arguments) -> Value:
        """The result of an action, over every alternative of the values that it asks for."""
        try:
            return action(*arguments)
        except Split as split:
            condition = split.condition
        return self._each_way(condition, partial(self.explore, action, *arguments))

    def _each_way(self, condition: Condition | None, again: Callable[[], Value]) -> Value:
        if condition is None:
            return DEAD
        if self.exhausted:
            return Unknown()
        self.steps += 10
        return self.fork(condition, again, again)

    def fork(self, condition: Condition, then: Callable[[], Value], otherwise: Callable[[], Value]) -> Value:
        path = self.path
        try:
            self.path = condition.assume(path, True)
            first = then()
            self.path = condition.assume(path, False)
            return choose(condition, first, otherwise())
        finally:
            self.path = path

    def truth(self, value: Value) -> Value:
        """True, False, or a choice between them."""
        if type(value) is bool:
            return value
        return self.current(map_leaves(value, self._leaf_truth))

    def condition(self, value: Value) -> bool | tuple[Condition, bool]:
        """A test's outcome, or else the condition that it turns on and the outcome that makes it true."""
        tree = self.truth(value)
        if not isinstance(tree, Choice):
            return bool(tree)
        if tree.size == 2:
            return tree.condition, bool(tree.then)
        key = _structure(tree)
        if key not in self._compounds:
            self._compounds[key] = Compound(tree)
        outcome = self.path.get(self._compounds[key])
        return (self._compounds[key], True) if outcome is None else outcome

    def call(self, callee: Value, call: Call, method: str | None = None) -> Value:
        """Call a value, or one of its methods, over every alternative as `explore` does."""
        try:
            target = self.definite(callee) if type(callee) is Choice or callee is DEAD else callee
            if method is None:
                if target is ABSENT:
                    return call.raw(0)  # a layer that was never appended leaves its input as it is
                return target.call(call) if isinstance(target, Abstract) else DEAD
            call.name = method
            if isinstance(target, Abstract):
                return target.invoke(method, call)
            return DEAD if target is None else self.library.functions["str.*"](call.with_receiver(target))
        except Split as split:
            condition = split.condition
        return self._each_way(condition, partial(self.call, callee, call, method))

    def attribute(self, value: Value, name: str) -> Value:
        if type(value) is Choice:
            return self.explore(self._attribute_of_one, value, name)
        if value is None or value is DEAD:
            return DEAD
        return value.attribute(self, name) if isinstance(value, Abstract) else Unknown()

    def _attribute_of_one(self, value: Value, name: str) -> Value:
        return self.attribute(self.definite(value), name)

    def item(self, value: Value, index: Value) -> Value:
        return self.explore(self._item, value, index)

    def _item(self, value: Value, index: Value) -> Value:
        container = self.definite(value)
        if isinstance(container, Abstract):
            return container.item(self, index)
        return DEAD if container is None else Unknown()

    def elements(self, value: Value) -> tuple[list[Value], bool]:
        value = self.definite(value)
        return value.elements(self) if isinstance(value, Abstract) else Unknown().elements(self)

    def _leaf_truth(self, value: Value) -> Value:
        if isinstance(value, Abstract):
            value = value.truth(self)
        return Choice(test(value, "truth"), True, False) if isinstance(value, Unknown) else bool(value)


def _structure(tree: Value) -> Hashable:
    return (tree.condition, _structure(tree.then), _structure(tree.otherwise)) if isinstance(tree, Choice) else tree

"""Lists, tuples and dicts."""

import copy
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.choices import Choice, choose, is_model, leaves, map_leaves, replaced
from outlayer.analyser.engine.conditions import Value, test
from outlayer.analyser.engine.core import (
    ABSENT,
    DEAD,
    Abstract,
    Call,
    Raised,
    Run,
    Unknown,
    as_int,
    is_constant,
    unknown,
)
from outlayer.analyser.engine.externals import Extensible
from outlayer.analyser.engine.modules import UNKNOWN_NAME, Module, defined_names, fill_registries, load_registering


@dataclass(frozen=True)
class Slice(Abstract):
    start: Value
    stop: Value
    step: Value

    @property
    def is_whole(self) -> bool:
        return self.start is None and self.stop is None and self.step is None


class List(Abstract):
    """A list or a tuple. An element appended under a condition is ABSENT on the other paths."""

    known_start = 0  # how many elements of an inexact tuple are sure to come first, as in `(logits,) + rest`

    def __init__(self, run: Run, values: Iterable[Value] = (), exact: bool = True, is_tuple: bool = False) -> None:
        self.values = list(values)
        self.exact = exact  # False if a loop made more elements than are here
        self.is_tuple = is_tuple
        self.names: tuple[str, ...] = ()  # of a named tuple
        self.created_under = run.conditions
        self.loops = run.sampled_loops

    def present(self, run: Run) -> list[Value]:
        """The elements, for one alternative at a time of those that may be absent."""
        values = (run.definite(value) if _may_be_absent(run, value) else value for value in self.values)
        return [run.current(value) for value in values if value is not ABSENT]

    def append(self, run: Run, value: Value) -> None:
        if len(self.values) >= limits.ITEMS:
            self.forget()
        self.values.append(run.written(ABSENT, value, self.created_under))
        self.exact &= all(loop in self.loops for loop in run.sampled_loops)

    def extend(self, run: Run, other: Value) -> None:
        values, exact = run.elements(other)
        for value in values:
            self.append(run, value)
        self.exact &= exact

    def forget(self) -> None:
        self.values, self.exact = [Unknown()], False

    def length(self, run: Run) -> Value:
        if self.exact and not any(_may_be_absent(run, value) for value in self.values):
            return len(self.values)
        return self._unknown_lengths.setdefault(len(self.values), Unknown())

    @cached_property
    def _unknown_lengths(self) -> dict[int, Unknown]:
        """One for each state of the list, so that two calls of `len` agree."""
        return {}

    def attribute(self, run: Run, name: str) -> Value:
        return self.item(run, name) if name in self.names else super().attribute(run, name)

    def item(self, run: Run, index: Value) -> Value:
        index = run.definite(index)
        if isinstance(index, Slice):
            return self._slice(run, index)
        position = self._position(run, self.names.index(index) if index in self.names else index)
        if position is not None:
            return run.current(self.values[position])
        if isinstance(index, Unknown) and 0 < len(self.values) <= limits.MODELS and all(map(is_model, self.values)):
            return self._any_element(run, index)
        if not self.exact and len(self.values) == 1 and getattr(index, "origin", None) == "loop":
            return map_leaves(
                run.current(self.values[0]), lambda leaf: Unknown() if is_constant(leaf) else _there(leaf)
            )
        alike = self.values and all(type(value) is type(self.values[0]) for value in self.values)
        return run.current(self.values[0]) if alike and len(set(self.values)) == 1 and self.exact else Unknown()

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        position = self._position(run, run.definite(index))
        if position is None:
            self.forget()
        else:
            self.values[position] = run.written(self.values[position], value, self.created_under)
        return self

    def invoke(self, name: str, call: Call) -> Value:
        run = call.run
        if name in ("append", "add"):
            self.append(run, call.raw(0))
        elif name == "extend":
            self.extend(run, call.raw(0))
        elif name == "insert" and call.arg(0) == 0:
            self.values.insert(0, run.written(ABSENT, call.raw(1), self.created_under))
        elif name == "pop" and (position := self._position(run, call.arg(0, default=-1))) is not None:
            taken = self.values[position]
            self.values[position] = run.written(taken, ABSENT, self.created_under)
            return run.current(taken)
        elif name == "index" and self.exact and all(map(is_constant, self.values)) and call.arg(0) in self.values:
            return self.values.index(call.arg(0))
        elif name == "copy":
            return List(run, self.values, self.exact)
        elif name == "reverse" and self.exact and run.conditions is self.created_under:
            self.values.reverse()
        elif name == "_asdict":
            return Dict(run, dict(zip(self.names, self.values, strict=False)))
        elif name in ("insert", "pop", "remove", "reverse", "sort", "clear"):
            self.forget()
        return None if name in ("append", "extend", "insert") else Unknown()

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        return [value for value in map(run.current, self.values) if value is not ABSENT], self.exact

    def unpack(self, run: Run, count: int) -> list[Value]:
        values = self.present(run)
        if len(values) == count and self.exact:
            return values
        # On a path where the lengths differ, the program would have stopped.
        return [DEAD if self.exact and run.conditions else Unknown() for _ in range(count)]

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        if operator == "+=" and not self.is_tuple:
            self.extend(run, other)
            return self
        if operator in ("+", "+=") and isinstance(other, List | Unknown):
            (ours, exact), (theirs, also_exact) = self.elements(run), other.elements(run)
            values = theirs + ours if reflected else ours + theirs
            if len(values) <= limits.ITEMS:
                both = List(run, values, exact and also_exact, self.is_tuple)
                if self.is_tuple and not reflected:
                    both.known_start = len(ours) + getattr(other, "known_start", 0) if exact else self.known_start
                return both
        if operator == "*":
            times = as_int(other)
            exact = times is not None and times * len(self.values) <= limits.UNROLLED
            return List(run, self.values * (times if exact and times is not None else 1), self.exact and exact)
        return NotImplemented

    def truth(self, run: Run) -> Value:
        length = self.length(run)
        return length if isinstance(length, Unknown) else bool(length)

    def _any_element(self, run: Run, index: Unknown) -> Value:
        found = self.values[-1]
        for position, value in enumerate(self.values[:-1]):
            found = Choice(test(index, "==", position), value, found)
        return run.current(found)

    def _position(self, run: Run, index: Value) -> int | None:
        """Where an element is stored. Of a sampled list, only the ends are known."""
        remaining = as_int(index)
        if remaining is None or (not self.exact and not -1 <= remaining < (self.known_start or 1)):
            return None
        order = range(len(self.values)) if remaining >= 0 else range(len(self.values) - 1, -1, -1)
        remaining = remaining if remaining >= 0 else -remaining - 1
        for position in order:
            value = self.values[position]
            if (run.definite(value) if _may_be_absent(run, value) else value) is not ABSENT:
                if remaining == 0:
                    return position
                remaining -= 1
        return None

    def _slice(self, run: Run, cut: Slice) -> Value:
        start, stop, step = (run.definite(part) for part in (cut.start, cut.stop, cut.step))
        if not self.exact and len(self.values) == 1 and start is None and stop is None:
            return List(run, self.values, False, self.is_tuple)
        numeric = all(part is None or type(part) is int for part in (start, stop, step)) and step != 0
        if numeric and type(stop) is int and 0 <= (as_int(start) or 0) <= stop <= self.known_start and step is None:
            return List(run, self.values[as_int(start) : stop], is_tuple=self.is_tuple)
        if not numeric or not (self.exact or (stop in (None, -1) and start is None and step is None)):
            return Unknown()
        return List(run, self.present(run)[as_int(start) : as_int(stop) : as_int(step)], self.exact, self.is_tuple)


def _there(value: Value) -> Value:
    return DEAD if value is ABSENT else value


def _may_be_absent(run: Run, value: Value) -> bool:
    return value is ABSENT or (type(value) is Choice and any(leaf is ABSENT for _, leaf in leaves(value, {})))


class Dict(Extensible):
    """A dict with constant keys. Its entries are attributes too, as in the many dicts that allow that."""

    is_config = False  # it was read from a file
    factory: Value = None  # of a defaultdict

    def __init__(self, run: Run, entries: Mapping[Any, Value] | None = None, open: bool = False) -> None:
        self.entries: dict[Hashable, Value] = dict(entries or {})
        self.open = open  # it may have further keys
        self.created_under = run.conditions
        self.imported = run.importing > 0 and "regist" in run.code.lowered  # so it may be a registry
        self.home = run.frames[0].call.site[0] if run.frames and self.imported else run.code

    def get(self, run: Run, key: Value, default: Value) -> Value:
        self._complete(run, key)
        key = self._picked(run, key)
        if isinstance(key, Unknown):
            found: Value = Unknown() if self.open else default
            if self.open and all(isinstance(value, Unknown) for value in self.entries.values()):
                return found
            if [getattr(name, "origin", None) for name in (key, *self.entries)] == ["loop", "loop"]:  # one for all
                return replaced(run.current(*self.entries.values()), ABSENT, default)
            if self._is_too_wide(run, key):
                return unknown(reason=UNKNOWN_NAME)
            for name, value in reversed(list(self.entries.items())[: limits.ALTERNATIVES - 1]):
                found = choose(test(key, "==", name), value, found)
        elif not is_constant(key):
            return Unknown()
        elif key not in self.entries and self.open:
            found = self.entries[key] = Unknown()
        else:
            found = self.entries.get(key, ABSENT)
        return map_leaves(run.current(found), lambda leaf: default if leaf is ABSENT else leaf)

    def has(self, run: Run, key: Value) -> Value:
        self._complete(run, key)
        if key not in self.entries or (self.open and type(self.entries[key]) is Unknown):
            return Unknown() if self.open else False
        return map_leaves(run.current(self.entries[key]), lambda leaf: leaf is not ABSENT)

    def _picked(self, run: Run, key: Value) -> Value:
        """An option that picks a section of a config, or one of many models, has one value in each run."""
        if not isinstance(key, Unknown) or key.origin != "option":
            return key
        names = [name for name in self.entries if isinstance(name, str)]
        if self.is_config:
            names = [name for name in names if name in key.candidates] or names
        elif len(names) <= limits.FORKED_NAMES or not any(map(_may_build, self.entries.values())):
            return key
        if not self.is_config and len({id(self.entries[name]) for name in names}) <= limits.FORKED_NAMES // 2:
            return key
        has_default = all(not default or default in names for default in key.defaults)
        return (run.fix(key, names) if has_default else None) or key

    def _is_too_wide(self, run: Run, key: Unknown) -> bool:
        """Whether a hidden name picks one of many datasets, or a model's part among all the project's classes."""
        classes: list[Any] = [value for value in self.entries.values() if hasattr(value, "lineage")]
        if len(classes) <= limits.FORKED_NAMES or key.origin == "option":
            return False
        is_in_model = any(frame.is_initialiser and is_model(frame.receiver) for frame in run.frames)
        return is_in_model or all(cls.find("__getitem__") is not ABSENT for cls in classes)

    def _complete(self, run: Run, key: Value) -> None:
        """A dict that an import made may be a registry, which further imports fill."""
        if self.imported and not run.importing and not (is_constant(key) and key in self.entries):
            if isinstance(key, str):
                load_registering(run, key)
            if not (isinstance(key, str) and key in self.entries):
                self.imported = False
                fill_registries(run, defined_names(self.home))

    def update(self, run: Run, other: Value) -> None:
        if table := as_dict(other):
            if table.open:
                self.overwrite(run)
            self.is_config |= table.is_config
            for key, value in list(table.entries.items()):
                self.merge(run, key, value)
        elif isinstance(other, List) and other.exact and all(isinstance(pair, List) for pair in other.values):
            for pair in other.values:
                self.set_item(run, run.item(pair, 0), run.item(pair, 1))
        elif isinstance(other, Raised) and self.is_config:
            self.open = True
        elif other is not ABSENT and other is not None:
            self.overwrite(run)

    def merge(self, run: Run, key: Value, value: Value) -> None:
        """Take over another dict's entry, on the paths where that has it."""
        old = self.entries.get(key, ABSENT)
        self.set_item(run, key, map_leaves(value, lambda leaf: old if leaf is ABSENT else leaf))

    def overwrite(self, run: Run) -> None:
        """Like `forget`, but a config keeps its values on the paths that do not come here."""
        if not self.is_config:
            self.forget()
            return
        for key, value in self.entries.items():
            if is_constant(value):
                self.entries[key] = run.written(value, Unknown(), self.created_under)
        self.open = True

    def forget(self) -> None:
        """Unknown settings may have replaced the constants."""
        self.entries |= {key: Unknown() for key, value in self.entries.items() if is_constant(value)}
        self.open = True

    def attribute(self, run: Run, name: str) -> Value:
        if name == "__dict__":
            return self
        is_there = name in self.entries or (self.open and name not in _METHODS)
        return self.get(run, name, Unknown()) if is_there else super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name != "__dict__":
            self.set_item(run, name, value)

    def item(self, run: Run, index: Value) -> Value:
        key = run.definite(index)
        self._complete(run, key)
        if self.factory is not None and is_constant(key) and key not in self.entries:
            self.entries[key] = run.call(self.factory, Call(run, run.site, []))
        is_sure = key in self.entries or (isinstance(key, Unknown) and self.entries and self.factory is None)
        return self.get(run, key, DEAD if is_sure else Unknown())

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        key = run.definite(index)
        if not is_constant(key) or len(self.entries) >= limits.ITEMS:
            self.overwrite(run)
            # It may have replaced any entry of its own kind, as in `outputs[key] = outputs[key].sigmoid()`.
            kinds = {type(leaf) for _, leaf in leaves(value, run.conditions)}
            self.entries |= {
                name: Unknown() for name, old in self.entries.items() if is_constant(name) and type(old) in kinds
            }
            key = key if isinstance(key, Unknown) else Unknown()
        self.entries[key] = run.written(self.entries.get(key, ABSENT), value, self.created_under)
        return self

    def invoke(self, name: str, call: Call) -> Value:
        run = call.run
        match name:
            case "get" | "pop" | "setdefault":
                key = call.arg(0)
                found = self.get(run, key, call.raw(1, "default", default=None))
                if name != "get" and is_constant(key):
                    self.set_item(run, key, ABSENT if name == "pop" else found)
                return found
            case "update" | "__init__":
                self.update(run, call.arg(0))
                self.update(run, Dict(run, call.keywords, call.open))
            case "__getitem__" | "__getattr__":
                return self.item(run, call.raw(0))
            case "__setitem__" | "__setattr__":
                self.set_item(run, call.raw(0), call.raw(1))
            case "copy":
                twin = copy.copy(self)
                twin.entries, twin.created_under, twin.owner = dict(self.entries), run.conditions, None
                return twin
            case "keys" | "values" | "items":
                return self.view(run, name)
            case _ if name in self.entries:
                return run.call(self.entries[name], call)
            case _:
                self.overwrite(run)
                return Unknown()
        return None

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        if operator not in ("|", "|=") or reflected:
            return NotImplemented
        both = self if operator == "|=" else Dict(run, self.entries, self.open)
        both.update(run, other)
        return both

    def view(self, run: Run, name: str) -> List:
        self._complete(run, Unknown())

        def entry(key: Value, value: Value) -> Value:
            shown = key if name == "keys" else List(run, [key, value], is_tuple=True)
            return value if name == "values" else map_leaves(value, lambda leaf: leaf if leaf is ABSENT else shown)

        values = [entry(key, run.current(value)) for key, value in self.entries.items() if value is not ABSENT]
        if self.is_config:
            run.credit += limits.STEPS_PER_SETTING * len(values)
        return List(run, values or ([Unknown()] if self.open else []), not self.open)

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        return self.view(run, "keys").elements(run)

    def truth(self, run: Run) -> Value:
        is_filled = not all(_may_be_absent(run, value) for value in self.entries.values())
        return (is_filled and not self.open) or self.view(run, "keys").truth(run)


_METHODS = frozenset(dir(dict))


def as_dict(value: Value) -> Dict | None:
    """A dict, or the one that an object's class extends."""
    table = value if isinstance(value, Dict) else getattr(value, "base", None)
    return table if isinstance(table, Dict) else None


def _may_build(value: Value) -> bool:
    """Whether it is a model, or may make or name one."""
    return (
        is_model(value)
        or hasattr(value, "parameters")
        or hasattr(value, "lineage")
        or isinstance(value, Module)
        or (isinstance(value, str) and "." in value and value.replace(".", "").isidentifier())
    )


class Stream(Abstract):
    """An iterable of any length whose elements are all alike: a generator, a dataset, a long range."""

    def __init__(self, element: Value) -> None:
        self.element = element

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        return [run.current(self.element)], False

    def invoke(self, name: str, call: Call) -> Value:
        return call.run.current(self.element) if name in ("next", "__next__") else Unknown()

"""Tell from the names in a piece of code whether running it can lead to a loss.

A name counts for what it holds, never for how it is spelt: a loss, or a function, object or module that leads to one.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from outlayer.analyser.engine import (
    Abstract,
    Bound,
    Choice,
    Class,
    Dict,
    External,
    Function,
    Imported,
    Instance,
    List,
    Module,
    Run,
    Scope,
    Value,
    declare,
)
from outlayer.analyser.libraries import Analysis
from outlayer.analyser.relevance import Relevance, without_docstrings

_NAME = re.compile(r"[^\W\d]\w*")


@lru_cache(maxsize=4096)
def _names_in(text: str) -> frozenset[str]:
    return frozenset(_NAME.findall(text))


class Leads:
    def __init__(
        self, run: Analysis, relevance: Relevance, is_goal: Callable[[str], bool], unit_test: str | None = None
    ) -> None:
        """`is_goal` is given a function's text. In a unit test, given by its path, only its own text counts."""
        self._is_goal = is_goal
        self._unit_test = unit_test
        self._run = run
        self._relevance = relevance
        self._texts: dict[Function, tuple[bool, frozenset[str]]] = {}
        self._dead_ends: dict[int, Value] = {}  # searched in vain, and kept alive so that their ids stay theirs
        self._dead_definitions: set[Value] = set()
        self._losses = 0

    def forget(self) -> None:
        """Code has run, so what led nowhere may now hold a loss."""
        self._dead_ends = {}
        if self._losses != len(self._run.state.losses):  # the definitions can only have changed with a new one
            self._dead_definitions, self._losses = set(), len(self._run.state.losses)

    def in_text(self, text: str, scope: Scope, receiver: Value) -> bool:
        self.forget()
        return self._is_goal(text) or self._any(_named(self._run, _names_in(text), scope, receiver))

    def in_definition(self, definition: Function | Class, receiver: Value = None) -> bool:
        if isinstance(definition, Class):
            return self._any([definition])
        trains, names = self._read(definition)
        if trains:
            return True
        named = _named(self._run, names, definition.scope, receiver)
        # A callback may be the program's `main`, and reach its trainer through a registry.
        return (definition.globals_when_passed is not None and any(map(self._may_hold_loss, named))) or self._any(named)

    def _any(self, values: Iterable[Value]) -> bool:
        waiting, seen = list(values), {}
        while waiting:
            value = waiting.pop()
            if isinstance(value, Abstract | Imported) and id(value) not in seen and id(value) not in self._dead_ends:
                if isinstance(value, Function | Class) and value in self._dead_definitions:
                    continue
                seen[id(value)] = value
                if self._is_lead(value):
                    return True
                waiting += self._within(value)
        self._dead_ends |= seen
        self._dead_definitions |= {value for value in seen.values() if isinstance(value, Function | Class)}
        return False

    def _may_hold_loss(self, value: Value) -> bool:
        """Whether it is, or comes from, a module that leads to a loss."""
        module = value.module if isinstance(value, Imported) else value
        return isinstance(module, Module) and not self._unit_test and self._relevance.leads_to_loss(module.scope.path)

    def _is_lead(self, value: Abstract | Imported) -> bool:
        match value:
            case Imported():
                return False
            case Module():
                return self._may_hold_loss(value)
            case External():
                return self._relevance.mentions_loss(value.name)
            case Function():
                return self._read(value)[0]
        return value.is_loss

    def _within(self, value: Value) -> Iterable[Value]:
        match value:
            case Imported():
                return [value.resolve(self._run)] if self._may_hold_loss(value) else []
            case Function():
                return [
                    *_named(self._run, self._read(value)[1], value.scope, None),
                    *map(value.default, value.parameters),
                ]
            case Class():
                return [*value.names.values(), *value.lineage, *value.foreign_bases]
            case Instance():
                return [value.cls, *value.attributes.values()]
            case Bound():
                return [value.function, value.receiver]
            case Choice():
                return [value.then, value.otherwise]
            case Dict():
                return value.entries.values()
            case List():
                return value.values
        return value.held() if isinstance(value, Abstract) else ()

    def _read(self, function: Function) -> tuple[bool, frozenset[str]]:
        if function not in self._texts:
            text = without_docstrings(function.code.segment(function.node))
            trains = self._unit_test in (None, function.code.path) and self._is_goal(text)
            self._texts[function] = trains, frozenset() if trains else _names_in(text)
        return self._texts[function]


def _named(run: Run, names: frozenset[str], scope: Scope | None, receiver: Value) -> list[Value]:
    """What these names hold, as variables and as attributes of the object whose method it is."""
    values: list[Value] = []
    if isinstance(receiver, Instance):
        values += [receiver.attributes[name] for name in names if name in receiver.attributes]
        values += [cls.names[name] for cls in receiver.cls.lineage for name in names if name in cls.names]
    while scope:
        for name in names.intersection(scope.globals.declarations) if scope.parent is None else ():
            declare(run, scope.globals, name)
        values += [scope.names[name] for name in names if name in scope.names and scope.names[name] is not receiver]
        values += scope.globals.stars if scope.parent is None and scope.globals.stars else ()
        scope = scope.parent
    return values

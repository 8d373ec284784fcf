"""Dispatch syntax to its evaluation."""

import ast

from outlayer.analyser.engine.branching import Branching
from outlayer.analyser.engine.choices import Choice, alternatives
from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.containers import List, Slice
from outlayer.analyser.engine.core import DEAD, Abstract, Ending, Unknown
from outlayer.analyser.engine.effort import review, simplified
from outlayer.analyser.engine.expressions import EXPRESSIONS
from outlayer.analyser.engine.modules import bind
from outlayer.analyser.engine.statements import STATEMENTS


class Interpreter(Branching):
    def evaluate(self, node: ast.expr) -> Value:
        if type(node) is ast.Constant:
            return node.value
        self.steps += 1
        return EXPRESSIONS[type(node)](self, node)

    def execute(self, body: list[ast.stmt]) -> Ending:
        for node in body:
            if self.steps > self.review_at:
                review(self)
            if ending := STATEMENTS[type(node)](self, node):
                return ending
        return None

    def assign(self, target: ast.expr, value: Value) -> None:
        if type(target) is ast.Name:
            bind(self, target.id, value)
            if type(held := self.scope.names.get(target.id)) is Choice:
                self.scope.names[target.id] = simplified(self, held)
        elif isinstance(target, ast.Attribute):
            owner = self.evaluate(target.value)
            self.site = self.code, target
            self.explore(self._set_attribute, owner, target.attr, value)
        elif isinstance(target, ast.Subscript):
            container, index = self.evaluate(target.value), self.evaluate(target.slice)
            self.site = self.code, target
            after = self.explore(self._set_item, container, index, value)
            if after is not container and isinstance(target.value, ast.Name | ast.Attribute):
                self.assign(target.value, after)
        elif isinstance(target, ast.Tuple | ast.List):
            self._unpack(target.elts, value)

    def _set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if isinstance(owner := self.definite(owner), Abstract):
            owner.set_attribute(self, name, self.current(value))

    def _set_item(self, container: Value, index: Value, value: Value) -> Value:
        container = self.definite(container)
        return container.set_item(self, index, self.current(value)) if isinstance(container, Abstract) else container

    def _unpack(self, targets: list[ast.expr], value: Value) -> None:
        star = next((index for index, target in enumerate(targets) if type(target) is ast.Starred), None)
        has_tuple = type(value) is Choice and any(type(leaf) is List for leaf in alternatives(value))

        def parts() -> Value:
            whole = self.definite(value)
            if hasattr(whole, "steps") and has_tuple:  # the path that gives one tensor is not meant to come here
                return DEAD
            if not isinstance(whole, Abstract):
                whole = Unknown()
            if star is None:
                return List(self, whole.unpack(self, len(targets)))
            after = range(star + 1 - len(targets), 0)
            indices = [*range(star), Slice(star, after.start or None, None), *after]
            return List(self, [whole.item(self, index) if isinstance(whole, List) else Unknown() for index in indices])

        unpacked = self.explore(parts)
        for index, target in enumerate(targets):
            part = unpacked.values[index] if type(unpacked) is List else self.item(unpacked, index)
            self.assign(target.value if isinstance(target, ast.Starred) else target, part)

    def dismantle(self) -> None:
        """Break the cycles that hold on to syntax trees, which are costly for the collector to walk."""
        for scope in self.modules.values():
            scope.names, scope.declarations = {}, {}
        for part in (*self.objects, self):
            vars(part).clear()

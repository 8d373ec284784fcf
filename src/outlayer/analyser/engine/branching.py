"""The operations of a run that respect its branches."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.choices import Choice, Split, choose, map_leaves, overwrite, restrict, routes
from outlayer.analyser.engine.conditions import Compound, Condition, Conditions, Value, decide, test
from outlayer.analyser.engine.core import ABSENT, DEAD, Abstract, Call, Files, Run, Text, Unknown, concatenate
from outlayer.analyser.engine.feasibility import agrees, is_feasible
from outlayer.analyser.engine.library import Library


class Branching(Run):
    def __init__(self, library: Library[Call], files: Files) -> None:
        super().__init__(library, files)
        self._compounds: dict[Hashable, Compound] = {}
        self._tangles: dict[Hashable, Unknown] = {}

    @property
    def is_reachable(self) -> bool:
        raised = (each for condition in self.conditions for each in self.raised_under.get(condition, ()))
        return is_feasible(self.conditions) and not any(each.items() <= self.conditions.items() for each in raised)

    def current(self, value: Value) -> Value:
        if type(value) is not Choice or not self.conditions:
            return value
        if value.restricted is None or value.restricted[0] is not self.conditions:
            value.restricted = self.conditions, restrict(value, self.conditions)
        return value.restricted[1]

    def written(self, old: Value, new: Value, created_under: Conditions | None = None) -> Value:
        conditions = self.conditions
        if conditions is created_under or not conditions or self.steps > limits.STEPS_PER_FILE:
            return new
        return overwrite(
            old, new, [literal for literal in conditions.items() if literal[0] not in (created_under or ())]
        )

    def as_hidden(self, value: Value) -> Value:
        return map_leaves(value, lambda leaf: Unknown() if isinstance(leaf, Abstract) and leaf.is_data else leaf)

    def definite(self, value: Value) -> Value:
        while type(value) is Choice:
            outcome = decide(value.condition, self.conditions)
            if outcome is None:
                raise Split(value.condition)
            value = value.then if outcome else value.otherwise
        if value is DEAD:
            raise Split(None)
        return value.fixed if type(value) is Unknown and value.fixed is not None else value

    def setting(self, value: Value) -> Value:
        value = self.definite(value)
        if type(value) is Text:
            return concatenate(*map(self.setting, value.pieces)) if len(value.gaps) == 1 else concatenate(value)
        if not isinstance(value, Unknown):
            return value
        names = [candidate for candidate in value.candidates if isinstance(candidate, str)]
        if len(names) > limits.FORKED_NAMES and (name := self.fix(value, names)) is not None:
            return name
        for candidate in value.candidates:
            if self.definite(Choice(test(value, "==", candidate), True, False)):
                return candidate
        return value

    def fix(self, option: Unknown, values: Sequence[str]) -> str | None:
        about = {condition: outcome for condition, outcome in self.conditions.items() if condition.subjects == {option}}
        if option.fixed is None and values and all(agrees(about, value) for value in values):
            default = option.defaults[0] if option.defaults else None
            listed_first = sorted(values, key=lambda value: value not in option.help)
            point = option.flag or (self.site[0].path, self.site[1].lineno)
            option.fixed = self.picks.pick(point, listed_first, f"{option.flag} ".lstrip(), default)
        return option.fixed

    def explore[*Arguments](self, action: Callable[[*Arguments], Value], *arguments: *Arguments) -> Value:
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
        conditions = self.conditions
        try:
            self.conditions = condition.assume(conditions, True)
            first = then()
            self.conditions = condition.assume(conditions, False)
            return choose(condition, first, otherwise())
        finally:
            self.conditions = conditions

    def truth(self, value: Value) -> Value:
        if type(value) is bool:
            return value
        return self.current(map_leaves(value, self._leaf_truth))

    def condition(self, value: Value) -> bool | tuple[Condition, bool]:
        tree = self.truth(value)
        if not isinstance(tree, Choice):
            return bool(tree)
        if tree.size == 2:
            return tree.condition, bool(tree.then)
        key = _structure(tree)
        if tree.size > limits.ROUTES:  # too tangled to be worth relating to other tests
            return test(self._tangles.setdefault(key, Unknown()), "truth"), True
        if key not in self._compounds:
            self._compounds[key] = Compound([(route, bool(leaf)) for route, leaf in routes(tree, {})])
        outcome = self.conditions.get(self._compounds[key])
        return (self._compounds[key], True) if outcome is None else outcome

    def call(self, callee: Value, call: Call, method: str | None = None) -> Value:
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
        if isinstance(value, str):  # a path is held as its string
            return self.library.functions["str.attribute"](Call(self, self.site, [value, name]))
        return value.attribute(self, name) if isinstance(value, Abstract) else Unknown()

    def _attribute_of_one(self, value: Value, name: str) -> Value:
        return self.attribute(self.definite(value), name)

    def item(self, value: Value, index: Value) -> Value:
        return self.explore(self._item, value, index)

    def _item(self, value: Value, index: Value) -> Value:
        container = self.definite(value)
        if isinstance(container, Abstract):
            return container.item(self, index)
        if isinstance(container, str):
            return self.call(container, Call(self, self.site, [index]), "__getitem__")
        return DEAD if container is None else Unknown()

    def elements(self, value: Value) -> tuple[list[Value], bool]:
        value = self.definite(value)
        return value.elements(self) if isinstance(value, Abstract) else Unknown().elements(self)

    def _leaf_truth(self, value: Value) -> Value:
        if isinstance(value, Abstract):
            value = value.truth(self)
        if isinstance(value, Unknown) and value.fixed is not None:
            return bool(value.fixed)
        return Choice(test(value, "truth"), True, False) if isinstance(value, Unknown) else bool(value)


def _structure(tree: Value) -> Hashable:
    return (tree.condition, _structure(tree.then), _structure(tree.otherwise)) if isinstance(tree, Choice) else tree

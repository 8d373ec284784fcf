"""Modules that hold other modules."""

from collections.abc import Iterable

from outlayer.analyser.engine import Call, Dict, Instance, List, Run, Site, Slice, Unknown, Value, leaves
from outlayer.analyser.libraries.core.idioms import list_of
from outlayer.analyser.libraries.core.layers import Copier, as_network, run_in_turn
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.torch.base import Module


class Container(Module):
    """`nn.Sequential`, or `nn.ModuleList`."""

    def __init__(self, made: Call, modules: List, names: Iterable[Value] = ()) -> None:
        super().__init__(made)
        self.modules = modules
        self.places = {name: place for place, name in enumerate(names)}
        self.is_model = made.name == "Sequential"

    def apply(self, call: Call) -> Value:
        return as_network(call, run_in_turn, call.run, self.modules, call.raw(0, "input"), call.site)

    def attribute(self, run: Run, name: str) -> Value:
        if name == "_modules":  # the code may do anything to them
            self.modules.forget()
            self.places = {}
        if name in self.places:
            return run.current(self.modules.values[self.places[name]])
        return super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if any(isinstance(leaf, Module | Instance) for _, leaf in leaves(value, run.conditions)):
            self._put(run, name, value)

    def item(self, run: Run, index: Value) -> Value:
        part = self.modules.item(run, index)
        return sequential_of(run, run.site, part) if isinstance(index, Slice) and isinstance(part, List) else part

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        self.modules.set_item(run, index, value)
        self._drop_lost_names()
        return self

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        return self.modules.elements(run)

    def held(self) -> list[Value]:
        return [self.modules]

    def length(self, run: Run) -> Value:
        return self.modules.length(run)

    def invoke(self, name: str, call: Call) -> Value:
        match name:
            case "add_module" | "register_module":
                self._put(call.run, call.arg(0, "name"), call.raw(1, "module"))
                return self.whole
            case "append" | "extend" | "insert" | "pop":
                self.modules.invoke(name, call)
                self._drop_lost_names()
                return self.whole
            case "children":
                return list_of(call.run, self.modules)
        if name in self.places:
            return call.run.call(self.attribute(call.run, name), call)
        return super().invoke(name, call)

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        if operator != "+=":
            return NotImplemented
        self.modules.extend(run, other)
        return self

    def copy_parts(self, run: Run, copy_of: Copier) -> None:
        super().copy_parts(run, copy_of)
        self.modules, self.places = copy_of(self.modules), dict(self.places)

    def _put(self, run: Run, name: Value, module: Value) -> None:
        """A name that is used again replaces its module, in its old place."""
        values = self.modules.values
        if isinstance(name, str) and name in self.places:
            values[self.places[name]] = run.written(values[self.places[name]], module, self.modules.created_under)
        elif isinstance(name, str) and self._is_number_of_a_module(name):
            self.modules.set_item(run, int(name), module)
        else:
            self.modules.append(run, module)
            self.places[name if isinstance(name, str) else None] = len(self.modules.values) - 1

    def _is_number_of_a_module(self, name: str) -> bool:
        """Modules that are given no names go by their positions."""
        return not self.places and name in map(str, range(len(self.modules.values)))

    def _drop_lost_names(self) -> None:
        self.places = {name: place for name, place in self.places.items() if place < len(self.modules.values)}


def sequential_of(run: Run, site: Site, modules: List) -> Container:
    made = Call(run, site, [])
    made.name = "Sequential"
    return Container(made, modules)


@library.function("torch.nn", "Sequential")
def sequential(call: Call) -> Value:
    if len(call.args) == 1 and isinstance(named := call.arg(0), Dict):
        return Container(call, List(call.run, named.entries.values(), exact=not named.open), named.entries)
    modules = [Unknown()] if call.open and not call.args else call.args
    return Container(call, List(call.run, modules, exact=not call.open))


@library.function("torch.nn", "ModuleList")
def module_list(call: Call) -> Value:
    return Container(call, list_of(call.run, call.arg(0, "modules", default=None)))


@library.function("torch.nn", "ModuleDict")
def module_dict(call: Call) -> Value:
    table = Dict(call.run)
    table.update(call.run, call.arg(0, "modules"))
    return table

"""Edits to the head: its activation and its node count."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from outlayer.checks.changes import LINEAR, Nodes
from outlayer.fixes.documents import NoFixError, require
from outlayer.fixes.python.names import Names
from outlayer.fixes.python.source import Source, Sources, argument, arguments, is_string, last_name
from outlayer.records import DROPOUT, NORMALIZATION, Edit, Pairing, Span, Step
from outlayer.rules.library import Row

_LAYERS = {DROPOUT: re.compile("dropout", re.IGNORECASE), NORMALIZATION: re.compile("Norm")}
_IN_EVERY_LIBRARY = ("sigmoid", "softmax", "log_softmax")


def node_edits(source: Source, new: Nodes) -> Iterator[Edit]:
    count = source.value(source.node(new.span))
    require(isinstance(count, ast.Constant) and type(count.value) is int)
    yield source.replace(count, str(new.units))


def step_edits(sources: Sources, old: Step, new: Step, pairing: Pairing, keeps_places: bool) -> Iterator[Edit]:
    """With `keeps_places`, a layer that is dropped leaves one in its place that does nothing."""
    return _StepEditor(sources, old.span, old, new, pairing, keeps_places).edits()


class _StepEditor:
    """Replaces one step by another, in whichever form the code has it: an option, a layer, its call, or a function."""

    def __init__(self, sources: Sources, span: Span, old: Step, new: Step, pairing: Pairing, keeps_places: bool):
        self.sources = sources
        self.source = source = sources(span.path)
        self.node = source.node(span)
        self.old = old
        self.new = new
        self.pairing = pairing
        self.keeps_places = keeps_places
        self.profile = source.rules.profile(pairing.framework)
        self.names = Names(source, self.node, self.profile)
        # Whether layers take an activation by its name, as in `Dense(3, "softmax")`. A name cannot give an axis.
        self.by_name = self.profile.activation_layer is not None

    def edits(self) -> Iterator[Edit]:
        yield from self._step()
        yield from self.names.edits

    def _step(self) -> Iterator[Edit]:
        node, parent = self.node, self.source.parent(self.node)
        is_rows = self.pairing.output is not None and self.pairing.output.rank == 2
        if "softmax" in self.new.name and self.by_name and self._class_axis() != "-1" and not is_rows:
            raise NoFixError  # it would run over the last axis
        is_option = isinstance(parent, ast.keyword) and (parent.arg or "").endswith("activation")
        if self.old.name == LINEAR:
            return self._add(node)
        if not isinstance(node, ast.Call) or (is_option and self.by_name):
            return self._option(node)
        if last_name(node) == self.profile.activation_layer and (name := argument(node, "activation", 0)):
            return self._option(name)
        if self.old.definition or isinstance(node.func, ast.Call):
            return self._layer_call(node)
        require(self._names_step(node.func))
        return self._layer(node) if self.names.real_name(node.func)[0].isupper() else self._function(node)

    def _add(self, layer: ast.expr) -> Iterator[Edit]:
        row = self._learned_layer(layer.func) if isinstance(layer, ast.Call) else None
        if not (isinstance(layer, ast.Call) and row and row.activation):
            raise NoFixError
        position = row.position(row.activation)
        yield self.source.set_argument(layer, row.activation, position, self.source.quoted(self.new.name))

    def _learned_layer(self, name: ast.expr) -> Row | None:
        """The row of a layer that has no activation unless it is given one."""
        row = self.source.rules.catalog.row_called(self.names.real_name(name), self.pairing.framework)
        return (
            row
            if row and row.role == "layer" and row.signature.defaults.get(row.activation or "", ...) is None
            else None
        )

    def _option(self, node: ast.expr) -> Iterator[Edit]:
        """A layer's `activation`: a string, a function, a layer, or a variable that holds one."""
        source, value = self.source, self.source.value(node)
        require(self.by_name and self.old.name != self.new.name and self._names_step(value))
        holder = source.parent(node)
        layer = source.parent(holder) if isinstance(holder, ast.keyword) else holder
        if not isinstance(layer, ast.Call) or self.new.name == "log_softmax":
            raise NoFixError
        if self.new.name == LINEAR and value is node:
            is_layer = last_name(layer) == self.profile.activation_layer
            if is_layer and len(arguments(layer)) == 1 and (removal := list(self._removal(layer))):
                yield from removal
                return
            if not is_layer and isinstance(holder, ast.keyword) and self._learned_layer(layer.func):
                yield source.remove_element(holder)
                return
            if isinstance(holder, ast.keyword) and holder.arg == "classifier_activation":
                yield source.replace(node, "None")
                return
        if last_name(layer).islower() and not is_string(value):  # TF-Slim's layers take a function, and never a name
            require(self.new.name == LINEAR and value is node)
            yield source.replace(node, "None")
            return
        yield source.set_string(value, self.new.name)

    def _layer(self, layer: ast.Call) -> Iterator[Edit]:
        """A constructor, such as `nn.Softmax(dim=1)`."""
        require(self._is_used_once(layer))
        name = argument(layer, "name", None)
        if self.new.name == LINEAR and not name and (removal := list(self._removal(layer))):
            yield from removal
        elif self.profile.activation_layer is None or self.old.name == self.new.name:
            yield from self._renamed(layer, self.source.rules.class_name(self.new.name), 0)
        else:
            kept = f", name={self.source.text(name)}" if name else ""
            yield self.names.rename(layer.func, self.profile.activation_layer)
            yield self.source.keep_arguments(layer, 0, self.source.quoted(self.new.name) + kept)

    def _layer_call(self, call: ast.Call) -> Iterator[Edit]:
        """The call of a layer that was built before, such as `self.softmax(x)`."""
        require(len(call.args) == 1 and not isinstance(call.args[0], ast.Starred))
        span = self.old.definition or self.source.span(call.func)
        built = _StepEditor(
            self.sources, span, replace(self.old, definition=None), self.new, self.pairing, self.keeps_places
        )
        layer = built.node
        require(built._names_step(layer) and self._calls_only(call, built.source, layer))
        if self.new.name == LINEAR:
            yield from self.source.unwrap(call, call.args[0])
        elif built._is_used_once(layer):
            yield from built.edits()
        elif self.profile.functions_module and self.new.name in _IN_EVERY_LIBRARY:
            yield self.source.replace(call.func, self.names.spell(f"{self.profile.functions_module}.{self.new.name}"))
            yield self.source.keep_arguments(call, 1, self._axis_argument())
        else:
            raise NoFixError

    def _calls_only(self, call: ast.Call, source: Source, layer: ast.expr) -> bool:
        """Whether the call is of this layer alone: not of a container around it, or of one of several choices."""
        if layer is call.func:
            return True
        holder = source.parent(layer)
        targets = holder.targets if isinstance(holder, ast.Assign) else []
        return len(targets) == 1 and last_name(targets[0]) == last_name(call.func)

    def _function(self, call: ast.Call) -> Iterator[Edit]:
        """A function or a method, such as `F.softmax(x, dim=1)` or `x.softmax(1)`."""
        function = call.func
        is_method = isinstance(function, ast.Attribute) and not self.names.is_module(function)
        arguments(call)  # declines `*args` and `**kwargs`
        require(is_method or call.args)
        if self.new.name == LINEAR:
            tensor = function.value if is_method and isinstance(function, ast.Attribute) else call.args[0]
            statement = self.source.parent(call)
            if isinstance(statement, ast.Expr) and isinstance(tensor, ast.Name):
                yield self.source.remove_statement(statement)
            else:
                yield from self.source.unwrap(call, tensor)
        elif self.new.name in _IN_EVERY_LIBRARY and not last_name(call).endswith("_"):
            if (self.names.dotted(function) or "").rpartition(".")[0] == self.profile.parent_package:
                raise NoFixError  # there is a `tf.sigmoid`, but no `tf.softmax`
            yield from self._renamed(call, self.new.name, 0 if is_method else 1)
        else:
            raise NoFixError

    def _renamed(self, call: ast.Call, name: str, inputs: int) -> Iterator[Edit]:
        """The call under a new name, with the axis that it needs. Its first `inputs` arguments are tensors."""
        require(self.new.name in (*_IN_EVERY_LIBRARY, LINEAR))
        function = self.profile.functions.get(name, ".")
        is_in_package = (self.names.dotted(call.func) or "").partition(".")[0] in self.profile.packages
        if self.new.name != self.old.name and is_in_package and function.startswith(self.profile.packages):
            yield self.source.replace(
                call.func, self.names.spell(function)
            )  # as `jax.numpy` has a tanh, but no softmax
        elif self.new.name != self.old.name:
            yield self.names.rename(call.func, name)
        if "softmax" not in self.old.name or "softmax" not in self.new.name:
            if (added := self._axis_argument()) or len(arguments(call)) > inputs:
                yield self.source.keep_arguments(call, inputs, added)
        elif self.new.axis != self.old.axis:
            key = "axis" if argument(call, "axis", None) else self.profile.axis_argument
            yield self.source.set_argument(call, key, inputs, self._class_axis())

    def _axis_argument(self) -> str:
        needs_axis = "softmax" in self.new.name and not self.by_name
        return f"{self.profile.axis_argument}={self._class_axis()}" if needs_axis else ""

    def _class_axis(self) -> str:
        require(self.old.class_axis is not None)
        return "1" if self.profile.class_axis == 1 and self.old.axis == "batch" else str(self.old.class_axis)

    def _names_step(self, node: ast.expr) -> bool:
        """Whether the node spells out the step, and is no helper or setting that merely leads to it."""
        if isinstance(node, ast.Call) and last_name(node) == self.profile.activation_layer and node.args:
            node = node.args[0]
        node = node.func if isinstance(node, ast.Call) else node
        name = str(getattr(node, "value", "")) if is_string(node) else self.names.real_name(node)
        if self.old.name in _LAYERS:
            return bool(_LAYERS[self.old.name].search(name))
        on_self = isinstance(node, ast.Attribute) and last_name(node.value) == "self"
        known = self.source.rules.catalog.find(f"tensor.{name}")  # such as `expit`
        is_named = self.old.name in (self.source.rules.activation_named(name), known and known.row.applies)
        return is_named and not on_self

    def _is_used_once(self, layer: ast.expr) -> bool:
        holder = self.source.parent(layer)
        if isinstance(holder, ast.Assign):
            reads = self.source.reads[last_name(holder.targets[0])]
            return len(holder.targets) == 1 and sum(not self.names.dotted(read) for read in reads) == 1
        if isinstance(holder, ast.Call):
            return holder.func is layer or last_name(holder).endswith(("Sequential", "add", "append", "add_module"))
        return isinstance(holder, ast.List | ast.Tuple)

    def _removal(self, layer: ast.Call) -> Iterator[Edit]:
        """Take a layer out of its model. Yields nothing if it cannot go, as when it is the only one in its list."""
        source, holder = self.source, self.source.parent(layer)
        if self.keeps_places:
            return
        if isinstance(holder, ast.List) and len(holder.elts) > 1:
            yield source.remove_element(layer)
        elif isinstance(holder, ast.Call) and holder.func is layer and len(holder.args) == 1:
            yield from source.unwrap(holder, holder.args[0])
        elif isinstance(holder, ast.Call) and last_name(holder) == "Sequential" and len(holder.args) > 1:
            yield source.remove_element(layer)
        elif isinstance(holder, ast.Call) and last_name(holder) in ("add", "append", "add_module"):
            statement = source.parent(holder)
            if isinstance(statement, ast.Expr):
                yield source.remove_statement(statement)

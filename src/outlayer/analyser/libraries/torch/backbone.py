"""A ready-made model, whose head can be replaced."""

from typing import Any

from outlayer.analyser.engine import Call, Instance, List, Run, Site, Unknown, Value, map_leaves
from outlayer.analyser.libraries.core.arguments import units_of
from outlayer.analyser.libraries.core.layers import Copier, Part
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.torch.base import Module, module_giving

HEAD_NAMES = ("fc", "classifier", "head", "heads", "_fc", "last_linear", "classif")


class MainOutput(Tensor):
    """Some models return auxiliary outputs after this one, in a tuple."""

    def but(self, **changes: Any) -> Any:
        return Tensor(**vars(self) | changes)  # what is made from it is no tuple

    def learned(self, place: Site, **shape: Any) -> Any:
        return self.but().learned(place, **shape)

    def item(self, run: Run, index: Value) -> Value:
        return Unknown() if type(index) is int and index != 0 else super().item(run, index)


class Backbone(Module):
    """A body that is not followed, and a head. With several `names`, the head is under whichever the code uses."""

    is_model = True

    def __init__(self, made: Call, head: Value, names: tuple[str, ...] = HEAD_NAMES) -> None:
        super().__init__(made)
        self.made = made
        self.head = head
        self.names = names
        self.created_under = made.run.conditions
        self.has_own_head = False  # the code has put one in, so it has shown where the head is

    def apply(self, call: Call) -> Value:
        output = call.run.call(self.head, call.with_args(Tensor(reason="the model's head is removed")))
        return map_leaves(output, lambda leaf: MainOutput(**vars(leaf)) if type(leaf) is Tensor else leaf)

    def attribute(self, run: Run, name: str) -> Value:
        if name not in self.names:
            return super().attribute(run, name)
        if len(self.names) > 1 and type(self.head) is Module:  # it may be a block with the last layer inside
            self.head = _Block(self.made, self.head)
        return run.current(self.head)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name in self.names:
            self._replace_head(run, value)
        elif name == "forward" or (len(self.names) > 1 and not self.has_own_head and _may_be_a_head(value)):
            self._replace_head(run, Unknown())

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        self._replace_head(run, value if index == -1 else Unknown())
        return self

    def invoke(self, name: str, call: Call) -> Value:
        if name in self.names:
            return call.run.call(self.head, call)
        match name:
            case "children":
                return List(call.run, [Unknown(), call.run.current(self.head)], exact=False)
            case "reset_classifier":
                units, place = units_of(call, 0, "num_classes"), call.site_of(0, "num_classes")
                logits = Tensor(layer=call.site, units=units, units_place=place, rank=2, class_axis=-1)
                self._replace_head(
                    call.run, Module(call) if call.arg(0, "num_classes") == 0 else module_giving(call, logits)
                )
            case "add_module" | "register_module" | "set_submodule" if call.arg(0) in self.names:
                self._replace_head(call.run, call.raw(1))
            case "add_module" | "register_module" | "set_submodule" | "append" | "set_output_embeddings":
                self._replace_head(call.run, Unknown())
        return super().invoke(name, call)

    def copy_parts(self, run: Run, copy_of: Copier) -> None:
        super().copy_parts(run, copy_of)
        self.head, self.created_under = copy_of(self.head), run.conditions

    def _replace_head(self, run: Run, head: Value) -> None:
        self.head, self.has_own_head = run.written(self.head, head, self.created_under), True


class _Block(Backbone):
    """A head whose layers are not known, so any module that is put into it may be the last."""

    def attribute(self, run: Run, name: str) -> Value:
        found = super().attribute(run, name)
        return Part(self._lose_head) if isinstance(found, Unknown) else found

    def item(self, run: Run, index: Value) -> Value:
        return Part(self._lose_head)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name in self.names:
            self._replace_head(run, value)
        elif isinstance(value, Module | Instance):
            self._lose_head(run, name, value)

    def _lose_head(self, run: Run, name: Value, value: Value) -> None:
        if isinstance(value, Module | Instance):
            self._replace_head(run, Unknown())


def _may_be_a_head(value: Value) -> bool:
    """A convolution or a pooling that is put into a model whose layers are not known is taken for part of its body."""
    is_body = isinstance(value, Module) and any(word in value.class_name for word in ("Conv", "Pool", "Norm", "Drop"))
    return isinstance(value, Module | Instance) and not is_body

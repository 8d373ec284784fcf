"""The layers and modules of Flax, Equinox and Haiku."""

import ast

from outlayer.analyser.engine import Bound, Call, External, Instance, List, Run, Unknown, Value
from outlayer.analyser.libraries.core.analysis import state_of
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.idioms import list_of, tuple_of
from outlayer.analyser.libraries.core.layers import Copier, Layer, as_network, run_in_turn
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, Weight
from outlayer.analyser.libraries.tensors.functions import apply_function
from outlayer.records import DROPOUT
from outlayer.rules.catalog import Known

_RETURN_SELF = ("bind", "clone", "copy")
_OPTIONS_OF_APPLY = ("variables", "rngs", "method", "mutable", "capture_intermediates")
_TURN_DROPOUT_OFF = ("deterministic", "inference")


class Parameters(Weight):
    """A learned weight, or any tree of them."""

    def attribute(self, run: Run, name: str) -> Value:
        return self if name == "value" else super().attribute(run, name)

    def invoke(self, name: str, call: Call) -> Value:
        return self if name in ("astype", "reshape", "get_value") else super().invoke(name, call)

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        return [self], False


class Module(Layer):
    entry = "__call__"
    is_set_up = False

    def attribute(self, run: Run, name: str) -> Value:
        if isinstance(owner := self.owner, Instance) and self._set_up(run, owner) and name in owner.attributes:
            return owner.attribute(run, name)
        return Parameters() if name in ("weight", "kernel", "embedding", "embeddings") else super().attribute(run, name)

    def invoke(self, name: str, call: Call) -> Value:
        run, owner = call.run, self.owner
        if isinstance(owner, Instance) and self._set_up(run, owner) and name in owner.attributes:
            return owner.invoke(name, call)
        match name:
            case "apply":
                return self._apply_to_variables(call)
            case "init_with_output":
                return tuple_of(run, self._run_method(call), Unknown())
            case "param":
                return Parameters()
            case "attend":  # an embedding that serves as the head too
                return Tensor(layer=call.site, class_axis=-1)
        return self.whole if name in _RETURN_SELF else super().invoke(name, call)

    def _set_up(self, run: Run, owner: Instance) -> bool:
        """Linen runs `setup` when an attribute is first missed. Returns whether that is now."""
        if self.is_set_up or (setup := owner.method("setup")) is None:
            return False
        self.is_set_up = True
        conditions, run.conditions = run.conditions, owner.created_under
        try:
            run.call(setup, Call(run, self.site, []))
        finally:
            run.conditions = conditions
        return True

    def _apply_to_variables(self, call: Call) -> Value:
        """With `mutable`, it also returns the variables that changed."""
        run = call.run
        flags = (call.keywords.get(name, False) for name in ("mutable", "capture_intermediates"))
        returns_pair = any(_is_on(run, run.definite(flag)) for flag in flags)
        output = self._run_method(call)
        return tuple_of(run, output, Unknown()) if returns_pair else output

    def _run_method(self, call: Call) -> Value:
        run, method = call.run, call.run.definite(call.keywords.get("method"))
        keywords = {name: value for name, value in call.keywords.items() if name not in _OPTIONS_OF_APPLY}
        inner = Call(run, call.site, call.args[1:], keywords, call.open)
        if method is None or isinstance(method, str):
            return as_network(inner, run.call, self.whole, inner, method)
        return run.call(method.function if isinstance(method, Bound) else method, inner.with_receiver(self.whole))


def _is_on(run: Run, flag: Value) -> bool:
    """Even an empty list of collections counts."""
    return bool(run.definite(run.truth(flag))) if isinstance(flag, Unknown) else flag is not False


def _placed(layer: Value, made: Call) -> Value:
    """A function among the layers is reported where it is listed."""
    return (
        Module(made, lambda tensor, call: call.run.call(layer, made.with_args(tensor)))
        if isinstance(layer, External)
        else layer
    )


class Sequential(Module):
    is_model = True

    def __init__(self, made: Call, layers: Value) -> None:
        super().__init__(made)
        self.layers = list_of(made.run, layers)
        code, node = made.site if isinstance(layers, List) and layers.is_tuple else made.site_of(0, "layers")
        written = node.elts if isinstance(node, ast.List) else node.args if isinstance(node, ast.Call) else []
        if len(written) == len(self.layers.values):
            self.layers.values = [
                _placed(layer, Call(made.run, (code, each), []))
                for layer, each in zip(self.layers.values, written, strict=True)
            ]

    def apply(self, call: Call) -> Value:
        return as_network(call, run_in_turn, call.run, self.layers, call.raw(0, "x", "inputs"), call.site)

    def attribute(self, run: Run, name: str) -> Value:
        return self.layers if name == "layers" else super().attribute(run, name)

    def item(self, run: Run, index: Value) -> Value:
        return self.layers.item(run, index) if isinstance(index, int) else Unknown()

    def held(self) -> list[Value]:
        return [self.layers]

    def copy_parts(self, run: Run, copy_of: Copier) -> None:
        super().copy_parts(run, copy_of)
        self.layers = copy_of(self.layers)


@library.function("flax.linen flax.nnx haiku equinox", "Module")
def base_module(call: Call) -> Value:
    made = Module(call)
    made.is_model = True
    return made


@library.role("layer", "activation", "step", "model", framework="jax")
def layer(known: Known, call: Call) -> Value:
    if known.is_function:
        return apply_function(known, call)
    made = Arguments(known, call)

    def transform(tensor: Tensor, applied: Call) -> Value:
        options = call.keywords | applied.keywords
        is_off = len(applied.args) > 1 or any(options.get(name, False) is not False for name in _TURN_DROPOUT_OFF)
        if known.applies == DROPOUT and is_off:
            return tensor
        result = tensor.through(made, applied)
        is_example = state_of(call.run).is_mapped or known.row.rank == 1
        return result.but(is_example=True, has_batch=False) if is_example else result

    module = Module(call, transform)
    module.is_model = known.row.role == "model"
    return module


@library.function("flax.linen haiku equinox.nn", "Sequential")
def sequential(call: Call) -> Value:
    return Sequential(call, call.arg(0, "layers", default=Unknown()))


@library.function("flax.nnx", "Sequential")
def sequential_of_arguments(call: Call) -> Value:
    return Sequential(call, Unknown() if call.open else tuple_of(call.run, *call.args))


@library.function("flax.nnx", "List data")
def holder(call: Call) -> Value:
    return call.raw(0, default=list_of(call.run, None))


@library.function("flax.nnx", "Param")
@library.function("haiku", "get_parameter")
def parameter(call: Call) -> Value:
    return Parameters()


@library.function("haiku", "dropout")
def dropout(call: Call) -> Value:
    return call.raw(2, "x", default=Unknown())

"""Sequential, functional and subclassed models."""

from functools import partial

from outlayer.analyser.engine import ABSENT, Call, List, Run, Unknown, Value, leaves, limits, map_leaves
from outlayer.analyser.libraries.core.analysis import state_of, use
from outlayer.analyser.libraries.core.idioms import list_of
from outlayer.analyser.libraries.core.layers import Copier, Part, run_in_turn
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, as_tensor
from outlayer.analyser.libraries.keras.base import KerasLayer, variant_of
from outlayer.analyser.libraries.keras.compilation import Compilation

_TRAINING = ("fit", "fit_generator", "train_on_batch", "evaluate", "evaluate_generator", "test_on_batch")
_STEPS = ("train_step", "test_step", "compute_loss")


class Model(KerasLayer):
    is_model = True

    def __init__(self, made: Call, outputs: Value = ABSENT) -> None:
        super().__init__(made)
        self.outputs = outputs
        self.created_under = made.run.conditions
        self.variant = variant_of(made.spelling)
        self.compilation: Value = None
        self.nested = False  # inside another model
        self.is_used = False  # to predict, or to hold another model's weights
        self.escaped = False

    def apply(self, call: Call) -> Value:
        if self.outputs is ABSENT:
            return call.unknown("the model's layers cannot be followed")
        outputs = call.run.definite(_unless_changed(call.run, self.outputs))
        return outputs.but(linear_layers=None) if isinstance(outputs, Tensor) else outputs

    def call(self, call: Call) -> Value:
        is_given_tensors = any(isinstance(leaf, Tensor | List) for _, leaf in leaves(call.raw(0), {}))
        self.nested |= is_given_tensors and state_of(call.run).training
        return super().call(call)

    def own_outputs(self, call: Call) -> Value:
        if self.own_entry() is not None:
            name, self.name = self.name, None  # its outputs do not take its name
            try:
                return super().call(call.with_args(Unknown()))
            finally:
                self.name = name
        if self.outputs is not ABSENT:
            return _unless_changed(call.run, self.outputs)
        return self.apply(call.with_args(Tensor(linear_layers=0, reason="the model has no known layer")))

    def attribute(self, run: Run, name: str) -> Value:
        if name in ("output", "outputs") and self.owner is None:
            outputs = run.definite(self.own_outputs(Call(run, run.site, [])))
            return List(run, [outputs]) if name == "outputs" and isinstance(outputs, Tensor) else outputs
        if name in ("loss", "metrics", "metrics_names") and isinstance(self.compilation, Compilation):
            self.compilation.expose(name, run.site)
        if name == "layers" and self.outputs is not ABSENT:
            return Part(self._change_layer)
        return super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if self.outputs is not ABSENT and self.owner is None and isinstance(value, KerasLayer):
            self.outputs = Tensor(reason="one of the model's layers is replaced")

    def _change_layer(self, run: Run, name: Value, value: Value) -> None:
        if name == "activation":
            self.outputs = Tensor(reason="a layer's activation is replaced")

    def invoke(self, name: str, call: Call) -> Value:
        if name == "compile":
            self._compile(call)
        elif name in _TRAINING:
            compilation = call.run.definite(self.compilation)
            if "callbacks" in call.keywords:  # they may save the model, or predict with it
                use(call.run, self.whole, "export", call.site_of(None, "callbacks"))
            if isinstance(compilation, Compilation):
                # A step of its own may do anything to the labels.
                compilation.train(call, sees_labels=not any(map(self.own_method, _STEPS)))
        elif name == "get_layer":
            return Part(self._change_layer)
        elif name.startswith("predict") or name == "set_weights":
            self.is_used = True
            if name not in ("set_weights", "predict_classes") or call.run.thorough:
                return self._predict(call)
        else:
            return super().invoke(name, call)
        return Unknown()

    def _predict(self, call: Call) -> Value:
        state = state_of(call.run)
        training, state.training = state.training, False
        try:
            outputs = self.own_outputs(call)
        finally:
            state.training = training
        return map_leaves(outputs, partial(_as_batch, call.run))

    def escape(self) -> None:
        self.escaped = True

    def copy_parts(self, run: Run, copy_of: Copier) -> None:
        super().copy_parts(run, copy_of)
        self.created_under = run.conditions

    def _compile(self, call: Call) -> None:
        run, at_end = call.run, state_of(call.run).at_end
        if call.raw(1, "loss", default=None) is None:
            return
        if len(at_end) >= limits.COMPILATIONS:
            run.give_up()
            return
        run.credit += limits.STEPS_PER_LOSS
        if self.own_method("train_step") or self.own_method("compute_loss"):
            outputs: Value = Tensor(reason="the model has its own training step")
        else:
            outputs = run.explore(self.own_outputs, call)
        compilation = Compilation(call, outputs, self.variant)
        self.compilation = run.written(self.compilation, compilation, self.created_under)
        at_end.append(lambda: compilation.finish(self._may_train_with(compilation)))

    def _may_train_with(self, compilation: Compilation) -> bool | None:
        """Though no training was seen. None if the model is seen to serve another purpose."""
        if self.escaped:
            return True
        is_replaced = all(leaf is not compilation for _, leaf in leaves(self.compilation, {}))
        if is_replaced or self.nested:
            return False
        return None if self.is_used else True


def _unless_changed(run: Run, outputs: Value) -> Value:
    """A functional model's outputs were worked out before the code could assign a layer another activation."""

    def checked(output: Value) -> Value:
        if isinstance(output, List):
            return List(run, map(checked, output.values), output.exact, output.is_tuple)
        if isinstance(output, Tensor) and not changed.isdisjoint(
            [output.layer, *(step.place for step in output.steps)]
        ):
            return Tensor(reason="a layer's activation is replaced")
        return output

    changed = state_of(run).changed_layers
    return map_leaves(outputs, checked) if changed else outputs


@library.function("keras", "Sequential")
class Sequential(Model):
    def __init__(self, made: Call) -> None:
        super().__init__(made)
        given = made.arg(0, "layers", default=None)
        self.layers = List(made.run, [given]) if isinstance(given, KerasLayer) else list_of(made.run, given)

    def apply(self, call: Call) -> Value:
        if self.outputs is not ABSENT:
            return super().apply(call)
        layers, value = list_of(call.run, self.layers), call.raw(0, "inputs")
        if layers.values and isinstance(layers.values[0], Tensor):  # keras.Input
            value = layers.values.pop(0)
        return run_in_turn(call.run, layers, value, call.site)

    def attribute(self, run: Run, name: str) -> Value:
        return self.layers if name == "layers" else super().attribute(run, name)

    def invoke(self, name: str, call: Call) -> Value:
        if name == "add":
            self.layers.append(call.run, call.raw(0, "layer"))
            return None
        return self.layers.invoke(name, call) if name == "pop" else super().invoke(name, call)

    def copy_parts(self, run: Run, copy_of: Copier) -> None:
        super().copy_parts(run, copy_of)
        self.layers = copy_of(self.layers)


@library.function("keras", "Model Functional")
def functional(call: Call) -> Value:
    return Model(call, call.raw(1, "outputs", "output"))


class Clone(Model):
    """It has its original's outputs, but no list of layers to change."""

    def invoke(self, name: str, call: Call) -> Value:
        if name in ("add", "pop"):
            changed = Tensor(reason="the model's layers cannot be followed")
            self.outputs = call.run.written(self.outputs, changed, self.created_under)
        return super().invoke(name, call)


@library.function("keras.models", "clone_model")
@library.function("keras.utils", "multi_gpu_model")
def clone(call: Call) -> Value:
    original = call.arg(0, "model")
    if isinstance(original, Model) and "clone_function" not in call.keywords:
        return Clone(call, original.own_outputs(call))
    return Model(call, Unknown())


@library.method("compile")
def compile_unknown(receiver: Value, call: Call) -> Value:
    """Whatever is compiled with a loss is a model, so its labels can still be checked."""
    if "loss" in call.keywords or isinstance(call.raw(1), str):
        model = Model(call, as_tensor(call.run, receiver))
        if isinstance(receiver, Unknown):
            for name in _TRAINING:
                receiver.set_attribute(call.run, name, _Method(model, name))
        model.invoke("compile", call)
    return Unknown()


class _Method(Unknown):
    def __init__(self, model: Model, name: str) -> None:
        self.model = model
        self.name = name

    def call(self, call: Call) -> Value:
        return self.model.invoke(self.name, call)


def _as_batch(run: Run, outputs: Value) -> Value:
    if type(outputs) is List:
        return List(run, [map_leaves(each, partial(_as_batch, run)) for each in outputs.values], outputs.exact)
    return outputs.but(has_batch=True) if type(outputs) is Tensor else outputs

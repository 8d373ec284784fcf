"""What every Keras layer does."""

from outlayer.analyser.engine import ABSENT, Bound, Call, List, Run, Unknown, Value
from outlayer.analyser.libraries.core.analysis import state_of
from outlayer.analyser.libraries.core.layers import Layer, Transform
from outlayer.analyser.libraries.core.tensors import Tensor, Weight, as_tensor


def variant_of(spelling: str) -> str | None:
    return {"tensorflow": "tf.keras", "tf_keras": "tf_keras"}.get(spelling.partition(".")[0])


class KerasLayer(Layer):
    entry = "call"
    last_output: Value = ABSENT
    built = False

    def __init__(self, made: Call, transform: Transform | None = None) -> None:
        super().__init__(made, transform)
        name, dtype = made.raw(None, "name"), made.raw(None, "dtype")
        self.activation_site = made.site_of(0, "activation")
        self.name = name if isinstance(name, str) else None
        self.input_rank = declared_rank(made, made.keywords.get("input_shape")) if made.keywords else None
        self.float16 = dtype == "mixed_float16" or (dtype is ABSENT and state_of(made.run).mixed_float16)

    def call(self, call: Call) -> Value:
        own = self.own_entry()
        if own and not self.built:
            self._build(call)
        if isinstance(own, Bound) and "training" in own.function.parameters[len(call.args) + 1 :]:
            call.keywords = {"training": True} | call.keywords
        output = super().call(call)
        if isinstance(output, Tensor):
            output = output.but(name=self.name, float16=self.float16 if self.transform else output.float16)
        self.last_output = output
        return output

    def apply(self, call: Call) -> Value:
        if self.transform and self.input_rank:
            given = as_tensor(call.run, call.raw(0, "inputs"))
            if given.linear_layers == 0 and given.rank is None and not given.steps:  # Keras ignores it on later layers
                return self.transform(given.but(rank=self.input_rank), call)
        return super().apply(call)

    def attribute(self, run: Run, name: str) -> Value:
        if name == "output" and self.last_output is not ABSENT:
            return self.last_output
        return super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name in ("activation", "units", "return_sequences"):
            self.transform = None
            state_of(run).changed_layers |= {self.site, self.activation_site}

    def invoke(self, name: str, call: Call) -> Value:
        return Weight() if name == "add_weight" else super().invoke(name, call)

    def _build(self, call: Call) -> None:
        self.built = True
        build = self.own_method("build")
        if build and "input_shape" in build.function.parameters:
            build.call(call.with_args(Unknown()))


def declared_rank(made: Call, shape: Value) -> int | None:
    """The rank of a layer's input, by the shape of one example or else by its other arguments."""
    batch_shape = made.keywords.get("batch_shape", made.keywords.get("batch_input_shape"))
    if isinstance(shape, List) and shape.exact:
        # Keras 2 also takes plain rows for (None, n), which is often written by mistake.
        return None if len(shape.values) == 2 and shape.values[0] is None else len(shape.values) + 1
    if isinstance(batch_shape, List) and batch_shape.exact:
        return len(batch_shape.values)
    size_of_a_row = {"Dense": "input_dim", "Embedding": "input_length"}.get(made.name)
    return 2 if size_of_a_row in made.keywords else None

"""MONAI's transforms that turn an output into probabilities or labels."""

from outlayer.analyser.engine import Abstract, Call, List, Value
from outlayer.analyser.libraries.core.analysis import record
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, as_tensor


@library.function("monai.transforms", "Activations AsDiscrete")
class PostProcessing(Abstract):
    """MONAI applies these to one example, whose classes are on axis 0."""

    def __init__(self, made: Call) -> None:
        self.made = made

    def call(self, call: Call) -> Value:
        made, tensor = self.made, as_tensor(call.run, call.raw(0, "img"))
        if made.open or len(call.args) + len(call.keywords) > 1 or "other" in made.keywords:
            return call.unknown()
        if made.name == "AsDiscrete":
            return self._decide(tensor, call)
        for position, name in enumerate(("sigmoid", "softmax")):
            if (is_on := made.arg(position, name, default=False)) is True:
                tensor = tensor.activated(name, made.site, tensor.class_axis or 1)
                record(call.run, tensor, "activation", made.site)
            elif is_on is not False:
                return call.unknown()
        return tensor

    def _decide(self, tensor: Tensor, call: Call) -> Value:
        made, cut_off = self.made, self.made.arg(2, "threshold", default=None)
        if made.arg(0, "argmax") is True:
            return tensor.invoke("argmax", made.with_args(tensor.class_axis or 1))
        return call.unknown() if cut_off is None else tensor.invoke("ge", made.with_args(cut_off))


@library.function("monai.transforms", "Compose")
def compose(call: Call) -> Value:
    steps = call.arg(0, "transforms")
    is_post_processing = isinstance(steps, List) and any(isinstance(step, PostProcessing) for step in steps.values)
    return _Chain(steps) if isinstance(steps, List) and is_post_processing else call.unknown()


class _Chain(Abstract):
    def __init__(self, steps: List) -> None:
        # EnsureType only converts.
        self.steps = [step for step in steps.values if "EnsureType" not in (getattr(step, "reason", None) or "")]

    def call(self, call: Call) -> Value:
        value = call.raw(0)
        for step in self.steps:
            value = call.run.call(step, call.with_args(value))
        return value

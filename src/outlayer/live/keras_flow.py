"""Watch a Keras model run, and list the layers and functions behind each tensor, as a saved model would."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from types import FrameType
from typing import Any

from outlayer.live.arrays import leaves
from outlayer.live.tape import LIBRARIES, Tape, package
from outlayer.readers.saved.graph import INPUT, SavedLayer, model_outputs
from outlayer.rules import Rules

# Keras' own layers that only run the user's code.
_SEE_THROUGH = ("Lambda", "TFOpLambda", "InstanceMethod", "Pipeline", "TorchModuleWrapper")
_FUNCTIONS = {
    **dict.fromkeys(("cast", "convert_to_tensor", "identity", "linear"), "Identity"),
    **dict.fromkeys(("reshape", "squeeze", "squeeze_v2", "expand_dims", "expand_dims_v2"), "Reshape"),
    "relu": "ReLU",
    "log": "Log",
}
_LONGEST = 200  # layers kept behind a tensor


@dataclass(frozen=True, slots=True)
class _Call:
    frame: FrameType
    source: Any  # its first argument
    before: list[SavedLayer] | None
    layer: Any = None
    function: SavedLayer | None = None
    see_through: bool = False


class Recorder:
    """A profile hook sees every backend alike, and needs nothing in Keras to be patched."""

    def __init__(self, keras: Any, rules: Rules) -> None:
        self.keras = keras
        self.tape: Tape[list[SavedLayer]] = Tape()
        self.calls: list[_Call] = []
        self.kind_of = cache(lambda name: _FUNCTIONS.get(name) or rules.activation_named(name))

    @contextmanager
    def watching(self, x: Any) -> Iterator[None]:
        for _, tensor in leaves(x):
            self.tape.put(tensor, [SavedLayer(INPUT, "input", input_rank=len(tensor.shape))])
        previous: Any = sys.getprofile()
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(previous if callable(previous) else None)
            if hasattr(previous, "enable"):  # cProfile
                previous.enable()

    def _on_event(self, frame: FrameType, event: str, result: Any) -> None:
        if event == "call" and (not self.calls or self.calls[-1].see_through):
            self._enter(frame)
        elif event == "return" and self.calls and self.calls[-1].frame is frame:
            self._leave(self.calls.pop(), result)

    def _enter(self, frame: FrameType) -> None:
        name = frame.f_code.co_name
        if name not in ("__call__", "call") and (name.startswith("_") or not self.kind_of(name)):
            return
        names, rest, keywords, values = inspect.getargvalues(frame)
        given = [*(values[each] for each in names), *values.get(rest or "", ())]
        first, source = [*given, None, None][:2]
        if name == "call":
            # Between `__call__` and `call`, Keras may have converted or cast the input.
            if self.calls and (outer := self.calls[-1]).layer is first and outer.before:
                self.tape.put(source, outer.before)
        elif package(frame.f_globals.get("__name__")) not in LIBRARIES:
            return
        elif name == "__call__":
            if isinstance(first, self.keras.layers.Layer):
                source = values.get(keywords or "", {}).get("inputs") if source is None else source
                self.calls.append(
                    _Call(frame, source, self.tape.get(source), first, None, self._runs_users_code(first))
                )
        elif (shape := getattr(first, "shape", None)) is not None:
            function = SavedLayer(self.kind_of(name) or "", self._owner(), _options(values), len(shape))
            self.calls.append(_Call(frame, first, self.tape.get(first), function=function))

    def _leave(self, call: _Call, result: Any) -> None:
        before = call.before or [SavedLayer("", self._owner())]
        for index, (_, tensor) in enumerate(leaves(result)):
            if call.see_through:
                self.tape.put(tensor, self.tape.get(tensor) or [SavedLayer("", call.layer.name)])
                continue
            if (function := call.function) is None:
                layers = _describe(call.layer, call.source, index)
            elif function.kind == "Reshape":
                layers = [replace(function, config={"target_shape": list(tensor.shape[1:]) or [1]})]
            else:
                layers = [function]
            self.tape.put(tensor, (layers + before)[:_LONGEST])

    def _owner(self) -> str:
        return str(self.calls[-1].layer.name) if self.calls else ""

    def _runs_users_code(self, layer: Any) -> bool:
        kind = type(layer)
        is_custom = package(kind.__module__) not in LIBRARIES
        return is_custom or isinstance(layer, self.keras.Model) or kind.__name__ in _SEE_THROUGH


def _options(values: dict[str, Any]) -> dict[str, Any]:
    """A function's arguments, under the names that the layer of the same job gives them."""
    options = {name: values.get(name) for name in ("max_value", "threshold")}
    slope = values.get("negative_slope", values.get("alpha"))
    return options | {"negative_slope": slope, "axis": values.get("axis", values.get("dim"))}


def _describe(layer: Any, source: Any, result: int) -> list[SavedLayer]:
    """One of Keras' own layers, and those that it wraps."""
    try:
        entry = {"class_name": type(layer).__name__, "config": layer.get_config()}
        entry["build_config"] = {"input_shape": [None] * len(getattr(source, "shape", ()))}
        (output,) = model_outputs({"class_name": "Sequential", "config": {"layers": [entry]}})
    except Exception:  # it holds something of the user's that has no config
        return [SavedLayer("", layer.name)]
    last, *others = output.layers
    if not others or others.pop().kind != INPUT:
        others.append(SavedLayer("", layer.name))
    return [replace(last, result=result, inputs=len(leaves(source))), *others]

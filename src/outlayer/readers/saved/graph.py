"""Follow a saved model's graph from each output back towards its input."""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

INPUT = "InputLayer"
_MAX_CHAIN = 200  # layers followed from one output
_KERAS_MODULE = re.compile(r"(tf_keras|keras|tensorflow)(\.|$)")
Reference = list[Any]  # a layer's name, which call of it, and which of its results


@dataclass(frozen=True, slots=True)
class SavedLayer:
    kind: str  # Keras' class name; empty for a custom layer
    name: str
    config: dict[str, Any] = field(default_factory=dict)
    input_rank: int | None = None
    arguments: dict[str, Any] = field(default_factory=dict)  # the keywords of its call
    result: int = 0  # which of its results is used
    inputs: int = 1
    repeats: int = 0  # the TimeDistributed wrappers around it


@dataclass(frozen=True, slots=True)
class ModelOutput:
    names: tuple[str, ...]  # what `compile` may call it
    layers: list[SavedLayer]  # the last layer first, down to the input or to a layer with several inputs


def is_from_keras(entry: dict[str, Any]) -> bool:
    """HDF5 files name no modules, and many functions are filed under `builtins`, so there the name must do."""
    module = entry.get("module", "builtins")
    return module == "builtins" or bool(_KERAS_MODULE.match(module or ""))


def model_outputs(model: dict[str, Any]) -> list[ModelOutput]:
    walker = _Walker()
    if not _entries(model):
        return [ModelOutput((), [])]
    config = model["config"]
    references = _references(config["output_layers"]) if "output_layers" in config else [("", [""])]
    return [
        ModelOutput((key, name), list(islice(walker.back_to_input(model, index), _MAX_CHAIN)))
        for index, (key, (name, *_)) in enumerate(references)
    ]


def layer_of(entry: dict[str, Any]) -> SavedLayer:
    config = entry.get("config")
    config = config if isinstance(config, dict) else {}
    shape = (entry.get("build_config") or {}).get("input_shape") or config.get("batch_input_shape")
    kind = entry["class_name"] if is_from_keras(entry) else ""
    name = entry.get("name") or config.get("name") or entry["class_name"]
    return SavedLayer(kind, str(name), config, _rank(shape or config.get("batch_shape")))


class _Walker:
    def __init__(self) -> None:
        self.indexes: dict[int, tuple[dict[str, Any], list[tuple[str, Reference]]]] = {}
        self.steps = 0

    def back_to_input(self, model: dict[str, Any], output: int) -> Iterator[SavedLayer]:
        self.steps = 0
        if start := (yield from self._back_through(model, output)):
            yield start

    def _back_through(
        self, entry: dict[str, Any], result: int, **call: Any
    ) -> Generator[SavedLayer, None, SavedLayer | None]:
        """Yield the layers inside an entry. Return its input, if the way back leads there."""
        self.steps += 1
        if self.steps > 10 * _MAX_CHAIN:  # a damaged file may hold a cycle
            return None
        layer = layer_of(entry)
        call["input_rank"] = call.get("input_rank") or layer.input_rank
        layer = replace(layer, result=result, **call)
        start: SavedLayer | None = SavedLayer(INPUT, layer.name, input_rank=layer.input_rank, repeats=layer.repeats)
        if "output_layers" in layer.config:
            return (yield from self._back_through_graph(layer.config, result, layer.repeats))
        if entry["class_name"] == "Sequential":
            for inner in reversed(_entries(entry)):
                if not (start := (yield from self._back_through(inner, 0, repeats=layer.repeats))):
                    break
        elif layer.kind == "TimeDistributed":
            yield layer
            start = yield from self._back_through(layer.config["layer"], 0, repeats=layer.repeats + 1)
        elif layer.kind != INPUT:
            yield layer
        return start

    def _back_through_graph(
        self, config: dict[str, Any], output: int, repeats: int
    ) -> Generator[SavedLayer, None, SavedLayer | None]:
        if id(config) not in self.indexes:
            by_name = {layer_of(entry).name: entry for entry in config["layers"]}
            self.indexes[id(config)] = by_name, _references(config["output_layers"])
        by_name, outputs = self.indexes[id(config)]
        name, call, result = outputs[output][1][:3]
        while (entry := by_name[name])["class_name"] != INPUT:
            calls = entry["inbound_nodes"]
            # Versions of Keras number the calls of a nested model differently, so only a single call is certain.
            is_certain = len(calls) == 1 or not _entries(entry)
            sources, rank, arguments = _read_call(calls[min(call, len(calls) - 1)]) if is_certain else ([], None, {})
            details = {"input_rank": rank, "arguments": arguments, "inputs": len(sources), "repeats": repeats}
            if not (yield from self._back_through(entry, result, **details)) or len(sources) != 1:
                return None
            name, call, result = sources[0][:3]
        return replace(layer_of(entry), repeats=repeats)


def _entries(model: dict[str, Any]) -> list[dict[str, Any]]:
    """The layers of a Sequential or functional model. Early versions kept a Sequential's as the config itself."""
    config = model.get("config") or {}
    if model["class_name"] != "Sequential" and "output_layers" not in config:
        return []
    return list(config if isinstance(config, list) else config["layers"])


def _is_reference(value: Any) -> bool:
    return isinstance(value, list) and len(value) in (3, 4) and isinstance(value[0], str) and isinstance(value[1], int)


def _references(value: Any, key: str = "") -> list[tuple[str, Reference]]:
    """The references in a nest of lists and dicts, each with its key, in the order that Keras flattens them."""
    if _is_reference(value):
        return [(key, value)]
    if isinstance(value, dict):
        return [each for name in sorted(value) for each in _references(value[name], name)]
    return [each for item in value for each in _references(item, key)] if isinstance(value, list) else []


def _read_call(call: Any) -> tuple[list[Reference], int | None, dict[str, Any]]:
    """A call's input tensors, the rank of the first, and its keyword arguments."""
    if isinstance(call, dict) and "args" in call:  # Keras 3
        tensors = list(_keras_tensors(call))
        rank = _rank(tensors[0]["shape"]) if tensors else None
        return [tensor["keras_history"] for tensor in tensors], rank, call.get("kwargs") or {}
    sources = [reference for _, reference in _references(call)]
    arguments = sources[0][3] if sources and len(sources[0]) == 4 else {}
    sources += [reference for _, reference in _references(arguments)]
    return [source for source in sources if source[0] != "_CONSTANT_VALUE"], None, arguments


def _keras_tensors(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and value.get("class_name") == "__keras_tensor__":
        yield value["config"]
    elif isinstance(value, dict):
        for key, item in value.items():
            if key != "mask":
                yield from _keras_tensors(item)
    elif isinstance(value, list):
        for item in value:
            yield from _keras_tensors(item)


def _rank(shape: Any) -> int | None:
    is_shape = isinstance(shape, list) and all(size is None or isinstance(size, int) for size in shape)
    return len(shape) or None if is_shape else None

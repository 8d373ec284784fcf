"""Pair the outputs of a live Keras model with their losses, metrics and labels."""

import inspect
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.live.arrays import NUMERIC, as_labels, is_several, leaves, map_inputs, require_batch, to_numpy
from outlayer.live.keras_flow import Recorder
from outlayer.live.keras_trial import as_tensor, loss_failure, stand_in
from outlayer.live.observation import Observation, users_code
from outlayer.live.state import untouched
from outlayer.live.tape import LIBRARIES, package
from outlayer.live.targets import filled_shape
from outlayer.live.trial import Failure
from outlayer.readers.saved.compiled import losses_and_metrics, read_loss, read_metrics
from outlayer.readers.saved.containers import SavedModel
from outlayer.readers.saved.graph import ModelOutput, model_outputs
from outlayer.readers.saved.heads import read_output
from outlayer.records import Output, Pairing, Span
from outlayer.rules import Rules

LARGEST_BATCH = 256  # a longer x is taken for a whole data set, and cut
_BATCH = 8  # examples in a stand-in for the output
_NEEDS_X = "the model shows its head only when it runs; pass one batch of inputs as x"
_NO_LOSS = "it has no loss; compile the model, or pass loss"
_OWN_STEP = "the model computes its loss in its own way; pass it as loss to check it"


@dataclass(frozen=True, slots=True)
class _Head:
    output: ModelOutput
    shape: tuple[int, ...] | None = None  # with 0 for a size that is left open
    tensor: Any = None  # if the model ran on the user's own batch
    penalties: tuple[Any, ...] = ()  # that the layers then added to the loss


@contextmanager
def _no_new_tensorflow() -> Iterator[None]:
    """To write any config, Keras 3 imports TensorFlow on every backend, unless it believes that there is none."""
    lazy = getattr(sys.modules.get("keras.src.utils.module_utils"), "tensorflow", None)
    with ExitStack() as undo:
        if lazy is not None and "tensorflow" not in sys.modules:
            undo.callback(setattr, lazy, "_available", lazy._available)
            lazy._available = False
        yield


@_no_new_tensorflow()
def keras_observations(
    keras: Any, model: Any, y: Any, loss: Any, x: Any, span: Span, rules: Rules
) -> list[Observation]:
    require_batch(x)
    heads = _heads(keras, model, x, span, rules)
    outputs = [head.output for head in heads]
    own_step = loss is None and _has_own_step(model)
    compiled = {"loss": _as_config(getattr(model, "loss", None) if loss is None else loss), **_metrics(model)}
    _require_losses(compiled["loss"], outputs)
    saved = SavedModel(model={}, compiled=compiled, keras_2=not hasattr(keras, "ops"))

    observations = []
    shares = losses_and_metrics(saved, outputs)
    for index, (head, (given_loss, given_metrics)) in enumerate(zip(heads, shares, strict=True)):
        given_loss = _looked_up(given_loss, keras)
        pairing = _pairing(head, given_loss, given_metrics, saved, span, rules)
        if own_step:
            pairing = replace(pairing, loss=None, reason=_OWN_STEP)
        known = pairing.loss
        labels = _labels_for(y, index, outputs) if known and (head.output.layers or head.shape) else None
        tried = labels if known else _labels_for_custom_loss(y, index, heads)
        can_try = given_loss and not own_step and tried is not None and tried.dtype.kind in NUMERIC
        observations.append(
            Observation(
                "output" if len(heads) == 1 else f"output '{next(filter(None, head.output.names), index)}'",
                pairing,
                labels,
                class_axis=_class_axis(head.shape or (), pairing.output),
                ignored=given_loss["config"]["ignore_class"] if known and known.ignores_ids else None,
                trial=partial(_trial, keras, model, head, given_loss, tried) if can_try else None,
            )
        )
    return observations


def _pairing(head: _Head, loss: Any, metrics: list[Any], saved: SavedModel, span: Span, rules: Rules) -> Pairing:
    output, reason = read_output(head.output.layers, span, rules)
    if not head.output.layers:
        reason = _NEEDS_X if head.shape is None else "the output cannot be traced to a layer"
    output = _with_shape(output or Output(span, from_layer=False), head.shape)
    known, loss_reason = read_loss(loss, saved, span, rules) if loss else (None, _NO_LOSS)
    pairing = Pairing(span, "keras", output, known, metrics=read_metrics(metrics, span, rules))
    return replace(pairing, reason=loss_reason or reason, variant="tf_keras" if saved.keras_2 else None)


def _class_axis(shape: tuple[int, ...], output: Output | None) -> int:
    """The last axis, unless the layer's nodes are only on axis 1, as under `channels_first`."""
    return 1 if output and len(shape) > 2 and shape[-1] != output.units == shape[1] else -1


@_no_new_tensorflow()
def _trial(keras: Any, model: Any, head: _Head, loss: Any, labels: Any) -> Failure | None:
    loss = loss if isinstance(loss, str) else loss["given"]
    if head.tensor is not None:
        return loss_failure(keras, loss, labels, head.tensor, head.penalties)
    shape = filled_shape((_BATCH, *head.shape[1:]), labels.shape) if head.shape else None
    return loss_failure(keras, loss, labels, stand_in(model, shape), ()) if shape else None


def _labels_for_custom_loss(y: Any, index: int, heads: list[_Head]) -> Any:
    """A custom loss is tried only on a real output, and not if it may take several tensors at once."""
    if heads[index].tensor is None:
        return None
    keys = [head.output.names[0] for head in heads]
    if keys[index] and keys.count(keys[index]) > 1:
        return None
    with suppress(OutlayerError):
        return _labels_for(y, index, [head.output for head in heads])
    return None


def _heads(keras: Any, model: Any, x: Any, span: Span, rules: Rules) -> list[_Head]:
    if x is not None:
        with users_code("x: the model failed on it", "Pass one batch, as you would to the model itself."):
            return _observe(keras, model, x, rules)
    heads = _from_config(model)
    if any(read_output(head.output.layers, span, rules)[1] for head in heads):
        # Zeros show what a Lambda or a custom layer does, if the model takes them.
        with suppress(Exception):
            inputs = model.inputs[0] if hasattr(model, "pop") else model.input
            observed = _observe(keras, model, map_inputs(_zeros, inputs), rules)
            return [_Head(head.output, head.shape) for head in observed]
    return heads


def _from_config(model: Any) -> list[_Head]:
    tensors = getattr(model, "outputs", None) or []
    shapes: list[tuple[int, ...] | None] = list(map(_shape, tensors))
    # Sequential and functional models only; any subclass may have its own `call`.
    if package(type(model).call.__module__) in LIBRARIES:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):  # a custom layer may have no config
            kind = "Sequential" if hasattr(model, "pop") else "Functional"
            outputs = model_outputs({"class_name": kind, "config": model.get_config()})
            return list(map(_Head, outputs, shapes or [None], strict=True))
    return [_Head(ModelOutput((name,), [])) for name in getattr(model, "output_names", None) or [""]]


def _zeros(tensor: Any) -> Any:
    return np.zeros((tensor.shape[0] or 2, *tensor.shape[1:]), getattr(tensor.dtype, "name", tensor.dtype))


def _observe(keras: Any, model: Any, x: Any, rules: Rules) -> list[_Head]:
    inputs = getattr(model, "inputs", None)
    fixed_size = inputs[0].shape[0] if inputs else None
    recorder = Recorder(keras, rules)
    with ExitStack() as stack:
        stack.enter_context(untouched(model))
        x = map_inputs(partial(_as_input, size=fixed_size, keras=keras), x)
        if tensorflow := sys.modules.get("tensorflow"):  # a tf.function hides its operations
            stack.callback(tensorflow.config.run_functions_eagerly, tensorflow.config.functions_run_eagerly())
            tensorflow.config.run_functions_eagerly(True)
        takes_mode = not hasattr(keras, "ops") or "training" in inspect.signature(model.call).parameters
        with recorder.watching(x):
            result = model(x, training=True) if takes_mode else model(x)
        penalties = tuple(model.losses)
    tensors = leaves(result)
    if not tensors:
        raise OutlayerError(f"model: returned a {type(result).__name__} with no tensor in it.")
    names = getattr(model, "output_names", None) or [f"output_{at + 1}" for at in range(len(tensors))]
    heads = []
    for at, (key, tensor) in enumerate(tensors):
        output = ModelOutput((key, *names[at : at + 1]), recorder.tape.get(tensor) or [])
        heads.append(_Head(output, _shape(tensor), tensor, penalties))
    return heads


def _shape(tensor: Any) -> tuple[int, ...]:
    return tuple(size or 0 for size in tensor.shape)


def _as_input(given: Any, size: int | None, keras: Any) -> Any:
    if package(type(given).__module__) not in ("tensorflow", "jax", "jaxlib"):
        given = to_numpy(given)
    if len(given.shape) and given.shape[0] > (size or LARGEST_BATCH):
        given = given[: size or 32]
    if not isinstance(given, np.ndarray):
        return given
    if given.dtype.kind in "OUS":  # text, or the mixed columns of a DataFrame
        if isinstance(given.flat[0], str | bytes):
            return sys.modules["tensorflow"].constant(given) if "tensorflow" in sys.modules else given
        given = given.astype(float)
    return as_tensor(keras, given)


def _with_shape(output: Output, shape: tuple[int, ...] | None) -> Output:
    if not shape:
        return output
    units = output.units or (shape[-1] if len(shape) > 1 else 1) or None
    return replace(output, units=units, rank=len(shape), shape=shape)


def _has_own_step(model: Any) -> bool:
    steps = (getattr(type(model), name, None) for name in ("train_step", "compute_loss"))
    return any(step and package(step.__module__) not in LIBRARIES for step in steps)


def _metrics(model: Any) -> dict[str, Any]:
    compiled = getattr(model, "_compile_metrics", None) or getattr(model, "compiled_metrics", None)
    return {name: _as_config(getattr(compiled, f"_user_{name}", None)) for name in ("metrics", "weighted_metrics")}


def _as_config(given: Any) -> Any:
    """Losses or metrics as a saved model holds them. The user's own are only named, as they may have no config."""
    if given is None or isinstance(given, str):
        return given
    if isinstance(given, Mapping):
        return {key: _as_config(each) for key, each in given.items()}
    if isinstance(given, list | tuple):
        return list(map(_as_config, given))
    if not callable(given):
        raise OutlayerError(f"loss: should be a Keras loss, its name or a function, not {given!r}.")
    whole = given  # to compute the loss with
    given, options = (given.func, given.keywords) if isinstance(given, partial) else (given, {})
    module = getattr(given, "__module__", None) or "custom"
    if package(module) in LIBRARIES and hasattr(given, "get_config"):
        with suppress(Exception):
            options = given.get_config()
    name = getattr(given, "__name__", type(given).__name__)
    return {"class_name": name, "module": module, "config": options, "given": whole}


def _looked_up(loss: Any, keras: Any) -> Any:
    """What a loss's name means to this Keras, which knows the user's registered ones too."""
    if not isinstance(loss, str) or loss in ("crossentropy", "ce"):  # chosen by shape
        return loss
    try:
        return _as_config(keras.losses.get(loss))
    except ValueError:
        hint = did_you_mean(loss, (name for name in dir(keras.losses) if name.islower()))
        raise OutlayerError(f"loss: Keras has no loss '{loss}'.{hint}") from None


def _require_losses(given: Any, outputs: list[ModelOutput]) -> None:
    if not any(output.layers for output in outputs):
        return
    if isinstance(given, list) and len(given) != len(outputs):
        raise OutlayerError(f"loss: lists {len(given)} losses, but the model's outputs are {_names(outputs)}.")
    is_keyed = isinstance(given, dict) and "class_name" not in given
    if is_keyed and (unknown := given.keys() - {name for output in outputs for name in _aliases(output)}):
        raise OutlayerError(f"loss: is for {sorted(unknown)}, but the model's outputs are {_names(outputs)}.")


def _labels_for(y: Any, index: int, outputs: list[ModelOutput]) -> Any:
    if isinstance(y, Mapping):
        name = next((name for name in _aliases(outputs[index]) if name in y), None)
        if name is None:
            raise OutlayerError(f"y: has the keys {list(y)}, but the model's outputs are {_names(outputs)}.")
        y = y[name]
    elif is_several(y, len(outputs)) and (len(outputs) > 1 or hasattr(y[0], "shape")):
        y = y[index]
    elif y is not None and len(outputs) > 1:
        raise OutlayerError(f"y: should be a list or a dict, with the labels for each of {_names(outputs)}.")
    return None if y is None else as_labels(y)


def _aliases(output: ModelOutput) -> tuple[str, ...]:
    return (*output.names, *(layer.name for layer in output.layers[:1]))


def _names(outputs: list[ModelOutput]) -> list[str]:
    return [next(filter(None, _aliases(output)), "output") for output in outputs]

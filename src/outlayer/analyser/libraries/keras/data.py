"""Datasets and loaders."""

import re

from outlayer.analyser.engine import Call, List, Unknown, Value, as_int
from outlayer.analyser.libraries.core.arrays import Array, class_ids
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.literals import array_argument
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.datasets import Batches, Splits, labels_of

_CIFAR_CLASSES = 100
_CIFAR_SUPERCLASSES = 20


@library.function("keras.datasets", "*")
def keras_dataset(call: Call) -> Value:
    if call.name != "load_data":
        return Unknown()
    run = call.run
    name = run.library.resolve(call.spelling).name
    labels = labels_of(call, name.removesuffix(".load_data"))
    if labels.classes == _CIFAR_CLASSES and (mode := call.arg(0, "label_mode", default="fine")) != "fine":
        labels = class_ids(_CIFAR_SUPERCLASSES if mode == "coarse" else None, call.site)
    if "cifar" in name:
        labels = labels.copy(shape=(None, 1))
    pixels = Array(encoding="values", low=0, high=255, whole=True, site=call.site)
    inputs = pixels if "cifar" in name or "mnist" in name else Array()
    return tuple_of(run, tuple_of(run, inputs, labels), tuple_of(run, inputs.copy(), labels.copy()))


@library.function("tensorflow_datasets", "load")
def tensorflow_dataset(call: Call) -> Value:
    name, split = call.arg(0, "name"), call.arg(None, "split", default=None)
    if not isinstance(name, str) or call.arg(None, "as_supervised") is not True or "batch_size" in call.keywords:
        return Unknown()
    without_version = re.split("[/:]", name)[0]
    batches = Batches.of(call.run, labels_of(call, f"tensorflow_datasets.{without_version}"))
    loaded = batches if isinstance(split, str) else Splits(batches)
    return tuple_of(call.run, loaded, Unknown()) if call.arg(None, "with_info") is True else loaded


@library.function("tensorflow.data.Dataset", "from_tensor_slices")
def tensor_slices(call: Call) -> Value:
    parts = call.arg(0, "tensors")
    return Batches(parts if isinstance(parts, List) and parts.is_tuple else Unknown())


@library.function(
    "keras.utils", "image_dataset_from_directory text_dataset_from_directory audio_dataset_from_directory"
)
def from_directory(call: Call) -> Value:
    if call.arg(1, "labels", default="inferred") != "inferred":
        return Unknown()
    labels = _labels_by_mode(call, call.setting(2, "label_mode", default="int"), call.arg(3, "class_names"))
    batches = Batches.of(call.run, labels, is_batched=call.raw(None, "batch_size") is not None)
    return Splits(batches) if call.arg(None, "subset") == "both" else batches


@library.method("flow_from_directory flow_from_dataframe")
def flow_from_files(generator: Value, call: Call) -> Value:
    classes_position = 3 if call.name == "flow_from_directory" else 7
    mode = call.setting(classes_position + 1, "class_mode", default="categorical")
    return Batches.of(call.run, _labels_by_mode(call, mode, call.arg(classes_position, "classes")), is_batched=True)


@library.method("flow")
def flow(generator: Value, call: Call) -> Value:
    return Batches.of(call.run, array_argument(call, 1, "y"), is_batched=True)


def _labels_by_mode(call: Call, mode: Value, class_names: Value) -> Array:
    site = call.site_of(None, "class_mode", "label_mode")
    classes = as_int(class_names.length(call.run)) if isinstance(class_names, List) else None
    ids = class_ids(classes, site)
    match mode:
        case "int" | "sparse":
            return ids
        case "binary":
            # With more than two folders, the ids simply go on.
            return ids.copy(task=None, shape=(None,) if call.name.startswith("flow") else (None, 1))
        case "categorical":
            return ids.one_hot(site, classes or Unknown())
    return Array()

"""Datasets and loaders."""

from outlayer.analyser.engine import Call, Instance, List, Unknown, Value, is_constant
from outlayer.analyser.libraries.core.arrays import Array, class_ids, each_array
from outlayer.analyser.libraries.core.idioms import forget_unless_undefined, has_keyword, not_followed, tuple_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.datasets import Batches, Splits, labels_of


@library.function("torchvision.datasets", "*")
def torchvision_dataset(call: Call) -> Value:
    labels = labels_of(call, f"torchvision.datasets.{call.name}")
    return _unless_remapped(call, labels, transform_position=3) if labels.site else not_followed(call)


@library.function("torchvision.datasets", "ImageFolder")
def image_folder(call: Call) -> Value:
    return _unless_remapped(call, class_ids(None, call.site), transform_position=2)


def _unless_remapped(call: Call, labels: Array, transform_position: int) -> Batches:
    transformed = call.arg(transform_position, "target_transform", default=None) is not None
    return Batches.of(call.run, Array() if transformed or "what" in call.keywords else labels)


@library.function("torch.utils.data", "TensorDataset")
def tensor_dataset(call: Call) -> Value:
    return Batches(Unknown() if call.open else tuple_of(call.run, *call.args))


@library.function("torch.utils.data", "DataLoader Subset random_split")
def loader(call: Call) -> Value:
    run, source = call.run, call.arg(0, "dataset")
    if not isinstance(source, Batches | Instance) or call.arg(None, "collate_fn", default=None) is not None:
        return forget_unless_undefined(source)
    if isinstance(source, Instance) and source.base:
        return Unknown()  # it may remap the labels of the dataset that it extends
    examples, _ = source.elements(run)
    example = run.definite(examples[0])
    if isinstance(source, Instance):
        example = each_array(run, example, Array.stacked)
    if isinstance(example, List):
        picks_some = call.name == "Subset" or has_keyword(call, "sampler", "batch_sampler")
        example = List(run, [_batched(part, picks_some) for part in example.values], example.exact)
    return Splits(Batches(example)) if call.name == "random_split" else Batches(example)


def _batched(part: Value, picks_some: bool) -> Value:
    if is_constant(part):
        return Unknown()  # it becomes a tensor
    return part.subset() if picks_some and isinstance(part, Array) else part

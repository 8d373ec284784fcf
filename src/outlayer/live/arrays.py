"""Labels and inputs in the forms that people hold them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outlayer.errors import OutlayerError

NUMERIC = "biuf"
FULL_SAMPLE = 3  # rows that `sample_batch` needs to show a missing label and both extremes


def as_labels(given: Any) -> NDArray[Any]:
    """An array of numbers, with NaN for a missing one, or else of text."""
    if not hasattr(given, "shape") and not isinstance(given, list | tuple | range):
        raise OutlayerError(
            f"y: should be an array, a tensor, a Series, a DataFrame or a list, not a {type(given).__name__}. "
            "From a loader or a dataset, take a batch first: x, y = next(iter(loader))."
        )
    try:
        array = np.atleast_1d(to_numpy(given))
        if array.dtype.kind == "O":
            array = _from_objects(array)
    except (TypeError, ValueError) as error:
        raise OutlayerError(
            "y: should hold a number or a row of numbers for each example, with all rows of one length. "
            "Encode or pad the labels as you would for training."
        ) from error
    if not array.size:
        raise OutlayerError("y: is empty.")
    if array.dtype.kind not in NUMERIC + "UST":
        raise OutlayerError(f"y: holds values of type {array.dtype}, which are neither numbers nor names.")
    return array


def to_numpy(given: Any) -> NDArray[Any]:
    if hasattr(given, "detach"):
        given = given.detach().cpu().to_dense()
        given = given.float() if "bfloat" in str(given.dtype) else given
    elif hasattr(given, "toarray"):
        given = given.toarray()
    elif isinstance(given, list | tuple) and given and hasattr(given[0], "detach"):
        given = list(map(to_numpy, given))
    array = np.asarray(given)
    return array.astype("float32") if array.dtype.name == "bfloat16" else array


def _from_objects(array: NDArray[Any]) -> NDArray[Any]:
    values = [np.nan if value is None or type(value).__name__ == "NAType" else value for value in array.ravel()]
    plain = np.array(values)
    if plain.dtype.kind == "O":  # such as Decimal
        plain = plain.astype(float)
    return plain.reshape(*array.shape, *plain.shape[1:])


def sample_batch(labels: NDArray[Any], size: int) -> NDArray[Any]:
    """A batch of numbers with a missing label and both extremes in it, to show what a loss does with those."""
    if labels.dtype.kind not in NUMERIC:
        labels = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    if len(labels) == size:
        return labels.copy()
    known = np.nan_to_num(labels) if labels.dtype.kind == "f" else labels
    extremes = np.array([labels.argmax(), known.argmax(), known.argmin()]) // (labels.size // len(labels))
    return labels.take(np.concatenate([extremes, np.arange(size) % len(labels)])[:size], axis=0)


def leaves(nest: Any, key: str = "") -> list[tuple[str, Any]]:
    """The tensors in lists, tuples and dicts, each with its nearest key, in the order that Keras flattens them."""
    if isinstance(nest, Mapping):
        return [each for name in sorted(nest, key=str) for each in leaves(nest[name], str(name))]
    if isinstance(nest, list | tuple):
        return [each for item in nest for each in leaves(item, key)]
    return [(key, nest)] if hasattr(nest, "shape") else []


def map_inputs(convert: Callable[[Any], Any], x: Any) -> Any:
    """Convert each array of a batch. A list of numbers, or of rows of them, is one array."""
    if isinstance(x, Mapping):
        return {key: map_inputs(convert, value) for key, value in x.items()}
    if isinstance(x, list | tuple) and leaves(x):
        items = [map_inputs(convert, item) for item in x]
        return x._make(items) if hasattr(x, "_make") else type(x)(items)
    return convert(x) if hasattr(x, "shape") or isinstance(x, list) else x


def is_data_set(kind: type) -> bool:
    return any("Dataset" in base.__name__ or base.__name__ == "DataLoader" for base in kind.__mro__)


def require_batch(x: Any) -> None:
    if hasattr(x, "__next__") or hasattr(x, "batch_sampler") or is_data_set(type(x)):
        raise OutlayerError(f"x: should be one batch, not a {type(x).__name__}. Take one: x, y = next(iter(loader)).")


def is_several(y: Any, outputs: int) -> bool:
    """Whether `y` lists the labels of each output, and not the rows of one."""
    is_list = isinstance(y, list | tuple) and len(y) == outputs
    return is_list and all(each is None or isinstance(each, list) or len(getattr(each, "shape", ())) for each in y)

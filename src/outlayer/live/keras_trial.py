"""Compute a Keras loss as `fit` would."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outlayer.live.arrays import sample_batch, to_numpy
from outlayer.live.state import untouched
from outlayer.live.trial import Failure, crash, may_be_bad_luck, not_finite


def loss_failure(keras: Any, loss: Any, labels: NDArray[Any], output: Any, penalties: Sequence[Any]) -> Failure | None:
    """`penalties` are what the layers add to the loss."""
    size = output.shape[0] if len(output.shape) else len(labels)
    with untouched(loss):
        # An empty model matches ranks and dtypes as the real one would, and has no state to spoil.
        empty = keras.Model(name="trial")
        try:
            empty.compile(loss=loss)
            tensors = (as_tensor(keras, sample_batch(labels, size)), as_tensor(keras, output))
            value = empty.compute_loss(None, *tensors)
        except Exception as error:
            return crash(error)
    is_unlucky = len(labels) != size and may_be_bad_luck(output, size)
    return not_finite(penalties if is_unlucky else [value, *penalties])


def stand_in(model: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """An output that every stock loss takes, for a model that was not run. One that has diverged gives only NaN."""
    weights = (to_numpy(each.numpy()) for each in model.trainable_weights[-2:])
    has_diverged = any(each.size and np.isnan(each).all() for each in weights)
    return np.full(shape, np.nan if has_diverged else 0.5)


def as_tensor(keras: Any, given: Any) -> Any:
    if not isinstance(given, np.ndarray):
        return given
    given = given.astype(keras.backend.floatx() if given.dtype.kind == "f" else given.dtype)
    return (keras.ops if hasattr(keras, "ops") else sys.modules["tensorflow"]).convert_to_tensor(given)

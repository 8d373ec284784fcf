"""What each framework's observer hands back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from outlayer.errors import OutlayerError
from outlayer.live.trial import Failure
from outlayer.records import Pairing


@dataclass(frozen=True, slots=True)
class Observation:
    """A pairing whose target is still to be read from the labels."""

    name: str  # of the output
    pairing: Pairing
    labels: NDArray[Any] | None = None  # shaped as the loss gets them, but for their number
    dtype: str | None = None  # as the loss gets them, where the array cannot say
    class_axis: int = -1  # of the output
    ignored: int | None = None  # the class id that the loss skips
    trial: Callable[[], Failure | None] | None = None  # how the loss fares on the batch


@contextmanager
def users_code(failure: str, advice: str) -> Iterator[None]:
    """Say which argument an exception came from. The exception stays attached as the cause."""
    try:
        yield
    except OutlayerError:
        raise
    except Exception as error:
        raise OutlayerError(f"{failure}. {advice}\n{type(error).__name__}: {error}") from error

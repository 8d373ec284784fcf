"""What came of computing a loss for real."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from outlayer.live.arrays import FULL_SAMPLE, leaves, to_numpy


@dataclass(frozen=True, slots=True)
class Failure:
    case: Literal["crash", "not-finite"]
    reason: str


def crash(error: Exception) -> Failure:
    first_line = str(error).strip().partition("\n")[0]
    return Failure("crash", f"{type(error).__name__}: {first_line}".rstrip(". "))


def not_finite(losses: Iterable[Any]) -> Failure | None:
    values = [to_numpy(each) for each in losses]
    if all(np.isfinite(each).all() for each in values):
        return None
    return Failure("not-finite", "NaN" if any(np.isnan(each).any() for each in values) else "infinite")


def may_be_bad_luck(output: Any, size: int) -> bool:
    """Whether labels that were picked from all of y, and so belong to other inputs, could spoil a sound loss.

    They could name a class that the model has masked, and a very few could all be ignored.
    """
    values = [to_numpy(tensor) for _, tensor in leaves(output)]
    if any(np.isnan(each).any() for each in values):
        return False
    return size < FULL_SAMPLE or any(np.isneginf(each).any() for each in values)

"""Tally NumPy arrays, a block at a time, so that a memory-mapped file never has to fit in memory."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outlayer.errors import OutlayerError
from outlayer.labels.evidence import BRACKETS
from outlayer.labels.notation import PLAIN
from outlayer.labels.tally import MOST_DISTINCT, SUM_TOLERANCE, Bin, Column, Filled, Sum, Tally
from outlayer.labels.wording import UnusableError
from outlayer.records import Target

BLOCK = 2_000_000  # values
MOST_EXACT = 32768  # distinct whole numbers in a block
BINS = 512
LARGEST_TERM = 1e100  # of a row's sum, which must not overflow
FILLED: tuple[Filled, ...] = ("none", "some", "all")
SUMS: tuple[Sum, ...] = ("zero", "one", "usual", "other")


def load(path: Path) -> NDArray[Any]:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except (ValueError, OverflowError) as error:
        if "Python objects" in str(error):
            raise OutlayerError(
                "holds pickled Python objects, which are never loaded. Save it with y.astype(str) or y.astype(float)."
            ) from error
        raise OutlayerError(f"is not a whole .npy file ({error}).") from error


def as_columns(array: NDArray[Any], overlapping: bool = False) -> list[NDArray[Any]]:
    """The fields of a record array, or the slices along the last axis. A mask of ids is one column.

    Nothing shows that masks are `overlapping`, with a column for each class, so the caller must say so.
    """
    if array.dtype.names:
        return [array[name] for name in array.dtype.names]
    array = np.atleast_1d(array)
    if array.ndim == 1 or (array.ndim > 2 and not (overlapping or _has_class_axis(array))):
        return [array]
    return [array[..., at] for at in range(array.shape[-1])]


def _has_class_axis(array: NDArray[Any]) -> bool:
    if array.dtype.kind not in "biuf" or not array.size:
        return False
    return all(
        block.min() >= 0 and np.allclose(block.sum(axis=-1, dtype=float), 1, atol=SUM_TOLERANCE)
        for block in _blocks(array)
    )


def _blocks(array: NDArray[Any], width: int = 1) -> Iterator[NDArray[Any]]:
    step = max(1, BLOCK * len(array) // max(1, array.size * width))
    return (array[start : start + step] for start in range(0, len(array), step))


def tally_arrays(arrays: list[NDArray[Any]], names: list[str], missing: tuple[float, ...] = ()) -> Tally:
    tally = Tally([_tally_column(array, name) for array, name in zip(arrays, names, strict=True)])
    if arrays and arrays[0].ndim > 1:
        tally.notes.append("There is a label for each pixel or step, and each is counted as a row.")
    if len(arrays) > 1:
        if any(array.dtype.kind not in "biuf" for array in arrays):
            raise UnusableError("has several columns of text. Give --target one column at a time.")
        for blocks in zip(*(_blocks(array, len(arrays)) for array in arrays), strict=True):
            tally.row_kinds += _row_kinds(np.stack([block.ravel() for block in blocks], dtype=float), missing)
    return tally


def tally_sequences(array: NDArray[Any]) -> Tally:
    """An array with a row of tags for each example."""
    column = Column("tags", separator=BRACKETS, is_sequence=True, lists=len(array))
    for block in _blocks(array):
        tags, counts = np.unique(block, return_counts=True)
        column.tags.update(dict(zip(map(str, tags), counts.tolist(), strict=True)))
    return Tally([column])


def _tally_column(array: NDArray[Any], name: str) -> Column:
    if array.dtype.kind not in "biufUSOT":
        raise UnusableError(f"holds values of type {array.dtype}, which are neither numbers nor names.")
    column = Column(name, marks=PLAIN if array.dtype.kind in "biuf" else None)
    for block in _blocks(array):
        if column.marks:
            finite = block[np.isfinite(block)].astype(float)
            column.bins += _bins(finite)
            column.texts += Counter({"": block.size - finite.size})
            continue
        for label, rows in Counter(map(_text, block.ravel().tolist())).items():
            column.texts[label.strip()] += rows
        if len(column.texts) > MOST_DISTINCT:
            raise UnusableError("looks like an id or free text, not a label: its values hardly ever repeat.")
    return column


def _text(label: object) -> str:
    return label.decode(errors="backslashreplace") if isinstance(label, bytes) else "" if label is None else str(label)


def _bins(values: NDArray[np.float64]) -> list[Bin]:
    distinct, counts = np.unique(values, return_counts=True)
    whole = distinct == np.floor(distinct)
    if len(distinct) <= (MOST_EXACT if whole.all() else BINS):
        return list(map(Bin.of, distinct.tolist(), counts.tolist(), strict=False))
    # The two ends keep bins of their own, since either may be a sentinel.
    shares = np.linspace(0, 1, BINS)
    edges = distinct[1] * (1 - shares) + distinct[-2] * shares
    starts = np.unique([0, *np.searchsorted(distinct[:-1], edges), len(distinct) - 1])
    with np.errstate(over="ignore"):
        totals = np.add.reduceat(distinct * counts, starts)
    parts = (
        distinct[starts],
        np.maximum.reduceat(distinct, starts),
        np.add.reduceat(counts, starts),
        totals,
        np.logical_and.reduceat(whole, starts),
    )
    return list(map(Bin, *(part.tolist() for part in parts), strict=False))


def _row_kinds(columns: NDArray[np.float64], missing: tuple[float, ...]) -> Counter[tuple[Filled, Sum]]:
    known = np.isfinite(columns) & ~np.isin(columns, missing)
    sums = np.where(known, columns, 0).clip(0, LARGEST_TERM).sum(axis=0)
    usual = max(1, np.median(sums).round())
    filled = known.any(axis=0).astype(int) + known.all(axis=0)
    totals = np.select([sums == 0, abs(sums - 1) < SUM_TOLERANCE, abs(sums / usual - 1) < SUM_TOLERANCE], [0, 1, 2], 3)
    counts = np.bincount(4 * filled + totals).tolist()
    return Counter({(FILLED[kind // 4], SUMS[kind % 4]): rows for kind, rows in enumerate(counts)})


def with_facts(target: Target, array: NDArray[Any]) -> Target:
    """Add what the array shows whatever its task, and even if it poses none."""
    target = replace(target, shape=array.shape, dtype=array.dtype.name)
    if array.ndim > 1 or target.width is None:
        target = replace(target, width=array.shape[-1] if array.ndim > 1 else 1)
    if target.low is None and array.dtype.kind in "biuf" and (finite := array[np.isfinite(array)].astype(float)).size:
        whole = bool((finite == np.floor(finite)).all())
        target = replace(target, low=float(finite.min()), high=float(finite.max()), whole=whole)
    return target

"""From a path or an array to its labels."""

import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.labels.evidence import Labels
from outlayer.labels.meaning.sequences import interpret_sequences
from outlayer.labels.meaning.several import interpret_columns
from outlayer.labels.meaning.single import interpret_column
from outlayer.labels.notation import LOOKALIKES, NO_NUMBER
from outlayer.labels.sources.folders import read_folder
from outlayer.labels.sources.partitions import parquet_parts, partition_columns
from outlayer.labels.sources.rows import fold
from outlayer.labels.tally import Tally
from outlayer.labels.wording import LAST_RESORT, NOT_UTF8, ZERO_BYTES, UnusableError, listed_columns, quoted
from outlayer.records import Target

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MASKS = "Give a .npy file with the axes (examples, height, width), or leave out --data and give --classes."
SPAN = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")  # a column number, or a range of them


def read_labels(
    path: str | os.PathLike[str],
    target: Sequence[str] = (),
    *,
    encoding: str | None = None,
    task: str | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Labels:
    """Read the labels in a file or a folder.

    `target` holds column names, numbers from 1 or ranges such as 6-24, also joined by commas. `task` is a canonical
    name, and overrides the guess. During a long read, another thread calls `on_progress` with the share that is done.
    """
    file, target = Path(path), [target] if isinstance(target, str) else target
    with naming_errors(file, encoding):
        if file.is_dir() and (parts := parquet_parts(file)):
            keys = partition_columns(file, parts[0])
            found = _read_table(file, target or (keys if len(keys) == 1 else ()), encoding, task, on_progress)
        elif file.is_dir():
            if task in ("segmentation", "ner"):
                raise OutlayerError(f"is a folder, whose subfolders are the classes, so it does not fit --task {task}.")
            if target:
                raise OutlayerError("is a folder, whose subfolders are the classes. Leave out --target.")
            found = read_folder(file, task)
        elif is_array(file):
            found = _read_array(file, target, task)
        else:
            found = _read_table(file, target, encoding, task, on_progress)
    return replace(found, source=os.fspath(path))


def column_names(path: str | os.PathLike[str], encoding: str | None = None) -> tuple[str, ...]:
    """Each column's name, or a blank if it has none. Empty for a folder of classes or a plain array."""
    file = Path(path)
    with naming_errors(file, encoding):
        if file.is_dir() and not parquet_parts(file):
            return ()
        if not file.is_dir() and is_array(file):
            from outlayer.labels.sources.arrays import load

            return load(file).dtype.names or ()
        from outlayer.labels.sources.formats import open_table

        with open_table(file, (), encoding, None) as table:
            return tuple(table.names)


def profile_array(values: ArrayLike) -> Target:
    """What is known of labels in memory. Labels that pose no task, such as constant ones, still give their facts."""
    import numpy as np

    from outlayer.labels.sources.arrays import as_columns, tally_arrays, with_facts

    array = np.asarray(values)
    columns = as_columns(array)
    try:
        target = _interpret(tally_arrays(columns, [""] * len(columns)), None).target if array.size else Target()
    except UnusableError:
        target = Target()
    return with_facts(target, array)


def is_array(file: Path) -> bool:
    if file.exists() and not file.is_file():
        raise OutlayerError("is not a regular file. Save the labels to a file first.")
    with file.open("rb") as opened:
        return opened.read(6) == b"\x93NUMPY"


def _read_array(file: Path, target: Sequence[str], task: str | None) -> Labels:
    from outlayer.labels.sources.arrays import as_columns, load, tally_arrays, tally_sequences

    array = load(file)
    if not array.size:
        raise OutlayerError("is empty.")
    if task == "ner" and array.ndim == 2 and array.dtype.kind in "iU":
        return _interpret(tally_sequences(array), task)
    overlapping = task == "multilabel"
    if task == "segmentation" and array.ndim > 2:  # channels that are not one-hot are masks that overlap
        overlapping = array.ndim == 4 and len(as_columns(array)) == 1
        task = "multilabel" if overlapping and array.shape[-1] > 1 else "multiclass"
    columns = as_columns(array, overlapping)
    names = array.dtype.names or [""] * len(columns)
    places = choose_columns(names, target) if target or array.dtype.names else range(len(columns))
    chosen, titles = [columns[at] for at in places], [names[at] or f"column {at + 1}" for at in places]
    found = _interpret(tally_arrays(chosen, titles), task)
    if len(chosen) > 1 and found.sentinels:
        found = _interpret(tally_arrays(chosen, titles, found.sentinels), task)
    return _with_mask_note(replace(found, axes=chosen[0].ndim - 1))


def _with_mask_note(found: Labels) -> Labels:
    if found.axes > 1 and found.form == "ids" and len(found.classes) > 2 and found.classes[-1].value == 255:
        note = "255 often marks pixels to ignore, but it is read as a class. If so, leave it out of your scores."
        return replace(found, notes=(*found.notes, note))
    return found


def _read_table(
    file: Path,
    target: Sequence[str],
    encoding: str | None,
    task: str | None,
    on_progress: Callable[[float], None] | None,
) -> Labels:
    from outlayer.labels.sources.formats import open_table
    from outlayer.labels.sources.scan import Scan

    with open_table(file, target, encoding, on_progress) as table:
        places = choose_columns(table.names, target or table.usual_target)
        titles = [table.names[at] or f"column {at + 1}" for at in places]
        try:
            scan = Scan(table, places, titles, task)
            found = _interpret(scan.tally(), task)
            unforeseen = found.sentinels or any(marker.lower() not in NO_NUMBER for marker in found.markers)
            if len(found.columns) > 1 and unforeseen:  # they change which rows are complete
                found = _interpret(scan.tally(found.sentinels, found.markers), task)
        except UnusableError as error:
            error.columns = [table.names[at] or str(at + 1) for at in places]
            raise
    return found


def _interpret(tally: Tally, task: str | None) -> Labels:
    first = tally.columns[0]
    if first.is_sequence and first.separator:
        found = interpret_sequences(first.tags, first.lists, first.texts, first.separator, task)
    elif task == "segmentation":
        raise UnusableError(f"holds no masks, which --task segmentation needs. {MASKS}")
    elif task == "ner":
        raise UnusableError(
            "holds no sequences of tags, which --task ner needs. Give a column of lists, or a CoNLL file."
        )
    elif len(tally.columns) == 1:
        found = interpret_column(first, task, tally.hint)
    else:
        found = interpret_columns(tally, task)
    written = "".join(tally.texts)
    extra_rows = [
        row
        for row in tally.extra_rows
        if not all(column.holds(cell, found.marks) for column, cell in zip(tally.columns, row, strict=False))
    ]
    return replace(
        found,
        columns=tuple(column.name for column in tally.columns),
        notes=(*tally.notes, *found.notes),
        packed=tally.packed,
        skipped=tally.skipped,
        extra_rows=tuple(extra_rows),
        lookalikes="".join(mark for mark in LOOKALIKES if mark in written),
    )


def choose_columns(names: Sequence[str], target: Sequence[str]) -> list[int]:
    """The places of the target's columns."""
    if not target:
        if len(names) == 1:
            return [0]
        raise OutlayerError(f"has {len(names):,} columns. Choose the labels with --target. {listed_columns(names)}")
    folded = list(map(fold, names))
    places: list[int] = []
    for given in target:
        for part in [given] if fold(given) in folded else given.split(","):
            matches = [at for at, name in enumerate(names) if name == part]
            matches = matches or [at for at, name in enumerate(folded) if name == fold(part)]
            if not matches and (span := SPAN.fullmatch(part.strip())):
                first, last = int(span[1]), int(span[2] or span[1])
                if 1 <= first <= last <= len(names):
                    places += range(first - 1, last)
                    continue
            if not part.strip() or not matches:
                raise OutlayerError(
                    f"has no column {quoted([part])}.{did_you_mean(part, filter(str.isprintable, names))} "
                    f"{listed_columns(names)}"
                )
            if len(matches) > 1:
                numbers = " or ".join(str(at + 1) for at in matches)
                raise OutlayerError(f"has several columns named {quoted([part])}. Give --target a number: {numbers}.")
            places += matches
    return list(dict.fromkeys(places))


@contextmanager
def naming_errors(file: Path, encoding: str | None) -> Iterator[None]:
    """Put the file's name before an error. This package words its errors for that, as in "is empty"."""
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise OutlayerError(f"--encoding {encoding!r} is not known. Try cp1252, latin-1 or utf-16.") from None
    try:
        yield
    except UnusableError as error:
        subject = f"The target {quoted(error.columns, 3)} in {file}" if error.columns else file
        raise OutlayerError(f"{subject} {error}") from error
    except OutlayerError as error:
        raise OutlayerError(f"{file} {error}") from error
    except UnicodeError as error:
        cure = str(error) if error.args == (ZERO_BYTES,) else LAST_RESORT
        problem = f"is not {encoding} text. Try another encoding. {cure}" if encoding else NOT_UTF8.format(where="")
        raise OutlayerError(f"{file} {problem}") from error
    except FileNotFoundError as error:
        raise OutlayerError(f"{file} does not exist. Check the path.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise OutlayerError(f"{file} cannot be read: {getattr(error, 'strerror', None) or error}.") from error

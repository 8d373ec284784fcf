"""Read a folder that has a subfolder for each class."""

import os
from collections import Counter
from pathlib import Path

from outlayer.errors import OutlayerError
from outlayer.labels.evidence import LabelClass, Labels
from outlayer.labels.meaning.guess import Guess
from outlayer.labels.meaning.tasks import VALUE_TASKS, settle
from outlayer.labels.wording import contradiction, counted, quoted
from outlayer.records import Target

SPLITS = frozenset({"train", "training", "test", "testing", "val", "valid", "validation", "dev", "eval"})
CLUTTER = frozenset({"__macosx", "__pycache__", "thumbs.db", "desktop.ini"})


def read_folder(path: Path, task: str | None) -> Labels:
    """Every subfolder is a class, in the order that the frameworks' folder loaders give them."""
    entries = sorted(entry for entry in path.iterdir() if _is_content(entry.name))
    folders = [entry for entry in entries if entry.is_dir()]
    _refuse_splits(folders)
    counts = {folder.name: _count_files(folder) for folder in folders}
    rows = sum(counts.values())
    if sum(map(bool, counts.values())) < 2:
        raise OutlayerError("needs a subfolder of examples for each class, and at least two. Or give --data a file.")
    guess = Guess("binary" if len(counts) == 2 else "multiclass", f"{len(counts):,} subfolders, one for each class")
    if task in VALUE_TASKS or task == "multilabel" or (task == "binary" and len(counts) > 2):
        raise contradiction(task, f"it has {guess.reason}", guess.task)
    notes = []
    if loose := len(entries) - len(folders):
        notes.append(f"Skipped {counted(loose, 'file')} outside the subfolders.")
    if task == "ordinal":
        notes.append("The classes are in the order of the subfolders' names.")
    classes = tuple(LabelClass(name, count, rows, (name,)) for name, count in counts.items())
    target = Target(guessed=len(classes) > 2, classes=len(classes), width=1)
    found = Labels("names", guess.task, guess.reason, target, rows, classes=classes, notes=tuple(notes))
    return settle(found, guess, task, Counter())


def _refuse_splits(folders: list[Path]) -> None:
    splits = [folder for folder in folders if folder.name.lower() in SPLITS]
    training = [folder for folder in splits if folder.name.lower().startswith("train")]
    if training and len(splits) > len(folders) / 2:
        raise OutlayerError(f"holds the splits {quoted(split.name for split in splits)}. Pass --data {training[0]}.")


def _is_content(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in CLUTTER


def _count_files(folder: Path) -> int:
    count = 0
    for _, subfolders, files in os.walk(folder):
        subfolders[:] = filter(_is_content, subfolders)
        count += sum(map(_is_content, files))
    return count

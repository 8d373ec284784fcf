"""Recognise a Parquet table that was saved as a folder, as Spark and `to_parquet(partition_cols=...)` do."""

from pathlib import Path
from urllib.parse import unquote

from outlayer.labels.sources.text import starts_with

PARQUET = b"PAR1"
SUFFIXES = ("", ".parquet", ".parq", ".pq")  # spares opening every file in a folder of images


def parquet_parts(folder: Path) -> list[Path]:
    """The table's files. There are none if a subfolder is not named like `year=2024`, since then it is a class."""
    parts: list[Path] = []
    for parent, subfolders, names in folder.walk():
        subfolders[:] = filter(_is_data, subfolders)
        if not all("=" in name for name in subfolders):
            return []
        files = (parent / name for name in names if _is_data(name))
        parts += (file for file in files if file.suffix.lower() in SUFFIXES and file.is_file())
    return sorted(part for part in parts if starts_with(part, PARQUET))


def partition_columns(folder: Path, part: Path) -> list[str]:
    return [unquote(name.partition("=")[0]) for name in part.relative_to(folder).parent.parts]


def _is_data(name: str) -> bool:
    """Writers keep their own records under names such as _SUCCESS and _metadata."""
    return not name.startswith(".") and ("=" in name or not name.startswith("_"))

"""Read a text file, gzipped or not."""

import gzip
import json
import os
import shutil
from collections import deque
from pathlib import Path
from typing import TextIO

from outlayer.errors import OutlayerError
from outlayer.labels.wording import ZERO_BYTES

HEAD_ROWS = 2000
HEAD_CHARACTERS = 1_000_000
LONGEST_ROW = 2_000_000  # bytes
TAIL = 65_536  # bytes


def starts_with(path: Path, *signatures: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith(signatures)


def compression(path: Path) -> str:
    return "gzip" if starts_with(path, b"\x1f\x8b") else "none"


def unicode_encoding(path: Path) -> str:
    """UTF-8, unless the first bytes name UTF-16 or UTF-32, as in Excel's "Unicode text"."""
    with gzip.open(path) if compression(path) == "gzip" else path.open("rb") as file:
        return json.detect_encoding(file.read(4))


def open_text(path: Path, encoding: str = "utf-8-sig") -> TextIO:
    if compression(path) == "gzip":
        return gzip.open(path, "rt", encoding=encoding, newline="")
    return path.open(encoding=encoding, newline="")


def export_utf8(path: Path, encoding: str, copy: Path) -> None:
    with open_text(path, encoding) as source, copy.open("w", encoding="utf-8", newline="") as target:
        target.write(source.read(1).removeprefix("\N{BOM}"))
        shutil.copyfileobj(source, target)


def read_head(path: Path) -> list[str]:
    lines: list[str] = []
    size = 0
    with open_text(path) as file:
        while len(lines) < HEAD_ROWS and size < HEAD_CHARACTERS and (line := file.readline(LONGEST_ROW)):
            lines.append(line)
            size += len(line)
    if not any(line.strip() for line in lines):
        raise OutlayerError("is empty.")
    if "\0" in lines[0]:
        raise UnicodeError(ZERO_BYTES)
    return lines


def is_whole(head: list[str]) -> bool:
    """Whether the file ended before its head did."""
    return len(head) < HEAD_ROWS and sum(map(len, head)) < HEAD_CHARACTERS


def read_tail(path: Path) -> list[str]:
    """The last lines, without their ends."""
    if compression(path) == "gzip":
        with gzip.open(path) as unpacked:
            end = b"".join(deque(iter(lambda: unpacked.read(TAIL), b""), maxlen=2))
    else:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL))
            end = file.read()
    return [line.decode(errors="replace") for line in end.splitlines()[1:]]

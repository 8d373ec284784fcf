"""Copy a file in Weka's format, ARFF, as CSV, so that it is read like any other table."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from pathlib import Path

from outlayer.errors import OutlayerError
from outlayer.labels.meaning.tags import unquote

QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)", re.IGNORECASE)
CELL = re.compile(rf"{QUOTED}|[^,\s%]+|%.*")  # or the comment that ends a row


def is_arff(head: Iterable[str]) -> bool:
    return re.match(r"@relation\s", next(_without_comments(head), ""), re.IGNORECASE) is not None


def export_arff(file: Iterable[str], copy: Path) -> int:
    """Returns the number of lines above the data."""
    file = iter(file)
    declarations = list(takewhile(lambda line: not line.strip().lower().startswith("@data"), file))
    names = [unquote(found[1]) for line in declarations if (found := ATTRIBUTE.match(line.strip()))]
    with copy.open("w", encoding="utf-8", newline="") as target:
        csv.writer(target).writerows(chain([names], map(_cells, _without_comments(file))))
    return len(declarations) + 1


def _without_comments(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in map(str.strip, lines) if line and not line.startswith("%"))


def _cells(line: str) -> list[str]:
    if line.startswith("{"):
        raise OutlayerError("is a sparse ARFF file, which is not read. Save it as CSV, or as ARFF with full rows.")
    return [unquote(cell) for cell in CELL.findall(line) if not cell.startswith("%")]

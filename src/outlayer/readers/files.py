"""Hand a config or a saved model to its reader."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from outlayer.errors import SkippedError, UnreadableError
from outlayer.readers.configs import read_config
from outlayer.readers.configs.sniffing import MAX_CONFIG_BYTES, Signs
from outlayer.readers.text import decode, is_saved_model
from outlayer.records import Pairing, Problem, Span
from outlayer.rules import Rules

_START_BYTES = 2**16
_SEARCHED_BYTES = 2**25  # of a large file that the user names
# What Git LFS and git-annex leave in place of a file that was not fetched.
_POINTER = re.compile(rb"version https://git-lfs|/annex/objects/|(\.\./)*\.git/annex/")
_KERAS_JSON = re.compile(r'"class_name":\s*"(Sequential|Functional|Model)"|"registered_name":')


@contextmanager
def reading() -> Iterator[None]:
    """Ends the process that reads HDF5 files, if one was started."""
    try:
        yield
    finally:
        if hdf5 := sys.modules.get("outlayer.readers.saved.hdf5"):  # most runs never pay for its import
            hdf5.stop()


def read_file(
    path: str, rules: Rules, *, data: bytes | None = None, on_skip: Callable[[str, str], None] | None = None
) -> list[Pairing | Problem]:
    """The pairings of a config or saved model, and nothing for an unrelated file.

    `data` stands in for the file. `on_skip`, for a file that the user named, is told its path and why it is not read.
    """
    try:
        with open(path, "rb") if data is None else io.BytesIO(data) as file:
            return _read(file, path, rules, _SEARCHED_BYTES if on_skip else _START_BYTES)
    except SkippedError as error:
        if on_skip:
            on_skip(path, str(error))
        return []
    except UnreadableError as error:
        span = Span(path, error.line, error.column, error.line, error.column)
        return [Problem("unreadable-file", span, str(error), error.case)]
    except OSError as error:
        return [Problem("unreadable-file", Span(path), error.strerror or str(error))]


def _read(file: BinaryIO, path: str, rules: Rules, searched_bytes: int) -> list[Pairing | Problem]:
    start = file.read(_START_BYTES)
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if _POINTER.match(start):
        raise SkippedError("it is a Git LFS or git-annex pointer to a file that was not fetched")
    if is_saved_model(path) or (path.lower().endswith(".json") and _KERAS_JSON.search(decode(path, start))):
        from outlayer.readers.saved import read_saved_model

        if pairings := read_saved_model(file, path, rules):
            return [*pairings]
        if is_saved_model(path):
            raise SkippedError("it holds no model's config, as with a file of weights or data")
        file.seek(0)
    if size <= MAX_CONFIG_BYTES:
        return read_config(decode(path, file.read()), path, rules)
    too_large = f"it is larger than the {MAX_CONFIG_BYTES // 2**20} MB that a config may be"
    signs = Signs(decode(path, file.read(searched_bytes)), rules)
    raise UnreadableError(too_large) if signs.has_head and signs.surely_a_model_config else SkippedError(too_large)

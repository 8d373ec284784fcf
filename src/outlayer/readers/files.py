"""Hand a config or a saved model to its reader."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from outlayer.errors import SkippedError, UnreadableError
from outlayer.readers.configs import read_config
from outlayer.readers.configs.sniffing import MAX_CONFIG_BYTES, Signs
from outlayer.records import Pairing, Problem, Reading, Span
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.text import decode, is_saved_model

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


def read_file(path: str, rules: Rules, workspace: Workspace, *, is_named: bool = False) -> Reading:
    """The pairings of a config or saved model, and nothing for an unrelated file."""
    key = "result", path, workspace.token(rules), is_named
    return workspace.memo.ask(key, lambda: _attempt(path, rules, workspace, is_named))


def _attempt(path: str, rules: Rules, workspace: Workspace, is_named: bool) -> Reading:
    try:
        with workspace.open(path) as file:
            return Reading(path, _read(file, path, rules, workspace, is_named))
    except SkippedError as error:
        return Reading(path, skipped=str(error))
    except UnreadableError as error:
        span = Span(path, error.line, error.column, error.line, error.column)
        return Reading(path, [Problem("unreadable-file", span, str(error), error.case)])
    except OSError as error:
        return Reading(path, [Problem("unreadable-file", Span(path), error.strerror or str(error))])
    except Exception as error:
        return Reading.of_crash(path, error)


def _read(file: BinaryIO, path: str, rules: Rules, workspace: Workspace, is_named: bool) -> list[Pairing | Problem]:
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
        return read_config(decode(path, file.read()), path, rules, workspace)
    too_large = f"it is larger than the {MAX_CONFIG_BYTES // 2**20} MB that a config may be"
    signs = Signs(decode(path, file.read(_SEARCHED_BYTES if is_named else _START_BYTES)), rules)
    raise UnreadableError(too_large) if signs.has_head and signs.surely_a_model_config else SkippedError(too_large)

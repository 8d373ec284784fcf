"""The files in the cache folder. A file that is missing, damaged or out of date reads as None, and no write fails."""

import os
import re
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256

from outlayer import __version__
from outlayer.storage.files import replace_file

MAX_BYTES = 256 * 2**20
MAX_FILES = 1_000

_SUFFIX = ".outlayer-cache"
# With the drafts of runs that were killed. The folder may hold a user's files too.
_OWN_NAME = re.compile(rf"[0-9a-f]{{32}}{re.escape(_SUFFIX)}(?:\.\w+\.tmp)?")
_PACKAGE = os.path.dirname(os.path.dirname(__file__))


def read(name: str) -> bytes | None:
    with suppress(OSError):
        with open(path := _path(name), "rb") as file:
            checksum, data = file.readline(), file.read()
        if checksum == _checksum(data):
            with suppress(OSError):
                os.utime(path)  # the files that were used last are kept longest
            return data
    return None


def write(name: str, data: bytes) -> None:
    path = _path(name)
    with suppress(OSError):
        if len(data) < MAX_BYTES:
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            replace_file(path, _checksum(data) + data, 0o600)
            _evict(os.path.dirname(path))


def _path(name: str) -> str:
    if not (folder := os.environ.get("OUTLAYER_CACHE_DIR")):
        from platformdirs import user_cache_dir

        folder = user_cache_dir("outlayer", appauthor=False)
    # Each installation has files of its own, so that two do not replace each other's in turn.
    return os.path.join(folder, sha256(ascii((_PACKAGE, name)).encode()).hexdigest()[:32] + _SUFFIX)


def _checksum(data: bytes) -> bytes:
    """It covers the program too, so that nothing is read that another version wrote."""
    digest = sha256(_program())
    digest.update(data)
    return digest.hexdigest().encode() + b"\n"


@cache
def _program() -> bytes:
    """What identifies this outlayer. In a checkout, the code changes while the version stays."""
    files, folders = [], [_PACKAGE]
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.is_dir():
                    files.append((entry.path, (status := entry.stat()).st_size, status.st_mtime_ns))
                elif entry.name != "__pycache__":
                    folders.append(entry.path)
    return ascii((__version__, sys.version, sorted(files))).encode()


def _evict(folder: str) -> None:
    with os.scandir(folder) as entries:
        files = [(entry.stat(), entry.path) for entry in entries if _OWN_NAME.fullmatch(entry.name)]
    size = 0
    for count, (status, path) in enumerate(sorted(files, key=lambda file: -file[0].st_mtime_ns), 1):
        size += status.st_size
        if size > MAX_BYTES or count > MAX_FILES:
            os.remove(path)

"""Read the attributes at the root of an HDF5 file.

One wrong byte can crash the HDF5 library or send it round in circles, so it runs in a process of its own. That process
is started afresh, as a fork is not safe beside the caller's threads, and it serves file after file.
"""

import io
import pickle
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, BinaryIO

from outlayer.errors import UnreadableError

Attributes = dict[str, str | bytes]

_worker: subprocess.Popen[bytes] | None = None


class NoH5pyError(UnreadableError):
    """The file may be sound, but what reads it is not installed."""

    case = "no-h5py"


def read_attributes(file: BinaryIO, names: tuple[str, ...]) -> Attributes | None:
    """Those that hold text, or None for a damaged file."""
    global _worker
    _worker = _worker or _start()
    try:
        _send(_worker, (file.getvalue() if isinstance(file, io.BytesIO) else file.name, names))
        attributes: Attributes | None = _receive(_worker)
    except EOFError, pickle.UnpicklingError:
        stop()
        return None
    return attributes


def stop() -> None:
    global _worker
    if worker := _worker:
        _worker = None
        _end(worker)


def _start() -> subprocess.Popen[bytes]:
    if find_spec("h5py") is None:
        raise NoH5pyError(f"h5py is not installed for Python {sys.version_info.major}.{sys.version_info.minor}")
    # -P keeps the worker from importing its neighbours, or anything in the folder that is being checked.
    command = [sys.executable, "-P", str(Path(__file__).with_name("hdf5_worker.py"))]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        if failure := _receive(worker):
            raise NoH5pyError(f"h5py does not load ({failure})")
    except BaseException:
        _end(worker)
        raise
    return worker


def _send(worker: subprocess.Popen[bytes], request: object) -> None:
    assert worker.stdin
    worker.stdin.write(pickle.dumps(request))
    worker.stdin.flush()


def _receive(worker: subprocess.Popen[bytes]) -> Any:
    assert worker.stdout
    return pickle.load(worker.stdout)


def _end(worker: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:
        worker.kill()

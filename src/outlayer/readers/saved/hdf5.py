"""Read the attributes at the root of an HDF5 file.

One wrong byte can crash the HDF5 library or send it round in circles, so it runs in a process of its own. That process
is started afresh, as a fork is not safe beside the caller's threads, and it serves file after file.
"""

import io
import pickle
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import BinaryIO

from outlayer.errors import UnreadableError

Attributes = dict[str, str | bytes]

_worker: Popen[bytes] | None = None


class NoH5pyError(UnreadableError):
    """The file may be sound, but what reads it is not installed."""

    case = "no-h5py"


def read_attributes(file: BinaryIO, names: tuple[str, ...]) -> Attributes | None:
    """Those that hold text, or None for a damaged file."""
    if find_spec("h5py") is None:
        raise NoH5pyError(f"h5py is not installed for Python {sys.version_info.major}.{sys.version_info.minor}")
    global _worker
    # -P keeps the worker from importing its neighbours, or anything in the folder that is being checked.
    command = [sys.executable, "-P", str(Path(__file__).with_name("hdf5_worker.py"))]
    _worker = _worker or Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    assert _worker.stdin and _worker.stdout
    try:
        pickle.dump((file.getvalue() if isinstance(file, io.BytesIO) else file.name, names), _worker.stdin)
        _worker.stdin.flush()
        answer: Attributes | str | None = pickle.load(_worker.stdout)
    except EOFError, pickle.UnpicklingError:  # the file made it crash
        stop()
        return None
    if isinstance(answer, str):
        raise NoH5pyError(f"h5py does not load ({answer})")
    return answer


def stop() -> None:
    global _worker
    if worker := _worker:
        _worker = None
        with suppress(BrokenPipeError), worker:
            worker.kill()

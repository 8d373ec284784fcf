"""Read the attributes at the root of an HDF5 file. Nothing else is opened, so no link is ever followed."""

import faulthandler
import multiprocessing
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import BinaryIO

import h5py

if sys.platform == "linux":
    import resource

MAX_CPU_SECONDS = 3
Attributes = dict[str, str | bytes]


def read_attributes(file: BinaryIO, names: tuple[str, ...]) -> Attributes | None:
    """Those that hold text, or None for a damaged file.

    One wrong byte can crash the HDF5 library or send it round in circles, so it runs in a process of its own wherever
    forking one is safe.
    """
    if sys.platform != "linux" or threading.active_count() > 1 or multiprocessing.current_process().daemon:
        return _read(file, names)
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_send, args=(file, names, sender))
    with sender:
        child.start()
    try:
        attributes: Attributes | None = receiver.recv()
    except EOFError:
        attributes = None
    finally:
        child.kill()
        child.join()
        receiver.close()
    return attributes


def _send(file: BinaryIO, names: tuple[str, ...], sender: Connection) -> None:
    faulthandler.disable()
    with suppress(BaseException):  # the parent takes silence for damage
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))
        sender.send(_read(file, names))


def _read(file: BinaryIO, names: tuple[str, ...]) -> Attributes | None:
    try:
        with h5py.File(file, "r") as root:
            return {name: value for name in names if isinstance(value := root.attrs.get(name), str | bytes)}
    except OSError, KeyError, OverflowError, RuntimeError, TypeError, ValueError:
        return None

"""The process that `hdf5.py` starts. It reads only a file's root, so no link is ever followed."""

import io
import pickle
import signal
import sys

MAX_CPU_SECONDS = 3


def read(source: str | bytes, names: tuple[str, ...]) -> dict[str, str | bytes] | str | None:
    """The attributes of a file, given its path or its content. None if it is damaged, or why h5py does not load."""
    try:
        import h5py
    except Exception as error:
        return str(error)
    _set_limits()
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file, h5py.File(file) as root:
            return {name: _text(root.attrs[name]) for name in names if name in root.attrs}
    except OSError, KeyError, OverflowError, RuntimeError, TypeError, ValueError:
        return None


def _text(value: object) -> str | bytes:
    """A plain string, so that the parent need not load NumPy."""
    return bytes(value) if isinstance(value, bytes) else str(value) if isinstance(value, str) else ""


def _set_limits() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)  # its signal ends the process


if __name__ == "__main__":
    while True:  # until the parent ends it, or is gone and leaves the pipe empty
        pickle.dump(read(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()

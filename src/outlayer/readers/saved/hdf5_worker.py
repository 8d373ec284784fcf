"""The process that `hdf5.py` starts. It reads only a file's root, so no link is ever followed."""

import io
import pickle
import signal
import sys

MAX_CPU_SECONDS = 3


def serve() -> None:
    """Answer with why h5py does not load, or None, and then with the attributes of each file that is asked for."""
    try:
        import h5py
    except Exception as error:
        _answer(str(error))
        return
    _answer(None)
    while True:  # until the parent ends it, or is gone and leaves the pipe empty
        source, names = pickle.load(sys.stdin.buffer)
        _set_limits()
        try:
            with (
                io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file,
                h5py.File(file, "r") as root,
            ):
                _answer({name: _text(root.attrs[name]) for name in names if name in root.attrs})
        except OSError, KeyError, OverflowError, RuntimeError, TypeError, ValueError:
            _answer(None)


def _text(value: object) -> str | bytes:
    """Of a plain type, or the parent would have to load NumPy."""
    return bytes(value) if isinstance(value, bytes) else str(value) if isinstance(value, str) else ""


def _answer(answer: object) -> None:
    sys.stdout.buffer.write(pickle.dumps(answer))
    sys.stdout.buffer.flush()


def _set_limits() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)  # its signal ends the process


if __name__ == "__main__":
    serve()

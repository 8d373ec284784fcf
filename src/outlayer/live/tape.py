"""Remember what is known of each tensor of a forward pass, without keeping the tensor alive."""

import inspect
import weakref
from contextlib import suppress
from typing import Any

from outlayer.records import Span, display_path

LIBRARIES = frozenset({"outlayer", "torch", "keras", "tf_keras", "tensorflow", "jax"})


class Tape[Note]:
    def __init__(self) -> None:
        self._notes: dict[int, tuple[weakref.ref[Any], int, Note]] = {}

    def put(self, tensor: Any, note: Note) -> None:
        if hasattr(tensor, "shape"):
            with suppress(TypeError):  # a NumPy scalar takes no weak reference
                self._notes[id(tensor)] = weakref.ref(tensor), _version(tensor), note

    def get(self, tensor: Any) -> Note | None:
        """The note, unless the tensor has been changed in place since."""
        if id(tensor) not in self._notes:
            return None
        reference, version, note = self._notes[id(tensor)]
        return note if reference() is tensor and version == _version(tensor) else None


def _version(tensor: Any) -> int:
    try:
        return getattr(tensor, "_version", 0)
    except RuntimeError:  # made in inference mode
        return 0


def package(module: str | None) -> str:
    return (module or "").partition(".")[0]


def caller() -> Span:
    """The innermost line of the user's own code that is running."""
    frame = inspect.currentframe()
    while frame and package(frame.f_globals.get("__name__")) in LIBRARIES:
        frame = frame.f_back
    if frame is None:
        return Span("<unknown>")
    path = frame.f_code.co_filename
    with suppress(ValueError, OSError):  # on another drive, or the working directory is gone
        path = path if path.startswith("<") else display_path(path)
    return Span(path, frame.f_lineno, end_line=frame.f_lineno)

"""`os.path`, `pathlib` and `glob`. A path is held as its string."""

import os
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from outlayer.analyser.engine import Call, List, Text, Unknown, Value, concatenate, limits
from outlayer.analyser.libraries.configs.choosing import names_config
from outlayer.analyser.libraries.configs.project import project_of
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.registry import library

_PURE: dict[str, Callable[[str], str | tuple[str, str]]] = {
    "dirname": os.path.dirname,
    "basename": os.path.basename,
    "splitext": os.path.splitext,
    "split": os.path.split,
}
_CODE_AND_CONFIGS = (".py", ".yaml", ".yml")


class Opened(Unknown):
    def __init__(self, path: Value) -> None:
        self.path = path

    def invoke(self, name: str, call: Call) -> Value:
        return Contents(self.path) if name == "read" else super().invoke(name, call)


class Contents(Unknown):
    """The text of a file."""

    def __init__(self, path: Value) -> None:
        self.path = path

    def invoke(self, name: str, call: Call) -> Value:
        return self if name in ("decode", "strip") else super().invoke(name, call)


@library.function("re", "sub")
def without_comments(call: Call) -> Value:
    """JSON has no comments, so projects take theirs out before they parse it."""
    text = call.raw(2, "string")
    return text if isinstance(text, Contents) and call.raw(1, "repl") in ("", "\n") else call.unknown()


@library.function("builtins io codecs fsspec iopath.common.file_io.g_pathmgr", "open")
@library.function("tensorflow.io.gfile", "GFile")
def open_(call: Call) -> Value:
    return Opened(call.raw(0, "file"))


@library.method("open read_text")
def open_path(path: Value, call: Call) -> Value:
    if not isinstance(path, str | Text) and getattr(path, "origin", None) != "option":
        is_manager = call.name == "open" and call.args and isinstance(path, Unknown)  # as those of iopath are
        return Opened(call.args[0]) if is_manager else call.unknown()
    return Opened(path) if call.name == "open" else Contents(path)


@library.function("os.path", "join")
@library.function("pathlib", "Path PurePath")
def join(call: Call) -> Value:
    parts = [call.run.current(part) for part in call.args]
    if call.open or not parts:
        return Unknown()
    start = max(
        (index for index, part in enumerate(parts) if isinstance(part, str) and part.startswith("/")), default=0
    )
    return parts[0] if len(parts) == 1 else concatenate(*[each for part in parts[start:] for each in ("/", part)][1:])


@library.function("os.path", "abspath realpath normpath expanduser")
@library.function("os", "fspath")
@library.function("hydra.utils", "to_absolute_path")
def same_path(call: Call) -> Value:
    return call.raw(0, default=Unknown())


@library.method("resolve absolute expanduser as_posix")
def same_path_by_method(path: Value, call: Call) -> Value:
    return path if isinstance(path, str | Text) or getattr(path, "origin", None) == "option" else call.unknown()


@library.function("os", "getcwd")
@library.function("pathlib.Path", "cwd")
def working_folder(call: Call) -> Value:
    return "."


@library.function("os.path", " ".join(_PURE))
def part_of_path(call: Call) -> Value:
    path = concatenate(call.arg(0))
    if isinstance(path, Unknown):
        return path.attribute(call.run, call.name) if path.origin == "option" else Unknown()
    part = _PURE[call.name](path)
    return part if isinstance(part, str) else tuple_of(call.run, *part)


@library.function("str", "attribute")
def attribute_of_path(call: Call) -> Value:
    path, name = PurePosixPath(str(call.args[0])), call.args[1]
    if name == "value":  # a member of an enum is held as its value
        return call.args[0]
    if name == "parents":
        return List(call.run, map(str, path.parents))
    return str(getattr(path, str(name))) if name in ("parent", "name", "stem", "suffix") else Unknown()


@library.function("os.path", "exists isfile isdir")
def exists(call: Call) -> Value:
    """What is not among the files may be there when the program runs."""
    path = concatenate(call.arg(0))
    if names_config(path) and call.name != "isdir":  # a run is given one that is there
        return True
    found = project_of(call.run).locate(path) if isinstance(path, str) else None
    if found is None:
        return Unknown()
    return call.name == "exists" or project_of(call.run).workspace.is_file(found) == (call.name == "isfile")


@library.function("os", "listdir")
def list_folder(call: Call) -> Value:
    """Only a folder of code or of configs. One of data may hold anything when the program runs."""
    names = _names_in(call, call.arg(0))
    return List(call.run, names) if any(name.endswith(_CODE_AND_CONFIGS) for name in names) else Unknown()


@library.function("pkgutil", "iter_modules")
def list_modules(call: Call) -> Value:
    names = _names_in(call, call.run.item(call.raw(0, "path"), 0))
    modules = [name.removesuffix(".py") for name in names if name.endswith(".py") and name != "__init__.py"]
    rows = [tuple_of(call.run, Unknown(), name, False) for name in modules]
    for row in rows:
        row.names = "module_finder", "name", "ispkg"
    return List(call.run, rows) if rows else Unknown()


@library.function("glob", "glob")
def glob(call: Call) -> Value:
    given = concatenate(call.arg(0))
    pieces = given.pieces if isinstance(given, Text) else [given]
    if not isinstance(pieces[-1], str) or not pieces[-1].endswith(_CODE_AND_CONFIGS):
        return Unknown()
    pattern = concatenate(*(_at_default(call, piece) for piece in pieces))
    folder, name = os.path.split(pattern) if isinstance(pattern, str) else (None, "")
    found = [f"{folder or '.'}/{each}" for each in _names_in(call, folder) if fnmatchcase(each, name)]
    return List(call.run, found) if found else Unknown()


def _at_default(call: Call, piece: Value) -> Value:
    names = [name for name in piece.candidates if isinstance(name, str)] if isinstance(piece, Unknown) else []
    return (call.run.fix(piece, names) or piece) if isinstance(piece, Unknown) else piece


def _names_in(call: Call, folder: Value) -> list[str]:
    project = project_of(call.run)
    found = project.locate(folder) if isinstance(folder, str) else None
    names = sorted(project.workspace.listing(found) - {"__pycache__"}) if found else []
    if len(names) > limits.UNROLLED_NAMES:
        return []
    call.run.credit += 2 * limits.STEPS_PER_SETTING * len(names)
    return names

"""The Workspace: the files on disk and the buffers that stand in for them, and all that is made from those."""

import io
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, BinaryIO

from outlayer.errors import UnreadableError
from outlayer.records import display_path
from outlayer.workspace.memo import Key, Memo
from outlayer.workspace.source import Source, Summary, read_source
from outlayer.workspace.text import is_notebook, is_source

if TYPE_CHECKING:
    from outlayer.workspace.code import Code

_MAX_BYTES = 16 * 2**20
_MAX_NOTEBOOK_BYTES = 512 * 2**20  # outputs make notebooks large
_CACHED_CHARACTERS = 2_000_000  # a syntax tree takes up to sixty times the memory of its text


class Workspace:
    """The one way to a project's files. It notes what each answer in its `memo` reads, so it can outlive an edit.

    A buffer is the unsaved content of a file, which need not be on disk. Paths are written as `display_path` gives
    them. The disk is taken to stay as it was first read, until `update` says otherwise.
    """

    def __init__(self, buffers: Mapping[str, bytes] | None = None) -> None:
        self.buffers = dict(buffers or {})
        self.memo = Memo()
        self._unsaved_names = names_by_folder(self.buffers)
        self._settings: list[object] = []
        self._sources = _Cache[str, Source]()
        self._trees = _Cache[tuple[str, int | None, bool], "list[Code]"]()

    def update(self, changes: Mapping[str, bytes | None]) -> None:
        """Set buffers, and forget what they affect. None drops a buffer, or says that the file changed on disk."""
        changes = {path: data for path, data in changes.items() if data is None or data != self.buffers.get(path)}
        if not changes:
            return
        self.buffers = {path: data for path, data in (self.buffers | changes).items() if data is not None}
        self._unsaved_names = names_by_folder(self.buffers)
        self._sources.drop(changes.__contains__)
        self._trees.drop(lambda key: key[0] in changes)
        stale: list[Key] = [("file", path) for path in changes]
        for folder in names_by_folder(changes):
            if (known := self.memo.answers.get(("listing", folder))) and known.value != self._list(folder):
                stale.append(known.key)
        self.memo.forget(stale)

    def token(self, settings: object) -> int:
        """A number that stands in a key for settings that cannot be hashed, such as the rules."""
        if settings not in self._settings:
            self._settings.append(settings)
        return self._settings.index(settings)

    def reads(self, path: str) -> dict[Hashable, set[Hashable]]:
        """The paths that a file's result has read or has looked for, under "file" and "listing"."""
        keys = self.memo.dependencies(key for key in self.memo.answers if key[:2] == ("result", path))
        return {kind: {key[1] for key in keys if key[0] == kind} for kind in ("file", "listing")}

    def listing(self, folder: str) -> frozenset[str]:
        """The names in a folder. Empty if there is no such folder."""
        return self.memo.ask(("listing", folder), lambda: self._list(folder))

    def _list(self, folder: str) -> frozenset[str]:
        try:
            names = os.listdir(folder)
        except OSError, ValueError:  # checked code can name a folder that no system allows
            names = []
        return frozenset(names).union(self._unsaved_names.get(folder, ()))

    def is_file(self, path: str) -> bool:
        self.memo.note(("file", path))
        return path in self.buffers or os.path.isfile(path)

    def open(self, path: str) -> BinaryIO:
        """Raises OSError."""
        if not self.is_file(path):
            raise OSError(None, "it is not a regular file")
        return io.BytesIO(self.buffers[path]) if path in self.buffers else open(path, "rb")

    def size(self, path: str) -> int:
        with self.open(path) as file:
            return file.seek(0, io.SEEK_END)

    def data(self, path: str) -> bytes:
        """Empty for a file that is too large or cannot be read: its reader reports that."""
        limit = _MAX_NOTEBOOK_BYTES if is_notebook(path) else _MAX_BYTES
        try:
            with self.open(path) as file:
                return file.read() if self.size(path) <= limit else b""
        except OSError:
            return b""

    def source(self, path: str) -> Source:
        self.memo.note(("file", path))
        if path not in self._sources:
            source = self._read(path)
            self._sources.add(path, source, len(source.text))
        return self._sources[path]

    def _read(self, path: str) -> Source:
        try:
            with self.open(path) as file:
                return read_source(path, file.read() if is_source(path) else self.data(path))
        except OSError as error:
            return Source(path, {}, UnreadableError(error.strerror or "it cannot be opened"))

    def summary(self, path: str) -> Summary:
        return self.memo.ask(("summary", path), lambda: self.source(path).summary())

    def code(self, path: str, cell: int | None = None, *, lazily: bool = False) -> list[Code]:
        """A parsed file or cell, which all who ask share. Empty if the file cannot be read, or is too large."""
        self.memo.note(("file", path))
        if (path, cell, lazily) not in self._trees:
            from outlayer.workspace.parsing import parse

            source = self.source(path)
            if source.error or source.is_too_large:
                return []
            text = source.cells[cell]
            self._trees.add((path, cell, lazily), parse(Source(path, {cell: text}), lazily), len(text))
        return self._trees[path, cell, lazily]


class _Cache[K, V](dict[K, V]):
    """Holds what is too bulky to keep for every file. It starts afresh when it is full."""

    _characters = 0

    def add(self, key: K, value: V, characters: int) -> None:
        if self._characters > _CACHED_CHARACTERS:
            self.clear()
            self._characters = 0
        self._characters += characters
        self[key] = value

    def drop(self, is_stale: Callable[[K], bool]) -> None:
        for key in list(filter(is_stale, self)):
            del self[key]


def names_by_folder(paths: Iterable[str]) -> dict[str, set[str]]:
    """What these files add to listings: "a/b.py" adds "b.py" to "a", and "a" to "."."""
    names = defaultdict(set)
    for path in paths:
        folder, name = os.path.split(os.path.abspath(path))
        while name:
            names[display_path(folder)].add(name)
            folder, name = os.path.split(folder)
    return names

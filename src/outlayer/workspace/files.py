"""The Workspace: the files on disk and the buffers that stand in for them, and all that is made from those."""

import io
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO, Protocol

from outlayer.errors import UnreadableError
from outlayer.records import display_path
from outlayer.workspace.memo import Answer, Key, Memo
from outlayer.workspace.source import Source, Summary, read_source
from outlayer.workspace.text import is_notebook, is_source

if TYPE_CHECKING:
    from outlayer.workspace.code import Code

INPUTS = ("file", "exists", "listing")

_MAX_BYTES = 16 * 2**20
_MAX_NOTEBOOK_BYTES = 512 * 2**20  # outputs make notebooks large
_MAX_HASHED_BYTES = 2 * 2**20
_CACHED_CHARACTERS = 2_000_000  # a syntax tree takes up to sixty times the memory of its text


class Identified(Protocol):
    @property
    def fingerprint(self) -> str: ...


class Workspace:
    """The one way to a project's files. It notes what each answer in its `memo` reads, so it can outlive an edit.

    A buffer is the unsaved content of a file, which need not be on disk. Paths are written as `display_path` gives
    them. The disk is taken to stay as it was first read, until `update` or `refresh` says otherwise.

    The memo's inputs are ("file", path), ("exists", path) and ("listing", folder). With `fingerprints`, a file's value
    there identifies its content, which the cache and `refresh` need.
    """

    def __init__(self, buffers: Mapping[str, bytes] | None = None, *, fingerprints: bool = False) -> None:
        self.buffers = dict(buffers or {})
        self.fingerprints = fingerprints
        self.memo = Memo()
        self._unsaved_names = names_by_folder(self.buffers)
        self._sources = _Cache[str, Source]()
        self._trees = _Cache[tuple[str, int | None, bool], "list[Code]"]()

    def update(self, changes: Mapping[str, bytes | None]) -> None:
        """Set buffers, and forget what they affect. None drops a buffer, or says that the file changed on disk."""
        changes = {path: data for path, data in changes.items() if data is None or data != self.buffers.get(path)}
        if not changes:
            return
        self.buffers = {path: data for path, data in (self.buffers | changes).items() if data is not None}
        self._unsaved_names = names_by_folder(self.buffers)
        files: list[Key] = [("file", path) for path in changes]
        near = [*(("exists", path) for path in changes), *(("listing", path) for path in names_by_folder(changes))]
        self.invalidate([*self._changed(near), *(self._changed(files) if self.fingerprints else files)])

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Undo the updates that are made in the block, and bring back the answers that they dropped."""
        buffers, answers = self.buffers, list(self.memo.answers.values())
        try:
            yield
        finally:
            self.update({path: buffers.get(path) for path, _ in self.buffers.items() - buffers.items()})
            self.memo.adopt(answers)

    def refresh(self) -> None:
        """Look at the disk again, and forget what has changed there."""
        self.invalidate(self._changed([key for key in self.memo.answers if key[0] in INPUTS]))

    def _changed(self, inputs: Iterable[Key]) -> list[Key]:
        answers = self.memo.answers
        return [
            key for key in inputs if key in answers and (answers[key].reads or answers[key].value != self.look(key))
        ]

    def look(self, key: Key) -> object:
        """An input's value, as it is now."""
        kind, path = key[0], str(key[1])
        if kind == "listing":
            return self._list(path)
        if kind == "exists":
            return path in self.buffers or os.path.isfile(path)
        try:
            file, fingerprint = _fingerprinted(self._open(path), path)
        except OSError as error:
            return error.strerror
        file.close()
        return fingerprint

    def invalidate(self, inputs: Collection[Key]) -> None:
        """Forget all that has read these inputs. A new name in a folder affects only those who looked for that name."""
        if not inputs:
            return
        files = {key[1] for key in inputs if key[0] == "file"}
        self._sources.drop(files.__contains__)
        self._trees.drop(lambda key: key[0] in files)
        listings = {key[1]: self._list(str(key[1])) for key in inputs if key[0] == "listing"}
        answers = self.memo.answers
        lookups = [key for key in answers if key[0] == "contains" and key[1] in listings] if listings else []
        unaffected = [answers.pop(key) for key in lookups if answers[key].value == (key[2] in listings[key[1]])]
        self.memo.forget(inputs)
        self.memo.adopt([*unaffected, *(Answer(("listing", path), names, ()) for path, names in listings.items())])

    def token(self, rules: Identified) -> str:
        """What stands for the rules in a key."""
        return rules.fingerprint

    def reads(self, path: str) -> dict[Hashable, set[Hashable]]:
        """The paths that a file's result has read or has looked for, by the kind of input."""
        keys = self.memo.dependencies(key for key in self.memo.answers if key[:2] == ("result", path))
        return {kind: {key[1] for key in keys if key[0] == kind} for kind in INPUTS}

    def listing(self, folder: str) -> frozenset[str]:
        """The names in a folder. Empty if there is no such folder. To look for one name, use `contains`."""
        return self.memo.ask(("listing", folder), lambda: self._list(folder))

    def contains(self, folder: str, name: str) -> bool:
        return self.memo.ask(("contains", folder, name), lambda: name in self.listing(folder))

    def _list(self, folder: str) -> frozenset[str]:
        try:
            names = os.listdir(folder)
        except OSError, ValueError:  # checked code can name a folder that no system allows
            names = []
        return frozenset(names).union(self._unsaved_names.get(folder, ()))

    def is_file(self, path: str) -> bool:
        key = "exists", path
        return self.memo.ask(key, lambda: bool(self.look(key)))

    def open(self, path: str) -> BinaryIO:
        """Raises OSError."""
        self.memo.note(key := ("file", path))
        if not self.fingerprints:
            return self._open(path)
        try:
            file, fingerprint = _fingerprinted(self._open(path), path)
        except OSError as error:
            self.memo.observe(key, error.strerror)
            raise
        self.memo.observe(key, fingerprint)
        return file

    def _open(self, path: str) -> BinaryIO:
        if path in self.buffers:
            return io.BytesIO(self.buffers[path])
        if not os.path.isfile(path):
            raise OSError(None, "it is not a regular file")
        return open(path, "rb")

    def peek(self, path: str, size: int) -> bytes:
        """The start of a file, to tell its kind. Empty if it cannot be read. No answer may rest on it."""
        try:
            with self._open(path) as file:
                return file.read(size)
        except OSError:
            return b""

    def watch(self, path: str) -> None:
        """Note a file that is about to be read in another way, such as the settings."""
        if self.fingerprints:
            key = "file", path
            self.memo.observe(key, self.look(key))

    def size(self, path: str) -> int:
        with self.open(path) as file:
            return file.seek(0, io.SEEK_END)

    def data(self, path: str) -> bytes:
        """Empty for a file that is too large or cannot be read: its reader reports that."""
        try:
            with self.open(path) as file:
                return _within_limit(file, path)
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
                return read_source(path, file.read() if is_source(path) else _within_limit(file, path))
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


def _within_limit(file: BinaryIO, path: str) -> bytes:
    if file.seek(0, io.SEEK_END) > (_MAX_NOTEBOOK_BYTES if is_notebook(path) else _MAX_BYTES):
        return b""
    file.seek(0)
    return file.read()


def _fingerprinted(file: BinaryIO, path: str) -> tuple[BinaryIO, str]:
    """A file with the same content, and the hash of that content, so that the two agree even if the file is changing.

    Only a small part is read of a saved model or a large data file. Its size and its times stand for its content.
    """
    from hashlib import sha256

    if not isinstance(file, io.BytesIO):
        status = os.fstat(file.fileno())
        if status.st_size > (_MAX_NOTEBOOK_BYTES if is_notebook(path) else _MAX_HASHED_BYTES):
            return file, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
    with file:
        data = file.read()
    return io.BytesIO(data), sha256(data).hexdigest()[:32]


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

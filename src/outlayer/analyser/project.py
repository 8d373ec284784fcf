"""The project's files: reading them, and parsing each imported one once."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache

from outlayer.analyser.engine import limits
from outlayer.analyser.engine.code import Code
from outlayer.analyser.importing import Finder
from outlayer.analyser.parsing import Source, parse, read_source
from outlayer.analyser.written import WrittenFile
from outlayer.errors import UnreadableError

_CACHED_CHARACTERS = 2_000_000  # a syntax tree takes up to sixty times the memory of its text
_REGISTRATION = re.compile(r"^@[\w.]*register", re.MULTILINE | re.IGNORECASE)


class Project(Finder):
    def __init__(self, unsaved: Mapping[str, bytes], written: Sequence[WrittenFile] = ()) -> None:
        """`written` are a notebook's files, which take the place of those on disk."""
        super().__init__(file.path for file in written)
        self._written: dict[str, WrittenFile] = {}
        for file in written:
            # Of several versions, any may be the one that is imported, so nothing is known of the module.
            is_known = file.is_whole and file.path not in self._written
            self._written[file.path] = file if is_known else WrittenFile(file.path, is_whole=False)
        self.unsaved = unsaved
        self.registers = cache(self._registers)
        self._parsed: dict[str, list[Code]] = {}
        self._cached = 0

    def start(self, script: str) -> None:
        super().start(script)
        if self._cached > _CACHED_CHARACTERS:
            self._parsed, self._cached = {}, 0

    def data(self, path: str) -> bytes:
        if path in self.unsaved:
            return self.unsaved[path]
        if not os.path.isfile(path):
            raise UnreadableError("it is not a regular file")
        try:
            with open(path, "rb") as file:
                return file.read()
        except OSError as error:
            raise UnreadableError(error.strerror or "it cannot be opened") from None

    def source(self, path: str) -> Source:
        return read_source(path, self.data(path))

    def imported_text(self, path: str) -> str:
        """Empty if it cannot be read, as for a package with no __init__.py."""
        if path in self._written:
            return self._written[path].text
        try:
            text = self.source(path).text
        except UnreadableError:
            return ""
        return text if len(text) <= limits.SOURCE_BYTES else ""

    def code(self, path: str) -> list[Code]:
        if path in self._written:
            return self._written[path].pieces
        if path not in self._parsed:
            text = self.imported_text(path)
            self._parsed[path] = parse(Source(path, [(None, text)]), lazily=True)
            self._cached += len(text)
        return self._parsed[path]

    def _registers(self, path: str) -> bool:
        return path.endswith("__init__.py") or _REGISTRATION.search(self.imported_text(path)) is not None

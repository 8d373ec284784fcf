"""The text behind spans, read only when a comment or a code frame needs it."""

import os
from collections.abc import Mapping

from outlayer.errors import UnreadableError
from outlayer.notebooks import code_cells
from outlayer.readers.text import LINE_END, decode, is_notebook, is_saved_model

MAX_BYTES = 16 * 2**20
MAX_NOTEBOOK_BYTES = 512 * 2**20  # outputs make notebooks large


class Texts:
    def __init__(self, unsaved: Mapping[str, bytes]) -> None:
        self._unsaved = unsaved
        self._cells: dict[str, dict[int | None, list[str]]] = {}

    def data(self, path: str) -> bytes:
        """Empty for a file that is too large or cannot be read: its reader reports that."""
        if path in self._unsaved:
            return self._unsaved[path]
        limit = MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_BYTES
        try:
            with open(path, "rb", buffering=0) as file:
                return file.readall() if os.fstat(file.fileno()).st_size <= limit else b""
        except OSError:
            return b""

    def text(self, path: str) -> str:
        return decode(path, self.data(path))

    def cells(self, path: str) -> dict[int | None, list[str]]:
        """The lines of each code cell, by its number. Any other text file is one cell, numbered None."""
        if path not in self._cells:
            self._cells[path] = {number: LINE_END.split(text) for number, text in self._sources(path).items()}
        return self._cells[path]

    def _sources(self, path: str) -> dict[int | None, str]:
        if not is_notebook(path):
            return {} if is_saved_model(path) else {None: self.text(path)}
        try:
            return {cell.number: cell.source for cell in code_cells(self.data(path))}
        except UnreadableError:
            return {}

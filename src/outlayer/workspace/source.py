"""The text of a file."""

import io
import re
import tokenize
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from outlayer.errors import UnreadableError
from outlayer.workspace.notebooks import code_cells
from outlayer.workspace.text import LINE_END, MARKER, decode, is_notebook, is_source, with_plain_line_ends

MAX_CODE_CHARACTERS = 2_000_000  # a longer file is not parsed

# Each pattern starts with plain text, which makes the search for it fast.
_FROM_IMPORT = re.compile(r"from +(\.*)([\w.]*)(?: |\\\n)*\bimport\b *(\([^)]*\)|(?:.*\\\n)*.*)")
_PLAIN_IMPORT = re.compile(r"import(?<![\w.] import) +([\w., ]+)")
_IMPORT_CALL = re.compile(r"""import(?:_module|__)\(\s*f?["'](\.*)([\w.]*\w)""")


class Summary(NamedTuple):
    """What is remembered of every file, so that its text need not be kept or read again."""

    imports: set[tuple[str, str, str]]  # ("..", "nets", "a, b") for `from ..nets import a, b`
    has_marker: bool  # whether it may hold a comment that is meant for outlayer


@dataclass
class Source:
    """The text of each code cell as it is written, by the cell's number. Any other file is one cell, numbered None."""

    path: str
    cells: dict[int | None, str]  # empty if the file cannot be opened
    error: UnreadableError | None = None  # why it cannot be read; the text is then only good for a search

    @cached_property
    def text(self) -> str:
        return "\n".join(map(with_plain_line_ends, self.cells.values()))

    @cached_property
    def lines(self) -> dict[int | None, list[str]]:
        return {cell: LINE_END.split(text) for cell, text in self.cells.items()}

    @property
    def is_too_large(self) -> bool:
        return len(self.text) > MAX_CODE_CHARACTERS

    def summary(self) -> Summary:
        """Imports are found by a text search, as most files are never parsed."""
        text = self.text
        plain = [part.split()[0] for line in _PLAIN_IMPORT.findall(text) for part in line.split(",") if part.strip()]
        imports = {("", module, "") for module in plain}
        imports.update((dots, module, "") for dots, module in _IMPORT_CALL.findall(text))
        imports.update(_FROM_IMPORT.findall(text))
        return Summary(imports, MARKER in text)


def read_source(path: str, data: bytes) -> Source:
    try:
        return Source(path, code_cells(data) if is_notebook(path) else {None: _decoded(path, data)})
    except UnreadableError as error:
        return Source(path, {None: data.decode(errors="replace")}, error)


def _decoded(path: str, data: bytes) -> str:
    if not is_source(path):
        return decode(path, data)
    try:
        return data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise UnreadableError(f"it is not in the encoding that Python would read it in ({error})") from None

"""The Python files that a notebook writes with `%%writefile`."""

import ast
import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from outlayer.records import Span, display_path
from outlayer.workspace import nbconvert
from outlayer.workspace.code import Code
from outlayer.workspace.files import Workspace, names_by_folder
from outlayer.workspace.magics import CELL_MAGIC
from outlayer.workspace.parsing import parse_cell, parse_magic
from outlayer.workspace.source import Source

_WRITING_MAGICS = ("writefile", "file")
_ARGUMENTS = re.compile(
    r"""\s*(?P<append>(?:-a|--append)\s+)?["']?
        (?:/content/|/kaggle/working/)?  # the working directories of Colab and Kaggle
        (?P<name>[^"']+\.py)["']?\s*(?P<append_after>-a|--append)?\s*""",
    re.VERBOSE,
)


@dataclass(eq=False)
class WrittenCode(Code):
    """It imports from where it is written to, and its findings lie in the notebook."""

    notebook: str = ""

    def span(self, node: ast.expr | ast.stmt) -> Span:
        return super().span(node)._replace(path=self.notebook)


@dataclass
class WrittenFile:
    path: str
    is_whole: bool  # or else it is added to a file that is not in sight
    pieces: list[Code] = field(default_factory=list)
    text: str = ""


class Overlay(Workspace):
    """A workspace as one notebook sees it, with the files that it writes in place of those on disk.

    It has a memo of its own, as no other file may see its answers. The workspace below still notes all that is read.
    """

    def __init__(self, below: Workspace, files: list[WrittenFile]) -> None:
        super().__init__()
        self._below = below
        self._names = names_by_folder(file.path for file in files)
        self._files: dict[str, WrittenFile] = {}
        for file in files:
            # Of several versions, any may be the one that is imported, so nothing is known of the module.
            is_known = file.is_whole and file.path not in self._files
            self._files[file.path] = file if is_known else WrittenFile(file.path, is_whole=False)

    def listing(self, folder: str) -> frozenset[str]:
        return self._below.listing(folder).union(self._names.get(folder, ()))

    def contains(self, folder: str, name: str) -> bool:
        return name in self._names.get(folder, ()) or self._below.contains(folder, name)

    def is_file(self, path: str) -> bool:
        return path in self._files or self._below.is_file(path)

    def open(self, path: str) -> BinaryIO:
        return io.BytesIO(self._files[path].text.encode()) if path in self._files else self._below.open(path)

    def source(self, path: str) -> Source:
        return Source(path, {None: self._files[path].text}) if path in self._files else self._below.source(path)

    def code(self, path: str, cell: int | None = None, *, lazily: bool = False) -> list[Code]:
        return self._files[path].pieces if path in self._files else self._below.code(path, cell, lazily=lazily)


def written_files(notebook: list[Code]) -> list[WrittenFile]:
    """Each version of each file, with what is appended to it."""
    files: list[WrittenFile] = []
    for arguments, text, code in _writes(notebook):
        path = display_path(os.path.join(os.path.dirname(code.path), arguments["name"]))
        appends = arguments["append"] or arguments["append_after"]
        earlier = [file for file in files if file.path == path]
        if not (appends and earlier):
            files.append(WrittenFile(path, is_whole=not appends))
        file = earlier[-1] if appends and earlier else files[-1]
        file.pieces.append(WrittenCode(path, code.cell, code.text, code.body, error=code.error, notebook=code.path))
        file.text += text + "\n"
    return files


def _writes(notebook: list[Code]) -> Iterator[tuple[re.Match[str], str, Code]]:
    for code in notebook:
        if code.cell and (cell := CELL_MAGIC.match(code.text)):
            if cell["name"] in _WRITING_MAGICS and (arguments := _ARGUMENTS.fullmatch(cell["arguments"])):
                text = "\n" * cell[0].count("\n") + code.text[cell.end() :]
                yield arguments, text, parse_cell(code.path, code.cell, text)
        elif nbconvert.has_magics(code.text):
            for magic in nbconvert.magics_in(code.body):
                if magic.name in _WRITING_MAGICS and (arguments := _ARGUMENTS.fullmatch(magic.arguments)):
                    yield arguments, magic.text, parse_magic(magic, code)

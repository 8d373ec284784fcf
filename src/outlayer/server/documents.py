"""The files and notebooks that are open in the editor."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import to_fs_path, uri_scheme
from pygls.workspace import Workspace as Editor

from outlayer.errors import UnreadableError
from outlayer.readers.configs.parsing import parse as parse_config
from outlayer.records import display_path
from outlayer.workspace.parsing import parse_cell
from outlayer.workspace.source import read_source
from outlayer.workspace.text import encoding_of, is_config, is_notebook, with_plain_line_ends


class Text(NamedTuple):
    """A file, or a code cell."""

    uri: str
    version: int | None
    typed: str
    checked: str  # the same, or while that does not parse, the last version that did


type Document = dict[int | None, Text]  # by cell; the one text of a file is numbered None
type Documents = dict[str, Document]  # by path


def open_documents(editor: Editor) -> Documents:
    documents: Documents = {}
    for text in editor.text_documents.values():
        is_cell = editor.get_notebook_document(cell_uri=text.uri) is not None
        if not is_cell and (path := _path_of(text.uri, ".py" if text.language_id == "python" else "")):
            documents[path] = {None: Text(text.uri, text.version, text.source, text.source)}
    for notebook in editor.notebook_documents.values():
        if path := _path_of(notebook.uri, ".ipynb"):
            documents[path if is_notebook(path) else f"{path}.ipynb"] = dict(_python_cells(notebook, editor))
    return documents


def keeping_what_parsed(documents: Documents, before: Documents) -> Documents:
    """Where a text is half typed, the last version that parsed is checked in its place."""
    known = {text.uri: text for document in before.values() for text in document.values()}

    def kept(path: str, cell: int | None, text: Text) -> Text:
        old = known.get(text.uri)
        if old is None or old.checked == text.typed:
            return text
        if old.typed == text.typed or (not parses(path, cell, text.typed) and parses(path, cell, old.checked)):
            return text._replace(checked=old.checked)
        return text

    return {path: {cell: kept(path, cell, text) for cell, text in texts.items()} for path, texts in documents.items()}


def parses(path: str, cell: int | None, text: str) -> bool:
    if is_config(path):
        with suppress(UnreadableError):
            parse_config(text, path)
            return True
        return False
    if is_notebook(path) and cell is None:
        return read_source(path, text.encode(errors="replace")).error is None
    return parse_cell(path, cell, with_plain_line_ends(text)).error is None


def content(path: str, document: Document) -> bytes:
    """The bytes that stand in for the file."""
    if text := document.get(None):
        return text.checked.encode(encoding_of(path, text.checked.encode(errors="replace")), "replace")
    cells = [
        {"cell_type": "code", "source": document[number].checked} if number in document else {"cell_type": "raw"}
        for number in range(1, max(filter(None, document), default=0) + 1)
    ]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


def _python_cells(notebook: types.NotebookDocument, editor: Editor) -> Iterator[tuple[int, Text]]:
    for number, cell in enumerate(notebook.cells, 1):
        text = editor.get_text_document(cell.document)
        if cell.kind == types.NotebookCellKind.Code and text.language_id == "python":
            yield number, Text(text.uri, text.version, text.source, text.source)


def _path_of(uri: str, untitled_suffix: str) -> str | None:
    """None for what is not a file of its own, such as an old version in a diff."""
    if uri_scheme(uri) == "untitled" and untitled_suffix:
        return os.path.basename(uri.partition(":")[2]).removesuffix(untitled_suffix) + untitled_suffix
    if uri_scheme(uri) == "file" and (file := to_fs_path(uri)):
        with suppress(ValueError):  # on Windows, a file on another drive has no relative path
            return display_path(file)
    return None

"""Turn a Python file or a notebook into parsed code."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from keyword import iskeyword

from outlayer.records import Problem, Span
from outlayer.workspace import marimo, nbconvert
from outlayer.workspace.code import PARSE_ERRORS, Code, parse_python
from outlayer.workspace.magics import CELL_MAGIC, PYTHON_MAGICS, without_magics
from outlayer.workspace.outline import outline
from outlayer.workspace.source import Source
from outlayer.workspace.text import with_plain_line_ends

_LONG_FILE = 6_000  # characters
_FIRST_INDENT = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#]")
_CHANGED_NAME = re.compile(r"^(?:(?:def|class) (\w+)|(\w+)(?: *=|\.add\())", re.MULTILINE)


def parse(source: Source, lazily: bool = False) -> list[Code]:
    """The pieces, in the order that they run. One that does not parse is empty, or a stand-in, and has the error.

    With `lazily`, the long functions of a long file are parsed only when they are called.
    """
    cells = ((cell, with_plain_line_ends(text)) for cell, text in source.cells.items())
    return [code for cell, text in cells for code in _parse_piece(source.path, cell, text, lazily)]


def parse_cell(path: str, cell: int | None, text: str) -> Code:
    try:
        return Code(path, cell, text, _cell_statements(text))
    except PARSE_ERRORS as error:
        return Code(path, cell, text, _forgetting(text), error=error)


def parse_magic(magic: nbconvert.Magic, code: Code) -> Code:
    """The code in an exported magic's string, at its place in the file."""
    inner = parse_cell(code.path, code.cell, magic.text)
    if inner.error is None:
        magic.place(inner.body, code)
        return replace(inner, text=code.text)
    for node in (node for statement in inner.body for node in ast.walk(statement)):
        ast.copy_location(node, magic.literal)
    return _broken_string(magic.literal, inner.error, code, inner.body)


def problem_of(code: Code, path: str) -> Problem:
    error = code.error
    line, column = getattr(error, "lineno", None) or 1, max(getattr(error, "offset", None) or 1, 1)
    if isinstance(error, RecursionError | MemoryError):
        reason = "it is nested too deeply"
    else:  # it may be right for a newer Python
        reason = f"{getattr(error, 'msg', error)} (parsed by Python {sys.version_info.major}.{sys.version_info.minor})"
    return Problem("unreadable-file", Span(path, line, column, line, column + 1, code.cell), reason)


def _parse_piece(path: str, cell: int | None, text: str, lazily: bool) -> list[Code]:
    app = None if cell else marimo.app_name(text)
    is_export = nbconvert.has_magics(text)
    code = parse_cell(path, cell, text) if cell else _parse_file(path, text, lazily and not (app or is_export))
    if code.error:
        return [code]
    if app:
        cells = [replace(code, body=block) for block in marimo.blocks(code.body, app)]
        broken = marimo.unparsable_cells(code.body)
        return cells + [_broken_string(node, SyntaxError("invalid syntax"), code, []) for node in broken]
    return [code, *_inline_magics(code)] if is_export else [code]


def _parse_file(path: str, text: str, lazily: bool) -> Code:
    try:
        if lazily and len(text) > _LONG_FILE:
            short, deferred = outline(text)
            with suppress(SyntaxError):  # the whole text then tells whether the file or the outline is at fault
                return Code(path, None, text, parse_python(short), deferred)
        return Code(path, None, text, _statements(text))
    except PARSE_ERRORS as error:
        return Code(path, None, text, [], error=error)


def _inline_magics(code: Code) -> Iterator[Code]:
    """Put the code of `%%time` and the like in place of their calls. Yields an empty piece for each that is broken."""
    for magic in list(nbconvert.magics_in(code.body)):
        if magic.name in PYTHON_MAGICS:
            inner = parse_magic(magic, code)
            index = magic.block.index(magic.statement)
            magic.block[index : index + 1] = inner.body or [magic.statement]
            if inner.error:
                yield replace(inner, body=[])


def _broken_string(literal: ast.expr, error: Exception, code: Code, stand_in: list[ast.stmt]) -> Code:
    """A cell that is kept in a string, and does not parse. Its text has only the lines of that string."""
    span = code.span(literal)
    placed = SyntaxError(getattr(error, "msg", str(error)), (code.path, span.line, span.column, None))
    return Code(code.path, code.cell, "\n" * (span.line - 1) + code.segment(literal), stand_in, error=placed)


def _forgetting(text: str) -> list[ast.stmt]:
    """A stand-in for a broken cell. It makes unknown the names that the cell, as it once ran, would have changed."""
    names = {"".join(groups) for groups in _CHANGED_NAME.findall(text)}
    names = {name for name in names if name.isidentifier() and not iskeyword(name)}
    return parse_python(";".join(f"{name} = object()" for name in sorted(names)))


def _cell_statements(text: str) -> list[ast.stmt]:
    if magic := CELL_MAGIC.match(text):
        if magic["name"] not in PYTHON_MAGICS:
            return []
        text = "\n" * magic[0].count("\n") + text[magic.end() :]
    if _FIRST_INDENT.match(text):  # IPython accepts a cell that is indented as a whole
        with suppress(SyntaxError):
            return [ast.increment_lineno(statement, -1) for statement in _statements(f"if True:\n{text}")]
    return _statements(text)


def _statements(text: str) -> list[ast.stmt]:
    """A script that was exported from a notebook has magics too."""
    try:
        return parse_python(text)
    except SyntaxError:
        return parse_python(without_magics(text))

"""The magics in a script that nbconvert exported. They are calls, which hold their code in a string."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from outlayer.workspace.code import Code

_MAGIC_CALL = re.compile(r"get_ipython\(\)\s*\.(?:run_cell_|run_line_)?magic\(")
_LITERAL = re.compile(rb"""(?P<prefix>[uUrR]?)(?P<quote>"{3}|'{3}|"|')(?P<inside>.*)(?P=quote)""", re.DOTALL)
_CHARACTER = re.compile(rb"""\\(?:x..|u.{4}|U.{8}|N\{.*?\}|[0-7]{1,3}|[\\'"abfnrtv\n])|.[\x80-\xbf]*""", re.DOTALL)
_RAW_CHARACTER = re.compile(rb".[\x80-\xbf]*", re.DOTALL)

Position = tuple[int, int]  # as `ast` counts: a line from 1, and bytes from 0


class Magic(NamedTuple):
    name: str
    arguments: str
    text: str  # its code
    literal: ast.Constant  # which ends with that code
    block: list[ast.stmt]
    statement: ast.stmt

    def place(self, body: list[ast.stmt], code: Code) -> None:
        """Move the statements that were parsed from its text to where they are written in the file."""
        lines = self.text.split("\n")
        line_starts = [0, *accumulate(len(line) + 1 for line in lines)]
        places = self._places(code)[-len(self.text) - 1 :]

        def position(line: int, column: int) -> Position:
            if line < 1:  # the block that is put around an indented cell
                return places[0]
            before = lines[line - 1].encode()[:column].decode(errors="ignore")
            return places[line_starts[line - 1] + len(before)]

        for node in (node for statement in body for node in ast.walk(statement) if hasattr(node, "lineno")):
            fields = vars(node)
            if places:
                fields["lineno"], fields["col_offset"] = position(fields["lineno"], fields["col_offset"])
                end = position(fields["end_lineno"], fields["end_col_offset"])
                fields["end_lineno"], fields["end_col_offset"] = end
            else:
                ast.copy_location(node, self.literal)

    def _places(self, code: Code) -> list[Position]:
        """Where each character of the string is written, and where it ends. Empty for a string of several parts."""
        node = self.literal
        written = code.segment(node).encode()
        last_line = written.rfind(b"\n") + 1
        literal = _LITERAL.fullmatch(written, node.col_offset, last_line + (node.end_col_offset or 0))
        if literal is None:
            return []
        pattern = _RAW_CHARACTER if literal["prefix"] in (b"r", b"R") else _CHARACTER
        places, line, line_start = [], node.lineno, 0
        for character in pattern.finditer(written, *literal.span("inside")):
            if character[0] != b"\\\n":
                places.append((line, character.start() - line_start))
            if character[0].endswith(b"\n"):
                line, line_start = line + 1, character.end()
        return [*places, (line, literal.end("inside") - line_start)] if len(places) == len(str(node.value)) else []


def has_magics(text: str) -> bool:
    return "get_ipython" in text and _MAGIC_CALL.search(text) is not None


def magics_in(block: list[ast.stmt]) -> Iterator[Magic]:
    for statement in block:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), [*strings, last])):
                words = [
                    _with_plain_line_ends(node.value) for node in (*strings, last) if isinstance(node, ast.Constant)
                ]
                if len(words) > len(strings) and isinstance(last, ast.Constant):
                    yield from (Magic(*parts, last, block, statement) for parts in _parts(method, words))
            case _:
                for part in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
                    for field in ("body", "orelse", "finalbody"):
                        yield from magics_in(getattr(part, field, []))


def _with_plain_line_ends(value: object) -> object:
    """Of the same length, so that each character keeps its place."""
    return value.replace("\r\n", " \n").replace("\r", "\n") if isinstance(value, str) else value


def _parts(method: str, words: Sequence[object]) -> Iterator[tuple[str, str, str]]:
    """The name, the arguments and the code. Of the line magics, only %time runs code as if it stood there."""
    match method, words:
        case "run_cell_magic", [str(name), str(arguments), str(text)]:
            yield name, arguments, text
        case "run_line_magic", ["time", str(text)]:
            yield "time", "", text.lstrip()
        case "magic", [str(line)] if line.startswith("time "):
            yield "time", "", line.removeprefix("time").lstrip()

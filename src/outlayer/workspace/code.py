"""Parsed code, and positions in it."""

import ast
import warnings
from dataclasses import dataclass, field
from functools import cached_property

from outlayer.records import Span

PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)


def parse_python(text: str) -> list[ast.stmt]:
    # Much PyTorch code calls `.cuda(async=True)`, from before `async` was a keyword.
    text = text.replace("async=", "asyn_=")
    with warnings.catch_warnings(action="ignore"):  # they are about the checked code, and not for whoever runs this
        return ast.parse(text).body


@dataclass(eq=False)
class Code:
    """A file, or one cell of a notebook."""

    path: str
    cell: int | None
    text: str
    body: list[ast.stmt]
    deferred: dict[int, int] = field(default_factory=dict)  # the first line of each unparsed body, by its last
    error: Exception | None = None  # why it, or one of those bodies, does not parse

    def body_of(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.stmt] | None:
        """A function's statements, parsed now if that was put off. None if they do not parse."""
        last = function.body[-1]
        if type(last) is ast.Pass and (first := self.deferred.get(last.lineno)):
            text = "\n" * (first - 2) + "\n".join(["if True:", *self.lines[first - 1 : last.lineno]])
            try:
                block = parse_python(text)
            except PARSE_ERRORS as error:
                self.error = self.error or error
                return None
            assert isinstance(block[0], ast.If)
            del self.deferred[last.lineno]
            function.body[-1:] = block[0].body
        return function.body

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def lowered(self) -> str:
        return self.text.lower()

    def segment(self, node: ast.stmt | ast.expr) -> str:
        return "\n".join(self.lines[node.lineno - 1 : node.end_lineno])

    def span(self, node: ast.expr | ast.stmt) -> Span:
        if node not in self._spans:
            self._spans[node] = self._span(node)
        return self._spans[node]

    @cached_property
    def _spans(self) -> dict[ast.AST, Span]:
        return {}

    def _span(self, node: ast.expr | ast.stmt) -> Span:
        end_line = node.end_lineno or node.lineno
        start, end = self._column(node.lineno, node.col_offset), self._column(end_line, node.end_col_offset or 0)
        return Span(self.path, node.lineno, start, end_line, end, self.cell)

    def _column(self, line: int, utf8_offset: int) -> int:
        if self.lines[line - 1].isascii():
            return utf8_offset + 1
        return len(self.lines[line - 1].encode(errors="replace")[:utf8_offset].decode(errors="replace")) + 1


# A span that has not been worked out yet, since few are ever reported.
Site = tuple[Code, ast.expr | ast.stmt]


def span_of(site: Site) -> Span:
    return site[0].span(site[1])

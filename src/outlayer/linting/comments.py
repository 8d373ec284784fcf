"""Find `# outlayer: ignore[rule]` comments. One inside a string is not a comment."""

import io
import os
import re
import tokenize
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from outlayer.records import Span
from outlayer.workspace import Workspace
from outlayer.workspace.text import LINE_END, MARKER, is_source, with_plain_line_ends

_DIRECTIVE = re.compile(r"#\s*outlayer:\s*ignore\b(?:\s*\[(?P<rules>[^\]]*)\])?")
_MAGIC_CALLS = ("run_cell_magic", "run_line_magic")
_TOML_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#[^\n]*''', re.DOTALL
)

Position = tuple[int, int]  # a line from 1, and a column from 0


@dataclass(frozen=True, slots=True)
class Ignore:
    rule: str  # empty when the comment names none
    span: Span


def find_ignores(path: str, workspace: Workspace) -> list[Ignore]:
    return workspace.memo.ask(("ignores", path), lambda: list(_ignores(path, workspace)))


def _ignores(path: str, workspace: Workspace) -> Iterator[Ignore]:
    scan = _scanner(path)
    if scan is None or not workspace.summary(path).has_marker:
        return
    for cell, lines in workspace.source(path).lines.items():
        text = "\n".join(lines)
        if MARKER not in text:
            continue
        # A line is searched from its first comment on.
        for line, column in dict(sorted(scan(text), reverse=True)).items():
            for match in _DIRECTIVE.finditer(lines[line - 1], column):
                span = Span(path, line, match.start() + 1, line, match.end() + 1, cell)
                for rule in dict.fromkeys((match["rules"] or "").replace(",", " ").split() or [""]):
                    yield Ignore(rule, span)


def ways_to_ignore(rule: str, span: Span, text: str) -> Iterator[str]:
    """The text of the span's file or cell with a comment that ignores the rule, the neatest way first."""
    scan, comment = _scanner(span.path), f"# {MARKER} ignore[{rule}]"
    starts = [0, *(end.end() for end in LINE_END.finditer(text))]
    lines = LINE_END.split(text)
    if scan is None or span.line > len(lines):
        return
    line, newline = lines[span.line - 1], (LINE_END.findall(text) or ["\n"])[0]
    others = _DIRECTIVE.search(line)
    changes = [(span.line, others.end("rules"), f", {rule}")] if others and others["rules"] else []
    changes += [
        (number, len(lines[number - 1]), f"  {comment}") for number in (span.line, max(span.line, span.end_line))
    ]
    changes += [(span.line, 0, line.removesuffix(line.lstrip()) + comment + newline)]
    for number, column, added in changes:
        offset = starts[number - 1] + column
        new = text[:offset] + added + text[offset:]
        if any(found == number for found, _ in scan(with_plain_line_ends(new))):  # and not inside a string
            yield new


def _scanner(path: str) -> Callable[[str], Iterator[Position]] | None:
    return _python_comments if is_source(path) else _SCANNERS.get(os.path.splitext(path)[1].lower())


def _python_comments(text: str) -> Iterator[Position]:
    from outlayer.workspace.magics import without_magics

    # A shell line can hold a lone quote, which would end the tokenizing.
    python = without_magics(text)
    for number, (line, kept) in enumerate(zip(text.split("\n"), python.split("\n"), strict=True), 1):
        if MARKER in line and MARKER not in kept:
            yield number, 0
    holds_code = False  # nbconvert puts a cell, with its comments, in a string
    with suppress(tokenize.TokenError, SyntaxError, UnicodeError):
        for token in tokenize.generate_tokens(io.StringIO(python).readline):
            holds_code = token.string in _MAGIC_CALLS or (holds_code and token.type != tokenize.NEWLINE)
            if token.type == tokenize.COMMENT or (holds_code and token.type == tokenize.STRING):
                yield token.start
                yield from ((line + 1, 0) for line in range(token.start[0], token.end[0]))


def _yaml_comments(text: str) -> Iterator[Position]:
    """A comment is the first # of a line that is in no scalar."""
    import yaml

    scalars: dict[int, list[tuple[Position, Position]]] = {}
    with suppress(yaml.YAMLError):
        for token in yaml.scan(text, yaml.CSafeLoader):
            if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
                start, end = ((mark.line + 1, mark.column) for mark in (token.start_mark, token.end_mark))
                for line in range(start[0], end[0] + 1):
                    scalars.setdefault(line, []).append((start, end))
    for line, content in enumerate(text.split("\n"), 1):
        if MARKER in content:
            for sign in re.finditer("#", content):
                if not any(start <= (line, sign.start()) < end for start, end in scalars.get(line, ())):
                    yield line, sign.start()
                    break


def _toml_comments(text: str) -> Iterator[Position]:
    for match in _TOML_STRING_OR_COMMENT.finditer(text):
        if match[0].startswith("#") and MARKER in match[0]:
            yield text.count("\n", 0, match.start()) + 1, match.start() - text.rfind("\n", 0, match.start()) - 1


_SCANNERS = {".yaml": _yaml_comments, ".yml": _yaml_comments, ".toml": _toml_comments}

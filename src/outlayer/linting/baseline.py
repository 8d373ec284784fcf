"""A baseline: the findings that a team has accepted for now, recorded so that they survive edits around them."""

import ast
import json
import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from hashlib import sha256
from itertools import takewhile
from typing import NamedTuple

from outlayer.errors import OutlayerError
from outlayer.records import Finding, Span, display_path
from outlayer.storage.files import replace_file
from outlayer.workspace import Workspace
from outlayer.workspace.code import Code
from outlayer.workspace.text import is_saved_model, is_source

VERSION = 1
_LONGEST_CODE = 100  # characters; a longer statement is cut, and ends with its hash
_SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_LAYOUT = re.compile(r"""\s+#.*|[\s"']|,(?=\s*[)\]}])""")  # comments, spaces, quotes and trailing commas


class Entry(NamedTuple):
    """A finding, without its position. Equal faults have an entry each."""

    path: str  # from the baseline's folder
    rule: str
    scope: str = ""  # the enclosing classes and functions, or the layer of a saved model
    code: str = ""  # the statement, in a standard layout
    cause: str = ""  # the other end, if that is in another file


class Baseline:
    def __init__(self, file: str, workspace: Workspace) -> None:
        self.file = file
        self._workspace = workspace
        self._folder = os.path.dirname(os.path.abspath(file))

    def read(self) -> Counter[Entry]:
        try:
            with self._workspace.open(self.file) as file:
                content = json.loads(file.read())
        except OSError as error:
            missing = f"there is no such file. Make it with `outlayer lint --write-baseline {self.file}`"
            reason = error.strerror if os.path.lexists(self.file) else missing
            raise OutlayerError(f"cannot read the baseline {self.file}: {reason}.") from None
        except (ValueError, RecursionError) as error:
            raise OutlayerError(f"{self.file} is not a baseline, as it is not valid JSON: {error}.") from None
        match content:
            case {"version": int(version)} if version > VERSION:
                raise OutlayerError(f"{self.file} has format version {version}, which needs a newer outlayer.")
            case {"version": 1, "accepted": list(rows)} if all(map(_is_entry, rows)):
                return Counter(Entry(**row) for row in rows)
        raise OutlayerError(f"{self.file} is not a baseline, as --write-baseline writes it.")

    def apply(self, findings: Iterable[Finding], is_covered: Callable[[str, str], bool]) -> tuple[list[Finding], int]:
        """The findings that are not in the baseline, and the number of stale entries.

        `is_covered` tells whether the run would have reported a rule in a file.
        """
        entries, new = self.read(), []
        listed = {(entry.path, entry.rule) for entry in entries}
        for finding in findings:
            is_listed = (self._relative(finding.span.path), finding.rule) in listed
            if is_listed and entries[entry := self._entry(finding)]:
                entries[entry] -= 1
            else:
                new.append(finding)
        return new, sum(self._is_stale(entry, is_covered) for entry in entries.elements())

    def write(self, findings: Collection[Finding], is_covered: Callable[[str, str], bool]) -> None:
        """The entries for other files and rules stay. A file that is not a baseline is never replaced."""
        is_new = not os.path.lexists(self.file) or (os.path.isfile(self.file) and not os.path.getsize(self.file))
        old = Counter() if is_new else self.read()
        kept = Counter(entry for entry in old.elements() if not self._is_stale(entry, is_covered))
        entries = sorted((kept | Counter(map(self._entry, findings))).elements())
        rows = (json.dumps({key: value for key, value in entry._asdict().items() if value}) for entry in entries)
        lines = ",".join(f"\n    {row}" for row in rows)
        text = f'{{\n  "version": {VERSION},\n  "accepted": [{lines}\n  ]\n}}\n'
        try:
            replace_file(os.path.realpath(self.file), text.encode())
        except OSError as error:
            raise OutlayerError(f"cannot write the baseline {self.file}: {error.strerror}.") from None

    def _is_stale(self, entry: Entry, is_covered: Callable[[str, str], bool]) -> bool:
        """A run on some of the files may have left out those that bring a finding's two ends together."""
        names = filter(None, [entry.path, entry.cause.partition(": ")[0]])
        paths = [display_path(os.path.join(self._folder, name)) for name in names]
        return all(is_covered(entry.rule, path) for path in paths) or not all(map(self._workspace.is_file, paths))

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._folder).replace(os.sep, "/")

    def _entry(self, finding: Finding) -> Entry:
        path = finding.span.path
        if is_saved_model(path) or finding.span == Span(path):
            layers = (pairing.output.layer for pairing in finding.pairings if pairing.output)
            return Entry(self._relative(path), finding.rule, next(filter(None, layers), ""))
        # Several models can be wrong at one loss call, so the other end tells their findings apart.
        ends = [related.span for related in finding.related[:1] if related.span.path != path]
        cause = [part for span in ends for part in (self._relative(span.path), *self._describe(span)) if part]
        return Entry(self._relative(path), finding.rule, *self._describe(finding.span), ": ".join(cause))

    def _describe(self, span: Span) -> tuple[str, str]:
        """The scope and the code at a place."""
        for code in self._workspace.code(span.path, span.cell) if is_source(span.path) else ():
            if nodes := _enclosing(code, code.body, span):
                scope = ".".join(node.name for node in nodes if isinstance(node, _SCOPES))
                return scope, _shortened(_without_blocks(nodes[-1]))
        lines = self._workspace.source(span.path).lines.get(span.cell, [])[span.line - 1 : span.end_line]
        if lines:
            lines[-1] = lines[-1][: span.end_column - 1]
            lines[0] = lines[0][span.column - 1 :]
        return "", _shortened(_LAYOUT.sub("", "\n".join(lines)))


def _is_entry(row: object) -> bool:
    if not isinstance(row, dict) or not {"path", "rule"} <= row.keys() <= set(Entry._fields):
        return False
    return all(isinstance(value, str) and "\0" not in value for value in row.values())


def _enclosing(code: Code, block: list[ast.stmt], span: Span) -> list[ast.stmt]:
    """The statements that hold the span, from the outermost inwards."""
    first = bisect_left(block, span.line, key=lambda statement: statement.end_lineno or 0)
    for statement in takewhile(lambda statement: statement.lineno <= span.line, block[first:]):
        if code.span(statement).encloses(span):
            parts = (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ()))
            blocks = [getattr(statement, name, []) for name in ("body", "orelse", "finalbody")]
            inner = (
                node for body in (*blocks, *(part.body for part in parts)) for node in _enclosing(code, body, span)
            )
            return [statement, *inner]
    return []


def _without_blocks(statement: ast.stmt) -> str:
    """`ast.unparse` gives the same text however the code is formatted, and puts a block's header on one line."""
    try:
        return ast.unparse(statement).lstrip().partition("\n")[0]
    except RecursionError:
        return ""


def _shortened(code: str) -> str:
    if len(code) <= _LONGEST_CODE:
        return code
    return f"{code[:_LONGEST_CODE]}... {sha256(ascii(code).encode()).hexdigest()[:8]}"

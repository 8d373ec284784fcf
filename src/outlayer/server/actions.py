"""Code actions: a finding's fix, a comment that ignores it, and all the safe fixes of a file."""

from collections.abc import Iterator

from lsprotocol import types

from outlayer.linting.comments import ways_to_ignore
from outlayer.linting.fixing import preview
from outlayer.linting.run import Run
from outlayer.records import Finding
from outlayer.server.diagnostics import Shown
from outlayer.server.documents import parses
from outlayer.server.places import Places
from outlayer.workspace.text import is_notebook

FIX_ALL = "source.fixAll.outlayer"


def quick_fixes(end: Shown, run: Run, places: Places) -> Iterator[types.CodeAction]:
    if not end.finding.is_about_a_model:
        return
    kind, diagnostics = types.CodeActionKind.QuickFix, [end.diagnostic]
    fixes, contents = preview(run, [end.finding], unsafe=True)
    if fixes and (edit := places.edits(contents)):
        title = fixes[0].message if fixes[0].safe else f"{fixes[0].message} (unsafe fix)"
        yield types.CodeAction(title, kind, diagnostics, is_preferred=fixes[0].safe, edit=edit)
    if edit := _ignoring(end, places):
        yield types.CodeAction(f"Ignore {end.finding.rule} here", kind, diagnostics, edit=edit)


def fix_all(findings: list[Finding], run: Run, places: Places) -> Iterator[types.CodeAction]:
    fixes, contents = preview(run, findings, unsafe=False)
    if fixes and (edit := places.edits(contents)):
        yield types.CodeAction("Make outlayer's safe fixes", FIX_ALL, edit=edit)


def _ignoring(end: Shown, places: Places) -> types.WorkspaceEdit | None:
    path, cell = end.span.path, end.span.cell
    text = places.text(path, cell)
    is_json = is_notebook(path) and not places.has_cell(end.span)
    if text.typed == text.checked and not is_json:
        for new in ways_to_ignore(end.finding.rule, end.span, text.typed):
            if parses(path, cell, new):
                return types.WorkspaceEdit({text.uri: places.differences(text.typed, new)})
    return None

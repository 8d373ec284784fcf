"""Fixes as a unified diff."""

import io
import os
from collections.abc import Iterator

from outlayer.fixes.writing import Rewrite
from outlayer.linting import Report
from outlayer.reports.findings import View
from outlayer.reports.findings.differences import unified_diff
from outlayer.reports.findings.text import fixed, paint, printable
from outlayer.workspace.source import read_source
from outlayer.workspace.text import LINE_END

_STYLES = {"-": "error", "+": "success", "@": "guide"}


def render_diff(report: Report, view: View) -> bytes:
    """Piped, it holds the files' own bytes, for `patch -p0`. A reader gets a notebook's cells in place of its JSON."""
    if view.color or view.width:
        return "".join(f"{line}\n" for rewrite in report.rewrites for line in _shown(rewrite, view)).encode()
    return b"".join(line for rewrite in report.rewrites for line in _patch(rewrite))


def summary(report: Report, unsafe: bool) -> str:
    more = 0 if unsafe else sum(not finding.fix.safe for finding in report.findings if finding.fix)
    if not report.rewrites:
        return f"No safe fix. {more} with --unsafe-fixes." if more else "Nothing to fix."
    return fixed(report, "Would fix", View()) + (f" {more} more with --unsafe-fixes." if more else "")


def _patch(rewrite: Rewrite) -> Iterator[bytes]:
    name = os.fsencode(rewrite.path) + (b"\t" if " " in rewrite.path else b"")  # a tab tells patch where it ends
    # Latin-1 turns each byte into one character, and back.
    before, after = ([line.decode("latin-1") for line in io.BytesIO(data)] for data in (rewrite.before, rewrite.after))
    for line in unified_diff(before, after, name.decode("latin-1"), "\n"):
        yield line.encode("latin-1") + (b"" if line.endswith("\n") else b"\n\\ No newline at end of file\n")


def _shown(rewrite: Rewrite, view: View) -> Iterator[str]:
    before, after = _texts(rewrite.path, rewrite.before), _texts(rewrite.path, rewrite.after)
    for name in before:
        old, new = (LINE_END.split(text.rstrip("\r\n")) for text in (before[name], after[name]))
        for number, line in enumerate(unified_diff(old, new, name)):
            text = printable(line.expandtabs(4))
            style = "strong" if number < 2 else _STYLES.get(text[:1])
            yield paint(text, style, view) if style else text


def _texts(path: str, data: bytes) -> dict[str, str]:
    return {f"{path}:cell {cell}" if cell else path: text for cell, text in read_source(path, data).cells.items()}

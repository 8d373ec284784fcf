"""What the text formats share. They write escape codes themselves, as importing rich would slow every run."""

import re
from collections import Counter
from collections.abc import Iterator

from outlayer.linting import Report
from outlayer.records import Finding, Span
from outlayer.reports.findings import View

FIX_OPTIONS = {True: "--fix", False: "--fix --unsafe-fixes"}  # by whether the fix is safe

_CODES = {"error": "1;31", "warning": "1;33", "success": "1;32", "guide": "1;34", "help": "1;36", "strong": "1"}
_NO_FILES = "no code, config or saved model was found"
_COLOR = re.compile(r"\x1b\[[\d;]*m")
# Controls, line separators, direction overrides, and the stand-ins for a file name's undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def paint(text: str, style: str, view: View) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if view.color and text else text


def printable(text: str) -> str:
    """Users' text with nothing left in it that a terminal or a log would act on."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def wrapped(text: str, width: int | None) -> list[str]:
    """The lines of a paragraph, broken between words if there is a width. Colour takes no room."""
    if not width:
        return [text]
    first, *words = text.split(" ")
    lines = [first]
    for word in words:
        if len(_COLOR.sub("", f"{lines[-1]} {word}")) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(f"  {word}")
    return lines


def place(span: Span) -> str:
    cell = "" if span.cell is None else f"cell {span.cell}:"
    return f"{printable(span.path)}:{cell}{span.line}:{span.column}"


def listed(report: Report, view: View) -> list[Finding]:
    """The findings that a text format shows. The errors come last, where a long report leaves them on the screen."""
    return [] if view.statistics else sorted(report.findings, key=lambda finding: finding.severity == "error")


def summary(report: Report, view: View) -> Iterator[str]:
    """The end of every text report: silence must never pass for approval."""
    if view.statistics:
        yield from statistics(report, view)
    yield from (line for sentence in _summary(report, view) for line in wrapped(sentence, view.width))


def statistics(report: Report, view: View) -> Iterator[str]:
    by_rule, by_reason = report.by_rule(), report.by_reason()
    digits = len(f"{max([*by_rule.values(), *by_reason.values()], default=0):,}")
    if by_rule:
        yield "Findings by rule:"
        for (rule, severity), count in by_rule.items():
            yield f"  {count:>{digits},}  {paint(f'{severity}[{printable(rule)}]', severity, view)}"
        yield ""
    if by_reason:
        yield "Unresolved pairings by reason:"
        yield from (f"  {count:>{digits},}  {printable(reason)}" for reason, count in by_reason.items())
        yield ""


def _pairings(report: Report, view: View) -> Iterator[str]:
    """All of them with --verbose, and otherwise those that fail the run."""
    is_why_it_fails = report.unchecked and not view.statistics
    shown = [pairing for pairing in report.pairings if view.verbose or (pairing.reason and is_why_it_fails)]
    for pairing in shown:
        status = paint(pairing.status, "warning" if pairing.reason else "success", view)
        yield f"{place(pairing.span)}: {status}" + (f": {printable(pairing.reason)}" if pairing.reason else "")
    if shown:
        yield ""


def _summary(report: Report, view: View) -> Iterator[str]:
    yield from _pairings(report, view)
    if report.fixed:
        yield fixed(report, "Fixed", view)
    statuses = Counter(pairing.status for pairing in report.pairings)
    yield _verdict(report, statuses["checked"], view)
    if fixes := Counter(finding.fix.safe for finding in report.findings if finding.fix):
        yield ", ".join(f"{fixes[safe]} fixable with {way}" for safe, way in FIX_OPTIONS.items() if fixes[safe]) + "."
    if report.baselined or report.stale:
        stale = f" Stale entries: {report.stale:,} (--write-baseline drops them)." if report.stale else ""
        yield f"The baseline leaves out {counted(report.baselined, 'finding')}.{stale}"
    is_explained = view.verbose or view.statistics or report.unchecked
    hint = " (--verbose says why)" if statuses["unresolved"] and not is_explained else ""
    yield f"Output and loss pairings: {statuses['checked']} checked, {statuses['unresolved']} unresolved{hint}."
    if report.unchecked:
        yield f"{paint('Failed', 'error', view)}: with fail-on set to unresolved, there must be pairings, all checked."


def _verdict(report: Report, checked: int, view: View) -> str:
    files = counted(report.files, "file")
    if severities := sorted(Counter(finding.severity for finding in report.findings).items()):
        counts = " and ".join(paint(counted(count, severity), severity, view) for severity, count in severities)
        return f"{counts} left in {files}." if report.fixed else f"Found {counts} in {files}."
    if checked:
        none = "No findings left" if report.fixed else "No new findings" if report.baselined else "No findings"
        return f"{paint(none, 'success', view)} in {files}."
    why = f"no known loss meets a known output in {files}" if report.files else _NO_FILES
    return f"{paint('Nothing was checked', 'warning', view)}: {why}."


def fixed(report: Report, verb: str, view: View) -> str:
    findings, files = counted(report.fixed, "finding"), counted(len(report.rewrites), "file")
    return f"{paint(verb, 'success', view)} {findings} in {files}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

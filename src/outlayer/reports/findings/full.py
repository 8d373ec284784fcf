"""Each finding with its code frame and its help."""

from collections.abc import Iterator

from outlayer.linting import Report
from outlayer.records import Finding
from outlayer.reports.findings import View
from outlayer.reports.findings.frames import frame
from outlayer.reports.findings.text import FIX_OPTIONS, counted, listed, paint, printable, summary, wrapped

LONG_REPORT = 10  # findings; in a longer one, a heading parts the errors from the warnings


def render(report: Report, view: View) -> str:
    findings, lines = listed(report, view), []
    warnings = sum(finding.severity == "warning" for finding in findings)
    for number, finding in enumerate(findings):
        if number == warnings > 0 and len(findings) > LONG_REPORT:
            lines += [paint(f"===== {counted(len(findings) - warnings, 'error')} =====", "error", view), ""]
        lines += _finding(finding, report, view)
    return "\n".join([*lines, *summary(report, view)])


def _finding(finding: Finding, report: Report, view: View) -> Iterator[str]:
    title = f"{finding.severity}[{finding.rule}]:"
    yield from _paragraph(title, finding.severity, finding.message, view, strong=True)
    yield from frame(finding, report.workspace, view)
    yield from _paragraph("help:", "help", finding.help, view)
    if fix := finding.fix:
        yield from _paragraph("fix:", "help", f"{fix.message} ({FIX_OPTIONS[fix.safe]})", view)
    yield ""


def _paragraph(title: str, style: str, text: str, view: View, *, strong: bool = False) -> Iterator[str]:
    for number, line in enumerate(wrapped(f"{title} {printable(text)}", view.width)):
        lead = "" if number else title
        rest = line.removeprefix(lead)
        yield paint(lead, style, view) + (paint(rest, "strong", view) if strong else rest)

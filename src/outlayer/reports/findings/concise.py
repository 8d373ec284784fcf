"""One line for each finding."""

from outlayer.linting import Report
from outlayer.records import Finding
from outlayer.reports.findings import View
from outlayer.reports.findings.text import listed, paint, place, printable, summary


def render(report: Report, view: View) -> str:
    return "\n".join([*(_line(finding, view) for finding in listed(report, view)), *summary(report, view)])


def _line(finding: Finding, view: View) -> str:
    title = paint(f"{finding.severity}[{finding.rule}]", finding.severity, view)
    return f"{paint(place(finding.span), 'strong', view)}: {title} {printable(finding.message)}"

"""Workflow commands, which GitHub Actions shows as annotations."""

from outlayer.linting import Report
from outlayer.records import Finding
from outlayer.reports.findings import View
from outlayer.reports.findings.locations import Locations
from outlayer.reports.findings.text import place, printable, summary


def render(report: Report, view: View) -> str:
    locations = Locations(report.workspace)
    # A file's name could otherwise start a command of its own in the lines of the summary.
    lines = summary(report, view._replace(color=False, width=None))
    ending = (line.replace("::", ": :").replace("##[", "## [") for line in lines)
    return "\n".join([*(_command(finding, locations) for finding in report.findings), *ending])


def _command(finding: Finding, locations: Locations) -> str:
    span = locations.physical(finding.span)
    properties = {"title": f"outlayer ({finding.rule})", "file": span.path, "line": span.line, "endLine": span.end_line}
    if span.line == span.end_line:
        properties |= {"col": span.column, "endColumn": span.end_column}
    # A step shows only ten annotations, so the message repeats the place for the log.
    lines = [
        f"{place(locations.named(finding.span))}: {finding.rule}: {finding.message}",
        *(f"{place(locations.named(related.span))}: {related.label}" for related in finding.related),
        f"help: {finding.help}",
    ]
    listed = ",".join(f"{key}={_escape_property(str(value))}" for key, value in properties.items())
    message = _escape("\n".join(map(printable, lines)))
    return f"::{finding.severity} {listed}::{message}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _escape_property(text: str) -> str:
    return printable(_escape(text).replace(":", "%3A").replace(",", "%2C"))

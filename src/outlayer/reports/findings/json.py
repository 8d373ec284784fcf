"""The report as JSON, for scripts."""

import json
from typing import Any

from outlayer.linting import Report
from outlayer.records import Finding, Fix, Span
from outlayer.reports.findings import View


def render(report: Report, view: View) -> str:
    pairings = [
        {"path": p.span.path, "cell": p.span.cell, "line": p.span.line, "status": p.status, "reason": p.reason}
        for p in report.pairings
    ]
    content = {"version": 1, "findings": list(map(_finding, report.findings)), "pairings": pairings}
    if report.baselined or report.stale:
        content["baseline"] = {"matched": report.baselined, "stale": report.stale}
    if view.statistics:
        content["statistics"] = {
            "findings": [
                {"rule": rule, "severity": severity, "count": count}
                for (rule, severity), count in report.by_rule().items()
            ],
            "unresolved": [{"reason": reason, "count": count} for reason, count in report.by_reason().items()],
        }
    return json.dumps(content, indent=2)


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "help": finding.help,
        "label": finding.label,
        **_span(finding.span),
        "related": [{"label": related.label, **_span(related.span)} for related in finding.related],
        "fix": finding.fix and _fix(finding.fix),
    }


def _fix(fix: Fix) -> dict[str, Any]:
    return {"message": fix.message, "safe": fix.safe, "edits": [{"text": e.text, **_span(e.span)} for e in fix.edits]}


def _span(span: Span) -> dict[str, Any]:
    return {key: getattr(span, key) for key in ("path", "cell", "line", "column", "end_line", "end_column")}

"""A GitLab Code Quality report."""

import hashlib
import json
from collections import Counter

from outlayer.linting import Report
from outlayer.reports.findings import View
from outlayer.reports.findings.locations import Locations, located_message

SEVERITIES = {"error": "major", "warning": "minor"}


def render(report: Report, view: View) -> str:
    locations = Locations(report.workspace)
    seen: Counter[tuple[str, str, str]] = Counter()
    entries = []
    for finding in report.findings:
        span = locations.physical(finding.span)
        # No line number, so that moved code is not a new fault; a count, as equal fingerprints collapse into one.
        identity = span.path, finding.rule, finding.message
        seen[identity] += 1
        entries.append(
            {
                "description": f"{finding.rule}: {located_message(finding)}. {finding.help}",
                "check_name": finding.rule,
                "fingerprint": hashlib.sha256(json.dumps([*identity, seen[identity]]).encode()).hexdigest(),
                "severity": SEVERITIES[finding.severity],
                "location": {"path": span.path, "lines": {"begin": span.line, "end": span.end_line}},
            }
        )
    return json.dumps(entries, indent=2)

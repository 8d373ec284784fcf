"""SARIF 2.1.0, as GitHub code scanning reads it."""

import json
import os
import re
from typing import Any
from urllib.parse import quote

from outlayer import __version__
from outlayer.linting import Report
from outlayer.records import Finding, Span
from outlayer.reports.findings import View
from outlayer.reports.findings.locations import Locations, located_message
from outlayer.rules.schema import Check

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
LONGEST_DESCRIPTION = 1024


def render(report: Report, view: View) -> str:
    locations = Locations(report.workspace)
    rules = [_rule(name, check) for name, check in report.checks.items()]
    run = {
        "tool": {"driver": {"name": "outlayer", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": report.exit_code != 2}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, locations) for finding in report.findings],
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def rule_help(check: Check, *, markdown: bool) -> str:
    """Why the rule matters, with its examples."""
    form = "\n\n{}:\n\n```python\n{}\n```" if markdown else "\n\n{}:\n{}"
    examples = ("Wrong", check.wrong), ("Right", check.right)
    return check.why + "".join(form.format(title, code.rstrip()) for title, code in examples if code)


def _rule(name: str, check: Check) -> dict[str, Any]:
    return {
        "id": name,
        "shortDescription": {"text": check.summary[:LONGEST_DESCRIPTION]},
        "fullDescription": {"text": check.why[:LONGEST_DESCRIPTION]},
        "help": {"text": rule_help(check, markdown=False), "markdown": rule_help(check, markdown=True)},
        "defaultConfiguration": {"level": check.severity},
    }


def _result(finding: Finding, locations: Locations) -> dict[str, Any]:
    related = list(enumerate(finding.related, 1))
    # GitHub shows a related location only where the message links to it.
    links = "".join(f"\n[{_escape(other.label)}]({number})" for number, other in related)
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": _escape(f"{located_message(finding)}. {finding.help}") + links},
        "locations": [_location(locations.physical(finding.span))],
        "relatedLocations": [
            {"id": number, "message": {"text": _escape(other.label)}, **_location(locations.physical(other.span))}
            for number, other in related
        ],
    }


def _location(span: Span) -> dict[str, Any]:
    region = {
        "startLine": span.line,
        "startColumn": span.column,
        "endLine": span.end_line,
        "endColumn": span.end_column,
    }
    return {"physicalLocation": {"artifactLocation": {"uri": quote(os.fsencode(span.path))}, "region": region}}


def _escape(text: str) -> str:
    """Brackets would start a link, and braces a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")

"""Findings as the editor shows them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lsprotocol import types

from outlayer.records import Finding, Related, Span
from outlayer.reports.findings.sarif import rule_help
from outlayer.rules.schema import Check
from outlayer.server.places import Places

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class Shown(NamedTuple):
    """One end of a finding."""

    finding: Finding
    span: Span
    diagnostic: types.Diagnostic


def by_uri(findings: Iterable[Finding], places: Places) -> dict[str, list[Shown]]:
    shown = defaultdict(list)
    for finding in findings:
        for uri, end in _ends(finding, places):
            shown[uri].append(end)
    return dict(shown)


def _ends(finding: Finding, places: Places) -> Iterator[tuple[str, Shown]]:
    """The finding, and a hint in each other file or cell that it points at. Each links to all the other places."""
    parts = [Related(finding.label or finding.rule, finding.span), *finding.related]
    links = [types.DiagnosticRelatedInformation(places.location(part.span), part.label) for part in parts]
    seen: set[str] = set()
    for part, link in zip(parts, links, strict=True):
        if (uri := link.location.uri) not in seen:
            is_hint = bool(seen)
            seen.add(uri)
            diagnostic = types.Diagnostic(
                link.location.range,
                f"{part.label}: {finding.message}" if is_hint else f"{finding.message}\n{finding.help}",
                severity=types.DiagnosticSeverity.Hint if is_hint else _SEVERITIES[finding.severity],
                code=finding.rule,
                source="outlayer",
                related_information=[other for other in links if other is not link],
            )
            yield uri, Shown(finding, part.span, diagnostic)


def explanation(rule: str, check: Check) -> str:
    """In Markdown."""
    return f"**{rule}**: {check.summary}\n\n{rule_help(check, markdown=True)}"

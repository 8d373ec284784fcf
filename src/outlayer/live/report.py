"""What a check of a live model found, as text, as HTML, and as the outcome of a test."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

from outlayer.checks.facts import counted
from outlayer.records import RESHAPE, Finding, Pairing, Severity

# Legible on light and dark notebooks.
_COLOURS = {"error": "#e5484d", "warning": "#bf8700", "success": "#2da44e", "note": "inherit"}
Line = tuple[str, str, str]  # a colour's name, the words in that colour, and the rest


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether one output and its loss could be judged."""

    name: str
    pairing: Pairing
    reason: str | None = None

    @property
    def status(self) -> Literal["checked", "unresolved"]:
        return "unresolved" if self.reason else "checked"

    def __str__(self) -> str:
        output, loss, target = self.pairing.output, self.pairing.loss, self.pairing.target
        parts = []
        if output and (output.from_layer or output.steps):
            layer = f"layer '{output.layer}'" if output.layer else "a layer"
            nodes = f" ({counted(output.units, 'node')})" if output.units else ""
            steps = [step.name for step in output.steps if step.name != RESHAPE] or ["no activation"]
            parts += [(layer if output.from_layer else "unknown values") + nodes, *steps]
        if loss:
            parts.append(loss.name + " on logits" * bool(loss.from_logits))
        labels = f"{target.dtype} labels" if target.dtype else "no labels were checked"
        if target.low is not None:
            labels += f" from {target.low:g} to {target.high:g}"
        details = filter(None, (" -> ".join(parts), self.reason or labels))
        return f"{self.name}: {'; '.join(details)}"


@dataclass(frozen=True, slots=True, repr=False)
class Report:
    findings: tuple[Finding, ...]
    pairings: tuple[Verdict, ...]
    fail_on: Severity = "error"

    @property
    def ok(self) -> bool:
        """No finding is at or above `fail_on`, and something was checked."""
        failed = any(finding.severity in ("error", self.fail_on) for finding in self.findings)
        return not failed and any(each.status == "checked" for each in self.pairings)

    def __bool__(self) -> bool:
        return self.ok

    def raise_if_failed(self) -> Report:
        __tracebackhide__ = True  # pytest shows the caller's line
        if not self.ok:
            raise AssertionError(f"outlayer.check failed:\n{self}")
        return self

    def __str__(self) -> str:
        return "\n".join(lead + rest for _, lead, rest in self._lines())

    def __repr__(self) -> str:
        """Only the gist, as pytest cuts the value in a failed `assert` to about 240 characters."""
        gist = [f"{each.severity}[{each.rule}]: {each.message}. {each.help}" for each in self.findings]
        gist += [f"unresolved: {each.name}: {each.reason}." for each in self.pairings if each.reason]
        return f"<{' '.join(gist) or ' '.join(lead + rest for _, lead, rest in self._summary())}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        lines = (
            f'<b style="color:{_COLOURS[colour]}">{escape(lead)}</b>{escape(rest)}'
            for colour, lead, rest in self._lines()
        )
        return '<pre style="white-space:pre-wrap">' + "\n".join(lines) + "</pre>"

    def _lines(self) -> Iterator[Line]:
        calls = {each.pairing.span for each in self.pairings}
        for finding in self.findings:
            yield finding.severity, f"{finding.severity}[{finding.rule}]:", f" {finding.message}"
            places = [(finding.span, finding.label), *((each.span, each.label) for each in finding.related)]
            for span, label in places:
                if span not in calls and label:
                    yield "note", "", f"  {span.path}:{span.line}: {label}"
            yield "note", "help:", f" {finding.help}"
            yield "note", "", ""
        for each in self.pairings:
            yield "warning" if each.reason else "note", f"{each.status}:", f" {each}"
        yield from self._summary()

    def _summary(self) -> Iterator[Line]:
        severities = Counter(finding.severity for finding in self.findings)
        unresolved = sum(bool(each.reason) for each in self.pairings)
        checked = len(self.pairings) - unresolved
        counts = f" Output and loss pairings: {checked} checked, {unresolved} unresolved."
        if severities:
            found = (counted(count, severity) for severity, count in sorted(severities.items()))
            yield min(severities), f"Found {' and '.join(found)}.", counts
        else:
            yield ("success", "No findings.", counts) if checked else ("warning", "Nothing was checked.", counts)

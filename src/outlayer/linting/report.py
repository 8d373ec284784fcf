"""What a lint run found."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from outlayer.records import Coverage, Finding, Severity
from outlayer.rules.schema import Check
from outlayer.workspace import Workspace

if TYPE_CHECKING:
    from outlayer.fixes.writing import Rewrite


@dataclass(frozen=True, slots=True)
class Report:
    findings: tuple[Finding, ...]
    pairings: tuple[Coverage, ...]  # each place where a loss meets an output
    files: int
    failed: bool  # whether anything is at or above `fail-on`
    notes: tuple[str, ...]  # named files that were skipped, and where declared labels were not applied
    checks: Mapping[str, Check] = field(repr=False, compare=False)
    workspace: Workspace = field(repr=False, compare=False)  # the files as they were checked, for code frames
    unchecked: bool = False  # whether it fails because something is unresolved, or nothing was checked
    baselined: int = 0  # how many findings a baseline has left out
    stale: int = 0  # how many of its entries match no finding
    fixed: int = 0  # how many findings the rewrites fix
    rewrites: tuple[Rewrite, ...] = field(default=(), repr=False)

    @property
    def exit_code(self) -> int:
        """0 if the run passes, 1 if its findings fail it, and 2 if outlayer itself failed on a file."""
        return 2 if any(finding.rule == "internal-error" for finding in self.findings) else int(self.failed)

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    def by_rule(self) -> dict[tuple[str, Severity], int]:
        """How many findings each rule has: the errors first, and then the commonest."""
        counts = Counter((finding.rule, finding.severity) for finding in self.findings)
        return dict(sorted(counts.items(), key=lambda item: (item[0][1], -item[1], item[0])))

    def by_reason(self) -> dict[str, int]:
        """How many pairings are unresolved for each reason, the commonest first."""
        return dict(Counter(sorted(pairing.reason for pairing in self.pairings if pairing.reason)).most_common())

"""What a lint run found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from outlayer.records import Coverage, Finding
from outlayer.rules.schema import Check
from outlayer.workspace import Workspace

if TYPE_CHECKING:
    from outlayer.fixes.writing import Rewrite


@dataclass(frozen=True, slots=True)
class Report:
    findings: tuple[Finding, ...]
    pairings: tuple[Coverage, ...]  # each place where a loss meets an output
    files: int
    failed: bool  # whether a finding is at or above `fail-on`
    notes: tuple[str, ...]  # named files that were skipped, and where declared labels were not applied
    checks: Mapping[str, Check] = field(repr=False, compare=False)
    workspace: Workspace = field(repr=False, compare=False)  # the files as they were checked, for code frames
    fixed: int = 0  # how many findings the rewrites fix
    rewrites: tuple[Rewrite, ...] = field(default=(), repr=False)

    @property
    def exit_code(self) -> int:
        """0 if the run passes, 1 if its findings fail it, and 2 if outlayer itself failed on a file."""
        return 2 if any(finding.rule == "internal-error" for finding in self.findings) else int(self.failed)

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

"""One pass over the files: read them, judge their pairings, and apply the project's settings."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from outlayer.checks import judge, make_finding
from outlayer.linting.declarations import DeclaredLabels
from outlayer.linting.discovery import Files, code_in, is_excluded, project_root, skip_note
from outlayer.linting.projects import Projects, by_rules, checks_for
from outlayer.linting.report import Report
from outlayer.linting.suppression import Staleness, Suppressions, unused_ignore
from outlayer.linting.targets import apply_declarations
from outlayer.readers.files import read_file
from outlayer.records import Coverage, Finding, Pairing, Problem, Reading, Use
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.memo import VOLATILE
from outlayer.workspace.text import is_config, is_source


class Run:
    def __init__(
        self,
        files: Files,
        projects: Projects,
        workspace: Workspace,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.files = files
        self.paths = files.named | files.walked
        self.projects = projects
        self.workspace = workspace
        self._comments = Suppressions(workspace)
        self._on_progress = on_progress
        self._done = 0
        self.pairings: list[Pairing] = []
        self.uses: list[Use] = []
        self.problems: list[Problem] = list(files.problems)
        self.findings: list[Finding] = []  # also those that comments and settings hide
        self.coverage: list[Coverage] = []
        self.notes: list[str] = list(files.notes)
        self.report = self._report()

    def _report(self) -> Report:
        for rules, paths in by_rules(self.paths, self.projects):
            self._judge(paths, rules)
        reported = self._reported([*self.findings, *map(self._problem_finding, self.problems)])
        findings, stale = self._without_baselines(sorted(reported, key=_order))
        unchecked = self._fails_as_unchecked()
        return Report(
            findings=tuple(findings),
            pairings=tuple(sorted(dict.fromkeys(self.coverage), key=lambda place: place.span.order)),
            files=len(self.paths),
            failed=unchecked or any(self.projects.of(finding.span.path).fails_on(finding) for finding in findings),
            notes=tuple(self.notes),
            checks=checks_for(self.paths, self.projects),
            workspace=Workspace(self.workspace.buffers),  # a copy, so that later edits do not change the report
            unchecked=unchecked,
            baselined=len(reported) - len(findings),
            stale=stale,
        )

    def covers(self, rule: str, path: str) -> bool:
        """Whether the run would report a rule's findings in a file."""
        return path in self.paths and self.projects.of(path).reports(rule, path)

    def _without_baselines(self, findings: list[Finding]) -> tuple[list[Finding], int]:
        """The findings that no baseline lists, and the number of stale entries."""
        paths = {*self.paths, *(finding.span.path for finding in findings)}
        stale = 0
        for file in sorted(filter(None, {self.projects.of(path).baseline for path in paths or ["."]})):
            from outlayer.linting.baseline import Baseline

            findings, count = Baseline(file, self.workspace).apply(findings, self.covers)
            stale += count
        return findings, stale

    def _fails_as_unchecked(self) -> bool:
        gaps = [place.span.path for place in self.coverage if place.reason]
        if len(gaps) == len(self.coverage):
            gaps += self.paths or ["."]
        return any(self.projects.of(path).fail_on == "unresolved" for path in gaps)

    def _judge(self, paths: list[str], rules: Rules) -> None:
        pairings, uses = [], []
        for result in self._read(paths, rules):
            if isinstance(result, Problem):
                self.problems.append(result)
            elif result.span.path in self.paths or not is_excluded(result.span.path, self.projects):
                uses.append(result) if isinstance(result, Use) else pairings.append(result)
        pairings, notes = apply_declarations(_without_fragments(pairings), self._labels_for, rules)
        findings, coverage = judge(pairings, rules, uses)
        self.pairings += pairings
        self.uses += uses
        self.findings += findings
        self.coverage += coverage
        self.notes += notes

    def _labels_for(self, path: str) -> DeclaredLabels | None:
        labels = self.projects.labels_for(path)
        if labels and labels.file:  # the workspace does not read label files
            self.workspace.memo.note(VOLATILE)
        return labels

    def _read(self, paths: list[str], rules: Rules) -> Iterator[Pairing | Use | Problem]:
        for path in paths:
            if not is_source(path):
                reading = read_file(path, rules, self.workspace, is_named=path in self.files.named)
                self._advance(reading)
                yield from reading.found
        if sources := list(filter(is_source, paths)):
            from outlayer.analyser import read_sources

            yield from read_sources(sources, rules, self.workspace, self._advance)

    def _advance(self, reading: Reading) -> None:
        if reading.skipped and reading.path in self.files.named:
            self.notes.append(skip_note(reading.path, reading.skipped))
        self._done += 1
        if self._on_progress:
            self._on_progress(self._done, len(self.paths))

    def _problem_finding(self, problem: Problem) -> Finding:
        path = problem.span.path
        rules = self.projects.of(path).rules
        finding = make_finding(rules, problem.rule, problem.span, problem.case, reason=problem.reason)
        may_be_sound = is_source(path) or path not in self.paths or problem.case == "no-h5py"
        is_mild = problem.rule == "unreadable-file" and may_be_sound and path not in self.files.named
        return replace(finding, severity="warning") if is_mild else finding

    def _reported(self, findings: list[Finding]) -> list[Finding]:
        """The findings that comments and settings let through, and those about the comments themselves."""
        findings = [finding for finding in dict.fromkeys(findings) if not self._comments.hides(finding)]
        findings += [finding for finding in self._unused_ignores() if not self._comments.hides(finding)]
        return [
            project.graded(finding)
            for finding in findings
            if (project := self.projects.of(finding.span.path)).reports(finding.rule, finding.span.path)
        ]

    def _unused_ignores(self) -> Iterator[Finding]:
        ignores = list(self._comments.unused(self.paths))
        if not ignores:
            return
        gaps = [place.span for place in self.coverage if place.reason] + [problem.span for problem in self.problems]
        is_imported = cache(self._is_imported_from)
        staleness = Staleness(self.pairings, gaps, lambda path: is_imported(project_root(path, self.projects)))
        for ignore in ignores:
            project = self.projects.of(ignore.span.path)
            is_on = ignore.rule != "unused-ignore" and project.reports(ignore.rule, ignore.span.path)
            if ignore.rule not in project.rules.checks or (is_on and staleness.is_stale(ignore)):
                yield unused_ignore(ignore, project.rules)

    def _is_imported_from(self, root: str) -> bool:
        """Whether code that the run leaves out imports any of its modules, and so may reach the others through it."""
        from outlayer.workspace.graph import with_importers

        self.workspace.memo.note(VOLATILE)  # the workspace has no record of what a walk reads
        left_out = code_in([root], self.workspace, self.projects) - self.paths
        return with_importers(self.workspace, self.paths, left_out) != self.paths


def _order(finding: Finding) -> tuple[object, ...]:
    return finding.span.order, finding.rule, finding.message


def _without_fragments(pairings: list[Pairing]) -> list[Pairing]:
    """A config's head or loss that another config or a program pairs up is judged there, and not also by itself."""
    followed = {path for pairing in pairings for path in pairing.config_files}
    pairings = [pairing for pairing in pairings if pairing.output or pairing.span.path not in followed]
    configs = [pairing for pairing in pairings if is_config(pairing.span.path)]
    joined = {each.output.span for each in configs if each.output and each.output.span.path != each.span.path}
    return [pairing for pairing in pairings if pairing.span not in joined] if joined else pairings

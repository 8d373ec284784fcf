"""One pass over the files: read them, judge their pairings, and apply the project's settings."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from outlayer.checks import judge, make_finding
from outlayer.linting.discovery import Files, code_in, is_excluded, project_root, skip_note
from outlayer.linting.projects import Projects
from outlayer.linting.report import Report
from outlayer.linting.suppression import Staleness, Suppressions, unused_ignore
from outlayer.linting.targets import apply_declarations
from outlayer.readers.files import read_file
from outlayer.records import Coverage, Finding, Pairing, Problem, Reading
from outlayer.rules import Rules
from outlayer.rules.schema import Check
from outlayer.workspace import Workspace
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
        self.problems: list[Problem] = list(files.problems)
        self.findings: list[Finding] = []  # also those that comments and settings hide
        self.coverage: list[Coverage] = []
        self.notes: list[str] = list(files.notes)
        self.report = self._report()

    def _report(self) -> Report:
        # Nearly always one group: only the projects of a monorepo can name different rules files.
        groups: dict[object, list[str]] = defaultdict(list)
        for path in sorted(self.paths):
            groups[self.projects.of(path).rules_file].append(path)
        checks: dict[str, Check] = {}
        for paths in groups.values():
            rules = self.projects.of(paths[0]).rules
            checks |= rules.checks
            self._judge(paths, rules)
        findings = self._reported([*self.findings, *map(self._problem_finding, self.problems)])
        return Report(
            findings=tuple(sorted(findings, key=lambda finding: (finding.span.order, finding.rule, finding.message))),
            pairings=tuple(sorted(dict.fromkeys(self.coverage), key=lambda place: place.span.order)),
            files=len(self.paths),
            failed=any(self.projects.of(finding.span.path).fails_on(finding) for finding in findings),
            notes=tuple(self.notes),
            checks=checks or self.projects.of(".").rules.checks,
            workspace=Workspace(self.workspace.buffers),  # a copy, so that later edits do not change the report
        )

    def _judge(self, paths: list[str], rules: Rules) -> None:
        pairings = []
        for result in self._read(paths, rules):
            if isinstance(result, Problem):
                self.problems.append(result)
            elif result.span.path in self.paths or not is_excluded(result.span.path, self.projects):
                pairings.append(result)
        pairings, notes = apply_declarations(_without_fragments(pairings), self.projects.labels_for, rules)
        findings, coverage = judge(pairings, rules)
        self.pairings += pairings
        self.findings += findings
        self.coverage += coverage
        self.notes += notes

    def _read(self, paths: list[str], rules: Rules) -> Iterator[Pairing | Problem]:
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

        left_out = code_in([root], self.workspace, self.projects) - self.paths
        return with_importers(self.workspace, self.paths, left_out) != self.paths


def _without_fragments(pairings: list[Pairing]) -> list[Pairing]:
    """A config's head that another config brings together with a loss is judged there, and not also by itself."""
    configs = [pairing for pairing in pairings if is_config(pairing.span.path)]
    joined = {each.output.span for each in configs if each.output and each.output.span.path != each.span.path}
    return [pairing for pairing in pairings if pairing.span not in joined] if joined else pairings

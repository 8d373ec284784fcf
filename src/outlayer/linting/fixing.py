"""Offer fixes, and make them. A fix is kept only if a lint of the edited text, in memory, confirms it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from outlayer.checks.catalogue import metric_input
from outlayer.checks.rule import PREDICTION_REMEDIES, REMEDIES
from outlayer.fixes.documents import NoFixError, apply_edits, collide
from outlayer.fixes.planning import Planner
from outlayer.linting.discovery import Files, code_in, project_root
from outlayer.linting.report import Report
from outlayer.linting.run import Run
from outlayer.linting.usages import Usages, edited_paths
from outlayer.records import Edit, Finding, Fix, Pairing, Span
from outlayer.workspace.graph import with_importers
from outlayer.workspace.text import is_saved_model, is_source

Contents = dict[str, bytes]
Tally = Counter[tuple[str, int | None, str, str]]

# A fix of the head can bring these to light, but cannot cause them.
_WRONG_FOR_ANY_HEAD = {rule.name for rule in (metric_input.SWAPPED, metric_input.NOT_SCORES, metric_input.NOT_LABELS)}


def offer(
    run: Run, outside: Run | None = None, only: Sequence[Finding] | None = None, others: Iterable[str] = ()
) -> Report:
    """The run's report, with a fix for each finding that has one.

    `others` are files that it left out, and `outside` is a run over those that import a finding's code.
    """
    runs = [run, outside] if outside else [run]
    reported = {(finding.rule, finding.span) for finding in run.report.findings}
    hidden = (finding for finding in run.findings if (finding.rule, finding.span) not in reported)
    silenced = {(finding.rule, pairing) for finding in hidden for pairing in finding.pairings}
    planners: dict[object, Planner] = {}

    def with_fix(finding: Finding) -> Finding:
        if not (finding.is_about_a_model and finding.rule in (REMEDIES if finding.pairings else PREDICTION_REMEDIES)):
            return finding
        project = run.projects.of(finding.span.path)
        if project.rules_file not in planners:
            pairings = [pairing for each in runs for pairing in each.pairings]
            sources = frozenset(filter(is_source, run.paths)).union(others)
            usages = Usages(project.rules, pairings, sources, run.workspace)
            planners[project.rules_file] = Planner(project.rules, pairings, silenced, run.paths, run.workspace, usages)
        return replace(finding, fix=planners[project.rules_file].fix(finding))

    return replace(run.report, findings=tuple(map(with_fix, run.report.findings if only is None else only)))


def fix(run: Run, *, unsafe: bool, save: bool) -> Report:
    """Fix all that can be fixed. The report has the findings that are left; without `save`, it has them all."""
    from outlayer.fixes.writing import Rewrite, write

    def is_wanted(finding: Finding) -> bool:
        return finding.fix is not None and (unsafe or finding.fix.safe)

    workspace, fixer = run.workspace, _Fixer(run)
    with workspace.trial():
        first = report = fixer.offer(run)
        while fixer.make(list(filter(is_wanted, report.findings))):
            report = fixer.offer(Run(run.files, run.projects, workspace))
    rewrites = tuple(Rewrite(path, fixer.originals[path], data) for path, data in sorted(fixer.edited.items()))
    fixed = len(first.findings) - len(report.findings)
    if not save:
        return replace(first, fixed=fixed, rewrites=rewrites)
    saved = [rewrite for rewrite in rewrites if rewrite.path not in workspace.buffers]
    write(saved)
    workspace.update(dict.fromkeys(rewrite.path for rewrite in saved))
    # What was tried and is still there did not pass, so it is no longer on offer.
    findings = (replace(finding, fix=None) if is_wanted(finding) else finding for finding in report.findings)
    return replace(report, findings=tuple(findings), fixed=fixed, rewrites=rewrites)


def preview(run: Run, findings: Sequence[Finding], *, unsafe: bool) -> tuple[list[Fix], Contents]:
    """The fixes that these findings have, and the contents that they give the files. None is saved."""
    fixer = _Fixer(run)
    offered = [found for found in fixer.offer(run, findings).findings if found.fix and (unsafe or found.fix.safe)]
    with run.workspace.trial():
        fixer.make(offered)
    return [found.fix for found in offered if found.fix and fixer.edited], fixer.edited


class _Fixer:
    """Makes fixes in the workspace's buffers, so that each lint repeats only the work that they affect."""

    def __init__(self, run: Run) -> None:
        self.edited: Contents = {}
        self.originals: Contents = {}  # as first read, to notice a later change
        self._projects = run.projects
        self._workspace = run.workspace
        roots = {project_root(path, run.projects) for path in run.paths if path.endswith(".py")}
        self._sources = code_in(roots, run.workspace, run.projects).union(filter(is_source, run.paths))

    def offer(self, run: Run, only: Sequence[Finding] | None = None) -> Report:
        """Offer fixes that also suit the project's files outside the run, where they import a finding's code."""
        findings = run.report.findings if only is None else only
        paths = {path for found in findings for path in edited_paths(found)}
        self._current(path for path in paths if not is_saved_model(path))
        others = (with_importers(self._workspace, paths, self._sources) & self._sources) - run.paths
        return offer(run, self._lint(others) if others else None, only, self._sources)

    def make(self, findings: list[Finding]) -> bool:
        """Make the fixes that do not overlap, and tell whether any passed. The others wait for the next round."""
        chosen: list[Finding] = []
        by_line: dict[tuple[str, int | None, int], list[Edit]] = defaultdict(list)
        touched: set[Pairing | Span] = set()
        postponed = []
        for finding in findings:
            own = [(line, edit) for edit in (finding.fix.edits if finding.fix else ()) for line in _lines(edit)]
            overlaps = any(collide(edit, other) for line, edit in own for other in by_line[line])
            # Two repairs of one head's predictions may each be right only without the other.
            subjects: set[Pairing | Span] = {*finding.pairings, *(use.output.span for use in finding.uses)}
            heads = {each.output.span for each in finding.pairings if each.output}
            if overlaps or not touched.isdisjoint(subjects):
                postponed.append(finding)
                continue
            chosen.append(finding)
            touched |= subjects | heads
            for line, edit in own:
                by_line[line].append(edit)
        if not chosen:
            return False
        return bool(self._passing(chosen, [], self._current(_edits_by_path(chosen)))) or self.make(postponed)

    def _passing(self, findings: list[Finding], passed: list[Finding], texts: Contents) -> list[Finding]:
        """`passed`, with the findings whose fixes pass too. All are tried at once, and after a failure each half."""
        if self._try(findings, passed, texts):
            return passed + findings
        if len(findings) > 1:
            for half in (findings[: len(findings) // 2], findings[len(findings) // 2 :]):
                passed = self._passing(half, passed, texts)
        return passed

    def _try(self, findings: list[Finding], passed: list[Finding], texts: Contents) -> bool:
        """`texts` are those that the edits' positions refer to."""
        paths, edits = _edits_by_path(findings), _edits_by_path([*passed, *findings])
        try:
            edited = {path: apply_edits(path, texts[path], edits[path]) for path in paths}
        except NoFixError:
            return False
        scope = with_importers(self._workspace, paths, self._sources) | {finding.span.path for finding in findings}
        before = self._lint(scope)
        self._workspace.update(edited)
        if not _is_better(before, self._lint(scope), findings):
            self._workspace.update(self._current(paths))
            return False
        self.edited |= edited
        return True

    def _current(self, paths: Iterable[str]) -> Contents:
        """The files' contents, with the fixes that have passed."""
        contents = {}
        for path in paths:
            if path not in self.originals:
                self.originals[path] = self._workspace.data(path)
            contents[path] = self.edited.get(path, self.originals[path])
        return contents

    def _lint(self, paths: set[str]) -> Run:
        return Run(Files(named=paths), self._projects, self._workspace)


def _is_better(before: Run, after: Run, fixed: list[Finding]) -> bool:
    """Whether the findings are gone, none is new, and no less of the code is understood."""
    old, new = _tally(_all_findings(before)), _tally(_all_findings(after))
    gone = Counter(key[:3] for key in (old - new).elements())  # whatever severity the settings give them
    is_gone = Counter(key[:3] for key in _tally(fixed).elements()) <= gone
    is_hidden = any(finding.pairings for finding in fixed)  # no prediction of a faulty head is judged
    are_new = any(not (is_hidden and rule in _WRONG_FOR_ANY_HEAD) for _, _, rule, _ in new - old)
    is_understood = _checked(before) <= _checked(after) and len(after.problems) <= len(before.problems)
    return is_gone and not are_new and is_understood


def _all_findings(run: Run) -> list[Finding]:
    """The findings about models, even hidden ones, and those about files and comments."""
    return [*run.findings, *(finding for finding in run.report.findings if not finding.is_about_a_model)]


def _checked(run: Run) -> Counter[str]:
    return Counter(place.span.path for place in run.coverage if not place.reason)


def _tally(findings: Iterable[Finding]) -> Tally:
    """Count findings without their lines, as edits move those."""
    return Counter((finding.span.path, finding.span.cell, finding.rule, finding.severity) for finding in findings)


def _lines(edit: Edit) -> list[tuple[str, int | None, int]]:
    return [(edit.span.path, edit.span.cell, line) for line in range(edit.span.line, edit.span.end_line + 1)]


def _edits_by_path(findings: Iterable[Finding]) -> dict[str, list[Edit]]:
    edits: dict[str, list[Edit]] = {}
    for finding in findings:
        for edit in finding.fix.edits if finding.fix else ():
            edits.setdefault(edit.span.path, []).append(edit)
    return edits

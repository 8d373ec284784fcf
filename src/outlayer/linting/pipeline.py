"""From paths to a report."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from outlayer.errors import OutlayerError
from outlayer.linting.cache import Cache
from outlayer.linting.declarations import Declaration
from outlayer.linting.discovery import Files, find_files
from outlayer.linting.projects import Overrides, Projects, by_rules, checks_for
from outlayer.linting.report import Report
from outlayer.linting.settings import FailOn, validate
from outlayer.readers.files import reading
from outlayer.records import display_path
from outlayer.workspace import Workspace

if TYPE_CHECKING:
    from outlayer.linting.run import Run

StrPath = str | os.PathLike[str]

# A run changes what all threads share, such as the recursion limit, and then puts it back.
_ONE_RUN_AT_A_TIME = threading.RLock()


def lint(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    task: str | None = None,
    classes: int | None = None,
    outputs: int | None = None,
    labels: str | None = None,
    min: float | None = None,
    max: float | None = None,
    quantiles: Sequence[float | str] | None = None,
    data: StrPath | None = None,
    target: str | int | Sequence[str | int] | None = None,
    encoding: str | None = None,
    fix: bool = False,
    unsafe_fixes: bool = False,
    diff: bool = False,
    select: str | Iterable[str] | None = None,
    ignore: str | Iterable[str] = (),
    fail_on: FailOn | None = None,
    baseline: StrPath | None = None,
    write_baseline: StrPath | None = None,
    rules: StrPath | None = None,
    force_exclude: bool = False,
    respect_gitignore: bool = True,
    cache: bool = False,
    unsaved: Mapping[str, str | bytes] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    workspace: Workspace | None = None,
) -> Report:
    """Check files and folders, as `outlayer lint` does with the options of the same names.

    `unsaved` gives contents, by path, that stand in for files on disk; their fixes are only returned, in the report's
    `rewrites`, as are all fixes with `diff`. `on_progress` is told how many files are done, out of how many. A
    `workspace` that is kept between calls holds on to the unsaved contents, and to the results that are still valid.
    Unlike the command, it uses the cache on disk only if `cache` is set.
    Bad arguments, bad settings and fixes that cannot be saved raise OutlayerError.
    """
    if fail_on not in (None, *get_args(FailOn)):
        raise OutlayerError(f"--fail-on: should be 'error', 'warning' or 'unresolved', not {fail_on!r}.")
    if write_baseline and (fix or diff):
        raise OutlayerError("--write-baseline records the findings as they are. Run --fix or --diff first, by itself.")
    facts = dict(task=task, classes=classes, outputs=outputs, labels=labels, min=min, max=max, quantiles=quantiles)  # noqa: C408
    overrides = Overrides(
        select=None if select is None else _names(select),
        ignore=_names(ignore),
        fail_on=fail_on,
        rules=_text(rules),
        declaration=_declaration(**facts, data=_text(data), target=target, encoding=encoding),
        baseline="" if write_baseline else _text(baseline and display_path(baseline)),
    )
    roots = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    workspace = workspace or Workspace(fingerprints=cache)
    with _ONE_RUN_AT_A_TIME, reading():
        workspace.update({display_path(path): _bytes(text) for path, text in (unsaved or {}).items()})
        projects = Projects(overrides, workspace, cache=cache)
        files = find_files(roots, workspace, projects, force_exclude=force_exclude, respect_gitignore=respect_gitignore)
        job = _Job(files, projects, workspace, on_progress, Cache(workspace, roots) if cache else None)
        if write_baseline:
            return job.write_baseline(display_path(write_baseline))
        return job.fix(unsafe=unsafe_fixes, save=not diff) if fix or diff else job.report(overrides)


class _Job(NamedTuple):
    """The files of a run, and what can be done with them. Each imports what it needs, as a stored report needs none."""

    files: Files
    projects: Projects
    workspace: Workspace
    on_progress: Callable[[int, int], None] | None
    cache: Cache | None

    def report(self, overrides: Overrides) -> Report:
        if not self.cache:
            return self._with_offers()
        named, walked = sorted(self.files.named), sorted(self.files.walked)
        rules = [rules.fingerprint for rules, _ in by_rules([*named, *walked], self.projects)]
        question = ascii((named, walked, self.files.problems, self.files.notes, overrides, rules))
        stored = self.cache.ask(question, self._storable_report)
        checks = checks_for([*named, *walked], self.projects)
        return Report(**stored, checks=checks, workspace=Workspace(self.workspace.buffers))

    def fix(self, *, unsafe: bool, save: bool) -> Report:
        from outlayer.linting import fixing

        run = self._cached_run()
        return fixing.fix(run, unsafe=unsafe, save=save) if _may_have_fixes(run) else run.report

    def write_baseline(self, file: str) -> Report:
        """The report is the one that the new baseline gives. An internal error is never accepted."""
        from outlayer.linting.baseline import Baseline

        run = self._cached_run()
        accepted = [finding for finding in run.report.findings if finding.rule != "internal-error"]
        crashes = tuple(finding for finding in run.report.findings if finding.rule == "internal-error")
        Baseline(file, self.workspace).write(accepted, run.covers)
        return replace(run.report, findings=crashes, failed=False, unchecked=False, baselined=len(accepted))

    def _run(self) -> Run:
        from outlayer.linting.run import Run

        return Run(self.files, self.projects, self.workspace, self.on_progress)

    def _cached_run(self) -> Run:
        return self.cache.ask(None, self._run) if self.cache else self._run()

    def _with_offers(self) -> Report:
        if not _may_have_fixes(run := self._run()):
            return run.report
        from outlayer.linting import fixing

        return fixing.offer(run)

    def _storable_report(self) -> dict[str, Any]:
        report = self._with_offers()
        for file in self.projects.files:  # some were read before the run began
            self.workspace.memo.note(("file", file))
        return {field.name: getattr(report, field.name) for field in fields(report) if field.compare}


def _may_have_fixes(run: Run) -> bool:
    return any(finding.is_about_a_model for finding in run.report.findings)


def _declaration(**options: object) -> Declaration | None:
    given = {key: value for key, value in options.items() if value is not None}
    return validate(Declaration, given, "--") if given else None


def _text(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _bytes(text: str | bytes) -> bytes:
    return text.encode(errors="surrogatepass") if isinstance(text, str) else text


def _names(names: str | Iterable[str]) -> list[str]:
    return (names if isinstance(names, str) else ",".join(names)).replace(",", " ").split()

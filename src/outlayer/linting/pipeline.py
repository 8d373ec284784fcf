"""From paths to a report."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence

from outlayer.errors import OutlayerError
from outlayer.linting.declarations import Declaration
from outlayer.linting.discovery import find_files
from outlayer.linting.projects import Overrides, Projects
from outlayer.linting.report import Report
from outlayer.linting.run import Run
from outlayer.linting.settings import validate
from outlayer.readers.files import reading
from outlayer.records import Severity, display_path
from outlayer.workspace import Workspace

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
    fail_on: Severity | None = None,
    rules: StrPath | None = None,
    force_exclude: bool = False,
    respect_gitignore: bool = True,
    unsaved: Mapping[str, str | bytes] | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    workspace: Workspace | None = None,
) -> Report:
    """Check files and folders, as `outlayer lint` does with the options of the same names.

    `unsaved` gives contents, by path, that stand in for files on disk; their fixes are only returned, in the report's
    `rewrites`, as are all fixes with `diff`. `on_progress` is told how many files are done, out of how many. A
    `workspace` that is kept between calls holds on to the unsaved contents, and to the results that are still valid.
    Bad arguments, bad settings and fixes that cannot be saved raise OutlayerError.
    """
    if fail_on not in (None, "error", "warning"):
        raise OutlayerError(f"--fail-on: should be 'error' or 'warning', not {fail_on!r}.")
    facts = dict(task=task, classes=classes, outputs=outputs, labels=labels, min=min, max=max, quantiles=quantiles)  # noqa: C408
    source = {"data": None if data is None else os.fspath(data), "target": target, "encoding": encoding}
    given = {key: value for key, value in (facts | source).items() if value is not None}
    declaration = validate(Declaration, given, "--") if given else None
    projects = Projects(
        Overrides(None if select is None else _names(select), _names(ignore), fail_on, rules, declaration)
    )
    contents = {
        display_path(path): text.encode(errors="surrogatepass") if isinstance(text, str) else text
        for path, text in (unsaved or {}).items()
    }
    roots = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    workspace = workspace or Workspace()
    with _ONE_RUN_AT_A_TIME, reading():
        workspace.update(contents)
        files = find_files(roots, workspace, projects, force_exclude=force_exclude, respect_gitignore=respect_gitignore)
        run = Run(files, projects, workspace, on_progress)
        if not any(finding.pairings for finding in run.report.findings):
            return run.report

        from outlayer.linting import fixing

        return fixing.fix(run, unsafe=unsafe_fixes, save=not diff) if fix or diff else fixing.offer(run)


def _names(names: str | Iterable[str]) -> list[str]:
    return (names if isinstance(names, str) else ",".join(names)).replace(",", " ").split()

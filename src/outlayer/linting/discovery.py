"""Which files a run reads."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.linting import git
from outlayer.linting.projects import Projects
from outlayer.readers.files import is_candidate
from outlayer.readers.text import is_source
from outlayer.records import Problem, Span, display_path

NEVER_WALKED = frozenset(
    {".git", ".hg", ".svn", ".bzr", ".jj"}
    | {".venv", "venv", ".direnv", ".pixi", ".pyenv", ".tox", ".nox", ".eggs"}
    | {"site-packages", "dist-packages", "__pypackages__", "node_modules"}
    | {".ipynb_checkpoints", ".virtual_documents", "__pycache__", "__MACOSX"}
    | {".cache", ".mypy_cache", ".pytest_cache", ".pytype", ".ruff_cache", ".idea", ".vscode", ".history"}
)
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


@dataclass(slots=True)
class Files:
    named: set[str] = field(default_factory=set)
    walked: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)  # folders that could not be listed


def find_files(
    paths: Iterable[str], unsaved: Iterable[str], projects: Projects, *, force_exclude: bool, respect_gitignore: bool
) -> Files:
    files = Files()
    for path in paths:
        shown = display_path(path or ".")
        if os.path.isdir(path):
            if not (force_exclude and is_excluded(shown + "/", projects)):
                for found in walk(path, projects, respect_gitignore):
                    if isinstance(found, str):
                        files.walked.add(found)
                    else:
                        files.problems.append(found)
        elif shown not in unsaved and not os.path.isfile(path):
            raise OutlayerError(_missing(path))
        elif _is_lintable(os.path.basename(shown)) and not (force_exclude and is_excluded(shown, projects)):
            files.named.add(shown)
    return files


def is_excluded(path: str, projects: Projects) -> bool:
    """Whether the settings keep a walk from this path. A folder's path ends with a slash."""
    project = projects.of(path)
    inside = project.relative(path) + ("/" if path.endswith("/") else "")
    return inside != "./" and (project.exclude.covers(inside) or not NEVER_WALKED.isdisjoint(inside.split("/")[:-1]))


def walk(top: str, projects: Projects, respect_gitignore: bool) -> Iterator[str | Problem]:
    """The lintable files in a folder. As in git, links to folders are not followed, so there are no loops."""
    top = os.path.abspath(top)
    pending = [(top, projects.in_folder(top), git.ignores_above(Path(top)) if respect_gitignore else ())]
    while pending:
        folder, project, ignores = pending.pop()
        shown = display_path(folder)
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            yield Problem("unreadable-file", Span(shown), f"it is a folder that cannot be listed ({error.strerror})")
            continue
        if folder != top and any(mark in entries for mark in ENVIRONMENT_MARKS):
            continue
        project = projects.enter(folder, project, has_pyproject="pyproject.toml" in entries)
        if respect_gitignore and folder != top and ".git" in entries:
            ignores = git.repository_ignores(Path(folder))
        if respect_gitignore and ".gitignore" in entries:
            ignores = git.read_ignores(Path(folder, ".gitignore"), Path(folder)) + ignores

        filters = (git.anchored(project.exclude, project.root), ignores)
        base = os.path.join(folder, "").replace(os.sep, "/")
        prefix = "" if shown == "." else shown + "/"
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False):
                if name not in NEVER_WALKED and not _is_filtered(f"{base}{name}/", f"{name}/", filters):
                    pending.append((entry.path, project, ignores))
            elif _is_lintable(name) and _is_file(entry) and not _is_filtered(base + name, name, filters):
                yield prefix + name


def _is_filtered(path: str, name: str, filters: Iterable[git.Ignores]) -> bool:
    for layers in filters:
        for start, patterns in layers:
            verdict = patterns.verdict(path[start:], name)
            if verdict:
                return True
            if verdict is not None:
                break
    return False


def _is_lintable(name: str) -> bool:
    # macOS leaves a binary `._name` beside each file that it copies to another file system.
    return (is_source(name) or is_candidate(name)) and not name.startswith("._")


def _is_file(entry: os.DirEntry[str]) -> bool:
    return os.path.isfile(entry) if entry.is_symlink() else entry.is_file()


def _missing(path: str) -> str:
    if os.path.islink(path) and not os.path.exists(path):
        return f"{path} is a link that leads to no file."
    if os.path.exists(path):
        return f"{path} is not a regular file or a folder. To read a pipe, pass - and --stdin-filename."
    folder, name = os.path.split(path)
    try:
        hint = did_you_mean(name, os.listdir(folder or "."))
    except OSError, ValueError:
        hint = ""
    return f"there is no file or folder '{path}'.{hint}"

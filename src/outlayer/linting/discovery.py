"""Which files a run reads."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.linting import git
from outlayer.linting.projects import Projects
from outlayer.linting.scripts import has_python_shebang, why_not_python
from outlayer.records import Problem, Span, display_path
from outlayer.workspace import Workspace
from outlayer.workspace.text import is_known_kind, is_source

NEVER_WALKED = frozenset(
    {".git", ".hg", ".svn", ".bzr", ".jj"}
    | {".venv", "venv", ".direnv", ".pixi", ".pyenv", ".tox", ".nox", ".eggs"}
    | {"site-packages", "dist-packages", "__pypackages__", "node_modules"}
    | {".ipynb_checkpoints", ".virtual_documents", "__pycache__", "__MACOSX"}
    | {".cache", ".mypy_cache", ".pytest_cache", ".pytype", ".ruff_cache", ".idea", ".vscode", ".history"}
)
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_MACOS_COMPANION = "._"  # starts the name of a binary file that macOS leaves beside each one that it copies


@dataclass(slots=True)
class Files:
    named: set[str] = field(default_factory=set)
    walked: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)  # folders that could not be listed
    notes: list[str] = field(default_factory=list)


def find_files(
    paths: Iterable[str],
    workspace: Workspace,
    projects: Projects,
    *,
    force_exclude: bool,
    respect_gitignore: bool,
) -> Files:
    files = Files()
    walker = Walker(files, workspace, projects, respect_gitignore)
    for path in paths:
        shown, is_folder = display_path(path or "."), os.path.isdir(path)
        if not (is_folder or shown in workspace.buffers or os.path.isfile(path)):
            raise OutlayerError(_missing(path))
        if force_exclude and is_excluded(shown + "/" * is_folder, projects):
            files.notes.append(skip_note(shown, "it is excluded, and --force-exclude is set"))
        elif is_folder:
            walker.walk(path)
        elif reason := _why_not_lintable(shown, workspace):
            files.notes.append(skip_note(shown, reason))
        else:
            files.named.add(shown)
    return files


def project_root(path: str, projects: Projects) -> str:
    """The folder that holds all the code that may import a file."""
    project = projects.of(path)
    if project.configured:
        return project.root
    folder = Path(os.path.abspath(path)).parent
    return str(git.repository_root(folder) or (folder if path.startswith("../") else Path.cwd()))


def code_in(roots: Iterable[str], workspace: Workspace, projects: Projects) -> frozenset[str]:
    files = find_files(roots, workspace, projects, force_exclude=False, respect_gitignore=True)
    return frozenset(filter(is_source, files.walked))


def skip_note(path: str, reason: str) -> str:
    return f"{path} was not checked: {reason}"


def is_excluded(path: str, projects: Projects) -> bool:
    """Whether the settings keep a walk from this path. A folder's path ends with a slash."""
    project = projects.of(path)
    inside = project.relative(path) + ("/" if path.endswith("/") else "")
    return inside != "./" and (project.exclude.covers(inside) or not NEVER_WALKED.isdisjoint(inside.split("/")[:-1]))


class _Folder(NamedTuple):
    """A folder that a walk has come to, and what holds in it."""

    path: str
    repository: Path | None
    ignores: git.Ignores
    is_ignored: bool = False  # then only what git tracks is taken from it


class Walker:
    """Adds the lintable files in folders to `files`. As in git, links to folders are not followed."""

    def __init__(self, files: Files, workspace: Workspace, projects: Projects, respect_gitignore: bool) -> None:
        self._files = files
        self._workspace = workspace
        self._projects = projects
        self._respect_gitignore = respect_gitignore
        self._tracked: dict[Path, set[str]] = {}  # by repository

    def walk(self, top: str) -> None:
        top = os.path.abspath(top)
        ignores = git.ignores_above(Path(top)) if self._respect_gitignore else ()
        pending = [_Folder(top, git.repository_root(Path(top)), ignores)]
        while pending:
            folder = pending.pop()
            entries = self._entries(folder.path)
            if folder.path == top or not any(mark in entries for mark in ENVIRONMENT_MARKS):
                pending += self._visit(self._enter(folder, entries), entries)

    def _enter(self, folder: _Folder, names: Collection[str]) -> _Folder:
        """The folder, with the ignore files that it holds itself."""
        path = Path(folder.path)
        if self._respect_gitignore and ".git" in names and path != folder.repository:
            folder = _Folder(folder.path, path, git.repository_ignores(path))
        own = git.read_ignores(path / ".gitignore", path) if self._respect_gitignore and ".gitignore" in names else ()
        return folder._replace(ignores=own + folder.ignores)

    def _visit(self, folder: _Folder, entries: dict[str, os.DirEntry[str]]) -> Iterator[_Folder]:
        """Add the folder's files, and yield the folders to walk next."""
        project = self._projects.in_folder(folder.path)
        excludes = git.anchored(project.exclude, project.root)
        base = os.path.join(folder.path, "").replace(os.sep, "/")
        prefix = "" if (shown := display_path(folder.path)) == "." else shown + "/"
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            if name in NEVER_WALKED if is_folder else not _may_be_lintable(entry):
                continue
            last = name + "/" * is_folder
            if _matches(base + last, last, excludes):
                continue
            is_ignored = folder.is_ignored or _matches(base + last, last, folder.ignores)
            if is_ignored and not (folder.repository and self._is_tracked(base + name, folder.repository)):
                continue
            if is_folder:
                yield folder._replace(path=entry.path, is_ignored=is_ignored)
            elif "." in name or has_python_shebang(prefix + name, self._workspace):
                self._files.walked.add(prefix + name)

    def _entries(self, folder: str) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(folder) as listing:
                return {entry.name: entry for entry in listing}
        except OSError as error:
            reason = f"it is a folder that cannot be listed ({error.strerror})"
            self._files.problems.append(Problem("unreadable-file", Span(display_path(folder)), reason))
            return {}

    def _is_tracked(self, path: str, root: Path) -> bool:
        if root not in self._tracked:
            if (tracked := git.tracked_paths(root)) is None:
                note = f"`git ls-files` failed in {display_path(root)}, so .gitignore was applied to tracked files too"
                self._files.notes.append(note)
            self._tracked[root] = tracked or set()
        return path[len(os.path.join(root, "")) :] in self._tracked[root]


def _matches(path: str, name: str, layers: git.Ignores) -> bool:
    for start, patterns in layers:
        if (verdict := patterns.verdict(path[start:], name)) is not None:
            return verdict
    return False


def _may_be_lintable(entry: os.DirEntry[str]) -> bool:
    if "." in entry.name and (not is_known_kind(entry.name) or entry.name.startswith(_MACOS_COMPANION)):
        return False
    return os.path.isfile(entry) if entry.is_symlink() else entry.is_file()


def _why_not_lintable(path: str, workspace: Workspace) -> str | None:
    if os.path.basename(path).startswith(_MACOS_COMPANION):
        return "its name is that of macOS's metadata"
    return None if is_known_kind(path) else why_not_python(path, workspace)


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

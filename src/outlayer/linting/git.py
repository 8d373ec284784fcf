"""Where a repository starts, and what git ignores and tracks in it."""

import os
import re
from pathlib import Path

from outlayer.linting.patterns import Patterns

# Each set of patterns with the length of its folder's path, the one that takes precedence first.
Ignores = tuple[tuple[int, Patterns], ...]

_SET_FOR_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # they hold for one repository, and a walk meets many


def repository_root(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if os.path.lexists(parent / ".git")), None)


def ignores_above(folder: Path) -> Ignores:
    """What applies in a folder before its own .gitignore does."""
    root = repository_root(folder)
    if root is None:
        return ()
    ignores = repository_ignores(root)
    for parent in reversed(folder.parents):
        if parent.is_relative_to(root):
            ignores = read_ignores(parent / ".gitignore", parent) + ignores
    return ignores


def repository_ignores(root: Path) -> Ignores:
    git = _git_folder(root)
    git /= _read(git / "commondir").strip()
    return read_ignores(git / "info" / "exclude", root) + read_ignores(root / _global_ignore_file(git), root)


def read_ignores(file: Path, folder: Path) -> Ignores:
    return anchored(Patterns(_read(file).split("\n")), folder)


def anchored(patterns: Patterns, folder: str | Path) -> Ignores:
    return ((len(os.path.join(folder, "")), patterns),) if patterns else ()


def tracked_paths(root: Path) -> set[str] | None:
    """The files in git's index and the folders above them, from the root. None if git cannot list them."""
    if not os.path.isfile(_git_folder(root) / "index"):
        return set()

    import subprocess

    # A repository's settings can name programs: a monitor of its files, and a way to fetch what a sparse clone lacks.
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z"]
    offline = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
    environment = {name: value for name, value in os.environ.items() if name not in _SET_FOR_HOOKS} | offline
    try:
        listing = subprocess.run(
            command, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=30
        )
    except OSError, subprocess.SubprocessError:
        return None
    paths: set[str] = set()
    for path in os.fsdecode(listing.stdout).split("\0"):
        while path and path not in paths:
            paths.add(path)
            path = path.rpartition("/")[0]
    return paths


def _git_folder(root: Path) -> Path:
    link = _read(root / ".git").removeprefix("gitdir:").strip()  # in a submodule or a linked work tree
    return root / (link or ".git")


def _global_ignore_file(git: Path) -> str:
    home = Path(os.path.expanduser("~"))
    shared = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
    for config in (git / "config", Path(os.environ.get("GIT_CONFIG_GLOBAL", home / ".gitconfig")), shared / "config"):
        if values := re.findall(r'(?im)^\s*excludesfile\s*=[ \t]*"?([^"#;\n]+)', _read(config)):
            return os.path.expanduser(str(values[-1]).strip())
    return str(shared / "ignore")


def _read(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "surrogateescape") if file.is_file() else ""
    except OSError, ValueError:
        return ""

"""Where a repository starts, and what git ignores in it."""

import os
import re
from pathlib import Path

from outlayer.linting.patterns import Patterns

# Each set of patterns with the length of its folder's path, the one that takes precedence first.
Ignores = tuple[tuple[int, Patterns], ...]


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
    git = root / ".git"
    if link := _read(git).removeprefix("gitdir:").strip():  # a submodule or a linked work tree
        git = root / link / _read(root / link / "commondir").strip()
    return read_ignores(git / "info" / "exclude", root) + read_ignores(root / _global_ignore_file(git), root)


def read_ignores(file: Path, folder: Path) -> Ignores:
    return anchored(Patterns(_read(file).split("\n")), folder)


def anchored(patterns: Patterns, folder: str | Path) -> Ignores:
    return ((len(os.path.join(folder, "")), patterns),) if patterns else ()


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

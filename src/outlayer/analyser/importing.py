"""Find the file that an import names, among the project's own."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from outlayer.records import display_path

_PROJECT_MARKS = (".git", "pyproject.toml", "setup.py")
_MOST_PARENTS = 6


class Finder:
    def __init__(self, unwritten: Iterable[str] = ()) -> None:
        """`unwritten` are files that count as being there."""
        self._unwritten = [Path(os.path.abspath(path)) for path in unwritten]
        self._script_roots: tuple[str, ...] = ()
        self._added_roots: tuple[str, ...] = ()
        self._listing = cache(self._names_in)
        self._display = cache(display_path)
        self._roots = cache(self._roots_of)
        self._find_among = cache(self._find_among_roots)

    def start(self, script: str) -> None:
        self._script_roots, self._added_roots = self._roots(os.path.dirname(script)), ()

    def modules_in(self, package: str, importer: str) -> list[str]:
        path = self.find(package, importer, 0) or ""
        names = self._listing(os.path.dirname(path)) if path.endswith("__init__.py") else ()
        return sorted(name.removesuffix(".py") for name in names if name.endswith(".py") and name[0].isalpha())

    def add_root(self, folder: str) -> None:
        self._added_roots += tuple(os.path.join(root, folder) for root in self._script_roots)

    def find(self, name: str, importer: str, level: int) -> str | None:
        """As the running script would, and failing that as the importer would if it were the script."""
        roots = () if level else self._script_roots + self._added_roots
        return self._find_among(roots, name) or self.find_near(name, importer, level)

    def find_near(self, name: str, importer: str, level: int) -> str | None:
        folder = os.path.dirname(importer)
        return self._find_among((os.path.join(folder, *[".."] * (level - 1)),) if level else self._roots(folder), name)

    def _find_among_roots(self, roots: tuple[str, ...], name: str) -> str | None:
        # As in Python, a folder with no __init__.py counts only if nothing else does.
        folders = []
        for root in roots:
            if path := self._find_in(root, name.split(".") if name else []):
                if not path.endswith("__init__.py") or "__init__.py" in self._listing(os.path.dirname(path)):
                    return path
                folders.append(path)
        return folders[0] if folders else None

    def _find_in(self, folder: str, parts: list[str]) -> str | None:
        for position, part in enumerate(parts, 1):
            names = self._listing(folder)
            is_package = part in names and "__init__.py" in self._listing(os.path.join(folder, part))
            if position == len(parts) and f"{part}.py" in names and not is_package:
                return self._display(os.path.join(folder, f"{part}.py"))
            if part not in names:
                return None
            folder = os.path.join(folder, part)
        return self._display(os.path.join(folder, "__init__.py")) if self._listing(folder) else None

    def _names_in(self, folder: str) -> frozenset[str]:
        steps = (step for file in self._unwritten for step in (file, *file.parents))
        return _listing(folder) | {step.name for step in steps if str(step.parent) == os.path.abspath(folder)}

    def _roots_of(self, folder: str) -> tuple[str, ...]:
        """A script's folder and those above it, up to the project's top, and the `src` there."""
        roots = [folder]
        while len(roots) <= _MOST_PARENTS and self._listing(roots[-1]).isdisjoint(_PROJECT_MARKS):
            if os.path.abspath(roots[-1]) == os.path.dirname(os.path.abspath(roots[-1])):
                break
            roots.append(display_path(os.path.join(roots[-1], "..")))
        marked = not self._listing(roots[-1]).isdisjoint(_PROJECT_MARKS)
        if not marked and not folder.startswith(".."):  # with no mark of a project, stay below the working directory
            roots = [root for root in roots if not root.startswith("..")]
        return (*roots, os.path.join(roots[-1], "src"))


def _listing(folder: str) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder or "."))
    except OSError, ValueError:  # checked code can name a folder that no system allows
        return frozenset()

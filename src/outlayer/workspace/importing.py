"""Find the file that an import names, among the project's own."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from outlayer.records import display_path
from outlayer.workspace.code import Code
from outlayer.workspace.files import Workspace

_PROJECT_MARKS = (".git", "pyproject.toml", "setup.py")
_MOST_PARENTS = 6
_SHORT_MODULE = 2_000  # characters
_REGISTRATION = re.compile(r"^@([\w.]*register\w*)", re.MULTILINE | re.IGNORECASE)

Paths = tuple[str, ...]


class Loader:
    """The modules that one script can import. A root is a folder in which they are looked for, as on `sys.path`."""

    def __init__(self, workspace: Workspace, script: str) -> None:
        self._workspace = workspace
        self._roots = self._script_roots = _roots(workspace, folder_of(script))

    def find(self, name: str, importer: str, level: int) -> str | None:
        """The module's file. It is looked for from the running script, and then from the file that imports it."""
        found = () if level else _find(self._workspace, self._roots, name)
        return next(iter(found or find_near(self._workspace, name, importer, level)), None)

    def modules_in(self, package: str, importer: str) -> list[str]:
        path = self.find(package, importer, 0) or ""
        names = self._workspace.listing(folder_of(path)) if path.endswith("__init__.py") else ()
        return sorted(name.removesuffix(".py") for name in names if name.endswith(".py") and name[0].isalpha())

    def add_root(self, folder: str) -> None:
        with suppress(ValueError):  # on Windows, a folder on another drive has no relative path
            self._roots += tuple(_join(root, folder) for root in self._script_roots)

    def code(self, path: str) -> list[Code]:
        return self._workspace.code(path, lazily=True)

    def changes_roots(self, path: str) -> bool:
        def search() -> bool:
            text = self._workspace.source(path).text
            return len(text) < _SHORT_MODULE and "sys.path." in text

        return self._workspace.memo.ask(("changes roots", path), search)

    def registers(self, path: str, names: set[str]) -> bool:
        def search() -> frozenset[str]:
            found = _REGISTRATION.findall(self._workspace.source(path).text)
            return frozenset(part for decorator in found for part in decorator.split("."))

        return path.endswith("__init__.py") or not names.isdisjoint(
            self._workspace.memo.ask(("registers", path), search)
        )


def find_near(workspace: Workspace, name: str, importer: str, level: int) -> Paths:
    """The files that an import may name. The first is the one that Python takes if the importer is the script."""
    folder = folder_of(importer)
    if level:
        return _find(workspace, (_join(folder, *[".."] * (level - 1)),), name)
    roots = _roots(workspace, folder)
    if found := _find(workspace, roots, name):
        return found
    package, _, inner = name.partition(".")
    found = _find(workspace, roots[-2:-1], inner) if inner else ()
    return found if found and _is_own_name(workspace, package, importer, roots[-2]) else ()


def _is_own_name(workspace: Workspace, package: str, importer: str, top: str) -> bool:
    """Whether the project's top is itself this package, cloned under whatever name.

    All that a file imports from the package is then there, and is more than the `utils` that any package has.
    """

    def search() -> bool:
        imports = workspace.summary(importer).imports
        inner = [(module.partition(".")[2], names) for _, module, names in imports if module.startswith(f"{package}.")]
        if not all(_find(workspace, (top,), module) for module, _ in inner):
            return False
        modules = {module for module, _ in inner}
        modules |= {f"{module}.{name}" for module, names in inner for name in re.findall(r"\w+", names)}
        return sum(bool(_find(workspace, (top,), module)) for module in modules) > 1

    return workspace.memo.ask(("own name", package, importer), search)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0] or "."


def _find(workspace: Workspace, roots: Paths, name: str) -> Paths:
    def search() -> Paths:
        found = filter(None, (_find_in(workspace, root, name.split(".") if name else []) for root in roots))
        # As in Python, a folder with no __init__.py counts only if nothing else does.
        return tuple(sorted(found, key=lambda path: not workspace.contains(folder_of(path), os.path.basename(path))))

    return workspace.memo.ask(("find", roots, name), search)


def _find_in(workspace: Workspace, folder: str, parts: list[str]) -> str | None:
    for position, part in enumerate(parts, 1):
        is_there = workspace.contains(folder, part)
        is_package = is_there and workspace.contains(_join(folder, part), "__init__.py")
        if position == len(parts) and not is_package and workspace.contains(folder, f"{part}.py"):
            return _join(folder, f"{part}.py")
        if not is_there:
            return None
        folder = _join(folder, part)
    is_folder = workspace.contains(folder, "__init__.py") or workspace.listing(folder)
    return _join(folder, "__init__.py") if is_folder else None


def _roots(workspace: Workspace, folder: str) -> Paths:
    return workspace.memo.ask(("roots", folder), lambda: tuple(_usual_roots(workspace, folder)))


def _usual_roots(workspace: Workspace, folder: str) -> Iterator[str]:
    """A script's folder and those above it, up to the project's top, and the `src` there."""
    roots = [folder]
    while len(roots) <= _MOST_PARENTS and not _is_top(workspace, roots[-1]):
        if (parent := _join(roots[-1], "..")) == roots[-1]:
            break
        roots.append(parent)
    is_marked = _is_top(workspace, roots[-1])
    if not is_marked and not folder.startswith(".."):  # with no mark of a project, stay below the working directory
        roots = [root for root in roots if not root.startswith("..")]
    yield from roots
    yield _join(roots[-1], "src")


def _is_top(workspace: Workspace, folder: str) -> bool:
    return any(workspace.contains(folder, mark) for mark in _PROJECT_MARKS)


def _join(folder: str, *names: str) -> str:
    return display_path(os.path.join(folder, *names))

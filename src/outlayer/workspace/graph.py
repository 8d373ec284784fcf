"""The import graph, searched both ways: for what a file leads to, and for the files that import it."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass
from functools import partial

from outlayer.workspace.files import Workspace
from outlayer.workspace.importing import find_near, folder_of
from outlayer.workspace.memo import Answer, inverted, reachable

_NAME = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Search:
    """Tells which files are a goal, or import one directly or indirectly."""

    workspace: Workspace
    name: Hashable  # searches of the same name share their answers
    is_goal: Callable[[str], bool]  # given a file's text
    installed: Collection[str]  # packages that are never looked for among the files

    def reaches_goal(self, path: str) -> bool:
        return self.workspace.memo.ask(("reaches", path, self.name), partial(self._search, path))

    def _search(self, start: str) -> bool:
        memo, seen, waiting = self.workspace.memo, {start}, [start]
        dead_ends = []
        while waiting:
            path = waiting.pop()
            key, step = ("reaches", path, self.name), ("step", path, self.name)
            if key in memo.answers:
                if self.reaches_goal(path):
                    return True
            elif (imported := memo.ask(step, partial(self._step, path))) is None:
                return True
            else:
                dead_ends.append(Answer(key, False, (step, *(("reaches", each, self.name) for each in imported))))
                waiting += imported - seen
                seen |= imported
        memo.adopt(dead_ends)  # none of them leads anywhere, so no later search needs to go through them again
        return False

    def _step(self, path: str) -> set[str] | None:
        """The files that it imports. None for a goal, where the search ends."""
        imports = self.workspace.summary(path).imports
        if self.is_goal(self.workspace.source(path).text):
            return None
        return {
            file
            for dots, module, names in imports
            if dots or module.partition(".")[0] not in self.installed
            for found in find_near(self.workspace, module, path, len(dots))[:1]
            for file in _with_submodules(self.workspace, found, names)
        }


def with_importers(workspace: Workspace, paths: Collection[str], among: frozenset[str]) -> set[str]:
    """These files, and those among the others that may import one of them, directly or indirectly."""

    def importers() -> dict[str, list[str]]:
        return inverted({path: set(_may_load(workspace, path)) for path in among})

    if not any(path.endswith(".py") for path in paths):  # nothing imports a notebook or a config
        return set(paths)
    return reachable(paths, workspace.memo.ask(("importers", among), importers))


def with_imports(workspace: Workspace, path: str) -> list[str]:
    """A file, and those that it may import, directly or indirectly."""
    found = [path]
    for each in found:
        found += sorted(set(_may_load(workspace, each)).difference(found))
    return found


def _may_load(workspace: Workspace, path: str) -> Iterator[str]:
    """Every file that its imports may run, as a fix must miss no importer. `import a.b` also runs `a`."""
    for dots, module, names in workspace.summary(path).imports:
        for found in find_near(workspace, module, path, len(dots)):
            yield from _with_submodules(workspace, found, names)
        while module := module.rpartition(".")[0]:
            yield from find_near(workspace, module, path, len(dots))


def _with_submodules(workspace: Workspace, module: str, names: str) -> Iterator[str]:
    """In `from package import a, b`, any of the names may be a module."""
    yield module
    if module.endswith("__init__.py"):
        for name in _NAME.findall(names):
            if workspace.contains(folder_of(module), name) or workspace.contains(folder_of(module), f"{name}.py"):
                yield from find_near(workspace, name, module, 1)

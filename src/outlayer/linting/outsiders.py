"""The code of a project that a run leaves out, when only some of its files are named."""

import os
from collections.abc import Iterable
from pathlib import Path

from outlayer.linting.discovery import Files, Walker
from outlayer.linting.git import repository_root
from outlayer.linting.importers import Importers
from outlayer.linting.projects import Projects
from outlayer.linting.texts import Texts
from outlayer.readers.text import is_source


class Outsiders:
    def __init__(self, paths: set[str], projects: Projects, texts: Texts) -> None:
        self._paths = paths
        self._projects = projects
        self._texts = texts
        self._by_root: dict[str, bool] = {}

    def may_import(self, path: str) -> bool:
        """Whether left-out code imports any module of the run, and so may reach this file through it."""
        root = self._root(path)
        if root not in self._by_root:
            importers = Importers(self.around([path]), self._texts.data)
            self._by_root[root] = importers.with_importers(self._paths) != self._paths
        return self._by_root[root]

    def around(self, paths: Iterable[str]) -> set[str]:
        """The left-out code of these files' projects."""
        walker = Walker(files := Files(), self._projects, respect_gitignore=True)
        for root in set(map(self._root, paths)):
            walker.walk(root)
        return set(filter(is_source, files.walked)) - self._paths

    def _root(self, path: str) -> str:
        project = self._projects.of(path)
        if project.configured:
            return project.root
        folder = Path(os.path.abspath(path)).parent
        return str(repository_root(folder) or (folder if path.startswith("../") else Path.cwd()))

"""The project's files, as one script sees them."""

import os
import re
from collections.abc import Iterator
from typing import cast

from outlayer.analyser.engine import Run, Value
from outlayer.records import display_path
from outlayer.workspace import Workspace
from outlayer.workspace.importing import Loader, folder_of

_MOST_FOLDERS = 3_000
_NOT_SOURCES = re.compile(
    r"[._].*(?<!_base_)|.*\.(?:\w{1,5}|egg-info)|v?env|node_modules|site-packages|wandb|mlruns|logs|outputs|multirun"
)
_SHIPPED = (".py", ".yaml", ".yml", ".json", ".toml", ".conf", ".cfg")
_DECORATED = re.compile(
    r"""\n@[\w.]*(?i:register)[\w.]*(?:\(\s*(?:\w+ ?= ?)?["']([^"']+))?(?=.*\n(?:[@ )].*\n)*(?:class|def) (\w+))"""
)
_REGISTERING_CALL = re.compile(r"\n[A-Z_]+\.register\w*\(")
BY_CALL = "()"  # stands for any name that is registered by a call, and not by a decorator


class Project(Loader):
    def __init__(self, workspace: Workspace, script: str) -> None:
        super().__init__(workspace, script)
        self.workspace = workspace
        self.script = script
        self.folders = self._script_roots[:-1]  # the script's, and those above it
        self.top = self.folders[-1]
        self.registered: dict[str, Value] = {}  # in the registries of OpenMMLab, which all share their names
        self.library_keys: set[str] = set()  # of a config, that a library reads

    def locate(self, name: str) -> str | None:
        """The file or folder that the code names. It may be run from the script's folder, or from any above it."""
        for folder in (*self.folders, ".") if name.isprintable() else ():
            path = display_path(os.path.join(folder, name))
            is_inside = not os.path.relpath(path, self.top).startswith("..")
            if is_inside and (path == self.top or os.path.basename(path) in self.workspace.listing(folder_of(path))):
                return path
        return None

    def add_folder(self, folder: str) -> None:
        """Also look for imports there."""
        self._roots += () if folder in self._roots else (folder,)

    def text(self, path: str) -> str:
        return self.workspace.source(path).text

    def files(self, folder: str, suffixes: tuple[str, ...]) -> list[str]:
        """The code and the configs in a folder and below it."""
        found = self.workspace.memo.ask(("files", self.top), lambda: tuple(self._walk()))
        start = "" if folder == self.top else f"{folder}/"
        return [path for path in found if path.startswith(start) and path.endswith(suffixes)]

    def registering(self, name: str) -> list[str]:
        """Where the sub-projects of a repository each have one, those nearest to the script."""
        paths = self.workspace.memo.ask(("registered", self.top), self._index).get(name, [])
        nearness = {path: sum(path.startswith(f"{folder}/") for folder in self.folders) for path in paths}
        return [path for path in paths if nearness[path] == max(nearness.values())]

    def _index(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in self.files(self.top, (".py",)):
            text = self.text(path)
            for given, own in _DECORATED.findall(text):
                index.setdefault(given or own, []).append(path)
            if _REGISTERING_CALL.search(text):
                index.setdefault(BY_CALL, []).append(path)
        return index

    def _walk(self) -> Iterator[str]:
        folders = [self.top]
        for folder in folders:
            for name in sorted(self.workspace.listing(folder)):
                if name.endswith(_SHIPPED) and not name.startswith("."):
                    yield display_path(f"{folder}/{name}")
                elif len(folders) < _MOST_FOLDERS and not _NOT_SOURCES.fullmatch(name):
                    folders.append(display_path(f"{folder}/{name}"))


def project_of(run: Run) -> Project:
    return cast(Project, run.files)

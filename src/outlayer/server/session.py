"""Keep a project checked while it is edited. All of it runs in one thread, one step at a time."""

import os
import time
from collections.abc import Callable, Collection, Generator, Iterator
from functools import partial
from itertools import chain

from outlayer.analyser import readings
from outlayer.linting.cache import Cache
from outlayer.linting.discovery import Files, find_files
from outlayer.linting.projects import Overrides, Projects, by_rules
from outlayer.linting.run import Run
from outlayer.readers.files import read_file
from outlayer.server.documents import Documents, content, keeping_what_parsed
from outlayer.server.urgency import urgent_programs
from outlayer.workspace import Workspace
from outlayer.workspace.text import is_source

_REPORT_SECONDS = 0.5  # a long check reports what it has so far at this interval


class Session:
    def __init__(self, is_outdated: Callable[[], bool]) -> None:
        """`is_outdated` tells whether a newer change is waiting."""
        self._is_outdated = is_outdated
        self.workspace = Workspace(fingerprints=True)
        self.documents: Documents = {}
        self.run: Run | None = None  # the latest, if it is of these documents
        self.is_complete = False  # whether that run covers the whole project
        self._last_run: Run | None = None
        self._found: tuple[Files, Projects] | None = None
        self._cache: Cache | None = None

    def check(self, documents: Documents, roots: Collection[str], look_at_disk: bool) -> Generator[Run | None]:
        """Yields after each file, so that a newer edit can take over. Some steps yield a run, as the last one does."""
        self.run, self.is_complete = None, False
        edited = self._update(documents)
        files, projects = self._find_files(roots, look_at_disk)
        waiting = self._waiting(files, projects)
        urgent = waiting & {*edited, *(urgent_programs(self._last_run, edited) if self._last_run else ())}
        for path in self._read(urgent, files, projects):
            waiting.discard(path)
            yield None
        due = time.monotonic() + (0 if self._last_run else _REPORT_SECONDS)
        opened = waiting & self.documents.keys()
        rest = chain(self._read(opened, files, projects), self._read(waiting - opened, files, projects))
        while waiting:
            if time.monotonic() >= due:
                yield self._keep(Run(Files(files.named - waiting, files.walked - waiting), projects, self.workspace))
                due = time.monotonic() + _REPORT_SECONDS
            waiting.discard(self._unless_outdated(rest))
            yield None
        cache, self._cache = self._cache, None  # the first whole check is stored, for the next start
        whole = partial(Run, files, projects, self.workspace)
        run = cache.ask(None, whole) if cache else whole()
        self.is_complete = True
        yield self._keep(run)

    def _unless_outdated(self, paths: Iterator[str]) -> str:
        """Read the next file. Raises Interrupted if a newer change comes first."""
        memo = self.workspace.memo
        before, memo.should_stop = memo.should_stop, self._is_outdated
        try:
            return next(paths)
        finally:
            memo.should_stop = before

    def _keep(self, run: Run) -> Run:
        self.run = self._last_run = run
        return run

    def _update(self, documents: Documents) -> set[str]:
        """Returns the paths that have changed."""
        before, self.documents = self.documents, keeping_what_parsed(documents, self.documents)
        changed = {path: document for path, document in self.documents.items() if document != before.get(path)}
        closed = dict.fromkeys(before.keys() - self.documents.keys())
        self.workspace.update(closed | {path: content(path, document) for path, document in changed.items()})
        return {*changed, *closed}

    def _find_files(self, roots: Collection[str], look_at_disk: bool) -> tuple[Files, Projects]:
        if self._found and not look_at_disk:
            return self._found
        self._found = None
        if roots and not self.workspace.memo.answers:
            self._cache = Cache(self.workspace, roots)
            self._cache.restore()
        else:
            self.workspace.refresh()
        projects = Projects(Overrides(), self.workspace)
        paths = [*filter(os.path.isdir, roots), *self.documents]
        files = find_files(paths, self.workspace, projects, force_exclude=True, respect_gitignore=True)
        files.named -= files.walked  # to open a file changes nothing about its findings
        self._found = files, projects
        return self._found

    def _waiting(self, files: Files, projects: Projects) -> set[str]:
        """The files that have no result."""
        known = {key[1:3] for key in self.workspace.memo.answers if key[0] == "result"}
        groups = by_rules(files.named | files.walked, projects)
        return {path for rules, paths in groups for path in paths if (path, self.workspace.token(rules)) not in known}

    def _read(self, paths: set[str], files: Files, projects: Projects) -> Iterator[str]:
        for rules, group in by_rules(paths, projects):
            for path in group:
                if not is_source(path):
                    yield read_file(path, rules, self.workspace, is_named=path in files.named).path
            yield from (reading.path for reading in readings(list(filter(is_source, group)), rules, self.workspace))

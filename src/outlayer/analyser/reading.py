"""Analyse files one after another, in one process."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from outlayer.analyser.certainty import settle
from outlayer.analyser.engine import limits
from outlayer.analyser.engine.code import Code
from outlayer.analyser.entries import Entry
from outlayer.analyser.libraries import Analysis, library
from outlayer.analyser.parsing import Source, parse, problem_of
from outlayer.analyser.project import Project
from outlayer.analyser.relevance import Relevance
from outlayer.analyser.written import written_files
from outlayer.errors import SkippedError, UnreadableError
from outlayer.readers.text import MARKER
from outlayer.records import Pairing, Problem, Span
from outlayer.rules import Rules


class Reading(NamedTuple):
    path: str
    found: Sequence[Pairing | Problem]
    may_have_comments: bool = True  # to outlayer; saying so spares a second read of every file
    skipped: str = ""  # why, if it could not be read and that is not a finding


class Analyser:
    def __init__(self, rules: Rules, unsaved: Mapping[str, bytes]) -> None:
        self.rules = rules
        self.library = library.with_rules(rules)
        self.project = Project(unsaved)
        self.relevance = Relevance(self.project, self.library, rules)

    def read(self, path: str) -> Reading:
        self.project.start(path)
        try:
            source = self.project.source(path)
            return Reading(path, self._read(source), MARKER in source.text)
        except UnreadableError as error:
            if isinstance(error, SkippedError) or not self._looks_relevant(path):
                return Reading(path, [], skipped=str(error))
            return Reading(path, [Problem("unreadable-file", Span(path), str(error))])
        except Exception as error:  # one file's fault must not cost the others
            return Reading(path, [Problem("internal-error", Span(path), f"{type(error).__name__}: {error}")])

    def _read(self, source: Source) -> list[Pairing | Problem]:
        path, text = source.path, source.text
        if not self.relevance.is_worth_running(path, text):
            return []
        if len(text) > limits.SOURCE_BYTES:
            return [Pairing(Span(path), None, None, None, reason="the file is too large to analyse")]
        pieces = parse(source, lazily=True)
        try:
            if not (written := written_files(pieces)):
                return self._run(path, pieces, self.relevance, path)
            # Only this notebook sees its files, so what is learnt of them is not kept for others.
            relevance = Relevance(Project(self.project.unsaved, written), self.library, self.rules)
            scripts = [(path, pieces), *((file.path, file.pieces) for file in written)]
            return [found for script, codes in scripts for found in self._run(script, codes, relevance, path)]
        finally:
            for code in pieces:
                code.body = []

    def _run(self, script: str, pieces: list[Code], relevance: Relevance, path: str) -> list[Pairing | Problem]:
        """`path` is the file that holds the script's code."""
        relevance.project.start(script)
        run = Analysis(self.library, relevance.project)
        try:
            pairings = settle(Entry(run, relevance, script, pieces).meetings(), path)
            broken = (code for code in pieces if code.error and relevance.mentions_loss(code.text))
            return [*(problem_of(code, path) for code in broken), *pairings]
        finally:
            run.dismantle()

    def _looks_relevant(self, path: str) -> bool:
        try:
            return self.relevance.is_model_code(self.project.data(path).decode("latin-1"))
        except UnreadableError:
            return True

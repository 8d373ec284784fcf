"""Analyse files one after another, in one process."""

from collections.abc import Iterator

from outlayer.analyser.certainty import settle
from outlayer.analyser.libraries import Analysis, Project, library
from outlayer.analyser.predictions import uses_of, worth_judging
from outlayer.analyser.program import Program
from outlayer.analyser.relevance import Relevance
from outlayer.analyser.runs import Runs
from outlayer.errors import SkippedError
from outlayer.records import Pairing, Problem, Reading, Span, Use
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.code import Code
from outlayer.workspace.memo import Key
from outlayer.workspace.parsing import parse, problem_of
from outlayer.workspace.source import Source
from outlayer.workspace.written import Overlay, written_files


class Analyser:
    def __init__(self, rules: Rules, workspace: Workspace) -> None:
        self.workspace = workspace
        self.token = workspace.token(rules)
        self._rules = rules
        self._library = library.with_rules(rules)
        self._relevance = Relevance(workspace, self._library, rules)

    def key(self, path: str) -> Key:
        return "result", path, self.token

    def read(self, path: str) -> Reading:
        return self.workspace.memo.ask(self.key(path), lambda: self._read(path))

    def scripts[Run: Analysis](
        self, path: str, pieces: list[Code], kind: type[Run]
    ) -> Iterator[tuple[Run, Program, Runs]]:
        """Each run, ready to start, of the file and of each file that it writes with `%%writefile`.

        A run that is added to its `Runs` may lead to further ones.
        """
        workspace, relevance = self.workspace, self._relevance
        if written := written_files(pieces):
            workspace = Overlay(workspace, written)
            relevance = Relevance(workspace, self._library, self._rules)
        for script, code in [(path, pieces), *((file.path, file.pieces) for file in written)]:
            runs = Runs()
            for plan in runs.plans():
                run = kind(self._library, Project(workspace, script))
                run.picks.plan = plan
                try:
                    yield run, Program(run, relevance, script, code), runs
                finally:
                    run.dismantle()

    def _read(self, path: str) -> Reading:
        try:
            source = self.workspace.source(path)
            self.workspace.summary(path)  # while the text is at hand
            if source.error is None:
                return Reading(path, self._analyse(source))
            may_be_model = not source.cells or self._relevance.is_model_code(source.text)
            if isinstance(source.error, SkippedError) or not may_be_model:
                return Reading(path, skipped=str(source.error))
            return Reading(path, [Problem("unreadable-file", Span(path), str(source.error))])
        except Exception as error:
            return Reading.of_crash(path, error)

    def _analyse(self, source: Source) -> list[Pairing | Use | Problem]:
        path = source.path
        if not self._relevance.is_worth_running(path, source.text):
            return []
        if source.is_too_large:
            return [Pairing(Span(path), None, None, None, reason="the file is too large to analyse")]
        # A script's tree is needed once. In the workspace it would only crowd out those of the imported modules.
        pieces = parse(source, lazily=True)
        found: list[Pairing | Use | Problem] = []
        uses: dict[Use, None] = {}
        scripts: dict[Runs, None] = {}
        for run, program, runs in self.scripts(path, pieces, Analysis):
            pairings = settle(program.pairings(), path, run.picks)
            runs.add(run, pairings, program.may_train, bool(run.state.uses))
            uses |= dict.fromkeys(
                uses_of(list(worth_judging(run.state.uses, pairings)), path, first_test=len(uses) << 16)
            )
            scripts[runs] = None
            broken = (code for code in program.pieces if code.error and self._relevance.mentions_loss(code.text))
            found += [problem_of(code, path) for code in broken]
        found += [pairing for runs in scripts for pairing in runs.pairings()]
        found += uses
        for code in pieces:
            code.body = []  # cycles still hold the piece, and the collector is slow to walk a tree
        return found

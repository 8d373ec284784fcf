"""The state that handlers share during one file's run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from outlayer.readers.source.engine.choices import Path
from outlayer.readers.source.engine.interpreter import Interpreter
from outlayer.readers.source.engine.run import Files, Run
from outlayer.readers.source.engine.values import Value
from outlayer.readers.source.libraries.core.registry import RuledLibrary
from outlayer.records import Pairing

if TYPE_CHECKING:
    from outlayer.rules import Rules


@dataclass(frozen=True, slots=True)
class Meeting:
    """A pairing, and the conditions under which it happens."""

    pairing: Pairing
    path: Path


class Notes:
    def __init__(self) -> None:
        self.meetings: list[Meeting] = []
        self.at_end: list[Callable[[], object]] = []
        self.training = True
        self.mode_set_at = -1  # the step at which the code chose that, for the model in hand
        self.trained: bool | None = True  # whether the loss in hand is ever trained with
        self.network_input: Value = None  # what the outermost model in hand was given
        self.inside_model = False
        self.met_loss = False  # since the last gradient was taken
        self.mixed_float16 = False


class Analysis(Interpreter):
    def __init__(self, library: RuledLibrary, files: Files) -> None:
        super().__init__(library, files)
        self.rules = library.rules
        self.notes = Notes()


def notes(run: Run) -> Notes:
    return cast(Analysis, run).notes


def rules_of(run: Run) -> Rules:
    return cast(Analysis, run).rules

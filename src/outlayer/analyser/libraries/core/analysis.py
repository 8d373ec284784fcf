"""The state that handlers share during one file's run."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from outlayer.analyser.engine import Conditions, Files, Interpreter, Run, Site, Value
from outlayer.analyser.libraries.core.registry import RuledLibrary
from outlayer.records import Consumer, Pairing, Span

if TYPE_CHECKING:
    from outlayer.rules import Rules


@dataclass(frozen=True, slots=True)
class GuardedPairing:
    """A pairing, and the conditions under which it happens."""

    pairing: Pairing
    conditions: Conditions


class State:
    def __init__(self) -> None:
        self.pairings: list[GuardedPairing] = []
        self.at_end: list[Callable[[], object]] = []
        self.training = True
        self.mode_set_at = -1  # the step at which the code chose that, for the model in hand
        self.trained: bool | None = True  # whether the loss in hand is ever trained with
        self.network_input: Value = None  # what the outermost model in hand was given
        self.inside_model = False
        self.met_loss = False  # since the last gradient was taken
        self.mixed_float16 = False
        self.losses: dict[Span, bool] = {}  # where each is made or called, and whether it has met an output
        self.registered: dict[str, Value] = {}  # the project's models in a library's registry, by name
        self.changed_layers: set[Site] = set()  # those whose activation was assigned after they were made


class Analysis(Interpreter):
    may_lead_to_loss: Callable[[str], bool]  # of a text in the scope in hand

    def __init__(self, library: RuledLibrary, files: Files) -> None:
        super().__init__(library, files)
        self.rules = library.rules
        self.state = State()

    def may_use_output(self, node: ast.expr) -> bool:
        return self.thorough or self.may_lead_to_loss(self.code.segment(node))

    def observe(self, operator: str, *operands: Value) -> None:
        pass

    def use(self, value: Value, consumer: Consumer | None, site: Site) -> None:
        """Be told that a value goes to a consumer. None stands for a loss, which has a pairing on record."""


def use(run: Run, value: Value, consumer: Consumer | None, site: Site) -> None:
    cast(Analysis, run).use(value, consumer, site)


def state_of(run: Run) -> State:
    return cast(Analysis, run).state


def rules_of(run: Run) -> Rules:
    return cast(Analysis, run).rules

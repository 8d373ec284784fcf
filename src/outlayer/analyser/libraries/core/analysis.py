"""The state that handlers share during one file's run."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from outlayer.analyser.engine import Call, Conditions, Files, Frame, Interpreter, Run, Site, Value, leaves, limits
from outlayer.analyser.libraries.core.registry import RuledLibrary
from outlayer.outputs.flow import SQUASHING, Flow
from outlayer.records import Consumer, Pairing, Span

if TYPE_CHECKING:
    from outlayer.rules import Rules

_CUTS = re.compile(r"\) *[<>]=? *0?\.\d")  # a call's result, at a fraction


@dataclass(frozen=True, slots=True)
class GuardedPairing:
    """A pairing, and the conditions under which it happens."""

    pairing: Pairing
    conditions: Conditions


class GuardedUse(NamedTuple):
    """A use, before its spans are worked out."""

    flow: Flow[Site]
    consumer: Consumer
    site: Site
    details: dict[str, Any]
    conditions: Conditions
    inside_model: bool


class State:
    def __init__(self) -> None:
        self.pairings: list[GuardedPairing] = []
        self.uses: list[GuardedUse] = []
        self.at_end: list[Callable[[], object]] = []
        self.training = True
        self.mode_set_at = -1  # the step at which the code chose that, for the model in hand
        self.trained: bool | None = True  # whether the loss in hand is ever trained with
        self.network_input: Value = None  # what the outermost model in hand was given
        self.inside_model = False
        self.is_mapped = False  # over the examples of a batch, by `vmap`
        self.met_loss = False  # since the last gradient was taken
        self.mixed_float16 = False
        self.losses: dict[Span, bool] = {}  # where each is made or called, and whether it has met an output
        self.registered: dict[str, Value] = {}  # the project's models in a library's registry, by name
        self.texts: set[Value] = set()  # the tokens that a causal language model has read
        self.metrics: dict[
            tuple[int, ...], tuple[Value, list[Any]]
        ] = {}  # what has read each untraced value, by its id
        self.changed_layers: set[Site] = set()  # those whose activation was assigned after they were made


class Analysis(Interpreter):
    may_lead_to_loss: Callable[[str], bool]  # of a text in the scope in hand
    may_train: Callable[[str, str, bool], bool]  # given a function's file and text, and whether it was given an output

    def __init__(self, library: RuledLibrary, files: Files) -> None:
        super().__init__(library, files)
        self.rules = library.rules
        self.state = State()
        self._designs: set[object] = set()
        self._noted = 0

    @property
    def pairing_count(self) -> int:
        return len(self.state.pairings)

    def may_use_output(self, node: ast.expr) -> bool:
        text = self.code.segment(node)
        return self.thorough or _CUTS.search(text) is not None or self.may_lead_to_loss(text)

    def may_be_output(self, tensor: Value) -> bool:
        is_squashed = isinstance(tensor, Flow) and any(step.name in SQUASHING for step in tensor.steps)
        return is_squashed or bool(getattr(tensor, "terms", ()))

    def note_progress(self) -> None:
        new, self._noted = self.state.pairings[self._noted :], len(self.state.pairings)
        designs = {(each.pairing.span, each.pairing.output.span) for each in new if each.pairing.output}
        if not designs <= self._designs and not self.exhausted:
            self._designs |= designs
            self.heads |= {head for _, head in designs}
            self.progress_at = self.steps
            self.step_limit = min(self.steps + limits.STEPS_PER_ENTRY, limits.STEPS_PER_FILE)

    def is_needed(self, frame: Frame) -> bool:
        given = (leaf for each in frame.call.args for _, leaf in leaves(each, {}))
        has_output = any(isinstance(leaf, Flow) and leaf.layer for leaf in given)
        return len(self.frames) == 1 or self.may_train(self.code.path, self.code.segment(frame.node), has_output)

    def observe(self, operator: str, *operands: Value) -> None:
        if operator == "format" and any(isinstance(leaf, Flow) for _, leaf in leaves(operands[0], {})):
            self.call(operands[0], Call(self, self.site, []), "format")

    def record(self, flow: Flow[Site], consumer: Consumer, site: Site, **details: Any) -> None:
        """Note a use that the checks judge, such as a threshold."""
        if flow.has_history and not self.exhausted and self.is_reachable:
            self.credit += limits.STEPS_PER_LAYER
            self.state.uses.append(GuardedUse(flow, consumer, site, details, self.conditions, self.state.inside_model))

    def use(self, value: Value, consumer: Consumer | None, site: Site) -> None:
        """Be told that a value goes to a consumer. None stands for a loss, which has a pairing on record."""


def use(run: Run, value: Value, consumer: Consumer | None, site: Site) -> None:
    cast(Analysis, run).use(value, consumer, site)


def record(run: Run, flow: Flow[Site], consumer: Consumer, site: Site, **details: Any) -> None:
    cast(Analysis, run).record(flow, consumer, site, **details)


def state_of(run: Run) -> State:
    return cast(Analysis, run).state


def rules_of(run: Run) -> Rules:
    return cast(Analysis, run).rules

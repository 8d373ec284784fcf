"""A tensor on its way from the last learned layer to a loss."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from outlayer.analyser.engine import (
    Abstract,
    Call,
    Member,
    Run,
    Site,
    Unknown,
    Value,
    as_int,
    as_number,
    replace_everywhere,
)
from outlayer.analyser.libraries.core.analysis import record, rules_of, state_of
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import not_followed
from outlayer.outputs.flow import SQUASHING, FirstAxis, Flow
from outlayer.outputs.layers import pass_through
from outlayer.records import ARITHMETIC, MIXTURE, RESHAPE, SIMILARITY, THRESHOLD, Stop

Operation = Callable[["Tensor", Call], Value]
OPERATIONS: dict[str, Operation] = {}  # the methods that take more than a row, by name
OPERATORS: dict[str, Callable[[Run, Tensor, str, Value, bool], Value]] = {}  # given the other operand, and if reflected


class Formula(NamedTuple):
    """How a tensor was computed from an output. `tensors/formulas.py` explains the kinds."""

    kind: str
    source: Tensor
    other: Value = None  # the other operand, which may be the labels
    has_addend: bool = False  # something other than a number was added to it
    site: Site | None = None  # of a product with the labels


class Term(NamedTuple):
    """A part of a hand-written loss, such as `log(p)`. It counts as a loss once it is reduced to one number."""

    loss: str  # a key of the rules' losses
    source: Tensor
    site: Site
    labels: Value = None


@dataclass(unsafe_hash=True, repr=False, kw_only=True)
class Tensor(Flow[Site], Abstract):
    formula: Formula | None = None
    terms: tuple[Term, ...] = ()
    route: tuple[Stop, ...] = ()  # kept only by `analyser/routes.py`
    stands_for: Unknown | None = field(default=None, compare=False)  # what the steps were applied to, with no layer
    is_rearranged: bool = field(default=False, compare=False)  # since it was that

    def untraced(self, reason: str | None) -> Self:
        return super().untraced(reason).but(stands_for=None)

    def reshaped(self, rank: int | None, last: object = None) -> Self:
        result = super().reshaped(rank, last)
        return result.but(is_rearranged=True) if self.stands_for and not self.steps else result

    def activated(self, name: str, place: Site, axis: object = -1, definition: Site | None = None) -> Self:
        if self.stands_for and self.is_bent and not self.steps:  # arithmetic, which leaves no step on such a tensor
            return self.but(stands_for=None).activated(name, place, axis, definition)
        result = super().activated(name, place, axis, definition)
        if name == "exponential" and self.last_step == "log_sigmoid":
            return self.but(steps=self.steps[:-1]).activated("sigmoid", self.steps[-1].place)
        if name == "relu" and self.formula and self.formula.source.is_logits:  # as in a hinge
            return result.but(formula=None, terms=(Term("hand-written margin loss", self.formula.source, place),))
        if name == "softplus" and self.formula and self.formula.kind == "negated":  # -log(sigmoid(t))
            terms = (Term("hand-written binary cross-entropy", self.formula.source, place),)
            return result.but(formula=None, terms=terms)
        return result.but(formula=None, terms=()) if result is not self and (self.formula or self.terms) else result

    def attribute(self, run: Run, name: str) -> Value:
        match name:
            case "data" | "logits" | "values" | "array":
                return self
            case "T" | "mT":
                return self.reshaped(None)
            case "shape":
                return Shape(self)
        return super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name == "data":
            replace_everywhere(run, self, value)

    def invoke(self, name: str, call: Call) -> Value:
        bare, call.name = name.removesuffix("_"), name
        if operation := OPERATIONS.get(bare):
            result = operation(self, call)
        elif known := rules_of(call.run).catalog.find(f"tensor.{bare}"):
            result = self.through(Arguments(known, call.with_receiver(self)), call)
        else:
            result = not_followed(call, name)
        if bare != name:
            replace_everywhere(call.run, self, result)
        return result

    def through(self, made: Arguments, call: Call) -> Tensor:
        """What a layer or a function makes of it, by its row."""
        result = pass_through(self, made, call.site, is_training=state_of(call.run).training)
        if made.row.role == "activation" and result.last_step in SQUASHING:
            record(call.run, result, "activation", call.site)
        elif made.applies == ARITHMETIC:
            return result.but(formula=None)
        return result

    def item(self, run: Run, index: Value) -> Value:
        return OPERATIONS["__getitem__"](self, Call(run, run.site, [index]))

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        stored = run.definite(value)
        if joined([self, stored]).layer or (self.is_logits and (as_number(stored) or 0) < -1):  # the second is a mask
            return self
        if stored in (0, 1) and isinstance(mask := run.definite(index), Tensor) and mask.kind_step == THRESHOLD:
            changed = self._cut(stored, run.site)
            replace_everywhere(run, self, changed)
            return changed
        if isinstance(stored, Tensor) and self.steps and self.steps[0].name == SIMILARITY:  # a margin
            return self.then(ARITHMETIC, run.site)
        changed = Tensor(rank=self.rank, reason="the output is changed in place")
        replace_everywhere(run, self, changed)
        return changed

    def _cut(self, label: Value, site: Site) -> Tensor:
        """`p[p > 0.5] = 1` and then `p[p <= 0.5] = 0` leave hard labels."""
        if self.formula and self.formula.kind == "cut" and self.formula.other != label:
            return self.formula.source.then(THRESHOLD, site).but(likely=True)
        return self.then(ARITHMETIC, site).but(formula=Formula("cut", self, label))

    def elements(self, run: Run) -> tuple[list[Value], bool]:
        return [self.row()], False

    def row(self) -> Tensor:
        """One element along the first axis."""
        if self.class_axis == -1 and (self.has_batch or (self.rank or 0) > 1):
            return self.but(rank=self.rank and self.rank - 1, has_batch=False)
        return self.reshaped(None)

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        operator = operator if operator == "==" else operator.removesuffix("=")
        return OPERATORS[operator](run, self, operator, other, reflected) if operator in OPERATORS else Unknown()

    def truth(self, run: Run) -> Value:
        return Unknown()

    def shift_to(self, labels: Value) -> int | None:
        """How many tokens the labels lie ahead, if it is a language model's and they are the text that it read."""
        return None

    def merged(self, other: Value) -> Value:
        """One head gives one output, whichever data the network was given."""
        if not (self.layer and isinstance(other, Tensor) and other.layer == self.layer):
            return NotImplemented
        shared: dict[str, object] = {"rank": self.rank if self.rank == other.rank else None, "linear_layers": None}
        shared |= {"has_batch": self.has_batch and other.has_batch}
        shared |= {"first_axis": self.first_axis if self.first_axis == other.first_axis else None}
        both = self.but(**shared)
        return both if both == other.but(**shared) else NotImplemented


class Shape(Unknown):
    def __init__(self, tensor: Tensor) -> None:
        self.tensor = tensor

    def item(self, run: Run, index: Value) -> Value:
        axis, tensor = run.definite(index), self.tensor
        is_last = axis == tensor.class_axis == -1
        is_sure = is_last or (tensor.rank and tensor.class_axis and tensor.meaning_of(as_int(axis) or 0) == "classes")
        if not is_sure or type(axis) is not int:
            return super().item(run, axis)
        return tensor.units if type(tensor.units) is int else NodeCount(tensor)


class NodeCount(Unknown):
    """The size of a tensor's class axis."""

    def __init__(self, tensor: Tensor) -> None:
        self.layer = tensor.layer


class LossValue(Unknown):
    """A loss's value. What is computed from it is one too, so its gradient is accounted for."""

    def invoke(self, name: str, call: Call) -> Value:
        return self

    def item(self, run: Run, index: Value) -> Value:
        return self

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        if isinstance(other, Tensor):  # it may hold terms of its own
            return NotImplemented
        return LossValue() if operator.startswith(("+", "-", "*", "/")) else NotImplemented


class Weight(Abstract):
    """A parameter that the code made by hand."""

    def attribute(self, run: Run, name: str) -> Value:
        return self if name in ("T", "data", "mT") else super().attribute(run, name)

    def invoke(self, name: str, call: Call) -> Value:
        if name in ("mm", "bmm", "matmul"):
            return Tensor(layer=call.site)
        return self if name in ("t", "transpose", "permute", "to", "cuda", "unsqueeze", "expand", "view") else Unknown()

    def item(self, run: Run, index: Value) -> Value:
        return self

    def operate(self, run: Run, operator: str, other: Value, reflected: bool) -> Value:
        return Tensor(layer=run.site) if operator == "@" else NotImplemented

    def truth(self, run: Run) -> Value:
        return Unknown()


def multiply_matrices(site: Site, first: Value, second: Value) -> Tensor:
    """A product with a weight or with logits is as unbounded as a layer's output."""
    if _is_unbounded(first) or _is_unbounded(second):
        return Tensor(layer=site, has_batch=True)
    if any(isinstance(factor, Tensor) and factor.kind_step not in (None, ARITHMETIC) for factor in (first, second)):
        return Tensor(has_batch=True, reason="the output is a product of unknown matrices")
    return Tensor(layer=site, has_batch=True).then(SIMILARITY, site)


def _is_unbounded(value: Value) -> bool:
    return isinstance(value, Weight) or (isinstance(value, Tensor) and value.is_logits)


def joined(parts: list[Value], along_batch: bool = False) -> Tensor:
    """Tensors side by side are of one kind only if each of them is."""
    tensors = [part for part in parts if isinstance(part, Tensor)]
    kinds = {
        (part.layer is None, tuple(s.name for s in part.steps if s.name not in (RESHAPE, MIXTURE))) for part in tensors
    }
    if len(tensors) < len(parts) or not (len(kinds) == 1 or (tensors and all(part.is_decided for part in tensors))):
        return Tensor(reason="the output is joined from different tensors")
    first = max(tensors, key=lambda part: len(part.steps))
    first = first.but(
        likely=any(part.likely for part in tensors),
        terms=tuple(dict.fromkeys(term for part in tensors for term in part.terms)),
    )
    return first if along_batch and all(part.units == first.units for part in tensors) else first.shapeless()


def as_tensor(run: Run, value: Value) -> Tensor:
    value = run.definite(value)
    if isinstance(value, Tensor):
        return value
    if isinstance(value, Array):
        return Tensor(
            rank=value.rank,
            linear_layers=0,
            has_batch=bool(value.rank),
            first_axis="input",
            reason="the output is plain data",
        )
    state, reason = state_of(run), value.reason if isinstance(value, Unknown) else None
    is_input = value is state.network_input
    is_from_loop = isinstance(value, Member) and value.origin in ("loop", "undefined")
    if isinstance(value, Member) and value.name == "last_hidden_state":  # of a Hugging Face model
        return Tensor(rank=3, has_batch=True, reason=reason)
    # Only a plain chain of layers is commonly run on one example. A loop's `x, y` are a batch.
    has_batch = (state.inside_model and not is_input) or is_from_loop
    stands_for = value if isinstance(value, Unknown) else None
    first_axis: FirstAxis = "input" if is_input or not state.inside_model else None
    return Tensor(
        linear_layers=0 if is_input else None,
        has_batch=has_batch,
        first_axis=first_axis,
        reason=reason,
        stands_for=stands_for,
    )

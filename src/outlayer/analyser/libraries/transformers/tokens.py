"""Where a language model's logits and its labels stand in the text, so that a wrong shift shows."""

from typing import Any, NamedTuple

from outlayer.analyser.engine import Call, Offset, Run, Site, Slice, Unknown, Value, as_int
from outlayer.analyser.libraries.core.analysis import state_of
from outlayer.analyser.libraries.core.idioms import index_parts, is_whole_slice
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.tensors.functions import of_unknown_tensor

_KEEP_ORDER = frozenset("view reshape flatten permute transpose float to contiguous log_softmax".split())


class Position(NamedTuple):
    """Where a stretch of tokens starts."""

    text: Unknown
    start: int = 0
    after: Unknown | None = None  # an unknown index, from which `start` counts

    def moved(self, by: int) -> Position:
        return self._replace(start=self.start + by)


class Aligned(Tensor):
    """A value for each token, from a known position on. Whatever may move them gives a plain tensor."""

    position: Position

    @classmethod
    def at(cls, position: Position | None, tensor: Value) -> Value:
        if position is None or not isinstance(tensor, Tensor):
            return tensor
        aligned = object.__new__(cls)
        aligned.__dict__ = vars(tensor) | {"position": position}
        return aligned

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Aligned) and other.position == self.position and super().__eq__(other)

    __hash__ = Tensor.__hash__

    def but(self, **changes: Any) -> Any:
        plain = object.__new__(Tensor)
        plain.__dict__ = vars(self) | changes
        return plain

    def learned(self, place: Site, **shape: Any) -> Any:
        return self.but().learned(place, **shape)

    def invoke(self, name: str, call: Call) -> Value:
        if name.endswith("_"):
            return super().invoke(name, call)
        return Aligned.at(self.position if name in _KEEP_ORDER else None, self.but().invoke(name, call))

    def item(self, run: Run, index: Value) -> Value:
        match index_parts(run.definite(index)):
            case [rows, Slice(step=None) as tokens, *rest] if is_whole_slice(rows) or (rows is ... and rest):
                start = as_int(tokens.start or 0)
                if start is not None and start >= 0 and all(map(is_whole_slice, rest)):
                    return Aligned.at(self.position.moved(start), self.but())
        return self.but().item(run, index)

    def shift_to(self, labels: Value) -> int | None:
        ours, theirs = self.position, position_of(labels)
        if theirs is None or theirs.text is not ours.text or theirs.after is not ours.after:
            return None
        return theirs.start - ours.start


def position_of(tokens: Value) -> Position | None:
    if isinstance(tokens, Aligned):
        return None if tokens.has_history else tokens.position
    if not isinstance(tokens, Unknown) or tokens.is_overwritten:
        return None
    if tokens.cut_from:
        whole, index = tokens.cut_from
        *rows, last = index_parts(index) or [None]
        if isinstance(last, Slice) and last.step is None and all(row is ... or is_whole_slice(row) for row in rows):
            return _from(position_of(whole), last.start or 0)
    return Position(tokens)


def _from(whole: Position | None, start: Value) -> Position | None:
    if whole is None:
        return None
    if isinstance(start, Unknown) and whole.after is None:
        base, amount = (start.base, start.amount) if isinstance(start, Offset) else (start, 0)
        return Position(whole.text, whole.start + amount, base)
    return whole.moved(start) if type(start) is int and start >= 0 else None


def read(run: Run, tokens: Value) -> Position | None:
    """Note that a causal model reads these."""
    if position := position_of(run.definite(tokens)):
        state_of(run).texts.add(position.text)
    return position


@library.method("view reshape flatten")
def flattened(receiver: Value, call: Call) -> Value:
    texts = state_of(call.run).texts
    position = position_of(receiver) if texts else None
    return Aligned.at(position if position and position.text in texts else None, of_unknown_tensor(receiver, call))


@library.method("roll flip")
def moved(receiver: Value, call: Call) -> Value:
    """The same values, in other places."""
    return call.unknown(receiver.reason if isinstance(receiver, Unknown) else None)

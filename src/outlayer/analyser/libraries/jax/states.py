"""What carries a model through a training loop: train states, and the halves of a split model."""

import copy

from outlayer.analyser.engine import (
    Abstract,
    Call,
    Class,
    Extensible,
    Instance,
    Run,
    Unknown,
    Value,
    external,
    is_model,
)
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.jax.transforms import Transformed

_RECORD = "flax.struct.PyTreeNode"


class Record(Extensible):
    """An immutable dataclass, such as a `TrainState`."""

    def __init__(self, fields: dict[str, Value]) -> None:
        self.fields = fields

    def attribute(self, run: Run, name: str) -> Value:
        return run.current(self.fields[name]) if name in self.fields else super().attribute(run, name)

    def held(self) -> list[Value]:
        return list(self.fields.values())

    def invoke(self, name: str, call: Call) -> Value:
        if name in self.fields:
            return call.run.call(self.fields[name], call)
        return self._replaced(call) if name in ("replace", "apply_gradients") else call.unknown()

    def _replaced(self, call: Call) -> Value:
        """A state whose weights alone change stays the same value, so that a loop leaves no choice of states."""
        run, whole = call.run, self.whole
        changes = {
            name: value
            for name, value in call.keywords.items()
            if not (isinstance(value, Unknown) and isinstance(whole.attribute(run, name), Unknown))
            or name == "apply_fn"
        }
        if not changes:
            return whole
        changed = Record(self.fields | changes)
        if isinstance(whole, Instance):
            changed.owner = twin = copy.copy(whole)
            twin.attributes, twin.base = whole.attributes | changes, changed
        return changed.whole


@library.function("flax.struct", "PyTreeNode")
@library.function("flax.training.train_state flax.nnx", "TrainState TrainState.create")
def record(call: Call) -> Value:
    positional = {"graphdef": call.args[0]} if "nnx" in call.spelling and call.args else {}
    return Record(positional | call.keywords)


@library.function("flax.struct chex", "dataclass")
def dataclass(call: Call) -> Value:
    if isinstance(cls := call.arg(0), Class):
        cls.foreign_bases.append(external(call.run, _RECORD))
        return cls
    return external(call.run, call.spelling)


@library.function("flax.training.checkpoints", "restore_checkpoint")
def restore(call: Call) -> Value:
    return call.arg(1, "target", default=None) or Unknown()


@library.function("equinox", "tree_deserialise_leaves")
def deserialise(call: Call) -> Value:
    return call.raw(1, "like", default=Unknown())


@library.function("flax.nnx", "Optimizer ModelAndOptimizer")
def optimizer(call: Call) -> Value:
    return Record({"model": call.raw(0, "model", default=Unknown())})


class Structure(Abstract):
    """A model without its weights."""

    def __init__(self, model: Value) -> None:
        self.model = model


@library.function("flax.nnx", "split")
def split(call: Call) -> Value:
    states = (Unknown() for _ in call.args[1:] or [None])
    return tuple_of(call.run, graph_of(call), *states)


@library.function("flax.nnx", "graphdef")
def graph_of(call: Call) -> Value:
    return Structure(call.raw(0, "node", default=Unknown()))


@library.function("equinox", "partition")
def partition(call: Call) -> Value:
    return tuple_of(call.run, Unknown(), Structure(call.raw(0, "pytree", default=Unknown())))


@library.function("jax.tree", "structure")
@library.function("jax.tree_util jax", "tree_structure")
def structure(call: Call) -> Value:
    return Structure(call.raw(0, "tree", default=Unknown())) if is_model(call.arg(0, "tree")) else call.unknown()


@library.function("jax.tree", "unflatten")
@library.function("jax.tree_util jax", "tree_unflatten")
@library.function("flax.nnx", "merge")
@library.function("equinox", "combine")
def merge(call: Call) -> Value:
    parts = map(call.run.definite, call.args)
    return next((part.model for part in parts if isinstance(part, Structure)), None) or call.unknown()


@library.function("flax.nnx", "eval_shape")
def abstract_model(call: Call) -> Value:
    return call.run.call(call.raw(0, "f"), call.with_args(*call.args[1:]))


@library.function("equinox.nn", "make_with_state")
def with_state(made: Call) -> Value:
    cls = made.raw(0, "make_model")
    return Transformed(cls, lambda call: tuple_of(call.run, call.run.call(cls, call), Unknown()))

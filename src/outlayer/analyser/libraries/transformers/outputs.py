"""What a model returns: a dict whose entries can also be read as attributes, or by position."""

from collections.abc import Callable, Mapping

from outlayer.analyser.engine import ABSENT, Call, Dict, Extensible, Instance, List, Run, Slice, Unknown, Value
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import LossValue


class ModelOutput(Dict):
    """Entries that are None take no position.

    A model's own loss is computed only when it is read. Code that gives labels, but trains with another loss, must not
    be judged by it.
    """

    def __init__(
        self,
        run: Run,
        entries: Mapping[str, Value],
        compute_loss: Callable[[], Value] | None = None,
        has_positions: bool = True,  # False if the loss may or may not come first
    ) -> None:
        super().__init__(run, entries, open=True)
        self.fields = list(entries)
        self.compute_loss = compute_loss
        self.has_positions = has_positions

    def get(self, run: Run, key: Value, default: Value) -> Value:
        found = super().get(run, key, default)
        is_own_loss = key == "loss" and isinstance(found, LossValue)
        return run.explore(self.compute_loss) if is_own_loss and self.compute_loss else found

    def item(self, run: Run, index: Value) -> Value:
        index = run.definite(index)
        if not isinstance(index, int | Slice):
            return super().item(run, index)
        names = run.item(List(run, self._in_order(run), is_tuple=True), index) if self.has_positions else None
        if isinstance(names, List) and isinstance(index, Slice) and isinstance(index.stop, int) and index.stop > 0:
            return List(run, [self.item(run, name) for name in names.values], len(names.values) > 1, is_tuple=True)
        # Hidden states or a cache may follow, so only places that are counted from the front are known.
        is_known = isinstance(names, str) and isinstance(index, int) and 0 <= index < len(self._in_order(run))
        return self.item(run, names) if is_known else Unknown()

    def invoke(self, name: str, call: Call) -> Value:
        return self if name in ("to_tuple", "values") else super().invoke(name, call)

    def _in_order(self, run: Run) -> list[str]:
        """Up to the first that may be None."""
        names = []
        for name in self.fields:
            value = run.definite(self.entries[name]) if name == "loss" else self.entries[name]
            if value is not None and value is not ABSENT:
                names.append(name)
                if name != "loss" and isinstance(value, Unknown):
                    break
        return names


def model_output(call: Call) -> Value:
    """In each of the library's classes the loss comes first, and then the logits."""
    if call.args:
        return call.unknown()
    names = sorted(call.keywords, key=lambda name: (name != "loss", "logits" not in name))
    return ModelOutput(call.run, {name: call.keywords[name] for name in names}, has_positions=not call.open)


@library.function("transformers", "ModelOutput")
class OwnOutput(Extensible):
    """The base of a project's dataclass, which holds the entries itself."""

    def __init__(self, made: Call) -> None:
        self.made = made

    def as_output(self, run: Run) -> ModelOutput:
        if not isinstance(self.owner, Instance):
            return ModelOutput(run, self.made.keywords)
        fields = self.owner.cls.fields
        return ModelOutput(run, {name: self.owner.attribute(run, name) for name in fields})

    def attribute(self, run: Run, name: str) -> Value:
        return self.made.keywords.get(name, super().attribute(run, name))

    def item(self, run: Run, index: Value) -> Value:
        return self.as_output(run).item(run, index)

    def invoke(self, name: str, call: Call) -> Value:
        return self.as_output(call.run).invoke(name, call)


def as_dict(run: Run, outputs: Value) -> Dict | None:
    own = outputs.base if isinstance(outputs, Instance) else outputs
    if isinstance(own, OwnOutput):
        return own.as_output(run)
    return outputs if isinstance(outputs, Dict) else None

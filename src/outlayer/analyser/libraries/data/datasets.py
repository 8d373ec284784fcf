"""The labels of well-known datasets, and the batches in which they are dealt out."""

from outlayer.analyser.engine import Call, Extensible, List, Run, Stream, Unknown, Value
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.analyser.libraries.core.arrays import Array, class_ids, each_array
from outlayer.analyser.libraries.core.idioms import tuple_of

_SAME_BATCHES = frozenset("prefetch cache repeat as_numpy_iterator with_options".split())


def labels_of(call: Call, name: str) -> Array:
    """Those of a dataset that the rules know. Of any other, not even a site is known."""
    dataset = next((each for each in rules_of(call.run).datasets.values() if name in each.names), None)
    if dataset is None:
        return Array()
    if dataset.classes:
        ids = class_ids(dataset.classes, call.site)
        return ids if dataset.low is None else ids.copy(low=dataset.low, high=dataset.high)
    values = Array(shape=(None,), encoding="values", task="regression", site=call.site)
    return values.copy(low=dataset.low, high=dataset.high)


class Batches(Stream, Extensible):
    """A dataset or a loader."""

    def __init__(self, element: Value, is_batched: bool = False) -> None:
        super().__init__(element)
        self.is_batched = is_batched

    @classmethod
    def of(cls, run: Run, labels: Value, is_batched: bool = False) -> Batches:
        return cls(tuple_of(run, Array(), labels), is_batched)

    @property
    def parts(self) -> list[Value]:
        return self.element.values if isinstance(self.element, List) else [self.element]

    def attribute(self, run: Run, name: str) -> Value:
        if name == "dataset":
            return self
        return run.item(self.element, 1) if name in ("targets", "train_labels") else super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        for part in self.parts:
            if isinstance(part, Array) and name != "transform":  # which only changes the inputs
                part.forget()

    def item(self, run: Run, index: Value) -> Value:
        return self.element if isinstance(index, int | Unknown) else Unknown()

    def invoke(self, name: str, call: Call) -> Value:
        if name == "shuffle":
            return Batches(each_array(call.run, self.element, lambda part: part.copy(sorted=False)), self.is_batched)
        if name == "map":
            return self._mapped(call)
        if name in ("take", "skip"):
            return Batches(each_array(call.run, self.element, _some_rows), self.is_batched)
        if name in ("batch", "padded_batch"):
            # Batches of batches are sequences, whose labels have another shape.
            return Unknown() if self.is_batched else Batches(self.element, is_batched=True)
        return self if name in _SAME_BATCHES else super().invoke(name, call)

    def _mapped(self, call: Call) -> Batches:
        run, function = call.run, call.raw(0, "map_func")
        if self.is_batched:
            return Batches(run.call(function, call.with_args(*self.parts)), is_batched=True)
        example = run.call(function, call.with_args(*(each_array(run, part, Array.loosely) for part in self.parts)))
        return Batches(each_array(run, example, Array.stacked))


def _some_rows(part: Array) -> Array:
    return part.subset() if part.sorted else part


class Splits(Stream):
    """The parts of a dataset, by position or by name."""

    def item(self, run: Run, index: Value) -> Value:
        return self.element

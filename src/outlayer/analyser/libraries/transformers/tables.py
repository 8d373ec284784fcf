"""The tables of the `datasets` package, whose columns `map` makes."""

from collections.abc import Hashable

from outlayer.analyser.engine import Call, Dict, Run, Unknown, Value
from outlayer.analyser.libraries.core.arrays import Array, each_array
from outlayer.analyser.libraries.core.registry import library

_SAME_COLUMNS = ("shuffle", "with_format", "remove_columns", "train_test_split", "flatten_indices")
_SOME_ROWS = ("select", "filter", "shard", "take", "skip")
_LOOK_ONLY = ("set_format", "save_to_disk", "push_to_hub", "keys", "unique")
_WATCHED = ("labels", "label", "input_ids")


class Table(Unknown):
    """A dataset, or a dict of its splits. Only the columns that a model's loss reads are kept."""

    def __init__(self, columns: dict[Hashable, Value]) -> None:
        self.columns = columns

    def item(self, run: Run, index: Value) -> Value:
        is_split = isinstance(index, str) and index.startswith(("train", "test", "val", "dev", "eval"))
        return self if is_split else super().item(run, index)

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        self.columns = {}
        return self

    def invoke(self, name: str, call: Call) -> Value:
        if name == "map":
            return self._mapped(call)
        if name in _SOME_ROWS:
            return Table({key: each_array(call.run, value, Array.subset) for key, value in self.columns.items()})
        if name.startswith("set_") and name not in _LOOK_ONLY:
            self.columns = {}
        return self if name in _SAME_COLUMNS else call.unknown()

    def _mapped(self, call: Call) -> Table:
        run, is_batched = call.run, call.arg(None, "batched", default=False)
        # The columns are not handed in, so a function that changes one makes it unknown.
        rows = Dict(run, open=True)
        result = run.definite(
            run.call(call.raw(0, "function"), Call(run, call.site, [rows], open="fn_kwargs" in call.keywords))
        )
        if not isinstance(is_batched, bool) or not isinstance(result, Dict | Encoding):
            return Table({})
        made = result.entries if isinstance(result, Dict) else result.written
        columns: dict[Hashable, Value] = {name: made[name] for name in _WATCHED if name in made}
        if not is_batched:
            columns = {name: each_array(run, value, Array.stacked) for name, value in columns.items()}
        return Table(columns)


class Encoding(Unknown):
    """What a tokenizer returns. Unlike any unknown object, it leaves the labels that are put into it as they are."""

    def __init__(self) -> None:
        self.written: dict[Hashable, Value] = {}

    def item(self, run: Run, index: Value) -> Value:
        return (
            run.current(self.written[index])
            if isinstance(index, str) and index in self.written
            else super().item(run, index)
        )

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        if isinstance(index, str):
            self.written.setdefault("input_ids", self.item(run, "input_ids"))
            self.written[index] = run.written(self.item(run, index), value)
        else:
            self.written = {}
        return self

    def invoke(self, name: str, call: Call) -> Value:
        if name in ("update", "pop"):
            self.written = {}
        return super().invoke(name, call)


class Tokenizer(Unknown):
    def call(self, call: Call) -> Value:
        return Encoding()


def tokenizer(call: Call) -> Value:
    return Tokenizer()


@library.function("datasets", "load_dataset load_from_disk Dataset.from_pandas Dataset.from_dict Dataset.from_list")
def load(call: Call) -> Value:
    return Table({})

"""NumPy and pandas, when they are given a model's output and not labels."""

from outlayer.analyser.engine import Call, Dict, Handler, Run, Unknown, Value
from outlayer.analyser.libraries import data  # noqa: F401 (its handlers are wrapped here)
from outlayer.analyser.libraries.core.idioms import without_first
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.data.frames import Frame
from outlayer.analyser.libraries.tensors.arithmetic import where
from outlayer.analyser.libraries.tensors.functions import gathered

_AS_METHODS = "argmax max amax min mean sum round around rint exp log clip abs square sqrt greater equal"
_AS_METHODS += " reshape ravel squeeze expand_dims transpose moveaxis"


def _for_outputs(names: str, handler: Handler) -> None:
    """Use the handler if the first argument is a tensor or a list of them, and otherwise the one for labels."""
    for name in names.split():
        for_labels = library.functions.get(name)

        def either(call: Call, for_labels: Handler | None = for_labels) -> Value:
            if tensor := gathered(call.run, call.arg(0)):
                call.args = [tensor, *call.args[1:]]
                return handler(call)
            return for_labels(call) if for_labels else call.unknown(f"`{call.spelling}` cannot be followed")

        library.functions[name] = either


class _Positions(Unknown):
    """Where a mask holds, as `np.where(mask)` gives it."""

    def __init__(self, mask: Value) -> None:
        self.mask = mask


def _as_method(call: Call) -> Value:
    return call.run.call(call.args[0], without_first(call), call.name)


def _as_array(call: Call) -> Value:
    return call.run.call(call.args[0], call.with_args(call.raw(1, "dtype", default=None)), "astype")


_for_outputs(" ".join(f"numpy.{name}" for name in _AS_METHODS.split()), _as_method)
_for_outputs("numpy.array numpy.asarray pandas.Series", _as_array)
_for_outputs("numpy.where", lambda call: where(call) if call.args[1:] else _Positions(call.args[0]))
_for_outputs("numpy.hstack", lambda call: call.args[0].shapeless() if isinstance(call.args[0], Tensor) else None)


class _Scores(Unknown):
    """A table that holds one output and nothing else."""

    def __init__(self, scores: Tensor) -> None:
        self.parts = {"values": scores}

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        self.parts = None
        return self


@library.function("pandas", "DataFrame")
def table(call: Call) -> Value:
    given = call.arg(0, "data")
    if isinstance(given, Tensor) and given.has_history:  # a column for each node
        return _Scores(given)
    entries = given.entries.items() if isinstance(given, Dict) else ()
    columns = {key: gathered(call.run, call.run.current(value)) for key, value in entries if isinstance(key, str)}
    return Frame(columns={key: column for key, column in columns.items() if column})

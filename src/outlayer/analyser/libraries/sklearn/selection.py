"""Splits of data, and searches over a model's settings."""

from outlayer.analyser.engine import Call, List, Unknown, Value
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import forget_unless_undefined, without_first
from outlayer.analyser.libraries.core.registry import library


@library.function("sklearn.model_selection", "cross_val_score cross_val_predict cross_validate")
def cross_validate(call: Call) -> Value:
    call.run.call(call.raw(0, "estimator", default=Unknown()), without_first(call), "fit")
    return Unknown()


@library.function("sklearn.model_selection", "train_test_split")
@library.function("sklearn.utils", "shuffle")
def split(call: Call) -> Value:
    copies = 2 if call.name == "train_test_split" else 1
    parts = [call.run.explore(_part_of, call, value) for value in call.args for _ in range(copies)]
    if call.open and not parts:
        return Unknown()
    return parts[0] if len(parts) == 1 else List(call.run, parts)


def _part_of(call: Call, value: Value) -> Value:
    value = call.run.definite(value)
    if isinstance(value, Array):
        return value.copy(sorted=value.sorted and call.keywords.get("shuffle") is False)
    return forget_unless_undefined(value)

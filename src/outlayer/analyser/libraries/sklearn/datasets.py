"""`sklearn.datasets`."""

from outlayer.analyser.engine import Call, Dict, List, Unknown, Value, as_int
from outlayer.analyser.libraries.core.arrays import Array, class_ids, zeros_and_ones
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.datasets import labels_of

# How far the generated targets reach, at the least.
_REACH = {
    "make_regression": (-2, 2),
    "make_friedman1": (10, 18),
    "make_friedman2": (200, 700),
    "make_friedman3": (1.2, 1.5),
}


@library.function("sklearn.datasets", "*")
def known_dataset(call: Call) -> Value:
    labels = labels_of(call, f"sklearn.datasets.{call.name}").copy(sorted=True)
    if not labels.site:
        return Unknown()
    if "n_class" in call.keywords:
        labels = class_ids(as_int(call.arg(None, "n_class")), call.site)
    if call.name.startswith("make_"):
        return _with_features(call, labels)
    match call.arg(0 if call.name.startswith("load_") else None, "return_X_y", default=False):
        case True:
            return _with_features(call, labels)
        case False:
            return Dict(call.run, {"data": Array(shape=(None, None)), "target": labels}, open=True)
    return Unknown()


@library.function("sklearn.datasets", "make_classification make_gaussian_quantiles")
def make_classes(call: Call) -> Value:
    classes = call.arg(None, "n_classes", default=2 if call.name == "make_classification" else 3)
    return _with_features(call, class_ids(as_int(classes), call.site))


@library.function("sklearn.datasets", "make_blobs")
def make_blobs(call: Call) -> Value:
    has_size_for_each = isinstance(call.arg(0, "n_samples"), List)
    centres = call.arg(None, "centers", default=Unknown() if has_size_for_each else 3)
    classes = centres.length(call.run) if isinstance(centres, List) else centres
    return _with_features(call, class_ids(as_int(classes), call.site))


@library.function("sklearn.datasets", "make_multilabel_classification")
def make_multilabel(call: Call) -> Value:
    count = as_int(call.arg(None, "n_classes", default=5))
    if count == 1:
        return _with_features(call, class_ids(2, call.site))
    rows = zeros_and_ones((None, count), "multi-hot", call.site)
    return _with_features(call, rows.copy(classes=count, task="multilabel"))


@library.function("sklearn.datasets", " ".join(_REACH))
def make_values(call: Call) -> Value:
    targets = as_int(call.arg(None, "n_targets", default=1))
    shape = (None,) if targets == 1 else (None, targets)
    values = Array(shape=shape, encoding="values", whole=False, task="regression", site=call.site)
    low, high = (None, None) if call.open or "bias" in call.keywords else _REACH[call.name]
    return _with_features(call, values.copy(low=low, high=high))


def _with_features(call: Call, labels: Array) -> Value:
    return tuple_of(call.run, Array(shape=(None, None)), labels)

"""The batches that a trainer hands to its model."""

from collections.abc import Hashable, Mapping

from outlayer.analyser.engine import Abstract, Call, Dict, Instance, List, Run, Unknown, Value, as_int, canonical
from outlayer.analyser.libraries.core.arrays import Array, each_array
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.making import Buffer
from outlayer.analyser.libraries.transformers.losses import MULTI_LABEL, WITH_PROBLEM_TYPE
from outlayer.analyser.libraries.transformers.models import Transformer
from outlayer.analyser.libraries.transformers.tables import Table


class Collator(Abstract):
    """It leaves the labels as they are, or else makes them a copy of the tokens."""

    def __init__(self, copies_tokens: bool) -> None:
        self.copies_tokens = copies_tokens


@library.function("transformers", "DataCollatorWithPadding DefaultDataCollator")
def plain_collator(call: Call) -> Value:
    return Collator(copies_tokens=False)


@library.function("transformers", "DataCollatorForLanguageModeling")
def language_collator(call: Call) -> Value:
    return Collator(copies_tokens=True) if call.arg(1, "mlm") is False else call.unknown()


def labelled_batch(call: Call, model: Value, dataset: Value, collator: Value) -> Dict:
    run, collator = call.run, call.run.definite(collator)
    is_plain = isinstance(collator, Collator | None) or canonical(collator) == "transformers.default_data_collator"
    columns = _columns(run, run.definite(dataset)) if is_plain else {}
    tokens, labels = Unknown(), run.definite(columns.get("labels", columns.get("label")))
    if isinstance(collator, Collator) and collator.copies_tokens:
        labels = tokens
    elif isinstance(labels, Unknown) and isinstance(given := run.definite(columns.get("input_ids")), Unknown):
        tokens = given
    if not (isinstance(labels, Array) and labels.encoding):
        labels = _declared_labels(run, run.definite(model), labels) or labels
    return Dict(
        run, {"input_ids": tokens, "labels": labels if isinstance(labels, Array | Unknown) else Unknown()}, True
    )


def _columns(run: Run, dataset: Value) -> Mapping[Hashable, Value]:
    """What a dataset gives, as a batch holds it."""
    if isinstance(dataset, Table):
        return dataset.columns
    example = run.definite(dataset.elements(run)[0][0]) if isinstance(dataset, Instance) else None
    entries = example.entries if isinstance(example, Dict) else {}
    return {name: each_array(run, value, Array.stacked) for name, value in entries.items()}


def _declared_labels(run: Run, model: Value, labels: Value) -> Array | None:
    """A multi-label `problem_type` says what they are, though it also serves for one-hot rows."""
    model = model.base if isinstance(model, Instance) else model
    if not isinstance(model, Transformer) or not model.class_name.endswith(WITH_PROBLEM_TYPE):
        return None
    config = model.config
    count = as_int(run.definite(config.attribute(run, "num_labels")))
    if count != 1 and run.definite(config.attribute(run, "problem_type")) == MULTI_LABEL:
        return Array(shape=(None, count), encoding="multi-hot", likely=True, site=config.places["problem_type"])
    # Zeros that the code fills in, with a row for each example.
    sizes = run.definite(labels.sizes) if isinstance(labels, Buffer) else None
    is_table = isinstance(sizes, List) and len(sizes.values) == 2 and 1 not in (count, *sizes.values)
    return Array(shape=(None, None), encoding="soft") if is_table else None

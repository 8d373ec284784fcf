"""The batches that a trainer hands to its model."""

from outlayer.analyser.engine import ABSENT, Call, Dict, Instance, Unknown, Value, as_int, canonical, external
from outlayer.analyser.libraries.core.arrays import Array, each_array
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.transformers.losses import MULTI_LABEL
from outlayer.analyser.libraries.transformers.models import Transformer

_PLAIN_COLLATOR = "transformers.default_data_collator"


@library.function("transformers", "DataCollatorWithPadding DefaultDataCollator")
def collator(call: Call) -> Value:
    """These leave the labels as they are."""
    return external(call.run, _PLAIN_COLLATOR)


def labelled_batch(call: Call, model: Value, dataset: Value, collator: Value) -> Dict:
    run = call.run
    dataset, collator, columns = run.definite(dataset), run.definite(collator), {}
    if isinstance(dataset, Instance) and (collator is None or canonical(collator) == _PLAIN_COLLATOR):
        example = run.definite(dataset.elements(run)[0][0])
        columns = example.entries if isinstance(example, Dict) else {}
    given = each_array(run, columns.get("labels", columns.get("label", ABSENT)), Array.stacked)
    labels = run.definite(given)
    if not isinstance(labels, Array | Unknown):
        labels = Unknown()
    if not (isinstance(labels, Array) and labels.encoding):
        labels = _declared_labels(call, run.definite(model)) or labels
    inputs = {"input_ids": columns["input_ids"]} if "input_ids" in columns else {}
    return Dict(run, inputs | {"labels": labels}, open=True)


def _declared_labels(call: Call, model: Value) -> Array | None:
    """A multi-label `problem_type` says what they are, though it also serves for one-hot rows."""
    model = model.base if isinstance(model, Instance) else model
    if not isinstance(model, Transformer):
        return None
    run, config = call.run, model.config
    if run.definite(config.attribute(run, "problem_type")) != MULTI_LABEL:
        return None
    count = as_int(run.definite(config.attribute(run, "num_labels")))
    if count == 1:
        return None
    return Array(shape=(None, count), encoding="multi-hot", likely=True, site=config.places["problem_type"])

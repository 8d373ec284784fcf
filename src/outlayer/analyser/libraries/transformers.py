"""Hugging Face's models with a task head, for either framework."""

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.values import Unknown, Value
from outlayer.analyser.libraries.core.idioms import named_tuple_of, not_followed
from outlayer.analyser.libraries.core.layers import units_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import UNKNOWN_UNITS, Reduced, logits_of
from outlayer.analyser.libraries.keras.models import Model
from outlayer.analyser.libraries.torch.backbone import Backbone
from outlayer.analyser.libraries.torch.base import module_giving

_WITH_HEAD = ("Classification", "LMHeadModel", "ForCausalLM", "ForMaskedLM")
_HEAD_NAMES = ("classifier", "score", "lm_head", "classification_head", "cls")

library.packages.add("transformers")


class Transformer(Backbone):
    """It returns logits, and its own loss before them if it is given labels."""

    def apply(self, call: Call) -> Value:
        logits, labels = super().apply(call), call.raw(None, "labels", default=None)
        if labels is None:
            return named_tuple_of(call.run, logits=logits)
        if call.open and isinstance(labels, Unknown):
            return _UnorderedOutput(logits)
        return named_tuple_of(call.run, loss=Reduced(), logits=logits)


class _UnorderedOutput(Unknown):
    """Whether the loss comes first is not known, so only the names can be trusted."""

    def __init__(self, logits: Value) -> None:
        self.parts = {"logits": logits, "loss": Reduced()}


@library.function("transformers pytorch_transformers", "*")
def transformers_model(call: Call) -> Value:
    class_name = next((part for part in reversed(call.spelling.split(".")) if part[0].isupper()), "")
    if not class_name.endswith(_WITH_HEAD):
        return not_followed(call, class_name)
    units = (
        units_of(call, None, "num_labels")
        if "num_labels" in call.keywords and class_name.endswith("Classification")
        else UNKNOWN_UNITS
    )
    logits = logits_of(call.site, units, rank=None)
    if not class_name.startswith("TF"):
        return Transformer(call, module_giving(call, logits), _HEAD_NAMES)
    model = Model(call, logits)
    model.variant = "tf_keras"
    return model

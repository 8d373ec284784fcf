"""The models with a task head, and the base of a project's own."""

from outlayer.analyser.engine import Call, Run, Unknown, Value
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.layers import Part
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import LossValue, Tensor
from outlayer.analyser.libraries.torch.backbone import Backbone
from outlayer.analyser.libraries.torch.base import Module, module_giving
from outlayer.analyser.libraries.transformers.configs import as_config
from outlayer.analyser.libraries.transformers.losses import own_loss
from outlayer.analyser.libraries.transformers.outputs import ModelOutput
from outlayer.analyser.libraries.transformers.tokens import Aligned, read
from outlayer.outputs.layers import learn
from outlayer.rules.catalog import Known

_CAUSAL = ("ForCausalLM", "LMHeadModel")
_NOT_CAUSAL = ("XLNet", "XLMWith", "Flaubert")
_RETURN_SELF = ("merge_and_unload", "get_base_model", "to_bettertransformer")
_INNER_MODELS = ("base_model", "model")  # through which PEFT reaches the head


class Transformer(Backbone):
    """It returns logits, and its own loss before them if it is given labels."""

    def __init__(self, made: Arguments) -> None:
        call, run = made.call, made.call.run
        given = call.arg(None if call.spelling.endswith("from_pretrained") else 0, "config")
        self.config = as_config(given).updated(call)
        logits = learn(Tensor(), made)
        if made.row.units:
            units = self.config.units(run) or ("its" if logits.rank == 3 else None)  # tags are always several
            logits = logits.but(units=units, units_place=self.config.places.get("num_labels"))
        super().__init__(call, module_giving(call, logits), made.row.head)

    def apply(self, call: Call) -> Value:
        run, logits = call.run, super().apply(call)
        if self.class_name.endswith(_CAUSAL) and not self.class_name.startswith(_NOT_CAUSAL):
            logits = Aligned.at(read(run, call.raw(0, "input_ids", default=None)), run.definite(logits))
        answers = self.class_name.endswith("QuestionAnswering")
        entries = dict.fromkeys(("start_logits", "end_logits") if answers else ("logits",), logits)
        name = "start_positions" if answers else "labels"
        labels = call.arg(None, name, default=None)
        if labels is None or self.class_name.startswith("Flax"):  # those take no labels
            return ModelOutput(run, {"loss": None} | entries)
        return ModelOutput(
            run,
            {"loss": LossValue()} | entries,
            lambda: own_loss(call, self.made, self.config, logits, labels),
            has_positions=name in call.keywords,
        )

    def attribute(self, run: Run, name: str) -> Value:
        if name == "config":
            return self.config
        if name == "num_labels":
            return self.config.attribute(run, name)
        return Part(self._on_inner_change) if name in _INNER_MODELS else super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name in ("num_labels", "loss_function"):
            self.config.set_attribute(run, name, value)
        super().set_attribute(run, name, value)

    def invoke(self, name: str, call: Call) -> Value:
        return self.whole if name in _RETURN_SELF else super().invoke(name, call)

    def _on_inner_change(self, run: Run, name: Value, value: Value) -> None:
        if name in self.names:
            self._replace_head(run, Unknown())


class Pretrained(Module):
    """The base of a project's own model, which keeps the config."""

    is_model = True

    def __init__(self, made: Call) -> None:
        super().__init__(made)
        self.config = made.raw(0, "config", default=Unknown())

    def attribute(self, run: Run, name: str) -> Value:
        return run.current(self.config) if name == "config" else super().attribute(run, name)


@library.role("model", package="transformers")
def model(known: Known, call: Call) -> Value:
    return Transformer(Arguments(known, call)) if known.row.head else Pretrained(call)

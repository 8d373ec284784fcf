"""`Trainer`, which calls the model, its loss and the metrics itself."""

from outlayer.analyser.engine import (
    Bound,
    Call,
    Dict,
    Extensible,
    Instance,
    List,
    Run,
    Unknown,
    Value,
    is_model,
    leaves,
)
from outlayer.analyser.libraries.core.analysis import state_of, use
from outlayer.analyser.libraries.core.idioms import named_tuple_of, tuple_of
from outlayer.analyser.libraries.core.losses import differentiate
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.transformers.batches import labelled_batch
from outlayer.analyser.libraries.transformers.outputs import as_dict

_PARAMETERS = ("model", "args", "data_collator", "train_dataset", "eval_dataset")
_DATASETS = {"evaluate": "eval_dataset", "predict": "test_dataset"}
_OPTIONAL = ("model_init", "compute_loss_func", "compute_metrics", "preprocess_logits_for_metrics")
# A subclass with one of these may hand the metrics something else than logits.
_OWN_EVALUATION = ("prediction_step", "evaluation_loop", "prediction_loop", "evaluate")


@library.function("transformers", "Trainer Seq2SeqTrainer")
class Trainer(Extensible):
    def __init__(self, made: Call) -> None:
        self.made = made
        self.created_under = made.run.conditions
        self.settings = {name: made.raw(at, name, default=None) for at, name in enumerate(_PARAMETERS)}
        self.settings |= {name: made.keywords.get(name) for name in _OPTIONAL}
        self.generates = made.name == "Seq2SeqTrainer"
        self.has_run = False
        if self.settings["model_init"] is not None:
            self.settings["model"] = made.run.call(
                self.settings["model_init"], Call(made.run, made.site, [], open=True)
            )
        if is_model(self.settings["model"]):
            state_of(made.run).at_end.append(self._train_out_of_sight)

    def attribute(self, run: Run, name: str) -> Value:
        return run.current(self.settings[name]) if name in self.settings else super().attribute(run, name)

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        if name in self.settings:
            self.settings[name] = run.written(self.settings[name], value, self.created_under)

    def invoke(self, name: str, call: Call) -> Value:
        match name:
            case "train" | "hyperparameter_search":
                self._train(call)
            case "evaluate" | "predict":
                self.has_run = True
                return self._evaluate(call, next(iter(call.args), call.keywords.get(_DATASETS[name])))
            case "compute_loss":
                return self._compute_loss(call)
            case "training_step":
                return self._step(call, call.raw(0, "model"), call.raw(1, "inputs"))
            case "_prepare_inputs" | "_prepare_input" | "_wrap_model":
                return call.raw(0, default=Unknown())
            case _ if name in self.settings:
                return call.run.call(self.settings[name], call)
        return call.unknown()

    def _own(self, name: str) -> Bound | None:
        return self.owner.method(name) if isinstance(self.owner, Instance) else None

    def _batch(self, call: Call, dataset: Value) -> Value:
        model, collator = self.settings["model"], self.settings["data_collator"]
        return call.run.explore(labelled_batch, call, model, dataset, collator)

    def _train(self, call: Call) -> None:
        self.has_run = True
        step = call.with_args(self.settings["model"], self._batch(call, self.settings["train_dataset"]))
        call.run.call(self.whole, step, "training_step")
        if self.settings["compute_metrics"] is not None:
            self._evaluate(call, None)

    def _train_out_of_sight(self) -> None:
        """A trainer that is returned or stored is there to be run."""
        if not self.has_run:
            self.made.run.conditions = self.created_under
            self._train(self.made)

    def _step(self, call: Call, model: Value, batch: Value) -> Value:
        run = call.run
        loss = run.call(self.whole, call.with_args(model, batch), "compute_loss")
        run.explore(lambda: differentiate(call, "torch", run.definite(loss)))
        return loss

    def _compute_loss(self, call: Call) -> Value:
        run, model, batch = call.run, call.raw(0, "model"), call.arg(1, "inputs")
        outputs = run.call(model, _spread(call, batch))
        if (function := run.definite(self.settings["compute_loss_func"])) is None:
            loss = run.explore(_loss_in, run, outputs)
        else:
            loss = run.call(function, call.with_args(outputs, run.item(batch, "labels"), num_items_in_batch=Unknown()))
        return tuple_of(run, loss, outputs) if call.arg(2, "return_outputs", default=False) is True else loss

    def _evaluate(self, call: Call, dataset: Value) -> Value:
        run, state = call.run, state_of(call.run)
        if self.generates or any(map(self._own, _OWN_EVALUATION)):
            use(run, self.settings["model"], "export", call.site)
            return call.unknown()
        batch = self._batch(call, self.settings["eval_dataset"] if dataset is None else dataset)
        labels, was_training, state.training = run.item(batch, "labels"), state.training, False
        try:
            predictions = run.explore(self._predictions, call, batch, labels)
        finally:
            state.training = was_training
        if self.settings["compute_metrics"] is not None:
            given = named_tuple_of(run, predictions=predictions, label_ids=labels)
            run.call(self.settings["compute_metrics"], call.with_args(given))
        if call.name != "predict":
            return Unknown()
        return named_tuple_of(run, predictions=predictions, label_ids=labels, metrics=Unknown())

    def _predictions(self, call: Call, batch: Value, labels: Value) -> Value:
        run, model = call.run, self.settings["model"]
        if self._own("compute_loss"):
            outputs = run.item(run.call(self.whole, call.with_args(model, batch, True), "compute_loss"), 1)
        else:
            outputs = run.call(model, _spread(call, batch))
        logits = run.explore(_logits_in, run, outputs)
        prepare = self.settings["preprocess_logits_for_metrics"]
        return logits if prepare is None else run.call(prepare, call.with_args(logits, labels))


def _spread(call: Call, batch: Value) -> Call:
    """The call `model(**batch)`."""
    entries = batch.entries if isinstance(batch, Dict) else {}
    keywords = {key: value for key, value in entries.items() if isinstance(key, str)}
    return Call(call.run, call.site, [], keywords, open=True)


def _loss_in(run: Run, outputs: Value) -> Value:
    outputs = run.definite(outputs)
    if table := as_dict(run, outputs):
        return table.item(run, "loss")
    return run.item(outputs, 0) if isinstance(outputs, List) else outputs


def _logits_in(run: Run, outputs: Value) -> Value:
    """All but the loss. What is not seen to be an output, such as the hidden states, is mostly None."""
    outputs = run.definite(outputs)
    if table := as_dict(run, outputs):
        values = [value for name, value in table.entries.items() if name != "loss"]
    else:
        values = outputs.present(run)[1:] if isinstance(outputs, List) else []
    is_output = [any(isinstance(leaf, Tensor) for _, leaf in leaves(value, run.conditions)) for value in values]
    if not any(is_output):
        return Unknown()
    return tuple_of(run, *values) if any(is_output[1:]) else values[0]

"""Metrics, samplers and exports: what reads a prediction, as its row says."""

import ast
import re

from outlayer.analyser.engine import Abstract, Call, List, Unknown, Value, as_int, span_of
from outlayer.analyser.libraries.core.analysis import record, rules_of
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, as_tensor
from outlayer.analyser.libraries.tensors.functions import gathered
from outlayer.analyser.libraries.tensors.untraced import MetricCall, compare_metrics
from outlayer.rules.catalog import Known

_UPDATES = ("update", "forward", "update_state", "add_batch", "compute", "add")
_TASKS = ("binary", "multiclass", "multilabel")
_PICKS_CLASS = re.compile(r"[=!]=|, 0\]|^1 - |~")  # in the true labels, so that class 0 may be the positive one
_RETURN_SELF = ("to", "cuda", "cpu", "clone")


def read(made: Arguments, call: Call) -> Value:
    """Record what each argument of a metric or a sampler is given."""
    run, row = call.run, made.row
    signature = row.signature if call is made.call else row.call_signature
    task = made.get(row.task) if row.task else made.name.lower()
    details: dict[str, object] = {
        "classes": as_int(made.get(row.units)),
        "task": next(filter(str(task).startswith, _TASKS), None),
    }
    details["definition"] = None if call is made.call else span_of(made.place)
    for parameter, intake in row.reads.items() if not made.is_unusual() else ():
        position = signature.positional.index(parameter) if parameter in signature.positional else None
        given = call.arg(position, *row.keywords(parameter))
        if intake == "truth" and _PICKS_CLASS.search(ast.unparse(call.site_of(position, parameter)[1])):
            details["task"] = "one-against-rest"
        tensor = gathered(run, given)
        if intake in ("scores", "labels") and not (tensor and tensor.has_history):
            compare_metrics(given, MetricCall(intake, made.name, call.site, run.conditions, run.scope), run)
        elif tensor:
            if intake == "logits":
                tensor = tensor.activated("log_softmax", call.site, call.arg(None, "axis", default=-1))
            record(run, tensor, intake, call.site, name=made.name, **details)
            if isinstance(cut_off := made.get(row.threshold), float) and intake == "predictions":
                record(run, tensor, "threshold", call.site, threshold=cut_off)
    return Unknown()


class MetricObject(Abstract):
    def __init__(self, made: Arguments) -> None:
        self.made = made

    def call(self, call: Call) -> Value:
        return read(self.made, call)

    def invoke(self, name: str, call: Call) -> Value:
        if name in _RETURN_SELF:
            return self
        return read(self.made, call) if name in _UPDATES else Unknown()


@library.role("metric")
def metric(known: Known, call: Call) -> Value:
    made = Arguments(known, call)
    return read(made, call) if known.is_function else MetricObject(made)


@library.function("evaluate datasets", "load load_metric")
def load_metric(call: Call) -> Value:
    known = rules_of(call.run).catalog.find(f"evaluate.{call.arg(0, 'path')}")
    return MetricObject(Arguments(known, call.with_args())) if known else call.unknown()


@library.function("torchmetrics", "MetricCollection")
class Collection(Abstract):
    def __init__(self, made: Call) -> None:
        given = made.arg(0, "metrics")
        self.metrics = list(getattr(given, "entries", {}).values()) or made.run.elements(given)[0]

    def call(self, call: Call) -> Value:
        for each in self.metrics:
            call.run.call(each, call)
        return Unknown()

    def invoke(self, name: str, call: Call) -> Value:
        if name in _RETURN_SELF:
            return self
        return self.call(call) if name in _UPDATES else Unknown()


@library.function("torch.distributions torch.distributions.categorical", "Categorical")
@library.function("torch.distributions torch.distributions.bernoulli", "Bernoulli")
class Distribution(Abstract):
    """The logarithm of a sample's probability is what a policy gradient trains with."""

    def __init__(self, made: Call) -> None:
        run, logits, probabilities = made.run, made.arg(1, "logits", default=None), made.arg(0, "probs", default=None)
        tensor = as_tensor(run, probabilities if logits is None else logits)
        self.log_probabilities: Value = Unknown()
        if logits is None:
            record(run, tensor, "probabilities", made.site, name=made.name)
            if tensor.is_probabilities:
                self.log_probabilities = tensor.invoke("log", made.with_args())
        elif tensor.has_history:
            activated = tensor.activated("log_softmax" if made.name == "Categorical" else "sigmoid", made.site)
            record(run, activated, "logits", made.site, name=made.name)
            self.log_probabilities = (
                activated if made.name == "Categorical" else activated.invoke("log", made.with_args())
            )

    def invoke(self, name: str, call: Call) -> Value:
        return self.log_probabilities if name == "log_prob" else Unknown()


_choose_labels = library.functions["numpy.random.choice"]


@library.function("numpy.random", "choice")
def choice(call: Call) -> Value:
    if tensor := gathered(call.run, call.arg(3, "p")):
        record(call.run, tensor, "probabilities", call.site, name=call.name)
    return _choose_labels(call)


@library.function("torch.onnx torch.export", "export")
@library.function("torch.jit", "trace")
def export(call: Call) -> Value:
    model = call.arg(0, "model", "mod", "func")
    if isinstance(model, Abstract) and model.is_model and not call.run.thorough:
        output = call.run.call(model, Call(call.run, call.site, [Tensor(has_batch=True)], open=True))
        call.run.explore(record_export, call, output)
    return model if call.name == "trace" else call.unknown()


def record_export(call: Call, output: Value) -> None:
    output = call.run.definite(output)
    for part in output.present(call.run) if isinstance(output, List) else [output]:
        record(call.run, as_tensor(call.run, part), "export", call.site)


@library.method("run")
def run_graph(session: Value, call: Call) -> Value:
    """TensorFlow 1 gives the values of the tensors that it is asked for."""
    fetched = call.arg(0, "fetches")
    parts = fetched.values if isinstance(fetched, List) else [fetched]
    return fetched if any(isinstance(part, Tensor) for part in parts) else call.unknown()

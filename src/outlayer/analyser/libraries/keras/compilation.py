"""Match the losses, metrics and labels of `compile` and `fit` to a model's outputs."""

import ast

from outlayer.analyser.engine import (
    ABSENT,
    Abstract,
    Call,
    Dict,
    External,
    Function,
    Instance,
    List,
    Run,
    Site,
    Stream,
    Unknown,
    Value,
    is_constant,
)
from outlayer.analyser.libraries.core.analysis import state_of, use
from outlayer.analyser.libraries.core.arrays import Array, each_array
from outlayer.analyser.libraries.core.idioms import forget_unless_undefined
from outlayer.analyser.libraries.core.known_losses import along_loss_axis
from outlayer.analyser.libraries.core.layers import Measure
from outlayer.analyser.libraries.core.losses import CUSTOM_LOSS, apply_loss, apply_terms
from outlayer.analyser.libraries.core.tensors import as_tensor
from outlayer.analyser.libraries.data.datasets import Batches
from outlayer.analyser.libraries.keras.losses import KerasLoss, loss_of, metric_of
from outlayer.records import Metric


class Compilation(Abstract):
    def __init__(self, call: Call, outputs: Value, variant: str | None) -> None:
        self.run = call.run
        self.compile = call
        self.conditions = call.run.conditions
        self.outputs = outputs
        self.variant = variant
        self.met = False

    def train(self, fit: Call, sees_labels: bool) -> None:
        labels, held_out = (_training_labels(fit), _validation_labels(fit)) if sees_labels else (Unknown(), None)
        self.met = True
        self.run.explore(self._apply_loss, labels)
        if isinstance(held_out, Array) and held_out.encoding:
            self.run.explore(self._apply_loss, held_out)

    def finish(self, trained: bool | None) -> None:
        """Record it even if no training was seen."""
        if not self.met:
            self.run.conditions, state_of(self.run).trained = self.conditions, trained
            self.run.explore(self._apply_loss, ABSENT)
            state_of(self.run).trained = True

    def expose(self, attribute: str, site: Site) -> None:
        """The program reads back what `compile` was given, so a fix cannot change its type or its name."""
        setting = Measure()
        setting.site = self.compile.site_of(1 if attribute == "loss" else 2, attribute.removesuffix("_names"))
        use(self.run, setting, "computation", site)

    def _apply_loss(self, labels: Value) -> None:
        run, call = self.run, self.compile
        outputs, losses = run.definite(self.outputs), call.setting(1, "loss")
        for head in _heads(run, outputs):
            loss, site = head.pick(losses, call.site_of(1, "loss"))
            weight, _ = head.pick(call.arg(None, "loss_weights", default=1), site)
            if loss is not None and weight != 0:
                run.explore(self._apply_to_head, head, loss, site, head.pick_labels(labels))

    def _apply_to_head(self, head: _Head, given: Value, site: Site, labels: Value) -> None:
        given = self.run.setting(given)
        loss = loss_of(self.run, given, site)
        if loss is None and self._calls_a_standard_loss(given, head.output, labels):
            return
        apply_loss(
            self.compile,
            "keras",
            loss,
            along_loss_axis(given.made, head.output) if isinstance(given, KerasLoss) and given.made else head.output,
            labels,
            reason=None if loss else _why_unchecked(given),
            metrics=self._metrics(head) if loss else (),
            variant=self.variant or (given.variant if isinstance(given, KerasLoss) else None),
        )

    def _calls_a_standard_loss(self, custom: Value, output: Value, labels: Value) -> bool:
        """Run the project's own loss, which records any such pairing itself."""
        if is_constant(custom) or isinstance(custom, Unknown):
            return False
        pairings = state_of(self.run).pairings
        before = len(pairings)
        value = self.run.call(custom, self.compile.with_args(Unknown() if labels is ABSENT else labels, output))
        self.run.explore(lambda: apply_terms(self.compile, as_tensor(self.run, value), "keras", is_final=True))
        return len(pairings) > before

    def _metrics(self, head: _Head) -> tuple[Metric, ...]:
        metrics = []
        for value, site in (*self._listed(head, 2, "metrics"), *self._listed(head, None, "weighted_metrics")):
            if metric := metric_of(self.run, value, site):
                metrics.append(metric)
            elif self.run.thorough and isinstance(value, Function):
                result = self.run.call(value, self.compile.with_args(Unknown(), head.output))
                use(self.run, result, "computation", site)
            elif value is not None:
                use(self.run, head.output, "computation", site)
        return tuple(metrics)

    def _listed(self, head: _Head, position: int | None, keyword: str) -> list[tuple[Value, Site]]:
        given, site = self.compile.arg(position, keyword, default=None), self.compile.site_of(position, keyword)
        match given:
            case Dict():
                given, site = head.pick(given, site)
            case List() if len(given.values) == head.count > 1 or List in map(type, given.values):
                given, site = head.pick(given, site)
        values = given.values if isinstance(given, List) else [given]
        return [(value, _part_site(site, index, len(values))) for index, value in enumerate(values)]


class _Head:
    """One of a model's outputs, by which its loss, metrics and labels are looked up."""

    def __init__(self, run: Run, output: Value, name: Value, position: int | None, count: int) -> None:
        self.run = run
        self.output = output
        self.name = name
        self.position = position
        self.count = count  # of the model's outputs

    def pick(self, given: Value, site: Site) -> tuple[Value, Site]:
        """Its share of an argument, and where that is written."""
        if isinstance(given, Dict):
            return self._pick_by_name(given, site)
        if not isinstance(given, List):
            return given, site
        values = given.present(self.run)
        if self.position is None or not given.exact or len(values) != self.count:
            return Unknown(), site
        return values[self.position], _part_site(site, self.position, self.count)

    def pick_labels(self, labels: Value) -> Value:
        labels = self.run.definite(labels)
        if isinstance(labels, Dict) or (isinstance(labels, List) and len(labels.values) == self.count):
            return self.pick(labels, self.run.site)[0]
        return labels if self.count == 1 or labels is ABSENT else Unknown()

    def _pick_by_name(self, given: Dict, site: Site) -> tuple[Value, Site]:
        for index, (key, value) in enumerate(given.entries.items()):
            if key == self.name or self.count == len(given.entries) == 1:
                return value, _part_site(site, index, len(given.entries))
        is_left_out = self.name and not given.open
        return (None if is_left_out else Unknown()), site


def _heads(run: Run, outputs: Value) -> list[_Head]:
    named: list[tuple[Value, Value]]
    if isinstance(outputs, Dict):
        named = sorted(outputs.entries.items(), key=lambda entry: str(entry[0]))  # as Keras orders them
    else:
        values = outputs.present(run) if isinstance(outputs, List) else [outputs]
        named = [(as_tensor(run, output).name, output) for output in values]
    in_order = not isinstance(outputs, List) or outputs.exact
    return [
        _Head(run, output, name, position if in_order else None, len(named))
        for position, (name, output) in enumerate(named)
    ]


def _why_unchecked(loss: Value) -> str:
    return "the loss is not known" if isinstance(loss, Unknown) and not isinstance(loss, External) else CUSTOM_LOSS


def _training_labels(fit: Call) -> Value:
    labels = fit.raw(None if "generator" in fit.name else 1, "y", default=None)
    if labels is None:
        return _labels_in(fit.run, fit.arg(0, "x", "generator"))
    return each_array(fit.run, labels, Array.masked) if "sample_weight" in fit.keywords else labels


def _validation_labels(fit: Call) -> Value:
    data = fit.arg(None, "validation_data")
    return fit.run.item(data, 1) if isinstance(data, List) else _labels_in(fit.run, data)


def _labels_in(run: Run, data: Value) -> Value:
    """Those of a dataset or a generator."""
    if isinstance(data, Stream | Instance) and (batches := run.elements(data)[0]):
        labels = run.item(batches[0], 1)
        # Without `batch`, each slice of the arrays is taken for a batch.
        return each_array(run, labels, Array.loosely) if isinstance(data, Batches) and not data.is_batched else labels
    return forget_unless_undefined(data)


def _part_site(site: Site, index: int, count: int) -> Site:
    """An element of a list or a value of a dict, if the code spells them out there."""
    code, node = site
    match node:
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Dict(values=parts) if len(parts) == count:
            return code, parts[index]
    return site

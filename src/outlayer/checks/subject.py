"""A pairing with the rules that bear on it, and the questions that several checks ask of it."""

from dataclasses import replace

from outlayer.checks.values import Values, trace
from outlayer.records import Loss, Output, Pairing, Severity
from outlayer.rules import Rules
from outlayer.rules.schema import Expects, Twin

ROWS = ("one-hot", "multi-hot", "soft")  # the encodings with a column for each class
MEASURING = ("regression", "quantile", "poisson")  # the families of losses whose targets are measurements
_BOUNDED = ("probabilities", "log-probabilities", "rates", "positive values")


class Subject:
    """What a check is given: a pairing, with its loss, task and framework looked up in the rules."""

    def __init__(self, pairing: Pairing, rules: Rules) -> None:
        self.pairing = pairing
        self.rules = rules
        self.output = pairing.output or Output(pairing.span, from_layer=False)
        self.units = self.output.units if isinstance(self.output.units, int) else None
        self.activations = [step for step in self.output.steps if step.name in rules.activations]
        self.stages = trace(self.output, rules)
        last = self.stages[-1]
        self.values = Values("adjusted") if last.kind == "labels" else last  # what the loss gets
        self.activation = self.values.step.name if self.values.step else None
        self.lowest, self.highest = rules.activations[self.activation or "linear"].range

        self.loss = rules.losses[pairing.loss.name] if pairing.loss else None
        self.family = self.loss.family if self.loss else None
        self.expects = self._expects()
        self.framework = pairing.framework or (self.loss.framework if self.loss else None)
        self.profile = rules.profile(self.framework, pairing.variant)

        self.target = pairing.target
        self.task = rules.tasks.get(self.target.task or "")
        self.task_severity: Severity = "warning" if self.target.guessed else "error"

    def _expects(self) -> Expects | None:
        if self.loss is None or self.pairing.loss is None or self.pairing.loss.from_logits is None:
            return None
        return "logits" if self.loss.flag and self.pairing.loss.from_logits else self.loss.expects

    def twin(self, kind: Twin) -> Loss | None:
        """The pairing's loss under the name of its twin of that kind, if it has one."""
        name = self.loss.twins.get(kind) if self.loss else None
        return replace(self.pairing.loss, name=name) if self.pairing.loss and name else None

    @property
    def prefers_logits(self) -> bool:
        """Whether the framework's usual losses apply the activation themselves, as PyTorch's do."""
        return self.rules.losses[self.profile.binary_loss].expects == "logits"

    @property
    def gives_logits(self) -> bool:
        """Whether the output is logits, and the loss takes it so."""
        return self.values.kind == self.expects == "logits"

    @property
    def never_negative(self) -> bool:
        return self.values.kind in ("probabilities", "activated") and self.lowest == 0

    @property
    def several_labels(self) -> bool:
        """Whether one example can have several labels at once."""
        if self.target.encoding == "multi-hot":
            return True
        if self.task is None:
            return False
        cumulative = self.task.predicts == "class" and self.task.recoded and self.family == "binary"
        return self.task.predicts == "labels" or cumulative

    @property
    def gets_ids(self) -> bool:
        """Whether the loss takes class ids, and the labels may be ids."""
        if self.loss is None or self.target.encoding in ROWS:
            return False
        one_column = self.target.width in (None, 1) or self.target.encoding == "ids"
        return self.loss.labels == "ids" or (self.loss.labels == "ids-or-rows" and one_column)

    @property
    def reads_as_ids(self) -> bool:
        """Whether the loss reads the labels as ids, whatever they are. One that takes rows too goes by their shape."""
        labels = self.loss.labels if self.loss else None
        same_shape = self.output.shape and self.output.shape[1:] == (self.target.shape or ())[1:]
        return labels == "ids" or (labels == "ids-or-rows" and not same_shape)

    @property
    def has_label_per_step(self) -> bool:
        """Whether the columns may be the steps of a sequence, whose labels only happen to look one-hot."""
        return self.output.rank == 3 and self.target.rank == 2 and self.task is None

    @property
    def recoded(self) -> bool:
        """Whether this head takes the labels only after its task has rescaled or re-encoded them."""
        task = self.task
        if task is None or not task.recoded or self.target.guessed or self.family == "categorical":
            return False
        return self.activation is None or any(head.activation == self.activation for head in task.heads)

    @property
    def unresolved(self) -> str | None:
        """Why the head and the loss cannot be compared, if they cannot."""
        reason = self.pairing.reason
        if self.values.kind == "unknown" or self.stages[-1].kind == "labels":
            return reason or "the output cannot be traced to a layer or an activation"
        if self.loss is None:
            return None if self.task and not reason else reason or "there is no loss"
        if self.expects is None:
            return reason or "it is not known whether the loss takes logits"
        may_be_squashed_twice = self.expects == "logits" and any(stage.kind == "probabilities" for stage in self.stages)
        if self.values.kind == "adjusted" and (self.expects in _BOUNDED or may_be_squashed_twice):
            return "the output passes through arithmetic that may change its range"
        return None

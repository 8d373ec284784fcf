"""skorch, which wraps a module and a loss as a scikit-learn estimator."""

import re

from outlayer.analyser.engine import (
    ABSENT,
    Call,
    Class,
    Extensible,
    External,
    Instance,
    Unknown,
    Value,
    canonical,
    external,
    span_of,
)
from outlayer.analyser.libraries.core.analysis import state_of, use
from outlayer.analyser.libraries.core.losses import apply_loss
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.torch.losses import LossModule
from outlayer.records import Loss

_DEFAULT_LOSSES = {
    "NeuralNetClassifier": "torch.nn.NLLLoss",
    "NeuralNetBinaryClassifier": "torch.nn.BCEWithLogitsLoss",
    "NeuralNetRegressor": "torch.nn.MSELoss",
    "NeuralNet": "",
}
# As a key for `set_params` or a search, or as a keyword for a pipeline's.
_SETS_CRITERION = re.compile(r"""["']criterion["']|__criterion\b|\.criterion *=""")
_OWN_STEPS = ("get_loss", "infer", "train_step", "train_step_single")


@library.function("skorch", " ".join(_DEFAULT_LOSSES))
class Net(Extensible):
    def __init__(self, made: Call) -> None:
        self.made, self.kind = made, made.name
        self.conditions = made.run.conditions
        self.is_settled = False  # it was trained, or else changed in ways that are not followed
        state_of(made.run).at_end.append(self._finish)

    def invoke(self, name: str, call: Call) -> Value:
        if name in ("fit", "partial_fit"):
            # The binary net flattens its output, so the labels' shape is not judged against the module's.
            labels = Unknown() if self.kind == "NeuralNetBinaryClassifier" else call.raw(1, "y", default=Unknown())
            self.is_settled = True
            self._train(labels)
            return self.whole
        if name == "set_params" and (call.open or not call.keywords.keys().isdisjoint(("module", "criterion"))):
            self.kind = ""
        return call.unknown()

    def _finish(self) -> None:
        """A pipeline or a search trains it out of sight, and may give it other settings first."""
        if not self.is_settled:
            run = self.made.run
            run.conditions, state_of(run).trained = self.conditions, None
            self._train(Unknown())
            state_of(run).trained = True

    def _train(self, labels: Value) -> None:
        made, run = self.made, self.made.run
        if not self.kind or (isinstance(self.owner, Instance) and any(map(self.owner.method, _OWN_STEPS))):
            return
        output = run.call(run.explore(self._built, "module", made.raw(0, "module")), made.with_args(Unknown()))
        use(run, output, "export", made.site)  # as the net's predictions
        run.explore(self._apply_loss, output, labels)

    def _apply_loss(self, output: Value, labels: Value) -> None:
        made, run = self.made, self.made.run
        criterion = made.arg(1 if self.kind == "NeuralNet" else None, "criterion")
        if _SETS_CRITERION.search(made.site[0].text):
            criterion = Unknown()
        elif criterion is ABSENT:
            criterion = external(run, _DEFAULT_LOSSES[self.kind])
        is_nll = canonical(criterion) == "torch.nn.NLLLoss" or (
            isinstance(criterion, LossModule) and criterion.loss.name == "NLLLoss"
        )
        if is_nll and self.kind == "NeuralNetClassifier":
            if isinstance(criterion, LossModule):
                state_of(run).losses[criterion.loss.span] = True
            apply_loss(made, "torch", Loss("skorch.NeuralNetClassifier", span_of(made.site)), output, labels)
        else:
            run.call(self._built("criterion", criterion), made.with_args(output, labels))

    def _built(self, part: str, given: Value) -> Value:
        """A class is called with the keywords that start with its part's name, as in `module__units`."""
        given = self.made.run.definite(given)
        if not isinstance(given, Class | External):
            return given
        made, prefix = self.made, f"{part}__"
        settings = {key.removeprefix(prefix): value for key, value in made.keywords.items() if key.startswith(prefix)}
        # A search may set the module's other parameters.
        return made.run.call(given, Call(made.run, made.site_of(None, part), [], settings, open=part == "module"))

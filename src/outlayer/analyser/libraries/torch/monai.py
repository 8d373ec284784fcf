"""MONAI's inferers, engines and losses that wrap another."""

from outlayer.analyser.engine import Abstract, Call, Handler, List, Unknown, Value
from outlayer.analyser.libraries.core.idioms import has_keyword
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.torch.base import Computed, Module
from outlayer.analyser.libraries.torch.trainers import one_step


@library.function("monai.inferers", "sliding_window_inference")
def sliding_window(call: Call) -> Value:
    """The windows' outputs are averaged, which keeps their kind."""
    if has_keyword(call, "process_fn"):
        return call.unknown()
    return _infer(call, call.raw(3, "predictor", default=Unknown()))


@library.function("monai.inferers", "SimpleInferer SlidingWindowInferer SlidingWindowInfererAdapt SliceInferer")
class Inferer(Abstract):
    def __init__(self, made: Call) -> None:
        """None of its settings changes the kind of the output."""

    def call(self, call: Call) -> Value:
        return _infer(call, call.raw(1, "network", default=Unknown()))


def _infer(call: Call, network: Value) -> Value:
    return call.run.call(network, call.with_args(call.raw(0, "inputs", default=Unknown())))


@library.function("monai.engines", "SupervisedTrainer")
def supervised_trainer(call: Call) -> Value:
    inferer = call.arg(10, "inferer", default=None)
    if has_keyword(call, "iteration_update") or not (inferer is None or isinstance(inferer, Inferer)):
        return call.unknown()
    return one_step(call, call.raw(3, "network"), call.raw(5, "loss_function"))


@library.function("monai.data", "decollate_batch")
def decollate(call: Call) -> Value:
    batch = call.arg(0, "batch")
    return List(call.run, [batch.shapeless()], exact=False) if isinstance(batch, Tensor) else call.unknown()


@library.function("monai.losses", "DeepSupervisionLoss")
def deep_supervision(made: Call) -> Value:
    def apply(call: Call) -> Value:
        run, given = call.run, call.arg(0, "input")
        total: Value = Unknown()
        for output in run.elements(given)[0] if isinstance(given, List) else [given]:
            total = run.call(made.raw(0, "loss"), call.with_args(output, call.raw(1, "target", default=None)))
        return total

    return _loss(made, apply)


@library.function("monai.losses", "MaskedLoss")
def masked(made: Call) -> Value:
    """It multiplies by a mask of 0 and 1, which keeps the range."""
    inner = made.arg(0, "loss")
    if not isinstance(inner, Module):
        return made.unknown()
    return _loss(made, lambda call: call.run.call(inner, call.with_args(call.raw(0, "input"), Unknown())))


def _loss(made: Call, apply: Handler) -> Module:
    loss = Computed(made, apply)
    loss.is_loss = True
    return loss

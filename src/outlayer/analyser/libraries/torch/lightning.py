"""Lightning's trainer."""

from outlayer.analyser.engine import ABSENT, Abstract, Call, Dict, Instance, List, Unknown, Value
from outlayer.analyser.libraries.core.analysis import state_of, use
from outlayer.analyser.libraries.core.losses import differentiate
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.datasets import Batches

# Lightning calls these itself, in training mode or not.
LIGHTNING_STEPS = {"training_step": True, "validation_step": False, "test_step": False, "predict_step": False}
# The loops that each of the trainer's methods runs, with the position and the keywords of their loaders.
_LOOPS: dict[str, dict[str, tuple[int, *tuple[str, ...]]]] = {
    "fit": {"training": (1, "train_dataloaders", "train_dataloader"), "validation": (2, "val_dataloaders")},
    "validate": {"validation": (1, "dataloaders", "val_dataloaders")},
    "test": {"test": (1, "dataloaders", "test_dataloaders")},
    "predict": {"predict": (1, "dataloaders")},
}
_CHANGE_BATCHES = ("on_before_batch_transfer", "transfer_batch_to_device", "on_after_batch_transfer")


@library.function("lightning", "Trainer")
class Trainer(Abstract):
    def __init__(self, made: Call) -> None:
        self.model: Value = ABSENT  # the last that it was given, which `test()` then uses

    def invoke(self, name: str, call: Call) -> Value:
        if name not in _LOOPS:
            return Unknown()
        model = self.model = call.arg(0, "model", default=self.model)
        if not isinstance(model, Instance):
            return Unknown()
        loaders = {loop: call.arg(position, *keywords) for loop, (position, *keywords) in _LOOPS[name].items()}
        results = {loop: _run_loop(model, call, loop, loader) for loop, loader in loaders.items()}
        state_of(call.run).training = True
        return results.get("predict", Unknown())


def _run_loop(model: Instance, call: Call, loop: str, loader: Value) -> Value:
    """Run one step and the hooks that follow it. Gives what the steps returned."""
    run, step = call.run, model.method(f"{loop}_step")
    state_of(run).training = loop == "training"
    is_plain = isinstance(loader, Batches) and not any(map(model.method, _CHANGE_BATCHES))
    batch = run.elements(loader)[0][0] if is_plain else Unknown()
    if step is None:
        return List(run, [run.call(model, call.with_args(batch))], exact=False) if loop == "predict" else Unknown()
    result = step.call(call.with_args(batch))
    if step_end := model.method(f"{loop}_step_end"):
        result = step_end.call(call.with_args(result))
    if loop == "training":
        run.explore(lambda: differentiate(call, "torch", _loss_in(call, result)))
    else:
        use(run, result, "export", call.site)  # callbacks get it too
    results = List(run, [result], exact=False)
    if epoch_end := model.method(f"{loop}_epoch_end"):  # before Lightning 2
        epoch_end.call(call.with_args(results))
    if hook := model.method(f"on_{'train' if loop == 'training' else loop}_epoch_end"):
        hook.call(call.with_args())
    return results


def _loss_in(call: Call, result: Value) -> Value:
    result = call.run.definite(result)
    return call.run.definite(call.run.item(result, "loss")) if isinstance(result, Dict) else result

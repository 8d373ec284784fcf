"""Lightning's trainer."""

from outlayer.analyser.engine import Abstract, Call, Instance, Unknown, Value
from outlayer.analyser.libraries.core.analysis import state_of, use
from outlayer.analyser.libraries.core.losses import differentiate
from outlayer.analyser.libraries.core.registry import library

# Lightning calls these itself, in training mode or not.
LIGHTNING_STEPS = {"training_step": True, "validation_step": False, "test_step": False}


@library.function("lightning", "Trainer")
class Trainer(Abstract):
    def __init__(self, made: Call) -> None:
        """None of its settings bears on a loss."""

    def invoke(self, name: str, call: Call) -> Value:
        model = call.arg(0, "model")
        if name in ("fit", "validate", "test") and isinstance(model, Instance):
            _run_steps(model, call)
        return Unknown()


def _run_steps(model: Instance, call: Call) -> None:
    loader = call.raw(1, "train_dataloaders", "train_dataloader", "dataloaders", default=Unknown())
    batches, _ = call.run.elements(loader)
    for step, training in LIGHTNING_STEPS.items():
        if method := model.method(step):
            state_of(call.run).training = training
            loss = method.call(call.with_args(batches[0] if training and batches else Unknown()))
            if not training:
                use(call.run, loss, "export", call.site)  # Lightning hands it to the hooks that end an epoch
            else:
                call.run.explore(lambda value: differentiate(call, "torch", call.run.definite(value)), loss)
    state_of(call.run).training = True

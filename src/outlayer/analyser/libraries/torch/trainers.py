"""Packages that are given a model and a loss, and run the training loop themselves."""

from outlayer.analyser.engine import Call, Unknown, Value
from outlayer.analyser.libraries.core.idioms import has_keyword
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.torch.wrappers import is_model


@library.function("ignite.engine", "create_supervised_trainer")
def ignite_trainer(call: Call) -> Value:
    if has_keyword(call, "model_transform", "model_fn"):
        return call.unknown()
    return one_step(call, call.raw(0, "model"), call.raw(2, "loss_fn"))


@library.function("fastai", "Learner")
def fastai_learner(call: Call) -> Value:
    if has_keyword(call, "cbs"):  # a callback may change the predictions
        return call.unknown()
    return one_step(call, call.raw(1, "model"), call.raw(2, "loss_func"))


@library.function("fastai", "vision_learner cnn_learner unet_learner")
def fastai_ready_made(call: Call) -> Value:
    """Its head gives logits, unless it is told otherwise."""
    if not call.open and "loss_func" in call.keywords and not has_keyword(call, "cbs", "custom_head", "y_range"):
        call.run.call(call.keywords["loss_func"], call.with_args(Tensor(layer=call.site), Unknown()))
    return call.unknown()


@library.function("segmentation_models_pytorch.utils.train", "TrainEpoch ValidEpoch")
def segmentation_epoch(call: Call) -> Value:
    return one_step(call, call.raw(0, "model"), call.raw(1, "loss"))


def one_step(call: Call, model: Value, criterion: Value) -> Value:
    if is_model(call, model):
        output = call.run.call(model, call.with_args(Unknown()))
        call.run.call(criterion, call.with_args(output, Unknown()))
    return call.unknown()

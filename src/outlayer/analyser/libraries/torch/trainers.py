"""Packages that are given a model and a loss, and run the training loop themselves."""

from outlayer.analyser.engine import Abstract, Call, Class, External, Unknown, Value
from outlayer.analyser.libraries.core.idioms import has_keyword
from outlayer.analyser.libraries.core.registry import library


@library.function("ignite.engine", "create_supervised_trainer")
def ignite_trainer(call: Call) -> Value:
    if has_keyword(call, "model_transform", "model_fn"):
        return call.unknown()
    return _one_step(call, call.raw(0, "model"), call.raw(2, "loss_fn"))


@library.function("fastai", "Learner")
def fastai_learner(call: Call) -> Value:
    if has_keyword(call, "cbs"):  # a callback may change the predictions
        return call.unknown()
    return _one_step(call, call.raw(1, "model"), call.raw(2, "loss_func"))


@library.function("segmentation_models_pytorch.utils.train", "TrainEpoch ValidEpoch")
def segmentation_epoch(call: Call) -> Value:
    return _one_step(call, call.raw(0, "model"), call.raw(1, "loss"))


@library.function("skorch skorch.classifier", "NeuralNetClassifier")
def skorch_classifier(call: Call) -> Value:
    run, module, criterion = call.run, call.arg(0, "module"), call.arg(None, "criterion")
    if not isinstance(criterion, External) or criterion.name == "torch.nn.NLLLoss":
        return call.unknown()  # skorch takes the logarithm for that one, its default
    made = Call(run, call.site, [], open=True)
    model = run.call(module, made) if isinstance(module, Class) else module
    return _one_step(call, model, run.call(criterion, Call(run, call.site_of(None, "criterion"), [])))


def _one_step(call: Call, model: Value, criterion: Value) -> Value:
    if isinstance(model, Abstract) and model.is_model:
        output = call.run.call(model, call.with_args(Unknown()))
        call.run.call(criterion, call.with_args(output, Unknown()))
    return call.unknown()

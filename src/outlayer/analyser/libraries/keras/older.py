"""TFLearn and TF-Slim, which build a graph from functions."""

import ast

from outlayer.analyser.engine import Call, Unknown, Value, external
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.analyser.libraries.core.losses import CUSTOM_LOSS, apply_loss
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.tensors.functions import apply_function


@library.function("tflearn", "regression")
def regression(call: Call) -> Value:
    """Despite its name, it sets up the training with any loss."""
    run, output = call.run, call.raw(0, "incoming")
    loss = call.arg(3, "loss", default="categorical_crossentropy")
    if isinstance(loss, str):
        if rules_of(run).catalog.find(name := f"tflearn.objectives.{loss}") is None:
            apply_loss(call, "keras", None, output, Unknown(), reason=CUSTOM_LOSS)
            return output
        loss = external(run, name)
    run.call(loss, call.with_args(output, Unknown()))
    return output


@library.function("tf_slim", "fully_connected conv2d convolution2d conv2d_transpose")
def slim_layer(call: Call) -> Value:
    """It ends in a ReLU by default, but an `arg_scope` around it, or around any caller, may set another default."""
    run = call.run
    known = rules_of(run).catalog.find(f"tf_slim.{call.name}")
    assert known
    sites = [call.site, *(frame.call.site for frame in run.frames)]
    may_be_scoped = any("arg_scope" in code.text or not isinstance(node, ast.Call) for code, node in sites)
    default = Unknown() if may_be_scoped or call.open or len(call.args) > 3 else "relu"
    return apply_function(known, Call(run, call.site, call.args, {"activation_fn": default} | call.keywords, call.open))

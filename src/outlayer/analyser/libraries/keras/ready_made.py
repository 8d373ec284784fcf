"""Models whose layers the code does not spell out."""

from outlayer.analyser.engine import Call, Value
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.keras.models import Model
from outlayer.rules.catalog import Known


@library.function("keras.models keras.saving", "load_model model_from_json model_from_yaml")
def loaded(call: Call) -> Value:
    return Model(call, Tensor(reason="the model is loaded from a file"))


@library.role("model", framework="keras")
def ready_made(known: Known, call: Call) -> Value:
    made = Arguments(known, call)
    if known.row.top and not made.flag(known.row.top, default=True):
        return Model(call, Tensor(reason="the model is a base with no head"))
    if call.name == "from_preset" and known.row.units and not made.is_set(known.row.units):
        return Model(call, Tensor(reason="the model's head comes with its preset"))
    model = Model(call, Tensor().through(made, call))
    if known.row.returns == "model-output":  # Hugging Face built its TensorFlow models on Keras 2
        model.variant = "tf_keras"
    return model

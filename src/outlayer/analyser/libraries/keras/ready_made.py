"""Models whose layers the code does not spell out."""

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.values import Unknown, Value
from outlayer.analyser.libraries.core.layers import IMAGENET_CLASSES, units_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor, logits_of
from outlayer.analyser.libraries.keras.base import activate
from outlayer.analyser.libraries.keras.models import Model


@library.function("keras.models keras.saving", "load_model model_from_json model_from_yaml")
def loaded(call: Call) -> Value:
    return Model(call, Tensor(reason="the model is loaded from a file"))


@library.function("keras.applications", "*")
def application(call: Call) -> Value:
    if not call.name[0].isupper() and call.name != "?":
        return Unknown()
    takes_shape_first = "MobileNet" in call.name or "NASNet" in call.name
    if call.arg(None if takes_shape_first else 0, "include_top", default=True) is not True:
        return Model(call, Tensor(reason="the model is a base with no head"))
    units = units_of(call, None, "classes") if "classes" in call.keywords or call.open else (IMAGENET_CLASSES, None)
    activation = call.setting(None, "classifier_activation", default="softmax")
    site = call.site_of(None, "classifier_activation")
    return Model(call, activate(call.run, logits_of(call.site, units, rank=2), activation, site))

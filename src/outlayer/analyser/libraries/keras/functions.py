"""Plain functions and global settings."""

from outlayer.analyser.engine import Call, Value
from outlayer.analyser.libraries.core.analysis import state_of
from outlayer.analyser.libraries.core.idioms import only_looks
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.data.making import filled, new_array, one_hot
from outlayer.analyser.libraries.data.random import uniform_by_shape
from outlayer.analyser.libraries.tensors.functions import new_weight

library.function("keras.ops", "array copy")(new_array)
library.function("tensorflow", "constant")(new_array)
library.function("tensorflow", "zeros ones zeros_like ones_like")(filled)
library.function("tensorflow keras.ops keras.backend", "one_hot")(one_hot)
library.function("tensorflow.random", "uniform")(uniform_by_shape)
library.function("keras.utils", "to_categorical")(one_hot)
library.function("tensorflow keras", "Variable get_variable")(new_weight)
library.function("keras.utils", "plot_model")(only_looks)


@library.function("keras.mixed_precision keras.mixed_precision.experimental", "set_global_policy set_policy")
@library.function("keras.config", "set_dtype_policy")
def set_policy(call: Call) -> Value:
    state_of(call.run).mixed_float16 = call.arg(0, "policy") == "mixed_float16"
    return None

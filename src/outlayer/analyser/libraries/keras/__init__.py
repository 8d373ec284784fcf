"""Keras, and TensorFlow."""

from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.keras import (
    data,
    functions,
    layers,
    losses,
    models,
    older,
    ready_made,
    scikit,
    tuning,
)

library.usual_stars += ["keras", "keras.layers", "keras.losses"]
library.base_by_method["call"] = "keras.Model"
library.option_sources += ("tensorflow.app.flags.FLAGS",)

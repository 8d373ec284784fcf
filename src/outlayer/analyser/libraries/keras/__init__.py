"""Keras, and TensorFlow."""

from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.keras import (
    data,
    functions,
    layers,
    losses,
    metrics,
    models,
    ready_made,
    scikit,
    tuning,
)

__all__ = ["data", "functions", "layers", "losses", "metrics", "models", "ready_made", "scikit", "tuning"]

library.packages |= {"keras", "tensorflow", "tf_keras", "keras_tuner", "kerastuner"}
library.conventions |= {
    "tf": "tensorflow",
    "keras": "keras",
    "layers": "keras.layers",
    "K": "keras.backend",
    "to_categorical": "keras.utils.to_categorical",
}
library.usual_stars += ["keras", "keras.layers", "keras.losses"]
library.base_by_method["call"] = "keras.Model"
library.option_sources += ("tensorflow.app.flags.FLAGS",)

# Each works on what the ones before it give.
library.rewrite(r"^tensorflow\.compat\.v[12]\b", "tensorflow")
library.rewrite(r"^tensorflow\.math\.", "tensorflow.")
library.rewrite(r"^(tensorflow(_core)?(\.python|\.contrib)?\.keras|tf_keras)\b", "keras")
library.rewrite(r"^keras\.(src|_tf_keras\.keras|api(\._v2\.keras)?)\b", "keras")
library.rewrite(r"^keras\.objectives\b", "keras.losses")
library.rewrite(r"^keras\.(models|engine)\.([a-z_]+\.)*(Model|Sequential|Functional)\b", r"keras.\3")
library.rewrite(r"^keras\.((engine|layers)\.([a-z_]+\.)*)?(Input|InputLayer|Layer)$", r"keras.layers.\4")
library.rewrite(r"^keras\.(layers|losses|metrics|ops|utils|applications)\.([a-z_0-9]+\.)+(?=[\w?]+$)", r"keras.\1.")
library.rewrite(r"^keras\.preprocessing\.(image\.)?", "keras.utils.")

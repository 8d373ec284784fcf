"""The profiles in rules.yaml, held against the real frameworks.

tests/live/test_batches.py does so for shapes and dtypes, and test_harm.py for clipping and for ids that have no node.
"""

import pytest
from frameworks import Program, run_programs

from outlayer.rules import load_rules

pytestmark = pytest.mark.slow
RULES = load_rules()

KERAS = """
import warnings, numpy as np
warnings.simplefilter("ignore")
z, ids = np.array([[9, -9, 0], [-9, 9, 0]], "float32"), np.array([0, 1])

def recovers(name, activation, labels, **options):
    if not hasattr(keras.losses, name):  # in Keras 2
        return False
    activation = getattr(tf.nn, activation) if "UNMARKED" in globals() else activation
    loss = getattr(keras.losses, name)(from_logits=True, **options)
    y = tensor(ids if labels == "ids" else np.eye(3, dtype="float32")[ids])
    return bool(np.isclose(float(loss(y, keras.layers.Activation(activation)(tensor(z)))), float(loss(y, tensor(z)))))

def spreads():
    model = keras.Sequential([keras.layers.Identity()])
    model.compile(loss="mse")
    try:
        model.compute_loss(None, tensor(np.ones(2, "float32")), tensor(z))
    except Exception:
        return False
    return True
"""
IMPORTS = {
    2: "import tf_keras as keras, tensorflow as tf\ntensor = tf.constant\n",
    3: "import keras\ntensor = keras.ops.convert_to_tensor\n",
}
IMPORTS |= {f"{key}, tf.nn": f"{text}import tensorflow as tf\nUNMARKED = True\n" for key, text in IMPORTS.items()}
FLAGGED = {
    name: loss for name, loss in RULES.losses.items() if loss.framework == "keras" and loss.flag and "." not in name
}


def recovery(name, options=""):
    activation = "sigmoid" if FLAGGED[name].family == "binary" else "softmax"
    return f"recovers({RULES.class_name(name)!r}, {activation!r}, {FLAGGED[name].labels!r}, {options})"


# The fact of the profile that each trial tests. A trial without one must fail everywhere.
FACTS = {True: "recovers_logits", False: "recovers_other_logits", "never": None}
TRIALS = {
    **{recovery(name): FACTS[loss.recovers_logits] for name, loss in FLAGGED.items()},
    recovery("sparse_categorical_crossentropy", "ignore_class=9"): "recovers_other_logits",
    "spreads()": "stretches_labels",
}


def test_keras_and_its_variants():
    def tried(backend, *versions):
        programs = {version: Program(IMPORTS[version] + KERAS, wanted=tuple(TRIALS)) for version in versions}
        return run_programs(f"keras-{backend}", programs).values()

    keras_2, on_tensorflow, *eager = tried("tensorflow", 2, 3, "2, tf.nn", "3, tf.nn")
    runs = {
        None: ([on_tensorflow, *tried("jax", 3), *tried("torch", 3)], "by-backend"),
        "tf.keras": ([keras_2, on_tensorflow], "by-version"),
        "tf.eager": (eager, "by-version"),
        "tf_keras": ([keras_2], None),
    }
    assert runs.keys() == {None, *RULES.frameworks["keras"].variants}
    for variant, (results, if_mixed) in runs.items():
        for (trial, fact), *outcomes in zip(TRIALS.items(), *results, strict=True):
            found = "always" if all(outcomes) else if_mixed if any(outcomes) else "never"
            assert found == (getattr(RULES.profile("keras", variant), fact) if fact else "never"), (variant, trial)


def test_pytorch():
    profile = RULES.profile("torch")
    claims = [
        f"nn.{profile.ids_loss}().ignore_index == {profile.ignored_id}",
        f"{profile.to_ids}.dtype == torch.{profile.id_dtype} and {profile.to_floats}.dtype == torch.float32",
        f"{profile.functions_module}.softmax(z, {profile.axis_argument}=1).sum().round().item() == 2",
    ]
    for name, loss in RULES.losses.items():
        if loss.function_name and loss.framework == "torch":
            claims.append(f"hasattr({profile.functions_module}, {loss.function_name!r})")
        if twin := loss.twins.get("logits"):
            activated, labels = ("z.sigmoid()", "z.sigmoid()") if loss.family == "binary" else ("z.log_softmax(1)", "y")
            claims.append(f"torch.allclose(nn.{name}()({activated}, {labels}), nn.{twin}()(z, {labels}))")
            claims.append(f"(old := parameters(nn.{name})) == parameters(nn.{twin})[: len(old)]")
    source = """
import inspect, torch
from torch import nn
z, y = torch.randn(2, 3), torch.tensor([0, 2])
parameters = lambda loss: list(inspect.signature(loss).parameters)
"""
    truths = run_programs("torch", {"all": Program(source, wanted=tuple(claims))})["all"]
    assert [claim for claim, holds in zip(claims, truths, strict=True) if not holds] == []

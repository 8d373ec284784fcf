"""`check` on real Keras models: Keras 3 on each backend, and Keras 2."""

import os
import subprocess
import sys
from functools import cache

import pytest
from frameworks import Program, run_programs
from live.cases import LABELS, outcomes

pytestmark = pytest.mark.slow

KERAS_3 = "import keras\nfrom keras import ops\n"
KERAS_2 = "import tf_keras as keras, tensorflow as tf\nops = tf.nn\n"
SETUP = (
    LABELS
    + """
import functools, random, types
L, losses = keras.layers, keras.losses
x, steps = np.ones((8, 4)), np.ones((8, 5, 4))
SPARSE, ROWS, BINARY = "sparse_categorical_crossentropy", "categorical_crossentropy", "binary_crossentropy"
LOGITS = losses.SparseCategoricalCrossentropy(from_logits=True)

def stack(*layers, shape=(4,)):
    return keras.Sequential([keras.Input(shape), *layers])

def dense(units, activation, y, loss, metrics=None, shape=(4,), **options):
    model = stack(L.Dense(units, activation), shape=shape)
    model.compile(loss=loss, metrics=metrics)
    return check(model, y, **options)

class Net(keras.Model):
    def __init__(self, end=lambda z, training: z):
        super().__init__()
        self.head, self.end = L.Dense(3), end
    def call(self, x, training=False):
        return self.end(self.head(x), training)

class OwnStep(keras.Sequential):
    def train_step(self, data):
        raise NotImplementedError

class Squash(L.Layer):
    def call(self, x):
        return ops.sigmoid(x)

class Penalty(L.Layer):
    def __init__(self, scale):
        super().__init__()
        self.scale = scale
    def call(self, x):
        self.add_loss(x[0, 0] * self.scale)
        return x

def diverged():
    model = stack(L.Dense(3))
    model.set_weights([each * np.nan for each in model.get_weights()])
    return model

def compiled(model, loss):
    model.compile(loss=loss)
    return model

def two_heads():
    given = keras.Input((4,))
    outputs = [L.Dense(3, "softmax", name="kind")(given), L.Dense(1, "sigmoid", name="price")(given)]
    return compiled(keras.Model(given, outputs), {"kind": SPARSE, "price": "mse"})
"""
)

# What the backend bears on: finding the head.
HEADS = {
    "dense(3, 'softmax', ids, SPARSE, x=x)": "",
    "dense(3, None, ids, SPARSE)": "missing-activation",
    "dense(3, 'relu', keras.backend.constant(ids) if keras_2 else ops.array(ids), SPARSE, x=x)": "wrong-activation",
    "check(Net(), ids, loss=LOGITS, x=x)": "",
    "check(Net(), ids, loss=SPARSE, x=pd.DataFrame(x))": "missing-activation",
    "check(Net(), ids, loss=SPARSE)": "unresolved",
    "check(Net(lambda z, _: ops.softmax(z)), ids, loss=SPARSE, x=x)": "",
    "check(Net(lambda z, _: ops.softmax(z)), ids, loss=LOGITS, x=x)": "softmax-twice",
    "check(Net(lambda z, _: keras.activations.softmax(z, axis=0)), ids, loss=SPARSE, x=x)": "softmax-batch-axis",
    "check(Net(lambda z, training: z if training else ops.softmax(z)), ids, loss=LOGITS, x=x)": "",
    "check(Net(lambda z, _: z * z / 9), ids, loss=SPARSE, x=x)": "unresolved",
    "check(Net(lambda z, _: {'a': z, 'b': ops.relu(z)}), {'a': ids, 'b': ids}, loss=LOGITS, x=x)": "wrong-activation",
    "check(stack(L.Dense(3), L.Lambda(lambda z: ops.softmax(z))), ids, loss=LOGITS)": "softmax-twice",
    "check(stack(L.Dense(3), Squash()), ids, loss=SPARSE)": "sigmoid-categorical-loss",
    "check(stack(L.Dense(3, 'softmax'), L.Dropout(0.2)), ids, loss=SPARSE, x=x)": "layer-after-activation",
    "check(stack(L.Dense(5), stack(L.Dense(1), shape=(5,))), prices, loss='mse', x=x)": "linear-network",
    "check(stack(L.TimeDistributed(L.Dense(3)), shape=(5, 4)), loss=SPARSE, x=steps)": "missing-activation",
    "check(two_heads(), [ids, flags / 2 + prices / 2000], x=x)": "",
    "check(two_heads(), {'price': prices, 'kind': ids}, x=x)": "unreachable-targets",
    # Computing the loss
    "dense(3, 'softmax', ids, SPARSE, x=x * np.nan)": "broken-loss",
    "dense(3, 'softmax', one_hot, losses.CategoricalFocalCrossentropy(alpha=[0.5, 0.5]))": "broken-loss",
    "dense(3, 'softmax', one_hot, losses.CategoricalFocalCrossentropy(alpha=[0.5, 0.5, 1]))": "",
    "check(diverged(), ids, loss=LOGITS)": "broken-loss",
    "check(stack(Penalty(np.inf), L.Dense(3)), ids, loss=LOGITS, x=x)": "broken-loss",
    "check(stack(Penalty(0.1), L.Dense(3)), ids, loss=LOGITS, x=x)": "",
    "check(two_heads(), [ids, flags], loss=[SPARSE, lambda y, out: (out - y) @ out], x=x)": "broken-loss",
    "check(two_heads(), [ids, flags], loss=[SPARSE, lambda y, out: out / (y * 0)], x=x)": "broken-loss",
    "check(two_heads(), [ids, flags], loss=[SPARSE, lambda y, out: out - y], x=x)": "unresolved",
}
OTHERS = {
    "check(keras.Sequential([L.Dense(2, 'softmax')]), ids, loss=SPARSE)": "node-count",
    "check(keras.Sequential([L.Dense(2, 'softmax')]), one_hot, loss=ROWS)": "node-count",
    "check(stack(L.Dense(1, 'sigmoid', dtype=keras.mixed_precision.Policy('mixed_float16'))), loss=BINARY)": (
        "float16-head"
    ),
    "check(stack(L.Dense(3)), ids)": "unresolved",
    "check(compiled(OwnStep([L.Dense(3)]), SPARSE), ids)": "unresolved",
    "check(stack(L.Dense(3)), ids, loss=lambda y, out: out)": "unresolved",
    "check(stack(L.Dense(3)), ids, loss=functools.partial(losses.get(SPARSE), from_logits=True))": "",
    "check(compiled(stack(L.Dense(3)), SPARSE), ids, loss=LOGITS)": "",
    "dense(3, 'softmax', ids[:, None].astype(float), SPARSE)": "",
    "dense(3, 'softmax', ids + 1, SPARSE)": "label-range",
    "dense(3, 'softmax', ids - 1, losses.SparseCategoricalCrossentropy(ignore_class=-1), classes=3)": "",
    "dense(10, 'softmax', ids, SPARSE)": "spare-nodes",
    "dense(3, 'softmax', one_hot, ROWS)": "",
    "dense(3, 'softmax', one_hot, SPARSE)": "label-encoding",
    "dense(3, 'softmax', pd.Series(ids), ROWS)": "label-encoding",
    "dense(3, 'softmax', names.tolist(), SPARSE)": "label-dtype",
    "dense(1, 'sigmoid', flags.astype(bool), BINARY, ['accuracy'])": "",
    "dense(1, 'sigmoid', 2 * flags - 1, BINARY)": "label-range",
    "dense(1, 'sigmoid', np.append(flags, np.nan), BINARY)": "label-range",
    "dense(3, 'sigmoid', pd.DataFrame(tags), BINARY)": "",
    "dense(3, 'softmax', tags, BINARY)": "softmax-multilabel",
    "dense(3, 'sigmoid', tags, BINARY, ['accuracy'])": "accuracy-on-multilabel",
    "dense(1, None, prices, 'mse', ['mae'])": "",
    "dense(1, None, prices, 'mse', ['accuracy'])": "accuracy-on-regression",
    "dense(1, 'relu', -prices, 'mse')": "unreachable-targets",
    "dense(1, None, ids, 'mse')": "regression-loss-on-classes",
    "dense(1, None, prices, 'hinge')": "wrong-loss-for-task",
    "dense(1, None, tags * prices[:, None], 'mse')": "node-count",
    "dense(1, None, prices[:, None], 'mse', shape=(5, 4))": "label-shape",
    "dense(1, None, np.resize(prices, (60, 5)), 'mse', shape=(None, 4))": "",
    "dense(2, 'softmax', np.resize(ids % 2, (60, 5)), SPARSE, shape=(None, 4))": "",
    "dense(2, 'sigmoid', (ids[:, None] > [0, 1]) * 1, BINARY, task='ordinal')": "",
    "dense(1, 'sigmoid', prices, 'mse', task='bounded')": "unreachable-targets",
    "dense(1, None, prices * 1e30, 'mse')": "broken-loss",
    "dense(3, 'softmax', ids[:, None, None], SPARSE)": "",
    "check(two_heads(), ids)": "y: should be a list or a dict",
    "check(two_heads(), {'kind': ids})": "y: has the keys",
    "check(two_heads(), loss={'knid': SPARSE})": "loss: is for ['knid']",
    "check(stack(L.Dense(3)), loss='binary_cross_entropy')": "loss: Keras has no loss",
    "check(stack(L.Dense(3)), loss='mse', x=x.T)": "x: the model failed on it",
}

STATE = """
class Restless(keras.Model):
    def __init__(self):
        super().__init__()
        self.norm, self.drop, self.head = L.BatchNormalization(), L.Dropout(0.5), L.Dense(3)
        self.fails, self.notes = False, types.SimpleNamespace(calls=0, sums=np.zeros(1))
    def call(self, x, training=False):
        self.notes.calls += 1
        self.notes.sums += 1
        noise = tf.random.normal((4,)) if keras_2 else keras.random.normal((4,))
        out = self.head(self.drop(self.norm(x + noise, training=training), training=training))
        assert not self.fails
        return out

def history(model, checking):
    def look():
        if checking:
            assert check(model, ids, loss=LOGITS, x=x * 3)
            model.fails = True
            outcome(lambda: check(model, ids, loss=LOGITS, x=x))
            model.fails = False
        return model.built, len(model.layers), random.random(), np.random.rand(), repr(vars(model).get("notes"))
    def step():
        out = model(x.astype("float32"), training=True)
        return [np.array(each.detach() if hasattr(each, "detach") else each).tolist() for each in (out, *model.weights)]
    return [look(), step(), look(), step()]

def same(build):
    histories = []
    for checking in (False, True):
        keras.backend.clear_session() if keras_2 else keras.backend.clear_session(free_memory=False)
        keras.utils.set_random_seed(1)
        histories.append(history(build(), checking))
    return histories[0] == histories[1]
"""
IMPORTS = """
import sys, keras, numpy, outlayer
for x in (None, numpy.ones((2, 4))):
    assert outlayer.check(keras.Sequential([keras.layers.Dense(1)]), loss="mse", x=x)
print("tensorflow" in sys.modules)
"""
UNBUILT = "lambda: keras.Sequential([L.BatchNormalization(), L.Dropout(0.5), L.Dense(3)])"
VERSIONS = {"tensorflow": HEADS | OTHERS, "jax": HEADS, "torch": HEADS, "tf_keras": HEADS | OTHERS}


@cache
def results(backend):
    programs = {}
    for version in ("tensorflow", "tf_keras") if backend == "tensorflow" else (backend,):
        keras_2 = version == "tf_keras"
        setup = (KERAS_2 if keras_2 else KERAS_3) + f"keras_2 = {keras_2}\n" + SETUP
        programs[version] = outcomes(setup, VERSIONS[version])
        programs[f"{version} state"] = Program(setup + STATE, wanted=("same(Restless)", f"same({UNBUILT})"))
    return run_programs(f"keras-{backend}", programs)


@pytest.mark.parametrize("version", VERSIONS)
def test_verdicts(version):
    (found,), expected = results(version.replace("tf_keras", "tensorflow"))[version], VERSIONS[version]
    assert {call: text[: len(expected[call])] if ":" in text else text for call, text in found.items()} == expected


@pytest.mark.parametrize("version", VERSIONS)
def test_a_model_is_built_and_runs_as_if_it_had_never_been_checked(version):
    assert results(version.replace("tf_keras", "tensorflow"))[f"{version} state"] == [True, True]


def test_tensorflow_is_not_imported_for_another_backend(tmp_path):
    # Not with `run_programs`, whose seeding imports it.
    settings = {"KERAS_BACKEND": "jax", "KERAS_HOME": str(tmp_path)}
    process = subprocess.run([sys.executable, "-c", IMPORTS], env=os.environ | settings, capture_output=True, text=True)
    assert process.stdout == "False\n", process.stderr

"""Faulty programs that tempt a fix to do harm. Each asserts what it needs, and must still run after any fix.

The word after a title says what is on offer: a `safe` fix, an `unsafe` one, or `none`.
"""

import re

import pytest
from frameworks import Program, run_programs

import outlayer

KERAS = """\
import json
import keras
import numpy as np
from keras import layers

rng = np.random.default_rng(0)
x = rng.normal(size=(48, 4)).astype("float32")
ids, bits = rng.integers(0, 3, 48), (x[:, 0] > 0).astype("float32")
BCE, SCCE = "binary_crossentropy", "sparse_categorical_crossentropy"
ones = keras.initializers.Constant(0.3)
"""
KERAS_PROGRAMS = """
=== a cut-off at one half: safe
model = keras.Sequential([keras.Input((4,)), layers.Dense(1, kernel_initializer="zeros", bias_initializer=ones)])
model.compile("adam", "binary_crossentropy")
model.fit(x, bits, verbose=0)
scores = model.predict(x, verbose=0)
assert (scores > 0.2).all() and not (scores > 0.7).any()
=== a cut-off at zero: safe
model = keras.Sequential([keras.Input((4,)), layers.Dense(1)])
model.compile("adam", "binary_crossentropy")
assert 0 < (model.predict(x, verbose=0) > 0).mean() < 1
=== a sigmoid written out: none
model = keras.Sequential([keras.Input((4,)), layers.Dense(1)])
model.compile("adam", "binary_crossentropy")
assert (1 / (1 + np.exp(-model.predict(x, verbose=0)))).min() < 0.5
=== a sigmoid written out, after a tanh: none
model = keras.Sequential([keras.Input((4,)), layers.Dense(1, activation="tanh")])
model.compile("adam", "binary_crossentropy")
assert (1 / (1 + np.exp(-model.predict(x, verbose=0)))).min() < 0.5
=== a constant passes for the labels: none
from sklearn.metrics import accuracy_score
model = keras.Sequential([keras.Input((4,)), layers.Dense(1, activation="softmax")])
model.compile("adam", "binary_crossentropy")
assert accuracy_score(bits, model.predict(x, verbose=0))
=== a softmax in a second model: safe
model = keras.Sequential([keras.Input((4,)), layers.Dense(3, kernel_initializer=keras.initializers.Identity(9.0))])
model.compile("adam", "sparse_categorical_crossentropy")
served = keras.Sequential([model, layers.Softmax()])
assert (served.predict(x, verbose=0) > 0.9).any()
=== a use inside a format string: unsafe
model = keras.Sequential([keras.Input((4,)), layers.Dense(1, kernel_initializer="zeros", bias_initializer=ones)])
model.compile("adam", "binary_crossentropy")
assert f"{np.abs(model.predict(x, verbose=0) - 0.45).max():.0f}" == "0"
=== the loss is logged: safe
model = keras.Sequential([keras.Input((4,)), layers.Dense(3)])
model.compile("adam", "sparse_categorical_crossentropy")
assert model.loss.startswith("sparse")
=== the loss's name is in a file name: safe
name = "sparse_categorical_crossentropy"
model = keras.Sequential([keras.Input((4,)), layers.Dense(3)])
model.compile("adam", name)
assert "run-" + name
=== the loss object scores a baseline: safe
loss = keras.losses.BinaryCrossentropy()
model = keras.Sequential([keras.Input((4,)), layers.Dense(1)])
model.compile("adam", loss)
assert float(loss(bits, bits)) < 0.01
=== the loss object is handed to a helper: none
loss = keras.losses.BinaryCrossentropy(from_logits=True)
model = keras.Sequential([keras.Input((4,)), layers.Dense(1, activation="sigmoid")])
model.compile("adam", loss)
assert list(map(loss, [np.zeros((1, 1))], [np.zeros((1, 1))]))[0] > 0.6
assert np.log(model.predict(x, verbose=0)).max() <= 0
=== a metric object is also used by hand: none
auc = keras.metrics.Precision()
model = keras.Sequential([keras.Input((4,)), layers.Dense(1)])
model.compile("adam", keras.losses.BinaryCrossentropy(from_logits=True), metrics=[auc])
assert float(auc(np.array([0, 1]), np.array([0.2, 0.9]))) == 1
=== a metric's key is put together: safe
model = keras.Sequential([keras.Input((4,)), layers.Dense(3, activation="softmax")])
model.compile("adam", SCCE, metrics=["categorical_accuracy"])
assert model.fit(x, ids, verbose=0).history["categorical" + "_accuracy"]
=== a metric is monitored: safe
model = keras.Sequential([keras.Input((4,)), layers.Dense(1)])
model.compile("adam", keras.losses.BinaryCrossentropy(from_logits=True), metrics=["accuracy"])
saver = keras.callbacks.ModelCheckpoint("{accuracy:.2f}.weights.h5", save_weights_only=True)
model.fit(x, bits, verbose=0, callbacks=[saver])
=== precision on the logits of a softmax: none
model = keras.Sequential([keras.Input((3,)), layers.Dense(3, kernel_initializer="identity")])
model.compile("adam", keras.losses.CategoricalCrossentropy(from_logits=True), metrics=[keras.metrics.Precision()])
rows = np.eye(3)[ids]
assert model.evaluate(rows * 5 + 0.1, rows, verbose=0)[1] > 0.99
=== a metric of the user's own: unsafe
def spread(truth, predicted):
    return keras.ops.max(keras.ops.abs(predicted - 0.45))
model = keras.Sequential([keras.Input((4,)), layers.Dense(1, kernel_initializer="zeros", bias_initializer=ones)])
model.compile("adam", "binary_crossentropy", metrics=[spread])
assert model.evaluate(x, bits, verbose=0)[1] < 0.2
=== a callback predicts: unsafe
class Watch(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs=None):
        assert 0.2 < self.model.predict(x, verbose=0).mean() < 0.7
model = keras.Sequential([keras.Input((4,)), layers.Dense(1, kernel_initializer="zeros", bias_initializer=ones)])
model.compile("adam", "binary_crossentropy")
model.fit(x, bits, verbose=0, callbacks=[Watch()])
=== a builder also makes a regression: safe
def build(size):
    return keras.Sequential([keras.Input((4,)), layers.Dense(size)])
model = build(3)
model.compile("adam", "sparse_categorical_crossentropy")
other = build(1)
other.compile("adam", "mse")
assert other.predict(x, verbose=0).min() < 0
=== a builder also makes a saved model: none
def build(size):
    return keras.Sequential([keras.Input((4,)), layers.Dense(size, activation="softmax")])
build(1).compile("adam", BCE)
build(5).save("five.keras")
assert np.allclose(keras.saving.load_model("five.keras").predict(x, verbose=0).sum(1), 1)
=== the hidden layers come from the same loop: none
model = keras.Sequential([keras.Input((4,))])
for size in np.array([8, 8, 1]):
    model.add(layers.Dense(int(size), activation="relu"))
model.compile("adam", BCE)
assert model.layers[0].get_config()["activation"] == "relu"
=== the classes are split off by a reshape: safe
model = keras.Sequential([keras.Input((4,)), layers.Dense(6), layers.Reshape((2, 3))])
model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
assert model.layers[0].get_config()["activation"] == "linear"
=== dummies of two columns are multi-hot: none
import pandas as pd
table = pd.DataFrame({"colour": list("rgb") * 16, "size": list("sl") * 24})
rows = pd.get_dummies(table).to_numpy("float32")
model = keras.Sequential([keras.Input((4,)), layers.Dense(5, activation="softmax")])
model.compile("adam", "binary_crossentropy")
model.fit(x, rows, verbose=0)
assert "binary" in model.get_compile_config()["loss"]
=== keras is imported in one branch only: safe
from keras.layers import Dense
from keras.models import Sequential
del keras
if len(x) > 100:
    import keras
model = Sequential([Dense(3)])
model.compile("adam", "sparse_categorical_crossentropy")
model.evaluate(x, ids, verbose=0)
=== an argmax needs its second node: none
model = keras.Sequential([keras.Input((4,)), layers.Dense(2, activation="sigmoid", kernel_initializer="identity")])
model.compile("adam", BCE)
labels = np.random.randint(0, 2, 48)
if len(x) > len(ids):
    model.fit(x, labels)
assert model.predict(x, verbose=0).argmax(1).max() == 1
"""
TORCH = """\
import torch
import torch.nn.functional as F
from torch import nn

x, ids, bits = torch.randn(48, 4), torch.randint(0, 3, (48,)), torch.rand(48, 1).round()
classifier = nn.Sequential(nn.Linear(4, 3), nn.Softmax(dim=1))
detector = nn.Sequential(nn.Linear(4, 1), nn.Sigmoid())
"""
TORCH_PROGRAMS = """
=== only an argmax: safe
F.cross_entropy(classifier(x), ids).backward()
assert classifier(x).argmax(1).max() <= 2
=== a sample is drawn: safe
F.cross_entropy(classifier(x), ids).backward()
assert torch.multinomial(classifier(x), 1).shape == (48, 1)
=== the confidence is cut: safe
F.cross_entropy(classifier(x), ids).backward()
confidence, _ = classifier(x).max(1)
assert (confidence > 0.33).all()
=== an entropy bonus: safe
out = classifier(x)
assert (F.cross_entropy(out, ids) + (out * out.log()).sum(1).mean()).isfinite()
=== rounding: safe
F.binary_cross_entropy_with_logits(detector(x * 9), bits).backward()
assert set(detector(x * 9).round().flatten().tolist()) <= {0, 1}
=== a squared error beside it: safe
out = detector(x * 50)
F.binary_cross_entropy_with_logits(out, bits)
assert F.mse_loss(out, bits) <= 1
=== predictions are gathered in a list: safe
F.binary_cross_entropy_with_logits(detector(x), bits).backward()
kept = []
for batch in x.split(8):
    kept.extend(detector(batch * 9).detach().numpy())
assert min(kept) >= 0
=== predictions go into a table: safe
import pandas as pd
F.binary_cross_entropy_with_logits(detector(x), bits).backward()
table = pd.DataFrame()
table["p"] = detector(x * 9).detach().flatten()
assert table["p"].between(0, 1).all()
=== a use in an exception handler: safe
F.cross_entropy(classifier(x), ids).backward()
try:
    open("absent")
except OSError:
    assert classifier(x).min() >= 0
=== a use that is only printed from a helper: safe
def least():
    lowest = classifier(x * 9).min()
    assert lowest >= 0
    return lowest
F.cross_entropy(classifier(x), ids).backward()
print(least())
=== a teacher's probabilities: safe
F.cross_entropy(classifier(x), ids).backward()
student = nn.Linear(4, 3)
assert F.kl_div(student(x).log_softmax(1), classifier(x * 9).detach(), reduction="batchmean").isfinite()
=== the output feeds a second network: safe
F.binary_cross_entropy_with_logits(detector(x), bits).backward()
judge = nn.Linear(1, 1)
judge.register_forward_pre_hook(lambda _, given: torch.testing.assert_close(given[0], given[0].abs()))
judge(detector(x * 9))
=== each block ends in a softmax: none
blocks = nn.Sequential(*[nn.Sequential(nn.Linear(4, 4), nn.Softmax(dim=1)) for _ in x[:3]])
F.cross_entropy(blocks(x), ids).backward()
assert len(blocks[0]) == 2
=== one softmax layer serves attention and the head: safe
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.attend, self.out = nn.Linear(4, 4), nn.Linear(4, 3)
        self.softmax = nn.Softmax(dim=1)
    def forward(self, x):
        weights = self.softmax(self.attend(x))
        assert weights.min() >= 0
        return self.softmax(self.out(x * weights))
F.cross_entropy(Net()(x), ids).backward()
=== log-probabilities are exponentiated: safe
model = nn.Linear(4, 3)
F.nll_loss(model(x), ids)
assert model(x * 0).exp().max() < 2
=== a softmax at prediction: safe
model = nn.Linear(4, 3)
F.nll_loss(model(x), ids)
assert (model(x).softmax(1) > 0).all()
=== the classes are moved before the softmax: none
model = nn.Linear(4, 3)
scores = torch.sigmoid(model(x.view(8, 6, 4)).permute(0, 2, 1))
F.nll_loss(scores, ids.view(8, 6))
assert scores.min() >= 0 or torch.allclose(scores.exp().sum(1), torch.ones(8, 6))
=== the classes are split off by a view: none
model = nn.Linear(4, 6)
scores = F.relu(model(x)).view(-1, 3)
F.nll_loss(scores, ids.repeat(2))
assert scores.min() >= 0 or torch.allclose(scores.exp().sum(1), torch.ones(96))
=== a rate is read as it is: none
model = nn.Sequential(nn.Linear(4, 1), nn.Softplus())
nn.PoissonNLLLoss()(model(x), bits)
assert torch.poisson(model(x * 9)).min() >= 0
=== the weights are saved: unsafe
model = nn.Linear(4, 3)
net = nn.Sequential(model)
F.nll_loss(net(x), ids)
torch.save(net.state_dict(), "net.pt")
=== the training loop keeps its own score: safe
for batch, wanted in zip(x.split(8), bits.split(8)):
    out = detector(batch * 9)
    F.binary_cross_entropy_with_logits(out, wanted).backward()
    assert out.data.min() >= 0 and ((out > 0.5) == (detector[0](batch * 9) > 0)).all()
=== one use wants logits and another probabilities: safe
F.binary_cross_entropy_with_logits(detector(x), bits).backward()
out = detector(x * 9)
assert out.min() >= 0 and torch.sigmoid(out).max() <= 1
=== an array is read both ways: none
from scipy.special import expit
F.binary_cross_entropy_with_logits(detector(x), bits).backward()
out = detector(x * 9).detach().numpy()
assert out.min() >= 0 and expit(out).max() <= 1
=== a helper also scores a sound model: none
def lowest(model):
    return model(x * 9).min()
F.cross_entropy(classifier(x), ids).backward()
assert lowest(classifier) >= 0 and lowest(nn.Sequential(nn.Linear(4, 3), nn.Tanh())) < 0
=== a helper also scores plain numbers: safe
def lowest(scores):
    return scores.min()
F.cross_entropy(classifier(x), ids).backward()
assert lowest(classifier(x * 9)) >= 0 and lowest(x) < 0
=== two batches are joined: safe
F.binary_cross_entropy_with_logits(detector(x), bits).backward()
assert torch.cat([detector(x * 9), detector(-x * 9)]).min() >= 0
=== two batches are joined, and squashed again: safe
F.binary_cross_entropy_with_logits(detector(x), bits).backward()
first, second = torch.cat([detector(x * 9), detector(x * 9)]).sigmoid().chunk(2)
assert (first == second).all()
=== two batches are joined as arrays: safe
import numpy as np
F.binary_cross_entropy_with_logits(detector(x), bits).backward()
first, second = detector(x * 9), detector(x * 9)
assert np.concatenate([first.data.numpy(), second.data.numpy()]).min() >= 0
=== either of two branches predicts: safe
F.binary_cross_entropy_with_logits(detector(x), bits).backward()
if x.sum() > 0:
    out = detector(x * 9)
else:
    out = detector(-x * 9)
assert out.min() >= 0
=== the output is changed in place: none
F.cross_entropy(classifier(x), ids).backward()
out = classifier(x * 9).detach()
out.log_()
assert (out.exp().sum(1) > 0.99).all() and (out.exp().sum(1) < 1.01).all()
=== the output is sliced in place: none
out = detector(x * 9)
F.binary_cross_entropy_with_logits(out, bits).backward()
out[out < 0.5] = 0
assert out.min() == 0
=== examples are ranked by one class: safe
F.cross_entropy(classifier(x), ids).backward()
assert classifier(x * 9)[:, 1].argmax() == classifier[0](x * 9).softmax(1)[:, 1].argmax()
=== zeros are masked out of an entropy: safe
F.cross_entropy(classifier(x), ids).backward()
assert (classifier(x * 9) > 0).all()
=== one example has its batch axis squeezed: safe
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.out = nn.Linear(4, 3)
    def forward(self, x):
        return F.softmax(self.out(x), dim=1).squeeze(0)
net = Net()
F.cross_entropy(net(x), ids).backward()
assert abs(net(x[:1]).sum() - 1) < 1e-5
=== the softmax is averaged inside the model: none
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.out = nn.Conv1d(4, 3, 1)
    def forward(self, x):
        return F.softmax(self.out(x), dim=1).mean(2)
net = Net()
F.cross_entropy(net(x.view(8, 4, 6)), ids[:8]).backward()
assert net(x.view(8, 4, 6) * 9).min() >= 0
=== a second loss wants the probabilities: safe
out = detector(x * 9)
(F.binary_cross_entropy_with_logits(out, bits) + F.binary_cross_entropy(out, bits)).backward()
=== a hand-written overlap beside the loss: safe
out = detector(x * 9)
overlap = 2 * (out * bits).sum() / (out.sum() + bits.sum())
(F.binary_cross_entropy_with_logits(out, bits) + 1 - overlap).backward()
assert 0.2 < overlap < 0.8
=== the loss takes only some of the nodes: none
model = nn.Linear(4, 6)
scores, sizes = model(x).chunk(2, dim=1)
F.nll_loss(scores, ids)
assert (sizes * 2 + 1).max() > 1
=== the loss takes a slice: none
model = nn.Linear(4, 6)
F.nll_loss(model(x)[:, :3], ids)
assert (model(x)[:, 3:] + 1).max() > 1
=== a hand-written loss reads the output twice: none
out = classifier(x)
loss = (torch.logsumexp(out, 1) - out.gather(1, ids[:, None])[:, 0]).mean()
loss.backward()
assert torch.isclose(loss, F.nll_loss(out.log_softmax(1), ids))
=== a hand-written loss applies the softmax again: unsafe
(-(F.one_hot(ids, 3) * F.log_softmax(classifier(x), dim=1)).sum(1).mean()).backward()
assert torch.multinomial(classifier(x * 9), 1).shape == (48, 1)
=== the training code applies the second sigmoid: unsafe
F.binary_cross_entropy(torch.sigmoid(detector(x)), bits).backward()
assert ((detector(x * 9) > 0.5) == (detector[0](x * 9) > 0)).all()
=== the training code and the prediction each have their softmax: safe
model = nn.Linear(4, 3)
F.cross_entropy(model(x).softmax(1), ids).backward()
assert model(x * 9).softmax(1).min() >= 0
=== a likelihood lacks its logarithm: safe
F.nll_loss(classifier(x), ids).backward()
assert torch.multinomial(classifier(x * 9), 1).shape == (48, 1)
=== a library's loss applies the sigmoid: safe
from torchvision.ops import sigmoid_focal_loss
sigmoid_focal_loss(detector(x), bits).mean().backward()
assert detector(x * 9).min() >= 0
=== an option of a library's loss applies the sigmoid: unsafe
from segmentation_models_pytorch.losses import DiceLoss
net = nn.Sequential(nn.Conv1d(4, 1, 1), nn.Sigmoid())
DiceLoss("binary")(net(x.view(8, 4, 6)), bits.view(8, 1, 6)).backward()
assert net(x.view(8, 4, 6) * 9).min() >= 0
=== a Hugging Face model's logits go to the wrong loss: safe
from transformers import BertConfig, BertForSequenceClassification
sizes = BertConfig(vocab_size=3, hidden_size=4, num_hidden_layers=0, num_attention_heads=1, num_labels=3)
bert = BertForSequenceClassification(sizes)
F.nll_loss(bert(ids[:, None]).logits, ids).backward()
outputs = bert(ids[:, None])
assert outputs.logits.exp().max() < 2
=== a Hugging Face model's logits are sampled: safe
from transformers import BertConfig, BertForSequenceClassification
sizes = BertConfig(vocab_size=3, hidden_size=4, num_hidden_layers=0, num_attention_heads=1, num_labels=3)
bert = BertForSequenceClassification(sizes)
outputs = bert(ids[:, None], labels=ids)
outputs.loss.backward()
if x.sum() > 1000:
    torch.multinomial(outputs.logits, 1)
"""
FLAX = """\
import flax.linen as nn
import jax
import numpy as np
import optax

class Net(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.softmax(nn.Dense(3)(x))

key = jax.random.key(0)
x, ids = jax.random.normal(key, (6, 4)), jax.random.randint(key, (6,), 0, 3)
model = Net()
params = model.init(key, x)
"""
FLAX_PROGRAMS = """
=== the output is handed back with the gradient: safe
def loss_of(params):
    out = model.apply(params, x * 9)
    return optax.softmax_cross_entropy_with_integer_labels(out, ids).mean(), out
(_, out), _ = jax.value_and_grad(loss_of, has_aux=True)(params)
assert np.allclose(np.asarray(out).sum(1), 1)
=== a compiled function predicts: safe
optax.softmax_cross_entropy_with_integer_labels(model.apply(params, x), ids).mean()
predict = jax.jit(model.apply)
assert np.allclose(predict(params, x * 9).sum(1), 1)
=== a mapped function predicts: safe
optax.softmax_cross_entropy_with_integer_labels(model.apply(params, x), ids).mean()
scores = jax.vmap(lambda row: model.apply(params, row))(x * 9)
assert np.allclose(scores.sum(1), 1)
"""
TENSORFLOW = """\
import numpy as np
import tensorflow as tf

x, ids = np.random.default_rng(0).normal(size=(48, 4)).astype("float32"), np.arange(48) % 3
inputs = tf.keras.Input((4,))
outputs = tf.keras.layers.Dense(3, activation="softmax")(inputs)
model = tf.keras.Model(inputs, outputs)
"""
TENSORFLOW_PROGRAMS = """
=== a tape's loss applies the softmax: safe
with tf.GradientTape():
    tf.nn.sparse_softmax_cross_entropy_with_logits(labels=ids, logits=model(x))
assert model.predict(x * 9, verbose=0).astype("float64").min() >= 0 and tf.reduce_min(model(x * 9)) >= 0
=== a second model is built on the symbolic output: none
tf.nn.sparse_softmax_cross_entropy_with_logits(labels=ids, logits=model(x))
judge = tf.keras.Model(inputs, tf.keras.layers.Dense(1, kernel_initializer="ones")(model(inputs)))
assert np.allclose(judge.predict(x, verbose=0), 1)
=== a second softmax is turned into an array: unsafe
model.compile("adam", "sparse_categorical_crossentropy")
assert tf.nn.softmax(model.predict(x, verbose=0)).numpy().max() <= 1
=== a second softmax is turned into an array later: none
model.compile("adam", "sparse_categorical_crossentropy")
scores = tf.nn.softmax(model.predict(x, verbose=0))
assert scores.numpy().max() <= 1
"""


def _programs(runtime, prelude, text):
    parts = re.split(r"^=== (.*): (safe|unsafe|none)\n", text, flags=re.MULTILINE)[1:]
    return {title: (runtime, offer, prelude + body) for title, offer, body in zip(*[iter(parts)] * 3, strict=True)}


PROGRAMS = _programs("keras-jax", KERAS, KERAS_PROGRAMS) | _programs("keras-jax", FLAX, FLAX_PROGRAMS)
PROGRAMS |= _programs("keras-tensorflow", TENSORFLOW, TENSORFLOW_PROGRAMS) | _programs("torch", TORCH, TORCH_PROGRAMS)


def fixed(source, **options):
    report = outlayer.lint("a.py", unsaved={"a.py": source}, fix=True, **options)
    return report.rewrites[0].after.decode() if report.rewrites else source


@pytest.mark.parametrize("title", PROGRAMS)
def test_what_is_on_offer(title, write):
    _, offer, source = PROGRAMS[title]
    assert outlayer.lint("a.py", unsaved={"a.py": source}).findings
    changes = fixed(source) != source, fixed(source, unsafe_fixes=True) != source
    assert changes == {"safe": (True, True), "unsafe": (False, True), "none": (False, False)}[offer]


@pytest.mark.slow
@pytest.mark.parametrize("runtime", ["keras-jax", "keras-tensorflow", "torch"])
def test_every_program_survives(runtime, write):
    versions = {
        version: f"{title}, {stage}"
        for title, (own, _, source) in PROGRAMS.items()
        for stage, version in [("unsafe", fixed(source, unsafe_fixes=True)), ("safe", fixed(source)), ("as is", source)]
        if own == runtime
    }
    assert len(run_programs(runtime, {name: Program(source) for source, name in versions.items()})) == len(versions)


@pytest.mark.parametrize(
    ("use", "is_safe"),
    [
        ("detector[0].weight", True),
        ("detector[-2].weight", False),
        ("detector[:-1]", False),
        ("detector[1].register_forward_hook(print)", False),
        ("list(detector.children())[:-1]", False),
    ],
)
def test_a_dropped_layer_leaves_its_place_filled_if_the_program_counts_on_that(use, is_safe, write):
    source = f"{TORCH}F.binary_cross_entropy_with_logits(detector(x), bits)\npart = {use}\n"
    (finding,) = outlayer.lint("a.py", unsaved={"a.py": source}).findings
    assert finding.fix.safe == is_safe
    assert ("nn.Identity()" in fixed(source, unsafe_fixes=True)) != is_safe


def test_an_unsafe_fix_names_the_uses_to_check(write):
    (finding,) = outlayer.lint("a.py", unsaved={"a.py": PROGRAMS["the weights are saved"][2]}).findings
    assert finding.fix.message.endswith("then check how the output is used, at a.py:11")


@pytest.mark.parametrize(("use", "is_fixed"), [("> 0.5", False), ("> 0", True)])
def test_a_script_that_only_predicts_counts(write, run, use, is_fixed):
    write("net.py", "from torch import nn\ndef build():\n    return nn.Sequential(nn.Linear(4, 1))\n")
    train = write("train.py", "from torch import nn\nfrom net import build\nnn.BCELoss()(build()(x), y)\n")
    write("serve.py", f"from net import build\nprint(build()(x) {use})\n")
    run("lint", "train.py", "--fix", "--unsafe-fixes")
    assert ("WithLogits" in train.read_text()) == is_fixed

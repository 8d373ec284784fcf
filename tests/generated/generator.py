"""Small programs that train a head and score it, right or wrong. Each is given `x` and `truth`, and leaves `score`."""

import random
from typing import NamedTuple

from generated.spelling import IMPORTS, NODES, Draft

STEPS = 25  # of training
# For each activation, the losses: what each takes, the labels that it wants, and how it is written.
TORCH_LOSSES = {
    "sigmoid": [
        ("logits", "floats", "nn.BCEWithLogitsLoss()"),
        ("logits", "floats", "F.binary_cross_entropy_with_logits"),
        ("logits", "floats", "nn.MultiLabelSoftMarginLoss()"),
        ("probabilities", "floats", "nn.BCELoss()"),
        ("probabilities", "floats", "F.binary_cross_entropy"),
        ("probabilities", "floats", "-(y * torch.log(@ + 1e-7) + (1 - y) * torch.log(1 - @ + 1e-7)).mean()"),
        ("logits", "floats", "-(y * F.logsigmoid(@) + (1 - y) * F.logsigmoid(-@)).mean()"),
        ("logits", "floats", "(F.softplus(@) - y * @).mean()"),
        ("logits", "floats", "F.binary_cross_entropy(torch.sigmoid(@), y)"),
        ("probabilities", "floats", "1 - 2 * (@ * y).sum() / (@.sum() + y.sum())"),
    ],
    "softmax": [
        ("logits", "ids", "nn.CrossEntropyLoss()"),
        ("logits", "ids", "F.cross_entropy"),
        ("logits", "rows", "nn.CrossEntropyLoss()"),
        ("log-probabilities", "ids", "nn.NLLLoss()"),
        ("log-probabilities", "ids", "F.nll_loss"),
        ("log-probabilities", "rows", 'F.kl_div(@, y, reduction="batchmean")'),
        ("logits", "ids", "F.nll_loss(F.log_softmax(@, dim=1), y)"),
        ("probabilities", "ids", "F.nll_loss(torch.log(@), y)"),
        ("logits", "rows", "-(y * F.log_softmax(@, dim=1)).sum(1).mean()"),
        ("probabilities", "rows", "-torch.mean(torch.sum(y * torch.log(@.clamp(min=1e-7)), dim=1))"),
        ("logits", "ids", "(torch.logsumexp(@, 1) - @.gather(1, y[:, None])[:, 0]).mean()"),
    ],
    None: [
        ("values", "floats", "nn.MSELoss()"),
        ("values", "floats", "F.mse_loss"),
        ("values", "floats", "((@ - y) ** 2).mean()"),
    ],
}
KERAS_LOSSES = {
    "sigmoid": [
        ("probabilities", "floats", '"binary_crossentropy"'),
        ("probabilities", "floats", "keras.losses.BinaryCrossentropy()"),
        ("probabilities", "floats", "keras.losses.binary_crossentropy"),
        ("logits", "floats", "keras.losses.BinaryCrossentropy(from_logits=True)"),
        ("logits", "floats", "keras.losses.BinaryCrossentropy(True)"),
        ("probabilities", "floats", "-ops.mean(y * ops.log(@ + 1e-7) + (1 - y) * ops.log(1 - @ + 1e-7))"),
        ("logits", "floats", "ops.binary_crossentropy(y, @, from_logits=True)"),
    ],
    "softmax": [
        ("probabilities", "ids", '"sparse_categorical_crossentropy"'),
        ("probabilities", "rows", '"categorical_crossentropy"'),
        ("probabilities", "rows", "keras.losses.CategoricalCrossentropy()"),
        ("logits", "ids", "keras.losses.SparseCategoricalCrossentropy(from_logits=True)"),
        ("logits", "rows", "keras.losses.CategoricalCrossentropy(from_logits=True)"),
        ("probabilities", "rows", "-ops.mean(ops.sum(y * ops.log(@ + 1e-7), axis=-1))"),
        ("logits", "rows", "-ops.mean(ops.sum(y * ops.log_softmax(@), axis=-1))"),
    ],
    None: [
        ("values", "floats", '"mse"'),
        ("values", "floats", "keras.losses.MeanSquaredError()"),
        ("values", "floats", "ops.mean(ops.square(y - @))"),
    ],
}
FLAX_LOSSES = {
    "sigmoid": [
        ("logits", "floats", "optax.sigmoid_binary_cross_entropy(@, y).mean()"),
        ("logits", "floats", "jnp.mean(optax.losses.sigmoid_binary_cross_entropy(logits=@, labels=y))"),
        ("logits", "floats", "-jnp.mean(y * jax.nn.log_sigmoid(@) + (1 - y) * jax.nn.log_sigmoid(-@))"),
        ("probabilities", "floats", "-jnp.mean(y * jnp.log(@ + 1e-7) + (1 - y) * jnp.log(1 - @ + 1e-7))"),
    ],
    "softmax": [
        ("logits", "ids", "optax.softmax_cross_entropy_with_integer_labels(@, y).mean()"),
        ("logits", "rows", "jnp.mean(optax.softmax_cross_entropy(logits=@, labels=y))"),
        ("log-probabilities", "rows", "optax.kl_divergence(@, y).mean()"),
        ("logits", "rows", "-jnp.mean(jnp.sum(y * jax.nn.log_softmax(@), axis=-1))"),
        ("log-probabilities", "rows", "-jnp.mean(jnp.sum(y * @, axis=-1))"),
        ("probabilities", "rows", "-(y * jnp.log(@)).sum(-1).mean()"),
    ],
    None: [("values", "floats", "optax.squared_error(@, y).mean()"), ("values", "floats", "jnp.mean((@ - y) ** 2)")],
}
TORCH_LAYERS = {
    "sigmoid": "nn.Sigmoid()",
    "softmax": "nn.Softmax(dim=1)",
    "log_softmax": "nn.LogSoftmax(dim=1)",
    "batch softmax": "nn.Softmax(dim=0)",
    "relu": "nn.ReLU()",
    "tanh": "nn.Tanh()",
}


class Generated(NamedTuple):
    framework: str
    seed: int
    task: str
    metric: str
    source: str


def generate(framework, seed):
    generator = random.Random(f"{framework} {seed}")
    draft = Draft(generator, generator.choice([*NODES, "binary", "binary", "classes", "classes"]))
    draft.write(IMPORTS)
    WRITERS[framework](draft)
    return Generated(framework, seed, draft.task, draft.metric, "\n".join(draft.lines) + "\n")


def _training(draft, losses):
    """The head's activation, the form of the labels, and the loss."""
    takes, labels, loss = draft.one_of(*losses[draft.activation])
    if labels != "floats" and draft.chance(0.05):
        labels = draft.one_of("ids", "rows")
    return draft.head_for(takes), labels, loss


def _torch(draft):
    head, labels, loss = _training(draft, TORCH_LOSSES)
    draft.write("import torch\nimport torch.nn.functional as F\nfrom torch import nn")
    _torch_model(draft, head)
    y = {
        "floats": f"torch.tensor(truth).float().reshape(-1, {draft.nodes})",
        "ids": "torch.tensor(truth)",
        "rows": f"F.one_hot(torch.tensor(truth), {draft.nodes}).float()",
    }
    draft.write(f"x, y = torch.tensor(x), {y[labels]}\noptimizer = torch.optim.Adam(model.parameters(), 0.1)")
    if "@" not in loss and draft.chance(0.6):
        draft.write(f"criterion = {loss}")
        loss = "criterion"
    elif "@" in loss and draft.chance(0.5):
        draft.write(f"def criterion(given, y):\n    return {loss.replace('@', 'given')}")
        loss = "criterion"
    loss = loss if "@" in loss else f"{loss}(@, y)"
    draft.write(f"for _ in range({STEPS}):")
    keeps_output = loss.count("@") > 1 or draft.chance(0.7)
    draft.write("out = model(x)" if keeps_output else "model.train()", 1)
    draft.write(f"loss = {loss.replace('@', 'out' if keeps_output else 'model(x)')}", 1)
    draft.write("optimizer.zero_grad()\nloss.backward()\noptimizer.step()", 1)
    if keeps_output and draft.chance(0.3):
        draft.predict("torch", "", head, output="out")
    else:
        draft.write("model.eval()\nwith torch.no_grad():")
        draft.predict("torch", "model(@)", head, indent=1)


def _torch_model(draft, head):
    last, style = f"nn.Linear(8, {draft.nodes})", draft.one_of("sequential", "builder", "function", "function", "layer")
    layers = ", ".join(filter(None, ["nn.Linear(4, 8)", "nn.ReLU()", last, TORCH_LAYERS.get(head)]))
    if style == "sequential":
        draft.write(f"model = nn.Sequential({layers})")
    elif style == "builder":
        layers = layers.replace(last, "nn.Linear(8, nodes)")
        draft.write(f"def build(nodes):\n    return nn.Sequential({layers})\nmodel = build({draft.nodes})")
    else:
        draft.write("class Net(nn.Module):\n    def __init__(self):")
        draft.write(f"super().__init__()\nself.hidden = nn.Linear(4, 8)\nself.out = {last}", 2)
        if head and style == "layer":
            draft.write(f"self.activation = {TORCH_LAYERS[head]}", 2)
        draft.write("def forward(self, x):\n    x = self.out(F.relu(self.hidden(x)))", 1)
        result = "self.activation(x)" if head and style == "layer" else draft.spell("torch", head, "x")
        draft.write(f"x = {result}\nreturn x" if head and draft.chance(0.5) else f"return {result}", 2)
        draft.write("model = Net()")


def _keras(draft):
    head, labels, loss = _training(draft, KERAS_LOSSES)
    draft.write("import keras\nfrom keras import layers, ops")
    last = draft.one_of(
        [f'layers.Dense({draft.nodes}, activation="{head}")'],
        [f'layers.Dense({draft.nodes}, "{head}")'],
        [f"layers.Dense(units={draft.nodes}, activation=keras.activations.{head})"],
        [f"layers.Dense({draft.nodes})", f'layers.Activation("{head}")'],
    )
    if head in (None, "batch softmax"):
        last = [f"layers.Dense({draft.nodes})", *(["layers.Softmax(axis=0)"] if head else [])]
    _keras_model(draft, ['layers.Dense(8, activation="relu")', *last])
    y = {
        "floats": f'truth.reshape(-1, {draft.nodes}).astype("float32")',
        "ids": "truth",
        "rows": f"keras.utils.to_categorical(truth, {draft.nodes})",
    }
    if "@" in loss:
        draft.write(f"def own_loss(y, predicted):\n    return {loss.replace('@', 'predicted')}")
        loss = "own_loss"
    draft.write(
        f"y = {y[labels]}\nmodel.compile({draft.one_of('', 'optimizer=')}keras.optimizers.Adam(0.1), loss={loss})"
    )
    draft.write(f"model.fit(x, y, batch_size=len(x), epochs={STEPS}, shuffle=False, verbose=0)")
    draft.predict(
        "numpy", draft.one_of("model.predict(@, batch_size=500, verbose=0)", "model.predict_on_batch(@)"), head
    )


def _keras_model(draft, layers):
    style = draft.one_of("list", "add", "functional", "builder")
    if style == "add":
        draft.write("model = keras.Sequential()\nmodel.add(keras.Input((4,)))")
        draft.write("\n".join(f"model.add({layer})" for layer in layers))
    elif style == "functional":
        draft.write("inputs = h = keras.Input(shape=(4,))")
        draft.write("\n".join(f"h = {layer}(h)" for layer in layers) + "\nmodel = keras.Model(inputs, h)")
    else:
        model = f"keras.Sequential([keras.Input((4,)), {', '.join(layers)}])"
        draft.write(f"model = {model}" if style == "list" else f"def build():\n    return {model}\nmodel = build()")


def _flax(draft):
    head, labels, loss = _training(draft, FLAX_LOSSES)
    draft.write("import flax.linen as nn\nimport jax\nimport jax.numpy as jnp\nimport optax")
    y = {
        "floats": f"jnp.asarray(truth, jnp.float32).reshape(-1, {draft.nodes})",
        "ids": "jnp.asarray(truth)",
        "rows": f"jax.nn.one_hot(truth, {draft.nodes})",
    }
    draft.write(f"y = {y[labels]}")
    forward = draft.one_of(_linen, _nnx)(draft, draft.spell("jax", head, "x"), loss.replace("@", "out"))
    draft.predict("jax", forward, head)


def _linen(draft, result, loss):
    draft.write("class Net(nn.Module):")
    if draft.chance(0.5):
        draft.write(
            f"@nn.compact\ndef __call__(self, x):\n    x = nn.relu(nn.Dense(8)(x))\n    x = nn.Dense({draft.nodes})(x)",
            1,
        )
    else:
        draft.write(f"def setup(self):\n    self.hidden, self.out = nn.Dense(8), nn.Dense({draft.nodes})", 1)
        draft.write("def __call__(self, x):\n    x = self.out(nn.relu(self.hidden(x)))", 1)
    draft.write(f"""
        return {result}
model = Net()
params = model.init(jax.random.key(0), x)
def loss_of(params):
    out = model.apply(params, x)
    return {loss}
optimizer = optax.adam(0.1)
state = optimizer.init(params)
@jax.jit
def step(params, state):
    updates, state = optimizer.update(jax.grad(loss_of)(params), state)
    return optax.apply_updates(params, updates), state
for _ in range({STEPS}):
    params, state = step(params, state)
loss = loss_of(params)
""")
    return "model.apply(params, @)"


def _nnx(draft, result, loss):
    draft.write(f"""
from flax import nnx
class Net(nnx.Module):
    def __init__(self, rngs):
        self.hidden = nnx.Linear(4, 8, rngs=rngs)
        self.out = nnx.Linear(8, {draft.nodes}, rngs=rngs)
    def __call__(self, x):
        x = self.out(nnx.relu(self.hidden(x)))
        return {result}
model = Net(nnx.Rngs(0))
def loss_of(model):
    out = model(x)
    return {loss}
optimizer = nnx.Optimizer(model, optax.adam(0.1), wrt=nnx.Param)
@nnx.jit
def step(model, optimizer):
    optimizer.update(model, nnx.grad(loss_of)(model))
for _ in range({STEPS}):
    step(model, optimizer)
loss = loss_of(model)
""")
    return "model(@)"


WRITERS = {"torch": _torch, "keras": _keras, "flax": _flax}

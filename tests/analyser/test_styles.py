"""Programs generated from a known head and loss: the style never changes the verdict, and PyTorch and Keras agree."""

import itertools
import random
import textwrap

import pytest
from analyser.programs import describe, table, verdict
from frameworks import Program, run_programs

import outlayer

HEADS = ["linear", "softmax", "log_softmax", "sigmoid", "relu"]
TWICE, MIXED, MISSING, WRONG = "softmax-twice", "probabilities-as-logits", "missing-activation", "wrong-activation"
# For each loss, the error that each head earns, in the order of HEADS. "-" is a pair that needs the labels to judge.
ERRORS = {
    ("torch", "classes"): [None, TWICE, None, MIXED, WRONG],
    ("torch", "log_probabilities"): [MISSING, "missing-log", None, "missing-log", WRONG],
    ("torch", "binary"): [MISSING, "-", WRONG, None, WRONG],
    ("torch", "binary_logits"): [None, MIXED, "-", "sigmoid-twice", WRONG],
    ("keras", "classes"): [MISSING, None, WRONG, "-", WRONG],
    ("keras", "classes_logits"): [None, TWICE, None, MIXED, WRONG],
    ("keras", "binary"): [MISSING, "-", WRONG, None, WRONG],
    ("keras", "binary_logits"): [None, MIXED, "-", "sigmoid-twice", WRONG],
}
PAIRS = {
    (framework, head, loss): rule
    for (framework, loss), rules in ERRORS.items()
    for head, rule in zip(HEADS, rules, strict=True)
    if rule != "-"
}

# Each entry lists spellings of one thing. `dense` is the last layer, and `act` a layer or a function.
TORCH_ACTIVATIONS = {
    "linear": ["nn.Identity()", "(lambda z: z)"],
    "softmax": ["nn.Softmax(dim=1)", "(lambda z: z.softmax(-1))", "(lambda z: F.log_softmax(z, 1).exp())"],
    "log_softmax": ["nn.LogSoftmax(-1)", "partial(F.log_softmax, dim=1)", "(lambda z: torch.log(z.softmax(dim=1)))"],
    "sigmoid": ["nn.Sigmoid()", "torch.sigmoid", "(lambda z: z.sigmoid())"],
    "relu": ["nn.ReLU()", "F.relu", "(lambda z: z.relu())"],
}
TORCH_LOSSES = {
    "classes": ["nn.CrossEntropyLoss()", "F.cross_entropy", "torch.nn.CrossEntropyLoss(reduction='mean')"],
    "log_probabilities": ["nn.NLLLoss()", "torch.nn.NLLLoss(reduction='mean')", "F.nll_loss"],
    "binary": ["nn.BCELoss()", "F.binary_cross_entropy"],
    "binary_logits": ["nn.BCEWithLogitsLoss()", "F.binary_cross_entropy_with_logits"],
}
MODULE = """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.dense, self.act = dense, act
    def forward(self, x):
"""
TORCH_MODELS = [
    MODULE + "        return self.act(self.dense(x))\nmodel = Net()",
    MODULE + "        for step in [self.dense, self.act]:\n            x = step(x)\n        return x\nmodel = Net()",
    MODULE + "        return {'out': self.act(self.dense(x)), 'x': x}\nnet = Net()\nmodel = lambda x: net(x)['out']",
    MODULE + "        return self.act(self.dense(x)).view(-1, 4).to('cpu')\nmodel = nn.DataParallel(Net())",
]
TORCH_STACKS = [
    "model = nn.Sequential(*[dense, act])",
    "model = nn.Sequential(OrderedDict(dense=dense, act=act))",
    "model = nn.Sequential(dense)\nmodel.add_module('act', act)",
    "model = nn.Sequential(dense, nn.Tanh())\nmodel[-1] = act",
]
TORCH_USES = [
    "loss = criterion(model(x), y)",
    "def step(net, judge=criterion):\n    return judge(net(x), y)\nloss = step(model)",
    "parts = dict(net=model, judge=criterion)\nfor batch in [(x, y)]:\n"
    "    loss = parts['judge'](parts['net'](batch[0]), y)",
    "class Trainer:\n    def use(self, *parts):\n        self.net, self.judge = parts\n        return self\n"
    "    def step(self):\n        return self.judge(self.net(x), y)\nloss = Trainer().use(model, criterion).step()",
]
KERAS_ACTIVATIONS = ["'{0}'", "keras.activations.{0}", "keras.activations.get('{0}')"]
KERAS_LOSSES = {
    "classes": ["'categorical_crossentropy'", "keras.losses.CategoricalCrossentropy()"],
    "classes_logits": ["keras.losses.CategoricalCrossentropy(from_logits=True)"],
    "binary": ["'bce'", "keras.losses.binary_crossentropy", "keras.losses.BinaryCrossentropy(from_logits=False)"],
    "binary_logits": ["keras.losses.BinaryCrossentropy(True)", "[keras.losses.BinaryCrossentropy(from_logits=True)]"],
}
KERAS_MODELS = [
    "model = keras.Sequential([layers.Dense(4, act, **start)])",
    "model = keras.Sequential()\nmodel.add(layers.Dense(units=4, **start))\nmodel.add(layers.Activation(act))",
    "inputs = keras.Input((4,))\nmodel = keras.Model(inputs, layers.Dense(4, activation=act, **start)(inputs))",
    "model = keras.Sequential([keras.Sequential([layers.Dense(4, act, **start)]), layers.Reshape((4,))])",
    "class Net(keras.Model):\n    def __init__(self):\n        super().__init__()\n"
    "        self.head = layers.Dense(4, act, **start)\n"
    "    def call(self, x):\n        return self.head(x)\nmodel = Net()",
]
KERAS_USES = [
    "model.compile('sgd', criterion, run_eagerly=True)\nloss = model.evaluate(x, y, verbose=0)",
    "def prepare(net, **options):\n    net.compile(run_eagerly=True, **options)\n    return net\n"
    "loss = prepare(model, loss=criterion).evaluate(x, y, verbose=0)",
]


def generate(framework, head, loss, rng):
    """A program that leaves `loss`. Its last layer is the identity, so `x` holds the logits."""
    if framework == "keras":
        lines = [
            "import keras\nfrom keras import layers\nstart = {'kernel_initializer': 'identity'}",
            f"act = {rng.choice(KERAS_ACTIVATIONS).format(head)}\ncriterion = {rng.choice(KERAS_LOSSES[loss])}",
            rng.choice(KERAS_MODELS),
            rng.choice(KERAS_USES),
        ]
    else:
        act = rng.choice(TORCH_ACTIVATIONS[head])
        lines = [
            "from collections import OrderedDict\nfrom functools import partial",
            "import torch\nfrom torch import nn\nfrom torch.nn import functional as F",
            "x, y = torch.as_tensor(x), torch.as_tensor(y)\ndense = nn.Linear(4, 4, bias=False)",
            f"nn.init.eye_(dense.weight)\nact = {act}\ncriterion = {rng.choice(TORCH_LOSSES[loss])}",
            rng.choice(TORCH_MODELS + (TORCH_STACKS if act.startswith("nn.") else [])),
            rng.choice(TORCH_USES),
        ]
    return "\n".join(lines) + "\n"


def errors(write, programs):
    """The rules of the errors in each program."""
    report = outlayer.lint([write(f"program{at}.py", source) for at, source in enumerate(programs)])
    for at, source in enumerate(programs):
        statuses = {pairing.status for pairing in report.pairings if pairing.span.path == f"program{at}.py"}
        assert statuses == {"checked"}, source + describe(report)[:300]
        yield [verdict(found) for found in report.findings if found.span.path == f"program{at}.py"]


@pytest.mark.parametrize("pair", PAIRS, ids="-".join)
def test_the_style_does_not_change_the_verdict(write, pair):
    rng = random.Random("-".join(pair))
    programs = [generate(*pair, rng) for _ in range(5)]
    for source, found in zip(programs, errors(write, programs), strict=True):
        assert found == ([f"error {PAIRS[pair]}"] if PAIRS[pair] else []), source


# Keras runs on JAX, which takes the loss as written. TensorFlow would hide some faults by recovering the logits.
@pytest.mark.slow
@pytest.mark.parametrize(("framework", "runtime"), [("torch", "torch"), ("keras", "keras-jax")])
def test_an_error_means_that_the_framework_crashes_or_computes_another_loss(write, framework, runtime):
    import numpy as np

    rng, numbers = random.Random(0), np.random.default_rng(0)
    logits, ids = (2 * numbers.standard_normal((16, 4))).astype("float32"), numbers.integers(4, size=16)
    rows = np.eye(4, dtype="float32")[ids]
    over_classes = np.mean(np.logaddexp.reduce(logits, axis=1) - (logits * rows).sum(1))
    over_nodes = np.mean(np.logaddexp(0, logits) - logits * rows)
    sample = [pair for pair, _ in itertools.product(PAIRS, range(2)) if pair[0] == framework]
    sources = [generate(*pair, rng) for pair in sample]
    guard = "try:\n{}except RuntimeError as error:\n    assert 'between 0 and 1' in str(error)\n    loss = 'nan'"
    programs = {
        at: Program(
            guard.format(textwrap.indent(source, "    ")),
            {"x": logits, "y": rows if framework == "keras" or "binary" in loss else ids},
            ("float(loss)",),
        )
        for at, (source, (_, _, loss)) in enumerate(zip(sources, sample, strict=True))
    }
    computed = run_programs(runtime, programs)
    for at, found in enumerate(errors(write, sources)):
        meant = over_nodes if "binary" in sample[at][2] else over_classes
        assert (computed[at][0] == pytest.approx(meant, rel=1e-3)) == (not found), sources[at]


test_spellings = table(
    "",
    """
=== a loss function that is named but not called by that name
import torch.nn.functional as F
from torch import nn
criterion = F.nll_loss
loss = criterion(nn.Linear(4, 4)(x), y)  # expect: error missing-activation
=== activations.get
import keras
model = keras.Sequential([keras.layers.Dense(4, keras.activations.get("relu"))])
model.compile(loss="categorical_crossentropy")  # expect: error wrong-activation
""",
)

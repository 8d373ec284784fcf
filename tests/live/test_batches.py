"""What `check` says of label dtypes and shapes, held against what the real losses do with them."""

import pytest
from frameworks import Program, run_programs

pytestmark = pytest.mark.slow

SHARED = """
import warnings, numpy as np, outlayer
warnings.simplefilter("ignore")
SHAPES = [(8,), (8, 1), (8, 3), (8, 5), (8, 1, 1), (8, 5, 1), (8, 1, 3), (8, 5, 3), (8, 3, 5), (8, 5, 1, 1)]
wrong, tried = [], 0

def compare(case, report, run, rule=None):
    # No message claims the opposite of what happens, and no crash goes without an error, of `rule` if it is given.
    global tried
    try:
        run()
        runs = True
    except Exception:
        runs = False
    said = " ".join(each.message for each in report.findings if each.severity == "error" and rule in (None, each.rule))
    says_crash = "refuses" in said or "crashes on" in said
    says_runs = "silently compares" in said or not said
    if (says_crash and runs) or (says_runs and not runs) or report.pairings[0].status != "checked":
        wrong.append((*case, "runs" if runs else "crashes", said))
    tried += 1
"""
TORCH = """
import torch
from torch import nn

IDS = ["CrossEntropyLoss", "NLLLoss", "MultiMarginLoss"]
VALUES = "BCEWithLogitsLoss BCELoss MultiLabelSoftMarginLoss KLDivLoss MSELoss L1Loss HuberLoss SmoothL1Loss".split()
VALUES += ["GaussianNLLLoss", "PoissonNLLLoss", "SoftMarginLoss"]
ENDS = {"BCELoss": nn.Sigmoid(), "NLLLoss": nn.LogSoftmax(1), "KLDivLoss": nn.LogSoftmax(1)}
DTYPES = "bool uint8 int8 int16 int32 int64 uint16 uint32 uint64 float16 bfloat16 float32 float64".split()

class Net(nn.Linear):
    def forward(self, x):
        return self.end(super().forward(x).view(self.shape))

def attempt(name, output, labels, dtype, rule=None):
    model, x, y = Net(4, int(np.prod(output[1:]))), torch.ones(8, 4), torch.ones(labels).to(getattr(torch, dtype))
    model.shape, model.end = output, ENDS.get(name, nn.Identity())
    criterion = getattr(nn, name)()
    loss = (lambda out, y: criterion(out, y, torch.ones_like(out))) if name == "GaussianNLLLoss" else criterion
    report = outlayer.check(model, y, loss=loss, x=x)
    compare((name, output, labels, dtype), report, lambda: loss(model(x), y).backward(), rule)

for name in IDS + VALUES:
    suited = [((8, 3), (8,))] * (name in IDS) + [((8, 3, 5), (8, 5))] * (name in IDS[:2])
    for output, labels in suited + [((8, 3), (8, 3))] * (name not in IDS[1:]):
        for dtype in DTYPES:
            attempt(name, output, labels, dtype, "label-dtype")
    for output in [(8, 1), (8, 3), (8, 3, 5), (8, 5, 1)][name in IDS :]:
        for labels in SHAPES:
            attempt(name, output, labels, "int64" if name in IDS else "float32")
"""
KERAS = """
ROWS = "categorical_crossentropy"
HEADS = {"mse": None, "binary_crossentropy": "sigmoid", ROWS: "softmax", "sparse_" + ROWS: "softmax"}
for loss, activation in HEADS.items():
    for output in [(8, 1), (8, 5, 1)] * (activation != "softmax") + [(8, 3), (8, 1, 3), (8, 5, 3)]:
        model = keras.Sequential([keras.Input((*output[1:-1], 4)), keras.layers.Dense(output[-1], activation)])
        model.compile(loss=loss)
        out = model(np.ones((*output[:-1], 4), "float32"))
        for labels in SHAPES:
            y = np.zeros(labels, "float32")
            y[..., 0] = loss == ROWS
            compare((loss, output, labels), outlayer.check(model, y), lambda: model.compute_loss(None, tensor(y), out))
"""
KERAS_3 = SHARED + "import keras\ntensor = keras.ops.convert_to_tensor\n" + KERAS
KERAS_2 = SHARED + "import tf_keras as keras\ntensor = keras.backend.constant\n" + KERAS


@pytest.mark.parametrize(
    ("runtime", "source"),
    [
        pytest.param("torch", SHARED + TORCH, id="torch"),
        pytest.param("keras-tensorflow", KERAS_2, id="tf_keras"),
        *(pytest.param(f"keras-{name}", KERAS_3, id=f"keras-{name}") for name in ("tensorflow", "jax", "torch")),
    ],
)
def test_each_verdict_is_what_the_loss_does(runtime, source):
    wrong, tried = run_programs(runtime, {"all": Program(source, wanted=("wrong", "tried"))})["all"]
    assert tried > 100
    assert not wrong, "\n".join(map(str, wrong))

"""One model gets the same findings as source code, as a saved file and live."""

import pytest
from frameworks import Program, run_programs

import outlayer

pytestmark = pytest.mark.slow

SPARSE, BINARY = '"sparse_categorical_crossentropy"', '"binary_crossentropy"'
ON_LOGITS = "keras.losses.SparseCategoricalCrossentropy(True)"
# The last layers, the loss, and the rules that they break.
KERAS = [
    ('Dense(3, "softmax")', SPARSE, []),
    ("Dense(3)", SPARSE, ["missing-activation"]),
    ("Dense(3), Softmax()", ON_LOGITS, ["softmax-twice"]),
    ("Dense(3), Softmax(0)", SPARSE, ["softmax-batch-axis"]),
    ('Dense(1), Activation("softmax")', BINARY, ["softmax-one-node"]),
    ('Dense(3, "softmax"), Dropout(0.5)', SPARSE, ["layer-after-activation"]),
    ('Dense(3, "softmax"), Dropout(0)', SPARSE, []),
    ("Dense(1), ReLU(max_value=6)", BINARY, ["wrong-activation"]),
    ("Dense(1), ReLU(None, 0.1)", BINARY, ["wrong-activation"]),
    ('Dense(3, "softmax"), RMSNormalization()', SPARSE, ["layer-after-activation"]),
    ("Dense(3), RMSNormalization()", SPARSE, ["missing-activation"]),
    ("Dense(3), Masking()", SPARSE, ["missing-activation"]),
    ('Dense(3, "softmax"), ActivityRegularization(0.1)', ON_LOGITS, ["softmax-twice"]),
    ("RepeatVector(2), LSTM(3)", SPARSE, ["wrong-activation"]),
    ('RepeatVector(2), Conv1D(1, 1, 1, "same", None, 1, 1, "softmax")', BINARY, ["softmax-one-node"]),
    ("RepeatVector(2), Conv1D(3, 1), GlobalAveragePooling1D()", SPARSE, ["missing-activation"]),
    ('RepeatVector(2), TimeDistributed(Dense(3, "softmax"))', SPARSE, []),
]
TORCH = [
    ("Linear(3, 3)", "CrossEntropyLoss()", []),
    ("Linear(3, 3), Softmax(1)", "CrossEntropyLoss()", ["softmax-twice"]),
    ("Linear(3, 3), LogSoftmax(0)", "NLLLoss()", ["softmax-batch-axis"]),
    ("Linear(3, 3), LayerNorm(3)", "NLLLoss()", ["missing-activation"]),
    ("Linear(3, 3), LogSoftmax(1), Dropout(0.0)", "NLLLoss()", []),
    ("Linear(3, 3), ReLU6()", "CrossEntropyLoss()", ["wrong-activation"]),
]


def rules_of(report):
    assert [pairing.status for pairing in report.pairings] == ["checked"]
    return [finding.rule for finding in report.findings]


def test_keras(write, tmp_path):
    sources = [
        "import keras\nfrom keras.layers import *\n"
        f'model = keras.Sequential([Input((4,)), Dense(3, "relu"), {layers}])\nmodel.compile(loss={loss})\n'
        for layers, loss, _ in KERAS
    ]
    live = "[finding.rule for finding in outlayer.check(model).findings]"
    programs = {
        at: Program(f"{source}import outlayer\nmodel.save(path)", {"path": str(tmp_path / f"{at}.keras")}, (live,))
        for at, source in enumerate(sources)
    }
    checked = run_programs("keras-jax", programs)
    for at, (layers, _, expected) in enumerate(KERAS):
        in_code, in_file = outlayer.lint(write("model.py", sources[at])), outlayer.lint(f"{at}.keras")
        assert [rules_of(in_code), rules_of(in_file), *checked[at]] == [expected] * 3, layers


def test_torch(write):
    sources = [
        "import torch\nfrom torch.nn import *\nx, y = torch.ones(6, 4), torch.arange(6) % 3\n"
        f"model, loss = Sequential(Linear(4, 3), ReLU(), {layers}), {loss}\nloss(model(x), y)\n"
        for layers, loss, _ in TORCH
    ]
    live = "[finding.rule for finding in outlayer.check(model, y, loss=loss, x=x).findings]"
    checked = run_programs(
        "torch", {at: Program(f"{text}import outlayer", {}, (live,)) for at, text in enumerate(sources)}
    )
    for at, (layers, _, expected) in enumerate(TORCH):
        assert [rules_of(outlayer.lint(write("model.py", sources[at]))), *checked[at]] == [expected] * 2, layers

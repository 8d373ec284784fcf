"""The fixes of findings about predictions. `[old|new]` marks an edit."""

import re

import pytest
from frameworks import Program, run_programs

import outlayer

TORCH = """\
import numpy as np
import torch
import torch.nn.functional as F
from scipy import special
from sklearn import metrics
from torch import nn

x, ids, bits = torch.randn(48, 4), torch.arange(48) % 3, torch.arange(48) % 2
one, two, three = (
    nn.Linear(4, 1),
    nn.Linear(4, 2),
    nn.Linear(4, 3),
)
detector = nn.Sequential(nn.Linear(4, 1), nn.Sigmoid())
logs = nn.Sequential(nn.Linear(4, 3), nn.LogSoftmax(dim=1))
F.binary_cross_entropy_with_logits(one(x), bits[:, None].float())
F.binary_cross_entropy(detector(x), bits[:, None].float())
F.cross_entropy(two(x), bits)
F.cross_entropy(three(x), ids)
F.nll_loss(logs(x), ids)
torch.set_grad_enabled(False)
"""
KERAS = """\
import keras
import numpy as np
from sklearn import metrics

x, ids = np.ones((6, 4)), np.arange(6) % 3
one = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
one.compile("adam", keras.losses.BinaryCrossentropy(from_logits=True))
three = keras.Sequential([keras.Input((4,)), keras.layers.Dense(3, activation="softmax")])
three.compile("adam", "sparse_categorical_crossentropy")
"""
FLAX = """\
import flax.linen as nn
import jax
import optax
from sklearn import metrics

x, ids = jax.numpy.ones((6, 4)), jax.numpy.arange(6) % 3
model = nn.Dense(3)
params = model.init(jax.random.key(0), x)
optax.softmax_cross_entropy_with_integer_labels(model.apply(params, x), ids)
"""
SAFE = [
    (TORCH, "result = logs(x)[|.exp()] > 0.5"),
    (TORCH, "result = [torch.sigmoid(detector(x))|detector(x)] > 0.5"),
    (TORCH, "result = [F.softmax(one(x), dim=-1)|F.sigmoid(one(x))] > 0.5"),
    (TORCH, "torch.multinomial(three(x)[|.softmax(dim=-1)], 1)"),
    (TORCH, "torch.multinomial([three(x) / 0.7|(three(x) / 0.7).softmax(dim=-1)], 1)"),
    (TORCH, "torch.distributions.Categorical(logs(x)[|.exp()]).sample()"),
    (
        TORCH,
        "out = one(x)[|.sigmoid()].numpy()\nresult = metrics.log_loss(bits, out), metrics.roc_auc_score(bits, out)",
    ),
    (FLAX, "metrics.log_loss(ids, [model.apply(params, x)|jax.nn.softmax(model.apply(params, x))])"),
]
UNSAFE = [
    (TORCH, "result = one(x) > [0.5|0]"),
    (TORCH, "result = [0.5|0] <= one(x).numpy(), one(x).gt([0.5|0])"),
    (TORCH, "result = one(x)[|.sigmoid()] > 0.3"),
    (TORCH, "cut = 0.5\nresult = one(x)[|.sigmoid()] > cut"),
    (TORCH, "result = np.round(one(x)[|.sigmoid()].numpy())"),
    (TORCH, "result = two(x)[|.softmax(dim=-1)][:, 1] > 0.5"),
    (TORCH, "result = detector(x) > [0|0.5]"),
    (TORCH, "result = f'{three(x)[|.softmax(dim=-1)].max():.0%}'"),
    (TORCH, "result = three(x).argmax(dim=[0|-1]) == 1"),
    (TORCH, "_, picked = torch.max(three(x), [0|-1])\nresult = picked"),
    (TORCH, "metrics.accuracy_score(ids, np.argmax(three(x).numpy()[|, axis=-1]))"),
    (TORCH, "metrics.accuracy_score(ids, three(x).argmax([|-1]))"),
    (TORCH, "result = F.softmax(three(x), dim=[0|1])"),
    (TORCH, "result = [special.expit(detector(x).numpy())|detector(x).numpy()].mean()"),
    (TORCH, "metrics.roc_auc_score(bits, two(x).softmax(1)[:, [0|1]])"),
    (TORCH, "metrics.recall_score([one(x) > 0, bits|bits, one(x) > 0])"),
    (TORCH, "metrics.recall_score(y_pred=[bits, y_true=one(x) > 0|one(x) > 0, y_true=bits])"),
    (KERAS, "result = one.predict(x, verbose=0) > [0.5|0]"),
    (KERAS, "result = np.argmax(three.predict(x, verbose=0), axis=[0|-1])"),
    (FLAX, "result = nn.softmax(model.apply(params, x), axis=[0|-1]).argmax(1)"),
]
DECLINED = [
    (TORCH, "def cut(scores):\n    return scores > 0.5\nresult = cut(one(x)), cut(detector(x))"),
    (TORCH, "out = one(x).numpy()\nresult = out > 0.3, out > 0"),
    (TORCH, "metrics.log_loss(ids, three(x).numpy() / 2)"),
    (TORCH, "axis = 0\nresult = three(x).argmax(axis), axis"),
    (TORCH, "result = one(x).argmax(-1)"),
    (TORCH, "result = (one(x) + bias) > 0.5"),
    (TORCH, "result = special.softmax(one(x).numpy(), axis=-1) > 0.5"),
    (TORCH, "tags = nn.Linear(4, 3)\nF.binary_cross_entropy_with_logits(tags(x), y)\nresult = tags(x).softmax(0)"),
    (KERAS, "result = one.predict(x) > 0.3"),
]
_EDIT = re.compile(r"\[([^][|]*)\|([^][|]*)\]")


def versions(prelude, marked):
    return (f"{prelude}{_EDIT.sub(side, marked)}\n" for side in (r"\1", r"\2"))


def fixed(source, **options):
    report = outlayer.lint("a.py", unsaved={"a.py": source}, fix=True, **options)
    return report.rewrites[0].after.decode() if report.rewrites else source


def cases(pairs):
    return pytest.mark.parametrize(("prelude", "marked"), pairs, ids=[marked for _, marked in pairs])


@cases(SAFE)
def test_a_crash_or_a_constant_answer_is_fixed_safely(prelude, marked, write):
    wrong, right = versions(prelude, marked)
    assert fixed(wrong) == right


@cases(UNSAFE)
def test_a_fix_that_changes_a_working_figure_is_unsafe(prelude, marked, write):
    wrong, right = versions(prelude, marked)
    assert (fixed(wrong), fixed(wrong, unsafe_fixes=True)) == (wrong, right)


@cases(DECLINED)
def test_declined(prelude, marked, write):
    findings = outlayer.lint("a.py", unsaved={"a.py": prelude + marked}).findings
    assert findings
    assert not any(finding.fix for finding in findings)


def test_another_use_of_a_dropped_step_is_named(write):
    source = TORCH + "p = detector(x).sigmoid()\nlabels = p > 0.5\nnp.save('p', p)\n"
    (finding,) = outlayer.lint("a.py", unsaved={"a.py": source}).findings
    assert not finding.fix.safe
    assert finding.fix.message.endswith(f"then check how the output is used, at a.py:{source.count('\n')}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runtime", "preludes"), [("torch", [TORCH]), ("keras-jax", [KERAS, FLAX])], ids=["torch", "jax"]
)
def test_each_result_runs(runtime, preludes):
    programs = {
        marked: Program([*versions(prelude, marked)][1]) for prelude, marked in SAFE + UNSAFE if prelude in preludes
    }
    assert len(run_programs(runtime, programs)) == len(programs)

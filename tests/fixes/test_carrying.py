"""A fix that changes what a head gives also edits the code that reads it, in every file of the run."""

import json

import outlayer

NET = """\
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.out = nn.Linear(4, 1)

    def forward(self, x):
        return {}
"""
TRAIN = """\
from torch import nn
from net import Net
from scoring import hits

model = Net()
for x, y in batches:
    out = model(x)
    nn.BCEWithLogitsLoss()(out, y).backward()
    seen = hits({}, y), out.shape
"""
SCORING = "def hits(scores, y):\n    return ((scores > 0.5) == y).sum()\n"
SERVE = "from net import Net\n\ndef serve(x):\n    return Net()(x){}.detach().numpy()\n"
BEFORE = {
    "net.py": NET.format("torch.sigmoid(self.out(x))"),
    "train.py": TRAIN.format("out"),
    "scoring.py": SCORING,
    "serve.py": SERVE.format(""),
}
AFTER = BEFORE | {
    "net.py": NET.format("self.out(x)"),
    "train.py": TRAIN.format("out.sigmoid()"),
    "serve.py": SERVE.format(".sigmoid()"),
}


def fixed(write, files, *paths, **options):
    written = {name: write(name, text) for name, text in files.items()}
    outlayer.lint(paths or ".", fix=True, **options)
    return {name: path.read_text() for name, path in written.items()}


def test_every_file_is_edited_and_the_message_says_where(write):
    for name, text in BEFORE.items():
        write(name, text)
    (finding,) = outlayer.lint(".").findings
    assert finding.fix.message == "Remove the sigmoid; apply sigmoid at serve.py:4, train.py:9"
    assert fixed(write, BEFORE) == AFTER
    assert not outlayer.lint(".").findings


def test_a_use_outside_the_run_makes_the_fix_unsafe(write):
    paths = "net.py", "train.py", "scoring.py"
    assert fixed(write, BEFORE, *paths) == BEFORE
    assert fixed(write, BEFORE, *paths, unsafe_fixes=True) == AFTER | {"serve.py": BEFORE["serve.py"]}


def test_saved_weights_make_the_fix_unsafe(write):
    saving = "import torch\ntorch.save(model.state_dict(), 'net.pt')\n"
    before, after = (files | {"train.py": files["train.py"] + saving} for files in (BEFORE, AFTER))
    assert fixed(write, before) == before
    assert fixed(write, before, unsafe_fixes=True) == after


def test_a_helper_is_edited_only_if_no_other_program_gives_it_another_model(write):
    train = "from torch import nn\nfrom net import Net\nfrom scoring import score\n\nmodel = Net()\n"
    train += "nn.BCEWithLogitsLoss()(model(x), y).backward()\nscore(model)\n"
    helper = "def score(model):\n    print((model(x){} > 0.5).sum())\n"
    files = {"net.py": BEFORE["net.py"], "train.py": train, "scoring.py": helper.format("")}
    assert fixed(write, files)["scoring.py"] == helper.format(".sigmoid()")
    files["other.py"] = "import joblib\nfrom scoring import score\n\nscore(joblib.load('forest.pkl'))\n"
    assert fixed(write, files, unsafe_fixes=True) == files
    assert fixed(write, files, "net.py", "train.py", "scoring.py", unsafe_fixes=True) == files


def test_a_notebook_that_predicts_is_edited(write):
    def notebook(added):
        cells = ["from net import Net\nmodel = Net()", f"print(model(x){added}.round())"]
        return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells], "nbformat": 4})

    assert fixed(write, BEFORE | {"look.ipynb": notebook("")}) == AFTER | {"look.ipynb": notebook(".sigmoid()")}


def test_a_fault_in_a_metric_does_not_hold_up_the_fix_that_uncovers_it(write):
    scoring = (
        "from sklearn.metrics import roc_auc_score\ndef hits(scores, y):\n    return roc_auc_score(y, scores > 0.5)\n"
    )
    assert fixed(write, BEFORE | {"scoring.py": scoring}) == AFTER | {"scoring.py": scoring}
    assert [finding.rule for finding in outlayer.lint(".").findings] == ["ranking-metric-input"]

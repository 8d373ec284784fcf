import errno
import json
import os
import runpy
from pathlib import Path

import pytest
from frameworks import Program, run_programs

import outlayer

EXAMPLES, FORMULAS = map(runpy.run_path(str(Path(__file__).with_name("examples.py"))).get, ("EXAMPLES", "FORMULAS"))
MEASURES = {
    "keras-jax": """
z, t = x @ model.get_weights()[0] + model.get_weights()[1], y.reshape(6, -1)
loss = model.evaluate(x, y, verbose=0, return_dict=True)["loss"]
""",
    "torch": """
import numpy as np
z, t = next(m for m in net.modules() if isinstance(m, nn.Linear))(x).detach().numpy(), y.numpy()
loss = loss.item()
""",
}
WRONG, RIGHT = EXAMPLES["nll"][2:4]
NET = "from torch import nn\n\ndef build():\n    return nn.Sequential(nn.Linear(4, 1), nn.Sigmoid())\n"
USER = "from torch import nn\nfrom net import build\n\nnn.{}()(build()(x), y)\n"


def fixed(text, name="a.py", **options):
    report = outlayer.lint(name, unsaved={name: text}, fix=True, **options)
    return report.rewrites[0].after.decode() if report.rewrites else text


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_kind_of_fix(name, write):
    _, safe, wrong, right, _, declared = EXAMPLES[name]
    assert fixed(wrong, **declared) == (right if safe else wrong)
    assert safe or fixed(wrong, unsafe_fixes=True, **declared) == right
    assert fixed(right, unsafe_fixes=True, **declared) == right


@pytest.mark.slow
@pytest.mark.parametrize("runtime", MEASURES)
def test_fixed_programs_run_and_have_the_right_loss(runtime, write):
    programs = {
        name: Program(
            fixed(example.wrong, unsafe_fixes=True, **example.declared) + MEASURES[runtime],
            wanted=("loss", f"np.mean({FORMULAS[example.formula]})"),
        )
        for name, example in EXAMPLES.items()
        if example.runtime == runtime
    }
    for name, (loss, expected) in run_programs(runtime, programs).items():
        assert loss == pytest.approx(expected, rel=1e-4), name


def test_imports_are_followed_and_added_only_when_needed(write):
    imports = "from keras.layers import Dense\nfrom keras.models import Sequential\n"
    code = imports + "{}Sequential([Dense(1)]).compile(loss={})\n"
    added = code.format("from keras.losses import BinaryCrossentropy\n", "BinaryCrossentropy(from_logits=True)")
    assert fixed(code.format("", "'bce'")) == added
    code = "from torch.nn import Linear, {0}\n{0}()(Linear(4, 3)(x), y)\n"
    assert fixed(code.format("NLLLoss")) == code.format("CrossEntropyLoss")


def test_a_criterion_that_is_right_elsewhere_stays(write):
    code = "from torch import nn\nc = nn.BCELoss()\nc(nn.Linear(4, 1)(x), y)\nc(nn.Linear(4, 1)(x).sigmoid(), y)\n"
    assert fixed(code, unsafe_fixes=True) == code


def test_a_head_that_is_right_for_code_outside_the_run_stays(write, run):
    net, other = write("net.py", NET), write("other.py", USER.format("BCELoss"))
    write("train.py", USER.format("BCEWithLogitsLoss"))
    assert run("lint", "net.py", "train.py", "--fix", "--unsafe-fixes").code == 1
    assert net.read_text() == NET
    other.unlink()
    assert run("lint", "net.py", "train.py", "--fix", "--unsafe-fixes").code == 0


def test_every_other_byte_stays(write, run):
    def saved(text):
        return f"# coding: latin-1\n# café\n{text}".replace("\n", "\r\n").encode("latin-1")

    file = write("real/a.txt", saved(WRONG))
    file.chmod(0o751)
    Path("a.py").symlink_to(file)
    assert "Fixed 1 finding in 1 file." in run("lint", "--fix").out
    assert (file.read_bytes(), file.stat().st_mode & 0o777, Path("a.py").is_symlink()) == (saved(RIGHT), 0o751, True)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebook_keeps_its_layout(write, indent):
    def notebook(text):
        code = {"cell_type": "code", "outputs": [{"text": "é"}], "source": f"%ls\n# 😀\n{text}".splitlines(True)}
        return json.dumps({"cells": [{"cell_type": "markdown", "source": ["x"]}, code], "nbformat": 4}, indent=indent)

    wrong, right = map(notebook, EXAMPLES["layer call"][2:4])
    assert fixed(wrong, "a.ipynb", unsafe_fixes=True) == right


def test_a_reader_sees_a_notebooks_diff_by_cell(write, run):
    write("a.ipynb", json.dumps({"cells": [{"cell_type": "code", "outputs": ["an image"], "source": WRONG}]}))
    shown = run("lint", "--diff", "--color", "always").out
    assert "a.ipynb:cell 1" in shown
    assert "+loss = nn.CrossEntropyLoss()" in shown
    assert "an image" not in shown


def test_a_config_is_fixed_safely_only_if_its_output_keeps_its_meaning(write):
    config = "framework: keras\noutput: {{units: 3, activation: {}}}\nloss: {}  # why\n"
    name = "categorical_crossentropy"
    flagged = config.format("softmax", f"{{name: {name}, from_logits: true}}")
    assert fixed(flagged, "a.yaml") == flagged.replace("true", "false")
    assert fixed(config.format("linear", name), "a.yaml") == config.format("linear", name)
    assert fixed(config.format("linear", name), "a.yaml", unsafe_fixes=True) == config.format("softmax", name)


def test_a_config_with_metrics_never_gets_logits(write):
    config = '{{"framework": "torch", "output": {{"units": 1, "activation": "{}"}}, "loss": "BCEWithLogitsLoss"{}}}'
    assert fixed(config.format("sigmoid", ""), "a.json", unsafe_fixes=True) == config.format("linear", "")
    scored = config.format("sigmoid", ', "metrics": ["my_dice"]')
    assert fixed(scored, "a.json", unsafe_fixes=True) == scored


def test_plain_runs_diffs_and_standard_input_write_nothing(write, run):
    file = write("a.py", WRONG)
    assert run("lint", "--output-format", "json").json["findings"][0]["fix"]["safe"]
    assert "\n+loss = nn.CrossEntropyLoss()" in run("lint", "--diff").out
    assert run("lint", "--fix", "--stdin-filename", "a.py", stdin=WRONG).out == RIGHT
    assert file.read_text() == WRONG


@pytest.mark.parametrize("trouble", ["read-only", "No space", "changed after"])
def test_a_failed_write_loses_nothing(write, run, monkeypatch, trouble):
    def fsync(_):
        if trouble == "No space":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if trouble == "changed after":
            second.write_text("edited")

    first, second = write("a.py", WRONG), write("b.py", WRONG)
    second.chmod(0o444 if trouble == "read-only" else 0o644)
    monkeypatch.setattr(os, "fsync", fsync)
    result = run("lint", "--fix")
    assert result.code == 2
    assert trouble in result.err
    assert (first.read_text(), second.read_text()) == (WRONG, "edited" if trouble == "changed after" else WRONG)
    assert sorted(os.listdir()) == ["a.py", "b.py"]

"""Unsaved files, and a workspace that is kept from one lint to the next."""

import ast
import json
import os
import pickle
import random
import subprocess
import sys
from collections import Counter

import pytest
from projects import HEAD, HYDRA, LOGITS, PROBABILITIES, PROJECT, TRAIN, notebook

import outlayer
from outlayer.analyser.reading import Analyser
from outlayer.workspace import Workspace


def verdicts(report):
    return [finding.rule for finding in report.findings] + [pairing.status for pairing in report.pairings]


@pytest.fixture
def analysed(monkeypatch):
    """The files that the analyser works on, as opposed to those whose results it still has."""
    paths, analyse = [], Analyser._analyse

    def spy(self, source):
        paths.append(source.path)
        return analyse(self, source)

    monkeypatch.setattr(Analyser, "_analyse", spy)
    return paths


@pytest.mark.parametrize(
    ("module", "path"),
    [("net", "net.py"), ("nets.small.net", "nets/small/net.py"), ("nets", "nets/__init__.py"), ("net", "src/net.py")],
)
def test_an_unsaved_module_need_not_be_on_disk(write, module, path):
    write("train.py", TRAIN.format(module))
    assert verdicts(outlayer.lint("train.py")) == ["unresolved"]
    assert verdicts(outlayer.lint("train.py", unsaved={path: LOGITS})) == ["checked"]
    assert verdicts(outlayer.lint("train.py", unsaved={path: PROBABILITIES})) == ["softmax-twice", "checked"]
    assert os.listdir() == ["train.py"]


def test_unsaved_files_import_each_other_in_a_new_folder(write):
    unsaved = {"new/train.py": TRAIN.format(".net"), os.path.abspath("new/net.py"): PROBABILITIES}
    assert verdicts(outlayer.lint("new/train.py", unsaved=unsaved)) == ["softmax-twice", "checked"]


@pytest.mark.parametrize("is_on_disk", [False, True])
def test_hydra_includes_an_unsaved_config(write, is_on_disk):
    write("conf/config.yaml", HYDRA)
    if is_on_disk:
        write("conf/model/small.yaml", HEAD.format("linear"))
    report = outlayer.lint("conf/config.yaml", unsaved={"conf/model/small.yaml": HEAD.format("softmax")})
    assert verdicts(report) == ["softmax-twice", "checked"]


def test_a_result_records_what_it_read_and_looked_for(write):
    write("lib/net.py", "from base import model")
    write("base.py", LOGITS)
    write("other/unused.py", "")
    write("config.yaml", HYDRA)
    for name in ("a.py", "b.py"):  # the second gets its answers from the memo
        write(name, "from lib import missing\nmissing.run()\n" + TRAIN.format("lib.net"))
    outlayer.lint(workspace=(workspace := Workspace()))
    for name in ("a.py", "b.py"):
        assert workspace.reads(name)["file"] == {name, "lib/__init__.py", "lib/net.py", "base.py"}
        assert {".", "src", "lib"} <= workspace.reads(name)["listing"]
        assert "other" not in workspace.reads(name)["listing"]
    assert workspace.reads("config.yaml")["exists"] == {"model/small.yaml"}


def test_an_edit_redoes_only_the_results_that_read_it(write, analysed):
    write("one/net.py", LOGITS)
    write("one/train.py", TRAIN.format("net"))
    write("two/train.py", TRAIN.format("net"))
    write("two/tools.py", "import helpers")
    write("two/helpers.py", "")
    workspace = Workspace()

    def redone(unsaved):
        analysed.clear()
        outlayer.lint(unsaved=unsaved, workspace=workspace)
        return sorted(analysed)

    assert len(redone({})) == 5
    assert redone({}) == []
    assert redone({"one/net.py": PROBABILITIES}) == ["one/net.py", "one/train.py"]
    assert redone({"one/net.py": PROBABILITIES}) == []
    assert redone({"two/tools.py": "import helpers, os"}) == ["two/tools.py"]
    assert redone({"two/net.py": LOGITS}) == ["two/train.py"]  # its import looked for that name
    assert redone({"two/notes.py": ""}) == []
    assert redone({"two/helpers.py": "pass"}) == ["two/helpers.py", "two/tools.py"]


def test_other_rules_get_results_of_their_own(write):
    write("train.py", 'import keras\nkeras.Sequential([keras.layers.Dense(3, "softmax")]).compile(loss="poly")')
    loss = {"summary": "A loss.", "framework": "keras", "family": "categorical", "expects": "logits", "labels": "rows"}
    write("rules.yaml", json.dumps({"losses": {"poly": loss}}))
    workspace = Workspace()
    assert verdicts(outlayer.lint("train.py", workspace=workspace)) == ["unresolved"]
    assert verdicts(outlayer.lint("train.py", rules="rules.yaml", workspace=workspace)) == ["softmax-twice", "checked"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")
def test_workers_hand_back_what_they_read(write):
    for number in range(60):
        write(f"train_{number}.py", TRAIN.format("net"))
    write("net.py", "from heads.small import model")
    write("heads/notes.txt", "")
    program = f"""
import os, outlayer
from outlayer.workspace import Workspace
os.sched_getaffinity = lambda process: range(2)
os.register_at_fork(before=lambda: print("fork"))
workspace = Workspace()
for unsaved in ({{}}, {{"heads/small.py": {PROBABILITIES!r}}}, {{}}, {{"heads/small.py": {LOGITS!r}}}):
    report = outlayer.lint(unsaved=unsaved, workspace=workspace)
    print(sum(pairing.status == "checked" for pairing in report.pairings), bool(report.findings))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    rounds = result.stdout.replace("fork\nfork\n", "forked ").splitlines()
    assert rounds == ["forked 0 False", "forked 60 True", "60 True", "forked 60 False"], result.stderr


def test_a_plain_run_reads_each_file_once(write, monkeypatch):
    write("net.py", PROBABILITIES)
    write("train.py", TRAIN.format("net"))
    write("other.py", "import os")
    opened, open_file = Counter(), Workspace.open
    monkeypatch.setattr(Workspace, "open", lambda self, path: opened.update([path]) or open_file(self, path))
    assert outlayer.lint().findings[0].fix
    assert opened == {"net.py": 1, "train.py": 1, "other.py": 1}

    opened.clear()
    monkeypatch.setattr("outlayer.workspace.files._CACHED_CHARACTERS", 0)  # as in a run that outgrows the caches
    assert outlayer.lint().findings[0].fix
    assert opened["other.py"] == 1


def test_a_fix_keeps_the_results_and_trees_that_it_does_not_affect(write, analysed, monkeypatch):
    write("net.py", PROBABILITIES)
    write("data.py", "x = y = load()\n")
    write("train.py", "from data import x, y\n" + TRAIN.format("net"))
    write("other.py", LOGITS + "nn.CrossEntropyLoss()(model(x), y)\n")
    parsed, parse = [], ast.parse
    monkeypatch.setattr(ast, "parse", lambda text, **options: parsed.append(text) or parse(text, **options))
    report = outlayer.lint(fix=True, unsafe_fixes=True)
    assert (report.fixed, verdicts(report)) == (1, ["checked", "checked"])
    assert Counter(analysed) == {"train.py": 2, "other.py": 1, "data.py": 1, "net.py": 1 + len(report.rewrites)}
    assert parsed.count("x = y = load()\n") == 1


def test_a_diff_leaves_the_workspace_as_it_was(write):
    write("train.py", TRAIN.format("net"))
    write("net.py", LOGITS)
    workspace = Workspace({"net.py": PROBABILITIES.encode()})
    before = outlayer.lint(workspace=workspace)
    assert outlayer.lint(diff=True, unsafe_fixes=True, workspace=workspace).rewrites
    assert outlayer.lint(workspace=workspace) == before == pickle.loads(pickle.dumps(before))


USERS = [
    "from lib.Net import*\nserve(model(x) > 0.5)",
    "from lib import Net\nserve(Net.model(x) > 0.5)",
    "from lib import other, \\\n    Net\nserve(Net.model(x) > 0.5)",
    "import lib.other\nserve(lib.model(x) > 0.5)",
    "from importlib import import_module\nserve(import_module('lib.Net').model(x) > 0.5)",
]


def is_fix_local():
    """The fix drops an activation, so a cut-off at 0.5 anywhere makes it edit that file too, or withholds it."""
    (finding,) = outlayer.lint().findings
    return finding.fix is not None and {edit.span.path for edit in finding.fix.edits} <= {"lib/Net.py", "train.py"}


@pytest.mark.parametrize(
    ("path", "user"),
    [*(("serve.py", user) for user in USERS), ("demo.ipynb", notebook("%%writefile app.py\n" + USERS[0]))],
)
def test_a_fix_sees_the_uses_in_every_importer(write, path, user):
    write("lib/__init__.py", "from .Net import model" if "lib.model" in user else "")
    write("lib/Net.py", PROBABILITIES)
    write("lib/other.py", "")
    write("train.py", "from torch import nn\nfrom lib.Net import model\nnn.BCEWithLogitsLoss()(model(x), y)\n")
    assert is_fix_local()
    write(path, user)
    assert not is_fix_local()


@pytest.mark.parametrize("seed", range(8))
def test_a_kept_workspace_gives_the_report_of_a_fresh_one(write, seed):
    chance, workspace, buffers, seen = random.Random(seed), Workspace(), {}, set()
    for path in chance.sample(list(PROJECT), 10):
        write(path, chance.choice(PROJECT[path]))
    for _ in range(80):
        path = chance.choice(list(PROJECT))
        text = chance.choice(PROJECT[path]).encode()
        action = chance.choice(["type", "type", "save", "save", "close", "delete"])
        if action == "type":
            buffers[path] = text
        else:
            buffers.pop(path, None)
        if action == "save":
            write(path, text)
        elif action == "delete" and os.path.exists(path):
            os.remove(path)
        workspace.update({path: buffers.get(path)})
        paths = chance.choice([["."], [".", *buffers], [path if path in buffers else "."]])
        options = {"diff": chance.random() < 0.2, "unsafe_fixes": True}
        report = outlayer.lint(paths, workspace=workspace, **options)
        assert report == outlayer.lint(paths, unsaved=buffers, **options)
        seen.update(verdicts(report))
    assert seen >= {"softmax-twice", "checked", "unresolved"}

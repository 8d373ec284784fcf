"""Baselines, statistics, --fail-on unresolved, and the order of a long report."""

import json
import os
import re
from pathlib import Path

import pytest
from projects import CONFIGURED, CUT, LOGITS, NETS, PROBABILITIES, TRAIN, notebook

FAULT = """\
def {name}(x, y):
    {model} = nn.Sequential(nn.Linear(4, 3), nn.Softmax(dim=1))
    return nn.CrossEntropyLoss(reduction='sum')({model}(x), y)
"""
IMPORT = "from torch import nn\n"
OLD = FAULT.format(name="old", model="model")
REFORMATTED = """\
# A comment.
def old(
    x,
    y,
):
    print("start")
    model = nn.Sequential(
        nn.Linear(4, 3),  # the head
        nn.Softmax(
            dim = 1,
        ),
    )
    return (nn.CrossEntropyLoss(reduction="sum")(model(x), y))
"""
BASELINE = "--baseline", "baseline.json"


@pytest.fixture
def accept(run):
    def accept(*arguments):
        assert run("lint", "--write-baseline", "baseline.json", *arguments).code == 0
        return json.loads(Path("baseline.json").read_text())["accepted"]

    return accept


@pytest.fixture
def new(run):
    """The path and line of each finding that the baseline lets through, and the number of stale entries."""

    def new(*arguments):
        result = run("lint", *BASELINE, "--output-format", "json", *arguments)
        places = [(finding["path"], finding["line"]) for finding in result.json["findings"]]
        assert result.code == bool(places)
        assert any(pairing["status"] == "checked" for pairing in result.json["pairings"])
        return places, result.json.get("baseline", {}).get("stale", 0)

    return new


def test_the_file_is_sorted_with_one_entry_on_each_line(write, bad, run):
    write("b.py", IMPORT + OLD)
    bad("a.yaml")
    result = run("lint", "--write-baseline", "baseline.json")
    assert (result.code, result.err) == (0, "Recorded 2 findings in baseline.json.\n")
    code = "model = nn.Sequential(nn.Linear(4, 3), nn.Softmax(dim=1))"
    assert Path("baseline.json").read_text().splitlines() == [
        "{",
        '  "version": 1,',
        '  "accepted": [',
        '    {"path": "a.yaml", "rule": "softmax-twice", "code": "softmax"},',
        f'    {{"path": "b.py", "rule": "softmax-twice", "scope": "old", "code": "{code}"}}',
        "  ]",
        "}",
    ]
    assert "No new findings in 3 files.\nThe baseline leaves out 2 findings." in run("lint", *BASELINE).out


def test_an_entry_survives_moved_lines_and_reformatting(write, accept, new):
    write("train.py", IMPORT + OLD)
    write("demo.ipynb", notebook(IMPORT, OLD))
    write("model.yaml", "final_activation: softmax\nloss: CrossEntropyLoss")
    assert len(accept()) == 3
    write("train.py", (IMPORT + "\n" * 9 + REFORMATTED).replace("\n", "\r\n"))
    write("demo.ipynb", notebook("import os", IMPORT, "", REFORMATTED))
    write("model.yaml", "loss: CrossEntropyLoss\n\nfinal_activation:   'softmax'  # as in the paper")
    assert new() == ([], 0)


@pytest.mark.parametrize(("name", "model"), [("new", "model"), ("old", "other")])
def test_a_second_fault_of_the_same_kind_is_reported(write, accept, new, name, model):
    write("train.py", IMPORT + OLD)
    accept()
    second = FAULT.format(name=name, model=model) + f"{name}(a, b)\n"
    write("train.py", IMPORT + second + OLD)
    assert new() == ([("train.py", 3)], 0)
    write("train.py", IMPORT + second)
    assert new() == ([("train.py", 3)], 1)


def test_equal_faults_are_counted(write, accept, new):
    fault = PROBABILITIES + "nn.CrossEntropyLoss()(model(x), y)\n"
    write("train.py", fault * 2)
    assert len(accept()) == 2
    write("train.py", fault * 3)
    assert new() == ([("train.py", 8)], 0)


def test_another_model_at_the_same_loss_is_reported(write, accept, new):
    write("trainer.py", IMPORT + "def fit(model):\n    nn.CrossEntropyLoss()(model(x), y)")
    write("a.py", PROBABILITIES + "import trainer\ntrainer.fit(model)")
    accept()
    os.rename("a.py", "b.py")
    assert new() == ([("trainer.py", 3)], 1)


def test_only_entries_that_the_run_covers_are_stale_or_dropped(write, bad, accept, new, run):
    bad("a.yaml", "b.yaml", "c.yaml")
    accept()
    os.remove("c.yaml")
    write("a.yaml", "final_activation: linear\nloss: CrossEntropyLoss")
    assert new("a.yaml") == ([], 2)
    assert new("b.yaml", "--ignore", "softmax-twice") == ([], 1)
    assert "Stale entries: 2" in run("lint", *BASELINE).out
    assert [entry["path"] for entry in accept("a.yaml")] == ["b.yaml"]


def test_the_settings_name_a_baseline_that_works_from_any_folder(write, bad, run, accept, monkeypatch):
    bad("models/a.yaml")
    write("pyproject.toml", "[tool.outlayer]\nbaseline = 'baseline.json'")
    assert "--write-baseline baseline.json" in run("lint").err
    assert len(accept()) == len(accept()) == 1
    monkeypatch.chdir("models")
    assert run("lint").code == 0
    write("baseline.json", '{"version": 1, "accepted": []}')
    assert run("lint").code == 1


def test_accepted_findings_are_not_fixed(write, accept, run):
    before = write("train.py", IMPORT + OLD).read_text()
    accept()
    write("new.py", before)
    assert run("lint", *BASELINE, "--fix", "--unsafe-fixes").code == 0
    assert Path("train.py").read_text() == before != Path("new.py").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("import torch", "not valid JSON"),
        ('{"version": 1, "findings": []}', "is not a baseline"),
        ('{"version": 1, "accepted": [{"path": 1, "rule": "a"}]}', "is not a baseline"),
        ('{"version": 2}', "needs a newer outlayer"),
    ],
)
@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_another_file_is_refused_and_left_whole(write, run, option, content, message):
    file = write("mine", content)
    result = run("lint", option, "mine")
    assert (result.code, file.read_text()) == (2, content)
    assert message in result.err


@pytest.fixture
def mixed(write, bad):
    bad("a.yaml", "b.yaml")
    write("lost.py", TRAIN.format("nowhere"))
    write("warned.py", IMPORT + "x = 1  # outlayer: ignore[no-such-rule]")


def test_statistics_count_rules_and_reasons(mixed, run):
    text = run("lint", "--statistics")
    assert text.code == 1
    assert text.out.startswith("Findings by rule:\n  2  error[softmax-twice]\n  1  warning[unused-ignore]\n\n")
    report = run("lint", "--statistics", "--output-format", "json").json
    (reason,) = {pairing["reason"] for pairing in report["pairings"]} - {None}
    assert f"Unresolved pairings by reason:\n  1  {reason}\n" in text.out
    assert report["statistics"]["findings"][0] == {"rule": "softmax-twice", "severity": "error", "count": 2}
    assert report["statistics"]["unresolved"] == [{"reason": reason, "count": 1}]
    sarif = run("lint", "--statistics", "--output-format", "sarif")
    assert len(sarif.json["runs"][0]["results"]) == 3
    assert "2  error[softmax-twice]" in sarif.err


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"a.py": TRAIN.format("net"), "net.py": LOGITS}, 0),
        ({"a.py": TRAIN.format("net"), "net.py": LOGITS, "b.py": TRAIN.format("nowhere")}, 1),
        ({"a.py": TRAIN.format("net"), "net.py": LOGITS + "# outlayer: ignore[no-such-rule]"}, 1),
        ({"a.py": "print()"}, 1),
        ({}, 1),
    ],
)
def test_fail_on_unresolved(write, run, files, code):
    for name, text in files.items():
        write(name, text)
    result = run("lint", "--fail-on", "unresolved")
    assert (run("lint").code, result.code) == (0, code)
    assert ("b.py:3:1: unresolved: " in result.out) == ("b.py" in files)
    write("pyproject.toml", "[tool.outlayer]\nfail-on = 'unresolved'")
    assert run("lint").code == code


@pytest.mark.parametrize("output_format", ["full", "concise"])
def test_errors_come_last(mixed, write, run, output_format):
    write("more.py", "# outlayer: ignore[no-such-rule]\n" * 10)
    text = run("lint", "--output-format", output_format).out
    assert re.findall(r"(error|warning)\[", text) == ["warning"] * 11 + ["error"] * 2
    assert ("== 2 errors ==" in text) == (output_format == "full")


def test_a_run_on_one_end_of_a_finding_keeps_its_entry(write, run):
    write("nets.py", NETS)
    write("train.py", "import nets, torch\ntorch.nn.BCEWithLogitsLoss()(nets.Plain()(x), y)")
    write("scores.py", CUT.format(0.5))
    write("serve.py", CONFIGURED["serve.py"][0])

    def counts(*paths):
        return run("lint", "--baseline", "known.json", "--output-format", "json", *paths).json.get("baseline")

    run("lint", "--write-baseline", "known.json")
    assert counts("scores.py") is None
    run("lint", "--write-baseline", "known.json", "scores.py")
    assert counts() == {"matched": 1, "stale": 0}
    write("scores.py", CUT.format(0))
    assert counts() == {"matched": 0, "stale": 1}

import json
import random
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import outlayer
from outlayer.records import Edit, Fix, Pairing, Span
from outlayer.reports.findings import View, render
from outlayer.reports.findings.differences import unified_diff


@pytest.fixture
def frame(write, analysed, pairing, at, run):
    """The frame of a finding on the word HEAD of a line, with its loss in another file."""

    def frame(line):
        write("a.py", f"{line}\nloss".encode())
        column = line.index("HEAD") + 1
        analysed(pairing(at("a.py", 1, column, column + 4), at("a.py", 2, 1, 5)))
        return run("lint").out.splitlines()[3:-7]

    return frame


def test_full_shows_head_and_loss_across_files(write, analysed, pairing, at, run):
    write("net.py", "\n".join(["#"] * 9 + ["    return softmax(x)"]))
    write("train.py", "loss = criterion(\n    model(x), y\n)\n")
    analysed(pairing(at("net.py", 10, 12, 22), at("train.py", 1, 8, 2, end_line=3)))
    title, *frame, advice, _, found, counts = run("lint").out.splitlines()
    assert title.startswith("error[softmax-twice]: ")
    assert frame == [
        "  --> train.py:1:8",
        "   |",
        " 1 | loss = criterion(",
        "   |        ^^^^^^^^^^",
        " 2 |     model(x), y",
        "   |     ^^^^^^^^^^^",
        " 3 | )",
        "   | ^ CrossEntropyLoss expects logits",
        "   |",
        "  ::: net.py:10:12",
        "   |",
        "10 |     return softmax(x)",
        "   |            ---------- softmax applied here",
        "   |",
    ]
    assert advice.startswith("help: ")
    assert (found, counts) == ("Found 1 error in 2 files.", "Output and loss pairings: 1 checked, 0 unresolved.")


@pytest.mark.parametrize(
    ("line", "shown", "indent"),
    [
        ("\tx = HEAD", "    x = HEAD", 8),
        ("模型 = HEAD", "模型 = HEAD", 7),
        ("e\u0301 = HEAD", "e\u0301 = HEAD", 4),
        ("'\x1b[2J\x0c' + HEAD", r"'\x1b[2J\x0c' + HEAD", 16),
        ("y[bold] = HEAD", "y[bold] = HEAD", 10),
    ],
)
def test_underlines_stay_under_their_text(frame, line, shown, indent):
    assert frame(line) == [f"1 | {shown}", f"  | {' ' * indent}^^^^ softmax applied here"]


@pytest.mark.parametrize(("before", "after"), [(0, 5000), (5000, 0), (5000, 5000), (111, 2), (112, 2)])
def test_long_lines_are_cut_around_the_span(frame, before, after):
    code, underline, *_ = rows = frame("a" * before + "HEAD" + "b" * after)
    assert max(map(len, rows)) <= 120
    assert code.index("HEAD") == underline.index("^^^^")


def test_a_saved_model_has_no_frame(write, analysed, pairing, run):
    write("a.py", "not shown")
    analysed(pairing(Span("a.py"), Span("a.py")))
    lines = run("lint").out.splitlines()
    assert lines[1] == " --> a.py"
    assert lines[2].startswith("help: ")


@pytest.mark.parametrize("output_format", ["full", "concise", "github"])
def test_text_ends_with_the_counts(write, analysed, at, run, output_format):
    write("a.py", "")
    analysed(Pairing(at("a.py", 3), None, None, None, reason="a custom loss"))
    brief = run("lint", "--output-format", output_format).out
    assert brief.startswith("Nothing was checked")
    assert brief.endswith("0 checked, 1 unresolved (--verbose says why).\n")
    assert "a.py:3:1: unresolved: a custom loss" in run("lint", "--output-format", output_format, "--verbose").out


@pytest.mark.parametrize(
    ("variable", "color", "colored"),
    [("", "auto", False), ("FORCE_COLOR", "auto", True), ("FORCE_COLOR", "never", False), ("NO_COLOR", "always", True)],
)
def test_color(bad, run, monkeypatch, variable, color, colored):
    bad("model.yaml")
    monkeypatch.setenv(variable or "UNRELATED", "1")
    assert ("\x1b[" in run("lint", "--color", color).out) == colored
    assert run("lint", "--color", color, "--output-format", "json").json["version"] == 1


def test_json(bad, run):
    bad("model.yaml")
    report = run("lint", "--output-format", "json").json
    [finding] = report["findings"]
    place = {"path": "model.yaml", "cell": None, "line": 4, "column": 15, "end_line": 4, "end_column": 22}
    assert finding.items() >= {"rule": "softmax-twice", "severity": "error", **place}.items()
    assert finding["fix"]["edits"] == [{"text": "linear", **place}]
    assert [related["line"] for related in finding["related"]] == [5]
    assert report["pairings"] == [{"path": "model.yaml", "cell": None, "line": 5, "status": "checked", "reason": None}]


def test_a_fix_is_shown(bad):
    report = outlayer.lint(bad("model.yaml"))
    [finding] = report.findings
    fix = Fix("Remove the softmax", False, (Edit(finding.span, "linear"),))
    report = replace(report, findings=(replace(finding, fix=fix),))
    assert "fix: Remove the softmax (--fix --unsafe-fixes)" in render(report, "full", View())
    assert "1 fixable with --fix --unsafe-fixes." in render(report, "concise", View())
    [edit] = json.loads(render(report, "json", View()))["findings"][0]["fix"]["edits"]
    assert (edit["text"], edit["line"]) == ("linear", 4)


def test_ci_formats_give_escaped_paths_from_the_repository_root(bad, write, run, monkeypatch):
    write(".git/HEAD", "")
    bad("sub/a,b: 5%.yaml")
    monkeypatch.chdir("sub")
    assert run("lint", "--output-format", "github").out.startswith(
        "::error title=outlayer (softmax-twice),file=sub/a%2Cb%3A 5%25.yaml,line=4,endLine=4,col=15,endColumn=22"
        "::sub/a,b: 5%25.yaml:4:15: softmax-twice: "
    )
    [entry] = run("lint", "--output-format", "gitlab").json
    assert entry["location"] == {"path": "sub/a,b: 5%.yaml", "lines": {"begin": 4, "end": 4}}
    [result] = run("lint", "--output-format", "sarif").json["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "sub/a%2Cb%3A%205%25.yaml"


def test_gitlab_fingerprints_differ_and_survive_moved_lines(bad, write, run):
    text = bad("model.yaml")[0].read_text()

    def fingerprints(gap):
        write("model.yaml", f"{text}{gap}---\n{text}")
        return {entry["fingerprint"] for entry in run("lint", "--output-format", "gitlab").json}

    assert len(fingerprints("")) == 2
    assert fingerprints("") == fingerprints("\n\n")


def test_sarif_has_what_code_scanning_needs(bad, run):
    assert run("lint", "--output-format", "sarif").json["runs"][0]["results"] == []
    bad("model.yaml")
    log = run("lint", "--output-format", "sarif").json
    [result], rules = log["runs"][0]["results"], log["runs"][0]["tool"]["driver"]["rules"]
    assert log["version"] == "2.1.0"
    assert result["ruleId"] in [rule["id"] for rule in rules]
    assert all(rule[key]["text"] for rule in rules for key in ("shortDescription", "fullDescription", "help"))
    [related] = result["relatedLocations"]
    assert f"]({related['id']})" in result["message"]["text"]
    assert related["physicalLocation"]["region"]["startLine"] == 5


@pytest.mark.parametrize("layout", [{"indent": 1}, {"indent": 2, "ensure_ascii": False}, {}])
@pytest.mark.parametrize("as_list", [True, False])
def test_notebook_positions(write, analysed, pairing, at, run, layout, as_list):
    code = 'import os\nprint("é😀\\n]", HEAD)\n'
    cells = [
        {"cell_type": "markdown", "source": ["{[\n", '"source": ['], "metadata": {"cells": [{"source": "x"}]}},
        {"cell_type": "code", "outputs": [{"source": ["HEAD"]}], "source": code.splitlines(True) if as_list else code},
        {"source": ["loss"], "cell_type": "code"},
    ]
    write("nb.ipynb", json.dumps({"cells": cells}, **layout))
    analysed(pairing(at("nb.ipynb", 2, 16, 20, cell=2), at("nb.ipynb", 1, 1, 5, cell=3)))
    assert run("lint", "--output-format", "concise").out.startswith("nb.ipynb:cell 2:2:16: error[softmax-twice] ")
    assert "::: nb.ipynb:cell 3:1:1\n  |\n1 | loss\n" in run("lint").out

    [result] = run("lint", "--output-format", "sarif").json["runs"][0]["results"]
    assert result["message"]["text"].startswith("cell 2, line 2: ")
    lines = Path("nb.ipynb").read_text("utf-8").split("\n")
    regions = [place["physicalLocation"]["region"] for place in result["locations"] + result["relatedLocations"]]
    assert [lines[r["startLine"] - 1][r["startColumn"] - 1 : r["endColumn"] - 1] for r in regions] == ["HEAD", "loss"]
    assert "print" in lines[regions[0]["startLine"] - 1]


def test_a_narrow_terminal_gets_no_longer_line_and_each_label_once(write):
    code = "from torch import nn\ncriterion = nn.CrossEntropyLoss()\nout = nn.Linear(4, 3)(x).softmax(1)\n"
    write("a.py", code + "train_loss = criterion(out, y)\ntest_loss = criterion(out, z)\n")
    text = render(outlayer.lint(), "full", View(verbose=True, width=36))
    assert max(map(len, text.splitlines())) <= 36
    assert text.count("expects logits") == 1


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
def test_a_diff_of_any_lines_applies(write):
    chance = random.Random(0)
    for _ in range(40):
        old, new = ([f"{chance.choice('abcd')}\n" for _ in range(chance.randrange(25))] for _ in range(2))
        file = write("lines", "".join(old).encode())
        diff = "".join(unified_diff(old, new, "lines", "\n"))
        subprocess.run(["patch", "-s", "-p0", "--fuzz=0"], input=diff, text=True, check=True)
        assert file.read_text() == "".join(new)

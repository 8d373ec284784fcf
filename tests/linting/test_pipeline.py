import dataclasses
import os
import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from projects import PROBABILITIES

import outlayer
from outlayer.records import Problem, Span
from outlayer.rules import load_rules


def test_python_interface(bad):
    [path] = bad("model.yaml")
    report = outlayer.lint(path)
    assert [(f.rule, f.span.path, f.span.line) for f in report.findings] == [("softmax-twice", "model.yaml", 4)]
    assert [pairing.status for pairing in report.pairings] == ["checked"]
    assert (report.exit_code, report.ok, report.files) == (1, False, 1)
    assert report == outlayer.lint(["model.yaml"]) == outlayer.lint()
    assert outlayer.lint(path, ignore="softmax-twice").ok
    assert outlayer.lint(path, unsaved={"model.yaml": path.read_text().replace("softmax", "linear")}).ok
    with pytest.raises(dataclasses.FrozenInstanceError):
        report.findings = ()
    with pytest.raises(outlayer.OutlayerError, match="fail-on"):
        outlayer.lint(path, fail_on="never")


def test_a_reader_that_fails_costs_one_file(bad, run, monkeypatch):
    from outlayer.readers.configs import read_config

    def fail_on_a(text, path, *arguments):
        return 1 / 0 if path == "a.yaml" else read_config(text, path, *arguments)

    bad("a.yaml", "b.yaml")
    monkeypatch.setattr("outlayer.readers.files.read_config", fail_on_a)
    result = run("lint", "--exit-zero", "--select", "softmax-twice", "--output-format", "json")
    assert result.code == 2
    assert [finding["rule"] for finding in result.json["findings"]] == ["internal-error", "softmax-twice"]
    assert "ZeroDivisionError" in result.json["findings"][0]["message"]


def test_unreadable_source_is_a_warning_only_in_a_walk(write, analysed):
    write("old.py", "print 'loss'")
    write("model.keras", b"PK\x03\x04 cut short")
    analysed(Problem("unreadable-file", Span("old.py"), "bad syntax"))
    assert [finding.severity for finding in outlayer.lint().findings] == ["error", "warning"]
    assert [finding.severity for finding in outlayer.lint("old.py").findings] == ["error"]


def test_pairings_in_imported_files_count_unless_excluded(write, analysed, pairing, at, found):
    write("main.py", "")
    analysed(pairing(at("main.py", 1), at("lib/trainer.py", 1)))
    assert found("main.py") == [("softmax-twice", "lib/trainer.py")]
    write("pyproject.toml", 'tool.outlayer.exclude = ["lib"]')
    assert found("main.py") == []


def test_progress_shows_only_on_a_terminal_and_is_erased(bad, run, monkeypatch):
    bad("a.yaml", "b.yaml")
    monkeypatch.setattr("outlayer.reports.findings.progress.QUIET_SECONDS", 0)
    assert run("lint", "--no-cache").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    shown = run("lint", "--no-cache").err
    assert "1/2 files" in shown
    assert shown.endswith(" \r")


def test_a_config_is_linted_without_the_heavy_libraries(bad):
    bad("model.yaml")
    command = [sys.executable, "-X", "importtime", "-m", "outlayer", "lint"]
    result = subprocess.run(command, capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "softmax-twice" in result.stdout
    assert "yaml" in imported
    assert not imported & {"rich", "numpy", "h5py", "duckdb", "pathspec", "outlayer.analyser"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")
def test_no_fork_beside_a_native_thread(write):
    for number in range(60):
        write(f"{number}.py", "")
    program = """
import faulthandler, os, outlayer
os.sched_getaffinity = lambda process: range(2)
os.register_at_fork(before=lambda: print("fork"))
faulthandler.dump_traceback_later(60)  # starts a thread that `threading` does not know
print(outlayer.lint().files)
"""
    result = subprocess.run([sys.executable, "-W", "error", "-c", program], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("60\n", "")


def test_threads_can_lint_at_once(write):
    write("a.py", "from torch import nn\nnn.CrossEntropyLoss()(nn.Linear(4, 3)(x).softmax(1), y)")
    before = sys.getrecursionlimit(), list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert {len(report.findings) for report in pool.map(outlayer.lint, ["a.py"] * 20)} == {1}
    assert (sys.getrecursionlimit(), warnings.filters) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("command", "code"),
    [("lint >&-", 1), ("lint --diff >&- 2>&-", 1), ("lint gone 2>&-", 2), ("explain softmax >&-", 0), ("<&- >&-", 0)],
)
def test_closed_streams(bad, command, code):
    bad("model.yaml")
    result = subprocess.run(["sh", "-c", f'"$0" -m outlayer {command}', sys.executable], capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (code, b"", b"")


def test_the_report_outlives_the_reader_of_standard_error(write):
    write("notes.txt", "")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as broken:
        command = [sys.executable, "-m", "outlayer", "lint", "notes.txt"]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=broken, text=True)
    assert (result.returncode, result.stdout[:19]) == (0, "Nothing was checked")


def test_a_syntax_error_names_the_python_that_parsed(write):
    (finding,) = outlayer.lint(write("a.py", "import torch\ntorch.nn.MSELoss() x")).findings
    assert f"Python 3.{sys.version_info.minor}" in finding.message


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_sigterm_during_a_fix_leaves_nothing_behind(write, run, monkeypatch):
    file = write("a.yaml", "final_activation: linear\nloss: NLLLoss\n")
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGTERM))
    assert run("lint", "--fix", "--unsafe-fixes").code == 143
    assert (os.listdir(), "NLLLoss" in file.read_text()) == (["a.yaml"], True)


@pytest.mark.parametrize(("name", "needed"), [("train.py", set()), ("model.yaml", {"yaml"})])
def test_a_small_lint_loads_no_heavy_library_that_it_does_not_need(write, bad, name, needed):
    write("train.py", PROBABILITIES + "nn.CrossEntropyLoss()(model(x), y)")
    bad("model.yaml")
    load_rules()  # in a checkout, the first use compiles them
    command = [sys.executable, "-X", "importtime", "-m", "outlayer", "lint", name]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "softmax-twice" in result.stdout
    assert set(result.stderr.split()) & {"yaml", "pydantic", "typer", "rich", "numpy", "pygls", "duckdb"} == needed

"""What every command shares: help, version, completion, and the ways of ending."""

import os
import subprocess
import sys

import pytest

import outlayer


def test_bare_command_is_help_off_a_terminal(run):
    result = run()
    assert (result.code, result.out) == (0, run("--help").out)
    assert all(command in result.out for command in ("suggest", "wizard", "lint", "explain"))


def test_version(run):
    assert run("--version").out == f"outlayer {outlayer.__version__}\n"


def test_rules_before_the_command_are_not_dropped_in_silence(run):
    result = run("--rules", "mine.yaml", "explain")
    assert result.code == 2
    assert "outlayer explain --rules mine.yaml" in result.err


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("suggest --task multi", ["multiclass", "multilabel"]),
        ("suggest --task count --activation ", ["exponential", "softplus"]),
        ("suggest --rules missing.yaml --task ord", ["ordinal"]),
        ("suggest --framework t", ["torch", "transformers"]),
        ("suggest --loss f", ["focal"]),
        ("lint train.py --task multi", ["multiclass", "multilabel"]),
        ("lint --output-format git", ["github", "gitlab"]),
        ("lint --fix --uns", ["--unsafe-fixes"]),
        ("explain softp", ["softplus"]),
    ],
)
def test_completion(run, monkeypatch, typed, offered):
    monkeypatch.setenv("_OUTLAYER_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"outlayer {typed}")
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ") + 1))
    assert run().out.split() == offered


def test_an_internal_error_is_one_line(run, monkeypatch):
    monkeypatch.setattr("outlayer.advice.make_plan", lambda *_: 1 / 0)
    result = run("suggest", "--task", "binary")
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert "ZeroDivisionError" in result.err


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_a_closed_pipe_is_quiet(output_format):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "outlayer", "suggest", "--task", "binary", "--output-format", output_format]
    process = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=os.environ | {"PYTHONUNBUFFERED": ""})
    os.close(writer)
    assert process.stderr == b""


def test_the_shell_loads_no_heavy_library():
    program = "import sys, outlayer.cli.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "yaml", "rich", "plotext", "numpy", "outlayer.advice"} & set(loaded)

"""The package works away from the checkout, with only its own dependencies."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def call(*command, cwd, stdin="", code=0):
    process = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True)
    assert process.returncode == code, process.stdout + process.stderr
    return process.stdout


def from_wheel(source):
    call(sys.executable, "-m", "build", cwd=source)  # by way of the source distribution
    (wheel,) = source.glob("dist/*.whl")
    return wheel


def from_git(source):
    call("git", "init", cwd=source)
    call("git", "add", ".", cwd=source)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    call("git", *identity, "commit", "--no-verify", "-m", "Test", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("package", [from_wheel, from_git])
def test_installed_package_does_its_three_jobs(tmp_path, package):
    source, programs = tmp_path / "source", tmp_path / "venv" / "bin"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__", "*.jsonl"))
    for name in ("pyproject.toml", "README.md", "rules.yaml", "hatch_build.py"):
        shutil.copy(ROOT / name, source)
    call(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    call(*pip, "install", "--no-compile", package(source), cwd=tmp_path)
    shutil.rmtree(source)

    # The wheel comes with its rules ready to use.
    program = "import sys, outlayer.rules; outlayer.rules.load_rules(); print({'yaml', 'pydantic'} & set(sys.modules))"
    assert call(programs / "python", "-I", "-c", program, cwd=tmp_path) == "set()\n"

    def outlayer(arguments, **options):
        return call(programs / "outlayer", *arguments.split(), cwd=tmp_path, **options)

    assert "binary_crossentropy" in outlayer("suggest --task multilabel --classes 17")
    assert "--task multilabel --classes 17" in outlayer("wizard", stdin="1\nyes\n17\nkeras\n")
    assert "0.6652" in outlayer("explain softmax --values 1,3,2")

    config = outlayer("suggest --task multilabel --classes 17 --output-format yaml")
    (tmp_path / "right.yaml").write_text(config)
    (tmp_path / "wrong.yaml").write_text(config.replace("sigmoid", "softmax"))
    outlayer("lint right.yaml")
    assert "softmax-multilabel" in outlayer("lint wrong.yaml", code=1)

    assert call(programs / "python", "-m", "outlayer", "--version", cwd=tmp_path).startswith("outlayer ")
    assert list(tmp_path.glob("venv/lib/*/site-packages/outlayer/py.typed"))

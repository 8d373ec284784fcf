"""The accuracy benchmark, on a small repository whose answers are known."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "accuracy.py"
RIGHT = "from torch import nn\nout = nn.Linear(8, 3)(x)\nnn.CrossEntropyLoss()(out, y)\n"
WRONG = RIGHT.replace("(x)", "(x).softmax(1)")


def accuracy(*arguments):
    return subprocess.run([sys.executable, SCRIPT, "clones", *arguments], capture_output=True, text=True)


def commit(clone):
    git = [
        "git",
        "-C",
        clone,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]
    for command in ("init", "add .", "commit --no-verify -m Test"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


@pytest.mark.slow
def test_each_table_is_scored(write):
    write("clones/a+b/right.py", RIGHT)
    write("clones/a+b/kept.py", WRONG)
    write("clones/a+b/mended.py", WRONG)
    first = commit("clones/a+b")
    write("clones/a+b/mended.py", RIGHT)
    second = commit("clones/a+b")
    tables = {
        "lint": f"""verdict needs repo commit path places
            bug code a/b {first} kept.py kept.py@2
            bug code a/b {first} right.py right.py@2
            bug data a/b {first} right.py right.py@2
            clean code a/b {first} right.py right.py@2
            clean code a/b {first} mended.py mended.py@2""",
        "plants": f"""stage repo commit path line column length text harms lint cell
            loss a/b {first} right.py 2 7 18 {{}}.softmax(1) right.py@3 .
            loss a/b {first} right.py 2 7 18 {{}}.float() right.py@3 .
            prediction a/b {first} kept.py 2 7 18 {{}}.float() kept.py@3 .""",
        "mended": f"""stage repo commit fixed places lint
            loss a/b {first} {second} mended.py@2 .
            loss a/b {first} {second} kept.py@2 .""",
        "corpus": f"repo commit\n a/b {first}",
        "projects": f"repo commit\n a/b {second}",
    }
    tables["first_sight"] = tables["plants"]
    for name, table in tables.items():
        write(f"cases/{name}.tsv", "\n".join("\t".join(line.split()) for line in table.splitlines()))
    result = accuracy("--cases", "cases")
    assert result.stdout.splitlines() == [
        "lint: 1 of 2 bugs found, 1 as errors; of 2 clean files, 1 false errors, 0 warned, 2 checked",
        "plants: 1 of 2 found at the loss; 0 of 1 found at the prediction",
        "first_sight: 1 of 2 found at the loss; 0 of 1 found at the prediction",
        "mended: 1 of 2 found at the loss",
        "corpus: 2 errors, 0 warnings; 3 pairings checked, 0 unresolved",
        "projects: 1 errors, 0 warnings; 3 pairings checked, 0 unresolved",
    ]
    assert "still reported after the fix\ta/b\tkept.py@2" in result.stderr


def test_it_says_how_to_get_a_missing_clone(write):
    result = accuracy("corpus", "--repo", "pytorch/examples")
    create, fetch = result.stdout.splitlines()
    assert (result.returncode, create) == (2, "git init --quiet --bare clones/pytorch+examples")
    assert fetch.startswith("git -C clones/pytorch+examples fetch --depth=1 https://github.com/pytorch/examples ")

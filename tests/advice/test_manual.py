"""The examples in the manual's pages on suggest and on label files."""

import re
import shlex

import numpy as np
import pandas
import pytest
from frameworks import Program, run_programs
from manual import DOCS, code_blocks
from snippets import briefly

import outlayer


@pytest.fixture
def pets(write):
    sizes = np.random.default_rng(0).normal(size=(200, 2))
    kinds = np.array(["cat", "dog", "owl"])[np.digitize(sizes[:, 0], [-0.5, 0.5])]
    table = pandas.DataFrame({"weight": sizes[:, 0], "height": sizes[:, 1], "kind": kinds})
    return write("pets.csv", table.to_csv(index=False))


def test_the_commands_that_read_labels(run, write, capsys):
    write("train.csv", "tags,healthy,rust,scab\n" + "a b,1,0,0\na,0,1,0\nb,0,0,1\n" * 4)
    write("wine.data", "".join("0.5," * 13 + f"{row % 3 + 1}\n" for row in range(12)))
    for name in ("cat", "dog"):
        write(f"images/train/{name}/1.png", "")
    commands = code_blocks("labels.md", "sh")[0].splitlines()
    tasks = [run(*shlex.split(command)[1:], "--output-format", "json").json["task"] for command in commands]
    assert tasks == ["multilabel", "multiclass", "ordinal", "binary"]
    exec(code_blocks("labels.md", "python")[0], {"outlayer": outlayer})
    assert capsys.readouterr().out == "multilabel 0\n"


def test_suggest_from_python(capsys):
    example = code_blocks("suggest.md", "python")[0]
    exec(example, {})
    assert capsys.readouterr().out == example.rpartition("# ")[2]


def test_the_piped_wizard(run):
    (command,) = code_blocks("suggest.md", "sh")
    replies = shlex.split(command)[1].replace("\\n", "\n")
    assert run("wizard", stdin=replies).out.endswith("--task multilabel --classes 17\n")


def test_the_commands_that_explain(run):
    commands = re.findall(r"^\| `outlayer (explain.*?)`", (DOCS / "suggest.md").read_text(encoding="utf-8"), re.M)
    assert {run(*command.split()).code for command in commands} == {0}


@pytest.mark.slow
@pytest.mark.parametrize(("runtime", "framework"), [("keras-torch", "keras"), ("torch", "torch")])
def test_from_a_csv_file_to_a_trained_model(run, pets, runtime, framework):
    command = code_blocks("labels.md", "sh")[1].partition(">")[0]
    snippet = run(*shlex.split(command)[1:], "--framework", framework).out
    loading = code_blocks("labels.md", "python")[1].replace('"pets.csv"', repr(str(pets)))
    program = Program(loading + briefly(snippet), wanted=('(predictions == test["kind"]).mean()',))
    (right,) = run_programs(runtime, {"pets": program})["pets"]
    assert right > 0.8

"""The examples in the manual's pages on suggest and on label files."""

import re
import shlex

import numpy as np
import pandas
import pytest
from frameworks import Program, run_programs
from manual import DOCS, code_blocks, magnitude_rules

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
def test_from_a_table_to_a_score(run, pets):
    command = code_blocks("labels.md", "sh")[1].partition(">")[0]
    script = run(*shlex.split(command)[1:]).out.replace('"pets.csv"', repr(str(pets)))
    program = Program(f"import io, sys; sys.stdout = printed = io.StringIO()\n{script}", wanted=("printed.getvalue()",))
    (printed,) = run_programs("torch", {"pets": program})["pets"]
    shown = code_blocks("labels.md", "text")[0]
    assert re.sub(r"\d", "0", printed).splitlines()[:7] == re.sub(r"\d", "0", shown).splitlines()[:7]
    assert float(re.search("accuracy: (.*)", printed)[1]) > 0.8


@pytest.mark.slow
def test_the_manuals_own_task_trains(write):
    x = np.random.default_rng(0).normal(size=(200, 2))
    snippet = outlayer.suggest("magnitude", framework="torch", rules=write("mine.yaml", magnitude_rules())).snippet
    program = Program(snippet, {"x_train": x, "y_train": np.exp(9 + 3 * x[:, 0]), "x_test": x}, ("relative_error",))
    assert run_programs("torch", {"sizes": program})["sizes"][0] < 0.3

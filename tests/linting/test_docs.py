import json
import re
import runpy
import shlex
import zipfile
from pathlib import Path

import pytest
import yaml
from manual import code_blocks

ROOT = Path(__file__).parents[2]
TRAIN = """\
from torch import nn
criterion = nn.CrossEntropyLoss()
probabilities = nn.Linear(4, 10)(x).softmax(1)
"""


def test_the_rule_reference_is_current():
    generator = runpy.run_path(str(ROOT / "scripts" / "generate_rules_page.py"))
    assert generator["PAGE"].read_text("utf-8") == generator["page"](), "Run scripts/generate_rules_page.py."


def test_the_settings_example_does_what_it_says(write, bad, found):
    write("pyproject.toml", code_blocks("lint.md", "toml")[0])
    bad("model.yaml", "tutorials/model.yaml", "experiments/old/model.yaml", "tagger/model.yaml")
    assert found() == [("softmax-twice", "model.yaml"), ("softmax-multilabel", "tagger/model.yaml")]


def test_the_recipes_commands_run(bad, run):
    bad("model.yaml")
    recipes = code_blocks("ci.md", "yaml")
    assert all(map(yaml.safe_load, recipes))
    commands = re.findall(r"outlayer (lint[^>#\n]*)", "".join(recipes))
    assert [run(*shlex.split(command)).code for command in commands] == [1, 0, 0, 1]


@pytest.mark.parametrize("page", ["lint.md", "baselines.md", "fixes.md", "saved-models.md"])
def test_the_commands_run(page, write, bad, run):
    bad("configs/model.yaml")
    write("train.py", TRAIN)
    with zipfile.ZipFile("model.keras", "w") as archive:
        archive.writestr("config.json", json.dumps({"class_name": "Sequential", "config": {"layers": []}}))
    lines = re.findall(r"^\$ ([^#<\n]*)", "".join(code_blocks(page, "console")), re.MULTILINE)
    assert lines
    for line in lines:
        piped = ""
        for command in line.split("|"):
            result = run(*shlex.split(command)[1:], stdin=piped)
            assert result.code in (0, 1), result.err
            piped = result.out


def test_the_config_examples_do_what_they_say(write, found):
    own, team = code_blocks("configs.md", "yaml")
    write("own.yaml", own)
    write("team.yaml", team)
    assert found() == [("softmax-twice", "team.yaml")]


def test_the_ignore_comment_and_the_python_example_work(write, found, capsys):
    comment, example = code_blocks("lint.md", "python")
    write("configs/model.yaml", "final_activation: linear\nloss: CrossEntropyLoss")
    write("train.py", TRAIN + comment)
    exec(example, {})
    assert capsys.readouterr().out == ""
    write("train.py", TRAIN + comment.partition("#")[0])
    assert found() == [("softmax-twice", "train.py")]


def test_the_json_example_has_the_real_keys(bad, run):
    bad("model.yaml")
    shown, real = json.loads(code_blocks("lint.md", "json")[0]), run("lint", "--output-format", "json").json
    for part in ("findings", "pairings"):
        assert shown[part][0].keys() == real[part][0].keys()


def test_the_baseline_example_is_what_is_written(write, run):
    net = "class Net(nn.Module):\n  def __init__(self):\n    self.fc = nn.Linear(4, 3)\n  def forward(self, x):\n"
    write("net.py", f"from torch import nn\n{net}    return self.fc(x).softmax(1)\nnn.CrossEntropyLoss()(Net()(x), y)")
    write("pyproject.toml", code_blocks("baselines.md", "toml")[0])
    run("lint", "--write-baseline", "outlayer-baseline.json")
    assert Path("outlayer-baseline.json").read_text() == code_blocks("baselines.md", "json")[0]
    assert run("lint").code == 0

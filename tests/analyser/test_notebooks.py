"""Notebooks: one namespace, and findings at the right cell, line and column."""

import pytest
from analyser.programs import examine

HEAD = "from torch import nn\nmodel = nn.Sequential(nn.Linear(8, 3), nn.Softmax(dim=1))"
RIGHT = "from torch import nn\nmodel = nn.Linear(8, 3)"
LOSS = "nn.CrossEntropyLoss()(model(x), y)"
WRONG = LOSS + "  # expect: error softmax-twice"

NOTEBOOKS = {
    "cells share names": [("markdown", "# Title"), HEAD, "", WRONG],
    "a later cell rebinds": [HEAD, "model = nn.Linear(8, 3)", LOSS],
    "a later cell does not change an earlier one": [HEAD, WRONG, "model = nn.Linear(8, 3)"],
    "text is not code": [HEAD, ("markdown", "model = 1"), ("raw", "model = 2"), WRONG],
    "magics and shell lines": [HEAD, f"%matplotlib inline\n!pip list\nfiles = !ls\nmodel?\n??model\n{WRONG}"],
    "a continued shell line": [HEAD, f"!wget -q \\\n    -O data.zip \\\n    it's-here\n{WRONG}"],
    "an indented magic": [HEAD, f"if colab:\n    !pip list\nfor i in turns:\n    %cd ..\n    {WRONG}"],
    "a timed line": [HEAD, f"%time loss = {WRONG}"],
    "a timed line rebinds": [HEAD, "%time model = nn.Linear(8, 3)", LOSS],
    "a timed cell": [HEAD, f"%%time\n{WRONG}"],
    "a captured cell": [f"%%capture out\n{HEAD}", WRONG],
    "another language": [HEAD, "%%bash\nmodel=1", "%%writefile other.py\nmodel = 2", WRONG],
    "operators that start a line": [HEAD, f"text = ('%d'\n    % 3)\nsame = (1\n    != 2)\n{WRONG}"],
    "a magic inside a string": [HEAD, f'text = """\n!not a command \\\n%nor this"""\n{WRONG}'],
    "commands without their percent sign": [HEAD, "pip install torch", "cd ..", "ls -la", WRONG],
    "an indented cell": [HEAD, f"  loss = 0\n  {WRONG}"],
    "await": [HEAD, f"await download()\n{WRONG}"],
    "Windows line ends": [HEAD, f"!ls \\\r\n  -l\r\n{WRONG}\r\n"],
    "a broken cell that rebinds": [HEAD, "model = nn.Linear(8, 3", LOSS + "  # expect: unresolved: cannot be followed"],
    "a cell that raises": [HEAD, "raise SystemExit", WRONG],
    "a cell that asserts": [HEAD, "assert False, 'stop here'", WRONG],
    "a cell that exits": [HEAD, "import sys\nsys.exit()", WRONG],
    "a comment before the cell magic": [HEAD, f"# @title Train\n%%time\n{WRONG}"],
    "a magic with an open bracket": [HEAD, f"!echo :( don't\n%env A=[\n{WRONG}"],
    "a function called after its model is rebound": [HEAD, f"def fit():\n    {LOSS}", "model = nn.Linear(8, 3)\nfit()"],
    "a class defined twice": [
        "from torch import nn\nclass Net(nn.Linear):\n    def forward(self, x): return super().forward(x).softmax(1)",
        "class Net(nn.Linear): pass",
        f"model = Net(8, 3)\n{LOSS}",
    ],
    "a magic beside a continued line": [HEAD, f"!ls\ntext = ('%d'\n    %count)\n{WRONG}"],
    "half an emoji": [("markdown", "\ud83d"), HEAD, f"text = '\ude00\\ud83d'; {WRONG}"],
    "a written script": [f"%%writefile train.py\n{HEAD}\nif __name__ == '__main__':\n    {WRONG}", "!python train.py"],
    "a written script has its own names": [
        HEAD,
        f"%%writefile a.py\nfrom torch import nn\n{LOSS}  # expect: unresolved: `model` is not defined",
    ],
    "a written module": [f"%%writefile net.py\n{HEAD}", f"from net import *\n{WRONG}"],
    "a right written module": [f"%%file net.py\n{RIGHT}", f"from net import *\n{LOSS}"],
    "a written package": [
        f"%%writefile lib/train.py\nfrom .net import model, nn\ndef fit():\n    {WRONG}",
        f'%%writefile "lib/net.py"\n{HEAD}',
        "from lib import train\ntrain.fit()",
    ],
    "an appended file": [f"%%writefile a.py\n{HEAD}", f"%%writefile -a a.py\n{WRONG}"],
    "a file that is mended by appending": [f"%%writefile a.py\n{HEAD}", f"%%writefile -a a.py\n{RIGHT}\n{LOSS}"],
    "a module written twice": [
        f"%%writefile net.py\n{RIGHT}",
        f"from net import model\nfrom torch import nn\n{LOSS}  # expect: unresolved: cannot be traced",
        f"%%writefile net.py\n{HEAD}",
    ],
    "a written file that is not Python": [f"%%writefile notes.txt\n{HEAD}\n{LOSS}", RIGHT, LOSS],
    "a broken written file": [f"%%writefile a.py\n{LOSS})  # expect: warning unreadable-file", RIGHT, LOSS],
    "a broken cell costs only itself": [HEAD, "def broken(:", WRONG],
    "a broken cell with a loss": [HEAD, f"{LOSS})  # expect: warning unreadable-file", WRONG],
}


@pytest.mark.parametrize("cells", NOTEBOOKS.values(), ids=NOTEBOOKS)
def test_cells(write, cells):
    examine(write, {"lesson.ipynb": cells})


def test_a_notebook_imports_project_files(write):
    examine(
        write, {"net.py": HEAD, "notebooks/a.ipynb": ["import sys\nsys.path.append('..')\nfrom net import *", WRONG]}
    )


def test_only_its_own_notebook_sees_a_written_module(write):
    user = f"from net import *\n{LOSS}"
    notebooks = {"a.ipynb": [f"%%writefile net.py\n{HEAD}", f"from net import *\n{WRONG}"], "b.ipynb": [user]}
    examine(write, {"net.py": RIGHT, "c.py": user, **notebooks})


@pytest.mark.parametrize("path", ["lesson.ipynb", "lesson.py"])
def test_columns_count_characters(write, path):
    lines = ["from torch import nn", "név = '模型🙂'; out = nn.Linear(8, 3)(x).softmax(1)", f"é = 'ü'; {WRONG}"]
    lines[2] = lines[2].replace("model(x)", "out")
    (finding,) = examine(write, {path: ["\n".join(lines)] if path.endswith("nb") else "\n".join(lines)}).findings
    spans = [finding.span, *(related.span for related in finding.related)]
    shown = [lines[span.line - 1][span.column - 1 : span.end_column - 1] for span in spans]
    assert any(text.endswith("softmax(1)") for text in shown)
    assert any(text.startswith("nn.CrossEntropyLoss()") and text.endswith(")") for text in shown)

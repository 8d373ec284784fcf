"""The fixed cost of `outlayer lint`: one small file, beside a Python that only imports `ast` and typer."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import OUTLAYER, Comparison, compare

CONFIG = """\
task: multilabel
classes: 17
framework: keras
output: {units: 17, activation: softmax}
loss: binary_crossentropy
"""
PROGRAM = """\
import torch
from torch import nn

model = nn.Sequential(nn.Linear(64, 10), nn.Softmax(dim=1))
loss = nn.CrossEntropyLoss()(model(torch.zeros(8, 64)), torch.zeros(8).long())
"""


def add_line(file: Path) -> None:
    file.write_text(file.read_text() + "\n")


def run(scratch: Path) -> Iterator[Comparison]:
    (scratch / "model.yaml").write_text(CONFIG)
    (scratch / "train.py").write_text(PROGRAM)
    peer = "import ast, typer", [sys.executable, "-c", "import ast, typer"]
    for kind, file in (("Python file", "train.py"), ("config", "model.yaml")):
        lint = [OUTLAYER, "lint", file]
        yield compare(f"lint one small {kind}, unchanged", lint, *peer, runs=15, cwd=scratch)
        edit = partial(add_line, scratch / file)
        yield compare(f"lint one small {kind}, just edited", lint, *peer, runs=15, cwd=scratch, prepare=edit)
        yield compare(f"lint one small {kind}, --no-cache", [*lint, "--no-cache"], *peer, runs=15, cwd=scratch)

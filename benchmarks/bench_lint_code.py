"""Lint a folder of Python code beside ruff, and at ten times the size.

Set OUTLAYER_CLONES to a folder of clones, as for accuracy.py. Without it, only generated projects are timed.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from repositories import Clones, read_table
from timing import OUTLAYER, Comparison, compare, tool

RUFF = [tool("ruff"), "check", "--no-cache", "--isolated", "--exit-zero", "."]
LINT = [OUTLAYER, "lint", "--no-cache", "--exit-zero"]

NETWORK = """\
from torch import nn


class Net(nn.Module):
    def __init__(self, classes):
        super().__init__()
        sizes = [784, 256, 128, 64]
        self.hidden = nn.ModuleList(nn.Linear(a, b) for a, b in zip(sizes, sizes[1:]))
        self.head = nn.Linear(sizes[-1], classes)

    def forward(self, x):
        for layer in self.hidden:
            x = layer(x).relu()
        return self.head(x){ending}
"""
TRAINER = """\
import torch
from net import Net


def train(model, criterion, loader):
    optimizer = torch.optim.Adam(model.parameters())
    for x, y in loader:
        optimizer.zero_grad()
        criterion(model(x.flatten(1)), y).backward()
        optimizer.step()


train(Net({classes}), torch.nn.CrossEntropyLoss(), torch.load("batches.pt"))
"""


def generate(folder: Path, projects: int) -> Path:
    """Small projects, of which every tenth has a fault."""
    for number in range(projects):
        project = folder / f"project{number}"
        project.mkdir(parents=True)
        (project / "net.py").write_text(NETWORK.format(ending="" if number % 10 else ".softmax(1)"))
        (project / "train.py").write_text(TRAINER.format(classes=number + 2))
    return folder


def export_corpus(clones: Clones, folder: Path) -> Path:
    rows = read_table("corpus")
    clones.require(rows)
    for row in rows:
        clones.export(row["repo"], row["commit"], folder / row["repo"].replace("/", "+"))
    return folder


def run(scratch: Path) -> Iterator[Comparison]:
    if clones := os.environ.get("OUTLAYER_CLONES"):
        corpus = export_corpus(Clones(Path(clones)), scratch / "corpus")
        yield compare("lint, the corpus", LINT, "ruff check --no-cache", RUFF, runs=3, cwd=corpus)
    small, large = generate(scratch / "small", 200), generate(scratch / "large", 2_000)
    yield compare("lint, 400 generated files", LINT, "ruff check --no-cache", RUFF, cwd=small)
    yield compare("lint, 4,000 generated files", [*LINT, large], "the same on 400", [*LINT, small], runs=3)

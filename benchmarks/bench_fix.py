"""Working out and verifying fixes, beside a plain lint and beside ruff's own diff."""

from collections.abc import Iterator
from pathlib import Path

from timing import OUTLAYER, Comparison, compare, tool

PROGRAM = """\
import os

import torch
from torch import nn

model = nn.Sequential(nn.Linear(64, 10))
loss = nn.NLLLoss()(model(torch.zeros(8, 64)), torch.zeros(8).long())
"""


def run(scratch: Path) -> Iterator[Comparison]:
    for count in (1, 100, 1000):
        folder = scratch / f"fix-{count}"
        folder.mkdir()
        for number in range(count):
            (folder / f"train_{number}.py").write_text(PROGRAM)
        job, ours = f"--diff, {count:,} to fix", [OUTLAYER, "lint", "--no-cache", "--diff"]
        yield compare(job, ours, "a plain lint", [OUTLAYER, "lint", "--no-cache"], runs=3, cwd=folder)
        yield compare(job, ours, "ruff --diff", [tool("ruff"), "check", "--no-cache", "--diff"], runs=3, cwd=folder)

"""Each kind of input, option and format of lint at ten times its usual size. A ratio above 10 grows too fast."""

import json
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import OUTLAYER, Comparison, compare, measure

IMPORTS = "import torch\nfrom torch import nn\n"
FAULT = "model_{0} = nn.Sequential(nn.Linear(64, 10))\nloss_{0} = nn.NLLLoss()(model_{0}(x), y)\n"
FORMATS = ("full", "concise", "json", "github", "gitlab", "sarif")
FIXING = ["--diff", "--unsafe-fixes"]


def notebook(folder: Path, size: int) -> None:
    output = {"output_type": "stream", "name": "stdout", "text": [f"epoch {epoch}\n" for epoch in range(20)]}
    sources = [IMPORTS, *(FAULT.format(number % 5) for number in range(size))]
    cells = [{"cell_type": "code", "source": source.splitlines(True), "outputs": [output]} for source in sources]
    (folder / "train.ipynb").write_text(json.dumps({"cells": cells, "nbformat": 4}, indent=1))


def script(folder: Path, size: int) -> None:
    (folder / "train.py").write_text(IMPORTS + "".join(map(FAULT.format, range(size))))


def ignored(folder: Path, size: int) -> None:
    fault = "# outlayer: ignore[missing-activation]\n" + FAULT
    (folder / "train.py").write_text(IMPORTS + "".join(map(fault.format, range(size))))


def files(folder: Path, size: int) -> None:
    for number in range(size):
        (folder / f"train_{number}.py").write_text(IMPORTS + FAULT.format(number))


def config(folder: Path, size: int) -> None:
    model = "  - name: m{}\n    output: {{units: 10, activation: softmax}}\n    loss: CrossEntropyLoss\n"
    (folder / "models.yaml").write_text("framework: torch\nmodels:\n" + "".join(map(model.format, range(size))))


def saved_model(folder: Path, size: int) -> None:
    layers = [{"class_name": "Dense", "config": {"name": f"d{number}", "units": 3}} for number in range(size)]
    with zipfile.ZipFile(folder / "model.keras", "w") as archive:
        archive.writestr("config.json", json.dumps({"class_name": "Sequential", "config": {"layers": layers}}))


JOBS: list[tuple[str, Callable[[Path, int], None], list[str]]] = [
    *(("cells with a fault", notebook, ["--output-format", name]) for name in FORMATS),
    ("cells with a fault", notebook, FIXING),
    ("faults in a script", script, []),
    ("faults in a script", script, FIXING),
    ("faults in a script", script, ["--baseline", "baseline.json"]),
    ("ignore comments", ignored, []),
    ("files with a fault", files, ["--statistics"]),
    ("files with a fault", files, FIXING),
    ("models in a config", config, []),
    ("models in a config", config, FIXING),
    ("layers in a saved model", saved_model, []),
]


def run(scratch: Path) -> Iterator[Comparison]:
    for number, (what, make, options) in enumerate(JOBS):
        commands = []
        for size in (1_000, 100):
            (folder := scratch / f"{number}-{size}").mkdir()
            make(folder, size)
            if "--baseline" in options:
                measure([OUTLAYER, "lint", "--write-baseline", "baseline.json"], folder)
            arguments = [folder / option if option.endswith(".json") else option for option in options]
            commands.append([OUTLAYER, "lint", "--no-cache", folder, *arguments])
        name = " ".join([f"lint, 1,000 {what}", *options])
        yield compare(name, commands[0], "the same on 100", commands[1], runs=1, cwd=scratch)

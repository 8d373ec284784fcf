"""How soon the server's findings follow an edit, in a project of 100,000 lines, beside a lint of that project."""

import asyncio
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench_lint_code import LINT, NETWORK, TRAINER
from timing import Comparison, Cost, measure

EDITS = 21
FILES = 400  # of about 250 lines each
HELPER = """

def prepare_{0}(rows, scale=1.0):
    kept = [row for row in rows if row["id"] % 7 != {0}]
    total = sum(row["weight"] for row in kept)
    for row in kept:
        row["weight"] *= scale / total
    return sorted(kept, key=lambda row: row["id"])
"""
HELPERS = "".join(map(HELPER.format, range(30)))


def generate(folder: Path) -> None:
    """A package of models, a script that trains each, and one function that all the scripts train with."""
    (folder / "models").mkdir(parents=True)
    (folder / "models" / "__init__.py").touch()
    (folder / "pyproject.toml").touch()
    trainer, _, call = TRAINER.replace("from net import Net\n", "").rpartition("\n\n")
    (folder / "trainer.py").write_text(trainer + HELPERS)
    for number in range(FILES // 2):
        (folder / "models" / f"net_{number}.py").write_text(NETWORK.format(ending="") + HELPERS)
        imports = f"import torch\nfrom models.net_{number} import Net\nfrom trainer import train\n"
        (folder / f"run_{number}.py").write_text(imports + HELPERS + call.format(classes=number + 2))


async def latencies(project: Path) -> tuple[Cost, Cost]:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from editor import editing

    model, trainer = project / "models" / "net_7.py", project / "trainer.py"
    async with editing(project) as editor:

        async def median(path: Path, right: str, wrong: str) -> Cost:
            """Make a fault and undo it, in turns, and wait each time for the findings of the trainer."""
            seconds = []
            for number in range(EDITS + 1):
                start, is_wrong = time.perf_counter(), number % 2 == 0
                editor.replace(path, *((right, wrong) if is_wrong else (wrong, right)))
                await editor.until(lambda is_wrong=is_wrong: editor.has_findings(trainer) == is_wrong)
                seconds.append(time.perf_counter() - start)
                await asyncio.sleep(0.2)
            return Cost(statistics.median(seconds))

        editor.open(model)
        editor.open(trainer)
        await editor.shows(trainer)
        return (
            await median(model, "self.head(x)", "self.head(x).softmax(1)"),
            await median(trainer, "model(x.flatten(1))", "model(x.flatten(1)).softmax(1)"),
        )


def edit(project: Path) -> tuple[Cost, Cost]:
    return asyncio.run(latencies(project))


def run(scratch: Path) -> Iterator[Comparison]:
    generate(project := scratch / "project")
    whole = measure(LINT, project)
    with ProcessPoolExecutor(1) as pool:  # or the client's memory would count in the peak of later commands
        model, trainer = pool.submit(edit, project).result()
    yield Comparison("server, an edit to a model", "lint --no-cache", model, whole)
    yield Comparison(f"server, an edit to a trainer that {FILES // 2} scripts use", "lint --no-cache", trainer, whole)

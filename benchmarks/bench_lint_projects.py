"""Lint each project of projects.tsv by itself: with no cache beside ruff, and a second time beside one small file.

Set OUTLAYER_CLONES to a folder of clones, as for accuracy.py. Each project's times go to standard error.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from bench_lint_code import LINT, RUFF
from bench_lint_startup import PROGRAM
from repositories import Clones, read_table
from timing import OUTLAYER, Comparison, Cost, compare, measure


def total(costs: list[Cost], per: int = 1) -> Cost:
    return Cost(sum(cost.seconds for cost in costs) / per, max(cost.megabytes for cost in costs))


def run(scratch: Path) -> Iterator[Comparison]:
    if not (folder := os.environ.get("OUTLAYER_CLONES")):
        return
    clones, rows = Clones(Path(folder)), read_table("projects")
    clones.require(rows)
    (small := scratch / "small").mkdir()
    (small / "train.py").write_text(PROGRAM)
    first, second = [], []
    for row in rows:
        project = scratch / row["repo"].replace("/", "+")
        clones.export(row["repo"], row["commit"], project, configs=True)
        measure(RUFF, project)  # warms the disk cache
        first.append(Comparison(row["repo"], "ruff", measure(LINT, project), measure(RUFF, project)))
        cached = [OUTLAYER, "lint", "--exit-zero"]
        second.append(compare(row["repo"], cached, "", [*cached, small / "train.py"], runs=3, cwd=project))
        print(f"{row['repo']}: {first[-1].ours}; ruff {first[-1].theirs}; again {second[-1].ours}", file=sys.stderr)

    ours, theirs = total([each.ours for each in first]), total([each.theirs for each in first])
    yield Comparison(f"lint --no-cache, all {len(rows)} projects", "ruff check --no-cache", ours, theirs)
    slowest = max(first, key=lambda each: each.ours.seconds)
    yield Comparison(f"the slowest of them, {slowest.name}", "ruff check --no-cache", slowest.ours, slowest.theirs)
    ours, theirs = total([each.ours for each in second], len(rows)), total([each.theirs for each in second], len(rows))
    yield Comparison("a second run on one of them, on average", "lint one small Python file, unchanged", ours, theirs)

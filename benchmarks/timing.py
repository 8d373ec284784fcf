"""Time a command beside its peer, in turns, so that both meet the same machine."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


def tool(name: str) -> Path:
    """A program installed beside this Python."""
    return Path(sys.executable).with_name(name)


OUTLAYER = tool("outlayer")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float = 0  # peak memory of the largest process, if it was measured

    def __str__(self) -> str:
        time = f"{self.seconds:.{3 if self.seconds < 0.2 else 2}f} s"
        return f"{time}, {self.megabytes:.0f} MB" if self.megabytes else time


@dataclass(frozen=True)
class Comparison:
    name: str
    peer: str
    ours: Cost
    theirs: Cost


def measure(command: Command, cwd: Path | None = None, stdin: bytes = b"") -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    with process.stdin as pipe:
        pipe.write(stdin)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):  # 1 is a linter's "found something"
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, usage.ru_maxrss / 1024)


def compare(
    name: str,
    ours: Command,
    peer: str,
    theirs: Command,
    *,
    runs: int = 7,
    cwd: Path | None = None,
    stdin: bytes = b"",
    prepare: Callable[[], object] = object,
) -> Comparison:
    """The median time and the peak memory of each command, after one run that warms the disk cache.

    `prepare` is called before each round, and is not timed.
    """
    rounds = []
    for _ in range(runs + 1):
        prepare()
        rounds.append((measure(ours, cwd, stdin), measure(theirs, cwd)))
    summaries = (
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*rounds[1:], strict=True)
    )
    return Comparison(name, peer, *summaries)

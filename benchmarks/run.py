"""Run every benchmark, or those named: `python benchmarks/run.py [NAME...]`."""

import compileall
import importlib
import os
import sys
import tempfile
from pathlib import Path

import outlayer


def main(names: list[str]) -> None:
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(names) - set(known):
        sys.exit(f"No benchmark named {', '.join(sorted(unknown))}. There are: {', '.join(known)}.")
    compileall.compile_dir(Path(outlayer.__file__).parent, quiet=1)  # as an install does, and did for the peers
    print("| Job | outlayer | Peer | Peer's cost | Time ratio |\n| --- | --- | --- | --- | --- |")
    for name in names or known:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["OUTLAYER_CACHE_DIR"] = str(Path(scratch, ".cache"))
            for row in importlib.import_module(f"bench_{name}").run(Path(scratch)):
                ratio = row.ours.seconds / row.theirs.seconds
                print(f"| {row.name} | {row.ours} | {row.peer} | {row.theirs} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

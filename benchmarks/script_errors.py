"""Run the script of `suggest` on real tables, and compare its held-out error with a linear model's.

    python benchmarks/script_errors.py FOLDER TABLE [--framework keras|torch|flax]

TABLE is a TSV file with the columns `file`, a path under FOLDER, and `target`.
"""

import argparse
import contextlib
import csv
import io
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeCV

import outlayer

MARGIN = 1.1  # times the linear model's error


def linear_guess(x_train: np.ndarray, labels: np.ndarray, x_test: np.ndarray, has_classes: bool) -> np.ndarray:
    if not has_classes:
        return RidgeCV(np.logspace(-3, 3, 13)).fit(x_train, labels).predict(x_test)
    if len(set(labels)) == 1:
        return np.repeat(labels[:1], len(x_test))
    return LogisticRegression(max_iter=2000).fit(x_train, labels).predict(x_test)


def errors(left: dict, has_classes: bool) -> tuple[float, float]:
    """The network's and the linear model's, from the variables that a script leaves.

    It is the share of wrong answers, or the root mean squared error. Each label column has its own linear model.
    """
    y_train, y_test, predictions = (
        np.array(left[name], dtype=object).reshape(len(left[name]), -1) for name in ("y_train", "y_test", "predictions")
    )
    ours, linear = [], []
    for train, truth, guess in zip(y_train.T, y_test.T, predictions.T, strict=True):
        # A gap in a partly labelled row is None or NaN.
        seen, known = (np.array([cell is not None and cell == cell for cell in cells]) for cells in (train, truth))
        if not (seen.any() and known.any()):
            continue
        train, truth, guess = (np.array(cells.tolist()) for cells in (train[seen], truth[known], guess[known]))
        other = linear_guess(left["x_train"][seen], train, left["x_test"][known], has_classes)
        for misses, each in ((ours, guess), (linear, other)):
            misses.extend(each != truth if has_classes else (each - truth) ** 2)
    power = 1 if has_classes else 0.5
    return np.mean(ours) ** power, np.mean(linear) ** power


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--framework", default="keras", choices=["keras", "torch", "flax"])
    arguments = parser.parse_args()
    with arguments.table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))

    close = ran = crashed = 0
    print("file", "target", "task", "rows", "network", "linear", "CPU seconds", sep="\t")
    for row in rows:
        case = row["file"], row["target"][:20]
        try:
            advice = outlayer.suggest(
                data=arguments.folder / row["file"], target=row["target"], framework=arguments.framework
            )
            script = advice.script()
        except outlayer.OutlayerError as error:
            print(*case, f"refused: {error}", sep="\t")
            continue
        left, start = {"__name__": "__main__"}, time.process_time()
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(script, left)
        except Exception as error:
            print(*case, f"crashed: {error!r}", sep="\t")
            crashed += 1
            continue
        seconds = time.process_time() - start
        ours, linear = errors(left, advice.classes is not None)
        ran, close = ran + 1, close + (is_close := ours <= MARGIN * linear)
        figures = f"{ours:.4g}", f"{linear:.4g}", f"{seconds:.1f}", "" if is_close else "worse"
        print(*case, advice.task, len(left["x_train"]), *figures, sep="\t", flush=True)
    print(
        f"{ran} scripts ran and {crashed} crashed. On {close}, the error is at most {MARGIN} times the linear model's."
    )
    return 0 if not crashed and close >= 0.9 * ran else 1


if __name__ == "__main__":
    sys.exit(main())

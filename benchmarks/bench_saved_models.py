"""Lint a 1 GB saved model, beside a tiny one, and beside importing Keras and loading it."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from timing import OUTLAYER, Comparison, compare

SAVE = """
import sys, keras
width = int(sys.argv[1])
hidden = [keras.layers.Dense(width, activation="relu", kernel_initializer="ones") for _ in range(4)]
model = keras.Sequential([keras.Input((width,)), *hidden, keras.layers.Dense(10, activation="softmax")])
model.compile(loss="sparse_categorical_crossentropy", optimizer="sgd")
model.save(sys.argv[2])
"""
LOAD = "import sys, keras; keras.models.load_model(sys.argv[1])"
GIGABYTE_WIDTH = 8192  # four square float32 kernels


def run(scratch: Path) -> Iterator[Comparison]:
    for suffix in (".keras", ".h5"):
        tiny, large = scratch / f"tiny{suffix}", scratch / f"large{suffix}"
        for width, path in ((4, tiny), (GIGABYTE_WIDTH, large)):
            subprocess.run([sys.executable, "-c", SAVE, str(width), path], check=True, capture_output=True)
        name, lint = f"lint a 1 GB {suffix} file", [OUTLAYER, "lint", "--no-cache", large]
        yield compare(name, lint, "lint a tiny one", [OUTLAYER, "lint", "--no-cache", tiny])
        yield compare(name, lint, "import Keras and load it", [sys.executable, "-c", LOAD, large], runs=3)
        large.unlink()

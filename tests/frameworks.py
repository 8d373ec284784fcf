"""Run programs on a real framework. Keras fixes its backend at import, so each batch gets its own process."""

import os
import pickle
import subprocess
import sys
import tempfile
import traceback
from dataclasses import dataclass, field
from pathlib import Path

# The framework that each runtime runs, and its Keras backend.
RUNTIMES = {
    "keras-tensorflow": ("keras", "tensorflow"),
    "keras-jax": ("keras", "jax"),
    "keras-torch": ("keras", "torch"),
    "torch": ("torch", "torch"),
}
FLAX = {"flax": ("flax", "jax")}  # for the tests of `suggest`, which also writes for it


@dataclass
class Program:
    source: str
    given: dict = field(default_factory=dict)  # the variables that it starts with
    wanted: tuple[str, ...] = ()  # expressions to evaluate once it has run; their values must pickle


def run_programs(runtime, programs):
    """Run a dict of programs, each from the same seed. Returns each one's wanted values, or fails with every crash."""
    framework, backend = (RUNTIMES | FLAX)[runtime]
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "exchange.pickle")
        exchange.write_bytes(pickle.dumps({name: vars(program) for name, program in programs.items()}))
        one_thread = dict.fromkeys(["OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"], "1")
        process = subprocess.run(
            [sys.executable, "-P", __file__, framework, exchange],
            env=os.environ | one_thread | {"KERAS_BACKEND": backend, "KERAS_HOME": folder},
            cwd=folder,
            capture_output=True,
            text=True,
        )
        assert process.returncode == 0, process.stderr[-4000:]
        results, crashes = pickle.loads(exchange.read_bytes())
    assert not crashes, "\n".join(f"{name} crashed on {runtime}:\n{trace}" for name, trace in crashes.items())
    return results


def _reset(framework):
    if framework == "keras":
        import keras

        keras.backend.clear_session(free_memory=False)
        keras.utils.set_random_seed(0)
    elif framework == "torch":
        import torch

        torch.manual_seed(0)


def _serve(framework, exchange):
    results, crashes = {}, {}
    for name, program in pickle.loads(exchange.read_bytes()).items():
        _reset(framework)
        variables = {"__name__": "__main__", **program["given"]}
        try:
            exec(compile(program["source"], f"<{name}>", "exec"), variables)
            results[name] = [eval(expression, variables) for expression in program["wanted"]]
        except Exception:
            crashes[name] = traceback.format_exc(limit=-4)
    exchange.write_bytes(pickle.dumps((results, crashes)))


if __name__ == "__main__":
    _serve(sys.argv[1], Path(sys.argv[2]))

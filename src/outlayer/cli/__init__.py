"""The command line: thin shells over the Python API. Each command imports what it needs when it runs."""

import atexit
import gc
import os
import sys
from typing import NoReturn

from outlayer.cli import streams
from outlayer.errors import OutlayerError


def main(arguments: list[str] | None = None) -> None:
    # A run is short and keeps most of what it makes, so looking for garbage often, or at exit, is wasted time.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # looking for them is slow, and some report over the network
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's idle threads would keep lint from forking its workers
    streams.prepare()
    try:
        try:
            _run(sys.argv[1:] if arguments is None else arguments)
        finally:
            streams.flush()
    except BrokenPipeError:
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except (OutlayerError, OSError) as error:
        _fail(str(error))
    except Exception as error:
        _fail(f"outlayer itself failed ({type(error).__name__}: {error}). Please report this, with your command.")


def _run(arguments: list[str]) -> None:
    # Typer takes longer to start than the lint of a file does, so `lint` parses its own arguments.
    if arguments[:1] == ["lint"]:
        from outlayer.cli.lint import lint

        lint(arguments[1:])
    from outlayer.cli.app import app

    app(arguments, prog_name="outlayer")


def _fail(message: str) -> NoReturn:
    streams.tell(f"error: {message}")
    sys.exit(2)

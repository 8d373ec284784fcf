"""The command line: thin shells over the Python API. Each command imports what it needs when it runs."""

import atexit
import gc
import os
import sys
from typing import Annotated, NoReturn

import typer

from outlayer import __version__
from outlayer.cli import explain, lint, streams, suggest, wizard
from outlayer.cli.options import RulesFile
from outlayer.errors import OutlayerError

app = typer.Typer(
    rich_markup_mode=None, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
app.command(
    short_help="Recommend an output layer for a task or a label file.", context_settings={"allow_extra_args": True}
)(suggest.suggest)
app.command()(wizard.wizard)
app.command(short_help="Find wrong output layers in configs, saved models and code.")(lint.lint)
app.command()(explain.explain)


@app.callback(invoke_without_command=True)
def outlayer(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
    rules: RulesFile = None,
) -> None:
    """Recommend the output layer of a neural network, and lint models for wrong ones.

    With no command, a terminal gets the wizard.
    """
    if version:
        print(f"outlayer {__version__}")
        raise typer.Exit
    if command := context.invoked_subcommand:
        if rules:
            raise OutlayerError(f"--rules: put it after the command, as in `outlayer {command} --rules {rules}`.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        wizard.wizard(rules)
    else:
        print(context.get_help())


def main(arguments: list[str] | None = None) -> None:
    # A run is short and keeps most of what it makes, so looking for garbage often, or at exit, is wasted time.
    gc.set_threshold(250_000)
    atexit.register(gc.freeze)
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"  # looking for them is slow, and some report over the network
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's idle threads would keep lint from forking its workers
    streams.prepare()
    try:
        try:
            app(arguments, prog_name="outlayer")
        finally:
            streams.flush()
    except BrokenPipeError:
        sys.exit(1)
    except (OutlayerError, OSError) as error:
        _fail(str(error))
    except Exception as error:
        _fail(f"outlayer itself failed ({type(error).__name__}: {error}). Please report this, with your command.")


def _fail(message: str) -> NoReturn:
    streams.tell(f"error: {message}")
    sys.exit(2)

"""A progress bar for a long read of a label file."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO


@contextmanager
def reading_progress(file: TextIO) -> Iterator[Callable[[float], None] | None]:
    """What to call with the share that is read; None unless on a terminal. The bar appears with the first call."""
    with ExitStack() as stack:
        bar = None

        def show(share: float) -> None:
            nonlocal bar
            if bar is None:
                from rich.console import Console
                from rich.progress import Progress

                console = Console(file=file, force_interactive=True, color_system=None)
                bar = stack.enter_context(Progress(console=console, transient=True, auto_refresh=False))
                bar.add_task("Reading the labels", total=1)
            bar.update(bar.task_ids[0], completed=share, refresh=True)

        yield show if file.isatty() else None

"""`outlayer lint`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import typer

from outlayer.cli.options import Color, RulesFile, complete_task
from outlayer.cli.streams import tell
from outlayer.errors import OutlayerError
from outlayer.reports.findings import Format, View, render


def _option(text: str, metavar: str) -> Any:
    return typer.Option(help=text, metavar=metavar)


def lint(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="Files and folders, or - for standard input.  [default: .]"),
    ] = None,
    task: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The task, for inputs that do not state it.", autocompletion=complete_task),
    ] = None,
    classes: Annotated[int | None, _option("How many classes or labels there are.", "N")] = None,
    outputs: Annotated[int | None, _option("How many values a regression predicts.", "N")] = None,
    labels: Annotated[str | None, _option("What the loss gets: integer, one-hot or soft.", "FORM")] = None,
    min: Annotated[float | None, _option("The lowest target.", "A")] = None,
    max: Annotated[float | None, _option("The highest target.", "B")] = None,
    quantiles: Annotated[str | None, _option("The quantiles, such as 0.1,0.5,0.9.", "Q,...")] = None,
    data: Annotated[
        str | None, _option("A label file, or a folder of classes, to check the model against.", "PATH")
    ] = None,
    target: Annotated[list[str] | None, _option("Its label columns, by name or number.", "COLUMN,...")] = None,
    encoding: Annotated[str | None, _option("Its text encoding, if not UTF-8.", "NAME")] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Make the fixes that keep the meaning of the output.")] = False,
    unsafe_fixes: Annotated[
        bool, typer.Option("--unsafe-fixes", help="With --fix or --diff, also those that change what a model returns.")
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Show the fixes as a diff, and write nothing.")] = False,
    select: Annotated[list[str] | None, _option("Report only these rules.", "RULE,...")] = None,
    ignore: Annotated[list[str] | None, _option("Do not report these rules.", "RULE,...")] = None,
    fail_on: Annotated[
        Literal["error", "warning"] | None,
        typer.Option(help="The lowest severity that exits with 1.  [default: error]"),
    ] = None,
    exit_zero: Annotated[bool, typer.Option("--exit-zero", help="Exit with 0 whatever is found.")] = False,
    output_format: Annotated[
        Format, typer.Option(metavar="FORMAT", help="full, concise, json, github, gitlab or sarif.")
    ] = "full",
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List each pairing, and why any is unresolved.")
    ] = False,
    force_exclude: Annotated[
        bool, typer.Option("--force-exclude", help="Skip excluded files even when they are named.")
    ] = False,
    no_gitignore: Annotated[bool, typer.Option("--no-gitignore", help="Also check what git ignores.")] = False,
    stdin_filename: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name, and so the type and settings, of standard input.")
    ] = None,
    rules: RulesFile = None,
    color: Color = "auto",
) -> None:
    """Check configs, saved models, code and notebooks for a wrong output layer."""
    from outlayer import linting
    from outlayer.records import display_path
    from outlayer.reports.findings.progress import progress
    from outlayer.reports.findings.text import printable
    from outlayer.workspace.text import likely_suffix

    paths = paths or ["-" if stdin_filename else "."]
    unsaved = {}
    if "-" in paths:
        piped = sys.stdin.buffer.read()
        name = stdin_filename or f"stdin{likely_suffix(piped)}"
        paths = [name if path == "-" else path for path in paths]
        unsaved[display_path(name)] = piped
    elif stdin_filename:
        raise OutlayerError("--stdin-filename names standard input. Pass - as the path, or no path.")

    with _stopping_cleanly(), progress() as on_progress:
        report = linting.lint(
            paths,
            task=task,
            classes=classes,
            outputs=outputs,
            labels=labels,
            min=min,
            max=max,
            quantiles=None if quantiles is None else quantiles.replace(",", " ").split(),
            data=data,
            target=target or None,
            encoding=encoding,
            fix=fix,
            unsafe_fixes=unsafe_fixes,
            diff=diff,
            select=select or None,
            ignore=ignore or (),
            fail_on=fail_on,
            rules=rules,
            force_exclude=force_exclude,
            respect_gitignore=not no_gitignore,
            unsaved=unsaved,
            on_progress=on_progress,
        )
    for note in report.notes:
        tell(f"note: {printable(note)}.")
    view = _view(color, verbose)
    if diff:
        from outlayer.reports.findings.diff import render_diff, summary

        sys.stdout.buffer.write(render_diff(report, view))
        sys.stdout.flush()
        tell(summary(report, unsafe_fixes))
    elif fix and unsaved:  # an editor takes standard output for the file's new text
        fixed = unsaved | {rewrite.path: rewrite.after for rewrite in report.rewrites}
        sys.stdout.buffer.writelines(fixed[name] for name in unsaved)
        sys.stdout.flush()
        tell(render(report, output_format, View(color == "always", verbose)))
    else:
        print(render(report, output_format, view))
    raise typer.Exit(0 if exit_zero and report.exit_code == 1 else report.exit_code)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """A cancelled CI job gets SIGTERM, which would leave the workers running and a fix's drafts on the disk."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _view(color: str, verbose: bool) -> View:
    import shutil

    terminal = sys.stdout.isatty()
    wanted = os.environ.get("FORCE_COLOR") or (terminal and os.environ.get("TERM") != "dumb")
    automatic = bool(wanted) and not os.environ.get("NO_COLOR")
    width = shutil.get_terminal_size().columns if terminal else None
    return View({"always": True, "never": False}.get(color, automatic), verbose, width)

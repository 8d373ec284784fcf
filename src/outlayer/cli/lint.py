"""`outlayer lint`."""

import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NoReturn, get_args

from outlayer.cli.streams import tell
from outlayer.errors import OutlayerError
from outlayer.reports.findings import Format, View, render

SUMMARY = "Find wrong output layers in configs, saved models and code."


def parser() -> ArgumentParser:
    """Each option that `lint` does not use itself is a keyword argument of `outlayer.lint`."""
    usage = "%(prog)s [OPTIONS] [PATH ...]"
    parser = ArgumentParser(
        "outlayer lint", usage, SUMMARY, add_help=False, allow_abbrev=False, suggest_on_error=True, color=False
    )
    # Every argument is in a group. For any other, argparse loads its help formatter, which is slow.
    add = parser.add_argument_group("arguments").add_argument
    add("paths", nargs="*", metavar="PATH", help="Files and folders, or - for standard input; . by default.")

    add = parser.add_argument_group("options").add_argument
    flag = partial(add, action="store_true")
    add("-h", "--help", action="help", help="Show this message and exit.")
    flag("--fix", help="Make the fixes that leave every use of the output right.")
    flag("--unsafe-fixes", help="With --fix or --diff, also those whose effect you should check.")
    flag("--diff", help="Show the fixes as a diff, and write nothing.")
    add("--select", action="append", metavar="RULE,...", help="Report only these rules.")
    add("--ignore", action="append", default=[], metavar="RULE,...", help="Do not report these rules.")
    add("--fail-on", choices=("error", "warning", "unresolved"), help="The least that fails; error by default.")
    add("--baseline", metavar="FILE", help="Leave out the findings that this file lists.")
    add("--write-baseline", metavar="FILE", help="Record the findings in this file, and exit with 0.")
    flag("--statistics", help="Count the findings by rule, and the unresolved pairings by reason.")
    flag("--exit-zero", help="Exit with 0 whatever is found.")
    add("--output-format", choices=get_args(Format), default="full", help="The form of the report; full by default.")
    flag("-v", "--verbose", help="List each pairing, and why any is unresolved.")
    flag("--force-exclude", help="Skip excluded files even when they are named.")
    add("--no-gitignore", action="store_false", dest="respect_gitignore", help="Also check what git ignores.")
    add("--no-cache", action="store_false", dest="cache", help="Do not read or store the results of other runs.")
    add("--stdin-filename", metavar="NAME", help="The name, and so the type and settings, of standard input.")
    add("--rules", metavar="FILE", help="Your own rules, merged over the built-in ones.")
    add("--color", choices=("auto", "always", "never"), default="auto", help="When to colour the output.")

    add = parser.add_argument_group("the labels, for inputs that do not state them").add_argument
    add("--task", metavar="NAME", help="The task, as in `outlayer suggest`.")
    add("--classes", type=int, metavar="N", help="How many classes or labels there are.")
    add("--outputs", type=int, metavar="N", help="How many values a regression predicts.")
    add("--labels", metavar="FORM", help="What the loss gets: integer, one-hot or soft.")
    add("--min", type=float, metavar="A", help="The lowest target.")
    add("--max", type=float, metavar="B", help="The highest target.")
    add("--quantiles", type=_words, metavar="Q,...", help="The quantiles, such as 0.1,0.5,0.9.")
    add("--data", metavar="PATH", help="A label file, or a folder of classes, to check the model against.")
    add("--target", action="append", metavar="COLUMN,...", help="Its label columns, by name or number.")
    add("--encoding", metavar="NAME", help="Its text encoding, if not UTF-8.")
    return parser


def lint(arguments: list[str]) -> NoReturn:
    options = vars(parser().parse_intermixed_args(arguments))
    color, output_format, exit_zero = map(options.pop, ("color", "output_format", "exit_zero"))
    view = _view(color, options.pop("verbose"), options.pop("statistics"))
    paths, piped = _inputs(options.pop("paths"), options.pop("stdin_filename"))

    from outlayer import linting
    from outlayer.reports.findings.progress import progress
    from outlayer.reports.findings.text import counted, printable, statistics

    with _stopping_cleanly(), progress() as on_progress:
        report = linting.lint(paths, unsaved=piped, on_progress=on_progress, **options)
    for note in report.notes:
        tell(f"note: {printable(note)}.")
    if options["write_baseline"]:
        tell(f"Recorded {counted(report.baselined, 'finding')} in {printable(options['write_baseline'])}.")
    if view.statistics and (options["diff"] or output_format in ("gitlab", "sarif")):  # these have no place for them
        tell("\n".join(statistics(report, View())))
    if options["diff"]:
        from outlayer.reports.findings.diff import render_diff, summary

        sys.stdout.buffer.write(render_diff(report, view))
        sys.stdout.flush()
        tell(summary(report, options["unsafe_fixes"]))
    elif options["fix"] and piped:  # an editor takes standard output for the file's new text
        fixed = piped | {rewrite.path: rewrite.after for rewrite in report.rewrites}
        sys.stdout.buffer.writelines(fixed[name] for name in piped)
        sys.stdout.flush()
        tell(render(report, output_format, view._replace(color=color == "always", width=None)))
    else:
        print(render(report, output_format, view))
    sys.exit(0 if exit_zero and report.exit_code == 1 else report.exit_code)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _inputs(paths: list[str], stdin_filename: str | None) -> tuple[list[str], dict[str, bytes]]:
    """The paths, with a name in place of "-", and the content of standard input under that name."""
    from outlayer.records import display_path
    from outlayer.workspace.text import likely_suffix

    paths = paths or ["-" if stdin_filename else "."]
    if "-" not in paths:
        if stdin_filename:
            raise OutlayerError("--stdin-filename names standard input. Pass - as the path, or no path.")
        return paths, {}
    data = sys.stdin.buffer.read()
    name = stdin_filename or f"stdin{likely_suffix(data)}"
    return [name if path == "-" else path for path in paths], {display_path(name): data}


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """A cancelled CI job gets SIGTERM, which would leave the workers running and a fix's drafts on the disk."""
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _view(color: str, verbose: bool, statistics: bool) -> View:
    terminal = sys.stdout.isatty()
    wanted = os.environ.get("FORCE_COLOR") or (terminal and os.environ.get("TERM") != "dumb")
    automatic = bool(wanted) and not os.environ.get("NO_COLOR")
    width = _terminal_width() if terminal else None
    return View({"always": True, "never": False}.get(color, automatic), verbose, width, statistics)


def _terminal_width() -> int:
    from shutil import get_terminal_size

    return get_terminal_size().columns

"""A lint report in each output format. A format is the module of its name, loaded only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from outlayer.linting import Report

Format = Literal["full", "concise", "json", "github", "gitlab", "sarif"]


class View(NamedTuple):
    """How a report is shown."""

    color: bool = False
    verbose: bool = False
    width: int | None = None  # of the terminal; prose is not wrapped without one
    statistics: bool = False  # counts, in place of the findings in the text formats


def render(report: Report, output_format: Format, view: View) -> str:
    text: str = import_module(f"{__name__}.{output_format}").render(report, view)
    return text

"""A lint report in each output format. A format is the module of its name, loaded only when it is asked for."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from outlayer.linting import Report

Format = Literal["full", "concise", "json", "github", "gitlab", "sarif"]


@dataclass(frozen=True, slots=True)
class View:
    """How text is shown. The machine formats take no notice."""

    color: bool = False
    verbose: bool = False
    width: int | None = None  # of the terminal; prose is not wrapped without one


def render(report: Report, output_format: Format, view: View) -> str:
    text: str = import_module(f"{__name__}.{output_format}").render(report, view)
    return text

"""outlayer explain"""

import math
import sys
from typing import Annotated

import typer

from outlayer.cli.options import Color, RulesFile, complete_name
from outlayer.errors import OutlayerError

MAX_VALUES = 100


def explain(
    name: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME", hidden=True, autocompletion=complete_name),
    ] = None,
    values: Annotated[str | None, typer.Option(metavar="X,X...", help="Apply the activation to these.")] = None,
    rules: RulesFile = None,
    color: Color = "auto",
) -> None:
    """Explain a task, activation, loss, metric, idea or lint rule.

    Without a NAME, list them all.

    Example: outlayer explain softmax --values 1,3,2
    """
    from outlayer.reports.explanation import print_explanation, print_listing
    from outlayer.reports.page import Page
    from outlayer.rules import load_rules

    if name:  # in several words, as `leaky relu` is
        print_explanation(" ".join(name), _numbers(values), load_rules(rules), Page(sys.stdout, color))
    elif values is not None:
        raise OutlayerError("--values: name an activation, as in `outlayer explain softmax --values 1,3,2`.")
    else:
        print_listing(load_rules(rules), Page(sys.stdout, color))


def _numbers(text: str | None) -> list[float]:
    if text is None:
        return []
    try:
        numbers = [float(word) for word in text.strip("[] ").replace(",", " ").split()]
    except ValueError:
        numbers = []
    if not 1 <= len(numbers) <= MAX_VALUES or not all(map(math.isfinite, numbers)):
        raise OutlayerError(f"--values: give 1 to {MAX_VALUES} finite numbers with commas between, such as 1,3,2.")
    return numbers

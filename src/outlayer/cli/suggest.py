"""outlayer suggest"""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from outlayer.cli.options import Color, RulesFile, complete_activation, complete_loss, complete_task, one_of
from outlayer.errors import OutlayerError


def suggest(
    context: typer.Context,
    task: Annotated[
        str | None,
        typer.Option(
            "--task",
            metavar="TASK",
            help="binary, multiclass, multilabel, ordinal, regression, nonnegative, count, bounded, quantile, angle, "
            "segmentation or ner.",
            autocompletion=complete_task,
        ),
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A label file, or a folder of classes, to infer the task from.")
    ] = None,
    target: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN,...", help="Its label columns: names, numbers from 1, or 6-24.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Its text encoding, if not UTF-8.")] = None,
    classes: Annotated[int | None, typer.Option(metavar="N", help="How many classes or labels there are.")] = None,
    outputs: Annotated[int | None, typer.Option(metavar="N", help="How many values to predict; 1 by default.")] = None,
    labels: Annotated[
        str | None, one_of("integer", "one-hot", "multi-hot", "soft", help="The form of your class labels.")
    ] = None,
    min: Annotated[float | None, typer.Option(metavar="A", help="The lowest value or angle; 0 by default.")] = None,
    max: Annotated[float | None, typer.Option(metavar="B", help="The highest; 1 by default, or 360.")] = None,
    quantiles: Annotated[
        str | None, typer.Option(metavar="Q,Q...", help="The quantiles to predict; 0.1,0.5,0.9 by default.")
    ] = None,
    per: Annotated[str, one_of("sample", "token", "pixel", help="What gets a prediction.")] = "sample",
    threshold: Annotated[
        float | None, typer.Option(metavar="P", help="The probability from which a label applies; 0.5 by default.")
    ] = None,
    activation: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Another head that suits the task.", autocompletion=complete_activation),
    ] = None,
    loss: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Another loss that suits it, such as focal.", autocompletion=complete_loss),
    ] = None,
    logits: Annotated[
        bool, typer.Option("--logits", help="Leave the activation to the loss, as PyTorch does.")
    ] = False,
    framework: Annotated[
        str, one_of("keras", "torch", "flax", "transformers", help="The framework of the snippet.")
    ] = "keras",
    output_format: Annotated[
        Literal["text", "json", "yaml", "code", "script"],
        typer.Option(help="yaml is a config for lint, code the snippet alone, and script a whole program for --data."),
    ] = "text",
    rules: RulesFile = None,
    color: Color = "auto",
) -> None:
    """Recommend the nodes, activation and loss for a task or a label file.

    Example: outlayer suggest --task multilabel --classes 17

    Or: outlayer suggest --data train.csv --target tags
    """
    from outlayer import advice
    from outlayer.reports.page import Page
    from outlayer.reports.reading import reading_progress
    from outlayer.reports.recommendation import print_evidence, print_recommendation

    if context.args:
        raise OutlayerError(
            f"{context.args[0]!r} belongs to no option. Put --task before a task, and --data before a label file. "
            "Join several columns or quantiles with commas, and put quotes around a name with spaces."
        )
    with reading_progress(sys.stderr) as on_progress:
        options = {name: value for name, value in context.params.items() if name not in ("output_format", "color")}
        recommendation = advice.suggest(**options, on_progress=on_progress)
    if output_format in ("code", "script", "yaml"):
        print_evidence(recommendation, Page(sys.stderr, color), brief=True)
    print_recommendation(recommendation, Page(sys.stdout, color), output_format)

"""Options that several commands share, and their shell completion."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from outlayer.errors import OutlayerError

if TYPE_CHECKING:
    from outlayer.rules import Rules

RulesFile = Annotated[
    Path | None, typer.Option("--rules", metavar="FILE", help="Your own rules, merged over the built-in ones.")
]
Color = Annotated[Literal["auto", "always", "never"], typer.Option(help="When to colour the output.")]


def one_of(*choices: str, help: str) -> Any:
    """An option that shows and completes its choices, but leaves judging to code that also knows their aliases."""
    return typer.Option(metavar=f"<{'|'.join(choices)}>", help=help, autocompletion=lambda: list(choices))


def complete_task(context: typer.Context) -> list[str]:
    rules = _rules_so_far(context)
    return list(dict.fromkeys([*rules.tasks, *rules.jobs]))


def complete_loss(context: typer.Context) -> list[str]:
    return list(_rules_so_far(context).objectives)


def complete_activation(context: typer.Context) -> list[str]:
    rules = _rules_so_far(context)
    task = rules.task_named(context.params.get("task") or "")
    tasks = [rules.tasks[task]] if task else rules.tasks.values()
    return list(dict.fromkeys(head.activation for task in tasks for head in task.heads))


def complete_name(context: typer.Context) -> list[str]:
    return _rules_so_far(context).names()


def _rules_so_far(context: typer.Context) -> Rules:
    from outlayer.rules import load_rules

    try:
        return load_rules(context.params.get("rules"))
    except OutlayerError:  # a completion has nowhere to report it
        return load_rules()

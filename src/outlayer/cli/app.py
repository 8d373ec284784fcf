"""The list of commands, with its help and its shell completion."""

import sys
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer._click.shell_completion import CompletionItem
from typer.core import TyperCommand

from outlayer import __version__
from outlayer.cli import explain, lint, server, suggest, wizard
from outlayer.cli.options import RulesFile, complete_task
from outlayer.errors import OutlayerError


class _LintCommand(TyperCommand):
    """Hands the arguments to lint's own parser, and completes that parser's options."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            lint.lint(args)
        ctx.args = args
        ctx.params = {"rules": dict(pairwise(args)).get("--rules")}
        return []

    def shell_complete(self, ctx: Any, incomplete: str) -> list[CompletionItem]:
        options = {flag: action for action in lint.parser()._actions for flag in action.option_strings}
        last = ctx.args[-1] if ctx.args else ""
        if incomplete.startswith("-"):
            return [CompletionItem(flag, help=options[flag].help) for flag in options if flag.startswith(incomplete)]
        values = complete_task(ctx) if last == "--task" else getattr(options.get(last), "choices", None) or ()
        return [CompletionItem(value) for value in values if value.startswith(incomplete)]


app = typer.Typer(
    rich_markup_mode=None, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
app.command(
    short_help="Recommend an output layer for a task or a label file.", context_settings={"allow_extra_args": True}
)(suggest.suggest)
app.command()(wizard.wizard)
app.command("lint", cls=_LintCommand, short_help=lint.SUMMARY, add_help_option=False)(lambda: None)
app.command()(explain.explain)
app.command()(server.server)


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
            if command == "server":
                raise OutlayerError("--rules: the server takes its rules from the setting `rules`.")
            raise OutlayerError(f"--rules: put it after the command, as in `outlayer {command} --rules {rules}`.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        wizard.wizard(rules)
    else:
        print(context.get_help())

"""outlayer server"""

from typing import Annotated

import typer


def server(stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = False) -> None:  # some editors always pass it
    """Show lint's findings in an editor.

    It speaks the Language Server Protocol on standard input and output.
    """
    from outlayer.server import serve

    raise typer.Exit(serve())

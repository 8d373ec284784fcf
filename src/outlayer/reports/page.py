"""The parts that advice is laid out with. Prose is wrapped here, and code never is, so that it can be copied."""

import keyword
import re
import textwrap

from rich.console import Console
from rich.text import Text

MAX_WIDTH = 100
LABEL_WIDTH = 12
# Each group is named for its style. Pygments would take a third as long again as the whole command, only to start.
PYTHON = (
    r"(?P<dim>#.*)"
    r"""|(?P<yellow>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
    rf"|\b(?P<bright_blue>{'|'.join(keyword.kwlist)})\b"
    r"|\b(?P<bright_cyan>\d[\d.]*(?:e-?\d+)?)"
)


class Page:
    def __init__(self, console: Console) -> None:
        self.console = console
        self.width = min(console.width, MAX_WIDTH)

    def line(self, text: Text | str = "", style: str = "") -> None:
        self.console.print(text, style=style, soft_wrap=True)

    def paragraph(self, text: str, style: str = "") -> None:
        for line in self._wrap(text, self.width):
            self.line(line, style)

    def field(self, label: str, *paragraphs: str, lead: str = "", indent: int = LABEL_WIDTH) -> None:
        """A label with its text beside it. The `lead` comes first and stands out; an empty field is left out."""
        room = self.width - indent
        lines = [(line, "bold green") for line in self._wrap(lead, room)]
        lines += [(line, "") for paragraph in paragraphs for line in self._wrap(paragraph, room)]
        if len(label) >= indent:
            self.line(label, "cyan")
            label = ""
        for line in lines:
            self.line(Text.assemble((label, "cyan"), " " * (indent - len(label)), line))
            label = ""

    def code(self, source: str) -> None:
        text = Text(source)
        for token in re.finditer(PYTHON, source) if self.console.is_terminal else ():
            text.stylize(token.lastgroup or "", *token.span())
        text.rstrip()
        self.line(text)

    @staticmethod
    def _wrap(text: str, width: int) -> list[str]:
        return textwrap.wrap(text, max(width, 20), break_long_words=False, break_on_hyphens=False)

"""The parts that advice is laid out with. Prose is wrapped here, and code never is, so that it can be copied.

It writes escape codes itself, as importing rich would add a fifth to every run.
"""

import keyword
import os
import re
import shutil
import textwrap
from typing import TextIO

MAX_WIDTH = 100
LABEL_WIDTH = 12
CODES = {"bold": 1, "dim": 2, "italic": 3, "red": 31, "green": 32, "yellow": 33, "blue": 94, "magenta": 35, "cyan": 36}
# Each group is named for its style.
PYTHON = (
    r"(?P<dim>#.*)"
    r"""|(?P<yellow>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')"""
    rf"|\b(?P<blue>{'|'.join(keyword.kwlist)})\b"
    r"|\b(?P<cyan>\d[\d.]*(?:e-?\d+)?)"
)


class Page:
    def __init__(self, file: TextIO, color: str = "auto") -> None:
        """`color` wins over NO_COLOR and FORCE_COLOR, unless it is "auto"."""
        self.file = file
        self.is_terminal = file.isatty() and os.environ.get("TERM") != "dumb"
        automatic = bool(os.environ.get("FORCE_COLOR") or self.is_terminal) and not os.environ.get("NO_COLOR")
        self.colored = {"always": True, "never": False}.get(color, automatic)
        self.width = min(shutil.get_terminal_size().columns, MAX_WIDTH)

    def paint(self, text: str, style: str) -> str:
        if not (self.colored and text and style):
            return text
        return f"\x1b[{';'.join(str(CODES[word]) for word in style.split())}m{text}\x1b[0m"

    def line(self, text: str = "", style: str = "", end: str = "\n") -> None:
        print(self.paint(text, style), end=end, file=self.file, flush=not end)

    def paragraph(self, text: str, style: str = "", lead: str = "") -> None:
        """With a `lead`, only that has the style."""
        for line in self._wrap(lead + text, self.width):
            self.line(self.paint(lead, style) + line.removeprefix(lead) if lead else self.paint(line, style))
            lead, style = "", "" if lead else style

    def field(self, label: str, *paragraphs: str, lead: str = "", indent: int = LABEL_WIDTH) -> None:
        """A label with its text beside it. The `lead` comes first and stands out; an empty field is left out."""
        room = self.width - indent
        lines = [self.paint(line, "bold green") for line in self._wrap(lead, room)]
        lines += [line for paragraph in paragraphs for line in self._wrap(paragraph, room)]
        if lines and len(label) >= indent:
            self.line(label, "cyan")
            label = ""
        for line in lines:
            self.line(self.paint(label, "cyan") + " " * (indent - len(label)) + line)
            label = ""

    def code(self, source: str) -> None:
        if self.colored:
            source = re.sub(PYTHON, lambda token: self.paint(token[0], token.lastgroup or ""), source)
        self.line(source.rstrip())

    @staticmethod
    def _wrap(text: str, width: int) -> list[str]:
        return textwrap.wrap(text, max(width, 20), break_long_words=False, break_on_hyphens=False)

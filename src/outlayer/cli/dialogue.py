"""Put the wizard's questions on a terminal, or take their answers from a pipe."""

import sys
from collections.abc import Callable

from rich.console import Console

from outlayer.advice.answers import OptionError
from outlayer.advice.prompts import Prompt
from outlayer.errors import OutlayerError
from outlayer.reports.page import Page


class Dialogue:
    def __init__(self, console: Console) -> None:
        self.page = Page(console)

    def __call__[T](self, prompt: Prompt, read: Callable[[str], T], /) -> T:
        self.page.paragraph(prompt.ask, "bold")
        self.page.paragraph(prompt.hint, "dim")
        for position, text in enumerate(prompt.choices.values(), 1):
            self.page.field(f"{position:>3}", text, indent=5)
        while True:
            reply = self._reply(prompt)
            try:
                if not reply:
                    raise OutlayerError("This one has no default. Type an answer, or press Ctrl-C to leave.")
                answer = read(reply)
            except OptionError as error:
                self.page.paragraph(error.reason[0].upper() + error.reason[1:], "red")
            except OutlayerError as error:
                self.page.paragraph(str(error), "red")
            else:
                self.page.line()
                return answer

    def _reply(self, prompt: Prompt) -> str:
        self.page.console.print(f"[{prompt.default}] > " if prompt.default else "> ", style="cyan", end="")
        line = ""
        try:
            line = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
        finally:
            if not (line and sys.stdin.isatty()):  # no terminal has echoed the reply and ended its line
                self.page.line(line.strip())
        if not line:
            raise OutlayerError(f"the input ended before an answer to: {prompt.ask}")
        return line.strip() or prompt.default

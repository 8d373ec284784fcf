"""Put the wizard's questions, until each has a good answer."""

import sys
from collections.abc import Callable

from outlayer.advice.answers import OptionError
from outlayer.advice.prompts import GoBack, Prompt
from outlayer.errors import OutlayerError
from outlayer.reports.page import Page

BACK = "<"


class Dialogue:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.has_keys = sys.stdin.isatty() and page.is_terminal

    def __call__[T](self, prompt: Prompt, read: Callable[[str], T], /) -> T:
        self.page.paragraph(prompt.ask, "bold")
        self.page.paragraph(prompt.hint, "dim")
        for position, text in enumerate(() if self.has_keys else prompt.choices.values(), 1):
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
        try:
            reply = (self._from_keys if self.has_keys else self._from_line)(prompt).strip()
        except EOFError:
            raise OutlayerError(f"the input ended before an answer to: {prompt.ask}") from None
        if reply == BACK:
            self.page.line()
            raise GoBack
        return reply or prompt.default

    def _from_keys(self, prompt: Prompt) -> str:
        from outlayer.cli.keyboard import read_keys

        return read_keys(prompt, BACK, colored=self.page.colored)

    def _from_line(self, prompt: Prompt) -> str:
        self.page.line(f"[{prompt.default}] > " if prompt.default else "> ", "cyan", end="")
        line = ""
        try:
            line = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
        finally:
            if not (line and sys.stdin.isatty()):  # no terminal has echoed the reply and ended its line
                self.page.line(line.strip())
        if not line:
            raise EOFError
        return line

"""Read one of the wizard's answers on a terminal, with arrow keys and completion."""

import os
import sys
from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.filters import has_completions
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import ColorDepth, create_output

from outlayer.advice.prompts import Prompt


def read_keys(prompt: Prompt, back: str, *, colored: bool) -> str:
    """What was typed, or else the number of the marked choice. Escape gives `back`."""
    menu = _Menu(prompt)
    keys = KeyBindings()
    keys.add("up", filter=~has_completions)(lambda _: menu.move(-1))
    keys.add("down", filter=~has_completions)(lambda _: menu.move(1))
    keys.add("escape", eager=True)(lambda event: event.app.exit(result=back))

    @keys.add("enter")
    def accept(event: KeyPressEvent) -> None:
        if prompt.choices and not event.current_buffer.text.strip():
            event.current_buffer.text = str(menu.marked + 1)
        event.current_buffer.validate_and_handle()

    os.environ["PROMPT_TOOLKIT_NO_CPR"] = "1"  # nothing here needs the cursor's place, and some terminals never tell it
    session = PromptSession[str](
        menu.show,
        completer=PathCompleter(expanduser=True) if prompt.completes == "paths" else _Names(prompt.completes),
        complete_while_typing=False,
        key_bindings=keys,
        color_depth=None if colored else ColorDepth.MONOCHROME,
        output=create_output(sys.stderr),
    )
    session.app.ttimeoutlen = 0.1  # seconds to wait for the rest of an arrow key, which also starts with Escape
    return session.prompt()


class _Menu:
    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        self.marked = 0

    def move(self, step: int) -> None:
        self.marked = (self.marked + step) % max(1, len(self._prompt.choices))

    def show(self) -> StyleAndTextTuples:
        prompt, is_open = self._prompt, not get_app().is_done
        lines: StyleAndTextTuples = []
        for at, text in enumerate(prompt.choices.values()):
            is_marked = is_open and at == self.marked
            lines.append(("bold ansigreen" * is_marked, f"{'*' if is_marked else ' '}{at + 1:>2}  {text}\n"))
        if is_open:
            tips = ["Up and Down choose"] * bool(prompt.choices) + ["Tab completes"] * bool(prompt.completes)
            lines.append(("ansibrightblack", f"({', '.join([*tips, 'Esc goes back'])})\n"))
        return [*lines, ("ansicyan", f"[{prompt.default}] > " if prompt.default and not prompt.choices else "> ")]


class _Names(Completer):
    """Completes the last of several names that commas divide."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names = names

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        start = document.text_before_cursor.rpartition(",")[2].lstrip()
        for name in self._names:
            if name and name.casefold().startswith(start.casefold()):
                yield Completion(name, -len(start))

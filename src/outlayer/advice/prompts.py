"""One question of the wizard, and how a reply picks one of its choices."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from outlayer.advice.answers import OptionError
from outlayer.errors import did_you_mean
from outlayer.rules import Rules
from outlayer.rules.schema import Topic, simplify


@dataclass(frozen=True)
class Prompt:
    ask: str
    hint: str
    choices: dict[str, str]  # by name; the user sees the texts, numbered from 1
    default: str
    completes: Literal["paths"] | tuple[str, ...] = ()  # what Tab offers


class GoBack(Exception):
    """The user wants the last question again."""


class Ask(Protocol):
    def __call__[T](self, prompt: Prompt, read: Callable[[str], T], /) -> T:
        """Ask until `read` takes the reply without an `OutlayerError`. May raise `GoBack`."""


class Replies:
    """Remembers the replies, so that going back is to start again with all of them but the last."""

    def __init__(self, ask: Ask) -> None:
        self._ask = ask
        self._given: list[str] = []
        self._next = 0

    def run[T](self, questions: Callable[[Ask], T]) -> T:
        while True:
            self._next = 0
            try:
                return questions(self)
            except GoBack:
                del self._given[-1:]

    def __call__[T](self, prompt: Prompt, read: Callable[[str], T], /) -> T:
        self._next += 1
        if self._next <= len(self._given):
            return read(self._given[self._next - 1])
        reply, answer = self._ask(prompt, lambda reply: (reply, read(reply)))
        self._given.append(reply)
        return answer


def prompt_for(rules: Rules, topic: Topic, choices: dict[str, str] | None = None, default: str = "") -> Prompt:
    question = rules.wizard[topic]
    return Prompt(question.ask, question.hint, choices or question.choices, default)


def choose(ask: Ask, prompt: Prompt) -> str:
    """A lone choice needs no question."""
    if len(prompt.choices) == 1:
        return next(iter(prompt.choices))
    return ask(prompt, lambda reply: chosen(reply, prompt.choices))


def chosen(reply: str, choices: dict[str, str]) -> str:
    """A choice is made by its number, or by the start of its name or text."""
    word = simplify(reply).rstrip(".)")
    for position, name in enumerate(choices, 1):
        if word in (str(position), simplify(name)):
            return name
    spellings = {name: (name, text, *text.split(" or ")) for name, text in choices.items()}
    begun = [name for name in choices if any(simplify(text).startswith(word) for text in spellings[name])]
    if len(begun) == 1:
        return begun[0]
    hint = did_you_mean(reply, choices)
    raise OptionError("answer", f"{reply!r} is not one of the choices.{hint} Type a number from 1 to {len(choices)}.")

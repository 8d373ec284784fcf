"""A call's arguments, as handlers read them."""

import ast
from typing import TYPE_CHECKING

from outlayer.analyser.engine.code import Site
from outlayer.analyser.engine.values import ABSENT, Abstract, Unknown, Value

if TYPE_CHECKING:
    from outlayer.analyser.engine.run import Run


class Call:
    __slots__ = ("args", "keywords", "name", "open", "run", "site", "spelling")

    def __init__(
        self, run: Run, site: Site, args: list[Value], keywords: dict[str, Value] | None = None, open: bool = False
    ) -> None:
        self.run = run
        self.site = site
        self.args = args
        self.keywords = keywords or {}
        self.open = open  # an unresolved * or ** may supply further arguments
        self.name = ""  # the last part of a library callee's name
        self.spelling = ""  # its whole name, as the code imports it

    def raw(self, position: int | None, *names: str, default: Value = ABSENT) -> Value:
        """An argument by position or keyword. It may be a choice."""
        return self._find(position, names, default)

    def _find(self, position: int | None, names: tuple[str, ...], default: Value) -> Value:
        if position is not None and position < len(self.args):
            return self.args[position]
        for name in names:
            if name in self.keywords:
                return self.keywords[name]
        return Unknown() if self.open else default

    def arg(self, position: int | None, *names: str, default: Value = ABSENT) -> Value:
        """An argument, one alternative at a time."""
        return self.run.definite(self._find(position, names, default))

    def setting(self, position: int | None, *names: str, default: Value = ABSENT) -> Value:
        return self.run.setting(self._find(position, names, default))

    def site_of(self, position: int | None, *names: str) -> Site:
        """Where an argument is written, or else the call."""
        code, node = self.site
        if isinstance(node, ast.Call):
            for keyword in node.keywords:
                if keyword.arg in names:
                    return code, keyword.value
            if position is not None and position < len(node.args) == len(self.args):
                return code, node.args[position]
        return self.site

    def with_args(self, *args: Value, **keywords: Value) -> Call:
        """Another call from the same place."""
        return Call(self.run, self.site, list(args), keywords)

    def with_receiver(self, receiver: Value) -> Call:
        """A method call, as the call of a function."""
        call = Call(self.run, self.site, [receiver, *self.args], self.keywords, self.open)
        call.name = self.name
        return call

    def unknown(self, reason: str | None = None) -> Unknown:
        """The result of a call that cannot be followed."""
        for value in (*self.args, *self.keywords.values()) if self.keywords else self.args:
            if isinstance(value, Abstract):
                value.escape()
        result = Unknown()
        result.made_at = self.site
        if reason:
            result.reason = reason
        return result

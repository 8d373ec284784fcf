"""`functools` and `typing`."""

from outlayer.analyser.engine import Abstract, Call, Unknown, Value
from outlayer.analyser.libraries.core.registry import library


class Partial(Abstract):
    def __init__(self, made: Call) -> None:
        self.made = made

    def held(self) -> list[Value]:
        return [*self.made.args, *self.made.keywords.values()]

    def call(self, call: Call) -> Value:
        function, *args = self.made.args
        keywords, is_open = self.made.keywords | call.keywords, self.made.open or call.open
        return call.run.call(function, Call(call.run, call.site, args + call.args, keywords, is_open))


@library.function("functools", "partial")
def partial_(call: Call) -> Value:
    return Partial(call) if call.args else Unknown()


@library.function("typing", "cast")
def cast_(call: Call) -> Value:
    return call.raw(1, "val", default=Unknown())

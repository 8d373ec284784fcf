"""Haiku and stax turn a network into a pair of pure functions, `init` and `apply`."""

from dataclasses import dataclass, replace

from outlayer.analyser.engine import Abstract, Call, Member, Run, Unknown, Value
from outlayer.analyser.libraries.core.analysis import use
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.layers import as_network
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.jax.modules import Sequential


@dataclass(eq=False, repr=False)
class Pure(Abstract):
    is_model = True

    network: Value
    leading: tuple[str, ...]  # what `apply` takes before the network's own arguments

    def item(self, run: Run, index: Value) -> Value:
        return Member(self, "apply") if index == 1 else Unknown()

    def held(self) -> list[Value]:
        return [self.network]

    def call(self, call: Call) -> Value:
        """In stax, a pair is a layer of a larger network."""
        return call.run.call(self.network, call)

    def invoke(self, name: str, call: Call) -> Value:
        if name != "apply":
            return Unknown()
        run = call.run
        keywords = {key: value for key, value in call.keywords.items() if key not in self.leading}
        inner = Call(run, call.site, call.args[len(self.leading) :], keywords, call.open)
        output = as_network(inner, run.call, self.network, inner)
        use(run, output, "export", call.site)  # a function, unlike a module, is not tracked to its other callers
        return tuple_of(run, output, Unknown()) if "state" in self.leading else output


@library.function("haiku", "transform transform_with_state")
def transform(call: Call) -> Value:
    leading = ("params", "state", "rng") if call.name.endswith("state") else ("params", "rng")
    return Pure(call.raw(0, "f", default=Unknown()), leading)


@library.function("haiku", "without_apply_rng without_state")
def without(call: Call) -> Value:
    pure, dropped = call.arg(0, "f"), call.name.rpartition("_")[2]
    if not isinstance(pure, Pure):
        return call.unknown()
    return replace(pure, leading=tuple(name for name in pure.leading if name != dropped))


@library.function("jax.example_libraries.stax", "serial")
def serial(call: Call) -> Value:
    return Pure(Sequential(call, Unknown() if call.open else tuple_of(call.run, *call.args)), ("params",))

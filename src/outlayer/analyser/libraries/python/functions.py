"""`functools`, `operator`, `typing` and `dataclasses`."""

import functools

from outlayer.analyser.engine import ABSENT, Abstract, Call, Dict, Instance, List, Run, Unknown, Value, limits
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
@library.function("equinox jax.tree_util", "Partial")
def partial_(call: Call) -> Value:
    return Partial(call) if call.args else Unknown()


@library.function("functools", "reduce")
def reduce(call: Call) -> Value:
    values, exact = call.run.elements(call.raw(1))
    values = [*call.args[2:], *values]
    if not exact or not 0 < len(values) <= limits.UNROLLED:
        return call.unknown()
    return functools.reduce(lambda first, second: call.run.call(call.args[0], call.with_args(first, second)), values)


@library.function("operator", "itemgetter attrgetter")
class Getter(Abstract):
    def __init__(self, made: Call) -> None:
        self.made = made

    def call(self, call: Call) -> Value:
        parts = [self._part(call.run, call.raw(0), key) for key in self.made.args]
        return Unknown() if self.made.open else parts[0] if len(parts) == 1 else List(call.run, parts, is_tuple=True)

    def _part(self, run: Run, whole: Value, key: Value) -> Value:
        if self.made.name == "itemgetter":
            return run.item(whole, key)
        name = run.setting(key)
        return functools.reduce(run.attribute, name.split("."), whole) if isinstance(name, str) else Unknown()


@library.function("typing", "cast")
def cast_(call: Call) -> Value:
    return call.raw(1, "val", default=Unknown())


@library.function("dataclasses attr attrs", "field Factory")
@library.function("pydantic", "Field")
def field(call: Call) -> Value:
    factory = call.raw(0 if call.name == "Factory" else None, "default_factory", "factory")
    if factory is not ABSENT:
        return call.run.call(factory, call.with_args())
    default = call.raw(0, "default", default=...)
    return Unknown() if default is ... else default


@library.function("dataclasses", "asdict")
def as_table(call: Call) -> Value:
    record = call.arg(0)
    if not isinstance(record, Instance):
        return Unknown()
    return Dict(call.run, {name: record.attribute(call.run, name) for name in record.cls.fields})


@library.function("dataclasses", "replace")
def replace(call: Call) -> Value:
    record, fields = call.arg(0), as_table(call)
    if not isinstance(record, Instance) or not isinstance(fields, Dict):
        return Unknown()
    keywords = {str(name): value for name, value in fields.entries.items()} | call.keywords
    return record.cls.call(Call(call.run, call.site, [], keywords, call.open))

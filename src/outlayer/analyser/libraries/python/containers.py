"""Making containers, and going through them."""

import ast

from outlayer.analyser.engine import (
    ABSENT,
    Abstract,
    Call,
    Choice,
    Dict,
    Instance,
    List,
    Stream,
    Unknown,
    Value,
    as_int,
    is_constant,
    last_index,
    leaves,
    limits,
    map_leaves,
    unknown,
)
from outlayer.analyser.libraries.core.idioms import named_tuple_of, tuple_of
from outlayer.analyser.libraries.core.layers import Layer
from outlayer.analyser.libraries.core.literals import Range
from outlayer.analyser.libraries.core.registry import library

_LARGEST_BOUND = 2**31


@library.function("builtins", "len")
def length(call: Call) -> Value:
    """That of most dicts stays unknown: a vocabulary starts small, and grows in code that may not be followed."""
    match value := call.arg(0):
        case Unknown():
            return value.attribute(call.run, "__len__")
        case List() | Layer():
            return value.length(call.run)
        case str():
            return len(value)
        case Dict() if value.is_config:
            return value.view(call.run, "keys").length(call.run)
    return Unknown()


@library.function("builtins", "range")
def range_(call: Call) -> Value:
    bounds = [call.run.current(value) for value in call.args]
    numbers = _known_range(bounds)
    if numbers is not None:
        return List(call.run, numbers) if len(numbers) <= limits.UNROLLED else Range(numbers)
    stop = bounds[-1] if len(bounds) in (1, 2) else None
    return Stream(last_index(stop))


def _known_range(bounds: list[Value]) -> range | None:
    known = [bound for bound in bounds if type(bound) is int and abs(bound) < _LARGEST_BOUND]
    try:
        return range(*known) if len(known) == len(bounds) else None
    except TypeError, ValueError:
        return None


@library.function("builtins", "list tuple reversed")
def as_list(call: Call) -> Value:
    if not call.args:
        return List(call.run)
    values, exact = call.run.elements(call.args[0])
    return List(call.run, values[::-1] if call.name == "reversed" else values, exact, is_tuple=call.name == "tuple")


@library.function("builtins", "sorted set frozenset")
def in_order(call: Call) -> Value:
    """Only names and numbers are put in order."""
    source = call.arg(0)
    values, exact = call.run.elements(source) if isinstance(source, List | Dict) else ([], False)
    names = [value for value in values if isinstance(value, str)]
    if not exact or call.keywords or len(names) < len(values):
        return call.unknown()
    return List(call.run, sorted(names if call.name == "sorted" else set(names)))


@library.function("builtins", "map")
def map_(call: Call) -> Value:
    run = call.run
    rows = zip_(call.with_args(*call.args[1:])) if len(call.args) > 1 else None
    if not isinstance(rows, List) or len(rows.values) > limits.UNROLLED:
        return call.unknown()
    results = [run.call(call.args[0], call.with_args(*run.elements(row)[0])) for row in rows.values]
    return List(run, results, rows.exact)


@library.function("builtins", "filter")
def filter_(call: Call) -> Value:
    run, function, source = call.run, call.arg(0), call.arg(1)
    if not isinstance(source, List) or len(source.values) > limits.UNROLLED:
        return call.unknown()
    values = source.present(run)
    kept = [run.truth(value if function is None else run.call(function, call.with_args(value))) for value in values]
    if not all(map(is_constant, kept)):
        return Unknown()
    return List(run, [value for value, is_kept in zip(values, kept, strict=True) if is_kept], source.exact)


@library.function("builtins", "any all")
def any_or_all(call: Call) -> Value:
    source, decisive = call.arg(0), call.name == "any"
    if not isinstance(source, List):
        return Unknown()
    outcomes = [call.run.truth(value) for value in source.values if value is not ABSENT]
    if decisive in outcomes:
        return decisive
    return not decisive if source.exact and all(map(is_constant, outcomes)) else Unknown()


@library.function("itertools", "chain")
def chain(call: Call) -> Value:
    joined = List(call.run, exact=not call.open)
    for part in call.args:
        joined.extend(call.run, part)
    return joined


@library.function("builtins", "enumerate")
def enumerate_(call: Call) -> Value:
    run, source = call.run, call.arg(0, "iterable")
    if isinstance(source, List):
        values, exact = source.present(run), source.exact
    else:
        values, exact = run.elements(source)
        exact = exact and not _any_choice(values)
    start = as_int(call.arg(1, "start", default=0))

    def position_of(index: int) -> Value:
        if exact and start is not None:
            return start + index
        return last_index(length(call)) if start == 0 and index == len(values) - 1 else unknown("loop")

    def numbered(position: Value, value: Value) -> Value:
        return map_leaves(value, lambda leaf: leaf if leaf is ABSENT else tuple_of(run, position, leaf))

    return List(run, [numbered(position_of(index), value) for index, value in enumerate(values)], exact)


@library.function("builtins", "zip")
def zip_(call: Call) -> Value:
    sources = [call.run.elements(value) for value in call.args]
    columns = [values for values, _ in sources]
    if not columns or call.open or any(map(_any_optional, columns)):
        return Unknown()
    exact = all(is_exact for _, is_exact in sources)
    if not exact:  # one turn stands for all, unless a short list holds something else than numbers and names
        known = [len(values) for values, is_exact in sources if is_exact and not all(map(is_constant, values))]
        turns = min(known) if known and 0 < min(known) <= limits.UNROLLED_NUMBERS else 1
        columns = [_column(values, is_exact, turns) for values, is_exact in sources]
    return List(call.run, [tuple_of(call.run, *row) for row in zip(*columns, strict=False)], exact)


def _column(values: list[Value], is_exact: bool, turns: int) -> list[Value]:
    if is_exact and turns > 1:
        return values
    return [values[0] if len(values) == 1 else unknown("loop")] * turns


def _any_optional(values: list[Value]) -> bool:
    return any(leaf is ABSENT for value in values for _, leaf in leaves(value, {}))


def _any_choice(values: list[Value]) -> bool:
    return any(isinstance(value, Choice) for value in values)


@library.function("builtins", "iter")
@library.function("tqdm tqdm.auto tqdm.notebook tqdm.autonotebook tqdm.tqdm", "tqdm tqdm_notebook")
@library.function("itertools", "cycle")
def same_elements(call: Call) -> Value:
    source = call.arg(0, "iterable")
    return source if isinstance(source, Stream | List | Instance) else Unknown()


@library.function("builtins", "next")
def next_(call: Call) -> Value:
    source = call.arg(0)
    is_fresh = isinstance(call.site_of(0)[1], ast.Call | ast.GeneratorExp)  # nothing has been taken from it
    if isinstance(source, List) and (len(source.values) == 1 or (is_fresh and source.exact)):
        return next(iter(source.present(call.run)), call.raw(1, default=Unknown()))
    return call.run.current(source.element) if isinstance(source, Stream) else Unknown()


@library.function("builtins", "sum")
def sum_(call: Call) -> Value:
    """A sum of losses is a loss."""
    values, _ = call.run.elements(call.raw(0))
    return values[0] if values and isinstance(values[0], Unknown) else Unknown()


@library.function("builtins", "dict")
@library.function("collections", "OrderedDict")
@library.function("types argparse", "SimpleNamespace Namespace")
def table(call: Call) -> Value:
    if not call.args:
        return Dict(call.run, call.keywords, call.open)
    made = Dict(call.run)
    made.update(call.run, call.arg(0))
    made.update(call.run, Dict(call.run, call.keywords, call.open))
    return made


@library.method("update")
def update_unknown(receiver: Value, call: Call) -> Value:
    """As a model's outputs are added to a batch. A metric's `update` takes no dict."""
    given = call.arg(0)
    if not (isinstance(receiver, Unknown) and isinstance(given, Dict)):
        return call.unknown()
    for key, value in given.entries.items():
        if isinstance(key, str) and not _any_optional([value]):
            receiver.set_item(call.run, key, value)
    return None


@library.function("collections", "defaultdict")
def default_table(call: Call) -> Value:
    made = Dict(call.run)
    made.update(call.run, call.arg(1))
    made.factory = call.raw(0, default=None)
    return made


class TupleClass(Abstract):
    def __init__(self, fields: list[str]) -> None:
        self.fields = fields

    def call(self, call: Call) -> Value:
        given = {name: call.raw(position, name, default=Unknown()) for position, name in enumerate(self.fields)}
        return named_tuple_of(call.run, **given)


@library.function("collections", "namedtuple")
def named_tuple(call: Call) -> Value:
    given = call.arg(1, "field_names")
    if isinstance(given, str):
        return TupleClass(given.replace(",", " ").split())
    fields, _ = call.run.elements(given)
    names = [name for name in fields if isinstance(name, str)]
    return TupleClass(names) if len(set(names)) == len(fields) else Unknown()

"""What many handlers do with a call, and the handlers that many packages need."""

from outlayer.analyser.engine import ABSENT, Call, Handler, List, Origin, Run, Slice, Unknown, Value, as_int


def has_origin(value: Value, origin: Origin) -> bool:
    return isinstance(value, Unknown) and value.origin == origin


def forget_unless_undefined(value: Value) -> Value:
    """A name that is never defined stands for data as its file holds it, which is worth keeping in sight."""
    return value if has_origin(value, "undefined") else Unknown()


def tuple_of(run: Run, *values: Value) -> List:
    return List(run, values, is_tuple=True)


def named_tuple_of(run: Run, /, **fields: Value) -> List:
    made = tuple_of(run, *fields.values())
    made.names = tuple(fields)
    return made


def list_of(run: Run, iterable: Value) -> List:
    """A new list of its elements, or an empty one for None."""
    return List(run) if iterable is None else List(run, *run.elements(iterable))


def index_parts(index: Value) -> list[Value]:
    """What a subscript asks of each axis."""
    return index.values if isinstance(index, List) and index.is_tuple else [index]


def is_whole_slice(value: Value) -> bool:
    return isinstance(value, Slice) and value.is_whole


def has_keyword(call: Call, *names: str) -> bool:
    return not call.keywords.keys().isdisjoint(names)


def without_first(call: Call) -> Call:
    """The call of a function, as that of a method of its first argument."""
    rest = Call(call.run, call.site, call.args[1:], call.keywords, call.open)
    rest.name, rest.spelling = call.name, call.spelling
    return rest


def dimensions(call: Call, *keywords: str) -> list[Value] | None:
    """A shape, given as one sequence or as all the arguments."""
    first = call.arg(0, *keywords)
    if isinstance(first, List):
        return first.present(call.run) if first.exact else None
    if first is ABSENT or call.open:
        return None
    if len(call.args) > 1:
        return [call.run.definite(size) for size in call.args]
    return None if as_int(first) is None else [first]


def in_each_rank(templates: str) -> str:
    """The names that come of putting 1, 2 and 3 for each `{}`."""
    return " ".join(templates.replace("{}", rank) for rank in "123")


def not_followed(call: Call, name: str | None = None) -> Unknown:
    return call.unknown(f"`{name or call.name}` cannot be followed")


def first_argument(*keywords: str) -> Handler:
    """The handler of a function that gives back what it is given, as far as a loss can tell."""
    return lambda call: call.raw(0, *keywords, default=Unknown())


def only_looks(call: Call) -> Value:
    """Unlike code that cannot be followed, it is sure not to train a model that it is given."""
    return None

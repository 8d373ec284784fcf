"""Asking objects about their class and their attributes."""

from outlayer.analyser.engine import (
    ABSENT,
    DEAD,
    UNKNOWN_NAME,
    Abstract,
    Call,
    Choice,
    Class,
    Dict,
    External,
    Instance,
    List,
    Member,
    Module,
    Namespace,
    Run,
    Stream,
    Super,
    Unknown,
    Value,
    canonical,
    is_constant,
    map_leaves,
    test,
    unknown,
)
from outlayer.analyser.libraries.core.layers import Layer
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor

_ABSTRACT_LAYERS = ("Module", "Layer", "Model", "Loss")


@library.function("builtins", "type")
def type_(call: Call) -> Value:
    value = call.arg(0)
    return value.cls if isinstance(value, Instance) else Unknown()


@library.function("builtins", "super")
def super_(call: Call) -> Value:
    frame = call.run.frames[-1] if call.run.frames else None
    if frame and isinstance(frame.receiver, Instance) and isinstance(frame.owner, Class):
        named = call.raw(0)
        return Super(frame.receiver, named if isinstance(named, Class) else frame.owner)
    return Unknown()


@library.function("builtins", "getattr")
def get_attribute(call: Call) -> Value:
    owner, name, default = call.arg(0), call.setting(1), call.raw(2)
    if not isinstance(name, str):
        return owner.attribute(call.run, "?") if isinstance(owner, External) else unknown(reason=UNKNOWN_NAME)
    found = call.run.attribute(owner, name)
    if default is ABSENT:
        return found
    return map_leaves(found, lambda leaf: default if leaf is DEAD else leaf)


@library.function("builtins", "setattr")
def set_attribute(call: Call) -> Value:
    owner, name = call.arg(0), call.arg(1)
    if isinstance(owner, Abstract) and isinstance(name, str):
        owner.set_attribute(call.run, name, call.raw(2))
    elif isinstance(owner, Instance | Dict):
        owner.forget()
    return None


@library.function("builtins", "hasattr")
def has_attribute(call: Call) -> Value:
    owner, name = call.arg(0), call.arg(1)
    if isinstance(owner, Instance) and isinstance(name, str):
        stored = call.run.current(owner.attributes.get(name, owner.cls.find(name)))
        if stored is not ABSENT and not isinstance(stored, Member):
            return map_leaves(stored, lambda leaf: leaf is not DEAD)
    return Unknown()


@library.function("builtins", "eval")
def look_up(call: Call) -> Value:
    """Only a plain name is looked up. Nothing is ever run."""
    name = call.setting(0)
    found = Module(call.run.scope.globals).find(call.run, name) if isinstance(name, str) else ABSENT
    return Unknown() if found is ABSENT else found


@library.function("builtins", "globals")
def globals_(call: Call) -> Value:
    return Namespace(Module(call.run.scope.globals))


@library.function("builtins", "isinstance")
def is_instance(call: Call) -> Value:
    value, given = call.arg(0), call.arg(1)
    kinds = given.present(call.run) if isinstance(given, List) else [given]
    answers = [_is_instance(call.run, value, kind) for kind in kinds]
    if True in answers:
        return True
    if None not in answers:
        return False
    if isinstance(value, Unknown):
        return call.run.current(Choice(test(value, "isinstance", tuple(map(id, kinds))), True, False))
    return Unknown()


def _is_instance(run: Run, value: Value, kind: Value) -> bool | None:
    if isinstance(value, Unknown | Module):
        return None
    if isinstance(kind, Class):
        return isinstance(value, Instance) and kind in value.cls.lineage
    name = canonical(kind)
    class_name = name.rpartition(".")[2]
    if name.startswith("builtins."):
        own = _builtin_classes(value)
        return None if own is None else class_name in (*own, "object")
    if name == "torch.Tensor" and (is_constant(value) or isinstance(value, Tensor | List | Dict)):
        return isinstance(value, Tensor)
    if isinstance(value, Layer) and run.library.knows(name) and class_name not in _ABSTRACT_LAYERS:
        return class_name == value.class_name
    return None


def _builtin_classes(value: Value) -> list[str] | None:
    """The names of the built-in classes that it belongs to, if they are known."""
    match value:
        case Instance() | Stream() | Tensor(layer=None):
            return None
        case Dict():
            return ["dict"]
        case List():
            return ["tuple" if value.is_tuple else "list"]
    return [cls.__name__ for cls in type(value).__mro__]

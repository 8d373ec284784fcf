"""Asking objects about their class and their attributes."""

import ast
from functools import partial

from outlayer.analyser.engine import (
    ABSENT,
    DEAD,
    UNKNOWN_NAME,
    Abstract,
    Bound,
    Call,
    Choice,
    Class,
    Dict,
    External,
    Function,
    Instance,
    List,
    Member,
    Module,
    Namespace,
    Run,
    Stream,
    Super,
    Text,
    Unknown,
    Value,
    as_dict,
    canonical,
    is_constant,
    map_leaves,
    test,
    unknown,
)
from outlayer.analyser.libraries.core.layers import Layer
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.workspace.code import PARSE_ERRORS, parse_python

_ABSTRACT_LAYERS = ("Module", "Layer", "Model", "Loss")
_CONTAINERS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("Mapping", "MutableMapping", "Dict", "DictConfig", "ConfigDict", "CfgNode"), Dict),
    **dict.fromkeys(("List", "ListConfig"), List),
    "Sequence": (List, str),
}


@library.function("builtins", "type")
def type_(call: Call) -> Value:
    value = call.arg(0)
    return value.cls if isinstance(value, Instance) else Unknown()


@library.function("builtins", "super")
def super_(call: Call) -> Value:
    frame = call.run.frames[-1] if call.run.frames else None
    if frame and isinstance(frame.receiver, Instance | Class) and isinstance(frame.owner, Class):
        named = call.raw(0)
        return Super(frame.receiver, named if isinstance(named, Class) else frame.owner)
    return Unknown()


@library.function("builtins", "getattr")
def get_attribute(call: Call) -> Value:
    owner, default = call.arg(0), call.raw(2)
    name = owner.pick_name(call.run, call.raw(1)) if isinstance(owner, Module) else call.setting(1)
    if not isinstance(name, str):
        return owner.attribute(call.run, "?") if isinstance(owner, External) else unknown(reason=UNKNOWN_NAME)
    if isinstance(owner, Dict) and default is not ABSENT:
        return owner.get(call.run, name, default)
    if isinstance(owner, Module) and default is not ABSENT and owner.lacks(call.run, name):
        return default
    found = call.run.attribute(owner, name)
    if default is ABSENT:
        return found
    return map_leaves(found, lambda leaf: default if leaf is DEAD else leaf)


@library.function("builtins", "setattr")
def set_attribute(call: Call) -> Value:
    owner, name = call.arg(0), call.arg(1)
    if isinstance(owner, Abstract) and isinstance(name, str):
        owner.set_attribute(call.run, name, call.raw(2))
    elif table := as_dict(owner):
        table.overwrite(call.run)
    elif isinstance(owner, Instance):
        owner.forget()
    return None


@library.function("builtins", "hasattr")
def has_attribute(call: Call) -> Value:
    owner, name = call.arg(0), call.arg(1)
    if isinstance(owner, Dict) and isinstance(name, str) and not hasattr(dict, name):
        return owner.has(call.run, name)
    if isinstance(owner, Module) and isinstance(name, str):
        return owner.find(call.run, name) is not ABSENT or (not owner.lacks(call.run, name) and Unknown())
    if isinstance(owner, Instance) and isinstance(name, str):
        stored = call.run.current(owner.attributes.get(name, owner.cls.find(name)))
        if stored is not ABSENT and not isinstance(stored, Member):
            return map_leaves(stored, lambda leaf: leaf is not DEAD)
    return Unknown()


@library.function("builtins", "eval")
def look_up(call: Call) -> Value:
    """The text is followed like any other code. Nothing is ever run."""
    text = call.setting(0)
    try:
        statements = parse_python(text.strip()) if isinstance(text, str) and len(call.args) == 1 else []
    except PARSE_ERRORS:
        return Unknown()
    match statements:
        case [ast.Expr(expression)] if "eval" not in str(text):
            for node in ast.walk(expression):
                ast.copy_location(node, call.site[1])
            found = call.run.evaluate(expression)
            return Unknown() if getattr(found, "origin", None) == "undefined" else found
    return unknown(reason=UNKNOWN_NAME)


@library.function("builtins", "vars")
def variables(call: Call) -> Value:
    return call.run.attribute(call.args[0], "__dict__") if call.args else Unknown()


@library.function("builtins", "locals")
def locals_(call: Call) -> Value:
    return Dict(call.run, call.run.scope.names) if call.run.frames else globals_(call)


@library.function("builtins", "callable")
def is_callable(call: Call) -> Value:
    value = call.arg(0)
    if is_constant(value) or type(value) in (List, Dict):
        return False
    return isinstance(value, Function | Bound | Class | Layer) or bool(getattr(value, "handler", None)) or Unknown()


@library.function("inspect", "isclass isfunction")
def is_definition(call: Call) -> Value:
    value = call.arg(0)
    return Unknown() if isinstance(value, Unknown) else isinstance(value, Class if call.name == "isclass" else Function)


@library.function("inspect", "getmembers")
def members(call: Call) -> Value:
    run, module, predicate = call.run, call.arg(0), call.raw(1, "predicate", default=None)
    pairs = run.call(Namespace(module), call.with_args(), "items") if isinstance(module, Module) else None
    if not isinstance(pairs, List):
        return Unknown()
    kept = [
        pair
        for pair in pairs.values
        if predicate is None or run.call(predicate, call.with_args(run.item(pair, 1))) is True
    ]
    return List(run, kept)


@library.function("inspect", "signature getfullargspec getargspec")
def signature(call: Call) -> Value:
    """Only the names of the parameters are known."""
    run, given = call.run, call.arg(0)
    function = (
        given.find("__init__") if isinstance(given, Class) else given.function if isinstance(given, Bound) else given
    )
    if not isinstance(function, Function) or getattr(function.node, "decorator_list", None) or function.scope.parent:
        return Unknown()
    names, rest = function.parameters, (function.node.args.vararg, function.node.args.kwarg)
    shown = names[function is not given :] + [each.arg for each in rest if each]
    parts = {"parameters": Dict(run, {name: Unknown() for name in shown}), "args": List(run, names)}
    return Dict(run, parts, open=True)


@library.function("builtins", "issubclass")
def is_subclass(call: Call) -> Value:
    cls, base = call.arg(0), call.arg(1)
    return base in cls.lineage if isinstance(cls, Class) and isinstance(base, Class) else Unknown()


@library.function("builtins", "globals")
def globals_(call: Call) -> Value:
    return Namespace(Module(call.run.scope.globals))


@library.function("builtins", "isinstance")
def is_instance(call: Call) -> Value:
    given = call.arg(1)
    kinds = given.present(call.run) if isinstance(given, List) else [given]
    return call.run.current(map_leaves(call.run.current(call.raw(0)), partial(_is_any, call.run, kinds)))


def _is_any(run: Run, kinds: list[Value], value: Value) -> Value:
    if value is DEAD:
        return DEAD
    value = run.definite(value)
    answers = [_is_instance(run, value, kind) for kind in kinds]
    if True in answers:
        return True
    if None not in answers:
        return False
    if isinstance(value, Unknown):
        return Choice(test(value, "isinstance", tuple(map(id, kinds))), True, False)
    return Unknown()


def _is_instance(run: Run, value: Value, kind: Value) -> bool | None:
    if isinstance(value, Unknown) and value.flag and value.defaults and isinstance(value.defaults[0], str):
        return False if canonical(kind) == "builtins.dict" else None
    if isinstance(value, Unknown | Module):
        return (canonical(kind) == "builtins.str" and type(value) is Text) or None
    if isinstance(kind, Class):
        return isinstance(value, Instance) and kind in value.cls.lineage
    return _is_of_library_class(run, value, canonical(kind))


def _is_of_library_class(run: Run, value: Value, name: str) -> bool | None:
    class_name = name.rpartition(".")[2]
    if name.startswith("builtins."):
        own = _builtin_classes(value)
        return None if own is None else class_name in (*own, "object")
    return _is_library_instance(run, value, name)


def _is_library_instance(run: Run, value: Value, name: str) -> bool | None:
    class_name = name.rpartition(".")[2]
    if class_name in _CONTAINERS and (is_constant(value) or isinstance(value, Tensor | List | Dict)):
        return isinstance(value, _CONTAINERS[class_name])
    if name == "torch.nn.Module" and (is_constant(value) or isinstance(value, List | Class) or _is_config(value)):
        return False
    if name == "torch.nn.Module" and isinstance(getattr(value, "base", value), Layer):
        return True
    if name == "torch.Tensor" and (is_constant(value) or isinstance(value, Tensor | List | Dict)):
        return isinstance(value, Tensor)
    if isinstance(value, Layer) and run.library.knows(name) and class_name not in _ABSTRACT_LAYERS:
        return class_name == value.class_name
    return None


def _is_config(value: Value) -> bool:
    return isinstance(value, Dict) and value.is_config


def _builtin_classes(value: Value) -> list[str] | None:
    """The names of the built-in classes that it belongs to, if they are known."""
    match value:
        case Instance(base=Dict()):
            return ["dict"]
        case Class():
            return ["type"]
        case Instance() | Stream() | Tensor(layer=None):
            return None
        case Dict():
            return ["dict"]
        case List():
            return ["tuple" if value.is_tuple else "list"]
    return [cls.__name__ for cls in type(value).__mro__]

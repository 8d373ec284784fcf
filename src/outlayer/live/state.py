"""Put back whatever a forward pass changes: attributes, weights, statistics and random state."""

import random
import sys
import warnings
from array import array
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from operator import is_not
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

from outlayer.live.arrays import is_data_set
from outlayer.live.tape import LIBRARIES, package

_CONTAINERS = (OrderedDict, dict, list, set, deque, bytearray, array)
_KERAS = {"keras", "tf_keras"}
# The objects of these packages have internal state, such as locks, that restoring their attributes could corrupt.
_NEVER_RESTORED = {*sys.stdlib_module_names, "tensorflow", "jax", "jaxlib", "numpy"}
_NEVER_RESTORED -= {"builtins", "types", "argparse", "collections"}
_IN_USE = {"threading", "queue", "multiprocessing", "concurrent", "asyncio", "subprocess", "socket", "_io"}
_ABSENT = object()


@contextmanager
def untouched(*roots: Any) -> Iterator[None]:
    """On exit, restore these objects and all that they hold. Attributes are restored too, so a lazy model stays so."""
    with ExitStack() as undo:
        undo.enter_context(warnings.catch_warnings(action="ignore"))
        pending, seen = [*roots, *_keep_global_state(undo)], {}
        while pending:
            each = pending.pop()
            if id(each) not in seen and not isinstance(each, str | int | float | None):
                seen[id(each)] = each
                pending += _keep(each, undo)
        yield


def _keep_global_state(undo: ExitStack) -> Iterator[Any]:
    """Yields the further objects to keep."""
    undo.callback(random.setstate, random.getstate())
    undo.callback(np.random.set_state, np.random.get_state())
    if torch := sys.modules.get("torch"):
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        if torch.cuda.is_initialized():
            undo.callback(torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all())
        if torch.backends.mps.is_available():
            undo.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())
    if state := sys.modules.get("keras.src.backend.common.global_state"):
        yield vars(state.GLOBAL_STATE_TRACKER)  # the global seed generator, and the counters of layer names
    if backend := sys.modules.get("tf_keras.src.backend"):
        yield getattr(backend._SEED_GENERATOR, "generator", None)
        yield list(backend.PER_GRAPH_OBJECT_NAME_UIDS.values())
    if eager := sys.modules.get("tensorflow.python.eager.context"):
        # TensorFlow caches a kernel for each seed, whose counter cannot be reset. So the pass runs with other seeds.
        context, spare = eager.context(), random.Random()
        for name, value in {"_seed": spare.getrandbits(30), "_rng": spare}.items():
            undo.callback(setattr, context, name, getattr(context, name, None))
            setattr(context, name, value)
        yield sys.modules["tensorflow.python.ops.stateful_random_ops"].global_generator


def _keep(each: Any, undo: ExitStack) -> Iterable[Any]:
    """Arrange for one object to be restored, and return those that it holds."""
    kind, torch = type(each), sys.modules.get("torch")
    if kind.__module__.startswith("tensorflow.python.trackable"):  # Keras 2 wraps each list and dict
        return [each.__wrapped__ if hasattr(each, "__wrapped__") else getattr(each, "__dict__", None)]
    if issubclass(kind, _CONTAINERS):
        return [*_keep_items(each, undo), _attributes(each)]
    if issubclass(kind, tuple | frozenset):
        return list(each)
    if kind is MethodType:
        return [each.__self__]
    if kind is partial:
        return [each.func, each.args, each.keywords]
    if torch and issubclass(kind, torch.Tensor):
        _keep_tensor(each, torch, undo)
        return [vars(each), each._backward_hooks]
    if (torch and issubclass(kind, torch.nn.Module)) or _is_keras_layer(kind):
        return [*_keep_attributes(each, undo), *_keep_class(each, undo)]
    if _keep_array(each, undo) or _keep_generator(each, undo):
        return ()
    if kind.__name__ == "Generator" and "tensorflow" in _packages(kind):
        return [each.state]
    return _keep_attributes(each, undo) if _is_plain(each) else ()


def _keep_array(each: Any, undo: ExitStack) -> bool:
    """Returns whether the object is a NumPy array or a Keras or TensorFlow variable."""
    kind = type(each)
    is_variable = hasattr(kind, "assign") and hasattr(kind, "numpy")
    if issubclass(kind, np.ndarray) and each.flags.writeable and not issubclass(kind, np.memmap):
        undo.callback(np.copyto, each, each.copy())
    elif is_variable and getattr(each, "_initializer", None) is None:  # one with an initializer has no value yet
        undo.callback(_assign, each, np.array(each.numpy()))
    return is_variable or issubclass(kind, np.ndarray)


def _keep_generator(each: Any, undo: ExitStack) -> bool:
    """Returns whether the object is a random generator of Python, NumPy or PyTorch."""
    kind, torch = type(each), sys.modules.get("torch")
    if issubclass(kind, random.Random) and kind is not random.SystemRandom:
        undo.callback(each.setstate, each.getstate())
    elif kind is np.random.RandomState or (torch and kind is torch.Generator):
        undo.callback(each.set_state, each.get_state())
    elif kind is np.random.Generator:
        undo.callback(setattr, each.bit_generator, "state", each.bit_generator.state)
    else:
        return False
    return True


def _is_keras_layer(kind: type) -> bool:
    return any(base.__name__ == "Layer" and package(base.__module__) in _KERAS for base in kind.__mro__)


def _is_plain(each: Any) -> bool:
    """Whether it is just its attributes, as a config or a cache is."""
    kind = type(each)
    if issubclass(kind, type | ModuleType | FunctionType) or package(kind.__module__) in _NEVER_RESTORED:
        return False
    # These are large, and take no part.
    if is_data_set(kind) or hasattr(kind, "apply_gradients") or hasattr(kind, "add_param_group"):
        return False
    # An object that holds a thread or a file, as a logger does, would fall out of step with it if it were restored.
    return not any(_packages(type(part)) & _IN_USE for part in (each, *(_attributes(each) or {}).values()))


def _packages(kind: type) -> set[str]:
    return {package(base.__module__) for base in kind.__mro__}


def _attributes(each: Any) -> dict[str, Any] | None:
    """Not `vars`, to which a proxy or a config may give an answer of its own."""
    with suppress(AttributeError):
        if isinstance(attributes := object.__getattribute__(each, "__dict__"), dict):
            return attributes
    return None


def _keep_attributes(each: Any, undo: ExitStack) -> Iterator[Any]:
    yield _attributes(each)
    for base in type(each).__mro__:
        for slot in vars(base).values() if "__slots__" in vars(base) else ():
            if type(slot) is MemberDescriptorType:
                undo.callback(_set_slot, slot, each, value := _get_slot(slot, each))
                yield value


def _get_slot(slot: Any, each: Any) -> Any:
    try:
        return slot.__get__(each)
    except AttributeError:
        return _ABSENT


def _set_slot(slot: Any, each: Any, value: Any) -> None:
    if _get_slot(slot, each) is not value:
        slot.__delete__(each) if value is _ABSENT else slot.__set__(each, value)


def _keep_class(layer: Any, undo: ExitStack) -> Iterator[Any]:
    """A layer may keep a counter or a cache on its class."""
    undo.callback(_set_class, layer, type(layer))
    for base in type(layer).__mro__:
        if base is not object and package(base.__module__) not in LIBRARIES:
            undo.callback(_reset_class, base, shared := _class_attributes(base))
            yield from shared.values()


def _class_attributes(kind: type) -> dict[str, Any]:
    return {name: value for name, value in vars(kind).items() if not name.startswith("__")}


def _reset_class(kind: type, attributes: dict[str, Any]) -> None:
    for name in _class_attributes(kind).keys() - attributes.keys():
        delattr(kind, name)
    for name, value in attributes.items():
        if vars(kind).get(name, _ABSENT) is not value:
            setattr(kind, name, value)


def _keep_items(container: Any, undo: ExitStack) -> Iterable[Any]:
    # The base class's methods get round those of Keras' tracking containers.
    base: Any = next(base for base in _CONTAINERS if issubclass(type(container), base))
    if issubclass(base, dict):
        entries = dict(base.items(container))
        undo.callback(_refill_dict, base, container, entries)
        return entries.values()
    items = list(base.__iter__(container))
    undo.callback(_refill, base, container, items)
    return items


def _refill(base: Any, container: Any, items: list[Any]) -> None:
    now = list(base.__iter__(container))
    if len(now) != len(items) or any(map(is_not, now, items, strict=True)):
        base.clear(container)
        (base.update if base is set else base.extend)(container, items)


def _refill_dict(base: Any, container: Any, entries: dict[Any, Any]) -> None:
    """It is never emptied, as another thread may be reading the model."""
    for key in base.keys(container) - entries.keys():
        base.__delitem__(container, key)
    is_shuffled = any(map(is_not, base.keys(container), entries, strict=False))  # as a cache is by each use
    for key, value in entries.items():
        if is_shuffled and base.__contains__(container, key):
            base.__delitem__(container, key)
        base.__setitem__(container, key, value)


def _keep_tensor(tensor: Any, torch: Any, undo: ExitStack) -> None:
    """The pass works on a copy, and the tensor then gets its own storage back."""
    if torch.nn.parameter.is_lazy(tensor):
        undo.callback(_set_class, tensor, type(tensor))
        undo.callback(setattr, tensor, "data", tensor.data)
    elif not tensor.is_inference():
        for name in ("_backward_hooks", "grad", "requires_grad", "data") if tensor.is_leaf else ("data",):
            undo.callback(setattr, tensor, name, getattr(tensor, name))
        tensor.data = tensor.data.clone()
        if tensor.is_leaf:
            tensor.grad = None


def _assign(variable: Any, value: Any) -> None:
    if not np.array_equal(variable.numpy(), value):
        variable.assign(value)


def _set_class(each: Any, kind: type) -> None:
    if type(each) is not kind:  # a lazy module or parameter has become an ordinary one
        each.__class__ = kind

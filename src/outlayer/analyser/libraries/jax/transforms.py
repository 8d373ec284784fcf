"""Functions of functions: `jit`, `vmap`, `grad` and their forms in each package."""

from collections.abc import Callable
from functools import partial

from outlayer.analyser.engine import (
    Abstract,
    Call,
    Class,
    Dict,
    External,
    Function,
    List,
    Run,
    Unknown,
    Value,
    map_leaves,
)
from outlayer.analyser.libraries.core.analysis import state_of
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import has_keyword, tuple_of
from outlayer.analyser.libraries.core.losses import differentiate
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.jax.modules import Module, Parameters

# Makes the call of a transformed function, from the call that transformed it and the function.
type Runner = Callable[[Call, Value, Call], Value]

_FUNCTION = ("fun", "f", "func", "target")
_NESTING = 3  # of the containers in which tensors are looked for


class Transformed(Abstract):
    def __init__(self, function: Value, behaviour: Callable[[Call], Value]) -> None:
        self.function = function
        self.behaviour = behaviour

    def call(self, call: Call) -> Value:
        return self.behaviour(call)

    def held(self) -> list[Value]:
        return [self.function]

    def escape(self) -> None:
        if isinstance(self.function, Abstract):
            self.function.escape()


class Decorated(Function):
    """It is still a function, so it can be a method, and is run if nobody calls it."""

    def __init__(self, function: Function, behaviour: Callable[[Call], Value]) -> None:
        vars(self).update(vars(function))
        self.behaviour = behaviour

    def call(self, call: Call) -> Value:
        self.called = True
        return self.behaviour(call)


class Lifted(Module):
    """An object of a linen class that a transform has made of another."""

    is_model = True

    def __init__(self, made: Call, inner: Value, runner: Callable[[Value, Call], Value]) -> None:
        super().__init__(made)
        self.inner = inner
        self.runner = runner

    def apply(self, call: Call) -> Value:
        return self.runner(self.inner, call)

    def held(self) -> list[Value]:
        return [self.inner]


def transform(runner: Runner | None, made: Call) -> Value:
    """With no runner the function stays as it is. With no function, the call makes a decorator."""
    function = made.raw(0, *_FUNCTION, default=None)
    if function is None:
        return Transformed(None, lambda call: _wrap(runner, made, call.raw(0)))
    return _wrap(runner, made, function)


def _wrap(runner: Runner | None, made: Call, function: Value) -> Value:
    run = made.run
    if runner is None:
        return function
    if made.spelling.startswith("flax.linen") and isinstance(function, Class | External):
        return Transformed(function, lambda call: Lifted(call, run.call(function, call), partial(runner, made)))
    behaviour = partial(runner, made, function)
    if isinstance(function, Function) and run.objects[-1] is function:
        run.objects.append(decorated := Decorated(function, behaviour))
        return decorated
    return Transformed(function, behaviour)


def each_leaf(run: Run, tree: Value, change: Callable[[Value], Value], depth: int = _NESTING) -> Value:
    """A tree of tuples, lists and dicts, with each leaf changed."""

    def changed(part: Value) -> Value:
        if type(part) is List and depth:
            values = [each_leaf(run, value, change, depth - 1) for value in part.values]
            made = List(run, values, part.exact, part.is_tuple)
            made.names = part.names
            return made
        if type(part) is Dict and depth:
            return Dict(run, {key: each_leaf(run, v, change, depth - 1) for key, v in part.entries.items()}, part.open)
        return change(part)

    return map_leaves(tree, changed)


def _one_example(leaf: Value) -> Value:
    if isinstance(leaf, Tensor):
        return leaf.but(rank=leaf.rank - 1 if leaf.rank else None, is_example=True, has_batch=False)
    return leaf.loosely() if isinstance(leaf, Array) else leaf


def _stacked(leaf: Value) -> Value:
    if not isinstance(leaf, Tensor):
        return leaf.loosely() if isinstance(leaf, Array) else leaf
    return leaf.regrouped().but(rank=leaf.rank + 1 if leaf.rank else None, has_batch=True)


def any_shape(leaf: Value) -> Value:
    if isinstance(leaf, Tensor):
        return leaf.shapeless()
    return leaf.copy(shape=None, encoding=None) if isinstance(leaf, Array) else leaf


def _some_part(leaf: Value) -> Value:
    return _marked(any_shape(leaf), is_example=True)


def _mapped(made: Call, function: Value, call: Call) -> Value:
    """The function gets one example at a time, so in it no axis is the batch's."""
    run, state = call.run, state_of(call.run)
    # These map over any number of axes, and their further arguments mean something else.
    is_loose = made.name in ("vectorize", "BatchApply", "scan")
    axes = Unknown() if is_loose else made.arg(1, "in_axes", default=0)
    per_argument = axes.values if isinstance(axes, List) and len(axes.values) == len(call.args) else None
    arguments = [
        value if axis is None else each_leaf(run, value, _one_example if axis == 0 else _some_part)
        for value, axis in zip(call.args, per_argument or [axes] * len(call.args), strict=True)
    ]
    keywords = {name: each_leaf(run, value, _one_example) for name, value in call.keywords.items()}
    outer, state.is_mapped = state.is_mapped, True
    try:
        result = run.call(function, Call(run, call.site, arguments, keywords, call.open))
    finally:
        state.is_mapped = outer
    restack = _other_rank if is_loose else _stacked if made.arg(2, "out_axes", default=0) == 0 else any_shape
    return each_leaf(run, result, lambda leaf: _marked(restack(leaf), outer))


def _marked(leaf: Value, is_example: bool) -> Value:
    return (
        leaf.but(is_example=is_example, has_batch=leaf.has_batch and not is_example)
        if isinstance(leaf, Tensor)
        else leaf
    )


def _on_each_device(made: Call, function: Value, call: Call) -> Value:
    """Each device gets a batch, and the results gain an axis before it."""
    run = call.run
    arguments = [each_leaf(run, value, _other_rank) for value in call.args]
    return each_leaf(run, run.call(function, Call(run, call.site, arguments, call.keywords, call.open)), _stacked)


def _other_rank(leaf: Value) -> Value:
    if isinstance(leaf, Tensor):
        return leaf.but(rank=None)
    return leaf.loosely() if isinstance(leaf, Array) else leaf


def _differentiated(made: Call, function: Value, call: Call) -> Value:
    run, arguments = call.run, list(call.args)
    has_aux = run.definite(
        run.truth(made.raw(2 if made.spelling.startswith("jax.") else None, "has_aux", default=False))
    )
    is_by_first = made.spelling.startswith("jax.") and len(made.args) == 1 and not has_keyword(made, "argnums")
    if is_by_first and arguments and isinstance(arguments[0], Unknown):
        arguments[0] = Parameters()
    result = run.call(function, Call(run, call.site, arguments, call.keywords, call.open))
    loss = run.item(result, 0) if has_aux else result
    run.explore(lambda: differentiate(call, "jax", run.definite(loss)))
    if "value" in made.spelling:
        return tuple_of(run, result, Unknown())
    return tuple_of(run, Unknown(), run.item(result, 1)) if has_aux else Unknown()


def _register(runner: Runner | None, **names: str) -> None:
    for package, functions in names.items():
        library.function(package.replace("_", "."), functions)(partial(transform, runner))


_register(
    None,
    jax="jit checkpoint remat named_call shard_map",
    flax_linen="jit checkpoint remat map_variables",
    flax_nnx="jit remat shard_map",
    haiku="remat",
    equinox="filter_jit filter_checkpoint",
)
_register(
    _mapped,
    jax="vmap",
    jax_numpy="vectorize",
    flax_linen="vmap scan",
    flax_nnx="vmap",
    haiku="vmap BatchApply",
    equinox="filter_vmap",
)
_register(_on_each_device, jax="pmap", flax_nnx="pmap", equinox="filter_pmap")
_register(
    _differentiated,
    jax="grad value_and_grad",
    flax_nnx="grad value_and_grad",
    haiku="grad value_and_grad",
    equinox="filter_grad filter_value_and_grad",
)

"""Loops, branches and tree maps, which call the functions that they are given."""

from outlayer.analyser.engine import Call, Instance, List, Unknown, Value, is_constant, unknown
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import LossValue, Tensor
from outlayer.analyser.libraries.jax.transforms import any_shape, each_leaf


@library.function("jax.lax haiku", "scan")
def scan(call: Call) -> Value:
    run = call.run
    element = each_leaf(run, call.raw(2, "xs", default=None), any_shape)
    result = run.call(call.raw(0, "f"), call.with_args(call.raw(1, "init", default=Unknown()), element))
    return tuple_of(run, run.item(result, 0), each_leaf(run, run.item(result, 1), any_shape))


@library.function("jax.lax haiku flax.nnx", "fori_loop")
def counted_loop(call: Call) -> Value:
    return call.run.call(call.raw(2, "body_fun"), call.with_args(unknown("loop"), call.raw(3, "init_val")))


@library.function("jax.lax haiku flax.nnx", "while_loop")
def open_loop(call: Call) -> Value:
    return call.run.call(call.raw(1, "body_fun"), call.with_args(call.raw(2, "init_val")))


@library.function("jax.lax haiku flax.nnx", "cond")
def branch(call: Call) -> Value:
    run = call.run
    operands = [call.keywords["operand"]] if "operand" in call.keywords else call.args[3:]
    holds = run.definite(run.truth(call.raw(0, "pred")))
    return run.call(call.raw(1, "true_fun") if holds else call.raw(2, "false_fun"), call.with_args(*operands))


@library.function("jax.tree", "map")
def tree_map(call: Call) -> Value:
    """Only outputs, labels and losses are worth a call. A model or a state keeps its structure."""
    run, function = call.run, call.raw(0, "f")

    def changed(leaf: Value) -> Value:
        if isinstance(leaf, Tensor | Array | LossValue):
            return run.call(function, call.with_args(leaf, *(Unknown() for _ in call.args[2:])))
        holds_output = isinstance(leaf, Instance) and any(
            isinstance(v, Tensor | Array) for v in leaf.attributes.values()
        )
        is_number = is_constant(leaf) and leaf is not None
        return Unknown() if holds_output or is_number or isinstance(leaf, Unknown | List) else leaf

    return each_leaf(run, call.raw(1, "tree", default=Unknown()), changed)

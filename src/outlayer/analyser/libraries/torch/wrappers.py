"""What runs a model faster or on more devices, and leaves its output as it is."""

from outlayer.analyser.engine import Abstract, Call, List, Unknown, Value
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.torch.layers import PassThrough
from outlayer.rules.catalog import Known


@library.role("wrapper")
def wrapper(known: Known, call: Call) -> Value:
    """It gives back its first argument. With no parameters, it is a layer that gives back its input."""
    first = known.row.signature.positional[:1]
    return call.raw(0, *first, default=Unknown()) if first else PassThrough(call)


@library.function("torch.nn", "data_parallel")
def data_parallel(call: Call) -> Value:
    given = call.arg(1, "inputs", default=Unknown())
    inputs = given.values if isinstance(given, List) and given.is_tuple else [given]
    return call.run.call(call.raw(0, "module", default=Unknown()), call.with_args(*inputs))


@library.function("torch.utils.checkpoint", "checkpoint")
def checkpoint(call: Call) -> Value:
    return call.run.call(call.raw(0, default=Unknown()), call.with_args(*call.args[1:]))


@library.function("torch.multiprocessing", "spawn")
def spawn(call: Call) -> Value:
    arguments, exact = call.run.elements(call.raw(1, "args", default=List(call.run)))
    rank = Unknown()
    return call.run.call(call.raw(0, "fn"), call.with_args(rank, *arguments) if exact else call.with_args(rank))


@library.function("apex.amp", "initialize")
def initialise_amp(call: Call) -> Value:
    return tuple_of(call.run, *call.args[:2]) if len(call.args) > 1 else call.raw(0, default=Unknown())


@library.method("prepare")
def prepare_for_accelerator(accelerator: Value, call: Call) -> Value:
    if not any(isinstance(value, Abstract) and value.is_model for value in call.args):
        return call.unknown()
    return tuple_of(call.run, *call.args) if len(call.args) > 1 else call.args[0]

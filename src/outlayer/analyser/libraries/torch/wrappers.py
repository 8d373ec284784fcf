"""What runs a model faster or on more devices, and leaves its output as it is."""

from outlayer.analyser.engine import Abstract, Call, Function, List, Unknown, Value, leaves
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
    call.run.is_spawned = True
    try:
        return call.run.call(call.raw(0, "fn"), call.with_args(rank, *arguments) if exact else call.with_args(rank))
    finally:
        call.run.is_spawned = False


@library.function("apex.amp", "initialize")
def initialise_amp(call: Call) -> Value:
    return tuple_of(call.run, *call.args[:2]) if len(call.args) > 1 else call.raw(0, default=Unknown())


@library.function("deepspeed", "initialize")
def initialise_deepspeed(call: Call) -> Value:
    """An engine that runs as the model does, an optimiser, a loader and a scheduler."""
    return tuple_of(call.run, call.raw(1, "model", default=Unknown()), Unknown(), Unknown(), Unknown())


@library.method("prepare setup")
def prepare(accelerator: Value, call: Call) -> Value:
    """Accelerate and Fabric give back what they are given. They are often a parameter, so only the name tells."""
    if not any(is_model(call, value) for value in call.args):
        return call.unknown()
    if len(call.args) == 1 and "scheduler" not in call.keywords:
        return call.args[0]
    return tuple_of(call.run, *call.args, *([Unknown()] if "scheduler" in call.keywords else []))


@library.method("prepare_model unwrap_model setup_module to_device")
def prepare_one(accelerator: Value, call: Call) -> Value:
    return call.args[0] if call.args and is_model(call, call.args[0]) else call.unknown()


@library.method("setup_dataloaders")
def prepare_loaders(fabric: Value, call: Call) -> Value:
    return tuple_of(call.run, *call.args) if len(call.args) > 1 else call.raw(0, default=Unknown())


@library.function("lightning lightning_fabric", "Fabric")
class Fabric(Unknown):
    def __init__(self, made: Call) -> None:
        """None of its settings bears on a loss."""

    def invoke(self, name: str, call: Call) -> Value:
        if name == "launch" and isinstance(function := call.arg(0), Function):
            return call.run.call(function, Call(call.run, call.site, [self, *call.args[1:]], call.keywords, call.open))
        return super().invoke(name, call)


def is_model(call: Call, value: Value) -> bool:
    return any(isinstance(leaf, Abstract) and leaf.is_model for _, leaf in leaves(value, call.run.conditions))

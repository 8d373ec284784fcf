"""What runs a model faster or on more devices, and leaves its output as it is."""

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.containers import Items
from outlayer.analyser.engine.values import Abstract, Unknown, Value
from outlayer.analyser.libraries.core.idioms import first_argument, tuple_of
from outlayer.analyser.libraries.core.registry import library

_same_model = first_argument("module", "model")
library.function("torch.nn", "DataParallel DistributedDataParallel")(_same_model)
library.function("torch.nn.SyncBatchNorm", "convert_sync_batchnorm")(_same_model)
library.function("torch.nn.utils torch.nn.utils.parametrizations", "weight_norm spectral_norm")(_same_model)
library.function("torch", "compile")(_same_model)
library.function("torch.jit", "script trace")(_same_model)
library.function("torch.distributed.fsdp", "FullyShardedDataParallel")(_same_model)
library.function("apex.parallel", "DistributedDataParallel convert_syncbn_model")(_same_model)
library.function("mmcv.parallel", "MMDataParallel MMDistributedDataParallel")(_same_model)


@library.function("torch.nn", "data_parallel")
def data_parallel(call: Call) -> Value:
    given = call.arg(1, "inputs", default=Unknown())
    inputs = given.values if isinstance(given, Items) and given.is_tuple else [given]
    return call.run.call(call.raw(0, "module", default=Unknown()), call.with_args(*inputs))


@library.function("torch.utils.checkpoint", "checkpoint")
def checkpoint(call: Call) -> Value:
    return call.run.call(call.raw(0, default=Unknown()), call.with_args(*call.args[1:]))


@library.function("torch.multiprocessing", "spawn")
def spawn(call: Call) -> Value:
    arguments, exact = call.run.elements(call.raw(1, "args", default=Items(call.run)))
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

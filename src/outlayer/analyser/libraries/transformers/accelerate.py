"""Accelerate, which moves models and tensors between devices and leaves them as they are."""

from outlayer.analyser.engine import Call, Unknown, Value
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.registry import library

_GIVE_BACK = ("prepare_model", "prepare_data_loader", "unwrap_model", "pad_across_processes", "reduce")


class Accelerator(Unknown):
    def invoke(self, name: str, call: Call) -> Value:
        if name == "prepare" and call.args and not call.open:
            return tuple_of(call.run, *call.args) if len(call.args) > 1 else call.args[0]
        if call.args and (name in _GIVE_BACK or name.startswith("gather")):
            return call.args[0]
        return super().invoke(name, call)


@library.function("accelerate", "Accelerator")
def accelerator(call: Call) -> Value:
    return Accelerator()


@library.method("gather_for_metrics unwrap_model")
def of_unknown_accelerator(receiver: Value, call: Call) -> Value:
    return call.raw(0, default=Unknown())


@library.function("accelerate", "notebook_launcher")
def launch(call: Call) -> Value:
    arguments, exact = call.run.elements(call.raw(1, "args", default=tuple_of(call.run)))
    return call.run.call(call.raw(0, "function"), Call(call.run, call.site, arguments if exact else [], open=not exact))

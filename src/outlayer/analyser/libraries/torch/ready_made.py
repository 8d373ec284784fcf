"""The models of torchvision, timm and their like."""

from outlayer.analyser.engine import Call, Dict, Function, List, Value, external, fill_registries
from outlayer.analyser.libraries.core.analysis import rules_of, state_of
from outlayer.analyser.libraries.core.arguments import Arguments
from outlayer.analyser.libraries.core.idioms import without_first
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.analyser.libraries.torch.backbone import HEAD_NAMES, Backbone
from outlayer.analyser.libraries.torch.base import Module, module_giving
from outlayer.analyser.libraries.torch.containers import sequential_of
from outlayer.analyser.libraries.torch.layers import PassThrough
from outlayer.outputs.layers import activate, learn
from outlayer.rules.catalog import Known


class Segmenter(Backbone):
    def apply(self, call: Call) -> Value:
        return Dict(call.run, {"out": super().apply(call)}, open=True)


_BY_RESULT = {"tensor": Backbone, "dict": Segmenter}


@library.role("model")
def ready_made(known: Known, call: Call) -> Value:
    made, row = Arguments(known, call), known.row
    if made.is_unusual():
        return Module(call)
    head: list[Module] = []
    for at, kind in enumerate(row.head_layers or ["classifier"]):
        if kind == "classifier":
            head.append(Module(call) if made.get(row.units) == 0 else module_giving(call, learn(Tensor(), made)))
        elif kind == "activation":
            head.append(Module(call, lambda tensor, _: activate(tensor, made)))
        else:
            head.append(PassThrough(call) if "classifier" in row.head_layers[:at] else Module(call))
    whole = sequential_of(call.run, call.site, List(call.run, head)) if row.head_layers else head[0]
    return _BY_RESULT.get(row.returns, Backbone)(call, whole, row.head or HEAD_NAMES)


def _by_name(call: Call, name: str) -> Value:
    known = rules_of(call.run).catalog.find(name)
    return ready_made(known, call) if known else call.unknown("the model is not a known one")


@library.function("torchvision.models", "get_model")
def torchvision_model(call: Call) -> Value:
    if builder := _registered(call, "name"):
        return call.run.call(builder, without_first(call))
    name = call.arg(0, "name")
    return _by_name(without_first(call), f"torchvision.models.{name.lower() if isinstance(name, str) else '?'}")


@library.function("torch", "load")
def loaded(call: Call) -> Value:
    """If it is a model, then a head that the code gives it is known."""
    return Backbone(call, module_giving(call, Tensor(reason="the model is loaded from a file")))


@library.function("torch.hub", "load")
def from_hub(call: Call) -> Value:
    match call.arg(0, "repo_or_dir"), call.arg(1, "model"):
        case str(source), str(name) if source.startswith("pytorch/vision"):
            return _by_name(without_first(without_first(call)), f"torchvision.models.{name}")
    return call.unknown("the model is downloaded")


@library.function("timm", "create_model")
def timm_model(call: Call) -> Value:
    builder = _registered(call, "model_name")
    return call.run.call(builder, without_first(call)) if builder else _by_name(call, "timm.create_model")


@library.function("timm torchvision.models", "register_model")
def register_model(call: Call) -> Value:
    """The project's own model, which the library then builds by its name."""
    builder = call.arg(0, "fn", "name", default=None)
    if isinstance(builder, Function):
        state_of(call.run).registered[builder.name] = builder
        return builder
    return external(call.run, call.spelling)  # as `@register_model()`


def _registered(call: Call, keyword: str) -> Value:
    fill_registries(call.run, {"register_model"})
    return call.run.definite(
        Dict(call.run, state_of(call.run).registered).get(call.run, call.setting(0, keyword), None)
    )

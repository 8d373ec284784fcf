"""The models of torchvision, timm and their like."""

import re

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.containers import Items, Table
from outlayer.analyser.engine.objects import Function
from outlayer.analyser.engine.values import Value, as_int
from outlayer.analyser.libraries.core.analysis import notes, rules_of
from outlayer.analyser.libraries.core.idioms import not_followed, without_first
from outlayer.analyser.libraries.core.layers import IMAGENET_CLASSES
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.core.tensors import UNKNOWN_UNITS, Tensor, logits_of
from outlayer.analyser.libraries.torch.backbone import Backbone, linear_head
from outlayer.analyser.libraries.torch.base import Module, module_giving
from outlayer.analyser.libraries.torch.containers import sequential_of

# torchvision's families: the attribute that holds the head, and the place of its last layer if that is a Sequential.
_FAMILIES: dict[str, tuple[str, int | None]] = {
    "resnet|resnext|wide_resnet|regnet|shufflenet|googlenet|inception": ("fc", None),
    "densenet": ("classifier", None),
    "vgg|alexnet": ("classifier", 6),
    "mobilenet_?v2|efficientnet|mnasnet": ("classifier", 1),
    "mobilenet_?v3": ("classifier", 3),
    "convnext": ("classifier", 2),
    "maxvit": ("classifier", 5),
    "swin": ("head", None),
}
_NOT_MODELS = ("Block", "Bottleneck", "_Weights", "Residual", "Head", "list_models", "get_model_weights", "get_weight")


@library.function("torchvision.models", "*")
def torchvision_model(call: Call) -> Value:
    if call.name != "?" and not _is_classifier(call):
        return not_followed(call)
    if call.name == "get_model" and (builder := _registered(call, "name")):
        return call.run.call(builder, without_first(call))
    name = call.arg(0, "name") if call.name == "get_model" else call.name
    return _classifier(call, name.lower() if isinstance(name, str) else "")


def _is_classifier(call: Call) -> bool:
    if call.name.endswith(_NOT_MODELS) or not call.name[0].isalpha():
        return False
    match call.spelling.split(".")[2:]:
        case [_]:
            return True
        case [module, name]:  # as in `resnet.resnet18`, but not `video.r3d_18`
            return module[:3] == name[:3].lower()
    return False


def _family(name: str) -> tuple[str, int | None] | None:
    return next((family for pattern, family in _FAMILIES.items() if re.match(pattern, name)), None)


def _classifier(call: Call, name: str) -> Value:
    head = linear_head(call, default_classes=IMAGENET_CLASSES)
    if name.startswith("squeezenet"):  # its head ends in a ReLU and a pooling
        return Backbone(call, Module(call))
    family = _family(name)
    if family is None:
        return Backbone(call, head)
    attribute, place = family
    if place is not None:
        head = sequential_of(call.run, call.site, Items(call.run, [*(Module(call) for _ in range(place)), head]))
    return Backbone(call, head, (attribute,))


class Segmenter(Backbone):
    def apply(self, call: Call) -> Value:
        return Table(call.run, {"out": super().apply(call)}, open=True)


@library.function("torchvision.models.segmentation", "*")
def torchvision_segmentation(call: Call) -> Value:
    if not call.name.startswith(("fcn_", "deeplabv3_", "lraspp_")):
        return Module(call)
    logits = logits_of(call.site, UNKNOWN_UNITS, rank=4, class_axis=1)
    return Segmenter(call, module_giving(call, logits), ("classifier", "fc"))


@library.function("torch", "load")
def loaded(call: Call) -> Value:
    """If it is a model, then a head that the code gives it is known."""
    return Backbone(call, module_giving(call, Tensor(reason="the model is loaded from a file")))


@library.function("torch.hub", "load")
def from_hub(call: Call) -> Value:
    match call.arg(0, "repo_or_dir"), call.arg(1, "model"):
        case str(source), str(name) if source.startswith("pytorch/vision") and _family(name):
            return _classifier(call, name)
    return call.unknown("the model is downloaded")


@library.function("timm timm.models", "create_model")
@library.function("efficientnet_pytorch.EfficientNet", "from_pretrained from_name")
def timm_model(call: Call) -> Value:
    if builder := _registered(call, "model_name"):
        return call.run.call(builder, without_first(call))
    return Module(call) if call.arg(None, "features_only") is True else Backbone(call, linear_head(call))


@library.function("timm.models timm.models.registry timm.models._registry", "register_model")
@library.function("torchvision.models torchvision.models._api", "register_model")
def register_model(call: Call) -> Value:
    """The project's own model, which the library then builds by its name."""
    builder = call.arg(0, "fn", "name", default=None)
    if isinstance(builder, Function):
        notes(call.run).registered[builder.name] = builder
        return builder
    return call.run.external(call.spelling)  # as `@register_model()`


def _registered(call: Call, keyword: str) -> Value:
    call.run.fill_registries()
    return call.run.definite(Table(call.run, notes(call.run).registered).get(call.run, call.setting(0, keyword), None))


@library.function(
    "segmentation_models_pytorch",
    "Unet UnetPlusPlus FPN PSPNet DeepLabV3 DeepLabV3Plus Linknet MAnet PAN create_model ?",
)
def segmentation_model(call: Call) -> Value:
    given = call.setting(None, "activation", default=None) or "linear"
    name = rules_of(call.run).activation_named(given.removesuffix("2d")) if isinstance(given, str) else None
    if name is None or "aux_params" in call.keywords:
        return Module(call)
    classes = as_int(call.arg(None, "classes", default=1))
    logits = logits_of(call.site, (classes, None), rank=4, class_axis=1)
    site = call.site_of(None, "activation")
    last = Module(call, lambda tensor, _: tensor.activated(name, site, axis=1))
    head = Items(call.run, [module_giving(call, logits), Module(call, lambda tensor, _: tensor), last])
    return Backbone(call, sequential_of(call.run, call.site, head), ("segmentation_head",))

"""The registries of OpenMMLab, fvcore and Detectron2."""

from outlayer.analyser.engine import (
    ABSENT,
    UNKNOWN_NAME,
    Abstract,
    Call,
    Class,
    Function,
    Run,
    Value,
    as_dict,
    load_registering,
    module_at,
    unknown,
)
from outlayer.analyser.libraries.configs.project import BY_CALL, project_of
from outlayer.analyser.libraries.core.registry import library

_PACKAGES = "mmengine mmcv.cnn mmdet mmseg mmcls mmpretrain mmaction mmpose mmocr".split()
_SHARED = "MODELS BACKBONES NECKS HEADS LOSSES".split()  # which those packages make, for a project to add to


class _Registering(Abstract):
    """What `register` returns when it is used as a decorator."""

    def __init__(self, entries: dict[str, Value], name: Value) -> None:
        self.entries = entries
        self.name = name

    def call(self, call: Call) -> Value:
        found = call.arg(0)
        if isinstance(found, Class | Function):
            self.entries[self.name if isinstance(self.name, str) else getattr(found.node, "name", "")] = found
        return found


class Registry(Abstract):
    def __init__(self, entries: dict[str, Value]) -> None:
        self.entries = entries

    def invoke(self, name: str, call: Call) -> Value:
        if name in ("register", "register_module"):
            first = call.arg(0, "obj", "name", default=None)
            given = first if isinstance(first, Class | Function) else call.arg(None, "module", default=None)
            decorator = _Registering(self.entries, first)
            return decorator if given is None else decorator.call(call.with_args(given))
        if name == "get":
            return self.item(call.run, call.raw(0, "name", "key"))
        return (
            self.build(call, call.arg(0, "cfg"), call.arg(None, "default_args")) if name == "build" else call.unknown()
        )

    def item(self, run: Run, index: Value) -> Value:
        name = run.setting(index)
        if not isinstance(name, str):
            return name if isinstance(name, Class | Function) else unknown(reason=UNKNOWN_NAME)
        name = name.rpartition(".")[2]  # without the scope
        if name not in self.entries and not load_registering(run, name):
            project = project_of(run)
            for path in (path for path in project.registering(BY_CALL) if name in project.text(path)):
                module_at(run, path).find(run, name)
        return self.entries.get(name) or unknown(reason=f"`{name}` is not registered in these files")

    def build(self, call: Call, config: Value, defaults: Value = ABSENT) -> Value:
        tables = [table for table in (as_dict(defaults), as_dict(config)) if table]
        settings = {str(key): value for table in tables for key, value in table.entries.items()}
        if "type" not in settings:
            return call.unknown(UNKNOWN_NAME)
        callee = self.item(call.run, settings.pop("type"))
        given = {
            key: call.run.current(value) for key, value in settings.items() if value is not ABSENT and key != "_scope_"
        }
        return call.run.call(callee, Call(call.run, call.site, [], given, any(table.open for table in tables)))


def shared_registry(run: Run) -> Registry:
    return Registry(project_of(run).registered)


@library.function("fvcore.common.registry detectron2.utils.registry basicsr.utils.registry", "Registry")
def own_registry(call: Call) -> Value:
    return Registry({})


@library.function("mmengine mmengine.registry mmcv mmcv.utils", "Registry")
def openmmlab_registry(call: Call) -> Value:
    return shared_registry(call.run)


@library.function(
    " ".join(
        f"{package}{module}.{name}"
        for package in _PACKAGES
        for module in ("", ".registry", ".models", ".models.builder")
        for name in _SHARED
    ),
    "register_module build get",
)
def use_shared_registry(call: Call) -> Value:
    return shared_registry(call.run).invoke(call.name, call)


@library.function(
    " ".join(f"{package}.models {package}.models.builder" for package in _PACKAGES),
    "build_loss build_head build_backbone build_neck build_classifier build_segmentor build_detector build_model",
)
@library.function("mmengine mmengine.registry mmcv mmcv.utils", "build_from_cfg")
def build_from_config(call: Call) -> Value:
    return shared_registry(call.run).build(call, call.arg(0, "cfg"), call.arg(2, "default_args"))

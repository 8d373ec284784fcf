"""OpenMMLab's configs, which are Python files, and its runner."""

from outlayer.analyser.engine import Abstract, Call, Dict, Module, Run, Unknown, Value, module_at
from outlayer.analyser.libraries.configs.choosing import choose_file
from outlayer.analyser.libraries.configs.project import project_of
from outlayer.analyser.libraries.configs.registries import shared_registry
from outlayer.analyser.libraries.configs.values import YAML, Config, as_config, base_names, load_with_bases
from outlayer.analyser.libraries.core.analysis import state_of
from outlayer.analyser.libraries.core.registry import library
from outlayer.workspace.importing import folder_of

_DEPTH = 4  # of bases

library.copies["Config", "_file2dict"] = "mmcv.Config"


@library.function("mmengine.Config mmengine.config.Config mmcv.Config mmcv.utils.Config", "fromfile")
def from_file(call: Call) -> Value:
    return _load(call.run, choose_file(call.run, call.raw(0, "filename"), (".py", *YAML)), 0)


def _load(run: Run, path: str | None, depth: int) -> Value:
    if path is None or not path.endswith(".py"):
        return load_with_bases(run, path)
    own, whole = Dict(run, _variables(run, module_at(run, path), depth)), Config(run)
    for name in base_names(own):
        found = project_of(run).locate(f"{folder_of(path)}/{name}") if depth < _DEPTH else None
        base = _load(run, found, depth + 1)
        whole.merge_deeply(run, base if found else Dict(run))
        if not found:  # as one in an installed package, which may hold any key
            whole.open = True
    whole.merge_deeply(run, own)
    for section in whole.sections() if whole.open else ():
        section.open = True
    return whole


def _variables(run: Run, module: Module, depth: int) -> dict[str, Value]:
    module.find(run, "_base_")
    stars = [star for star in module.scope.stars if isinstance(star, Module) and depth < _DEPTH]
    inherited = {name: value for star in stars for name, value in _variables(run, star, depth + 1).items()}
    return inherited | {name: module.find(run, name) for name in list(module.scope.names) if not name.startswith("__")}


@library.function("mmengine.runner", "Runner Runner.from_cfg")
class Runner(Abstract):
    def __init__(self, made: Call) -> None:
        run = made.run
        model = (
            made.arg(0, "model") if made.name == "Runner" else run.definite(run.attribute(made.raw(0, "cfg"), "model"))
        )
        self.model = shared_registry(run).build(made, as_config(run, model)) if isinstance(model, Dict) else model

    def attribute(self, run: Run, name: str) -> Value:
        return self.model if name == "model" else Unknown()

    def invoke(self, name: str, call: Call) -> Value:
        state = state_of(call.run)
        for mode in {"train": ("loss", "predict"), "val": ("predict",), "test": ("predict",)}.get(name, ()):
            state.training = mode == "loss"
            call.run.call(self.model, call.with_args(Unknown(), Unknown(), mode=mode))
        state.training = True
        return Unknown()

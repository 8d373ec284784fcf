"""Hydra and LightningCLI, which build objects from the dotted names in a config."""

import os
import re

from outlayer.analyser.engine import (
    Call,
    Class,
    Dict,
    Function,
    Instance,
    List,
    Run,
    Unknown,
    Value,
    Wrapper,
    as_dict,
    concatenate,
    external,
    unknown,
)
from outlayer.analyser.libraries.configs.choosing import choose_file
from outlayer.analyser.libraries.configs.documents import ABOUT_MODEL, read_document
from outlayer.analyser.libraries.configs.imports import locate
from outlayer.analyser.libraries.configs.project import Project, project_of
from outlayer.analyser.libraries.configs.values import YAML, Config, as_config, from_node, interpolate, load
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.python.functions import Partial
from outlayer.readers.configs.hydra import NO_OPTION, compose
from outlayer.workspace.importing import folder_of

_DEPTH = 8
_TARGET = re.compile(r"""(?:_target_|class_path): *["']?([\w.]+)""")


@library.function("hydra", "main")
class Main(Wrapper):
    """The decorator, and then the function under it."""

    def __init__(self, made: Call, function: Value = None) -> None:
        self.made = made
        self.function = function

    def held(self) -> list[Value]:
        return [self.function]

    def call(self, call: Call) -> Value:
        if self.function is None:
            return Main(self.made, call.raw(0))
        config = call.args[0] if call.args else self._config(call.run)
        return call.run.call(self.function, call.with_args(config))

    def _config(self, run: Run) -> Value:
        folder, name = (
            self.made.arg(0, "config_path", default=None) or ".",
            self.made.arg(1, "config_name", default=None),
        )
        if not isinstance(folder, str):  # it is worked out from the project's root
            file_name = f"/{name.removesuffix('.yaml')}.yaml" if isinstance(name, str) else None
            return (
                composed(run, choose_file(run, concatenate(unknown("option"), file_name), YAML))
                if file_name
                else Unknown()
            )
        base = os.path.join(os.path.abspath(folder_of(self.made.site[0].path)), folder)
        if name is None and not folder.endswith(YAML):  # it is given on the command line
            return composed(run, choose_file(run, unknown("option"), YAML))
        file = base if folder.endswith(YAML) else f"{base}/{str(name).removesuffix('.yaml')}.yaml"
        return composed(run, choose_file(run, file, YAML))


def composed(run: Run, path: str | None) -> Value:
    """A config with its defaults. Each option of a group of models or losses gets a run."""
    project = project_of(run)

    def pick(group: str, folder: str, default: str) -> str:
        is_experiment = re.fullmatch("exp(?:eriments?)?", group) is not None
        if not (is_experiment or default == "???" or (ABOUT_MODEL.search(group) and default != NO_OPTION)):
            return default
        options = [os.path.relpath(path, folder).removesuffix(".yaml") for path in project.files(folder, (".yaml",))]
        options = options if is_experiment else [name for name in options if "/" not in name] or options
        if not options or default not in (*options, "???", NO_OPTION):
            return default
        if default == "???" and not (is_experiment or ABOUT_MODEL.search(group)):  # any stands for all
            return options[0]
        return run.picks.pick(folder, [default] * (default == NO_OPTION) + options, f"{group}=", default)

    root = read_document(project, path) if path else None
    if root is None:
        return Unknown()
    whole = compose(root, project.workspace, pick)
    if whole.get("defaults"):  # the list could not be followed
        return Unknown()
    return interpolate(from_node(run, whole))


@library.function("hydra.utils", "instantiate call")
def instantiate(call: Call) -> Value:
    config = as_config(call.run, call.arg(0, "config"))
    if isinstance(config, Config):
        config.entries |= call.keywords.items()
        config.open |= call.open
    return build(call.with_args(*call.args[1:]), config) if isinstance(config, Config | List | None) else call.unknown()


def build(call: Call, config: Value, depth: int = 0) -> Value:
    """The object that a config describes. The call's arguments come first."""
    run, inner = call.run, call.with_args()
    if type(config) is List and depth < _DEPTH:
        return List(run, [build(inner, each, depth + 1) for each in config.values], config.exact)
    if not isinstance(config, Config) or depth >= _DEPTH:
        return config
    entries = config.entries
    target = run.definite(entries.get("_target_", entries.get("class_path")))
    settings = (as_dict(entries.get("init_args")) or Dict(run)).entries if "class_path" in entries else entries
    is_recursive = entries.get("_recursive_") is not False
    given = {
        key: build(inner, value, depth + 1) if is_recursive else value
        for key, value in settings.items()
        if isinstance(key, str) and not (key.startswith("_") and key.endswith("_"))
    }
    if target is None:
        return Config(run, dict(given.items()), config.open)
    callee = locate(run, target) if isinstance(target, str) else target
    listed = build(inner, entries.get("_args_"), depth + 1)
    args = call.args or (listed.values if isinstance(listed, List) else [])
    if entries.get("_partial_") is True:
        return Partial(Call(run, call.site, [callee, *args], given, config.open))
    return run.call(callee, Call(run, call.site, args, given, config.open))


@library.function("lightning lightning.cli lightning.utilities.cli", "LightningCLI")
def lightning_cli(call: Call) -> Value:
    run, cls = call.run, call.arg(0, "model_class", default=None)
    project_of(run).library_keys |= {"model", "data", "trainer", "fit", "optimizer", "lr_scheduler", "seed_everything"}
    config = as_dict(interpolate(load(run, choose_file(run, unknown("option"), YAML))))
    sections = [config, as_dict(config.entries.get("fit"))] if config else []
    settings = next((each.entries["model"] for each in sections if each and "model" in each.entries), None)
    model = build(call.with_args(), settings)
    if isinstance(cls, Class | Function) and not isinstance(model, Instance):
        given = {str(key): value for key, value in model.entries.items()} if isinstance(model, Config) else {}
        model = cls.call(Call(run, call.site, [], given, open=not given))
    trainer = external(run, "lightning.Trainer").call(call.with_args())
    run.call(trainer, call.with_args(model), "fit")
    return Dict(run, {"model": model, "trainer": trainer}, open=True)


def build_as_configured(call: Call, cls: Class) -> Value:
    """Build a class that no code was seen to build, from a config that names it. None if there is no such config."""
    run = call.run
    project = project_of(run)
    index = project.workspace.memo.ask(("targets", project.top), lambda: _targets(project))
    named = [(path, name) for path, name in index.get(cls.node.name, []) if locate(run, name) is cls]
    if not named:
        return None
    path = run.picks.pick((cls.code.path, cls.node.name), list(dict(named)))
    config = composed(run, path)
    for section in config.sections() if isinstance(config, Config) else ():
        if dict(named)[path] in (section.entries.get("_target_"), section.entries.get("class_path")):
            section.open = True  # the code that builds it may give further arguments
            return build(call.with_args(), section)
    return None


def _targets(project: Project) -> dict[str, list[tuple[str, str]]]:
    """For each class's name, the configs that have it as a target, each with the dotted name that it uses."""
    index: dict[str, list[tuple[str, str]]] = {}
    for path in project.files(project.top, YAML):
        for name in _TARGET.findall(project.text(path)):
            index.setdefault(name.rpartition(".")[2], []).append((path, name))
    return index

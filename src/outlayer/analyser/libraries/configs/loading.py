"""The libraries that load a config, or hold one."""

from outlayer.analyser.engine import ABSENT, Call, Class, Dict, Unknown, Value, as_dict
from outlayer.analyser.libraries.configs.choosing import choose_file
from outlayer.analyser.libraries.configs.paths import Contents, Opened
from outlayer.analyser.libraries.configs.values import YAML, Config, as_config, interpolate, load, select
from outlayer.analyser.libraries.core.registry import library

_SUFFIXES = {"json": (".json", ".conf", ".cfg"), "toml": (".toml",)}

library.copies["CfgNode", "_create_config_tree_from_dict"] = "yacs.config.CfgNode"


@library.function("yaml ruamel.yaml oyaml", "load safe_load full_load unsafe_load")
@library.function("json json5 commentjson toml tomllib tomli", "load loads")
def load_file(call: Call) -> Value:
    source = call.arg(0, "stream", "fp", "f")
    suffixes = next((found for word, found in _SUFFIXES.items() if word in call.spelling), YAML)
    if isinstance(source, Opened | Contents):
        source = source.path
    elif call.spelling != "toml.load":
        return Unknown()
    loaded = load(call.run, choose_file(call.run, source, suffixes))
    return loaded if isinstance(loaded, Config) else Unknown()  # a list is data, such as the names of classes


@library.function("easydict", "EasyDict")
@library.function("addict", "Dict")
@library.function("munch", "Munch munchify Munch.fromDict")
@library.function("box", "Box")
@library.function("attrdict", "AttrDict")
@library.function("dotmap", "DotMap")
@library.function("yacs.config fvcore.common.config detectron2.config", "CfgNode")
@library.function("ml_collections ml_collections.config_dict", "ConfigDict FrozenConfigDict create")
@library.function("mmengine mmengine.config mmcv mmcv.utils", "Config ConfigDict")
@library.function("omegaconf", "DictConfig OmegaConf.create OmegaConf.structured")
def make_config(call: Call) -> Value:
    run, config = call.run, Config(call.run)
    given = call.arg(0, "init_dict", "initial_dictionary", "content", default=None)
    if isinstance(given, Class):
        given = given.call(call.with_args())
    if given is not None and as_dict(given := as_config(run, given)) is None:
        return Config(run, open=True) if call.args else config
    config.merge_deeply(run, given or Dict(run))
    config.open = bool(given and getattr(given, "open", False))
    config.update(run, Dict(run, {key: value for key, value in call.keywords.items() if key != "new_allowed"}))
    return interpolate(config) if "omegaconf" in call.spelling else config


@library.function("omegaconf", "ListConfig")
def make_list(call: Call) -> Value:
    return as_config(call.run, call.arg(0, "content"))


@library.function("detectron2.config", "get_cfg")
def with_unknown_defaults(call: Call) -> Value:
    return Config(call.run, open=True)


@library.function("omegaconf.OmegaConf", "load")
def load_omegaconf(call: Call) -> Value:
    source = call.arg(0, "file_")
    path = choose_file(call.run, source.path if isinstance(source, Opened) else source, YAML)
    return interpolate(load(call.run, path))


@library.function("omegaconf.OmegaConf", "from_cli from_dotlist")
def no_overrides(call: Call) -> Value:
    return Config(call.run)


@library.function("omegaconf.OmegaConf", "merge unsafe_merge")
def merge(call: Call) -> Value:
    run, whole = call.run, Config(call.run, open=call.open)
    for part in map(run.definite, call.args):
        whole.merge_deeply(run, as_config(run, part.call(call.with_args()) if isinstance(part, Class) else part))
    return interpolate(whole)


@library.function("omegaconf.OmegaConf", "to_container to_object")
def as_container(call: Call) -> Value:
    return as_config(call.run, call.arg(0, "cfg"))


@library.function("omegaconf.OmegaConf", "select")
def select_key(call: Call) -> Value:
    config, key = call.arg(0), call.arg(1)
    found = select(config, key) if isinstance(key, str) else ABSENT
    return Unknown() if found is ABSENT else call.run.current(found)


@library.function("omegaconf.OmegaConf", "update")
def update_key(call: Call) -> Value:
    config, key = call.arg(0), call.arg(1)
    if isinstance(config, Config) and isinstance(key, str):
        config.set_dotted(call.run, key, call.raw(2, "value"))
    return None

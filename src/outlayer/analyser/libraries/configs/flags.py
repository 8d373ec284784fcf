"""Abseil's flags, and the Python configs of `ml_collections` that they name."""

from outlayer.analyser.engine import Call, Dict, List, Run, Unknown, Value, external, module_at
from outlayer.analyser.libraries.configs.choosing import choose_file
from outlayer.analyser.libraries.core.registry import library
from outlayer.analyser.libraries.python.options import Options, option


def _define(run: Run, name: Value, value: Value) -> Value:
    """Gives the flag's holder."""
    if isinstance(name, str):
        external(run, "absl.flags.FLAGS").members[name] = value
    return Options(run, {"value": value}, is_whole=False)


@library.function("absl.flags", "DEFINE_string DEFINE_enum DEFINE_bool DEFINE_boolean DEFINE_integer DEFINE_float")
def define_flag(call: Call) -> Value:
    run, name = call.run, call.arg(0, "name")
    choices = call.arg(2, "enum_values") if call.name == "DEFINE_enum" else None
    values = choices.elements(run)[0] if isinstance(choices, List | Dict) else ()
    return _define(run, name, option(run, f"--{name}", call.arg(1, "default"), values))


@library.function("ml_collections.config_flags ml_collections.config_flags.config_flags", "DEFINE_config_file")
def define_config_file(call: Call) -> Value:
    """A library's module may define the flag too, but only a script is run with it."""
    run, name = call.run, call.arg(0, "name")
    if run.importing:
        return Unknown()
    path = choose_file(run, option(run, f"--{name}", call.arg(1, "default", default=None)), (".py",))
    config = run.call(module_at(run, path), call.with_args(), "get_config") if path else None
    return _define(run, name, config if isinstance(config, Dict) else Options(run, {}, is_whole=False))


@library.function("ml_collections.config_flags ml_collections.config_flags.config_flags", "DEFINE_config_dict")
def define_config(call: Call) -> Value:
    return _define(call.run, call.arg(0, "name"), call.raw(1, "config"))


@library.function("absl.app", "run")
def run_main(call: Call) -> Value:
    return call.run.call(call.raw(0, "main"), call.with_args(List(call.run, [Unknown()])))

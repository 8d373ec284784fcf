"""Command-line options and environment variables: unknowns that the program's user chooses."""

from outlayer.analyser.engine import (
    Abstract,
    Call,
    Class,
    Function,
    List,
    Unknown,
    Value,
    choose,
    external,
    is_constant,
    test,
    unknown,
)
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.registry import library

_DEFAULT_BY_ACTION: dict[Value, bool] = {"store_true": False, "store_false": True}

library.option_sources += ("sys.argv", "os.environ", "absl.flags.FLAGS")


@library.function("argparse", "ArgumentParser")
class Parser(Abstract):
    def __init__(self, made: Call) -> None:
        self.arguments: list[Call] = []
        self.commands: dict[str, Value] = {}  # the classes and functions that `set_defaults` gives, by subcommand

    def invoke(self, name: str, call: Call) -> Value:
        if name == "add_argument":
            self.arguments.append(call)
        elif name == "set_defaults":
            self._add_command(call)
        elif name.startswith("parse_"):
            options = unknown("option")
            options.parts = {key: _option(argument) for argument in self.arguments if (key := _destination(argument))}
            options.parts.update(self.commands.items())
            return tuple_of(call.run, options, Unknown()) if "known" in name else options
        return self  # groups and subparsers add to the same options

    def _add_command(self, defaults: Call) -> None:
        chosen = test(unknown("option"), "truth")
        for key, value in defaults.keywords.items():
            if isinstance(value, Class | Function):
                self.commands[key] = choose(chosen, value, self.commands.get(key, value))


def _destination(argument: Call) -> str | None:
    if "dest" in argument.keywords:
        name = argument.keywords["dest"]
        return name if isinstance(name, str) else None
    flags = [flag for flag in argument.args if isinstance(flag, str)]
    preferred = [flag for flag in flags if flag.startswith("--")] or flags
    return preferred[0].lstrip("-").replace("-", "_") if preferred else None


def _option(argument: Call) -> Value:
    option, given = unknown("option"), argument.keywords
    default = given.get("default", _DEFAULT_BY_ACTION.get(given.get("action")))
    choices = given.get("choices")
    values = [default, *choices.values] if isinstance(choices, List) else [default]
    option.candidates = tuple(dict.fromkeys(value for value in values if isinstance(value, str)))
    option.defaults = (default,) if is_constant(default) else ()
    return option


@library.function("os", "getenv")
@library.function("os.environ", "get")
def environment_variable(call: Call) -> Value:
    return external(call.run, "os.environ").item(call.run, call.arg(0))


@library.function("builtins", "input")
def typed(call: Call) -> Value:
    return unknown("option")

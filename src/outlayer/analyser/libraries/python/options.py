"""Command-line options and environment variables: unknowns that the program's user chooses."""

import re
from collections.abc import Iterable

from outlayer.analyser.engine import (
    ABSENT,
    Abstract,
    Call,
    Class,
    Dict,
    Function,
    Instance,
    List,
    Pick,
    Run,
    Unknown,
    Value,
    Wrapper,
    canonical,
    choose,
    external,
    is_constant,
    test,
    unknown,
)
from outlayer.analyser.libraries.core.idioms import tuple_of
from outlayer.analyser.libraries.core.registry import library

_DEFAULT_BY_ACTION: dict[Value, bool] = {"store_true": False, "store_false": True}
_CONFIGS = re.compile("(?:cfg|conf|config|base)(?:s|_files?|_paths?)?$")
_OVERRIDES = re.compile("overrid|opts$|options$|kwargs$")

library.option_sources += ("sys.argv", "os.environ", "absl.flags.FLAGS")


def option(run: Run, flag: str, default: Value, choices: Iterable[Value] = ()) -> Unknown:
    made = unknown("option")
    made.flag = flag
    made.candidates = tuple(dict.fromkeys(value for value in (default, *choices) if isinstance(value, str)))
    made.defaults = (default,) if is_constant(default) else ()
    run.options.append(made)
    if flag in run.picks.plan:
        made.fixed = run.picks.plan[flag]
        run.picks[flag] = Pick([made.fixed], made.fixed, f"{flag} {made.fixed}", made.fixed == default)
    return made


class Options(Unknown):
    """What a parser returns."""

    origin = "option"

    def __init__(self, run: Run, parts: dict[str, Value], is_whole: bool) -> None:
        self.table = Dict(run, parts, open=not is_whole)
        self.table.imported = False
        self.parts = self.table.entries

    def attribute(self, run: Run, name: str) -> Value:
        return self.table if name == "__dict__" else super().attribute(run, name)


@library.function("argparse configargparse", "ArgumentParser ArgParser")
class Parser(Abstract):
    def __init__(self, made: Call) -> None:
        self.arguments: dict[str, Call] = {}
        self.defaults: dict[str, Value] = {}
        self.commands: dict[str, Value] = {}  # the classes and functions that `set_defaults` gives, by subcommand
        self.options: dict[str, Value] = {}  # kept, as a second parse gives the same values
        self.is_whole = not made.open
        parents = made.raw(None, "parents")
        for parent in parents.values if isinstance(parents, List) else ():
            self.arguments |= parent.arguments if isinstance(parent, Parser) else {}
            self.is_whole &= isinstance(parent, Parser) and parent.is_whole

    def invoke(self, name: str, call: Call) -> Value:
        if name in ("add_argument", "add") and (key := destination(call)):
            self.arguments[key] = call
        elif name == "add_argument":
            self.is_whole = False
        elif name == "set_defaults":
            self._set_defaults(call)
        elif name.startswith("parse_"):
            for key, argument in self.arguments.items():
                if key not in self.options:
                    self.options[key] = _option(call.run, key, argument, self.defaults.get(key, ABSENT))
            options = Options(call.run, self.options | self.commands, self.is_whole)
            return tuple_of(call.run, options, List(call.run)) if "known" in name else options
        return self  # groups and subparsers add to the same options

    def escape(self) -> None:
        self.is_whole = False

    def _set_defaults(self, defaults: Call) -> None:
        run, chosen = defaults.run, test(unknown("option"), "truth")
        for key, value in defaults.keywords.items():
            if isinstance(value, Class | Function):
                self.commands[key] = choose(chosen, value, self.commands.get(key, value))
            elif key in self.arguments and run.picks:  # they come from the config that this run has picked
                old = self.options.get(key) or _option(run, key, self.arguments[key])
                self.options[key] = run.written(old, value)
            elif key in self.arguments:
                self.defaults[key] = value
                self.options.pop(key, None)
            else:
                self.commands[key] = value if isinstance(value, Dict | List) else option(run, f"--{key}", value)


@library.method("parse_args parse_known_args")
def parse_with_unknown_parser(parser: Value, call: Call) -> Value:
    options = Options(call.run, {}, is_whole=False)
    return tuple_of(call.run, options, List(call.run)) if "known" in call.name else options


@library.function("deepspeed", "add_config_arguments")
@library.function("lightning.Trainer", "add_argparse_args")
def add_own_options(call: Call) -> Value:
    call.unknown()
    return call.raw(0, default=Unknown())


def destination(argument: Call) -> str | None:
    if "dest" in argument.keywords:
        name = argument.keywords["dest"]
        return name if isinstance(name, str) else None
    flags = [flag for flag in argument.args if isinstance(flag, str)]
    preferred = [flag for flag in flags if flag.startswith("--")] or flags
    return preferred[0].lstrip("-").replace("-", "_") if preferred else None


def _option(run: Run, key: str, argument: Call, default: Value = ABSENT) -> Value:
    given = argument.keywords
    if default is ABSENT:
        default = given.get("default", _DEFAULT_BY_ACTION.get(given.get("action")))
    takes_several = "nargs" in given or given.get("action") == "append"
    if takes_several and _OVERRIDES.search(key):  # a run that overrides nothing in its config is a real one
        takes_the_rest = canonical(given.get("nargs")) == "argparse.REMAINDER"
        return List(run) if takes_the_rest else default
    if takes_several and _CONFIGS.search(key):  # one stands for all
        first = default.values[0] if isinstance(default, List) and default.values else None
        return List(run, [option(run, f"--{key}", first)])
    choices = given.get("choices")
    flag = next((flag for flag in argument.args if isinstance(flag, str) and flag.startswith("--")), key)
    made = option(run, flag, default, choices.elements(run)[0] if isinstance(choices, List | Dict) else ())
    if isinstance(choices, List) and choices.exact and not takes_several:
        allowed = (*choices.values, *([] if given.get("required") is True else [default]))
        made.allowed = allowed if all(map(is_constant, allowed)) else ()
    made.help = text if isinstance(text := given.get("help"), str) else ""
    return made


class Command(Wrapper):
    """A function whose parameters are the program's options."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.declared: dict[str, Call] = {}  # by Click's decorators

    def held(self) -> list[Value]:
        return [self.function]

    def call(self, call: Call) -> Value:
        function, run = self.function, call.run
        options = {
            name: _option(run, name, self.declared[name])
            if name in self.declared
            else _from_parameter(run, function, name)
            for name in dict.fromkeys([*function.parameters, *self.declared])
        }
        return function.call(Call(run, call.site, [], options))


def _from_parameter(run: Run, function: Function, name: str) -> Value:
    default = function.default(name)
    return default if isinstance(default, Instance | Dict) else option(run, f"--{name}", default)


@library.function("fire", "Fire")
@library.function("typer", "run")
@library.function("tyro", "cli")
@library.function("jsonargparse", "CLI auto_cli")
def run_command(call: Call) -> Value:
    target = call.arg(0)
    if isinstance(target, Function):
        return Command(target).call(call)
    if isinstance(target, Class) and target.fields and target.find("__init__") is ABSENT:
        defaults = {name: target.find(name) for name in target.fields}
        given = {
            name: option(call.run, f"--{name}", old)
            for name, old in defaults.items()
            if old is ABSENT or is_constant(old)
        }
        return target.call(call.with_args(**given))
    return call.unknown()


@library.function("click", "option argument")
class ClickParameter(Abstract):
    def __init__(self, made: Call) -> None:
        self.made = made

    def call(self, call: Call) -> Value:
        decorated = call.arg(0)
        command = Command(decorated) if isinstance(decorated, Function) else decorated
        names = [name for name in self.made.args if isinstance(name, str) and name.isidentifier()]
        if isinstance(command, Command) and (key := names[0] if names else destination(self.made)):
            command.declared[key] = self.made
        return command


@library.function("os", "getenv")
@library.function("os.environ", "get")
def environment_variable(call: Call) -> Value:
    return external(call.run, "os.environ").item(call.run, call.arg(0))


@library.function("builtins", "input")
def typed(call: Call) -> Value:
    return unknown("option")

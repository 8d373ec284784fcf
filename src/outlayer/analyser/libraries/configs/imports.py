"""Imports that are not statements."""

import ast
import re

from outlayer.analyser.engine import (
    Abstract,
    Call,
    Dict,
    Module,
    Run,
    Text,
    Unknown,
    Value,
    import_module,
    module_at,
    unknown,
)
from outlayer.analyser.libraries.configs.choosing import choose_file, names_config
from outlayer.analyser.libraries.configs.project import project_of
from outlayer.analyser.libraries.core.registry import library


@library.function("sys.path", "append insert")
def extend_import_path(call: Call) -> Value:
    """However the path is put together, its literal parts tend to name a folder of the project."""
    project = project_of(call.run)
    if call.args and isinstance(given := call.args[-1], str) and (found := project.locate(given)):
        project.add_folder(found)
        return None
    literals = [node for node in ast.walk(call.site[1]) if isinstance(node, ast.Constant)]
    literals.sort(key=lambda node: (node.lineno, node.col_offset))
    parts = (part for node in literals if isinstance(node.value, str) for part in re.split(r"[/\\]", node.value))
    if folder := "/".join(part for part in parts if part.strip(".") and part.isprintable()):
        project.add_root(folder)
    return None


@library.function("importlib", "import_module")
@library.function("builtins", "__import__")
def import_by_name(call: Call) -> Value:
    run, given = call.run, call.arg(0, "name")
    if isinstance(given, Text) and len(given.gaps) == 1 and isinstance(given.pieces[0], str):
        found = _any_module(run, given)
        if found is not None:
            return found
    name = run.setting(given)
    if isinstance(name, str):
        if name.startswith(".") and isinstance(package := call.arg(1, "package"), str) and call.name != "__import__":
            return (
                _module(run, name) if package == run.scope.globals.names["__name__"] else _module(run, package + name)
            )
        module = _module(run, name)
        if call.name == "__import__" and len(call.args) + len(call.keywords) == 1:
            return _module(run, name.partition(".")[0])
        if isinstance(module, Module) or not isinstance(given, Unknown):
            return module
    path = choose_file(run, unknown("option"), (".py",)) if names_config(given) else None
    return module_at(run, path) if path else Unknown()


@library.function("sys.modules", "__getitem__ get")
def imported_module(call: Call) -> Value:
    run, name = call.run, call.setting(0)
    if name == run.scope.globals.names.get("__name__"):
        return Module(run.scope.globals)
    return _module(run, name) if isinstance(name, str) else Unknown()


def _module(run: Run, name: str) -> Value:
    bare = name.lstrip(".")
    if not all(part.replace("-", "_").isidentifier() for part in bare.split(".")):
        return Unknown()
    return import_module(run, bare, run.code.path, len(name) - len(bare))


def _any_module(run: Run, name: Text) -> Value:
    """Any module of a package whose name fits, as for `f"models.{name}_net"`. None if there is none."""
    start, gap, *end = name.pieces
    package, _, prefix = str(start).rpartition(".")
    suffix = "".join(map(str, end))
    found = (
        [each for each in run.files.modules_in(package, run.code.path) if each.startswith(prefix)] if package else []
    )
    keys = [each.removeprefix(prefix).removesuffix(suffix) for each in found if each.endswith(suffix)]
    return Dict(run, {key: _module(run, f"{start}{key}{suffix}") for key in keys}).item(run, gap) if keys else None


def locate(run: Run, name: str) -> Value:
    """What a dotted name stands for, such as `torch.nn.Linear`."""
    first, *rest = name.replace(":", ".").split(".")
    if not all(part.isidentifier() for part in (first, *rest)):
        return Unknown()
    found: Value = import_module(run, first, run.code.path)
    for part in rest:
        found = run.attribute(found, part)
    return found


@library.function("pydoc", "locate")
@library.function("pkgutil", "resolve_name")
@library.function("hydra.utils", "get_class get_method get_object")
def locate_by_name(call: Call) -> Value:
    name = call.setting(0, "path", "name")
    return locate(call.run, name) if isinstance(name, str) else Unknown()


@library.function("importlib.util", "spec_from_file_location")
@library.function("importlib.machinery", "SourceFileLoader")
@library.function("imp", "load_source")
def module_from_file(call: Call) -> Value:
    path = choose_file(call.run, call.raw(1, "location", "path"), (".py",))
    if path is None or not path.endswith(".py"):
        return Unknown()
    return module_at(call.run, path) if call.name == "load_source" else _Specification(module_at(call.run, path))


class _Specification(Abstract):
    def __init__(self, module: Module) -> None:
        self.module = module

    def invoke(self, name: str, call: Call) -> Value:
        return self.module if name == "load_module" else Unknown()


@library.function("importlib.util", "module_from_spec")
def module_from_specification(call: Call) -> Value:
    given = call.arg(0)
    return given.module if isinstance(given, _Specification) else Unknown()

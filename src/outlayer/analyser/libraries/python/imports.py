"""Imports that are not statements."""

import ast
import re

from outlayer.analyser.engine import Call, Dict, Prefixed, Unknown, Value, import_module
from outlayer.analyser.libraries.core.registry import library


@library.function("sys.path", "append insert")
def extend_import_path(call: Call) -> Value:
    """However the path is put together, its literal parts tend to name a folder of the project."""
    literals = [node for node in ast.walk(call.site[1]) if isinstance(node, ast.Constant)]
    literals.sort(key=lambda node: (node.lineno, node.col_offset))
    parts = (part for node in literals if isinstance(node.value, str) for part in re.split(r"[/\\]", node.value))
    if folder := "/".join(part for part in parts if part.strip(".") and part.isprintable()):
        call.run.files.add_root(folder)
    return None


@library.function("importlib", "import_module")
def import_by_name(call: Call) -> Value:
    run, importer, name = call.run, call.run.code.path, call.setting(0, "name")
    if isinstance(name, Prefixed):  # any module of that package
        names = run.files.modules_in(name.prefix.rstrip("."), importer)
        modules = {key: import_module(run, name.prefix + key, importer) for key in names}
        return Dict(run, modules).item(run, name.rest)
    if isinstance(name, str) and all(part.isidentifier() for part in name.split(".")):
        return import_module(run, name, importer)
    return Unknown()

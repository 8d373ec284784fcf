"""The project's own modules.

A module is loaded when one of its names is first needed. Even then only its other statements run: each plain
definition and import waits until its own name is needed. So a file pays for what it uses of a package, and no more.
"""

import ast
import builtins
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.core import ABSENT, DEAD, Abstract, Call, Run, Unknown, unknown
from outlayer.analyser.engine.declarations import Import, split_declarations
from outlayer.analyser.engine.externals import External, external
from outlayer.analyser.engine.scopes import Globals
from outlayer.workspace.code import Code

_DEFINED = re.compile(r"^(\w+) *[:=]|(?:def|class) (\w+)", re.MULTILINE)
_DYNAMIC = re.compile(r"import \*|globals\(|locals\(|global |def __getattr__|sys\.modules|exec\(")
UNKNOWN_NAME = "it is looked up by a name that is not known"


@dataclass(frozen=True)
class Module(Abstract):
    scope: Globals

    def find(self, run: Run, name: str) -> Value:
        """A name that it defines or takes from a star import, or ABSENT."""
        scope = self.scope
        load(run, scope)
        declare(run, scope, name)
        found = scope.names.get(name, ABSENT)
        if type(found) is Imported:
            return found.resolve(run)
        if found is not ABSENT or scope.is_being_searched or not scope.stars:
            return run.current(found)
        scope.is_being_searched = True
        try:
            return next((found for found in self._starred(run, name) if found is not ABSENT), ABSENT)
        finally:
            scope.is_being_searched = False

    def attribute(self, run: Run, name: str) -> Value:
        found = Namespace(self) if name == "__dict__" else self.find(run, name)
        if found is ABSENT and self.scope.path.endswith("__init__.py"):
            found = import_module(run, name, self.scope.path, 1)
        return Unknown() if found is ABSENT else found

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        old = self.find(run, name)
        self.scope.names[name] = run.written(DEAD if old is ABSENT else old, value)

    def invoke(self, name: str, call: Call) -> Value:
        return call.run.call(self.attribute(call.run, name), call)

    def lacks(self, run: Run, name: str) -> bool:
        """Whether it is sure to have no such attribute."""
        is_static = not any(_DYNAMIC.search(code.text) or code.error for code in run.files.code(self.scope.path))
        is_package = self.scope.path.endswith("__init__.py")
        return is_static and not (is_package or name.startswith("__")) and self.find(run, name) is ABSENT

    def pick_name(self, run: Run, given: Value) -> Value:
        """The name to look up. An option that lists no choices may name anything that a package exports."""
        option = run.current(given)
        if isinstance(option, Unknown) and option.flag and len(option.candidates) < 2 and (names := self._exports(run)):
            defaults = [name for name in option.candidates if isinstance(name, str)]
            known = [name for name in defaults if self.find(run, name) is not ABSENT]
            if (name := run.fix(option, list(dict.fromkeys(known + names)))) is not None:
                run.picks.is_guess |= name not in defaults and name not in option.help
                return name
        return run.setting(given)

    def _exports(self, run: Run) -> list[str]:
        pieces = run.files.code(self.scope.path) if self.scope.path.endswith("__init__.py") else []
        imports = (node for code in pieces for node in code.body if isinstance(node, ast.ImportFrom) and node.module)
        own = (node for node in imports if run.files.find(node.module or "", self.scope.path, node.level))
        return [alias.asname or alias.name for node in own for alias in node.names if alias.name != "*"]

    def _starred(self, run: Run, name: str) -> Iterator[Value]:
        for star in reversed(self.scope.stars):
            if isinstance(star, Module):
                yield star.find(run, name)
            elif isinstance(star, External) and run.library.knows(f"{star.spelling}.{name}"):
                yield star.attribute(run, name)


class Namespace(Abstract):
    """A module's names as a dict. A name that an option gives is tried at the option's known values."""

    def __init__(self, module: Module) -> None:
        self.module = module

    def item(self, run: Run, index: Value) -> Value:
        name = self.module.pick_name(run, index)
        return self.module.attribute(run, name) if isinstance(name, str) else unknown(reason=UNKNOWN_NAME)

    def invoke(self, name: str, call: Call) -> Value:
        run, scope = call.run, self.module.scope
        if name == "get":
            key = call.setting(0)
            return self.item(run, key) if isinstance(key, str) else unknown(reason=UNKNOWN_NAME)
        load(run, scope)
        if name in ("items", "keys", "values") and not scope.path.endswith("__init__.py"):
            names = {key: self.module.find(run, key) for key in [*scope.names, *scope.declarations]}
            return run.call(external(run, "builtins.dict").call(call.with_args(**names)), call, name)
        return call.unknown()

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        if isinstance(name := run.definite(index), str):
            self.module.set_attribute(run, name, value)
        return self


class Imported:
    """A name from `from module import name`, which costs nothing until it is used."""

    def __init__(self, module: Module, name: str) -> None:
        self.module = module
        self.name = name
        self._value: Value = ABSENT

    def resolve(self, run: Run) -> Value:
        if self._value is ABSENT:
            # While it is being looked for, as in `from . import x` in a package, only a submodule can answer.
            self._value = import_module(run, self.name, self.module.scope.path, 1)
            if not isinstance(self._value, Module):
                self._value = Unknown()
            self._value = self.module.attribute(run, self.name)
        return self._value


def import_module(run: Run, name: str, importer: str, level: int = 0) -> Module | Unknown:
    installed = not level and name.partition(".")[0] in run.library.packages
    path = None if installed else run.files.find(name, importer, level)
    if path is None:
        return unknown(reason=f"the module `{name}` is not among the files") if level else external(run, name)
    is_new, module = path not in run.modules, module_at(run, path, name)
    if is_new and "." in name:  # its package is imported with it
        import_module(run, name.rpartition(".")[0], importer, level)
    return module


def module_at(run: Run, path: str, name: str = "") -> Module:
    if path not in run.modules:
        run.modules[path] = Globals(path, name)
    return Module(run.modules[path])


def missing_global(run: Run, scope: Globals, name: str) -> Value:
    """A global name that has no value yet: a declaration, a built-in, or one that is never defined."""
    is_builtin = hasattr(builtins, name) and name not in scope.declarations
    found = ABSENT if is_builtin else Module(scope).find(run, name)
    if found is ABSENT:
        library = run.library
        usual = (f"{prefix}.{name}" for prefix in library.usual_stars)
        spelling = f"builtins.{name}" if is_builtin else library.conventions.get(name)
        spelling = spelling or (next(filter(library.knows, usual), None) if name[0].isupper() else None)
        found = external(run, spelling) if spelling else unknown("undefined", f"`{name}` is not defined here")
        scope.names[name] = found
    return found


def bind(run: Run, name: str, value: Value) -> None:
    scope = run.scope
    if scope.outer_names:
        scope = scope.outer_names.get(name, scope)
    old = scope.names.get(name, DEAD)
    if run.conditions is not scope.created_under:
        if type(value) is Imported:
            value = value.resolve(run)
        value = run.written(old.resolve(run) if type(old) is Imported else old, value, scope.created_under)
    elif scope.parent is None and old is not DEAD and old is not value:
        scope.globals.rebound.add(name)
    scope.names[name] = value


def replace_everywhere(run: Run, old: Value, new: Value) -> None:
    """Show a change in place to an immutable value, in the variables of this call and of its callers."""
    for scope in (run.scope, *(frame.caller for frame in run.frames)):
        for name in [name for name, held in scope.names.items() if held is old]:
            scope.names[name] = run.written(old, new, scope.created_under)


def load(run: Run, scope: Globals) -> None:
    if scope.is_loaded:
        return
    scope.is_loaded = True
    for code in run.files.code(scope.path):
        declarations, statements = split_declarations(code)
        scope.declarations |= {name: (code, node) for name, node in declarations.items()}
        with _at_top_level(run, scope, code):
            run.execute(statements)


def declare(run: Run, scope: Globals, name: str) -> None:
    """Run the definition or import of a name, if it was put off."""
    if name in scope.declarations:
        code, statement = scope.declarations.pop(name)
        if name not in scope.names:
            with _at_top_level(run, scope, code):
                run.execute([statement])


def load_registering(run: Run, name: str) -> bool:
    """Run only the files that register this name, as importing every model of a large package takes long."""
    paths = run.files.registering(name)
    for path in paths:
        load(run, module_at(run, path).scope)
    return bool(paths)


def defined_names(code: Code) -> set[str]:
    return {"".join(groups) for groups in _DEFINED.findall(code.text)}


def fill_registries(run: Run, names: set[str]) -> None:
    """Run the imported modules that were put off, if they may register something through one of these names."""
    tried: set[str] = set()
    while not run.importing and (waiting := [scope for path, scope in run.modules.items() if path not in tried]):
        for scope in waiting:
            tried.add(scope.path)
            if scope.is_loaded or run.files.registers(scope.path, names):
                load(run, scope)
                imports = [name for name, (_, node) in scope.declarations.items() if isinstance(node, Import)]
                for name in imports:
                    declare(run, scope, name)


@contextmanager
def _at_top_level(run: Run, scope: Globals, code: Code) -> Iterator[None]:
    outer = run.scope, run.code, run.site, run.conditions, run.frames, run.sampled_loops
    run.scope, run.code, run.conditions, run.frames, run.sampled_loops = scope, code, scope.created_under, [], ()
    run.importing += 1
    steps, credit = run.steps, run.credit
    try:
        yield
    finally:
        run.importing -= 1
        if outer[4]:  # an import is no work of the function that first needs it
            run.credit = credit + run.steps - steps
            outer[4][-1].inner_steps += run.steps - steps
            outer[4][-1].inner_credit += run.steps - steps
        run.scope, run.code, run.site, run.conditions, run.frames, run.sampled_loops = outer

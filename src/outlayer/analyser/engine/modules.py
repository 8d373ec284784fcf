"""The project's own modules, run on first use."""

import builtins

from outlayer.analyser.engine.calls import Call
from outlayer.analyser.engine.library import External
from outlayer.analyser.engine.run import Run, Scope
from outlayer.analyser.engine.values import ABSENT, DEAD, Abstract, Unknown, Value, unknown

UNKNOWN_NAME = "it is looked up by a name that is not known"


class Module(Abstract):
    def __init__(self, path: str, name: str) -> None:
        self.path = path
        self.scope = Scope(self, None, {})
        self.scope.names["__name__"] = name
        self.stars: list[Module | External] = []  # from `import *`
        self.rebound: set[str] = set()
        self.started = False
        self._searching = False

    def load(self, run: Run) -> None:
        if self.started:
            return
        self.started = True
        outer = run.scope, run.code, run.path, run.frames, run.sampled_loops
        run.scope, run.path, run.frames, run.sampled_loops = self.scope, self.scope.born, [], ()
        run.importing += 1
        try:
            for code in run.files.code(self.path):
                run.code = code
                run.execute(code.body)
        finally:
            run.importing -= 1
            run.scope, run.code, run.path, run.frames, run.sampled_loops = outer

    def find(self, run: Run, name: str) -> Value:
        """A name that it defines or takes from a star import, or ABSENT."""
        self.load(run)
        found = self.scope.names.get(name, ABSENT)
        if type(found) is Imported:
            return found.resolve(run)
        if found is not ABSENT or self._searching:
            return run.current(found)
        self._searching = True  # star imports can form a cycle
        try:
            for star in reversed(self.stars):
                if isinstance(star, Module):
                    found = star.find(run, name)
                elif run.library.names(f"{star.spelling}.{name}"):
                    found = star.attribute(run, name)
                if found is not ABSENT:
                    break
            return found
        finally:
            self._searching = False

    def fallback(self, run: Run, name: str) -> Value:
        """A global name that the module has not assigned."""
        is_builtin = hasattr(builtins, name)
        found = ABSENT if is_builtin else self.find(run, name)
        if found is ABSENT:
            library = run.library
            usual = (f"{prefix}.{name}" for prefix in library.usual_stars)
            spelling = f"builtins.{name}" if is_builtin else library.conventions.get(name)
            spelling = spelling or (next(filter(library.names, usual), None) if name[0].isupper() else None)
            found = run.external(spelling) if spelling else unknown("undefined", f"`{name}` is not defined here")
            self.scope.names[name] = found
        return found

    def attribute(self, run: Run, name: str) -> Value:
        found = Namespace(self) if name == "__dict__" else self.find(run, name)
        if found is ABSENT and self.path.endswith("__init__.py"):
            found = import_module(run, name, self.path, 1)
        return Unknown() if found is ABSENT else found

    def set_attribute(self, run: Run, name: str, value: Value) -> None:
        self.load(run)
        self.scope.names[name] = run.written(self.find(run, name) if name in self.scope.names else DEAD, value)

    def invoke(self, name: str, call: Call) -> Value:
        return call.run.call(self.attribute(call.run, name), call)


class Namespace(Abstract):
    """A module's names as a dict. A name that an option gives is tried at the option's known values."""

    def __init__(self, module: Module) -> None:
        self.module = module

    def item(self, run: Run, index: Value) -> Value:
        name = run.setting(index)
        return self.module.attribute(run, name) if isinstance(name, str) else unknown(reason=UNKNOWN_NAME)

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
            self._value = import_module(run, self.name, self.module.path, 1)
            if not isinstance(self._value, Module):
                self._value = Unknown()
            self._value = self.module.attribute(run, self.name)
        return self._value


def bind(run: Run, name: str, value: Value) -> None:
    scope = run.scope
    if scope.outer_names:
        scope = scope.outer_names.get(name, scope)
    old = scope.names.get(name, DEAD)
    if run.path is not scope.born:
        if type(value) is Imported:
            value = value.resolve(run)
        value = run.written(old.resolve(run) if type(old) is Imported else old, value, scope.born)
    elif scope.parent is None and old is not DEAD and old is not value:
        scope.module.rebound.add(name)
    scope.names[name] = value


def import_module(run: Run, name: str, importer: str, level: int = 0) -> Module | Unknown:
    installed = not level and name.partition(".")[0] in run.library.packages
    path = None if installed else run.files.find(name, importer, level)
    if path is None:
        return unknown(reason=f"the module `{name}` is not among the files") if level else run.external(name)
    if path not in run.modules:
        run.modules[path] = Module(path, name)
        if "." in name:  # its package is imported with it
            import_module(run, name.rpartition(".")[0], importer, level)
    return run.modules[path]

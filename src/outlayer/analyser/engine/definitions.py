"""Statements that bring a name into being: functions, classes and imports."""

import ast

from outlayer.analyser.engine.conditions import Value
from outlayer.analyser.engine.core import Call, Ending, Run, Unknown, Wrapper
from outlayer.analyser.engine.externals import External, canonical, external
from outlayer.analyser.engine.modules import Imported, Module, bind, import_module, load
from outlayer.analyser.engine.objects import Class, Function
from outlayer.analyser.engine.scopes import Scope


def function(run: Run, node: ast.FunctionDef) -> Ending:
    defined = Function(run, node)
    run.objects.append(defined)
    name = node.name
    if any(isinstance(decorator, ast.Attribute) and decorator.attr == "setter" for decorator in node.decorator_list):
        name += ".setter"
    bind(run, name, _decorated(run, defined, node.decorator_list) if node.decorator_list else defined)
    return None


def class_(run: Run, node: ast.ClassDef) -> Ending:
    if original := _original_of(run, node):
        bind(run, node.name, external(run, original))
        return None
    bases = [base for base in map(run.evaluate, node.bases) if canonical(base) != "builtins.object"]
    outer, known = run.scope, len(run.objects)
    run.scope = body = Scope(outer, run.conditions)
    try:
        run.execute(node.body)
    finally:
        run.scope = outer
    names = {name: value.resolve(run) if type(value) is Imported else value for name, value in body.names.items()}
    defined = Class(run, node, bases, names)
    for member in run.objects[known:]:
        if isinstance(member, Function) and member.scope is body:
            member.scope, member.owner = outer, defined
    run.objects.append(defined)
    if isinstance(hook := defined.find("__init_subclass__", after=defined), Function):
        options = {each.arg: run.evaluate(each.value) for each in node.keywords if each.arg}
        run.call(hook, Call(run, (run.code, node), [defined], options))
    bind(run, node.name, _decorated(run, defined, node.decorator_list))
    return None


def _original_of(run: Run, node: ast.ClassDef) -> str | None:
    """The library's class that this one is a copy of."""
    methods = (member.name for member in node.body if isinstance(member, ast.FunctionDef))
    return next(filter(None, (run.library.copies.get((node.name, method)) for method in methods)), None)


def _decorated(run: Run, defined: Value, decorators: list[ast.expr]) -> Value:
    """The project's own decorators run. Unknown ones are taken to leave it as it is."""
    for node in reversed(decorators):
        decorator = run.evaluate(node)
        kind = canonical(decorator).rpartition(".")[2].removeprefix("cached_")
        if isinstance(defined, Function) and kind in ("staticmethod", "classmethod", "property"):
            defined.kind = kind
        elif isinstance(defined, Function) and kind == "contextmanager":
            defined.is_manager = True
        elif not isinstance(decorator, Unknown) or run.library.knows(canonical(decorator)):
            wrapper = run.call(decorator, Call(run, (run.code, node), [defined]))
            if isinstance(wrapper, Function | Wrapper) and isinstance(defined, Function | Wrapper):
                defined = wrapper
    return defined


def import_(run: Run, node: ast.Import) -> Ending:
    for alias in node.names:
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        module = import_module(run, name, run.code.path)
        if name != alias.name and isinstance(module, Module):
            import_module(run, alias.name, run.code.path)
        if isinstance(module, Module) and run.files.changes_roots(module.scope.path):
            load(run, module.scope)
        _bind_import(run, alias.asname or name, module)
    return None


def import_from(run: Run, node: ast.ImportFrom) -> Ending:
    module = import_module(run, node.module or "", run.code.path, node.level)
    for alias in node.names:
        if alias.name != "*":
            value = Imported(module, alias.name) if isinstance(module, Module) else module.attribute(run, alias.name)
            _bind_import(run, alias.asname or alias.name, value)
        elif isinstance(module, Module | External):
            scope = run.scope.globals
            scope.stars.append(module)
            for name in [name for name, value in scope.names.items() if getattr(value, "origin", "") == "undefined"]:
                del scope.names[name]
    return None


def _bind_import(run: Run, name: str, value: Value) -> None:
    if name in run.scope.names and run.conditions is not run.scope.created_under:
        bind(run, name, value)
    else:
        run.scope.names[name] = value


def outer_names(run: Run, node: ast.Global | ast.Nonlocal) -> Ending:
    scope = run.scope
    home = scope.globals if isinstance(node, ast.Global) else scope.parent or scope
    scope.outer_names = (scope.outer_names or {}) | dict.fromkeys(node.names, home)
    return None

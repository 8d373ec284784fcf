"""Split a module's top level into what can wait and what has to run. This is done once for all who import it."""

import ast
from collections import Counter
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from outlayer.workspace.code import Code

Import = ast.Import | ast.ImportFrom
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
type Split = tuple[dict[str, ast.stmt], list[ast.stmt]]

_SPLITS: WeakKeyDictionary[Code, Split] = WeakKeyDictionary()


def split_declarations(code: Code) -> Split:
    """The declarations by the name that they bind, and the other statements in their order.

    A declaration does nothing but bind names that nothing else in the module binds, so it may run at any time.
    """
    if code not in _SPLITS:
        bindings = Counter(name for statement in code.body for name in _bound_anywhere(statement))
        declarations, statements = _SPLITS[code] = {}, []
        for statement in code.body:
            names = [] if getattr(statement, "decorator_list", None) else _declared(statement)
            if names and all(bindings[name] == 1 and name != "*" for name in names):
                declarations |= dict.fromkeys(names, statement)
            else:
                statements.append(statement)
    return _SPLITS[code]


def _declared(node: ast.AST) -> list[str]:
    if isinstance(node, Import):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    return [node.name] if isinstance(node, _Definition) else []


def _bound_anywhere(node: ast.AST) -> Iterator[str]:
    if isinstance(node, Import | _Definition):
        yield from _declared(node)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    else:
        for child in node.targets if isinstance(node, ast.Assign) else ast.iter_child_nodes(node):
            yield from _bound_anywhere(child)

"""marimo notebooks: Python files whose cells are functions, wired together by the names that they define."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Iterator

_APP = re.compile(r"^(\w+) = \w+\.App\(", re.MULTILINE)
_SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Cell:
    def __init__(
        self, body: list[ast.stmt], parameters: set[str] | None = None, result: ast.Return | None = None
    ) -> None:
        """Only a cell that is written as a function has `parameters`. The names of any other cell are global."""
        self.body = body
        self.is_function = parameters is not None
        self.parameters = parameters or set()
        self.returned = _read(list(ast.walk(result))) if result else set()
        self.nodes = [node for statement in self.body for node in ast.walk(statement)]
        self.defines = {name for statement in self.body for name in _defined(statement)}
        self.needs = _read(self.nodes) - {name for node in self.nodes if (name := _bound(node))}


def app_name(text: str) -> str | None:
    """What a marimo notebook calls its app. None for any other file."""
    app = "import marimo" in text and _APP.search(text)
    return app[1] if app else None


def blocks(body: list[ast.stmt], app: str) -> list[list[ast.stmt]]:
    """The cells' statements, as a script that does the same: each cell comes after those whose names it uses."""
    waiting = [_cell(statement, app) for statement in body]
    _separate_private_names(waiting)
    undefined = Counter(name for cell in waiting for name in cell.defines)
    ordered = []
    while waiting:
        ready = (cell for cell in waiting if not any(undefined[name] for name in cell.needs | cell.parameters))
        cell = next(ready, waiting[0])  # marimo refuses a cycle
        waiting.remove(cell)
        undefined.subtract(cell.defines)
        ordered.append(cell.body)
    return ordered


def unparsable_cells(body: list[ast.stmt]) -> Iterator[ast.Constant]:
    """marimo saves a cell with a syntax error as a string."""
    for statement in body:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(attr="_unparsable_cell"), [ast.Constant() as literal, *_])):
                yield literal


def loose_ends(body: list[ast.stmt], app: str) -> set[tuple[int, str]]:
    """By cell, the names that it uses but is not given, and those that it returns but does not define."""
    cells = [_cell(statement, app) for statement in body]
    shared = {name for cell in cells if not cell.is_function for name in cell.defines} | set(dir(builtins))
    return {
        (number, name)
        for number, cell in enumerate(cells)
        for name in (cell.needs - cell.parameters - shared) | (cell.returned - cell.defines)
    }


def _cell(statement: ast.stmt, app: str) -> Cell:
    """Any other statement, such as one under `@app.function` or `@app.class_definition`, is a cell as it stands."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() if any(
            _is_part(decorator, app, "cell") for decorator in statement.decorator_list
        ):
            *body, last = statement.body
            parameters = {parameter.arg for parameter in statement.args.args}
            return Cell(body, parameters, last) if isinstance(last, ast.Return) else Cell(statement.body, parameters)
        case ast.With([ast.withitem(context)]) if _is_part(context, app, "setup"):
            return Cell(statement.body)
    return Cell([statement])


def _is_part(node: ast.expr, app: str, name: str) -> bool:
    match node.func if isinstance(node, ast.Call) else node:
        case ast.Attribute(ast.Name(owner), attribute):
            return (owner, attribute) == (app, name)
    return False


def _separate_private_names(cells: list[Cell]) -> None:
    """A name that starts with _ is private to its cell. That matters if a function reads it later."""
    counts = Counter(name for cell in cells for name in cell.defines if name.startswith("_"))
    for number, cell in enumerate(cells):
        if private := {name for name in cell.defines if counts[name] > 1}:
            _rename(cell, private, number)


def _rename(cell: Cell, private: set[str], number: int) -> None:
    """Add the cell's number to those of the names that its functions read."""
    inner = [node for scope in cell.nodes if isinstance(scope, _SCOPES) for node in ast.walk(scope)]
    private &= _read(inner) - {node.arg for node in inner if isinstance(node, ast.arg)}
    for node in cell.nodes:
        if (name := node.id if isinstance(node, ast.Name) else _bound(node)) in private:
            key = "id" if isinstance(node, ast.Name) else "asname" if isinstance(node, ast.alias) else "name"
            setattr(node, key, f"{name}_{number}")


def _defined(node: ast.AST) -> Iterator[str]:
    if name := _bound(node):
        yield name
    if not isinstance(node, _SCOPES | _COMPREHENSIONS):
        for child in ast.iter_child_nodes(node):
            yield from _defined(child)


def _bound(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
    return None


def _read(nodes: list[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}

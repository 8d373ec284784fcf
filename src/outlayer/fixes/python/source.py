"""A parsed Python file or notebook, and the small edits that fixes are made of."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from outlayer.fixes.documents import NoFixError, Page, require
from outlayer.records import Edit, Span
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.code import Code

Placed = ast.expr | ast.stmt | ast.keyword | ast.alias
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
Sources = Callable[[str], "Source"]

_BINDS_A_NAME = ast.arg | Definition
_ATOMS = ast.Name | ast.Attribute | ast.Call | ast.Subscript
_STRING = re.compile(r"""([rRuU]?("{3}|'{3}|"|'))\w*\2""")


class Source:
    """The syntax trees of a file's cells, with an index of their names."""

    def __init__(self, path: str, workspace: Workspace, rules: Rules) -> None:
        self.rules = rules
        self.pages = {cell: Page(path, cell, text) for cell, text in workspace.source(path).cells.items()}
        self.imports: list[Import] = []
        self.reads: dict[str, list[ast.Name | ast.Attribute]] = defaultdict(list)  # `self.fc` is under "fc"
        self.writes: dict[str, list[ast.AST]] = defaultdict(list)  # whatever binds a plain name, except imports
        self._parents: dict[ast.AST, ast.AST] = {}
        self._codes: dict[ast.AST, Code] = {}
        self._by_line: dict[tuple[int | None, int], list[ast.expr]] = defaultdict(list)
        for cell in self.pages:
            for code in workspace.code(path, cell):
                self._codes[module := ast.Module(code.body, [])] = code
                self._index(module, cell)

    def _index(self, module: ast.Module, cell: int | None) -> None:
        nodes: list[ast.AST] = [module]
        for node in nodes:
            if isinstance(node, ast.expr):
                self._by_line[cell, node.lineno].append(node)
            if isinstance(node, ast.Name):
                (self.reads if isinstance(node.ctx, ast.Load) else self.writes)[node.id].append(node)
                continue
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                self.reads[node.attr].append(node)
            elif isinstance(node, Import):
                self.imports.append(node)
            elif isinstance(node, _BINDS_A_NAME):
                self.writes[node.arg if isinstance(node, ast.arg) else node.name].append(node)
            for child in ast.iter_child_nodes(node):
                self._parents[child] = node
                nodes.append(child)

    @property
    def packages(self) -> set[str]:
        """Those that the file imports from."""
        modules = (getattr(each, "module", None) or alias.name for each in self.imports for alias in each.names)
        return {module.partition(".")[0] for module in modules}

    def node(self, span: Span) -> ast.expr:
        for node in self._by_line[span.cell, span.line]:
            if self.span(node) == span:
                return node
        raise NoFixError

    def parent(self, node: ast.AST) -> ast.AST:
        return self._parents[node]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            yield (node := self._parents[node])

    def span(self, node: Placed) -> Span:
        *_, module = self.ancestors(node)
        return self._codes[module].span(node)  # type: ignore[arg-type]

    def locate(self, node: Placed) -> tuple[Page, int, int]:
        span = self.span(node)
        page = self.pages[span.cell]
        return page, *page.offsets(span)

    def text(self, node: Placed) -> str:
        page, start, end = self.locate(node)
        return page.text[start:end]

    def value(self, node: ast.expr) -> ast.expr:
        """The value assigned to a variable, if it is assigned once and read only here. Otherwise the node itself."""
        if isinstance(node, ast.Name) and len(self.writes[node.id]) == 1:
            (target,) = self.writes[node.id]
            statement = self.parent(target)
            alone = isinstance(statement, ast.AnnAssign) or getattr(statement, "targets", None) == [target]
            uses = sum(isinstance(read, ast.Name) for read in self.reads[node.id])
            if alone and (given := getattr(statement, "value", None)) and uses == 1:
                assert isinstance(given, ast.expr)
                return given
        return node

    def quoted(self, word: str) -> str:
        """A string in the quotes that the file mostly uses."""
        quote = max("\"'", key=lambda quote: sum(page.text.count(quote) for page in self.pages.values()))
        return quote + word + quote

    def replace(self, node: Placed, text: str) -> Edit:
        page, start, end = self.locate(node)
        return page.edit(start, end, text)

    def set_string(self, node: ast.expr, word: str) -> Edit:
        string = _STRING.fullmatch(self.text(node))
        return self.replace(node, string[1] + word + string[2] if string else self.quoted(word))

    def set_argument(self, call: ast.Call, key: str, position: int | None, value: str) -> Edit:
        """Only a literal is overwritten: anything else is the program's own choice."""
        if given := argument(call, key, position):
            given = self.value(given)
            require(isinstance(given, ast.Constant))
            return self.replace(given, value)
        page, _, end = self.locate(call)
        ends = [self.locate(part)[2] for part in arguments(call)]
        if not ends:
            return page.edit(end - 1, end - 1, f"{key}={value}")
        brackets = re.match(r"(\s*\))*", page.text[max(ends) : end - 1])
        at = max(ends) + (brackets.end() if brackets else 0)
        return page.edit(at, at, f", {key}={value}")

    def keep_arguments(self, call: ast.Call, count: int, added: str) -> Edit:
        """Keep the first arguments, and put new ones in place of the others."""
        page, _, end = self.locate(call)
        require(len(call.args) >= count)
        if count:
            return page.edit(self.locate(call.args[count - 1])[2], end - 1, added and f", {added}")
        return page.edit(page.text.index("(", self.locate(call.func)[2]) + 1, end - 1, added)

    def unwrap(self, outer: ast.expr, inner: ast.expr) -> Iterator[Edit]:
        """Replace an expression by a part of it, as `softmax(x)` by `x`. An assignment `x = x` is removed."""
        parent = self.parent(outer)
        targets = [ast.unparse(target) for target in parent.targets] if isinstance(parent, ast.Assign) else []
        if isinstance(parent, ast.stmt) and targets == [ast.unparse(inner)]:
            yield self.remove_statement(parent)
            return
        page, start, end = self.locate(outer)
        _, first, last = self.locate(inner)
        loose = isinstance(parent, ast.expr) and not isinstance(parent, ast.Call) and not isinstance(inner, _ATOMS)
        bracketed = loose or isinstance(inner, ast.NamedExpr) or not _parses(page.text[first:last])
        opening, closing = ("(", ")") if bracketed else ("", "")
        if first > start or opening:
            yield page.edit(start, first, opening)
        yield page.edit(last, end, closing)

    def remove_statement(self, statement: ast.stmt) -> Edit:
        blocks = (block for _, block in ast.iter_fields(self.parent(statement)) if isinstance(block, list))
        is_only = [statement] in blocks
        return (None if is_only else self._remove_lines(statement, "")) or self.replace(statement, "pass")

    def remove_element(self, element: ast.expr | ast.keyword) -> Edit:
        """Remove an argument or a list's item, with its comma."""
        if lines := self._remove_lines(element, ","):
            return lines
        page, start, end = self.locate(element)
        before = page.text[:start].rstrip()
        if before.endswith(",") and "#" not in before[page.line_start(len(before) - 1) :]:
            return page.edit(len(before) - 1, end)
        comma = re.compile(r"\s*,[ \t]*").match(page.text, end)
        return page.edit(start, comma.end() if comma else end)

    def _remove_lines(self, node: Placed, separator: str) -> Edit | None:
        """Remove the node's lines, or return None if other code shares them. A comment after the node stays."""
        page, start, end = self.locate(node)
        first, last = page.line_start(start), page.line_end(end)
        rest = page.text[end:last].lstrip().removeprefix(separator).lstrip()
        if page.text[first:start].strip() or rest[:1] not in ("", "#"):
            return None
        if rest:
            return page.edit(start, last - len(rest))
        if last < len(page.text):
            return page.edit(first, page.offset(page.position(last)[0] + 1, 1))
        return page.edit(page.line_end(page.line_start(first - 1)) if first else 0, last)


def arguments(call: ast.Call) -> list[ast.expr | ast.keyword]:
    """Raises NoFixError if some are hidden in `*args` or `**kwargs`."""
    require(not any(isinstance(given, ast.Starred) for given in call.args) and all(each.arg for each in call.keywords))
    return [*call.args, *call.keywords]


def argument(call: ast.Call, key: str, position: int | None) -> ast.expr | None:
    arguments(call)
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((given.value for given in call.keywords if given.arg == key), None)


def last_name(node: ast.AST) -> str:
    """`Dense`, of `Dense` or `keras.layers.Dense`, and of a call of either."""
    node = node.func if isinstance(node, ast.Call) else node
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def is_string(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _parses(expression: str) -> bool:
    """An expression of several lines may need the brackets that it stood in."""
    try:
        return "\n" not in expression or bool(ast.parse(expression, mode="eval"))
    except SyntaxError:
        return False

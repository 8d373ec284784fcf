"""How a file spells the frameworks' names at one place, by the imports that hold there."""

import ast
import re
from typing import NamedTuple

from outlayer.fixes.documents import require
from outlayer.fixes.python.source import Definition, Import, Source, last_name
from outlayer.records import Edit
from outlayer.rules.schema import Profile

_MAKES_MODELS = re.compile(r"\.(layers|models|Model|Sequential)\b")


class _Binding(NamedTuple):
    dotted: str
    alias: ast.alias
    statement: Import


class Names:
    """Spelling a name can take an edit to the imports. Those gather in `edits`."""

    def __init__(self, source: Source, place: ast.expr, profile: Profile) -> None:
        self.edits: list[Edit] = []
        self._source = source
        self._profile = profile
        self._packages = (*profile.packages, profile.parent_package)
        self._around = set(source.ancestors(place))
        self._bindings: dict[str, _Binding] = {}
        self._starred: list[str] = []
        here = source.span(place).order
        self._statements = sorted(
            (each for each in source.imports if source.span(each).order < here and self._holds(each)),
            key=lambda each: source.span(each).order,
        )
        for statement in self._statements:
            module = f"{'.' * statement.level}{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
            for alias in statement.names:
                name = alias.asname or alias.name.partition(".")[0]
                if name == "*":
                    self._starred.append(module[:-1])
                else:
                    self._bindings[name] = _Binding(module + (alias.name if alias.asname else name), alias, statement)

    def _holds(self, statement: Import) -> bool:
        """An import under a condition, such as `if TYPE_CHECKING`, holds only in its own block."""
        inner: ast.AST = statement
        for outer in self._source.ancestors(statement):
            if isinstance(outer, Definition) and outer not in self._around:
                return False
            if isinstance(outer, ast.If):
                block = outer.body if inner in outer.body else outer.orelse
                if self._around.isdisjoint(block) and not _imports_either_way(outer, statement):
                    return False
            inner = outer
        return True

    def dotted(self, node: ast.expr) -> str | None:
        """The full name, if the node is one that starts with an import."""
        if isinstance(node, ast.Attribute):
            return (base := self.dotted(node.value)) and f"{base}.{node.attr}"
        return self._bindings[node.id].dotted if isinstance(node, ast.Name) and node.id in self._bindings else None

    def real_name(self, node: ast.expr) -> str:
        """The last name, as its library has it. Empty for one that the file makes itself."""
        if isinstance(node, ast.Name) and node.id not in self._bindings and self._source.writes[node.id]:
            return ""
        return (self.dotted(node) or last_name(node)).rpartition(".")[2] if not isinstance(node, ast.Call) else ""

    def is_module(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and (node.id in self._bindings or not self._source.writes[node.id])

    def package(self) -> str | None:
        """The copy of the framework that builds the file's models, such as `keras` or `tensorflow.keras`.

        The objects of another copy may not work with them.
        """
        imported = [*(binding.dotted for binding in self._bindings.values()), *self._starred]
        found = {dotted: package for dotted in imported if (package := self._package_of(dotted))}
        likely = [package for dotted, package in found.items() if dotted == package or _MAKES_MODELS.search(dotted)]
        parent = self._profile.parent_package
        in_parent = f"{parent}.{self._profile.packages[0]}" if parent in imported else None
        return next(iter(likely or found.values()), in_parent)

    def _package_of(self, dotted: str) -> str | None:
        parts = dotted.split(".")
        length = next((length for length, part in enumerate(parts, 1) if part in self._profile.packages), None)
        return ".".join(parts[:length]) if length and parts[0] in self._packages else None

    def spell(self, dotted: str) -> str:
        """The shortest way to write a full name here, such as `F.softmax` for `torch.nn.functional.softmax`."""
        spellings = self._spellings(dotted)
        if not spellings and self._profile.parent_package and dotted.startswith(f"{self._profile.packages[0]}."):
            spellings = self._spellings(f"{self._profile.parent_package}.{dotted}")
        return min(spellings, key=len) if spellings else self._import(dotted)

    def rename(self, node: ast.expr, name: str) -> Edit:
        """Put another name of the same module in place of this one."""
        if isinstance(node, ast.Attribute):
            page, _, end = self._source.locate(node)
            return page.edit(end - len(node.attr), end, name)
        binding = self._bindings.get(last_name(node))
        modules = [binding.dotted.rpartition(".")[0]] if binding else self._starred
        modules = [module for module in modules if module.partition(".")[0] in self._packages]
        require(modules)
        if binding is None and self._is_free(name):
            return self._source.replace(node, name)
        only_use = sum(isinstance(read, ast.Name) for read in self._source.reads[last_name(node)]) == 1
        if binding and only_use and not binding.alias.asname and self._is_free(name):
            self.edits.append(self._source.replace(binding.alias, name))
            return self._source.replace(node, name)
        return self._source.replace(node, self.spell(f"{modules[0]}.{name}"))

    def _spellings(self, dotted: str) -> list[str]:
        module, _, last = dotted.rpartition(".")
        starred = [last] if module in self._starred and self._is_free(last) else []
        return starred + [
            name + dotted.removeprefix(binding.dotted)
            for name, binding in self._bindings.items()
            if f"{dotted}.".startswith(f"{binding.dotted}.") and not self._source.writes[name]
        ]

    def _is_free(self, name: str) -> bool:
        imported = (alias.asname or alias.name for statement in self._source.imports for alias in statement.names)
        return not self._source.writes[name] and name not in imported

    def _import(self, dotted: str) -> str:
        """Import the name, in or after an import that is sure to have run, and return it."""
        module, _, name = dotted.rpartition(".")
        parents = {statement: self._source.parent(statement) for statement in self._statements}
        sure = [each for each, parent in parents.items() if isinstance(parent, ast.Module) or parent in self._around]
        require(sure and self._is_free(name))
        same = [each for each in sure if getattr(each, "module", None) == module and each.names[0].name != "*"]
        if same:
            page, _, end = self._source.locate(same[-1].names[-1])
            self.edits.append(page.edit(end, end, f", {name}"))
            return name
        related = [each for each in sure if module.partition(".")[0] in self._source.text(each)]
        page, start, end = self._source.locate((related or sure)[-1])
        indent = page.text[page.line_start(start) : start]
        require(not indent.strip())
        self.edits.append(page.edit(page.line_end(end), page.line_end(end), f"\n{indent}from {module} import {name}"))
        return name


def _imports_either_way(branch: ast.If, statement: Import) -> bool:
    def bound(block: list[ast.stmt]) -> set[str]:
        return {alias.asname or alias.name for each in block if isinstance(each, Import) for alias in each.names}

    return bound([statement]) <= bound(branch.body) & bound(branch.orelse)

"""Where variables live."""

import ast
import os

from outlayer.analyser.engine.conditions import Conditions, Value
from outlayer.workspace.code import Code


class Scope:
    __slots__ = ("created_under", "globals", "names", "outer_names", "parent")

    def __init__(self, parent: Scope, created_under: Conditions) -> None:
        self.names: dict[str, Value] = {}
        self.parent: Scope | None = parent
        self.globals: Globals = parent.globals
        self.created_under = created_under  # conditions that held already do not guard a write to it
        self.outer_names: dict[str, Scope] | None = None  # from `global` and `nonlocal`


class Globals(Scope):
    """The scope of a module."""

    def __init__(self, path: str, name: str) -> None:
        self.names, self.parent, self.globals = {"__name__": name, "__file__": os.path.abspath(path)}, None, self
        self.created_under, self.outer_names = {}, None
        self.path = path
        self.is_loaded = False
        self.declarations: dict[str, tuple[Code, ast.stmt]] = {}  # the definitions and imports not yet needed
        self.stars: list[Value] = []  # the modules of `from module import *`
        self.rebound: set[str] = set()  # the names that it assigns more than once
        self.is_being_searched = False  # star imports can form a cycle

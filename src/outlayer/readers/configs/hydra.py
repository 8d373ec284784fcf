"""Compose a Hydra config from the files that its `defaults` list chooses."""

import os
import re
from collections.abc import Callable
from itertools import count
from pathlib import Path

from outlayer.errors import UnreadableError
from outlayer.readers.configs.parsing import parse
from outlayer.readers.configs.sniffing import MAX_CONFIG_BYTES
from outlayer.readers.configs.tree import MAX_DEPTH, Node
from outlayer.records import display_path
from outlayer.workspace import Workspace

Keys = list[str]
# Given a group, its folder and the option that the list names, it returns the option to take.
Chooser = Callable[[str, str, str], str]

MAX_FILES = 50
NO_OPTION = "null"
# The header ends at the first line that is neither empty nor a directive, even if that is a comment.
_HEADER = re.compile(r"(?:\s*#[ \t]*@(?!package\s).*\n)*+\s*#[ \t]*@package[ \t]+(\S+)")
_ENTRY = re.compile(r"(?:optional +|(?P<override>override +))*(?P<name>/?\w[\w./-]*)(?:@(?P<package>[\w./-]*))?")


class _UncertainError(Exception):
    """The list does something that is not followed here, and that could change any value."""


def compose(root: Node, workspace: Workspace, choose: Chooser | None = None) -> Node:
    """The config as Hydra builds it, or else as it is. A chooser shows that it is a program's primary config."""
    if not _defaults(root):
        return root
    try:
        package = _header(workspace.source(root.span.path).text, "", "") or []
        composer = _Composer(workspace, os.path.dirname(root.span.path), choose)
        layers = composer.layers(root, package, "")
        if composer.overrides:  # they also hold for the entries before them
            composer.files = count()
            layers = composer.layers(root, package, "")
    except _UncertainError, UnreadableError, OSError, ValueError:
        return root
    whole = Node(root.span, {})
    for package, document in layers:
        _merge(_block(whole, package, document), document)
    return whole


def _defaults(document: Node) -> list[Node]:
    return defaults.items if (defaults := document.get("defaults")) else []


class _Composer:
    def __init__(self, workspace: Workspace, top: str, choose: Chooser | None) -> None:
        self.workspace = workspace
        self.top = top  # the folder that `/group` starts from
        self.choose = choose
        self.files = count()
        self.overrides: dict[tuple[str, str | None], list[str]] = {}  # by a group's folder and what follows its `@`

    def layers(self, document: Node, package: Keys, group: str) -> list[tuple[Keys, Node]]:
        """Documents, each with the keys that it goes under. Later ones win, and a file's own is last by default."""
        if len(package) > MAX_DEPTH:
            raise _UncertainError
        layers = []
        for entry in _defaults(document):
            if entry.text == "_self_":
                layers.append((package, document))
                continue
            for name, override in self._choices(entry, group):
                layers += self._layers_of(name, override, package, group)
        return layers if (package, document) in layers else [*layers, (package, document)]

    def _layers_of(self, name: str, override: str | None, package: Keys, group: str) -> list[tuple[Keys, Node]]:
        file = self._path(group, name.removesuffix(".yaml") + ".yaml")
        if not self.workspace.is_file(file):  # optional, or registered in code
            return []
        if next(self.files) >= MAX_FILES or self.workspace.size(file) > MAX_CONFIG_BYTES:
            raise _UncertainError
        text = self.workspace.source(file).text
        folder, _, option = name.partition("//") if "//" in name else name.rpartition("/")
        inner_group = (folder if name.startswith("/") else f"{group}/{folder}").strip("/")
        # The list's own choice of a package wins over the file's header, and that over the name of the group.
        keys = _header(text, inner_group, Path(option).stem) if override is None else _within(package, override)
        if keys is None:
            keys = _within(package, folder)
        return [layer for chosen in parse(text, file) for layer in self.layers(chosen, keys, inner_group)]

    def _path(self, group: str, name: str) -> str:
        return display_path(Path(self.top, "" if name.startswith("/") else group, name.lstrip("/")))

    def _choices(self, entry: Node, group: str) -> list[tuple[str, str | None]]:
        """The files that an entry names, as `file` or `group//option`, each with what follows its `@`."""
        chosen = entry if entry.text else entry.children[0] if len(entry.fields) == 1 else None
        if chosen is None:
            raise _UncertainError
        written = entry.text or chosen.key
        if "hydra/" in written or written == "hydra" or (chosen.is_null and not self.choose):
            return []
        match = self._match(written)
        if entry.text:
            return [(match["name"], match["package"])]
        options = [] if chosen.is_null else [option.text or "" for option in chosen.items or [chosen]]
        key = self._path(group, match["name"]), match["package"]
        if match["override"]:
            self.overrides.setdefault(key, options)
            return []
        return [(f"{match['name']}//{each}", match["package"]) for each in self._options(key, match["name"], options)]

    def _match(self, written: str) -> re.Match[str]:
        match = _ENTRY.fullmatch(written)
        needs_top = match and (match["override"] or match["name"].startswith("/"))
        if not match or ".." in written or (needs_top and not self.choose):
            raise _UncertainError
        if re.search("_group_|_name_", match["package"] or ""):  # their meaning depends on the version
            raise _UncertainError
        return match

    def _options(self, key: tuple[str, str | None], name: str, listed: list[str]) -> list[str]:
        options = self.overrides.get(key, listed)
        if self.choose and key not in self.overrides and len(options) < 2:
            options = [self.choose(name.lstrip("/"), key[0], options[0] if options else NO_OPTION)]
        if not all(re.fullmatch(r"\w[\w./-]*", option) and ".." not in option for option in options):
            raise _UncertainError
        return [option for option in options if option != NO_OPTION]


def _header(text: str, group: str, name: str) -> Keys | None:
    """The package that a file's `# @package` line gives, which is always from the top."""
    header = _HEADER.match(text)
    if header is None or header[1] == "_group_":
        return None
    return _within([], header[1].replace("_group_", group).replace("_name_", name))


def _within(outer: Keys, package: str) -> Keys:
    keys = list(outer)
    for key in re.split("[./]", package):
        if key == "_global_":
            keys = []
        elif key not in ("", "_here_"):
            keys.append(key)
    return keys


def _block(whole: Node, keys: Keys, document: Node) -> Node:
    for key in keys:
        inner = whole.get(key)
        if inner is None or not isinstance(inner.value, dict):
            whole.add(inner := Node(document.span, {}), key)
        whole = inner
    return whole


def _merge(block: Node, new: Node) -> None:
    for child in new.fields.values():
        old = block.get(child.key)
        if old and old.fields and child.fields:
            _merge(old, child)
        elif child.key != "defaults":
            block.add(child, child.key, child.key_span)

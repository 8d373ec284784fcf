"""Compose a Hydra config from the files that its `defaults` list chooses."""

import os
import re
from collections.abc import Callable, Iterator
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
# The header ends at the first line that is neither empty nor a directive, even if that is a comment.
_HEADER = re.compile(r"(?:\s*#[ \t]*@(?!package\s).*\n)*+\s*#[ \t]*@package[ \t]+(\S+)")
_ENTRY = re.compile(r"(?:optional +)?(?P<name>\w[\w./-]*)(?:@(?P<package>[\w./-]*))?")


class _UncertainError(Exception):
    """The list does something that is not followed here, and that could change any value."""


def compose(root: Node, workspace: Workspace, choose: Chooser = lambda group, folder, default: default) -> Node:
    """The config as Hydra builds it, or else as it is."""
    if not _defaults(root):
        return root
    try:
        package = _header(workspace.source(root.span.path).text, "", "") or []
        layers = _layers(root, package, "", workspace, count(), choose)
    except _UncertainError, UnreadableError, OSError, ValueError:
        return root
    whole = Node(root.span, {})
    for package, document in layers:
        _merge(_block(whole, package, document), document)
    return whole


def _defaults(document: Node) -> list[Node]:
    return defaults.items if (defaults := document.get("defaults")) else []


def _layers(
    document: Node, package: Keys, group: str, workspace: Workspace, files: Iterator[int], choose: Chooser
) -> list[tuple[Keys, Node]]:
    """Documents, each with the keys that it goes under. Later ones win, and a file's own is last by default."""
    if len(package) > MAX_DEPTH:
        raise _UncertainError
    layers = []
    for entry in _defaults(document):
        if entry.text == "_self_":
            layers.append((package, document))
            continue
        for name, override in _choices(entry, os.path.dirname(document.span.path), choose):
            file = Path(os.path.dirname(document.span.path), name.removesuffix(".yaml") + ".yaml")
            if not workspace.is_file(path := display_path(file)):  # optional, or registered in code
                continue
            if next(files) >= MAX_FILES or workspace.size(path) > MAX_CONFIG_BYTES:
                raise _UncertainError
            text = workspace.source(path).text
            folder = name.rpartition("/")[0]
            inner_group = f"{group}/{folder}".strip("/")
            # The list's own choice of a package wins over the file's header, and that over the name of the group.
            keys = _header(text, inner_group, file.stem) if override is None else _within(package, override)
            if keys is None:
                keys = _within(package, folder)
            for chosen in parse(text, path):
                layers += _layers(chosen, keys, inner_group, workspace, files, choose)
    return layers if (package, document) in layers else [*layers, (package, document)]


def _choices(entry: Node, folder: str, choose: Chooser) -> list[tuple[str, str | None]]:
    """The models' files that an entry names, each with what follows its `@`."""
    if entry.text:
        written, options = entry.text, [""]
    elif len(entry.fields) == 1:
        (chosen,) = entry.children
        if chosen.is_null or "hydra/" in chosen.key or chosen.key == "hydra":
            return []
        written, options = chosen.key, [f"/{option.text or ''}" for option in chosen.items or [chosen]]
        if chosen.text and (group := _ENTRY.fullmatch(written)):
            options = [f"/{choose(group['name'], display_path(Path(folder, group['name'])), chosen.text)}"]
    else:
        raise _UncertainError
    match = _ENTRY.fullmatch(written)
    if not match or ".." in written or not all(re.fullmatch(r"(/[\w.-]+)?", option) for option in options):
        raise _UncertainError
    if re.search("_group_|_name_", match["package"] or ""):  # their meaning depends on the version
        raise _UncertainError
    return [(match["name"] + option, match["package"]) for option in options]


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

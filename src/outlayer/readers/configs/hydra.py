"""Compose a Hydra config from the files that its `defaults` list chooses."""

import os
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from outlayer.errors import UnreadableError
from outlayer.readers.configs.parsing import parse_unresolved
from outlayer.readers.configs.sniffing import MAX_CONFIG_BYTES
from outlayer.readers.configs.tree import MAX_DEPTH, Node
from outlayer.readers.text import decode
from outlayer.records import display_path

Keys = list[str]

MAX_FILES = 50
_PACKAGE = re.compile(r"^#\s*@package\s+(\S+)", re.MULTILINE)
_GROUP = re.compile(r"(?:optional )?(?P<group>\w[\w/-]*)(?:@(?P<package>[\w.]+))?")


class _UncertainError(Exception):
    """The list does something that is not followed here, and that could change any value."""


def compose(root: Node, texts: dict[str, str]) -> Node:
    """The config as Hydra builds it, or else as it is. The text of each file that is read is added to `texts`."""
    if not _defaults(root):
        return root
    try:
        layers = _layers(root, [], texts, count())
    except _UncertainError, UnreadableError, OSError, ValueError:
        return root
    whole = Node(root.span, {})
    for package, document in layers:
        _merge(_block(whole, package, document), document)
    return whole


def _defaults(document: Node) -> list[Node]:
    return defaults.items if (defaults := document.get("defaults")) else []


def _layers(document: Node, package: Keys, texts: dict[str, str], files: Iterator[int]) -> list[tuple[Keys, Node]]:
    """Documents, each with the keys that it goes under. Later ones win, and a file's own is last by default."""
    if len(package) > MAX_DEPTH:
        raise _UncertainError
    layers = []
    for entry in _defaults(document):
        if entry.text == "_self_":
            layers.append((package, document))
        elif choice := _choice(entry):
            name, keys = choice
            file = Path(os.path.dirname(document.span.path), name.removesuffix(".yaml") + ".yaml")
            if not file.is_file():  # optional, or registered in code
                continue
            if next(files) >= MAX_FILES or file.stat().st_size > MAX_CONFIG_BYTES:
                raise _UncertainError
            path = display_path(file)
            texts[path] = decode(path, file.read_bytes())
            for chosen in parse_unresolved(texts[path], path):
                layers += _layers(chosen, _package(texts[path], package + keys), texts, files)
    return layers if (package, document) in layers else [*layers, (package, document)]


def _choice(entry: Node) -> tuple[str, Keys] | None:
    """The file that an entry names, and the keys that it goes under. None if it names no model's file."""
    if entry.text:
        group, _, option = entry.text.rpartition("/")
    elif len(entry.fields) == 1:
        (chosen,) = entry.children
        if chosen.is_null or "hydra/" in chosen.key:
            return None
        group, option = chosen.key, chosen.text or ""
    else:
        raise _UncertainError
    match = _GROUP.fullmatch(group)
    if not re.fullmatch(r"[\w.-]+", option) or (group and not match):
        raise _UncertainError
    if match is None:
        return option, []
    keys = re.split("[./]", match["package"] or match["group"])
    if "_global_" in keys:
        raise _UncertainError
    return f"{match['group']}/{option}", [key for key in keys if key != "_here_"]


def _package(text: str, default: Keys) -> Keys:
    directive = _PACKAGE.search(text)
    if directive is None or directive[1] == "_group_":
        return default
    return [key for key in directive[1].split(".") if key != "_global_"]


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

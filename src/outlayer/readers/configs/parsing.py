"""Turn a config's text into trees, one for each document."""

import re
from pathlib import PurePath

from outlayer.readers.configs.tree import TOO_DEEP, LimitError, Node
from outlayer.workspace.text import with_plain_line_ends

_PLACEHOLDER = re.compile(r"\$[{(\w]|\{\{|%\(|^\?\?\?$|^<.*>$")
_REFERENCE = re.compile(r"\$\{(\.*)([\w.]+)\}")
_MAX_HOPS = 8


def parse(text: str, path: str) -> list[Node]:
    """Raises UnreadableError. A file whose name gives no format is YAML."""
    # The analyser imports this module, and most code reads no config.
    from outlayer.readers.configs.json_toml_tree import parse_json, parse_toml
    from outlayer.readers.configs.yaml_tree import parse_yaml

    parser = {".json": parse_json, ".toml": parse_toml}.get(PurePath(path).suffix.lower(), parse_yaml)
    try:
        documents = parser(with_plain_line_ends(text), path)
    except RecursionError:
        raise LimitError(TOO_DEEP) from None
    for document in documents:
        document.parent = None
    return documents


def resolve_placeholders(root: Node) -> Node:
    """`${a.b}` takes the scalar at that place in the same document. Every other placeholder is unknown."""
    resolved = {node: _follow(node, root) for node in root.walk() if _is_placeholder(node)}
    for node, source in resolved.items():
        if source is None:
            node.unknown = True
        else:
            node.value = source.value
    return root


def _is_placeholder(node: Node) -> bool:
    return bool(_PLACEHOLDER.search(node.text or ""))


def _follow(node: Node, root: Node) -> Node | None:
    for _ in range(_MAX_HOPS):
        if not (reference := _REFERENCE.fullmatch(node.text or "")):
            return node if node.text and not _is_placeholder(node) else None
        place: Node | None = node if reference[1] else root
        for _dot in reference[1]:
            place = place and place.parent
        for key in reference[2].split("."):
            place = place and place.get(key)
        if place is None:
            return None
        node = place
    return None

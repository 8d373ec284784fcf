"""Read the built-in rules, and merge a user's rules over them.

Parsing and validating the built-in YAML files takes longer than most runs, so the outcome is kept beside them, as
Python keeps bytecode. A wheel comes with that file. In a checkout, the first run after a change writes it.
"""

import os
import zlib
from contextlib import suppress
from functools import cache
from typing import Any

from outlayer.rules.library import expand
from outlayer.rules.schema import Rules
from outlayer.storage import plain
from outlayer.storage.files import replace_file

_FOLDER = os.path.dirname(__file__)
_COMPILED = os.path.join(_FOLDER, "built_in.jsonl")


def load_rules(user_file: str | os.PathLike[str] | None = None) -> Rules:
    if user_file is None:
        return _built_in_rules()
    from outlayer.rules.user_file import merge_user_file

    return merge_user_file(_built_in_tree(), user_file)


@cache
def _built_in_rules() -> Rules:
    schema = _files_in(_FOLDER, ".py")
    sources = b"".join(map(_read, [_rules_file(), *_library_files(), *schema]))
    rules: Rules | None = None
    with suppress(OSError):
        checksum, _, data = _read(_COMPILED).partition(b"\n")
        rules = plain.loads(data) if checksum == _checksum(sources, data) else None
    if rules is None:
        rules = Rules.validated(_built_in_tree())
        data = plain.dumps(rules)
        with suppress(OSError):
            replace_file(_COMPILED, _checksum(sources, data) + b"\n" + data)
    vars(rules)["fingerprint"] = _checksum(sources).decode()  # quicker than what the property works out
    return rules


def _checksum(*parts: bytes) -> bytes:
    return b"%d" % zlib.crc32(b"".join(parts))


def _rules_file() -> str:
    """A wheel carries the file beside this module; an editable install reads the checkout's."""
    packaged = os.path.join(_FOLDER, "rules.yaml")
    return packaged if os.path.exists(packaged) else os.path.join(_FOLDER, "..", "..", "..", "rules.yaml")


def _library_files() -> list[str]:
    return _files_in(os.path.join(_FOLDER, "libraries"), ".yaml")


def _files_in(folder: str, suffix: str) -> list[str]:
    return sorted(os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(suffix))


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


@cache
def _built_in_tree() -> Any:
    import yaml

    tree = yaml.load(_read(_rules_file()), yaml.CSafeLoader) | {"libraries": {}}
    for file in _library_files():
        name = os.path.basename(file).removesuffix(".yaml")
        model = tree["libraries"][name] = yaml.load(_read(file), yaml.CSafeLoader)
        for section in ("frameworks", "losses"):  # a library's own are kept beside its rows
            tree[section] |= {name: entry for key, entry in model.pop(section, {}).items() for name in expand(key)}
    return tree

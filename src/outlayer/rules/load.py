"""Read the built-in rules, and merge a user's rules over them."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from outlayer.rules.schema import Rules


def load_rules(user_file: str | os.PathLike[str] | None = None) -> Rules:
    if user_file is None:
        return _built_in_rules()
    from outlayer.rules.user_file import merge_user_file

    return merge_user_file(_built_in_tree(), user_file)


@cache
def _built_in_rules() -> Rules:
    return Rules.model_validate(_built_in_tree())


@cache
def _built_in_tree() -> Any:
    # A wheel carries the file beside this module; an editable install reads the checkout's.
    packaged = Path(__file__).with_name("rules.yaml")
    path = packaged if packaged.exists() else Path(__file__).parents[3] / "rules.yaml"
    tree = yaml.load(path.read_bytes(), yaml.CSafeLoader) | {"libraries": {}}
    for file in sorted(Path(__file__).with_name("libraries").glob("*.yaml")):
        model = tree["libraries"][file.stem] = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        for section in ("frameworks", "losses"):  # a library's own are kept beside its rows
            tree[section] |= model.pop(section, {})
    return tree

"""Read a user's rules file, and point at the line of whatever is wrong in it."""

import os
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from outlayer.errors import OutlayerError, did_you_mean
from outlayer.rules.entry import Entry, model_of
from outlayer.rules.references import KeyPath, broken_references
from outlayer.rules.schema import GIVE_WAY, Rules, simplify

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 50_000  # counting each alias as the values that it stands for


class _LineError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"{line}: {message}")


def merge_user_file(built_in: Any, path: str | os.PathLike[str]) -> Rules:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise OutlayerError(f"--rules: cannot read {path}: {error.strerror}. Give the path of a YAML file.") from None
    try:
        changes, lines = _parse(data)
        return _validate(_merge_rules(built_in, changes), lines)
    except _LineError as error:
        raise OutlayerError(f"{path}:{error}") from None


def _parse(data: bytes) -> tuple[dict[str, Any], dict[KeyPath, int]]:
    """The file's content, and the line of every key and list item."""
    if len(data) > MAX_BYTES:
        raise _LineError(1, f"the file is over {MAX_BYTES:,} bytes. Keep only the rules that you add or change.")
    try:
        _refuse_deep_nesting(data)
        loader = yaml.CSafeLoader(data)
        root = loader.get_single_node()
        if root is None:
            return {}, {}
        lines = _index_lines(root)
        content = loader.construct_document(root) or {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise _LineError(line, f"this is not valid YAML: {error.problem}. Check indentation and quotes.") from None
    except yaml.YAMLError:
        raise _LineError(1, "this is not UTF-8 text. Save the rules as a UTF-8 YAML file.") from None
    except (ValueError, LookupError, AttributeError) as error:  # PyYAML's own, on a date such as 2025-13-01
        raise _LineError(1, f"YAML cannot convert a value: {error}. Put it in quotes.") from None
    if not isinstance(content, dict):
        raise _LineError(root.start_mark.line + 1, "the rules must be a mapping. Start with a key such as `tasks:`.")
    return content, lines


def _refuse_deep_nesting(data: bytes) -> None:
    """Reads events only, because building the tree recurses in C."""
    depth = 0
    for event in yaml.parse(data, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH and event.start_mark:
            raise _LineError(event.start_mark.line + 1, f"this is nested over {MAX_DEPTH} levels deep. Flatten it.")


def _index_lines(root: yaml.Node) -> dict[KeyPath, int]:
    lines: dict[KeyPath, int] = {}
    pending: list[tuple[KeyPath, int, yaml.Node]] = [((), 1, root)]
    while pending:
        path, line, node = pending.pop()
        if path in lines:
            raise _LineError(lines[path], f"'{path[-1]}' is already given on line {line}. Join the two.")
        if len(lines) + len(pending) > MAX_VALUES or len(path) > MAX_DEPTH:
            raise _LineError(line, f"with its aliases, the file has over {MAX_VALUES:,} values. Write fewer.")
        lines[path] = line
        if isinstance(node, yaml.SequenceNode):
            pending += [((*path, index), item.start_mark.line + 1, item) for index, item in enumerate(node.value)]
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise _LineError(key.start_mark.line + 1, "this key is a list or a mapping. Write a name.")
                pending.append(((*path, key.value), key.start_mark.line + 1, value))
    return lines


def _merge_rules(built_in: Any, changes: dict[str, Any]) -> Any:
    """Merge, but keep what outlayer brings from getting in the way of a user's own tasks and recipes."""
    tasks, recipes = (_entries(changes.get(section)) for section in ("tasks", "recipes"))
    whole = {name: task for name, task in tasks.items() if task.keys() >= {"summary", "predicts", "heads"}}
    taken = {simplify(str(word)) for name, task in whole.items() for word in (name, *_listed(task.get("aliases")))}
    kept = dict(built_in["tasks"])
    for name in GIVE_WAY:
        task = kept.pop(name)
        if name not in taken:
            kept[name] = task | {"aliases": [alias for alias in task["aliases"] if simplify(alias) not in taken]}
    # A recipe's scores rely on what its own code makes.
    recoded = [name for name, recipe in recipes.items() if recipe.keys() & {"targets", "predictions"}]
    unscored: dict[str, Any] = {name: {"scores": []} for name in recoded}
    merged = _merge(_merge(built_in | {"tasks": kept}, {"recipes": unscored}), changes)
    if isinstance(merged["tasks"], dict):  # the wizard numbers them in this order, and answers may be piped
        merged["tasks"] = dict(sorted(merged["tasks"].items(), key=lambda task: task[0] in set(GIVE_WAY) - taken))
    return merged


def _entries(section: Any) -> dict[str, dict[str, Any]]:
    """Those that are mappings. Validation reports the others."""
    entries = section.items() if isinstance(section, dict) else ()
    return {name: entry for name, entry in entries if isinstance(entry, dict)}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _merge(base: Any, changes: Any) -> Any:
    """Mappings merge key by key, and an empty key leaves one as it is; anything else is replaced."""
    if isinstance(base, dict) and isinstance(changes, dict | None):
        return base | {key: _merge(base.get(key), value) for key, value in (changes or {}).items()}
    return changes


def _validate(tree: Any, lines: dict[KeyPath, int]) -> Rules:
    try:
        rules = Rules.validated(tree)
    except ValidationError as error:
        # A misspelt key also leaves one missing, and is the better thing to report.
        path, message = _describe(min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden"))
    else:
        if not (broken := next(broken_references(rules), None)):
            return rules
        path, message = broken
    line = next((lines[path[:length]] for length in range(len(path), 0, -1) if path[:length] in lines), 1)
    raise _LineError(line, f"{'.'.join(map(str, path))}: {message}")


def _describe(fault: Any) -> tuple[KeyPath, str]:
    path = tuple(part for part in fault["loc"] if part != "[key]")
    match fault["type"]:
        case "extra_forbidden":
            keys = _keys_at(path[:-1])
            return path, f"there is no such key.{did_you_mean(str(path[-1]), keys)} The keys are {', '.join(keys)}."
        case "missing":
            return path, "this is missing. Add it."
        case "literal_error":
            expected = fault["ctx"]["expected"]
            hint = did_you_mean(str(fault["input"]), expected.split("'")[1::2])
            return path, f"this must be {expected}.{hint}"
        case "model_type" | "dict_type":
            return path, "this must be a mapping. Write `key: value` lines under it."
        case "tuple_type":
            return path, "this must be a list. Write it in [brackets], or as lines that start with a dash."
        case "too_short":
            return path, "this is empty. Give at least one entry."
    return path, f"{fault['msg'].replace('Input should', 'this must')}."


def _keys_at(path: KeyPath) -> list[str]:
    """The keys that the schema allows at a place. Names and list positions in the path are stepped over."""
    model: type[Entry] = Rules
    parts = iter(path)
    for part in parts:
        annotation: Any = model_of(model).model_fields[str(part)].annotation
        if getattr(annotation, "__origin__", None) in (dict, tuple):
            next(parts)
        inner = (annotation, *get_args(annotation))
        model = next(kind for kind in inner if isinstance(kind, type) and issubclass(kind, Entry))
    return list(model_of(model).model_fields)

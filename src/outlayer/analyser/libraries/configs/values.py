"""A config as a value: nested dicts whose keys are attributes too."""

import re
from collections.abc import Hashable, Iterator

from outlayer.analyser.engine import (
    ABSENT,
    Call,
    Dict,
    Instance,
    List,
    Run,
    Unknown,
    Value,
    as_dict,
    concatenate,
    is_constant,
    limits,
)
from outlayer.analyser.libraries.configs.choosing import choose_file, names_config
from outlayer.analyser.libraries.configs.documents import read_document
from outlayer.analyser.libraries.configs.paths import Contents, Opened
from outlayer.analyser.libraries.configs.project import project_of
from outlayer.analyser.libraries.python.copying import deep_copy
from outlayer.readers.configs.tree import Node
from outlayer.workspace.importing import folder_of

YAML = (".yaml", ".yml")
_DEPTH = 12  # of the nesting that is followed. Code can make a dict that holds itself
_WORDS: dict[str, Value] = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_INTEGER = re.compile(r"-?(?:0|[1-9]\d{0,17})")
_REFERENCE = re.compile(r"\$\{(\.*)([\w.]+)\}")
_CHANGING = ("merge", "update", "load", "from_", "replace", "__")  # how the methods start that set values


class Reference(Unknown):
    """A string with `${...}` in it, until that is resolved."""

    def __init__(self, text: str) -> None:
        self.text = text


class Config(Dict):
    is_config = True

    def __init__(self, run: Run, entries: dict[Hashable, Value] | None = None, open: bool = False) -> None:
        super().__init__(run, entries, open)
        self.imported = False
        self.references: dict[Hashable, str] = {}  # kept, as a merge may change what they refer to

    def item(self, run: Run, index: Value) -> Value:
        if isinstance(index, str) and index not in self.entries and not self.open and not run.conditions:
            run.picks.missing_keys.add(index)
        return super().item(run, index)

    def set_item(self, run: Run, index: Value, value: Value) -> Value:
        if index in self.references:
            self.references = {key: text for key, text in self.references.items() if key != index}
        return super().set_item(run, index, value)

    def update(self, run: Run, other: Value) -> None:
        if not (isinstance(other, Unknown) and other.origin == "option"):  # a run without overrides is a real one
            super().update(run, other)

    def invoke(self, name: str, call: Call) -> Value:
        run = call.run
        match name:
            case "merge_from_file":
                path = choose_file(run, given := call.raw(0, "cfg_filename"), YAML)
                if path or not (run.conditions and names_config(given)):  # a run may go without an optional file
                    self.merge_deeply(run, load_with_bases(run, path))
            case "load_cfg" if isinstance(source := call.arg(0), Opened | Contents):
                return load(run, choose_file(run, source.path, YAML))
            case "merge_from_other_cfg" | "merge_with":
                self.merge_deeply(run, call.arg(0))
            case "merge_from_list" | "merge_from_dict" | "update_from_flattened_dict":
                self._merge_dotted(run, call.arg(0))
            case "clone" | "deepcopy" | "copy_and_resolve_references":
                return deep_copy(call.with_args(self.whole))
            case "to_dict" | "toDict" | "as_dict":
                return self
            case "get_ref":
                return self.item(run, call.raw(0))
            case _ if hasattr(dict, name) or name in self.entries or name.startswith(_CHANGING):
                return super().invoke(name, call)
            case _:
                return Unknown()
        return None

    def merge_deeply(self, run: Run, other: Value, depth: int = 0) -> None:
        table = as_dict(other)
        if table is None or depth > _DEPTH:
            for part in self.sections():
                part.update(run, other if table is None else Unknown())
            return
        for key, value in list(table.entries.items()):
            old, new = as_dict(self.entries.get(key)), as_dict(value)
            if isinstance(old, Config) and new and new.entries.get("_delete_") is not True:
                old.merge_deeply(run, new, depth + 1)
            elif key != "_delete_":
                self.merge(run, key, as_config(run, value))
            if isinstance(table, Config) and key in table.references:
                self.references = self.references | {key: table.references[key]}

    def sections(self, depth: int = 0) -> Iterator[Config]:
        yield self
        for part in list(self.entries.values()) if depth < _DEPTH else ():
            if isinstance(inner := as_dict(part), Config) and inner is not self:
                yield from inner.sections(depth + 1)

    def set_dotted(self, run: Run, key: str, value: Value) -> None:
        path, _, last = key.rpartition(".")
        if section := as_dict(select(self, path) if path else self):
            section.set_item(run, last, value)

    def _merge_dotted(self, run: Run, given: Value) -> None:
        if isinstance(given, List) and given.exact:
            given = Dict(run, dict(zip(given.values[::2], given.values[1::2], strict=False)))
        if not isinstance(given, Dict):
            self.merge_deeply(run, given)
            return
        for key, value in given.entries.items():
            if isinstance(key, str):
                self.set_dotted(run, key, value)


def select(root: Value, path: str) -> Value:
    for key in path.split("."):
        table = as_dict(root)
        root = table.entries.get(key, ABSENT) if table else ABSENT
    return root


def interpolate(root: Value) -> Value:
    """Resolve OmegaConf's `${a.b}`. A second and third pass resolve the references to references."""
    for _ in range(3):
        _interpolate([root])
    return root


def _interpolate(parents: list[Value]) -> None:
    config = parents[-1]
    if not isinstance(config, Config) or len(parents) > _DEPTH:
        return
    for key, value in config.entries.items():
        if key not in config.references:
            _interpolate([*parents, value])
            continue
        parts: list[Value] = []
        for position, piece in enumerate(pieces := _REFERENCE.split(config.references[key])):
            if position % 3 == 0 and piece:
                parts.append(Unknown() if "${" in piece else piece)
            elif position % 3 == 2:
                found = select(parents[-min(len(pieces[position - 1]), len(parents))], piece)
                parts.append(Unknown() if found is ABSENT or found in parents else found)
        config.entries[key] = parts[0] if len(parts) == 1 else concatenate(*parts)


def as_config(run: Run, value: Value, depth: int = 0) -> Value:
    """A copy in which each dict and dataclass is a config."""
    run.steps += 1
    run.credit += 1
    if depth > _DEPTH or run.exhausted:
        return value if is_constant(value) else Unknown()
    if type(value) is List:
        return List(run, [as_config(run, each, depth + 1) for each in value.values], value.exact, value.is_tuple)
    if isinstance(value, Instance) and value.cls.fields and not value.base and not value.cls.is_model:
        value = Dict(run, {name: value.attribute(run, name) for name in value.cls.fields})
    if not (table := as_dict(value)):
        return value
    entries = {key: as_config(run, each, depth + 1) for key, each in table.entries.items() if key != "_delete_"}
    config = Config(run, entries, table.open)
    config.references = getattr(table, "references", {})
    return config


def from_node(run: Run, node: Node) -> Value:
    if node.unknown or len(node.children) > limits.ITEMS:
        return Unknown()
    if isinstance(node.value, list):
        return List(run, [from_node(run, item) for item in node.items])
    if isinstance(node.value, dict):
        run.picks.files.add(node.span.path)
        config = Config(run, {_scalar(child.key): from_node(run, child) for child in node.children})
        config.references = {key: each.text for key, each in config.entries.items() if isinstance(each, Reference)}
        return config
    if node.value is None:
        return None
    if "${" in node.value or node.value == "???":
        return Reference(node.value) if "${" in node.value else Unknown()
    is_quoted = node.span.end_column - node.span.column == len(node.value) + 2
    return node.value if is_quoted else _scalar(node.value)


def _scalar(text: str) -> Hashable:
    if _INTEGER.fullmatch(text):
        return int(text)
    try:
        return float(text) if text[-1:].isdigit() else _WORDS.get(text.lower(), text)
    except ValueError:
        return text


def load(run: Run, path: str | None) -> Value:
    root = read_document(project_of(run), path) if path else None
    return Unknown() if root is None else from_node(run, root)


def load_with_bases(run: Run, path: str | None, depth: int = 0) -> Value:
    """A file, on top of those that it names as its bases."""
    own = load(run, path)
    if not isinstance(own, Config) or path is None:
        return own
    whole = Config(run)
    for name in base_names(own):
        found = project_of(run).locate(f"{folder_of(path)}/{name}") if depth < _DEPTH // 3 else None
        whole.merge_deeply(run, load_with_bases(run, found, depth + 1))
    whole.merge_deeply(run, own)
    return whole


def base_names(config: Dict) -> list[str]:
    given = config.entries.pop("_base_", None) or config.entries.pop("_BASE_", None)
    return [name for name in (given.values if isinstance(given, List) else [given]) if isinstance(name, str)]

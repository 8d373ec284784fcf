"""Hold the library models, and the positions that handlers read, against the installed libraries.

Run in a process of its own, as it imports them all. It prints what disagrees, and how much it compared, as JSON.
"""

import ast
import importlib
import inspect
import json
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import griffe

from outlayer.analyser.libraries import library
from outlayer.rules import load_rules

CATALOG = load_rules().catalog
# Where a canonical name is found. A row must exist in one of these places, and agree wherever it does.
PLACES = {
    "keras": ["keras", "tf_keras"],
    "tensorflow": ["tensorflow", "tensorflow.math", "tensorflow.compat.v1"],
    "tensor": ["torch.Tensor", *sorted(CATALOG.tensor_functions)],
    "torch.nn": ["torch.nn", "torch.nn.parallel"],
}
READ = re.compile(r"""(?:call|made)\.(?:raw|arg|setting)\((\d+)((?:, "\w+")+)""")


# These are slow to import, or do not import beside the latest PyTorch or TensorFlow, so their source is read.
UNIMPORTED = "fastai keras_cv keras_hub kornia lightning monai pytorch_toolbelt skorch tf_slim tflearn torch_geometric"


def load(name):
    package, *parts = name.split(".")
    if package in UNIMPORTED.split():
        return read(name)
    with suppress(ImportError):
        found = importlib.import_module(package)
        for at, part in enumerate(parts, 1):
            found = getattr(found, part, None) or importlib.import_module(".".join([package, *parts[:at]]))
        return found
    return None


def read(name):
    """A definition, found by reading only the modules on the way to it."""
    owner, _, last = name.rpartition(".")
    return member(read(owner), last) if owner else read_module(name)


def member(owner, name, seen=()):
    if owner is None or owner.path in seen or owner.is_function or owner.is_attribute:
        return None
    found, seen = owner.members.get(name), (*seen, owner.path)
    if found is None:
        if owner.is_class:
            others = (read(base.canonical_path) for base in owner.bases)
        else:
            others = (read_module(each.target_path) for key, each in owner.members.items() if key.endswith("/*"))
        inherited = filter(None, (member(other, name, seen) for other in others))
        return read_module(f"{owner.path}.{name}") or next(inherited, None)
    if found.is_alias:
        module, _, last = found.target_path.rpartition(".")
        return member(read_module(module), last, seen) or read_module(found.target_path)
    is_another_name = found.is_attribute and isinstance(found.value, griffe.ExprName)
    return member(owner, found.value.name) if is_another_name else found


@cache
def read_module(name):
    package, *parts = name.split(".")
    if package not in UNIMPORTED.split() or not (spec := find_spec(package)):
        return None
    place = Path(spec.submodule_search_locations[0], *parts)
    for path in filter(Path.is_file, [place / "__init__.py", place.with_name(f"{place.name}.py")]):
        parent = read_module(name.rpartition(".")[0]) if parts else None
        return griffe.visit(name.rpartition(".")[2], path, path.read_text(), parent=parent)
    return None


def as_parameter(written):
    kind = getattr(inspect.Parameter, written.kind.name.upper())
    try:
        return inspect.Parameter(written.name, kind, default=ast.literal_eval(str(written.default)))
    except ValueError, SyntaxError:
        return inspect.Parameter(written.name, kind)


def spellings(name):
    root = max((root for root in PLACES if f"{name}.".startswith(f"{root}.")), key=len, default=None)
    return [place + name.removeprefix(root) for place in PLACES[root]] if root else [name]


def real_objects(name, row):
    """What a row's name or pattern stands for."""
    module, _, pattern = name.rpartition(".")
    if "*" not in name:
        return {spelling: found for spelling in spellings(name) if (found := load(spelling)) is not None}
    names = {each for place in spellings(module) for each in dir(load(place)) if fnmatchcase(each, pattern)}
    own = [each for each in names if (known := CATALOG.find(f"{module}.{each}")) and known.row is row]
    if module == "transformers":  # it has a thousand such classes, and imports each one slowly
        own = [each for each in own if each.startswith(("Auto", "Bert", "GPT2"))] or sorted(own)[:3]
    found = {spelling: real for each in own for spelling, real in real_objects(f"{module}.{each}", row).items()}
    return {spelling: real for spelling, real in found.items() if callable(real)}


def parameters_of(real):
    """None if they cannot be seen."""
    try:
        if isinstance(real, griffe.Object):
            function = member(real, "__init__") if real.is_class else real
            own = map(as_parameter, getattr(function, "parameters", ()))
        else:
            own = inspect.signature(real.__init__ if inspect.isclass(real) else real).parameters.values()
    except TypeError, ValueError:
        return None
    return [each for each in own if each.name not in ("self", "cls")]


def disagreements(name, row, real):
    parameters = parameters_of(real)
    if not parameters or name.startswith("torch.Tensor."):  # written in C, or with the tensor as `self`
        return
    by_name = {each.name: each for each in parameters}
    positional = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    takes_more = any(each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL) for each in parameters)
    for parameter, default in row.signature.defaults.items():
        found = next((by_name[each] for each in row.keywords(parameter) if each in by_name), None)
        position = row.position(parameter)
        if found is None:
            if position is not None and position < len(positional):
                if position or row.role in ("loss", "metric") or parameter in row.options():
                    yield f"{name} has {positional[position]} where its row has {parameter}"
            elif not takes_more and parameter in row.options() and position is not None:
                yield f"{name} has no {parameter}"
        elif position is not None and found.name in positional and positional.index(found.name) != position:
            yield f"{name} has {parameter} at {positional.index(found.name)}, not {position}"
        elif default is not ... and found.default != default:
            yield f"{name} has {parameter}={found.default!r}, not {default!r}"


def check_rows():
    for name, row in (named for model in CATALOG.models for named in model.named_rows):
        if not row.unchecked and "?" not in name:
            found = real_objects(name, row)
            yield [] if found else [f"{name} does not exist"]
            for spelling, real in found.items():
                yield list(disagreements(spelling, row, real))


def check_handlers():
    """A handler that reads `call.arg(1, "size")` must find `size` there."""
    for name, handler in library.functions.items():
        reads = READ.findall(inspect.getsource(handler)) if hasattr(handler, "__name__") else []
        for spelling in spellings(name) if reads and not name.startswith(("tensor.", "builtins.")) else ():
            real = load(spelling)
            positional = [p.name for p in (real and parameters_of(real)) or () if p.kind <= p.POSITIONAL_OR_KEYWORD]
            for keyword in positional:
                at = {int(position) for position, keywords in reads if f'"{keyword}"' in keywords}
                is_right = not at or positional.index(keyword) in at
                yield [] if is_right else [f"{spelling} has {keyword} at {positional.index(keyword)}, not {at}"]


if __name__ == "__main__":
    rows, handlers = list(check_rows()), list(check_handlers())
    faults = [fault for each in (*rows, *handlers) for fault in each]
    print(json.dumps({"faults": faults, "rows": len(rows), "handlers": len(handlers)}))

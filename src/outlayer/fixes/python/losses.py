"""Edits to the loss and the metrics."""

import ast
import re
from collections.abc import Iterator

from outlayer.checks.changes import metric_settings
from outlayer.fixes.documents import NoFixError, require
from outlayer.fixes.python.names import Names
from outlayer.fixes.python.source import Source, Sources, argument, arguments, is_string
from outlayer.records import Edit, Loss, Metric, Pairing

# The keywords that keep their meaning when one loss replaces another.
_SHARED_KEYWORDS = {"from_logits", "reduction", "name", "y_true", "y_pred", "input", "target"}
_READS_LOGS = re.compile(r"callback|history|return|metrics_names", re.IGNORECASE)


def loss_edits(sources: Sources, old: Loss, new: Loss, pairing: Pairing) -> Iterator[Edit]:
    source = sources(old.span.path)
    node, rules = source.value(source.node(old.span)), source.rules
    profile = rules.profile(pairing.framework)
    names = Names(source, node, profile)
    written = _written_name(node, names)
    require(rules.loss_named(written, pairing.framework) == old.name)
    flag = rules.losses[new.name].flag
    if isinstance(node, ast.Call):
        tensors = 0 if written[0].isupper() else 2  # a function takes the output and the labels first
        row, old_flag = rules.catalog.row_called(written, pairing.framework), rules.losses[old.name].flag
        position = row.position(old_flag.name) if row and old_flag else None
        if new.name != old.name:
            shared = tensors if position is None else position + 1
            plain = len(node.args) <= shared and {given.arg for given in node.keywords} <= _SHARED_KEYWORDS
            require(plain or new.name == rules.losses[old.name].twins.get("logits"))
            yield names.rename(node.func, rules.spelt_like(written, new.name))
        if flag and new.from_logits != old.from_logits:
            require(position is not None or len(node.args) <= tensors)
            yield source.set_argument(node, flag.name, position, str(new.from_logits))
    elif flag and new.from_logits:
        loss = _spell_class(sources, names, pairing, profile.losses_module, rules.class_name(new.name))
        yield source.replace(node, f"{loss}({flag.name}=True)")
    elif is_string(node):
        yield source.set_string(node, new.name)
    else:
        yield names.rename(node, rules.spelt_like(written, new.name))
    yield from names.edits


def metric_edits(sources: Sources, old: Metric, new: Metric, pairing: Pairing) -> Iterator[Edit]:
    source = sources(old.span.path)
    rules = source.rules
    profile = rules.profile(pairing.framework)
    nodes = [(node, Names(source, node, profile)) for node in _leaves(source, source.node(old.span))]
    wanted = "accuracy" if old.name == "exact_accuracy" else old.name
    nodes = [(node, names) for node, names in nodes if rules.metric_named(_written_name(node, names)) == wanted]
    require(len(nodes) == 1)
    node, names = nodes[0]
    written = _written_name(node, names)
    settings = metric_settings(old, new, rules)

    if isinstance(node, ast.Call) and old.name != "exact_accuracy":
        if new.name != old.name:
            require(not node.args[1:])
            yield names.rename(node.func, rules.class_name(new.name))
            if not argument(node, "name", 0):
                settings["name"] = source.quoted(old.name)
        yield from (source.set_argument(node, key, None, str(value)) for key, value in settings.items())
    elif new.name == "accuracy":
        require(isinstance(node, ast.Call) and not arguments(node))
        yield source.replace(node, source.quoted("accuracy"))
    elif settings or _is_looked_up(source, written):
        # Callbacks and plots look the metric up by its name.
        settings["name"] = source.quoted(written)
        metric = _spell_class(sources, names, pairing, profile.metrics_module, rules.class_name(new.name))
        yield source.replace(node, f"{metric}({', '.join(f'{key}={value}' for key, value in settings.items())})")
    else:
        yield source.set_string(node, new.name) if is_string(node) else names.rename(node, new.name)
    yield from names.edits


def _leaves(source: Source, node: ast.expr) -> list[ast.expr]:
    node = source.value(node)
    if not isinstance(node, ast.List | ast.Tuple | ast.Dict):
        return [node]
    parts = node.values if isinstance(node, ast.Dict) else node.elts
    return [leaf for part in parts for leaf in _leaves(source, part)]


def _is_looked_up(source: Source, name: str) -> bool:
    """Whether anything may go by the metric's name. A callback may take it from another file, or write it to one."""
    text = "\n".join(page.text for page in source.pages.values())
    return text.count(name) > 1 or _READS_LOGS.search(text) is not None


def _written_name(node: ast.expr, names: Names) -> str:
    if isinstance(node, ast.Constant):
        return str(node.value)
    name = node.func if isinstance(node, ast.Call) else node
    return names.real_name(name) if names.is_module(name) else ""


def _spell_class(sources: Sources, names: Names, pairing: Pairing, module: str | None, name: str) -> str:
    """A class of that module, in the copy of the framework that this file uses, or else the model's file."""
    package = names.package()
    if package is None and pairing.output:
        source = sources(pairing.output.span.path)
        package = Names(source, source.node(pairing.output.span), source.rules.profile(pairing.framework)).package()
    if package is None or module is None:
        raise NoFixError
    return names.spell(".".join([package, *module.split(".")[1:], name]))

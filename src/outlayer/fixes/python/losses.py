"""Edits to the loss and the metrics."""

import ast
import re
from collections.abc import Iterator

from outlayer.fixes.documents import NoFixError
from outlayer.fixes.python.names import Names
from outlayer.fixes.python.source import Source, Sources, argument, arguments, is_string
from outlayer.fixes.spelling import class_name, styled_like
from outlayer.records import Edit, Loss, Metric, Pairing

# What means the same to every loss that a fix puts in place of another.
_SHARED_KEYWORDS = {"from_logits", "reduction", "name", "y_true", "y_pred", "input", "target"}
_READS_LOGS = re.compile(r"callback|history|return|metrics_names", re.IGNORECASE)
_SAME_SIGNATURE = ({"NLLLoss", "CrossEntropyLoss"}, {"BCELoss", "BCEWithLogitsLoss"})


def loss_edits(sources: Sources, old: Loss, new: Loss, pairing: Pairing) -> Iterator[Edit]:
    source = sources(old.span.path)
    node = source.value(source.node(old.span))
    names = Names(source, node)
    written = _written_name(node, names)
    if source.rules.loss_named(written, pairing.framework) != old.name:
        raise NoFixError
    flag = source.rules.losses[new.name].flag
    if isinstance(node, ast.Call):
        is_class = written[0].isupper()
        if new.name != old.name:
            shared = (0 if is_class else 2) + (pairing.framework == "keras")  # in Keras, the flag comes next
            plain = len(node.args) <= shared and {given.arg for given in node.keywords} <= _SHARED_KEYWORDS
            _require(plain or {old.name, new.name} in _SAME_SIGNATURE)
            yield names.rename(node.func, styled_like(written, new.name))
        if flag and new.from_logits != old.from_logits:
            position = None if "focal" in old.name else 0 if is_class else 2
            _require(position is not None or len(node.args) <= (0 if is_class else 2))
            yield source.set_argument(node, flag.name, position, str(new.from_logits))
    elif new.from_logits:
        _require(new.name != "crossentropy")
        loss = names.spell(f"{_keras(sources, names, pairing)}.losses.{class_name(new.name)}")
        yield source.replace(node, f"{loss}(from_logits=True)")
    elif is_string(node):
        yield source.set_string(node, new.name)
    else:
        yield names.rename(node, styled_like(written, new.name))
    yield from names.edits


def metric_edits(sources: Sources, old: Metric, new: Metric, pairing: Pairing) -> Iterator[Edit]:
    source = sources(old.span.path)
    nodes = [(node, Names(source, node)) for node in _leaves(source, source.node(old.span))]
    wanted = "accuracy" if old.name == "exact_accuracy" else old.name
    nodes = [(node, names) for node, names in nodes if source.rules.metric_named(_written_name(node, names)) == wanted]
    _require(len(nodes) == 1)
    node, names = nodes[0]
    written = _written_name(node, names)
    settings = {}
    if new.from_logits != old.from_logits:
        settings["from_logits"] = str(new.from_logits)
    if new.threshold != old.threshold:
        settings["threshold" if new.name in ("binary_accuracy", "f1_score") else "thresholds"] = str(new.threshold)

    if isinstance(node, ast.Call) and old.name != "exact_accuracy":
        if new.name != old.name:
            _require(not node.args[1:])
            yield names.rename(node.func, class_name(new.name))
            if not argument(node, "name", 0):
                settings["name"] = source.quoted(old.name)
        yield from (source.set_argument(node, key, None, value) for key, value in settings.items())
    elif new.name == "accuracy":
        _require(isinstance(node, ast.Call) and not arguments(node))
        yield source.replace(node, source.quoted("accuracy"))
    elif settings or _is_looked_up(source, written):
        # Callbacks and plots look the metric up by its name.
        settings["name"] = source.quoted(written)
        metric = names.spell(f"{_keras(sources, names, pairing)}.metrics.{class_name(new.name)}")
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


def _keras(sources: Sources, names: Names, pairing: Pairing) -> str:
    if root := names.keras():
        return root
    if pairing.output:
        source = sources(pairing.output.span.path)
        if root := Names(source, source.node(pairing.output.span)).keras():
            return root
    raise NoFixError


def _require(condition: bool) -> None:
    if not condition:
        raise NoFixError

"""outlayer's own model config, which `suggest --output-format yaml` prints. Mistakes in it are reported."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NamedTuple

from outlayer.errors import did_you_mean
from outlayer.readers.configs import parts
from outlayer.readers.configs.tree import Node
from outlayer.records import Encoding, Pairing, Problem, Target
from outlayer.rules import Rules
from outlayer.rules.schema import simplify

Fields = dict[str, Node]

_ENCODINGS: dict[str, Encoding] = {"integer": "ids", "one-hot": "one-hot", "multi-hot": "multi-hot", "soft": "soft"}
_RANKS = {"sample": 2, "token": 3, "pixel": 4}
_NOT_TYPOS = {"model", "mode", "metric", "label", "mask", "tasks", "names"}  # near our keys, but words of their own
_NUMBERS = ("min", "max", "threshold")
_LOSS_KEYS = ("name", "fromlogits", "loginput")


def _choices(rules: Rules) -> dict[str, Collection[str]]:
    return {"labels": _ENCODINGS, "per": _RANKS, "framework": rules.frameworks}


class _Settings(NamedTuple):
    units: int | None = None
    classes: int | None = None
    outputs: int | None = None
    quantiles: int | None = None
    min: float | None = None
    max: float | None = None
    threshold: float | None = None
    labels: str | None = None
    per: str | None = None
    framework: str | None = None


_HEAD_KEYS = ("units", "activation")
_SHARED_KEYS = ("name", "task", "loss", "metrics", "from_logits", *(set(_Settings._fields) - set(_HEAD_KEYS)))
_MODEL_KEYS = (*_SHARED_KEYS, "output", "models")


def is_own(root: Node, rules: Rules) -> bool:
    """Whether a document describes a head or a task with our keys, or typos of them, and with no others."""
    if not all(_resembles(node.key, keys) for block, keys in _blocks(root) for node in block.fields.values()):
        return False
    aliases = {simplify(key) for _, keys in rules.config_keys for key in keys} - set(map(simplify, _MODEL_KEYS))
    if (aliases | _NOT_TYPOS) & root.fields.keys():
        return False
    return any(_has_our_head(model) or _has_only_our_settings(model, rules) for model in _models(root))


def _has_our_head(model: Node) -> bool:
    blocks = [head for node in model.children if _resembles(node.key, ["output"]) for head in node.items or [node]]
    return any(_resembles(node.key, _HEAD_KEYS) for block in blocks for node in block.children)


def _has_only_our_settings(model: Node, rules: Rules) -> bool:
    """Without a head, little shows that a file is ours, so only its task may be misspelt."""
    task, loss = model.get("task"), model.get("loss")
    if not (task and task.text and loss and parts.may_name_a_loss(loss)):
        return False
    is_clean = model.fields.keys() <= set(map(simplify, _SHARED_KEYS)) and not _read_settings(model.fields, rules)[1]
    return is_clean and bool(rules.task_named(task.text) or _resembles(task.text, rules.tasks))


def read_own(root: Node, rules: Rules) -> list[Pairing | Problem]:
    results: list[Pairing | Problem] = [*_misspelt_keys(root)]
    for model in [] if results else _models(root):
        output = model.get("output")
        heads = (output.items or [output]) if output else [model]
        for index, head in enumerate(heads):
            fields = root.fields | model.fields | head.fields
            if (loss := fields.get("loss")) and len(loss.items) == len(heads):
                fields["loss"] = loss.items[index]
            settings, problems = _read_settings(fields, rules)
            problems += [*_bad_names(fields, rules), *_bad_forms(head, fields)]
            results += problems or [_pairing(head, fields, settings, rules)]
    return list(dict.fromkeys(results))


def read_target(fields: Fields, rules: Rules) -> Target:
    """What our keys say of the labels, leaving out the values that make no sense."""
    return _target(fields, _read_settings(fields, rules)[0], rules)


def _models(root: Node) -> list[Node]:
    models = root.get("models")
    return models.items if models and models.items else [root]


def _blocks(root: Node) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Each mapping, with the keys that it may have."""
    for model in dict.fromkeys([root, *_models(root)]):
        yield model, _MODEL_KEYS
        if output := model.get("output"):
            for head in output.items or [output]:
                yield head, (*_HEAD_KEYS, *_SHARED_KEYS)


def _resembles(word: str, choices: Collection[str]) -> bool:
    simple = [simplify(choice) for choice in choices]
    return simplify(word) in simple or bool(get_close_matches(simplify(word), simple, n=1, cutoff=0.75))


def _misspelt_keys(root: Node) -> Iterator[Problem]:
    for block, keys in _blocks(root):
        unknown = [(node, keys) for key, node in block.fields.items() if key not in map(simplify, keys)]
        # A loss may have any option, but a misspelt flag would silently change its meaning.
        options = loss.fields if (loss := block.get("loss")) else {}
        flags = ("from_logits", "log_input")
        unknown += [(node, flags) for key, node in options.items() if key not in _LOSS_KEYS and _resembles(key, flags)]
        for node, known in unknown:
            reason = f"there is no key '{node.key}'.{did_you_mean(node.key, known)}"
            yield Problem("unreadable-file", node.key_span or node.span, reason)


def _read_settings(fields: Fields, rules: Rules) -> tuple[_Settings, list[Problem]]:
    """By hand, since pydantic takes longer to load than the rest of a config's lint."""
    given = {key: value for key in _Settings._fields if key in fields and (value := fields[key].plain()) is not None}
    read = {key: _setting(key, value, rules) for key, value in given.items()}
    return _Settings(**read), [_bad_value(fields[key], rules) for key in read if read[key] is None]


def _setting(key: str, value: Any, rules: Rules) -> Any:
    """None if the value makes no sense."""
    if choices := _choices(rules).get(key):
        name = simplify(rules.framework_named(value) or value) if isinstance(value, str) else None
        return next((choice for choice in choices if simplify(choice) == name), None)
    try:
        number = float(_how_many(value) if key in ("classes", "quantiles") else value)
    except TypeError, ValueError, OverflowError:
        return None
    if key in _NUMBERS:
        return number if math.isfinite(number) else None
    return int(number) if number >= 1 and number.is_integer() else None


def _how_many(value: Any) -> Any:
    """A count may be given as the list of what it counts."""
    if isinstance(value, str) and ("," in value or value.startswith(("0.", "."))):
        value = value.split(",")
    return len(value) if isinstance(value, list) else value


def _bad_value(node: Node, rules: Rules) -> Problem:
    key = simplify(node.key)
    if choices := _choices(rules).get(key):
        wanted = f"one of {', '.join(choices)}.{did_you_mean(node.text or '', choices)}"
    else:
        wanted = "a number." if key in _NUMBERS else "a whole number of 1 or more."
    return _problem(node, f"'{node.key}' must be {wanted}")


def _bad_names(fields: Fields, rules: Rules) -> Iterator[Problem]:
    task, activation = fields.get("task"), fields.get("activation")
    if task and task.value and not task.unknown and not rules.task_named(task.text or ""):
        name = task.text or task.plain()
        hint = did_you_mean(str(name), rules.tasks)
        yield _problem(task, f"there is no task '{name}'.{hint} The tasks are {', '.join(rules.tasks)}.")
    if activation and activation.text and "." not in activation.text and not parts.activation_name(activation, rules):
        hint = did_you_mean(activation.text, rules.activations)
        yield _problem(activation, f"there is no activation '{activation.text}'.{hint}")


def _bad_forms(head: Node, fields: Fields) -> Iterator[Problem]:
    if head.text:
        yield _problem(head, "an output must be a mapping, such as {units: 1, activation: sigmoid}.")
    loss, low, high = map(fields.get, ("loss", "min", "max"))
    for flag in fields.get("fromlogits"), loss and loss.get("from_logits", "log_input"):
        if flag and flag.value is not None and not flag.unknown and flag.boolean is None:
            yield _problem(flag, f"'{flag.key}' must be true or false.")
    if low and high and low.number is not None and high.number is not None and low.number >= high.number:
        yield _problem(high, f"'{high.key}' must be above '{low.key}'.")


def _problem(node: Node, reason: str) -> Problem:
    return Problem("unreadable-file", node.span, reason)


def _target(fields: Fields, settings: _Settings, rules: Rules) -> Target:
    task = fields.get("task")
    shown = fields["classes"] if settings.classes else task
    return Target(
        task=rules.task_named(task.text or "") if task else None,
        classes=settings.classes,
        outputs=settings.outputs,
        quantiles=settings.quantiles,
        encoding=_ENCODINGS.get(settings.labels or ""),
        low=settings.min,
        high=settings.max,
        span=shown.span if shown else None,
    )


def _pairing(head: Node, fields: Fields, settings: _Settings, rules: Rules) -> Pairing:
    output, reason = parts.read_output(head, fields.get("units"), fields.get("activation"), rules)
    output = replace(output, rank=_RANKS.get(settings.per or ""))
    if (loss := fields.get("loss")) and not loss.is_null:
        chosen = parts.read_loss(loss, settings.framework, rules, fields.get("fromlogits"))
    else:
        chosen = parts.ChosenLoss(output.span, settings.framework)
    metrics = parts.read_metrics(fields.get("metrics"), rules)
    return parts.pair((output, reason), chosen, _target(fields, settings, rules), metrics)

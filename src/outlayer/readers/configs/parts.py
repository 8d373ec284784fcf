"""Read the parts that every kind of config has: a loss, an activation, a node count and metrics."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from outlayer.readers.configs.tree import Node
from outlayer.records import Framework, Loss, Metric, Output, Pairing, Span, Step, Target
from outlayer.rules import Rules
from outlayer.rules.schema import simplify

Head = tuple[Output, str | None]  # with the reason, if its activation is unknown

_CALL = re.compile(r"([^()]*)(?:\((.*)\))?", re.DOTALL)
_KEYWORD = re.compile(r"\s*(\w+)\s*=\s*(.*)", re.DOTALL)
# A loss with an option such as `use_sigmoid` is from another library, even if it has a framework's name.
_OWN_ACTIVATION = re.compile("sigmoid|softmax|logit|activation")


@dataclass(frozen=True, slots=True)
class Component:
    """Something named, with its options: `mse`, `{name: mse, a: 1}`, `{mse: {a: 1}}` or `losses.MSE(a=1)`."""

    span: Span
    name: str | None = None  # without its module
    module: str = ""
    framework: Framework | None = None  # that the module belongs to
    options: dict[str, Node] = field(default_factory=dict)
    has_unknown_options: bool = False

    @property
    def is_custom(self) -> bool:
        return bool(self.module) and not self.framework

    def sets(self, *options: str) -> bool:
        return any(not self.options[name].is_null for name in options if name in self.options)


def read_component(node: Node, rules: Rules) -> Component:
    keys = rules.config_keys
    # `_target_` and `type` choose the class; a `name` beside them is only a label.
    named = node.get(*sorted(keys.name, key=lambda key: key == "name")) if node.fields else node
    blocks = [node, *filter(None, map(node.get, keys.arguments))]
    if named is None and len(node.fields) == 1 and (only := node.children[0]).text is None and not only.items:
        named, blocks = Node(only.key_span or only.span, only.key), [only]
    options = {key: value for block in blocks for key, value in block.fields.items() if value is not named}
    if named is None or not (call := _CALL.fullmatch(named.text or "(")):
        return Component((named or node).span, options=options)
    unknown = any(block.unknown or block.items for block in blocks)
    for argument in filter(str.strip, (call[2] or "").split(",")):
        if keyword := _KEYWORD.match(argument):
            options[simplify(keyword[1])] = Node(named.span, keyword[2])
        else:
            unknown = True
    module, _, name = call[1].strip().rpartition(".")
    return Component(named.span, name, module, rules.framework_named(module.partition(".")[0]), options, unknown)


@dataclass(frozen=True, slots=True)
class ChosenLoss:
    span: Span
    framework: Framework | None
    loss: Loss | None = None
    reason: str | None = None


def agreed(nodes: list[Node], meaning: Callable[[Node], object]) -> Node | None:
    """The first of the places that state a fact, if no other differs."""
    return nodes[0] if len({meaning(node) for node in nodes}) == 1 else None


def may_name_a_loss(node: Node) -> bool:
    """In logs and results, `loss` holds figures."""
    is_name_with_options = len(node.fields) == 1 and (node.children[0].is_null or bool(node.children[0].fields))
    has_words = any(each.text and each.number is None and each.boolean is None for each in node.walk())
    return node.unknown or is_name_with_options or has_words


def read_loss(node: Node, framework: Framework | None, rules: Rules, flag_beside: Node | None = None) -> ChosenLoss:
    chosen = read_component(node.items[0] if len(node.items) == 1 else node, rules)
    framework = chosen.framework or framework
    unresolved = ChosenLoss(chosen.span, framework)
    if not chosen.name:
        return replace(unresolved, reason="the config does not name one loss here")
    key = _loss_key(chosen, framework, rules)
    if key is None:
        return replace(unresolved, reason=_why_unknown(chosen, framework, rules))
    rule = rules.losses[key]
    flag_name = simplify(rule.flag.name) if rule.flag else ""
    given = {name for name, option in chosen.options.items() if option.boolean is not False and not option.is_null}
    # `from_logits` is beside the point for a loss that always takes logits, or takes anything.
    understood = {flag_name, "fromlogits"} if rule.expects in ("logits", "anything") else {flag_name}
    if any(map(_OWN_ACTIVATION.search, given - understood)):
        return replace(unresolved, reason=f"this '{chosen.name}' has options that the framework's own does not")
    from_logits: bool | None = False
    if rule.flag and (flag := chosen.options.get(flag_name, flag_beside)):
        from_logits = flag.boolean
    elif rule.flag:
        from_logits = None if chosen.has_unknown_options else rule.flag.default
    loss = Loss(key, chosen.span, from_logits, ignores_ids=chosen.sets("ignoreindex", "ignoreclass"))
    return ChosenLoss(chosen.span, framework or rule.framework, loss)


def _loss_key(chosen: Component, framework: Framework | None, rules: Rules) -> str | None:
    dotted = f"{chosen.module}.{chosen.name}"
    if dotted in rules.losses and rules.losses[dotted].framework == chosen.framework:  # such as optax.huber_loss
        return dotted
    return None if chosen.is_custom else rules.loss_named(chosen.name or "", framework)


def _why_unknown(chosen: Component, framework: Framework | None, rules: Rules) -> str:
    name = chosen.name or ""
    if chosen.is_custom:
        return f"the loss '{chosen.module}.{name}' is custom"
    if not framework and any(rules.loss_named(name, each) for each in rules.frameworks):
        return f"the loss '{name}' has several meanings, and the config has no `framework` to choose one"
    known = [key for key, loss in rules.losses.items() if loss.framework == framework or not framework]
    nearest = get_close_matches(name, known, n=1, cutoff=0.9)
    return f"the loss '{name}' is custom" + (f", or a slip for '{nearest[0]}'" if nearest else "")


def read_output(block: Node, units: Node | None, activation: Node | None, rules: Rules) -> Head:
    count = units.count if units else None
    span = (units or block).span
    output = Output(span, from_layer=False, units=count, units_span=span if count else None)
    if activation is None:
        return output, "the config does not give the output's activation"
    chosen = read_component(activation, rules)
    output = replace(output, span=chosen.span)
    name = activation_name(activation, rules)
    if name is None:
        return output, "the output's activation is custom, or is set elsewhere"
    axis = chosen.options.get(axis_option(chosen.options, rules))
    step = Step(name, chosen.span, "batch" if axis and axis.number == 0 else "classes")
    return replace(output, from_layer=True, steps=() if name == "linear" else (step,)), None


def axis_option(options: dict[str, Node], rules: Rules) -> str:
    """The option that gives a softmax its axis, such as `dim`."""
    names = (simplify(profile.axis_argument) for profile in rules.frameworks.values())
    return next((name for name in names if name in options), "axis")


def activation_name(node: Node, rules: Rules) -> str | None:
    chosen = read_component(node, rules)
    if node.is_null:
        return "linear"
    return rules.activation_named(chosen.name) if chosen.name and not chosen.is_custom else None


def read_metrics(node: Node | None, rules: Rules) -> tuple[Metric, ...]:
    entries = (node.items or [node]) if node else []
    return tuple(filter(None, (_read_metric(read_component(entry, rules), rules) for entry in entries)))


def _read_metric(chosen: Component, rules: Rules) -> Metric | None:
    name = rules.metric_named(chosen.name or "")
    is_foreign = chosen.module and not rules.profile(chosen.framework).metrics_module
    if not name or is_foreign or chosen.has_unknown_options:
        return None
    threshold = chosen.options.get("threshold") or chosen.options.get("thresholds")
    flag = chosen.options.get("fromlogits")
    if chosen.sets("topk") or (flag and flag.boolean is None):
        return None
    if threshold and threshold.number is None and not threshold.is_null:
        return None
    name = "exact_accuracy" if chosen.name == "Accuracy" and chosen.module else name
    return Metric(name, chosen.span, threshold.number if threshold else None, bool(flag and flag.boolean))


def pair(head: Head | None, chosen: ChosenLoss, target: Target, metrics: tuple[Metric, ...]) -> Pairing:
    output, reason = head or (None, "no output in the config clearly belongs to this loss")
    return Pairing(chosen.span, chosen.framework, output, chosen.loss, target, metrics, chosen.reason or reason)

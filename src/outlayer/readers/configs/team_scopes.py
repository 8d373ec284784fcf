"""Sort the facts in a team's config by the model that they describe."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from outlayer.readers.configs.parts import activation_name, agreed, read_component
from outlayer.readers.configs.team_heads import FINAL_ACTIVATIONS, find_head
from outlayer.readers.configs.tree import Node
from outlayer.rules import Rules
from outlayer.rules.schema import simplify

_FACTS = ("task", "framework", "classes", "nodes", "activation", "heads", "layers", "loss", "metrics")
# A block whose key has only these words is a section of one model's settings. Any other key may name another network,
# and so starts a scope of its own.
_SECTION_WORDS = frozenset(
    """
    model net network nn arch architecture module classifier classification regressor neural cnn dnn ann my lit pl
    train training trainer fit compile compilation optim optimization optimisation optimizer solver learning learner
    objective loss criterion data dataset datamodule task problem experiment run general common global main base default
    init args arguments kwargs param params parameters hparams hyper hyperparams hyperparameters hp loop loader
    config configs configuration conf cfg settings setup options opts spec definition and keras torch lightning
    """.split()
)
# Keys below these choose files, describe metrics, or act after training.
_IGNORED_WORDS = frozenset(
    "metric metrics callbacks inference infer predict prediction postprocess postprocessing export serving".split()
)
# A block with one of these words is not the network's main output, or not its main loss.
_PART_WORDS = frozenset(
    """
    encoder backbone trunk body stem neck feature features extractor embedding embedder embeddings hidden block blocks
    attention attn gate gating router se squeeze excitation mask projection projector proj pooling pooler fusion mlp
    aux auxiliary side teacher distillation distill kd pretrain pretraining reconstruction consistency regularization
    domain generator actor policy value reward rpn box bbox val valid validation eval evaluation test
    scheduler stopping checkpoint monitor pruning search sweep tuning
    """.split()
)
_ADVERSARIAL_WORDS = frozenset({"discriminator", "disc", "critic", "gan", "adversarial"})
_VARIANT_LISTS = ("experiments", "runs", "variants")  # each entry overrides the settings above it
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


@dataclass(eq=False)
class Scope:
    """What a config says of one model."""

    block: Node
    outer: Scope | None = None
    found: defaultdict[str, list[Node]] = field(default_factory=lambda: defaultdict(list))
    words: set[str] = field(default_factory=set)  # of all its keys

    @property
    def is_adversarial(self) -> bool:
        return bool(self.words & _ADVERSARIAL_WORDS)

    def agreed(self, fact: str, meaning: Callable[[Node], object] = id) -> Node | None:
        """Where the fact is stated, if all such places mean the same. By default there may be only one."""
        return agreed(self.found[fact], meaning)

    def outwards(self) -> Iterator[Scope]:
        yield self
        if self.outer:
            yield from self.outer.outwards()

    def inherit(self, other: Scope) -> None:
        self.words |= other.words
        for fact, nodes in other.found.items():
            self.found[fact] = self.found[fact] or nodes


def find_scopes(root: Node, rules: Rules) -> list[Scope]:
    collector = _Collector(rules)
    collector.collect(root, top := Scope(root))
    scopes = [scope for scope in (top, *collector.inner) if scope.found]
    inherited = _complete_variants(scopes) or _join_head_and_loss(scopes, rules)
    # A scope that only holds shared settings is not a model, unless it has a head of its own.
    return [scope for scope in scopes if scope not in inherited or find_head(scope.found, None, rules)]


class _Collector:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.facts = {simplify(key): fact for fact in _FACTS for key in getattr(rules.config_keys, fact)}
        self.facts |= {simplify(loss.flag.name): "flag" for loss in rules.losses.values() if loss.flag}
        self.inner: list[Scope] = []

    def collect(self, block: Node, scope: Scope) -> None:
        for node in block.children:
            fact, words = self._fact(node, block), _words(node.key)
            scope.words |= words
            if fact:
                scope.found[fact].append(node)
            is_hydra_defaults = words == {"defaults"} and node.items
            if (
                not node.children
                or fact in ("loss", "classes", "layers")
                or words & _IGNORED_WORDS
                or is_hydra_defaults
            ):
                continue
            if node.fields and (fact == "heads" or (words and words <= _SECTION_WORDS)):
                self.collect(node, scope)
                continue
            self.inner.append(inner := Scope(node, scope))
            among_heads = self.facts.get(simplify(block.key).removesuffix("s")) == "heads"
            if (among_heads and self._has_loss(node)) or self._is_named_head(node):
                inner.found["heads"].append(node)
            self.collect(node, inner)

    def _fact(self, node: Node, block: Node) -> str | None:
        sections, _, key = node.key.rpartition(".")  # as in `model.final_activation`
        fact = self.facts.get(simplify(key)) if _words(sections) <= _SECTION_WORDS else None
        if node.items and fact == "heads" and not any(map(self._has_loss, node.items)):
            return "layers" if simplify(key) != "output" else fact
        if node.items and not fact and read_component(block, self.rules).name == "Sequential":
            return "layers"
        is_section = (fact == "loss" and self._has_loss(node)) or (fact == "task" and not node.text)
        return None if is_section else fact

    def _is_named_head(self, block: Node) -> bool:
        """A block such as `decode_head` often has hidden layers, so only a sigmoid or a softmax shows its output."""
        activation = block.get(*self.rules.config_keys.head_activation)
        return simplify(block.key).endswith("head") and _is_final(activation, self.rules)

    def _has_loss(self, block: Node) -> bool:
        return block.get(*self.rules.config_keys.loss) is not None


def _complete_variants(scopes: list[Scope]) -> set[Scope]:
    """Give each entry of `experiments` the settings above it. Returns the scopes that were inherited from."""
    inherited = set()
    for scope in scopes:
        if (entries := scope.outer) and entries.outer and simplify(entries.block.key) in _VARIANT_LISTS:
            scope.inherit(entries.outer)
            inherited.add(entries.outer)
    return inherited


def _join_head_and_loss(scopes: list[Scope], rules: Rules) -> set[Scope]:
    """Give a config's only main loss to its only output, or to each of its `models`. Returns the loss's scope."""
    losses = [scope for scope in scopes if scope.found["loss"] and _is_main(scope)]
    if len(losses) != 1 or _is_listed(loss_scope := losses[0]):
        return set()
    heads = [scope for scope in scopes if find_head(scope.found, None, rules) and _is_main(scope)]
    if loss_scope in heads or (len(heads) > 1 and not all(map(_is_listed, heads))):
        return set()
    heads = [scope for scope in heads if _is_output(scope, rules)]
    for scope in heads:
        for other in (loss_scope, *scope.outwards()):
            scope.inherit(other)
    return {loss_scope} if heads else set()


def _is_main(scope: Scope) -> bool:
    return not any(_words(each.block.key) & (_PART_WORDS | _ADVERSARIAL_WORDS) for each in scope.outwards())


def _is_listed(scope: Scope) -> bool:
    return scope.outer is not None and simplify(scope.outer.block.key) == "models"


def _is_output(scope: Scope, rules: Rules) -> bool:
    """A block under a name of the team's own may be a hidden part, unless it ends as classifiers do."""
    if scope.outer is None or scope.found["classes"]:
        return True
    head = find_head(scope.found, None, rules)
    return head is not None and _is_final(head.activation, rules)


def _is_final(activation: Node | None, rules: Rules) -> bool:
    return activation is not None and activation_name(activation, rules) in FINAL_ACTIVATIONS


def _words(key: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(key)}

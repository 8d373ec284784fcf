"""Teams' own configs. Facts are found by their keys, and are paired only where they clearly belong together."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from outlayer.readers.configs import parts
from outlayer.readers.configs.hugging_face import has_model_arguments, read_hugging_face
from outlayer.readers.configs.own import read_target
from outlayer.readers.configs.team_heads import find_head
from outlayer.readers.configs.team_scopes import Scope, find_scopes
from outlayer.readers.configs.tree import Node
from outlayer.records import Framework, Loss, Output, Pairing, Target
from outlayer.rules import Rules
from outlayer.rules.schema import simplify
from outlayer.workspace import Workspace

_AFTER_TRAINING = re.compile(r"#.*(inference|predict|test.time|eval|not .*training)", re.IGNORECASE)


def read_team_config(root: Node, workspace: Workspace, rules: Rules) -> list[Pairing]:
    if not root.fields:  # a list of records is data
        return []
    reader = _Reader(root, workspace, rules)
    return list(dict.fromkeys(pairing for scope in find_scopes(root, rules) for pairing in reader.pairings(scope)))


class _Reader:
    def __init__(self, root: Node, workspace: Workspace, rules: Rules) -> None:
        self.root = root
        self.rules = rules
        self.workspace = workspace

    def pairings(self, scope: Scope) -> Iterator[Pairing]:
        losses = [self._loss(node, scope) for node in scope.found["loss"] if parts.may_name_a_loss(node)]
        distinct = {(chosen.loss.name, chosen.loss.from_logits) if chosen.loss else None for chosen in losses}
        if len(distinct) > 1 or (losses and scope.is_adversarial):
            reason = "the config has several losses or networks, and does not say which belong together"
            yield from (Pairing(each.span, each.framework, None, None, reason=reason) for each in losses if each.loss)
            return
        target = self._target(scope)
        head = self._head(scope, target.classes, losses[0].loss if losses else None)
        if not losses:
            yield from self._without_loss(scope, head, target)
        elif losses[0].loss or head or target.classes:
            yield self._pairing(scope, head, losses[0], target)

    def _without_loss(self, scope: Scope, head: parts.Head | None, target: Target) -> Iterator[Pairing]:
        if head:
            output = head[0]
            if target.task or (output.from_layer and scope.outer is None) or _is_constant(output):
                yield self._pairing(scope, head, parts.ChosenLoss(output.span, self._framework(scope)), target)
        elif (task := scope.agreed("task")) and task.parent and has_model_arguments(task.parent):
            yield from read_hugging_face(task.parent)

    def _pairing(self, scope: Scope, head: parts.Head | None, chosen: parts.ChosenLoss, target: Target) -> Pairing:
        one_spare = head and target.classes and head[0].units == target.classes + 1
        if one_spare and (chosen.framework != "keras" or scope.words & {"background", "blank"}):
            target = replace(target, classes=None)  # the count may leave out a background class
        metrics = scope.agreed("metrics") if self.rules.profile(chosen.framework).metrics_module else None
        return parts.pair(head, chosen, target, parts.read_metrics(metrics, self.rules))

    def _head(self, scope: Scope, classes: int | None, loss: Loss | None) -> parts.Head | None:
        head = find_head(scope.found, classes, self.rules)
        if head is None:
            return None
        units, activation = head.units, head.activation
        if activation and self._is_for_inference(activation):
            activation = None
        if activation and not units and loss and self.rules.losses[loss.name].family == "binary":
            units = self._single_node(scope, activation)
        if not (place := activation or units):
            return None
        output, reason = parts.read_output(place, units, activation, self.rules)
        return replace(output, steps=output.steps + head.after if activation else ()), reason

    def _is_for_inference(self, activation: Node) -> bool:
        if _is_built_apart(activation):
            return True
        lines = self.workspace.source(activation.span.path).lines[None]
        line = lines[activation.span.line - 1 : activation.span.line]
        return any(map(_AFTER_TRAINING.search, line))

    def _single_node(self, scope: Scope, activation: Node) -> Node | None:
        """Under a binary loss, a class count of 1, or a size of 1 beside the final activation, is the node count."""
        beside = activation.parent.get(*self.rules.config_keys.head_nodes) if activation.parent else None
        size = beside or scope.agreed("classes", lambda node: node.count)
        return size if size and size.count == 1 else None

    def _loss(self, node: Node, scope: Scope) -> parts.ChosenLoss:
        flag = scope.agreed("flag", lambda node: node.boolean)
        if flag is None and scope.words & {"logits", "logit"}:
            flag = Node(node.span, unknown=True)
        framework = self._framework(scope)
        chosen = parts.read_loss(node, framework, self.rules, flag)
        named = parts.read_component(node, self.rules)
        if chosen.loss and not named.module and _is_home_made_bce(named.name or "", chosen.loss.name):
            return parts.ChosenLoss(chosen.span, framework, reason=f"'{named.name}' may or may not take logits")
        if not (chosen.loss or framework) and self._names_only_torch:
            in_torch = parts.read_loss(node, "torch", self.rules, flag)
            return in_torch if in_torch.loss else chosen
        return chosen

    def _framework(self, scope: Scope) -> Framework | None:
        for each in scope.outwards():
            if stated := each.agreed("framework", lambda node: node.text):
                return self.rules.framework_named(stated.text or "")
        return None

    @cached_property
    def _names_only_torch(self) -> bool:
        """Whether the classes that the config builds, such as its optimiser, show that it is for PyTorch."""
        paths = filter(None, (node.get("_target_", "class_path") for node in self.root.walk() if node.fields))
        return {parts.read_component(path, self.rules).framework for path in paths} - {None} == {"torch"}

    def _target(self, scope: Scope) -> Target:
        task = scope.agreed("task", self._task_named)
        classes = scope.agreed("classes", _class_count)
        name = self._task_named(task) if task else None
        count = _class_count(classes) if classes else None
        target = Target()
        if name and task and task.parent and (output := task.parent.get("output")) and output.get("units"):
            target = read_target(task.parent.fields, self.rules)  # our own layout, among other settings
        shown = classes if count else task if name else None
        return replace(target, task=name, classes=count, span=shown.span if shown else None)

    def _task_named(self, node: Node) -> str | None:
        """Loose aliases, such as `tagging` or `rating`, mean other things in other code bases."""
        name = simplify(node.text or "")
        task = self.rules.task_named(name)
        return task if task and (name == simplify(task) or name.endswith(("classification", "regression"))) else None


def _is_built_apart(activation: Node) -> bool:
    """Whether it is an object of its own beside the whole model, which code may apply before the loss or after it."""
    model = activation.parent and activation.parent.get("model", "net", "network")
    return bool(activation.get("_target_", "class_path") and model and model.fields)


def _is_constant(output: Output) -> bool:
    """A softmax over one node is wrong in whatever part of a model it is."""
    return output.units == 1 and any(step.name == "softmax" for step in output.steps)


def _is_home_made_bce(name: str, loss: str) -> bool:
    """Code bases map this name to either of PyTorch's binary losses. Only Keras' own spelling is certain."""
    return simplify(name) == "binarycrossentropy" and (loss == "BCELoss" or "cross_entropy" in name.lower())


def _class_count(node: Node) -> int | None:
    """One class stands for one node, as a rule, so it says nothing of the labels."""
    count = len(node.items) if node.items and all(item.text for item in node.items) else node.count
    return count if count and count > 1 else None

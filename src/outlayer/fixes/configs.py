"""Edits to YAML, JSON and TOML configs."""

import json
import re
from collections.abc import Iterator

from outlayer.checks.changes import LINEAR, Nodes, Part, metric_settings
from outlayer.errors import UnreadableError
from outlayer.fixes.documents import NoFixError, Page, require
from outlayer.readers.configs.own import is_own
from outlayer.readers.configs.parsing import parse, resolve_placeholders
from outlayer.readers.configs.parts import activation_name, axis_option, read_component
from outlayer.readers.configs.tree import Node
from outlayer.records import Edit, Loss, Metric, Span, Step
from outlayer.rules import Rules
from outlayer.rules.schema import simplify
from outlayer.workspace.text import decode

_NAMED = re.compile(r"""(?P<quote>["']?)(?:\w+\.)*(?P<name>\w[\w -]*|~)(?:\((?P<arguments>[^()]*)\))?(?P=quote)""")


class Config:
    def __init__(self, path: str, data: bytes, rules: Rules) -> None:
        self.page = Page(path, None, decode(path, data))
        self._rules = rules
        self._format = path.lower().rpartition(".")[2]
        try:
            roots = map(resolve_placeholders, parse(self.page.text, path))
        except UnreadableError:
            raise NoFixError from None
        self._nodes = {node.span: node for root in roots for node in root.walk() if not node.children}

    def edits(self, old: Part, new: Part) -> Iterator[Edit]:
        node = self._node(new.span)
        if isinstance(old, Nodes) and isinstance(new, Nodes) and node.count == old.units:
            yield self._set_value(node, str(new.units))
        elif isinstance(old, Step) and isinstance(new, Step) and activation_name(node, self._rules) == old.name:
            yield from self._step(node, old, new)
        elif isinstance(old, Loss) and isinstance(new, Loss):
            yield from self._loss(node, old, new)
        elif isinstance(old, Metric) and isinstance(new, Metric):
            setting = next(iter(metric_settings(old, new, self._rules).items()), None)
            yield from self._change(node, new.name if new.name != old.name else None, setting)
        else:
            raise NoFixError

    def _loss(self, node: Node, old: Loss, new: Loss) -> Iterator[Edit]:
        named = self._rules.loss_named(self._named(node)["name"], self._rules.losses[old.name].framework)
        flag = self._rules.losses[new.name].flag
        require(named == old.name)
        require(old.name == new.name or self._options(node).keys() <= {"fromlogits", "reduction"})
        option = (flag.name, new.from_logits) if flag and old.from_logits != new.from_logits else None
        yield from self._change(node, new.name if new.name != old.name else None, option, beside=True)

    def _step(self, node: Node, old: Step, new: Step) -> Iterator[Edit]:
        options = self._options(node)
        if old.axis != new.axis:
            yield from self._change(node, None, (axis_option(options, self._rules), -1))
        if old.name == new.name:
            return
        require(not options or ("softmax" in old.name and "softmax" in new.name))
        if node.is_null:
            is_yaml = self._format not in ("json", "toml")
            yield self.page.edit(*self.page.offsets(node.span), new.name if is_yaml else json.dumps(new.name))
        elif "softmax" in new.name and "softmax" not in old.name and "." in (node.text or ""):
            raise NoFixError  # the class needs an axis, which the config does not show
        elif new.name == LINEAR and re.search(r"\.[a-z_]+$", node.text or ""):
            raise NoFixError  # PyTorch has no such function
        else:
            yield from self._change(node, new.name, None)

    def _change(
        self, node: Node, name: str | None, option: tuple[str, object] | None, *, beside: bool = False
    ) -> Iterator[Edit]:
        """Give something that the config names another name, an option, or both."""
        named, (start, end) = self._named(node), self.page.offsets(node.span)
        if name:
            spelt = self._rules.spelt_like(named["name"], name)
            yield self.page.edit(start + named.start("name"), start + named.end("name"), spelt)
        if option is None:
            return
        key, value = option
        if named["arguments"] is not None:
            arguments, at = named["arguments"], start + named.start("arguments")
            if given := re.search(rf"\b{key}\s*=\s*([\w.]+)", arguments):
                yield self.page.edit(at + given.start(1), at + given.end(1), str(value))
            else:
                comma = ", " if arguments.strip() else ""
                yield self.page.edit(at + len(arguments), at + len(arguments), f"{comma}{key}={value}")
        elif present := self._options(node).get(simplify(key)) or (beside and _nearest(node, key)):
            yield self._set_value(self._node(present.span), json.dumps(value))
        elif block := self._block(node):
            if node.key not in ("name", "_target_") or block.get(*self._rules.config_keys.arguments):
                raise NoFixError  # the options go elsewhere
            yield self._add_entry(node, block, self._entry(key, json.dumps(value)))
        elif is_own(_ancestors(node)[-1], self._rules):  # a team's own program may take only a name here
            yield self.page.edit(start, start, "{" + self._entry("name", ""))
            yield self.page.edit(end, end, f", {self._entry(key, json.dumps(value))}}}")
        else:
            raise NoFixError

    def _node(self, span: Span) -> Node:
        """The value that is written at the span, if no anchor or reference shares it."""
        node = self._nodes.get(span)
        if node is None:
            raise NoFixError
        start, end = self.page.offsets(span)
        anchored = re.search(r"&[\w-]+\s+\S*$", self.page.text[self.page.line_start(start) : end])
        referenced = node.key and any(f"{sign}{node.key}}}" in self.page.text for sign in "{.")
        require(start < end and not anchored and not referenced)
        return node

    def _named(self, node: Node) -> re.Match[str]:
        if named := _NAMED.fullmatch(self.page.at(node.span)):
            return named
        raise NoFixError

    def _block(self, node: Node) -> Node | None:
        """The mapping that this value names: `{name: mse, a: 1}` for `mse`."""
        return node.parent if simplify(node.key) in map(simplify, self._rules.config_keys.name) else None

    def _options(self, node: Node) -> dict[str, Node]:
        return read_component(self._block(node) or node, self._rules).options

    def _set_value(self, node: Node, value: str) -> Edit:
        written = re.fullmatch(r"""(["']?)([\w.+-]+)\1""", self.page.at(node.span))
        if written is None:
            raise NoFixError
        start = self.page.offsets(node.span)[0]
        value = value.title() if written[2].istitle() else value
        return self.page.edit(start + written.start(2), start + written.end(2), value)

    def _add_entry(self, after: Node, block: Node, entry: str) -> Edit:
        end = self.page.offsets(after.span)[1]
        if self.page.at(block.span).startswith("{"):
            return self.page.edit(end, end, f", {entry}")
        indent = " " * ((after.key_span or after.span).column - 1)
        return self.page.edit(self.page.line_end(end), self.page.line_end(end), f"\n{indent}{entry}")

    def _entry(self, key: str, value: str) -> str:
        return {"json": f'"{key}": {value}', "toml": f"{key} = {value}"}.get(self._format, f"{key}: {value}")


def _ancestors(node: Node) -> list[Node]:
    return [node.parent, *_ancestors(node.parent)] if node.parent else []


def _nearest(node: Node, key: str) -> Node | None:
    """A setting that stands beside the loss, above it, or in the output's block."""
    blocks = (block for above in _ancestors(node) for block in (above, above.get("output")) if block)
    return next(filter(None, (block.get(key) for block in blocks)), None)

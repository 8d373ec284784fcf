"""Tell from a file's text, without parsing it, whether it may describe a model."""

import re
from functools import cache

from outlayer.rules import Rules
from outlayer.rules.schema import simplify

MAX_CONFIG_BYTES = 2 * 2**20
_HYDRA_DEFAULTS = re.compile(r"^defaults:\s*(?:#.*\s*)*+[-\[]", re.MULTILINE)
_TEMPLATE = re.compile(r"\{\{|\{%|<%|\$[{a-zA-Z]|%\(|@\w+@|: *\{\w+\}|: *<\w")
_WHOLE_VALUE_REFERENCE = re.compile(r"\$\{[\w.]+\}\r?$", re.MULTILINE)
_TASK = re.compile(r"""(?:task|problemtype)["']?\s*[:=]\s*["']?(\w+)""")


class Signs:
    """The kinds of key that a text has."""

    def __init__(self, text: str, rules: Rules) -> None:
        self.text = text
        self.rules = rules
        self.keys = rules.config_keys
        self.simple = text.lower().replace("_", "").replace("-", "")

    @property
    def worth_parsing(self) -> bool:
        has_facts = self._is_hugging_face_classifier or self._has(self.keys.loss) or self.has_head or self._has_task
        return has_facts or ("defaults:" in self.text and bool(_HYDRA_DEFAULTS.search(self.text)))

    @property
    def surely_a_model_config(self) -> bool:
        """Whether a syntax error in this text is worth a finding. One in a template, with `{{ name }}`, never is."""
        strong = (self._has_task or self._is_hugging_face_classifier) + self.has_head
        weak = sum(map(self._has, (self.keys.loss, self.keys.classes, ("output", "transformers_version", "id2label"))))
        return strong > 0 and strong + weak >= 2 and not _TEMPLATE.search(_WHOLE_VALUE_REFERENCE.sub("", self.text))

    @property
    def has_head(self) -> bool:
        keys = self.keys
        if self._has(keys.activation + keys.nodes):
            return True
        return self._has(keys.heads + keys.layers) and self._has(keys.head_activation + keys.head_nodes)

    @property
    def _is_hugging_face_classifier(self) -> bool:
        return self._has(("architectures", "problem_type")) and "classification" in self.simple

    @property
    def _has_task(self) -> bool:
        named = ("task" in self.simple or "problemtype" in self.simple) and _TASK.search(self.simple)
        return bool(named and self.rules.task_named(named[1]))

    def _has(self, keys: tuple[str, ...]) -> bool:
        matches = (
            match for key in map(simplify, keys) if key in self.simple for match in _as_key(key).finditer(self.simple)
        )
        return any(not self.simple[match.start() - 1 : match.start()].isalnum() for match in matches)


@cache
def _as_key(key: str) -> re.Pattern[str]:
    # A pattern that starts with plain letters is searched for many times faster than one that starts with \b.
    return re.compile(re.escape(key) + r"""["']?[ \t]*[:=\].]""")

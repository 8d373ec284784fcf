"""Tell by a text search which files and functions can lead to a loss, so that the rest cost next to nothing."""

import re
import string
from collections.abc import Collection, Iterator
from functools import cache

from outlayer.analyser.engine.library import Library
from outlayer.analyser.project import Project
from outlayer.rules import Rules

# A call that trains, or takes a gradient. `re.compile` and `torch.compile` do not.
_TRAINING = ("backward", "GradientTape", "training_step", ".gradient")
_COMPILE = re.compile(r"\.compile\b(?<!\bre\.compile)(?<!torch\.compile)")
_FITTING = (".fit", "_on_batch", ".evaluate", ".search", "cross_val")
_FRAMEWORK_WORDS = ("keras", "torch", "tensorflow", "nn.", "F.", "Dense", "loss=")
# Keras keeps its losses in these modules. Any loss elsewhere has one of the stems in its name.
_LOSS_MODULE = re.compile(r"(?:keras|tf|tensorflow|v[12])(?:\.| +import +(?:\([^)]*?|[\w, ]*?))(?:losses|objectives)\b")
_STEMS = [re.compile(rf"{stem}\w*") for stem in ("oss", "entropy", "kl_div", "objectives")]
# Each pattern starts with plain text, which makes the search for it fast.
_FROM_IMPORT = re.compile(r"from +(\.*)([\w.]*) +import +(\([^)]*\)|.*)")
_PLAIN_IMPORT = re.compile(r"import(?<![\w.] import) +([\w., ]+)")
_NEW_IMPORT_ROOT = re.compile(
    r"""sys\.path\.\w+\((?!(?:\d, ?)?['"][./]*['"]\))"""
)  # the folders above are roots anyway
_DOCSTRING = re.compile(r':\n +r?"""(?:[^"]++|"(?!""))*+"""')  # their examples often name a loss
_LOWER_CASE_NAME = re.compile(r"\b[a-z_]\w*")
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_"
_LONGEST_NAME = 40


def without_docstrings(text: str) -> str:
    return _DOCSTRING.sub(":", text)


class Relevance:
    def __init__(self, project: Project, library: Library, rules: Rules) -> None:
        self.project = project
        self.library = library
        self.rules = rules
        self._is_loss = cache(self._names_loss)
        self._imports: dict[str, Collection[str] | None] = {}  # None for a file that is known to lead to a loss

    def mentions_loss(self, text: str) -> bool:
        """Whether it names a loss, or a call that trains with one. No loss can be applied without that."""
        if any(map(text.__contains__, _TRAINING)) or _COMPILE.search(text):
            return True
        endings = (
            text[max(end.start() - _LONGEST_NAME, 0) : end.end()] for stem in _STEMS for end in stem.finditer(text)
        )
        names = {ending[len(ending.rstrip(_NAME_CHARACTERS)) :] for ending in endings}
        has_module = not names.isdisjoint(("losses", "objectives")) and _LOSS_MODULE.search(text) is not None
        return has_module or any(map(self._is_loss, names))

    def may_train(self, text: str) -> bool:
        return any(map(text.__contains__, _FITTING)) or self.mentions_loss(text)

    def is_model_code(self, text: str) -> bool:
        looks_so = any(map(text.__contains__, _FRAMEWORK_WORDS)) and self.mentions_loss(text)
        return looks_so and self.mentions_loss(without_docstrings(text))

    def _names_loss(self, name: str) -> bool:
        return any(self.rules.loss_named(name, framework) for framework in ("keras", "torch"))

    def is_worth_running(self, path: str, text: str) -> bool:
        if path not in self._imports:
            self._imports[path] = self._summary(path, text)
        # What a file imports after it has changed the import path shows only when it runs.
        return self.leads_to_loss(path) or _NEW_IMPORT_ROOT.search(text) is not None

    def leads_to_loss(self, path: str) -> bool:
        """Whether the file applies a loss, or imports, at any remove, one that does."""
        seen, waiting = {path}, [path]
        while waiting:
            importer = waiting.pop()
            if importer not in self._imports:
                self._imports[importer] = self._summary(importer, self.project.imported_text(importer))
            if (imported := self._imports[importer]) is None:
                self._imports[path] = None
                return True
            waiting += set(imported) - seen
            seen.update(imported)
        # None of them leads anywhere, so no later search needs to go through them again.
        self._imports |= dict.fromkeys(seen, ())
        return False

    def _summary(self, path: str, text: str) -> Collection[str] | None:
        return None if self.is_model_code(text) else set(self._imported(path, text))

    def _imported(self, path: str, text: str) -> Iterator[str]:
        plain = (
            ("", part.split()[0], "")
            for line in _PLAIN_IMPORT.findall(text)
            for part in line.split(",")
            if part.strip()
        )
        for dots, module, names in {*_FROM_IMPORT.findall(text), *plain}:
            installed = not dots and module.partition(".")[0] in self.library.packages
            found = None if installed else self.project.find_near(module, path, len(dots))
            if found:
                yield found
            if found and found.endswith("__init__.py"):  # any of the names may be a submodule
                yield from filter(
                    None, (self.project.find_near(name, found, 1) for name in _LOWER_CASE_NAME.findall(names))
                )

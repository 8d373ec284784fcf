"""Tell by a text search which files and functions can lead to a loss, so that the rest cost next to nothing."""

import re
import string
from functools import cache, lru_cache

from outlayer.analyser.engine import Call, Library
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.graph import Search

TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|test_[^/]*\.py$|conftest\.py$)|_test\.py$")
_TEST_RUNNER = re.compile(r"^ *def test_\w+\((?:self|\))|\b(?:pytest|unittest|absltest)\b", re.MULTILINE)
# Keras trains with `compile`. `re.compile` and `torch.compile` do not.
_COMPILE = re.compile(r"\.compile\b(?<!\bre\.compile)(?<!torch\.compile)")
_LOSS_BY_NAME = re.compile(r"getattr\((?:torch\.)?(?:nn|F)\b.*(?i:loss|criterion)")
_FITTING = (".fit(", "fit_generator", "_on_batch", ".evaluate", "cross_val")
_FRAMEWORK_WORDS = ("nn.", "F.", "Dense", "loss=")
# Keras keeps its losses in these modules. Any loss elsewhere has one of the stems in its name.
_LOSS_MODULE = re.compile(r"(?:keras|tf|tensorflow|v[12])(?:\.| +import +(?:\([^)]*?|[\w, ]*?))(?:losses|objectives)\b")
_STEMS = [re.compile(rf"{stem}\w*") for stem in ("oss", "entropy", "kl_div", "objectives")]
_NEW_IMPORT_ROOT = re.compile(
    r"""sys\.path\.\w+\((?!(?:\d, ?)?['"][./]*['"]\))"""
)  # the folders above are roots anyway
# What such a script builds is named in a config, and not in its imports.
_BUILDS_FROM_CONFIG = ("instantiate(", "Runner.from_cfg", "LightningCLI(", "import_module(", "fromfile(")
_RUNNING = ("__main__", ".backward(", "hydra.main")
_STARTING = re.compile(
    r"(?:rain(?:er|ing)?|fit|tune|learn|unner\.run|launch|spawn|ngine|olver|CLI|epoch|Exp)\w*+(?:\.\w++)?\("
)
_IMPORTS_TRAINING = re.compile(r"import .*rain")
_NO_GRADIENTS = frozenset((".eval()", "no_grad", "inference_mode"))
_APPLYING = re.compile(
    r"(?:model|net|self|forward)\w*\(|pred|logit|prob|score|out\b|output|softmax|sigmoid|thresh|round| [<>]=? ?0?\.",
    re.I,
)
_BUILDING = re.compile(
    r"(?:loss|criterion|model|net|trainer)\w*(?:, *\w+)* *= *[\w.]+[(\[]|\.backward\(|add_argument\("
)
_DOCSTRING = re.compile(r':\n +r?"""(?:[^"]++|"(?!""))*+"""')  # their examples often name a loss
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_"
_LONGEST_NAME = 40


def without_docstrings(text: str) -> str:
    return _DOCSTRING.sub(":", text)


def is_unit_test(path: str, text: str) -> bool:
    """Unlike a script that tests a trained model, which often has a name of the same kind."""
    return TEST_FILE.search(path) is not None and _TEST_RUNNER.search(text) is not None


def starts_training(text: str) -> bool:
    """Whether a script may have other files train a model."""
    return _STARTING.search(text) is not None or _IMPORTS_TRAINING.search(text) is not None


class Relevance:
    def __init__(self, workspace: Workspace, library: Library[Call], rules: Rules) -> None:
        self.library = library
        self.rules = rules
        self.may_train = lru_cache(maxsize=4096)(self._may_train)  # the scripts of a project share functions
        self._is_loss = cache(self._names_loss)
        self._search = Search(workspace, ("loss", workspace.token(rules)), self.is_model_code, library.packages)

    def mentions_loss(self, text: str) -> bool:
        """Whether it names a loss, or a call that trains with one. No loss can be applied without that."""
        if any(map(text.__contains__, self.rules.catalog.training_words)):
            return True
        if _COMPILE.search(text) or _LOSS_BY_NAME.search(text):
            return True
        endings = (
            text[max(end.start() - _LONGEST_NAME, 0) : end.end()] for stem in _STEMS for end in stem.finditer(text)
        )
        names = {ending[len(ending.rstrip(_NAME_CHARACTERS)) :] for ending in endings}
        has_module = not names.isdisjoint(("losses", "objectives")) and _LOSS_MODULE.search(text) is not None
        return has_module or any(map(self._is_loss, names))

    def _may_train(self, text: str) -> bool:
        return any(map(text.__contains__, _FITTING)) or self.mentions_loss(text)

    def may_train_or_predict(self, text: str) -> bool:
        """Code that sets weights turns gradients off too, so that is no sign by itself."""
        words = [word for word in self.rules.catalog.prediction_words if word in text]
        is_sign = not _NO_GRADIENTS.issuperset(words) or bool(words and _APPLYING.search(text))
        return is_sign or self.may_train(text)

    def may_need_to_run(self, path: str, text: str, has_output: bool) -> bool:
        """Whether a function that has been idle for long may yet build a model, train one, or use its output."""
        text = without_docstrings(text)
        if _BUILDING.search(text) or (has_output and self.may_predict(text)):
            return True
        return (starts_training(text) or self.may_train_or_predict(text)) and self.leads_to_loss(path)

    def may_predict(self, text: str) -> bool:
        return any(map(text.__contains__, self.rules.catalog.prediction_words))

    def _names_framework(self, text: str) -> bool:
        return any(map(text.__contains__, (*_FRAMEWORK_WORDS, *self.rules.catalog.framework_packages)))

    def is_model_code(self, text: str) -> bool:
        looks_so = self._names_framework(text) and self.mentions_loss(text)
        return looks_so and self.mentions_loss(without_docstrings(text))

    def _names_loss(self, name: str) -> bool:
        return (
            any(self.rules.loss_named(name, framework) for framework in self.rules.frameworks)
            or name in self.rules.catalog.loss_names
        )

    def is_worth_running(self, path: str, text: str) -> bool:
        if is_unit_test(path, text):  # the code that it exercises is checked where it stands
            return self.is_model_code(text)
        if self.may_predict(text) and self._names_framework(text):
            return True
        if any(map(text.__contains__, _BUILDS_FROM_CONFIG)) and any(map(text.__contains__, _RUNNING)):
            return True
        # What a file imports after it has changed the import path shows only when it runs.
        return self.leads_to_loss(path) or _NEW_IMPORT_ROOT.search(text) is not None

    def leads_to_loss(self, path: str) -> bool:
        """Whether the file applies a loss, or imports, at any remove, one that does."""
        return self._search.reaches_goal(path)

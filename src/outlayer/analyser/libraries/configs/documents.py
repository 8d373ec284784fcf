"""Read a config file, and tell what it says about the model and the loss."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from outlayer.analyser.libraries.configs.project import Project
from outlayer.errors import UnreadableError
from outlayer.readers.configs.parsing import parse
from outlayer.readers.configs.tree import Node

_MOST_BYTES = 200_000  # a larger file is data
ABOUT_MODEL = re.compile("model|arch|net|head|loss|criterion|decoder|activation|task|classifier|module|system", re.I)
_ABOUT_REST = re.compile("data|pipeline|transform|optim|sched|backbone|encoder|neck|_dir|pretrain|checkpoint|log", re.I)
_NAME = re.compile(r"[A-Za-z_][\w.]*")
_NO_NAMES = ("true", "false", "none")
_IN_PYTHON = re.compile(
    r"""\b([A-Z]\w*(?:Head|Loss|Classifier|Segmentor|Detector|Recognizer))\b
        | \b(?:model|net|arch|loss|criterion)(?:_name|_type|_fn)?['"]?\]?\ *=\ *['"]?(?!dict)([\w.]+)""",
    re.VERBOSE,
)
_BASE_MODEL = re.compile(r"""['"]([\w./-]*models/[\w./-]+\.py)['"]""")


class Outline(NamedTuple):
    keys: tuple[str, ...]  # at the top
    names: frozenset[str]  # of models and losses. Configs that agree in these are taken to give the same pairings


def read_document(project: Project, path: str) -> Node | None:
    try:
        documents = parse(project.text(path), path) if project.workspace.size(path) <= _MOST_BYTES else []
    except UnreadableError, OSError:
        return None
    return documents[0] if len(documents) == 1 else None


def outline_of(project: Project, path: str) -> Outline:
    def work() -> Outline:
        if path.endswith(".py"):
            return Outline((), frozenset(_names_in_python(project, path)))
        root = read_document(project, path)
        if root is None:
            return Outline((), frozenset())
        return Outline(tuple(child.key for child in root.fields.values()), frozenset(_names(root, False)))

    return project.workspace.memo.ask(("outline", path), work)


def _names(node: Node, is_about_model: bool) -> Iterator[str]:
    if is_about_model and node.text and _NAME.fullmatch(node.text) and node.text.lower() not in _NO_NAMES:
        yield f"{node.key}={re.sub(r'[0-9]', '', node.text)}"  # a number tells only the size
    for child in node.children:
        if not _ABOUT_REST.search(child.key):
            yield from _names(child, is_about_model or bool(ABOUT_MODEL.search(child.key)))


def _names_in_python(project: Project, path: str) -> Iterator[str]:
    text = project.text(path)
    bases = (project.locate(os.path.join(os.path.dirname(path), name)) for name in _BASE_MODEL.findall(text))
    for each in (text, *map(project.text, filter(None, bases))):
        yield from map("".join, _IN_PYTHON.findall(each))

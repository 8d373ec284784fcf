"""Python files and notebooks."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from outlayer.analyser.libraries import NEVER_APPLIED
from outlayer.analyser.workers import analyse
from outlayer.records import Pairing, Problem
from outlayer.rules import Rules

_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|test_[^/]*\.py$|conftest\.py$)|_test\.py$")


def read_sources(
    paths: Sequence[str],
    rules: Rules,
    *,
    unsaved: Mapping[str, bytes] | None = None,
    on_read: Callable[[str, bool], None] | None = None,
    on_skip: Callable[[str, str], None] | None = None,
) -> list[Pairing | Problem]:
    """The pairings that these files wire up.

    `unsaved` stands in for files on disk. `on_read` is told of each file, and whether it may hold an ignore comment.
    `on_skip` is told of each that is neither read nor reported, and why.
    """
    by_path = {}
    for path, found, may_have_comments, skipped in analyse(paths, rules, unsaved or {}):
        by_path[path] = found
        if skipped and on_skip:
            on_skip(path, skipped)
        if on_read:
            on_read(path, may_have_comments)
    return _trust_callers(item for path in sorted(by_path) for item in by_path[path])


def _trust_callers(found: Iterable[Pairing | Problem]) -> list[Pairing | Problem]:
    """Only a file's callers can show that its compile is never trained with, or that its loss is applied."""
    items = list(dict.fromkeys(found))
    pairings = [item for item in items if isinstance(item, Pairing)]
    applied = {pairing.loss.span for pairing in pairings if pairing.loss}
    overruled = {replace(pairing, trained=True) for pairing in pairings if pairing.trained is False}
    overruled |= {pairing for pairing in pairings if pairing.reason == NEVER_APPLIED and pairing.span in applied}
    overruled |= set(filter(_is_toy_from_test, pairings))
    return [item for item in items if item not in overruled]


def _is_toy_from_test(pairing: Pairing) -> bool:
    """A library's tests feed its losses whatever has the right shape. That is no fault of the library's."""
    return bool(
        pairing.output and _TEST_FILE.search(pairing.output.span.path) and not _TEST_FILE.search(pairing.span.path)
    )

"""Python files and notebooks."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from outlayer.analyser.libraries import NEVER_APPLIED
from outlayer.analyser.reading import Analyser
from outlayer.analyser.workers import analyse
from outlayer.records import Pairing, Problem, Reading
from outlayer.rules import Rules
from outlayer.workspace import Workspace

_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|test_[^/]*\.py$|conftest\.py$)|_test\.py$")


def read_sources(
    paths: Sequence[str], rules: Rules, workspace: Workspace, on_read: Callable[[Reading], None]
) -> list[Pairing | Problem]:
    """The pairings that these files wire up. `on_read` is told of each file when it is done."""
    by_path = {}
    for reading in analyse(paths, Analyser(rules, workspace)):
        by_path[reading.path] = reading.found
        on_read(reading)
    return _trust_callers(item for path in sorted(by_path) for item in by_path[path])


def _trust_callers(found: Iterable[Pairing | Problem]) -> list[Pairing | Problem]:
    """Drop what another file refutes, such as that a loss is never applied, or that a model is trained."""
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

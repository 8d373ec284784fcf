"""Python files and notebooks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from outlayer.analyser.libraries import NEVER_APPLIED
from outlayer.analyser.reading import Analyser
from outlayer.analyser.relevance import TEST_FILE
from outlayer.analyser.workers import analyse
from outlayer.records import Pairing, Problem, Reading, Use
from outlayer.rules import Rules
from outlayer.workspace import Workspace


def read_sources(
    paths: Sequence[str], rules: Rules, workspace: Workspace, on_read: Callable[[Reading], None]
) -> list[Pairing | Use | Problem]:
    """The pairings that these files wire up. `on_read` is told of each file when it is done."""
    by_path = {}
    for reading in readings(paths, rules, workspace):
        by_path[reading.path] = reading.found
        on_read(reading)
    return _trust_callers(item for path in sorted(by_path) for item in by_path[path])


def readings(paths: Sequence[str], rules: Rules, workspace: Workspace) -> Iterator[Reading]:
    """Each file's result by itself, in any order. The workspace keeps them."""
    return analyse(paths, Analyser(rules, workspace))


def _trust_callers(found: Iterable[Pairing | Use | Problem]) -> list[Pairing | Use | Problem]:
    """Drop what another file refutes, such as that a loss is never applied, or that a model is trained."""
    items = list(dict.fromkeys(found))
    pairings = [item for item in items if isinstance(item, Pairing)]
    applied = {pairing.loss.span for pairing in pairings if pairing.loss}
    overruled = {replace(pairing, trained=True) for pairing in pairings if pairing.trained is False}
    overruled |= {pairing for pairing in pairings if pairing.reason == NEVER_APPLIED and pairing.span in applied}
    shifted = {pairing.span for pairing in pairings if pairing.shift == 1}  # another branch there serves other models
    overruled |= {pairing for pairing in pairings if pairing.shift in (0, 2) and pairing.span in shifted}
    return [item for item in items if isinstance(item, Problem) or not (item in overruled or _is_toy_from_test(item))]


def _is_toy_from_test(pairing: Pairing | Use) -> bool:
    """A library's tests feed its losses whatever has the right shape. That is no fault of the library's."""
    place = pairing.loss.span if isinstance(pairing, Pairing) and pairing.loss else pairing.span
    is_library = not (TEST_FILE.search(pairing.span.path) or TEST_FILE.search(place.path))
    return bool(pairing.output and TEST_FILE.search(pairing.output.span.path) and is_library)

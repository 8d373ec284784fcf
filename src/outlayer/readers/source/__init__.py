"""Python files and notebooks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from outlayer.readers.source.workers import analyse
from outlayer.records import Pairing, Problem
from outlayer.rules import Rules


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
    """A builder's own file cannot show that its compile is never trained with. The file that calls it can."""
    items = list(dict.fromkeys(found))
    untrained = {replace(item, trained=True) for item in items if isinstance(item, Pairing) and item.trained is False}
    return [item for item in items if item not in untrained] if untrained else items

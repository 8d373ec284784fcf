"""Remember answers together with what they read, so that a change drops only those that it may affect."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple

Key = tuple[Hashable, ...]  # the name of a question and its arguments, such as ("listing", "models")

# An answer that reads this holds for the present run only, and is never stored in the cache.
VOLATILE: Key = ("volatile",)


class Answer(NamedTuple):
    key: Key
    value: Any
    reads: tuple[Key, ...]  # the inputs and the other answers that it asked for itself


class Interrupted(BaseException):
    """The work is no longer wanted. It is not an Exception, so that no reader takes it for a failure."""


class Memo:
    """A cache of answers, which records the dependencies of each. An input, such as a file, depends on nothing.

    Answers are small, as they are sent between processes.
    """

    def __init__(self) -> None:
        self.answers: dict[Key, Answer] = {}
        self.should_stop: Callable[[], bool] = bool  # asked at each read; if so, Interrupted is raised
        self._reads: set[Key] = set()  # of the answer that is being worked out

    def note(self, key: Key) -> None:
        """Record that the answer being worked out has read an input."""
        if self.should_stop():
            raise Interrupted
        self._reads.add(key)

    def ask[T](self, key: Key, work: Callable[[], T]) -> T:
        """The known answer, or else the one that `work` gives. The answer being worked out then depends on it."""
        answer = self.answers.get(key)
        if answer is None:
            answer = self.answers[key] = Answer(key, *self.record(work))
        self._reads.add(answer.key)  # equal to `key`, but shared by all its readers
        value: T = answer.value
        return value

    def observe(self, key: Key, value: object) -> None:
        """Record that an input was read, and had this value."""
        self.adopt([Answer(key, value, ())])
        self._reads.add(key)
        if self.answers[key].value != value:
            self._reads.add(VOLATILE)

    def record[T](self, work: Callable[[], T]) -> tuple[T, tuple[Key, ...]]:
        """What `work` gives, and what it reads."""
        outer, self._reads = self._reads, set()
        try:
            return work(), tuple(self._reads)
        except Exception:  # whoever catches it depends on what led to it
            outer |= self._reads
            raise
        finally:
            self._reads = outer

    def since(self, count: int) -> list[Answer]:
        """The answers that were added after the first `count`."""
        return list(islice(reversed(self.answers.values()), len(self.answers) - count))

    def adopt(self, answers: Iterable[Answer]) -> None:
        """Take in answers that were worked out elsewhere, as in another process."""
        for answer in answers:
            known = self.answers.setdefault(answer.key, answer)
            if not answer.reads and known.value != answer.value:  # an input changed during the run
                self.answers[answer.key] = known._replace(reads=(VOLATILE,))

    def dependencies(self, keys: Iterable[Key]) -> set[Key]:
        """All that these answers have read, directly or indirectly."""
        return reachable(keys, {key: answer.reads for key, answer in self.answers.items()})

    def forget(self, keys: Iterable[Key]) -> None:
        """Drop these answers, and all that have read them or these inputs, directly or indirectly."""
        readers = inverted({key: answer.reads for key, answer in self.answers.items()})
        for key in reachable(keys, readers):
            self.answers.pop(key, None)


def reachable[Node](starts: Iterable[Node], edges: Mapping[Node, Iterable[Node]]) -> set[Node]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        new = set(edges.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def inverted[Node](edges: Mapping[Node, Iterable[Node]]) -> dict[Node, list[Node]]:
    sources = defaultdict(list)
    for source, targets in edges.items():
        for target in targets:
            sources[target].append(source)
    return dict(sources)

"""Keep the workspace's answers between runs, each with what it read, so that a run redoes only what has changed.

A cache file is for one working directory and one set of paths. It has two lines of JSON. The first lists the inputs,
with a fingerprint of each, and holds the outcome of the whole run. The second holds the answers, and is only needed
when that outcome is out of date.
"""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from hashlib import sha256
from typing import Any

from outlayer.records import Problem, Reading
from outlayer.storage import folder, plain
from outlayer.workspace import Workspace
from outlayer.workspace.files import INPUTS
from outlayer.workspace.memo import VOLATILE, Answer, Key, inverted, reachable


class Cache:
    def __init__(self, workspace: Workspace, paths: Iterable[str]) -> None:
        self._workspace = workspace
        self._name = ascii((os.getcwd(), sorted(map(os.path.normpath, paths))))
        first, _, self._answers = (folder.read(self._name) or b"").partition(b"\n")
        stored: tuple[dict[Key, object], str | None, Any] = plain.loads(first) if first else ({}, None, None)
        inputs, self._question, self._outcome = stored
        self._inputs = [Answer(key, workspace.look(key), ()) for key in inputs]
        self._changed = [now.key for now in self._inputs if _fingerprint(now.value) != inputs[now.key]]

    def ask[T](self, question: str | None, work: Callable[[], T]) -> T:
        """The outcome of `work`, or a stored one. `question` identifies the work; with None it always runs."""
        question = question and _fingerprint([question])
        if question and question == self._question and not self._changed:
            outcome: T = self._outcome
            return outcome
        self.restore()
        outcome, reads = self._workspace.memo.record(work)
        with suppress(ValueError, RecursionError):  # JSON refuses a number of thousands of digits
            self._save(question, outcome, reads)
        return outcome

    def restore(self) -> None:
        """Give the workspace the stored answers that still hold."""
        if not self._answers:
            return
        decoder, self._answers = plain.Decoder(self._answers), b""
        keys = [*(each.key for each in self._inputs), *(decoder.decode(key) for key, _, _ in decoder.encoded)]
        self._workspace.memo.adopt(self._inputs)
        self._workspace.memo.adopt(
            Answer(key, decoder.decode(value), tuple(map(keys.__getitem__, reads)))
            for key, (_, value, reads) in zip(keys[len(self._inputs) :], decoder.encoded, strict=True)
        )
        self._workspace.invalidate(self._changed)

    def _save(self, question: str | None, outcome: object, reads: Collection[Key]) -> None:
        """Store only what this run has used."""
        memo = self._workspace.memo
        used = memo.dependencies(reads)
        answers = {key: memo.answers[key] for key in used if key in memo.answers}
        unsure = {key for key in used if key not in answers or _is_passing_failure(answers[key].value)}
        if unsure:
            unsure = reachable([VOLATILE, *unsure], inverted({key: answer.reads for key, answer in answers.items()}))
        lasting = [answers[key] for key in used - unsure]
        inputs = {answer.key: _fingerprint(answer.value) for answer in lasting if answer.key[0] in INPUTS}
        others = [answer for answer in lasting if answer.key not in inputs]
        first = plain.dumps((inputs, None, None))
        if question and not unsure:
            with suppress(TypeError):
                first = plain.dumps((inputs, question, outcome))
        folder.write(self._name, first + b"\n" + _encoded(others, inputs))


def _encoded(answers: list[Answer], inputs: Iterable[Key]) -> bytes:
    """Each answer names what it read by number: the inputs come first, and then the answers."""
    numbers = {key: number for number, key in enumerate([*inputs, *(answer.key for answer in answers)])}
    encoder, rows = plain.Encoder(), []
    for key, value, reads in answers:
        try:
            row = encoder.encode(key), encoder.encode(value)
        except TypeError:  # it is not plain data, but still links its readers to what it has read
            row = encoder.encode(("link", os.urandom(8).hex())), None
        rows.append([*row, [numbers[read] for read in reads]])
    return encoder.dumps(rows)


def _fingerprint(value: Any) -> Any:
    """A hash in place of a collection of strings, such as a listing."""
    if isinstance(value, frozenset | list):
        return sha256(ascii(sorted(value)).encode()).hexdigest()[:32]
    return value


def _is_passing_failure(value: object) -> bool:
    """A crash may come from a lack of memory, and h5py may be installed by the next run."""
    return isinstance(value, Reading) and any(
        isinstance(found, Problem) and (found.rule == "internal-error" or found.case == "no-h5py")
        for found in value.found
    )

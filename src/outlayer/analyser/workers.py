"""Spread the files over the machine's cores."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from glob import glob
from itertools import batched

from outlayer.analyser.reading import Analyser
from outlayer.records import Reading
from outlayer.workspace.memo import Answer

_FILES_PER_WORKER = 24  # for fewer, starting a process costs more than it saves
_SECONDS_ALONE = 0.2  # unless they have proved to be slow
_MOST_WORKERS = 8
_CHUNK = 12  # neighbours import the same files, so they go to the same worker
_CHUNKS_PER_WORKER = 8  # at least, so that none is left with all the slow files
_STACK_FRAMES = 4_000
_YOUNG_OBJECTS = 600_000  # garbage is collected between files, once there are so many new objects

_analyser: Analyser


def analyse(paths: Sequence[str], analyser: Analyser) -> Iterator[Reading]:
    """In any order. The results that the workspace still holds come first."""
    waiting = []
    for path in paths:
        if analyser.key(path) in analyser.workspace.memo.answers:
            yield analyser.read(path)
        else:
            waiting.append(path)
    with room_to_work():
        start = time.process_time()
        for done, path in enumerate(waiting):
            is_slow = time.process_time() - start > _SECONDS_ALONE
            if (workers := _worker_count(len(waiting) - done, 1 if is_slow else _FILES_PER_WORKER)) > 1:
                yield from _in_workers(analyser, waiting[done:], workers)
                return
            yield _read(analyser, path)


def _in_workers(analyser: Analyser, paths: Sequence[str], workers: int) -> Iterator[Reading]:
    from concurrent.futures import ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker, (analyser,))
    try:
        size = min(_CHUNK, len(paths) // (_CHUNKS_PER_WORKER * workers) + 1)
        chunks = {pool.submit(_read_in_worker, chunk): chunk for chunk in batched(paths, size, strict=False)}
        for done in as_completed(chunks):
            analyser.workspace.memo.adopt(done.result())
            yield from map(analyser.read, chunks.pop(done))
    finally:
        pool.shutdown(cancel_futures=True)


def _worker_count(files: int, files_per_worker: int) -> int:
    """Forking is safe only on Linux, and with one thread. `threading` does not know of a framework's own threads."""
    if files < 2 * files_per_worker or sys.platform != "linux":
        return 1
    from multiprocessing import current_process

    if len(glob("/proc/self/task/*")) != 1 or current_process().daemon:
        return 1
    return min(len(os.sched_getaffinity(0)), files // files_per_worker, _MOST_WORKERS)


@contextmanager
def room_to_work() -> Iterator[None]:
    """Allow deep recursion, and pause the garbage collector, which would spend a third of the time on syntax trees."""
    collecting, stack = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(max(stack, _STACK_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(stack)
        if collecting:
            gc.enable()


def _read(analyser: Analyser, path: str) -> Reading:
    reading = analyser.read(path)
    if gc.get_count()[0] > _YOUNG_OBJECTS:
        gc.collect(0)
    return reading


# CPython keeps frames in small blocks of memory, which it maps and unmaps as calls go deeper and return. The analysis
# would cause that all the time. A frame this large gets a block of twice its size, with room for all the calls below.
_read.__code__ = _read.__code__.replace(co_stacksize=2**17)


def _start_worker(analyser: Analyser) -> None:
    global _analyser
    _analyser = analyser
    gc.freeze()  # or the collector would touch, and so copy, every page of the parent's
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops the pool
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _read_in_worker(paths: Sequence[str]) -> list[Answer]:
    """The results, and all else that was learnt on the way, each with what it read."""
    count = len(_analyser.workspace.memo.answers)
    for path in paths:
        _read(_analyser, path)
    return _analyser.workspace.memo.since(count)

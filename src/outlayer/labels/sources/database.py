"""A DuckDB that can read the given files, and do nothing else."""

import glob
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from outlayer.errors import OutlayerError
from outlayer.labels.wording import NOT_UTF8

MEMORY_LIMIT = "600MB"
MOST_THREADS = 8  # each holds its own buffers
PROGRESS_INTERVAL = 0.2  # seconds


class TooManyValuesError(Exception):
    """The distinct values do not fit in memory."""


class QueryError(OutlayerError):
    """The file broke a rule of its format."""

    def __init__(self, detail: str) -> None:
        line = re.search(r"(?:on Line:|in line) (\d+)", detail)
        where = f" near line {line[1]}" if line else ""
        self.is_encoding = "Invalid unicode" in detail or "UTF-8 encoding" in detail
        if self.is_encoding:
            message = NOT_UTF8.format(where=where)
        elif "Maximum line size" in detail:
            message = f"has a row{where} that is too long, or a quotation mark that is not closed."
        elif "Malformed JSON" in detail:
            message = f"is not valid JSON{where}."
        else:
            message = f"cannot be read{where}: {detail.splitlines()[0].partition('Error: ')[2] or detail}"
        super().__init__(message)


class Database:
    def __init__(self, files: list[Path], on_progress: Callable[[float], None] | None) -> None:
        # A link keeps its own folder, whose name may be a partition's value.
        paths = [str(file.parent.resolve() / file.name) for file in files]
        self._patterns = list(map(glob.escape, paths))
        self._on_progress = on_progress
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": "",
                "memory_limit": MEMORY_LIMIT,
            }
        )
        run = self._connection.execute
        run("SET allowed_paths = ?", [[*paths, *self._patterns, *(str(file.resolve()) for file in files)]])
        run("SET threads = least(current_setting('threads'), ?)", [MOST_THREADS])
        run("SET enable_external_access = false; SET enable_progress_bar = true; SET enable_progress_bar_print = false")

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str, parameters: Mapping[str, object]) -> list[tuple[Any, ...]]:
        """Run a query, in which `$path` is the files. Whatever comes from the user goes in `parameters`."""
        used = set(re.findall(r"\$(\w+)", query))
        bound = {name: value for name, value in {"path": self._patterns, **parameters}.items() if name in used}
        try:
            with self._reporting_progress():
                return self._connection.execute(query, bound).fetchall()
        except duckdb.OutOfMemoryException as error:
            raise TooManyValuesError from error
        except duckdb.Error as error:
            raise QueryError(str(error)) from error
        except RuntimeError as error:
            if "interrupted" not in str(error):  # how DuckDB reports Ctrl-C
                raise
            self._connection.interrupt()
            raise KeyboardInterrupt from None

    @contextmanager
    def _reporting_progress(self) -> Iterator[None]:
        done = threading.Event()

        def report() -> None:
            while self._on_progress and not done.wait(PROGRESS_INTERVAL):
                if (percent := self._connection.query_progress()) > 0:
                    self._on_progress(min(percent / 100, 1.0))

        reporter = threading.Thread(target=report, daemon=True)
        reporter.start()
        try:
            yield
        finally:
            done.set()
            reporter.join()

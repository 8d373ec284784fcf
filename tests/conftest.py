import io
import json
import signal
import sys
import textwrap
from dataclasses import dataclass

import pytest

from outlayer.cli import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """No test or fixture touches the user's cache. Results are stored by working directory, so they can share one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OUTLAYER_CACHE_DIR", str(tmp_path_factory.mktemp("outlayer-cache")))
        yield


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file into a fresh working directory."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return path

    return write


@pytest.fixture
def run(write, capsys, monkeypatch):
    """Run the command line in this process, in that directory."""
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def ctrl_c():
    """Let Ctrl-C through, also to children: a test run that a shell starts in the background ignores it."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)

import pytest

from outlayer.records import Loss, Output, Pairing, Span, Step

BAD_CONFIG = """\
framework: torch
output:
  units: 10
  activation: softmax
loss: CrossEntropyLoss
"""


@pytest.fixture(autouse=True)
def no_user_git_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".cache" / "gitconfig"))


@pytest.fixture
def bad(write):
    """Write configs that each have one softmax-twice error, on line 4."""
    return lambda *names: [write(name, BAD_CONFIG) for name in names]


@pytest.fixture
def found(run):
    """The rule and path of each finding of a run."""

    def found(*arguments, **keywords):
        result = run("lint", "--output-format", "json", *arguments, **keywords)
        assert result.code in (0, 1), result.err + result.out
        return [(finding["rule"], finding["path"]) for finding in result.json["findings"]]

    return found


@pytest.fixture
def analysed(monkeypatch):
    """Give the pipeline these results in place of the source analyser's, so that spans are exact."""

    def analysed(*results):
        monkeypatch.setattr("outlayer.analyser.read_sources", lambda *_, **__: list(results))
        monkeypatch.setattr("outlayer.storage.folder.read", lambda name: None)

    return analysed


@pytest.fixture
def pairing():
    def pairing(head, loss, activation="softmax", name="CrossEntropyLoss", units=10, **details):
        steps = (Step(activation, head),) if activation else ()
        return Pairing(loss, "torch", Output(head, steps, units=units), Loss(name, loss), **details)

    return pairing


@pytest.fixture
def at():
    def at(path, line, column=1, end_column=2, cell=None, end_line=None):
        return Span(path, line, column, end_line or line, end_column, cell)

    return at

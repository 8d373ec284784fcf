import pytest

from outlayer.readers.files import read_file
from outlayer.rules import load_rules
from outlayer.workspace import Workspace


@pytest.fixture
def read(write):
    """What the readers make of a file."""

    def read(content, name="model.yaml"):
        write(name, content)
        return list(read_file(name, load_rules(), Workspace()).found)

    return read


@pytest.fixture
def found(run, write):
    """The rules that lint reports for a file."""

    def found(content, name="model.yaml", *options):
        write(name, content)
        return [each["rule"] for each in run("lint", name, "--output-format", "json", *options).json["findings"]]

    return found

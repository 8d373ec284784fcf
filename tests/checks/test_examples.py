"""Each rule's own examples mean what they say."""

import pytest
from analyser.programs import describe

import outlayer
from outlayer.rules import load_rules

IMPORTS = "import keras\nimport numpy as np\nimport sklearn.datasets\nimport torch\nfrom torch import nn\n"
CHECKS = {
    name: check for name, check in load_rules().checks.items() if check.wrong and "outlayer.check" not in check.wrong
}


@pytest.mark.parametrize("name", CHECKS)
def test_the_wrong_example_gives_its_rule(write, name):
    report = outlayer.lint(write("example.py", IMPORTS + CHECKS[name].wrong))
    assert [(found.rule, found.severity) for found in report.findings] == [(name, CHECKS[name].severity)]
    assert "$" not in report.findings[0].message + report.findings[0].help


@pytest.mark.parametrize("name", CHECKS)
def test_the_right_example_is_clean(write, name):
    report = outlayer.lint(write("example.py", IMPORTS + CHECKS[name].right))
    assert not report.findings, describe(report)
    assert all(pairing.status == "checked" for pairing in report.pairings) or name == "unreadable-file"
    assert report.pairings or name == "unreadable-file"

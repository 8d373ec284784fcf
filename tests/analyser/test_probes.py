"""Small programs that must stay quiet, or must be found. Their folder says which."""

import shutil
from pathlib import Path

import pytest

import outlayer

PROBES = Path(__file__).with_name("probes")


def lint(probe, folder):
    shutil.copytree(probe, folder / probe.name) if probe.is_dir() else shutil.copy(probe, folder)
    report = outlayer.lint(probe.name)
    assert report.pairings or report.findings, "nothing was seen"
    assert not {finding.rule for finding in report.findings} & {"internal-error", "unreadable-file"}
    return {finding.severity for finding in report.findings}


@pytest.mark.parametrize("probe", sorted(PROBES.glob("*/*")), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_probe(probe, write, tmp_path):
    severities = lint(probe, tmp_path)
    holds = {
        "quiet": not severities,
        "no-error": "error" not in severities,
        "found": bool(severities),
        "error": "error" in severities,
    }
    assert holds[probe.parent.name], severities

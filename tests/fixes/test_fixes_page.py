"""Each row of the example in docs/fixes.md gets the fix that the page gives."""

import re
from pathlib import Path

import pytest
from manual import code_blocks

import outlayer

PAGE = (Path(__file__).parents[2] / "docs/fixes.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| `(.+)` \| (safe|unsafe|none) \|(?: `(.+)`)? \|$", PAGE, re.MULTILINE)


def test_the_table_shows_each_outcome():
    assert {kind for _, kind, _ in ROWS} == {"safe", "unsafe", "none"}


@pytest.mark.parametrize(("use", "kind", "edit"), ROWS)
def test_the_use_decides_the_fix(write, use, kind, edit):
    (model,) = code_blocks("fixes.md", "python")
    (finding,) = outlayer.lint(write("train.py", f"import keras\nimport numpy as np\n{model}\n{use}\n")).findings
    if kind == "none":
        assert finding.fix is None
    else:
        assert finding.fix.safe == (kind == "safe")
        assert edit in "".join(each.text for each in finding.fix.edits)


def test_the_fix_that_carries_through_is_the_one_shown(write):
    (diff,) = code_blocks("fixes.md", "diff")
    before, after = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != other) for other in "+-")
    train = write("train.py", before)
    outlayer.lint(train, fix=True)
    assert train.read_text() == after

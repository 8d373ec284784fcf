"""The README, and the pages that span several parts of the product."""

import re
import runpy

import pytest
from manual import DOCS, code_blocks

import outlayer

ROOT = DOCS.parent
README = "../README.md"


def test_the_readme_shows_what_suggest_prints(run):
    (block,) = code_blocks(README, "console")
    command, _, shown = block.partition("\n")
    assert run(*command.split()[2:]).out.startswith(shown)


def test_ci_runs_the_test_command_of_the_readme():
    _, test_command = code_blocks(README, "sh")
    assert test_command.strip() in (ROOT / ".ci" / "run").read_text()


def test_the_picture_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "generate_picture.py"))
    drawn, kept = (re.findall(r">([^<>]+)</text>", svg) for svg in (script["draw"](), script["PICTURE"].read_text()))
    assert "softmax-twice" in "".join(drawn)
    assert "".join(drawn).split() == "".join(kept).split()


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([\w./-]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "program", [block for page in ("code", "formulas", "predictions") for block in code_blocks(f"{page}.md", "python")]
)
def test_the_programs_get_the_verdict_in_their_comment(write, program):
    report = outlayer.lint(write("example.py", program))
    assert [f"{found.severity}[{found.rule}]" for found in report.findings] == re.findall(r"# (\w+\[[\w-]+\])", program)
    assert [pairing.status for pairing in report.pairings] == ["checked"]


def test_a_loss_needs_no_code(write):
    rules, _ = code_blocks("architecture.md", "yaml")
    write("my-rules.yaml", rules)
    write("train.py", 'import keras\nkeras.Sequential([keras.layers.Dense(3, "softmax")]).compile(loss="poly_loss")')
    assert outlayer.lint("train.py").findings == ()
    assert [found.rule for found in outlayer.lint("train.py", rules="my-rules.yaml").findings] == ["softmax-twice"]


def test_a_library_needs_no_code(write):
    _, rules = code_blocks("architecture.md", "yaml")
    write("my-rules.yaml", rules)
    write("train.py", "import torch, acme.zoo\ntorch.nn.NLLLoss()(acme.zoo.Tagger(10)(x), y)")
    assert [pairing.status for pairing in outlayer.lint("train.py").pairings] == ["unresolved"]
    assert [found.rule for found in outlayer.lint("train.py", rules="my-rules.yaml").findings] == ["missing-activation"]


def test_a_library_of_your_own(write):
    (rules,), (program,) = code_blocks("libraries.md", "yaml"), code_blocks("libraries.md", "python")
    report = outlayer.lint(write("train.py", program), rules=write("my-rules.yaml", rules))
    assert [f"{found.severity}[{found.rule}]" for found in report.findings] == ["error[softmax-twice]"]


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("{role: layer, parameters: size, units: units}", "'units' is not one of its parameters"),
        ("{role: layer, parameters: 'a b'}", "as in a `def`"),
        ("{role: loss, applies: nothing}", "there is no loss 'nothing'"),
        ("{role: layer, framework: troch}", "there is no framework 'troch'"),
    ],
)
def test_a_wrong_row_is_refused_at_its_line(run, write, row, complaint):
    write("my-rules.yaml", f"libraries:\n  acme:\n    rows:\n      acme.Head: {row}")
    result = run("lint", write("train.py", ""), "--rules", "my-rules.yaml")
    assert (result.code, "my-rules.yaml:4" in result.err, complaint in " ".join(result.err.split())) == (2, True, True)

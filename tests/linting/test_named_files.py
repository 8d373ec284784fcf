"""Files of every name: each that the user names is checked, or is said not to be."""

import json

import pytest

import outlayer

WRONG = "from torch import nn\nmodel = nn.Sequential(nn.Linear(4, 3), nn.Softmax(dim=1))\n"
WRONG += "loss = nn.CrossEntropyLoss()(model(x), y)\n"
SHEBANG = "#!/usr/bin/env python3\n"
PADDING = "# padding\n" * 250_000

SKIPPED = {
    "model.pt": "weights",
    "train.txt": WRONG,
    "Makefile": "all:\n\tpython train.py",
    "LICENSE": "All rights reserved.",
    "launch": "#!/bin/sh\npython",
    "settings": "final_activation: softmax\nloss: CrossEntropyLoss",
    "binary": b"\0\xff",
    "._train.py": "",
    "large.yaml": PADDING,
    "template.yaml": "{% if a %}\nloss: mse\n{% endif %}",
    "pointer.h5": "version https://git-lfs.github.com/spec/v1\n",
    "wide.py": WRONG.encode("utf-16"),
    "r.ipynb": json.dumps({"cells": [], "metadata": {"kernelspec": {"language": "R"}}}),
}


@pytest.mark.parametrize("name", SKIPPED)
def test_a_named_file_is_not_skipped_in_silence(name, write, run):
    write(name, SKIPPED[name])
    named, walked = run("lint", name), run("lint")
    assert (named.code, walked.code, walked.err) == (0, 0, "")
    assert named.err.startswith(f"note: {name} was not checked: ")


def test_a_large_named_config_is_searched_to_its_end(write, found):
    write("large.yaml", PADDING + "final_activation: softmax\nloss: CrossEntropyLoss")
    assert found("large.yaml") == [("unreadable-file", "large.yaml")]


@pytest.mark.parametrize(
    ("name", "start", "is_walked"),
    [
        ("train", SHEBANG, True),
        ("train", "#!/usr/bin/env -S uv run --script\n", True),
        ("train", "#!/opt/python/bin/bash\n", None),
        ("train", "", False),
        ("train.v2", SHEBANG, False),
        ("TRAIN.PY", "", True),
        ("train.pyw", "", True),
    ],
)
def test_python_under_any_name(name, start, is_walked, write, found):
    write(name, start + WRONG)
    assert found(name) == [("softmax-twice", name)] * (is_walked is not None)
    assert found() == [("softmax-twice", name)] * bool(is_walked)


def test_a_script_has_frames_comments_and_fixes(write, run, found):
    script = write("train", f"{SHEBANG}# coding: latin-1\n# é\n{WRONG}".encode("latin-1"))
    script.chmod(0o755)
    assert "6 | loss = nn.CrossEntropyLoss()" in run("lint").out
    assert run("lint", "--fix", "--unsafe-fixes").code == 0
    assert b"Softmax(" not in script.read_bytes().replace(b"LogSoftmax(", b"")
    assert script.stat().st_mode & 0o111
    write("train", SHEBANG + WRONG.rstrip() + "  # outlayer: ignore[softmax-twice]")
    assert found() == []


SURROGATES = {
    "a.py": WRONG + 'import sys\nsys.path.append("\\ud800")\nimport net\nmodel.compile(loss="\\ud800")',
    "a.json": '{"task": "\\ud800", "output": {"units": 1, "activation": "\\ud800"}, "\\udc80": 1}',
    "b.json": '{"name": "\\ud800", "final_activation": "softmax", "loss": "CrossEntropyLoss", "metrics": ["\\ud800"]}',
    "a.yaml": 'task: binary\nfinal_activation: "\\ud800"\nloss: mse',
    "a.toml": 'task = "binary"\nfinal_activation = "\\ud800"',
    "a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": "# \ud800\n" + WRONG, "outputs": ["\udc00"]}]}),
    "raw.py": f"# \ud800\n{WRONG}".encode(errors="surrogatepass"),
    "escaped.py": f"# coding: raw_unicode_escape\n# \\ud800 outlayer: \n{WRONG}",
}


@pytest.mark.parametrize("name", SURROGATES)
def test_a_lone_surrogate_is_no_internal_error(name, write, run):
    write(name, SURROGATES[name])
    for output_format in ("full", "concise", "json", "github", "gitlab", "sarif"):
        assert run("lint", "-v", "--output-format", output_format).code in (0, 1)
    assert run("lint", "--diff", "--unsafe-fixes", "--color", "always").code in (0, 1)
    assert run("lint", "--fix", "--unsafe-fixes").code in (0, 1)


def test_a_lone_surrogate_in_unsaved_text(write):
    report = outlayer.lint("a.py", unsaved={"a.py": "# \ud800\n" + WRONG})
    assert [finding.rule for finding in report.findings] == ["unreadable-file"]

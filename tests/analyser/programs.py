"""Small programs that mark, in trailing comments, what lint must say of them.

    # expect: error softmax-twice              a finding points at this line, by its own span or a related one
    # expect: unresolved: loaded from a file   a pairing on this line is unresolved, and its reason has these words

A program has no other finding, and no pairing that is unresolved for another reason. It must have a pairing or an
unreadable file, so that silence cannot pass. To show that some code gives no pairing, put a right loss beside it.
In a table, `=== title` starts a program, and `--- path` starts another of its files. The first is main.py.
"""

import json
import re
from pathlib import Path

import pytest

import outlayer

KERAS = """\
import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras import Input, Model, Sequential, layers, losses
from keras.layers import Activation, Dense, Dropout
from keras.utils import to_categorical
from sklearn import datasets, model_selection, preprocessing

BCE, CCE, SCCE = "binary_crossentropy", "categorical_crossentropy", "sparse_categorical_crossentropy"

def net(units, activation=None):
    return Sequential([Dense(32, activation="relu"), Dense(units, activation=activation)])

def train(model, loss, y):
    model.compile("adam", loss)
    model.fit(x, y)
"""

TORCH = """\
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

class Logits(nn.Module):
    def __init__(self, classes=10):
        super().__init__()
        self.fc = nn.Linear(64, classes)
    def forward(self, x):
        return self.fc(x)

class Probs(Logits):
    def forward(self, x):
        return F.softmax(self.fc(x), dim=1)
"""

MARK = re.compile(r"# expect: (.*)")


def table(prelude, text):
    """A test of each program in the text. The prelude starts each main.py."""
    parts = re.split(r"^=== (.*)\n", text, flags=re.MULTILINE)[1:]
    programs = [_files(prelude + body) for body in parts[1::2]]

    @pytest.mark.parametrize("files", programs, ids=parts[::2])
    def test(files, write):
        examine(write, files)

    return test


def examine(write, files):
    """Lint the files, and compare with their marks. A notebook is given as a list of cells."""
    for path, content in files.items():
        write(path, (notebook(content) if isinstance(content, list) else content).encode())
    report = outlayer.lint(".")
    story = describe(report)
    left = list(report.findings)
    unresolved = [pairing for pairing in report.pairings if pairing.status == "unresolved"]
    reasons = []
    for place, mark in _marks(files):
        if mark.startswith("unresolved: "):
            reason = mark.removeprefix("unresolved: ")
            assert any(reason in pairing.reason and _covers(pairing.span, place) for pairing in unresolved), story
            reasons.append(reason)
        else:
            matches = [found for found in left if verdict(found) == mark and _points_at(found, place)]
            assert matches, f"no {mark} at {place}: {story}"
            left.remove(matches[0])
    assert not left, f"unexpected findings: {story}"
    for pairing in unresolved:
        assert any(reason in pairing.reason for reason in reasons), f"not checked: {story}"
    assert report.pairings or any(found.rule == "unreadable-file" for found in report.findings), "nothing was seen"
    return report


def verdict(finding):
    return f"{finding.severity} {finding.rule}"


def describe(report):
    findings = [f"{found.span.order} {verdict(found)}: {found.message}" for found in report.findings]
    return "; ".join(findings + [f"{pairing.span.order} {pairing.reason or 'checked'}" for pairing in report.pairings])


def notebook(cells):
    """A cell is code, or a pair of its type and its text."""
    typed = [cell if isinstance(cell, tuple) else ("code", cell) for cell in cells]
    stored = [{"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True)} for kind, text in typed]
    return json.dumps({"cells": stored, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def _files(text):
    parts = ["main.py", *re.split(r"^--- (.*)\n", text, flags=re.MULTILINE)]
    return {str(Path(path)): body for path, body in zip(parts[::2], parts[1::2], strict=True)}


def _marks(files):
    for path, content in files.items():
        for cell, text in enumerate(content, 1) if isinstance(content, list) else [(None, content)]:
            for number, line in enumerate(text.split("\n") if isinstance(text, str) else [], 1):
                for marks in MARK.findall(line):
                    yield from (((path, cell, number), mark) for mark in marks.strip().split(", "))


def _covers(span, place):
    path, cell, line = place
    return (span.path, span.cell) == (path, cell) and span.line <= line <= span.end_line


def _points_at(finding, place):
    return any(_covers(span, place) for span in [finding.span, *(related.span for related in finding.related)])

"""The analyser knows all the syntax of the Python that runs it."""

import ast
import sys

import pytest
from analyser.programs import TORCH, examine

from outlayer.analyser.engine.expressions import EXPRESSIONS
from outlayer.analyser.engine.statements import STATEMENTS


def test_every_kind_of_node_has_its_evaluation():
    assert set(ast.expr.__subclasses__()) == set(EXPRESSIONS)
    assert set(ast.stmt.__subclasses__()) == set(STATEMENTS)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="the syntax is new in 3.15")
def test_unpacking_comprehensions_and_lazy_imports(write):
    program = """
lazy import json
parts = {**part for part in [{"head": nn.Linear(4, 3)}, {"end": nn.Softmax(dim=1)}]}
model = nn.Sequential(*[*block for block in [[parts["head"]], [parts["end"]]]])
F.cross_entropy(model(x), y)  # expect: error softmax-twice
"""
    examine(write, {"main.py": TORCH + program})


def test_a_loss_in_a_template_string(write):
    program = 'text = t"{F.cross_entropy(Probs()(x), y)}"  # expect: error softmax-twice'
    examine(write, {"main.py": TORCH + program})

"""On JAX code and Hugging Face's own losses, a fix works or is declined."""

import pytest
from frameworks import Program, run_programs

import outlayer

PROGRAM = """\
import flax.linen as nn
import jax
import optax

class Net(nn.Module):
    @nn.compact
    def __call__(self, x):
        z = nn.Dense(3)(x.reshape(x.shape[0], -1))
        return {}

key = jax.random.key(0)
x, ids = jax.random.normal(key, (6, 4)), jax.random.randint(key, (6,), 0, 3)
rows = jax.nn.one_hot(ids, 3)
variables = Net().init(key, x)
output = Net().apply(variables, x)
loss = optax.{}.mean()
"""
BY_IDS, BY_ROWS = "softmax_cross_entropy_with_integer_labels(output, ids)", "softmax_cross_entropy(output, rows)"
KL = "kl_divergence(output, rows)"
# The wrong head and loss, and the right ones.
FIXES = {
    "softmax twice": (("nn.softmax(z)", BY_IDS), ("z", BY_IDS)),
    "no logarithm": (("jax.nn.softmax(z)", KL), ("jax.nn.log_softmax(z)", KL)),
    "a function of another module": (("jax.numpy.tanh(z)", KL), ("jax.nn.log_softmax(z, axis=-1)", KL)),
    "the batch axis": (("nn.log_softmax(z, axis=0)", KL), ("nn.log_softmax(z, axis=-1)", KL)),
    "ids for rows": (("z", "softmax_cross_entropy(output, ids)"), ("z", BY_IDS)),
    "rows for ids": (("z", "softmax_cross_entropy_with_integer_labels(output, rows)"), ("z", BY_ROWS)),
}
DECLINED = {
    "a loss with no twin": PROGRAM.format("z", "losses.poly_loss_cross_entropy(output, ids)"),
    "a problem type": """\
from transformers import AutoModelForSequenceClassification as Auto, Trainer
Trainer(Auto.from_pretrained("b", num_labels=1, problem_type="single_label_classification")).train()
""",
}


def lint(text):
    return outlayer.lint("a.py", unsaved={"a.py": text}, fix=True, unsafe_fixes=True)


@pytest.mark.parametrize(("wrong", "right"), FIXES.values(), ids=FIXES)
def test_fixed(wrong, right, write):
    assert lint(PROGRAM.format(*wrong)).rewrites[0].after.decode() == PROGRAM.format(*right)


@pytest.mark.parametrize("text", DECLINED.values(), ids=DECLINED)
def test_declined(text, write):
    report = lint(text)
    assert report.findings
    assert not report.rewrites


@pytest.mark.slow
def test_each_result_trains_with_cross_entropy():
    wanted = "float(loss)", "float(-(rows * nn.log_softmax(nn.Dense(3).apply({'params': head}, x))).sum(1).mean())"
    head = "head = variables['params']['Dense_0']\n"
    programs = {name: Program(PROGRAM.format(*right) + head, wanted=wanted) for name, (_, right) in FIXES.items()}
    for loss, cross_entropy in run_programs("keras-jax", programs).values():
        assert loss == pytest.approx(cross_entropy, abs=1e-5)

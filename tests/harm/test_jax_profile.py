"""The `jax` profile and optax's losses, held against the real library."""

import pytest
from frameworks import Program, run_programs

from outlayer.rules import load_rules

RULES = load_rules()
LAB = """
import jax, jax.numpy as jnp, numpy as np, optax
z, ids = jnp.array([[3.0, 0, -3], [0, 3, -3]]), jnp.array([0, 1])
rows = jax.nn.one_hot(ids, 3)
by_ids, by_rows = optax.softmax_cross_entropy_with_integer_labels, optax.softmax_cross_entropy
log_p = jax.nn.log_softmax(z)

def crashes(loss, *arguments):
    try:
        loss(*arguments)
    except Exception:
        return True
    return False
"""
CLAIMS = (
    # The classes are last, and a softmax takes that axis unless it is told otherwise.
    "np.allclose(jax.nn.softmax(jnp.ones((2, 4, 3))).sum(-1), 1)",
    "by_ids(jnp.ones((2, 4, 3)), jnp.zeros((2, 4), int)).shape == (2, 4)",
    # Each applies its own activation.
    "np.allclose(by_ids(z, ids), -(rows * log_p).sum(-1), atol=1e-5)",
    "np.allclose(by_rows(z, rows), by_ids(z, ids), atol=1e-5)",
    "np.allclose(optax.sigmoid_binary_cross_entropy(z, jnp.ones_like(z)), -jax.nn.log_sigmoid(z))",
    "np.allclose(optax.sigmoid_focal_loss(z, rows, gamma=0), optax.sigmoid_binary_cross_entropy(z, rows), atol=1e-5)",
    "np.allclose(optax.kl_divergence(log_p, jnp.exp(log_p)), 0, atol=1e-5)",
    "by_ids(jax.nn.softmax(100 * z), ids).min() > 0.5",
    # Nothing is clipped.
    "by_ids(-1000 * z, ids).min() > 1000 and optax.sigmoid_binary_cross_entropy(jnp.array(-1e3), 1.0) > 999",
    # An id with no node raises nothing, and none is ignored.
    "np.isnan(by_ids(z, jnp.array([3, -100]))).all()",
    "np.allclose(by_ids(z, jnp.array([-1, -1])), by_ids(z, jnp.array([2, 2])))",
    # The forms of labels.
    "crashes(by_ids, z, rows) and crashes(by_ids, z, ids[:, None]) and crashes(by_rows, z, ids)",
    "optax.sigmoid_binary_cross_entropy(z[:, :1], ids).shape == (2, 2)",
    "optax.sigmoid_focal_loss(z[:, :1], ids).shape == (2, 2)",
    "optax.huber_loss(z[:, :1], ids).shape == (2, 2)",
    "crashes(optax.squared_error, z[:, :1], ids)",
)


@pytest.mark.slow
def test_jax():
    profile = RULES.profile("jax")
    assert (profile.clips, profile.class_axis, profile.ignored_id, profile.squeezes) == (False, -1, None, False)
    lab = Program(LAB, wanted=tuple(f"bool({claim})" for claim in CLAIMS))
    truths = run_programs("keras-jax", {"lab": lab})["lab"]
    assert [claim for claim, holds in zip(CLAIMS, truths, strict=True) if not holds] == []


def test_flax_is_a_name_for_jax():
    assert RULES.framework_named("flax") == "jax"

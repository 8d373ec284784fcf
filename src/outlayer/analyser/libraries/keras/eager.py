"""Tell when a loss cannot get at the logits behind a sigmoid or a softmax.

Keras's own activations mark their result with the logits. TensorFlow's functions do not, so Keras finds those only in
a graph, where it can look at the operation that made a tensor.
"""

import ast
import re

from outlayer.analyser.engine import Call, canonical, leaves
from outlayer.analyser.libraries.core.tensors import Tensor

_OWN_FUNCTION = re.compile(r"(tf|tensorflow)\.((nn|math)\.)?(softmax|sigmoid)")
# With none of these in sight, code that uses a gradient tape runs eagerly.
_MAKES_GRAPH = re.compile(
    r"\b(tf|tensorflow)\.function\b|@function|import .*\bfunction\b|disable_(eager|v2)|Graph\(|\.(fit|compile)\("
)


def variant_for(call: Call, variant: str | None) -> str | None:
    """The variant of Keras under which this call of a loss runs."""
    given = (*call.args, *call.keywords.values())
    outputs = [leaf for value in given for _, leaf in leaves(value, call.run.conditions) if isinstance(leaf, Tensor)]
    activated = [output for output in outputs if output.steps]
    return "tf.eager" if activated and all(map(_is_unmarked, activated)) and _is_eager(call) else variant


def _is_unmarked(output: Tensor) -> bool:
    _, node = output.steps[-1].place
    return _OWN_FUNCTION.fullmatch(ast.unparse(node.func if isinstance(node, ast.Call) else node)) is not None


def _is_eager(call: Call) -> bool:
    """Whether the script itself makes each call on the way here, and none of those files builds a graph."""
    sites = [call.site, *(frame.call.site for frame in call.run.frames)]
    names = set(map(canonical, call.run.externals.values()))
    if "tensorflow.GradientTape" not in names or "tensorflow.function" in names:
        return False
    return all(isinstance(node, ast.Call) and not _MAKES_GRAPH.search(code.text) for code, node in sites)

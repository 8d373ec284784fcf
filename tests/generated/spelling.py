"""The choices that every generated program is made of, and its way from an output to a score."""

import random
from dataclasses import dataclass, field

NODES = {"binary": 1, "two classes": 2, "classes": 3, "labels": 3, "values": 1}
ACTIVATIONS = {"binary": "sigmoid", "two classes": "softmax", "classes": "softmax", "labels": "sigmoid", "values": None}
SLIPS = 0.15  # how often a choice ignores what would suit

# For each library, the ways to write a step. `@` stands for the tensor.
STEPS = {
    "torch": {
        "sigmoid": ["torch.sigmoid(@)", "@.sigmoid()", "F.sigmoid(@)", "nn.Sigmoid()(@)"],
        "softmax": ["F.softmax(@, dim=1)", "@.softmax(-1)", "torch.softmax(@, 1)", "nn.Softmax(dim=1)(@)"],
        "log_softmax": ["F.log_softmax(@, dim=1)", "@.log_softmax(-1)", "torch.log_softmax(@, 1)"],
        "batch softmax": ["F.softmax(@, dim=0)", "@.softmax(0)"],
        "relu": ["F.relu(@)", "@.relu()"],
        "tanh": ["torch.tanh(@)"],
        "exp": ["@.exp()", "torch.exp(@)"],
        "argmax": [
            "@.argmax(1)",
            "@.argmax(dim=-1)",
            "torch.argmax(@, dim=1)",
            "torch.max(@, 1)[1]",
            "@.max(dim=1).indices",
            "@.topk(1)[1][:, 0]",
        ],
        "batch argmax": ["@.argmax(0)", "torch.argmax(@, dim=0)", "@.argmax()", "torch.max(@, 0)[1]"],
        "half": [
            "(@ > 0.5)",
            "(@ >= 0.5).long()",
            "@.gt(0.5).int()",
            "@.round()",
            "torch.where(@ > 0.5, 1, 0)",
            "(0.5 < @).float()",
        ],
        "zero": ["(@ > 0)", "(@ > 0.0).long()", "@.gt(0).int()"],
        "array": ["@.detach().numpy()", "@.detach().cpu().numpy()", "@.data.numpy()", "np.array(@.tolist())"],
        "join": ["torch.cat(@)", "torch.cat(@, dim=0)"],
    },
    "jax": {
        "sigmoid": ["jax.nn.sigmoid(@)", "nn.sigmoid(@)"],
        "softmax": ["jax.nn.softmax(@)", "nn.softmax(@, axis=-1)", "jax.nn.softmax(@, axis=1)"],
        "log_softmax": ["jax.nn.log_softmax(@)", "nn.log_softmax(@, axis=-1)"],
        "batch softmax": ["jax.nn.softmax(@, axis=0)"],
        "relu": ["nn.relu(@)"],
        "tanh": ["jnp.tanh(@)"],
        "exp": ["jnp.exp(@)"],
        "argmax": ["@.argmax(-1)", "jnp.argmax(@, axis=1)", "jnp.argmax(@, -1)"],
        "batch argmax": ["jnp.argmax(@, axis=0)", "jnp.argmax(@)"],
        "half": ["(@ > 0.5)", "jnp.round(@)", "jnp.where(@ > 0.5, 1, 0)", "(@ >= 0.5).astype(jnp.int32)"],
        "zero": ["(@ > 0)", "(@ > 0).astype(int)"],
        "array": ["np.asarray(@)", "np.array(@)", "jax.device_get(@)"],
        "join": ["jnp.concatenate(@)"],
    },
    "numpy": {
        "sigmoid": ["special.expit(@)", "(1 / (1 + np.exp(-@)))"],
        "softmax": ["special.softmax(@, axis=1)", "special.softmax(@, -1)"],
        "batch softmax": ["special.softmax(@, axis=0)"],
        "exp": ["np.exp(@)"],
        "argmax": ["@.argmax(1)", "np.argmax(@, axis=1)", "np.argmax(@, -1)", "np.array([row.argmax() for row in @])"],
        "batch argmax": ["np.argmax(@, axis=0)", "np.argmax(@)"],
        "half": ["(@ > 0.5)", "(@ > 0.5).astype(int)", "np.round(@)", "np.where(@ >= 0.5, 1, 0)", "np.rint(@)"],
        "zero": ["(@ > 0)", '(@ > 0).astype("int32")'],
        "join": ["np.concatenate(@)", "np.concatenate(@, axis=0)"],
    },
}
COLUMNS = {"column 0": ["@[:, 0]"], "column 1": ["@[:, 1]"]}
# For each metric, what it takes and the ways to write it. A higher score is always better.
METRICS = {
    "accuracy": (
        "labels",
        [
            "accuracy_score(truth, @)",
            "accuracy_score(@, truth)",
            "accuracy_score(y_true=truth, y_pred=@)",
            "np.mean(@.reshape(truth.shape) == truth)",
        ],
    ),
    "balanced accuracy": ("labels", ["metrics.balanced_accuracy_score(truth, @)"]),
    "F1": ("labels", ['metrics.f1_score(truth, @, average="macro")']),
    "AUC": ("scores", ["metrics.roc_auc_score(truth, @)", "metrics.roc_auc_score(y_true=truth, y_score=@)"]),
    "log loss": ("probabilities", ["-metrics.log_loss(truth, @)"]),
    "R2": ("values", ["metrics.r2_score(truth, @)"]),
}
TASK_METRICS = {
    "binary": ["accuracy", "balanced accuracy", "F1", "AUC", "log loss"],
    "two classes": ["accuracy", "balanced accuracy", "AUC", "log loss"],
    "classes": ["accuracy", "balanced accuracy", "F1", "log loss"],
    "labels": ["F1", "AUC"],
    "values": ["R2"],
}
IMPORTS = """\
import numpy as np
from scipy import special
from sklearn import metrics
from sklearn.metrics import accuracy_score
"""


@dataclass
class Draft:
    """A program while it is written. What it takes to suit only steers the choices: a run says what is right."""

    random: random.Random
    task: str
    lines: list[str] = field(default_factory=list)
    metric: str = ""

    @property
    def nodes(self):
        return NODES[self.task]

    @property
    def activation(self):
        return ACTIVATIONS[self.task]

    def chance(self, probability):
        return self.random.random() < probability

    def one_of(self, *options):
        return self.random.choice(options)

    def mostly(self, suited, *others):
        return self.one_of(*others) if self.chance(SLIPS) else suited

    def write(self, text, indent=0):
        self.lines += ("    " * indent + line for line in text.strip("\n").split("\n"))

    def spell(self, library, step, tensor):
        return self.one_of(*(STEPS[library] | COLUMNS)[step]).replace("@", tensor) if step else tensor

    def head_for(self, takes):
        """The last activation, for a loss that takes such values."""
        suited = {"probabilities": self.activation, "log-probabilities": "log_softmax"}.get(takes)
        if takes == "logits" and self.chance(0.25):  # the commonest fault of all
            return self.activation
        return self.mostly(suited, None, None, "sigmoid", "softmax", "log_softmax", "relu", "tanh", "batch softmax")

    def reading(self, head):
        """The steps from the model's output to the metric. This also picks the metric."""
        self.metric = self.one_of(*TASK_METRICS[self.task])
        takes, steps = METRICS[self.metric][0], []
        if takes == "values":
            return self.mostly([], ["sigmoid"], ["half"])
        is_bounded = head in ("sigmoid", "softmax", "batch softmax")
        if not is_bounded and (takes == "probabilities" or self.chance(0.5) or (takes, self.nodes) == ("scores", 2)):
            steps, is_bounded = ["exp" if head == "log_softmax" else self.activation], True
        steps = self.mostly(steps, [], [], [self.activation], ["sigmoid"], ["softmax"], ["batch softmax"])
        decision = "argmax" if self.activation == "softmax" else "half" if is_bounded else "zero"
        if takes == "labels" and self.nodes == 2 and is_bounded and self.chance(0.4):
            return [*steps, "column 1", "half"]
        if takes == "labels":
            return [*steps, self.mostly(decision, None, "argmax", "batch argmax", "half", "half", "zero")]
        if takes == "scores":
            return [*steps, self.mostly("column 1" if self.nodes == 2 else None, decision, "column 0")]
        return steps

    def predict(self, library, forward, head, *, indent=0, output=None):
        """Write the code that scores the model. `forward` runs it on `@`, unless its `output` is at hand."""
        steps = [step for step in self.reading(head) if step]
        if library != "numpy":
            steps.insert(self.random.randint(0, len(steps)), "array")
        if output:
            tensor = output
        elif self.chance(0.4):
            inside = self.random.randint(0, len(steps))
            self.write("parts = []\nfor start in range(0, len(x), 100):", indent)
            library, part = self._chain(
                library, steps[:inside], forward.replace("@", "x[start : start + 100]"), indent + 1
            )
            extends = library == "numpy" and self.chance(0.5)
            self.write(f"parts.{'extend' if extends else 'append'}({part})", indent + 1)
            tensor, steps = "np.array(parts)" if extends else self.spell(library, "join", "parts"), steps[inside:]
        elif self.chance(0.3):
            inside = self.random.randint(0, len(steps))
            self.write("def predict(inputs):", indent)
            library, result = self._chain(library, steps[:inside], forward.replace("@", "inputs"), indent + 1)
            self.write(f"return {result}", indent + 1)
            tensor, steps = "predict(x)", steps[inside:]
        else:
            tensor = forward.replace("@", "x")
        _, tensor = self._chain(library, steps, tensor, indent)
        metric = self.one_of(*METRICS[self.metric][1])
        if self.chance(SLIPS / 2):
            metric = metric.replace("(truth, @", "(@, truth")
        self.write(f"score = {metric.replace('@', tensor)}", indent)

    def _chain(self, library, steps, tensor, indent):
        for step in steps:
            if self.chance(0.5):
                name = f"p{len(self.lines)}" if self.chance(0.6) else "predicted"
                self.write(f"{name} = {tensor}", indent)
                tensor = name
            tensor = self.spell(library, step, tensor)
            library = "numpy" if step == "array" else library
        return library, tensor

"""The files of a small project, each in several versions, for tests that edit it."""

import json

LOGITS = "from torch import nn\nmodel = nn.Linear(4, 3)\n"
PROBABILITIES = "from torch import nn\nmodel = nn.Sequential(nn.Linear(4, 3), nn.Softmax(dim=1))\n"
TRAIN = "from torch import nn\nfrom {} import model\nnn.CrossEntropyLoss()(model(x), y)\n"
HYDRA = "defaults:\n  - model: small\nloss: CrossEntropyLoss\n"
HEAD = "final_activation: {}\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells], "nbformat": 4})


MODULES = ["net", "lib", "lib.net", "lib.deep.net", "relay"]
MODULE_TEXTS = [
    *[LOGITS, PROBABILITIES] * 4,
    PROBABILITIES.rstrip() + "  # outlayer: ignore[softmax-twice]\n",
    "model = (",
    "",
    "from .net import *",
    *(f"from {module} import model" for module in MODULES),
    "from torch import nn\ndef fit(model):\n    nn.CrossEntropyLoss()(model(x), y)\n" + PROBABILITIES,
]
SCRIPT_TEXTS = [
    *(TRAIN.format(module) for module in MODULES),
    *(f"from {module} import fit, model\nfit(model)" for module in MODULES),
    *(f"from {module} import model\nserve(model(x) > 0.5)" for module in MODULES),
    "import sys\nsys.path.append('lib/deep')\n" + TRAIN.format("net"),
]
PROJECT = {
    **dict.fromkeys(["net.py", "relay.py", "src/net.py", "app/net.py"], MODULE_TEXTS),
    **dict.fromkeys(["lib/__init__.py", "lib/net.py", "lib/deep/net.py"], MODULE_TEXTS),
    **dict.fromkeys(["train.py", "app/train.py", "lib/train.py"], SCRIPT_TEXTS),
    "demo.ipynb": [notebook(f"%%writefile relay.py\n{text}", TRAIN.format("relay")) for text in MODULE_TEXTS],
    "app/setup.py": [""],  # it hides the folders above from the scripts beside it
    "conf/config.yaml": [HYDRA, HYDRA.replace("small", "large")],
    "conf/model/small.yaml": [HEAD.format("softmax"), HEAD.format("linear"), "a: ["],
}

"""The files of a small project, each in several versions, for tests that edit it."""

import json
import os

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

# A project whose configs pick the model and the loss, and whose predictions are read in other files than the training.
NETS = """\
from torch import nn
class Plain(nn.Module):
    def __init__(self):
        self.fc = nn.Linear(4, 1)
    def forward(self, x):
        return self.fc(x)
class Squashed(Plain):
    def forward(self, x):
        return self.fc(x).sigmoid()
"""
START = "import argparse, glob, hydra, importlib, json, os, yaml, nets\nfrom torch import nn\ndefault = nn.MSELoss\n"
OPTION = "parser = argparse.ArgumentParser()\nparser.add_argument('--config')\nname = parser.parse_args().config\n"
FIT = "\ngetattr(nn, config['loss'])()(getattr(nets, config['model'])()(x), y)\n"
CUT = "def labels(model):\n    return model(x) > {}\n"
SETTINGS = [
    {"model": model, "loss": loss} for model in ("Plain", "Squashed") for loss in ("BCEWithLogitsLoss", "MSELoss")
]
_CONFIG_TEXTS = [*map(json.dumps, SETTINGS), "{", ""]  # JSON is YAML too
_TRAINERS = [
    "config = yaml.safe_load(open('configs/a.yaml'))" + FIT,
    "config = json.load(open('run.json' if os.path.exists('run.json') else 'configs/c.json'))" + FIT,
    OPTION + "config = yaml.safe_load(open(name))" + FIT,
    "for name in glob.glob('configs/*.yaml'):\n  config = yaml.safe_load(open(name))\n  " + FIT.lstrip(),
    "for name in os.listdir('configs'):\n  config = yaml.safe_load(open(f'configs/{name}'))\n  " + FIT.lstrip(),
    OPTION + "config = importlib.import_module(f'configs.{name}').config" + FIT,
    "@hydra.main(config_path='conf', config_name='config')\ndef main(config):\n"
    "  nn.BCEWithLogitsLoss()(hydra.utils.instantiate(config.model)(x), y)\nmain()",
]
CONFIGURED = {
    "nets.py": [NETS, NETS, NETS, NETS.replace("sigmoid()", "clone()"), NETS.replace("4, 1", "4, 3")],
    **dict.fromkeys(["train.py", "tools/fit.py"], tuple(START + text for text in _TRAINERS)),
    **dict.fromkeys(["run.json", "configs/c.json"], _CONFIG_TEXTS),
    **dict.fromkeys(["configs/a.yaml", "configs/b.yaml", "configs/more/a.yaml"], _CONFIG_TEXTS),
    "configs/d.py": [f"config = {settings}" for settings in SETTINGS],
    "conf/config.yaml": [f"defaults:\n  - model: {name}\n" for name in ("small", "large")],
    **dict.fromkeys(
        ["conf/model/small.yaml", "conf/model/large.yaml"], ("_target_: nets.Plain", "_target_: nets.Squashed")
    ),
    "scores.py": [CUT.format(0.5), CUT.format(0.5), CUT.format(0)],
    "serve.py": [
        f"import torch, nets, scores\nwith torch.no_grad():\n  scores.labels(nets.{name}())"
        for name in ("Plain", "Plain", "Squashed")
    ],
}


def edit_at_random(chance, texts, write):
    """Write, add or remove up to two of a project's files."""
    for path in chance.sample(list(texts), chance.choice([0, 1, 1, 2])):
        if os.path.exists(path) and chance.random() < 0.3:
            os.remove(path)
        else:
            write(path, chance.choice(texts[path]))

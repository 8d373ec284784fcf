"""Models and losses that a config names."""

import pytest
from analyser.programs import examine, table

NETS = """\
--- nets.py
from torch import nn

class Plain(nn.Module):
    def __init__(self, classes=10):
        super().__init__()
        self.fc = nn.Linear(64, classes)
    def forward(self, x):
        return self.fc(x)

class Soft(Plain):
    def forward(self, x):
        return self.fc(x).softmax(1)
"""
START = """\
import argparse, importlib, json, os, sys, tomllib
from pathlib import Path
import hydra, torch, yaml
import torch.nn.functional as F
from omegaconf import OmegaConf
from torch import nn
import nets
parser = argparse.ArgumentParser()
"""


def with_nets(text):
    return table(START, (text + "=== ").replace("\n=== ", f"\n{NETS}=== ").removesuffix("=== "))


test_files = with_nets("""\
=== a file that the code names
config = yaml.safe_load(open("run.yaml"))
model = getattr(nets, config["model"]["name"])(**config["model"]["args"])
F.cross_entropy(model(x), y)  # expect: error softmax-twice
--- run.yaml
model: {name: Soft, args: {classes: 3}}
=== a model that no config picks
config = json.loads((Path(__file__).parent / "run.json").read_text())
F.cross_entropy({"soft": nets.Soft, "plain": nets.Plain}[config["model"]]()(x), y)
--- run.json
{"model": "plain"}
=== toml
with open(os.path.join(os.path.dirname(__file__), "run.toml"), "rb") as file:
    config = tomllib.load(file)
F.cross_entropy(eval("nets.%s" % config["model"])()(x), y)  # expect: error softmax-twice
--- run.toml
model = "Soft"
=== each config has its own loss
parser.add_argument("--config")
config = yaml.safe_load(open(parser.parse_args().config))
output = getattr(nets, config["model"])()(x)
getattr(nn, config["loss"])()(output, y)
--- configs/a.yaml
{model: Soft, loss: BCELoss}
--- configs/b.yaml
{model: Plain, loss: CrossEntropyLoss}
=== a config that is not the default
parser.add_argument("--name", default="a")
config = yaml.safe_load(open(f"configs/{parser.parse_args().name}.yaml"))
F.cross_entropy(getattr(nets, config["model"])()(x), y)  # expect: error softmax-twice
--- configs/a.yaml
model: Plain
--- configs/b.yaml
model: Soft
=== a config of another program
parser.add_argument("--config")
config = yaml.safe_load(open(parser.parse_args().config))
F.cross_entropy(getattr(nets, config["model"])()(x), y)
--- configs/a.yaml
model: Plain
--- configs/serving.yaml
{model: Soft, listen_port: 80, n_replicas: 2, health_route: /up}
=== a config picks the head, and an option the loss
parser.add_argument("--config")
parser.add_argument("--binary", action="store_true")
args = parser.parse_args()
model = getattr(nets, yaml.safe_load(open(args.config))["model"])()
(nn.BCELoss() if args.binary else nn.CrossEntropyLoss())(model(x), y)
--- configs/a.yaml
model: Plain
--- configs/b.yaml
model: Soft
=== a file that is not there
model = getattr(nets, yaml.safe_load(open("absent.yaml"))["model"])()
F.cross_entropy(model(x), y)  # expect: unresolved: name that is not known
=== a file that does not parse
model = getattr(nets, json.load(open("run.conf"))["model"])()
F.cross_entropy(model(x), y)  # expect: unresolved: name that is not known
--- run.conf
{"model": [
=== unknown settings may replace it
config = yaml.safe_load(open("run.yaml"))
config.update(fetch())
F.cross_entropy(getattr(nets, config["model"])()(x), y)  # expect: unresolved: name that is not known
--- run.yaml
model: Soft
=== as the defaults of the options
parser.add_argument("--config", default="run.yaml")
parser.add_argument("--model", default="Plain")
parser.set_defaults(**yaml.safe_load(open(parser.parse_args().config)))
model = getattr(sys.modules["nets"], parser.parse_args().model)()
F.cross_entropy(model(x), y)  # expect: error softmax-twice
--- run.yaml
model: Soft
=== in a dict with attributes
class Settings(dict):
    def __getattr__(self, key):
        return self[key]
config = Settings(yaml.safe_load(open("run.yaml")))
F.cross_entropy(vars(nets)[config.model]()(x), y)  # expect: error softmax-twice
--- run.yaml
model: Soft
=== a config that lacks a key which the program needs
parser.add_argument("--config")
config = yaml.safe_load(open(parser.parse_args().config))
F.cross_entropy(getattr(nets, config["model"])()(x), y, label_smoothing=config["smoothing"])
--- configs/a.yaml
{model: Plain, smoothing: 0.1}
--- configs/b.yaml
model: Soft
=== merged by the project, however deep
def merge(base, new):
    for key, value in new.items():
        base[key] = merge(base[key], value) if isinstance(value, dict) else value
    return base
config = merge(yaml.safe_load(open("base.yaml")), yaml.safe_load(open("run.yaml")))
F.cross_entropy(getattr(nets, config["a"]["b"]["c"]["d"]["model"])()(x), y)
--- base.yaml
a: {b: {c: {d: {model: Soft}}}}
--- run.yaml
a: {b: {c: {d: {model: Plain}}}}
=== a saved copy may stand in for it
import re
parser.add_argument("--config")
parser.add_argument("--resume")
args = parser.parse_args()
if args.resume:
    args.config = os.path.join(args.resume, "config.json")
class Settings:
    def __init__(self, values):
        self.__dict__ = values
config = Settings(json.loads(re.sub("//.*", "", open(args.config).read())))
F.cross_entropy(getattr(nets, config.model)()(x), y)  # expect: error softmax-twice
--- configs/a.json
{"model": "Soft"}  // the best so far
=== a Python file
parser.add_argument("--config")
sys.path.append("configs")
config = importlib.import_module(parser.parse_args().config)
F.cross_entropy(config.model(x), y)  # expect: error softmax-twice
--- configs/first.py
from nets import Soft
model = Soft()
""")

test_libraries = with_nets("""\
=== yacs
from yacs.config import CfgNode
defaults = CfgNode()
defaults.MODEL = CfgNode()
defaults.MODEL.NAME = "Plain"
parser.add_argument("--cfg")
parser.add_argument("opts", nargs=argparse.REMAINDER)
args, config = parser.parse_args(), defaults.clone()
config.merge_from_file(args.cfg)
config.merge_from_list(args.opts)
config.freeze()
F.cross_entropy(getattr(nets, defaults.MODEL.NAME)()(x), y)
F.cross_entropy(getattr(nets, config.MODEL.NAME)()(x), y)  # expect: error softmax-twice
--- experiments/a.yaml
MODEL: {NAME: Soft}
=== a merge changes what a reference gives
config = OmegaConf.merge(OmegaConf.load("base.yaml"), {"arch": "Plain"}, OmegaConf.from_cli())
F.cross_entropy(getattr(nets, config.model.name)()(x), y)
--- base.yaml
arch: Soft
model:
  name: ${arch}
=== each option of a Hydra group
@hydra.main(config_path="conf", config_name="train")
def main(config):
    model = hydra.utils.instantiate(config.model)()
    hydra.utils.instantiate(config.loss)(model(x), y)  # expect: error softmax-twice
main()
--- conf/train.yaml
defaults:
  - model: plain
width: 4
loss: {_target_: torch.nn.CrossEntropyLoss}
--- conf/model/plain.yaml
{_target_: nets.Plain, _partial_: true}
--- conf/model/soft.yaml
_target_: nets.Soft
_partial_: true
classes: ${width}
=== a class that only a config builds
--- system.py
import torch
from lightning import LightningModule
class System(LightningModule):
    def __init__(self, net):
        super().__init__()
        self.net = net
    def training_step(self, batch, index):
        return torch.nn.functional.cross_entropy(self.net(batch[0]), batch[1])  # expect: error softmax-twice
--- configs/fit.yaml
model:
  class_path: system.System
  init_args:
    net: {class_path: nets.Soft}
=== LightningCLI
from lightning import LightningModule
from lightning.pytorch.cli import LightningCLI
class System(LightningModule):
    def __init__(self, arch):
        super().__init__()
        self.net = getattr(nets, arch)()
    def training_step(self, batch, index):
        return F.cross_entropy(self.net(batch[0]), batch[1])  # expect: error softmax-twice
LightningCLI(System)
--- fit.yaml
model: {arch: Soft}
=== OpenMMLab
from mmengine.config import Config
from mmengine.runner import Runner
parser.add_argument("config")
if __name__ == "__main__":
    Runner.from_cfg(Config.fromfile(parser.parse_args().config)).train()
--- parts.py
import torch
from mmengine.registry import MODELS
import nets
@MODELS.register_module()
class SoftHead(nets.Soft): ...
@MODELS.register_module()
class PlainHead(nets.Plain): ...
@MODELS.register_module()
class Tagger(torch.nn.Module):
    def __init__(self, head):
        super().__init__()
        self.head = MODELS.build(head)
    def forward(self, inputs, labels, mode):
        return torch.nn.functional.cross_entropy(self.head(inputs), labels)  # expect: error softmax-twice
--- configs/_base_/models/tagger.py
model = dict(type="Tagger", head=dict(type="PlainHead", classes=3))
--- configs/soft.py
_base_ = ["_base_/models/tagger.py"]
model = dict(head=dict(type="SoftHead"))
=== a Hydra experiment that overrides a group
@hydra.main(config_path="conf", config_name="train")
def main(config):
    F.cross_entropy(hydra.utils.instantiate(config.part)(x), y)  # expect: error softmax-twice
main()
--- conf/train.yaml
defaults: [{part: plain}, {experiment: null}]
--- conf/part/plain.yaml
_target_: nets.Plain
--- conf/part/soft.yaml
_target_: nets.Soft
--- conf/experiment/images/second.yaml
# @package _global_
defaults:
  - override /part: soft
=== an option of a Hydra group that no run picks
@hydra.main(config_path="conf", config_name="train")
def main(config):
    F.cross_entropy(hydra.utils.instantiate(config.part)(x), y)
main()
--- conf/train.yaml
defaults: [{pipeline: images}]
--- conf/pipeline/images.yaml
# @package _global_
defaults: [{/part: plain}]
--- conf/part/plain.yaml
_target_: nets.Plain
--- conf/part/soft.yaml
_target_: nets.Soft
=== Abseil's flags
from absl import app, flags
ARCH = flags.DEFINE_enum("arch", "Plain", ["Plain", "Soft"], "")
flags.DEFINE_string("teacher", "Soft", "")
def main(argv):
    F.cross_entropy(getattr(nets, ARCH.value)()(x), y)  # expect: error softmax-twice, unresolved: for some models
    F.nll_loss(getattr(nets, flags.FLAGS.teacher)()(x).softmax(1).log(), y)  # expect: error softmax-twice
app.run(main)
=== a config of ml_collections
from absl import app, flags
from ml_collections import config_flags
config_flags.DEFINE_config_file("config", None)
def main(argv):
    print(flags.FLAGS.config.to_json())
    F.cross_entropy(getattr(nets, flags.FLAGS.config.model_name)()(x), y)  # expect: error softmax-twice
app.run(main)
--- configs/base.py
import ml_collections
def get_config():
    config = ml_collections.ConfigDict()
    config.model_name = "Soft"
    return config
=== a copy of MMCV's Config, and builders within builders
from plumbing import Config, PARTS
parser.add_argument("--config")
path = parser.parse_args().config
config = Config.fromfile(path if os.path.isfile(path) else fetch())
F.cross_entropy(PARTS.build(config.model)(x), y)  # expect: error softmax-twice
--- plumbing.py
class Config:
    def _file2dict(path): ...
    def fromfile(path): ...
class Registry:
    def __init__(self):
        self.classes = {}
    def register(self, name):
        return lambda cls: self.classes.setdefault(name, cls)
    def build(self, settings):
        settings = dict(settings)
        return self.classes[settings.pop("type")](**settings)
PARTS = Registry()
--- zoo/parts.py
import nets, torch
from plumbing import PARTS
@PARTS.register("Wrapper")
class Outer(torch.nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner = PARTS.build(inner)
    def forward(self, x):
        return self.inner(x)
@PARTS.register("SoftHead")
class Last(nets.Soft): ...
--- configs/deep.py
model = dict(type="Wrapper", inner=dict(type="Wrapper", inner=dict(type="Wrapper", inner=dict(type="SoftHead"))))
=== fvcore
from fvcore.common.registry import Registry
MODELS = Registry("MODEL")
MODELS.register(nets.Plain)
@MODELS.register()
def soft():
    return nets.Soft()
F.cross_entropy(MODELS.get("Plain")()(x), y)
F.cross_entropy(MODELS.get("soft")()(x), y)  # expect: error softmax-twice
=== Click
import click
@click.command()
@click.option("--arch", default="Soft")
def main(arch):
    F.cross_entropy(getattr(nets, arch)()(x), y)  # expect: error softmax-twice, unresolved: for some models
main()
=== a dataclass
from dataclasses import dataclass, field, replace
@dataclass
class Settings:
    head: dict = field(default_factory=lambda: {"arch": "soft"})
    rate: float = 0.1
    def __post_init__(self):
        self.cls = getattr(nets, self.head["arch"].title())
F.cross_entropy(replace(Settings(), rate=1).cls()(x), y)  # expect: error softmax-twice
""")

test_python = with_nets("""\
=== a module that is imported for its import path
import add_paths
from zoo import Net
F.cross_entropy(Net()(x), y)  # expect: error softmax-twice
--- add_paths.py
import os, sys
folder = os.path.join(os.path.dirname(__file__), "lib")
sys.path.insert(0, folder)
--- lib/zoo.py
from nets import Soft as Net
=== a project that is its own package
from cloned_elsewhere.zoo import big, small
F.cross_entropy(big.Net()(x), y)  # expect: error softmax-twice
--- zoo/big.py
from nets import Soft as Net
--- zoo/small.py
=== an installed package with a module of the same name
from installed.nets import Soft
F.cross_entropy(Soft()(x), y)  # expect: unresolved: cannot be followed
=== any model that a package exports
import zoo
parser.add_argument("--arch", default="Plain")
F.cross_entropy(zoo.__dict__[parser.parse_args().arch]()(x), y)  # expect: warning softmax-twice
--- zoo/__init__.py
from nets import Plain, Soft
=== a keyword that only some paths give
def build(arch="Soft"):
    return getattr(nets, arch)()
settings = {}
parser.add_argument("--plain", action="store_true")
if parser.parse_args().plain:
    settings["arch"] = "Plain"
F.cross_entropy(build(**settings)(x), y)  # expect: error softmax-twice
=== a launcher
def work(rank, settings):
    F.cross_entropy(nets.Soft()(x), y)  # expect: error softmax-twice
torch.multiprocessing.spawn(work, args=({},)) if fetch() else work(0, {})
=== a unit test that picks the loss
--- trainer.py
def fit(model, criterion):
    criterion(model(x), y).backward()  # expect: error missing-activation
--- tests/test_trainer.py
import nets, pytest, torch, trainer
def test_fit():
    trainer.fit(nets.Plain(1), torch.nn.BCELoss())
=== a dotted name
module, _, name = "{}.{}".format("nets", "Soft").rpartition(".")
F.cross_entropy(getattr(importlib.import_module(module), name)()(x), y)  # expect: error softmax-twice
=== outputs by index
outputs = [nets.Plain()(x), nets.Soft()(x), nets.Plain()(x)]
for i in range(len(outputs)):
    F.cross_entropy(outputs[i], y)  # expect: error softmax-twice
=== a named tuple
from typing import NamedTuple
class Result(NamedTuple):
    logits: object
    probabilities: object
result = Result(nets.Plain()(x), nets.Soft()(x))
F.cross_entropy(result._asdict()["logits"], y)
F.cross_entropy(result[-1], y)  # expect: error softmax-twice
=== a generator and map
def outputs():
    yield nets.Plain()(x)
    yield nets.Soft()(x)
first, second = map(lambda each: each.float(), outputs())
F.cross_entropy(first, y)
F.cross_entropy(second, y)  # expect: error softmax-twice
=== a context manager
from contextlib import contextmanager
@contextmanager
def frozen(model):
    yield model
with frozen(nets.Soft()) as model:
    F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== several dicts of arguments
def build(arch="Soft", classes=2):
    return getattr(nets, arch)(classes)
F.cross_entropy(build(**{"arch": "Plain"}, **({"classes": 2} | {"classes": 3}))(x), y)
=== one hidden condition picks both, in separate calls
binary = fetch()
criterion = nn.MSELoss() if binary else nn.CrossEntropyLoss()
if binary:
    criterion(nets.Plain()(x), y)
else:
    criterion(nets.Soft()(x), y)  # expect: error softmax-twice
""")


@pytest.mark.parametrize(("output", "ending"), [("model(x)", "(with configs/b.yaml)"), ("nets.Soft()(x)", "gradient")])
def test_a_finding_names_the_config_only_if_that_selects_it(write, output, ending):
    script = f"""{START}parser.add_argument("--config")
model = getattr(nets, yaml.safe_load(open(parser.parse_args().config))["model"])()
F.cross_entropy({output}, y)  # expect: error softmax-twice
"""
    files = {"configs/a.yaml": "model: Plain", "configs/b.yaml": "model: Soft"}
    report = examine(write, {"main.py": script, "nets.py": NETS.partition("\n")[2], **files})
    assert report.findings[0].message.endswith(ending)


def test_each_of_many_models_has_a_run(write):
    names = [f"net{number}" for number in range(40)]
    head = "nn.Sequential(nn.Linear(4, 3){})"
    branches = [f"if args.arch == {name!r}:\n    model = {head.format('')}\nel" for name in names]
    script = f"""{START}parser.add_argument("--arch")
args = parser.parse_args()
{"".join(branches)}if args.arch == "last":
    model = {head.format(", nn.Softmax(1)")}
F.cross_entropy(model(x), y)  # expect: error softmax-twice
"""
    assert examine(write, {"main.py": script}).findings[0].message.endswith("(with --arch last)")


def test_a_head_is_found_after_a_statement_that_takes_too_long(write):
    busy = "".join(f"            h = helper(h, {number}) + helper(h, x)\n" for number in range(400))
    script = f"""{START}
class Net(nets.Plain):
    def forward(self, x):
        h = x
        with torch.no_grad():
{busy}        return self.fc(h).softmax(1)
F.cross_entropy(Net()(x), y)  # expect: error softmax-twice
"""
    examine(write, {"main.py": script.replace("torch.no_grad", "timer"), "nets.py": NETS.partition("\n")[2]})


test_containers = with_nets("""\
=== a ModuleDict of losses, by the keys of the outputs
criteria = nn.ModuleDict({"kind": nn.CrossEntropyLoss(), "size": nn.MSELoss()})
outputs = {"kind": nets.Soft()(x), "size": nets.Plain(1)(x)}
sum(criteria[key](outputs[key], y[key]) for key in criteria).backward()  # expect: error softmax-twice
=== a head for each task that is not known
heads = nn.ModuleDict({task: nets.Soft() for task in fetch()})
outputs = {task: head(x) for task, head in heads.items()}
for task, output in outputs.items():
    F.cross_entropy(output, y[task])  # expect: error softmax-twice
=== heads by a name that is not known
heads = nn.ModuleDict()
for task in fetch():
    heads[task] = nets.Soft()
outputs = {task: heads[task](x) for task in fetch()}
for task in fetch():
    F.cross_entropy(outputs[task], y[task])  # expect: error softmax-twice
=== deep supervision with weights
heads = nn.ModuleList(nets.Soft() for _ in range(fetch()))
outputs = [head(x) for head in heads][::-1]
sum(w * F.cross_entropy(*pair) for w, pair in zip(fetch(), zip(outputs, y)))  # expect: error softmax-twice
=== the rest of the outputs
first, *others = nets.Plain()(x), nets.Soft()(x), nets.Plain()(x)
for criterion, output in zip([nn.CrossEntropyLoss() for _ in range(fetch())], others):
    criterion(output, y)  # expect: error softmax-twice
=== an object that is filled from a dict
class Batch:
    def __init__(self, **values):
        for key, value in values.items():
            setattr(self, key, value)
    def get(self, key, default=None):
        return getattr(self, key, default)
F.cross_entropy(Batch(scores=nets.Soft()(x)).get("scores"), y)  # expect: error softmax-twice
=== outputs that are added to the batch
for batch in fetch():
    batch.update({"scores": nets.Soft()(batch["x"])})
    F.cross_entropy(batch["scores"], batch["y"])  # expect: error softmax-twice
=== a batch that is spread
for batch in fetch():
    batch = {**batch, "scores": nets.Soft()(batch["x"])}
    (lambda scores, y, **rest: F.cross_entropy(scores, y))(**batch)  # expect: error softmax-twice
=== the first value, and an item getter
from operator import attrgetter, itemgetter
outputs = {"main": nets.Soft()(x), "other": nets.Plain()(x)}
F.cross_entropy(next(iter(outputs.values())), y)  # expect: error softmax-twice
F.cross_entropy(itemgetter("main")({"main": attrgetter("Soft")(nets)()(x)}), y)
=== a reduce over a dotted name
from functools import reduce
F.cross_entropy(reduce(getattr, "Soft".split("."), nets)()(x), y)  # expect: error softmax-twice
=== an enum
import enum
class Arch(enum.Enum):
    PLAIN = "Plain"
    SOFT = "Soft"
F.cross_entropy(getattr(nets, Arch.SOFT.value)()(x), y)  # expect: error softmax-twice
F.cross_entropy({Arch.PLAIN: nets.Plain, Arch.SOFT: nets.Soft}[Arch("Plain")]()(x), y)
=== subclasses that register themselves
class Base(nets.Plain):
    known = {}
    def __init_subclass__(cls, **options):
        Base.known[cls.__name__] = cls
class Mine(Base):
    def forward(self, x):
        return self.fc(x).softmax(1)
F.cross_entropy(Base.known["Mine"]()(x), y)  # expect: error softmax-twice
=== the members of a module
import inspect
known = {name.lower(): cls for name, cls in inspect.getmembers(nets, inspect.isclass)}
F.cross_entropy(known["soft"]()(x), y)  # expect: error softmax-twice
=== the arguments that a class takes
import inspect
settings = {"arch": "Soft", "rate": 0.1}
def build(arch="Plain"):
    return getattr(nets, arch)()
taken = {key: value for key, value in settings.items() if key in inspect.signature(build).parameters}
F.cross_entropy(build(**taken)(x), y)  # expect: error softmax-twice
=== a module that lacks the name
import zoo
for module in (zoo, nets):
    if hasattr(module, "Soft"):
        cls = getattr(module, "Soft")
        break
F.cross_entropy(cls()(x), y)  # expect: error softmax-twice
F.cross_entropy((getattr(zoo, "Plain", None) or nets.Plain)()(x), y)
--- zoo.py
size = 3
=== a path or its content
def load(config):
    return config if isinstance(config, dict) else yaml.safe_load(open(config))
parser.add_argument("--config", default="run.yaml")
F.cross_entropy(getattr(nets, load(parser.parse_args().config)["model"])()(x), y)  # expect: error softmax-twice
--- run.yaml
model: Soft
""")

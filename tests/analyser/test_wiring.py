"""How a model and a loss find each other: through functions, objects, containers and files."""

from analyser.programs import TORCH, table

test_functions = table(
    TORCH,
    """
=== parameters
def fit(model, criterion):
    for x, y in loader:
        criterion(model(x), y).backward()  # expect: error softmax-twice
if __name__ == "__main__":
    fit(criterion=nn.CrossEntropyLoss(), model=Probs())
=== each call has its own arguments
def fit(model, criterion):
    return criterion(model(x), y)
fit(Logits(), nn.CrossEntropyLoss())
fit(nn.Sequential(Logits(), nn.LogSoftmax(1)), nn.NLLLoss())
=== a default
def fit(model, *, criterion=nn.NLLLoss()):
    return criterion(model(x), y)  # expect: error missing-activation
fit(Logits())
=== a default that is overridden
def fit(model, criterion=F.nll_loss):
    return criterion(model(x), y)
fit(Logits(), F.cross_entropy)
=== unknown keywords may override a default
def fit(model, criterion=F.nll_loss):
    return criterion(model(x), y)
fit(Logits(), **options)
fit(Logits(), F.cross_entropy)
=== a default of a function that nobody calls is one possible value
def fit(softmax=True):
    return F.cross_entropy((Probs() if softmax else Logits())(x), y)  # expect: error softmax-twice
=== none stands for a default
def fit(model, criterion=None):
    criterion = criterion or nn.NLLLoss()
    return criterion(model(x), y)  # expect: error missing-activation
fit(Logits())
=== a model that nobody passes
def fit(model):
    return F.nll_loss(model(x), y)  # expect: unresolved: nothing shows what `model` is
=== starred arguments
def fit(*args, **kwargs):
    return F.cross_entropy(*args, **kwargs)  # expect: error softmax-twice
fit(Probs()(x), y, reduction="sum")
=== a partial
from functools import partial
partial(F.cross_entropy, label_smoothing=0.1)(Probs()(x), y)  # expect: error softmax-twice
=== a global
def setup():
    global model
    model = Logits()
model = Probs()
setup()
F.cross_entropy(model(x), y)
=== a local hides a global
model = Probs()
def fit(model):
    return F.cross_entropy(model(x), y)  # expect: unresolved: nothing shows what `model` is
=== decorators and contexts
@torch.no_grad()
def evaluate(model):
    with torch.autocast("cuda"):
        return F.cross_entropy(model(x), y)  # expect: error softmax-twice
evaluate(Probs())
=== a generator of outputs
def outputs(model):
    for x, y in loader:
        yield model(x), y
for out, y in outputs(Probs()):
    F.cross_entropy(out, y)  # expect: error softmax-twice
=== a project's function with a loss's name
def nll_loss(out, y):
    return F.cross_entropy(out, y)
nll_loss(Logits()(x), y)
=== accelerate
from accelerate import Accelerator
model, optimizer = Accelerator().prepare(Probs(), optimizer)
F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== a closure
def make(model):
    def closure():
        return F.cross_entropy(model(x), y)  # expect: error softmax-twice
    return closure
optimizer.step(make(Probs()))
=== a decorator that changes the result
def logged(function):
    return lambda *args: function(*args).log()
class Net(Logits):
    @logged
    def forward(self, x):
        return self.fc(x).softmax(1)
F.nll_loss(Net()(x), y)
""",
)

test_objects = table(
    TORCH,
    """
=== attributes and setters
class Trainer:
    def set_model(self, model):
        self.model = model
    def set_loss(self, loss):
        self.loss = loss
    def step(self):
        return self.loss(self.model(x), y)  # expect: error softmax-twice
trainer = Trainer()
trainer.set_model(Probs())
trainer.set_loss(nn.CrossEntropyLoss())
trainer.step()
=== two instances keep their own state
class Trainer:
    def __init__(self, model, loss):
        self.model, self.loss = model, loss
    def step(self):
        return self.loss(self.model(x), y)
first, second = Trainer(Logits(), F.cross_entropy), Trainer(Probs(), F.binary_cross_entropy)
first.step(), second.step()
=== a dataclass and a property
from dataclasses import dataclass
@dataclass
class Run:
    model: nn.Module
    @property
    def loss(self):
        return nn.CrossEntropyLoss()
run = Run(Probs())
run.loss(run.model(x), y)  # expect: error softmax-twice
=== a subclass supplies the model
class Base:
    criterion = nn.CrossEntropyLoss()
    def step(self):
        return self.criterion(self.build()(x), y)  # expect: error softmax-twice
class Child(Base):
    @staticmethod
    def build():
        return Probs()
=== a mixin comes first
class Logged:
    def forward(self, x):
        return super().forward(x).log()
class Net(Logged, Probs):
    pass
F.nll_loss(Net()(x), y)
=== an attribute is set by name
model = nn.Sequential(nn.Linear(8, 3))
setattr(model, "out", nn.LogSoftmax(1))
F.nll_loss(model(x), y)
=== a dict
out = {"logits": Logits()(x)}
out.update(scores=out["logits"].softmax(1))
F.cross_entropy(out["logits"], y)
F.cross_entropy(out.get("scores"), y)  # expect: error softmax-twice
=== a named tuple
from collections import namedtuple
Out = namedtuple("Out", "logits scores")
F.cross_entropy(Out(Logits()(x), Probs()(x)).scores, y)  # expect: error softmax-twice
=== deep supervision
sum(F.cross_entropy(out, y) for out in [Probs()(x), Probs()(z)])  # expect: error softmax-twice
=== heads and losses side by side
for out, loss in zip([Logits()(x), Probs()(x)], [F.cross_entropy, F.binary_cross_entropy]):
    loss(out, y)
=== heads and losses under the same keys
heads = nn.ModuleDict({"kind": Logits(), "tags": Probs()})
losses = {"kind": F.cross_entropy, "tags": F.binary_cross_entropy}
for task in config.tasks:
    losses[task](heads[task](x), y)
=== outputs gathered over time
outputs = []
for step in range(steps):
    outputs.append(Probs()(x))
F.cross_entropy(torch.stack(outputs).view(-1, 10), y)  # expect: error softmax-twice
=== a loss module that calls a standard one
class Focal(nn.Module):
    def forward(self, out, y):
        loss = F.cross_entropy(out, y, reduction="none")  # expect: error softmax-twice
        return (1 - torch.exp(-loss)) ** 2 * loss
Focal()(Probs()(x), y)
=== a base class that is only used through its subclass
class Base(nn.Module):
    def forward(self, x):
        return Logits()(x)
    def loss(self, x, y):
        return F.nll_loss(self(x), y)
class Child(Base):
    def forward(self, x):
        return super().forward(x).log_softmax(1)
Child().loss(x, y)
=== forward is replaced
model = Probs()
model.forward = lambda x: model.fc(x)
F.cross_entropy(model(x), y)
=== a hook changes the output
model = Logits()
model.register_forward_hook(lambda module, args, out: out.log_softmax(1))
F.nll_loss(model(x), y)
=== a tuple
class Net(Logits):
    def forward(self, x):
        return self.fc(x), self.fc(x).softmax(1), x
logits, *rest = Net()(x)
F.cross_entropy(logits, y)
F.cross_entropy(rest[0], y)  # expect: error softmax-twice
=== a subclass of a standard loss
class Logged(nn.NLLLoss):
    def forward(self, out, y):
        return super().forward(out.log(), y)
Logged()(Probs()(x), y)
""",
)

NET = """
--- project/net.py
from torch import nn
def build():
    return nn.Sequential(nn.Linear(8, 3), nn.Softmax(dim=1))  # expect: error softmax-twice
"""
FIT = """
--- project/engine.py
import torch.nn.functional as F
def fit(model):
    return F.cross_entropy(model(x), y)
"""

test_files = table(
    "",
    f"""
=== a file that only wires
from project.net import build
from project.engine import fit
fit(build())
{NET}{FIT}
=== dotted imports and aliases
import project.net, project.engine as engine
engine.fit(project.net.build())
{NET}{FIT}
=== a package that re-exports with stars
from project import *
fit(build())
--- project/__init__.py
from .net import *
from .engine import fit
{NET}{FIT}
=== relative imports
--- project/cli/run.py
from .. import net
from ..engine import fit
def main():
    fit(net.build())
{NET}{FIT}
=== siblings of a script
--- project/run.py
import net, engine
engine.fit(net.build())
{NET}{FIT}
=== a module imported by name
import importlib
from project.engine import fit
fit(importlib.import_module("project.net").build())
{NET}{FIT}
=== the nearest module of a name wins
--- net.py
from torch import nn
def build():
    return nn.Linear(8, 3)
--- project/run.py
import net, engine
engine.fit(net.build())
{NET}{FIT}
=== another exercise's model is not ours
--- other/net.py
from torch import nn
build = lambda: nn.Sequential(nn.Linear(8, 3), nn.Softmax(dim=1))
--- project/run.py
import net, engine
engine.fit(net.build())
{FIT.rstrip()}  # expect: unresolved: nothing shows what `model` is
=== the framework arrives by a star import
from common import *
F.nll_loss(nn.Linear(8, 3)(x), y)  # expect: error missing-activation
--- common.py
import torch.nn as nn, torch.nn.functional as F
=== one script's changes do not reach another
from shared import model, nn
model.append(nn.LogSoftmax(1))
nn.NLLLoss()(model(x), y)
--- second.py
from shared import model, nn
model.append(nn.Sigmoid())
nn.BCELoss()(model(x), y)
--- shared.py
from torch import nn
model = nn.Sequential(nn.Linear(8, 3))
=== settings in another file
import keras, settings
model = keras.Sequential([keras.layers.Dense(settings.CLASSES, activation="softmax")])
model.compile(loss=settings.Training.loss)  # expect: error softmax-one-node
--- settings.py
CLASSES = 1
class Training:
    loss = "binary_crossentropy"
=== each script that trains a wrong head has its finding
from project import net, engine
engine.fit(net.build())
--- evaluate.py
from torch import nn
from project.net import build
nn.CrossEntropyLoss()(build()(x), y)  # expect: error softmax-twice
{NET}{FIT}
=== a folder added to the path
import sys
sys.path.append("project")
import net, engine
engine.fit(net.build())
{NET}{FIT}
=== an imported file's main block does not run
from other import model, F
F.cross_entropy(model(x), y)
--- other.py
import torch.nn as nn, torch.nn.functional as F
model = nn.Sequential(nn.Linear(8, 3))
if __name__ == "__main__":
    model.append(nn.Softmax(1))
""",
)

test_chosen_models = table(
    TORCH + "import argparse\nparser = argparse.ArgumentParser()\n",
    """
=== by name from a module's dict
import zoo
parser.add_argument("--arch", default="Net")
model = zoo.__dict__[parser.parse_args().arch]()
F.cross_entropy(model(x), y)  # expect: error softmax-twice, unresolved: looked up by a name
--- zoo.py
from main import Probs as Net
=== a class that the option does not name
parser.add_argument("--arch", default="Logits")
F.cross_entropy(globals()[parser.parse_args().arch]()(x), y)  # expect: unresolved: looked up by a name
=== one that can be followed, and one that cannot
parser.add_argument("--plain", action="store_true")
model = Logits() if parser.parse_args().plain else download()
F.cross_entropy(model(x), y)  # expect: unresolved: `download` is not defined
=== whichever data it is given
parser.add_argument("--data")
parser.add_argument("--arch")
args = parser.parse_args()
x = {"a": torch.rand(4, 8), "b": torch.rand(4, 2, 8), "c": torch.rand(4, 2, 2, 8), "d": load()}[args.data]
models = {name: Logits for name in ("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l")}
models["m"] = Probs
output = models[args.arch]()(x)
F.cross_entropy(output, y)  # expect: error softmax-twice
=== put into the globals
model = Probs()
globals()["model"] = Logits()
F.cross_entropy(model(x), y)
=== by subcommand
commands = parser.add_subparsers()
commands.add_parser("soft").set_defaults(build=Probs)
commands.add_parser("plain").set_defaults(build=Logits)
F.cross_entropy(parser.parse_args().build()(x), y)  # expect: error softmax-twice
=== one of a list of like models
clients = [Probs() for _ in range(count)]
for k in range(count):
    F.cross_entropy(clients[k](x), y)  # expect: error softmax-twice
=== one of a list of unlike models
models = [Probs(), Logits()]
F.cross_entropy(models[pick()](x), y)
=== in a lambda that a search calls
def trial(cls):
    return F.cross_entropy(cls()(x), y)  # expect: error softmax-twice
def search(cls):
    study.optimize(lambda t: trial(cls))
search(Probs)
=== after a method that one branch gives to an unknown object
helper = make_helper()
if flag:
    helper.step = lambda: None
helper.step()
F.cross_entropy(Probs()(x), y)  # expect: error softmax-twice
=== after a method that one branch gives to an instance
helper = Logits()
helper.step
if flag:
    helper.step = lambda: None
helper.step()
F.cross_entropy(Probs()(x), y)  # expect: error softmax-twice
=== after a costly call that leads to no loss
def busy(x):
    for a in "abcdefgh":
        return [[f(x, i, j, i + j) for i in (p, q, r, s) * 5] for j in (p, q, r, s) * 5]
class Slow(Probs):
    def forward(self, x):
        return super().forward(busy(x))
model = Slow()
model(sample)
F.cross_entropy(model(x), y)  # expect: error softmax-twice
""",
)

test_trainers = table(
    TORCH,
    """
=== ignite
from ignite.engine import create_supervised_trainer
create_supervised_trainer(Probs(), optimizer, nn.CrossEntropyLoss())  # expect: error softmax-twice
create_supervised_trainer(Probs(), optimizer, nn.NLLLoss(), model_transform=torch.log)  # expect: unresolved: not seen
=== fastai
from fastai.vision.all import *
Learner(loaders, Logits(), loss_func=F.nll_loss)  # expect: error missing-activation
=== segmentation models
import segmentation_models_pytorch as smp
model = smp.Unet("resnet34", classes=4, activation="softmax2d")
smp.utils.train.TrainEpoch(model, loss=nn.CrossEntropyLoss())  # expect: error softmax-twice
=== skorch, which takes the logarithm for NLLLoss
from skorch import NeuralNetClassifier
NeuralNetClassifier(Probs, criterion=nn.NLLLoss)
NeuralNetClassifier(Probs, criterion=nn.CrossEntropyLoss).fit(x, y)  # expect: error softmax-twice
=== Lightning, with a loss that cannot be followed
import lightning
from ranking import rank_loss
class Task(lightning.LightningModule):
    def training_step(self, batch):
        return rank_loss(Logits()(batch[0]), batch[1])  # expect: unresolved: `ranking.rank_loss` cannot be followed
lightning.Trainer().fit(Task(), loader)
=== data_parallel
body = nn.Sequential(nn.Linear(8, 1), nn.Sigmoid())
output = nn.parallel.data_parallel(body, x, range(2))
F.binary_cross_entropy_with_logits(output, y)  # expect: error sigmoid-twice
=== graph pooling
from torch_geometric.nn import GCNConv, global_mean_pool
F.nll_loss(global_mean_pool(GCNConv(8, 3)(x, edges), batch), y)  # expect: error missing-activation
=== masked probabilities into a loss for logits
F.cross_entropy(Probs()(x) * mask, y)  # expect: unresolved: arithmetic
""",
)

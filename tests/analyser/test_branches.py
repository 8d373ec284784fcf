"""Under undecided conditions, an error needs a mismatch that some run is sure to meet."""

from analyser.programs import KERAS, TORCH, table

PRELUDE = TORCH + "\nLogProbs = lambda: nn.Sequential(Logits(), nn.LogSoftmax(1))\n"

test_torch = table(
    PRELUDE,
    """
=== a decided condition
SOFTMAX = False
model = Probs() if SOFTMAX else Logits()
F.cross_entropy(model(x), y)
=== one flag picks a matching head and loss
if args.binary:
    model, loss = Probs(), nn.BCELoss()
else:
    model, loss = Logits(), nn.CrossEntropyLoss()
loss(model(x), y)
=== the flag is tested twice
model = Probs() if args.binary else Logits()
loss = nn.CrossEntropyLoss() if not args.binary else nn.BCELoss()
loss(model(x), y)
=== one flag picks a head and a loss that mismatch
model = Probs() if args.soft else Logits()
loss = nn.NLLLoss() if args.soft else nn.CrossEntropyLoss()
loss(model(x), y)  # expect: error missing-log
=== two flags that the user must keep in step
model = Probs() if args.soft else Logits()
loss = nn.BCELoss() if args.binary else nn.CrossEntropyLoss()
loss(model(x), y)
=== two flags, and every combination mismatches
model = Probs(3) if args.small else Probs(9)
loss = nn.CrossEntropyLoss(weight) if args.weighted else nn.CrossEntropyLoss()
loss(model(x), y)  # expect: error softmax-twice
=== a fixed loss and one wrong model
if args.model == "a":
    model = Logits()
elif args.model == "b":
    model = Probs()
else:
    raise ValueError(args.model)
F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== a model from a dict
F.cross_entropy({"a": Logits, "b": Probs}[args.model]()(x), y)  # expect: error softmax-twice
=== a known key
F.cross_entropy({"a": Logits, "b": Probs}["a"]()(x), y)
=== match
match args.model:
    case "a" | "b":
        model, loss = Logits(), F.cross_entropy
    case _:
        model, loss = LogProbs(), F.nll_loss
loss(model(x), y)
=== equality and membership agree
model = LogProbs() if args.loss in ("nll", "kl") else Logits()
if args.loss == "nll":
    F.nll_loss(model(x), y)
=== a copy of the condition
binary = args.task == "binary"
out = Logits()(x).sigmoid() if binary else Logits()(x)
F.cross_entropy(out, y) if args.task != "binary" else F.binary_cross_entropy(out, y)
=== the flag travels into the model
class Net(Logits):
    def __init__(self, config):
        super().__init__()
        self.squash = config["loss"] == "bce"
    def forward(self, x):
        if self.squash:
            return self.fc(x).sigmoid()
        return self.fc(x)
loss = nn.BCELoss() if config["loss"] == "bce" else nn.BCEWithLogitsLoss()
loss(Net(config)(x), y)
=== the loss's type picks the activation
loss = nn.NLLLoss() if args.nll else nn.CrossEntropyLoss()
out = Logits()(x)
if isinstance(loss, nn.NLLLoss):
    out = out.log_softmax(1)
loss(out, y)
=== an early return for predictions
class Net(Logits):
    def forward(self, x, y=None):
        out = self.fc(x)
        if y is None:
            out = out.softmax(1)
        return out if y is None else F.cross_entropy(out, y)
Net()(x, labels)
=== the loop goes on before the loss
out = Logits()(x)
for x, y in loader:
    out = Logits()(x)
    if args.predict:
        out = out.softmax(1)
        continue
    F.cross_entropy(out, y)
=== an argparse default is not the only value
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--model", default="a")
args = parser.parse_args()
F.cross_entropy((Logits() if args.model == "a" else Probs())(x), y)  # expect: error softmax-twice
=== an argparse default is not certain
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--classes", type=int, default=1)
args = parser.parse_args()
loss = nn.BCEWithLogitsLoss() if args.classes == 1 else nn.CrossEntropyLoss()
loss(Logits(args.classes)(x), y)
=== a checkpoint or a new model
try:
    model = torch.load("model.pt")
except FileNotFoundError:
    model = Probs()
F.cross_entropy(model(x), y)  # expect: error softmax-twice, unresolved: loaded from a file
=== a flag for predictions, given by the caller
class Net(Logits):
    def forward(self, x, softmax=False):
        return self.fc(x).softmax(1) if softmax else self.fc(x)
model = Net()
F.cross_entropy(model(x), y)
model(x, softmax=True)
=== a fixed model and one wrong loss
loss = {"ce": nn.CrossEntropyLoss, "nll": nn.NLLLoss}[args.loss]()
loss(Logits()(x), y)  # expect: error missing-activation
=== a size and its opposite
out = Logits(n)(x).softmax(1).log() if n > 1 else Logits(n)(x).sigmoid()
F.binary_cross_entropy(out, y) if n == 1 else F.nll_loss(out, y)
=== the program exits before the loss
import sys
model = Logits()
if args.export:
    model = nn.Sequential(model, nn.Softmax(1))
    sys.exit(0)
F.cross_entropy(model(x), y)
=== an assertion rules a model out
model = Probs() if args.soft else Logits()
assert not args.soft
F.cross_entropy(model(x), y)
=== a condition on the values
out = Probs()(x)
if out.min() < 0 or out.max() > 1:
    out = out.softmax(1)
F.nll_loss(out.log(), y)
""",
)

test_keras = table(
    KERAS,
    """
=== one count picks the head and the loss
def build(classes):
    model = net(1, "sigmoid") if classes == 2 else net(classes, "softmax")
    model.compile(loss=BCE if classes == 2 else CCE)
=== the nodes, the activation and the loss are picked apart
def build(classes):
    units = classes if classes > 2 else 1
    activation = "sigmoid" if classes <= 2 else "softmax"
    net(units, activation).compile(loss=BCE if units == 1 else CCE)
=== a layer added under the loss's condition
model = net(1)
if task == "classes":
    model.add(Activation("sigmoid"))
model.compile(loss=BCE if task == "classes" else "mse")
=== a table of heads and losses
HEADS = {"binary": (1, "sigmoid", BCE), "classes": (5, "softmax", CCE), "value": (1, None, "mse")}
units, activation, loss = HEADS[task]
net(units, activation).compile(loss=loss)
=== one flag picks the labels and the loss
(x, y), _ = keras.datasets.mnist.load_data()
if args.one_hot:
    y = to_categorical(y)
train(net(10, "softmax"), CCE if args.one_hot else SCCE, y)
=== one flag picks the data and the nodes
data = keras.datasets.cifar100 if args.data == "cifar100" else keras.datasets.cifar10
(x, y), _ = data.load_data()
train(net(10 if args.data != "cifar100" else 100, "softmax"), SCCE, y)
=== a tuner's hidden activation
def build(hp):
    hidden = Dense(8, activation=hp.Choice("activation", ["relu", "tanh"]))
    Sequential([hidden, Dense(3, activation="softmax")]).compile(loss=CCE)
=== the flag goes to the loss
def build(logits):
    net(5, None if logits else "softmax").compile(loss=losses.CategoricalCrossentropy(from_logits=logits))
=== the flag picks a loss that forgets from_logits
def build(logits):
    loss = losses.CategoricalCrossentropy() if logits else CCE
    net(5, None if logits else "softmax").compile(loss=loss)  # expect: error missing-activation
""",
)


OPTIONS = f"""{TORCH}
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--model", default="probs")
parser.add_argument("--loss", default="logits")
parser.add_argument("--smooth", action="store_true")
args = parser.parse_args()
"""

test_options = table(
    OPTIONS,
    """
=== one option in two spellings
model = Probs() if args.model in ["a", "b"] else Logits()
criterion = nn.BCELoss() if args.model == "a" or args.model == "b" else nn.CrossEntropyLoss()
criterion(model(x), y)
=== the head and the loss each name one of two tasks
model = Probs() if args.task == "binary" else Logits()
criterion = nn.CrossEntropyLoss() if args.task == "multi" else nn.BCELoss()
criterion(model(x), y)
=== a loss that fits none of the models
model = Logits(3) if args.model == "small" else nn.Linear(8, 3)
if args.smooth:
    F.cross_entropy(model(x), y)
else:
    F.nll_loss(model(x), y)  # expect: error missing-activation
=== the defaults select a wrong pair
model = Probs() if args.model == "probs" else nn.Linear(8, 3)
criterion = nn.BCELoss() if args.loss == "bce" else nn.CrossEntropyLoss()
criterion(model(x), y)  # expect: warning softmax-twice
=== the defaults select a right pair
model = Probs() if args.model == "other" else nn.Linear(8, 3)
criterion = nn.BCELoss() if args.loss == "bce" else nn.CrossEntropyLoss()
criterion(model(x), y)
=== a checkpoint or a new model
model = torch.load("last.pt") if is_there("last.pt") else Probs()
F.cross_entropy(model(x), y)  # expect: error softmax-twice, unresolved: loaded from a file
""",
)

test_a_program_that_adapts_to_its_labels = table(
    KERAS + "\nx, y = datasets.load_iris(return_X_y=True)\nclasses = count_classes(y)\n",
    """
=== each branch compiles its own model
if classes == 2:
    model = net(1, "sigmoid")
    model.compile(loss=BCE)
else:
    model = net(3, "softmax")
    model.compile(loss=SCCE)
model.fit(x, y)
=== conditional expressions
train(net(1, "sigmoid") if classes == 2 else net(classes, "softmax"), BCE if classes == 2 else SCCE, y)
=== one branch also encodes the labels
if classes > 2:
    train(net(classes, "softmax"), CCE, to_categorical(y))
else:
    train(net(1, "sigmoid"), BCE, y)
=== the branches differ only in their nodes
if classes == 3:
    train(net(3, "softmax"), SCCE, y)
else:
    train(net(2, "softmax"), SCCE, y)
=== the nodes come from the labels, and a test of them picks the rest
prices = np.random.rand(100, 1) * 50
model = net(prices.shape[1])
if is_one_hot(prices):
    model.add(Activation("softmax"))
    train(model, CCE, prices)
else:
    train(model, "mse", prices)
=== the labels suit no branch
model, loss = (net(1, "sigmoid"), BCE) if classes == 2 else (net(2, "sigmoid"), BCE)
model.compile(loss=loss)  # expect: error label-range
model.fit(x, y)
=== a branch whose head and loss disagree
if classes == 2:
    model = net(1)
    model.compile(loss=BCE)  # expect: error missing-activation
else:
    model = net(3, "softmax")
    model.compile(loss=SCCE)
model.fit(x, y)
=== a branch with its own one-node softmax
y = np.random.randint(2, size=100)
if classes == 2:
    model = Sequential([Dense(1, activation="softmax")])  # expect: error softmax-one-node
    model.compile(loss=BCE)
else:
    model = Sequential([Dense(classes, activation="softmax")])
    model.compile(loss=SCCE)
model.fit(x, y)
=== an option, which a user can set against the labels
if args.binary:
    model = net(1, "sigmoid")
    model.compile(loss=BCE)  # expect: error label-range
else:
    model = net(3, "softmax")
    model.compile(loss=SCCE)
model.fit(x, y)
=== a test that picks no other model
if not is_there("model.keras"):
    model = net(1, "sigmoid")
    model.compile(loss=BCE)  # expect: error label-range
    model.fit(x, y)
""",
)

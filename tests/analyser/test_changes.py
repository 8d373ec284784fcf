"""Models that the code copies or changes after it has made them."""

from analyser.programs import KERAS, TORCH, table

test_copies = table(
    TORCH + "import copy\nimport torchvision\n",
    """
=== a new head on the copy
model = Logits()
teacher = copy.deepcopy(model)
teacher.fc = nn.Sequential(nn.Linear(8, 3), nn.Softmax(1))
F.cross_entropy(model(x), y)
F.nll_loss(teacher(x).log(), y)
=== a new head on the original
model = Logits()
teacher = copy.deepcopy(model)
model.fc = nn.Sequential(nn.Linear(8, 3), nn.Softmax(1))
F.cross_entropy(teacher(x), y)
=== only the copy is in evaluation mode
class Net(Logits):
    def forward(self, x):
        return self.fc(x) if self.training else self.fc(x).softmax(1)
model = Net()
teacher = copy.deepcopy(model).eval()
F.cross_entropy(model(x), y)
F.nll_loss(teacher(x).log(), y)
=== a layer appended deep inside the copy
model = Logits()
model.fc = nn.Sequential(nn.Sequential(nn.Linear(8, 3)))
teacher = copy.deepcopy(model)
teacher.fc[0].append(nn.Softmax(1))
F.cross_entropy(model(x), y)
F.nll_loss(teacher(x).log(), y)
=== the copy of a backbone
model = torchvision.models.vgg16()
teacher = copy.deepcopy(model)
teacher.classifier[6] = nn.Sequential(nn.Linear(8, 3), nn.Softmax(1))
F.cross_entropy(model(x), y)
F.nll_loss(teacher(x).log(), y)
=== models in a dict
models = {"net": Logits()}
copy.deepcopy(models)["net"].fc = nn.Softmax(1)
F.cross_entropy(models["net"](x), y)
=== cycles, shared parts and stored methods lead to the copy
class Net(Logits):
    def __init__(self):
        super().__init__()
        self.parent, self.step = self, self.head
        self.fc = self.alias = nn.Sequential(nn.Linear(8, 3))
    def head(self, x):
        return self.parent.fc(x)
    def forward(self, x):
        return self.step(x)
model = Net()
teacher = copy.deepcopy(model)
teacher.alias.append(nn.Softmax(1))
F.cross_entropy(model(x), y)
F.nll_loss(teacher(x).log(), y)
=== a shallow copy of a model shares its layers
model = Logits()
copy.copy(model).fc = nn.Sequential(nn.Linear(8, 3), nn.Softmax(1))
F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== a copy of the settings
class Settings:
    def __init__(self):
        self.model = Logits
settings = Settings()
copy.copy(settings).model = Probs
copy.deepcopy(settings).model = Probs
F.cross_entropy(settings.model()(x), y)
=== a copy of the options
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--soft")
args = parser.parse_args()
args.soft = False
copy.deepcopy(args).soft = True
F.cross_entropy((Probs if args.soft else Logits)()(x), y)
=== copies of copies stop at a bound
model = Probs()
for _ in [None] * 20:
    model = nn.Sequential(model, copy.deepcopy(model))
F.cross_entropy(model(x), y)  # expect: unresolved: too large
""",
)

test_torch_changes = table(
    TORCH,
    """
=== add_module replaces the module of that number
model = nn.Sequential(nn.Linear(8, 3), nn.Softmax(1))
model.add_module("1", nn.Identity())
F.cross_entropy(model(x), y)
=== add_module appends under the next number
model = nn.Sequential(nn.Linear(8, 3), nn.Softmax(1))
model.add_module("2", nn.Identity())
F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== the later of train and eval reaches the modules inside
class Net(Logits):
    def forward(self, x):
        return self.fc(x) if self.training else self.fc(x).softmax(1)
inner = Net().eval()
model = nn.Sequential(inner)
model.train()
F.cross_entropy(model(x), y)
inner.eval()
F.nll_loss(model(x).log(), y)
""",
)

test_keras_changes = table(
    KERAS,
    """
=== a layer added to a deep copy
import copy
model = net(10)
served = copy.deepcopy(model)
served.add(Activation("softmax"))
model.compile("adam", losses.CategoricalCrossentropy(from_logits=True))
served.compile("adam", CCE)
=== a layer added to a clone
model = keras.models.clone_model(net(10))
model.add(Activation("softmax"))
model.compile("adam", CCE)  # expect: unresolved: model's layers cannot be followed
=== a method that nobody calls wraps the model
class Job:
    def __init__(self):
        self.model = net(10)
    def serve(self):
        self.model = Sequential([self.model, Activation("softmax")])
        self.model.compile("adam", SCCE)
    def learn(self):
        train(self.model, losses.SparseCategoricalCrossentropy(from_logits=True), y)
=== two methods add a softmax, and the script calls one
class Job:
    def __init__(self):
        self.model = net(10)
    def serve(self):
        self.model = Sequential([self.model, Activation("softmax")])
        self.model.compile("adam", SCCE)
    def export(self):
        self.model = Sequential([self.model, layers.Softmax()])
        self.model.compile("adam", SCCE)
Job().serve()
=== a fault that the replaced model shares
class Job:
    def __init__(self):
        self.model = net(10)
    def shrink(self):
        self.model = net(5)
        self.model.compile("adam", losses.SparseCategoricalCrossentropy(from_logits=True))
    def learn(self):
        self.model.compile("adam", SCCE)  # expect: error missing-activation
""",
)

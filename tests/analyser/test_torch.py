"""The ways of writing a PyTorch model, and of handling its output."""

from analyser.programs import TORCH, table

test_models = table(
    TORCH,
    """
=== forward
nn.CrossEntropyLoss()(Probs()(x), y)  # expect: error softmax-twice
=== forward called by name
F.nll_loss(input=Logits().forward(x), target=y)  # expect: error missing-activation
=== starred layers
layers = [nn.Linear(8, 8), nn.ReLU()]
layers += [nn.Linear(8, 1)]
layers.append(nn.Sigmoid())
nn.BCEWithLogitsLoss()(nn.Sequential(*layers)(x), y)  # expect: error sigmoid-twice
=== an OrderedDict
from collections import OrderedDict
model = nn.Sequential(OrderedDict([("fc", nn.Linear(8, 3)), ("out", nn.Softmax(dim=1))]))
F.nll_loss(model(x), y)  # expect: error missing-log
=== add_module
model = nn.Sequential()
model.add_module("fc", nn.Linear(8, 3))
model.add_module("out", nn.ReLU())
F.cross_entropy(model(x), y)  # expect: error wrong-activation
=== a slice drops the softmax
model = nn.Sequential(nn.Linear(8, 3), nn.Softmax(dim=1))
F.cross_entropy(model[:-1](x), y)
F.cross_entropy(model[0](x), y)
F.cross_entropy(nn.Sequential(*list(model.children())[:-1])(x), y)
=== the softmax is replaced
model = nn.Sequential(nn.Linear(8, 3), nn.Softmax(dim=1))
model[-1] = nn.Identity()
F.cross_entropy(model(x), y)
=== the softmax is deleted
model = nn.Sequential(nn.Linear(8, 3), nn.Softmax(dim=1))
del model[1]
F.cross_entropy(model(x), y)
=== a subclass of Sequential
class Head(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Linear(8, 1), nn.Sigmoid())
F.binary_cross_entropy_with_logits(Head()(x), y)  # expect: error sigmoid-twice
=== torchvision, with a new head
from torchvision import models
model = models.resnet18(pretrained=True)
model.fc = nn.Sequential(nn.Linear(model.fc.in_features, 5), nn.Softmax(dim=1))
F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== torchvision, with one layer of the head replaced
from torchvision.models import vgg16
model = vgg16()
model.classifier[6] = nn.Linear(4096, 5)
F.nll_loss(model(x), y)  # expect: error missing-activation
=== a head under a name that the backbone does not use
from torchvision import models
model = models.resnet18()
model.classifier = nn.Sequential(nn.Linear(512, 5), nn.Softmax(dim=1))
F.cross_entropy(model(x), y)
=== a layer appended to the backbone's head
from torchvision import models
model = models.vgg16()
model.classifier.add_module("out", nn.LogSoftmax(dim=1))
F.nll_loss(model(x), y)
=== timm
import timm
F.binary_cross_entropy(timm.create_model("resnet50", num_classes=1)(x), y)  # expect: error missing-activation
=== timm, with a new head
import timm
model = timm.create_model("efficientnet_b0")
model.classifier = nn.Sequential(nn.Linear(1280, 1), nn.Sigmoid())
F.binary_cross_entropy(model(x), y)
=== transformers
from transformers import AutoModelForSequenceClassification as Auto
model = Auto.from_pretrained("bert", num_labels=3)
F.nll_loss(model(**batch).logits, y)  # expect: error missing-activation
=== wrappers
model = torch.compile(nn.DataParallel(Probs().to(device)).cuda())
F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== a copy
import copy
F.cross_entropy(copy.deepcopy(Probs())(x), y)  # expect: error softmax-twice
=== a loaded model
F.nll_loss(torch.load("model.pt")(x), y)  # expect: unresolved: loaded from a file
=== a softmax on an unknown model
F.cross_entropy(torch.load("model.pt")(x).softmax(1), y)  # expect: error softmax-twice
=== Lightning
import lightning as L
class Task(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net, self.criterion = Probs(), nn.CrossEntropyLoss()
    def forward(self, x):
        return self.net(x)
    def step(self, batch):
        return self.criterion(self(batch[0]), batch[1])  # expect: error softmax-twice
    def training_step(self, batch, index):
        return self.step(batch)
    def validation_step(self, batch, index):
        return self.step(batch)
=== Lightning, with the model as an argument
import pytorch_lightning as pl
class Task(pl.LightningModule):
    def __init__(self, net):
        super().__init__()
        self.net = net
    def training_step(self, batch, index):
        x, y = batch
        return F.cross_entropy(self.net(x), y)  # expect: error softmax-twice
pl.Trainer().fit(Task(Probs()), loader)
""",
)

test_loops = table(
    TORCH,
    """
=== the last layer skips the activation
class MLP(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(a, b) for a, b in zip(sizes, sizes[1:]))
    def forward(self, x):
        for i, layer in enumerate(self.layers):
            x = F.relu(layer(x)) if i < len(self.layers) - 1 else layer(x)
        return x
F.cross_entropy(MLP([8, 8, 3])(x), y)
F.cross_entropy(MLP(config.sizes)(x), y)
=== the builder skips the last activation
layers = []
for i in range(depth):
    layers.append(nn.Linear(sizes[i], sizes[i + 1]))
    if i != depth - 1:
        layers.append(nn.ReLU())
F.cross_entropy(nn.Sequential(*layers)(x), y)
=== the builder drops the last activation
layers = []
for a, b in zip(sizes, sizes[1:]):
    layers += [nn.Linear(a, b), nn.ReLU()]
F.cross_entropy(nn.Sequential(*layers[:-1])(x), y)
layers.pop()
F.cross_entropy(nn.Sequential(*layers)(x), y)
=== the loop breaks before the last activation
for i in range(depth):
    x = nn.Linear(8, 8)(x)
    if i == depth - 1:
        break
    x = x.relu()
F.cross_entropy(x, y)
=== a flag for the last layer
def block(last):
    return nn.Sequential(nn.Linear(8, 8), nn.Identity() if last else nn.ReLU())
F.cross_entropy(nn.Sequential(*[block(i == n - 1) for i in range(n)])(x), y)
=== the last layer keeps the activation
for layer in nn.ModuleList([nn.Linear(8, 8), nn.Linear(8, 3)]):
    x = F.relu(layer(x))
F.cross_entropy(x, y)  # expect: error wrong-activation
=== a head after a loop of unknown length
layers = [nn.Sequential(nn.Linear(n, n), nn.ReLU()) for n in sizes]
F.cross_entropy(nn.Sequential(*layers, nn.Linear(8, 3), nn.Softmax(1))(x), y)  # expect: error softmax-twice
=== a later turn does not see the predictions of the one before
model = Logits()
while not done:
    out = model(x)
    F.cross_entropy(out, y).backward()
    out = out.softmax(1)
""",
)

test_operations = table(
    TORCH,
    """
=== shapes and devices keep the values
out = Probs()(x).view(-1, 10).unsqueeze(0).squeeze(0).contiguous().float().to(device)[mask]
F.cross_entropy(out, y)  # expect: error softmax-twice
=== permute
out = nn.Linear(8, 5)(x).softmax(-1).permute(0, 2, 1)
F.cross_entropy(out, y)  # expect: error softmax-twice
=== the log of probabilities
F.nll_loss(torch.log(Probs()(x)), y)
F.nll_loss((Probs()(x) + 1e-8).log(), y)
F.cross_entropy(Probs()(x).clamp(min=1e-8).log(), y)
=== exp undoes the log
F.nll_loss(torch.exp(F.log_softmax(Logits()(x), 1)), y)  # expect: error missing-log
=== log_softmax is harmless before cross-entropy
F.cross_entropy(Logits()(x).log_softmax(1), y)
=== log_softmax of probabilities
F.nll_loss(F.log_softmax(Probs()(x), dim=1), y)  # expect: error softmax-twice
=== logit undoes the sigmoid
F.binary_cross_entropy_with_logits(torch.logit(Logits()(x).sigmoid()), y)  # expect: unresolved: `torch.logit`
=== the batch axis
F.nll_loss(F.log_softmax(nn.Linear(64, 10)(x.view(-1, 64)), dim=0), y)  # expect: error softmax-batch-axis
=== axis 0 of a single example
F.nll_loss(F.log_softmax(Logits()(x).view(-1), dim=0).unsqueeze(0), y)
=== one score for each candidate
F.nll_loss(F.log_softmax(Logits(1)(x).squeeze(-1), dim=-1), y)
F.cross_entropy(Logits(1)(x).view(-1, 4), y)
=== scores joined into classes
F.cross_entropy(torch.cat([Logits(1)(x), Logits(1)(z)], dim=1), y)
=== one node
F.cross_entropy(nn.Linear(64, 1)(x.flatten(1)), y)  # expect: error categorical-one-node
=== one column of a softmax
F.binary_cross_entropy(Probs(2)(x)[:, 1], y)
=== an in-place activation as a statement
out = Logits(1)(x)
out.sigmoid_()
F.binary_cross_entropy(out, y)
=== a result that is thrown away
out = Logits(1)(x)
out.sigmoid()
F.binary_cross_entropy(out, y)  # expect: error missing-activation
=== some columns are overwritten
out = Logits(5)(x)
out[..., 4] = torch.sigmoid(out[..., 4])
F.binary_cross_entropy(out[..., 4], y)  # expect: unresolved: output is changed in place
=== clamped into range
F.binary_cross_entropy(Logits(1)(x).clamp(0, 1), y)  # expect: unresolved: arithmetic
=== tanh scaled into range
F.binary_cross_entropy(Logits(1)(x).tanh() * 0.5 + 0.5, y)  # expect: unresolved: arithmetic
=== tanh clipping of logits
F.cross_entropy(30 * torch.tanh(Logits()(x) / 30), y)
=== log-probabilities by hand
out = Logits()(x)
F.nll_loss(out - out.logsumexp(1, keepdim=True), y)
=== the same, in place
out = Logits()(x)
out -= torch.logsumexp(out, 1, keepdim=True)
F.nll_loss(out, y)
=== a weighted log, in a focal loss
p = Probs()(x)
F.nll_loss((1 - p) ** 2 * p.log(), y)  # expect: unresolved: arithmetic
=== a temperature
F.nll_loss(Logits()(x).div(2).softmax(1), y)  # expect: error missing-log
=== an in-place activation through an alias
out = Logits(1)(x)
same = out
torch.sigmoid_(same)
F.binary_cross_entropy(out, y)
=== nll_loss only gathers, in a focal loss
out = Logits()(x).log_softmax(1)
picked = -F.nll_loss(out.exp(), y, reduction="none")  # expect: unresolved: may only pick out
loss = ((1 - picked) ** 2 * F.nll_loss(out, y, reduction="none")).mean()
""",
)

test_other_uses_of_softmax = table(
    TORCH,
    """
=== attention
weights = F.softmax(nn.Linear(8, 1)(x), dim=1)
F.cross_entropy(Logits()((weights * x).sum(1)), y)
=== a mixture of experts
gate = Probs(2)(x)
F.cross_entropy(gate[:, :1] * Logits()(x) + gate[:, 1:] * Logits()(x), y)  # expect: unresolved: arithmetic
=== a gate on the logits
F.cross_entropy(torch.sigmoid(Logits()(x)) * Logits()(x), y)  # expect: unresolved: arithmetic
=== attention over values that are logits
F.cross_entropy(torch.bmm(Probs()(x), Logits()(z)), y)
=== a Dice term
out = nn.Conv2d(8, 1, 1)(x)
p = out.sigmoid()
loss = F.binary_cross_entropy_with_logits(out, y) + 1 - 2 * (p * y).sum() / (p.sum() + y.sum())
=== distillation
student, teacher = Logits()(x), Logits()(x)
loss = F.kl_div(F.log_softmax(student / T, 1), F.softmax(teacher / T, 1)) + F.cross_entropy(student, teacher.softmax(1))
=== distillation without the log
F.kl_div(F.softmax(Logits()(x) / T, 1), F.softmax(Logits()(x) / T, 1))  # expect: error missing-log
=== a softmax that is never called
class Net(Logits):
    def __init__(self):
        super().__init__()
        self.softmax = nn.Softmax(dim=1)
    def predict(self, x):
        return self.softmax(self(x))
F.cross_entropy(Net()(x), y)
=== names mean nothing
probabilities, logits = Logits()(x), Probs()(x)
F.cross_entropy(probabilities, y)
F.cross_entropy(logits, y)  # expect: error softmax-twice
=== features matched through a relu
F.mse_loss(Logits()(x).relu(), Logits()(z).relu())
=== a layer on a parameter
F.cross_entropy(F.linear(Logits()(x).relu(), weight), y)
=== an overridden __call__
class Net(Probs):
    def __call__(self, x):
        return super().__call__(x).log()
F.nll_loss(Net()(x), y)
""",
)

test_modes = table(
    TORCH
    + """
class Net(Logits):
    def forward(self, x):
        return self.fc(x) if self.training else self.fc(x).softmax(1)
model = Net()
""",
    """
=== training
F.cross_entropy(model(x), y).backward()
=== evaluation
model.eval()
F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== back to training
model.eval()
accuracy = model(x).argmax(1)
model.train()
F.cross_entropy(model(x), y)
=== the mode reaches children
outer = nn.Sequential(model).eval()
F.nll_loss(outer(x).log(), y)
=== each phase has its mode
for phase in ["train", "val"]:
    model.train(phase == "train")
    out = model(x)
    loss = F.cross_entropy(out, y) if phase == "train" else F.nll_loss(out.log(), y)
=== a function that nobody calls sets the mode
def evaluate():
    model.eval()
    return model(x)
def fit():
    return F.cross_entropy(model(x), y)
""",
)


test_hard_to_follow = table(
    TORCH,
    """
=== the last turn of a loop of unknown length
layers = nn.ModuleList([nn.Linear(a, b) for a, b in zip(sizes, sizes[1:])])
for i, layer in enumerate(layers):
    x = layer(x)
    if i != len(layers) - 1:
        x = F.relu(x)
F.cross_entropy(x, y)
F.nll_loss(x, y)  # expect: error missing-activation
=== a loss written by hand takes the softmax again
picked = F.log_softmax(Probs()(x), dim=1).gather(1, y)
(-picked.mean()).backward()  # expect: error softmax-twice
=== a loss written by hand on logits
picked = F.log_softmax(Logits()(x), dim=1).gather(1, y)
(-picked.mean()).backward()
=== outputs stored step by step
outputs = torch.zeros(steps, 32, 10)
for step in range(steps):
    outputs[step] = Probs()(x)
F.cross_entropy(outputs.view(-1, 10), y)  # expect: error softmax-twice
=== one shared node and a bias for each class
out = nn.Linear(8, 1)(x) + nn.Parameter(torch.zeros(10))
F.cross_entropy(out, y)
=== async as a keyword
F.cross_entropy(Probs()(x), y.cuda(async=True))  # expect: error softmax-twice
""",
)

"""What is done with an output after the loss."""

from analyser.programs import KERAS, TORCH, table

TRAINED = (
    TORCH
    + """
import pandas as pd
import torchmetrics
from scipy.special import expit
from sklearn import metrics
binary, classes, amounts = nn.Linear(64, 1), nn.Linear(64, 10), nn.Linear(64, 1)
for x, y in loader:
    F.binary_cross_entropy_with_logits(binary(x), y)
    F.cross_entropy(classes(x), y)
    F.mse_loss(amounts(x), y)
"""
)

test_thresholds = table(
    TRAINED,
    """
=== right ones
labels = binary(x) > 0, binary(x).sigmoid() > 0.5, expit(binary(x).numpy()).round(), amounts(x) > 0.5
=== a tuned one
labels = binary(x) > best_cut(binary(x), y)
=== logits at 0.5
labels = binary(x).detach().cpu().numpy() >= 0.5  # expect: warning wrong-threshold
=== by a method
labels = binary(x).data.gt(0.75).long()  # expect: warning wrong-threshold
=== by an option's default
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--cut", default=0.3)
labels = binary(x) > parser.parse_args().cut  # expect: warning wrong-threshold
=== rounded
labels = np.round(binary(x).numpy())  # expect: warning wrong-threshold
=== probabilities at 0
labels = binary(x).sigmoid() > 0  # expect: error wrong-threshold
=== a test of the range
assert (binary(x).sigmoid() > 0).all()
is_valid = binary(x).sigmoid() >= 0
=== log-probabilities
labels = classes(x).log_softmax(1) > 0.5  # expect: error wrong-threshold
=== only printed
print(binary(x) > 0.5)  # expect: warning wrong-threshold
=== a part of the head that the classes' loss does not take
detector = nn.Linear(64, 15)
F.cross_entropy(detector(x)[..., 5:], y)
kept = detector(x)[..., 4] > 0.1
=== another column than the loss takes
pair = nn.Linear(64, 2)
F.binary_cross_entropy_with_logits(pair(x)[:, 0], y)
is_long = pair(x)[:, 1] > 0.5
labels = pair(x)[:, 0] > 0.5  # expect: warning wrong-threshold
=== scaled to 0..1 first
out = binary(x)
labels = (out - out.min()) / (out.max() - out.min()) > 0.5
=== gathered in a list
scores = []
for x, y in loader:
    scores.append(binary(x).cpu())
labels = torch.cat(scores).numpy() > 0.5  # expect: warning wrong-threshold
=== extended one by one
scores = []
for x, y in loader:
    scores.extend(binary(x).tolist())
labels = np.array(scores) > 0.5  # expect: warning wrong-threshold
=== in a table
table = pd.DataFrame({"score": binary(x).numpy().ravel()})
table["label"] = table["score"] > 0.5  # expect: warning wrong-threshold
=== a branch that picks how to read it
out = binary(x)
labels = out > 0.5 if settings.gives_probabilities else out > 0
""",
)

test_argmax = table(
    TRAINED,
    """
=== right ones
labels = classes(x).argmax(1), np.argmax(classes(x).numpy(), axis=-1), classes(x)[0].argmax(0), classes(x).argmax()
=== over one node
labels = binary(x).argmax(dim=-1)  # expect: error wrong-argmax
=== guarded by the width
out = binary(x)
labels = out > 0 if out.shape[-1] == 1 else out.argmax(-1)
=== over the batch
_, labels = classes(x).max(0)  # expect: warning wrong-argmax
=== only the values, over the batch
peaks, _ = classes(x).max(0)
=== one example
action = classes(torch.tensor(state)).argmax(0)
=== over the models of an ensemble
best = torch.stack([classes(x), classes(z)]).argmax(0)
=== with no axis, for one example at a time
labels = [classes(x).argmax() for x, y in loader]
filled = np.zeros(len(x))
for i in range(len(x)):
    filled[i] = np.argmax(classes(x).numpy()[i])
scores = metrics.accuracy_score(y, labels), metrics.accuracy_score(y, np.array(labels)), metrics.f1_score(y, filled)
=== after a cut-off
labels = np.argmax(classes(x).softmax(1).numpy() > 0.5, axis=1)  # expect: warning wrong-argmax
=== with no axis
accuracy = metrics.accuracy_score(y, classes(x).argmax())  # expect: warning wrong-argmax
""",
)

test_activations = table(
    TRAINED,
    """
=== right ones
scores = (classes(x) / 2).softmax(1), binary(x).sigmoid(), classes(x).log_softmax(1).exp(), classes(x).sigmoid()
=== twice
scores = classes(x).softmax(1).softmax(-1)  # expect: warning softmax-twice
=== twice, with a temperature between
scores = (classes(x).softmax(-1) / temperature).softmax(-1)  # expect: warning softmax-twice
=== two sigmoids, then a cut
labels = binary(x).sigmoid().sigmoid() > 0.5  # expect: error wrong-threshold
=== over the batch
scores = classes(x).softmax(0)  # expect: warning softmax-batch-axis
=== of an output that is out of sight
labels = F.softmax(scores, dim=0).argmax(dim=1)  # expect: warning softmax-batch-axis
=== over one node
scores = binary(x).softmax(-1)  # expect: error softmax-one-node
=== attention over instances
weights = nn.Linear(64, 4)(x).sigmoid().softmax(0)
""",
)

test_metrics = table(
    TRAINED,
    """
=== right ones
metrics.roc_auc_score(y, binary(x)), metrics.f1_score(y, binary(x) > 0), metrics.log_loss(y, classes(x).softmax(1))
metrics.accuracy_score(classes(x).argmax(1), y), metrics.r2_score(y, amounts(x))
metrics.accuracy_score(y, amounts(x).round().long()), metrics.roc_auc_score(z > 0.5, binary(x))
torchmetrics.Accuracy(task="binary")(binary(x), y), torchmetrics.Accuracy("multiclass", num_classes=10)(classes(x), y)
=== cut in place
scores = binary(x).sigmoid().numpy()
def cut(values):
    values[values > 0.5] = 1
    values[values <= 0.5] = 0
cut(scores)
metrics.f1_score(y, scores)
=== hard labels for the AUC
metrics.roc_auc_score(y, classes(x).argmax(1))  # expect: warning ranking-metric-input
=== of scores that are out of sight
metrics.average_precision_score(y, scores[:, 3] > 0.5)  # expect: warning ranking-metric-input
=== scores for the accuracy
metrics.classification_report(y, classes(x).softmax(1).numpy())  # expect: error scores-as-labels
=== the top scores in place of their indices
top, _ = classes(x).topk(1)
correct = top.eq(y).sum()  # expect: warning scores-as-labels
=== a test against its own maximum
out = classes(x)
is_best = out == out.max(dim=1, keepdim=True).values
=== swapped
metrics.recall_score(binary(x) > 0, y)  # expect: warning swapped-metric-arguments
=== logits for a log loss
metrics.log_loss(y, classes(x).numpy())  # expect: error logits-as-probabilities
=== logits to sample from
np.random.choice(10, p=classes(x)[0].numpy())  # expect: error logits-as-probabilities
=== as a percentage
print(f"{binary(x).item():.1%}")  # expect: warning logits-as-probabilities
=== too few classes
torchmetrics.classification.MulticlassF1Score(9).update(classes(x).argmax(1), y)  # expect: warning metric-classes
=== in a collection
scores = torchmetrics.MetricCollection([torchmetrics.AUROC(task="multiclass", num_classes=5)])
scores.clone(prefix="val")(classes(x), y)  # expect: error metric-classes
=== Hugging Face's evaluate
import evaluate
evaluate.load("accuracy").compute(predictions=classes(x), references=y)  # expect: error scores-as-labels
""",
)

test_other_files = table(
    "",
    """
=== a script that loads the weights
import torch
from nets import Net
torch.nn.BCEWithLogitsLoss()(Net()(x), y)
--- nets.py
from torch import nn
class Net(nn.Module):
    def __init__(self):
        self.head = nn.Linear(8, 1)
    def forward(self, x):
        return self.head(x)
--- predict.py
import torch
from nets import Net
model = Net().eval()
model.load_state_dict(torch.load("weights.pt"))
labels = model(x) > 0.5  # expect: warning wrong-threshold
=== a broken head is reported once
import torch
model = torch.nn.Sequential(torch.nn.Linear(8, 3), torch.nn.Softmax(1))
torch.nn.CrossEntropyLoss()(model(x), y)  # expect: error softmax-twice
labels = model(x).softmax(1).argmax(1)
""",
)

test_keras = table(
    KERAS + "from sklearn import metrics\n",
    """
=== right
model = net(1, "sigmoid")
train(model, BCE, y)
metrics.f1_score(y, (model.predict(x) > 0.5).astype("int32"))
metrics.f1_score(y, np.where(model.predict(x) > 0.5, 1, 0))
=== probabilities for a report
model = net(3, "softmax")
train(model, CCE, y)
metrics.confusion_matrix(y, model.predict(x))  # expect: error scores-as-labels
=== a metric object in a loop
model = net(1)
losses.BinaryCrossentropy(from_logits=True)(y, model(x))
keras.metrics.AUC(from_logits=True).update_state(y, model(x))
keras.metrics.Recall().update_state(y, model(x))  # expect: warning wrong-threshold
""",
)

test_models_out_of_sight = table(
    TORCH + "from sklearn import metrics\nout = elsewhere(x)\n",
    """
=== read as its loss says
F.binary_cross_entropy_with_logits(out, y)  # expect: unresolved: elsewhere
labels = out.sigmoid() > 0.5, out > 0
=== logits at 0.5
F.binary_cross_entropy_with_logits(out, y)  # expect: unresolved: elsewhere
labels = out > 0.5  # expect: warning wrong-threshold
=== a second sigmoid
F.binary_cross_entropy(out, y)  # expect: unresolved: elsewhere
scores = torch.sigmoid(out)  # expect: warning sigmoid-twice
=== an argmax over the batch
F.cross_entropy(out.logits, y)  # expect: unresolved: elsewhere
labels = out.logits.argmax(0)  # expect: warning wrong-argmax
=== scores as labels
F.cross_entropy(out, y)  # expect: unresolved: elsewhere
metrics.f1_score(y, out.detach().numpy())  # expect: warning scores-as-labels
=== a second loss is not judged by the first
F.cross_entropy(out, y)  # expect: unresolved: elsewhere
F.nll_loss(out, y)  # expect: unresolved: elsewhere
""",
)

test_other_ways = table(
    TRAINED,
    """
=== labels written in place
scores = binary(x).sigmoid().numpy()
scores[scores >= 0.5] = 1
scores[scores < 0.5] = 0
metrics.roc_auc_score(y, scores)  # expect: warning ranking-metric-input
=== only the small ones are dropped
scores = binary(x).sigmoid().numpy()
scores[scores < 0.1] = 0
metrics.roc_auc_score(y, scores)
=== labels written into zeros
labels = np.zeros(shape)
labels[np.where(binary(x).sigmoid() >= 0.5)] = 1
metrics.f1_score(y, labels)
metrics.roc_auc_score(y, labels)  # expect: warning ranking-metric-input
=== labels the other way round
metrics.roc_auc_score(y, 1 - classes(x).argmax(1))  # expect: warning ranking-metric-input
=== MONAI's post-processing
from monai.metrics import DiceMetric
from monai.transforms import Activations, AsDiscrete, Compose, EnsureType
DiceMetric()(Compose([EnsureType(), Activations(sigmoid=True), AsDiscrete(threshold=0.5)])(binary(x)), y)
AsDiscrete(threshold=0.5)(binary(x))  # expect: warning wrong-threshold
DiceMetric()(binary(x), y)  # expect: warning scores-as-labels
=== a metric's own cut-off
import segmentation_models_pytorch as smp
smp.metrics.get_stats(binary(x).sigmoid(), y, mode="binary", threshold=0.5)
smp.metrics.get_stats(binary(x), y, mode="binary", threshold=0.5)  # expect: warning wrong-threshold
=== a traced model
model = nn.Sequential(nn.Flatten(), nn.Linear(8, 3), nn.Softmax(dim=0))  # expect: warning softmax-batch-axis
torch.jit.trace(model, x)
=== predict_proba
class Estimator:
    def predict_proba(self, x):
        return classes(x).numpy()  # expect: warning logits-as-probabilities
Estimator().predict_proba(x)
""",
)

test_unseen_values = table(
    TRAINED,
    """
=== the same values as scores and as labels
found = predictions_of(x)
auc = metrics.roc_auc_score(y, found.cpu().numpy())  # expect: warning ranking-metric-input
f1 = metrics.f1_score(y, found)
=== cut in between
found = predictions_of(x)
auc = metrics.roc_auc_score(y, found)
found[found > best] = 1
f1 = metrics.f1_score(y, found)
=== one or the other
found = predictions_of(x)
score = metrics.roc_auc_score(y, found) if settings.ranks else metrics.f1_score(y, found)
=== a library's model, run again
import zoo
model = zoo.build()
F.binary_cross_entropy(model(x)[0].sigmoid().view(-1), y)
labels = model(z)[0] > 0.5  # expect: warning wrong-threshold
others = model(z)[1] > 0.5, model(z, activate=True)[0] > 0.5
=== a library's object that only passes values on
import zoo
cluster = zoo.Cluster()
F.cross_entropy(cluster.gather(out), y)  # expect: unresolved: cannot be followed
score = metrics.precision_score(cluster.gather(y), guesses)
=== a model that may be the project's own, run again
def run(model):
    F.binary_cross_entropy_with_logits(model(x), y)  # expect: unresolved: nothing shows
    return model(z) > 0.5
=== a hand-written loss shows the classes
def run(model):
    out = model(x)
    loss = -(F.one_hot(y) * F.log_softmax(out, dim=1)).sum(1).mean()
    return (out.argmax(0) == y).sum()  # expect: warning wrong-argmax
=== one-hot labels show the classes
F.cross_entropy(classes(x)[:, -length:], y)
hits = classes(x)[:, -length:].argmax(0) == y.argmax(-1)  # expect: warning wrong-argmax
=== a head that scores candidates
def score(x):
    return torch.einsum("bd,bcd->bc", classes(x), classes(names))
F.cross_entropy(score(x), y)
hits = score(x).softmax(0).argmax(-1) == y  # expect: warning softmax-batch-axis
=== class 0 of a head whose size is not known
head = nn.Linear(64, count)
F.cross_entropy(head(x), y)
own = metrics.roc_auc_score(y == 0, head(x).softmax(1)[:, 0])
auc = metrics.roc_auc_score(y, head(x).softmax(1)[:, 0])  # expect: warning ranking-metric-input
=== a sampler that takes logits
import jax
drawn = jax.random.categorical(key, classes(x))
drawn = jax.random.categorical(key, classes(x).softmax(-1))  # expect: warning softmax-twice
=== a temperature between two softmaxes
scores = (classes(x).softmax(-1) / 0.8).softmax(-1)  # expect: warning softmax-twice
""",
)

test_ways_to_a_use = table(
    TRAINED,
    """
=== a tuple of which only the start is known
outputs = (loss, binary(x)) + encoded[2:]
_, logits = outputs[:2]
labels = logits > 0.5  # expect: warning wrong-threshold
others = outputs[2] > 0.5
=== a head that gives its loss a batch
class Pooled(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Linear(8, 8), nn.Linear(16, 4)
    def forward(self, x):
        h = self.embed(x)
        return self.head(torch.cat([h.max(1)[0], h.mean(1)], 1))
model = Pooled()
F.cross_entropy(model(x), y)
one = model(x)[0].softmax(0)
labels = model(x).argmax(0)  # expect: warning wrong-argmax
=== a head that gives one example
class Bag(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Linear(8, 8), nn.Linear(8, 4)
    def forward(self, x):
        return self.head(self.embed(x).mean(0))
model = Bag()
F.cross_entropy(model(x).unsqueeze(0), y)
label = model(x).softmax(0).argmax(0)
=== single examples that are gathered into a batch
rows = [classes(x)[0].softmax(0) for x, y in loader]
labels, positive = torch.stack(rows).argmax(1), np.array(rows)[:, 1]
label = classes(x)[0].softmax(0).unsqueeze(0).argmax(1), classes(x)[0].softmax(0)[None].argmax(1)
=== one branch applies what every path then applies
scores = load_scores()
if settings.plain:
    scores = scores.softmax(1)
labels = scores.softmax(1).argmax(1)  # expect: warning softmax-twice
=== each branch applies it once
scores = load_scores()
if settings.early:
    scores = scores.softmax(1)
labels = (scores.softmax(1) if settings.late else scores).argmax(1)
=== an argmax only if there are several nodes
def accuracy(out, y):
    if len(out.shape) > 1 and sizes(out) > 1:
        out = out.argmax(1)
    return (out == y).sum()
accuracy(classes(x), y)
=== a metric that also takes labels
def accuracy(out, y):
    if out.ndim == 1:
        return out.eq(y).sum()
    return out.argmax(1).eq(y).sum()
accuracy(classes(x), y)
=== a softmax on another axis than the argmax
right = classes(x).softmax(2).max(2)[1], classes(x).softmax(1).permute(0, 2, 1).argmax(2)
_, labels = classes(x).softmax(1).max(2)  # expect: warning softmax-wrong-axis
=== the best log-probability, and not its class
hits = classes(x).log_softmax(1).max(1)[0] == y  # expect: warning scores-as-labels
=== the same rows as labels and as scores
found = predictions_of(x)
f1 = metrics.f1_score(y, found[held_out])
other = metrics.roc_auc_score(y, found[others])
auc = metrics.roc_auc_score(y, found[held_out])  # expect: warning ranking-metric-input
=== a helper that picks how to read, called twice
def labels_of(out):
    return out.argmax(-1) if width_of(out) > 1 else out > 0
first, second = labels_of(binary(x)), labels_of(binary(z))
=== the last steps of a sequence
tagger = nn.Linear(8, 5)
def tags():
    return tagger(x.view(4, 9, 8))[:, -3:]
F.cross_entropy(tags().reshape(-1, 5), y)
right, labels = tags().argmax(2), tags().argmax(0)  # expect: warning wrong-argmax
=== a fault on both sides of a test
def evaluate():
    outline = binary(x) > 0
    return binary(x).sigmoid() > 0  # expect: error wrong-threshold
evaluate() if settings.quick else (print("slow"), evaluate())
=== a table of predictions
table = pd.DataFrame(binary(x).sigmoid().round().numpy())
score = metrics.average_precision_score(y, table.values)  # expect: warning ranking-metric-input
=== a branch that the option's choices rule out
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--cut", default="zero", choices=["zero", "tuned"])
if parser.parse_args().cut == "half":
    F.nll_loss(classes(x), y)
=== probabilities that are pooled by attention
clip = (classes(x).sigmoid() * amounts(x).softmax(-2)).sum(-2)
F.binary_cross_entropy_with_logits(clip, y)  # expect: warning sigmoid-twice
""",
)

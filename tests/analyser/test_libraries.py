"""The losses, layers and wrappers of libraries that build on PyTorch and Keras."""

from pathlib import Path

import pytest
from analyser.programs import KERAS, TORCH, examine, table

import outlayer

test_monai = table(
    TORCH
    + """
import monai
from monai.losses import DeepSupervisionLoss, DiceCELoss, DiceLoss, FocalLoss, MaskedLoss
from monai.networks.nets import DynUNet, SwinUNETR, UNet
squashed = nn.Sequential(nn.Conv2d(1, 1, 1), nn.Sigmoid())
""",
    """
=== Dice needs to be told to apply an activation
model = UNet(2, 1, 3, (4, 8), (2,))
DiceLoss(softmax=True)(model(x), y)
DiceLoss(other_act=torch.sigmoid)(model(x), y)
DiceLoss()(model(x).softmax(1), y)
DiceLoss()(squashed(x), y)
monai.losses.dice.DiceLoss()(model(x), y)  # expect: error missing-activation
=== an option repeats the model's activation
DiceLoss(True, False, True)(squashed(x), y)  # expect: error sigmoid-twice
=== the Dice term gets logits
model = SwinUNETR(in_channels=1, out_channels=14)
DiceCELoss(to_onehot_y=True, softmax=True)(model(x), y)
DiceCELoss(to_onehot_y=True)(model(x), y)  # expect: error missing-activation
=== the other term gets probabilities
DiceCELoss()(squashed(x), y)  # expect: error sigmoid-twice
=== softmax is skipped on one channel
DiceLoss(sigmoid=True)(UNet(2, 1, 1)(x), y)
DiceLoss(softmax=True)(UNet(2, 1, 1)(x), y)  # expect: error missing-activation
=== an unknown option
DiceLoss(**settings)(UNet(2, 1, 1)(x), y)  # expect: unresolved: whether `sigmoid` is set
=== a replaced head
model = SwinUNETR(in_channels=1, out_channels=1)
model.out = nn.Sequential(nn.Conv3d(48, 1, 1), nn.Sigmoid())
DiceLoss()(model(x), y)
=== focal loss takes logits
FocalLoss()(UNet(2, 1, 1)(x), y)
FocalLoss()(squashed(x), y)  # expect: error sigmoid-twice
=== inferers
from monai.inferers import SlidingWindowInferer, sliding_window_inference
DiceLoss()(SlidingWindowInferer(96)(x, squashed), y)
DiceLoss()(sliding_window_inference(x, 96, 4, UNet(2, 1, 2)), y)  # expect: error missing-activation
=== single examples
for output in monai.data.decollate_batch(UNet(2, 1, 2)(x)):
    DiceLoss()(output[None], y)  # expect: error missing-activation
=== deep supervision
DeepSupervisionLoss(DiceLoss(softmax=True))(DynUNet(3, 1, 2)(x).unbind(1), y)
DeepSupervisionLoss(DiceLoss())([squashed(x), UNet(2, 1, 1)(x)], y)  # expect: error missing-activation
=== a mask
MaskedLoss(DiceLoss())(UNet(2, 1, 1)(x), y, mask)  # expect: error missing-activation
=== an engine
from monai.engines import SupervisedTrainer
SupervisedTrainer(device, 9, loader, UNet(2, 1, 1), optimizer, DiceLoss()).run()  # expect: error missing-activation
""",
)

test_losses = table(
    TORCH,
    """
=== segmentation_models.pytorch
import segmentation_models_pytorch as smp
squashed, raw = smp.Unet(classes=1, activation="sigmoid"), smp.Unet(classes=1)
smp.losses.DiceLoss("binary")(raw(x), y)
smp.losses.DiceLoss("binary", from_logits=False)(squashed(x), y)
smp.utils.losses.DiceLoss()(squashed(x), y)
smp.utils.losses.DiceLoss(activation="sigmoid")(raw(x), y)
smp.losses.JaccardLoss("binary")(squashed(x), y)  # expect: error sigmoid-twice
smp.losses.TverskyLoss("binary", from_logits=False)(raw(x), y)  # expect: error missing-activation
=== a head of segmentation_models.pytorch
from segmentation_models_pytorch.base.heads import SegmentationHead
F.cross_entropy(SegmentationHead(8, 3, activation="softmax")(x), y)  # expect: error softmax-twice
=== timm
from timm.data import Mixup
from timm.loss import SoftTargetCrossEntropy
from timm.utils import ModelEmaV2, NativeScaler
x, y = Mixup(num_classes=10)(x, y)
NativeScaler()(SoftTargetCrossEntropy()(Logits()(x), y), optimizer)
SoftTargetCrossEntropy()(ModelEmaV2(Probs()).module(x), y)  # expect: error softmax-twice
=== Mixup makes 1,000 columns by default
from timm.data.mixup import Mixup
x, y = Mixup()(x, y)
F.cross_entropy(Logits()(x), y)  # expect: error node-count
=== a timm head
from timm.models.layers import ClassifierHead
F.nll_loss(ClassifierHead(512, 10)(x), y)  # expect: error missing-activation
=== a conditional random field
from torchcrf import CRF
tagger, crf = nn.Sequential(nn.Embedding(50, 8), nn.LSTMCell(8, 8), nn.Linear(8, 5)), CRF(5)
loss = -crf(tagger(torch.zeros(4, 7, dtype=torch.long)), torch.randint(5, (4, 7)))
loss = -crf(tagger(x).softmax(-1), y)  # expect: error softmax-twice
=== kornia
import kornia
kornia.losses.focal_loss(Logits()(x), y, 0.5)
kornia.losses.DiceLoss()(Probs()(x), y)  # expect: error softmax-twice
=== pytorch-toolbelt
from pytorch_toolbelt import losses as L
L.DiceLoss("multiclass")(Logits()(x), y)
L.BinaryFocalLoss()(Logits()(x).sigmoid(), y)  # expect: error sigmoid-twice
=== embeddings
from pytorch_metric_learning import losses
losses.NTXentLoss()(Logits()(x), y).backward()
nn.TripletMarginLoss()(Logits()(a), Logits()(b), Logits()(c)).backward()
=== fastai
from fastai.vision.all import *
Learner(dls, Logits(), loss_func=CrossEntropyLossFlat())
Learner(dls, Probs(), loss_func=LabelSmoothingCrossEntropy())  # expect: error softmax-twice
vision_learner(dls, resnet18, loss_func=BCELossFlat())  # expect: error missing-activation
=== class weights
weights = torch.tensor([1.0, 5.0]).to(device)
nn.CrossEntropyLoss(weights)(Logits(2)(x), y)
nn.CrossEntropyLoss(torch.tensor([1.0, 5.0, 2.0])[1:])(Logits(2)(x), y)
nn.CrossEntropyLoss(torch.tensor([1.0, *others]))(Logits(5)(x), y)
F.cross_entropy(Logits(3)(x), y, weight=weights)  # expect: error class-weights
=== class weights that are filled in
weights = torch.ones(4)
weights[0] = 0.1
nn.CrossEntropyLoss(weight=weights)(Logits(4)(x), y)
nn.CrossEntropyLoss(weight=weights.cuda())(Logits(5)(x), y)  # expect: error class-weights
=== the weight of the positive class
nn.BCEWithLogitsLoss(pos_weight=torch.tensor([5.0]))(Logits(3)(x), y)
nn.BCEWithLogitsLoss(pos_weight=torch.ones(7))(nn.Conv1d(3, 2, 1)(x), y)
nn.BCEWithLogitsLoss(pos_weight=torch.FloatTensor([1, 5]))(Logits(1)(x), y)  # expect: error class-weights
=== labels of -1 and 1
flags, model = torch.randint(0, 2, (8, 1)), Logits(1)
nn.SoftMarginLoss()(model(x), 2 * flags - 1)
nn.SoftMarginLoss()(model(x), flags)  # expect: error label-range
=== pairs
F.margin_ranking_loss(Logits(1)(a), Logits(1)(b), torch.ones(8))
nn.CosineEmbeddingLoss()(Logits()(a), Logits()(b), torch.tensor([0, 1, 1, 0]))  # expect: error label-range
""",
)

test_geometric = table(
    TORCH + "from torch_geometric.nn import GCN, APPNP, GCNConv, GINConv, MLP, SAGEConv, Sequential, global_add_pool\n",
    """
=== layers and models
F.cross_entropy(global_add_pool(MLP([8, 8, 3])(x), batch), y)
F.nll_loss(APPNP(10, 0.1)(GCN(8, 16, 2, 3)(x, edges), edges), y)  # expect: error missing-activation
F.cross_entropy(GINConv(Probs())(x, edges), y)  # expect: error softmax-twice
F.nll_loss(SAGEConv(8, 3, normalize=True)(x, edges), y)  # expect: unresolved: these options
=== named steps
model = Sequential("x, edges", [(GCNConv(8, 3), "x, edges -> h"), (nn.Softmax(1), "h -> p"), (nn.Identity(), "h -> h")])
F.cross_entropy(model(x, edges), y)
model = Sequential("x, edges", [(GCNConv(8, 3), "x, edges -> x"), nn.Softmax(1)])
F.cross_entropy(model(x, edges), y)  # expect: error softmax-twice
""",
)

test_wrappers = table(
    TORCH,
    """
=== Fabric
import lightning as L
def train(fabric, model):
    model, optimizer = fabric.setup(model, torch.optim.Adam(model.parameters()))
    fabric.backward(F.cross_entropy(model(x), y))  # expect: error softmax-twice
L.Fabric().launch(train, Probs())
=== DeepSpeed
import deepspeed
engine, optimizer, _, _ = deepspeed.initialize(args=args, model=Probs())
engine.backward(F.cross_entropy(engine(x), y))  # expect: error softmax-twice
=== an average of the weights, in mixed precision
@torch.autocast("cuda")
def step(model):
    return F.cross_entropy(model(x), y)  # expect: error softmax-twice
torch.amp.GradScaler().scale(step(torch.optim.swa_utils.AveragedModel(Probs()))).backward()
=== skorch takes the logarithm by default
from skorch import NeuralNetBinaryClassifier, NeuralNetClassifier
NeuralNetClassifier(Probs).fit(x, y)
NeuralNetClassifier(Logits, criterion=nn.CrossEntropyLoss)
NeuralNetBinaryClassifier(Logits, module__classes=1).fit(x, y)
NeuralNetClassifier(Logits(), criterion=nn.NLLLoss()).fit(x, y)  # expect: error missing-activation
=== a pipeline may give a skorch net other settings
from skorch import NeuralNetClassifier
Pipeline([("net", NeuralNetClassifier(Logits))]).fit(x, y)  # expect: warning missing-activation
=== a search sets skorch's loss
from skorch import NeuralNetClassifier
from sklearn.model_selection import GridSearchCV
GridSearchCV(NeuralNetClassifier(Logits), {"criterion": [nn.CrossEntropyLoss]}).fit(x, y)
F.cross_entropy(Logits()(x), y)
=== a skorch module with a branch on a setting
from skorch import NeuralNetClassifier
class Net(Logits):
    def __init__(self, bias=True):
        super().__init__()
        self.bias = bias
    def forward(self, x):
        return self.fc(x) if self.bias else self.fc(2 * x)
NeuralNetClassifier(Net).fit(x, y)  # expect: error missing-activation
=== skorch with labels
from skorch import NeuralNetClassifier
NeuralNetClassifier(Probs, module__classes=3).fit(x, np.random.randint(0, 5, 99))  # expect: error node-count
=== a skorch net with a loss of its own
from skorch import NeuralNetClassifier
class Net(NeuralNetClassifier):
    def get_loss(self, output, y):
        return F.cross_entropy(Logits()(x), y)
Net(Logits).fit(x, y)
=== Lightning gives the validation step its batches
import lightning as L
from torch.utils.data import DataLoader, TensorDataset
class Task(L.LightningModule):
    def validation_step(self, batch, index):
        return F.cross_entropy(Logits(3)(batch[0]), batch[1])  # expect: error node-count
L.Trainer().fit(Task(), None, DataLoader(TensorDataset(x, torch.randint(0, 5, (99,)))))
=== Lightning hands the steps' results to the end of the epoch
import pytorch_lightning as pl
class Task(pl.LightningModule):
    def test_step(self, batch, index):
        return {"output": Probs()(batch)}
    def test_epoch_end(self, results):
        for result in results:
            F.cross_entropy(result["output"], y)  # expect: error softmax-twice
trainer = pl.Trainer()
trainer.fit(Task())
trainer.test()
=== Lightning's predictions
import lightning as L
class Task(L.LightningModule):
    def predict_step(self, batch):
        return Probs()(batch)
for output in L.Trainer().predict(Task(), loader):
    F.cross_entropy(output, y)  # expect: error softmax-twice
""",
)

test_keras = table(
    KERAS,
    """
=== KerasHub's classifiers give logits
import keras_hub, keras_nlp
train(keras_hub.models.BertTextClassifier.from_preset("bert", num_classes=4, activation="softmax"), SCCE, y)
keras_hub.models.ImageClassifier.from_preset("resnet").compile(loss=SCCE)  # expect: unresolved: preset
keras_nlp.models.BertClassifier.from_preset("b", num_classes=4).compile(loss=SCCE)  # expect: error missing-activation
=== KerasCV's gives probabilities
import keras_cv
train(keras_cv.models.ImageClassifier(backbone, 3), SCCE, y)
=== focal losses
import tensorflow_addons as tfa
train(net(3, "softmax"), losses.SparseCategoricalFocalCrossentropy(), y)
train(net(1, "sigmoid"), tfa.losses.SigmoidFocalCrossEntropy(), y)
net(1).compile(loss=tfa.losses.sigmoid_focal_crossentropy)  # expect: error missing-activation
=== Dice and Tversky
train(net(1, "sigmoid"), losses.Dice(), y)
net(1).compile(loss=losses.Tversky())  # expect: error missing-activation
=== TFLearn
import tflearn
tflearn.regression(tflearn.fully_connected(x, 10, activation="softmax"))
tflearn.regression(tflearn.fully_connected(x, 1), loss="binary_crossentropy")
tflearn.regression(tflearn.layers.core.fully_connected(x, 10))  # expect: error missing-activation
=== TF-Slim ends in a ReLU by default
slim = tf.contrib.slim
tf.losses.softmax_cross_entropy(y, slim.fully_connected(x, 10, activation_fn=None))
tf.losses.softmax_cross_entropy(y, tf.contrib.layers.fully_connected(x, 10))  # expect: error wrong-activation
=== unless a scope says otherwise
import tf_slim as slim
with slim.arg_scope([slim.fully_connected], activation_fn=None):
    tf.losses.softmax_cross_entropy(y, slim.fully_connected(x, 10))  # expect: unresolved: activation is not known
""",
)


@pytest.mark.parametrize(
    ("activation", "decorator", "severity"),
    [("tf.nn.softmax", "", "error"), ("tf.nn.softmax", "@tf.function", "warning"), ("'softmax'", "", "warning")],
)
def test_tensorflow_recovers_logits_in_a_graph_or_from_a_keras_activation(write, activation, decorator, severity):
    source = f"""import tensorflow as tf
head = tf.keras.layers.Dense(3, activation={activation})  # expect: {severity} softmax-twice
{decorator}
def step(x, y):
    with tf.GradientTape() as tape:
        return tf.keras.losses.SparseCategoricalCrossentropy(from_logits=True)(y, head(x))
step(x, y)
"""
    examine(write, {"main.py": source})


def test_a_message_names_the_loss(write):
    source = TORCH + "import monai\nmonai.losses.DiceLoss(softmax=True)(Probs()(x), y)\n"
    (finding,) = outlayer.lint(write("main.py", source)).findings
    assert finding.message.startswith("monai.losses.DiceLoss applies softmax itself")


def test_a_fix_gives_slim_no_name_for_an_activation(write, run):
    source = "import tensorflow as tf\ntf.losses.softmax_cross_entropy(y, tf.contrib.slim.fully_connected(x, 3, {}))\n"
    write("main.py", source.format("activation_fn=tf.nn.softmax"))
    run("lint", "main.py", "--fix", "--unsafe-fixes")
    assert Path("main.py").read_text() == source.format("activation_fn=None")

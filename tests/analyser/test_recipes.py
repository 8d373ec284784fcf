"""Faults in the shapes that whole training scripts take."""

from analyser.programs import KERAS, TORCH, table

test_torch = table(
    TORCH,
    """
=== phases, autocast and a progress bar
from tqdm import tqdm
def fit(model, criterion, loaders):
    for epoch in range(25):
        for phase in ["train", "val"]:
            model.train() if phase == "train" else model.eval()
            for i, batch in enumerate(tqdm(loaders[phase])):
                x, y = (part.cuda() for part in batch)
                with torch.set_grad_enabled(phase == "train"), torch.cuda.amp.autocast():
                    out = model(x)
                    _, predicted = torch.max(out, 1)
                    loss = criterion(out, y)  # expect: error softmax-twice
    return model
model = Probs()
if torch.cuda.device_count() > 1:
    model = nn.DataParallel(model)
model.apply(init).load_state_dict(torch.load("weights.pt"))
model = fit(model, nn.CrossEntropyLoss().cuda(), loaders)
=== a command made by a decorator
import click
@click.command()
@click.option("--rate", default=0.1)
def main(rate):
    F.cross_entropy(Probs()(x), y)  # expect: error softmax-twice
main()
=== mixup
def mixed(criterion, out, a, b, share):
    return share * criterion(out, a) + (1 - share) * criterion(out, b)  # expect: error softmax-twice
mixed(nn.CrossEntropyLoss(), Probs()(x), a, b, 0.3)
=== a model that is handed to unknown code first
import wandb
from torchsummary import summary
model = Probs()
wandb.watch(model), summary(model, (64,))
F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== a registry filled by a decorator
MODELS = {}
def register(cls):
    MODELS[cls.__name__] = cls
    return cls
@register
class Net(Probs):
    pass
F.cross_entropy(MODELS[args.model]()(x), y)  # expect: error softmax-twice
=== a classmethod builds the model
class Net(Probs):
    @classmethod
    def create(cls, config):
        return cls(config.classes)
F.cross_entropy(Net.create(config)(x), y)  # expect: error softmax-twice
=== an old-style constructor and Variable
from torch.autograd import Variable
class Net(Probs):
    def __init__(self):
        Probs.__init__(self, 5)
    def forward(self, x):
        return super(Net, self).forward(Variable(x))
F.cross_entropy(Net()(x).type(torch.float32), Variable(y))  # expect: error softmax-twice
=== a namespace of parts
from types import SimpleNamespace
parts = SimpleNamespace(model=Probs(), loss=nn.CrossEntropyLoss())
parts.loss(parts.model(x), y)  # expect: error softmax-twice
=== the walrus
if (out := Probs()(x)) is not None:
    F.cross_entropy(out, y)  # expect: error softmax-twice
=== an output that may be a tuple
out = Probs()(x)
if isinstance(out, (tuple, list)):
    out = out[0]
F.cross_entropy(out, y)  # expect: error softmax-twice
=== a segmentation head, upsampled
out = F.interpolate(nn.Conv2d(8, 1, 1)(x).sigmoid(), scale_factor=2)
F.binary_cross_entropy_with_logits(out, y)  # expect: error sigmoid-twice
=== a pooled head
out = nn.Sequential(nn.Conv2d(8, 10, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten())(x)
F.nll_loss(out, y)  # expect: error missing-activation
=== shifted tokens
out = Probs()(x)[..., :-1, :].contiguous()
F.cross_entropy(out.reshape(-1, out.size(-1)), y[..., 1:].view(-1))  # expect: error softmax-twice
=== a critic on real and fake
critic, criterion = nn.Sequential(nn.Conv2d(3, 1, 4), nn.Sigmoid()), nn.BCEWithLogitsLoss()
real = criterion(critic(x).view(-1), torch.ones(64))  # expect: error sigmoid-twice
fake = criterion(critic(generator(z).detach()).view(-1), torch.zeros(64))
=== a weight-normalised head
F.nll_loss(nn.utils.weight_norm(nn.Linear(8, 3))(x), y)  # expect: error missing-activation
=== a graph network's masked nodes
from torch_geometric.nn import GCNConv
F.nll_loss(GCNConv(8, 3)(x, edges).softmax(dim=1)[mask], y[mask])  # expect: error missing-log
=== a trainer's compute_loss
from transformers import Trainer
class Weighted(Trainer):
    def compute_loss(self, model, inputs):
        return nn.CrossEntropyLoss()(model(**inputs).logits.softmax(-1), y)  # expect: error softmax-twice
=== a dict of losses, looped over
criteria = {"kind": nn.CrossEntropyLoss(), "value": nn.MSELoss()}
outputs = {"kind": Probs()(x), "value": Logits(1)(x)}
total = sum(criterion(outputs[name], y[name]) for name, criterion in criteria.items())  # expect: error softmax-twice
=== a model for each fold
models = [Probs() for fold in range(folds)]
for model in models:
    F.cross_entropy(model(x), y)  # expect: error softmax-twice
=== a TensorDataset
from sklearn.datasets import load_iris
from torch.utils.data import DataLoader, TensorDataset
x, y = load_iris(return_X_y=True)
for x, y in DataLoader(TensorDataset(torch.FloatTensor(x), torch.from_numpy(y).long())):
    F.cross_entropy(Logits(2)(x), y)  # expect: error node-count
=== a loss in a finally-guarded loop
try:
    while True:
        F.cross_entropy(Probs()(next(batches)), y)  # expect: error softmax-twice
except KeyboardInterrupt:
    pass
=== a worker started by spawn
import torch.multiprocessing as mp
def worker(rank, model):
    model = nn.parallel.DistributedDataParallel(nn.SyncBatchNorm.convert_sync_batchnorm(model))
    F.cross_entropy(model(x), y)  # expect: error softmax-twice
mp.spawn(worker, args=(Probs(),))
=== a loss by name
getattr(nn, "CrossEntropyLoss")()(Probs()(x), y)  # expect: error softmax-twice
=== einops
from einops import rearrange
F.cross_entropy(rearrange(Probs()(x), "b t c -> (b t) c"), y)  # expect: error softmax-twice
=== checkpointing
from torch.utils.checkpoint import checkpoint
F.cross_entropy(checkpoint(Probs(), x), y)  # expect: error softmax-twice
=== a torchvision segmentation model
from torchvision.models.segmentation import deeplabv3_resnet50
F.binary_cross_entropy(deeplabv3_resnet50(num_classes=1)(x)["out"], y)  # expect: error missing-activation
""",
)

test_keras = table(
    KERAS,
    """
=== a builder handed to a wrapper
from scikeras.wrappers import KerasClassifier
def build():
    model = net(1, "softmax")
    model.compile(loss=BCE)  # expect: error softmax-one-node
    return model
KerasClassifier(build).fit(x, y)
=== a strategy's scope, in each fold
for fold, (a, b) in enumerate(model_selection.KFold().split(x)):
    with tf.distribute.MirroredStrategy().scope():
        model = net(3)
        model.compile(keras.optimizers.Adam(), CCE, ["accuracy"])  # expect: error missing-activation
    model.fit(x[a], y[a])
=== a checkpoint or a new model
model = keras.models.load_model(path) if os.path.exists(path) else net(3)
model.compile(loss=CCE)  # expect: error missing-activation, unresolved: loaded from a file
=== a model that is plotted before it is compiled
model = net(3)
keras.utils.plot_model(model), model.summary(), print(model), model.build((None, 8)), model.load_weights(path)
model.compile(loss=CCE)  # expect: error missing-activation
=== frozen layers
model = net(3)
for layer in model.layers[:-1]:
    layer.trainable = False
model.compile(loss=CCE)  # expect: error missing-activation
=== a hub layer as the base
import tensorflow_hub as hub
Sequential([hub.KerasLayer(url), Dense(3)]).compile(loss=CCE)  # expect: error missing-activation
=== a clone
keras.models.clone_model(net(3)).compile(loss=CCE)  # expect: error missing-activation
=== several GPUs
keras.utils.multi_gpu_model(net(3), gpus=2).compile(loss=CCE)  # expect: error missing-activation
=== Keras 1 keywords
inputs = Input((8,))
Model(input=inputs, output=Dense(3, init="uniform")(inputs)).compile("sgd", CCE)  # expect: error missing-activation
=== a model that is trained by unknown code
model = net(3)
model.compile(loss=CCE)  # expect: error missing-activation
experiment.run(model)
model.predict(x)
=== a model that is saved for later training
model = net(3)
model.compile(loss=CCE)  # expect: error missing-activation
model.save("start.keras")
=== TensorFlow 1
out = tf.nn.softmax(tf.matmul(x, weights) + bias)
tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(logits=out, labels=y))  # expect: error softmax-twice
=== heads made in a comprehension
inputs = Input((8,))
Model(inputs, [Dense(9, name=f"c{i}")(inputs) for i in range(4)]).compile(loss=CCE)  # expect: error missing-activation
=== a loss subclass
class Weighted(losses.Loss):
    def call(self, y_true, y_pred):
        return 2 * losses.binary_crossentropy(y_true, y_pred)
net(1).compile(loss=Weighted())  # expect: error missing-activation
=== a loss made by a factory
def weighted(weight):
    def loss(y_true, y_pred):
        return weight * keras.backend.categorical_crossentropy(y_true, y_pred)
    return loss
net(3).compile(loss=weighted(2))  # expect: error missing-activation
=== labels from a loader function
from keras.utils import np_utils
def load():
    return x, np_utils.to_categorical(frame.label.values, 7)
x, y = load()
model = net(7, "softmax")
model.compile(loss=SCCE)  # expect: error label-encoding
model.fit(tf.keras.preprocessing.image.ImageDataGenerator().flow(x, y))
=== the node count is read from the labels
y = to_categorical(labels, 7)
train(net(y.shape[1], "softmax"), CCE, y)
=== a subclass's own train_step
class Net(Model):
    def __init__(self):
        super().__init__()
        self.net, self.judge = net(3, "softmax"), losses.CategoricalCrossentropy(from_logits=True)
    def train_step(self, data):
        with tf.GradientTape():
            return self.judge(data[1], self.net(data[0]))  # expect: error softmax-twice
""",
)

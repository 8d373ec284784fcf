"""What research code and coursework really do, where a careless analyser would report a fault that is not there."""

from analyser.programs import KERAS, TORCH, examine, table

test_torch = table(
    TORCH,
    """
=== a recurrent decoder, one step at a time
class Decoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.gru, self.out, self.softmax = nn.GRU(8, 8), nn.Linear(8, 99), nn.LogSoftmax(dim=1)
    def forward(self, x, hidden):
        x, hidden = self.gru(F.relu(x), hidden)
        return self.softmax(self.out(x[0])), hidden
decoder, loss = Decoder(), 0
for step in range(length):
    out, hidden = decoder(x, hidden)
    loss += nn.NLLLoss()(out, y[step])
=== a language model's head on a buffer
outputs = torch.zeros(steps, batch, 10)
for step in range(steps):
    outputs[step] = Logits()(x).log_softmax(-1)
F.nll_loss(outputs.view(-1, 10), y)
=== a span head
start, end = nn.Linear(8, 2)(x).split(1, dim=-1)
F.cross_entropy(start.squeeze(-1), y)
=== one column as scores over the positions
F.cross_entropy(nn.Linear(8, 2)(x)[:, :, 0], torch.tensor([5, 17]))
=== one score for each candidate, squeezed
F.cross_entropy(nn.Linear(8, 1)(candidates).squeeze(-1), y)
=== one score for each candidate, transposed
F.cross_entropy(nn.Linear(8, 1)(candidates).t(), y)
=== classes on axis 0 after a transpose
F.nll_loss(F.log_softmax(nn.Linear(64, 10)(x.view(-1, 64)).t(), dim=0).t(), y)
=== contrastive logits
a, b = F.normalize(Logits()(x).relu()), F.normalize(Logits()(z).relu())
F.cross_entropy(a @ b.T / 0.07, torch.arange(64))
=== a dot product of embeddings
F.binary_cross_entropy_with_logits((Logits()(x).tanh() * Logits()(z).tanh()).sum(1), y)
=== a sum of probabilities
F.binary_cross_entropy(Probs()(x)[:, :3].sum(1), y)  # expect: unresolved: arithmetic
=== one less a probability
F.binary_cross_entropy(1 - Logits(1)(x).sigmoid(), y)
=== the mean of an ensemble
F.nll_loss(torch.stack([Probs()(x) for _ in range(5)]).mean(0).log(), y)
=== a soft attention map, then a backbone's residual
F.cross_entropy(Logits()(x) + Probs()(x), y)
=== masked logits
F.cross_entropy(Logits()(x).masked_fill(mask, -1e9), y)
=== a normalised relu
scores = Logits()(x).relu()
F.nll_loss((scores / scores.sum(1, keepdim=True)).log(), y)  # expect: unresolved: arithmetic
=== logsigmoid for negative sampling
F.nll_loss(torch.cat([F.logsigmoid(-Logits(1)(x)), F.logsigmoid(Logits(1)(x))], 1), y)  # expect: unresolved: arithmetic
=== gumbel_softmax
F.binary_cross_entropy(F.gumbel_softmax(Logits()(x)), y)  # expect: unresolved: `gumbel_softmax` cannot be followed
=== hardtanh from 0 to 1
F.binary_cross_entropy(nn.Hardtanh(0, 1)(Logits()(x)), y)  # expect: unresolved: `Hardtanh` cannot be followed
=== relu of tanh lies in 0..1
F.binary_cross_entropy(Logits()(x).tanh().relu(), y)  # expect: unresolved: arithmetic
=== relu6 as a hard sigmoid
F.binary_cross_entropy(F.relu6(Logits()(x) + 3) / 6, y)  # expect: unresolved: arithmetic
=== a probability from a distance
F.binary_cross_entropy(torch.exp(-F.softplus(Logits(1)(x))), y)  # expect: unresolved: arithmetic
=== the exp of logsigmoid
F.binary_cross_entropy(F.logsigmoid(Logits(1)(x)).exp(), y)
=== an in-place log
F.nll_loss(Probs()(x).clone().log_(), y)
=== an entry of the outputs is replaced
out = {"heat": Logits()(x)}
def squash(outputs):
    outputs["heat"] = outputs["heat"].sigmoid().clamp(1e-4, 1 - 1e-4)
squash(out)
F.binary_cross_entropy(out["heat"], y)
=== the head is replaced through a wrapper
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Sequential(nn.Linear(8, 3), nn.ReLU())
    def forward(self, x):
        return self.head(x)
model = nn.DataParallel(Net())
model.module.head = nn.Linear(8, 3)
F.cross_entropy(model(x), y)
=== a backbone's features under a new head
from torchvision import models
body = nn.Sequential(*list(models.resnet18().children())[:-1])
F.binary_cross_entropy(nn.Sequential(body, nn.Flatten(), nn.Linear(512, 1), nn.Sigmoid())(x), y)
=== a backbone whose head is removed
from torchvision import models
model = models.resnet18(num_classes=1)
model.fc = nn.Identity()
F.cross_entropy(model(x), y)  # expect: unresolved: model's head is removed
=== Inception's auxiliary output
from torchvision import models
out, aux = models.inception_v3()(x)
F.cross_entropy(out, y) + 0.4 * F.cross_entropy(aux, y)  # expect: unresolved: cannot be traced
=== an activation chosen by name
model = nn.Sequential(nn.Linear(8, 1), getattr(nn, config.activation)())
F.binary_cross_entropy(model(x), y)  # expect: unresolved: cannot be followed
=== an optional activation that nobody passes
class Net(Logits):
    def __init__(self, activation):
        super().__init__()
        self.activation = activation
    def forward(self, x):
        return self.fc(x) if self.activation is None else self.activation(self.fc(x))
    def loss(self, x, y):
        return F.binary_cross_entropy(self(x), y)
=== a hidden activation that the last block turns off
def block(a, b, **options):
    layers = [nn.Linear(a, b)]
    if options.get("relu", True):
        layers.append(nn.ReLU())
    return layers
F.cross_entropy(nn.Sequential(*block(8, 8), *block(8, 3, relu=False))(x), y)
=== an activation before each layer but the first
layers = []
for i, size in enumerate(sizes):
    if i > 0:
        layers.append(nn.ReLU())
    layers.append(nn.LazyLinear(size))
F.cross_entropy(nn.Sequential(*layers)(x), y)
=== the last layer is known by identity
class MLP(nn.Module):
    def __init__(self, sizes):
        super().__init__()
        self.layers = nn.ModuleList([nn.LazyLinear(size) for size in sizes])
    def forward(self, x):
        for layer in self.layers:
            x = layer(x)
            if layer is not self.layers[-1]:
                x = F.relu(x)
        return x
F.cross_entropy(MLP([8, 3])(x), y)
F.cross_entropy(MLP(sizes)(x), y)
=== the last layer is known by its size
layers = []
for size in sizes:
    layers.append(nn.LazyLinear(size))
    if size != classes:
        layers.append(nn.ReLU())
F.cross_entropy(nn.Sequential(*layers)(x), y)
=== a while loop with a counter
i = 0
while i < depth:
    x = nn.Linear(8, 8)(x)
    i += 1
    if i < depth:
        x = x.relu()
F.cross_entropy(x, y)  # expect: unresolved: turn of a loop
=== a long stack whose last layer skips the activation
for i in range(50):
    x = nn.Linear(8, 8)(x)
    x = x.relu() if i < 49 else x
F.cross_entropy(x, y)  # expect: unresolved: turn of a loop
=== a flag that is set between phases
class Net(Logits):
    squash = True
    def forward(self, x):
        return self.fc(x).sigmoid() if self.squash else self.fc(x)
model = Net()
model.squash = False
F.binary_cross_entropy_with_logits(model(x), y)
=== options copied onto the instance
class Net(Logits):
    squash = True
    def __init__(self, **options):
        super().__init__()
        self.__dict__.update(options)
    def forward(self, x):
        return self.fc(x).sigmoid() if self.squash else self.fc(x)
F.binary_cross_entropy_with_logits(Net(squash=False)(x), y)
=== settings that a file overrides
import yaml
config = {"classes": 1}
config.update(yaml.safe_load(open("config.yaml")))
F.cross_entropy(Logits(config["classes"])(x), y)
=== settings that a loop overrides
class Config:
    classes = 1
config = Config()
for key, value in overrides.items():
    setattr(config, key, value)
F.cross_entropy(Logits(config.classes)(x), y)
=== classes are counted in a loop
classes = 1
for name in names:
    classes += 1
F.cross_entropy(Logits(classes)(x), y)
=== a vocabulary that grows
vocabulary = {"<pad>": 0}
for word in words:
    vocabulary.setdefault(word, len(vocabulary))
F.cross_entropy(Logits(len(vocabulary))(x), y)
=== a list of classes that grows
classes = ["background"]
classes.extend(open("classes.txt"))
F.cross_entropy(Logits(len(classes))(x), y)
=== a list of classes that a loop fills
classes = []
for name in os.listdir("data"):
    classes.append(name)
F.cross_entropy(Logits(len(classes))(x), y)
=== a dict of classes that a loop fills
ids = {}
for name in os.listdir("data"):
    ids[name] = len(ids)
F.cross_entropy(Logits(len(ids))(x), y)
=== a comprehension of classes
F.cross_entropy(Logits(len([name for name in os.listdir("data")]))(x), y)
=== a Lightning module's hyperparameter picks both
import lightning as L
class Task(L.LightningModule):
    def __init__(self, binary):
        super().__init__()
        self.save_hyperparameters()
        self.net = nn.Sequential(Logits(), nn.Sigmoid()) if binary else Logits()
    def training_step(self, batch, index):
        loss = F.binary_cross_entropy if self.hparams.binary else F.cross_entropy
        return loss(self.net(batch[0]), batch[1])
=== a project's loss that takes both kinds
def loss(out, y, from_logits=False):
    if not from_logits:
        out = out.log()
    return F.cross_entropy(out, y)
loss(Probs()(x), y), loss(Logits()(x), y, True)
=== a loss that tries one form, then the other
out = Logits(1)(x)
try:
    loss = F.binary_cross_entropy_with_logits(out, y)
except ValueError:
    loss = F.binary_cross_entropy(out.sigmoid().squeeze(), y)
=== dead code
if False:
    F.cross_entropy(Probs()(x), y)
F.cross_entropy(Logits()(x), y)
=== the target comes from a softmax
F.binary_cross_entropy_with_logits(Logits()(x), Logits()(z).sigmoid().detach())
=== the data of a tensor is replaced
out = Logits(1)(x)
out.data = out.data.sigmoid()
F.binary_cross_entropy(out, y)
=== a helper clamps in place
def squash(tensor):
    tensor.sigmoid_()
out = Logits(1)(x)
squash(out)
F.binary_cross_entropy(out, y)
=== every entry is replaced in a loop
outs = [Logits()(x), Logits()(z)]
for i in range(len(outs)):
    outs[i] = outs[i].sigmoid()
F.binary_cross_entropy(outs[0], y)
=== an entry under an unknown key is replaced
out = {"heat": Logits()(x)}
for key in config.heads:
    out[key] = out[key].sigmoid()
F.binary_cross_entropy(out["heat"], y)  # expect: unresolved: cannot be traced
=== the head is replaced through _modules
model = nn.Sequential(nn.Linear(8, 3), nn.Softmax(1))
model._modules["1"] = nn.Identity()
F.cross_entropy(model(x), y)  # expect: unresolved: cannot be traced
""",
)

test_keras = table(
    KERAS,
    """
=== a variational autoencoder's add_loss
inputs = Input((784,))
outputs = net(784, "sigmoid")(inputs)
model = Model(inputs, outputs)
model.add_loss(tf.reduce_mean(losses.binary_crossentropy(inputs, outputs)))
model.compile("adam")
=== the CTC loss inside a Lambda
model = Model(inputs, layers.Lambda(ctc, name="ctc")([net(30, "softmax")(inputs), labels]))
model.compile(loss={"ctc": lambda y, out: out})  # expect: unresolved: custom
=== an encoder compiled only to predict
encoder = net(32, "relu")
encoder.compile(loss=BCE)  # expect: unresolved: never trained
Sequential([encoder, Dense(784, activation="sigmoid")]).compile(loss=BCE)
encoder.predict(x)
=== a GAN in a class
class GAN:
    def __init__(self):
        self.generator, self.critic = net(784, "tanh"), net(1, "sigmoid")
        self.generator.compile(loss=BCE)  # expect: unresolved: never trained
        self.both = Sequential([self.generator, self.critic])
        self.both.compile(loss=BCE)
    def train(self):
        self.generator.predict(noise)
        self.both.train_on_batch(noise, real)
GAN().train()
=== channels first
model = Sequential([layers.Conv2D(5, 1, data_format="channels_first"), layers.Softmax(axis=1)])
model.compile(loss=losses.CategoricalCrossentropy(axis=1))
=== one filter, permuted before the softmax
Sequential([layers.Conv1D(1, 1), layers.Permute((2, 1)), Activation("softmax")]).compile(loss=CCE)
=== one score for each choice, joined
inputs = [Input((8,)), Input((8,))]
scores = layers.concatenate([Dense(1)(one) for one in inputs])
Model(inputs, Activation("softmax")(scores)).compile(loss=CCE)
=== a bidirectional layer doubles its nodes
Sequential([layers.Bidirectional(layers.LSTM(1, activation=None)), Activation("softmax")]).compile(loss=CCE)
=== a new head on an application's last features
base = keras.applications.VGG16()
Model(base.input, Dense(5, "softmax")(base.layers[-2].output)).compile(loss=CCE)
=== an application's layers but the last
model = Sequential()
for layer in keras.applications.VGG16().layers[:-1]:
    model.add(layer)
model.add(Dense(1, activation="sigmoid"))
model.compile(loss=BCE)
=== a model cut before its softmax
full = Sequential([Input((8,)), Dense(5, name="logits"), Activation("softmax")])
loss = losses.CategoricalCrossentropy(from_logits=True)
Model(full.inputs, full.get_layer("logits").output).compile(loss=loss)  # expect: unresolved: cannot be traced
=== a GAN subclass with its own compile
class GAN(Model):
    def compile(self, loss):
        super().compile()
        self.loss_fn = loss
    def call(self, x):
        return net(784, "tanh")(x)
GAN().compile(loss=losses.BinaryCrossentropy(from_logits=True))  # expect: unresolved: not seen to be applied
=== a softmax only outside training
class Net(Model):
    def __init__(self):
        super().__init__()
        self.head = Dense(5)
    def call(self, x, training=False):
        return self.head(x) if training else tf.nn.softmax(self.head(x))
model = Net()
with tf.GradientTape():
    tf.nn.softmax_cross_entropy_with_logits(y, model(x, training=True))
=== a subclass of Dense
class Normalised(Dense):
    def call(self, x):
        return tf.nn.softmax(super().call(x))
Sequential([Normalised(5)]).compile(loss=CCE)
=== a rescaled tanh
Sequential([net(1, "tanh"), layers.Rescaling(0.5, offset=0.5)]).compile(loss=BCE)  # expect: unresolved: arithmetic
=== the backend's argument order
from keras import backend as K
K.binary_crossentropy(Dense(1, "sigmoid")(z), Dense(1, "sigmoid")(x))
=== the last layer is picked in the loop
model = Sequential()
for i, units in enumerate(sizes):
    model.add(Dense(units, activation="softmax" if i == len(sizes) - 1 else "relu"))
model.compile(loss=CCE)
=== a Q network
model = Sequential([Dense(24, "relu"), Dense(actions, "linear")])
model.compile(loss="mse")
target = model.predict(state)
target[0][action] = reward
model.fit(state, target)
=== labels for a GAN, smoothed
train(net(1, "sigmoid"), BCE, np.ones((64, 1)) - np.random.random((64, 1)) * 0.1)
train(net(1, "sigmoid"), BCE, np.concatenate([np.ones(64), np.zeros(64)]))
=== a list of labels for two outputs
inputs = Input((8,))
model = Model(inputs, [Dense(1, "sigmoid")(inputs), Dense(10, "softmax")(inputs)])
train(model, [BCE, SCCE], [np.ones(64), np.random.randint(0, 10, 64)])
=== sequences of ids
train(net(50, "softmax"), SCCE, np.random.randint(0, 50, (64, 20)))
=== ids reshaped into rows
train(net(4, "sigmoid"), BCE, np.random.randint(0, 2, 400).reshape(-1, 4))
=== one-hot rows, flattened for several characters
train(net(40, "sigmoid"), BCE, to_categorical(y, 10).reshape(-1, 40))
=== one-hot rows without their first column
train(net(3, "softmax"), CCE, to_categorical(y, 4)[:, 1:])
=== one-hot rows summed into several labels
train(net(4, "sigmoid"), BCE, np.eye(4)[y].sum(axis=1))
=== scaled targets, scaled back
scaler = preprocessing.StandardScaler()
train(net(1, "relu"), "mse", scaler.inverse_transform(scaler.fit_transform(y)))
=== a column of a scaled table
train(net(1, "sigmoid"), BCE, preprocessing.MinMaxScaler((0, 1)).fit_transform(table)[:, -1])
=== a table that holds features and labels
table = np.array([[5.1, 3.5, 0], [6.2, -2.9, 1]])
train(net(1, "sigmoid"), BCE, table[:, 2])
=== a scaler that does not centre
train(net(1, "relu"), "mse", preprocessing.StandardScaler(with_mean=False).fit_transform(y))
=== labels transposed
train(net(1, "sigmoid"), BCE, np.array([[0, 1, 1, 0]]).T)
=== a generator without labels
model = net(784, "sigmoid")
model.compile(loss=BCE)
model.fit(tf.keras.preprocessing.image.ImageDataGenerator().flow_from_directory("data", class_mode="input"))
=== labels given by keyword to a dataset
model = net(1)
model.compile(loss="mse")
model.fit(keras.utils.image_dataset_from_directory("data", labels=ages))
=== a loss of weight 0
inputs = Input((8,))
model = Model(inputs, [Dense(8, "relu")(inputs), Dense(5, "softmax")(inputs)])
model.compile(loss=CCE, loss_weights=[0, 1])
""",
)

test_conditions = table(
    TORCH,
    """
=== two spellings of one option
model = Probs() if args.loss.lower() == "bce" else Logits()
loss = nn.BCELoss() if args.loss.lower() == "bce" else nn.CrossEntropyLoss()
loss(model(x), y)
=== a prefix test, twice
out = Logits()(x).sigmoid() if args.data.startswith("multi") else Logits()(x)
F.binary_cross_entropy(out, y) if args.data.startswith("multi") else F.cross_entropy(out, y)
=== a substring test, twice
out = Logits()(x).sigmoid() if "bce" in args.loss else Logits()(x)
F.binary_cross_entropy(out, y) if "bce" in args.loss else F.cross_entropy(out, y)
=== two values of one option
out = Logits()(x).sigmoid() if args.task == "tags" else Logits()(x)
if args.task == "kind":
    F.cross_entropy(out, y)
=== get and an index
out = Logits()(x).sigmoid() if config.get("tags") else Logits()(x)
F.binary_cross_entropy(out, y) if config["tags"] else F.cross_entropy(out, y)
=== getattr and an attribute
out = Logits()(x).sigmoid() if getattr(args, "tags", False) else Logits()(x)
F.binary_cross_entropy(out, y) if args.tags else F.cross_entropy(out, y)
=== two flags, each guarding a loss call
out = Logits()(x).sigmoid() if args.sigmoid else Logits()(x)
F.binary_cross_entropy(out, y) if args.loss == "bce" else F.cross_entropy(out, y)
=== an enum
import enum
class Task(enum.Enum):
    TAGS = 1
    KIND = 2
out = Logits()(x).sigmoid() if args.task is Task.TAGS else Logits()(x)
if args.task == Task.KIND:
    F.cross_entropy(out, y)
=== a compound condition
out = Logits()(x).sigmoid() if args.tags and not args.raw else Logits()(x)
if not args.tags or args.raw:
    F.cross_entropy(out, y)
=== the width of the output picks the loss
out = Logits(1 if args.binary else 5)(x)
F.binary_cross_entropy_with_logits(out, y) if out.shape[1] == 1 else F.cross_entropy(out, y)
=== a known width picks the loss
out = Logits(1)(x)
F.mse_loss(out, y) if out.size(-1) == 1 else F.cross_entropy(out, y)
=== the model's attribute picks the loss
model = Logits(1)
F.mse_loss(model(x), y) if model.fc.out_features == 1 else F.cross_entropy(model(x), y)
=== the model's type picks the loss
model = Probs() if args.soft else nn.Linear(8, 3)
F.nll_loss(model(x).log(), y) if isinstance(model, Probs) else F.cross_entropy(model(x), y)
=== hasattr picks the activation
model = nn.Linear(8, 1)
out = model(x) if hasattr(model, "sigmoid") else model(x).sigmoid()
F.binary_cross_entropy(out, y)
=== the labels' type picks the loss
out = Logits(1)(x)
F.cross_entropy(out, y) if y.dtype == torch.long else F.mse_loss(out, y)
=== a mode that only predicts
model = nn.Sequential(Logits(), nn.Softmax(1)) if args.mode == "predict" else Logits()
def fit():
    F.cross_entropy(model(x), y)
if args.mode == "train":
    fit()
=== a softmax only while exporting
class Net(Logits):
    def forward(self, x):
        return self.fc(x).softmax(1) if torch.onnx.is_in_onnx_export() else self.fc(x)
F.cross_entropy(Net()(x), y)
=== a loss that is none where it would be wrong
model, loss = (Probs(), None) if args.predict else (Logits(), nn.CrossEntropyLoss())
if loss is not None:
    loss(model(x), y)
=== the arguments are parsed twice
import argparse
def options():
    parser = argparse.ArgumentParser()
    parser.add_argument("--tags", action="store_true")
    return parser.parse_args()
out = Logits()(x).sigmoid() if options().tags else Logits()(x)
F.binary_cross_entropy(out, y) if options().tags else F.cross_entropy(out, y)
=== a flag and its comparison with True
out = Logits()(x).sigmoid() if args.tags == True else Logits()(x)
F.binary_cross_entropy(out, y) if args.tags else F.cross_entropy(out, y)
=== the name of the model's class picks the loss
model = Probs()
F.nll_loss(model(x).log(), y) if type(model).__name__ == "Probs" else F.cross_entropy(model(x), y)
=== an environment variable, read twice
import os
out = Logits()(x).sigmoid() if os.getenv("TAGS") else Logits()(x)
if not os.getenv("TAGS"):
    F.cross_entropy(out, y)
""",
)


def test_quotes_that_are_commented_out_hide_nothing(write):
    program = f'{KERAS}# """\nnet(3).compile(loss=CCE)  # expect: error missing-activation\n# """\n'
    examine(write, {"main.py": program})

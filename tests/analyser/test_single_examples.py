"""Code that handles one example at a time, or only some of the labels, and is right to."""

from analyser.programs import KERAS, TORCH, table

_DATASET = """\
from torch.utils.data import DataLoader, Dataset
series = torch.rand(100)
def train(label_of, criterion):
    class Examples(Dataset):
        def __getitem__(self, i):
            return x[i], label_of(i)
    for inputs, labels in DataLoader(Examples()):
        criterion(Logits(3)(inputs), labels)
"""

test_datasets = table(
    TORCH + _DATASET,
    """
=== one value of a series
values = torch.rand(100)  # expect: error node-count
train(lambda i: values[i], nn.MSELoss())
=== a window of a series
train(lambda i: series[i : i + 3], nn.MSELoss())
=== a flattened grid
train(lambda i: torch.rand(100, 3, 1)[i].flatten(), nn.MSELoss())
=== a row of flags
train(lambda i: torch.randint(0, 2, (3,)).float(), nn.BCEWithLogitsLoss())
=== no batch at all
F.mse_loss(Logits(3)(torch.randn(64)), torch.randn(3))
""",
)

test_torch_labels = table(
    TORCH + "model = Logits(3)\n",
    """
=== missing labels that get no weight
y = torch.randint(-1, 2, (8, 3))
F.binary_cross_entropy_with_logits(model(x), y, reduction="none") * (y >= 0)
=== missing labels that count
y = torch.randint(-1, 2, (8, 3))
F.binary_cross_entropy_with_logits(model(x), y)  # expect: error label-range
=== an id that is ignored later
criterion = nn.CrossEntropyLoss()
criterion.ignore_index = -1
criterion(model(x), torch.randint(-1, 3, (8,)))
=== fractions cut to ids
F.cross_entropy(model(x), (torch.rand(8) * 3).to(device, torch.long))
=== fractions only moved
F.nll_loss(model(x).log_softmax(1), (torch.rand(8) * 3).to(device))  # expect: error label-range
=== memory shared with NumPy
ids = np.random.randint(1, 4, 8)
y = torch.from_numpy(ids)
ids -= 1
F.cross_entropy(model(x), y)
=== one node of each row
chosen = F.one_hot(actions, 3).bool()
F.mse_loss(model(x)[chosen], torch.rand(8))
""",
)

_MNIST = KERAS + "(images, digits), _ = keras.datasets.mnist.load_data()\n"

test_keras_labels = table(
    _MNIST,
    """
=== each example flattened before it is batched
flat = lambda image, _: (tf.reshape(image / 255, (784,)),) * 2
model = net(784, "sigmoid")
model.compile(loss=BCE)
model.fit(tf.data.Dataset.from_tensor_slices((images, digits)).map(flat).batch(8))
=== the first classes of sorted labels
model = net(1, "sigmoid")
model.compile(loss=BCE)
model.fit(tf.data.Dataset.from_tensor_slices((x, datasets.load_iris().target)).take(100).batch(8))
=== some of the shuffled labels
model = net(1, "sigmoid")
model.compile(loss=BCE)  # expect: error label-range
model.fit(tf.data.Dataset.from_tensor_slices((x, datasets.load_iris().target)).shuffle(150).take(100).batch(8))
=== a shuffle of some rows
train(net(1, "sigmoid"), BCE, digits[np.random.permutation(np.where(digits < 2)[0])])
=== a part that is scaled with the whole
first = images[:100]
images /= 255
train(net(28, "sigmoid"), BCE, first)
=== scaled by a rounded factor
train(net(28, "sigmoid"), BCE, images * 0.00392157)
=== scaled a little past the head's range
train(net(28, "tanh"), "mse", (images - 127) / 127)
=== windows by a table of row numbers
train(net(3), "mse", np.linspace(0, 1, 99)[np.arange(50)[:, None] + np.arange(3)])
=== missing labels that get no weight
model = net(1, "sigmoid")
model.compile(loss=BCE)
model.fit(x, np.random.randint(-1, 2, 99), sample_weight=known)
=== groups of rows that may leave classes out
for rows in groups():
    train(net(1, "sigmoid"), BCE, digits[rows])
=== folds, which hold every class
model = net(1, "sigmoid")
model.compile(loss=BCE)  # expect: error label-range
for rows, _ in model_selection.KFold().split(images):
    model.fit(x, digits[rows])
=== a table with a batch in each row
batches = np.random.rand(6, 4)
for i in range(6):
    train(net(1), "mse", batches[i])
=== the same, under a head that something unseen picks
batches = np.random.rand(6, 4)
for i in range(6):
    train(net(1 if guess() else 4, "softmax"), CCE, batches[i])
=== a dataset of ready-made batches
model = net(3, "softmax")
model.compile(loss=SCCE)
model.fit(tf.data.Dataset.from_tensor_slices((np.zeros((6, 4, 2)), np.random.randint(0, 3, (6, 4)))))
=== a class that is never drawn
train(net(1, "sigmoid"), BCE, np.random.choice(3, 99, p=[0.5, 0.5, 0]))
=== a column for a class that does not occur
encoder = preprocessing.OneHotEncoder(categories=[range(11)])
train(net(11, "softmax"), CCE, encoder.fit_transform(digits.reshape(-1, 1)))
""",
)

test_declared_shapes = table(
    _MNIST,
    """
=== on a later layer, where Keras ignores it
train(Sequential([layers.Flatten(), Dense(10, "softmax", input_shape=(28, 28))]), SCCE, digits)
=== on the first layer
train(Sequential([Dense(10, "softmax", input_shape=(28, 28))]), SCCE, digits)  # expect: error label-shape
=== with None for the batch, by mistake
train(Sequential([Dense(10, "softmax", input_shape=(None, 784))]), SCCE, digits)
=== steps made by repeating
model = Sequential([Dense(8, "relu"), layers.RepeatVector(9), Dense(9, "softmax")])
train(model, SCCE, np.random.randint(0, 9, (99, 9)))
""",
)

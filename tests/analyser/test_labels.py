"""What the code shows of its labels, and when it stops showing it."""

from analyser.programs import KERAS, TORCH, table

MNIST = KERAS + "\n(x, y), (x_test, y_test) = keras.datasets.mnist.load_data()\n"

test_encodings = table(
    KERAS,
    "".join(
        f"""
=== {rows}
rows = {rows}  # expect: error label-encoding
train(net(4, "softmax"), SCCE, rows)
train(net(4, "softmax"), CCE, rows)
"""
        for rows in [
            "to_categorical(y)",
            "tf.one_hot(y, depth=4)",
            "np.eye(4)[y]",
            "pd.get_dummies(frame['kind']).values",
            "preprocessing.OneHotEncoder().fit_transform(y).toarray()",
            "np.array([[1, 0, 0, 0], [0, 0, 1, 0]])",
            "np.array([[1, 0, 0, 0] if name == 'cat' else [0, 0, 1, 0] for name in names])",
        ]
    )
    + "".join(
        f"""
=== {ids}
ids = {ids}  # expect: error label-encoding
train(net(4, "softmax"), CCE, ids)
train(net(4, "softmax"), SCCE, ids)
"""
        for ids in [
            "preprocessing.LabelEncoder().fit_transform(y)",
            "np.argmax(to_categorical(y), axis=1)",
            "np.random.randint(4, size=(99, 1))",
            "np.array([0, 1, 2, 3])",
            "np.array([0] * many + [3] * few)",
            "np.array([0 if name == 'cat' else 1 for name in names])",
            "np.random.choice(4, size=99)",
            "np.random.choice([0, 1, 3], 99)",
            "np.random.binomial(1, 0.5, 99)",
            "np.arange(4)",
            "pd.factorize(frame['kind'])[0]",
            "tf.random.uniform([99], 0, 4, dtype=tf.int32)",
        ]
    ),
)

test_values = table(
    KERAS,
    """
=== too few nodes for one-hot rows
train(net(3, "softmax"), CCE, to_categorical(y, num_classes=4))  # expect: error node-count
=== ids from 1, less 1
train(net(3, "softmax"), SCCE, np.array([1, 2, 3]) - 1)
=== the same, in place
y = np.array([1, 2, 3])
y -= 1
train(net(3, "softmax"), SCCE, y)
=== signs
train(net(1, "sigmoid"), BCE, np.random.randint(0, 2, 99) * 2 - 1)  # expect: error label-range
=== signs mapped to 0 and 1
train(net(1, "sigmoid"), BCE, (np.array([-1, 1]) + 1) / 2)
=== random rows of 0 and 1
train(net(5, "sigmoid"), BCE, np.random.randint(2, size=(99, 5)))
=== standardised targets
train(net(1, "sigmoid"), "mse", preprocessing.StandardScaler().fit_transform(y))  # expect: error unreachable-targets
=== targets scaled to 0..1
x, y = datasets.load_diabetes(return_X_y=True)
train(net(1, "sigmoid"), "mse", preprocessing.MinMaxScaler().fit_transform(y.reshape(-1, 1)))
=== targets divided by their largest
x, y = datasets.load_diabetes(return_X_y=True)
train(net(1, "sigmoid"), "mse", y / y.max())
=== LabelBinarizer gives one column for two classes
train(net(1, "sigmoid"), BCE, preprocessing.LabelBinarizer().fit_transform(y))
=== dummies without the first
train(net(1, "sigmoid"), BCE, pd.get_dummies(y, drop_first=True))
=== an encoder that drops a column
train(net(1, "sigmoid"), BCE, preprocessing.OneHotEncoder(drop="if_binary").fit_transform(y))
=== one column of the dummies
train(net(1, "sigmoid"), BCE, pd.get_dummies(y).iloc[:, 1].values)
train(net(1, "sigmoid"), BCE, pd.get_dummies(y)["spam"])
train(net(1, "sigmoid"), BCE, to_categorical(y)[:, 1])
=== the target of a frame of dummies
frame = pd.get_dummies(frame)
train(net(1), "mse", frame.price)
train(net(1), "mse", frame.pop("price"))
=== several labels
train(net(5, "softmax"), CCE, preprocessing.MultiLabelBinarizer().fit_transform(y))  # expect: error softmax-multilabel
=== rows that are filled in later
y = np.zeros((99, 4))
for row, label in enumerate(labels):
    y[row, label] = 1
train(net(4, "softmax"), CCE, y)
=== a list that is filled in later
y = []
for name in names:
    y.append(0 if "cat" in name else 1)
train(net(2, "softmax"), SCCE, np.array(y))
=== a Bunch
train(net(2, "softmax"), SCCE, datasets.load_iris().target)  # expect: error node-count
=== the first two species
train(net(1, "sigmoid"), BCE, datasets.load_iris().target[:100])
=== generated classes
x, y = datasets.make_classification(n_classes=4, n_informative=8)  # expect: error node-count
train(net(3, "softmax"), SCCE, y)
=== generated blobs
x, y = datasets.make_blobs(centers=2)
train(net(1, "sigmoid"), BCE, y)
=== blobs around given centres
x, y = datasets.make_blobs(centers=[[0, 0], [1, 1]])
train(net(1, "sigmoid"), BCE, y)
=== some of the digits
x, y = datasets.load_digits(n_class=2, return_X_y=True)
train(net(1, "sigmoid"), BCE, y)
=== coarse labels
(x, y), _ = keras.datasets.cifar100.load_data(label_mode="coarse")
train(net(20, "softmax"), SCCE, y)
=== class_mode
images = tf.keras.preprocessing.image.ImageDataGenerator().flow_from_directory("data", class_mode="binary")
model = net(2, "softmax")
model.compile(loss=CCE)  # expect: error label-encoding
model.fit(images)
=== the default class_mode
images = tf.keras.preprocessing.image.ImageDataGenerator().flow_from_directory("data")
model = net(5, "softmax")
model.compile(loss=SCCE)  # expect: error label-encoding
model.fit_generator(images)
=== label_mode
images = keras.utils.image_dataset_from_directory("data").cache().prefetch(2)
model = net(5, "softmax")
model.compile(loss=CCE)  # expect: error label-encoding
model.fit(images)
=== a dataset that is mapped
images = keras.utils.image_dataset_from_directory("data").map(lambda x, y: (x, tf.one_hot(y, 5)))
model = net(5, "softmax")
model.compile(loss=CCE)
model.fit(images)
=== ids from 1
train(net(3, "softmax"), SCCE, np.array([1, 2, 3]))  # expect: error label-range
""",
)

test_journeys = table(
    MNIST,
    """
=== a split
x, x_val, y, y_val = model_selection.train_test_split(x, y, stratify=y)
model = net(10, "softmax")
model.compile(loss=CCE)  # expect: error label-encoding
model.fit(x, y)
=== a slice
model = net(10, "softmax")
model.compile(loss=CCE)  # expect: error label-encoding
model.fit(x=x[:5000], y=y[:5000].astype("float32"))
=== reassigned
y, y_test = to_categorical(y), to_categorical(y_test)
train(net(10, "softmax"), CCE, y)
=== a tf.data pipeline
model = net(10, "softmax")
model.compile(loss=CCE)  # expect: error label-encoding
model.fit(tf.data.Dataset.from_tensor_slices((x, y)).shuffle(99).batch(32))
=== filtered
train(net(1, "sigmoid"), BCE, y[y < 2])
train(net(1, "sigmoid"), BCE, y[np.where((y == 0) | (y == 1))])
train(net(5, "softmax"), SCCE, y[wanted])
=== filtered, then encoded
train(net(5, "softmax"), CCE, to_categorical(y[y < 5]))
=== compared
train(net(1, "sigmoid"), BCE, (y == 5).astype(int))
=== remapped
train(net(1, "sigmoid"), BCE, y % 2)
train(net(2, "softmax"), SCCE, y // 5)
train(net(1, "sigmoid"), BCE, np.where(y > 4, 1, 0))
train(net(2, "softmax"), SCCE, np.array([groups[label] for label in y]))
=== mutated
y[y > 0] = 1
train(net(1, "sigmoid"), BCE, y)
=== mutated through an alias
same = y
same[same > 0] = 1
train(net(1, "sigmoid"), BCE, y)
=== mutated by a function
def merge(labels):
    for i in range(len(labels)):
        labels[i] = labels[i] > 4
merge(y)
train(net(1, "sigmoid"), BCE, y)
=== an autoencoder's targets are the images
train(net(784, "sigmoid"), BCE, x / 255)
=== smoothed rows
train(net(10, "softmax"), CCE, to_categorical(y) * 0.9 + 0.01)
=== a custom loss encodes them
train(net(10, "softmax"), lambda y, p: losses.categorical_crossentropy(tf.one_hot(y, 10), p), y)
=== only the validation labels are forgotten
model = net(10, "softmax")
model.compile(loss=CCE)  # expect: error label-encoding
model.fit(x, to_categorical(y), validation_data=(x_test, y_test))
=== mutated by NumPy
np.putmask(y, y > 0, 1)
train(net(1, "sigmoid"), BCE, y)
=== mutated through out
np.minimum(y, 1, out=y)
train(net(1, "sigmoid"), BCE, y)
""",
)

test_torch = table(
    TORCH + "\nfrom torch.utils.data import DataLoader, Subset\nfrom torchvision import datasets\n",
    """
=== torchvision
for x, y in DataLoader(datasets.CIFAR100("data")):
    F.cross_entropy(Logits(10)(x), y.to(device))  # expect: error node-count
=== spare nodes
for step, (x, y) in enumerate(DataLoader(datasets.MNIST("data"))):
    F.cross_entropy(Logits(100)(x), y)  # expect: warning spare-nodes
=== a target_transform
for x, y in DataLoader(datasets.MNIST("data", target_transform=lambda y: y % 2)):
    F.cross_entropy(Logits(2)(x), y)
=== a subset
for x, y in DataLoader(Subset(datasets.MNIST("data"), chosen)):
    F.cross_entropy(Logits(2)(x), y)
=== a sampler
for x, y in DataLoader(datasets.MNIST("data"), sampler=first_two_classes):
    F.cross_entropy(Logits(2)(x), y)
=== a collate_fn
for x, y in DataLoader(datasets.MNIST("data"), collate_fn=rotations):
    F.cross_entropy(Logits(4)(x), y)
=== replaced targets
data = datasets.MNIST("data")
data.targets = data.targets % 2
for x, y in DataLoader(data):
    F.cross_entropy(Logits(2)(x), y)
=== mutated targets
data = datasets.MNIST("data")
data.targets[data.targets > 0] = 1
for x, y in DataLoader(data):
    F.cross_entropy(Logits(2)(x), y)
=== a GAN's labels are filled in place
y = torch.full((64,), 7.0)
y.fill_(1)
F.binary_cross_entropy(Logits(1)(x).sigmoid(), y)
=== one-hot rows
F.nll_loss(Logits()(x).log_softmax(1), F.one_hot(y, 10))  # expect: error label-encoding
=== float one-hot rows suit cross-entropy
F.cross_entropy(Logits()(x), F.one_hot(y, 10).float())
=== the ignored id
F.cross_entropy(Logits(3)(x), torch.tensor([0, 2, -100]))
F.cross_entropy(Logits(3)(x), torch.tensor([0, 2, 255]), ignore_index=255)
=== nodes that are regrouped
F.cross_entropy(Logits(2)(x).view(-1, 8), torch.randint(0, 8, (4,)))
""",
)


test_ranges = table(
    KERAS,
    """
=== signs by np.where
y = np.where(score > 0, 1, -1)  # expect: error label-range
train(net(1, "sigmoid"), BCE, y)
train(net(1, "sigmoid"), BCE, np.where(score > 0, 1, 0))
=== blocks of equal labels
y = np.concatenate([np.ones(50), -np.ones(50)])  # expect: error label-range
train(net(1, "sigmoid"), BCE, y)
train(net(1, "sigmoid"), BCE, np.concatenate([np.ones(50), np.zeros(50)]))
=== a line
y = np.linspace(0, 10, 50) * 2 + 1  # expect: error unreachable-targets
train(net(1, "sigmoid"), "mse", y)
train(net(1, "sigmoid"), "mse", np.linspace(0, 1, 50))
=== a fallback that may never be taken
y = []
for name in names:
    y.append(0 if "cat" in name else 1 if "dog" in name else -1)
train(net(1, "sigmoid"), BCE, np.array(y))
=== the last activation of a functional model is replaced
inputs = Input((8,))
model = Model(inputs, Dense(4)(inputs))
model.layers[-1].activation = keras.activations.softmax
model.compile(loss=CCE)  # expect: unresolved: a layer's activation is replaced
""",
)

test_kept_facts = table(
    MNIST + "_, (_, column) = keras.datasets.cifar10.load_data()\n",
    "".join(
        f"""
=== {ids}
train(net(10, "softmax"), CCE, pd.get_dummies({ids}))
train(net(4, "softmax"), CCE, pd.get_dummies({ids}))  # expect: error node-count
"""
        for ids in [
            "np.append(y, y_test)",
            "np.append(y, y_test, axis=0)",
            "y[:, np.newaxis]",
            "y[..., None]",
            "y[np.random.choice(50000, 700)]",
            "np.array([y]).T",
            "column.T[0]",
            "column[:, 0]",
        ]
    ),
)

test_more_sources = table(
    KERAS,
    """
=== a long range
train(net(11), "mse", np.array(range(500, 600)))  # expect: error node-count
train(net(1), "mse", np.array(range(500, 600)))
=== the index of a folder
y = []
for index, folder in enumerate(folders):
    y.append(index)
train(net(5, "softmax"), SCCE, np.array(y))
model = net(5, "softmax")
model.compile(loss=CCE)  # expect: error label-encoding
model.fit(x, np.array(y))
=== a loop's elements may be rows
train(net(5, "softmax"), CCE, np.array([row - 1 for row in rows]))
=== classes that count from 1
x, y = datasets.fetch_covtype(return_X_y=True)
train(net(7, "softmax"), CCE, to_categorical(y))  # expect: error node-count
train(net(8, "softmax"), SCCE, y)
train(net(7, "softmax"), CCE, to_categorical(y - 1))
train(net(7, "softmax"), CCE, to_categorical(y)[:, 1:])
train(net(7, "softmax"), CCE, pd.get_dummies(y))
=== without the column of the unused id
x, y = datasets.fetch_covtype(return_X_y=True)
rows = np.delete(to_categorical(y), 0, axis=1)  # expect: error label-encoding
train(net(7, "softmax"), SCCE, rows)
train(net(2, "softmax"), SCCE, np.delete(to_categorical(other), 0, axis=1))
=== random rows of sorted classes
train(net(1, "sigmoid"), BCE, datasets.load_iris().target[np.random.choice(100, 50)])
=== LabelBinarizer for a loss that takes ids
y = preprocessing.LabelBinarizer().fit_transform(names)
train(net(2, "softmax"), SCCE, y)
model = net(3, "softmax")
model.compile(loss=SCCE)  # expect: warning label-shape
model.fit(x, y)
=== text
names = np.array(["yes", "no", "no"])
train(net(1, "sigmoid"), BCE, names == "yes")
train(net(1, "sigmoid"), BCE, np.array(["1", "0"]).astype(float))
train(net(1, "sigmoid"), BCE, np.array(["1", "0"], dtype=int))
model = net(1, "sigmoid")
model.compile(loss=BCE)  # expect: error label-dtype
model.fit(x, names)
=== curves
x = np.linspace(-6, 6, 99)
train(net(1, "sigmoid"), "mse", np.sin(x))  # expect: error unreachable-targets
train(net(1, "tanh"), "mse", x**2)  # expect: error unreachable-targets
train(net(1, "tanh"), "mse", np.sin(x))
train(net(1, "relu"), "mse", x**2)
train(net(1, "sigmoid"), "mse", np.sin(np.linspace(0, 3.1416, 99)))
=== measurements are not class ids
x, y = datasets.fetch_california_housing(return_X_y=True)
model = net(3, "softmax")
model.compile(loss=SCCE)  # expect: error wrong-loss-for-task
model.fit(x, y)
=== ones, half of which become zeros
y = np.ones((64, 1))
y[32:] = 0
model = net(1)
model.compile(loss="mse", metrics=["accuracy"])
model.fit(x, y)
=== a scaler that works in place
x, y = datasets.load_diabetes(return_X_y=True)
preprocessing.MinMaxScaler(copy=False).fit_transform(y.reshape(-1, 1))
train(net(1, "sigmoid"), "mse", y)
=== and one that does not
x, y = datasets.load_diabetes(return_X_y=True)  # expect: error unreachable-targets
preprocessing.MinMaxScaler().fit_transform(y.reshape(-1, 1))
train(net(1, "sigmoid"), "mse", y)
""",
)

test_pixels = table(
    MNIST + 'x = x.reshape(-1, 784).astype("float32")\nmodel = net(784, "sigmoid")\n',
    """
=== unscaled
model.compile(loss=BCE)  # expect: error label-range
model.fit(x, x)
=== centred
model.compile(loss="mse")  # expect: error unreachable-targets
model.fit(x, (x - 127.5) / 127.5)
train(net(784, "tanh"), "mse", (x - 127.5) / 127.5)
"""
    + "".join(
        f"""
=== {scaling.splitlines()[-1].strip()}
{scaling}
train(model, BCE, x)
"""
        for scaling in [
            "x /= 255",
            "x = x / x.max()",
            "x[:] /= 255",
            "x[x > 0] /= 255",
            "np.divide(x, 255, x)",
            "preprocessing.minmax_scale(x, copy=False)",
            "for image in x:\n    image /= 255",
            "for index in range(len(x)):\n    x[index] /= 255",
            "if fine:\n    x /= 255\nelse:\n    x -= 0\n    x /= 256",
        ]
    ),
)

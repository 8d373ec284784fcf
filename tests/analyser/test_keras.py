"""The ways of writing a Keras model and of giving it a loss."""

from analyser.programs import KERAS, table

test_imports = table(
    "",
    """
=== tf.keras
import tensorflow as tf
model = tf.keras.models.Sequential([tf.keras.layers.Dense(1, activation=tf.nn.softmax)])
model.compile(loss=tf.keras.losses.binary_crossentropy)  # expect: error softmax-one-node
=== aliases
from tensorflow.keras import layers as L, models as M
M.Sequential([L.Dense(3)]).compile("adam", "categorical_crossentropy")  # expect: error missing-activation
=== star imports from tensorflow.python.keras
from tensorflow.python.keras.layers import *
from tensorflow.python.keras.models import *
Sequential([Dense(3)]).compile(loss="categorical_crossentropy")  # expect: error missing-activation
=== old module paths
from keras.layers.core import Dense, Activation
from keras.models import Sequential
model = Sequential([Dense(output_dim=1, input_dim=4), Activation("softmax")])
model.compile(loss="binary_crossentropy", optimizer="sgd")  # expect: error softmax-one-node
=== an import with a fallback
try:
    from tensorflow import keras
except ImportError:
    import keras
keras.Sequential([keras.layers.Dense(3)]).compile(loss="categorical_crossentropy")  # expect: error missing-activation
=== tf_keras recovers the logits
import tf_keras as keras
model = keras.Sequential([keras.layers.Dense(3, activation="softmax")])
model.compile(loss=keras.losses.CategoricalCrossentropy(from_logits=True))  # expect: warning softmax-twice
=== a project's own Dense
from keras import Sequential
from mine import Dense
Sequential([Dense(3)]).compile(loss="categorical_crossentropy")  # expect: unresolved: `mine.Dense` cannot be followed
=== another library's compile
import re, keras
re.compile("categorical_crossentropy")
keras.Sequential([keras.layers.Dense(1)]).compile(loss="mse")
""",
)

test_models = table(
    KERAS,
    """
=== add
model = Sequential()
for width in (64, 32):
    model.add(Dense(width, activation="relu"))
model.add(Dense(10))
model.compile(loss=CCE)  # expect: error missing-activation
=== add in a loop of unknown length, then a head
model = Sequential()
for width in config.widths:
    model.add(Dense(width, activation="relu"))
model.add(Dense(1, activation="softmax"))  # expect: error softmax-one-node
model.compile(loss=BCE)
=== a helper adds the activation
def finish(model):
    model.add(Activation("softmax"))
model = net(10)
finish(model)
model.compile(loss=CCE)
=== pop
model = net(10, "softmax")
model.pop()
model.add(Dense(1, activation="sigmoid"))
model.compile(loss=BCE)
=== the last layer's activation is replaced
model = net(10, "softmax")
model.layers[-1].activation = keras.activations.linear
model.compile(loss=losses.CategoricalCrossentropy(from_logits=True))  # expect: unresolved: `Dense` cannot be followed
=== functional
inputs = Input((8,))
hidden = Dense(8, activation="relu")(inputs)
Model(inputs, Dense(10, activation="relu")(hidden)).compile(loss=SCCE)  # expect: error wrong-activation
=== functional, with a softmax that is no output
inputs = Input((8,))
logits = Dense(10)(inputs)
probabilities = layers.Softmax()(logits)
Model(inputs=inputs, outputs=logits).compile(loss=losses.SparseCategoricalCrossentropy(from_logits=True))
=== attention
inputs = Input((20, 8))
weights = Dense(1, activation="tanh")(inputs)
pooled = layers.Dot(axes=1)([layers.Softmax(axis=1)(weights), inputs])
Model(inputs, Dense(1, activation="sigmoid")(layers.Flatten()(pooled))).compile(loss=BCE)
=== subclassed
class Net(keras.Model):
    def __init__(self, classes):
        super().__init__()
        self.head = Dense(classes, activation="softmax")
    def call(self, x, training=False):
        return self.head(x)
Net(1).compile(loss=BCE)  # expect: error softmax-one-node
=== a custom layer that builds its head late
class Head(layers.Layer):
    def build(self, shape):
        self.dense = Dense(10)
    def call(self, x):
        return keras.ops.softmax(self.dense(x))
Sequential([Head()]).compile(loss=losses.CategoricalCrossentropy(from_logits=True))  # expect: error softmax-twice
=== a subclass that calls the functional constructor
class Net(Model):
    def __init__(self):
        inputs = Input((4,))
        super().__init__(inputs, Dense(3)(inputs))
Net().compile(loss=CCE)  # expect: error missing-activation
=== a subclass of Sequential
class Net(Sequential):
    def __init__(self):
        super().__init__()
        self.add(Dense(3))
        self.compile(loss=CCE)  # expect: error missing-activation
=== a train_step that applies the activation itself
class Net(Model):
    def __init__(self):
        super().__init__()
        self.head = Dense(3)
    def call(self, x):
        return self.head(x)
    def train_step(self, data):
        return {"loss": self.compiled_loss(data[1], tf.nn.softmax(self(data[0])))}
Net().compile(loss=CCE)  # expect: unresolved: own training step
=== nested
Sequential([net(10, "softmax"), layers.Softmax()]).compile(loss=CCE)  # expect: error softmax-twice
=== an application with its top
keras.applications.ResNet50().compile(loss=losses.CategoricalCrossentropy(True))  # expect: error softmax-twice
=== an application without its activation
model = keras.applications.VGG16(weights=None, classes=5, classifier_activation=None)
model.compile(loss=CCE)  # expect: error missing-activation
=== an application as a base
base = keras.applications.MobileNetV2(include_top=False)
head = Dense(5)(layers.GlobalAveragePooling2D()(base.output))
Model(base.input, head).compile(loss=CCE)  # expect: error missing-activation
=== held on self
class Agent:
    def __init__(self):
        self.model = self.build()
    def build(self):
        return net(4)
    def prepare(self):
        self.model.compile(loss=CCE)  # expect: error missing-activation
=== a builder that nobody calls
def build(classes):
    model = Sequential([Dense(classes, activation="tanh")])
    model.compile(loss=CCE)  # expect: error wrong-activation
=== unknown keywords may hold the activation
Sequential([Dense(10, **options)]).compile(loss=CCE)  # expect: unresolved: activation is not known
=== known keywords
options = dict(units=1, activation="softmax")
Sequential([Dense(**options)]).compile(**{"loss": BCE})  # expect: error softmax-one-node
=== a partial layer
from functools import partial
Hidden = partial(Dense, activation="relu")
Sequential([Hidden(32), Hidden(10, activation="softmax")]).compile(loss=CCE)
Sequential([Hidden(32), Hidden(10)]).compile(loss=CCE)  # expect: error wrong-activation
=== a loaded model
keras.models.load_model("model.keras").compile(loss=CCE)  # expect: unresolved: loaded from a file
=== an average of softmax models
inputs = Input((8,))
mean = layers.Average()([net(3, "softmax")(inputs), net(3, "softmax")(inputs)])
Model(inputs, mean).compile(loss=CCE)
""",
)

test_heads = table(
    KERAS,
    """
=== activation as a function
Sequential([Dense(1, keras.activations.softmax)]).compile(loss=BCE)  # expect: error softmax-one-node
=== activation as a layer argument
Sequential([Dense(5, activation=layers.ReLU())]).compile(loss=CCE)  # expect: error wrong-activation
=== activation in a Lambda
Sequential([Dense(5), layers.Lambda(lambda z: tf.nn.softmax(z))]).compile(loss=CCE)
=== a custom activation
Sequential([Dense(5, activation=sparsemax)]).compile(loss=CCE)  # expect: unresolved: activation is not known
=== a softmax written by hand
def normalise(z):
    return tf.exp(z) / tf.reduce_sum(tf.exp(z), axis=-1, keepdims=True)
Sequential([Dense(5, activation=normalise)]).compile(loss=CCE)  # expect: unresolved: arithmetic
=== one node for each step, flattened before the softmax
Sequential([Input((9, 4)), Dense(1), layers.Flatten(), Activation("softmax")]).compile(loss=CCE)
=== one filter, reshaped before the softmax
Sequential([layers.Conv2D(1, 1), layers.Reshape((361,)), layers.Softmax()]).compile(loss=CCE)
=== softmax over the steps
Sequential([Input((9, 4)), Dense(1), layers.Softmax(axis=1)]).compile(loss="mse")
=== reshape after the head
Sequential([Dense(40), layers.Reshape((4, 10))]).compile(loss=CCE)  # expect: error missing-activation
=== relu, pooling and softmax, as in SqueezeNet
head = [layers.Conv2D(10, 1, activation="relu"), layers.GlobalAveragePooling2D(), Activation("softmax")]
Sequential(head).compile(loss=CCE)
=== pooled probabilities
Sequential([layers.Conv1D(1, 3, activation="sigmoid"), layers.GlobalMaxPooling1D()]).compile(loss=BCE)
=== TimeDistributed
model = Sequential([layers.LSTM(8, return_sequences=True), layers.TimeDistributed(Dense(5))])
model.compile(loss=SCCE)  # expect: error missing-activation
=== a Conv head
Sequential([layers.Conv2D(1, (1, 1), activation="softmax")]).compile(loss=BCE)  # expect: error softmax-one-node
=== a recurrent layer's tanh
Sequential([layers.Embedding(99, 8), layers.LSTM(1)]).compile(loss=BCE)  # expect: error wrong-activation
=== a recurrent layer with a sigmoid
Sequential([layers.GRU(1, activation="sigmoid")]).compile(loss=BCE)
=== dropout after the softmax
Sequential([net(10, "softmax"), Dropout(0.5)]).compile(loss=CCE)  # expect: error layer-after-activation
=== dropout of nothing
Sequential([net(10, "softmax"), Dropout(0.0)]).compile(loss=CCE)
=== normalisation before the softmax
Sequential([net(10), layers.BatchNormalization(), Activation("softmax")]).compile(loss=CCE)
=== tanh scaled to 0..1
Sequential([net(1, "tanh"), layers.Lambda(lambda z: (z + 1) / 2)]).compile(loss=BCE)  # expect: unresolved: arithmetic
=== relu capped at 1
Sequential([net(1), layers.ReLU(max_value=1.0)]).compile(loss=BCE)  # expect: unresolved: arithmetic
=== a sigmoid autoencoder
net(784, "sigmoid").compile(loss="mse")
""",
)

test_losses = table(
    KERAS,
    """
=== a loss class by name
net(3).compile(loss="CategoricalCrossentropy")  # expect: error missing-activation
=== an unknown from_logits
loss = losses.CategoricalCrossentropy(from_logits=config.logits)
net(3).compile(loss=loss)  # expect: unresolved: whether the loss takes logits
=== a list of losses
inputs = Input((8,))
model = Model(inputs, [Dense(1)(inputs), Dense(1, activation="softmax")(inputs)])
model.compile(loss=["mse", BCE])  # expect: error softmax-one-node
=== a dict of losses goes by name
inputs = Input((8,))
model = Model(inputs, [Dense(1, name="age")(inputs), Dense(5, activation="softmax", name="kind")(inputs)])
model.compile(loss={"kind": CCE, "age": "mse"})
=== a dict of outputs
inputs = Input((8,))
model = Model(inputs, {"age": Dense(1)(inputs), "kind": Dense(5)(inputs)})
model.compile(loss={"kind": CCE, "age": "mse"})  # expect: error missing-activation
=== an output without a loss
inputs = Input((8,))
Model(inputs, [Dense(8)(inputs), Dense(5, activation="softmax")(inputs)]).compile(loss=[None, CCE])
=== a custom loss that calls a standard one
def masked(y_true, y_pred):
    return losses.sparse_categorical_crossentropy(y_true, y_pred, from_logits=True) * mask
net(5, "softmax").compile(loss=masked)  # expect: error softmax-twice
=== a custom loss that applies the activation
net(5).compile(loss=lambda y, z: losses.categorical_crossentropy(y, tf.nn.softmax(z)))
=== a custom loss that takes one column
def first(y_true, y_pred):
    return losses.binary_crossentropy(y_true, tf.sigmoid(y_pred[:, :1])) + losses.mse(y_true, y_pred[:, 1:])
net(5).compile(loss=first)
=== a custom loss of its own
net(5).compile(loss=lambda y, z: elsewhere(y, z))  # expect: unresolved: custom
=== a gradient tape
model, loss_fn = net(10), losses.SparseCategoricalCrossentropy()
@tf.function
def step(x, y):
    with tf.GradientTape() as tape:
        loss = loss_fn(y, model(x, training=True))  # expect: error missing-activation
=== tf.nn with logits
tf.nn.softmax_cross_entropy_with_logits(labels=y, logits=net(10, "softmax")(x))  # expect: error softmax-twice
tf.nn.sigmoid_cross_entropy_with_logits(y, tf.sigmoid(net(1)(x)))  # expect: error sigmoid-twice
tf.nn.sparse_softmax_cross_entropy_with_logits(y, net(7)(x))
=== two faults through one builder
tf.nn.softmax_cross_entropy_with_logits(y, net(10, "softmax")(x))  # expect: error softmax-twice
tf.nn.sigmoid_cross_entropy_with_logits(y, net(1, "sigmoid")(x))  # expect: error sigmoid-twice
""",
)

test_order = table(
    KERAS,
    """
=== the name is rebound
model = net(10)
model = net(10, "softmax")
model.compile(loss=CCE)
=== recompiled before the fit
model = net(10)
model.compile(loss=CCE)  # expect: unresolved: never trained
model.compile(loss=losses.CategoricalCrossentropy(from_logits=True))
model.fit(x, y)
=== recompiled after the fit
model = net(10)
model.compile(loss=CCE)  # expect: error missing-activation
model.fit(x, y)
model.compile(loss=losses.CategoricalCrossentropy(from_logits=True))
=== a softmax is added for predictions after the fit
model = net(10)
train(model, losses.CategoricalCrossentropy(from_logits=True), y)
model.add(layers.Softmax())
model.predict(x)
=== a GAN's generator
generator, critic = net(784, "tanh"), net(1, "sigmoid")
generator.compile(loss=BCE)  # expect: unresolved: never trained
critic.compile(loss=BCE)
gan = Sequential([generator, critic])
gan.compile(loss=BCE)
for step in range(1000):
    critic.train_on_batch(generator.predict(noise), fake)
    gan.train_on_batch(noise, real)
=== evaluate
model = net(10, "softmax")
model.compile(loss=SCCE)  # expect: error label-encoding
model.evaluate(x, to_categorical(y))
=== each fit meets the compile before it
model = net(10, "softmax")
train(model, SCCE, np.random.randint(0, 10, 99))
train(model, CCE, to_categorical(y, 10))
""",
)


test_older_and_hand_made = table(
    KERAS,
    """
=== TensorFlow 1 layers
logits = tf.layers.dense(inputs=x, units=10, activation=tf.nn.softmax)
tf.losses.sparse_softmax_cross_entropy(labels=y, logits=logits)  # expect: error softmax-twice
=== a layer that builds its own weights
class Affine(layers.Layer):
    def build(self, input_shape):
        self.kernel = self.add_weight(shape=(input_shape[-1], 10))
    def call(self, inputs):
        return tf.matmul(inputs, self.kernel)
Sequential([Affine()]).compile(loss=CCE)  # expect: error missing-activation
=== hidden layers that depend on the turn of a loop
model = Sequential()
for i, size in enumerate(sizes):
    model.add(Dense(size, input_dim=8) if i == 0 else Dense(size, "relu"))
model.add(Dense(1, "sigmoid"))
model.compile(loss=BCE)
=== one label is a binary task
_, y = datasets.make_multilabel_classification(n_classes=1)
train(net(2, "softmax"), SCCE, preprocessing.LabelEncoder().fit_transform(y))
=== odd and even digits
(_, y), _ = keras.datasets.mnist.load_data()
train(net(1, "sigmoid"), BCE, y % 2)
thirds = y % 3  # expect: error label-range
train(net(1, "sigmoid"), BCE, thirds)
""",
)

test_other_trainers = table(
    KERAS
    + """
import keras_tuner
from keras.wrappers.scikit_learn import KerasClassifier
(x, y), _ = keras.datasets.mnist.load_data()
""",
    """
=== a tuner
def build(hp):
    model = net(10, "softmax")
    model.compile(loss=CCE)  # expect: error label-encoding
    return model
keras_tuner.RandomSearch(build).search(x, y)
=== a hypermodel with its own fit
class Search(keras_tuner.HyperModel):
    def build(self, hp):
        model = net(10, "softmax")
        model.compile(loss=CCE)
        return model
    def fit(self, hp, model, x, y):
        return model.fit(x, to_categorical(y))
keras_tuner.Hyperband(Search()).search(x, y)
=== the scikit-learn wrapper encodes ids
def build():
    model = net(10, "softmax")
    model.compile(loss=CCE)
    return model
KerasClassifier(build).fit(x, y + 1)
=== but needs a node for each class
def build():
    model = Sequential([Dense(4, activation="softmax")])  # expect: error node-count
    model.compile(loss=CCE)
    return model
model_selection.cross_val_score(KerasClassifier(build), x, y)
=== a training step that encodes ids
class Net(Model):
    def train_step(self, batch):
        return super().train_step((batch[0], tf.one_hot(batch[1], 10)))
model = Net()
model.compile(loss=CCE)  # expect: unresolved: own training step
model.fit(x, y)
=== a copy that only holds weights
best = net(1, "sigmoid")
best.compile(loss=CCE)  # expect: warning categorical-one-node
best.set_weights(weights)
best.save("best.keras")
""",
)

test_rare_heads = table(
    KERAS + "start = Input((20,))\n",
    """
=== a product of embeddings
vectors = [layers.Flatten()(layers.Embedding(99, 5)(start)) for _ in range(2)]
Model(start, layers.Dot(axes=1)(vectors)).compile(loss="mse")
Model(start, layers.dot(vectors, 1)).compile(loss=BCE)  # expect: error missing-activation
=== a product that may be bounded
vectors = [layers.Embedding(99, 5)(start), layers.Embedding(99, 5)(start)]
Model(start, layers.Dot(1, normalize=True)(vectors)).compile(loss=BCE)  # expect: unresolved: `Dot` cannot be followed
Model(start, layers.Dot(1)([encode(start), encode(start)])).compile(loss=BCE)  # expect: unresolved: `Dot` cannot
=== both directions added
Model(start, layers.Bidirectional(layers.LSTM(8), merge_mode="sum")(start)).compile(loss="mse")
=== TensorFlow 1
tf.nn.softmax_cross_entropy_with_logits(labels=y, logits=tf.nn.xw_plus_b(x, tf.Variable(w), tf.Variable(b)))
tf.nn.softmax_cross_entropy_with_logits(labels=y, logits=tf.contrib.layers.fully_connected(x, 3, activation_fn=None))
=== a metric function as the loss
keras.metrics.binary_crossentropy(start, Dense(20, activation="sigmoid")(start))
keras.metrics.binary_crossentropy(start, Dense(20)(start))  # expect: error missing-activation
""",
)

"""Outputs and labels that differ in their number of axes."""

from analyser.programs import KERAS, table

test_axes = table(
    KERAS
    + """
x, ids = datasets.load_digits(return_X_y=True)
x, flags = datasets.load_breast_cancer(return_X_y=True)

def steps(units, activation, sequences=True):
    return Sequential([layers.LSTM(8, return_sequences=sequences), Dense(units, activation=activation)])
""",
    """
=== a prediction for each step
model = steps(1, "sigmoid")
model.compile(loss=BCE)  # expect: error label-shape
model.fit(x, flags)
train(steps(1, "sigmoid", sequences=False), BCE, flags)
=== against one-hot rows
model = steps(10, "softmax")
model.compile(loss=CCE)  # expect: error label-shape
model.fit(x, to_categorical(ids))
=== no Flatten
model = Sequential([layers.Conv2D(8, 3, activation="relu"), Dense(10, activation="softmax")])
model.compile(loss=SCCE)  # expect: error label-shape
model.fit(x, ids)
train(Sequential([layers.Conv2D(10, 3), layers.GlobalAveragePooling2D(), Activation("softmax")]), SCCE, ids)
=== an embedding for each word
model = Sequential([layers.Embedding(99, 8, input_length=20), Dense(1, activation="sigmoid")])
model.compile(loss=BCE)  # expect: error label-shape
model.fit(x, flags)
=== Keras 2 flattens ids, which suits an output of one pixel
model = tf.keras.Sequential([layers.Conv2D(10, 8, activation="softmax")])
model.compile(loss=SCCE)  # expect: warning label-shape
model.fit(x, ids)
=== a column suits a sequence of one step
train(steps(1, "sigmoid"), BCE, flags.reshape(-1, 1))
=== labels for each step
train(steps(1, "sigmoid"), BCE, np.array([[1, 0, 0], [0, 1, 0]]))
train(steps(2, "softmax"), SCCE, np.array([[1, 0, 0], [0, 1, 0]]))
train(steps(9, "softmax"), SCCE, np.random.randint(9, size=(99, 9)))
train(steps(10, "softmax"), CCE, to_categorical(ids).reshape(-1, 3, 10))
=== labels of unknown rank
train(steps(9, "softmax"), CCE, to_categorical(tags, 9))
train(steps(9, "softmax"), SCCE, np.argmax(to_categorical(tags, 9), axis=-1))
train(steps(1, "sigmoid"), BCE, np.array([flags]))
=== windows of labels
rows = to_categorical(ids)
train(steps(10, "softmax"), CCE, np.array([rows[start : start + 5] for start in range(len(rows))]))
train(steps(1, "sigmoid"), BCE, np.vstack([flags[start : start + 5] for start in range(len(flags))]))
=== batches that are merged by their shape
batches = np.array([to_categorical(batch) for batch in loader])
train(net(10, "softmax"), CCE, batches.reshape([-1] + list(batches.shape[2:])))
=== a row in a list is one example
train(net(30), "mse", np.array([np.arange(30)]))
=== sequences that are switched off afterwards
model = steps(1, "sigmoid")
model.layers[0].return_sequences = False
train(model, BCE, flags)
=== batches of batches
model = steps(1, "sigmoid")
model.compile(loss=BCE)
model.fit(tf.data.Dataset.from_tensor_slices((x, flags)).batch(5).batch(32))
=== it is not known whether sequences are returned
train(steps(1, "sigmoid", sequences=settings.get("sequences")), BCE, flags)
=== pooling that a setting may leave out
model = Sequential([layers.Conv1D(8, 3, activation="relu")])
if options.pooling == "max":
    model.add(layers.GlobalMaxPooling1D())
elif options.pooling == "mean":
    model.add(layers.GlobalAveragePooling1D())
model.add(Dense(1, activation="sigmoid"))
train(model, BCE, flags)
=== encoded twice
model = Sequential([layers.Flatten(), Dense(10, activation="softmax")])
model.compile(loss=CCE)  # expect: error label-shape
model.fit(x, to_categorical(to_categorical(ids, 10), 10))
=== each of ten tags as two classes
train(steps(2, "softmax"), CCE, to_categorical(to_categorical(ids, 10), 2))
=== one-hot rows in sequences
model = steps(9, "softmax")
model.compile(loss=SCCE)  # expect: error label-encoding
model.fit(x, to_categorical(tags, 9).reshape(-1, 12, 9))
""",
)

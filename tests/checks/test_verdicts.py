"""Each check, beside the near misses that it must leave alone."""

import pytest
from analyser.programs import KERAS, TORCH, table, verdict

import outlayer

test_keras_heads = table(
    KERAS,
    """
=== log_softmax over one node
net(1, "log_softmax").compile(loss=losses.BinaryCrossentropy(from_logits=True))  # expect: error softmax-one-node
=== one softmax node with a categorical loss is one fault
net(1, "softmax").compile(loss=CCE, metrics=["accuracy"])  # expect: error softmax-one-node
=== one node with class ids
net(1, "sigmoid").compile(loss=SCCE)  # expect: error categorical-one-node
=== two softmax nodes with a binary loss
net(2, "softmax").compile(loss=BCE)
=== softmax and a binary loss, on one-hot labels
net(3, "softmax").compile(loss=BCE)  # expect: warning softmax-binary-loss
=== softmax and a binary loss, on several labels
model = net(5, "softmax")
model.compile(loss=BCE, metrics=["binary_accuracy"])  # expect: error softmax-multilabel
model.fit(*datasets.make_multilabel_classification())
=== log_softmax as logits
net(5, "log_softmax").compile(loss=losses.SparseCategoricalCrossentropy(from_logits=True))
=== tanh as logits
net(5, "tanh").compile(loss=losses.SparseCategoricalCrossentropy(from_logits=True))  # expect: error wrong-activation
=== relu behind a softmax
Sequential([net(5, "relu"), layers.Softmax()]).compile(loss=CCE)  # expect: warning wrong-activation
=== a hard sigmoid gives probabilities
net(1, "hard_sigmoid").compile(loss=BCE)
=== hinge
net(1).compile(loss="hinge")
net(1, "tanh").compile(loss="squared_hinge")
=== hinge on a sigmoid
net(1, "sigmoid").compile(loss="hinge")  # expect: warning wrong-activation
=== KL divergence
net(5, "softmax").compile(loss="kld")
net(6).compile(loss="kl_divergence")  # expect: error missing-activation
=== CTC takes logits
net(30).compile(loss="ctc")
net(30, "softmax").compile(loss=losses.CTC())  # expect: error softmax-twice
=== a rate
net(1, "softplus").compile(loss="poisson")
net(1, "tanh").compile(loss=losses.Poisson())  # expect: error negative-rate
=== softmax with a regression loss on one-hot labels
train(net(5, "softmax"), "mse", to_categorical(y))
=== a relu that cannot reach the targets
train(net(1, "relu"), "mse", np.array([-2.5, 1.5, 7.25]))  # expect: error unreachable-targets
=== a sigmoid scaled to the targets
train(Sequential([net(1, "sigmoid"), layers.Lambda(lambda p: p * 10)]), "mse", np.array([2.5, 7.25]))
=== whole numbers may be measurements
train(net(1), "mse", np.array([1, 2, 3, 4, 5]))
=== fractional class ids
train(net(3, "softmax"), SCCE, np.array([0.0, 0.5, 1.0]))  # expect: error label-range
=== soft binary labels
train(net(1, "sigmoid"), BCE, np.array([0.1, 0.9]))
=== an ignored class
train(net(3, "softmax"), losses.SparseCategoricalCrossentropy(ignore_class=-1), np.array([-1, 0, 1, 2]))
=== two nodes for one column of labels
train(net(2, "sigmoid"), BCE, np.array([0, 1, 1, 0]))  # expect: error label-encoding
=== a batch need not show every class
train(net(10, "softmax"), SCCE, np.array([0, 1, 2]))
""",
)

test_keras_networks = table(
    KERAS,
    """
=== activations as layers
Sequential([Dense(8), layers.LeakyReLU(), Dense(1)]).compile(loss="mse")
=== an unknown layer may be the non-linearity
Sequential([Dense(8), Mystery(), Dense(1)]).compile(loss="mse")
=== a recurrent layer is not linear
Sequential([layers.LSTM(8), Dense(8), Dense(1)]).compile(loss="mse")
=== max pooling is not linear
Sequential([layers.Conv2D(8, 3), layers.MaxPooling2D(), layers.Flatten(), Dense(1)]).compile(loss="mse")
=== one layer is meant to be linear
Sequential([layers.Normalization(), Dense(1)]).compile(loss="mse")
=== only the head has an activation
Sequential([Dense(8), Dropout(0.1), Dense(3, "softmax")]).compile(loss=CCE)  # expect: warning linear-network
=== bfloat16 keeps the range
keras.mixed_precision.set_global_policy("mixed_bfloat16")
net(1, "sigmoid").compile(loss=BCE)
=== a float32 activation layer
keras.mixed_precision.set_global_policy("mixed_float16")
Sequential([net(5), Activation("softmax", dtype="float32")]).compile(loss=CCE)
=== the policy is set after the model is built
model = net(1, "sigmoid")
keras.mixed_precision.set_global_policy("mixed_float16")
model.compile(loss=BCE)
=== accuracy on a softmax with a regression loss
net(5, "softmax").compile(loss="mse", metrics=["accuracy"])
=== accuracy on the logits of several classes
net(5).compile(loss=losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["acc"])
=== AUC on logits
loss = losses.BinaryCrossentropy(from_logits=True)
net(1).compile(loss=loss, metrics=[keras.metrics.AUC(from_logits=True), keras.metrics.Recall(thresholds=0)])
net(1).compile(loss=loss, metrics=[keras.metrics.AUC()])  # expect: warning metric-on-logits
=== exact accuracy
net(5, "softmax").compile(loss=CCE, metrics=[keras.metrics.Accuracy()])  # expect: warning wrong-metric
=== F1 on one node
net(1, "sigmoid").compile(loss=BCE, metrics=[keras.metrics.F1Score(threshold=0.5)])
net(1, "sigmoid").compile(loss=BCE, metrics=[keras.metrics.F1Score()])  # expect: warning wrong-metric
=== metrics for each output
inputs = Input((8,))
model = Model(inputs, [Dense(1, name="age")(inputs), Dense(5, "softmax", name="kind")(inputs)])
model.compile(loss=["mse", CCE], metrics={"kind": "accuracy", "age": "mae"})
model.compile(loss=["mse", CCE], metrics=[["mae"], ["accuracy"]])
""",
)

test_torch = table(
    TORCH,
    """
=== softmax with a binary or a regression loss
F.binary_cross_entropy(Probs()(x), F.one_hot(y, 10).float())
F.mse_loss(Probs()(x), F.one_hot(y, 10).float())
=== one-hot labels with binary logits
F.binary_cross_entropy_with_logits(Logits()(x), F.one_hot(y, 10).float())
=== CTC takes log-probabilities
nn.CTCLoss()(Logits()(x).log_softmax(2), y, lengths, sizes)
nn.CTCLoss()(Logits()(x), y, lengths, sizes)  # expect: error missing-activation
=== Poisson takes a log-rate
nn.PoissonNLLLoss()(Logits(1)(x), y)
nn.PoissonNLLLoss(log_input=False)(F.softplus(Logits(1)(x)), y)
=== a rate for a log-rate
nn.PoissonNLLLoss()(Logits(1)(x).exp(), y)  # expect: error negative-rate
=== a log-rate for a rate
F.poisson_nll_loss(Logits(1)(x), y, log_input=False)  # expect: error negative-rate
=== a leaky relu keeps the loss defined
F.cross_entropy(F.leaky_relu(Logits()(x)), y)  # expect: warning wrong-activation
=== dropout on logits
F.cross_entropy(F.dropout(Logits()(x)), y)
=== dropout on probabilities
F.binary_cross_entropy(nn.Dropout()(Logits()(x).sigmoid()), y)  # expect: error layer-after-activation
=== sigmoid twice in the model
F.binary_cross_entropy(Logits()(x).sigmoid().sigmoid(), y)  # expect: error sigmoid-twice
=== softmax over one channel
F.binary_cross_entropy(nn.Conv2d(8, 1, 1)(x).softmax(1), y)  # expect: error softmax-one-node
=== softmax over the pixels of one channel
F.kl_div(nn.Conv2d(8, 1, 1)(x).flatten(2).log_softmax(-1), y)
=== a linear network
F.mse_loss(nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 1))(x), y)  # expect: warning linear-network
=== softmax over the steps, with one score for each
F.nll_loss(nn.Linear(8, 1)(steps).log_softmax(dim=1).squeeze(2), y)
=== a head on unknown features
F.mse_loss(nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 1))(backbone(x)), y)
""",
)


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("task: regression\noutput: {units: 1, activation: sigmoid}", ["error unreachable-targets"]),
        ("task: regression\noutput: {units: 1, activation: relu}", ["warning unreachable-targets"]),
        ("task: nonnegative\noutput: {units: 1, activation: relu}", []),
        ("task: bounded\nmin: 0\nmax: 9\noutput: {units: 1, activation: sigmoid}", []),
        ("task: multiclass\nlabels: integer\noutput: {units: 3, activation: softmax}", ["error label-encoding"]),
        ("task: multiclass\nlabels: one-hot\noutput: {units: 3, activation: softmax}", []),
    ],
)
def test_a_declared_task_under_a_regression_loss(write, config, expected):
    report = outlayer.lint(write("model.yaml", f"{config}\nloss: mse\n"))
    assert list(map(verdict, report.findings)) == expected

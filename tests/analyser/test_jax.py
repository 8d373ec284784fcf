"""JAX: Flax, Equinox, Haiku, stax and optax, through the transforms."""

from analyser.programs import table

JAX = """\
from functools import partial
import equinox as eqx
import flax
import flax.linen as nn
import haiku as hk
import jax
import jax.numpy as jnp
import optax
from flax import nnx
from flax.training import train_state
from optax import softmax_cross_entropy_with_integer_labels as cross_entropy

class Logits(nn.Module):
    classes: int = 10
    @nn.compact
    def __call__(self, x, train=False):
        x = nn.Dropout(0.1, deterministic=not train)(nn.relu(nn.Dense(32)(x)))
        return nn.Dense(self.classes)(x)

class Probs(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.softmax(Logits()(x))
"""

test_linen = table(
    JAX,
    """
=== logits
cross_entropy(Logits().apply(variables, x, train=True, rngs=rngs), y)
=== probabilities
cross_entropy(logits=Probs().apply(variables, x), labels=y)  # expect: error softmax-twice
=== a field, by position
cross_entropy(Logits(3).apply(variables, x), jax.random.randint(key, (8,), 0, 5))  # expect: error node-count
=== setup, first needed in a branch
class Net(nn.Module):
    def setup(self):
        self.body = [nn.Dense(8), nn.Dense(8)]
        self.head = Probs()
    def __call__(self, x):
        if deep:
            x = self.body[0](x)
        return self.head(x)
cross_entropy(Net().apply(variables, x), y)  # expect: error softmax-twice
=== an activation as a field
class Net(nn.Module):
    last: object = nn.sigmoid
    @nn.compact
    def __call__(self, x):
        return self.last(nn.Dense(1)(x))
optax.sigmoid_binary_cross_entropy(Net().apply(v, x), y)  # expect: error sigmoid-twice
optax.sigmoid_binary_cross_entropy(Net(last=lambda x: x).apply(v, x), y)
=== mutable
output, updates = Probs().apply(variables, x, mutable=["batch_stats"])
cross_entropy(output, y)  # expect: error softmax-twice
=== not mutable
cross_entropy(Probs().apply(variables, x, mutable=False), y)  # expect: error softmax-twice
=== another method
class Net(Probs):
    def scores(self, x):
        return Logits()(x)
model = Net()
for method in ("scores", Net.scores, model.scores, lambda module, x: module.scores(x)):
    cross_entropy(model.apply(variables, x, method=method), y)
=== bound
cross_entropy(Probs().bind(variables)(x), y)  # expect: error softmax-twice
=== a sequence
model = nn.Sequential([nn.Dense(8), nn.relu, nn.Dense(3), nn.softmax])  # expect: error softmax-twice
cross_entropy(model.apply(variables, x), y)
=== a lifted class
cross_entropy(nn.remat(Probs)().apply(variables, x), y)  # expect: error softmax-twice
=== a log-softmax does no harm
cross_entropy(nn.log_softmax(Logits().apply(variables, x)), y)
=== a train state
def step(state, batch):
    def loss(params):
        output = state.apply_fn({"params": params}, batch["x"])
        return cross_entropy(output, batch["y"]).mean()  # expect: error softmax-twice
    return state.apply_gradients(grads=jax.grad(loss)(state.params))
state = train_state.TrainState.create(apply_fn=Probs().apply, params=params, tx=tx)
state = flax.jax_utils.replicate(state.replace(step=3))
for batch in batches:
    state = jax.pmap(step)(state, batch)
=== a project's train state
class State(train_state.TrainState):
    batch_stats: dict
state = State.create(apply_fn=Logits().apply, params=params, tx=tx, batch_stats=stats)
other = state.apply_gradients(grads=grads, batch_stats=stats).replace(apply_fn=Probs().apply)
cross_entropy(state.apply_fn(variables, x), y)
cross_entropy(other.apply_fn(variables, x), y)  # expect: error softmax-twice
=== a struct
@flax.struct.dataclass
class State:
    model: nn.Module
    step: int
cross_entropy(State(Probs(), 0).replace(step=1).model.apply(variables, x), y)  # expect: error softmax-twice
=== tied embeddings
class Net(nn.Module):
    def setup(self):
        self.embed = nn.Embed(100, 8)
    def __call__(self, x):
        return self.embed.attend(self.embed(x))
optax.kl_divergence(Net().apply(variables, x), y)  # expect: error missing-activation
""",
)

test_other_packages = table(
    JAX,
    """
=== nnx
class Net(nnx.Module):
    def __init__(self, rngs):
        self.head = nnx.Linear(8, 3, rngs=rngs)
    def __call__(self, x):
        return nnx.softmax(self.head(x))  # expect: error softmax-twice
@nnx.jit(donate_argnums=0)
def step(graph, state):
    nnx.value_and_grad(lambda model: cross_entropy(model(x), y).mean())(nnx.merge(graph, state))
step(*nnx.split(Net(rngs)))
=== an nnx sequence, in an optimizer
optimizer = nnx.ModelAndOptimizer(nnx.Sequential(nnx.Linear(8, 1, rngs=rngs), nnx.sigmoid), tx)
optax.sigmoid_binary_cross_entropy(optimizer.model(x), y)  # expect: error sigmoid-twice
=== equinox
class Net(eqx.Module):
    layers: list
    def __init__(self, key):
        self.layers = [eqx.nn.Conv2d(1, 3, 4, key=key), jnp.ravel, eqx.nn.Linear(8, 3, key=key), jax.nn.softmax]
    def __call__(self, x):
        for layer in self.layers:
            x = layer(x)
        return x
@eqx.filter_value_and_grad(has_aux=True)
def loss(model, x, y):
    output = jax.vmap(model)(x)
    return cross_entropy(output, y).mean(), output  # expect: error softmax-twice
model = Net(key)
for x, y in batches:
    (value, output), grads = loss(model, x, y)
    model = eqx.apply_updates(model, updates)
=== an equinox MLP, partitioned
params, static = eqx.partition(eqx.nn.MLP(8, 1, 16, 2, final_activation=jax.nn.sigmoid, key=key), eqx.is_array)
optax.sigmoid_binary_cross_entropy(eqx.filter_vmap(eqx.combine(params, static))(x), y)  # expect: error sigmoid-twice
=== haiku
def forward(x):
    return hk.Sequential([hk.Flatten(), hk.Linear(8), jax.nn.relu, hk.Linear(3), jax.nn.softmax])(x)
cross_entropy(hk.transform(forward).apply(params, key, x), y)  # expect: error softmax-twice
=== without a key
init, apply = hk.without_apply_rng(hk.transform(lambda x: jax.nn.softmax(x)))
cross_entropy(apply(params, Logits().apply(v, x)), y)  # expect: error softmax-twice
=== with state
network = hk.transform_with_state(lambda x: hk.nets.ResNet50(3)(x, is_training=True))
logits, state = network.apply(params, state, None, x)
optax.softmax_cross_entropy(logits, optax.smooth_labels(jax.nn.one_hot(y, 5), 0.1))  # expect: error node-count
=== a haiku module
class Net(hk.Module):
    def __init__(self, name=None):
        super().__init__(name=name)
        self.mlp = hk.nets.MLP([32, 1])
    def __call__(self, x):
        return self.mlp(x)
cross_entropy(hk.transform(lambda x: Net()(x)).apply(params, key, x), y)  # expect: error categorical-one-node
=== stax
from jax.example_libraries import stax
init, predict = stax.serial(stax.Dense(8), stax.Relu, stax.serial(stax.Dense(3), stax.Softmax))
cross_entropy(predict(params, x), y)  # expect: error softmax-twice
=== weights by hand
def loss(params):
    *_, (w, b) = params
    w, b = params[-1]
    return optax.kl_divergence(jnp.dot(x, w) + b, y).mean()  # expect: error missing-activation
jax.grad(loss)(initial)
""",
)

test_transforms = table(
    JAX + "probs = partial(Probs().apply, variables)\nlogits = partial(Logits().apply, variables)\n",
    """
=== partial as a decorator
@partial(jax.jit, static_argnums=1)
@partial(jax.value_and_grad, has_aux=True)
def step(x):
    return cross_entropy(logits(x), y).mean(), probs(x)
(loss, output), grads = step(x)
cross_entropy(output, y)  # expect: error softmax-twice
=== grad gives its extras second
grads, output = jax.grad(lambda p: (cross_entropy(logits(x), y).mean(), probs(x)), has_aux=True)(params)
cross_entropy(output, y)  # expect: error softmax-twice
=== an unknown loss is reported
jax.grad(lambda p: mystery(logits(x)))(params)  # expect: unresolved: is not defined
=== axis 0 of a batch
cross_entropy(jax.nn.log_softmax(logits(x.reshape(n, -1)), axis=0), y)  # expect: error softmax-batch-axis
=== axis 0 of one example
cross_entropy(jax.vmap(lambda x: jax.nn.log_softmax(logits(x), axis=0))(x), y)
=== of an example that was given
jax.vmap(lambda z, y: cross_entropy(jax.nn.log_softmax(z, axis=0), y))(logits(x.reshape(n, -1)), y)
=== in a mapped function that nobody calls
@jax.vmap
def loss(x, y):
    return cross_entropy(jax.nn.log_softmax(logits(x), axis=0), y)
=== and once it is a batch again
output = jax.vmap(eqx.nn.Linear(8, 3, key=key))(x)
cross_entropy(jax.nn.log_softmax(output, axis=0), y)  # expect: error softmax-batch-axis
=== a mapped class
class Net(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.softmax(nn.Dense(3)(x), axis=0)  # expect: error softmax-twice
cross_entropy(nn.vmap(Net, in_axes=0, variable_axes={"params": None})().apply(variables, x), y)
=== vectorize
@partial(jnp.vectorize, signature="(c),()->()")
def loss(z, y):
    return cross_entropy(jax.nn.log_softmax(z, axis=0), y)
loss(logits(x.reshape(n, -1)), y)
=== a masked loss is still a loss
jax.grad(lambda p: jax.lax.psum(jnp.where(mask, cross_entropy(logits(x), y), 0).sum(), "batch"))(params)
=== a Flax model of transformers takes no labels
import transformers
model = transformers.FlaxAutoModelForSequenceClassification.from_pretrained("b", num_labels=1)
state = train_state.TrainState.create(apply_fn=model.__call__, params=model.params, tx=tx)
cross_entropy(state.apply_fn(**batch, params=params)[0], y)  # expect: error categorical-one-node
=== a method
class Task:
    @partial(jax.vmap, in_axes=(None, 0))
    def predict(self, x):
        return probs(x)
cross_entropy(Task().predict(x), y)  # expect: error softmax-twice
=== scan
_, outputs = jax.lax.scan(lambda carry, x: (carry, probs(x)), 0, xs)
cross_entropy(outputs, y)  # expect: error softmax-twice
=== cond
cross_entropy(jax.lax.cond(flag, probs, lambda x: probs(x + 1), x), y)  # expect: error softmax-twice
=== a model that is restored and given fixed arguments
import equinox as eqx
model = eqx.nn.Sequential([eqx.nn.Linear(8, 10, key=key), eqx.nn.Lambda(jax.nn.softmax)])
model = eqx.Partial(jax.tree.unflatten(jax.tree.structure(model), saved), key=key)
cross_entropy(jax.vmap(model)(x), y)  # expect: error softmax-twice
=== a softmax of one example, read by row after the map
import equinox as eqx
head = eqx.nn.Linear(8, 10, key=key)
scores = jax.vmap(lambda one: jax.nn.softmax(head(one), axis=0))(x)
cross_entropy(jnp.log(scores), y)
hits = scores.argmax(axis=1) == y
=== a tree map
outputs = jax.tree_util.tree_map(jax.nn.softmax, {"kind": logits(x)})
cross_entropy(outputs["kind"], y)  # expect: error softmax-twice
=== one-hot rows for a loss that takes ids
cross_entropy(logits(x), jax.nn.one_hot(y, 10))  # expect: error label-encoding
=== a penalty on the weights is no pairing
cross_entropy(logits(x), y).mean() + optax.l2_loss(w).sum()
=== a loss that applies its own sigmoid
optax.losses.binary_dice_loss(logits(x), y)
optax.losses.binary_dice_loss(jax.nn.sigmoid(logits(x)), y)  # expect: error sigmoid-twice
""",
)

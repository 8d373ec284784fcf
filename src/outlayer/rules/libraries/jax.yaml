packages: [jax, chex]
conventions: {jnp: jax.numpy, jax: jax}
aliases:
  jax\.lax\.(?=(stop_gradient|exp|log|tanh|top_k)$): jax.numpy.
  jax\.lax\.logistic$: jax.nn.sigmoid
  jax\.scipy\.special\.(?=(logsumexp|expit|softmax|log_softmax)$): jax.nn.
  jax\.(tree_util\.)?tree_(multi)?map$: jax.tree.map
  jax\.experimental\.(pjit\.pjit$): jax.jit
  jax\.experimental\.shard_map\.: jax.
  jax\.(experimental|example_libraries)\.stax\.: jax.example_libraries.stax.
  # Stax's activations are values, which stand in a list of layers as the functions would.
  jax\.example_libraries\.stax\.Softmax$: jax.nn.softmax
  jax\.example_libraries\.stax\.LogSoftmax$: jax.nn.log_softmax
  jax\.example_libraries\.stax\.Sigmoid$: jax.nn.sigmoid
  jax\.example_libraries\.stax\.Relu$: jax.nn.relu
  jax\.example_libraries\.stax\.Tanh$: jax.nn.tanh
  jax\.example_libraries\.stax\.Softplus$: jax.nn.softplus
training_words: [value_and_grad, jax.grad, " grad(", "(grad("]
tensor_functions: [jax.numpy, jax.nn]
defaults: {framework: jax}
rows:
  jax.nn.{softmax,log_softmax}: {role: activation, parameters: "x, axis=-1", axis: axis}
  jax.nn.standardize: {role: step, applies: normalization, parameters: x}
  jax.image.resize: {role: step, applies: linear, linear: true, parameters: image}
  jax.example_libraries.stax.Dense: {role: layer, parameters: out_dim, units: out_dim}

  # What moves values between devices, and leaves them as they are
  jax.{device_put,device_get,block_until_ready,lax.with_sharding_constraint,lax.pmean}: {role: wrapper, parameters: x}

frameworks:
  jax:
    title: JAX
    clips: false
    binary_loss: optax.sigmoid_binary_cross_entropy
    ids_loss: optax.softmax_cross_entropy_with_integer_labels
    rows_loss: optax.softmax_cross_entropy
    regression_loss: optax.squared_error
    names: [flax, nnx, linen, optax, haiku, equinox]
    class_axis: -1
    on_bad_ids: silently gives NaN or another class's loss
    packages: [jax]
    functions_module: jax.nn
    functions: {sigmoid: jax.nn.sigmoid, softmax: jax.nn.softmax, log_softmax: jax.nn.log_softmax, exponential: jax.numpy.exp}

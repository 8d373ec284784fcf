packages: [flax]
conventions: {nnx: flax.nnx}
aliases:
  flax\.experimental\.nnx\b: flax.nnx
  flax\.(linen|nnx)\.(?:nn\.)?(?:module|linear|activations?|normalization|stochastic)\.: flax.\1.
  flax\.(linen|nnx)\.(?=(\w*(elu|sigmoid|softmax|silu|swish|tanh)6?|softplus|soft_sign|one_hot|logsumexp|standardize)$): jax.nn.
  flax\.training\.common_utils\.onehot$: jax.nn.one_hot
training_words: [nnx.grad]
defaults: {framework: jax}
rows:
  flax.linen.{Dense,Conv,ConvTranspose,ConvLocal}: {role: layer, parameters: features, units: features}
  flax.nnx.{Linear,Conv,ConvTranspose}: {role: layer, parameters: "in_features, out_features", units: out_features}
  flax.{linen.DenseGeneral,linen.Embed,nnx.LinearGeneral,nnx.Embed}: {role: layer, shape: unknown, class_axis: null, gated: true}
  flax.{linen,nnx}.Dropout: {role: step, applies: dropout, linear: true, parameters: rate, rate: rate}
  flax.{linen,nnx}.BatchNorm: {role: step, applies: normalization, linear: true}
  flax.{linen,nnx}.{Layer,Group,Instance,RMS}Norm: {role: step, applies: normalization}
  flax.{linen,nnx}.avg_pool: {role: step, applies: pooling, linear: true, parameters: inputs}
  flax.{linen,nnx}.max_pool: {role: step, applies: pooling, parameters: inputs}

  flax.jax_utils.{replicate,unreplicate}: {role: wrapper, parameters: tree}
  flax.linen.with_logical_constraint: {role: wrapper, parameters: x}
  flax.nnx.{clone,view}: {role: wrapper, parameters: node}
  flax.serialization.{from_bytes,from_state_dict}: {role: wrapper, parameters: target}

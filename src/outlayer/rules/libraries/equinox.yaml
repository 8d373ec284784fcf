# Its layers take one example, with no batch axis. `vmap` adds that.
packages: [equinox]
conventions: {eqx: equinox}
training_words: [filter_grad]
defaults: {framework: jax}
rows:
  equinox.nn.Linear: {role: layer, parameters: "in_features, out_features", units: out_features, rank: 1}
  equinox.nn.MLP:
    role: model
    parameters: in_size, out_size, width_size, depth, activation, final_activation
    units: out_size
    activation: final_activation
    rank: 1
  # Their channels come first.
  equinox.nn.{Conv{,Transpose}{,1d,2d,3d},Embedding}: {role: layer, shape: unknown, class_axis: null, gated: true}
  equinox.nn.Dropout: {role: step, applies: dropout, linear: true, parameters: p=0.5, rate: p}
  equinox.nn.{Layer,Group,RMS}Norm: {role: step, applies: normalization}

  equinox.nn.Lambda: {role: wrapper, parameters: fn, function: true}
  equinox.apply_updates: {role: wrapper, parameters: model}
  equinox.{filter,nn.inference_mode,tree_inference}: {role: wrapper, parameters: pytree}
  equinox.filter_shard: {role: wrapper, parameters: x}

packages: [haiku]
conventions: {hk: haiku}
defaults: {framework: jax}
rows:
  haiku.Linear: {role: layer, parameters: output_size, units: output_size}
  haiku.Conv{1,2,3}D{,Transpose}:
    {role: layer, parameters: "output_channels, *, data_format=...", units: output_channels, unless: [data_format]}
  haiku.Embed: {role: layer, shape: unknown, class_axis: null, gated: true}
  haiku.Flatten: {role: step, applies: linear, linear: true, shape: rows, parameters: preserve_dims=1, unless: [preserve_dims]}
  haiku.BatchNorm: {role: step, applies: normalization, linear: true}
  haiku.{Layer,Group,Instance,RMS}Norm: {role: step, applies: normalization}
  haiku.nets.MLP:
    {role: model, parameters: "output_sizes, *, activate_final=False", units: output_sizes, unless: [activate_final]}
  haiku.nets.ResNet{18,34,50,101,152,200}: &classifier {role: model, parameters: num_classes, units: num_classes, rank: 2}
  haiku.nets.ResNet: {<<: *classifier, parameters: "blocks_per_group, num_classes"}
  haiku.nets.MobileNetV1: {<<: *classifier, parameters: "strides, channels, num_classes=1000"}

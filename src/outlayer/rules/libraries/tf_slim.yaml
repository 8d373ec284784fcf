# TF-Slim, which TensorFlow 1 had as tf.contrib.slim and tf.contrib.layers. A handler supplies the default ReLU.
packages: [tf_slim, tensorflow]
aliases:
  tensorflow\.contrib\.(slim\.)?losses\.: tf_slim.losses.
  tensorflow\.contrib\.(slim|layers)\b: tf_slim
  tf_slim\.layers\.: tf_slim.
defaults: {framework: keras}
rows:
  tf_slim.fully_connected:
    {role: layer, parameters: "inputs, num_outputs, activation_fn=...", units: num_outputs, activation: activation_fn, shape: unknown}
  tf_slim.{conv2d,convolution2d,conv2d_transpose}:
    role: layer
    parameters: inputs, num_outputs, *, data_format=..., activation_fn=...
    units: num_outputs
    activation: activation_fn
    layout: data_format
    rank: 4
  tf_slim.softmax: {role: activation, parameters: logits}
  tf_slim.{max,avg}_pool2d: {role: step, applies: pooling, parameters: inputs}
  tf_slim.flatten: {role: step, applies: reshape, linear: true, parameters: inputs, shape: unknown}
  tf_slim.dropout: {role: step, applies: linear, linear: true, parameters: inputs}
  tf_slim.losses.softmax_cross_entropy: {role: loss, parameters: "logits, onehot_labels"}
  tf_slim.losses.sparse_softmax_cross_entropy: {role: loss, parameters: "logits, labels"}
  tf_slim.losses.sigmoid_cross_entropy: {role: loss, parameters: "logits, multi_class_labels"}

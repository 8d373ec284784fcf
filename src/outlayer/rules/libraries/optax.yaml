packages: [optax]
conventions: {optax: optax}
aliases:
  optax\.(?=\w*(entropy|_loss|divergence|squared_error|log_cosh)\w*$): optax.losses.
training_words: [squared_error(, log_cosh(]
defaults: {framework: jax, role: loss}
rows:
  optax.losses.softmax_cross_entropy: &rows
    {applies: optax.softmax_cross_entropy, parameters: "logits, labels, axis=-1", axis: axis}
  optax.losses.poly_loss_cross_entropy: {<<: *rows, parameters: "logits, labels, *, axis=-1"}
  optax.losses.safe_softmax_cross_entropy: {applies: optax.softmax_cross_entropy, parameters: "logits, labels"}
  optax.losses.softmax_cross_entropy_with_integer_labels:
    {<<: *rows, applies: optax.softmax_cross_entropy_with_integer_labels}
  optax.losses.sigmoid_binary_cross_entropy: {applies: optax.sigmoid_binary_cross_entropy, parameters: "logits, labels"}
  optax.losses.sigmoid_focal_loss: {applies: optax.sigmoid_focal_loss, parameters: "logits, labels"}
  optax.losses.{,convex_,generalized_}kl_divergence: {applies: optax.kl_divergence, parameters: "log_predictions, targets"}
  optax.losses.kl_divergence_with_log_targets:
    {applies: optax.kl_divergence_with_log_targets, parameters: "log_predictions, log_targets"}
  optax.losses.{squared_error,l2_loss}: {applies: optax.squared_error, parameters: "predictions, targets"}
  optax.losses.{huber_loss,log_cosh}: {applies: optax.huber_loss, parameters: "predictions, targets"}
  optax.losses.{hinge,perceptron}_loss: {applies: optax.hinge_loss, parameters: "predictor_outputs, targets"}
  optax.losses.multiclass_{hinge,perceptron}_loss: {applies: optax.multiclass_hinge_loss, parameters: "scores, labels"}
  optax.losses.ctc_loss: {applies: optax.ctc_loss, parameters: "logits, logit_paddings"}
  optax.losses.binary_dice_loss:
    {applies: optax.dice_loss, parameters: "predictions, targets, *, apply_sigmoid=True", activates: {apply_sigmoid: sigmoid}}
  optax.losses.multiclass_generalized_dice_loss:
    {applies: optax.dice_loss, parameters: "predictions, targets, *, apply_softmax=True", activates: {apply_softmax: softmax}}

  optax.apply_updates: {role: wrapper, parameters: params}

losses:
  optax.softmax_cross_entropy:
    summary: One class of several, with one-hot or soft labels; it applies log-softmax itself.
    framework: jax
    family: categorical
    expects: logits
    labels: rows
    twins: {other-labels: optax.softmax_cross_entropy_with_integer_labels}
    names: [softmax_cross_entropy]
    function_name: softmax_cross_entropy
  optax.softmax_cross_entropy_with_integer_labels:
    summary: One class of several, with class ids as labels; it applies log-softmax itself.
    framework: jax
    family: categorical
    expects: logits
    labels: ids
    twins: {other-labels: optax.softmax_cross_entropy}
    names: [softmax_cross_entropy_with_integer_labels]
    function_name: softmax_cross_entropy_with_integer_labels
  optax.sigmoid_binary_cross_entropy:
    summary: A yes-or-no question for each node; it applies sigmoid itself.
    framework: jax
    family: binary
    expects: logits
    broadcasts: both
    names: [sigmoid_binary_cross_entropy]
    function_name: sigmoid_binary_cross_entropy
  optax.sigmoid_focal_loss:
    summary: Binary cross-entropy that stresses the hard examples; it applies sigmoid itself.
    framework: jax
    family: binary
    expects: logits
    broadcasts: both
  optax.kl_divergence_with_log_targets:
    summary: The KL divergence, with the targets as log-probabilities too.
    framework: jax
    family: other
    expects: log-probabilities
    labels: other
  optax.kl_divergence:
    summary: How far one distribution is from another.
    framework: jax
    family: other
    expects: log-probabilities
  optax.squared_error:
    summary: Learns the mean; outliers pull hard.
    framework: jax
    family: regression
    expects: anything
    broadcasts: neither
    names: [squared_error]
  optax.huber_loss:
    summary: Squared for small errors and absolute for large, so it resists outliers.
    framework: jax
    family: regression
    expects: anything
  optax.hinge_loss:
    summary: A margin loss for labels of -1 and 1.
    framework: jax
    family: margin
    expects: scores
  optax.multiclass_hinge_loss:
    summary: A margin between the right class and the best other.
    framework: jax
    family: margin
    expects: anything
    labels: ids
  optax.ctc_loss:
    summary: For sequences whose labels are not aligned with the steps.
    framework: jax
    family: other
    expects: logits
    labels: other
  optax.dice_loss:
    summary: The overlap of a predicted mask with the true one.
    framework: jax
    family: overlap
    expects: probabilities
    labels: other

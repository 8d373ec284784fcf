packages: [tflearn]
aliases:
  tflearn\.layers\.([a-z_]+\.)?: tflearn.
  tflearn\.(?=(softmax_categorical|categorical|binary|weighted)_crossentropy$|mean_square$): tflearn.objectives.
training_words: [tflearn.regression, import regression]
defaults: {framework: keras}
rows:
  tflearn.fully_connected:
    {role: layer, parameters: "incoming, n_units, activation='linear'", units: n_units, activation: activation, rank: 2}
  tflearn.conv_1d: &conv
    role: layer
    parameters: incoming, nb_filter, filter_size, strides=1, padding='same', activation='linear'
    units: nb_filter
    activation: activation
    rank: 3
  tflearn.conv_2d: {<<: *conv, rank: 4}
  tflearn.conv_3d: {<<: *conv, rank: 5}
  tflearn.activation: {role: activation, parameters: "incoming, activation='linear'", activation: activation}
  tflearn.activations.{softmax,sigmoid,tanh,relu}: {role: activation, parameters: x}
  tflearn.{max,avg}_pool_{1,2,3}d: {role: step, applies: pooling, parameters: incoming}
  tflearn.global_avg_pool: {role: step, applies: pooling, parameters: incoming, shape: pooled}
  tflearn.batch_normalization: {role: step, applies: normalization, linear: true, parameters: incoming}
  tflearn.{flatten,reshape}: {role: step, applies: reshape, linear: true, parameters: incoming, shape: unknown}
  tflearn.dropout: {role: step, applies: linear, linear: true, parameters: incoming}
  tflearn.objectives.{{softmax_categorical,categorical,binary,weighted}_crossentropy,mean_square}:
    {role: loss, parameters: "y_pred, y_true"}

losses:
  tflearn.objectives.categorical_crossentropy:
    {summary: "One class of several, after a softmax.", framework: keras, family: categorical, expects: probabilities, labels: other, normalises: true,
     for_logits: loss="softmax_categorical_crossentropy"}
  tflearn.objectives.softmax_categorical_crossentropy:
    {summary: One class of several; it applies softmax itself., framework: keras, family: categorical, expects: logits, labels: other}
  tflearn.objectives.{binary,weighted}_crossentropy:
    {summary: A yes-or-no question for each node; it applies sigmoid itself., framework: keras, family: binary, expects: logits, labels: other}
  tflearn.objectives.mean_square:
    {summary: Learns the mean., framework: keras, family: regression, expects: anything, labels: other}

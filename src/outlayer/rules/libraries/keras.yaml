# Keras and TensorFlow. Where Keras 2 and 3 order their parameters differently, a row lists only those that agree.
packages: [keras, tensorflow, tf_keras, keras_tuner, kerastuner]
conventions: {tf: tensorflow, keras: keras, layers: keras.layers, K: keras.backend, to_categorical: keras.utils.to_categorical}
aliases:
  tensorflow\.compat\.v[12]\b: tensorflow
  tensorflow\.math\.: tensorflow.
  (tensorflow(_core)?(\.python|\.contrib)?\.keras|tf_keras)\b: keras
  keras\.(src|_tf_keras\.keras|api(\._v2\.keras)?)\b: keras
  keras\.objectives\b: keras.losses
  tensorflow\.metrics\.(?=[A-Z]): keras.metrics.
  tensorflow\.losses\.(?=[A-Z]|\w*crossentropy): keras.losses.
  keras\.(models|engine)\.([a-z_]+\.)*(Model|Sequential|Functional)\b: keras.\3
  keras\.((engine|layers)\.([a-z_]+\.)*)?(Input|InputLayer|Layer)$: keras.layers.\4
  keras\.(layers|losses|metrics|ops|utils|applications)\.([a-z_0-9]+\.)+(?=[\w?]+$): keras.\1.
  keras\.preprocessing\.(image\.)?: keras.utils.
training_words: [.minimize(, .compute_gradients(, GradientTape, .gradient(]
tensor_functions: [tensorflow, tensorflow.nn, tensorflow.linalg, keras.ops, keras.backend, keras.activations]
defaults:
  framework: keras
  call: y_true, y_pred
  labels_first: true
  synonyms:
    units: [output_dim]
    filters: [nb_filter]
    data_format: [dim_ordering]
    negative_slope: [alpha]
    axis: [dim]
    labels: [targets]
rows:
  # Learned layers
  keras.layers.Dense: {role: layer, parameters: "units, activation=None", units: units, activation: activation}
  keras.layers.EinsumDense:
    {role: layer, parameters: "equation, output_shape, activation=None", units: output_shape, activation: activation, shape: unknown}
  keras.layers.{Conv,Convolution}1D: &conv
    role: layer
    parameters: filters, kernel_size, strides=..., padding="valid", data_format=..., dilation_rate=..., groups=1, activation=None
    units: filters
    activation: activation
    layout: data_format
    rank: 3
  keras.layers.{Conv,Convolution}2D: {<<: *conv, rank: 4}
  keras.layers.{Conv,Convolution}3D: {<<: *conv, rank: 5}
  keras.layers.{Conv,Convolution}1DTranspose: &transposed
    role: layer
    parameters: filters, kernel_size, strides=..., padding="valid", output_padding=None, data_format=None, dilation_rate=..., activation=None
    units: filters
    activation: activation
    layout: data_format
    rank: 3
  keras.layers.{Conv,Convolution}2DTranspose: {<<: *transposed, rank: 4}
  keras.layers.{Conv,Convolution}3DTranspose:
    {<<: *transposed, rank: 5, parameters: "filters, kernel_size, strides=..., padding=..., *, data_format=None, activation=None"}
  keras.layers.Separable{Conv,Convolution}1D: &separable
    role: layer
    parameters: filters, kernel_size, strides=..., padding="valid", data_format=None, dilation_rate=..., depth_multiplier=1, activation=None
    units: filters
    activation: activation
    layout: data_format
    rank: 3
  keras.layers.Separable{Conv,Convolution}2D: {<<: *separable, rank: 4}
  keras.layers.DepthwiseConv1D: &depthwise
    role: layer
    parameters: kernel_size, strides=..., padding="valid", depth_multiplier=1, data_format=None, dilation_rate=..., activation=None
    activation: activation
    layout: data_format
    rank: 3
  keras.layers.DepthwiseConv2D: {<<: *depthwise, rank: 4}
  keras.layers.LocallyConnected1D: &local
    role: layer
    parameters: filters, kernel_size, strides=..., padding="valid", data_format=None, activation=None
    units: filters
    activation: activation
    layout: data_format
    rank: 3
  keras.layers.LocallyConnected2D: {<<: *local, rank: 4}
  keras.layers.SimpleRNN: &recurrent
    role: layer
    parameters: units, activation="tanh", *, return_sequences=False, return_state=False
    units: units
    activation: activation
    rank: 2
    extra_axis: return_sequences
    unless: [return_state]
  keras.layers.{LSTM,GRU}: &gated {<<: *recurrent, gated: true}
  keras.layers.CuDNN{LSTM,GRU}: {<<: *gated, unchecked: true}
  keras.layers.ConvLSTM1D: &convolutional
    <<: *gated
    parameters: >-
      filters, kernel_size, strides=..., padding="valid", data_format=None, dilation_rate=..., activation="tanh", *,
      return_sequences=False, return_state=False
    units: filters
    layout: data_format
    rank: 3
  keras.layers.ConvLSTM2D: {<<: *convolutional, rank: 4}
  keras.layers.ConvLSTM3D: {<<: *convolutional, rank: 5}
  tensorflow.layers.dense:
    {role: layer, parameters: "inputs, units, activation=None", units: units, activation: activation, unchecked: true}
  tensorflow.layers.conv1d: &conv1
    role: layer
    parameters: inputs, filters, kernel_size, strides=..., padding="valid", data_format=..., *, activation=None
    units: filters
    activation: activation
    layout: data_format
    rank: 3
    unchecked: true
  tensorflow.layers.conv2d{,_transpose}: {<<: *conv1, rank: 4}

  # Activations
  keras.layers.Activation: {role: activation, parameters: activation, activation: activation}
  keras.layers.Softmax: {role: activation, parameters: axis=-1, axis: axis}
  keras.layers.ReLU: &relu
    role: activation
    parameters: max_value=None, negative_slope=0.0, threshold=0.0
    variants: {max_value: {6: relu6}, negative_slope: leaky_relu}
    unless: [threshold]
  keras.layers.[A-Z]*: {role: activation}
  keras.{activations,backend}.relu: {<<: *relu, parameters: "x, negative_slope=0.0, max_value=None, threshold=0.0"}
  keras.{activations,ops}.{,log_}softmax: &softmax {role: activation, parameters: "x, axis=-1", axis: axis}
  keras.backend.softmax: *softmax
  tensorflow{,.nn}.{,log_}softmax: {role: activation, parameters: "logits, axis=None", axis: axis}

  # Other layers
  keras.layers.{Identity,ActivityRegularization,Masking}: {role: step, applies: linear, linear: true}
  keras.layers.{Dropout,GaussianDropout,AlphaDropout,SpatialDropout1D,SpatialDropout2D,SpatialDropout3D}:
    {role: step, applies: dropout, linear: true, parameters: rate, rate: rate}
  keras.layers.BatchNormalization: &batch_norm {role: step, applies: normalization, linear: true}
  keras.layers.{SyncBatchNormalization,BatchNormalizationV1,BatchNormalizationV2}: {<<: *batch_norm, unchecked: true}
  keras.layers.{Layer,Group,RMS}Normalization: {role: step, applies: normalization}
  keras.layers.{Rescaling,Normalization}: {role: step, applies: arithmetic, linear: true}
  keras.layers.{MaxPooling,MaxPool}1D: {role: step, applies: pooling, rank: 3}
  keras.layers.{AveragePooling,AvgPool}1D: {role: step, applies: pooling, rank: 3, linear: true}
  keras.layers.{UpSampling,Cropping,ZeroPadding}1D: {role: step, applies: reshape, rank: 3, linear: true}
  keras.layers.{MaxPooling,MaxPool}2D: {role: step, applies: pooling, rank: 4}
  keras.layers.{AveragePooling,AvgPool}2D: {role: step, applies: pooling, rank: 4, linear: true}
  keras.layers.{UpSampling,Cropping,ZeroPadding}2D: {role: step, applies: reshape, rank: 4, linear: true}
  keras.layers.{MaxPooling,MaxPool}3D: {role: step, applies: pooling, rank: 5}
  keras.layers.{AveragePooling,AvgPool}3D: {role: step, applies: pooling, rank: 5, linear: true}
  keras.layers.{UpSampling,Cropping,ZeroPadding}3D: {role: step, applies: reshape, rank: 5, linear: true}
  keras.layers.Global{MaxPooling,MaxPool}{1,2,3}D: &global
    role: step
    applies: pooling
    parameters: data_format=..., *, keepdims=False
    layout: data_format
    shape: pooled
    unless: [keepdims]
  keras.layers.Global{AveragePooling,AvgPool}{1,2,3}D: {<<: *global, linear: true}
  keras.layers.Flatten: {role: step, applies: reshape, linear: true, shape: rows}
  keras.layers.Reshape: {role: step, applies: reshape, linear: true, parameters: target_shape, new_shape: target_shape}
  keras.layers.Permute: {role: step, applies: reshape, linear: true, shape: unknown}
  keras.layers.RepeatVector: {role: step, applies: reshape, linear: true, shape: unknown, rank: 3}

  # Losses
  keras.losses.BinaryCrossentropy: {role: loss, parameters: from_logits=False}
  keras.losses.BinaryFocalCrossentropy:
    {role: loss, parameters: "apply_class_balancing=False, alpha=0.25, gamma=2.0, from_logits=False"}
  keras.losses.CategoricalCrossentropy: {role: loss, parameters: "from_logits=False, label_smoothing=0.0, axis=-1", axis: axis}
  keras.losses.CategoricalFocalCrossentropy:
    {role: loss, parameters: "alpha=0.25, gamma=2.0, from_logits=False, label_smoothing=0.0, axis=-1", axis: axis}
  keras.losses.SparseCategoricalCrossentropy:
    {role: loss, parameters: "from_logits=False, ignore_class=None, *, axis=-1", ignore: ignore_class, axis: axis}
  keras.losses.SparseCategoricalFocalCrossentropy:
    {role: loss, parameters: "alpha=0.25, gamma=2.0, from_logits=False, ignore_class=None, axis=-1", ignore: ignore_class, axis: axis}
  keras.losses.sparse_categorical_focal_crossentropy:
    role: loss
    parameters: y_true, y_pred, alpha=0.25, gamma=2.0, from_logits=False, ignore_class=None, axis=-1
    ignore: ignore_class
    axis: axis
  keras.losses.{MSE,MAE,MAPE,MSLE,KLD}: &function {role: loss, parameters: "y_true, y_pred", function: true}
  keras.losses.[A-Z]*: {role: loss}
  keras.{losses,metrics}.binary_crossentropy: {role: loss, parameters: "y_true, y_pred, from_logits=False"}
  keras.losses.binary_focal_crossentropy:
    {role: loss, parameters: "y_true, y_pred, apply_class_balancing=False, alpha=0.25, gamma=2.0, from_logits=False"}
  keras.{losses,metrics}.categorical_crossentropy:
    {role: loss, parameters: "y_true, y_pred, from_logits=False, label_smoothing=0.0, axis=-1", axis: axis}
  keras.losses.categorical_focal_crossentropy:
    {role: loss, parameters: "y_true, y_pred, alpha=0.25, gamma=2.0, from_logits=False, label_smoothing=0.0, axis=-1", axis: axis}
  keras.{losses,metrics}.sparse_categorical_crossentropy:
    {role: loss, parameters: "y_true, y_pred, from_logits=False, *, ignore_class=None, axis=-1", ignore: ignore_class, axis: axis}
  keras.losses.[a-z]*: *function
  keras.{ops,backend}.binary_crossentropy: {role: loss, parameters: "target, output, from_logits=False"}
  keras.{ops,backend}.{,sparse_}categorical_crossentropy:
    {role: loss, parameters: "target, output, from_logits=False, axis=-1", axis: axis}
  tensorflow.nn.{sigmoid,weighted,sparse_softmax}_cross_entropy_with_logits: {role: loss, parameters: "labels=..., logits=..."}
  tensorflow.nn.softmax_cross_entropy_with_logits{,_v2}:
    {role: loss, parameters: "labels=..., logits=..., *, axis=...", axis: axis}
  tensorflow.losses.sigmoid_cross_entropy: {role: loss, parameters: "multi_class_labels, logits"}
  tensorflow.losses.softmax_cross_entropy: {role: loss, parameters: "onehot_labels, logits"}
  tensorflow.losses.sparse_softmax_cross_entropy: {role: loss, parameters: "labels, logits"}
  tensorflow.losses.{mean_squared_error,huber_loss}: {role: loss, parameters: "labels, predictions"}
  tensorflow.losses.[a-z]*: *function

  # Metrics
  keras.metrics.Accuracy: {role: metric, applies: exact_accuracy, parameters: name=...}
  keras.metrics.BinaryAccuracy: {role: metric, parameters: "name=..., dtype=None, threshold=0.5", threshold: threshold}
  keras.metrics.{Precision,Recall}:
    {role: metric, parameters: "thresholds=None, top_k=None, class_id=None, name=None", threshold: thresholds, unless: [top_k]}
  keras.metrics.{True,False}{Positives,Negatives}: {role: metric, parameters: "thresholds=None, name=None", threshold: thresholds}
  keras.metrics.AUC:
    {role: metric, parameters: "num_thresholds=200, curve='ROC', summation_method=..., name=None, *, from_logits=False"}
  keras.metrics.F1Score: {role: metric, parameters: "average=None, threshold=None, name=...", threshold: threshold}
  keras.metrics.FBetaScore: {role: metric, parameters: "average=None, beta=1.0, threshold=None, name=...", threshold: threshold}
  keras.metrics.{,Sparse}TopKCategoricalAccuracy: {role: metric, parameters: "k=5, name=..."}
  keras.metrics.[A-Z]*: {role: metric, parameters: name=...}

  # Functions that hand back what they are given
  tensorflow.function: {role: wrapper, parameters: func=None}
  keras.{activations,losses}.get: {role: wrapper, parameters: identifier}
  keras{,.mixed_precision}.DTypePolicy: &policy {role: wrapper, parameters: name=...}
  keras.mixed_precision.Policy: *policy
  keras.mixed_precision.experimental.Policy: {<<: *policy, unchecked: true}

  # Ready-made models
  keras.applications.MobileNet: &application
    role: model
    parameters: >-
      input_shape=None, alpha=1.0, depth_multiplier=1, dropout=0.001, include_top=True, weights=..., input_tensor=None,
      pooling=None, classes=1000, classifier_activation="softmax"
    top: include_top
    units: classes
    activation: classifier_activation
    rank: 2
  keras.applications.MobileNetV2:
    <<: *application
    parameters: >-
      input_shape=None, alpha=1.0, include_top=True, weights=..., input_tensor=None, pooling=None, classes=1000,
      classifier_activation="softmax"
  keras.applications.MobileNetV3*:
    <<: *application
    parameters: >-
      input_shape=None, alpha=1.0, minimalistic=False, include_top=True, weights=..., input_tensor=None, classes=1000,
      pooling=None, dropout_rate=0.2, classifier_activation="softmax"
  keras.applications.NASNet*:
    <<: *application
    parameters: >-
      input_shape=None, include_top=True, weights=..., input_tensor=None, pooling=None, classes=1000,
      classifier_activation="softmax"
  keras.applications.{DenseNet,EfficientNet,Inception,ResNet[0-9],VGG,Xception}*:
    <<: *application
    parameters: >-
      include_top=True, weights=..., input_tensor=None, input_shape=None, pooling=None, classes=1000, *,
      classifier_activation="softmax"
  # "?" is the name of what `getattr` finds under a name that is not known.
  keras.applications.{[A-Z]*,?}:
    <<: *application
    parameters: "*, include_top=True, classes=1000, classifier_activation='softmax'"

losses:
  sparse_categorical_focal_crossentropy:
    summary: Categorical cross-entropy that stresses the hard examples, with class ids as labels.
    framework: keras
    family: categorical
    expects: probabilities
    labels: ids
    flag: {name: from_logits}
    recovers_logits: never
    normalises: true
    twins: {other-labels: categorical_focal_crossentropy}
  categorical_generalized_cross_entropy:
    summary: A cross-entropy that resists wrong labels, with class ids as labels.
    framework: keras
    family: categorical
    expects: probabilities
    labels: ids
    class_name: CategoricalGeneralizedCrossEntropy
  circle:
    {summary: Draws the embeddings of one class together., framework: keras, family: other, expects: anything, labels: other}

# Its last release needs Python 3.11 or older, so the conformance test cannot install it.
aliases:
  tensorflow_addons\.losses\.[a-z_]+\.: tensorflow_addons.losses.
defaults: {framework: keras, call: "y_true, y_pred", labels_first: true, unchecked: true}
rows:
  tensorflow_addons.losses.SigmoidFocalCrossEntropy: {role: loss, parameters: from_logits=False}
  tensorflow_addons.losses.sigmoid_focal_crossentropy:
    {role: loss, parameters: "y_true, y_pred, alpha=0.25, gamma=2.0, from_logits=False"}
  tensorflow_addons.losses.{WeightedKappa,TripletSemiHard,TripletHard,LiftedStruct,Contrastive,Pinball,GIoU}Loss: {role: loss}
  tensorflow_addons.layers.{Group,Instance}Normalization: {role: step, applies: normalization}
  tensorflow_addons.layers.{Weight,Spectral}Normalization: {role: wrapper, parameters: layer, function: true}
  tensorflow_addons.layers.NoisyDense:
    {role: layer, parameters: "units, *, activation=None", units: units, activation: activation}
  tensorflow_addons.activations.{mish,gelu}: {role: activation, parameters: x}

losses:
  tensorflow_addons.losses.{SigmoidFocalCrossEntropy,sigmoid_focal_crossentropy}:
    summary: Binary cross-entropy that stresses the hard examples.
    framework: keras
    family: other  # it is often, and harmlessly, given a softmax
    expects: probabilities
    labels: other
    flag: {name: from_logits}
    recovers_logits: never
    squashes_either_way: true
  tensorflow_addons.losses.WeightedKappaLoss:
    {summary: Agreement on ordered classes., framework: keras, family: overlap, expects: probabilities, labels: other}
  tensorflow_addons.losses.{TripletSemiHard,TripletHard,LiftedStruct,Contrastive,Pinball,GIoU}Loss:
    {summary: "Compares embeddings, distances, quantiles or boxes.", framework: keras, family: other, expects: anything, labels: other}

# KerasHub, its former name KerasNLP, and KerasCV.
packages: [keras_hub, keras_nlp, keras_cv]
aliases:
  keras_nlp\b: keras_hub
  keras_hub\.models\.\w+ImageClassifier\b: keras_hub.models.ImageClassifier
  keras_hub\.models\.(?!ImageClassifier|\w*Audio)\w*Classifier\b: keras_hub.models.TextClassifier
  keras_hub\.models\.\w+(CausalLM|MaskedLM|Seq2SeqLM)\b: keras_hub.models.\1
defaults: {framework: keras, call: "y_true, y_pred", labels_first: true}
rows:
  keras_hub.models.{Text,Image}Classifier: &classifier
    {role: model, parameters: "backbone, num_classes=..., *, activation=None", units: num_classes, activation: activation, rank: 2}
  keras_hub.models.{Text,Image}Classifier.from_preset:
    {<<: *classifier, parameters: "preset, *, num_classes=..., activation=None"}
  keras_hub.models.{Causal,Masked,Seq2Seq}LM{,.from_preset}: {role: model, rank: 3}
  keras_hub.layers.MaskedLMHead:
    {role: layer, parameters: "*, activation=None", activation: activation, rank: 3}
  keras_cv.models.ImageClassifier:
    {<<: *classifier, parameters: "backbone, num_classes, pooling='avg', activation='softmax'"}
  keras_cv.losses.FocalLoss: {role: loss, parameters: "alpha=0.25, gamma=2, from_logits=False"}

losses:
  keras_cv.losses.FocalLoss:
    summary: Binary cross-entropy that stresses the hard examples.
    framework: keras
    family: other
    expects: probabilities
    labels: other
    flag: {name: from_logits}
    recovers_logits: never
    squashes_either_way: true

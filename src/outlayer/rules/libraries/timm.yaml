packages: [timm]
aliases:
  timm\.models\.(_?(factory|registry)\.)?(?=create_model|register_model): timm.
  timm\.models\.layers\.: timm.layers.
  timm\.(loss|layers|utils|data)\.[a-z_0-9]+\.: timm.\1.
defaults: {framework: torch, call: "x, target"}
rows:
  timm.create_model:
    role: model
    parameters: model_name, pretrained=False, *, num_classes=..., features_only=False
    units: num_classes
    rank: 2
    unless: [features_only]
  efficientnet_pytorch.EfficientNet.from_name: &efficientnet
    {role: model, parameters: "model_name, *, num_classes=...", units: num_classes, rank: 2}
  efficientnet_pytorch.EfficientNet.from_pretrained: *efficientnet

  timm.loss.{LabelSmoothing,SoftTarget,Poly,Binary,PolyBinary}CrossEntropy: {role: loss}
  timm.loss.JsdCrossEntropy: {role: loss, call: "output, target"}
  timm.loss.AsymmetricLossMultiLabel: {role: loss, call: "x, y"}
  timm.loss.AsymmetricLossSingleLabel: {role: loss, call: "inputs, target"}

  timm.layers.{Classifier,NormMlpClassifier}Head:
    {role: layer, parameters: "in_features, num_classes", units: num_classes, shape: unknown, class_axis: null, gated: true}
  timm.layers.Linear: {role: layer, parameters: "in_features, out_features", units: out_features}
  timm.layers.{Mlp,GluMlp,GatedMlp,SwiGLU}: {role: layer, shape: unknown, class_axis: null, gated: true}
  timm.layers.DropPath: {role: step, applies: dropout, linear: true, parameters: drop_prob=0.0, rate: drop_prob}
  timm.layers.LayerNorm{,2d}: {role: step, applies: normalization}
  timm.layers.SelectAdaptivePool2d: {role: step, applies: pooling, shape: unknown}
  timm.utils.{ModelEma,ModelEmaV2,ModelEmaV3,unwrap_model}: {role: wrapper, parameters: model, function: true}
  timm.layers.convert_sync_batchnorm: {role: wrapper, parameters: module}

# Mixup turns ids into rows, mostly under an option of its own, so the form of the labels is not judged.
losses:
  timm.loss.{LabelSmoothingCrossEntropy,SoftTargetCrossEntropy,PolyCrossEntropy,JsdCrossEntropy,AsymmetricLossSingleLabel}:
    {summary: One class of several; it applies log-softmax itself., framework: torch, family: categorical, expects: logits, labels: other}
  timm.loss.{BinaryCrossEntropy,PolyBinaryCrossEntropy,AsymmetricLossMultiLabel}:
    {summary: A yes-or-no question for each node; it applies sigmoid itself., framework: torch, family: binary, expects: logits, labels: other}

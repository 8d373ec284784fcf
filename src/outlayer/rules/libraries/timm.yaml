packages: [timm]
aliases:
  timm\.models\.(_?(factory|registry)\.)?(?=create_model|register_model): timm.
defaults: {framework: torch}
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

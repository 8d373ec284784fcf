defaults: {framework: torch}
rows:
  # The order of the later parameters changes between versions.
  segmentation_models_pytorch.{Unet,UnetPlusPlus,FPN,DeepLabV3,DeepLabV3Plus,Linknet,MAnet,PAN,PSPNet,Segformer,UPerNet,DPT,?}: &model
    role: model
    parameters: encoder_name=..., *, classes=1, activation=None, aux_params=None
    units: classes
    activation: activation
    default_axis: 1
    rank: 4
    class_axis: 1
    head: [segmentation_head]
    head_layers: [classifier, other, activation]
    unless: [aux_params]
  segmentation_models_pytorch.create_model:
    <<: *model
    parameters: arch, encoder_name=..., encoder_weights=..., in_channels=3, classes=1, *, activation=None, aux_params=None

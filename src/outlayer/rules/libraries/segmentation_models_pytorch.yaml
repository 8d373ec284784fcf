aliases:
  segmentation_models_pytorch\.(losses|base)\.[a-z_]+\.: segmentation_models_pytorch.\1.
  segmentation_models_pytorch\.utils\.losses\.(?=(L1|MSE|CrossEntropy|NLL|BCE|BCEWithLogits)Loss$): torch.nn.
defaults: {framework: torch, call: "y_pred, y_true"}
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
  segmentation_models_pytorch.base.SegmentationHead:
    role: layer
    parameters: in_channels, out_channels, kernel_size=3, activation=None
    units: out_channels
    activation: activation
    default_axis: 1
    rank: 4
    class_axis: 1

  segmentation_models_pytorch.losses.{Dice,Jaccard,Tversky}Loss:
    {role: loss, parameters: "mode, classes=None, log_loss=False, from_logits=True"}
  segmentation_models_pytorch.losses.FocalLoss: {role: loss, parameters: "mode, *, from_logits=True"}
  segmentation_models_pytorch.losses.{Lovasz,MCC,SoftBCEWithLogits}Loss: {role: loss}
  segmentation_models_pytorch.losses.SoftCrossEntropyLoss:
    {role: loss, parameters: "reduction='mean', smooth_factor=None, ignore_index=-100, dim=1", axis: dim}
  segmentation_models_pytorch.utils.losses.JaccardLoss: &older
    {role: loss, parameters: "eps=1.0, activation=None", call: "y_pr, y_gt", activation: activation, default_axis: 1}
  segmentation_models_pytorch.utils.losses.DiceLoss: {<<: *older, parameters: "eps=1.0, beta=1.0, activation=None"}

losses:
  segmentation_models_pytorch.losses.{Dice,Jaccard,Tversky}Loss: &overlap
    summary: The overlap of a predicted mask with the true one, by default from logits.
    framework: torch
    family: overlap
    expects: probabilities
    labels: other
    flag: {name: from_logits, default: true}
    squashes_either_way: true
  segmentation_models_pytorch.losses.FocalLoss:
    {<<: *overlap, summary: Cross-entropy that stresses the hard pixels., family: other}
  segmentation_models_pytorch.losses.LovaszLoss:
    {<<: *overlap, summary: A smooth stand-in for the overlap. It ignores from_logits., expects: logits, flag: null}
  segmentation_models_pytorch.{losses.MCC,utils.losses.Dice,utils.losses.Jaccard}Loss:
    {<<: *overlap, summary: Compares a mask of probabilities with the true one., flag: null}
  segmentation_models_pytorch.losses.SoftBCEWithLogitsLoss:
    {summary: BCEWithLogitsLoss with smoothed labels., framework: torch, family: binary, expects: logits, labels: other}
  segmentation_models_pytorch.losses.SoftCrossEntropyLoss:
    {summary: CrossEntropyLoss with smoothed labels., framework: torch, family: categorical, expects: logits, labels: other}

aliases:
  monai\.(losses|inferers|engines|data|transforms|networks\.nets|networks\.blocks)\.([a-z_0-9]+\.)+: monai.\1.
  monai\.networks\.nets\.Unet$: monai.networks.nets.UNet
  monai\.networks\.nets\.[Dd]ensenet(?=\d*$): monai.networks.nets.DenseNet
  monai\.losses\.Dice$: monai.losses.DiceLoss
training_words: [SupervisedTrainer]
defaults: {framework: torch, call: "input, target", default_axis: 1}
rows:
  # Losses that apply an activation only if they are told to
  monai.losses.{Dice,MaskedDice,GeneralizedDice,Tversky,MCC}Loss: &overlap
    role: loss
    parameters: include_background=True, to_onehot_y=False, sigmoid=False, softmax=False, other_act=None
    activates: {sigmoid: sigmoid, softmax: softmax}
    activation: other_act
    skips_one_node: true
  monai.losses.DiceCELoss: {<<: *overlap, also: the cross-entropy term of monai.losses.DiceCELoss}
  monai.losses.{,Generalized}DiceFocalLoss: {<<: *overlap, also: the focal term of monai.losses.DiceFocalLoss}
  monai.losses.{HausdorffDT,LogHausdorffDT}Loss:
    <<: *overlap
    parameters: alpha=2.0, include_background=False, to_onehot_y=False, sigmoid=False, softmax=False, other_act=None
  monai.losses.{Focal,GeneralizedWassersteinDice}Loss: {role: loss}
  monai.losses.{SSIM,Perceptual,Jukebox,Contrastive,BarlowTwins}Loss: {role: loss}
  monai.losses.{LocalNormalizedCrossCorrelation,GlobalMutualInformation}Loss: {role: loss, call: "pred, target"}

  # Networks. None of these ends in an activation.
  monai.networks.nets.{UNet,AttentionUnet}: &segmenter
    role: model
    parameters: spatial_dims, in_channels, out_channels
    units: out_channels
    class_axis: 1
    head: [out, out_tr, conv_final, final_conv, output_block, segmentation_head, class_layers, last_linear, fc, _fc]
  monai.networks.nets.{VNet,HighResNet}: {<<: *segmenter, parameters: "spatial_dims=3, in_channels=1, out_channels=1"}
  monai.networks.nets.BasicUNet: {<<: *segmenter, parameters: "spatial_dims=3, in_channels=1, out_channels=2"}
  monai.networks.nets.{UNETR,FlexibleUNet}: {<<: *segmenter, parameters: "in_channels, out_channels"}
  # Older versions took the image's size first.
  monai.networks.nets.SwinUNETR: {<<: *segmenter, parameters: "*, out_channels"}
  monai.networks.nets.AHNet: {<<: *segmenter, parameters: "layers=..., spatial_dims=3, in_channels=1, out_channels=1"}
  monai.networks.nets.SegResNet:
    <<: *segmenter
    parameters: spatial_dims=3, init_filters=8, in_channels=1, out_channels=2, *, use_conv_final=True
    unless: [use_conv_final]
  monai.networks.nets.DiNTS: {<<: *segmenter, parameters: "dints_space, in_channels, num_classes", units: num_classes}
  # With deep supervision, these give several outputs in a list or a stack.
  monai.networks.nets.{DynUNet,SegResNetDS,SegResNetVAE,BasicUNetPlusPlus,MedNeXt}:
    {<<: *segmenter, parameters: "", units: null, class_axis: null}
  monai.networks.nets.DenseNet{,121,169,201,264}: &classifier {<<: *segmenter, rank: 2, class_axis: -1}
  monai.networks.nets.{EfficientNetBN,SENet,SENet154,SEResNet50,SEResNet101,SEResNet152,SEResNext50,SEResNext101}:
    {<<: *classifier, parameters: "*, num_classes=...", units: num_classes}
  monai.networks.nets.{ResNet,resnet10,resnet18,resnet34,resnet50,resnet101,resnet152,resnet200}:
    {<<: *classifier, parameters: "*, num_classes=..., feed_forward=True", units: num_classes, unless: [feed_forward]}
  monai.networks.nets.Classifier:
    {<<: *classifier, parameters: "in_shape, classes, *, last_act=None", units: classes, unless: [last_act]}
  monai.networks.nets.FullyConnectedNet: {<<: *classifier, parameters: "in_channels, out_channels"}
  monai.networks.nets.Regressor: {<<: *segmenter, parameters: "", units: null, class_axis: null}
  monai.networks.blocks.UnetOutBlock:
    {role: layer, parameters: "spatial_dims, in_channels, out_channels", units: out_channels, class_axis: 1}

losses:
  monai.losses.{Dice,MaskedDice,GeneralizedDice,Tversky,MCC,HausdorffDT,LogHausdorffDT}Loss: &probabilities
    summary: Compares masks. It applies sigmoid or softmax only if it is told to.
    framework: torch
    family: overlap
    expects: probabilities
    for_logits: sigmoid=True, or softmax=True if there are several channels (it skips the softmax on one)
    labels: other
  monai.losses.{DiceCE,DiceFocal,GeneralizedDiceFocal}Loss:
    {<<: *probabilities, summary: Dice plus a term that always takes logits. Set sigmoid or softmax for the Dice term.}
  the {cross-entropy term of monai.losses.DiceCE,focal term of monai.losses.DiceFocal}Loss: &logits
    summary: It takes logits, whatever the options say.
    framework: torch
    family: other
    expects: logits
    labels: other
    squashes_either_way: true
  monai.losses.FocalLoss: {<<: *logits, summary: Cross-entropy that stresses the hard pixels.}
  monai.losses.GeneralizedWassersteinDiceLoss:
    {<<: *logits, summary: Dice with distances between the classes., family: categorical, squashes_either_way: false}
  monai.losses.{SSIM,Perceptual,Jukebox,Contrastive,BarlowTwins,LocalNormalizedCrossCorrelation,GlobalMutualInformation}Loss:
    {summary: Compares two images or embeddings., framework: torch, family: other, expects: anything, labels: other}

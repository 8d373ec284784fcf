packages: [torchvision]
conventions: {torchvision: torchvision}
aliases:
  torchvision\.(datasets|ops)\.[a-z_0-9]+\.: torchvision.\1.
  torchvision\.models\.(?!segmentation|detection|video|quantization|optical_flow)[a-z_0-9]+\.: torchvision.models.
  torchvision\.models\.segmentation\.[a-z_0-9]+\.: torchvision.models.segmentation.
defaults: {framework: torch}
rows:
  torchvision.ops.sigmoid_focal_loss:
    {role: loss, parameters: "inputs, targets, alpha=0.25, gamma=2, reduction='none'"}
  torchvision.ops.{generalized,complete,distance}_box_iou_loss: {role: loss, parameters: "boxes1, boxes2"}
  torchvision.ops.MLP: {role: layer, parameters: "in_channels, hidden_channels", units: hidden_channels, gated: true}
  torchvision.ops.DeformConv2d: {role: layer, parameters: "in_channels, out_channels", units: out_channels, class_axis: 1, rank: 4}
  torchvision.ops.FrozenBatchNorm2d: {role: step, applies: normalization, linear: true}
  torchvision.ops.{StochasticDepth,DropBlock2d,DropBlock3d}: {role: step, applies: dropout, linear: true, parameters: p, rate: p}
  torchvision.ops.Permute: {role: step, applies: linear, linear: true, shape: unknown}
  # The builders hand `num_classes` on to their class. Older versions took `pretrained` and `progress` by position.
  torchvision.models.{resnet,resnext,wide_resnet,regnet,shufflenet,googlenet,inception}*: &fc
    role: model
    parameters: "*, num_classes=1000"
    units: num_classes
    rank: 2
    head: [fc]
  torchvision.models.densenet*: &classifier {<<: *fc, head: [classifier]}
  torchvision.models.{vgg,alexnet}*: &vgg {<<: *classifier, head_layers: [other, other, other, other, other, other, classifier]}
  torchvision.models.{mobilenet_v2,efficientnet,mnasnet}*: &mobile {<<: *classifier, head_layers: [other, classifier]}
  torchvision.models.mobilenet_v3*: &mobile3 {<<: *classifier, head_layers: [other, other, other, classifier]}
  torchvision.models.convnext*: &convnext {<<: *classifier, head_layers: [other, other, classifier]}
  torchvision.models.maxvit*: &maxvit {<<: *classifier, head_layers: [other, other, other, other, other, classifier]}
  torchvision.models.swin*: &swin {<<: *fc, head: [head]}
  # Its head ends in a ReLU and a pooling.
  torchvision.models.squeezenet*: &squeezenet {<<: *fc, head: [classifier], head_layers: [other, other, other, other]}
  # "?" is the name of what `getattr` finds under a name that is not known.
  torchvision.models.{vit_*,VisionTransformer,?}: {<<: *fc, head: []}
  torchvision.models.ResNet: {<<: *fc, parameters: "block, layers, num_classes=1000"}
  torchvision.models.{GoogLeNet,Inception3}: {<<: *fc, parameters: num_classes=1000}
  torchvision.models.{RegNet,ShuffleNetV2}: *fc
  torchvision.models.DenseNet: *classifier
  torchvision.models.AlexNet: {<<: *vgg, parameters: num_classes=1000}
  torchvision.models.VGG: {<<: *vgg, parameters: "features, num_classes=1000"}
  torchvision.models.MobileNetV2: {<<: *mobile, parameters: num_classes=1000}
  torchvision.models.{EfficientNet,MNASNet}: *mobile
  torchvision.models.MobileNetV3: *mobile3
  torchvision.models.ConvNeXt: *convnext
  torchvision.models.MaxVit: *maxvit
  torchvision.models.SwinTransformer: *swin
  torchvision.models.SqueezeNet: *squeezenet
  torchvision.models.segmentation.{fcn,deeplabv3,lraspp}_*:
    {role: model, rank: 4, class_axis: 1, head: [classifier, fc], returns: dict}

losses:
  torchvision.ops.{generalized,complete,distance}_box_iou_loss:
    {summary: The overlap of two boxes., framework: torch, family: other, expects: anything, labels: other}

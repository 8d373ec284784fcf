packages: [fastai]
aliases:
  fastai(\.[a-z_]+)*\.(?=(Learner|(vision|cnn|unet)_learner)$): fastai.
  fastai(\.[a-z_]+)*\.(?=(\w+Flat|LabelSmoothingCrossEntropy|FocalLoss|DiceLoss)$): fastai.losses.
  fastai(\.[a-z_]+)*\.nn\.: torch.nn.
defaults: {framework: torch, call: "inp, targ"}
rows:
  fastai.losses.{CrossEntropyLoss,FocalLoss,LabelSmoothingCrossEntropy,BCEWithLogitsLoss,BCELoss,MSELoss,L1Loss}Flat:
    {role: loss}
  fastai.losses.{FocalLoss,LabelSmoothingCrossEntropy,DiceLoss}: {role: loss}

# They flatten the output and the labels, so shapes are not judged.
losses:
  fastai.losses.{CrossEntropyLossFlat,FocalLoss,FocalLossFlat,LabelSmoothingCrossEntropy,LabelSmoothingCrossEntropyFlat,DiceLoss}:
    {summary: One class of several; it applies softmax itself., framework: torch, family: categorical, expects: logits, labels: other}
  fastai.losses.BCEWithLogitsLossFlat:
    {summary: BCEWithLogitsLoss on flattened values., framework: torch, family: binary, expects: logits, labels: other}
  fastai.losses.BCELossFlat:
    {summary: BCELoss on flattened values., framework: torch, family: binary, expects: probabilities, labels: other}
  fastai.losses.{MSE,L1}LossFlat:
    {summary: A regression loss on flattened values., framework: torch, family: regression, expects: anything, labels: other}

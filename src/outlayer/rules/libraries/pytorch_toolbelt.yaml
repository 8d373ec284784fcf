aliases:
  pytorch_toolbelt\.losses\.[a-z_0-9]+\.: pytorch_toolbelt.losses.
defaults: {framework: torch, call: "y_pred, y_true", synonyms: {y_pred: [input, inputs], y_true: [target, targets]}}
rows:
  pytorch_toolbelt.losses.{Dice,Jaccard}Loss: {role: loss, parameters: "mode, classes=None, log_loss=False, from_logits=True"}
  pytorch_toolbelt.losses.{SoftBCEWithLogits,BalancedBCEWithLogits,BinaryFocal,CrossEntropyFocal}Loss: {role: loss}
  pytorch_toolbelt.losses.SoftCrossEntropyLoss:
    {role: loss, parameters: "reduction='mean', smooth_factor=0.0, ignore_index=-100, dim=1", axis: dim}

losses:
  pytorch_toolbelt.losses.{Dice,Jaccard}Loss: &overlap
    summary: The overlap of a predicted mask with the true one, by default from logits.
    framework: torch
    family: overlap
    expects: probabilities
    labels: other
    flag: {name: from_logits, default: true}
    squashes_either_way: true
  pytorch_toolbelt.losses.{Binary,CrossEntropy}FocalLoss:
    {<<: *overlap, summary: Cross-entropy that stresses the hard pixels., family: other, expects: logits, flag: null}
  pytorch_toolbelt.losses.{Soft,Balanced}BCEWithLogitsLoss:
    {summary: A yes-or-no question for each node; it applies sigmoid itself., framework: torch, family: binary, expects: logits, labels: other}
  pytorch_toolbelt.losses.SoftCrossEntropyLoss:
    {summary: One class of several; it applies softmax itself., framework: torch, family: categorical, expects: logits, labels: other}

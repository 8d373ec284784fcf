aliases:
  kornia\.losses\.[a-z_0-9]+\.: kornia.losses.
defaults: {framework: torch, call: "pred, target", synonyms: {pred: [input]}}
rows:
  kornia.losses.{FocalLoss,DiceLoss,TverskyLoss,LovaszSoftmaxLoss,BinaryFocalLossWithLogits}: {role: loss}
  kornia.losses.{focal_loss,dice_loss,tversky_loss,lovasz_softmax_loss,binary_focal_loss_with_logits}:
    {role: loss, parameters: "pred, target"}
  kornia.losses.{SSIM,MS_SSIM,PSNR,Charbonnier,Cauchy,Welsch}Loss: {role: loss, call: "img1, img2"}
  kornia.losses.{ssim,charbonnier,cauchy,welsch}_loss: {role: loss, parameters: "img1, img2"}

losses:
  kornia.losses.{FocalLoss,DiceLoss,TverskyLoss,LovaszSoftmaxLoss,focal_loss,dice_loss,tversky_loss,lovasz_softmax_loss}:
    {summary: One class for each pixel; it applies softmax itself., framework: torch, family: categorical, expects: logits, labels: other}
  kornia.losses.{BinaryFocalLossWithLogits,binary_focal_loss_with_logits}:
    {summary: A binary focal loss; it applies sigmoid itself., framework: torch, family: binary, expects: logits, labels: other}
  kornia.losses.{{SSIM,MS_SSIM,PSNR,Charbonnier,Cauchy,Welsch}Loss,ssim_loss,charbonnier_loss,cauchy_loss,welsch_loss}:
    {summary: Compares two images., framework: torch, family: other, expects: anything, labels: other}

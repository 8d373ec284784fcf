# What reads a prediction. `reads` says what each argument must be given. It lists the true labels only where their
# place matters.
packages: [torchmetrics, evaluate]
aliases:
  sklearn\.metrics\.(_?[a-z]+\.)(?!pairwise): sklearn.metrics.
  torchmetrics\.functional\.([a-z_]+\.)+: torchmetrics.functional.
  torchmetrics\.(classification|regression)\.([a-z_]+\.)*(?=[A-Z])(?!Binary|Multi): torchmetrics.
  torchmetrics\.classification\.([a-z_]+\.)+: torchmetrics.classification.
tensor_functions: [scipy.special]
prediction_words: [_score(, _curve(, classification_report, confusion_matrix, log_loss, precision_recall, multinomial, Categorical(, .categorical(, onnx.export, jit.trace, .export(]
defaults:
  role: metric
  synonyms: {num_classes: [num_labels], y_score: [probas_pred], y_proba: [y_prob, y_pred]}
rows:
  sklearn.metrics.{accuracy_score,matthews_corrcoef,hamming_loss,zero_one_loss,f1_score,jaccard_score}:
    {parameters: "y_true, y_pred", reads: {y_pred: labels}}
  sklearn.metrics.cohen_kappa_score: {parameters: "y1, y2", reads: {y1: labels, y2: labels}}
  ? sklearn.metrics.{precision_score,recall_score,fbeta_score,balanced_accuracy_score,classification_report,precision_recall_fscore_support}
  : {parameters: "y_true, y_pred", reads: {y_true: truth, y_pred: labels}}
  sklearn.metrics.{,multilabel_}confusion_matrix: {parameters: "y_true, y_pred", reads: {y_pred: labels}}
  sklearn.metrics.{roc_auc_score,top_k_accuracy_score,label_ranking_average_precision_score}: {parameters: "y_true, y_score", reads: {y_true: truth, y_score: scores}}
  sklearn.metrics.{average_precision_score,roc_curve,precision_recall_curve,det_curve}:
    {parameters: "y_true, y_score, *, pos_label=...", reads: {y_true: truth, y_score: scores}, unless: [pos_label]}
  sklearn.metrics.{log_loss,brier_score_loss}: {parameters: "y_true, y_proba", reads: {y_proba: probabilities}}
  sklearn.calibration.calibration_curve: {parameters: "y_true, y_proba", reads: {y_proba: probabilities}}
  sklearn.metrics.{r2_score,explained_variance_score,mean_absolute_percentage_error}:
    {parameters: "y_true, y_pred", reads: {y_true: truth}}

  # These take scores or labels, and apply a sigmoid or a softmax to values outside 0 to 1.
  torchmetrics.{Accuracy,Precision,Recall,F1Score,Specificity,JaccardIndex,MatthewsCorrCoef,CohenKappa,ConfusionMatrix}: &counting
    {parameters: "task=..., *, num_classes=None", task: task, units: num_classes, call: "preds, target", reads: {preds: predictions}}
  torchmetrics.{AUROC,AveragePrecision,ROC,PrecisionRecallCurve}: {<<: *counting, reads: {preds: scores}}
  torchmetrics.classification.Binary{Accuracy,Precision,Recall,F1Score,Specificity,JaccardIndex,MatthewsCorrCoef,ConfusionMatrix}: &binary
    {call: "preds, target", reads: {preds: predictions}}
  torchmetrics.classification.Binary{AUROC,AveragePrecision,ROC}: {<<: *binary, reads: {preds: scores}}
  torchmetrics.classification.Multi{class,label}{Accuracy,Precision,Recall,F1Score,Specificity,JaccardIndex,ConfusionMatrix}: &multi
    {<<: *binary, parameters: num_classes=..., units: num_classes}
  torchmetrics.classification.Multi{class,label}{AUROC,AveragePrecision}: {<<: *multi, reads: {preds: scores}}
  torchmetrics.functional.{accuracy,precision,recall,f1_score,jaccard_index,confusion_matrix}: &function
    {parameters: "preds, target, task=..., *, num_classes=None", task: task, units: num_classes, reads: {preds: predictions}}
  torchmetrics.functional.{auroc,average_precision}: {<<: *function, reads: {preds: scores}}

  # The metrics that `evaluate.load` finds by these names. It downloads them.
  evaluate.{accuracy,f1,precision,recall,matthews_correlation}:
    {call: "*, predictions", reads: {predictions: labels}, unchecked: true}
  evaluate.roc_auc: {call: "*, prediction_scores", reads: {prediction_scores: scores}, unchecked: true}

  jax.random.categorical: {parameters: "key, logits", reads: {logits: logits}}
  "{keras,tensorflow}.random.categorical": {parameters: logits, reads: {logits: logits}}
  timm.utils.accuracy: {parameters: "output, target", reads: {output: predictions}}
  torch.multinomial: {parameters: input, reads: {input: probabilities}}
  segmentation_models_pytorch.metrics.get_stats:
    {parameters: "output, target, mode, ignore_index=None, threshold=None", threshold: threshold, reads: {output: predictions}}
  monai.metrics.{DiceMetric,MeanIoU,HausdorffDistanceMetric,SurfaceDistanceMetric,ConfusionMatrixMetric}:
    {call: "y_pred, y", reads: {y_pred: masks}}
  monai.metrics.ROCAUCMetric: {call: "y_pred, y", reads: {y_pred: scores}}

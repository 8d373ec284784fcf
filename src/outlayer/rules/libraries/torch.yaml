packages: [torch, lightning, pytorch_lightning, ignite]
conventions: {torch: torch, nn: torch.nn, F: torch.nn.functional}
aliases:
  torch\.nn\.(modules\.([a-z_]+\.)?|parallel\.([a-z_]+\.)?|parameter\.): torch.nn.
  torch\.functional\.F\b: torch.nn.functional
  torch\.utils\.data\.[a-z_]+\.: torch.utils.data.
  (pytorch_lightning|lightning\.pytorch|lightning\.fabric)(\.[a-z_]+)*\.(?=[A-Z]): lightning.
training_words: [.backward(, training_step]
tensor_functions: [torch, torch.nn.functional, torch.special]
defaults:
  framework: torch
  call: input, target
  default_axis: null
  synonyms: {input: [log_input, log_probs], target: [targets]}
rows:
  # Learned layers
  torch.nn.Linear: {role: layer, parameters: "in_features, out_features", units: out_features}
  torch.nn.LazyLinear: {role: layer, parameters: out_features, units: out_features}
  torch.nn.Bilinear: {role: layer, parameters: "in1_features, in2_features, out_features", units: out_features, gated: true}
  torch.nn.Embedding: {role: layer, shape: unknown, class_axis: null, gated: true}
  torch.nn.Conv{,Transpose}1d: &conv {role: layer, parameters: "in_channels, out_channels", units: out_channels, class_axis: 1, rank: 3}
  torch.nn.Conv{,Transpose}2d: {<<: *conv, rank: 4}
  torch.nn.Conv{,Transpose}3d: {<<: *conv, rank: 5}
  torch.nn.LazyConv{,Transpose}1d: &lazy {<<: *conv, parameters: out_channels}
  torch.nn.LazyConv{,Transpose}2d: {<<: *lazy, rank: 4}
  torch.nn.LazyConv{,Transpose}3d: {<<: *lazy, rank: 5}

  # Losses
  torch.nn.CrossEntropyLoss: &classes
    role: loss
    parameters: weight=None, size_average=None, ignore_index=-100, reduce=None, reduction="mean"
    ignore: ignore_index
    weights: weight
    reduction: reduction
  torch.nn.NLLLoss: &gather {<<: *classes, gathers: true}
  torch.nn.NLLLoss2d: {<<: *gather, unchecked: true}
  torch.nn.{BCE,MultiLabelSoftMargin}Loss:
    {role: loss, parameters: "weight=None, size_average=None, reduce=None, reduction='mean'", reduction: reduction}
  torch.nn.BCEWithLogitsLoss: &positives
    role: loss
    parameters: weight=None, size_average=None, reduce=None, reduction="mean", pos_weight=None
    reduction: reduction
    weights: pos_weight
  torch.nn.MultiMarginLoss:
    {role: loss, parameters: "p=1, margin=1.0, weight=None, *, reduction='mean'", reduction: reduction, weights: weight}
  torch.nn.{CosineEmbedding,MarginRanking}Loss: &pairs {role: loss, call: "input1, input2, target", labels_at: 2}
  torch.nn.TripletMargin{,WithDistance}Loss: {role: loss, call: "anchor, positive"}
  torch.nn.KLDivLoss: &divergence
    {role: loss, parameters: "*, reduction='mean', log_target=False", reduction: reduction, log_labels: log_target}
  torch.nn.functional.kl_div: {<<: *divergence, parameters: "input, target, *, reduction='mean', log_target=False"}
  torch.nn.PoissonNLLLoss: {role: loss, parameters: "log_input=True, *, reduction='mean'", reduction: reduction}
  torch.nn.*Loss: {role: loss, parameters: "*, reduction='mean'", reduction: reduction}
  torch.nn.functional.cross_entropy: &function
    <<: *classes
    parameters: input, target, weight=None, size_average=None, ignore_index=-100, reduce=None, reduction="mean"
  torch.nn.functional.nll_loss: {<<: *function, gathers: true}
  torch.nn.functional.poisson_nll_loss:
    {role: loss, parameters: "input, target, log_input=True, *, reduction='mean'", reduction: reduction}
  torch.nn.functional.binary_cross_entropy_with_logits:
    {<<: *positives, parameters: "input, target, weight=None, size_average=None, reduce=None, reduction='mean', pos_weight=None"}
  torch.nn.functional.{cosine_embedding,margin_ranking}_loss: {<<: *pairs, parameters: "input1, input2, target"}
  torch.nn.functional.triplet_margin{,_with_distance}_loss: {role: loss, parameters: "anchor, positive"}
  torch.nn.functional.{binary_cross_entropy,*_loss}:
    {role: loss, parameters: "input, target, *, reduction='mean'", reduction: reduction}

  # Activations
  torch.nn.{Softmax,LogSoftmax}: {role: activation, parameters: dim=None, axis: dim}
  torch.nn.Softmax2d: {role: activation, applies: softmax}
  torch.nn.{Upsample,UpsamplingBilinear2d,UpsamplingNearest2d,Identity}: {role: wrapper}
  torch.nn.[A-Z]*: {role: activation}

  # Other layers
  torch.nn.{Dropout,Dropout1d,Dropout2d,Dropout3d,AlphaDropout}:
    {role: step, applies: dropout, linear: true, parameters: p=0.5, rate: p}
  torch.nn.functional.dropout{,2d,3d}:
    {role: step, applies: dropout, linear: true, parameters: "input, p=0.5, training=True", rate: p, training: training}
  torch.nn.{,Lazy}BatchNorm{1,2,3}d: &batch_norm {role: step, applies: normalization, linear: true}
  torch.nn.SyncBatchNorm: *batch_norm
  torch.nn.{LayerNorm,GroupNorm,RMSNorm,InstanceNorm1d,InstanceNorm2d,InstanceNorm3d}: {role: step, applies: normalization}
  torch.nn.{,Adaptive}AvgPool{1,2,3}d: {role: step, applies: pooling, linear: true}
  torch.nn.MaxPool{1,2,3}d:
    role: step
    applies: pooling
    parameters: kernel_size, stride=None, padding=0, dilation=1, return_indices=False
    unless: [return_indices]
  torch.nn.AdaptiveMaxPool{1,2,3}d:
    {role: step, applies: pooling, parameters: "output_size, return_indices=False", unless: [return_indices]}
  torch.nn.{Unflatten,PixelShuffle}: {role: step, applies: linear, linear: true, shape: unknown}

  # What runs a model faster or on more devices, and leaves its output as it is
  torch.nn.{DataParallel,SyncBatchNorm.convert_sync_batchnorm}: &wrapper {role: wrapper, parameters: module, function: true}
  torch.nn.DistributedDataParallel: *wrapper
  torch.nn.utils{,.parametrizations}.{weight_norm,spectral_norm}: *wrapper
  torch.distributed.fsdp.FullyShardedDataParallel: *wrapper
  torch.compile: {role: wrapper, parameters: model=None}
  torch.autograd.Variable: {<<: *wrapper, parameters: data, unchecked: true}
  torch.jit.script: &unchecked {<<: *wrapper, unchecked: true}
  apex.parallel.{DistributedDataParallel,convert_syncbn_model}: *unchecked
  apex.amp.scale_loss: {<<: *unchecked, parameters: loss}
  mmcv.parallel.{MMDataParallel,MMDistributedDataParallel}: *unchecked
  torch.distributed.fsdp.fully_shard: *wrapper
  torch.optim.swa_utils.AveragedModel: {<<: *wrapper, parameters: model}
  fairscale.nn{,.data_parallel}.{FullyShardedDataParallel,ShardedDataParallel}: *unchecked
  fairscale.nn{,.checkpoint}.checkpoint_wrapper: *unchecked
  mmengine.model.{MMDistributedDataParallel,revert_sync_batchnorm}: *unchecked
  ema_pytorch.EMA: {<<: *unchecked, parameters: model}
  horovod.{torch,tensorflow}.{allreduce,allgather}: {<<: *unchecked, parameters: tensor}

losses:
  HingeEmbeddingLoss:
    {summary: "Draws a distance to 0 or beyond a margin, for labels of 1 and -1.", framework: torch, family: other, expects: anything, labels: other, signed_labels: true}
  CosineEmbeddingLoss:
    {summary: "Turns two embeddings together or apart, for labels of 1 and -1.", framework: torch, family: other, expects: anything, labels: other, signed_labels: true}
  MarginRankingLoss:
    {summary: "Ranks one score above another, for labels of 1 and -1.", framework: torch, family: other, expects: anything, labels: other, signed_labels: true}
  TripletMargin{,WithDistance}Loss:
    {summary: Draws an embedding nearer to one example than to another., framework: torch, family: other, expects: anything, labels: other}

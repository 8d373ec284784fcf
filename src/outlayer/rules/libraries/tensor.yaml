# What the frameworks spell alike: each row is a method of a tensor, and a function that takes the tensor first.
# The analyser has handlers for some of these names, which tell it more of the resulting shape.
prediction_words: [argmax, .max(, topk(, .predict, predict_proba, .eval(), no_grad, inference_mode, "%}"]
defaults:
  synonyms:
    input: [x, logits, tensor, inputs, features, input_tensor, a, data, value]
    dim: [axis]
    p: [rate]
  parameters: input
rows:
  tensor.{softmax,log_softmax}: {role: activation, parameters: "input, dim=...", axis: dim, default_axis: null}
  tensor.expit: {role: activation, applies: sigmoid}
  tensor.[a-z]*: {role: activation}
  tensor.log: {role: step, applies: log}
  tensor.dropout{,2d,3d}: &dropout
    role: step
    applies: dropout
    linear: true
    parameters: input, p=..., *, training=True
    rate: p
    training: training
  tensor.{,feature_}alpha_dropout: {<<: *dropout, parameters: "input, p=0.5, *, training=False"}
  tensor.batch_norm: {role: step, applies: normalization, linear: true}
  tensor.{layer,group,instance,rms}_norm: {role: step, applies: normalization}
  tensor.{,adaptive_}avg_pool{1,2,3}d: {role: step, applies: pooling, linear: true}
  tensor.{,adaptive_}max_pool{1,2,3}d: {role: step, applies: pooling}
  tensor.{interpolate,upsample,upsample_bilinear,upsample_nearest,grid_sample,flip,roll}: &same {role: step, applies: linear, linear: true}
  tensor.{to,cuda,cpu,float,double,half,bfloat16,type,type_as,contiguous,clone,detach,requires_grad,numpy}: *same
  tensor.{cast,stop_gradient,identity,convert_to_tensor,as_tensor,nan_to_num}: *same
  tensor.astype: {<<: *same, unchecked: true}
  tensor.{view,reshape,flatten,squeeze,unsqueeze,expand_dims,permute,transpose,t,movedim,moveaxis,swapaxes}: &moved
    {role: step, applies: linear, linear: true, shape: unknown}
  tensor.{view_as,reshape_as,expand,expand_as,repeat,tile,ravel,unflatten,pad,pixel_shuffle}: *moved
  # A tensor's elements are as its parts would be.
  tensor.{take_along_axis,take_along_dim,gather,index_select,masked_select,boolean_mask,narrow,select,take,chunk,split,unbind}: *moved
  tensor.{abs,sqrt,square,pow,neg,normalize,l2_normalize,masked_fill,cumsum,log1p,acos,cos,std,var,norm,maximum,minimum}: &arithmetic
    {role: step, applies: arithmetic}
  tensor.{add,sub,subtract,mul,multiply,div,divide,truediv,true_divide,sum,clamp,clamp_min,clamp_max,clip}: *arithmetic
  tensor.mean: {role: step, applies: pooling, shape: unknown}

# The losses that the analyser recognises in arithmetic.
losses:
  hand-written cross-entropy:
    {summary: A sum of log-probabilities., family: other, expects: log-probabilities, labels: other}
  hand-written binary cross-entropy:
    {summary: A sum of log_sigmoid or softplus terms., family: binary, expects: logits, labels: other}
  hand-written log loss:
    {summary: A sum of logarithms of the output., family: other, expects: positive values, labels: other}
  hand-written overlap loss:
    {summary: "An intersection over a total, as in Dice.", family: overlap, expects: probabilities, labels: other}
  hand-written distance:
    {summary: A squared or absolute difference., family: regression, expects: anything, labels: other, broadcasts: both}
  hand-written margin loss:
    {summary: A hinge on the output., family: other, expects: anything, labels: other}

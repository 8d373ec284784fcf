packages: [transformers, peft, accelerate]
aliases:
  pytorch_transformers\b: transformers
  peft\.AutoPeftModel: transformers.AutoModel
  transformers\.([a-z_0-9]+\.)*([A-Z]\w*)(\.from_pretrained|\.from_config|\._from_config)?$: transformers.\2
  transformers\.([a-z_]+\.)+(?=default_data_collator): transformers.
  peft\.([a-z_]+\.)+: peft.
training_words: [Trainer(]
defaults: {framework: torch, head: [classifier, score, lm_head, classification_head, cls], returns: model-output}
rows:
  transformers.TF*Classification: &tensorflow
    {role: model, framework: keras, parameters: "name, *, num_labels=...", units: num_labels, unchecked: true}
  transformers.TF*{LMHeadModel,ForCausalLM,ForMaskedLM}: {<<: *tensorflow, units: null}
  transformers.{,*}PreTrainedModel: {role: model, head: []}
  transformers.*For{Sequence,Image,Audio,Video}Classification: &classifier
    {role: model, parameters: "*, num_labels=...", units: num_labels, rank: 2}
  transformers.*For{Token,AudioFrame}Classification: {<<: *classifier, rank: 3}
  transformers.*ForSemanticSegmentation:
    {<<: *classifier, rank: 4, class_axis: 1, head: [decode_head, segmentation_head, head]}
  transformers.*ForZeroShot*: {role: model, head: []}
  transformers.*Classification: {<<: *classifier, rank: null}
  transformers.*ForMultipleChoice: {role: model, rank: 2}
  # It has a score for each token, as the start of the answer and as its end.
  transformers.*ForQuestionAnswering: {role: model, rank: 2, head: [qa_outputs, classifier]}
  # A language model has a node for each token, whatever `num_labels` says.
  transformers.*{LMHeadModel,ForCausalLM,ForMaskedLM,ForSeq2SeqLM,ForConditionalGeneration,ForCTC}: &language {role: model, rank: 3}
  transformers.{{,Vision,Speech}EncoderDecoderModel,AutoModelFor{ImageTextToText,SpeechSeq2Seq}}: *language
  transformers.AutoModelForVision2Seq: {<<: *language, unchecked: true}

  peft.{get_peft_model,prepare_model_for_kbit_training,PeftModel.from_pretrained}: &adapter
    {role: wrapper, parameters: model, function: true}
  peft.PeftModel{,ForSequenceClassification,ForTokenClassification,ForCausalLM,ForSeq2SeqLM}: *adapter
  peft.prepare_model_for_int8_training: {<<: *adapter, unchecked: true}

# What a model computes when it is given labels. The first three are the values of `problem_type`.
losses:
  transformers.single_label_classification:
    summary: Cross-entropy on class ids.
    framework: torch
    family: categorical
    expects: logits
    labels: ids
  transformers.multi_label_classification:
    summary: Binary cross-entropy on a row of floats for each example.
    framework: torch
    family: binary
    expects: logits
  transformers.regression:
    summary: The mean squared error, which a model with one label picks.
    framework: torch
    family: regression
    expects: anything
  transformers.classification:
    summary: Cross-entropy for integer labels, and binary cross-entropy for floats.
    framework: torch
    family: other
    expects: logits
    labels: other
  transformers.any:
    summary: A loss for classes or for values, as the number of labels decides.
    framework: torch
    family: other
    expects: anything
    labels: other
  transformers.cross_entropy:
    summary: Cross-entropy on the id of each token, choice or position.
    framework: torch
    family: categorical
    expects: logits
    labels: ids
  transformers.ctc:
    summary: For speech, whose labels are not aligned with the frames. The model applies log-softmax itself.
    framework: torch
    family: other
    expects: logits
    labels: other

packages: [transformers]
aliases:
  pytorch_transformers\b: transformers
  transformers\.([a-z_0-9]+\.)*([A-Z]\w*)(\.from_pretrained|\.from_config)?$: transformers.\2
defaults: {framework: torch, head: [classifier, score, lm_head, classification_head, cls], returns: model-output}
rows:
  transformers.TF*Classification: &tensorflow
    {role: model, framework: keras, parameters: "name, *, num_labels=...", units: num_labels, unchecked: true}
  transformers.TF*{LMHeadModel,ForCausalLM,ForMaskedLM}: {<<: *tensorflow, units: null}
  transformers.*Classification: {role: model, parameters: "*, num_labels=...", units: num_labels}
  # A language model has a node for each token, whatever `num_labels` says.
  transformers.*{LMHeadModel,ForCausalLM,ForMaskedLM}: {role: model}

packages: [torchcrf]
training_words: [torchcrf, CRF(]
rows:
  torchcrf.CRF: {role: loss, framework: torch, parameters: num_tags, call: "emissions, tags"}

losses:
  torchcrf.CRF:
    {summary: The likelihood of a sequence of tags; it normalises the scores itself., framework: torch, family: categorical, expects: logits, labels: other}

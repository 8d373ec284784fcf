aliases:
  pytorch_metric_learning\.losses\.[a-z_0-9]+\.: pytorch_metric_learning.losses.
rows:
  pytorch_metric_learning.losses.*Loss:
    {role: loss, framework: torch, applies: pytorch_metric_learning.losses, call: "embeddings, labels"}

losses:
  pytorch_metric_learning.losses:
    {summary: Draws the embeddings of one class together., framework: torch, family: other, expects: anything, labels: other}

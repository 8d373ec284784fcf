# What its nets do is in the analyser's handlers.
packages: [skorch]
aliases:
  skorch\.(classifier|regressor|net)\.: skorch.
training_words: [skorch]

losses:
  skorch.NeuralNetClassifier:
    summary: With NLLLoss, its default, it takes the logarithm of the output first.
    framework: torch
    family: categorical
    expects: probabilities
    labels: ids
    for_logits: criterion=nn.CrossEntropyLoss

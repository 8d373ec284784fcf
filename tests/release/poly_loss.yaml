losses:
  poly_loss:
    summary: Cross-entropy with a polynomial term.
    framework: keras
    family: categorical
    expects: logits
    labels: rows

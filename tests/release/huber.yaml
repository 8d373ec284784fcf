tasks:
  regression:
    heads:
      - activation: linear
        nodes: {per: output}
        loss: {keras: huber, torch: HuberLoss}
        metrics: [mae]

tasks:
  angle:
    summary: A direction, where 359 degrees is next to 0.
    choice: An angle, such as a wind direction
    predicts: values
    recoded: true
    heads:
      - activation: linear
        nodes: {per: output, times: 2}
        loss: {keras: mean_squared_error, torch: MSELoss}
        recipe: sine-and-cosine
        metrics: [angular_error]
        why:
          nodes: A sine and a cosine for each angle, so that there is no jump at 0.
          activation: Only the direction of the pair matters, so it needs no limit.
          loss: The squared distance between two points of a circle.

recipes:
  sine-and-cosine:
    labels: Angles in degrees.
    reading: The code turns each sine and cosine back into degrees, from 0 to 360.
    targets: |
      radians = np.radians($rows)
      y = np.concatenate([np.sin(radians), np.cos(radians)], axis=-1)
    predictions: |
      sine, cosine = np.split(outputs, 2, axis=-1)
      predictions = np.degrees(np.arctan2(sine, cosine)) % 360

scores:
  angular_error: {summary: "The mean error in degrees, the short way round."}

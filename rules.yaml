# What outlayer knows. A file given to --rules is merged over this one, key by key; docs/tasks.md describes the keys.
# Names match in any letter case, with or without hyphens, underscores and spaces.
version: 1

# predicts:   one class, several labels, or values
# choice:     how the wizard offers it
# range:      the values that its targets can take
# recoded:    the labels are rescaled or re-encoded before the loss, so their own form and range prove nothing
# heads:      what suggest offers; the first that fits --activation and --labels is used
# also_valid: further loss families that lint accepts, and the nodes that each needs
tasks:
  binary:
    summary: One yes-or-no answer for each example.
    choice: Two outcomes, such as spam or not spam
    aliases: [binary-classification, two-class]
    predicts: class
    heads:
      - &binary-head
        activation: sigmoid
        nodes: {}
        loss: {keras: binary_crossentropy, torch: BCEWithLogitsLoss}
        recipe: yes-or-no
        metrics: [binary_accuracy, roc_auc, pr_auc]
        tradeoff: One node does the same job at less cost.
        why:
          nodes: One probability is enough, as the other class has the rest.
          activation: Turns any score into a probability from 0 to 1.
          loss: Punishes a confident wrong answer the most.
      - activation: softmax
        nodes: {times: 2}
        loss: {keras: sparse_categorical_crossentropy, torch: CrossEntropyLoss}
        recipe: class-ids
        metrics: &class-metrics [accuracy, macro_f1]
        tradeoff: &two-nodes Two nodes work too, at more cost and for no gain.
        why: &why-two-nodes
          nodes: One for each class. It works, but costs more than one sigmoid.
          activation: Turns the two scores into probabilities that sum to 1.
          loss: Rewards a high probability for the right class.
      - activation: softmax
        nodes: {times: 2}
        loss: {keras: categorical_crossentropy, torch: CrossEntropyLoss}
        recipe: class-rows
        metrics: *class-metrics
        tradeoff: *two-nodes
        why: *why-two-nodes
    also_valid:
      - {family: margin, nodes: {}}
      - {family: margin, nodes: {times: 2}}
      - {family: overlap, nodes: {}}
      - {family: overlap, nodes: {times: 2}}
  multiclass:
    summary: Exactly one of several classes for each example.
    choice: Several classes with no order, such as cat, dog or bird
    aliases: [multiclass-classification, single-label-classification, categorical]
    predicts: class
    with_two_classes:
      task: binary
      why: With two classes, one probability fixes the other, so this is a binary task.
    heads:
      - &ids-head
        activation: softmax
        nodes: {per: class}
        loss: {keras: sparse_categorical_crossentropy, torch: CrossEntropyLoss}
        recipe: class-ids
        metrics: *class-metrics
        tradeoff: &softmax The usual choice, whose probabilities sum to 1.
        why: &why-softmax
          nodes: One for each class.
          activation: Makes the classes compete, with probabilities that sum to 1.
          loss: Rewards a high probability for the right class, given as an id.
      - &one-vs-rest-head
        activation: sigmoid
        nodes: {per: class}
        loss: {keras: binary_crossentropy, torch: BCEWithLogitsLoss}
        recipe: one-vs-rest
        metrics: &one-vs-rest-metrics [categorical_accuracy, macro_f1]
        tradeoff: &one-vs-rest One-vs-rest, whose scores do not sum to 1.
        why: &why-one-vs-rest
          nodes: One for each class.
          activation: Scores each class against the rest; scores do not sum to 1.
          loss: Asks a separate yes-or-no question for each class.
      - &rows-head
        activation: softmax
        nodes: {per: class}
        loss: {keras: categorical_crossentropy, torch: CrossEntropyLoss}
        recipe: class-rows
        metrics: *class-metrics
        tradeoff: *softmax
        why:
          <<: *why-softmax
          loss: Compares the predicted probabilities with each row of labels.
      - activation: sigmoid
        nodes: {per: class}
        loss: {keras: binary_crossentropy, torch: BCEWithLogitsLoss}
        recipe: one-vs-rest-rows
        metrics: *one-vs-rest-metrics
        tradeoff: *one-vs-rest
        why: *why-one-vs-rest
    also_valid:
      - {family: margin, nodes: {per: class}}
      - {family: overlap, nodes: {per: class}}
  multilabel:
    summary: Any number of labels for each example.
    choice: Any number of labels, such as the genres of a film
    aliases: [multilabel-classification, tagging]
    predicts: labels
    ruled_out:
      softmax: Softmax makes the labels compete for a total of 1, so no two can be likely at once.
    heads:
      - &labels-head
        activation: sigmoid
        nodes: {per: class}
        loss: {keras: binary_crossentropy, torch: BCEWithLogitsLoss}
        recipe: label-rows
        metrics: [pr_auc, f1]
        why:
          nodes: One for each label.
          activation: Gives each label its own probability, so several can be high.
          loss: Asks a separate yes-or-no question for each label.
    also_valid:
      - {family: margin, nodes: {per: class}}
      - {family: overlap, nodes: {per: class}}
  regression:
    summary: Numbers that can take any value.
    choice: Any number, positive or negative, such as a temperature
    predicts: values
    heads:
      - &value-head
        activation: linear
        nodes: {per: output}
        loss: {keras: mean_squared_error, torch: MSELoss}
        recipe: standardised
        metrics: &value-metrics [mae, rmse]
        why:
          nodes: &each-value One for each value to predict.
          activation: No activation, so the output can reach any value.
          loss: &squared-error Learns the mean. If there are outliers, use --loss huber.
    also_valid:
      - {family: poisson, nodes: {per: output}}
      - {family: quantile, nodes: {per: output}}
  nonnegative:
    summary: Amounts that are never below zero, such as prices.
    choice: An amount that is never negative, such as a price
    aliases: [non-negative-regression, positive, positive-regression]
    predicts: values
    range: [0, .inf]
    heads:
      - &amount-head
        activation: softplus
        nodes: {per: output}
        loss: {keras: mean_squared_error, torch: MSELoss}
        recipe: softplus-amounts
        metrics: *value-metrics
        tradeoff: The default, a smooth ReLU that keeps its gradient below zero.
        why:
          nodes: *each-value
          activation: A smooth ReLU that is never negative and, unlike ReLU, rarely dies.
          loss: *squared-error
      - activation: relu
        nodes: {per: output}
        loss: {keras: mean_squared_error, torch: MSELoss}
        recipe: relu-amounts
        metrics: *value-metrics
        tradeoff: ReLU is the textbook answer and can give exactly 0, but it often dies, stuck at 0 with no gradient.
        why:
          nodes: *each-value
          activation: ReLU can give exactly 0, but often dies there, with no gradient.
          loss: *squared-error
    also_valid:
      - {family: poisson, nodes: {per: output}}
      - {family: quantile, nodes: {per: output}}
  count:
    summary: How many times something happens.
    choice: A count, such as visits in a day
    aliases: [counts, count-regression, poisson-regression]
    predicts: values
    range: [0, .inf]
    heads:
      - &count-head
        activation: exponential
        nodes: {per: output}
        loss: {keras: poisson, torch: PoissonNLLLoss}
        recipe: exponential-counts
        metrics: &count-metrics [poisson_deviance, mae]
        tradeoff: The default, which learns small and large counts equally fast.
        why:
          nodes: &each-count One for each count to predict.
          activation: Always positive, and reaches small and large counts equally fast.
          loss: &poisson Allows for noise that grows with the count.
      - activation: softplus
        nodes: {per: output}
        loss: {keras: poisson, torch: PoissonNLLLoss}
        recipe: softplus-counts
        metrics: *count-metrics
        tradeoff: Cannot overflow on unusual inputs, but learns large counts slowly.
        why:
          nodes: *each-count
          activation: Always positive and cannot overflow, but slow on large counts.
          loss: *poisson
    also_valid:
      - {family: regression, nodes: {per: output}}
  bounded:
    summary: Numbers between a known minimum and maximum.
    choice: A number between two limits, such as a percentage
    aliases: [bounded-regression, proportion, percentage]
    predicts: values
    range: [0, 1]
    recoded: true
    heads:
      - &bounded-head
        activation: sigmoid
        nodes: {per: output}
        loss: {keras: mean_squared_error, torch: MSELoss}
        recipe: zero-to-one
        metrics: *value-metrics
        tradeoff: The default, with the targets scaled to 0..1.
        why:
          nodes: *each-value
          activation: Stays within 0..1, so a prediction cannot leave the limits.
          loss: &bounded-error Learns the mean, and the limits leave no room for outliers.
      - activation: tanh
        nodes: {per: output}
        loss: {keras: mean_squared_error, torch: MSELoss}
        recipe: minus-one-to-one
        metrics: *value-metrics
        tradeoff: The same curve centred on zero, with the targets scaled to -1..1.
        why:
          nodes: *each-value
          activation: Stays within -1..1, so a prediction cannot leave the limits.
          loss: *bounded-error
    also_valid:
      - {family: binary, nodes: {per: output}}
  ordinal:
    summary: One of several classes that have an order, such as star ratings.
    choice: Several classes in an order, such as 1 to 5 stars
    aliases: [ordinal-regression, ordinal-classification, rating]
    predicts: class
    recoded: true
    heads:
      - activation: sigmoid
        nodes: {per: class, plus: -1}
        loss: {keras: binary_crossentropy, torch: BCEWithLogitsLoss}
        recipe: cumulative
        metrics: &ordinal-metrics [class_mae, quadratic_kappa]
        tradeoff: The default, which knows that a near miss is better than a far one.
        why:
          nodes: One for each step from a class to the next.
          activation: Node k gives the probability that the class is above k.
          loss: Counts every step that is wrong, so a far miss costs more.
      - activation: softmax
        nodes: {per: class}
        loss: {keras: sparse_categorical_crossentropy, torch: CrossEntropyLoss}
        recipe: class-ids
        metrics: *ordinal-metrics
        tradeoff: Gives each class a probability, but ignores their order.
        why:
          <<: *why-softmax
          loss: Rewards the right class only; a near miss is as bad as a far one.
    also_valid:
      - {family: regression, nodes: {}}
  quantile:
    summary: A range of likely values, not only the mean.
    choice: A range of likely values, such as delivery in 2 to 5 days
    aliases: [quantiles, quantile-regression, prediction-interval]
    predicts: values
    heads:
      - activation: linear
        nodes: {per: quantile}
        loss: {keras: pinball, torch: pinball}
        recipe: quantiles
        metrics: [pinball, coverage]
        why:
          nodes: One for each quantile.
          activation: No activation, so each quantile can reach any value.
          loss: Weighs too high and too low unequally, to find each quantile.
  angle:
    summary: A direction or a time of day, where the end of the circle meets its start.
    choice: A direction or a time of day, where 359 degrees is next to 0
    aliases: [circular, circular-regression, time-of-day]
    predicts: values
    recoded: true
    heads:
      - activation: linear
        nodes: {per: output, times: 2}
        loss: {keras: mean_squared_error, torch: MSELoss}
        recipe: point-on-a-circle
        metrics: [angular_error]
        why:
          nodes: A sine and a cosine for each angle, so there is no jump at 0.
          activation: Only the direction of the pair matters, so it needs no limit.
          loss: The squared distance between two points of a circle.

# A job is a task for each pixel or token, under the name that people know it by. --task takes these names too.
# overlapping: the task instead, with --labels multi-hot
# loss:        what --loss is by default
# padded:      a label of -100 marks a position that does not count
# scores:      what the snippet prints, in place of its recipe's
jobs:
  segmentation:
    summary: A class for each pixel of an image.
    choice: Regions of an image, with a class for each pixel
    aliases: [semantic-segmentation, image-segmentation, masks]
    task: multiclass
    overlapping: multilabel
    per: pixel
    loss: dice
    counting: Count the background as a class, so one kind of object makes 2.
    metrics: [iou, dice_score]
    scores: [iou]
    tips:
      Masks: >-
        If each pixel has exactly one class, give a mask of ids: softmax makes the classes compete. If masks can
        overlap, as a tumour does its organ, give a 0/1 channel for each and pass --labels multi-hot: each gets a sigmoid.
      Background: >-
        In a mask of ids it is class 0, and counts in --classes. Overlapping masks need no channel for it. It fills most
        pixels, so pixel accuracy flatters, and Dice and IoU leave it out.
  ner:
    summary: Named entities in a text, as a tag for each token.
    choice: Names in a text, with a tag for each token
    aliases: [named-entity-recognition, token-classification, sequence-labelling, sequence-labeling, sequence-tagging]
    task: multiclass
    per: token
    padded: true
    counting: Count O, and a B- and an I- tag for each kind of entity, so four kinds make 9.
    metrics: [entity_f1]
    scores: [entity_f1]
    tips:
      Padding: >-
        Give padding the label -100, never O, so that it adds nothing to the loss or the score. Do the same for special
        tokens, and for every piece of a word but the first.
      O tags: >-
        Most tokens are O, outside any entity, so a model that finds nothing can still have a high accuracy. Judge it by
        whole entities. Class weights mostly trade precision for recall: try without them first.

# What --loss picks.
# means:    the losses of the tasks' own heads that go by this name
# heads:    further heads, each with the `tasks` that it suits; `settings` are arguments of its loss
# per:      what must get a prediction, if it matters
# needs:    why it does not suit the other tasks
# when:     the sign in a label file that calls for it
# reason:   why this loss, in place of its heads' own words
# caution:  what it changes about a prediction
objectives:
  cross-entropy:
    summary: Rewards a high probability for the right answer. The usual loss for classes.
    aliases: [ce, log-loss]
    means: [binary_crossentropy, categorical_crossentropy, sparse_categorical_crossentropy]
    needs: It compares probabilities, so the targets must be classes, or lie between two limits.
    heads:
      - <<: *bounded-head
        tasks: [bounded]
        loss: {keras: binary_crossentropy, torch: BCEWithLogitsLoss}
        why:
          nodes: *each-value
          activation: Stays within 0..1, so a prediction cannot leave the limits.
          loss: Learns the mean, and keeps its gradient near the limits.
  focal:
    summary: Cross-entropy that turns down the examples that are already right, so that the rare and hard ones count.
    aliases: [focal-loss]
    needs: It reweighs a cross-entropy, so it needs classes or labels with no order.
    when: rare-positives
    reason: Turns down the easy examples, so that the rare ones count.
    caution: Its probabilities are less sure than they should be, so choose any threshold on validation rows.
    heads:
      - <<: *binary-head
        tasks: [binary]
        loss: &focal {keras: binary_focal_crossentropy, torch: snippet.binary_focal_loss, flax: optax.sigmoid_focal_loss}
      - {<<: *labels-head, tasks: [multilabel], loss: *focal}
      - <<: *rows-head
        tasks: [multiclass]
        recipe: ids-as-rows
        loss: &focal-rows {keras: categorical_focal_crossentropy, torch: snippet.softmax_focal_loss, flax: snippet.softmax_focal_loss}
      - {<<: *rows-head, tasks: [multiclass, binary], loss: *focal-rows}
  label-smoothing:
    summary: Cross-entropy with targets a little short of 0 and 1, which curbs overconfidence and the harm of wrong labels.
    aliases: [smoothing, smoothed-cross-entropy]
    needs: It softens the 0s and 1s of class labels, so it needs classes or labels with no order.
    reason: Aims a little short of 0 and 1, so it is never too sure.
    caution: Smoothing keeps the probabilities away from 0 and 1, even where the model is always right.
    heads:
      - <<: *binary-head
        tasks: [binary]
        loss: &smoothed {keras: binary_crossentropy, torch: snippet.smoothed_binary_loss, flax: snippet.smoothed_binary_loss}
        settings: &smoothing {label_smoothing: 0.1}
      - {<<: *labels-head, tasks: [multilabel], loss: *smoothed, settings: *smoothing}
      # Only PyTorch smooths class ids.
      - {<<: *ids-head, tasks: [multiclass], loss: {torch: CrossEntropyLoss}, settings: *smoothing}
      - <<: *rows-head
        tasks: [multiclass]
        recipe: ids-as-rows
        loss: {keras: categorical_crossentropy, flax: snippet.smoothed_softmax_loss}
        settings: *smoothing
      - <<: *rows-head
        tasks: [multiclass, binary]
        loss: {keras: categorical_crossentropy, torch: CrossEntropyLoss, flax: snippet.smoothed_softmax_loss}
        settings: *smoothing
  dice:
    summary: The overlap of a predicted mask with the true one, added to cross-entropy, so that small regions count.
    aliases: [dice-loss, dice-ce]
    per: [pixel, token]
    needs: It measures the overlap of two masks, so it needs classes for each pixel or token, as --task segmentation has.
    when: masks
    reason: Dice makes small regions count, and cross-entropy keeps it stable.
    heads:
      - {<<: *binary-head, tasks: [binary], loss: &dice {keras: snippet.sigmoid_dice_ce, torch: snippet.sigmoid_dice_ce}}
      - {<<: *labels-head, tasks: [multilabel], loss: *dice}
      - {<<: *ids-head, tasks: [multiclass], loss: &softmax-dice {keras: snippet.softmax_dice_ce, torch: snippet.softmax_dice_ce}}
      - {<<: *rows-head, tasks: [multiclass, binary], recipe: rows-as-ids, loss: *softmax-dice}
      - {<<: *one-vs-rest-head, tasks: [multiclass], loss: *dice}
  mse:
    summary: The squared error, which learns the mean. The usual loss for numbers.
    aliases: [squared-error, l2]
    means: [mean_squared_error]
    needs: It suits measurements with an even noise. Class ids are only names, and a count's noise grows with the count.
  mae:
    summary: The absolute error, which learns the median, so that outliers hardly matter.
    aliases: [absolute-error, l1]
    needs: &distance It measures the distance from one measured number, which classes, counts and ranges are not.
    reason: Learns the median, so outliers hardly matter.
    caution: The prediction is the median, which is below the mean if large values are rare.
    heads:
      - {<<: *value-head, tasks: [regression], loss: &mae {keras: mean_absolute_error, torch: L1Loss}}
      - {<<: *amount-head, tasks: [nonnegative], loss: *mae}
      - {<<: *bounded-head, tasks: [bounded], loss: *mae}
  huber:
    summary: Squared for small errors and absolute for large ones, so that outliers pull less.
    aliases: [huber-loss, smooth-l1]
    needs: It limits the pull of outliers, so it needs measured numbers with no upper limit.
    when: outliers
    reason: Squared for small errors and absolute for large, against outliers.
    heads:
      - {<<: *value-head, tasks: [regression], loss: &huber {keras: huber, torch: HuberLoss}}
      - {<<: *amount-head, tasks: [nonnegative], loss: *huber}
  poisson:
    summary: For counts and rates, whose noise grows with their size.
    means: [poisson]
    needs: &rates It predicts a rate, so it needs counts or amounts that are never negative.
    heads:
      - &rate-head
        <<: *amount-head
        tasks: [nonnegative]
        activation: exponential
        loss: {keras: poisson, torch: PoissonNLLLoss}
        recipe: exponential-amounts
        why:
          nodes: *each-value
          activation: Always positive, and reaches small and large amounts equally fast.
          loss: Learns the mean, and allows for noise that grows with it.
  tweedie:
    summary: For amounts that are often exactly 0 and otherwise skewed, such as claims or rainfall. It learns the mean.
    needs: *rates
    when: many-zeros
    reason: Allows for many exact zeros beside a long tail.
    heads:
      - {<<: *rate-head, loss: &tweedie {keras: snippet.tweedie_loss, torch: snippet.tweedie_loss}}
      - {<<: *count-head, tasks: [count], loss: *tweedie}
  negative-binomial:
    summary: For counts that vary more than a Poisson loss allows. It learns the mean and how far counts stray from it.
    aliases: [negbin, nb]
    needs: It gives the probability of a whole number of events, so it needs counts.
    when: over-dispersed
    heads:
      - tasks: [count]
        activation: exponential
        nodes: {per: output, times: 2}
        loss: {keras: snippet.negative_binomial_loss, torch: snippet.negative_binomial_loss}
        recipe: mean-and-dispersion
        metrics: *count-metrics
        why:
          nodes: Two for each count, its mean and its dispersion.
          activation: Always positive, as a mean count and a dispersion must be.
          loss: Allows for counts that vary more than their mean.
  gaussian:
    summary: Learns a mean together with its spread, so that the model says how sure it is of each number.
    aliases: [gaussian-nll, normal, heteroscedastic]
    needs: It puts a bell curve around a number, so it needs values that can lie on either side. See --task regression.
    heads:
      - tasks: [regression]
        activation: linear
        nodes: {per: output, times: 2}
        loss: {keras: snippet.gaussian_loss, torch: snippet.gaussian_loss}
        recipe: mean-and-log-variance
        metrics: *value-metrics
        why:
          nodes: Two for each value, its mean and its log-variance.
          activation: No activation, as a mean and a logarithm can be any value.
          loss: Forgives a large error only where it predicts a large spread.
  pinball:
    summary: Weighs too high and too low unequally, to learn a quantile.
    aliases: [quantile]
    means: [pinball]
    needs: It learns quantiles, which --task quantile gives.

# The way from labels to a head and back, in NumPy, so that one recipe serves every framework.
# accepts:     the forms of label (--labels) that it takes; the first is the default
# loss_gets:   their form after `targets`, if that differs
# targets:     makes `y` from `y_train`; left out, the loss gets `y_train`
# start:       makes `start`, the head's first bias; its weights then start at zero
# predictions: makes `predictions` from `outputs`, which are activated and have the nodes on their last axis
# scores:      what the program prints for held-out rows
# default_limits: those of --min and --max, if not 0 and 1
# baseline:    the best guess that needs no features, if that is not the mean or the commonest class of `seen`
recipes:
  yes-or-no:
    scores: [accuracy, balanced_accuracy]
    accepts: [integer, soft]
    labels: 0 or 1 for each $item, or a probability between them.
    reading: The output is the probability of class 1. From $threshold up, the answer is 1; --threshold moves that cut.
    targets: y = $rows
    predictions: predictions = (outputs[..., 0] >= $threshold).astype(int)
  class-ids:
    scores: [accuracy, balanced_accuracy]
    accepts: [integer]
    labels: A class id from 0 to $last for each $item.
    reading: &largest Each output is the probability of a class. The largest (argmax) is the answer.
    predictions: &argmax predictions = outputs.argmax(axis=-1)
  class-rows:
    scores: [accuracy, balanced_accuracy]
    accepts: [one-hot, soft]
    labels: &rows A row of $classes values for each $item, either one-hot or probabilities that sum to 1.
    reading: *largest
    predictions: &argmax-rows |
      class_ids = outputs.argmax(axis=-1)
      predictions = (class_ids[..., None] == np.arange($classes)).astype(int)
  one-vs-rest:
    scores: [accuracy, balanced_accuracy]
    accepts: [integer]
    loss_gets: one-hot
    labels: A class id from 0 to $last for each $item. The code makes them one-hot.
    reading: &highest The class with the highest score (argmax) is the answer. The scores do not sum to 1.
    targets: |
      # One yes-or-no target for each class.
      y = ($rows == np.arange($classes)).astype("float32")
    predictions: *argmax
  ids-as-rows:
    scores: [accuracy, balanced_accuracy]
    accepts: [integer]
    loss_gets: one-hot
    labels: A class id from 0 to $last for each $item. The code makes them one-hot.
    reading: *largest
    targets: |
      # This loss takes one-hot rows.
      y = ($rows == np.arange($classes)).astype("float32")
    predictions: *argmax
  rows-as-ids:
    scores: [accuracy, balanced_accuracy]
    accepts: [one-hot]
    loss_gets: integer
    labels: A one-hot row of $classes values for each $item. The code makes class ids of them.
    reading: *largest
    targets: y = y_train.argmax(axis=-1)
    predictions: *argmax-rows
  one-vs-rest-rows:
    scores: [accuracy, balanced_accuracy]
    accepts: [one-hot, soft]
    labels: *rows
    reading: *highest
    predictions: *argmax-rows
  label-rows:
    scores: [micro_f1, binary_accuracy]
    accepts: [multi-hot, soft]
    labels: A row of $classes values for each $item, with 1 for each label that applies and 0 for the others.
    reading: >-
      Each output is the probability of one label. Every label from $threshold up applies; --threshold moves that cut.
    predictions: predictions = (outputs >= $threshold).astype(int)
  cumulative:
    scores: [class_mae, accuracy]
    accepts: [integer]
    loss_gets: multi-hot
    labels: A class id from 0 to $last for each $item, lowest class first. The code makes them cumulative.
    reading: Count the outputs from 0.5 up. That count is the class.
    targets: |
      # Cumulative targets: column k says whether the class is above k.
      y = ($rows > np.arange($last)).astype("float32")
    predictions: predictions = (outputs >= 0.5).sum(axis=-1)
  unscaled:
    labels: $outputs for each $item.
    reading: The output is the prediction.
    targets: y = $rows
    predictions: predictions = outputs
  standardised:
    scores: [mae, rmse]
    labels: &own-scale $outputs for each $item, in any scale. The code standardises the targets.
    reading: &scaled-back The output is in scaled units. The code turns it back into the target's own.
    targets: &standardise |
      # Standardise the targets too: a network learns large values poorly.
      y = $rows
      y_mean, y_std = y.mean(axis=$axes), y.std(axis=$axes) + 1e-12
      y = (y - y_mean) / y_std
    predictions: predictions = outputs * y_std + y_mean
  softplus-amounts:
    scores: [mae, rmse]
    labels: &amounts $outputs for each $item, 0 or more. The code divides the targets by their mean.
    reading: *scaled-back
    targets: &divide |
      # Scale the targets to a mean of 1: a network learns large values poorly.
      y = $rows
      y_scale = y.mean(axis=$axes) + 1e-12
      y = y / y_scale
    start: |
      # Start at the mean. Softplus is a smooth ReLU that is less apt to die.
      start = np.log(np.expm1(1.0))
    predictions: &multiply predictions = outputs * y_scale
  relu-amounts:
    scores: [mae, rmse]
    labels: *amounts
    reading: *scaled-back
    targets: *divide
    start: |
      # Start at the mean: a ReLU that starts below zero never learns.
      start = 1.0
    predictions: *multiply
  exponential-amounts:
    scores: [mae, rmse]
    labels: *amounts
    reading: *scaled-back
    targets: *divide
    start: |
      # Start at the mean, whose logarithm is 0.
      start = 0.0
    predictions: *multiply
  exponential-counts:
    scores: [mae, rmse]
    labels: &counts $outputs for each $item, whole and 0 or more. Leave counts unscaled.
    reading: &rate The output is the expected count, so it need not be a whole number.
    targets: y = $rows
    start: |
      # Start at the mean count.
      start = np.log(y.mean(axis=$axes) + 1e-7)
    predictions: predictions = outputs
  softplus-counts:
    scores: [mae, rmse]
    labels: *counts
    reading: *rate
    targets: y = $rows
    start: |
      # Start at the mean count, through the inverse of softplus.
      y_mean = y.mean(axis=$axes) + 1e-7
      start = y_mean + np.log(-np.expm1(-y_mean))
    predictions: predictions = outputs
  mean-and-dispersion:
    scores: [mae, rmse]
    labels: *counts
    reading: The prediction is the expected count. The code also leaves `spread`, the standard deviation around it.
    targets: y = $rows
    start: |
      # Start at the mean count, with a dispersion of 1.
      log_mean = np.log(y.mean(axis=$axes) + 1e-7)
      start = np.concatenate([log_mean, np.zeros_like(log_mean)])
    predictions: |
      predictions, dispersion = np.split(outputs, 2, axis=-1)
      spread = np.sqrt(predictions + dispersion * predictions**2)
  mean-and-log-variance:
    scores: [mae, rmse]
    labels: *own-scale
    reading: >-
      The prediction is the mean. The code also leaves `spread`, the standard deviation: about 19 targets in 20 should
      lie within two of them.
    targets: *standardise
    predictions: |
      centre, log_variance = np.split(outputs, 2, axis=-1)
      spread = np.exp(log_variance / 2) * y_std
      predictions = centre * y_std + y_mean
  zero-to-one:
    scores: [mae, rmse]
    labels: &limits $outputs for each $item, from $min to $max. Set other limits with --min and --max.
    reading: &stretched The code stretches the output to $min..$max. It can come near a limit, but never pass it.
    targets: |
      # Scale the targets to the range of the sigmoid.
      low, high = $min, $max
      y = ($rows.astype("float64") - low) / (high - low)
    predictions: predictions = low + outputs * (high - low)
  minus-one-to-one:
    scores: [mae, rmse]
    labels: *limits
    reading: *stretched
    targets: |
      # Scale the targets to the range of tanh.
      low, high = $min, $max
      y = ($rows.astype("float64") - low) / (high - low) * 2 - 1
    predictions: predictions = low + (outputs + 1) / 2 * (high - low)
  quantiles:
    scores: [pinball]
    labels: *own-scale
    reading: >-
      One column for each quantile, lowest first. The target should fall below the 0.9 quantile nine times in ten.
    targets: *standardise
    predictions: |
      # Sorting keeps the quantiles from crossing.
      predictions = np.sort(outputs, axis=-1) * y_std + y_mean
    baseline: {name: the same quantiles, code: "np.quantile(seen, $quantiles)"}
  point-on-a-circle:
    scores: [angular_error]
    default_limits: [0, 360]
    labels: >-
      $outputs for each $item, on a circle from $min to $max. Set another with --min and --max, such as --max 24 for hours.
    reading: The code turns each sine and cosine back into a value from $min to $max.
    targets: |
      # The sine and the cosine have no jump where the circle closes.
      low, high = $min, $max
      period = high - low
      radians = ($rows - low) / period * 2 * np.pi
      y = np.concatenate([np.sin(radians), np.cos(radians)], axis=-1)
    predictions: |
      sine, cosine = np.split(outputs, 2, axis=-1)
      predictions = low + np.arctan2(sine, cosine) / (2 * np.pi) % 1 * period
    baseline:
      name: the mean direction
      code: low + np.angle(np.exp(1j * radians).mean(axis=0)) / np.pi * period / 2

# The metrics that suggest recommends. `keras` is how the snippet reports one while training, and `keras_logits` the
# same for a logits head. The others are to be computed on the predictions. `if_imbalanced` takes its place when a
# label file shows rare classes. `code` sets a variable of the score's name from the arrays `guess` and `truth`, which
# hold class ids, 0/1 rows or values. `rows_code` does so for 0/1 rows, if that differs.
scores:
  accuracy:
    summary: The share that is right; it flatters if a class is rare.
    if_imbalanced: balanced_accuracy
    keras: '"accuracy"'
    keras_logits: '"accuracy"'
    code: accuracy = np.mean(guess == truth)
  categorical_accuracy:
    summary: How often the highest score is right.
    if_imbalanced: balanced_accuracy
    keras: '"categorical_accuracy"'
    keras_logits: '"categorical_accuracy"'
  binary_accuracy:
    summary: The share that is right; flatters on rare classes.
    if_imbalanced: pr_auc
    keras: keras.metrics.BinaryAccuracy(threshold=$threshold)
    keras_logits: keras.metrics.BinaryAccuracy(threshold=$logit)
    code: binary_accuracy = np.mean(guess == truth)
  roc_auc:
    summary: How well the scores rank the two classes, at any threshold.
    keras: keras.metrics.AUC(name="roc_auc")
    keras_logits: keras.metrics.AUC(name="roc_auc", from_logits=True)
  pr_auc:
    summary: Precision at every threshold; honest on rare positives.
    keras: keras.metrics.AUC(name="pr_auc", curve="PR")
    keras_logits: keras.metrics.AUC(name="pr_auc", curve="PR", from_logits=True)
  f1:
    summary: Precision and recall at the threshold. Plain accuracy misleads.
    keras: keras.metrics.F1Score(name="f1", average="macro", threshold=$threshold)
    per_sample_only: true
  brier:
    summary: The squared error of the probabilities; suits soft labels.
    keras: keras.metrics.MeanSquaredError(name="brier")
    per_sample_only: true
  balanced_accuracy:
    summary: The mean of each class's share that is right.
    code: |
      recalls = [np.mean(guess[truth == each] == each) for each in np.unique(truth)]
      balanced_accuracy = np.mean(recalls)
  macro_f1: {summary: "Counts all classes equally, so a neglected one shows."}
  micro_f1:
    summary: Precision and recall over all the labels together.
    code: micro_f1 = 2 * np.sum(guess * truth) / max(1, np.sum(guess + truth))
  iou:
    summary: The overlap of each class's masks, divided by their union.
    names: [jaccard, miou, mean_iou, intersection_over_union]
    code: |
      # The mean intersection over union, without the background.
      masks = [(guess == each, truth == each) for each in range(1, $classes)]
      iou = np.mean([(a & b).sum() / (a | b).sum() for a, b in masks if (a | b).any()])
    rows_code: |
      # The mean intersection over union.
      masks = [(guess[..., each] == 1, truth[..., each] == 1) for each in range($classes)]
      iou = np.mean([(a & b).sum() / (a | b).sum() for a, b in masks if (a | b).any()])
  dice_score: {summary: "Twice the overlap, divided by the two masks' sizes.", names: [dice_coefficient]}
  entity_f1:
    summary: F1 over whole entities, whose start, end and kind must all be right.
    names: [seqeval, span_f1]
    code: |
      def entities(ids):
          """The text, start, end and kind of each entity."""
          found = []
          for text, row in enumerate(ids):
              before = "O"
              for at, tag in enumerate(tag_names[i] for i in row if i >= 0):
                  goes_on = before[0] in "BI" and tag[0] in "IEL"
                  if goes_on and tag[1:] == before[1:]:
                      found[-1][2] = at
                  elif tag != "O":
                      found.append([text, at, at, tag[2:]])
                  before = tag
          return set(map(tuple, found))

      found, wanted = entities(np.where(truth < 0, truth, guess)), entities(truth)
      entity_f1 = 2 * len(found & wanted) / max(1, len(found) + len(wanted))
  mae:
    summary: The typical error, in the target's own units.
    code: mae = np.mean(abs(guess - truth))
  rmse:
    summary: Like mae, but large errors count for more.
    code: rmse = np.sqrt(np.mean((guess - truth) ** 2))
  poisson_deviance: {summary: The error relative to the size of the count.}
  class_mae:
    summary: The mean number of classes by which an answer is off.
    code: class_mae = np.mean(abs(guess - truth))
  quadratic_kappa: {summary: "Agreement beyond chance; far misses count most."}
  pinball:
    summary: The loss itself, on held-out data.
    variable: pinball_score  # the loss's function has the score's name
    code: |
      q, error = np.array($quantiles), truth.reshape(*guess.shape[:-1], 1) - guess
      pinball_score = np.mean(np.maximum(q * error, (q - 1) * error))
  coverage: {summary: The share of targets below each quantile should match it.}
  angular_error:
    summary: The mean error, the short way round the circle.
    code: angular_error = np.mean(abs((guess - truth + period / 2) % period - period / 2))

# The frameworks that suggest writes code for. One that `follows` another takes that one's loss from a head that names
# none for it, or else its own counterpart under `losses`.
# profile:       the entry of `frameworks` whose losses it applies
# activations:   how it spells those that are not under their own name in jax.nn
# problem_types: the losses that a checkpoint applies itself, and the setting that picks each
dialects:
  keras: {title: Keras, profile: keras}
  torch: {title: PyTorch, profile: torch}
  flax:
    title: Flax
    profile: jax
    follows: keras
    losses:
      binary_crossentropy: optax.sigmoid_binary_cross_entropy
      categorical_crossentropy: optax.softmax_cross_entropy
      sparse_categorical_crossentropy: optax.softmax_cross_entropy_with_integer_labels
      mean_squared_error: optax.squared_error
      mean_absolute_error: snippet.absolute_error
      huber: optax.huber_loss
      poisson: snippet.poisson_loss
    activations: {exponential: jnp.exp, softsign: jax.nn.soft_sign}
  transformers:
    title: Transformers
    profile: torch
    follows: torch
    problem_types:
      CrossEntropyLoss: single_label_classification
      BCEWithLogitsLoss: multi_label_classification
      MSELoss: regression

# Ideas that `explain` knows. `uses` are its fields, in order.
concepts:
  logits:
    summary: The raw scores of the last layer, before any sigmoid or softmax. They can be any value.
    names: [logit, from_logits, raw-scores]
    uses:
      Reading: >-
        A logit of 0 is a sigmoid probability of 0.5, so a yes is a logit from 0 up, not from 0.5. The largest logit is
        the largest softmax probability, so argmax needs no activation.
      Training: >-
        A loss that takes logits applies the activation itself, which cannot overflow. Apply it exactly once: in the
        model or in the loss, never in both and never in neither.
      Keras: Its cross-entropies take probabilities, unless from_logits=True.
      PyTorch: CrossEntropyLoss and BCEWithLogitsLoss take logits. So do Optax's cross-entropies, and checkpoints give them.
      Try: outlayer suggest --task binary --logits
  threshold:
    summary: The probability from which the answer is yes. Moving it trades precision against recall, with no new training.
    names: [cut-off, decision-threshold, thresholds]
    uses:
      Default: 0.5, which makes the fewest mistakes if the probabilities are true.
      Choosing: >-
        If a miss costs c times as much as a false alarm, use 1 / (1 + c). Otherwise try several on the validation rows,
        never on the test rows. Each label of a multi-label task can have its own.
      On logits: The same cut is log(p / (1 - p)), so 0 for 0.5. Cutting logits at 0.5 is a probability of 0.62.
      Try: outlayer suggest --task binary --threshold 0.2
  class_weights:
    summary: Factors in the loss that make the rows of a rare class count for more.
    names: [class_weight, pos_weight, weights, imbalance, class-imbalance]
    uses:
      Effect: >-
        The model finds more of the rare class, and raises more false alarms. A weight of w multiplies that class's odds
        by w, so its probabilities come out too high. Lowering the threshold does much the same, and keeps them true.
      How much: The root of each class's rarity is a safe start. The full inverse lets a handful of rows take over.
      Keras: class_weight in fit, or sample_weight for several labels.
      PyTorch: weight in CrossEntropyLoss, and pos_weight in BCEWithLogitsLoss.
      Try: outlayer suggest --data train.csv --target label
  calibration:
    summary: "Whether probabilities are true: of the examples that get 0.8, eight in ten should be a yes."
    names: [temperature, temperature-scaling, calibrated]
    uses:
      Spoilt by: >-
        Training for too long makes a model too sure. The focal loss and label smoothing make it less sure than it should
        be, and class weights or oversampling inflate the rare class.
      Measure: On held-out rows, group the examples by probability and compare each group's share of yes. Or compare brier.
      Mend: >-
        Divide the logits by one number, the temperature, chosen for the lowest cross-entropy on the validation rows. The
        predicted class stays the same.

# The wizard's questions. It offers each task by its `choice`, under the kind of thing that it `predicts`.
wizard:
  kind:
    ask: What should the model predict?
    choices:
      category: A category, such as spam or not, a species, or the topics of a text
      number: A number, such as a price, a count or a temperature
      file: "Not sure: look at my file of labels"
  several:
    ask: Can one example have several labels at once?
    hint: A film can be both a comedy and a romance. A digit is only one digit.
    choices: {"yes": "Yes", "no": "No"}
  task: {ask: "Which of these fits best?"}
  classes: {ask: "How many different classes are there?", hint: "For the digits 0 to 9, that is 10."}
  labels: {ask: "How many different labels are there?", hint: "Count all that can occur, not those of one example."}
  outputs: {ask: "How many numbers should it predict for each example?"}
  limits: {ask: "What are the lowest and the highest possible value?", hint: "For a percentage, type 0 100."}
  period: {ask: "Where does the circle start and end?", hint: "For degrees, type 0 360. For hours, type 0 24."}
  quantiles:
    ask: Which quantiles should it predict?
    hint: 0.5 is the median, and 8 values in 10 fall between 0.1 and 0.9.
  path:
    ask: Where is the file?
    hint: CSV, Excel, Parquet, JSON Lines, CoNLL, .npy, or a folder of class subfolders.
  column: {ask: "Which column holds the labels?", hint: "For several, put commas between them."}
  close_call: {ask: "It is a close call. Which fits best?"}
  framework:
    ask: Which framework do you use?
    choices: {keras: Keras or TensorFlow, torch: PyTorch, flax: Flax or JAX, transformers: Hugging Face Transformers}

# range: the values that it yields, unbounded if left out
# torch: its module, which `torch_code` defines if PyTorch has none
activations:
  linear:
    names: [identity, none]
    class_name: Identity
    summary: Passes its input through unchanged.
    formula: f(x) = x
    gradient: Always 1, so it neither vanishes nor explodes.
    as_output: For regression, and for logits when the loss applies sigmoid or softmax itself.
    as_hidden: Avoid it. A network with no non-linearity is only a linear model, however deep. ReLU is the default.
    torch: nn.Identity()
  sigmoid:
    range: [0, 1]
    names: [logistic]
    summary: Squashes each value to a probability, on its own.
    formula: f(x) = 1 / (1 + exp(-x))
    gradient: f(x) * (1 - f(x)). It is 0.25 at most, and vanishes far from zero.
    as_output: For binary, multi-label and ordinal tasks, and for values between two limits.
    as_hidden: Only for gates. In a deep network its small gradients multiply and learning stalls. ReLU is the default.
    torch: nn.Sigmoid()
  tanh:
    range: [-1, 1]
    summary: Squashes each value to -1..1, centred on zero.
    formula: f(x) = (exp(x) - exp(-x)) / (exp(x) + exp(-x))
    gradient: 1 - f(x)^2. It is 1 at zero, and vanishes far from it.
    as_output: For values scaled to -1..1, such as a generator's pixels. Never before a cross-entropy.
    as_hidden: Usual inside recurrent layers. Elsewhere ReLU is the default, as it does not flatten out above zero.
    torch: nn.Tanh()
  softmax:
    range: [0, 1]
    names: [softmax_v2]
    summary: Turns a row of scores into probabilities that sum to 1.
    formula: f(x)[i] = exp(x[i]) / sum(exp(x))
    gradient: >-
      f[i] * (1 - f[i]) for a node's own score and -f[i] * f[j] for another's, so raising one lowers the rest. With
      cross-entropy it becomes probability minus label, which does not vanish on a wrong answer.
    as_output: >-
      For exactly one of several classes. Never on a single node, for several labels at once, or before a loss that
      takes logits, such as PyTorch's CrossEntropyLoss.
    as_hidden: Only for attention and gating. ReLU is the default.
    torch: nn.Softmax(dim=$axis)
  log_softmax:
    range: [-.inf, 0]
    names: [log_softmax_v2]
    summary: The logarithm of softmax, computed without overflow.
    formula: f(x)[i] = x[i] - log(sum(exp(x)))
    gradient: 1 - softmax(x)[i] for a node's own score, so it is strongest where the right class is least likely.
    as_output: Before PyTorch's NLLLoss, KLDivLoss and CTCLoss. Apply exp to get probabilities.
    as_hidden: Not used. ReLU is the default.
    torch: nn.LogSoftmax(dim=$axis)
  relu:
    range: [0, .inf]
    summary: Keeps positive values and turns the rest to zero.
    formula: f(x) = max(0, x)
    gradient: 1 above zero and 0 below. A node that is below zero for every input has died, and learns no more.
    as_output: >-
      The textbook answer for targets that are never negative, but it often dies, so its smooth form, softplus, is the
      default. `suggest --task nonnegative --activation relu` gives it. Never before a cross-entropy.
    as_hidden: >-
      The default. It is cheap, and its gradient does not fade with depth. Without some non-linearity, a network is
      only a linear model.
    torch: nn.ReLU()
  leaky_relu:
    names: [prelu, rrelu]
    summary: A ReLU with a small slope below zero.
    formula: f(x) = max(a * x, x), with a = 0.2 in Keras' function (as drawn) and 0.01 in PyTorch
    gradient: 1 above zero and a below, so a node cannot die.
    as_output: Avoid it. It neither keeps values positive nor treats both signs alike. Use linear or softplus.
    as_hidden: In place of the default, ReLU, when many nodes die. Usual in GANs.
    torch: nn.LeakyReLU()
  swish:
    range: [-0.28, .inf]
    names: [silu]
    summary: A smooth ReLU that dips just below zero. PyTorch calls it SiLU.
    formula: f(x) = x * sigmoid(x)
    gradient: f(x) + sigmoid(x) * (1 - f(x)). Smooth, from about -0.1 to 1.1, and it vanishes far below zero.
    as_output: Avoid it. Its range suits no usual target.
    as_hidden: In place of the default, ReLU, in deep networks, where it is often a little better and a little slower.
    torch: nn.SiLU()
  softplus:
    range: [0, .inf]
    summary: A smooth ReLU that is always above zero.
    formula: f(x) = log(1 + exp(x))
    gradient: sigmoid(x). It is never exactly 0, so a node below zero can recover.
    as_output: For amounts that are never negative, and for variances. Start it at the target's mean.
    as_hidden: Rare. ReLU is the default, and is cheaper.
    torch: nn.Softplus()
  exponential:
    range: [0, .inf]
    names: [exp]
    summary: Always above zero, and turns sums into products.
    formula: f(x) = exp(x)
    gradient: exp(x), the output itself. It explodes on large inputs, so standardise them.
    as_output: For counts and rates, with a Poisson loss. Start it at the target's mean.
    as_hidden: Avoid it, as it overflows. ReLU is the default.
    torch: Exp()
    torch_code: |
      class Exp(nn.Module):
          def forward(self, x):
              return x.exp()
  elu:
    range: [-1, .inf]
    names: [celu]
    summary: For hidden layers; a ReLU that levels off at -1.
    torch: nn.ELU()
  selu: {range: [-1.76, .inf], summary: For hidden layers; an ELU scaled to keep the variance steady., torch: nn.SELU()}
  gelu: {range: [-0.17, .inf], summary: For hidden layers; the smooth ReLU of most transformers., torch: nn.GELU()}
  mish: {range: [-0.31, .inf], summary: For hidden layers; a smooth ReLU much like swish., torch: nn.Mish()}
  hard_swish:
    range: [-0.375, .inf]
    names: [hard_silu]
    summary: For hidden layers; a cheaper swish.
    torch: nn.Hardswish()
  relu6: {range: [0, 6], summary: For hidden layers; a ReLU capped at 6., torch: nn.ReLU6()}
  softsign: {range: [-1, 1], summary: Like tanh but slower to level off., torch: nn.Softsign()}
  hard_sigmoid: {range: [0, 1], summary: A sigmoid of straight lines; flat at both ends., torch: nn.Hardsigmoid()}
  log_sigmoid: {range: [-.inf, 0], summary: The logarithm of sigmoid., torch: nn.LogSigmoid()}

# What each framework's losses do. The first six keys are required.
# title:                 its name in messages
# clips:                 a loss on probabilities clips other values to 0..1; if not, it crashes on them
# binary_loss, ids_loss, rows_loss, regression_loss: the loss to advise for yes or no, class ids, one-hot rows and values
# names:                 its other names in a config, as a `framework` or at the start of a dotted name
# class_axis:            where its losses take the classes from, 1 or -1
# squeezes:              it adds or drops a last axis of size 1, to make the labels fit the output
# ignored_id:            a class id that its losses skip
# id_dtype:              the only dtype that it takes class ids in
# to_ids, to_floats:     code that converts the labels `y`
#
# A variant may change these four. The first three are never (the default), by-backend, by-version or always.
# recovers_logits:       a loss that is marked so reads the input of a final sigmoid or softmax, whatever its flag says
# recovers_other_logits: so does an unmarked loss with a flag, and a marked loss that ignores a class
# stretches_labels:      it flattens class ids, and spreads one label over all the nodes or steps
# on_bad_ids:            what it may do with a class id that has no node, other than crash
#
# How a fix spells its code:
# packages:              the names that it is imported by
# parent_package:        a package that also offers it, as tensorflow offers tensorflow.keras
# losses_module:         where its loss classes are, for a fix that turns a loss's name into an object
# metrics_module:        where the metrics under `metrics` are; without it, only accuracy on a regression is reported
# functions_module:      where its sigmoid, softmax and log_softmax functions are
# functions:             what applies each activation to a prediction: a full name, or a method with a dot before it
# activation_layer:      the layer that takes an activation by name, if its layers take activations so
# axis_argument:         the name of a softmax's axis (axis by default)
frameworks:
  keras:
    title: Keras
    clips: true
    binary_loss: binary_crossentropy
    ids_loss: sparse_categorical_crossentropy
    rows_loss: categorical_crossentropy
    regression_loss: mean_squared_error
    names: [tensorflow, tf, tf_keras, tf.keras, tensorflow.keras]
    class_axis: -1
    squeezes: true
    recovers_logits: by-backend
    on_bad_ids: on JAX silently skips them
    packages: [keras, tf_keras]
    parent_package: tensorflow
    losses_module: keras.losses
    metrics_module: keras.metrics
    functions:
      {sigmoid: tensorflow.sigmoid, softmax: tensorflow.nn.softmax, log_softmax: tensorflow.nn.log_softmax, exponential: tensorflow.exp}
    activation_layer: Activation
    variants:
      # Keras 2 or Keras 3, on TensorFlow.
      tf.keras: {recovers_logits: always, recovers_other_logits: by-version, stretches_labels: by-version, on_bad_ids: ""}
      # The same outside a graph, after a function of TensorFlow's own, such as tf.nn.softmax.
      tf.eager: {recovers_logits: never, recovers_other_logits: never, stretches_labels: by-version, on_bad_ids: ""}
      # Keras 2.
      tf_keras: {recovers_logits: always, recovers_other_logits: always, stretches_labels: always, on_bad_ids: ""}
  torch:
    title: PyTorch
    clips: false
    binary_loss: BCEWithLogitsLoss
    ids_loss: CrossEntropyLoss
    rows_loss: CrossEntropyLoss
    regression_loss: MSELoss
    names: [pytorch, lightning, pytorch_lightning, nn, F]
    class_axis: 1
    ignored_id: -100
    id_dtype: int64
    to_ids: y.long()
    to_floats: y.float()
    packages: [torch]
    functions_module: torch.nn.functional
    functions: {sigmoid: .sigmoid, softmax: .softmax, log_softmax: .log_softmax, exponential: .exp}
    axis_argument: dim

# expects:         what it takes as the prediction; with its `flag` set, it takes logits
# labels:          class ids, a row for each example, either, or (by default) the shape of the output
# recovers_logits: it reads the input of a final sigmoid or softmax, when its framework's `recovers_logits` says so.
#                  If false, `recovers_other_logits` decides. A loss that does so in no variant has `never`.
# normalises:      it divides the prediction by its sum, so any positive values will do
# squashes_either_way: on logits it applies sigmoid or softmax, as its options or the node count say
# signed_labels:   its labels are -1 and 1, and it learns nothing from a 0
# for_logits:      the option that makes it take logits, as advice spells it, if that is not a plain `flag`
# broadcasts:      which shape it stretches to fit the other: neither, labels or both. By default, a binary or a
#                  categorical loss stretches neither, and any other both.
# refuses:         the dtypes of labels, other than class ids, that crash it in a float32 model: bool, integers,
#                  wide-unsigned (uint16 and up) or other-floats (all but float32)
# takes_byte_ids:  it also takes uint8 class ids, if each example has one
# twins:           what a fix may put in its place: its twin on `logits`, which takes the same arguments, its twin for
#                  `other-labels` (ids for rows, or rows for ids), and its `binary` or `categorical` counterpart
# names:           its other spellings in that framework
# class_name, function_name: how a fix spells it, if not as its key in CamelCase and as its key
# code:            defines a function of its name, for a loss that the frameworks lack
# elementwise:     that function gives a loss for each node, so that gaps in the labels can be masked
losses:
  binary_crossentropy:
    summary: A yes-or-no question for each node.
    framework: keras
    family: binary
    expects: probabilities
    flag: {name: from_logits}
    recovers_logits: true
    twins: {other-labels: sparse_categorical_crossentropy, categorical: categorical_crossentropy}
    names: [bce]
  binary_focal_crossentropy:
    summary: Binary cross-entropy that stresses the hard examples.
    framework: keras
    family: binary
    expects: probabilities
    flag: {name: from_logits}
    recovers_logits: never
  categorical_crossentropy:
    summary: One class of several, with one-hot or soft labels.
    framework: keras
    family: categorical
    expects: probabilities
    labels: rows
    flag: {name: from_logits}
    recovers_logits: true
    normalises: true
    twins: {other-labels: sparse_categorical_crossentropy, binary: binary_crossentropy}
  sparse_categorical_crossentropy:
    summary: One class of several, with class ids as labels.
    framework: keras
    family: categorical
    expects: probabilities
    labels: ids
    flag: {name: from_logits}
    recovers_logits: true
    twins: {other-labels: categorical_crossentropy, binary: binary_crossentropy}
  categorical_focal_crossentropy:
    summary: Categorical cross-entropy that stresses the hard examples.
    framework: keras
    family: categorical
    expects: probabilities
    labels: rows
    flag: {name: from_logits}
    normalises: true
  crossentropy:
    summary: Keras picks a cross-entropy from the shapes.
    framework: keras
    family: other
    expects: probabilities
    labels: other
    names: [ce]
  kl_divergence:
    summary: How far one distribution is from another.
    framework: keras
    family: other
    expects: probabilities
    names: [kld, kullback_leibler_divergence]
  mean_squared_error:
    summary: Learns the mean; outliers pull hard.
    framework: keras
    family: regression
    expects: anything
    names: [mse]
  mean_absolute_error:
    summary: Learns the median; outliers hardly matter.
    framework: keras
    family: regression
    expects: anything
    names: [mae]
  mean_absolute_percentage_error:
    summary: The error relative to the target; unstable near zero.
    framework: keras
    family: regression
    expects: anything
    names: [mape]
  mean_squared_logarithmic_error:
    summary: Squared error of log(1 + value), for targets of many sizes.
    framework: keras
    family: regression
    expects: anything
    names: [msle]
  huber:
    summary: Squared for small errors and absolute for large, so it resists outliers.
    framework: keras
    family: regression
    expects: anything
    names: [huber_loss]
  log_cosh:
    summary: A smooth loss much like Huber.
    framework: keras
    family: regression
    expects: anything
  cosine_similarity:
    summary: Compares directions and ignores lengths.
    framework: keras
    family: other
    expects: anything
    names: [cosine_proximity]
  poisson:
    summary: For counts, from a predicted rate.
    framework: keras
    family: poisson
    expects: rates
  hinge:
    summary: The margin loss of a support vector machine.
    framework: keras
    family: margin
    expects: scores
  squared_hinge:
    summary: The hinge loss, squared.
    framework: keras
    family: margin
    expects: scores
  categorical_hinge:
    summary: A margin between the right class and the best other.
    framework: keras
    family: margin
    expects: anything
    labels: rows
  dice:
    summary: The overlap of a predicted mask with the true one.
    framework: keras
    family: overlap
    expects: probabilities
    labels: other
    names: [tversky]
  ctc:
    summary: For sequences whose labels are not aligned with the steps.
    framework: keras
    family: other
    expects: logits
    labels: other
  sigmoid_cross_entropy_with_logits:
    summary: TensorFlow's sigmoid and binary cross-entropy in one.
    framework: keras
    family: binary
    expects: logits
    names: [weighted_cross_entropy_with_logits, sigmoid_cross_entropy]
  softmax_cross_entropy_with_logits:
    summary: TensorFlow's softmax and cross-entropy in one, for one-hot labels.
    framework: keras
    family: categorical
    expects: logits
    labels: rows
    names: [softmax_cross_entropy_with_logits_v2, softmax_cross_entropy]
  sparse_softmax_cross_entropy_with_logits:
    summary: TensorFlow's softmax and cross-entropy in one, for class ids.
    framework: keras
    family: categorical
    expects: logits
    labels: ids
    names: [sparse_softmax_cross_entropy]
  CrossEntropyLoss:
    summary: One class of several; it applies log-softmax itself.
    framework: torch
    family: categorical
    expects: logits
    labels: ids-or-rows
    refuses: [bool, integers, wide-unsigned]
    takes_byte_ids: true
    names: [cross_entropy]
    function_name: cross_entropy
  NLLLoss:
    summary: One class of several, after a log-softmax.
    framework: torch
    family: categorical
    expects: log-probabilities
    labels: ids
    takes_byte_ids: true
    twins: {logits: CrossEntropyLoss, other-labels: CrossEntropyLoss}
    names: [nll, NLLLoss2d]
  BCEWithLogitsLoss:
    summary: A yes-or-no question for each node; it applies sigmoid itself.
    framework: torch
    family: binary
    expects: logits
    refuses: [bool, integers, wide-unsigned]
    names: [binary_cross_entropy_with_logits, bce_with_logits, bce_logits]
    function_name: binary_cross_entropy_with_logits
  BCELoss:
    summary: A yes-or-no question for each node, after a sigmoid. BCEWithLogitsLoss is more stable.
    framework: torch
    family: binary
    expects: probabilities
    refuses: [bool, integers, wide-unsigned, other-floats]
    twins: {logits: BCEWithLogitsLoss}
    names: [binary_cross_entropy]
  MultiLabelSoftMarginLoss:
    summary: BCEWithLogitsLoss by another name, for several labels.
    framework: torch
    family: binary
    expects: logits
    broadcasts: both
    refuses: [bool, wide-unsigned]
  sigmoid_focal_loss:
    summary: Torchvision's binary cross-entropy that stresses the hard examples.
    framework: torch
    family: binary
    expects: logits
  KLDivLoss:
    summary: How far one distribution is from another.
    framework: torch
    family: other
    expects: log-probabilities
    refuses: [bool, integers, wide-unsigned]
    names: [kl_div]
  CTCLoss:
    summary: For sequences whose labels are not aligned with the steps.
    framework: torch
    family: other
    expects: log-probabilities
    labels: other
  MSELoss:
    summary: Learns the mean; outliers pull hard.
    framework: torch
    family: regression
    expects: anything
    names: [mse]
  L1Loss:
    summary: Learns the median; outliers hardly matter.
    framework: torch
    family: regression
    expects: anything
    refuses: [bool]
    names: [l1]
  HuberLoss:
    summary: Squared for small errors and absolute for large, so it resists outliers.
    framework: torch
    family: regression
    expects: anything
    names: [huber]
  SmoothL1Loss:
    summary: The Huber loss, in another scale.
    framework: torch
    family: regression
    expects: anything
    names: [smooth_l1]
  GaussianNLLLoss:
    summary: Learns a mean and a variance, which must be positive.
    framework: torch
    family: regression
    expects: anything
    refuses: [bool]
  PoissonNLLLoss:
    summary: For counts, by default from the logarithm of a rate.
    framework: torch
    family: poisson
    expects: rates
    flag: {name: log_input, default: true}
  SoftMarginLoss:
    summary: The logistic loss for labels of -1 and 1.
    framework: torch
    family: margin
    expects: scores
    signed_labels: true
    broadcasts: labels
    refuses: [bool, wide-unsigned]
  MultiMarginLoss:
    summary: A margin between the right class and each other.
    framework: torch
    family: margin
    expects: anything
    labels: ids
  MultiLabelMarginLoss:
    summary: A margin between each right label and each other.
    framework: torch
    family: other
    expects: anything
    labels: other
  pinball:
    summary: Learns quantiles. The frameworks lack it, so the snippet defines it.
    family: quantile
    expects: anything
    labels: other
    names: [pinball_loss, quantile_loss]
    code:
      keras: |
        def pinball(y_true, y_pred):
            q = keras.ops.array($quantiles)
            too_low = keras.ops.relu(y_true - y_pred)
            too_high = keras.ops.relu(y_pred - y_true)
            return keras.ops.mean(q * too_low + (1 - q) * too_high, axis=-1)
      torch: |
        def pinball(output, target):
            q = output.new_tensor($quantiles)
            too_low, too_high = (target - output).relu(), (output - target).relu()
            return (q * too_low + (1 - q) * too_high).mean()
      flax: |
        def pinball(output, target):
            q = jnp.array($quantiles)
            too_low = jax.nn.relu(target - output)
            too_high = jax.nn.relu(output - target)
            return q * too_low + (1 - q) * too_high
  # The other losses that a snippet defines. Projects give their own functions these names, so each has a prefix.
  snippet.absolute_error:
    summary: Learns the median; outliers hardly matter.
    family: regression
    expects: anything
    elementwise: true
    code:
      flax: |
        def absolute_error(output, target):
            return jnp.abs(output - target)
  snippet.poisson_loss:
    summary: For counts, from a predicted rate.
    family: poisson
    expects: rates
    elementwise: true
    code:
      flax: |
        def poisson_loss(rate, target):
            return rate - target * jnp.log(rate + 1e-7)
  snippet.binary_focal_loss:
    summary: Binary cross-entropy that stresses the hard examples.
    family: binary
    expects: logits
    elementwise: true
    code:
      torch: |
        def binary_focal_loss(logits, target, gamma=2.0):
            losses = nn.functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
            p = logits.sigmoid()
            miss = target * (1 - p) + (1 - target) * p
            return miss**gamma * losses
  snippet.softmax_focal_loss:
    summary: Categorical cross-entropy that stresses the hard examples.
    family: categorical
    expects: logits
    labels: rows
    code:
      torch: |
        def softmax_focal_loss(logits, target, gamma=2.0):
            log_p = logits.log_softmax(dim=-1)
            return -(target * (1 - log_p.exp()) ** gamma * log_p).sum(dim=-1).mean()
      flax: |
        def softmax_focal_loss(logits, target, gamma=2.0):
            log_p = jax.nn.log_softmax(logits)
            return -(target * (1 - jnp.exp(log_p)) ** gamma * log_p).sum(axis=-1)
  snippet.smoothed_binary_loss:
    summary: Binary cross-entropy with targets of 0.05 and 0.95.
    family: binary
    expects: logits
    elementwise: true
    code:
      torch: |
        def smoothed_binary_loss(logits, target, smoothing=0.1):
            target = target * (1 - smoothing) + smoothing / 2
            return nn.functional.binary_cross_entropy_with_logits(logits, target, reduction="none")
      flax: |
        def smoothed_binary_loss(logits, target, smoothing=0.1):
            target = target * (1 - smoothing) + smoothing / 2
            return optax.sigmoid_binary_cross_entropy(logits, target)
  snippet.smoothed_softmax_loss:
    summary: Categorical cross-entropy with a tenth of each target spread over all the classes.
    family: categorical
    expects: logits
    labels: rows
    code:
      flax: |
        def smoothed_softmax_loss(logits, target, smoothing=0.1):
            target = optax.smooth_labels(target, smoothing)
            return optax.softmax_cross_entropy(logits, target)
  snippet.sigmoid_dice_ce:
    summary: Dice for each mask, added to binary cross-entropy.
    family: binary
    expects: logits
    code:
      keras: |
        def sigmoid_dice_ce(y_true, logits):
            p = keras.ops.sigmoid(logits)
            overlap = keras.ops.sum(p * y_true, axis=$axes)
            dice = (2 * overlap + 1) / (keras.ops.sum(p + y_true, axis=$axes) + 1)
            losses = keras.losses.binary_crossentropy(y_true, logits, from_logits=True)
            return losses + 1 - keras.ops.mean(dice)
      torch: |
        def sigmoid_dice_ce(logits, target):
            p = logits.sigmoid()
            overlap = (p * target).sum(dim=$axes)
            dice = (2 * overlap + 1) / ((p + target).sum(dim=$axes) + 1)
            loss = nn.functional.binary_cross_entropy_with_logits(logits, target)
            return loss + 1 - dice.mean()
      flax: |
        def sigmoid_dice_ce(logits, target):
            p = jax.nn.sigmoid(logits)
            overlap = (p * target).sum(axis=$axes)
            dice = (2 * overlap + 1) / ((p + target).sum(axis=$axes) + 1)
            losses = optax.sigmoid_binary_cross_entropy(logits, target)
            return losses + 1 - dice.mean()
  snippet.softmax_dice_ce:
    summary: Dice for each class but the background, added to cross-entropy.
    family: categorical
    expects: logits
    labels: ids
    code:
      keras: |
        def softmax_dice_ce(ids, logits):
            masks = keras.ops.one_hot(keras.ops.cast(ids, "int32"), $classes)
            p = keras.ops.softmax(logits)
            overlap = keras.ops.sum(p * masks, axis=$axes)
            dice = (2 * overlap + 1) / (keras.ops.sum(p + masks, axis=$axes) + 1)
            losses = keras.losses.categorical_crossentropy(masks, logits, from_logits=True)
            return losses + 1 - keras.ops.mean(dice[1:])  # 0 is the background
      torch: |
        def softmax_dice_ce(logits, ids):
            masks = nn.functional.one_hot(ids, $classes)
            p = logits.softmax(dim=-1)
            overlap = (p * masks).sum(dim=$axes)
            dice = (2 * overlap + 1) / ((p + masks).sum(dim=$axes) + 1)
            loss = nn.functional.cross_entropy(logits.movedim(-1, 1), ids)
            return loss + 1 - dice[1:].mean()  # 0 is the background
      flax: |
        def softmax_dice_ce(logits, ids):
            masks = jax.nn.one_hot(ids, $classes)
            p = jax.nn.softmax(logits)
            overlap = (p * masks).sum(axis=$axes)
            dice = (2 * overlap + 1) / ((p + masks).sum(axis=$axes) + 1)
            losses = optax.softmax_cross_entropy(logits, masks)
            return losses + 1 - dice[1:].mean()  # 0 is the background
  snippet.tweedie_loss:
    summary: Between Poisson, at a power of 1, and gamma, at 2.
    family: poisson
    expects: rates
    elementwise: true
    code:
      keras: |
        def tweedie_loss(y_true, rate, power=1.5):
            rate = rate + 1e-7
            return rate ** (1 - power) * (rate / (2 - power) + y_true / (power - 1))
      torch: &tweedie-code |
        def tweedie_loss(rate, target, power=1.5):
            rate = rate + 1e-7
            return rate ** (1 - power) * (rate / (2 - power) + target / (power - 1))
      flax: *tweedie-code
  snippet.negative_binomial_loss:
    summary: The likelihood of a count, from its mean and its dispersion.
    family: other
    expects: rates
    labels: other
    code:
      keras: |
        def negative_binomial_loss(count, outputs):
            lgamma, log = keras.ops.lgamma, keras.ops.log
            mean, dispersion = keras.ops.split(outputs, 2, axis=-1)
            size = 1 / (dispersion + 1e-3)
            ways = lgamma(count + size) - lgamma(size) - lgamma(count + 1)
            hits = count * (log(mean + 1e-7) - log(size + mean))
            return -(ways + hits + size * log(size / (size + mean)))
      torch: |
        def negative_binomial_loss(outputs, count):
            lgamma, log = torch.lgamma, torch.log
            mean, dispersion = outputs.chunk(2, dim=-1)
            size = 1 / (dispersion + 1e-3)
            ways = lgamma(count + size) - lgamma(size) - lgamma(count + 1)
            hits = count * (log(mean + 1e-7) - log(size + mean))
            return -(ways + hits + size * log(size / (size + mean))).mean()
      flax: |
        def negative_binomial_loss(outputs, count):
            lgamma, log = jax.lax.lgamma, jnp.log
            mean, dispersion = jnp.split(outputs, 2, axis=-1)
            size = 1 / (dispersion + 1e-3)
            ways = lgamma(count + size) - lgamma(size) - lgamma(count + 1)
            hits = count * (log(mean + 1e-7) - log(size + mean))
            return -(ways + hits + size * log(size / (size + mean)))
  snippet.gaussian_loss:
    summary: The likelihood of a value, from a mean and the logarithm of a variance.
    family: other
    expects: anything
    labels: other
    code:
      keras: |
        def gaussian_loss(y_true, outputs):
            mean, log_variance = keras.ops.split(outputs, 2, axis=-1)
            error = keras.ops.square(y_true - mean)
            return (log_variance + error * keras.ops.exp(-log_variance)) / 2
      torch: |
        def gaussian_loss(outputs, target):
            mean, log_variance = outputs.chunk(2, dim=-1)
            return nn.functional.gaussian_nll_loss(mean, target, log_variance.exp())
      flax: |
        def gaussian_loss(outputs, target):
            mean, log_variance = jnp.split(outputs, 2, axis=-1)
            return (log_variance + (target - mean) ** 2 * jnp.exp(-log_variance)) / 2

# Keras metrics. by-shape: Keras picks the kind from the shapes. exact: tests equality. thresholded: cuts at 0.5.
# curve: takes from_logits. f-score: takes the largest output unless given a threshold. rows, ids: the labels it needs.
# threshold_argument is the name of its cut-off, if that is not `thresholds`.
metrics:
  accuracy: {kind: by-shape, names: [acc]}
  exact_accuracy: {kind: exact}
  binary_accuracy: {kind: thresholded, threshold_argument: threshold}
  precision: {kind: thresholded}
  recall: {kind: thresholded}
  true_positives: {kind: thresholded}
  true_negatives: {kind: thresholded}
  false_positives: {kind: thresholded}
  false_negatives: {kind: thresholded}
  auc: {kind: curve, class_name: AUC}
  f1_score: {kind: f-score, names: [fbeta_score], threshold_argument: threshold}
  categorical_accuracy: {kind: rows}
  top_k_categorical_accuracy: {kind: rows}
  sparse_categorical_accuracy: {kind: ids}
  sparse_top_k_categorical_accuracy: {kind: ids}

# The labels of well-known datasets: class ids from 0, or values from low to high.
datasets:
  MNIST:
    classes: 10
    names: [keras.datasets.mnist, torchvision.datasets.MNIST, torchvision.datasets.QMNIST, tensorflow_datasets.mnist]
  Fashion-MNIST:
    classes: 10
    names: [keras.datasets.fashion_mnist, torchvision.datasets.FashionMNIST, tensorflow_datasets.fashion_mnist]
  KMNIST: {classes: 10, names: [torchvision.datasets.KMNIST]}
  USPS: {classes: 10, names: [torchvision.datasets.USPS]}
  SVHN: {classes: 10, names: [torchvision.datasets.SVHN]}
  CIFAR-10:
    classes: 10
    names: [keras.datasets.cifar10, torchvision.datasets.CIFAR10, tensorflow_datasets.cifar10]
  CIFAR-100:
    classes: 100
    names: [keras.datasets.cifar100, torchvision.datasets.CIFAR100, tensorflow_datasets.cifar100]
  Cats and dogs: {classes: 2, names: [tensorflow_datasets.cats_vs_dogs]}
  Flowers: {classes: 5, names: [tensorflow_datasets.tf_flowers]}
  EuroSAT: {classes: 10, names: [torchvision.datasets.EuroSAT]}
  Imagenette: {classes: 10, names: [torchvision.datasets.Imagenette]}
  ImageNet: {classes: 1000, names: [torchvision.datasets.ImageNet]}
  FER2013: {classes: 7, names: [torchvision.datasets.FER2013]}
  GTSRB: {classes: 43, names: [torchvision.datasets.GTSRB]}
  DTD: {classes: 47, names: [torchvision.datasets.DTD]}
  Food-101: {classes: 101, names: [torchvision.datasets.Food101]}
  Flowers-102: {classes: 102, names: [torchvision.datasets.Flowers102]}
  Stanford Cars: {classes: 196, names: [torchvision.datasets.StanfordCars]}
  Places365: {classes: 365, names: [torchvision.datasets.Places365]}
  PCAM: {classes: 2, names: [torchvision.datasets.PCAM]}
  IMDB: {classes: 2, names: [keras.datasets.imdb, tensorflow_datasets.imdb_reviews]}
  Reuters: {classes: 46, names: [keras.datasets.reuters]}
  Iris: {classes: 3, names: [sklearn.datasets.load_iris]}
  Wine: {classes: 3, names: [sklearn.datasets.load_wine]}
  Digits: {classes: 10, names: [sklearn.datasets.load_digits]}
  Breast cancer: {classes: 2, names: [sklearn.datasets.load_breast_cancer]}
  Forest cover types: {classes: 7, low: 1, high: 7, names: [sklearn.datasets.fetch_covtype]}
  Olivetti faces: {classes: 40, names: [sklearn.datasets.fetch_olivetti_faces]}
  Two moons or circles: {classes: 2, names: [sklearn.datasets.make_moons, sklearn.datasets.make_circles]}
  Diabetes: {low: 25, high: 346, names: [sklearn.datasets.load_diabetes]}
  Boston housing: {low: 5, high: 50, names: [keras.datasets.boston_housing, sklearn.datasets.load_boston]}
  California housing: {low: 0.15, high: 5, names: [sklearn.datasets.fetch_california_housing]}
  California housing in dollars: {low: 14999, high: 500001, names: [keras.datasets.california_housing]}

# Where teams' own configs keep each fact. head_nodes and head_activation count only in a block named in `heads`,
# or on the last entry of a list named in `layers`.
config_keys:
  task: [task, task_type, problem_type]
  framework: [framework]
  classes: [num_classes, n_classes, classes, num_labels, nb_classes, num_class, n_class, n_labels, number_of_classes]
  nodes: [output_units, num_outputs, n_outputs, output_nodes, output_neurons]
  head_nodes: [units, nodes, neurons, filters, out_features, out_channels, output_size, output_dim, out_dim]
  activation:
    [final_activation, output_activation, last_activation, out_activation, classifier_activation, head_activation,
     last_layer_activation, output_layer_activation, final_layer_activation, final_act, output_act]
  head_activation: [activation, activation_fn, activation_function, act]
  heads: [head, output, output_layer, output_head, final_layer, last_layer, classification_head, classifier_head,
    classifier, cls_head]
  layers: [layers]
  loss: [loss, loss_fn, loss_function, loss_func, criterion]
  name: [name, type, _target_, class_path, class_name]
  arguments: [init_args, args, kwargs, params, config]
  metrics: [metrics]
  # Names that stand for a loss on probabilities in one code base, and on logits in the next.
  ambiguous_losses: [bce, ce, crossentropy, cross_entropy, poisson, ctc, dice, tversky, kld, kl_divergence, nll, l1]

# severity: the gravest that the check gives. In a message or help, $name stands for a fact of the finding.
checks:
  softmax-one-node:
    severity: error
    summary: Softmax over a single node is a constant.
    why: >-
      Softmax makes its inputs sum to 1, so one input always becomes 1. Every prediction is the same. On TensorFlow
      the loss can even fall, because it reads the value before the softmax.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(1, activation="softmax")])
      model.compile(loss="binary_crossentropy")
    right: |
      model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid")])
      model.compile(loss="binary_crossentropy")
    cases:
      binary:
        message: $activation over one node is a constant, so every prediction is the same
        help: Use $instead for a yes-or-no output.
      categorical:
        message: $activation over one node is a constant, so every prediction is the same
        help: Give the layer one node per class, or keep one node and use $binary.
      values:
        message: $activation over one node is a constant, so every prediction is the same
        help: Use no activation (linear) to predict a number, or sigmoid for one between 0 and 1.
  softmax-batch-axis:
    severity: error
    summary: Softmax runs across the examples of a batch, not across the classes.
    why: >-
      Each example's probabilities then depend on the rest of its batch and do not sum to 1, and a batch of one
      predicts 1 for every class. Where the tensor may have no batch axis, this is a warning.
    wrong: |
      model = nn.Sequential(nn.Flatten(), nn.Linear(64, 10), nn.LogSoftmax(dim=0))
      loss = nn.NLLLoss()(model(x), y)
    right: |
      model = nn.Sequential(nn.Flatten(), nn.Linear(64, 10), nn.LogSoftmax(dim=1))
      loss = nn.NLLLoss()(model(x), y)
    cases:
      batch:
        message: $activation runs across the batch, so each prediction depends on the other examples
        help: Normalise over the class axis, with $axis.
      first:
        message: $activation runs over axis 0; on a batch, each prediction depends on the other examples
        help: Normalise over the class axis, with $axis.
  softmax-wrong-axis:
    severity: warning
    summary: Softmax runs across the steps of a sequence or the pixels of an image, not across the classes.
    why: >-
      The classes of one step or pixel then do not compete, so a model can lower the loss without telling them apart,
      and its scores are no probabilities.
    wrong: |
      model = nn.Sequential(nn.Conv2d(3, 4, 1), nn.LogSoftmax(dim=-1))
      loss = nn.NLLLoss()(model(x), y)
    right: |
      model = nn.Sequential(nn.Conv2d(3, 4, 1), nn.LogSoftmax(dim=1))
      loss = nn.NLLLoss()(model(x), y)
    cases:
      default:
        message: $activation runs across steps or pixels, but the classes are on another axis
        help: Normalise over the axis of the last layer's nodes.
  categorical-one-node:
    severity: error
    summary: A categorical loss needs a node for each class, and has only one.
    why: >-
      With one node there is one class, and it is always right: the loss is 0 and nothing is learned. With class ids,
      TensorFlow and PyTorch crash on the first 1, and JAX stays silent.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid")])
      model.compile(loss="categorical_crossentropy")
    right: |
      model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid")])
      model.compile(loss="binary_crossentropy")
    cases:
      default:
        message: $loss compares classes, but the output has one node, so it crashes or never learns
        help: Use $binary for a yes-or-no output, or give the layer one node per class.
  missing-activation:
    severity: error
    summary: Logits go into a loss that expects probabilities or log-probabilities.
    why: >-
      Keras clips the values to 0..1, which silently cuts off the gradient. PyTorch's BCELoss crashes. NLLLoss,
      KLDivLoss and CTCLoss have no minimum on logits, so the loss goes negative and the weights grow without end.
    wrong: |
      model = nn.Linear(64, 10)
      loss = nn.NLLLoss()(model(x), y)
    right: |
      model = nn.Linear(64, 10)
      loss = nn.CrossEntropyLoss()(model(x), y)
    cases:
      clipped:
        message: $loss expects probabilities but gets logits; $framework clips them to 0..1, and training can stall
        help: Use $for_logits, or give the last layer the $wanted activation.
      crash:
        message: $loss expects probabilities but gets logits, and crashes on any value outside 0..1
        help: Use $for_logits, or apply $wanted first.
      unbounded:
        message: $loss expects log-probabilities but gets logits, so the loss falls without end and means nothing
        help: Use $for_logits, or apply $wanted first.
      undefined:
        message: $loss expects probabilities but gets logits, so the loss means nothing
        help: Use $for_logits, or apply $wanted first.
      option:
        message: $loss expects probabilities but gets logits, so the loss is wrong
        help: Give it $for_logits.
      no-twin:
        message: $loss expects $expects but gets logits, so the loss is wrong
        help: Apply $wanted to the output.
  missing-log:
    severity: error
    summary: Probabilities go into a loss that expects log-probabilities.
    why: >-
      NLLLoss, KLDivLoss and CTCLoss take the logarithm as given. On probabilities the loss is negative, and the
      examples that the model gets most wrong have almost no gradient.
    wrong: |
      model = nn.Sequential(nn.Linear(64, 10), nn.Softmax(dim=1))
      loss = nn.NLLLoss()(model(x), y)
    right: |
      model = nn.Sequential(nn.Linear(64, 10), nn.LogSoftmax(dim=1))
      loss = nn.NLLLoss()(model(x), y)
    cases:
      default:
        message: $loss expects log-probabilities but gets probabilities from $activation, so the loss is wrong
        help: Use log_softmax in place of $activation.
  log-of-logits:
    severity: error
    summary: A hand-written loss takes the logarithm of values that can be negative.
    why: >-
      The first negative value turns the loss NaN. If the values are clipped first, those outside the range lose their
      gradient, and this is a warning.
    wrong: |
      model = nn.Linear(64, 10)
      loss = -(y * torch.log(model(x))).sum(dim=1).mean()
      loss.backward()
    right: |
      model = nn.Linear(64, 10)
      loss = -(y * model(x).log_softmax(dim=1)).sum(dim=1).mean()
      loss.backward()
    cases:
      logits:
        message: the loss takes the logarithm of a layer's raw output, which can be negative, so it turns NaN or loses its gradient
        help: Apply sigmoid or softmax first. For a rate or a scale, apply softplus.
      activation:
        message: the loss takes the logarithm of the output of $activation, which can be negative, so it turns NaN or loses its gradient
        help: Use sigmoid or softmax in place of $activation, or drop the logarithm if it is already taken.
  output-as-target:
    severity: error
    summary: A model's logits or log-probabilities are given as the targets of a loss that needs probabilities there.
    why: >-
      A KL divergence is NaN on negative targets. A cross-entropy has no minimum on them, and gets a warning. If the
      other argument is not a model's output, the two are probably swapped.
    wrong: |
      student, teacher = nn.Linear(64, 10), nn.Linear(64, 10)
      loss = nn.KLDivLoss()(student(x).log_softmax(dim=1), teacher(x))
    right: |
      student, teacher = nn.Linear(64, 10), nn.Linear(64, 10)
      loss = nn.KLDivLoss()(student(x).log_softmax(dim=1), teacher(x).softmax(dim=1))
    cases:
      teacher:
        message: the targets of $loss must be probabilities, but they are a model's $kind, so the loss is NaN or has no minimum
        help: Pass the teacher's probabilities, from softmax or sigmoid.
      swapped:
        message: $loss gets a model's $kind as its targets, and no model's output as its prediction
        help: Swap the two arguments.
  softmax-twice:
    severity: error
    summary: Softmax is applied twice, often once by the model and once by the loss.
    why: &twice >-
      The second pass sees only values from 0 to 1, so the model can never be confident, the loss cannot approach 0,
      and the gradient fades. Keras on TensorFlow often recovers the logits. Code gets a warning if that holds for every
      Keras that it can run on.
    wrong: |
      model = nn.Sequential(nn.Linear(64, 10), nn.Softmax(dim=1))
      loss = nn.CrossEntropyLoss()(model(x), y)
    right: |
      model = nn.Linear(64, 10)
      loss = nn.CrossEntropyLoss()(model(x), y)
    cases: &twice-cases
      loss:
        message: $loss applies $inner itself, but its input has already been through $activation, which flattens the loss and its gradient
        help: Pass the logits to the loss, and apply $inner only to make predictions.
      flag:
        message: $loss is told to expect logits but gets probabilities from $activation, so it applies $inner on top, which flattens the loss and its gradient
        help: Set $flag=False, or remove the $activation.
      backend:
        message: $loss is told to expect logits but gets probabilities from $activation; TensorFlow recovers the logits, but JAX and PyTorch silently squash them again
        help: Set $flag=False, or remove the $activation.
      version:
        message: $loss is told to expect logits but gets probabilities from $activation; Keras 3 silently squashes them again, and only Keras 2 recovers the logits here
        help: Set $flag=False, or remove the $activation.
      recovered:
        message: $loss is told to expect logits but gets probabilities from $activation; it works only because TensorFlow recovers the logits, which a later layer or another backend prevents
        help: Set $flag=False, or remove the $activation.
      chain:
        message: $second is applied to the result of $activation, so the model can never be confident
        help: Keep one activation, and remove the other.
  sigmoid-twice:
    severity: error
    summary: Sigmoid is applied twice, often once by the model and once by the loss.
    why: >-
      The second sigmoid sees only values from 0 to 1, so the loss sees probabilities from 0.5 to 0.73 and can never
      see a confident "no". With few positives, recall can drop to 0. Keras on TensorFlow often recovers the logits.
      Code gets a warning if that holds for every Keras that it can run on.
    wrong: |
      model = nn.Sequential(nn.Linear(64, 1), nn.Sigmoid())
      loss = nn.BCEWithLogitsLoss()(model(x), y)
    right: |
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x), y)
    cases: *twice-cases
  probabilities-as-logits:
    severity: error
    summary: Sigmoid feeds a loss that applies softmax, or the reverse.
    why: *twice
    wrong: |
      model = nn.Sequential(nn.Linear(64, 10), nn.Sigmoid())
      loss = nn.CrossEntropyLoss()(model(x), y)
    right: |
      model = nn.Linear(64, 10)
      loss = nn.CrossEntropyLoss()(model(x), y)
    cases: *twice-cases
  wrong-activation:
    severity: error
    summary: An activation such as ReLU or tanh sits before a loss that cannot use its values.
    why: >-
      Its values are neither logits nor probabilities. ReLU erases every negative logit with its gradient, and tanh caps
      how confident the model can be. Where the loss is still well defined, as behind a softmax or a leaky ReLU, this
      is a warning.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(10, activation="relu")])
      model.compile(loss="sparse_categorical_crossentropy")
    right: |
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy")
    cases:
      clipped:
        message: $loss expects probabilities but gets the output of $activation; $framework clips it, so training can stall or turn NaN
        help: Use $wanted in place of $activation.
      crash:
        message: $loss expects probabilities but gets the output of $activation, and crashes on any value outside 0..1
        help: Use $wanted in place of $activation.
      unbounded:
        message: $loss expects log-probabilities but gets the output of $activation, so the loss means nothing
        help: Use $wanted in place of $activation.
      undefined:
        message: $loss expects probabilities but gets the output of $activation, so the loss means nothing
        help: Use $wanted in place of $activation.
      logits:
        message: $loss expects logits, but $activation distorts them first, and part of the gradient is lost
        help: Remove the $activation, so that the last layer is linear.
      chain:
        message: $second expects logits, but $activation distorts them first, and part of the gradient is lost
        help: Remove the $activation.
      task:
        message: $activation gives neither the logits nor the probabilities that the task $task needs
        help: Use $head.
      scores:
        message: $loss needs outputs below 0 for the negative class, which $activation cannot give
        help: Use no activation (linear), or tanh.
  softmax-multilabel:
    severity: error
    summary: Softmax makes labels compete, though an example can have several.
    why: >-
      Softmax outputs sum to 1, so at most one label can score above 0.5. A categorical loss has the same effect.
      Each label needs its own yes-or-no decision.
    wrong: |
      x, y = sklearn.datasets.make_multilabel_classification(n_classes=5)
      model = keras.Sequential([keras.layers.Dense(5, activation="softmax")])
      model.compile(loss="binary_crossentropy")
      model.fit(x, y)
    right: |
      x, y = sklearn.datasets.make_multilabel_classification(n_classes=5)
      model = keras.Sequential([keras.layers.Dense(5, activation="sigmoid")])
      model.compile(loss="binary_crossentropy")
      model.fit(x, y)
    cases:
      activation:
        message: an example can have several labels, but $activation lets only one of them score above 0.5
        help: Use $binary.
      loss:
        message: an example can have several labels, but $loss trains them to compete as if there were only one
        help: Use $binary.
      prediction:
        message: each label was trained on its own, but $activation lets only one of them score above 0.5
        help: Use sigmoid to predict.
  label-shift:
    severity: warning
    summary: A causal language model's labels are shifted never, or twice.
    why: >-
      The logits at each position must be compared with the next token. With no shift, the model learns to copy its
      input: the loss falls to nearly 0, and it generates one token for ever. Hugging Face models shift `labels`
      themselves, so labels that are already shifted teach them to skip a token.
    wrong: |
      import transformers
      model = transformers.AutoModelForCausalLM.from_pretrained("gpt2")
      model(x[:, :-1], labels=x[:, 1:]).loss.backward()
    right: |
      import transformers
      model = transformers.AutoModelForCausalLM.from_pretrained("gpt2")
      model(x, labels=x).loss.backward()
    cases:
      never:
        message: the labels are the input tokens with no shift, so the model learns to copy each token, not to predict the next
        help: Compare logits[:, :-1] with labels[:, 1:], or give the labels to the model, which shifts them itself.
      twice:
        message: the labels are shifted twice, so the model learns to predict the token after the next
        help: Shift once. A model that is given `labels` shifts them itself, so give it the same tokens as its input.
  softmax-binary-loss:
    severity: warning
    summary: In Keras, softmax over three or more classes is trained with binary cross-entropy.
    why: >-
      On TensorFlow the loss reads the logits and trains each node as a sigmoid, while predict applies softmax, so the
      probabilities are not the trained ones. On every backend the loss is averaged over the classes and looks far
      better than it is.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="binary_crossentropy")
    right: |
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="categorical_crossentropy")
    cases:
      default:
        message: $loss scores each node of a softmax on its own, so the loss looks better than it is; TensorFlow also trains them as sigmoids
        help: Use categorical_crossentropy if an example has one class, or sigmoid if it can have several.
  sigmoid-categorical-loss:
    severity: warning
    summary: Sigmoid outputs are trained with a categorical loss.
    why: >-
      The loss rescales the outputs to sum to 1, so the model trains, but predict does not. The largest output is still
      the right class, and none of them is a probability.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(10, activation="sigmoid")])
      model.compile(loss="categorical_crossentropy")
    right: |
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="categorical_crossentropy")
    cases:
      default:
        message: $loss trains the outputs as one distribution, but $activation predicts scores that do not sum to 1
        help: Use softmax if an example has one class, or binary_crossentropy if it can have several.
  node-count:
    severity: error
    summary: The number of nodes does not match the classes or values.
    why: >-
      A class without a node can never be predicted. Cross-entropies crash on it, or on JAX and under XLA skip it or
      give NaN. Regression losses can broadcast silently and learn a mean.
    wrong: |
      (x, y), _ = keras.datasets.cifar100.load_data()
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy")
      model.fit(x, y)
    right: |
      (x, y), _ = keras.datasets.cifar100.load_data()
      model = keras.Sequential([keras.layers.Dense(100, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy")
      model.fit(x, y)
    cases:
      task:
        message: the output has $nodes, but $needer needs $expected
        help: Give the last layer $expected_nodes.
      ids:
        message: the output has $nodes, but the class ids go up to $high; $loss crashes on them$silent
        help: Give the last layer $expected_nodes.
      one-hot:
        message: the output has one node, but one-hot labels have a column for each class, so $loss crashes or silently broadcasts
        help: Give the last layer one node per class, or pass one column of 0 and 1.
      width:
        message: the output has $nodes, but the labels have $columns, so $loss crashes or silently broadcasts
        help: Give the last layer $expected_nodes.
  spare-nodes:
    severity: warning
    summary: The output has more nodes than there are classes.
    why: >-
      The model trains, but it can predict a class that does not exist, and the count is often a sign of a head
      copied from another dataset.
    wrong: |
      x, y = sklearn.datasets.load_iris(return_X_y=True)
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy")
      model.fit(x, y)
    right: |
      x, y = sklearn.datasets.load_iris(return_X_y=True)
      model = keras.Sequential([keras.layers.Dense(3, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy")
      model.fit(x, y)
    cases:
      default:
        message: the output has $nodes for $expected classes, so it can predict a class that does not exist
        help: Give the last layer $expected_nodes.
  label-encoding:
    severity: error
    summary: The loss expects class ids and gets one-hot rows, or the reverse.
    why: The shapes do not agree, so the first batch crashes. A few losses, such as hinge, silently broadcast instead.
    wrong: |
      (x, y), _ = keras.datasets.mnist.load_data()
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="categorical_crossentropy")
      model.fit(x, y)
    right: |
      (x, y), _ = keras.datasets.mnist.load_data()
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy")
      model.fit(x, y)
    cases:
      wants-rows:
        message: $loss expects a row of $units values for each example but gets class ids, so it crashes or compares the wrong values
        help: Use $for_ids, or one-hot encode the labels.
      wants-ids:
        message: $loss expects class ids but gets $encoding rows, and crashes on the shapes
        help: Use $for_rows, or pass the class ids.
      one-column:
        message: $loss expects a row of $units values for each example but the labels are one column, so it crashes
        help: Use $for_ids, or one-hot encode the labels.
  label-range:
    severity: error
    summary: The labels hold values that the loss is not defined for.
    why: >-
      Class ids must be whole numbers from 0 to the node count less one: others crash, or on JAX are skipped, and
      fractions are cut off. Binary cross-entropy needs labels from 0 to 1: outside that, the loss has no minimum.
    wrong: |
      y = np.array([-1, 1, 1, -1])
      model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid")])
      model.compile(loss="binary_crossentropy")
      model.fit(x, y)
    right: |
      y = np.array([0, 1, 1, 0])
      model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid")])
      model.compile(loss="binary_crossentropy")
      model.fit(x, y)
    cases:
      ids:
        message: the class ids run from $low to $high, but $loss takes only 0 to $last, and crashes on the others$silent
        help: Map the classes to the ids 0 to $last.
      fractions:
        message: $loss expects whole class ids but the labels are fractions, which are cut off or refused
        help: Pass the class ids unscaled, or use a regression loss if the labels are measurements.
      binary:
        message: the labels run from $low to $high, but $loss is defined only from 0 to 1, so it crashes or falls without end
        help: Map two classes to 0 and 1; for more, use one node per class with $for_ids; for measurements, use a regression loss.
      rows:
        message: the labels go down to $low, but $loss takes rows of probabilities, so the loss falls without end
        help: Use 0 and 1 in the one-hot rows.
      missing:
        message: the labels hold NaN or infinity ($count of $total), so $loss crashes or turns NaN
        help: Drop the examples that have no label, or mask them in the loss.
      signs:
        message: $loss takes labels of -1 and 1, and learns nothing from the examples that are labelled 0
        help: Pass 2 * y - 1.
      counts:
        message: the labels go down to $low, but $loss is defined only for counts of 0 or more
        help: Use a regression loss, such as $regression.
  label-shape:
    severity: error
    summary: The labels and the output have shapes that the loss refuses, or broadcasts.
    why: >-
      In PyTorch, (N, 1) against (N,) compares every prediction with every label, and the model learns only their
      mean. Cross-entropies crash instead. `outlayer.check` sees this on a real batch. In Keras code, lint sees an
      output that keeps its steps or pixels against one label for each example.
    wrong: |
      outlayer.check(nn.Linear(4, 1), torch.zeros(8), loss=nn.MSELoss(), x=torch.zeros(8, 4))
    right: |
      outlayer.check(nn.Linear(4, 1), torch.zeros(8, 1), loss=nn.MSELoss(), x=torch.zeros(8, 4))
    cases:
      broadcast:
        message: the output is shaped $output_shape and the labels $label_shape, so $loss silently compares the wrong pairs
        help: Reshape the labels to $wanted_shape.
      crash:
        message: the output is shaped $output_shape and the labels $label_shape, which $loss refuses
        help: Reshape the labels to $wanted_shape.
      class-axis:
        message: the output is shaped $output_shape, but $loss takes the classes from axis 1, so it crashes or compares the wrong values
        help: Move the class axis, with output.movedim(-1, 1).
      classes-last:
        message: the output has its classes on the last axis, but $loss takes them from axis 1, so it crashes or compares the wrong values
        help: Move the class axis, with output.movedim(-1, 1), or flatten the other axes.
      per-step:
        message: the output has $output_axes axes, with a prediction for each step or pixel, but the labels are one for each example, so $loss crashes or compares the wrong pairs
        help: Put Flatten or global pooling before the last layer, or drop return_sequences=True from the last recurrent layer.
      more-axes:
        message: the labels have $label_axes axes but the output has $output_axes, which $loss refuses
        help: Give each example one label. If the labels are one-hot encoded twice, encode them once.
      columns:
        message: $loss expects one class id for each example but the labels have $columns, and it crashes on the shapes
        help: Use $for_rows, or pass the class ids.
      binarized:
        message: $loss expects class ids, but LabelBinarizer makes one-hot rows of three classes or more, and it crashes on those
        help: Use $for_rows, or encode the labels with LabelEncoder.
  class-weights:
    severity: error
    summary: The class weights are of another length than the output has nodes.
    why: >-
      PyTorch's losses take one `weight` or `pos_weight` for each node, and crash on any other number. A binary head
      with one node takes a single `pos_weight`, and not a weight for each of its two classes.
    wrong: |
      model = nn.Linear(64, 3)
      loss = nn.CrossEntropyLoss(weight=torch.tensor([1.0, 5.0]))(model(x), y)
    right: |
      model = nn.Linear(64, 3)
      loss = nn.CrossEntropyLoss(weight=torch.tensor([1.0, 5.0, 2.0]))(model(x), y)
    cases:
      default:
        message: $loss is given $weights but the output has $nodes, so it crashes
        help: Give it one weight for each node, or correct the node count.
      one-node:
        message: $loss is given $weights but the output has 1 node, so it crashes
        help: Pass one number, such as the count of negative examples divided by that of positive ones.
  label-dtype:
    severity: error
    summary: The labels have a dtype that the loss refuses.
    why: >-
      No loss takes text. In PyTorch, class ids must be int64, the binary cross-entropies need floating point, and
      BCELoss refuses float64. `outlayer.check` sees this on real labels, and lint sees text in a literal.
    wrong: |
      outlayer.check(nn.Linear(4, 3), torch.tensor([0.0, 1.0, 2.0]), loss=nn.CrossEntropyLoss(), x=torch.zeros(3, 4))
    right: |
      outlayer.check(nn.Linear(4, 3), torch.tensor([0, 1, 2]), loss=nn.CrossEntropyLoss(), x=torch.zeros(3, 4))
    cases:
      default:
        message: $loss crashes on $dtype labels
        help: Convert them with $conversion.
  broken-loss:
    severity: error
    summary: On a real batch, the loss crashes, or is NaN or infinite.
    why: >-
      Training stops at the first step, or learns nothing from it. `outlayer.check` computes the loss, and reports this
      when no other rule names the cause.
    wrong: |
      loss = nn.CrossEntropyLoss(weight=torch.ones(2))
      outlayer.check(nn.Linear(4, 3), torch.tensor([0, 1, 2]), loss=loss, x=torch.zeros(3, 4))
    right: |
      loss = nn.CrossEntropyLoss(weight=torch.ones(3))
      outlayer.check(nn.Linear(4, 3), torch.tensor([0, 1, 2]), loss=loss, x=torch.zeros(3, 4))
    cases:
      crash:
        message: "$loss crashes on this batch: $reason"
        help: Give the loss the labels and the options, such as class weights, that suit the output.
      not-finite:
        message: $loss is $reason on this batch
        help: Look for NaN or huge values in the inputs, labels and weights, a batch whose labels are all ignored, or a logarithm or division at 0.
  unreachable-targets:
    severity: error
    summary: The output's range cannot reach the targets.
    why: >-
      A sigmoid never predicts a price, and a ReLU never predicts a loss. The model gets as near as it can and stays
      there. Where a task only suggests such targets, as for a ReLU in a regression, this is a warning.
    wrong: |
      x, y = sklearn.datasets.load_diabetes(return_X_y=True)
      model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid")])
      model.compile(loss="mse")
      model.fit(x, y)
    right: |
      x, y = sklearn.datasets.load_diabetes(return_X_y=True)
      model = keras.Sequential([keras.layers.Dense(1)])
      model.compile(loss="mse")
      model.fit(x, y)
    cases:
      values:
        message: $activation gives only values $reach, but the targets run from $low to $high
        help: Use $instead, or scale the targets into that range.
      task:
        message: $activation gives only values $reach, but $task targets can lie outside that
        help: Use $instead.
  negative-rate:
    severity: error
    summary: A Poisson loss gets a rate that can be negative, or a rate where it expects a logarithm.
    why: >-
      The loss takes the logarithm of the rate, so one negative output turns it NaN. PyTorch's PoissonNLLLoss takes a
      log-rate unless `log_input=False`, so there an activation is the fault.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(1)])
      model.compile(loss="poisson")
    right: |
      model = keras.Sequential([keras.layers.Dense(1, activation="exponential")])
      model.compile(loss="poisson")
    cases:
      negative:
        message: $loss takes the logarithm of the output, which can be negative here, so the loss silently turns NaN
        help: Give the last layer the exponential or softplus activation.
      log-rate:
        message: $loss expects the logarithm of a rate but gets the output of $activation, so the rate can never fall below 1
        help: Remove the $activation, or set $flag=False.
  regression-loss-on-classes:
    severity: warning
    summary: Classes are trained with a regression loss.
    why: >-
      The loss treats class 2 as halfway between 1 and 3, and hardly penalises a confident wrong answer. A softmax
      with one-hot labels does no such harm, and is not reported.
    wrong: |
      (x, y), _ = keras.datasets.mnist.load_data()
      model = keras.Sequential([keras.layers.Dense(1)])
      model.compile(loss="mse")
      model.fit(x, y)
    right: |
      (x, y), _ = keras.datasets.mnist.load_data()
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy")
      model.fit(x, y)
    cases:
      default:
        message: $loss treats the labels as measurements, but $task_is, so the model learns slowly or predicts between classes
        help: Use $head.
  wrong-loss-for-task:
    severity: error
    summary: The loss belongs to another kind of task, such as a cross-entropy on measurements.
    why: >-
      A classification loss reads the targets as classes or probabilities, so it crashes or learns nonsense. A loss
      that is well defined but learns something else, such as the mean in place of quantiles, gets a warning.
    wrong: |
      x, y = sklearn.datasets.load_diabetes(return_X_y=True)
      model = keras.Sequential([keras.layers.Dense(1)])
      model.compile(loss="hinge")
      model.fit(x, y)
    right: |
      x, y = sklearn.datasets.load_diabetes(return_X_y=True)
      model = keras.Sequential([keras.layers.Dense(1)])
      model.compile(loss="mse")
      model.fit(x, y)
    cases:
      classes:
        message: $loss reads the targets as classes, but $task_is, so it crashes or learns nonsense
        help: Use $head.
      other:
        message: $loss does not learn what the task $task asks for
        help: Use $head.
  layer-after-activation:
    severity: error
    summary: Dropout or normalisation follows the final activation.
    why: >-
      What comes out is no longer a probability. Dropout zeroes the right class at random, and normalisation makes
      values negative. Before a loss that takes any value, this is a warning.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax"), keras.layers.Dropout(0.3)])
      model.compile(loss="sparse_categorical_crossentropy")
    right: |
      model = keras.Sequential([keras.layers.Dropout(0.3), keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy")
    cases:
      default:
        message: $layer follows the final $activation, so $loss no longer sees the values that it made
        help: Move the $layer before the last layer, or remove it.
  float16-head:
    severity: warning
    summary: The output is computed in float16 under mixed precision.
    why: >-
      A float16 sigmoid rounds to 1 at a logit near 10 and loses its gradient, and any value above 65,504 becomes
      infinite.
    wrong: |
      keras.mixed_precision.set_global_policy("mixed_float16")
      model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid")])
      model.compile(loss="binary_crossentropy")
    right: |
      keras.mixed_precision.set_global_policy("mixed_float16")
      model = keras.Sequential([keras.layers.Dense(1, activation="sigmoid", dtype="float32")])
      model.compile(loss="binary_crossentropy")
    cases:
      default:
        message: the output is computed in float16, where confident predictions lose their gradient and large values overflow
        help: Give the last layer dtype="float32".
  linear-network:
    severity: warning
    summary: A network of several layers has no non-linearity.
    why: >-
      Linear layers in a row equal one linear layer, so the network learns no more than a linear model, at more cost.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(64), keras.layers.Dense(64), keras.layers.Dense(1)])
      model.compile(loss="mse")
    right: |
      model = keras.Sequential([keras.layers.Dense(64, activation="relu"), keras.layers.Dense(1)])
      model.compile(loss="mse")
    cases:
      default:
        message: the layers have no activation between them, so together they are only a linear model
        help: Give the hidden layers the relu activation.
  accuracy-on-regression:
    severity: warning
    summary: Accuracy is reported for a regression.
    why: Accuracy compares classes. On measurements it stays near 0, even for a perfect model.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(1)])
      model.compile(loss="mse", metrics=["accuracy"])
    right: |
      model = keras.Sequential([keras.layers.Dense(1)])
      model.compile(loss="mse", metrics=["mae"])
    cases:
      default:
        message: accuracy compares classes, so on a regression it means nothing, and even a perfect model can score 0
        help: Report mae or the root mean squared error.
  accuracy-on-multilabel:
    severity: warning
    summary: Plain accuracy is reported for a multi-label output.
    why: >-
      With several outputs, Keras takes "accuracy" to mean that the largest output is the first true label. A perfect
      multi-label model can score 0.6.
    wrong: |
      x, y = sklearn.datasets.make_multilabel_classification(n_classes=5)
      model = keras.Sequential([keras.layers.Dense(5, activation="sigmoid")])
      model.compile(loss="binary_crossentropy", metrics=["accuracy"])
      model.fit(x, y)
    right: |
      x, y = sklearn.datasets.make_multilabel_classification(n_classes=5)
      model = keras.Sequential([keras.layers.Dense(5, activation="sigmoid")])
      model.compile(loss="binary_crossentropy", metrics=[keras.metrics.AUC(curve="PR", multi_label=True)])
      model.fit(x, y)
    cases:
      default:
        message: $metric looks only at the largest output, so a perfect multi-label model can score far below 1
        help: Report AUC(curve="PR", multi_label=True) or F1Score(threshold=0.5).
  metric-on-logits:
    severity: warning
    summary: A metric that expects probabilities gets logits.
    why: >-
      Cutting a logit at 0.5 means a probability of 0.62, so recall and accuracy read too low. AUC clips logits to
      0..1 unless it is told.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(1)])
      model.compile(loss=keras.losses.BinaryCrossentropy(from_logits=True), metrics=["accuracy"])
    right: |
      model = keras.Sequential([keras.layers.Dense(1)])
      model.compile(
          loss=keras.losses.BinaryCrossentropy(from_logits=True), metrics=[keras.metrics.BinaryAccuracy(threshold=1e-7)]
      )
    cases:
      thresholded:
        message: $metric cuts the logits at 0.5, which is a probability of 0.62, so it misreports the model
        help: Cut the logits at 0, as in Recall(thresholds=0.0) or BinaryAccuracy(threshold=1e-7). Before Keras 3.5, BinaryAccuracy refuses exactly 0.
      curve:
        message: $metric expects probabilities but gets logits, so it reads too low
        help: Use AUC(from_logits=True).
      softmax:
        message: $metric expects probabilities but gets the logits of a softmax, so it misreports the model
        help: Give the last layer the softmax activation, and set from_logits=False on the loss.
  wrong-metric:
    severity: warning
    summary: A metric does not suit the form of the labels or the output.
    why: >-
      A one-hot metric on class ids, `metrics.Accuracy()` on probabilities, and F1 on one node without a threshold all
      report a figure that has nothing to do with the model.
    wrong: |
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy", metrics=["categorical_accuracy"])
    right: |
      model = keras.Sequential([keras.layers.Dense(10, activation="softmax")])
      model.compile(loss="sparse_categorical_crossentropy", metrics=["sparse_categorical_accuracy"])
    cases:
      encoding:
        message: $metric and $loss expect different forms of label, so the metric crashes or reports nonsense
        help: Use $instead.
      one-node:
        message: $metric picks the largest of one output, so it is always 1
        help: Use binary_accuracy.
      exact:
        message: metrics.Accuracy() tests the raw outputs for equality with the labels, so it stays near 0
        help: Use the string "accuracy".
      f-score:
        message: $metric without a threshold takes the largest output as the only positive, so it misreports the model
        help: Give it threshold=0.5.
  wrong-threshold:
    severity: error
    summary: A cut-off does not suit the values that it cuts.
    why: >-
      A cut-off of 0.5 on logits is a probability of 0.62, so recall drops; that is a warning. On log-probabilities, or
      after a second sigmoid, it gives every example the same label, as does a cut-off of 0 on probabilities.
    wrong: |
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x), y)
      labels = model(x).sigmoid() > 0
    right: |
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x), y)
      labels = model(x).sigmoid() > 0.5
    cases:
      logits:
        message: logits are cut at $threshold, which is a cut-off for probabilities, so positives are missed
        help: Apply the sigmoid or softmax first, or cut the logits of a sigmoid at 0.
      rounded:
        message: logits are rounded, which gives any whole number, and not 0 or 1
        help: Apply the sigmoid first, or cut the logits at 0.
      log-probabilities:
        message: log-probabilities are never above $threshold, so every example gets the same label
        help: Apply exp first.
      zero:
        message: a sigmoid's output is always above 0, so every example gets the same label
        help: Cut at 0.5, or drop the sigmoid.
      twice:
        message: a second sigmoid gives only values from 0.5 to 0.73, so a cut at $threshold gives every example the same label
        help: The model already ends in a sigmoid. Remove this one.
  wrong-argmax:
    severity: error
    summary: An argmax runs over something other than the classes.
    why: >-
      Over one node it is always 0. Over the batch, the steps or the whole tensor it gives positions, and not classes.
      For a multi-label head it keeps only one label. All but the first are warnings.
    wrong: |
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x), y)
      labels = model(x).argmax(dim=-1)
    right: |
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x), y)
      labels = model(x) > 0
    cases:
      one-node:
        message: an argmax over one node is always 0, so every example gets the same label
        help: Cut a probability at 0.5, or a logit at 0.
      batch:
        message: this argmax runs across the first axis, so it picks an example for each class, and not a class for each example
        help: Take it over the axis of the classes.
      positions:
        message: this argmax runs across steps or pixels, so it picks a position for each class, and not a class
        help: Take it over the axis of the classes.
      all:
        message: this argmax has no axis, so it gives one position in the whole batch, and not a class for each example
        help: Give it the axis of the classes.
      cut:
        message: the scores are cut before this argmax, so an example with none above the cut-off is put in class 0
        help: Take the argmax of the scores themselves.
      multilabel:
        message: an example can have several labels, but an argmax picks only one
        help: Cut each probability at 0.5, or each logit at 0.
  logits-as-probabilities:
    severity: error
    summary: Logits are used where a probability is needed.
    why: >-
      Samplers and scikit-learn's probability metrics refuse negative values. PyTorch's `Categorical` takes them if all
      are negative, as log-probabilities are, and then draws the least likely class most often. Shown as a percentage,
      or returned by `predict_proba`, logits mislead; those are warnings.
    wrong: |
      model = nn.Linear(64, 10)
      loss = nn.CrossEntropyLoss()(model(x), y)
      drawn = torch.multinomial(model(x), 1)
    right: |
      model = nn.Linear(64, 10)
      loss = nn.CrossEntropyLoss()(model(x), y)
      drawn = torch.multinomial(model(x).softmax(dim=1), 1)
    cases:
      default:
        message: $name needs probabilities but gets $kind, so it crashes or draws the wrong classes
        help: Turn them into probabilities first, with softmax, sigmoid or exp.
      percentage:
        message: $kind are shown as a percentage, which can be below 0 or above 100
        help: Turn them into probabilities first, with softmax, sigmoid or exp.
      returned:
        message: predict_proba returns $kind, and not probabilities
        help: Turn them into probabilities first, with softmax, sigmoid or exp.
  ranking-metric-input:
    severity: warning
    summary: A ranking metric, such as the AUC, gets hard labels, or the score of class 0.
    why: >-
      On hard labels the curve has a single point, so the AUC is only the balanced accuracy, and reads too low. With more
      than two classes it crashes. On the score of class 0 it is one minus the true AUC.
    wrong: |
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x), y)
      auc = sklearn.metrics.roc_auc_score(y, model(x) > 0)
    right: |
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x), y)
      auc = sklearn.metrics.roc_auc_score(y, model(x).detach())
    cases:
      labels:
        message: $name ranks the examples by their scores but gets hard labels, so it misreports the model or crashes
        help: Pass the probability or the logit of the positive class.
      shared:
        message: $name ranks the examples by their scores, but the same values also go to a metric that needs hard labels
        help: Give $name the probability or the logit of the positive class, and the other metric the labels.
      class-0:
        message: $name gets the score of class 0, but counts class 1 as the positive one, so its result is reversed
        help: Pass column 1.
  scores-as-labels:
    severity: error
    summary: Scores are used where predicted labels are needed.
    why: >-
      scikit-learn's metrics of labels refuse continuous values. A test for equality with the labels is almost never
      true, so the accuracy reads near 0; that is a warning.
    wrong: |
      model = nn.Linear(64, 10)
      loss = nn.CrossEntropyLoss()(model(x), y)
      accuracy = sklearn.metrics.accuracy_score(y, model(x).detach())
    right: |
      model = nn.Linear(64, 10)
      loss = nn.CrossEntropyLoss()(model(x), y)
      accuracy = sklearn.metrics.accuracy_score(y, model(x).argmax(dim=1))
    cases:
      metric:
        message: $name needs predicted labels but gets $kind, and crashes on them
        help: Take the argmax over the classes first, or cut the scores at a threshold.
      masks:
        message: $name needs masks of 0 and 1 but gets $kind, so it misreports the model
        help: Cut the scores at a threshold first, or take their argmax.
      regression:
        message: $name compares classes but gets the output of a regression, and crashes on it
        help: Report the mean absolute or squared error.
      comparison:
        message: $kind are tested for equality with the labels, which almost never holds
        help: Compare the indices of the largest scores, or the scores cut at a threshold.
  swapped-metric-arguments:
    severity: warning
    summary: A metric gets the predictions in the place of the true labels.
    why: scikit-learn takes the true labels first. The other way round, precision is reported as recall, and the AUC and R² are wrong.
    wrong: |
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x), y)
      recall = sklearn.metrics.recall_score(model(x) > 0, y)
    right: |
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x), y)
      recall = sklearn.metrics.recall_score(y, model(x) > 0)
    cases:
      default:
        message: $name takes the true labels first but gets the predictions there, so it reports another figure or crashes
        help: Swap the two arguments.
  metric-broadcast:
    severity: warning
    summary: A column of predicted labels is compared with a vector of true ones.
    why: (N, 1) against (N,) compares every prediction with every label, so the accuracy is near that of guessing.
    wrong: |
      x, y = torch.randn(32, 64), torch.randint(0, 2, (32,))
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x).squeeze(1), y.float())
      accuracy = ((model(x) > 0) == y).float().mean()
    right: |
      x, y = torch.randn(32, 64), torch.randint(0, 2, (32,))
      model = nn.Linear(64, 1)
      loss = nn.BCEWithLogitsLoss()(model(x).squeeze(1), y.float())
      accuracy = ((model(x).squeeze(1) > 0) == y).float().mean()
    cases:
      default:
        message: the predictions are shaped (N, 1) and the labels (N,), so every prediction is compared with every label
        help: Flatten the predictions first.
  metric-classes:
    severity: error
    summary: A metric is told another task or class count than the head has.
    why: >-
      torchmetrics crashes on scores of another width. Given class ids, it crashes only once an id is too high, so
      that is a warning.
    wrong: |
      import torchmetrics
      model = nn.Linear(64, 10)
      loss = nn.CrossEntropyLoss()(model(x), y)
      accuracy = torchmetrics.Accuracy(task="multiclass", num_classes=9)(model(x), y)
    right: |
      import torchmetrics
      model = nn.Linear(64, 10)
      loss = nn.CrossEntropyLoss()(model(x), y)
      accuracy = torchmetrics.Accuracy(task="multiclass", num_classes=10)(model(x), y)
    cases:
      count:
        message: $name counts $classes classes, but the head has $nodes, so it crashes
        help: Give the metric as many classes as the head has nodes.
      task:
        message: $name is told that the task is binary, but the head picks among $nodes, so it crashes or misreports the model
        help: Use the multiclass task, or pass only the score of class 1.
  unreadable-file:
    severity: error
    summary: A file that looks like a model config, a saved model or model code cannot be read.
    why: >-
      Nothing in it was checked, and silence must not pass for approval. Source code met in a folder walk gets a
      warning.
    wrong: |
      model.compile(loss="mse" metrics=["mae"])
    right: |
      model.compile(loss="mse", metrics=["mae"])
    cases:
      default:
        message: "cannot read this file: $reason"
        help: Repair the file, or add it to `exclude` in [tool.outlayer].
      no-h5py:
        message: "cannot read this HDF5 file: $reason"
        help: >-
          Run `pip install h5py`. If it has no build for this Python, run outlayer on Python 3.14, or save the model
          in the .keras format.
  internal-error:
    severity: error
    summary: outlayer itself failed on a file.
    why: That file was not checked, and the others were. The fault is outlayer's, not the file's.
    wrong: ""
    right: ""
    cases:
      default:
        message: "outlayer failed on this file: $reason"
        help: Please report it, and meanwhile add the file to `exclude` in [tool.outlayer].
  unused-ignore:
    severity: warning
    summary: An ignore comment names a rule that does not exist, or hides nothing.
    why: A misspelt name hides nothing today, and a stale comment may hide a real fault tomorrow.
    wrong: |
      loss = nn.CrossEntropyLoss()(nn.Linear(64, 10)(x), y)  # outlayer: ignore[softmax-twice]
    right: |
      loss = nn.CrossEntropyLoss()(nn.Linear(64, 10)(x), y)
    cases:
      unused:
        message: this comment hides no $rule finding
        help: Remove it.
      bare:
        message: this comment names no rule, so it hides nothing
        help: "Write `# outlayer: ignore[rule]`."
      unknown:
        message: there is no rule '$rule'
        help: "`outlayer explain` lists the rules.$hint"

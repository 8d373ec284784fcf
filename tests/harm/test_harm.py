"""For each rule, the harm on the real framework, and that the advised form is right.

A claim is an expression in the terms of lab.py. One that calls `step` or `predict` is about plain PyTorch and the
libraries around it, and the others must hold for Keras on every backend.
"""

import re
from functools import cache
from pathlib import Path

import pytest
from frameworks import Program, run_programs

from outlayer.rules import load_rules

NOT_ABOUT_A_MODEL = {"unreadable-file", "internal-error", "unused-ignore"}
SOFTMAX = "same(fit('softmax', SPARSE, z3, ids), categorical())"
SOFTMAX_ROWS = "same(fit('softmax', ROWS, z3, one_hot), categorical())"
SIGMOID = "same(fit('sigmoid', BINARY, z1, flags), binary())"
SIGMOIDS = "same(fit('sigmoid', BINARY, z3, tags), binary(z3, tags))"
LOGITS = "same(fit('linear', SPARSE_LOGITS, z3, ids), categorical())"
LINEAR = "fit('linear', 'mse', prices, prices).loss == 0"
CE = "same(step(None, CE, z3, ids), categorical())"
NLL = "same(step(nn.LogSoftmax(1), NLL, z3, ids), categorical())"
WITH_LOGITS = "same(step(None, WITH_LOGITS, z1, flags), binary())"

# rule: (the harm, the advice)
PROOFS = {
    "softmax-one-node": (
        [
            "near(fit('softmax', BINARY, z1, flags).output, 1)",
            "fit('softmax', BINARY, sure1, flags).loss < 1e-3 if TF else True",
            "fit('softmax', BINARY, z1, flags).gradient.any() == TF",
        ],
        [SIGMOID, WITH_LOGITS],
    ),
    "label-shift": (
        [
            "steps_ahead(lambda lm, x: CE(lm(x).logits.flatten(0, 1), x.flatten())) == 0",
            "steps_ahead(lambda lm, x: lm(x[:, :-1], labels=x[:, 1:].contiguous()).loss) == 2",
        ],
        [
            "steps_ahead(lambda lm, x: lm(x, labels=x).loss) == 1",
            "steps_ahead(lambda lm, x: CE(lm(x).logits[:, :-1].flatten(0, 1), x[:, 1:].flatten())) == 1",
        ],
    ),
    "softmax-batch-axis": (
        [
            "near(step(nn.Softmax(0), MSE, z3[:1], one_hot[:1]).output, 1)",
            "not near(fit(L.Softmax(axis=0), SPARSE, z3, ids).output.sum(1), 1)",
        ],
        [NLL, "same(fit(L.Softmax(axis=-1), SPARSE, z3, ids), categorical())"],
    ),
    "categorical-one-node": (
        [
            "near(fit('sigmoid', ROWS, z1, flags).loss, 0)",
            "crashes(fit, 'sigmoid', SPARSE, z1, ids % 2) != JAX",
            "near(fit('sigmoid', SPARSE, z1, ids % 2).loss, 0) if JAX else True",
            "crashes(step, None, CE, z1, ids % 2) and same(step(None, CE, z1, flags), Run(0, 0, None))",
        ],
        [SIGMOID, SOFTMAX],
    ),
    "missing-activation": (
        [
            "not fit('linear', BINARY, z1, flags).gradient[3].any()",
            "not fit('linear', SPARSE, z3, ids).gradient[3, 0]",
            "crashes(step, None, BCE, z1, flags)",
            "all(step(None, loss, z3 + 1e3, y).loss < -900 for loss, y in [(NLL, ids), (KL, one_hot)])",
        ],
        [LOGITS, SOFTMAX, SIGMOID, CE, NLL, WITH_LOGITS],
    ),
    "missing-log": (
        ["(run := step(nn.Softmax(1), NLL, -sure3, ids)).loss <= 0 and near(run.gradient, 0)"],
        [NLL],
    ),
    "softmax-twice": (
        [
            "step(nn.Softmax(1), CE, sure3, ids).loss > 0.5",
            "near(step(nn.Softmax(1), CE, -sure3, ids).gradient, 0)",
            "same(fit('softmax', SPARSE_LOGITS, z3, ids), categorical()) == TF",
            "fit(['softmax', L.Reshape((3,))], SPARSE_LOGITS, sure3, ids).loss > 0.5",
            "fit('softmax', losses.SparseCategoricalCrossentropy(True, ignore_class=9), sure3, ids).loss > 0.5",
            "fit('softmax', losses.CategoricalFocalCrossentropy(from_logits=True), sure3, one_hot).loss > 0.02",
            "fit(['softmax', 'softmax'], SPARSE, sure3, ids).output.max() < 0.6",
        ],
        [CE, SOFTMAX, LOGITS],
    ),
    "sigmoid-twice": (
        [
            "step(nn.Sigmoid(), WITH_LOGITS, -sure1 * flags, 0 * flags).loss > 0.69",
            "same(fit('sigmoid', BINARY_LOGITS, z1, flags), binary()) == TF",
            "near(fit(['sigmoid', 'sigmoid'], BINARY, sure1, flags).output[:2, 0], [0.731, 0.5])",
        ],
        [WITH_LOGITS, SIGMOID],
    ),
    "probabilities-as-logits": (
        [
            "step(nn.Sigmoid(), CE, sure3, ids).loss > 0.5",
            "step(nn.Softmax(1), WITH_LOGITS, sure3, one_hot).loss > 0.5",
            "(fit('sigmoid', SPARSE_LOGITS, sure3, ids).loss < 1e-3) == TF",
        ],
        [CE, LOGITS],
    ),
    "wrong-activation": (
        [
            "not step(nn.ReLU(), CE, z3, ids).gradient[z3 < 0].any()",
            "step(nn.Tanh(), CE, sure3, ids).loss > 0.2",
            "crashes(step, nn.ReLU(), BCE, z1, flags)",
            "step(nn.ReLU(), NLL, sure3, ids).loss < -10",
            "not fit('relu', SPARSE, z3, ids).gradient[3, 0]",
            "np.isnan(fit('relu', ROWS, -abs(z3), one_hot).loss)",
            "not fit(['relu', 'softmax'], SPARSE, z3, ids).gradient[z3 < 0].any()",
            "fit('sigmoid', 'hinge', sure1, flags).loss >= 0.25",
        ],
        [SOFTMAX, CE, "near([fit(head, 'hinge', sure1, flags).loss for head in ('linear', 'tanh')], 0)"],
    ),
    "softmax-multilabel": (
        [
            "(fit('softmax', BINARY, 20 * tags + z3, tags).output > 0.5).sum(1).max() == 1",
            "step(None, CE, 20 * tags, tags).loss > 1.38",
            "(predict(20 * tags - 10 + z3).softmax(1) > 0.5).sum(1).max() == 1",
        ],
        [SIGMOIDS, "(fit('sigmoid', BINARY, 20 * tags - 10, tags).output.round() == tags).all()"],
    ),
    "softmax-binary-loss": (
        [
            "same(fit('softmax', BINARY, z3, one_hot), binary(z3, one_hot)) == TF",
            "fit('softmax', BINARY, np.full((9, 9), -2, 'f'), np.eye(9, dtype='f')).loss < np.log(9) / 5",
        ],
        [SOFTMAX_ROWS, SIGMOIDS],
    ),
    "sigmoid-categorical-loss": (
        [
            "not near(fit('sigmoid', ROWS, z3, one_hot).output.sum(1), 1)",
            "(run := fit('sigmoid', ROWS, sure3 - 20, one_hot)).loss < 1e-3 and run.output.max() < 1e-3",
        ],
        [SOFTMAX_ROWS, SIGMOIDS],
    ),
    "node-count": (
        [
            "not fit('softmax', SPARSE, z3, ids + 1).gradient[2].any() if JAX else True",
            "crashes(fit, 'softmax', SPARSE, z3, ids + 1) != JAX",
            "not TF or np.isnan(tf.function(SPARSE_LOGITS, jit_compile=True)(ids + 1, z3))",
            "crashes(step, None, CE, z3, ids + 1)",
            "near(fit('linear', 'mse', z3.mean(1, keepdims=True), z3).gradient, 0)",
        ],
        [SOFTMAX, CE, "fit('linear', 'mse', z3, z3).loss == 0"],
    ),
    "spare-nodes": (["fit('softmax', SPARSE, z3, ids % 2).output.argmax(1).max() == 2"], [SOFTMAX]),
    "label-encoding": (
        [
            "crashes(fit, 'softmax', ROWS, z3, ids) and crashes(fit, 'softmax', SPARSE, z3, one_hot)",
            "crashes(fit, 'sigmoid', BINARY, z3, ids)",
            "crashes(step, None, NLL, z3, one_hot.astype(int))",
        ],
        [SOFTMAX, SOFTMAX_ROWS, NLL],
    ),
    "label-range": (
        [
            "not step(None, nn.SoftMarginLoss(), z1, flags).gradient[1].any()",
            "not step(None, lambda z, y: nn.MarginRankingLoss(1)(z, -z, y), z1, flags).gradient[1].any()",
            "not step(None, lambda z, y: nn.CosineEmbeddingLoss()(z, z + 1, y), z3, flags[:, 0]).gradient[1].any()",
            "near(step(None, nn.HingeEmbeddingLoss(), 0.5 + 0 * z1, flags).gradient[1], 0)",
            "crashes(fit, 'softmax', SPARSE, z3, ids - 1) != JAX",
            "not fit('softmax', SPARSE, z3, ids - 1).gradient[0].any() if JAX else True",
            "crashes(step, None, CE, z3, ids - 1) and crashes(step, None, CE, z3, ids + 0.5)",
            "same(fit('softmax', SPARSE, z3, ids + 0.7), categorical())",
            "fit('linear', BINARY_LOGITS, 100 * sure1, 2 * flags - 1).loss < -100",
            "crashes(fit, 'sigmoid', BINARY, z1, 2 * flags - 1) == TORCH",
            "step(None, POISSON, -100 * flags, -flags).loss < -50",
            "np.isnan(fit('linear', 'mse', z1, flags * np.nan).loss)",
        ],
        [SOFTMAX, SIGMOID, CE],
    ),
    "label-shape": (
        [
            "near(step(None, MSE, 0 * prices + prices.mean(), prices[:, 0]).gradient, 0)",
            "crashes(step, None, WITH_LOGITS, z1, flags[:, 0]) and crashes(step, None, CE, z3, ids[:, None])",
            "crashes(step, None, CE, z3[None], ids[None])",
            "crashes(fit, 'softmax', SPARSE, z3[:, None], ids) and crashes(fit, 'softmax', ROWS, z3[:, None], one_hot)",
            "crashes(fit, 'sigmoid', BINARY, z1[:, None], flags[:, 0])",
            "fit('linear', 'mse', prices[:, None], prices[:, 0]).loss > 1e3",
            "crashes(fit, 'softmax', ROWS, z3, np.eye(3)[one_hot.astype(int)])",
            "not near(step(None, CE, z3[None], one_hot[None]).loss, categorical().loss)",
        ],
        [
            "step(None, MSE, prices, prices).loss == 0",
            "near(step(lambda z: z.movedim(-1, 1), CE, z3[None], ids[None]).loss, categorical().loss)",
        ],
    ),
    "class-weights": (
        [
            "crashes(step, None, nn.CrossEntropyLoss(torch.ones(2)), z3, ids % 2)",
            "crashes(step, None, nn.NLLLoss(torch.ones(4)), z3, ids)",
            "crashes(step, None, nn.MultiMarginLoss(weight=torch.ones(1)), z3, ids)",
            "all(crashes(step, None, nn.BCEWithLogitsLoss(pos_weight=torch.ones(2)), z, z) for z in (z1, z3))",
        ],
        [
            "same(step(None, nn.CrossEntropyLoss(torch.ones(3)), z3, ids), categorical())",
            "same(step(None, nn.BCEWithLogitsLoss(pos_weight=torch.ones(1)), z3, tags), binary(z3, tags))",
        ],
    ),
    "label-dtype": (
        [
            "all(crashes(step, None, CE, z3, ids.astype(dtype)) for dtype in ('float32', 'int32'))",
            "crashes(step, None, WITH_LOGITS, z1, flags.astype(int)) and crashes(step, None, CE, z3, tags.astype(int))",
            "crashes(step, nn.Sigmoid(), BCE, z1, flags.astype(float))",
        ],
        [CE, WITH_LOGITS],
    ),
    "broken-loss": (
        [
            "crashes(step, None, nn.CrossEntropyLoss(weight=torch.ones(2)), z3, ids)",
            "np.isnan((run := step(None, CE, z3, 0 * ids - 100)).loss) and not run.gradient.any()",
            "np.isnan(fit('linear', 'mse', z1 * np.nan, prices).gradient).all()",
        ],
        ["same(step(None, nn.CrossEntropyLoss(weight=torch.ones(3)), z3, ids), categorical())", LINEAR],
    ),
    "unreachable-targets": (
        [
            "(run := fit('sigmoid', 'mse', prices, prices)).loss > 1e4 and near(run.gradient, 0)",
            "(run := fit('relu', 'mse', -prices, -prices)).loss > 1e4 and near(run.gradient, 0)",
        ],
        [LINEAR, "near(fit('softplus', 'mse', prices, prices).loss, 0)"],
    ),
    "negative-rate": (
        [
            "np.isnan(fit('linear', 'poisson', z1, flags).loss)",
            "np.isnan(step(None, nn.PoissonNLLLoss(log_input=False), z1, flags).loss)",
            "near(step(nn.Softplus(), POISSON, -20 + 0 * z1, 0 * flags).loss, 1)",
        ],
        [
            "near(fit('exponential', 'poisson', np.log(prices), prices).gradient, 0)",
            "near(step(None, POISSON, np.log(prices), prices).gradient, 0)",
        ],
    ),
    "regression-loss-on-classes": (
        [
            "near(fit('linear', 'mse', column(2, 2, 2, 2), column(1, 3, 1, 3)).gradient.sum(), 0)",
            "near(fit('sigmoid', 'mse', -sure1, flags).gradient, 0)",
        ],
        [SOFTMAX, "same(fit('linear', BINARY_LOGITS, -sure1, flags), binary(-sure1))"],
    ),
    "wrong-loss-for-task": (
        [
            "fit('linear', 'hinge', flags * 0 + 1, prices).loss == 0",
            "fit('linear', BINARY_LOGITS, 1e4 * prices, prices).loss < -1e6",
        ],
        [LINEAR],
    ),
    "layer-after-activation": (
        [
            "fit(['softmax', L.Dropout(0.9, seed=1)], SPARSE, sure3, ids).output[one_hot == 1].min() == 0",
            "fit(['softmax', L.BatchNormalization()], SPARSE, z3, ids).output.min() < 0",
        ],
        ["near(fit([L.Dropout(0.5), L.BatchNormalization(), 'softmax'], SPARSE, z3, ids).output.sum(1), 1)"],
    ),
    "float16-head": (
        [
            "near(fit(node('sigmoid', 'mixed_float16'), BINARY, 10 + 0 * z1, 0 * flags).gradient, 0)",
            "not np.isfinite(fit(node('linear', 'mixed_float16'), 'mse', 7e4 + z1, 7e4 + z1).loss)",
        ],
        ["fit(node('sigmoid', 'float32'), BINARY, 10 + 0 * z1, 0 * flags).gradient.min() > 0.24"],
    ),
    "linear-network": (["bend(None) < 1e-5"], ["bend('relu') > 1e-3"]),
    "accuracy-on-regression": (["score('accuracy', prices, prices) == 0"], ["score('mae', prices, prices) == 0"]),
    "accuracy-on-multilabel": (
        ["score('accuracy', sigmoid(20 * tags - 10 + z3), tags) <= 0.5"],
        [
            "near(score(AUC(curve='PR', multi_label=True), sigmoid(20 * tags - 10 + z3), tags), 1)",
            "near(score(F1Score(threshold=0.5), sigmoid(20 * tags - 10 + z3), tags), 1)",
        ],
    ),
    "metric-on-logits": (
        [
            "score('accuracy', sure1 / 30, flags) == 0.25 and score(Recall(), sure1 / 30, flags) == 0",
            "near(score(AUC(), flags - 3, flags), 0.5)",
        ],
        [
            "score(metrics.BinaryAccuracy(threshold=0.0), sure1 / 30, flags) == 1",
            "near(score(Recall(thresholds=0.0), sure1 / 30, flags), 1)",
            "near(score(AUC(from_logits=True), flags - 3, flags), 1)",
        ],
    ),
    "wrong-metric": (
        [
            "score('categorical_accuracy', one_hot, ids[:, None]) == 0.5",
            "score(metrics.Accuracy(), sigmoid(sure1 / 3), flags) == 0",
            "score(F1Score(), sigmoid(sure1), flags) < 0.9",
        ],
        [
            "score('sparse_categorical_accuracy', one_hot, ids) == 1",
            "score('accuracy', sigmoid(sure1 / 3), flags) == 1",
            "near(score(F1Score(threshold=0.5), sigmoid(sure1), flags), 1)",
        ],
    ),
    "softmax-wrong-axis": (
        [
            "not near(step(nn.LogSoftmax(-1), NLL, z3.T[None], ids[None]).loss, categorical().loss)",
            "not near(predict(z3.T[None]).softmax(-1).sum(1), 1)",
        ],
        ["near(step(nn.LogSoftmax(1), NLL, z3.T[None], ids[None]).loss, categorical().loss)"],
    ),
    "log-of-logits": (
        [
            "np.isnan(step(None, by_hand, z3, one_hot).loss)",
            "not step(lambda z: z.clamp(1e-7, 1), by_hand, z3, one_hot).gradient[3].any()",
            "all(np.isnan(step(head, by_hand, z3, one_hot).loss) for head in (nn.Tanh(), nn.LogSoftmax(1)))",
        ],
        ["same(step(nn.Softmax(1), by_hand, z3, one_hot), categorical())"],
    ),
    "output-as-target": (
        [
            "all(np.isnan(step(nn.LogSoftmax(1), KL, z3, y).loss) for y in (sure3, np.log(softmax(z3))))",
            "step(None, CE, 100 * sure3, sure3).loss < -1e3",
            "step(None, lambda z, y: WITH_LOGITS(y, z), 100 * sure1, flags).loss < -100",
        ],
        ["near(step(nn.LogSoftmax(1), KL, z3, softmax(z3)).loss, 0)", WITH_LOGITS],
    ),
    "wrong-threshold": (
        [
            "sk.recall_score(truth, predict(ranked) > 0.5) == 0.25",
            "predict(ranked).round().unique().tolist() == [-3, -2, -1, 0, 3]",
            "not (predict(sure3).log_softmax(1) > 0.5).any()",
            "(predict(ranked).sigmoid() > 0).all()",
            "(predict(ranked).sigmoid().sigmoid() > 0.5).all()",
            "not (predict(sure1).sigmoid().sigmoid() > 0.75).any()",
        ],
        [
            "sk.recall_score(truth, predict(ranked) > 0) == 0.75",
            "near(predict(ranked).sigmoid().round(), ranked > 0)",
            "near(predict(sure3).log_softmax(1).exp() > 0.5, one_hot)",
        ],
    ),
    "wrong-argmax": (
        [
            "not predict(sure1).argmax(-1).any()",
            "predict(z3).argmax(0).tolist() == [0, 3, 2]",
            "predict(z3.T[None]).argmax(-1).tolist() == [[0, 3, 2]]",
            "predict(z3).argmax().tolist() == 8",
            "np.eye(3)[predict(20 * tags - 10).argmax(1)].sum() == tags.sum() / 2",
        ],
        ["near(predict(sure3).argmax(1), ids)", "near(predict(20 * tags - 10) > 0, tags)"],
    ),
    "logits-as-probabilities": (
        [
            "crashes(torch.multinomial, predict(z3), 1) and crashes(Categorical, predict(z3))",
            "near(Categorical(predict(z3).log_softmax(1)).probs.argmax(1), z3.argmin(1))",
            "crashes(lambda: np.random.choice(3, p=predict(z3)[0].numpy()))",
            "all(crashes(metric, truth, predict(ranked)) for metric in (sk.log_loss, sk.brier_score_loss))",
            "100 * predict(z3).max() > 100 and 100 * predict(z3).min() < 0",
            "not near(predict(z3).sum(1), 1)",
        ],
        [
            "near(torch.multinomial(predict(sure3).softmax(1), 1)[:, 0], ids)",
            "near(sk.log_loss(ids, predict(z3).softmax(1)), categorical().loss)",
        ],
    ),
    "ranking-metric-input": (
        [
            "near(sk.roc_auc_score(truth, predict(ranked) > 0), sk.balanced_accuracy_score(truth, ranked > 0))",
            "near(tm.AUROC('binary')((predict(ranked) > 0).float(), torch.tensor(truth)), 14 / 16)",
            "crashes(lambda: sk.roc_auc_score(ids, predict(z3).argmax(1), multi_class='ovr'))",
            "near(sk.roc_auc_score(truth, predict(ranked2).softmax(1)[:, 0]), 1 / 16)",
        ],
        [
            "near(sk.roc_auc_score(truth, predict(ranked)), 15 / 16)",
            "near(sk.roc_auc_score(truth, predict(ranked2).softmax(1)[:, 1]), 15 / 16)",
        ],
    ),
    "scores-as-labels": (
        [
            "crashes(sk.accuracy_score, ids, predict(z3)) and crashes(sk.f1_score, truth, predict(ranked).sigmoid())",
            "crashes(sk.accuracy_score, prices, predict(prices))",
            "overlap(predict(sure1 / 12).sigmoid()) < 0.7 and overlap(predict(sure1 / 6)) > 1",
            "not (predict(sure1 / 3).sigmoid() == torch.tensor(flags)).any()",
        ],
        [
            "sk.accuracy_score(ids, predict(sure3).argmax(1)) == 1",
            "sk.mean_absolute_error(prices, predict(prices)) == 0",
            "overlap((predict(sure1) > 0).float()) == 1",
        ],
    ),
    "swapped-metric-arguments": (
        [
            "sk.recall_score(predict(ranked) > 0, truth) == sk.precision_score(truth, ranked > 0) == 1",
            "not near(sk.roc_auc_score(predict(ranked) > 0, truth), sk.roc_auc_score(truth, ranked > 0))",
            "crashes(sk.roc_auc_score, predict(ranked), truth)",
            "not near(sk.r2_score(predict(prices / 2), prices), sk.r2_score(prices, prices / 2))",
        ],
        ["sk.recall_score(truth, predict(ranked) > 0) == 0.75"],
    ),
    "metric-broadcast": (
        ["((predict(ranked)[:, None] > 0) == torch.tensor(truth)).float().mean() == 0.5"],
        ["((predict(ranked) > 0) == torch.tensor(truth)).float().mean() == 7 / 8"],
    ),
    "metric-classes": (
        [
            "all(crashes(tm.Accuracy('multiclass', num_classes=n), predict(z3), torch.ones(4).int()) for n in (2, 4))",
            "crashes(tm.Accuracy('multilabel', num_labels=4), predict(z3), torch.tensor(tags))",
            "crashes(tm.Accuracy('multiclass', num_classes=2), predict(z3).argmax(1), torch.tensor(ids % 2))",
            "crashes(tm.Accuracy('binary'), predict(ranked2), torch.tensor(truth))",
            "tm.Precision('binary')(predict(ranked2).softmax(1), torch.eye(2)[truth]) == 7 / 8",
        ],
        [
            "tm.Accuracy('multiclass', num_classes=3)(predict(sure3), torch.tensor(ids)) == 1",
            "tm.Precision('binary')(predict(ranked2).softmax(1)[:, 1], torch.tensor(truth)) == 1",
        ],
    ),
}
# What the rules stay quiet on.
HARMLESS = [
    "same(step(None, nn.HuberLoss(), z1, flags.astype(float)), step(None, nn.HuberLoss(), z1, flags))",
    "same(fit('softmax', SPARSE, z3, ids[:, None, None]), categorical())",
    "same(step(nn.LogSoftmax(1), CE, z3, ids), categorical())",
    "same(step(None, CE, z3, one_hot), categorical())",
    "same(fit('log_softmax', SPARSE_LOGITS, z3, ids), categorical())",
    "same(fit('softmax', ROWS, z2, pairs), categorical(z2, pairs))",
    "same(step(nn.Softmax(1), BCE, z2, pairs), categorical(z2, pairs))",
    "near(fit('softmax', BINARY, sure3[:2, :2], one_hot[:2, :2]).loss, 0)",
    "near(fit('sigmoid', 'mse', z3, sigmoid(z3)).loss, 0)",
    "near(fit('softmax', 'mse', sure3, one_hot).loss, 0)",
    "same(fit('sigmoid', BINARY, z1, flags[:, 0]), binary()) and fit('linear', 'mse', prices, prices[:, 0]).loss == 0",
]
CLAIMS = {rule: [*harm, *advice] for rule, (harm, advice) in PROOFS.items()} | {"harmless": HARMLESS}
BACKENDS = ("tensorflow", "jax", "torch")


@cache
def truths(backend):
    claims = dict.fromkeys(claim for each in CLAIMS.values() for claim in each)
    claims = [claim for claim in claims if backend == "torch" or not re.search("step|predict", claim)]
    lab = Program(Path(__file__).with_name("lab.py").read_text(), wanted=tuple(f"bool({claim})" for claim in claims))
    return dict(zip(claims, run_programs(f"keras-{backend}", {"lab": lab})["lab"], strict=True))


def test_every_rule_about_a_model_has_a_proof():
    assert PROOFS.keys() == load_rules().checks.keys() - NOT_ABOUT_A_MODEL
    assert all(harm and advice for harm, advice in PROOFS.values())


@pytest.mark.slow
@pytest.mark.parametrize("backend", BACKENDS)
def test_every_claim_holds(backend):
    false = {claim for claim, holds in truths(backend).items() if not holds}
    assert [f"{rule}: {claim}" for rule, claims in CLAIMS.items() for claim in claims if claim in false] == []

"""What each library's loss expects, shown by running it.

A loss on probabilities is at its least on a perfect mask. A loss on logits is not: it falls further when the same
prediction is given as large logits. Which activation it applies shows in whether a shift of all the logits matters.
"""

import pytest
from frameworks import Program, run_programs

from outlayer.rules import load_rules

pytestmark = pytest.mark.slow
RULES = load_rules()

TORCH = """
import sys, types, warnings, torch
warnings.simplefilter("ignore")
# MONAI and skorch still decorate with TorchScript, which PyTorch has dropped. OpenCV needs a display's libraries.
torch.jit.script = torch.jit.interface = lambda given: given
sys.modules["cv2"] = __import__("unittest.mock").mock.MagicMock()
import kornia, monai, pytorch_toolbelt.losses, segmentation_models_pytorch.utils, timm.loss
import segmentation_models_pytorch, skorch, torchcrf

ids = (torch.arange(64) // 8 % 2).reshape(1, 8, 8).repeat(3, 1, 1)
masks = torch.nn.functional.one_hot(ids).movedim(-1, 1).float()
flat_ids, rows = torch.tensor([0, 1, 1]), torch.tensor([[1.0, 0], [0, 1], [0, 1]])

def expects(loss, perfect, labels):
    on_probabilities, on_logits = (float(loss(each, labels).mean()) for each in (perfect, 24 * perfect - 12))
    if abs(on_probabilities) < 1e-3:
        return "anything" if abs(loss(3 * perfect + 1, labels).mean()) < 1e-3 else "probabilities"
    return "logits" if abs(on_logits) < min(1e-2, on_probabilities / 10) else None

def family(loss, perfect, labels):
    return "categorical" if abs(loss(perfect, labels).mean() - loss(perfect + 3, labels).mean()) < 1e-4 else "binary"

def crf_loss(output, labels, crf=torchcrf.CRF(2).requires_grad_(False)):
    return -crf(output[:, None], labels[:, None])

def net_loss(output, labels):
    return skorch.NeuralNetClassifier(torch.nn.Linear(1, 1)).initialize().get_loss(output, labels)
"""
MASKS, PIXEL_IDS, ROWS, IDS = "masks, masks", "masks, ids", "rows, rows", "rows, flat_ids"
SMP, TOOLBELT = "segmentation_models_pytorch", "pytorch_toolbelt.losses"
# The losses, the arguments that they cannot do without, and the form of their output and labels.
TRIALS = [
    ("monai.losses", "DiceLoss MaskedDiceLoss GeneralizedDiceLoss TverskyLoss MCCLoss FocalLoss", "", MASKS),
    ("monai.losses", "HausdorffDTLoss LogHausdorffDTLoss", "", MASKS),
    ("monai.losses", "GeneralizedWassersteinDiceLoss", "1 - torch.eye(2)", PIXEL_IDS),
    (f"{SMP}.losses", "DiceLoss JaccardLoss TverskyLoss FocalLoss LovaszLoss", "'multilabel'", MASKS),
    (f"{SMP}.losses", "DiceLoss JaccardLoss TverskyLoss FocalLoss LovaszLoss", "'multiclass'", PIXEL_IDS),
    (f"{SMP}.losses", "DiceLoss JaccardLoss TverskyLoss FocalLoss", "'multilabel', from_logits=False", MASKS),
    (f"{SMP}.losses", "MCCLoss SoftBCEWithLogitsLoss", "", MASKS),
    (f"{SMP}.losses", "SoftCrossEntropyLoss", "smooth_factor=0.0", PIXEL_IDS),
    (f"{SMP}.utils.losses", "DiceLoss JaccardLoss", "", MASKS),
    (TOOLBELT, "DiceLoss JaccardLoss", "'multilabel'", MASKS),
    (TOOLBELT, "DiceLoss JaccardLoss", "'multilabel', from_logits=False", MASKS),
    (TOOLBELT, "BinaryFocalLoss SoftBCEWithLogitsLoss BalancedBCEWithLogitsLoss", "", MASKS),
    (TOOLBELT, "SoftCrossEntropyLoss CrossEntropyFocalLoss", "", PIXEL_IDS),
    ("timm.loss", "LabelSmoothingCrossEntropy PolyCrossEntropy JsdCrossEntropy", "smoothing=0.0", IDS),
    ("timm.loss", "AsymmetricLossSingleLabel", "eps=0.0", IDS),
    ("timm.loss", "SoftTargetCrossEntropy AsymmetricLossMultiLabel PolyBinaryCrossEntropy", "", ROWS),
    ("timm.loss", "BinaryCrossEntropy", "smoothing=0.0", ROWS),
    ("kornia.losses", "DiceLoss LovaszSoftmaxLoss", "", PIXEL_IDS),
    ("kornia.losses", "FocalLoss TverskyLoss", "0.5, 0.5", PIXEL_IDS),
    ("kornia.losses", "BinaryFocalLossWithLogits", "0.5", MASKS),
]


def claims():
    for module, names, arguments, data in TRIALS:
        for name in names.split():
            rule = RULES.losses[f"{module}.{name}"]
            made = f"{module}.{name}({arguments}{', num_splits=1' if name.startswith('Jsd') else ''})"
            takes_logits = rule.flag and rule.flag.default and "from_logits" not in arguments
            yield f"expects({made}, {data})", "logits" if takes_logits else rule.expects
            if rule.family in ("binary", "categorical"):
                yield f"family({made}, {data})", rule.family
    for name, row in RULES.catalog.rows.items():
        for flag in row.activates if name.startswith("monai.") else ():
            yield f"expects({name}({flag}=True), {MASKS})", "logits"
        if row.also:  # with no option set, one term is wrong on logits, and the other on probabilities
            yield f"expects({name}(), {MASKS})", None
        if row.skips_one_node:
            yield f"bool({name}(softmax=True)(z := masks[:, :1] / 2, 2 * z) == {name}()(z, 2 * z))", True
    yield f"expects(crf_loss, {IDS})", RULES.losses["torchcrf.CRF"].expects
    yield f"family(crf_loss, {IDS})", RULES.losses["torchcrf.CRF"].family
    yield f"expects(net_loss, {IDS})", RULES.losses["skorch.NeuralNetClassifier"].expects


def test_pytorch_libraries():
    expected = dict(claims())
    found = run_programs("torch", {"all": Program(TORCH, wanted=tuple(expected))})["all"]
    assert dict(zip(expected, found, strict=True)) == expected


def test_keras():
    source = """
import keras, numpy as np
ids, rows = np.array([0, 1, 1]), np.array([[1, 0], [0, 1], [0, 1]], "float32")
def takes_probabilities(loss, labels):
    on_logits = float(loss(labels, 3 * rows + 1))  # these are right too
    return abs(float(loss(labels, rows))) < 1e-3 and not abs(on_logits) < 1e-3
"""
    trials = {
        "Dice": "rows",
        "Tversky": "rows",
        "BinaryFocalCrossentropy": "rows",
        "CategoricalFocalCrossentropy": "rows",
        "SparseCategoricalFocalCrossentropy": "ids",
        "CategoricalGeneralizedCrossEntropy": "ids",
    }
    assert {RULES.losses[RULES.loss_named(name, "keras")].expects for name in trials} == {"probabilities"}
    wanted = tuple(f"takes_probabilities(keras.losses.{name}(), {labels})" for name, labels in trials.items())
    assert run_programs("keras-jax", {"all": Program(source, wanted=wanted)})["all"] == [True] * len(trials)

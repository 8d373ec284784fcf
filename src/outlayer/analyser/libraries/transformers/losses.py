"""The loss that a model picks for itself when it is given labels."""

from outlayer.analyser.engine import Call, Run, Site, Value, as_int, span_of
from outlayer.analyser.libraries.core.arrays import Array
from outlayer.analyser.libraries.core.literals import as_array
from outlayer.analyser.libraries.core.losses import apply_loss
from outlayer.analyser.libraries.core.tensors import as_tensor
from outlayer.analyser.libraries.transformers.configs import Config
from outlayer.analyser.libraries.transformers.tokens import Aligned, position_of
from outlayer.records import Loss

MULTI_LABEL = "multi_label_classification"
_SINGLE_LABEL = "single_label_classification"
_PROBLEM_TYPES = ("regression", _SINGLE_LABEL, MULTI_LABEL)
WITH_PROBLEM_TYPE = ("SequenceClassification", "ImageClassification", "VideoClassification")
# As halves of encoder-decoder models, these have taken labels that are already shifted.
_DECODERS = tuple("Bart BigBirdPegasus Blenderbot MBart Marian Mvp PLBart Pegasus ProphetNet TrOCR Whisper".split())


def own_loss(call: Call, made: Call, config: Config, logits: Value, labels: Value) -> Value:
    """`call` runs the model, and `made` made it."""
    run = call.run
    if "loss_function" in config.places:
        return call.unknown("the model's loss function is replaced")
    if made.name.endswith("ForCTC"):
        return _apply(call, "ctc", made.site, logits, Array())
    if made.name.endswith(WITH_PROBLEM_TYPE):
        return _by_problem_type(call, made, config, logits, as_array(run, call.site, labels))
    is_per_token = made.name.endswith("TokenClassification")
    if made.name.endswith(("Segmentation", "Classification")) and not is_per_token:  # these differ by architecture
        return _apply(call, "classification", made.site, logits, Array())
    if isinstance(logits, Aligned) and "shift_labels" not in call.keywords and not made.name.startswith(_DECODERS):
        # The model compares each token's logits with the next label, as if they stood one place earlier.
        rows = Aligned.at(logits.position.moved(-1), logits.but(rank=2))
        return _apply(
            call, "cross_entropy", call.site_of(None, "labels"), rows, labels if position_of(labels) else Array()
        )
    # Each token has its label, and the model flattens both.
    ids = as_array(run, call.site, labels)
    ids = Array(low=ids.low, high=ids.high, likely=ids.likely, site=ids.site) if is_per_token else Array()
    return _apply(call, "cross_entropy", made.site, as_tensor(run, logits).but(rank=2), ids)


def _by_problem_type(call: Call, made: Call, config: Config, logits: Value, labels: Array) -> Value:
    run = call.run
    problem, place = run.setting(config.attribute(run, "problem_type")), config.places.get("problem_type")
    if not (place and isinstance(problem, str) and problem in _PROBLEM_TYPES):
        problem, place = _inferred(run, config, labels), config.places.get("num_labels", made.site)
    if problem == "any" and not as_tensor(run, logits).is_logits:
        return apply_loss(call, "torch", None, logits, labels, reason="it is not known which loss the model picks")
    is_flattened = problem == _SINGLE_LABEL or (problem == "regression" and as_tensor(run, logits).units == 1)
    if is_flattened and labels.width == 1:
        labels = labels.copy(shape=(..., 1) if problem == "regression" else (None,))
    return _apply(call, problem, place, logits, labels)


def _inferred(run: Run, config: Config, labels: Array) -> str:
    """The library goes by the labels' dtype. Their form shows which one they must have, if the program is to run."""
    count = as_int(run.definite(config.attribute(run, "num_labels")))
    if count is None:
        return "any"
    if count == 1:
        return "regression"
    if labels.encoding == "ids" and labels.width == 1:
        return _SINGLE_LABEL
    return MULTI_LABEL if labels.encoding in ("one-hot", "multi-hot", "soft") else "classification"


def _apply(call: Call, name: str, place: Site, logits: Value, labels: Value) -> Value:
    return apply_loss(call, "torch", Loss(f"transformers.{name}", span_of(place)), logits, labels)

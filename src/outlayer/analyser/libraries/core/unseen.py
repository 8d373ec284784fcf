"""A model that is out of sight. The loss that takes its output shows what that is, and so how it may be read."""

from outlayer.analyser.engine import Call, External, Member, Unknown, replace_everywhere
from outlayer.analyser.libraries.core.analysis import rules_of
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.outputs.flow import SQUASHING
from outlayer.records import LOG, RESHAPE, Loss, Meaning

_ACTIVATIONS = {
    ("binary", "probabilities"): "sigmoid",
    ("categorical", "probabilities"): "softmax",
    ("categorical", "log-probabilities"): "log_softmax",
}


def learn_from_loss(call: Call, given: Tensor, loss: Loss) -> None:
    if given.stands_for is None or isinstance(given.stands_for, External) or loss.from_logits is None:
        return
    rules = rules_of(call.run)
    rule = rules.losses[loss.name]
    expects: str = "logits" if rule.flag and loss.from_logits else rule.expects
    meaning: Meaning = "binary" if rule.family == "binary" else "categorical"
    class_axis: int | None = rules.profile(rule.framework).class_axis
    match [step for step in given.steps if step.name not in (RESHAPE, LOG)]:
        case [step] if step.name in SQUASHING and step.axis == "classes" and expects != "logits":
            meaning, expects, class_axis = "binary" if step.name == "sigmoid" else "categorical", "logits", step.dim
        case steps if steps or given.is_bent or rule.family not in ("binary", "categorical"):
            return
    known = Tensor(layer=call.site, meaning=meaning, likely=True, has_batch=True, reason=given.stands_for.reason)
    if meaning == "categorical" and not given.is_rearranged:
        known = known.but(units="class", class_axis=1 if class_axis == 1 else -1)
    known = known.activated(_ACTIVATIONS.get((meaning, expects), "linear"), call.site, known.class_axis)
    _replace(call, given.stands_for, known.but(likely=True))


def without_meaning(tensor: Tensor) -> Tensor:
    """What one loss has shown is no evidence against the next."""
    steps = tuple(step for step in tensor.steps if step.place != tensor.layer)
    return Tensor(steps=steps, rank=tensor.rank, reason=tensor.reason)


def _replace(call: Call, output: Unknown, known: Tensor) -> None:
    replace_everywhere(call.run, output, known)
    result = output
    if isinstance(output, Member) and isinstance(output.owner, Unknown) and output.owner.parts:
        result = output.owner
        output.owner.parts |= {
            key: call.run.written(part, known) for key, part in output.owner.parts.items() if part is output
        }
    # A project's own model may add an activation when it is not training. A library's does not.
    if result.came_from and (result.reason or "").endswith("cannot be followed"):
        model, form = result.came_from
        model.results = {**model.results, form: call.run.written(result, known) if result is output else result}

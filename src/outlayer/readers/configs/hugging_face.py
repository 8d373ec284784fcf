"""A Hugging Face config.json, whose `problem_type` picks the loss for a head of logits."""

from outlayer.readers.configs.tree import Node
from outlayer.records import Loss, Output, Pairing, Span

_LOSSES = {
    "regression": "MSELoss",
    "single_label_classification": "CrossEntropyLoss",
    "multi_label_classification": "BCEWithLogitsLoss",
}
_CLASSIFIERS = ("ForSequenceClassification", "ForImageClassification", "ForTokenClassification")
_DEFAULT_LABELS = 2


def is_hugging_face(root: Node) -> bool:
    if root.get("transformers_version", "architectures", "id2label"):
        return True
    return bool(root.get("problem_type") and root.get("model_type", "num_labels") and not root.get("loss", "criterion"))


def has_model_arguments(block: Node) -> bool:
    """Whether a block of a team's config holds what `from_pretrained` is given to choose the head and the loss."""
    problem = block.get("problem_type")
    return bool(problem and (problem.text or "").lower() in _LOSSES and block.get("num_labels"))


def read_hugging_face(root: Node) -> list[Pairing]:
    architectures = root.get("architectures")
    architecture = architectures.items[0] if architectures and architectures.items else Node(root.span)
    name = architecture.text or ""
    problem = root.get("problem_type")
    if problem and problem.is_null:
        problem = None
    if not problem and not name.endswith(_CLASSIFIERS):
        return []
    span = (problem or architecture).span
    units, units_span = _label_count(root)
    per_token = name.endswith("ForTokenClassification")
    output = Output(units_span or span, units=units, units_span=units_span, rank=3 if per_token else 2)
    loss, reason = _loss_or_reason(problem, units, per_token)
    return [Pairing(span, "torch", output, Loss(loss, span, ignores_ids=per_token) if loss else None, reason=reason)]


def _label_count(root: Node) -> tuple[int | None, Span | None]:
    if (names := root.get("id2label")) and names.children:
        return len(names.children), names.span
    count = root.get("num_labels")
    return (count.count, count.span) if count else (_DEFAULT_LABELS, None)


def _loss_or_reason(problem: Node | None, units: int | None, per_token: bool) -> tuple[str | None, str | None]:
    if per_token and units == 1:  # a value head, as reinforcement learning uses
        return None, "with one label, the model is trained with another loss"
    if per_token:  # token classifiers ignore `problem_type`
        return "CrossEntropyLoss", None
    if problem:
        loss = _LOSSES.get((problem.text or "").lower())
        return loss, None if loss else "problem_type is not one that transformers knows"
    return ("MSELoss", None) if units == 1 else (None, "without problem_type, the labels' dtype picks the loss")

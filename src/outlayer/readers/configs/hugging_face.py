"""A Hugging Face config.json, whose `problem_type` picks the loss for a head of logits."""

from outlayer.readers.configs.tree import Node
from outlayer.records import Loss, Output, Pairing

_LOSSES = {
    "regression": "MSELoss",
    "single_label_classification": "CrossEntropyLoss",
    "multi_label_classification": "BCEWithLogitsLoss",
}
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
    if not problem and not name.endswith(
        ("ForSequenceClassification", "ForImageClassification", "ForTokenClassification")
    ):
        return []

    span = (problem or architecture).span
    units: int | None = _DEFAULT_LABELS
    units_span = None
    if (names := root.get("id2label")) and names.children:
        units, units_span = len(names.children), names.span
    elif count := root.get("num_labels"):
        units, units_span = count.count, count.span
    per_token = name.endswith("ForTokenClassification")
    output = Output(units_span or span, units=units, units_span=units_span, rank=3 if per_token else 2)

    if per_token and units == 1:  # a value head, as reinforcement learning uses
        return [Pairing(span, "torch", output, None, reason="with one label, the model is trained with another loss")]
    if per_token:  # these ignore `problem_type`
        loss: str | None = "CrossEntropyLoss"
    elif problem:
        loss = _LOSSES.get((problem.text or "").lower())
    else:
        loss = "MSELoss" if units == 1 else None
    if loss is None:
        reason = (
            "problem_type is not one that transformers knows"
            if problem
            else "without problem_type, the labels' dtype picks the loss"
        )
        return [Pairing(span, "torch", output, None, reason=reason)]
    return [Pairing(span, "torch", output, Loss(loss, span, ignores_ids=per_token))]

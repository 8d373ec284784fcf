"""What a Transformers checkpoint must be told about its head."""

from outlayer.advice.plan import Plan

MODEL_CLASSES = {
    "sample": "AutoModelForSequenceClassification",
    "token": "AutoModelForTokenClassification",
    "pixel": "AutoModelForSemanticSegmentation",
}


def has_own_loss(plan: Plan) -> bool:
    """Whether the model computes the plan's loss itself, once it is given labels."""
    if plan.loss_settings or plan.loss_key not in plan.dialect.problem_types or _is_one_vs_rest(plan):
        return False
    if plan.answers.per == "pixel":  # few architectures take anything but class ids
        return plan.takes_ids
    return plan.takes_ids or plan.loss.family != "categorical"


def head_settings(plan: Plan) -> dict[str, str]:
    """Arguments for `from_pretrained`, as code. The problem type also tells `pipeline` which activation to apply."""
    settings = {"num_labels": str(plan.units)}
    if plan.answers.per == "sample" and not _is_one_vs_rest(plan):
        by_family = {plan.rules.losses[loss].family: kind for loss, kind in plan.dialect.problem_types.items()}
        settings["problem_type"] = f'"{by_family.get(plan.loss.family, by_family["regression"])}"'
    return settings


def _is_one_vs_rest(plan: Plan) -> bool:
    """No problem type says this: the one with its loss means that an example can have several labels."""
    return plan.task.predicts == "class" and plan.loss.family == "binary" and plan.units == plan.classes

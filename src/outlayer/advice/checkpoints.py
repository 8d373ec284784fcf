"""What a Transformers checkpoint must be told about its head."""

from outlayer.advice.plan import Plan

MODEL_CLASSES = {
    "sample": "AutoModelForSequenceClassification",
    "token": "AutoModelForTokenClassification",
    "pixel": "AutoModelForSemanticSegmentation",
}


def has_own_loss(plan: Plan) -> bool:
    """Whether the model computes the plan's loss itself, once it is given labels."""
    if plan.loss_code or plan.loss_settings or plan.loss_name not in plan.dialect.problem_types:
        return False
    if plan.answers.per == "pixel":  # few architectures take anything but class ids
        return plan.takes_ids
    return plan.takes_ids or plan.loss.family != "categorical"


def head_settings(plan: Plan) -> dict[str, str]:
    """Arguments for `from_pretrained`, as code. The problem type also tells `pipeline` which activation to apply."""
    settings = {"num_labels": str(plan.units)}
    if plan.answers.per == "sample":
        by_family = {plan.rules.losses[loss].family: kind for loss, kind in plan.dialect.problem_types.items()}
        settings["problem_type"] = f'"{by_family.get(plan.loss.family, by_family["regression"])}"'
    return settings

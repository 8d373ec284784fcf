"""Refuse answers that do not fit the head, or each other."""

from outlayer.advice.answers import OptionError
from outlayer.advice.plan import Plan


def refuse_misfits(plan: Plan) -> None:
    _refuse_idle_options(plan)
    _refuse_contradictions(plan)
    _refuse_for_framework(plan)


def _refuse_idle_options(plan: Plan) -> None:
    """An option that would change nothing shows a misunderstanding, so it is refused."""
    answers, task = plan.answers, f"the task {plan.name}"
    if answers.classes and plan.classes is None:
        several = f" For {answers.classes} values, use --outputs {answers.classes}." if plan.outputs else ""
        raise OptionError("classes", f"{task} predicts numbers.{several} For classes, use --task multiclass.")
    if answers.outputs != 1 and plan.outputs is None:
        instead = "Use --classes." if plan.classes else "Leave it out."
        raise OptionError("outputs", f"{task} does not predict several values. {instead}")
    if answers.quantiles and plan.quantiles is None:
        raise OptionError("quantiles", f"{task} has no quantiles. Use --task quantile.")
    for option, limit in (("min", answers.min), ("max", answers.max)):
        if limit is not None and plan.limits is None:
            raise OptionError(option, f"{task} has no limits to set. Use --task bounded.")
    if answers.threshold and plan.threshold is None:
        raise OptionError("threshold", f"{task} with {plan.head.activation} has no threshold to set. Leave it out.")
    if answers.logits and not plan.from_logits:
        raise OptionError("logits", f"{plan.loss_name} cannot take logits for {task}. Leave it out.")


def _refuse_contradictions(plan: Plan) -> None:
    answers, task = plan.answers, f"the task {plan.name}"
    counts_classes = plan.head.nodes.per == "class" and (not plan.objective or plan.task.heads[0].nodes.per == "class")
    if plan.classes and counts_classes and not answers.classes:
        counted = "labels" if plan.task.predicts == "labels" else "classes"
        how = f" {plan.job.counting}" if plan.job else ""
        raise OptionError("classes", f"{task} needs the number of {counted}. Add it, as in --classes 10.{how}")
    if plan.classes and not counts_classes and plan.classes != 2:
        raise OptionError("classes", f"{task} has 2 classes, not {plan.classes}. Use --task multiclass.")
    if plan.limits and plan.limits[0] >= plan.limits[1]:
        low, high = plan.limits
        raise OptionError("max", f"the maximum, {high:g}, is not above the minimum, {low:g}. Give a higher one.")
    if plan.units < 1:
        raise OptionError("task", f"{task} has no nodes for these answers. Check `nodes` in its rules.")


def _refuse_for_framework(plan: Plan) -> None:
    framework, task = plan.answers.framework, f"the task {plan.name}"
    if framework == "torch" and not plan.rules.activations[plan.activation].torch:
        raise OptionError("framework", f"the activation {plan.activation} has no torch module. Add one to its rules.")
    if framework != "transformers":
        return
    cure = "or put the checkpoint's body into the snippet of --framework torch."
    if plan.activation != "linear" or plan.recipe.start:
        problem = f"a checkpoint's head has no activation, but {task} needs {plan.head.activation}"
        if plan.head.activation == "linear":
            problem = f"a checkpoint's head starts at random, but {task} must start at the mean"
        raise OptionError("framework", f"{problem}. Use --task regression, {cure}")
    if plan.answers.per == "token" and (plan.loss_code or not plan.takes_ids):
        problem = "for each token, a checkpoint takes one class id, with cross-entropy"
        raise OptionError("framework", f"{problem}. Use --task ner with integer labels, {cure}")
    if plan.answers.per == "pixel" and plan.classes is None:
        raise OptionError("framework", f"for each pixel, a checkpoint gives classes. Use --task segmentation, {cure}")

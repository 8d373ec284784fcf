"""Point to another loss when a label file shows the sign that it is made for."""

from outlayer.advice.heads import other_losses
from outlayer.advice.plan import Plan

RARE = 0.1  # the share of a rare class
MANY_ZEROS = 0.15  # their share
OUTLIERS = 0.005  # their share; a bell curve has about two in a million
OVER_DISPERSED = 2  # times the variance that Poisson counts have


def hints(plan: Plan) -> dict[str, str]:
    """Options to add, each with what in the labels calls for it."""
    if not plan.data or plan.answers.loss:
        return {}
    signs = _signs_in_classes(plan) if plan.classes else _signs_in_values(plan)
    whens = {name: plan.rules.objectives[name].when or "" for name in other_losses(plan)}
    return {f"--loss {name}": signs[when] for name, when in whens.items() if when in signs}


def _signs_in_classes(plan: Plan) -> dict[str, str]:
    assert plan.data
    shares = [found.share for found in plan.data.classes if found.count]
    if plan.answers.per == "pixel":
        return (
            {"masks": "The labels are masks, whose small regions count for little otherwise."}
            if plan.imbalanced
            else {}
        )
    if plan.task.predicts == "labels" and (typical := sorted(shares)[len(shares) // 2]) <= RARE:
        return {"rare-positives": f"The typical label is on only {typical:.1%} of the rows."}
    if plan.task.predicts == "class" and min(shares) <= RARE * max(shares) / (1 - RARE):
        return {"rare-positives": f"The rarest class has only {min(shares):.1%} of the rows."}
    return {}


def _signs_in_values(plan: Plan) -> dict[str, str]:
    values = plan.data and plan.data.values
    if not values or len(values.means) > 1:  # the figures pool the columns
        return {}
    if plan.task_name == "count":
        ratio = values.variance / values.mean
        why = f"The variance is {ratio:,.1f} times the mean. Poisson expects 1, once the features are accounted for."
        return {"over-dispersed": why} if ratio >= OVER_DISPERSED else {}
    if values.zeros >= MANY_ZEROS and values.low == 0:
        return {"many-zeros": f"{values.zeros:.0%} of the labels are exactly 0."}
    if values.outliers >= OUTLIERS:
        return {"outliers": f"{values.outliers:.1%} of the labels lie far from the others."}
    return {}

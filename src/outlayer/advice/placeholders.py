"""Fill in the $names in the rules' code and prose."""

from string import Template

from outlayer.advice.plan import DEFAULT_THRESHOLD, Plan

# The axes before the features, which are always last.
AXES = {"sample": ("examples",), "token": ("examples", "tokens"), "pixel": ("examples", "height", "width")}


def fill(text: str, plan: Plan) -> str:
    per = plan.answers.per
    low, high = plan.limits or (0, 1)
    # Not reshape(-1, 1), which would take labels of several columns in silence.
    column = "y_train.reshape(len(x), 1)" if per == "sample" else "y_train[..., None]"
    values = {
        "rows": "y_train" if plan.label_width else column,
        "axes": 0 if per == "sample" else tuple(range(len(AXES[per]))),
        "item": "example" if per == "sample" else per,
        "classes": plan.classes,
        "last": plan.classes and plan.classes - 1,
        "outputs": f"A row of {plan.label_width} numbers" if plan.label_width else "One number",
        "min": number(low),
        "max": number(high),
        "quantiles": list(plan.quantiles or ()),
        "threshold": plan.threshold or DEFAULT_THRESHOLD,
        "logit": plan.logit_threshold,
    }
    is_converted = plan.data or (per == "token" and plan.answers.framework == "transformers")
    return Template(text).safe_substitute(values).rstrip().replace("y_train", "labels" if is_converted else "y_train")


def input_shape(plan: Plan) -> str:
    return _shape(*AXES[plan.answers.per], "channels" if plan.answers.per == "pixel" else "features")


def label_shape(plan: Plan) -> str:
    width = plan.label_width
    if data := plan.data:
        if data.form == "sequences":
            return "a sequence of tags for each example"
        width = len(data.columns) if len(data.columns) > 1 and not data.packed else None
    return _shape(*AXES[plan.answers.per], *([str(width)] if width else []))


def number(value: float) -> str:
    return str(value).removesuffix(".0")


def _shape(*sizes: str) -> str:
    return f"({', '.join(sizes)}{',' if len(sizes) == 1 else ''})"

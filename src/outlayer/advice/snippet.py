"""Assemble the program: the recipe's NumPy before and after, and the framework's training between them."""

from outlayer.advice import keras_code, torch_code
from outlayer.advice.layout import Conversion
from outlayer.advice.placeholders import example_axes, fill, input_shape, label_shape, labels_name
from outlayer.advice.plan import Plan
from outlayer.advice.weighting import weights

FRAMEWORKS = {"keras": keras_code, "torch": torch_code}


def write_snippet(plan: Plan) -> str:
    framework, conversion = FRAMEWORKS[plan.answers.framework], _conversion(plan)
    definitions = [conversion.definition, *(fill(code, plan) for code in framework.definitions(plan))]
    blocks = [
        # Two blank lines around a definition, one between other blocks.
        *(f"\n{code}\n" for code in definitions if code),
        _shapes(plan),
        "\n".join(conversion.lines),
        _inputs(plan, conversion.drops_rows),
        weights(plan),
        fill(plan.recipe.targets, plan),
        fill(plan.recipe.start, plan),
        framework.model(plan),
        framework.training(plan, y="y" if plan.recipe.targets else labels_name(plan)),
        f"{framework.outputs(plan)}\n{_predictions(plan)}\n{conversion.back}".rstrip(),
    ]
    body = "\n\n".join(filter(None, blocks)).replace("\n" * 4, "\n" * 3)
    imports = [line for line in framework.IMPORTS if "numpy" not in line or "np." in body]
    return "\n".join([*imports, "", body, ""])


def _conversion(plan: Plan) -> Conversion:
    if not plan.data:
        return Conversion([])
    from outlayer.advice.conversion import convert  # loads the label reader, which other advice does without

    return convert(plan, plan.data)


def _shapes(plan: Plan) -> str:
    origin = ", as in the file" if plan.data else ""
    return f"""\
# Define these NumPy arrays first. From pandas, use .to_numpy().
# x_train, x_test: {input_shape(plan)}, numbers with no NaN
# y_train: {label_shape(plan)}{origin}"""


def _inputs(plan: Plan, drops_rows: bool) -> str:
    axes, cast, train, test = example_axes(plan), "", "x_train", "x_test"
    if plan.data:
        # Rows are dropped first, since those of totals or blanks would spoil the mean.
        cast = f"""\
# Beside numbers, the booleans from pd.get_dummies make an array of objects.
x, x_new = x_train{"[labelled]" if drops_rows else ""}.astype(float), x_test.astype(float)
"""
        train, test = "x", "x_new"
    return f"""\
{cast}# Standardise the inputs.
mean, std = {train}.mean(axis={axes}), {train}.std(axis={axes})
std[std == 0] = 1
x, x_new = ({train} - mean) / std, ({test} - mean) / std"""


def _predictions(plan: Plan) -> str:
    code = fill(plan.recipe.predictions, plan)
    if plan.outputs != 1:
        return code
    # A single value loses the axis that it was given for the loss.
    like_labels = "reshape(-1, *y_train.shape[1:])" if plan.answers.per == "sample" else "squeeze(-1)"
    source = "outputs" if code == "predictions = outputs" else "predictions"
    return ("" if source == "outputs" else f"{code}\n") + f"predictions = {source}.{like_labels}"

"""Write the program for a plan, from the Jinja templates in templates/."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from minijinja import Environment

from outlayer.advice import checkpoints, placeholders
from outlayer.advice.layout import lay_out, literal, sort_imports
from outlayer.advice.plan import Plan

TEMPLATES = Path(__file__).with_name("templates")
TRAINING = {
    "hidden": 64,
    "learning_rate": 0.01,
    "last_learning_rate": 0.002,
    "most_epochs": 200,
    "patience": 20,
    "last_epochs": 40,
}


def write_snippet(plan: Plan) -> str:
    if plan.answers.framework != "transformers":
        return _render("snippet", plan)
    return _render(
        "transformers",
        plan,
        model_class=checkpoints.MODEL_CLASSES[plan.answers.per],
        head_settings=checkpoints.head_settings(plan),
        has_own_loss=checkpoints.has_own_loss(plan),
    )


def write_script(plan: Plan) -> str:
    from outlayer.advice.script import script_context

    plan = replace(plan, for_script=True)
    return _render("script", plan, **script_context(plan))


def _render(template: str, plan: Plan, **more: Any) -> str:
    conversion = None
    if plan.data:
        from outlayer.advice.conversion import Conversion  # it loads the label reader, which other advice does without

        conversion = Conversion(plan, plan.data)
    labels = placeholders.fill("y_train", plan)
    context: dict[str, Any] = {
        "plan": plan,
        "data": plan.data,
        "conversion": conversion,
        "framework": plan.answers.framework,
        "per": plan.answers.per,
        "labels": labels,
        "y": "y" if plan.recipe.targets else labels,
        "fill": partial(placeholders.fill, plan=plan),
        "input_shape": placeholders.input_shape(plan),
        "label_shape": placeholders.label_shape(plan),
        "stratify": "",
        "more_imports": [],
    }
    return lay_out(_templates().render_template(f"{template}.py.jinja", **TRAINING | context | more))


@cache
def _templates() -> Environment:
    return Environment(
        loader=lambda name: (TEMPLATES / name).read_text(encoding="utf-8"),
        filters={
            "literal": literal,
            "literals": lambda texts: ", ".join(map(literal, texts)),
            "sort_imports": sort_imports,
            "number": placeholders.number,
        },
        line_statement_prefix="%",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined_behavior="strict",
    )

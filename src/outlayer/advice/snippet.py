"""Write the program for a plan, from the Jinja templates in templates/."""

from functools import cache, partial
from pathlib import Path

from minijinja import Environment

from outlayer.advice import placeholders
from outlayer.advice.layout import lay_out, literal
from outlayer.advice.plan import Plan

TEMPLATES = Path(__file__).with_name("templates")
TRAINING = {"hidden": 64, "learning_rate": 0.003, "epochs": 40, "batch_size": 32}


def write_snippet(plan: Plan) -> str:
    conversion = None
    if plan.data:
        from outlayer.advice.conversion import Conversion  # it loads the label reader, which other advice does without

        conversion = Conversion(plan, plan.data)
    source = _templates().render_template(
        "snippet.py.jinja",
        plan=plan,
        data=plan.data,
        conversion=conversion,
        framework=plan.answers.framework,
        per=plan.answers.per,
        fill=partial(placeholders.fill, plan=plan),
        input_shape=placeholders.input_shape(plan),
        label_shape=placeholders.label_shape(plan),
        **TRAINING,
    )
    return lay_out(source if "np." in source else source.replace("import numpy as np\n", ""))


@cache
def _templates() -> Environment:
    return Environment(
        loader=lambda name: (TEMPLATES / name).read_text(encoding="utf-8"),
        filters={
            "literal": literal,
            "literals": lambda texts: ", ".join(map(literal, texts)),
            "number": placeholders.number,
        },
        line_statement_prefix="%",
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined_behavior="strict",
    )

"""Recommend an output layer."""

import os
from collections.abc import Callable, Sequence

from outlayer.advice.answers import Answers, OptionError, read_answers
from outlayer.advice.heads import make_plan
from outlayer.advice.recommendation import Recommendation, recommend
from outlayer.rules import Rules, load_rules

__all__ = ["Recommendation", "suggest"]


def suggest(
    task: str | None = None,
    *,
    data: str | os.PathLike[str] | None = None,
    target: str | int | Sequence[str | int] | None = None,
    encoding: str | None = None,
    classes: int | None = None,
    outputs: int | None = None,
    labels: str | None = None,
    min: float | None = None,
    max: float | None = None,
    quantiles: Sequence[float] | str | None = None,
    per: str = "sample",
    threshold: float | None = None,
    activation: str | None = None,
    loss: str | None = None,
    logits: bool = False,
    framework: str = "keras",
    rules: Rules | str | os.PathLike[str] | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Recommendation:
    """The nodes, activation and loss for a task or a label file, with a program that trains them.

    The arguments are the options of `outlayer suggest`. Raises `OutlayerError` if one is wrong or does not apply.
    While `data` is read, another thread calls `on_progress` with the share that is done.
    """
    answers = read_answers(**{name: value for name, value in locals().items() if name in Answers.model_fields})
    known, rules_file = (rules, None) if isinstance(rules, Rules) else (load_rules(rules), rules)
    if data is None:
        if answers.target or encoding:
            raise OptionError("target" if answers.target else "encoding", "this needs a label file. Add --data PATH.")
        return recommend(make_plan(answers, known))
    from outlayer.advice.data import plan_for, read_data

    return recommend(plan_for(read_data(answers, known, on_progress), answers, known), rules_file)

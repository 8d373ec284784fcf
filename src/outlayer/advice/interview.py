"""The wizard's questions, in order. It knows nothing of terminals: `ask` shows a question and returns the reply."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from outlayer.advice.answers import Answers, OptionError, read_answers
from outlayer.advice.command import option_text
from outlayer.advice.data import plan_for
from outlayer.advice.heads import make_plan, recipe_of
from outlayer.advice.placeholders import number
from outlayer.advice.plan import DEFAULT_QUANTILES, Plan, is_circular, uses
from outlayer.advice.prompts import Ask, Prompt, Replies, choose, chosen, prompt_for
from outlayer.labels import Labels, column_names
from outlayer.labels.wording import listed_columns, printable
from outlayer.rules import Rules
from outlayer.rules.schema import Size

MOST_OFFERED = 20  # columns on a line each; more are listed in a paragraph
Reader = Callable[[Answers], Labels]


def interview(rules: Rules, ask: Ask, read_file: Reader) -> tuple[Answers, Plan]:
    """At most five questions, of which the last is for the framework."""
    return Replies(ask).run(partial(_questions, rules, cache(read_file)))


def _questions(rules: Rules, read_file: Reader, ask: Ask) -> tuple[Answers, Plan]:
    kind = choose(ask, prompt_for(rules, "kind"))
    if kind == "file":
        answers, data = _ask_file(rules, ask, read_file)
        return _ask_framework(rules, ask, answers, lambda answers: plan_for(data, answers, rules))
    answers = _ask_sizes(rules, ask, _ask_task(rules, ask, kind))
    return _ask_framework(rules, ask, answers, lambda answers: make_plan(answers, rules))


def _ask_task(rules: Rules, ask: Ask, kind: str) -> str:
    predicts = "values"
    if kind == "category":
        predicts = "labels" if choose(ask, prompt_for(rules, "several")) == "yes" else "class"
    entries = {name: rules.job(name) or rules.tasks[name] for name in [*rules.tasks, *rules.jobs]}
    fitting = (name for name in entries if rules.task_of(name).predicts == predicts)
    return choose(
        ask, prompt_for(rules, "task", {name: entries[name].choice or entries[name].summary for name in fitting})
    )


def _ask_sizes(rules: Rules, ask: Ask, name: str) -> Answers:
    task, job = rules.task_of(name), rules.job(name)
    head = task.heads[0]
    given: dict[str, Any] = {"task": name, "framework": next(iter(head.loss))}

    def ask_for(topic: Size, parse: Callable[[str], dict[str, str]], default: str = "") -> None:
        def read(reply: str) -> dict[str, str]:
            options = parse(reply)
            make_plan(read_answers(**given | options), rules)
            return options

        prompt = prompt_for(rules, topic, default=default)
        given.update(ask(replace(prompt, hint=job.counting) if job else prompt, read))

    if head.nodes.per == "class":
        ask_for("labels" if task.predicts == "labels" else "classes", lambda reply: {"classes": reply})
    elif head.nodes.per == "output":
        ask_for("outputs", lambda reply: {"outputs": reply}, "1")
    elif head.nodes.per == "quantile":
        ask_for("quantiles", lambda reply: {"quantiles": reply}, option_text(DEFAULT_QUANTILES))
    if uses(recipe := recipe_of(task, head, rules), "min", "max"):
        ask_for("period" if is_circular(recipe) else "limits", _limits, " ".join(map(number, recipe.default_limits)))
    return read_answers(**given)


def _limits(reply: str) -> dict[str, str]:
    match reply.replace("..", " ").replace(" to ", " ").replace(",", " ").split():
        case [low, high]:
            return {"min": low, "max": high}
    raise OptionError("min", f"{reply!r} is not two numbers. Type the lowest, a space, and the highest.")


def _ask_file(rules: Rules, ask: Ask, read_file: Reader) -> tuple[Answers, Labels]:
    """The path, the column if there are several, and the task if it is a close call."""

    def read(path: Path, target: str | None = None, task: str | None = None) -> tuple[Answers, Labels]:
        answers = read_answers(data=path, target=target, task=task)
        data = read_file(answers)
        plan_for(data, answers, rules)  # a refusal makes the question come again
        return answers, data

    def open_file(reply: str) -> tuple[Path, tuple[str, ...]]:
        path = _path(reply)
        if len(names := column_names(path)) <= 1:
            read(path)
        return path, names

    path, names = ask(replace(prompt_for(rules, "path"), completes="paths"), open_file)
    answers, data = ask(_column_prompt(rules, names), partial(read, path)) if len(names) > 1 else read(path)
    if not (other := data.runner_up):
        return answers, data
    choices = {data.task: f"{data.task}: {data.reason}", other.task: f"{other.task}, if {other.condition}"}

    def settle(reply: str) -> tuple[Answers, Labels]:
        if chosen(reply, choices) == data.task:
            return answers, data
        return read(path, next(iter(answers.target), None), other.task)

    return ask(prompt_for(rules, "close_call", choices, default="1"), settle)


def _column_prompt(rules: Rules, names: tuple[str, ...]) -> Prompt:
    prompt = replace(prompt_for(rules, "column"), completes=tuple(name for name in names if name.isprintable()))
    if any(names) and len(names) <= MOST_OFFERED:
        return replace(prompt, choices={str(at): printable(name) or "(no name)" for at, name in enumerate(names)})
    return replace(prompt, hint=f"{prompt.hint} {listed_columns(names)}")


def _path(reply: str) -> Path:
    """As typed, or with the quotes and backslashes that a terminal adds to a file that is dropped on it."""
    spellings = (os.path.expanduser(text) for text in (reply, reply.strip("'\""), reply.replace("\\", "")))
    return Path(next(filter(os.path.exists, spellings), reply))


def _ask_framework(rules: Rules, ask: Ask, answers: Answers, plan: Callable[[Answers], Plan]) -> tuple[Answers, Plan]:
    """Offers those that can express the answers. A task that names one framework is taken to be for that one."""
    named = plan(answers).task.heads[0].loss
    titles, plans = {}, {}
    for name, title in rules.wizard["framework"].choices.items():
        with suppress(OptionError):
            if name in named or len(named) > 1:
                with_it = answers.model_copy(update={"framework": name})
                plans[name], titles[name] = (with_it, plan(with_it)), title
    return plans[choose(ask, prompt_for(rules, "framework", titles, default="1"))]

"""What the rules say about everything, or about one task, idea, activation, loss, metric or lint rule."""

import math
from collections.abc import Callable, Mapping, Sequence

from outlayer.advice.curves import COMPUTABLE, ROWWISE, Point, evaluate
from outlayer.advice.heads import loss_of
from outlayer.errors import OutlayerError, did_you_mean
from outlayer.reports.page import Page
from outlayer.rules import Rules
from outlayer.rules.schema import UNBOUNDED, Bounds, Head, LossRule, simplify

EXAMPLE_ROW = (1.0, 3.0, 2.0)
PLOTTED_INPUTS = [step / 20 for step in range(-80, 81)]
EXPECTS = {
    "logits": "Logits, so no activation.",
    "probabilities": "Probabilities, from sigmoid or softmax.",
    "log-probabilities": "Log-probabilities, from log_softmax.",
    "rates": "A positive rate, from exponential or softplus.",
    "positive values": "Values above zero, such as probabilities or rates.",
    "scores": "Scores that can be negative, from linear or tanh.",
    "anything": "Any values.",
}
LABELS = {
    "ids": "Class ids from 0.",
    "rows": "One-hot or soft rows.",
    "ids-or-rows": "Class ids from 0, or one-hot or soft rows of floats.",
    "like-output": "The shape of the output.",
}


def print_listing(rules: Rules, page: Page) -> None:
    sections = {
        "Tasks": {name: (rules.job(name) or rules.tasks[name]).summary for name in [*rules.tasks, *rules.jobs]},
        "Ideas": {name: concept.summary for name, concept in rules.concepts.items()},
        "Activations": {name: activation.summary for name, activation in rules.activations.items()},
        "Choices of --loss": {name: objective.summary for name, objective in rules.objectives.items()},
        **{f"{profile.title} losses": _own_losses(name, rules) for name, profile in rules.frameworks.items()},
        "Metrics": {name: score.summary for name, score in rules.scores.items()},
        "Lint rules": {name: check.summary for name, check in rules.checks.items()},
    }
    for title, entries in sections.items():
        page.line(title, "bold")
        column = min(max(map(len, entries), default=0) + 4, 30)
        for name, summary in entries.items():
            page.field(f"  {name}", summary or "-", indent=column if page.width - column >= 30 else 4)
        page.line()
    page.paragraph("For more on any of these, run: outlayer explain NAME")


def _own_losses(framework: str, rules: Rules) -> dict[str, str]:
    """Without those of other libraries, which are dotted, and those that lint names itself, which have spaces."""
    own = {}
    for key, loss in rules.losses.items():
        module, _, name = key.rpartition(".")
        is_own = not module or rules.framework_named(module) == framework  # JAX keeps its losses in optax
        if is_own and loss.framework in (framework, None) and not name.startswith("hand-written"):
            own[name] = loss.summary
    return own


def print_explanation(name: str, values: Sequence[float], rules: Rules, page: Page) -> None:
    """A name can mean more than one thing, as `mse` does in several frameworks. All are shown."""
    activation = rules.activation_named(name)
    task, job = rules.task_named(name), rules.job_named(name)

    def called(entries: Mapping[str, object]) -> list[str]:
        spellings = {key: (key, *getattr(entry, "names", ())) for key, entry in entries.items()}
        return [key for key, names in spellings.items() if simplify(name) in map(simplify, names)]

    meanings: list[tuple[Callable[[str, Rules, Page], None], Sequence[str | None]]] = [
        (_task, [task]),
        (_job, [None if task else job]),
        (_concept, called(rules.concepts)),
        (_activation, [activation]),
        (_objective, [rules.objective_named(name)]),
        (_loss, rules.losses_called(name)),
        (_score, called(rules.scores)),
        (_check, called(rules.checks)),
    ]
    found = [(show, key) for show, keys in meanings for key in keys if key]
    if not found:
        hint = did_you_mean(name, rules.names())
        raise OutlayerError(f"there is nothing named '{name}'.{hint} `outlayer explain` lists the names.")
    if values and activation not in COMPUTABLE:
        raise OutlayerError(f"--values: this works only with {', '.join(COMPUTABLE)}. Leave it out for '{name}'.")
    for position, (show, key) in enumerate(found):
        if position:
            page.line()
        show(key, rules, page)
    if activation in COMPUTABLE:
        _numbers(activation, values, page)


def _heading(name: str, kind: str, summary: str, page: Page) -> None:
    page.paragraph(f"{name} ({kind})", "bold")
    page.paragraph(summary)
    page.line()


def _task(name: str, rules: Rules, page: Page) -> None:
    task = rules.tasks[name]
    _heading(name, "task", task.summary, page)
    heads: dict[str, list[Head]] = {}
    for head in task.heads:
        heads.setdefault(head.activation, []).append(head)
    for position, (activation, variants) in enumerate(heads.items()):
        head = variants[0]
        why = head.why and head.why.activation
        reason = head.tradeoff if position else why
        page.field("Or use" if position else "Activation", reason or "", lead=activation)
        page.field("Nodes", head.nodes.describe())
        _losses_by_framework(variants, rules, page)
        page.field("Metrics", ", ".join(head.metrics))
        page.line()
    for activation, why in task.ruled_out.items():
        page.field("Never", why, lead=activation)
    page.field("Or --loss", ", ".join(key for key in rules.objectives if name in _tasks_of(key, rules)))
    page.field("Also called", ", ".join(task.aliases))
    classes = " --classes 10" if task.heads[0].nodes.per == "class" else ""
    page.field("Try", f"outlayer suggest --task {name}{classes}")


def _losses_by_framework(heads: Sequence[Head], rules: Rules, page: Page) -> None:
    for framework, dialect in rules.dialects.items():
        if not dialect.problem_types:  # a checkpoint has no losses of its own
            losses = filter(None, (loss_of(head, framework, rules) for head in heads))
            page.field(dialect.title, " or ".join(dict.fromkeys(loss.removeprefix("snippet.") for loss in losses)))


def _job(name: str, rules: Rules, page: Page) -> None:
    job = rules.jobs[name]
    _heading(name, "task", job.summary, page)
    overlapping = f", or {job.overlapping} if they overlap" if job.overlapping else ""
    page.field("Head", f"That of {job.task} for each {job.per}{overlapping}. {job.counting}")
    page.field("Loss", job.loss or "")
    page.field("Metrics", ", ".join(job.metrics))
    for title, tip in job.tips.items():
        page.field(title, tip)
    page.field("Also called", ", ".join(job.aliases))
    page.field("Try", f"outlayer suggest --task {name} --classes 9")


def _concept(name: str, rules: Rules, page: Page) -> None:
    concept = rules.concepts[name]
    _heading(name, "idea", concept.summary, page)
    for title, text in concept.uses.items():
        page.field(title, text)


def _objective(name: str, rules: Rules, page: Page) -> None:
    objective, tasks = rules.objectives[name], _tasks_of(name, rules)
    _heading(name, "choice of --loss", objective.summary, page)
    per = "" if "sample" in objective.per else f", for each {' or '.join(objective.per)}"
    page.field("Used for", ", ".join(tasks) + per, objective.needs)
    _losses_by_framework([head for task in tasks for head in _heads_with(name, task, rules)], rules, page)
    page.field("Caution", objective.caution)
    page.field("Also called", ", ".join(objective.aliases))


def _heads_with(objective_name: str, task: str, rules: Rules) -> list[Head]:
    objective = rules.objectives[objective_name]
    own = [head for head in rules.tasks[task].heads if {*objective.means} & {*head.loss.values()}]
    return [*own, *(head for head in objective.heads if task in head.tasks)]


def _tasks_of(objective: str, rules: Rules) -> list[str]:
    return [task for task in rules.tasks if _heads_with(objective, task, rules)]


def _activation(name: str, rules: Rules, page: Page) -> None:
    activation = rules.activations[name]
    _heading(name, "activation", activation.summary, page)
    page.field("Formula", activation.formula)
    page.field("Range", _range(activation.range))
    page.field("Gradient", activation.gradient)
    page.field("As output", activation.as_output)
    page.field("As hidden", activation.as_hidden)
    page.field("Also covers", ", ".join(activation.names))


def _range(bounds: Bounds) -> str:
    low, high = bounds
    if bounds == UNBOUNDED:
        return "Any value."
    if math.isinf(high) or math.isinf(low):
        return f"From {low:g} up." if math.isinf(high) else f"Up to {high:g}."
    return f"From {low:g} to {high:g}."


def _numbers(name: str, values: Sequence[float], page: Page) -> None:
    from outlayer.reports import plots

    page.line()
    if name in ROWWISE:
        points = evaluate(name, values or EXAMPLE_ROW)
        if all(math.isfinite(point.value) for point in points):
            page.line(plots.bars(points, page.width))
    else:
        points = evaluate(name, values)
        page.line(plots.curves(evaluate(name, PLOTTED_INPUTS), page.width))
    if points:
        _table(points, page)


def _table(points: Sequence[Point], page: Page) -> None:
    def decimal(value: float) -> str:
        return f"{value + 0.0:.4f}" if abs(value) < 1e9 else f"{value:.4e}"

    page.line()
    page.line(f"{'x':>13} {'f(x)':>15} {'gradient':>15}", "cyan")
    for point in points:
        page.line(f"{point.x:>13.10g} {decimal(point.value):>15} {decimal(point.gradient):>15}")


def _loss(name: str, rules: Rules, page: Page) -> None:
    loss = rules.losses[name]
    kind = f"{rules.frameworks[loss.framework].title} loss" if loss.framework else "loss"
    _heading(name.removeprefix("snippet."), kind, loss.summary, page)
    page.field("Expects", _expects(loss))
    page.field("Labels", LABELS.get(loss.labels, ""))

    def has_it(heads: Sequence[Head]) -> bool:
        return any(loss_of(head, framework, rules) == name for head in heads for framework in rules.dialects)

    users = [key for key, task in rules.tasks.items() if has_it(task.heads)]
    users += [f"--loss {key}" for key, objective in rules.objectives.items() if has_it(objective.heads) and not users]
    page.field("Used for", ", ".join(users))
    page.field("Also covers", ", ".join(loss.names))


def _expects(loss: LossRule) -> str:
    if loss.flag is None:
        return EXPECTS[loss.expects]
    usual, other = ("logits", loss.expects) if loss.flag.default else (loss.expects, "logits")
    switched = EXPECTS[other][0].lower() + EXPECTS[other][1:]
    return f"{EXPECTS[usual]} With {loss.flag.name}={not loss.flag.default}: {switched}"


def _score(name: str, rules: Rules, page: Page) -> None:
    score = rules.scores[name]
    _heading(name, "metric", score.summary, page)
    names = {name, *(key for key, other in rules.scores.items() if other.if_imbalanced == name)}
    users = [key for key, task in rules.tasks.items() if any(names & {*head.metrics} for head in task.heads)]
    page.field("Used for", ", ".join(users + [key for key, job in rules.jobs.items() if name in job.metrics]))
    if score.if_imbalanced:
        page.field("Or use", f"{score.if_imbalanced}, if a class is rare.")


def _check(name: str, rules: Rules, page: Page) -> None:
    check = rules.checks[name]
    _heading(name, f"lint rule, {check.severity}", check.summary, page)
    page.paragraph(check.why)
    for title, style, example in (("Wrong", "bold red", check.wrong), ("Right", "bold green", check.right)):
        if example:
            page.line()
            page.line(title, style)
            page.code(example)

"""Names that one part of the rules uses and another must define."""

from collections.abc import Collection, Iterator
from string import Template

from outlayer.errors import did_you_mean
from outlayer.records import STEPS
from outlayer.rules.schema import Head, Rules

KeyPath = tuple[str | int, ...]
Reference = tuple[KeyPath, str, str, Collection[str]]  # where, what kind, the name used, the names defined

PLACEHOLDERS = ("rows", "axes", "item", "classes", "last", "outputs", "min", "max", "quantiles", "threshold", "logit")


def broken_references(rules: Rules) -> Iterator[tuple[KeyPath, str]]:
    """Where each unknown name is, and what to do about it."""
    sections = (_in_losses, _in_libraries, _in_tasks, _in_objectives, _in_jobs, _in_scores, _in_code)
    for path, kind, name, known in (reference for section in sections for reference in section(rules)):
        if name not in known:
            advice = did_you_mean(name, known) or f" Use one of {', '.join(known)}."
            yield path, f"there is no {kind} '{name}'.{advice}"


def _in_tasks(rules: Rules) -> Iterator[Reference]:
    for name, task in rules.tasks.items():
        if simpler := task.with_two_classes:
            yield ("tasks", name, "with_two_classes", "task"), "task", simpler.task, rules.tasks
        for index, head in enumerate(task.heads):
            yield from _in_head(("tasks", name, "heads", index), head, rules)


def _in_head(path: KeyPath, head: Head, rules: Rules) -> Iterator[Reference]:
    yield (*path, "activation"), "activation", head.activation, rules.activations
    if head.recipe is not None:
        yield (*path, "recipe"), "recipe", head.recipe, rules.recipes
    for position, metric in enumerate(head.metrics):
        yield (*path, "metrics", position), "score", metric, rules.scores
    for framework, loss in head.loss.items():
        known = _losses_of(rules, rules.dialects[framework].profile if framework in rules.dialects else framework)
        yield (*path, "loss", framework), "framework", framework, [*rules.frameworks, *rules.dialects]
        yield (*path, "loss", framework), f"{framework} loss", loss, known


def _in_objectives(rules: Rules) -> Iterator[Reference]:
    for name, objective in rules.objectives.items():
        for index, head in enumerate(objective.heads):
            yield from _in_head(path := ("objectives", name, "heads", index), head, rules)
            for position, task in enumerate(head.tasks):
                yield (*path, "tasks", position), "task", task, rules.tasks
    for name, dialect in rules.dialects.items():
        yield ("dialects", name, "profile"), "framework", dialect.profile, rules.frameworks
        for theirs, own in dialect.losses.items():
            yield ("dialects", name, "losses", theirs), "loss", own, rules.losses


def _in_jobs(rules: Rules) -> Iterator[Reference]:
    for name, job in rules.jobs.items():
        yield ("jobs", name, "task"), "task", job.task, rules.tasks
        yield ("jobs", name, "overlapping"), "task", job.overlapping or job.task, rules.tasks
        for key in ("metrics", "scores"):
            for position, score in enumerate(getattr(job, key)):
                yield ("jobs", name, key, position), "score", score, rules.scores


def _in_losses(rules: Rules) -> Iterator[Reference]:
    for name, loss in rules.losses.items():
        if loss.framework is not None:
            yield ("losses", name, "framework"), "framework", loss.framework, rules.frameworks
        for framework in loss.code:
            yield ("losses", name, "code", framework), "framework", framework, [*rules.frameworks, *rules.dialects]
        for kind, twin in loss.twins.items():
            yield ("losses", name, "twins", kind), "loss", twin, rules.losses
    for name, profile in rules.frameworks.items():
        for key in ("binary_loss", "ids_loss", "rows_loss", "regression_loss"):
            yield ("frameworks", name, key), f"{name} loss", getattr(profile, key), _losses_of(rules, name)


def _in_libraries(rules: Rules) -> Iterator[Reference]:
    meanings: dict[str, Collection[str]] = {
        "loss": rules.losses,
        "metric": rules.metrics,
        "activation": rules.activations,
        "step": STEPS,
    }
    for library, model in rules.libraries.items():
        for name, row in model.rows.items():
            path = ("libraries", library, "rows", name)
            if row.framework is not None:
                yield (*path, "framework"), "framework", row.framework, rules.frameworks
            if row.also is not None:
                yield (*path, "also"), "loss", row.also, rules.losses
            if row.applies is not None or row.role == "step":
                yield (*path, "applies"), row.role, row.applies or "", meanings.get(row.role, ())


def _losses_of(rules: Rules, framework: str) -> list[str]:
    return [name for name, loss in rules.losses.items() if loss.framework in (framework, None)]


def _in_scores(rules: Rules) -> Iterator[Reference]:
    for name, score in rules.scores.items():
        if score.if_imbalanced is not None:
            yield ("scores", name, "if_imbalanced"), "score", score.if_imbalanced, rules.scores
    for name, recipe in rules.recipes.items():
        for position, printed in enumerate(recipe.scores):
            yield ("recipes", name, "scores", position), "score", printed, rules.scores


def _in_code(rules: Rules) -> Iterator[Reference]:
    pieces: dict[KeyPath, str] = {}
    for name, recipe in rules.recipes.items():
        pieces |= {("recipes", name, part): getattr(recipe, part) for part in ("targets", "start", "predictions")}
    for name, score in rules.scores.items():
        pieces |= {("scores", name, part): getattr(score, part) for part in ("keras", "keras_logits", "code")}
    for name, loss in rules.losses.items():
        pieces |= {("losses", name, "code", framework): code for framework, code in loss.code.items()}
    for path, code in pieces.items():
        for placeholder in Template(code).get_identifiers():
            yield path, "placeholder", placeholder, PLACEHOLDERS

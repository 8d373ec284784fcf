"""Choose the head that fits the answers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from outlayer.advice import refusals
from outlayer.advice.answers import Answers, OptionError
from outlayer.advice.plan import Plan
from outlayer.errors import did_you_mean
from outlayer.rules import Rules
from outlayer.rules.schema import Head, Recipe, Task


def make_plan(answers: Answers, rules: Rules, padded: bool = False) -> Plan:
    """With `padded`, the labels are sequences of unequal length, whatever the task."""
    name = task = require_task_or_job(answers.task, rules)
    if job := rules.job(name):
        if answers.per not in ("sample", job.per):
            raise OptionError("per", f"the task {name} has a label for each {job.per}. Leave it out.")
        answers, padded = answers.model_copy(update={"per": job.per}), padded or job.padded
        task = job.overlapping if job.overlapping and answers.labels == "multi-hot" else job.task
    plan = _choose(list(_candidates(rules, answers, name, task, padded)), name, answers, rules)
    simpler = plan.task.with_two_classes
    if simpler and answers.classes == 2 and plan.labels == "integer":
        name = name if job else simpler.task
        plan = _choose(list(_candidates(rules, answers, name, simpler.task, padded)), name, answers, rules)
        plan = replace(plan, note=simpler.why if plan.units == 1 else "")
    refusals.refuse_misfits(plan)
    return plan


def require_task_or_job(word: str | None, rules: Rules) -> str:
    """A task wins over a job of the same name, since it can only be the user's own."""
    names = list(dict.fromkeys([*rules.tasks, *rules.jobs]))
    if word is None:
        cure = "If unsure, give --data a label file, or run `outlayer wizard`."
        raise OptionError("task", f"this is missing. Give one of {', '.join(names)}. {cure}")
    if name := rules.task_named(word) or rules.job_named(word):
        return name
    raise OptionError(
        "task", f"there is no task '{word}'.{did_you_mean(word, names)} The tasks are {', '.join(names)}."
    )


def recipe_of(task: Task, head: Head, rules: Rules) -> Recipe:
    """The recipe that a head names, or else the plain one for its kind."""
    if head.recipe:
        name = head.recipe
    elif task.predicts == "labels":
        name = "label-rows"
    elif task.predicts == "class":
        takes = {rules.losses[loss].labels for loss in head.loss.values()}
        if takes & {"rows", "ids", "ids-or-rows"}:
            name = "class-rows" if "rows" in takes else "class-ids"
        else:
            name = "one-vs-rest" if head.nodes.per else "yes-or-no"
    elif head.nodes.per == "quantile":
        name = "quantiles"
    else:
        rates = any(rules.losses[loss].family == "poisson" for loss in head.loss.values())
        name = "standardised" if head.activation == "linear" and not rates else "unscaled"
    return rules.recipes[name]


def other_losses(plan: Plan) -> list[str]:
    """What else `--loss` takes for this task."""
    candidates = _candidates(plan.rules, plan.answers, plan.name, plan.task_name, plan.padded)
    return [name for name in _objective_names(candidates) if name != plan.objective_name]


def _candidates(rules: Rules, answers: Answers, name: str, task_name: str, padded: bool) -> Iterator[Plan]:
    """A plan for each head that the framework has for the task: first its own, and then those of other losses."""
    task = rules.tasks[task_name]
    heads: list[tuple[Head, str | None]] = []
    for head in task.heads:
        meant = (key for key, objective in rules.objectives.items() if set(objective.means) & {*head.loss.values()})
        heads.append((head, next(meant, None)))
    for key, objective in rules.objectives.items():
        heads += [(head, key) for head in objective.heads if task_name in head.tasks and answers.per in objective.per]
    for head, objective_name in heads:
        if loss := loss_of(head, answers.framework, rules):
            recipe = recipe_of(task, head, rules)
            plan = Plan(rules, answers, name, task_name, head, recipe, loss, objective_name, padded)
            if not padded or (plan.takes_ids and not plan.loss_code):  # only these can skip the padding
                yield plan


def loss_of(head: Head, framework: str, rules: Rules) -> str | None:
    """The head's loss in a framework, which may be taken from the framework that it follows."""
    dialect = rules.dialects[framework]
    key = head.loss.get(framework) or head.loss.get(dialect.profile) or head.loss.get(dialect.follows or "")
    if key is None:
        return None
    loss = rules.losses[key]
    if loss.framework == dialect.profile or framework in loss.code or not dialect.losses:
        return key
    return dialect.losses.get(key)


def _choose(plans: list[Plan], name: str, answers: Answers, rules: Rules) -> Plan:
    plans = _with_loss(plans, name, answers, rules)
    if answers.activation is not None:
        plans = _with_activation(plans, name, answers.activation, rules)
    fitting = [plan for plan in plans if answers.labels in (None, *plan.accepts)]
    if not fitting:
        job = rules.job(name)
        forms = [form for plan in plans for form in plan.accepts] + ["multi-hot"] * bool(job and job.overlapping)
        advice = f"Use {' or '.join(dict.fromkeys(forms))}." if forms else "Leave it out."
        chosen = [word for word in (answers.activation and plans[0].head.activation, answers.loss) if word]
        head = " with ".join([f"the task {name}", *chosen[:1]])
        raise OptionError("labels", f"{head} does not take {answers.labels} labels. {advice}")
    if answers.framework == "transformers" and plans[0].task_name == "binary" and not answers.threshold:
        # A checkpoint takes one node for regression, so two are the custom.
        return next((plan for plan in fitting if plan.takes_ids and plan.labels == "integer"), fitting[0])
    return fitting[0]


def _with_loss(plans: list[Plan], name: str, answers: Answers, rules: Rules) -> list[Plan]:
    job = rules.job(name)
    word = answers.loss or (job and job.loss)
    if not word:
        if own := [plan for plan in plans if plan.head in plan.task.heads]:
            return own
        raise OptionError("framework", f"the task {name} has no {answers.framework} loss. Add one to its rules.")
    wanted = rules.objective_named(word)
    if fitting := [plan for plan in plans if (plan.objective_name == wanted if wanted else _is_called(plan, word))]:
        return fitting
    offered = _objective_names(plans)
    cure = f"Use {' or '.join(offered)}." if offered else "Leave it out."
    raise OptionError("loss", f"{_why_not(word, name, plans, rules)} {cure}")


def _is_called(plan: Plan, word: str) -> bool:
    """Whether some framework has this name for the plan's loss."""
    keys = (plan.loss_key, *plan.head.loss.values())
    return any(key in plan.rules.losses_called(word) for key in keys)


def _why_not(word: str, name: str, plans: list[Plan], rules: Rules) -> str:
    key = rules.objective_named(word) or _objective_of_loss(word, rules)
    if key and any(
        plan.padded and plan.task_name in head.tasks for plan in plans for head in rules.objectives[key].heads
    ):
        return f"{key} cannot skip the padding in this framework."
    if key:
        return f"{key} does not suit the task {name}. {rules.objectives[key].needs}"
    if known := rules.losses_called(word):
        return f"{known[0]} is not offered for the task {name}. {rules.losses[known[0]].summary}"
    return f"there is no loss '{word}'.{did_you_mean(word, rules.objectives)}"


def _objective_of_loss(word: str, rules: Rules) -> str | None:
    """The objective that a framework's own name, such as HuberLoss, belongs to."""
    keys = set(rules.losses_called(word))
    usual = [head for task in rules.tasks.values() for head in task.heads if keys & {*head.loss.values()}]
    keys |= {loss for head in usual for loss in head.loss.values()}
    for key, objective in rules.objectives.items():
        if keys & {*objective.means, *(loss for head in objective.heads for loss in head.loss.values())}:
            return key
    return None


def _with_activation(plans: list[Plan], name: str, word: str, rules: Rules) -> list[Plan]:
    wanted = rules.activation_named(word)
    if fitting := [plan for plan in plans if plan.head.activation == wanted]:
        return fitting
    offered = dict.fromkeys(plan.head.activation for plan in plans)
    loss = f" with {plans[0].objective_name}" if plans[0].answers.loss else ""
    problem = f"there is no activation '{word}'.{did_you_mean(word, offered)}"
    if wanted:
        problem = f"{wanted} does not suit the task {name}{loss}. {plans[0].task.ruled_out.get(wanted, '')}"
    raise OptionError("activation", f"{problem.rstrip()} Use {' or '.join(offered)}.")


def _objective_names(plans: Iterable[Plan]) -> list[str]:
    return list(dict.fromkeys(plan.objective_name for plan in plans if plan.objective_name))

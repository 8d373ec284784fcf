"""Decide which pairings a declaration is for, and fill in their targets."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from outlayer.linting.declarations import DeclaredLabels, conflicting_key
from outlayer.records import Pairing, Target
from outlayer.rules import Rules


def apply_declarations(
    pairings: Sequence[Pairing], labels_for: Callable[[str], DeclaredLabels | None], rules: Rules
) -> tuple[list[Pairing], list[str]]:
    """The pairings with their targets filled in, and notes on where that was not done."""
    declarations = [next(filter(None, map(labels_for, _files(pairing))), None) for pairing in pairings]
    stated = [declared.stated if declared and declared.stated != Target() else None for declared in declarations]
    filled, notes = _apply_statements(pairings, stated, rules)

    by_file: dict[tuple[str, Target], list[int]] = defaultdict(list)
    for index, declared in enumerate(declarations):
        if declared and declared.file and declared.data and _is_model(pairings[index]):
            by_file[declared.file, declared.data].append(index)
    for (file, data), indices in by_file.items():
        if _models_differ([pairings[index] for index in indices], rules):
            notes.append(
                f"there are several different models or heads, so the labels in {file} were not applied."
                " Lint one model at a time, or declare the data by path in [tool.outlayer.targets]"
            )
            continue
        for index in indices:
            if filled[index].raw_labels:
                filled[index] = _fill_from_data(filled[index], data)
            elif not any(pairings[other].raw_labels for other in indices):
                path = pairings[index].span.path
                notes.append(f"the code in {path} may change the labels, so those in {file} were not applied")
    return filled, list(dict.fromkeys(notes))


def _apply_statements(
    pairings: Sequence[Pairing], declarations: Sequence[Target | None], rules: Rules
) -> tuple[list[Pairing], list[str]]:
    covered: dict[tuple[Target, str], list[Pairing]] = defaultdict(list)
    for pairing, declared in zip(pairings, declarations, strict=True):
        if declared and not _stated_task(pairing):
            for path in _files(pairing):
                covered[declared, path].append(pairing)
    unclear = {key for key, group in covered.items() if _heads_differ(group, rules)}

    def is_meant(pairing: Pairing, declared: Target) -> bool:
        if task := _stated_task(pairing):
            return declared.task in (None, task) and not conflicting_key(declared, rules.tasks[task])
        if any((declared, path) in unclear for path in _files(pairing)):
            return False
        # Beside a loss that suits the task, another loss on the same head is an extra term, such as distillation.
        return _suits(pairing, declared, rules) or not any(
            _suits(other, declared, rules) for other in covered[declared, pairing.span.path]
        )

    filled = [
        _fill(pairing, declared) if declared and is_meant(pairing, declared) else pairing
        for pairing, declared in zip(pairings, declarations, strict=True)
    ]
    paths = sorted({path for _, path in unclear})
    return filled, [f"{path} has several different heads, so the declared labels were not applied" for path in paths]


def _files(pairing: Pairing) -> list[str]:
    """The head's file first, as one trainer may serve several models."""
    return list(dict.fromkeys(part.span.path for part in (pairing.output, pairing) if part))


def _is_model(pairing: Pairing) -> bool:
    return bool((pairing.output or pairing.loss) and pairing.trained)


def _stated_task(pairing: Pairing) -> str | None:
    return None if pairing.target.guessed else pairing.target.task


def _family(pairing: Pairing, rules: Rules) -> str | None:
    return rules.losses[pairing.loss.name].family if pairing.loss else None


def _heads_differ(pairings: list[Pairing], rules: Rules) -> bool:
    """Whether several heads differ in their node count or kind of loss, as a classifier and a discriminator do."""
    known = [pairing for pairing in pairings if pairing.output or pairing.loss]
    outputs = [pairing.output for pairing in known]
    heads = {output and (output.span, output.layer, output.units) for output in outputs}
    counts = {output.units for output in outputs if output} - {None}
    families = {_family(pairing, rules) for pairing in known}
    return len(heads) > 1 and (len(counts) > 1 or len(families) > 1)


def _models_differ(pairings: list[Pairing], rules: Rules) -> bool:
    """Whether the same labels could suit one of these heads and not another."""
    traced = [(pairing, pairing.output) for pairing in pairings if pairing.output]
    heads = {(output.span, output.layer) for _, output in traced}
    kinds = {
        (_stated_task(pairing), pairing.loss and pairing.loss.name, *(step.name for step in output.steps))
        for pairing, output in traced
    }
    return _heads_differ(pairings, rules) or (len(heads) > 1 and len(kinds) > 1)


def _suits(pairing: Pairing, declared: Target, rules: Rules) -> bool:
    if declared.task is None:
        return _family(pairing, rules) in ("binary", "categorical")
    task = rules.tasks[declared.task]
    families = {rules.losses[loss].family for head in task.heads for loss in head.loss.values()}
    return _family(pairing, rules) in families | {other.family for other in task.also_valid}


def _fill(pairing: Pairing, declared: Target) -> Pairing:
    """Add the declared facts that the input does not show."""
    target = pairing.target
    if declared.task:
        target = replace(target, task=declared.task, guessed=False)
    facts = ["classes", "outputs", "quantiles", "encoding"]
    if pairing.raw_labels:
        facts += ["low", "high"]
    missing = {fact: getattr(declared, fact) for fact in facts if getattr(target, fact) is None}
    return replace(pairing, target=replace(target, **missing))


def _fill_from_data(pairing: Pairing, data: Target) -> Pairing:
    """Add the facts from a label file that neither the input nor the user states."""
    target = pairing.target
    if not _stated_task(pairing):
        target = replace(target, task=data.task, guessed=data.guessed)
    target = replace(target, classes=target.classes or data.classes, outputs=target.outputs or data.outputs)
    # The values are unknown if the file holds class names, or if the input states another encoding than the file's.
    if data.encoding and target.encoding in (None, data.encoding):
        facts = {fact: getattr(data, fact) for fact in ("encoding", "width", "low", "high", "whole")}
        target = replace(target, **{fact: value for fact, value in facts.items() if getattr(target, fact) is None})
    return replace(pairing, target=target)

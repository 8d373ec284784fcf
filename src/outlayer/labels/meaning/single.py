"""Interpret one column of labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from outlayer.labels.evidence import BRACKETS, LabelClass, Labels, RunnerUp, Values
from outlayer.labels.meaning.guess import UNORDERED, Guess, bounds_of, guess_task, is_row_id
from outlayer.labels.meaning.names import AMOUNT, by_amount, merge_spellings, on_scale, positive_last, split_markers
from outlayer.labels.meaning.numbers import (
    Numbers,
    find_equal_codes,
    kind_of_quantity,
    outlier_notes,
    read_numbers,
    summarise,
)
from outlayer.labels.meaning.tags import Tagging, find_tagging, split_tags
from outlayer.labels.meaning.tasks import CLASS_TASKS, ONE_CLASS_TASKS, VALUE_TASKS, check_values, settle
from outlayer.labels.notation import MARKERS, PLAIN, DecimalHint, is_numeral
from outlayer.labels.tally import Column
from outlayer.labels.wording import UnusableError, contradiction, counted, number, quoted
from outlayer.records import Target

ANOTHER = "Choose the label column with --target."
CODES = RunnerUp("multiclass", "the numbers are codes")
MOST_CODES = 0.5  # different ones to a row
SEPARATORS = {" ": "separated by spaces", BRACKETS: "in brackets"}


def interpret_column(column: Column, task: str | None, hint: DecimalHint = "points") -> Labels:
    texts, markers = split_markers(column.texts)
    if column.separator:
        return _tags(column.tags, column.lists, markers, Tagging(column.separator, certain=True), task)
    if not column.rows:
        raise UnusableError("is empty: there are no rows below the header.")
    if not texts and not column.bins:
        raise UnusableError(f"is empty: it has no label in {counted(column.rows, 'row')}. {ANOTHER}")
    tagging = None if column.bins else find_tagging(texts)
    if tagging and (tagging.certain or task not in ONE_CLASS_TASKS | VALUE_TASKS):
        return _tag_lists(texts, markers, tagging, task)
    if task == "multilabel" and not column.bins and (tagging := find_tagging(texts, expected=True)):
        return _tag_lists(texts, markers, tagging, task)
    if numbers := read_numbers(column, hint):
        equal_codes = find_equal_codes(texts, numbers.marks) if len(texts) <= MOST_CODES * texts.total() else ()
        return _equal_codes(equal_codes, texts, markers, numbers, task) if equal_codes else _numbers(numbers, task)
    if column.bins:
        raise UnusableError(f"mixes numbers with text such as {quoted(texts, 3)}. {ANOTHER}")
    return _names(texts, markers, task)


def too_varied(examples: Counter[str]) -> UnusableError:
    return UnusableError(
        f"looks like an id or free text, not a label: its values, such as {quoted(sorted(examples)[:2])}, "
        f"hardly ever repeat. {ANOTHER}"
    )


def _constant(label: str) -> UnusableError:
    return UnusableError(f"is constant: every label is {label}, so there is nothing to learn. {ANOTHER}")


def _check_classes(task: str | None, kinds: int, guess: Guess) -> None:
    if task == "binary" and kinds != 2:
        raise contradiction(task, f"it has {kinds:,} different labels, not 2", guess.task)
    if task == "multilabel":
        raise contradiction(task, "every row has just one label", guess.task)


def _equal_codes(
    equal_codes: tuple[str, ...], texts: Counter[str], markers: Counter[str], numbers: Numbers, task: str | None
) -> Labels:
    """Numbers of which two differ only in trailing zeros. As classes, they are told apart by their text."""
    both = " and ".join(map(repr, equal_codes))
    if task not in ONE_CLASS_TASKS and len(numbers.bins) > 1:
        found = _numbers(numbers, task)
        if task:
            return found
        if found.task not in ("binary", "multiclass"):
            return replace(found, runner_up=CODES, notes=(*found.notes, f"{both} are read as one number."))
    found = _names(texts, markers, task, as_codes=True)
    note = f"{both} are read as two classes. If they are one, write them alike."
    return replace(found, equal_codes=equal_codes, notes=(*found.notes, note))


def _names(texts: Counter[str], markers: Counter[str], task: str | None, as_codes: bool = False) -> Labels:
    rows = texts.total()
    classes, notes = merge_spellings(texts, rows)
    if len(classes) == 1:
        raise _constant(quoted([classes[0].name]))
    if task not in ONE_CLASS_TASKS and (kind := kind_of_quantity(texts)):
        raise UnusableError(
            f"holds {kind}, such as {quoted([classes[0].name])}. To predict them, save them as plain numbers. "
            "If they are class names, pass --task multiclass."
        )
    if len(classes) > max(2, 0.9 * rows) and task not in ONE_CLASS_TASKS:
        raise too_varied(texts)
    scale = on_scale(classes)
    amounts = by_amount(classes) if len(classes) > 2 and not as_codes else None
    guess = _guess_names(len(classes), scale, bool(amounts))
    if task in VALUE_TASKS:
        example = min((found.name for found in classes), key=lambda name: bool(PLAIN.parse([name])))
        raise contradiction(task, f"it holds names such as {quoted([example])}, not numbers", guess.task)
    _check_classes(task, len(classes), guess)
    notes += _doubts(texts)
    if task == "ordinal" and not scale:
        notes.append(f"{_order_note(amounts)} If that is wrong, put the classes in order in the snippet.")
    classes = scale or amounts or (positive_last(classes) if len(classes) == 2 else classes)
    target = Target(guessed=len(classes) > 2, classes=len(classes), width=1)
    found = Labels("names", guess.task, guess.reason, target, rows, classes=tuple(classes), notes=tuple(notes))
    return settle(found, guess, task, markers)


def _guess_names(kinds: int, scale: list[LabelClass] | None, are_amounts: bool) -> Guess:
    if kinds == 2:
        return Guess("binary", "two class names")
    if scale and (kinds > 3 or scale[1].name.lower() not in ("neutral", "ii")):
        return Guess("ordinal", f"{kinds} class names that form a scale", UNORDERED)
    runner_up = RunnerUp("ordinal", "the order of the classes matters") if scale or are_amounts else None
    return Guess("multiclass", f"{kinds:,} class names, one to a row", runner_up)


def _doubts(texts: Counter[str]) -> list[str]:
    notes = []
    if 0 < len(words := [text for text in texts if not is_numeral(text)]) < len(texts) / 2:
        notes.append(f"Most labels are numbers, but beside {quoted(words)} they are read as class names.")
    if places := sorted(MARKERS & texts.keys()):
        notes.append(f"{quoted(places)} is read as a class, like the other codes. If it marks no label, blank it.")
    return notes


def _order_note(amounts: Sequence[LabelClass] | None) -> str:
    if not amounts:
        return "The names do not show their order, so they are sorted as text."
    others = [found.name for found in amounts if not AMOUNT.fullmatch(found.name)]
    return f"The names are sorted by their numbers{f', with {quoted(others)} last' if others else ''}."


def _tag_lists(texts: Counter[str], markers: Counter[str], tagging: Tagging, task: str | None) -> Labels:
    tags: Counter[str] = Counter()
    for text, rows in texts.items():
        tags.update(dict.fromkeys(split_tags(text, tagging.separator), rows))
    return _tags(tags, texts.total(), markers, tagging, task)


def _tags(tags: Counter[str], rows: int, markers: Counter[str], tagging: Tagging, task: str | None) -> Labels:
    classes, notes = merge_spellings(tags, rows)
    if len(classes) < 2:
        raise _constant(quoted(tags) or "an empty list")
    if task in ONE_CLASS_TASKS | VALUE_TASKS:
        raise contradiction(task, "its rows hold lists of tags", "multilabel")
    if all(found.name.isdigit() for found in classes) and tagging.separator == ",":
        doubt = RunnerUp("regression", "the commas are decimal marks")
    else:
        doubt = RunnerUp("multiclass", "each whole text is one class")
    written = SEPARATORS.get(tagging.separator, f"separated by {tagging.separator!r}")
    reason = f"lists of {len(classes):,} tags {written}, {tags.total() / rows:.1f} to a row"
    guess = Guess("multilabel", reason, None if tagging.certain else doubt)
    target = Target(guessed=True, width=1)  # if the texts may be names or numbers, nothing else is a fact
    if tagging.certain or task == "multilabel":
        target = Target(classes=len(classes), encoding="multi-hot", width=len(classes), low=0, high=1, whole=True)
    found = Labels("tags", guess.task, reason, target, rows, classes=tuple(classes), notes=tuple(notes))
    return settle(replace(found, separator=tagging.separator), guess, task, markers)


def _numbers(numbers: Numbers, task: str | None) -> Labels:
    values = summarise([numbers.bins])
    if values.low == values.high:
        raise _constant(number(values.low))
    if task is None and is_row_id(numbers.bins, values):
        raise UnusableError(
            f"looks like a row id, not a label: whole numbers from {number(values.low)} to {number(values.high)} "
            f"that never repeat. {ANOTHER} If it is the label, pass --task."
        )
    guess = guess_task(numbers, values)
    chosen = task if task in CLASS_TASKS | VALUE_TASKS else guess.task
    reached = summarise([numbers.bins + numbers.sentinels]) if numbers.sentinels else values
    found = Labels(
        "numbers",
        guess.task,
        guess.reason,
        Target(guessed=True, encoding="values", width=1, low=reached.low, high=reached.high, whole=reached.whole),
        numbers.rows + sum(sentinel.rows for sentinel in numbers.sentinels),
        missing=sum(sentinel.rows for sentinel in numbers.sentinels),
        notes=tuple(numbers.notes),
        marks=numbers.marks,
        sentinels=tuple(sentinel.low for sentinel in numbers.sentinels),
    )
    if chosen in CLASS_TASKS:
        found = _as_ids(found, numbers, values, guess, chosen)
    else:
        check_values(chosen, values, guess)
        bounds = bounds_of(values) if chosen == "bounded" else None
        notes = found.notes + outlier_notes(numbers.bins)
        found = replace(found, values=values, bounds=bounds, notes=notes, target=replace(found.target, outputs=1))
    return settle(found, guess, task, numbers.markers)


def _as_ids(found: Labels, numbers: Numbers, values: Values, guess: Guess, task: str) -> Labels:
    frequencies, rows = numbers.frequencies, numbers.rows
    if not frequencies or len(frequencies) > max(20, rows / 2 if values.whole else min(100, rows / 5)):
        raise contradiction(task, f"it holds {guess.reason}, with too many different values for classes", guess.task)
    _check_classes(task, len(frequencies), guess)
    ids = list(frequencies)
    classes = tuple(LabelClass(f"{value + 0:.15g}", count, rows, value=value) for value, count in frequencies.items())
    gapless = all(after - before == 1 for before, after in pairwise(ids))
    target = replace(
        found.target,
        guessed=ids != [0, 1],
        classes=len(ids) if gapless or len(ids) == 2 else None,  # a gap may be a class that this file lacks
        encoding="ids" if values.whole else "values",
    )
    return replace(found, form="ids", classes=classes, target=target, notes=found.notes + _id_notes(ids, gapless))


def _id_notes(ids: Sequence[float], gapless: bool) -> tuple[str, ...]:
    if gapless and ids[0] == 0:
        return ()
    mapping = f"A loss needs ids from 0 to {len(ids) - 1:,}, so they have to be mapped."
    if len(ids) == 2:
        return (
            f"The labels are {number(ids[0])} and {number(ids[1])}. A loss needs 0 and 1, so they have to be mapped.",
        )
    if not all(value.is_integer() for value in ids):
        return (f"Not all the labels are whole numbers. {mapping}",)
    first = f"The labels start at {number(ids[0])}." if gapless else "The labels leave gaps."
    if ids[0] == -1:
        return f"{first} {mapping}", "If -1 marks a row with no label, blank it: it is counted as a class."
    return (f"{first} {mapping}",)

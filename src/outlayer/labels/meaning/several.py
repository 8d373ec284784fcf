"""Interpret several columns as one target."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from outlayer.labels.evidence import LabelClass, Labels, RunnerUp, Values
from outlayer.labels.meaning.guess import COUNTS, Guess, bounds_of, guess_quantity
from outlayer.labels.meaning.numbers import Numbers, read_numbers, summarise
from outlayer.labels.meaning.tasks import CLASS_TASKS, ONE_CLASS_TASKS, VALUE_TASKS, check_values, settle
from outlayer.labels.notation import NO_NUMBER, PLAIN, TRUTH, DecimalHint, find_marks
from outlayer.labels.tally import Bin, Column, Tally
from outlayer.labels.wording import UnusableError, contradiction, counted, number, quoted
from outlayer.records import Target


def interpret_columns(tally: Tally, task: str | None) -> Labels:
    marks = find_marks(tally.texts, tally.hint)
    columns = [_read(replace(column, marks=column.marks or marks), tally.hint) for column in tally.columns]
    if not (bins := [found for column in columns for found in column.bins]):
        raise UnusableError("is empty: no row has a label. Choose the label columns with --target.")
    found = _before_the_task(tally, columns)
    markers = sum((column.markers for column in columns), Counter[str]())
    seen = {edge for each in bins for edge in (each.low, each.high)}
    if seen <= {-1, 0, 1} and 1 in seen and task not in VALUE_TASKS:
        if seen == {1} and not markers:
            raise UnusableError("is constant: every label is 1. Choose the label columns with --target.")
        return _flags(_count_flags(found, tally, columns, seen), tally, task, markers)
    if len(seen) == 1:
        raise UnusableError(f"is constant: every label is {number(*seen)}. Choose the label columns with --target.")
    if empty := [name for name, column in zip(found.columns, columns, strict=True) if not column.bins]:
        raise UnusableError(f"has no label in {quoted(empty)}. Leave that out of --target.")
    return _values(found, tally, columns, task, markers)


def _before_the_task(tally: Tally, columns: list[Numbers]) -> Labels:
    """What the columns show, whichever task they pose."""
    bins = [found for column in columns for found in column.bins]
    sentinels = [found for column in columns for found in column.sentinels]
    reached = summarise([bins + sentinels])
    filled: Counter[str] = Counter()
    for (kind, _), rows in tally.row_kinds.items():
        filled[kind] += rows
    return Labels(
        "numbers",
        "",
        "",
        Target(encoding="values", width=len(columns), low=reached.low, high=reached.high, whole=reached.whole),
        filled.total(),
        missing=filled["none"],
        partial=filled["some"],
        notes=tuple(dict.fromkeys(note for column in columns for note in column.notes)),
        columns=tuple(column.name for column in tally.columns),
        marks=next((column.marks for column in columns if column.marks != PLAIN), PLAIN),
        sentinels=tuple(sorted({sentinel.low for sentinel in sentinels})),
        packed=tally.packed,
    )


def _read(column: Column, hint: DecimalHint) -> Numbers:
    words = {text: TRUTH[text.lower()] for text in column.texts if text.lower() in TRUTH}
    rest = Counter({text: rows for text, rows in column.texts.items() if text not in words})
    bins = column.bins + [Bin.of(value, column.texts[text]) for text, value in words.items()]
    if numbers := read_numbers(replace(column, texts=rest, bins=bins), hint):
        return numbers
    if names := sorted(text for text in rest if text.lower() not in NO_NUMBER and not PLAIN.parse([text])):
        raise UnusableError(
            f"has text such as {quoted(names[:1])} in {quoted([column.name])}, but several columns make one target "
            "only if they hold numbers or 0/1. Give --target one column at a time: each needs its own output layer."
        )
    return Numbers([], [], rest, PLAIN, [])


def _count_flags(found: Labels, tally: Tally, columns: list[Numbers], seen: set[float]) -> Labels:
    """Make a class of each column that says yes or no."""
    notes = list(found.notes)
    if seen == {1}:
        notes.append("The columns hold only 1 and blanks, so a blank is read as 0.")
        found = replace(found, ticks=True, missing=0, partial=0, target=replace(found.target, low=0))
    elif seen == {-1, 0, 1}:
        notes.append("Beside 0 and 1, -1 is taken to mark a missing label.")
        found = replace(found, sentinels=(*found.sentinels, -1.0), target=replace(found.target, guessed=True))
    elif -1 in seen:
        notes.append("The labels are -1 and 1. A loss needs 0 and 1, so they have to be mapped.")
    classes = []
    for name, column in zip(found.columns, columns, strict=True):
        counts = column.frequencies or {}
        known = found.rows if found.ticks else column.rows - (counts.get(-1, 0) if 0 in seen else 0)
        classes.append(LabelClass(name, counts.get(1, 0), known))
    if unknown := [label.name for label in classes if not label.known]:
        notes.append(f"No row is labelled for {quoted(unknown)}.")
    values = found.marks.parse(tally.texts)
    ones = {text for text in tally.texts if values.get(text, TRUTH.get(text.lower())) == 1}
    zeros = {text for text in tally.texts if TRUTH.get(text.lower()) == 0}
    positives, negatives = tuple(sorted(ones)) or ("1",), tuple(sorted(zeros))
    return replace(found, classes=tuple(classes), positives=positives, negatives=negatives, notes=tuple(notes))


def _flags(found: Labels, tally: Tally, task: str | None, markers: Counter[str]) -> Labels:
    """Tell one-hot rows from sets of labels."""
    width, notes = len(found.classes), found.notes
    several = sum(rows for (_, total), rows in tally.row_kinds.items() if total not in ("zero", "one"))
    guess = _guess_flags(tally, several, found.partial, found.ticks)
    if guess.task == "multilabel" and not several:
        notes += ("No row has two 1s. If the rows with none are one more class, add a column for it.",)
    if task in ONE_CLASS_TASKS and (guess.task == "multilabel" or (task == "binary" and width > 2)):
        raise contradiction(task, f"it has {guess.reason}", guess.task)
    one_hot = guess.task == "multiclass" and task != "multilabel"
    form: Literal["one-hot", "multi-hot"] = "one-hot" if one_hot else "multi-hot"
    guessed = found.target.guessed or not (several or one_hot)
    found = replace(
        found, form=form, notes=notes, target=replace(found.target, guessed=guessed, classes=width, encoding=form)
    )
    return settle(found, guess, task, Counter() if found.ticks else markers)


def _guess_flags(tally: Tally, several: int, partial: int, ticks_only: bool) -> Guess:
    kinds, columns = tally.row_kinds, f"{len(tally.columns):,} columns of 0/1"
    without = kinds["all", "zero"] + (kinds["none", "zero"] if ticks_only else 0)
    if several:
        return Guess("multilabel", f"{columns}, with several 1s in {counted(several, 'row')}")
    if without or partial > kinds["all", "one"]:
        return Guess("multilabel", f"{columns}, with no 1 in {counted(without, 'row')}")
    return Guess("multiclass", f"{columns}, with exactly one 1 in each row")


def _guess_values(columns: list[Numbers], values: Values, sums_to_one: bool, sums_alike: bool) -> Guess:
    subject = f"{len(columns):,} columns of"
    if sums_to_one and not values.whole:
        parts = RunnerUp("bounded", "they are separate proportions")
        return Guess("multiclass", f"{subject} probabilities that sum to 1 in each row", parts)
    if sums_alike and values.whole:
        return Guess("multiclass", f"{subject} votes that sum to {sum(values.means):,.0f} in each row", COUNTS)
    guess = guess_quantity(sorted(each for column in columns for each in column.bins), values)
    runner_up = guess.runner_up if guess.runner_up and guess.runner_up.task in VALUE_TASKS else None
    if sums_alike:
        runner_up = RunnerUp("multiclass", "each row shares one whole out among classes")
    return Guess(guess.task, f"{subject} {guess.reason}", runner_up)


def _values(found: Labels, tally: Tally, columns: list[Numbers], task: str | None, markers: Counter[str]) -> Labels:
    values, width = summarise([column.bins for column in columns]), len(columns)
    shares = values.low >= 0 and values.high <= 1
    complete = found.rows - found.missing - found.partial
    sums_to_one = shares and tally.row_kinds["all", "one"] >= max(1, 0.99 * complete)
    # Votes or percentages. Columns that never hold 0, as ranks or sizes, are not taken for them.
    sums_alike = values.low == 0 and tally.row_kinds["all", "usual"] >= max(10, 0.99 * complete)
    guess = _guess_values(columns, values, sums_to_one, sums_alike)
    chosen = task if task in CLASS_TASKS | VALUE_TASKS else guess.task
    if chosen in VALUE_TASKS:
        check_values(chosen, values, guess)
        target = replace(found.target, guessed=True, outputs=width)
        bounds = bounds_of(values) if chosen == "bounded" else None
        return settle(replace(found, values=values, bounds=bounds, target=target), guess, task, markers)
    if not (shares if chosen == "multilabel" else sums_to_one or sums_alike) or (chosen == "binary" and width > 2):
        raise contradiction(chosen, f"it has {guess.reason}", guess.task)
    votes = sums_alike and chosen != "multilabel"
    scale = sum(values.means) if votes else 1
    classes = tuple(
        LabelClass(name, round(mean / scale * column.rows), column.rows)
        for name, column, mean in zip(found.columns, columns, values.means, strict=True)
    )
    target = replace(found.target, guessed=True, classes=width, encoding="soft")
    return settle(replace(found, form="soft", votes=votes, classes=classes, target=target), guess, task, markers)

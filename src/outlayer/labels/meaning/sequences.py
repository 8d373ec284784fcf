"""Labels that come as a sequence, with a tag for each token of a text."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from outlayer.labels.evidence import BRACKETS, LabelClass, Labels
from outlayer.labels.meaning.guess import Guess
from outlayer.labels.meaning.tags import Tagging, find_tagging, split_tags
from outlayer.labels.meaning.tasks import settle
from outlayer.labels.notation import PLAIN
from outlayer.labels.wording import UnusableError, contradiction, counted, quoted
from outlayer.records import Target

ENTITY_TAG = re.compile(r"[BIESLU]([-_].+)?")  # of the schemes IOB, BIOES and BILOU
PADDING = "-100"
MOST_TAGS = 1000


def are_entity_tags(tags: Collection[str]) -> bool:
    """Whether the tags are O, for outside, and others such as B-PER and I-PER."""
    return "O" in tags and len(tags) > 1 and all(tag in ("O", PADDING) or ENTITY_TAG.fullmatch(tag) for tag in tags)


def find_sequences(texts: Counter[str], expected: bool = False) -> Tagging | None:
    """How the texts list their tags, if these are sequences. A set of labels never has one twice."""
    if not (tagging := texts and find_tagging(texts, expected=True)):
        return None
    lists = {text: split_tags(text, tagging.separator) for text in texts}
    tags = {tag for listed in lists.values() for tag in listed}
    repeating = sum(texts[text] for text, listed in lists.items() if len(set(listed)) < len(listed))
    if len(tags) > MOST_TAGS or not all(map(str.isdigit, PLAIN.parse(tags - {PADDING}))):
        return None
    if expected or (repeating and are_entity_tags(tags)):
        return tagging
    # Words repeat in prose too, but it has many more of them. Lists of one length may be rows of numbers.
    is_listed = tagging.separator == BRACKETS or (len(tags) <= 60 and find_tagging(texts) is not None)
    lengths = set(map(len, lists.values()))
    are_tags = len(lengths) > 1 or PADDING in tags or not any(map(str.isdigit, tags))
    return tagging if repeating > texts.total() / 2 and is_listed and are_tags else None


def interpret_sequences(
    tags: Counter[str], rows: int, markers: Counter[str], separator: str, task: str | None
) -> Labels:
    """`tags` counts every token. Each has one class, so the task is multiclass for each token."""
    tags = Counter({tag: count for tag, count in tags.items() if tag != PADDING})
    if len(tags) < 2:
        raise UnusableError(f"is constant: every tag is {quoted(tags)}. Choose the label column with --target.")
    tokens, are_ids = tags.total(), all(map(str.isdigit, tags))
    # Ids do not show their names, but the commonest by far is usually O.
    are_entities = are_entity_tags(tags) or (are_ids and max(tags.values()) > tokens / 2)
    reason = f"sequences of {len(tags):,} tags, one for each of {counted(tokens, 'token')}"
    guess = Guess("ner" if are_entities else "multiclass", reason)
    if task not in (None, "ner", "multiclass") and (task, len(tags)) != ("binary", 2):
        raise contradiction(task or "", f"its rows hold {reason}", guess.task)
    names = sorted(tags, key=int) if are_ids else sorted(tags, key=lambda tag: (tag != "O", tag[1:], tag))
    classes = tuple(LabelClass(name, tags[name], tokens, (name,)) for name in names)
    target = Target(guessed=True)  # a model pads the sequences and splits their words, so they show lint nothing
    found = Labels("sequences", guess.task, reason, target, rows, classes=classes, separator=separator, axes=1)
    found = settle(found, guess, task, markers)
    return replace(found, target=target)

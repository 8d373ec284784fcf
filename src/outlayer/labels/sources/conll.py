"""Copy a file in the CoNLL layout as CSV. It has a token on each line, and a blank line after each sentence."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from outlayer.labels.meaning.sequences import are_entity_tags

COMMENT = re.compile(r"-DOCSTART-|# \S+ ?=|# (id|text|sent_id|newdoc|newpar)\b")  # a lone # is a token
CONLL_U = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


def conll_names(head: list[str]) -> list[str] | None:
    """The names of the columns, if the lines are in this layout."""
    sentences = list(_sentences(head))
    rows = [row for sentence in sentences for row in sentence]
    if len(sentences) < 2:
        return None
    width, alike = Counter(map(len, rows)).most_common(1)[0]
    if width == len(CONLL_U) and all(sentence[0][0] == "1" for sentence in sentences):
        return list(CONLL_U)
    if width < 2 or alike < 0.9 * len(rows):
        return None
    tagged = [at for at in range(1, width) if are_entity_tags({row[at] for row in rows[1:] if len(row) == width})]
    if not tagged:
        return None
    return ["tags" if at == tagged[-1] else f"column {at + 1}" if at else "tokens" for at in range(width)]


def export_conll(file: Iterable[str], names: list[str], copy: Path) -> None:
    """Write a row for each sentence, with a list in each cell."""
    with copy.open("w", encoding="utf-8", newline="") as target:
        writer = csv.writer(target)
        writer.writerow(names)
        for sentence in _sentences(file):
            if rows := [row for row in sentence if len(row) == len(names)]:
                writer.writerow(json.dumps(column) for column in zip(*rows, strict=True))


def _sentences(lines: Iterable[str]) -> Iterator[list[list[str]]]:
    for is_filled, block in groupby(map(str.strip, lines), key=bool):
        rows = (line.split("\t" if "\t" in line else None) for line in block if not COMMENT.match(line))
        # In CoNLL-U, a line such as 1-2 only repeats the words below it.
        words = [row for row in rows if len(row) != len(CONLL_U) or not re.fullmatch(r"\d+[-.]\d+", row[0])]
        if is_filled and words:
            yield words

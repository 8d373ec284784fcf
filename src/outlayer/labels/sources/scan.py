"""Tally a table's label columns in one pass.

The first rows show whether every distinct text can be counted. If not, numbers are counted in narrow bins, and
tag lists tag by tag. Only when the first rows mislead is the file read again.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from outlayer.errors import OutlayerError
from outlayer.labels.evidence import BRACKETS
from outlayer.labels.meaning.names import split_markers
from outlayer.labels.meaning.sequences import find_sequences
from outlayer.labels.meaning.single import too_varied
from outlayer.labels.meaning.tags import ITEM, find_tagging, split_tags, unquote
from outlayer.labels.notation import (
    MARKERS,
    NO_NUMBER,
    PLAIN,
    TRUTH,
    DecimalHint,
    Marks,
    decimal_hint,
    find_marks,
    is_numeral,
)
from outlayer.labels.sources.database import TooManyValuesError
from outlayer.labels.sources.extra_rows import find_extra_rows
from outlayer.labels.sources.queries import count_cells, count_tags, notation_parameters
from outlayer.labels.sources.table import Table
from outlayer.labels.sources.text import HEAD_ROWS
from outlayer.labels.tally import MOST_DISTINCT, Bin, Column, Tally
from outlayer.labels.wording import counted

EXACT_FILE = 1_000_000  # bytes; in a smaller file, every distinct text is counted
_SUMMED_ROWS = 99
SKIPPED = {
    "header": "Skipped {} repeating the header.",
    "total": "Skipped {} of totals.",
    "units": "Skipped {} of units.",
    "title": "Skipped {} of only one cell.",
    "long": "Skipped {} with more cells than the table has columns. Put quotes around text that holds the delimiter.",
}


@dataclass(frozen=True, slots=True)
class Binning:
    marks: Marks
    centre: float
    spread: float


class Scan:
    def __init__(self, table: Table, places: Sequence[int], names: Sequence[str], task: str | None) -> None:
        self._table, self._names, self._as_tags = table, list(names), task == "multilabel"
        self._cells = [table.cells[at] for at in places]
        self._hint: DecimalHint = "points"
        if layout := table.layout:
            self._hint = decimal_hint(layout.dialect.delimiter, chain.from_iterable(layout.body))
            self._take_sample([[row[at] if at < len(row) else "" for at in places] for row in layout.body])
        else:
            self._take_sample(self._rows(f"LIMIT {HEAD_ROWS}"))
        extra_rows = find_extra_rows(table, places, self._hint)
        self._skip_reason = table.skip_reason(places[0], extra_rows)
        self._extra_rows = [tuple(extra.cells[at] for at in places) for extra in extra_rows]
        may_be_sequences = len(places) == 1 and task != "multilabel"
        expected = task == "ner" or table.origin.format == "conll"
        self._sequences = find_sequences(split_markers(self._head[0])[0], expected) if may_be_sequences else None
        self._packed = len(places) == 1 and not self._sequences and self._unpack()

    def tally(self, missing: Sequence[float] = (), markers: Sequence[str] = ()) -> Tally:
        """`missing` and `markers` leave a row of several columns partly labelled, as the usual markers do."""
        self._table.parameters |= {"sentinels": list(missing), "markers": [*NO_NUMBER, *map(str.lower, markers)]}
        crowded = self._table.size > EXACT_FILE and any(len(head) > max(100, head.total() / 2) for head in self._head)
        try:
            return (
                self._count_varied(self._head) if crowded or self._sequences else self._count([None] * len(self._cells))
            )
        except TooManyValuesError:
            self._take_sample(self._rows(f"USING SAMPLE reservoir({10 * HEAD_ROWS} ROWS) REPEATABLE (1)"))
        try:
            return self._count_varied(self._head)
        except TooManyValuesError:
            raise too_varied(self._head[0]) from None

    def _rows(self, clause: str) -> list[list[str]]:
        texts = ", ".join(f"coalesce({cell}::VARCHAR, '')" for cell in self._cells)
        rows = self._table.rows(lambda source: f"SELECT {texts} FROM {source} {clause}")
        return [[cell.strip() for cell in row] for row in rows]

    def _take_sample(self, rows: list[list[str]]) -> None:
        self._head = [Counter(row[at] for row in rows) for at in range(len(self._cells))]
        self._usual_sum = _usual_sum(rows[:_SUMMED_ROWS]) if len(self._cells) > 1 else 1.0

    def _unpack(self) -> bool:
        """Treat lists such as [0, 1, 0] or [2.5, 7.1] as so many columns. Lists of ids are tags instead."""
        texts = split_markers(self._head[0])[0]
        if not texts or not all(text.startswith("[") and text.endswith("]") for text in texts):
            return False
        lists = [split_tags(text, BRACKETS) for text in texts]
        items, width = {item for listed in lists for item in listed}, len(lists[0])
        values = PLAIN.parse(items) | {item: TRUTH[item.lower()] for item in items if item.lower() in ("true", "false")}
        if any(len(listed) != width for listed in lists) or not values or not items <= values.keys() | MARKERS:
            return False
        if all(map(str.isdigit, values)) and (width == 1 or not set(values.values()) <= {0, 1}):
            return False
        self._table.parameters["item"] = ITEM
        self._cells = [f"regexp_extract_all({self._cells[0]}, $item)[{at + 1}]" for at in range(width)]
        self._names = [f"{self._names[0]}[{at}]" for at in range(width)]
        self._take_sample(lists)
        return True

    def _count_varied(self, samples: list[Counter[str]]) -> Tally:
        texts = split_markers(samples[0])[0]
        if len(samples) == 1 and (tagging := self._sequences or find_tagging(texts, self._as_tags)):
            return self._count_tags(tagging.separator)
        sampled = list(chain.from_iterable(samples))
        marks = find_marks(sampled, self._hint)
        binnings = [_binning(sample, marks) for sample in samples]
        if not any(binnings) and len(texts) > 0.95 * texts.total():
            raise TooManyValuesError
        tally = self._count(binnings)
        # A notation may first show below the sample, as thousands separators do in a sorted file.
        unread = list(filter(is_numeral, tally.texts))
        better = find_marks([*unread, *sampled], self._hint) if unread else marks
        if better != marks and any(binnings):
            return self._count([_binning(sample, better) for sample in samples])
        return tally

    def _count(self, binnings: Sequence[Binning | None]) -> Tally:
        marks = next((binning.marks for binning in binnings if binning), None)
        rows = self._table.rows(
            lambda source: count_cells(source, self._cells, self._skip_reason, marks),
            **notation_parameters(marks or PLAIN),
            centres=[binning.centre if binning else 0.0 for binning in binnings],
            scales=[1 / binning.spread if binning else 1.0 for binning in binnings],
            usual_sum=self._usual_sum,
            yes=[word for word, value in TRUTH.items() if value],
        )
        if len(rows) > MOST_DISTINCT:
            raise TooManyValuesError
        tally = Tally([Column(name, marks=marks) for name in self._names])
        for skip_reason, place, filled, total, text, count, *binned in rows:
            if skip_reason:
                continue
            if text is None:
                low, high, summed, whole, _ = binned
                tally.columns[place - 1].bins.append(Bin(low, high, count, summed, whole))
            else:
                tally.columns[place - 1].texts[text.strip()] += count
            if place == 1 and filled:
                tally.row_kinds[filled, total] += count
        return self._finished(tally, [(row[0], row[5]) for row in rows if row[0] and row[1] == 1])

    def _count_tags(self, separator: str) -> Tally:
        rows = self._table.rows(
            lambda source: count_tags(source, self._cells[0], self._skip_reason, separator, bool(self._sequences)),
            item=ITEM,
            separator=separator,
            usual=list(MARKERS),
        )
        if len(rows) > MOST_DISTINCT:
            raise TooManyValuesError
        column = Column(self._names[0], separator=separator, is_sequence=bool(self._sequences))
        for skip_reason, marker, tag, count in rows:
            if skip_reason:
                continue
            if tag is None and marker is None:
                column.lists += count
            elif tag is None:
                column.texts[marker] += count
            elif tag and marker is None:
                column.tags[unquote(tag) if separator == BRACKETS else tag.strip()] += count
        return self._finished(Tally([column]), [(row[0], row[3]) for row in rows if row[0] and row[2] is None])

    def _finished(self, tally: Tally, skip_counts: list[tuple[Any, int]]) -> Tally:
        skipped: Counter[str] = Counter()
        for skip_reason, count in skip_counts:
            skipped[skip_reason] += count
        if skipped["long"] > max(1, 0.05 * tally.columns[0].rows):
            raise OutlayerError(
                f"has {counted(skipped['long'], 'row')} with more cells than its {len(self._table.names)} columns. "
                "Put quotes around text and numbers that hold the delimiter."
            )
        notes = [note.format(counted(skipped[kind], "row")) for kind, note in SKIPPED.items() if skipped[kind]]
        return replace(
            tally,
            notes=self._table.notes + notes,
            skipped=tuple(sorted(skipped)),
            extra_rows=self._extra_rows,
            hint=self._hint,
            packed=self._packed,
        )


def _binning(sample: Counter[str], marks: Marks) -> Binning | None:
    values = sorted(marks.parse(sample).values())
    if len(values) <= len(sample) / 2:
        return None
    edge = len(values) // 20
    return Binning(marks, values[len(values) // 2], (values[-1 - edge] - values[edge]) or 1.0)


def _usual_sum(rows: list[list[str]]) -> float:
    """The median, which a row of totals or a gap does not move."""
    values = PLAIN.parse({cell for row in rows for cell in row})
    sums = sorted(sum(values.get(cell, 0.0) for cell in row) for row in rows)
    return max(1.0, round(sums[len(sums) // 2], 0)) if sums else 1.0

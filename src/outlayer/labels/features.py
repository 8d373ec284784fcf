"""Sort a table's other columns into numbers, categories and dates, and find those that a model should not get."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from outlayer.labels.meaning.guess import is_row_id
from outlayer.labels.meaning.names import split_markers
from outlayer.labels.meaning.numbers import Numbers, read_numbers, summarise
from outlayer.labels.notation import LOOKALIKES, PLAIN, DecimalHint, Marks, find_marks
from outlayer.labels.tally import Column
from outlayer.labels.wording import UnusableError

Kind = Literal["number", "category", "date", "id", "text", "constant"]

ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|index|key|no\.?)|row.?names?|unnamed: \d+|__index_level_0__)|.*[a-z](Id|ID)")
YEARS = range(1000, 2200)
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T][-+\d:.Z]+)?")
DAYS = ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%Y/%m/%d", "%m/%d/%y", "%d/%m/%y", "%d.%m.%y", "%Y-%m")
WORDED_DAYS = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%d-%b-%y")
DATE_FORMATS = [day + time for day in DAYS + WORDED_DAYS for time in ("", " %H:%M", " %H:%M:%S")]
WITH_UNIT = re.compile(r"[-+]?[0-9][0-9.,]*\s*(?P<unit>[^\W\d_]{1,12}|°[CF]?)")
MOST_WORDS = 6  # in the name of a category, on average


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    kind: Kind
    marks: Marks = PLAIN
    replacements: tuple[tuple[str, str], ...] = ()  # that make a number one that Python reads
    sentinels: tuple[float, ...] = ()  # the numbers that stand for a missing one
    date_formats: tuple[str, ...] = ()  # all that fit; the first is used


def describe_feature(name: str, cells: list[str], hint: DecimalHint) -> Feature:
    """`cells` are a sample of the column."""
    counts = Counter(cells)
    texts, _ = split_markers(counts)
    if len(counts) < 2 or not texts:
        return Feature(name, "constant")
    if formats := _date_formats(texts):
        return Feature(name, "date", date_formats=formats)
    if number := _as_number(name, counts, hint):
        return number
    words = sum(len(text.split()) for text in texts) / len(texts)
    if len(texts) <= max(2, texts.total() / (10 if words > MOST_WORDS else 2)):
        return Feature(name, "category")
    return Feature(name, "text" if words > 2 else "id")


def _as_number(name: str, counts: Counter[str], hint: DecimalHint) -> Feature | None:
    unit = _shared_unit(counts)
    bare: Counter[str] = Counter()
    for text, rows in counts.items():
        bare[text.removesuffix(unit).strip()] += rows
    try:
        numbers = read_numbers(Column(name, bare), hint)
    except UnusableError:  # it mixes notations, so the commonest is read and the others are gaps
        numbers = Numbers([], [], Counter(), find_marks(bare, hint), [])
    if numbers is None:
        return None
    if numbers.bins and _are_ids(name, numbers):
        return Feature(name, "id")
    lookalikes = "".join(LOOKALIKES.keys() & set("".join(bare)))
    replacements = [(unit, "")] * bool(unit) + numbers.marks.replacements("".join(sorted(lookalikes)))
    return Feature(name, "number", numbers.marks, tuple(replacements), tuple(found.low for found in numbers.sentinels))


def _shared_unit(counts: Counter[str]) -> str:
    """The unit that nearly all the texts end with, as in 70.5 kg."""
    texts, _ = split_markers(counts)
    units = Counter(found["unit"] for text in texts if (found := WITH_UNIT.fullmatch(text)))
    return next((unit for unit, kinds in units.items() if kinds >= max(5, 0.9 * len(texts))), "")


def _are_ids(name: str, numbers: Numbers) -> bool:
    """Whole numbers that count the rows, or that hardly repeat under a name such as `user_id`. Years are kept."""
    values = summarise([numbers.bins])
    if values.whole and len(numbers.bins) > numbers.rows / 2 and ID_NAME.fullmatch(name):
        return True
    return is_row_id(numbers.bins, values) and not (int(values.low) in YEARS and int(values.high) in YEARS)


def _date_formats(texts: Counter[str]) -> tuple[str, ...]:
    """The formats that read nine in ten of the texts, the best first."""
    sample = list(texts)[:: len(texts) // 200 + 1]
    if sum(map(bool, map(ISO_DATE.fullmatch, sample))) >= 0.9 * len(sample):
        return ("ISO8601",)
    if sum(len(re.findall(r"[-/. ]", text)) > 1 or "-" in text[1:] for text in sample) < 0.9 * len(sample):
        return ()  # spares trying every format on every column of numbers
    formats = [form for form in DATE_FORMATS if any(_is_date(text, form) for text in sample[:3])]
    read = {form: sum(_is_date(text, form) for text in sample) for form in formats}
    return tuple(form for form in formats if read[form] == max(read.values()) >= 0.9 * len(sample))


def _is_date(text: str, form: str) -> bool:
    try:
        datetime.strptime(text, form)
    except ValueError:
        return False
    return True

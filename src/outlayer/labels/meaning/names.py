"""Class names: which spellings are one class, and in what order the classes go."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from outlayer.labels.evidence import LabelClass
from outlayer.labels.notation import DASHES, MARKERS, find_marks, is_numeral
from outlayer.labels.wording import quoted

# Each scale rises from left to right. Words that a slash joins share a step.
SCALES = (
    "none/no, very low, low, medium low, medium/med/mid/moderate/middle/normal/average, medium high, high, "
    "very high/vhigh, extreme/critical",
    "tiny/very small/extra small, small, medium/midsize, large/big, very large/extra large/huge",
    "xxs, xs, s, m, l, xl, xxl",
    "terrible/very bad/very poor, bad/poor, below average, fair, average/ok/okay, above average, good, "
    "very good/vgood, great, excellent, outstanding",
    "none/no/normal/absent/healthy, minimal/very mild, mild/slight/minor, moderate, severe/major/marked/serious, "
    "very severe/critical/fatal",
    "strongly disagree, disagree, somewhat disagree/slightly disagree, "
    "neutral/undecided/neither agree nor disagree, somewhat agree/slightly agree, agree, strongly agree",
    "very dissatisfied/very unsatisfied, dissatisfied/unsatisfied, somewhat dissatisfied, neutral, "
    "somewhat satisfied, satisfied, very satisfied",
    "very negative/extremely negative, negative, somewhat negative, neutral, somewhat positive, positive, "
    "very positive/extremely positive",
    "very unlikely, unlikely, somewhat unlikely, neutral, somewhat likely, likely, very likely",
    "never, rarely/seldom, occasionally, sometimes, often/frequently, usually/very often, always",
    "very easy, easy, medium/moderate/normal, hard/difficult, very hard",
    "beginner/novice, intermediate, advanced, expert",
    "i, ii, iii, iv, v, vi, vii, viii, ix, x",
)
JOINT = re.compile(r"(?<=[^\W\d_]{2})[-_](?=[^\W\d_]{2})")
# Such as 10,000+, <5, 20-29 years or 45 minutes.
AMOUNT = re.compile(r"(?P<sign>[<>]?)=? ?(?P<number>[-$€£]?\d[\d.,]*)(?: ?(?:-|to) ?[$€£]?[\d.,]+)?\+? ?(?P<unit>\D*)")
REGIONS = frozenset({"eu", "emea", "apac", "apj", "latam", "lac", "mena", "anz"})
CODE = re.compile(r"-(1|9+)(\.0)?")
NEGATIVE = re.compile(r"(no?|f|false|neg|negative|normal|benign|absent|ham|0|-|(not?|non)[ _-].*)", re.IGNORECASE)
POSITIVE = re.compile(r"(y|yes|t|true|pos|positive|present|1|\+)", re.IGNORECASE)


def split_markers(texts: Counter[str]) -> tuple[Counter[str], Counter[str]]:
    """The labels, and the texts that stand for a missing one. A dash is a class if it is one of two, or beside +."""
    markers = MARKERS & texts.keys()
    markers -= {text for text in markers & {"NA", "na"} if _is_a_place(text, texts.keys() - markers - DASHES)}
    if "+" not in texts and len(texts) - len(markers) > 2:
        markers |= DASHES & texts.keys()
    codes = set(filter(CODE.fullmatch, texts))
    if len(codes) == 1 and len(texts) - len(markers) > 2 and not any(map(is_numeral, texts.keys() - codes)):
        markers |= codes  # a lone -1 among words
    labels = Counter({text: rows for text, rows in texts.items() if text not in markers})
    return labels, texts - labels


def _is_a_place(marker: str, others: set[str]) -> bool:
    """NA is North America beside the codes of regions, and Namibia beside those of countries."""
    same_case = str.upper if marker.isupper() else str.lower
    codes = {text.lower() for text in others if text.isalpha() and text == same_case(text)}
    countries = sum(len(code) == 2 and code.isascii() for code in codes)
    # Two classes such as OK and NG are more often an answer than a place.
    answer = len(others) == 2 and not codes.isdisjoint({"ok", "no"})
    return bool(codes & REGIONS) or (countries >= max(2, 0.9 * len(others)) and not answer)


def merge_spellings(texts: Counter[str], known: int) -> tuple[list[LabelClass], list[str]]:
    """The classes in natural order, each named by its commonest spelling, and notes on what was merged."""
    groups: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
    for text in sorted(texts, key=lambda text: (-texts[text], text)):
        plain = " ".join(unicodedata.normalize("NFKC", text).split())
        groups[(spaced(plain).casefold(), True) if _has_usual_case(plain) else (plain, False)].append(text)
    classes = [
        LabelClass(group[0], sum(texts[text] for text in group), known, tuple(group)) for group in groups.values()
    ]
    classes, notes = _merge_short_forms(classes)
    merged = [found for found in classes if len(found.spellings) > 1]
    notes += [f"Merged {quoted(found.spellings)} into one class." for found in merged[:5]]
    if len(merged) > 5:
        notes.append(f"Merged the spellings of {len(merged) - 5:,} more classes.")
    return sorted(classes, key=lambda found: _natural(found.name)), notes


def spaced(text: str) -> str:
    """With a space for each hyphen or underscore between two words."""
    return JOINT.sub(" ", text)


def _has_usual_case(text: str) -> bool:
    """False where letter case carries meaning: in `hId`, or in a lone letter."""
    usual = text in (text.lower(), text.upper(), text.title(), text.capitalize())
    return usual and sum(map(str.isalpha, text)) > 1


def _merge_short_forms(classes: list[LabelClass]) -> tuple[list[LabelClass], list[str]]:
    """Merge M and F into Male and Female, but only if every class is written both ways: car is not carpet."""
    if not 3 <= len(classes) <= 12:
        return classes, []
    pairs = [(short, full) for short in classes for full in classes if _is_short_for(short.name, full.name)]
    if 2 * len(pairs) == len(classes) == len({found for pair in pairs for found in pair}):
        return [
            replace(
                full if full.count >= short.count else short,
                count=full.count + short.count,
                spellings=full.spellings + short.spellings,
            )
            for short, full in pairs
        ], []
    doubts = (f"{quoted([short.name])} and {quoted([full.name])} may be one class" for short, full in pairs[:3])
    return classes, [f"{doubt}, but are kept apart." for doubt in doubts]


def _is_short_for(short: str, full: str) -> bool:
    if full == short + ".":
        return True
    if not short.isalpha() or len(short) > 3 or len(short) >= len(full) or full.isupper() or not _has_usual_case(full):
        return False
    words = full.lower().split()
    if len(words) > 1:
        return short.lower() == "".join(word[0] for word in words)
    return full.isalpha() and words[0].startswith(short.lower())


def _natural(name: str) -> list[tuple[int, str]]:
    """A key that puts class2 before class10."""
    parts = re.split("([0-9]+)", name)
    return [(len(part.lstrip("0")), part) if at % 2 else (0, part.casefold()) for at, part in enumerate(parts)]


def positive_last(classes: Sequence[LabelClass]) -> list[LabelClass]:
    """Two classes, by what their names say, or else with the rarer one as positive."""
    return sorted(
        classes,
        key=lambda found: (not NEGATIVE.fullmatch(found.name), bool(POSITIVE.fullmatch(found.name)), -found.count),
    )


def by_amount(classes: Sequence[LabelClass]) -> list[LabelClass] | None:
    """The classes by the numbers that they start with, if most are amounts in one unit. Any others come last."""
    matches = {found: match for found in classes if (match := AMOUNT.fullmatch(found.name))}
    units = {match["unit"].lower().removesuffix("s") for match in matches.values()} - {""}
    numerals = [match["number"] for match in matches.values()]
    values = find_marks(numerals).parse(numerals)
    if len(units) > 1 or len(values) < max(2, 0.6 * len(classes)):
        return None
    places = {found: (values.get(match["number"], math.inf), match["sign"] != "<") for found, match in matches.items()}
    return sorted(classes, key=lambda found: places.get(found, (math.inf, True)))


def on_scale(classes: Sequence[LabelClass]) -> list[LabelClass] | None:
    """The classes from lowest to highest, if each is its own step of a known scale."""
    words = [re.sub(r"[\s_-]+", " ", found.name.lower()) for found in classes]
    for scale in SCALES:
        steps = {word: at for at, step in enumerate(scale.split(", ")) for word in step.split("/")}
        if len({steps[word] for word in words if word in steps}) == len(classes):
            return [classes[words.index(word)] for word in sorted(words, key=steps.__getitem__)]
    return None

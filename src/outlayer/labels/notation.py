"""How people write numbers, and how they write that there is none."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

# These never name a class. "None", "unknown" and "Na" can, so they are missing only among numbers.
MARKERS = frozenset(
    {"", "?", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "<NA>", "NaT"}
    | {"NULL", "null", "Null", "\\N"}
    | {"#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}
)
DASHES = frozenset({"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", ".", ".."})
NO_NUMBER = frozenset(
    {marker.lower() for marker in MARKERS | DASHES}
    | {"none", "nil", "missing", "unknown", "nd", "n.d.", "tbd", "*", "inf", "-inf", "+inf", "infinity", "-infinity"}
)
TRUTH = dict.fromkeys(("true", "t", "yes", "y"), 1.0) | dict.fromkeys(("false", "f", "no", "n"), 0.0)

MINUS = "\N{MINUS SIGN}"
GROUPERS = (" ", "\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}", "'", "\N{RIGHT SINGLE QUOTATION MARK}")
# Japanese and Chinese keyboards type full-width signs and digits.
LOOKALIKES = {MINUS: "-"} | {chr(ord(plain) + 0xFEE0): plain for plain in "+-.,%0123456789"}
AS_ASCII = str.maketrans(LOOKALIKES)
SPACE = "[ \N{NO-BREAK SPACE}]*"
CURRENCIES = "$€£¥₹"
UNIT = re.compile(f"[{CURRENCIES}%]")
NUMERAL = re.compile(rf"[-+{CURRENCIES}.,]*{SPACE}[0-9][-+0-9.,eE{''.join(GROUPERS)}]*[{CURRENCIES}%]?")
# How accounts write a negative amount, (12.50) or 12.50-, and zero, $ -. Python and DuckDB read these alike.
ACCOUNTING = (
    (rf"^([{CURRENCIES}]?){SPACE}\((.*)\)({SPACE}[{CURRENCIES}%]?)$", r"-\1\2\3"),
    (rf"^(.*[0-9]{SPACE}[{CURRENCIES}%]?)-$", r"-\1"),
    (rf"^[{CURRENCIES}]{SPACE}-$|^-{SPACE}[{CURRENCIES}]$", "0"),
)
MANY_VALUES = 15  # more than a set of class names such as 0, 1, 2, "3+" would have
THREE_DIGITS = re.compile(r"[-+]?[1-9][0-9]{2}")
DECIMAL_COMMA = re.compile(r"[-+]?[0-9.]+,([0-9]{1,2}|[0-9]{4,})")
DECIMAL_POINT = re.compile(r"[-+]?[0-9,]+\.([0-9]{1,2}|[0-9]{4,})")

DecimalHint = Literal["points", "maybe commas", "commas"]  # the decimal mark that the rest of a file suggests


@dataclass(frozen=True, slots=True)
class Marks:
    """The notation of a column's numbers. Remove `thousands` and `unit`, and turn `decimal` into a point."""

    decimal: str = "."
    thousands: str = ""
    unit: str = ""  # a currency or percent sign
    accounting: bool = False  # some numbers are written as in ACCOUNTING

    @property
    def pattern(self) -> str:
        """A regular expression for one number, which Python and DuckDB read alike."""
        grouped = f"|[1-9][0-9]{{0,2}}(?:[{self.thousands}][0-9]{{2,3}})*[{self.thousands}][0-9]{{3}}"
        whole = f"(?:[0-9]+{grouped if self.thousands else ''})"
        digits = f"(?:{whole}(?:[{self.decimal}][0-9]*)?|[{self.decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
        sign = f"[-+{MINUS}]?"
        if not self.unit:
            return sign + digits
        return f"(?:{sign}[{self.unit}]{SPACE}|[{self.unit}]{SPACE}{sign}|{sign}){digits}(?:{SPACE}[{self.unit}])?"

    @property
    def translation(self) -> tuple[str, str]:
        """Characters, and what they become in a plain number. Those past the end of the second are dropped."""
        return self.decimal + MINUS + self.thousands + self.unit + " \N{NO-BREAK SPACE}", ".-"

    def replacements(self, lookalikes: str) -> list[tuple[str, str]]:
        """What to replace, in order, so that Python's `float` reads a number. It reads the digits of any script."""
        pairs = [(mark, LOOKALIKES[mark]) for mark in lookalikes if not mark.isdigit()]
        pairs += [(mark, "") for mark in (self.unit, self.thousands) if mark]
        return pairs + [(",", ".")] * (self.decimal == ",")

    def parse(self, texts: Collection[str]) -> dict[str, float]:
        """The value of each text that is a finite number in this notation."""
        old, new = self.translation
        plain, matches = str.maketrans(old[: len(new)], new, old[len(new) :]), re.compile(self.pattern).fullmatch
        usual = ((text, _usual(text, self.accounting)) for text in texts)
        values = ((text, float(written.translate(plain))) for text, written in usual if matches(written))
        return {text: value for text, value in values if math.isfinite(value)}


PLAIN = Marks()


def _usual(text: str, accounting: bool) -> str:
    """With ASCII digits, and any sign in front."""
    if not text.isascii():
        text = text.translate(AS_ASCII)
    if accounting and ("(" in text or "-" in text):
        for pattern, replacement in ACCOUNTING:
            text = re.sub(pattern, replacement, text)
    return text


def is_numeral(text: str) -> bool:
    """Whether the text looks like a number in some notation."""
    return NUMERAL.fullmatch(_usual(text, accounting=True)) is not None


def decimal_hint(delimiter: str, cells: Iterable[str]) -> DecimalHint:
    """Semicolons often go with decimal commas. Numbers such as 15,55, with none such as 15.55, prove them."""
    if delimiter != ";":
        return "points"
    distinct = set(cells)
    proven = any(map(DECIMAL_COMMA.fullmatch, distinct)) and not any(map(DECIMAL_POINT.fullmatch, distinct))
    return "commas" if proven else "maybe commas"


def find_marks(texts: Collection[str], hint: DecimalHint = "points") -> Marks:
    """The notation that reads the most texts."""
    numerals = [text for text in texts if is_numeral(text)]
    joined = "".join(numerals).translate(AS_ASCII)
    unit = found[0] if (found := UNIT.search(joined)) else ""
    # Grades such as 2- and choices such as (1) are no amounts.
    amounts = len(numerals) >= MANY_VALUES or bool(unit) or "." in joined or "," in joined
    accounting = amounts and any(_usual(text, True) != _usual(text, False) for text in numerals)
    best, most = PLAIN, 0
    for decimal, thousands in _likeliest_marks(numerals, joined, hint):
        marks = Marks(decimal, thousands, unit, accounting)
        if most < len(numerals) and (read := len(marks.parse(numerals))) > most:
            best, most = marks, read
    return best


def _likeliest_marks(numerals: list[str], joined: str, hint: DecimalHint) -> list[tuple[str, str]]:
    """Each decimal mark with each thousands mark. Of those that read equally many texts, the first is taken."""
    groupers = [mark for mark in GROUPERS if mark in joined]
    points, commas = [(".", mark) for mark in ("", ",", *groupers)], [(",", mark) for mark in ("", ".", *groupers)]
    # 1,234 and 1.234 read both ways. Beside 987 they are thousands; otherwise the kind of file decides.
    beside_hundreds = any(map(THREE_DIGITS.fullmatch, numerals))
    if hint == "commas" and ("." in joined or "," in joined):
        return commas + points
    if hint == "maybe commas" and beside_hundreds and "." in joined:
        points.insert(0, commas.pop(1))
    elif hint == "maybe commas" and not beside_hundreds:
        points.insert(1, commas.pop(0))
    return points + commas


def other_reading(texts: Collection[str], marks: Marks) -> str | None:
    """A text such as 1,234, if the column reads just as well with the decimal and thousands marks swapped."""
    swapped = Marks("," if marks.decimal == "." else ".", marks.decimal, marks.unit, marks.accounting)
    first, second = marks.parse(texts), swapped.parse(texts)
    if len(second) < len(first):
        return None
    return next((text for text, value in first.items() if second.get(text) != value), None)

"""The lines of a snippet that read the cells of a label file as numbers, as text or as lists of tags."""

import re
import textwrap
from itertools import batched

from outlayer.advice.layout import collection, literal
from outlayer.labels import Labels, Marks
from outlayer.labels.evidence import BRACKETS
from outlayer.labels.notation import LOOKALIKES, TRUTH

BLANKS = ("", "nan", "None", "<NA>")  # what `str` makes of an empty cell
BARE_TAG = re.compile(r"[\w.:/&+#-]+", re.ASCII)
AS_TEXT = 'raise ValueError("Read the labels as text: in pandas, pass dtype=str.")'
TEXT = "text = np.char.strip(y_train.astype(str))"


def has_blanks(data: Labels) -> bool:
    """Rows that outlayer skipped count too, since other readers keep them."""
    return bool(data.missing or data.partial or data.skipped)


def blank_to_pandas(data: Labels) -> list[str]:
    """The class names that pandas reads as blanks."""
    return [name for name in ("None", "NA") if data.form == "names" and name in data.class_of]


def read_as_blank(data: Labels) -> str | None:
    """The class that a NaN from pandas must be, since the file has no other blank."""
    names = blank_to_pandas(data)
    return names[0] if len(names) == 1 and not data.missing else None


def blanks_check(data: Labels) -> list[str]:
    if not (names := blank_to_pandas(data)) or read_as_blank(data):
        return []
    return [
        f"# pandas reads the class {literal(names[0])} as a blank.",
        f'if "nan" in text and {literal(names[0])} not in text:',
        '    raise ValueError("Read the labels with keep_default_na=False.")',
    ]


def read_numbers(data: Labels) -> tuple[str, list[str]]:
    """A definition, if one is needed, and the lines that make the floats `values`, with NaN for a blank."""
    cells, lines = ("cells", _unpacked(data)) if data.packed else ("y_train", [])
    words = {text.lower() for text in data.positives + data.negatives} & TRUTH.keys()
    changes = _changes(data)
    if has_blanks(data) or data.markers or data.ticks or words or changes or data.marks.accounting:
        definition = _number_function(changes, sorted(words), data.marks)
        lines.append(f"values = np.vectorize(number, otypes=[float])({cells})")
    else:
        definition = ""
        lines.append(f"values = {cells}.astype(float)")
    if data.sentinels:
        codes = ", ".join(f"{code:.15g}" for code in data.sentinels)
        lines.append(f"values[np.isin(values, [{codes}])] = np.nan  # stands for no label")
    return definition, lines + _thousands_check(data) + _totals(data)


def twins_check(data: Labels) -> list[str]:
    if not data.twins:
        return []
    return [
        f"# As numbers, {' and '.join(map(literal, data.twins))} would be one class.",
        "if not any(isinstance(cell, str) for cell in y_train):",
        f"    {AS_TEXT}",
    ]


def _thousands_check(data: Labels) -> list[str]:
    """pandas reads 12.014 as a fraction, unless some cell in the column is no number to it."""
    if data.marks.thousands != "." or data.marks.unit or not data.target.whole:
        return []
    return [
        "# The file's points mark thousands, but pandas may take them for decimals.",
        'small = y_train.dtype.kind == "f" and np.nanmax(abs(values)) < 1000',
        "if small or (values % 1 > 0).any():",
        f"    {AS_TEXT}",
    ]


def _totals(data: Labels) -> list[str]:
    """The rows may have been shuffled, so a row of totals is known by its values."""
    lines = []
    for row in data.asides:
        numbers = data.marks.parse(row)
        if not numbers or data.packed:
            continue
        totals = [f"{numbers[cell]:.15g}" if cell in numbers else "np.nan" for cell in row]
        if len(row) == 1:
            lines.append(f"values[np.isclose(values, {totals[0]}, rtol=1e-7)] = np.nan")
        else:
            lines.append(collection("totals = [", totals, "]"))
            lines.append("values[np.isclose(values, totals, 1e-7, equal_nan=True).all(axis=1)] = np.nan")
    return ["# A row of totals is no label.", *lines] if lines else []


def _unpacked(data: Labels) -> list[str]:
    width = len(data.columns)
    lines = [
        "# Each cell holds a list.",
        'rows = [cell.strip("[] ").replace(",", " ").split()',
        "        if isinstance(cell, str) else np.ravel(cell) for cell in y_train]",
    ]
    if has_blanks(data):
        lines.append(f"rows = [row if len(row) == {width} else [np.nan] * {width} for row in rows]")
    return [*lines, "cells = np.array(rows, dtype=object)" + "[:, 0]" * (width == 1)]


def _changes(data: Labels) -> dict[str, str]:
    """The replacements, in order, that make a number one that Python reads."""
    # Python reads the digits of any script.
    changes = {mark: LOOKALIKES[mark] for mark in data.lookalikes if not mark.isdigit()}
    changes |= dict.fromkeys(filter(None, (data.marks.unit, data.marks.thousands)), "")
    if data.marks.decimal == ",":
        changes[","] = "."
    return changes


def _number_function(changes: dict[str, str], words: list[str], marks: Marks) -> str:
    calls = [f".replace({literal(old)}, {literal(new)})" for old, new in changes.items()]
    edits = [f"cell = cell{''.join(some)}" for some in batched(calls, 2, strict=False)]
    if marks.accounting:
        edits = _accounting(edits, marks.unit)
    steps = ["if isinstance(cell, str):", *(f"    {edit}" for edit in edits)] if edits else []
    if words:
        steps += [
            collection("words = {", [f"{literal(word)}: {TRUTH[word]:g}" for word in words], "}", indent=4),
            "cell = words.get(str(cell).strip().lower(), cell)",
        ]
    steps += ["try:", "    return float(cell)", "except (TypeError, ValueError):", "    return np.nan"]
    return "def number(cell):\n" + textwrap.indent("\n".join(steps), "    ")


def _accounting(edits: list[str], unit: str) -> list[str]:
    zero = [f"if cell in ({literal(f'{unit}-')}, {literal(f'-{unit}')}):", "    return 0.0"] if unit else []
    return [
        'cell = "".join(cell.split())',
        *zero,
        *edits,
        'if cell.endswith((")", "-")):  # a negative amount',
        '    cell = "-" + cell.strip("()-")',
    ]


def labelled_text(data: Labels) -> str:
    """The line that finds the labelled rows of `text` by what a blank looks like."""
    no_data = [*(data.columns if data.skipped else ()), *(cell for row in data.asides for cell in row)]
    names = data.class_of | ({"nan": 0} if read_as_blank(data) else {})
    blanks = [literal(text) for text in dict.fromkeys([*BLANKS, *data.markers, *no_data]) if text not in names]
    return collection("labelled = ~np.isin(text, [", blanks, "])")


def read_tags(data: Labels) -> tuple[str, str]:
    """A definition, if one is needed, and an expression for the tags in the text `cell`."""
    if data.separator == " ":
        return "", "cell.split()"
    if data.separator != BRACKETS:
        return "", f'set(map(str.strip, cell.split({literal(data.separator or "")}))) - {{""}}'
    if all(map(BARE_TAG.fullmatch, data.class_of)):
        body = """\
for mark in "[](){},'\\"":
    cell = cell.replace(mark, " ")
return cell.split()"""
    else:
        body = """\
letters = iter(cell)
for quote in letters:
    if quote in "'\\"":
        tag = ""
        while (letter := next(letters)) != quote:
            tag += letter + next(letters) if letter == "\\\\" else letter
        tag = tag.encode("latin-1", "backslashreplace")
        tag = tag.decode("unicode_escape").strip()
        yield tag.encode("utf-16", "surrogatepass").decode("utf-16")"""
    return "def list_items(cell):\n" + textwrap.indent(body, "    "), "set(list_items(cell))"

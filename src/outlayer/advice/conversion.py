"""What the templates need to know to turn a label file's own values into `labels`, and the predictions back."""

import re

from outlayer.advice.plan import Plan
from outlayer.labels import Labels
from outlayer.labels.notation import TRUTH

MOST_LISTED = 60  # classes or spellings; if there are more, the snippet finds them itself
BLANKS = ("", "nan", "None", "<NA>")  # what `str` makes of an empty cell
BARE_TAG = re.compile(r"[\w.:/&+#-]+", re.ASCII)


class Conversion:
    def __init__(self, plan: Plan, data: Labels) -> None:
        self.data = data
        self.names = [found.name for found in data.classes]
        self.template = f"labels/{data.form if data.form in ('names', 'tags', 'sequences') else 'numbers'}.py.jinja"
        self.is_listed = len(self.names) <= MOST_LISTED
        self.are_booleans = [name.lower() for name in self.names] == ["false", "true"]  # which pandas converts
        self.are_digits = all(map(str.isdigit, self.names))
        self.lists_names = data.form in ("names", "tags", "sequences") and self.is_listed and not self.are_booleans
        self.has_bare_tags = all(map(BARE_TAG.fullmatch, data.class_of))
        self.replacements = data.marks.replacements(data.lookalikes)
        self.words = {word: int(TRUTH[word]) for word in TRUTH.keys() & map(str.lower, data.positives + data.negatives)}
        # Rows that outlayer skipped count as blanks, since other readers keep them.
        self.has_blanks = bool(data.missing or data.partial or data.skipped)
        self.drops_rows = not data.ticks and bool(data.missing or data.skipped or (data.partial and not plan.masks))
        # The classes that pandas reads as blanks. If there is one, and no real blank, then a NaN must be that class.
        may_be_lost = ("None", "NA") if data.form == "names" and not plan.for_script else ()
        self.lost_by_pandas = [name for name in may_be_lost if name in data.class_of]
        self.nan_is_a_class = len(self.lost_by_pandas) == 1 and not data.missing

    @property
    def blanks(self) -> list[str]:
        """Every text that stands where there is no label."""
        data = self.data
        no_data = [*(data.columns if data.skipped else ()), *(cell for row in data.extra_rows for cell in row)]
        texts = dict.fromkeys([*BLANKS, *data.markers, *no_data])
        return [text for text in texts if text not in data.class_of and text not in self.other_spellings]

    @property
    def other_spellings(self) -> dict[str, str]:
        """Each spelling of a class other than its name, with that name."""
        others = {text: found.name for found in self.data.classes for text in found.spellings if text != found.name}
        if self.nan_is_a_class:
            others["nan"] = self.names[self.data.class_of[self.lost_by_pandas[0]]]
        return others

    @property
    def merges_by_case(self) -> bool:
        """Whether the other spellings are too many to list, and lower case merges just them."""
        others = self.other_spellings
        by_case = all(text.lower() == name.lower() for text, name in others.items())
        return len(others) > MOST_LISTED and by_case and len(set(map(str.lower, self.data.class_of))) == len(self.names)

    @property
    def totals(self) -> list[list[str]]:
        """The numbers in each row of totals, as code."""
        rows = [(row, self.data.marks.parse(row)) for row in self.data.extra_rows if not self.data.packed]
        return [[f"{found[cell]:.15g}" if cell in found else "np.nan" for cell in row] for row, found in rows if found]

    @property
    def ids(self) -> list[int] | None:
        """The file's own class ids, if they are all whole."""
        values = [found.value or 0.0 for found in self.data.classes]
        return list(map(int, values)) if all(map(float.is_integer, values)) else None

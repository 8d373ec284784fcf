"""What the templates need to know to read a table as outlayer did, and to prepare its features."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from outlayer.advice.answers import OptionError
from outlayer.advice.layout import literal
from outlayer.advice.placeholders import number
from outlayer.advice.plan import Plan
from outlayer.labels import Labels
from outlayer.labels.features import Feature
from outlayer.labels.sources.rows import COLONS, SPACES
from outlayer.labels.survey import Survey, survey_table
from outlayer.labels.wording import quoted

FEWEST_ROWS = 10
MOST_NAMED = 12  # columns; a longer list is written as "all the others"
LEFT_OUT = {"id": "ids or names", "text": "free text", "constant": "they never vary"}
AS_TEXT = ["dtype=str", "keep_default_na=False"]
SNIPPET = "Use --output-format code, and give that snippet your own inputs."


def script_context(plan: Plan) -> dict[str, Any]:
    data = plan.data
    if data is None:
        raise OptionError("output-format", "a script needs a table. Add --data PATH, or use --output-format code.")
    if plan.answers.framework == "transformers":
        raise OptionError("output-format", f"a script trains on a table's columns, not on a checkpoint. {SNIPPET}")
    if plan.answers.per != "sample":
        raise OptionError(
            "output-format", f"a script has one prediction for a row, not a {plan.answers.per}. {SNIPPET}"
        )
    survey = survey_table(Path(data.source), plan.answers.target, plan.answers.encoding)
    features = Features(survey)
    if not features.lists:
        found = "".join(f" Left out, as {reason}: {quoted(names)}." for reason, names in features.left_out.items())
        raise OptionError(
            "output-format", f"{data.source} has no features for a script to learn from.{found} {SNIPPET}"
        )
    if (rows := data.rows - data.missing - (0 if plan.masks else data.partial)) < FEWEST_ROWS:
        raise OptionError(
            "output-format", f"a script needs {FEWEST_ROWS} labelled rows to split, but there are {rows}."
        )
    return {
        "survey": survey,
        "origin": survey.origin._asdict(),
        "reading": Reading(survey, data),
        "features": features,
        "stratify_test": _strata(plan, data, rows, fewest=2),
        "stratify": _strata(plan, data, rows * 4 // 5, fewest=4),
        "more_imports": _imports(features),
    }


def _strata(plan: Plan, data: Labels, rows: int, fewest: int) -> str:
    """What to stratify a split by, if every class has enough rows, and a fifth of the rows can hold one of each."""
    is_exact = plan.task.predicts == "class" and data.form in ("names", "ids", "one-hot")
    if not is_exact or min(found.count for found in data.classes) < fewest or rows // 5 < len(data.classes):
        return ""
    return "labels" if plan.labels == "integer" else "labels.argmax(axis=1)"


def _imports(features: Features) -> list[str]:
    has_numbers = "numbers" in features.lists
    preprocessors = ["OneHotEncoder"] * ("categories" in features.lists) + ["StandardScaler"] * has_numbers
    lines = [
        "import pandas as pd",
        "from sklearn.compose import make_column_transformer",
        has_numbers and "from sklearn.impute import SimpleImputer",
        "from sklearn.model_selection import train_test_split",
        has_numbers and "from sklearn.pipeline import make_pipeline",
        f"from sklearn.preprocessing import {', '.join(preprocessors)}",
    ]
    return [line for line in lines if line]


class Features:
    def __init__(self, survey: Survey) -> None:
        kinds: defaultdict[str, list[Feature]] = defaultdict(list)
        for feature in survey.features:
            kinds[feature.kind].append(feature)
        names = {kind: [feature.name for feature in found] for kind, found in kinds.items()}
        self.dates = kinds["date"]
        self.left_out = {reason: names[kind] for kind, reason in LEFT_OUT.items() if kind in names}
        # The script's lists of columns. It adds the parts of each date to both.
        variables = {"numbers": "number", "categories": "category"}
        self.lists = {name: names.get(kind, []) for name, kind in variables.items() if kind in names or self.dates}
        longest = max(self.lists.values(), key=len, default=[])
        self.others = [name for name in survey.names if name not in longest]
        is_long = len(longest) > max(MOST_NAMED, len(self.others))
        self.unlisted = next((name for name, listed in self.lists.items() if is_long and listed is longest), None)
        self._numbers = kinds["number"]

    @property
    def notations(self) -> list[dict[str, Any]]:
        """The columns whose numbers pandas cannot read as they are written, by their notation."""
        groups = defaultdict(list)
        for feature in self._numbers:
            if feature.replacements or feature.marks.accounting:
                groups[feature.marks, feature.replacements].append(feature.name)
        return [{"marks": marks, "replacements": pairs, "names": names} for (marks, pairs), names in groups.items()]

    @property
    def sentinels(self) -> dict[str, list[str]]:
        """The columns in which each code stands for a missing value."""
        columns = defaultdict(list)
        for feature in self._numbers:
            for code in feature.sentinels:
                columns[number(code)].append(feature.name)
        return dict(columns)


class Reading:
    """The call with which pandas reads the file."""

    def __init__(self, survey: Survey, data: Labels) -> None:
        self._survey, self._origin, self._path = survey, survey.origin, literal(data.source)
        self.has_long_rows = "long" in data.skipped
        self._has_header = survey.names_itself and not self.has_long_rows and self._origin.format != "arff"
        self._names = survey.names + ["one too many"] * self.has_long_rows

    @property
    def call(self) -> str:
        match self._origin.format:
            case "array":
                return f"pd.DataFrame(np.load({self._path}))"
            case "parquet":  # the metadata would turn some columns into the index
                function, options = "read_parquet", ['to_pandas_kwargs={"ignore_metadata": True}']
            case "json" | "json-lines":
                options = ["lines=True"] * (self._origin.format == "json-lines") + self._file_options()
                function, options = "read_json", [*options, "dtype=False"]
            case "workbook":
                function, options = "read_excel", self._sheet_options()
            case _:
                function, options = "read_csv", self._csv_options() + self._file_options()
        return f"pd.{function}({', '.join([self._path, *options])})"

    @property
    def new_names(self) -> str:
        """Code for the columns' names, if the file does not give pandas the right ones."""
        if self._has_header:
            return ""
        if self._names == [f"column {at + 1}" for at in range(len(self._names))]:
            return f'[f"column {{at}}" for at in range(1, {len(self._names) + 1})]'
        return f"[{', '.join(map(literal, self._names))}]"

    def _file_options(self) -> list[str]:
        encoding = self._origin.encoding
        options = [f"encoding={literal(encoding)}"] * (encoding != "utf-8")
        is_named_gz = self._path.lower().endswith('.gz"')
        compression = '"gzip"' if self._origin.gzipped else "None"
        return options + [f"compression={compression}"] * (self._origin.gzipped != is_named_gz)

    def _rows_options(self) -> list[str]:
        assert self._survey.layout
        skip = self._origin.top + (self._survey.layout.skip - self._has_header) * (self._origin.format != "arff")
        return [f"skiprows={skip}"] * bool(skip) + ["header=None"] * (not self._has_header)

    def _sheet_options(self) -> list[str]:
        left = self._origin.left
        columns = [f"usecols=range({left}, {left + len(self._names)})"] * bool(left)
        return [
            f"sheet_name={literal(self._origin.sheet)}",
            *self._rows_options(),
            *columns,
            *AS_TEXT,
            'engine="calamine"',
        ]

    def _csv_options(self) -> list[str]:
        layout, width = self._survey.layout, len(self._names)
        assert layout
        if self._origin.format == "arff":
            options = ['quotechar="\'"'] * self._origin.single_quotes + ['escapechar="\\\\"', 'comment="%"']
        else:
            delimiter = layout.dialect.delimiter
            special = {",": [], SPACES: ['sep=r"\\s+"'], COLONS: ['sep="::"', 'engine="python"']}
            options = special.get(delimiter, [f"sep={literal(delimiter)}"])
            options += ["quoting=3"] * self._survey.quotes_are_text
            options += ['escapechar="\\\\"'] * (layout.dialect.escape == "\\")
        options += ["skipinitialspace=True", *self._rows_options()]
        if self.has_long_rows:
            options += [f"names=range({width})", "index_col=False", 'on_bad_lines="skip"']
        elif not self._survey.is_even:  # some rows may end in a delimiter, or stop short
            options += [f"names=range({width})"] * (not self._has_header) + [
                f"usecols=range({width})",
                "index_col=False",
            ]
        return options + AS_TEXT

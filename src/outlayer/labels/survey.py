"""Everything that another program must know to read a table as outlayer did, and to use its other columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from outlayer.errors import OutlayerError
from outlayer.labels.features import Feature, describe_feature
from outlayer.labels.notation import DecimalHint, decimal_hint
from outlayer.labels.reading import choose_columns, is_array, naming_errors
from outlayer.labels.sources.extra_rows import MOST_COLUMNS, find_extra_rows
from outlayer.labels.sources.formats import open_table
from outlayer.labels.sources.layout import Layout
from outlayer.labels.sources.partitions import parquet_parts, partition_columns
from outlayer.labels.sources.table import Origin, Table
from outlayer.labels.sources.text import HEAD_ROWS

SAMPLED_CELLS = 500_000
NO_TABLE = "is not a table, so it has no features for a script. Use --output-format code."


@dataclass(frozen=True, slots=True)
class Survey:
    origin: Origin
    names: list[str]  # no two are alike, and none is blank
    target: list[str]
    features: list[Feature]
    layout: Layout | None = None  # of a text file or a sheet
    names_itself: bool = True  # whether pandas, given the file's header, arrives at `names`
    quotes_are_text: bool = False
    is_even: bool = True  # every row was seen to have as many cells as there are names
    extra_rows: Sequence[dict[str, str]] = ()  # some cells of each row that is not data


def survey_table(path: Path, target: Sequence[str], encoding: str | None) -> Survey:
    with naming_errors(path, encoding):
        if path.is_dir():
            if not (parts := parquet_parts(path)):
                raise OutlayerError(NO_TABLE)
            target = target or partition_columns(path, parts[0])
        elif is_array(path):
            return _survey_array(path, target)
        with open_table(path, target, encoding, None) as table:
            if table.origin.format == "conll":
                raise OutlayerError(NO_TABLE)
            return _survey(table, choose_columns(table.names, target))


def _survey(table: Table, places: list[int]) -> Survey:
    layout, names = table.layout, _distinct(table.names)
    hint = decimal_hint(layout.dialect.delimiter, chain.from_iterable(layout.body)) if layout else "points"
    extra_rows = find_extra_rows(table, places, hint)
    skip_reason = table.skip_reason(places[0], extra_rows)
    texts = ", ".join(f"coalesce({cell}::VARCHAR, '')" for cell in table.cells[: len(names)])
    sample = f"USING SAMPLE reservoir({max(500, min(10_000, SAMPLED_CELLS // len(names)))} ROWS) REPEATABLE (1)"
    rows = table.rows(lambda source: f"FROM (SELECT {texts} FROM {source} WHERE ({skip_reason}) IS NULL) {sample}")
    named = list(filter(None, table.names))
    return Survey(
        table.origin,
        names,
        [names[at] for at in places],
        _features(names, places, rows, hint),
        layout,
        names_itself=len(set(named)) == len(named) > 0 and (not layout or layout.header == table.names),
        quotes_are_text=bool(layout) and not table.parameters["quote"],
        is_even=not layout
        or (len(rows) <= len(layout.body) < HEAD_ROWS / 2 and {*map(len, layout.body)} == {len(names)}),
        extra_rows=[{names[at]: cell for at, cell in list(row.cells.items())[:MOST_COLUMNS]} for row in extra_rows],
    )


def _survey_array(path: Path, target: Sequence[str]) -> Survey:
    from outlayer.labels.sources.arrays import load

    array = load(path)
    if array.ndim != (1 if array.dtype.names else 2):
        raise OutlayerError(NO_TABLE)
    own_names = array.dtype.names or [""] * array.shape[1]
    names, places = _distinct(own_names), choose_columns(own_names, target) if target else list(range(len(own_names)))
    rows = array[:: len(array) * len(names) // SAMPLED_CELLS + 1].tolist()
    features = _features(names, places, rows, "points")
    return Survey(Origin("array"), names, [names[at] for at in places], features, names_itself=any(own_names))


def _features(
    names: list[str], target: list[int], rows: Sequence[Sequence[object]], hint: DecimalHint
) -> list[Feature]:
    others = [at for at in range(len(names)) if at not in target]
    return [describe_feature(names[at], [str(row[at]).strip() for row in rows], hint) for at in others]


def _distinct(names: Sequence[str]) -> list[str]:
    """Without a header, columns are named by their number. In one, a blank is named as pandas names it."""
    if not any(names):
        return [f"column {at + 1}" for at in range(len(names))]
    uses = Counter(names)
    numbered = (f"{name} ({at + 1})" if name and uses[name] > 1 else name for at, name in enumerate(names))
    return [name or f"Unnamed: {at}" for at, name in enumerate(numbered)]

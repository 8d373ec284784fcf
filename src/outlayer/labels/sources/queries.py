"""The SQL that counts labels. Each count's first column says why a row is skipped, or is NULL."""

from outlayer.labels.evidence import BRACKETS
from outlayer.labels.notation import ACCOUNTING, PLAIN, Marks
from outlayer.labels.tally import MOST_DISTINCT, SUM_TOLERANCE

EXACT_BELOW = 32768  # whole numbers that may be ids or counts are never binned
GROUPED = f"GROUP BY ALL LIMIT {MOST_DISTINCT + 1}"


def count_cells(source: str, cells: list[str], skip_reason: str, marks: Marks | None) -> str:
    """Count each text of each column. With `marks`, count numbers by their bin instead."""
    if len(cells) == 1:
        # Constants among the keys cost nothing, as the grouping leaves them out.
        keys, place = "skip_reason, 1, NULL, NULL", "1"
        each = f"SELECT {skip_reason} AS skip_reason, {cells[0]} AS cell FROM {source}"
    else:
        keys, place = "skip_reason, place, filled, total", "place"
        each = _stacked(source, cells, skip_reason)
    if not marks:
        return f"SELECT {keys}, coalesce(cell::VARCHAR, ''), count(*) FROM ({each}) {GROUPED}"
    value = _value("cell", marks, 0)
    # Bins are even near the sample's values, and widen far from them, so that there can never be too many.
    return f"""
        SELECT {keys}, if(isfinite(value), NULL, coalesce(cell::VARCHAR, '')), count(*),
            min(value), max(value), sum(value), value = floor(value) AS whole,
            CASE WHEN whole AND abs(value) < {EXACT_BELOW} THEN value + 0.25
                WHEN abs(distance) < 8 THEN floor(distance * 256)
                ELSE sign(distance) * (2048 + floor(log2(abs(distance)) * 64)) END
        FROM (
            SELECT *, {value} AS value, (value - $centres[{place}]) * $scales[{place}] AS distance
            FROM ({each})) {GROUPED}"""


def add_up(source: str, columns: list[tuple[str, Marks | None]]) -> str:
    """For each column, the sum and the count of its numbers. Without marks, only the count of its filled cells."""
    sums = []
    for at, (cell, marks) in enumerate(columns):
        text = f"trim({cell})"  # DuckDB would turn a try_cast of the bare column into a cast that can fail
        value = _value(text, marks, at) if marks else f"if({text} <> '', 0, NULL)"
        finite = f"FILTER (isfinite({value}::DOUBLE))"
        sums.append(f"(sum({value}) {finite}, count(*) {finite})")
    return f"SELECT {', '.join(sums)} FROM {source}"


def notation_parameters(marks: Marks, number: int = 0) -> dict[str, object]:
    """What a query needs to read numbers in these marks. `number` tells several notations apart."""
    old, new = marks.translation
    return {f"pattern{number}": marks.pattern, f"old{number}": old, f"new{number}": new}


def _value(cell: str, marks: Marks, number: int) -> str:
    if marks == PLAIN:
        return f"try_cast({cell} AS DOUBLE)"
    text = f"trim({cell}::VARCHAR)"
    for pattern, replacement in ACCOUNTING if marks.accounting else ():
        text = f"regexp_replace({text}, '{pattern}', '{replacement}')"
    plain = f"try_cast(translate({text}, $old{number}, $new{number}) AS DOUBLE)"
    return f"if(regexp_full_match({text}, $pattern{number}), {plain}, NULL)"


def _stacked(source: str, cells: list[str], skip_reason: str) -> str:
    """A row for each cell, which also says how much of its row is filled, and what the row sums to."""
    texts = ", ".join(f"{cell}::VARCHAR" for cell in cells)
    # NULL for a missing label; otherwise what the cell adds to the row's sum.
    amount = """CASE WHEN text = '0' THEN 0 WHEN text = '1' THEN 1
        WHEN text IS NULL OR list_contains($markers, lower(trim(text))) THEN NULL
        WHEN list_contains($sentinels::DOUBLE[], try_cast(replace(text, ',', '.') AS DOUBLE)) THEN NULL
        WHEN list_contains($yes, lower(trim(text))) THEN 1
        ELSE greatest(try_cast(replace(text, ',', '.') AS DOUBLE), 0) END"""
    return f"""
        SELECT skip_reason, unnest(range(1, {len(cells) + 1})) AS place, filled, total, unnest(texts) AS cell
        FROM (
            SELECT skip_reason, texts,
                CASE list_count(amounts) WHEN 0 THEN 'none' WHEN len(texts) THEN 'all' ELSE 'some' END AS filled,
                coalesce(list_sum(amounts), 0) AS summed,
                CASE WHEN summed = 0 THEN 'zero' WHEN abs(summed - 1) < {SUM_TOLERANCE} THEN 'one'
                    WHEN abs(summed / $usual_sum - 1) < {SUM_TOLERANCE} THEN 'usual' ELSE 'other' END AS total
            FROM (
                SELECT {skip_reason} AS skip_reason, [{texts}] AS texts,
                    list_transform(texts, lambda text: {amount}) AS amounts
                FROM {source}))"""


def count_tags(source: str, cell: str, skip_reason: str, separator: str, repeats: bool) -> str:
    """Count each tag, once for a row unless `repeats` count. A row also yields one NULL tag, to count the rows by."""
    split = "regexp_extract_all(text, $item)" if separator == BRACKETS else "string_split(text, $separator)"
    tags = f"list_transform({split}, lambda tag: trim(tag))"
    return f"""
        SELECT skip_reason, marker, tag, count(*) FROM (
            SELECT skip_reason, if(list_contains($usual, text), text, NULL) AS marker,
                unnest(list_append({tags if repeats else f"list_distinct({tags})"}, NULL)) AS tag
            FROM (SELECT {skip_reason} AS skip_reason, trim(coalesce({cell}, '')) AS text FROM {source}))
        {GROUPED}"""

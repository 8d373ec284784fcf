"""Open CSV, Parquet, JSON Lines, ARFF, CoNLL and spreadsheet files as tables that DuckDB can scan."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from outlayer.errors import OutlayerError
from outlayer.labels.sources.arff import export_arff, is_arff
from outlayer.labels.sources.conll import conll_names, export_conll
from outlayer.labels.sources.database import Database
from outlayer.labels.sources.delimited import delimited_table
from outlayer.labels.sources.layout import find_layout
from outlayer.labels.sources.partitions import PARQUET, parquet_parts
from outlayer.labels.sources.table import Origin, Table
from outlayer.labels.sources.text import (
    HEAD_ROWS,
    compression,
    export_utf8,
    open_text,
    read_head,
    starts_with,
    unicode_encoding,
)

JSON = re.compile(r'\s*(\{\s*"|\[\s*\{)')
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Connect = Callable[[list[Path]], Database]
Scratch = Callable[[], Path]  # gives the path for a copy that lasts as long as the table


@contextmanager
def open_table(
    path: Path, wanted: Sequence[str], encoding: str | None, on_progress: Callable[[float], None] | None
) -> Iterator[Table]:
    with ExitStack() as stack:

        def scratch() -> Path:
            return Path(stack.enter_context(TemporaryDirectory(prefix="outlayer-"))) / "labels"

        def connect(files: list[Path]) -> Database:
            return stack.enter_context(closing(Database(files, on_progress)))

        if path.is_dir() or starts_with(path, PARQUET):
            yield _parquet(path, connect)
        elif starts_with(path, *WORKBOOKS):
            yield _workbook(path, wanted, connect, scratch)
        else:
            yield _text(path, wanted, encoding or unicode_encoding(path), connect, scratch)


def _workbook(path: Path, wanted: Sequence[str], connect: Connect, scratch: Scratch) -> Table:
    from outlayer.labels.sources.workbooks import export_sheet

    origin, notes = export_sheet(path, copy := scratch(), wanted)
    table = _exported(copy, wanted, connect)
    table.origin = origin
    table.notes[:0] = notes
    return table


def _text(path: Path, wanted: Sequence[str], encoding: str, connect: Connect, scratch: Scratch) -> Table:
    origin = Origin("text", encoding, compression(path) == "gzip")
    if encoding not in ("utf-8", "utf-8-sig"):
        export_utf8(path, encoding, path := scratch())
    head = read_head(path)
    if is_arff(head):
        with open_text(path) as source:
            origin = origin._replace(format="arff", top=export_arff(source, copy := scratch()))
        origin = origin._replace(single_quotes=not any(re.search(r'(^|,)\s*"', line) for line in head[origin.top :]))
        table = _exported(copy, wanted, connect)
    elif start := JSON.match("".join(head[:2])):
        if encoding == "utf-8-sig" or starts_with(path, b"\xef\xbb\xbf"):  # DuckDB takes a byte order mark only in CSV
            export_utf8(path, "utf-8", path := scratch())
        table = _json(connect([path]), path)
        origin = origin._replace(format="json" if start[1].startswith("[") else "json-lines")
    elif names := conll_names(head):
        with open_text(path) as source:
            export_conll(source, names, copy := scratch())
        table, origin = _exported(copy, names, connect), origin._replace(format="conll")
        table.usual_target = ("tags" if "tags" in names else "upos",)
    else:
        table = delimited_table(connect([path]), path, head, find_layout(head, wanted))
    table.origin = origin
    return table


def _exported(copy: Path, wanted: Sequence[str], connect: Connect) -> Table:
    head = read_head(copy)
    return delimited_table(connect([copy]), copy, head, find_layout(head, wanted, ","))


def _parquet(path: Path, connect: Connect) -> Table:
    if path.is_dir():
        files = parquet_parts(path.resolve())
        # A partition's value stays text, as it is written in the folder's name.
        options = "hive_partitioning = true, hive_types_autocast = false, union_by_name = true"
    else:
        files, options = [path], "hive_partitioning = false"
    database, source = connect(files), f"read_parquet($path, {options})"
    described = database.rows(f"SELECT column_name, column_type FROM (DESCRIBE FROM {source})", {})
    cells = [f"to_json(c{at})::VARCHAR" if kind.endswith("]") else f"c{at}" for at, (_, kind) in enumerate(described)]
    aliases = ", ".join(f"c{at}" for at in range(len(described)))
    size = sum(file.stat().st_size for file in files)
    return Table(
        database,
        [name for name, _ in described],
        cells,
        [f"{source} AS file({aliases})"],
        size,
        origin=Origin("parquet"),
    )


def _json(database: Database, path: Path) -> Table:
    options = f"format = 'auto', compression = '{compression(path)}', hive_partitioning = false"
    source = f"read_json_objects($path, {options})"
    listed = database.rows(f"SELECT json_keys(json) FROM {source} LIMIT {HEAD_ROWS}", {})
    if len(listed) == 1:
        raise OutlayerError(
            "holds one JSON object, not one for each example. From pandas, save it with orient='records'."
        )
    names = list(dict.fromkeys(name for (keys,) in listed for name in keys))
    pointers: dict[str, object] = {
        f"key{at}": "/" + name.replace("~", "~0").replace("/", "~1") for at, name in enumerate(names)
    }
    cells = [f"json_extract_string(json, ${key})" for key in pointers]
    return Table(database, names, cells, [source], path.stat().st_size, pointers)

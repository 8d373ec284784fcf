import gzip
import json
import signal
import subprocess
import sys

import duckdb
import numpy as np
import openpyxl
import pytest

from outlayer.errors import OutlayerError
from outlayer.labels import column_names, read_labels
from outlayer.labels.sources.database import Database

BODY = "".join(f"{row},{row * 1.5},{('cat', 'dog', 'owl')[row % 3]}\n" for row in range(12))
HEADER = "id,size,kind\n"
CLEAN = HEADER + BODY
PETS = {"cat": 4, "dog": 4, "owl": 4}


def counts(labels):
    return {found.name: found.count for found in labels.classes}


SAVED_AS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs with a stray quote": CLEAN.replace(",", "\t").replace("\n5\t", '\n"5\t'),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "aligned with tabs": CLEAN.replace(",", "\t").replace("\tcat", "\t\tcat"),
    "excel": "\N{BOM}sep=|\r\n" + CLEAN.replace(",", "|").replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3),
    "title": "Pets, spring\n,,\n\n" + CLEAN,
    "no header": BODY,
    "blank rows and a total": CLEAN.replace("\n5,", "\n\n,,\n5,") + "Total,99,12\n",
    "joined": CLEAN.replace("\n5,", f"\nSecond part\n{HEADER}5,"),
    "joined without a first header": BODY.replace("\n5,", f"\n{HEADER}5,"),
    "line break in quotes": CLEAN.replace("\n5,", '\n"5\n5",'),
    "double colons": BODY.replace(",", "::").replace("::1.5", '::"Up", a film: II|III'),
    "arff": "% Pets, spring\n@RELATION pets\n@attribute id real\n@attribute 'a size' string\n"
    + "@attribute kind{cat,dog,owl}\n\n@data\n"
    + BODY.replace(",1.5,dog", r", 'it\'s 1,5%', 'dog' % checked, twice").replace("owl", '"owl"')
    + "% The, very, end\n",
    "arff with spaces": "@relation r\n" + "@attribute x real\n" * 3 + "@data\n" + BODY.replace(",", " "),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "big-endian unicode": ("\N{BOM}" + CLEAN).encode("utf-16-be"),
    "units": CLEAN.replace(HEADER, HEADER + "-,cm,(name)\n"),
    "tabs with two stray quotes": CLEAN.replace(",", "\t").replace("\n2\t", '\n"2\t').replace("\n5\t", '\n5"\t'),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, way):
    labels = read(SAVED_AS[way], "3")
    assert (labels.task, labels.rows, labels.missing, counts(labels)) == ("multiclass", 12, 0, PETS)


@pytest.mark.parametrize(("odd", "missing"), [("\n,,\n", 0), ("Second part\n", 0), ("Total,99,12\n", 0), ("7,7,\n", 1)])
def test_odd_rows_at_the_end_of_a_large_file_are_no_data(read, monkeypatch, odd, missing):
    monkeypatch.setattr("outlayer.labels.sources.delimited.SMALL_FILE", 0)
    labels = read(HEADER + BODY * 200 + odd, "kind")
    assert (labels.rows, labels.missing, counts(labels).keys()) == (2400 + missing, missing, PETS.keys())


def test_a_large_file_is_read_once_though_its_blank_labels_come_late(read, monkeypatch):
    monkeypatch.setattr("outlayer.labels.sources.delimited.SMALL_FILE", 0)
    queries, rows = [], Database.rows
    monkeypatch.setattr(Database, "rows", lambda *arguments: queries.append(arguments) or rows(*arguments))
    labels = read(HEADER + BODY * 200 + "7,7,\n\n" + BODY * 800, "kind")
    assert (labels.rows, labels.missing, len(queries)) == (12_001, 1, 1)


def test_the_header_matches_in_any_case_below_a_title(read):
    labels = read("Pets\n" + CLEAN.replace("kind", " KIND "), "Kind")
    assert (labels.columns, counts(labels), labels.notes) == (("KIND",), PETS, ("Skipped the title 'Pets'.",))


def test_a_range_of_columns_is_a_target_unless_it_is_a_name(read):
    rows = "7,1,0,1\n8,0,1,1\n9,1,1,0\n"
    assert read("id,a,b,c\n" + rows, "2-3,c").columns == ("a", "b", "c")
    assert read(rows, "2-4").rows == 3
    assert read("0-1,2-3,4-5,6-7\n" + rows, "2-3").columns == ("2-3",)


def test_a_short_row_has_no_label_and_a_long_one_is_not_trusted(read):
    labels = read(CLEAN + "12,3\n13,4,5,cat\n", "kind")
    assert (counts(labels), labels.missing) == (PETS, 1)
    assert "more cells" in labels.notes[0]


def test_a_class_may_share_its_columns_name(read):
    assert counts(read("spam\n" + "spam\nham\n" * 5, "spam")) == {"ham": 5, "spam": 5}


def test_a_word_among_digits_makes_no_header(read):
    rows = [f"{doors},{kind}\n" for doors in ("more", 2, 3, 4) for kind in ("bad", "good")]
    assert counts(read("".join(rows * 2), "2")) == {"bad": 8, "good": 8}


def test_spaces_part_file_names_from_classes_but_not_the_words_of_a_class(read):
    assert counts(read("".join(f"{row}.png {('cat', 'dog')[row % 2]}\n" for row in range(8)), "2")) == {
        "cat": 4,
        "dog": 4,
    }
    assert counts(read("y\n" + "1 star\n2 stars\n" * 4)) == {"1 star": 4, "2 stars": 4}


def test_double_colons_inside_names_part_nothing(read):
    assert counts(read("1,std::io::File\n2,std::fs::File\n" * 3, "2")) == {"std::fs::File": 3, "std::io::File": 3}
    assert counts(read("y\n" + "a::b::c\na::b::d\n" * 3)) == {"a::b::c": 3, "a::b::d": 3}


def test_the_only_column_keeps_its_commas(read):
    assert read("price\n" + "".join(f"{row},05\n" for row in range(9))).values.high == 8.05


def test_another_encoding_is_asked_for_and_then_read(read):
    content = CLEAN.replace("owl", "bête").encode("cp1252")
    with pytest.raises(OutlayerError, match=r"not UTF-8.*--encoding"):
        read(content, "kind")
    assert "bête" in counts(read(content, "kind", encoding="cp1252"))


def test_a_wrong_encoding_leads_on_to_one_that_works(read):
    content = CLEAN.replace("owl", "b\x8dte").encode("latin-1")
    for encoding in (None, "cp1252"):
        with pytest.raises(OutlayerError, match="--encoding latin-1 accepts any byte"):
            read(content, "kind", encoding=encoding)
    assert read(content, "kind", encoding="latin-1").rows == 12
    with pytest.raises(OutlayerError, match=r"not latin-1 text.*--encoding utf-16 may fit\.$"):
        read(CLEAN.encode("utf-16"), "kind", encoding="latin-1")


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        (CLEAN, (), r"--target. The columns are 'id' \(1\), 'size' \(2\), 'kind' \(3\)"),
        (CLEAN, ("kinds",), "Did you mean 'kind'"),
        (CLEAN, ("2-4",), "no column '2-4'"),
        (CLEAN, ("3-2",), "no column '3-2'"),
        (BODY, ("4",), "no header, so give a number from 1 to 3"),
        ("y,y\n1,2\n", ("y",), "several columns named 'y'"),
        (CLEAN + '12,3,"cat\n' + BODY, ("kind",), "quotation mark on line 14"),
        (CLEAN.replace("\n2,", '\n"2,').replace("\n5,", '\n5",'), ("kind",), "quotation mark on line 4"),
        (CLEAN.encode("utf-16")[:-1], ("kind",), "--encoding"),
        ('{"y": 1}\n{"y": }\n', (), "not valid JSON"),
        ('{"y": {"0": 1, "1": 0}}', (), "one JSON object"),
        ("@relation r\n@attribute y {0,1}\n@data\n{0 1}\n", (), "sparse ARFF"),
        ("\n\n", (), "is empty"),
        (b"PK\x03\x04 cut", (), "not a workbook"),
    ],
)
def test_a_refusal_names_its_cause(read, content, target, message):
    with pytest.raises(OutlayerError, match=message):
        read(content, *target)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(OutlayerError, match=r"gone\.csv does not exist"):
        read_labels(tmp_path / "gone.csv")


def test_paths_and_names_are_only_text(read, write, tmp_path):
    write("t1's.csv", "other\n1\n2\n")
    name = "$path'); --"
    assert counts(read(CLEAN.replace("kind", name), name, name="t[1]'s.csv")) == PETS
    assert len(list(tmp_path.iterdir())) == 2


def test_json_lines_with_lists(read):
    rows = [{"a/b": tags} for tags in (['é"', "b, c"], ["b, c"], [], None)]
    labels = read("".join(json.dumps(row) + "\n" for row in rows), name="train.jsonl")
    assert (labels.form, labels.rows, labels.missing, counts(labels)) == ("tags", 4, 1, {"b, c": 2, 'é"': 1})


def test_parquet_with_numbers_and_one_hot_lists(tmp_path):
    path = tmp_path / "train.parquet"
    rows = 'SELECT i * 1.5 AS "a""b", [(i % 2), 1 - (i % 2)] AS hot FROM range(9) t(i)'
    duckdb.sql(rows).write_parquet(str(path))
    assert read_labels(path, ['a"b']).values.high == 12
    labels = read_labels(path, ["hot"])
    assert (labels.form, labels.packed, counts(labels)) == ("one-hot", True, {"hot[0]": 4, "hot[1]": 5})


def test_a_workbook_is_read_from_the_sheet_that_has_the_target(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in [["Survey"], [], ["id", "y"], *([row, row % 2] for row in range(8)), [8, "#DIV/0!"]]:
        sheet.append(row)
    book.save(path := tmp_path / "train.xlsx")
    labels = read_labels(path, ["y"])
    assert (counts(labels), labels.missing, column_names(path)) == ({"0": 4, "1": 4}, 1, ("id", "y"))


def test_a_sheet_that_describes_the_columns_is_not_the_data(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "The customer"], ["y", "Did they buy?"], ["age", "In years"], ["town", "Of birth"]]:
        book.active.append(row)
    for name, header, rows in [("Data", ["id", "y"], 8), ("Unlabelled", ["id", "age"], 20)]:
        sheet = book.create_sheet(name)
        for row in [header, *([row, row % 2] for row in range(rows))]:
            sheet.append(row)
    book.save(path := tmp_path / "train.xlsx")
    assert read_labels(path, ["y"]).notes == ("Read the sheet 'Data', one of 3.",)


def test_npy_is_read_but_never_unpickled(tmp_path):
    np.save(path := tmp_path / "y.npy", np.eye(3)[[0, 1, 2, 2]])
    assert [found.count for found in read_labels(path).classes] == [1, 1, 2]
    np.save(path, np.array([{}, 1], dtype=object))
    with pytest.raises(OutlayerError, match="pickled"):
        read_labels(path)


def test_a_folder_has_a_subfolder_for_each_class(write, tmp_path):
    for name in ("cat/1.png", "cat/more/2.png", "cat/.DS_Store", "dog/1.png", ".cache/1.png"):
        write(f"pets/train/{name}", "")
    write("pets/test/cat/1.png", "")
    assert counts(read_labels(tmp_path / "pets/train")) == {"cat": 2, "dog": 1}
    with pytest.raises(OutlayerError, match=r"--data .*train"):
        read_labels(tmp_path / "pets")


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("before", [12, 3000])
def test_stray_quotes_never_swallow_rows(read, delimiter, before):
    rows = ["text,y", *["ok,pos", "bad,neg"] * (before // 2), '"so good,pos', "meh,neutral", 'my 15",neg', "ok,pos"]
    content = "\n".join(rows).replace(",", delimiter)
    if delimiter == ",":
        with pytest.raises(OutlayerError, match=f"quotation mark on line {before + 2} "):
            read(content, "y")
    else:
        labels = read(content, "y")
        assert (labels.rows, counts(labels)["neutral"]) == (before + 4, 1)
        assert f"line {before + 2} " in labels.notes[0]


@pytest.mark.parametrize("row", ['"Well, now\nit works",pos', '"Well\nit works"\tpos', '"a\n\nb\tc"\tpos'])
def test_a_line_break_in_quotes_is_no_stray_quote(read, row):
    labels = read(("text,y\n" + "ok,pos\nbad,neg\n" * 5).replace(",", row[-4]) + row + "\n", "y")
    assert (counts(labels), labels.notes) == ({"neg": 5, "pos": 6}, ())


def test_a_partitioned_parquet_folder_is_one_table(tmp_path):
    rows = "SELECT i * 1.5 AS size, i % 2 AS fold, ['cat', 'cat', 'a/b', NULL][1 + i % 4] AS kind FROM range(40) t(i)"
    duckdb.sql(f"COPY ({rows}) TO '{tmp_path}/by [kind]' (FORMAT parquet, PARTITION_BY kind)")
    duckdb.sql(f"COPY ({rows}) TO '{tmp_path}/by both' (FORMAT parquet, PARTITION_BY (fold, kind))")
    (tmp_path / "by both/_SUCCESS").touch()
    for labels in (read_labels(tmp_path / "by [kind]"), read_labels(tmp_path / "by both", ["kind"])):
        assert (counts(labels), labels.missing) == ({"a/b": 10, "cat": 20}, 10)
    assert read_labels(tmp_path / "by both", ["size"]).values.high == 58.5
    assert column_names(tmp_path / "by both") == ("size", "fold", "kind")
    with pytest.raises(OutlayerError, match="--target"):
        read_labels(tmp_path / "by both")


def test_parquet_files_in_plain_subfolders_are_examples(tmp_path):
    for name in ("wave", "point"):
        (tmp_path / name).mkdir()
        duckdb.sql("FROM range(9)").write_parquet(str(tmp_path / name / "1.parquet"))
    assert counts(read_labels(tmp_path)) == {"wave": 1, "point": 1}


def test_a_partition_may_link_to_its_files(tmp_path):
    duckdb.sql("FROM range(9)").write_parquet(str(tmp_path / "blob"))
    for name in ("y=cat", "y=dog"):
        (tmp_path / "pets" / name).mkdir(parents=True)
        (tmp_path / "pets" / name / "0.parquet").symlink_to(tmp_path / "blob")
    assert counts(read_labels(tmp_path / "pets")) == {"cat": 9, "dog": 9}


@pytest.fixture
def small_limits(monkeypatch):
    """Make a file of a few thousand rows count as too large to tally exactly."""
    monkeypatch.setattr("outlayer.labels.sources.scan.EXACT_FILE", 0)
    monkeypatch.setattr("outlayer.labels.sources.scan.MOST_DISTINCT", 1500)


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("zeros_first", [0, 2500])
def test_many_distinct_numbers_keep_exact_facts(read_column, zeros_first):
    values = [0.0] * zeros_first + np.random.default_rng(0).uniform(0, 2000, 2000).round(2).tolist()
    labels = read_column([*(f"{value:,.2f}" for value in values), "n/a", "-9,999"])
    assert (labels.values.low, labels.values.high) == (min(values), max(values))
    assert labels.values.mean == pytest.approx(np.mean(values))
    assert sum(bar.count for bar in labels.values.histogram) == len(values)
    assert (labels.missing, labels.sentinels) == (2, (-9999,))


@pytest.mark.usefixtures("small_limits")
def test_many_distinct_amounts_keep_their_signs(read_column):
    values = np.random.default_rng(0).uniform(-2000, 2000, 2000).round(2)
    labels = read_column([*(f"$ {value:,.2f}" if value > 0 else f"$ ({-value:,.2f})" for value in values), "$ -"])
    assert (labels.missing, labels.values.low) == (0, values.min())
    assert labels.values.mean == pytest.approx(values.sum() / 2001)


@pytest.mark.usefixtures("small_limits")
def test_many_distinct_tag_lists_are_counted_by_tag(read_column):
    rng = np.random.default_rng(0)
    lists = [[f"t{tag}" for tag in rng.permutation(40)[: 2 + row % 3]] for row in range(2000)]
    labels = read_column([*map("|".join, lists), ""])
    assert (labels.rows, labels.missing, len(labels.classes)) == (2001, 1, 40)
    assert counts(labels)["t7"] == sum("t7" in tags for tags in lists)


@pytest.mark.slow
@pytest.mark.usefixtures("ctrl_c")
def test_a_long_read_reports_progress_and_stops_at_ctrl_c(tmp_path, monkeypatch):
    monkeypatch.setattr("outlayer.labels.sources.database.PROGRESS_INTERVAL", 0.001)
    duckdb.sql("SELECT i, i % 3 AS y FROM range(5000000) t(i)").write_csv(str(path := tmp_path / "long.csv"))
    shares = []
    assert read_labels(path, ["y"], on_progress=shares.append).rows == 5_000_000
    assert shares
    assert all(0 < share <= 1 for share in shares)

    def interrupt_once(share):
        if shares:
            shares.clear()
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        read_labels(path, ["y"], on_progress=interrupt_once)


def test_importing_loads_no_heavy_library():
    code = "import sys, outlayer.labels; print(*{'duckdb', 'numpy', 'python_calamine'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_a_row_of_totals_does_not_hide_that_votes_sum_alike(read):
    votes = [(yes, no, 10 - yes - no) for yes in range(6) for no in range(6)]
    rows = [*enumerate(votes), ("Total", map(sum, zip(*votes, strict=True)))]
    text = "id,yes,no,unsure\n" + "".join(f"{name},{','.join(map(str, row))}\n" for name, row in rows)
    assert read(text, "2-4").task == "multiclass"

"""Rows of totals are known by their arithmetic, and real rows are kept."""

import gzip

import openpyxl
import pytest

from outlayer.labels import read_labels

HEADER = "name,size,y\n"
ROWS = "".join(f"n{row},{row},{row % 3}\n" for row in range(90))


@pytest.mark.parametrize(
    "footer",
    [
        "Summe,4005,90",
        "合計,,90",
        ",,90",
        "Total,4005,",
        'Итого,"4,005",90',
        "Moyenne,44.5,1",
        "Moyenne,,1.00",
        "Suma,2024,90",
        "Anzahl,90,90",
        "Suma,4005,90\nMedia,44.5,1\nMáximo,89,2",
        "\nSumme,4005,90\nQuelle: eigene Daten",
        "Total,5000,77",
    ],
)
def test_a_footer_is_skipped(read, footer):
    labels = read(HEADER + ROWS + footer + "\n", "y")
    assert (labels.rows, [found.count for found in labels.classes]) == (90, [30, 30, 30])
    assert "of totals" in labels.notes[0]


@pytest.mark.parametrize(
    "last", ["n90,90,1", "n90,90,90", "n90,,1", ",17,1", "Summe,17,1", "Total,17,2", "n90,4005,2", "n90,44.5,1"]
)
def test_a_real_last_row_is_kept(read, last):
    assert read(HEADER + ROWS + last + "\n", "y").rows == 91


@pytest.mark.parametrize(
    "labels", [[1, 2, 3], [1, 1, 2, 4, 8], [0, 2] * 20 + [1], [0] * 40 + [1, 1], [-1, 1] * 20 + [0]]
)
def test_a_label_may_equal_the_sum_or_the_mean(read, read_column, labels):
    assert read_column(labels, task="regression").rows == len(labels)
    assert read("y\n" + "\n".join(map(str, labels)), task="regression").rows == len(labels)


def test_totals_may_come_first(read):
    assert read(HEADER + "Gesamt,4005,90\n" + ROWS, "y").rows == 90


def test_a_caption_in_the_target_is_no_class(read):
    labels = read("y,size\n" + "cat,1.5\ndog,2.25\n" * 10 + "Gesamt,37.5\n", "y")
    assert [found.name for found in labels.classes] == ["cat", "dog"]


def test_a_sum_of_rounded_amounts_may_be_a_little_off(read):
    amounts = [row * 37.3337 for row in range(40)]
    rows = [f"Shop;{amount:.2f} €\n" for amount in amounts] + [f"Razem;{sum(amounts) + 0.02:_.2f} €\n"]
    assert read("shop;y\n" + "".join(rows).replace(".", ",").replace("_", "."), "y").rows == 40


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_totals_at_the_end_of_a_large_file(read, monkeypatch, pack):
    monkeypatch.setattr("outlayer.labels.sources.delimited.SMALL_FILE", 0)
    assert read(pack(f"{HEADER}{ROWS * 200}Summe,801000,18000\n".encode()), "y").rows == 18_000


def test_totals_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["id", "y"], *([row, row % 2] for row in range(40)), [None, 20]]:
        book.active.append(row)
    book.save(path := tmp_path / "train.xlsx")
    assert read_labels(path, ["y"]).task == "binary"

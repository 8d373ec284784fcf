import io
import json

import pytest
from rich.cells import cell_len

from outlayer.labels import evidence_dict
from outlayer.reports.evidence import print_labels
from outlayer.reports.page import Page


def shown(labels, width=80, command=""):
    page = Page(screen := io.StringIO(), "never")
    page.width = width
    print_labels(labels, page, command)
    return screen.getvalue()


@pytest.mark.parametrize("width", [80, 50])
def test_class_names_stay_text_and_fit(read_column, width):
    text = shown(read_column(["[red]a[/]", "b\nc\x1b[2J", ":cat:", "長" * 60, ""] * 3), width)
    assert all(name in text for name in ("[red]a[/]", r"b\nc\x1b[2J", ":cat:", "15 rows, 3 with no label"))
    assert max(map(cell_len, text.splitlines())) <= width
    assert text.count("25.0% █") == 4


def test_a_close_call_names_the_runner_up_with_its_command(read_column):
    labels, command = read_column([1, 2, 3] * 5), "outlayer suggest --data train.csv"
    assert f"{command} --task ordinal" in shown(labels, command=command)
    assert shown(labels, 40, command).endswith("  outlayer suggest --data train.csv \\\n    --task ordinal\n")
    assert evidence_dict(labels, command)["runner_up"]["command"] == f"{command} --task ordinal"


def test_many_classes_are_cut_to_the_commonest_and_the_rarest(read_column):
    text = shown(read_column([f"c{kind}" for kind in range(30) for _ in range(5 + kind)]))
    assert all(part in text for part in ("c29 ", "and 16 more", "c0 "))


def test_numbers_get_a_histogram_that_json_can_hold(read_column):
    labels = read_column([0.5, 1.5, 1.75, 9.5])
    evidence = evidence_dict(labels)
    assert json.loads(json.dumps(evidence)) == evidence
    assert [bar["count"] for bar in evidence["values"]["histogram"]] == [1, 2, 0, 0, 0, 0, 0, 0, 0, 1]
    assert "1 to 2   2  50.0%" in shown(labels)

"""A script reads its table as outlayer did, prepares the features, and scores a model on held-out rows."""

import csv
import gzip
import json
import re

import numpy as np
import pandas
import pytest
from frameworks import Program, run_programs
from snippets import briefly, source_faults

from outlayer import suggest

ROWS = 200
SIGNAL = np.random.default_rng(0).normal(size=(ROWS, 2))
TOWNS = np.array(["Oslo", "São Paulo", "NA"])[np.arange(ROWS) % 3]
HOUSES = pandas.DataFrame(
    {
        "id": range(1, ROWS + 1),
        "area": np.where(np.arange(ROWS) % 9, (1500 + 300 * SIGNAL[:, 0]).round(1), np.nan),
        "slope": SIGNAL[:, 1].round(2),
        "town": TOWNS,
        "note": [f"a fine house with {at} good points" for at in range(ROWS)],
        "price": (250_000 + 40_000 * SIGNAL[:, 1] + 30_000 * (TOWNS == "Oslo")).round(2),
    }
)
CSV = HOUSES.to_csv(index=False)
AWKWARD = ['say "hi"', "it's $rows {{ y_train }}", "कम\\"]
KINDS = np.array(AWKWARD)[np.digitize(SIGNAL[:, 1], [0, 1])]
FLAGS = np.column_stack([SIGNAL[:, 1] > 0, SIGNAL[:, 1] > 0.7, TOWNS == "Oslo"]) * 1
# The label columns, and other options.
TARGETS = {
    "amounts": ({"y": HOUSES["price"]}, {}),
    "names with gaps": ({"y": np.where(np.arange(ROWS) % 11, KINDS, "")}, {}),
    "yes or no": ({"y": np.where(FLAGS[:, 0], "yes", "no")}, {}),
    "ratings": ({"y": np.digitize(SIGNAL[:, 1], [-1, 0, 1]) + 1}, {"task": "ordinal"}),
    "tags": ({"y": ["|".join(np.array(list("abc"))[row == 1]) or "d" for row in FLAGS]}, {}),
    "lists": ({"y": [json.dumps(np.array(list("abc"))[row == 1].tolist() or ["d"]) for row in FLAGS]}, {}),
    "flags with gaps": ({"y": np.where(np.arange(ROWS) % 7, FLAGS[:, 0], np.nan), "z": FLAGS[:, 2]}, {}),
    "one-hot": ({"y": FLAGS[:, 0], "z": 1 - FLAGS[:, 0]}, {}),
    "two values": ({"y": SIGNAL[:, 1] * 50, "z": FLAGS[:, 2] - SIGNAL[:, 1]}, {}),
    "counts": ({"y": np.exp(1 + SIGNAL[:, 1] / 2).round().astype(int)}, {"task": "count", "loss": "negative-binomial"}),
    "quantiles": ({"y": HOUSES["price"]}, {"task": "quantile"}),
    "hours": ({"y": (SIGNAL[:, 1] * 4 % 24).round(1)}, {"task": "angle", "max": 24}),
}


def advise(write, name, framework="keras"):
    columns, options = TARGETS[name]
    path = write(f"{name}.csv", HOUSES.drop(columns="price").assign(**columns).to_csv(index=False))
    return suggest(data=path, target=list(columns), framework=framework, **options)


def prepared(path, target="price", **options):
    """The variables that a script has made before it trains."""
    script = suggest(data=path, target=target, **options).script()
    exec(script.replace("import keras\n", "").partition("\nx, labels, test_labels")[0], variables := {})
    return variables


def test_the_features_are_filled_scaled_and_encoded_from_the_training_rows(write):
    got = prepared(write("houses.csv", CSV))
    train, test = HOUSES.iloc[got["rows"]], HOUSES.iloc[got["test_rows"]]
    assert (got["x_train"].shape, got["x_test"].shape) == ((160, 6), (40, 6))  # with a flag for the gaps, and 3 towns
    assert np.isfinite(got["x_train"]).all()
    assert got["x_test"][:, 1] == pytest.approx(
        np.array(test["slope"] - train["slope"].mean()) / train["slope"].std(ddof=0)
    )
    assert got["y_test"].tolist() == test["price"].tolist()


def test_it_says_what_it_leaves_out(run, write):
    result = run("suggest", "--data", write("houses.csv", CSV).name, "--target", "price", "--output-format", "script")
    assert '# Left out, as ids or names: "id".\n# Left out, as free text: "note".\n' in result.out
    assert result.out == suggest(data="houses.csv", target="price").script()


def arff(path):
    attributes = "".join(f"@attribute {name} string\n" for name in HOUSES)
    rows = HOUSES.to_csv(index=False, header=False, na_rep="?", quoting=csv.QUOTE_NONNUMERIC, quotechar="'")
    path.write_text(f"@relation houses\n{attributes}@data\n{rows}", "utf-8")


SAVED = {
    "semicolons.csv": HOUSES.to_csv(index=False, sep=";", decimal=",").encode("utf-8-sig"),
    "unicode.txt": HOUSES.to_csv(index=False, sep="\t").encode("utf-16"),
    "title and totals.csv": f"Sales of the year\n\n{CSV}Total,,,,,{HOUSES['price'].sum():.2f}\n,,,,,\n".encode(),
    "header twice.csv": CSV.replace("\n100,", "\n" + CSV.partition("\n")[0] + "\n100,").encode(),
    "thousands.csv": HOUSES.assign(area=HOUSES["area"].map("{:,}".format), price=HOUSES["price"].map("${:,.2f}".format))
    .to_csv(index=False)
    .encode(),
    "markers.csv": HOUSES.to_csv(index=False, na_rep="-999").encode(),
    "zipped.csv": gzip.compress(CSV.encode()),
    "lines.jsonl": HOUSES.to_json(orient="records", lines=True).encode(),
    "book.xlsx": lambda path: HOUSES.to_excel(path, index=False, startrow=2, startcol=1),
    "houses.parquet": lambda path: HOUSES.to_parquet(path),
    "houses.arff": arff,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_gives_the_same_arrays_however_it_was_saved(write, name):
    path = write(name, b"" if callable(SAVED[name]) else SAVED[name])
    if callable(SAVED[name]):
        SAVED[name](path)
    clean, got = prepared(write("clean.csv", CSV)), prepared(path)
    for array in ("x_train", "x_test", "y_train", "y_test"):
        assert got[array] == pytest.approx(clean[array]), array


def test_a_file_without_a_header(write):
    got = prepared(write("bare.csv", HOUSES.to_csv(index=False, header=False)), target=6)
    assert got["x_train"] == pytest.approx(prepared(write("clean.csv", CSV))["x_train"])


def test_a_date_gives_its_time_month_and_weekday(write):
    days = pandas.date_range("2023-01-01", periods=ROWS)
    got = prepared(write("days.csv", HOUSES[["price"]].assign(day=days.strftime("%d.%m.%Y")).to_csv(index=False)))
    assert got["x_train"].shape == (160, 1 + 7 + 7)
    assert np.corrcoef(got["x_train"][:, 0], got["rows"])[0, 1] > 0.999


def test_names_stay_text_and_the_split_keeps_each_share(write):
    table = HOUSES.rename(columns={"area": AWKWARD[0], "town": AWKWARD[1], "note": "a\nimport b"})
    got = prepared(write("it's.csv", table.assign(**{AWKWARD[2]: KINDS}).to_csv(index=False)), target=AWKWARD[2])
    assert got["y_test"].tolist() == KINDS[got["test_rows"]].tolist()
    assert all(abs(sum(got["y_test"] == kind) - sum(kind == KINDS) / 5) < 1 for kind in AWKWARD)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--task binary", "needs a table. Add --data"),
        ("--data bare.csv --target price", "no features .*ids or names: 'id'.*--output-format code"),
        ("--data short.csv --target price", "needs 10 labelled rows to split, but there are 8"),
        ("--data houses.csv --target town --framework transformers", "not on a checkpoint"),
        ("--data images", "is not a table"),
    ],
)
def test_what_gives_no_script_is_refused(run, write, options, message):
    write("houses.csv", CSV)
    write("bare.csv", HOUSES[["id", "price"]].to_csv(index=False))
    write("short.csv", HOUSES[:8].to_csv(index=False))
    write("images/cat/1.png", ""), write("images/dog/1.png", "")
    result = run("suggest", *options.split(), "--output-format", "script")
    assert (result.code, result.out) == (2, "")
    assert re.search(message, result.err)


def test_every_script_lints_clean(write):
    everything = [advise(write, name, framework) for name in TARGETS for framework in ("keras", "torch", "flax")]
    assert source_faults(write, everything, lambda advice: advice.script()) == []
    assert all(advice.script().isascii() for advice in everything)


@pytest.mark.slow
@pytest.mark.parametrize(("runtime", "framework"), [("torch", "torch"), ("keras-jax", "keras"), ("flax", "flax")])
def test_scripts_beat_the_constant_that_they_print(write, runtime, framework):
    capture = "import io, sys; sys.stdout = printed = io.StringIO()\n"
    wanted = ("printed.getvalue()", "len(predictions)", "list(predictions[:5])", "list(y_test[:5])")
    # The frameworks differ only in how they train.
    names = TARGETS if runtime == "torch" else ["names with gaps", "flags with gaps"]
    programs = {name: Program(capture + briefly(advise(write, name, framework).script()), {}, wanted) for name in names}
    for name, (printed, count, predicted, true) in run_programs(runtime, programs).items():
        assert printed.startswith(f"The network, on {count} test rows:"), printed
        scores = re.findall(r"^  (\w+): (.*)", printed, re.M)
        (score, ours), (_, constant) = scores[0], scores[len(scores) // 2]
        ours, constant = (float(figure.replace(",", "")) for figure in (ours, constant))
        is_error = score not in ("accuracy", "micro_f1")
        assert ours < 0.6 * constant if is_error else 1 - ours < 0.6 * (1 - constant), printed
        assert re.search(r"predicted +true\n", printed)
        if name in ("names with gaps", "yes or no", "ratings", "tags", "lists"):  # in the file's terms
            assert sum(guess == label for guess, label in zip(predicted, true, strict=True)) >= 3, printed

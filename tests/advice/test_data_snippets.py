"""Snippets made from a label file take its own values, learn from them, and predict in the same terms."""

import csv
import io
import json
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas
import pytest
from frameworks import FLAX, RUNTIMES, Program, run_programs
from snippets import briefly, source_faults

from outlayer import suggest

TRAIN, TEST = 192, 96
X = np.random.default_rng(0).normal(size=(TRAIN + TEST, 3))
SKEWED = np.digitize(X[:, 0], [0.4, 1.2])
FLAGS = X > [0, 0.3, 1]
AWKWARD = ['say "hi"', "[bold]it's $rows y_train", "two\nlines\\"]
MANY = np.arange(len(X)) % 70


@dataclass
class Case:
    truth: object  # as the predictions should give it
    written: object = None  # the cells, where they differ
    options: dict = field(default_factory=dict)


def gaps(cells, *markers):
    """With a marker in place of every seventh cell."""
    cells = np.array(cells, dtype=object)
    cells.flat[::7] = markers
    return cells


def tags(names, join):
    return [join([name for name, flag in zip(names, row, strict=True) if flag] or ["plain"]) for row in FLAGS]


def respelt(names):
    return [(name, f"{name} ", name, name.upper())[at % 4] for at, name in enumerate(names)]


PETS = np.array(["cat", "dog", "owl"])[SKEWED]
RARE = np.where(X[:, 1] > 0.9, 1, -1)
PRICES = (250_000 + 60_000 * X[:, 0]).round(2)
GERMAN = [f"{price:,.2f} €".translate(str.maketrans(",.", ".,")) for price in PRICES]
DEBTS = (900 * X[:, 0]).round(2)
ONE_HOT = np.eye(3, dtype=int)[SKEWED]
VOTES = ONE_HOT * 8 + np.roll(ONE_HOT, 1, axis=1) * 2
LISTS = tags(["a, b", "it's 😀", 'é"'], list)

TRAINED = {
    "names": Case(PETS, gaps(respelt(PETS), "", "?")),
    "rare yes": Case(RARE, gaps(RARE, "")),
    "ratings": Case(SKEWED + 1, options={"task": "ordinal"}),
    "tags": Case(tags("abc", "|".join), gaps(tags("abc", "|".join), "")),
    "flags with gaps": Case(FLAGS * 1, gaps(FLAGS * 1, "")),
    "prices": Case(PRICES, gaps(GERMAN, "n/a", "#DIV/0!", "-999")),
    "values with gaps": Case(X[:, :2] * 50, gaps(X[:, :2] * 50, "")),
}
CASES = TRAINED | {
    "awkward names": Case(np.array(AWKWARD)[SKEWED]),
    "one-vs-rest": Case(PETS, options={"activation": "sigmoid"}),
    "a class called None": Case(np.array(["None", "some", "all"])[SKEWED]),
    "a class called NA": Case(np.array(["NA", "EU", "AS"])[SKEWED]),
    "other scripts": Case(np.array(["कम", "काम", "café"])[SKEWED]),
    "accounts": Case(DEBTS, gaps([f"${debt:,.2f}" if debt > 0 else f"$ ({-debt:,.2f})" for debt in DEBTS], "-")),
    "accounts with zeros": Case(DEBTS.clip(max=0), [f"{-debt}-" if debt < 0 else "$ -" for debt in DEBTS]),
    "full width": Case(X[:, 0], [str(value).translate({45: 0xFF0D, 46: 0xFF0E, 49: 0xFF11}) for value in X[:, 0]]),
    "booleans": Case(FLAGS[:, 0], gaps(np.where(FLAGS[:, 0], "TRUE", "FALSE"), "")),
    "many names": Case([f"kind{kind}" for kind in MANY], gaps([f"kind{kind} " for kind in MANY], "NA")),
    "many spellings": Case(
        [f"kind{kind}" for kind in MANY], [f"{'KIND' if at < 40 else 'kind'}{kind}" for at, kind in enumerate(MANY)]
    ),
    "many ids": Case(MANY * 3 + 5, options={"task": "multiclass"}),
    "ids": Case(SKEWED, SKEWED * 1.0),
    "many tags": Case([f"a{kind};b{kind % 9}" for kind in MANY], options={"task": "multilabel"}),
    "id lists": Case(tags("123", list), gaps(tags([1, 2, 3], lambda ids: json.dumps(ids)), "")),
    "quoted lists": Case(LISTS, [(json.dumps, repr)[at % 2](row) for at, row in enumerate(LISTS)]),
    "one-hot": Case(ONE_HOT),
    "ordered one-hot": Case(ONE_HOT, options={"task": "ordinal"}),
    "packed": Case(ONE_HOT, gaps([str(row) for row in ONE_HOT.tolist()], "")),
    "soft": Case(ONE_HOT, ONE_HOT * 0.7 + 0.1),
    "votes": Case(ONE_HOT, [["", "", ""], *VOTES[1:]]),
    "signs": Case(FLAGS * 2 - 1),
    "words": Case(np.where(FLAGS, "yes", "no")),
    "ticks": Case(FLAGS * 1, np.where(FLAGS, "1", "")),
    "even flags with gaps": Case((X > 0) * 1, gaps((X > 0) * 1, "-1")),
    "typeset minus": Case(X[:, 0], [str(value).replace("-", "\N{MINUS SIGN}") for value in X[:, 0]]),
    "percentages": Case(np.arange(len(X)) / 3, [f"{at / 3}%" for at in range(len(X))]),
    "counts": Case(np.abs(X[:, :2] * 2).astype(int), gaps(np.abs(X[:, :2] * 2).astype(int), ""), {"task": "count"}),
}


@dataclass
class Made:
    advice: dict  # by framework
    columns: list  # `y_train`, as the csv module and as pandas read it


@pytest.fixture(scope="module")
def make(tmp_path_factory):
    @cache
    def make(name):
        case = CASES[name]
        cells = np.array(case.truth if case.written is None else case.written, dtype=object)[:TRAIN].reshape(TRAIN, -1)
        names = [f"y{at}" for at in range(cells.shape[1])]
        text = io.StringIO()
        csv.writer(text).writerows([["id", *names], *([at, *row] for at, row in enumerate(cells))])
        (path := tmp_path_factory.mktemp("labels") / "train.csv").write_bytes(text.getvalue().encode())
        columns = [np.array(cells, dtype=str).squeeze(), np.array(pandas.read_csv(path)[names]).squeeze()]
        # The other cases differ only in NumPy code, which the frameworks share.
        frameworks = ("keras", "torch", "flax") if name in TRAINED else ("keras",)
        options = case.options | {"data": path, "target": names}
        return Made({framework: suggest(**options, framework=framework) for framework in frameworks}, columns)

    return make


def without_training(snippet):
    """The snippet, with a model that gives back the targets that it was to learn."""
    before = snippet.replace("import keras\n", "").partition("# Hold a fifth")[0]
    after = snippet.rpartition("\noutputs =")[2].partition("\n")[2]
    targets = "y" if "\ny = " in before else "np.eye(units)[labels]" if "sparse_" in snippet else "labels"
    return f"{before}outputs = {targets}\n{after}"


@pytest.mark.parametrize("name", CASES)
def test_the_labels_reach_the_loss_and_come_back_as_they_were(make, name):
    made = make(name)
    advice = made.advice["keras"]
    for column in made.columns:
        given = {"x_train": X[:TRAIN], "y_train": column, "x_test": X[TRAIN:], "units": advice.units}
        exec(without_training(advice.snippet), given)
        assert np.isfinite(given["outputs"]).all()
        assert len(given["x"]) == len(given["outputs"]) == TRAIN - advice.data.missing
        rows = np.flatnonzero(given.get("labelled", np.ones(TRAIN)))
        truth, predictions = [CASES[name].truth[row] for row in rows], given["predictions"]
        if "known" in given:
            truth, predictions = np.array(truth)[given["known"]], predictions[given["known"]]
        if advice.classes:
            assert [np.array(each).tolist() for each in predictions] == [np.array(each).tolist() for each in truth]
        else:
            assert predictions == pytest.approx(np.array(truth))


def test_a_row_of_totals_is_dropped(write):
    path = write("sales.csv", "shop,sales\na,2.5\nb,4\nc,1.25\nTotal,7.75\n")
    given = {"x_train": X[:4], "y_train": np.array(pandas.read_csv(path)["sales"]), "x_test": X}
    exec(without_training(suggest(data=path, target="sales").snippet), given)
    assert given["predictions"] == pytest.approx([2.5, 4, 1.25])


def fitted(path, y_train, gap=False, **options):
    """The variables that the snippet leaves. With `gap`, the last row of inputs is blank, as in a row of totals."""
    x_train = np.vstack([X[: len(y_train) - 1], [np.nan] * 3]) if gap else X[: len(y_train)]
    given = {"x_train": x_train, "y_train": np.array(y_train), "x_test": X}
    advice = suggest(data=path, **{"target": "y"} | options)
    exec(without_training(advice.snippet), given := given | {"units": advice.units})
    return given


@pytest.mark.parametrize("last", [",45,45", "Mittelwert,0.5,0.5"])
@pytest.mark.parametrize("target", [["y"], ["y", "z"]])
def test_a_sum_or_a_mean_reaches_neither_the_labels_nor_the_inputs(write, last, target):
    path = write("y.csv", "id,y,z\n" + "".join(f"{row},{row % 2},{row // 45}\n" for row in range(90)) + last)
    given = fitted(path, pandas.read_csv(path)[target].squeeze(), target=target, gap=True)
    assert given["labels"].shape[0] == 90
    assert np.isfinite(given["x"]).all()


@pytest.mark.parametrize(
    ("cells", "options", "truth", "cure"),
    [
        (["1.1", "1.10", "2.1"], {"task": "multiclass"}, ["1.1", "1.10", "2.1"], {"dtype": str}),
        (["12.014", "18.580", "987"], {"task": "regression"}, [12014, 18580, 987], {"dtype": str}),
        (["12.000", "18.000", "987"], {"task": "regression"}, [12000, 18000, 987], {"thousands": "."}),
        (["NA", "EU", "AS", ""], {}, ["NA", "EU", "AS"], {"keep_default_na": False}),
    ],
)
def test_labels_that_pandas_misread_stop_the_snippet(write, cells, options, truth, cure):
    path = write("y.csv", "x;y\n" + "".join(f"0,25;{cell}\n" for cell in cells * 9))
    with pytest.raises(ValueError, match="Read the labels"):
        fitted(path, pandas.read_csv(path, sep=";")["y"], **options)
    predictions = fitted(path, pandas.read_csv(path, sep=";", **cure)["y"], **options)["predictions"]
    assert predictions[:3].tolist() == pytest.approx(truth)


@pytest.mark.slow
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_soft_labels_and_dummies_train(write, runtime):
    soft = pandas.DataFrame(1 / (1 + np.exp(-2 * X)), columns=list("abc"))
    inputs = pandas.get_dummies(pandas.DataFrame(X).assign(kind=PETS)).to_numpy()
    labels = {"multilabel": soft, "multiclass": soft.div(soft.sum(axis=1), axis=0), None: pandas.get_dummies(PETS)}
    framework, programs = RUNTIMES[runtime][0], {}
    for task, table in labels.items():
        path = write(f"{task}.csv", table.to_csv(index=False))
        advice = suggest(task, data=path, target="1-3", framework=framework)
        assert task is None or set(advice.metrics) - {"categorical_accuracy"} == {"brier"}
        given = {"x_train": inputs, "y_train": table.to_numpy(), "x_test": inputs}
        reported = ("float(model.history.history['brier'][-1])",) if task and framework == "keras" else ()
        programs[task] = Program(
            briefly(advice.snippet, 25), given, ("float(((outputs - labels) ** 2).mean())", *reported)
        )
    for task, errors in run_programs(runtime, programs).items():
        assert max(errors) < 0.02, task


def test_votes_reach_the_loss_as_shares(make):
    given = {"x_train": X[:TRAIN], "y_train": make("votes").columns[1], "x_test": X}
    exec(without_training(make("votes").advice["keras"].snippet), given)
    assert np.allclose(np.sort(given["outputs"]), [0, 0.2, 0.8])


def test_many_ordered_names_keep_their_order(write):
    steps = [f"{step}+" for step in range(70)]
    given = {"x_train": X[:210], "y_train": np.array(steps * 3), "x_test": X}
    path = write("steps.csv", "\n".join(["y", *steps * 3]))
    exec(without_training(suggest(data=path, task="ordinal").snippet), given)
    assert given["classes"].tolist() == steps


def test_only_an_imbalance_gets_weights(make):
    def weighted(name):
        return {"# Weigh" in advice.snippet for advice in make(name).advice.values()}

    assert weighted("rare yes") == weighted("names") == weighted("ratings") == weighted("flags with gaps") == {True}
    assert weighted("booleans") == weighted("even flags with gaps") == weighted("prices") == {False}


def test_every_snippet_is_tidy_and_lints_clean(make, write):
    everything = [advice for name in CASES for advice in make(name).advice.values()]
    for advice in everything:
        assert max(map(len, advice.snippet.splitlines())) < 80, advice.snippet
        assert advice.snippet.isascii()
        assert advice.snippet.count("\n") < 140
    assert source_faults(write, everything) == []


@pytest.mark.slow
@pytest.mark.parametrize("runtime", RUNTIMES | FLAX)
def test_snippets_learn(make, runtime):
    # The other backends repeat only what they might do differently: a weight for each label.
    names = TRAINED if runtime in ("keras-torch", "torch") else ["flags with gaps"]
    programs, framework = {}, (RUNTIMES | FLAX)[runtime][0]
    for name in names:
        given = {"x_train": X[:TRAIN], "y_train": make(name).columns[1], "x_test": X[TRAIN:]}
        programs[name] = Program(briefly(make(name).advice[framework].snippet), given, ("predictions",))
    for name, (predictions,) in run_programs(runtime, programs).items():
        truth = np.array(CASES[name].truth)[TRAIN:]
        assert predictions.shape == truth.shape, name
        if make(name).advice["keras"].classes:
            ours, constant = (predictions != truth).mean(), min((truth != label).mean() for label in np.unique(truth))
        else:
            ours, constant = ((predictions - truth) ** 2).mean(), truth.var()
        assert ours < 0.5 * constant, name

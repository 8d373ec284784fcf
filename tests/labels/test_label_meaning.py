import numpy as np
import pytest

from outlayer.errors import OutlayerError
from outlayer.labels import Marks, profile_array
from outlayer.records import Target

RNG = np.random.default_rng(0)


def names(labels):
    return [found.name for found in labels.classes]


SHAPES = {
    "balanced ids": (np.arange(1000) % 50, "multiclass"),
    "uneven ids": (RNG.choice(40, 4000, p=RNG.dirichlet([2] * 40)), "multiclass"),
    "ids from 1 with a gap": (np.repeat([1, 2, 3, 5, 6], [70, 80, 20, 10, 30]), "multiclass"),
    "scattered codes": (RNG.choice([10, 40, 1140, 2583], 200), "multiclass"),
    "ids in order of frequency": (np.repeat(range(60), 900 // np.arange(1, 61)), "multiclass"),
    "ids roughly in order of frequency": (np.repeat(range(15), [900, 500, 520, *[200, 230, 150] * 4]), "multiclass"),
    "counts with a cap": (np.random.default_rng(1).geometric(0.12, 5000).clip(1, 15) - 1, "count"),
    "level codes with holes": (np.repeat(np.setdiff1d(range(200, 218), [204, 211]), 40), "multiclass"),
    "a few ages with holes": (np.repeat(np.setdiff1d(range(20, 38), [24, 31]), 5), "nonnegative"),
    "counts that fall slowly": (np.random.default_rng(1).geometric(0.2, 5000) - 1, "count"),
    "sentiment": (RNG.choice([-1, 0, 1], 90), "multiclass"),
    "signs": (RNG.choice([-1, 1], 90), "binary"),
    "ratings": (np.repeat(range(3, 9), [8, 50, 600, 550, 200, 20]), "ordinal"),
    "half stars": (RNG.integers(1, 11, 400) / 2, "ordinal"),
    "half steps, not all used": (np.repeat([0, 0.5, 1, 3], [90, 60, 20, 4]), "ordinal"),
    "five stars": (np.repeat(range(1, 6), [60, 110, 270, 340, 210]), "ordinal"),
    "five uneven ids": (np.repeat(range(1, 6), [110, 60, 270, 340, 210]), "multiclass"),
    "small counts": (RNG.poisson(1.2, 400), "count"),
    "counts with extra zeros": (RNG.poisson(3, 900) * (RNG.random(900) < 0.5), "count"),
    "counts with a bumpy tail": (np.repeat(range(9), [690, 500, 780, 470, 260, 120, 70, 35, 55]), "count"),
    "a small sample with gaps": (np.repeat([*range(8), *range(9, 22)], [3, 4, 2] * 7), "nonnegative"),
    "whole prices": (RNG.lognormal(8, 1, 900).round(), "nonnegative"),
    "ages": (RNG.integers(18, 65, 900), "nonnegative"),
    "years": (RNG.integers(1990, 2020, 900), "nonnegative"),
    "delays": (RNG.normal(5, 30, 900).round(), "regression"),
    "proportions": (RNG.random(900), "bounded"),
    "percentages": (RNG.normal(90, 15, 900).clip(0, 100), "bounded"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_task_follows_from_the_shape_of_the_numbers(shape):
    values, task = SHAPES[shape]
    assert profile_array(values).task == task


def test_a_few_ids_that_fall_like_counts_are_a_close_call(read_column):
    labels = read_column(np.repeat(range(10), [1250, 1060, 120, 51, 19, 15, 9, 6, 5, 5]))
    assert {labels.task, labels.runner_up.task} == {"count", "multiclass"}


@pytest.mark.parametrize(
    ("values", "runner_up"),
    [
        ([0.2, 1.5, 7.25] * 20, "ordinal"),
        ([0.2, 1.5, 7.25] * 2, None),
        (np.linspace(5, 90, 50), "bounded"),
        (np.geomspace(0.01, 90, 50), None),
    ],
)
def test_amounts_get_a_runner_up_only_if_it_is_likely(read_column, values, runner_up):
    labels = read_column(values)
    assert (labels.task, labels.runner_up and labels.runner_up.task) == ("nonnegative", runner_up)


@pytest.mark.parametrize(
    ("frequencies", "runner_up"),
    [
        ([2, 5, 3, 4] * 5, "nonnegative"),
        ([20, 50, 30, 40] * 5, None),
        ([90, 4000, 800, 200, 100, 300, 150], "count"),
        ([90, 400, 80, 200, 100, 300, 150], "ordinal"),
    ],
)
def test_doubtful_ids_name_the_likeliest_other_task(read_column, frequencies, runner_up):
    labels = read_column(np.repeat(range(len(frequencies)), frequencies))
    assert (labels.task, labels.runner_up and labels.runner_up.task) == ("multiclass", runner_up)


def test_half_steps_leave_no_gaps(read_column):
    assert read_column([1, 1.5, 2] * 10).notes[0].startswith("Not all the labels are whole numbers.")
    assert read_column([1, 2, 4] * 10).notes[0].startswith("The labels leave gaps.")


@pytest.mark.parametrize(("other", "high"), [("2,5", 311_000), ("2.5", 311), ("a", 311)])
def test_the_other_columns_show_what_a_point_is(read, other, high):
    labels = read("x;y\n" + "".join(f"{other};{price}\n" for price in ("59.222", "311.000", "87.500")), "y")
    assert labels.values.high == high
    assert "'59.222' is read as" in labels.notes[0]


def test_ids_keep_their_facts_apart_from_the_guess(read_column):
    labels = read_column(["1", "2.0", "2", "3 ", "?"] * 4)
    assert labels.target == Target("multiclass", True, 3, encoding="ids", width=1, low=1, high=3, whole=True)
    assert [(found.value, found.count) for found in labels.classes] == [(1, 4), (2, 8), (3, 4)]
    assert (labels.rows, labels.missing, labels.markers, labels.runner_up.task) == (20, 4, ("?",), "ordinal")


def test_a_gap_in_the_ids_leaves_the_class_count_open():
    assert profile_array([1, 2, 3, 5] * 9).classes is None


@pytest.mark.parametrize(
    ("texts", "marks", "high"),
    [
        (["15,55", "4,27", "20,05", "7"], Marks(","), 20.05),
        (["3,5", "4", "4,5", "2"], Marks(","), 4.5),
        (["1,250", "980", "12,400", "1,000,000"], Marks(".", ","), 1e6),
        (["1.250,5", "980", "12,25"], Marks(",", "."), 1250.5),
        (["$1,250.50", "-$3", "$12"], Marks(".", ",", "$"), 1250.5),
        (["1.5", "n/a", "2.5", "#DIV/0!", "3.25", "oops", "0.5", "inf"], Marks(), 3.25),
    ],
)
def test_numbers_stay_numbers_however_they_are_written(read_column, texts, marks, high):
    labels = read_column(texts)
    assert (labels.form, labels.marks, labels.values.high) == ("numbers", marks, high)
    assert labels.notes


def test_a_sentinel_is_set_aside_but_remains_a_fact(read_column):
    labels = read_column([*np.linspace(2, 60, 30), -200, -200])
    assert (labels.task, labels.sentinels, labels.missing) == ("nonnegative", (-200,), 2)
    assert (labels.values.low, labels.target.low) == (2, -200)


@pytest.mark.parametrize(("odd", "noted"), [([19], True), ([-19], True), ([9], False), ([19, 19], False)])
def test_a_lone_far_value_is_kept_with_a_note(read_column, odd, noted):
    labels = read_column([*np.linspace(1, 5, 120), *odd])
    assert (labels.missing, any("others go from 1 to 5" in note for note in labels.notes)) == (0, noted)


def test_a_round_value_among_its_neighbours_is_no_sentinel():
    assert profile_array([*range(-190, 300, 7), -200, -200]).task == "regression"


@pytest.mark.parametrize(
    ("texts", "classes"),
    [
        (["Yes", "Yes", "yes ", "YES", "no"], ["no", "Yes"]),
        (["hid", "hId", "a", "A"], ["A", "a", "hId", "hid"]),
        (["Female", "Female", "F", "Male", "M"], ["Female", "Male"]),
        (["red", "blue", "green", "blue green", "Blue-green", "blue green"], ["blue", "blue green", "green", "red"]),
        (["A-B", "A B", "x-1", "x_1"], ["A B", "A-B", "x-1", "x_1"]),
        (["sweet", "sour", "-1"], ["sour", "sweet"]),
        (["sweet", "-1"], ["-1", "sweet"]),
        (["-1", "1", "mixed", "other"], ["1", "-1", "mixed", "other"]),
        (["car", "carpet", "bus"], ["bus", "car", "carpet"]),
        (["None", "NA", "-", "+"], ["+", "-", "None"]),
        (["NA", "EU", "AS", "AF"], ["AF", "AS", "EU", "NA"]),
        (["NA", "EMEA", "APAC"], ["APAC", "EMEA", "NA"]),
        (["de", "na", "fr", ""], ["de", "fr", "na"]),
        (["NA", "CAT", "DOG", "OWL"], ["CAT", "DOG", "OWL"]),
        (["NA", "Gd", "Ex", "TA"], ["Ex", "Gd", "TA"]),
        (["NA", "OK", "NG"], ["NG", "OK"]),
        (["1", "1-", "2", "2-"], ["1", "1-", "2", "2-"]),
        (["1.1", "1.10", "1.2"], ["1.1", "1.2", "1.10"]),
        (["0", "1", "2", "3+"], ["0", "1", "2", "3+"]),
        (["high", "low", "Medium"], ["low", "Medium", "high"]),
        (["fire", "not fire"], ["not fire", "fire"]),
        (
            ["red oak", "red pine", "white oak", "white pine", "elm"],
            ["elm", "red oak", "red pine", "white oak", "white pine"],
        ),
        (["Salem, MA", "Salem, OR", "Bend, OR"], ["Bend, OR", "Salem, MA", "Salem, OR"]),
    ],
)
def test_class_names(read_column, texts, classes):
    labels = read_column(texts * 4)
    assert (labels.form, names(labels), labels.target.encoding) == ("names", classes, None)


@pytest.mark.parametrize(
    ("texts", "task"),
    [
        ([f"{size} kg" for size in range(20)], "multiclass"),
        ([f"{size} stars" for size in range(5)], None),
        ([f"{at} {letter}" for at, letter in enumerate("abcdefghijklmnopqrst")], None),
        ([f"no. {at}" for at in range(20)], None),
        ([f"class{at}" for at in range(20)], None),
    ],
)
def test_names_may_hold_numbers(read_column, texts, task):
    assert len(read_column(texts * 4, task=task).classes) == len(texts)


@pytest.mark.parametrize(
    "order",
    [
        ["0", "5+", "500+", "1,000+", "10,000+", "Free"],
        ["1 minute", "2.25 minutes", "2.5 minutes", "120 minutes"],
        ["<5", "5-9", "10-19", ">=20"],
    ],
)
def test_names_that_are_amounts_may_be_a_scale(read_column, order):
    assert read_column(order[::-1] * 5).runner_up.task == "ordinal"
    labels = read_column(order[::-1] * 5, task="ordinal")
    assert names(labels) == order
    assert "sorted by their numbers" in labels.notes[-1]


def test_amounts_in_different_units_show_no_order(read_column):
    texts = ["2 days", "1 week", "3 months"] * 5
    assert read_column(texts).runner_up is None
    assert "sorted as text" in read_column(texts, task="ordinal").notes[-1]


@pytest.mark.parametrize(
    ("texts", "form"),
    [
        ([*"abcdefghijklmnopqrst", "Korea, Rep.", "Korea, Dem.", "Congo, Rep.", "Congo, Dem."], "names"),
        ([*"abcdefghijklmnopqrst", "a, b", "b, c", "a, c"], "tags"),
        (["Rare", "Medium rare", "Medium", "Medium Well", "Well"], "names"),
        (["much worse", "worse", "same", "better", "much better"], "names"),
    ],
)
def test_names_that_share_words_are_no_tags(read_column, texts, form):
    assert read_column(texts * 4).form == form


@pytest.mark.parametrize(
    "texts",
    [
        ["(1,200.50)", "3.25", "0"],
        ["($1,200.50)", "$3.25 ", "$0.00"],
        ["$ (1,200.50)", "$   3.25", " $ -  "],
        ["(1.200,50 €)", "3,25 €", "- €"],
        ["1200.50-", "3.25", "0"],
        ["\uff0d\uff11200\uff0e50", "3.25", "0"],
    ],
)
def test_negative_amounts(read_column, texts):
    labels = read_column(texts, task="regression")
    assert (labels.missing, labels.values.low, labels.values.high) == (0, -1200.5, 3.25)


def test_brackets_hold_debits_or_tags(read_column):
    assert read_column([f"({row}.50)" for row in range(30)]).values.high == -0.5
    assert read_column(["(1,2)", "(2,3)", "(3)"] * 4).form == "tags"


def test_trailing_zeros_tell_codes_apart(read_column):
    codes = ["1.1", "1.10", "1.2", "2.1"] * 10
    assert names(read_column(codes, task="multiclass")) == ["1.1", "1.2", "1.10", "2.1"]
    assert read_column(codes).runner_up.task == "multiclass"
    assert read_column(codes, task="regression").values.high == 2.1
    assert names(read_column(["0", "0.5", "0.50", "1", "1.00"] * 10, task="ordinal")) == ["0", "0.5", "1"]
    assert names(read_column(["1", "1.0", "2", "3"] * 10, task="multiclass")) == ["1", "2", "3"]


def test_a_code_among_words_is_reported_as_missing(read_column):
    labels = read_column(["sweet", "sour", "-1"] * 3)
    assert (labels.missing, labels.notes) == (3, ("Took '-1' for a missing label (3 times).",))


def test_merged_spellings_are_reported_and_mapped(read_column):
    labels = read_column(["Yes", "Yes", "yes", "no"])
    assert labels.class_of == {"no": 0, "Yes": 1, "yes": 1}
    assert labels.notes == ("Merged 'Yes', 'yes' into one class.",)


@pytest.mark.parametrize(
    ("texts", "separator"),
    [
        (["haze", "haze road", "road", "road water", "water"], " "),
        (["Sci Fi|Drama", "Drama", "War|Drama"], "|"),
        (["a, b", "b, c", "c"], ","),
        (["misc.", "misc. road", "road", "road water", "water"], " "),
        (["4,27", "27", "4", "3", "3,4"], ","),
        (["['a b', 'c']", "['d']", "[]"], "[]"),
    ],
)
def test_tag_lists(read_column, texts, separator):
    labels = read_column(texts * 4)
    assert (labels.task, labels.separator, len(labels.classes)) == ("multilabel", separator, 3)


@pytest.mark.parametrize(
    ("rows", "form", "task", "missing", "partial"),
    [
        ("1,0 0,1 1,0", "one-hot", "multiclass", 0, 0),
        ("1,0 0,1 1,1", "multi-hot", "multilabel", 0, 0),
        ("1,1 0, ?,? 0,-999 1,0", "multi-hot", "multilabel", 1, 2),
        ("yes,no yes,yes no,no", "multi-hot", "multilabel", 0, 0),
        (".2,.8 .5,.5 1,0", "soft", "multiclass", 0, 0),
        ("5,0 2,3 1,4 " * 4, "soft", "multiclass", 0, 0),
        ("5,0 2,1 1,0 " * 4, "numbers", "count", 0, 0),
        ("11,12 12,11 " * 6, "numbers", "nonnegative", 0, 0),
        ("2.5,-1 7,3 4,", "numbers", "regression", 0, 1),
    ],
)
def test_several_columns(read, rows, form, task, missing, partial):
    labels = read("a,b\n" + rows.replace(" ", "\n"), "a,b")
    assert (labels.form, labels.task, labels.missing, labels.partial) == (form, task, missing, partial)
    assert labels.target.width == 2


def test_rows_with_one_sum_can_be_shares_of_classes(read):
    percentages = "a,b\n" + "100,0\n12.5,87.5\n" * 6
    assert read(percentages, "a,b").runner_up.task == "multiclass"
    assert [found.count for found in read(percentages, "a,b", task="multiclass").classes] == [7, 5]
    assert profile_array([[5, 0], [2, 3]] * 6).task == "multiclass"


def test_positive_rates_leave_out_the_blanks(read):
    labels = read("id,a,b\n1,1,1\n2,0,\n3,0,\n4,0,0\n", "a", "3")
    assert [found.share for found in labels.classes] == [0.25, 0.5]


@pytest.mark.parametrize(
    ("texts", "task", "message"),
    [
        (["", "NA"], None, "'y' in .* is empty"),
        (["yes", "Yes"], None, "is constant"),
        (range(1, 40), None, "row id"),
        ([f"img{row}.png" for row in range(40)], None, "an id or free text"),
        ([*(f"{row}.5" for row in range(30)), "2,5"], None, "mixes ways of writing numbers.*'2,5'"),
        ([f"{row % 20}.5 kg" for row in range(80)], None, "numbers with a unit, such as '0.5 kg'"),
        ([f"Rs. {row * 80:,}" for row in range(80)], None, "numbers after a unit"),
        ([f"2024-05-{row % 20 + 1:02}" for row in range(80)], None, "dates or times"),
        ([f"{row % 20}:05" for row in range(80)], "regression", "dates or times"),
        (["age", "town", "pay", "debt"], None, "hardly ever repeat"),
        (["a", "b", "c"] * 3, "binary", "3 different labels"),
        (["0", "5+", "10+"] * 3, "regression", r"names such as '5\+'"),
        (["a", "b"], "regression", "not numbers"),
        (["a|b", "a", "b"], "multiclass", "lists of tags"),
        ([1.5, -2, 3], "nonnegative", "down to -2"),
        ([1.5, 2, 3], "count", "whole numbers"),
        (np.linspace(0, 9, 50), "multiclass", "too many different values"),
    ],
)
def test_labels_that_pose_no_task_or_another_are_refused(read_column, texts, task, message):
    with pytest.raises(OutlayerError, match=message):
        read_column(texts, task=task)


@pytest.mark.parametrize(("task", "form"), [("count", "numbers"), ("ordinal", "ids"), ("ranking", "ids")])
def test_a_given_task_overrides_the_guess(read_column, task, form):
    labels = read_column([1, 2, 3] * 5, task=task)
    assert (labels.task, labels.form, labels.runner_up) == (task, form, None)
    assert (labels.target.task, labels.target.guessed) == (task, False)


def test_arrays_give_their_shape_and_type():
    masks = profile_array(np.arange(200, dtype="uint8").reshape(2, 10, 10) % 4)
    assert (masks.encoding, masks.classes, masks.shape, masks.dtype) == ("ids", 4, (2, 10, 10), "uint8")
    assert profile_array(np.eye(3)[np.arange(12).reshape(3, 4) % 3]).encoding == "one-hot"
    column = profile_array([[0.5], [np.nan], [-2.0], [7.0]])
    assert (column.low, column.high, column.whole, column.width) == (-2, 7, False, 1)


def test_arrays_that_pose_no_task_still_give_facts():
    assert profile_array(np.ones(4)) == Target(width=1, low=1, high=1, whole=True, shape=(4,), dtype="float64")
    assert profile_array(np.zeros((0, 3))) == Target(width=3, shape=(0, 3), dtype="float64")
    assert profile_array([np.nan, np.nan]).low is None


def test_the_facts_of_any_array_are_exact():
    rng = np.random.default_rng(1)
    for _ in range(60):
        shape = (rng.integers(1, 700), *rng.integers(1, 4, rng.integers(3)))
        values = (rng.normal(size=shape) * 10.0 ** rng.integers(-3, 6)).round(rng.integers(3))
        target = profile_array(values)
        assert (target.low, target.high, target.whole) == (values.min(), values.max(), (values % 1 == 0).all())

"""Segmentation and named entities: their label files, and the scores that their snippets print."""

import json

import numpy as np
import pandas
import pytest
from frameworks import Program, run_programs
from snippets import briefly, source_faults

from outlayer import suggest
from outlayer.advice.placeholders import fill

SENTENCES = [
    [("Ada", "B-PER"), ("King", "I-PER"), ("left", "O"), ("Oslo", "B-LOC")],
    [("It", "O"), ("rained", "O"), (",", "O"), ("#", "O"), ("sadly", "O")],
    [("Rome", "B-LOC"), ("won", "O")],
] * 8
WORDS, TAGS = ([[pair[at] for pair in sentence] for sentence in SENTENCES] for at in (0, 1))
TABLE = pandas.DataFrame({"tokens": WORDS, "tags": TAGS})


def conll(line, start=""):
    return start + "\n".join("".join(line.format(*pair) for pair in sentence) for sentence in SENTENCES)


FILES = {
    "spaces.conll": conll("{} NN B-NP {}\n", "-DOCSTART- -X- -X- O\n\n"),
    "tabs.txt": conll("{}\t{}\r\n"),
    "python lists.csv": TABLE.to_csv(index=False),
    "lines.jsonl": TABLE.to_json(orient="records", lines=True),
    "spaced.csv": TABLE.map(" ".join).to_csv(index=False),
}


@pytest.mark.parametrize("name", FILES)
def test_sequences_of_tags_are_named_entities(write, name):
    target = "tags" if name.endswith((".csv", ".jsonl")) else None  # the CoNLL layout needs none
    advice = suggest(data=write(name, FILES[name].encode()), target=target)
    assert (advice.task, advice.per, advice.units, advice.evidence["rows"]) == ("ner", "token", 4, 24)
    counts = {found["name"]: found["count"] for found in advice.evidence["classes"]}
    assert counts == {"O": 56, "B-LOC": 16, "B-PER": 8, "I-PER": 8}


def test_lists_of_ids_are_sequences_only_if_they_repeat(write):
    def read(rows):
        advice = suggest(data=write("y.jsonl", "".join(json.dumps({"y": row}) + "\n" for row in rows * 9)))
        return advice.task, advice.classes

    assert read([[0, 0, 1, 2], [0, 3, 0], [-100, 0, 0, 0, -100]]) == ("ner", 4)
    assert read([[0, 1, 2], [0, 3], [1]]) == ("multilabel", 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target tags --task regression", "sequences of 4 tags"),
        ("--target kind --task ner", "holds no sequences of tags"),
        ("--target kind --task segmentation", "holds no masks"),
        ("--target tags --output-format script", "not a token"),
    ],
)
def test_what_does_not_fit_is_refused(run, write, options, message):
    path = write("y.csv", TABLE.assign(kind=["a", "b"] * 12).to_csv(index=False))
    result = run("suggest", "--data", path, *options.split())
    assert (result.code, result.out) == (2, "")
    assert message in " ".join(result.err.split())


def test_masks_that_overlap_get_a_sigmoid_each(write):
    ids = np.random.default_rng(0).integers(3, size=(6, 8, 8))
    masks = {"ids": ids, "one-hot": np.eye(3)[ids], "overlapping": np.stack([ids > 0, ids > 1], axis=-1)}
    heads = {}
    for name, array in masks.items():
        np.save(path := write("masks.npy", b""), array)
        advice = suggest("segmentation", data=path)
        heads[name] = (advice.units, advice.prediction_activation, advice.metrics[0])
    assert heads == {
        "ids": (3, "softmax", "iou"),
        "one-hot": (3, "softmax", "iou"),
        "overlapping": (2, "sigmoid", "iou"),
    }


def score(name, advice, **variables):
    exec(fill(advice.plan.rules.scores[name].code, advice.plan), variables := variables | {"np": np})
    return variables[name]


@pytest.mark.parametrize(
    ("guess", "expected"),
    [
        ("B-PER I-PER O B-LOC O", 1),
        ("B-PER I-PER O B-LOC B-PER", 1),  # the last is padding
        ("B-PER O O B-LOC O", 1 / 2),
        ("B-PER B-PER O B-LOC O", 2 / 5),
        ("B-PER I-PER O B-PER O", 1 / 2),
        ("O O O O O", 0),
    ],
)
def test_entity_f1_counts_whole_entities(guess, expected):
    names = ["O", "B-PER", "I-PER", "B-LOC"]
    arrays = {"guess": np.array([[*map(names.index, guess.split())]]), "truth": np.array([[1, 2, 0, 3, -100]])}
    assert score("entity_f1", suggest("ner", classes=4), tag_names=names, **arrays) == pytest.approx(expected)


def test_iou_leaves_out_the_background():
    arrays = {"guess": np.array([0, 0, 0, 1, 1, 2]), "truth": np.array([0, 0, 1, 1, 2, 2])}
    assert score("iou", suggest("segmentation", classes=4), **arrays) == pytest.approx((1 / 3 + 1 / 2) / 2)


def test_the_snippets_for_a_file_lint_clean(write):
    path = write("train.conll", FILES["spaces.conll"])
    frameworks = ("keras", "torch", "flax", "transformers")
    assert source_faults(write, [suggest(data=path, framework=framework) for framework in frameworks]) == []


@pytest.mark.slow
def test_a_snippet_learns_the_tags_of_a_file(write):
    vocabulary = sorted({word for words in WORDS for word in words})
    x = np.zeros((len(WORDS), 6, len(vocabulary)))
    for row, words in zip(x, WORDS, strict=True):
        row[range(len(words)), list(map(vocabulary.index, words))] = 1
    snippet = suggest(data=write("train.conll", FILES["spaces.conll"]), framework="torch").snippet
    program = Program(briefly(snippet), {"x_train": x, "y_train": TAGS, "x_test": x}, ("predictions", "entity_f1"))
    predictions, entity_f1 = run_programs("torch", {"tags": program})["tags"]
    assert ([row[: len(tags)].tolist() for row, tags in zip(predictions, TAGS, strict=True)], entity_f1) == (TAGS, 1)

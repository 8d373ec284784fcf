"""The snippets for Transformers fine-tune tiny checkpoints, which are built here."""

import contextlib
import re
from dataclasses import replace

import numpy as np
import pytest
from frameworks import Program, run_programs
from problems import LOSSES, TASKS, TEST, TRAIN, advise, make_labels, shortfall

from outlayer import OutlayerError, suggest

KINDS = 16  # of word or colour; the labels follow from the kind
SIGNALS = np.random.default_rng(3).normal(size=(KINDS, 4))
VARIANTS = [
    {"task": "binary", "threshold": 0.4},
    {"task": "multiclass", "classes": 4, "labels": "soft"},
    {"task": "multiclass", "classes": 4, "activation": "sigmoid"},
    {"task": "regression", "outputs": 2},
    {"task": "segmentation", "classes": 2},
]
# Their heads have another width, as that of a checkpoint often has.
BUILD = f"""
import transformers

words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", "the", *(f"w{{kind}}" for kind in range({KINDS}))]
transformers.BertTokenizer(vocab={{word: at for at, word in enumerate(words)}}).save_pretrained("text")
config = transformers.BertConfig(
    vocab_size=len(words), hidden_size=32, num_hidden_layers=1, num_attention_heads=1, intermediate_size=16,
    hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0, initializer_range=0.1, num_labels=7,
)
transformers.BertForSequenceClassification(config).save_pretrained("text")

# A decoder with no padding token, in half precision.
letters = ["<|endoftext|>", "\u0120", *"thew0123456789"]
vocab = {{letter: at for at, letter in enumerate(letters)}}
transformers.GPT2Tokenizer(vocab=vocab, merges=[]).save_pretrained("decoder")
config = transformers.GPT2Config(vocab_size=len(vocab), n_embd=32, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0)
transformers.GPT2Model(config).half().save_pretrained("decoder")

transformers.SegformerImageProcessor().save_pretrained("image")
config = transformers.SegformerConfig(
    num_encoder_blocks=1, depths=[1], sr_ratios=[1], hidden_sizes=[16], patch_sizes=[3], strides=[2], mlp_ratios=[1],
    num_attention_heads=[1], decoder_hidden_size=16, classifier_dropout_prob=0.0, drop_path_rate=0.0, num_labels=7,
)
transformers.SegformerForSemanticSegmentation(config).save_pretrained("image")
"""


def quickly(snippet):
    """A model that starts from nothing needs far larger steps than a pretrained one."""
    settings = "learning_rate=0.005, num_train_epochs=7, per_device_train_batch_size=16, per_device_eval_batch_size=128"
    changed, count = re.subn(r"learning_rate=.*\n *num_train_epochs=\d+", f"{settings}, disable_tqdm=True", snippet)
    assert count == 1
    return changed


def make_examples(per):
    """The checkpoint, its inputs, and the kind of each example, word or pixel."""
    random = np.random.default_rng(0)
    kinds = random.integers(KINDS, size=(TRAIN + TEST, 4))
    if per == "sample":
        return "text", [f"{'the ' * (row[1] % 3)}w{row[0]}" for row in kinds], kinds[:, 0]
    if per == "token":  # a plural is split into two pieces
        return "text", [[f"w{kind}" + "s" * random.integers(2) for kind in row] for row in kinds], kinds
    kinds = (kinds % 6).reshape(-1, 2, 2).repeat(4, axis=1).repeat(4, axis=2)
    colours = 255 * np.array([[0, 0, 1], [0, 1, 0], [1, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]], dtype="uint8")
    return "image", colours[kinds], kinds


@pytest.mark.slow
def test_checkpoints_learn(write):
    programs, checks = {"build": Program(BUILD)}, {}
    for case in TASKS + LOSSES + VARIANTS:
        with contextlib.suppress(OutlayerError):
            advice = advise(case, "transformers")
            checkpoint, x, kinds = make_examples(advice.per)
            y = make_labels(SIGNALS[kinds], **case)
            x_train, y_train = x[:TRAIN], y[:TRAIN]
            if advice.per == "token":  # of several lengths
                x_train, y_train = (
                    [list(row[: 2 + at % 3]) for at, row in enumerate(rows)] for rows in (x_train, y_train)
                )
            given = {"checkpoint": checkpoint, "x_train": x_train, "y_train": y_train, "x_test": x[TRAIN:]}
            programs[str(case)] = Program(quickly(advice.snippet), given, ("np.array(predictions)", "outputs"))
            checks[str(case)] = (case, advice, y)
    assert {advice.task for _, advice, _ in checks.values()} == {case["task"] for case in TASKS} - {
        "count",
        "nonnegative",
    }

    case, advice, y = checks["decoder"] = checks[str(TASKS[0])]
    programs["decoder"] = replace(bert := programs[str(case)], given=bert.given | {"checkpoint": "decoder"})

    # From a label file, the predictions are its own tags.
    _, sentences, kinds = make_examples("token")
    tags = np.array(["O", "O", "B-PER", "B-LOC"])[kinds % 4].tolist()
    lines = ("".join(map("{} {}\n".format, *pair, strict=True)) for pair in zip(sentences, tags, strict=True))
    advice = suggest(data=write("train.conll", "\n".join(lines)), framework="transformers")
    given = {"checkpoint": "text", "x_train": sentences[:TRAIN], "y_train": tags[:TRAIN], "x_test": sentences[TRAIN:]}
    programs["file"] = Program(quickly(advice.snippet), given, ("predictions", "entity_f1", "model.config.id2label"))

    results = run_programs("torch", programs)
    assert {name: fault for name in checks if (fault := shortfall(*checks[name], *results[name]))} == {}
    assert results["file"] == [tags[TRAIN:], 1, {0: "O", 1: "B-LOC", 2: "B-PER"}]


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("binary", 'num_labels=2, problem_type="single_label_classification". Class ids are integers.'),
        (
            "multilabel --classes 5",
            'num_labels=5, problem_type="multi_label_classification". The labels must be floats.',
        ),
        ("regression", 'num_labels=1, problem_type="regression". The labels must be floats.'),
        ("ner --classes 9", "num_labels=9. Class ids are integers."),
    ],
)
def test_the_settings_of_the_head(run, options, settings):
    advice = run("suggest", "--task", *options.split(), "--framework", "huggingface", "--output-format", "json").json
    assert (advice["framework"], advice["activation"], advice["tips"]["Settings"]) == (
        "transformers",
        "linear",
        settings,
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("nonnegative", "has no activation, but the task nonnegative needs softplus. Use --task regression"),
        ("count", "--framework torch"),
        ("multilabel --classes 3 --per token", "for each token, a checkpoint takes one class id"),
        ("regression --per pixel", "for each pixel, a checkpoint gives classes"),
    ],
)
def test_what_a_checkpoint_cannot_express_is_refused(run, options, message):
    result = run("suggest", "--task", *options.split(), "--framework", "transformers")
    assert (result.code, result.out) == (2, "")
    assert message in result.err

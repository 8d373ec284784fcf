import io
import re
import shlex

import numpy as np
import pytest
import yaml
from manual import magnitude_rules

import outlayer
from outlayer.reports.reading import reading_progress

ROWS = [f"{row},{'owl' if row % 10 == 0 else ('cat', 'dog')[row % 2]},{row % 3 + 1},{row * 2.5}" for row in range(60)]
PETS = ("suggest", "--data", "my pets.csv", "--target")


@pytest.fixture(autouse=True)
def pets(write):
    return write("my pets.csv", "\n".join(["id,kind,size,price", *ROWS, "60,?,1,3"]))


def test_the_evidence_comes_before_the_advice(run):
    result = run(*PETS, "kind")
    assert re.match(r"my pets.csv: kind\n61 rows, 1 with no label.*█.*Output layer for multiclass, 3", result.out, re.S)
    assert (result.code, result.err) == (0, "")


def test_json_is_the_python_result_with_the_evidence(run):
    printed = run(*PETS, "2", "--output-format", "json").json
    assert printed == outlayer.suggest(data="my pets.csv", target=2).to_dict()
    assert (printed["classes"], printed["evidence"]["missing"], printed["metrics"]) == (
        3,
        1,
        ["balanced_accuracy", "macro_f1"],
    )


def test_code_and_yaml_keep_their_notes_on_stderr(run):
    advice = outlayer.suggest(data="my pets.csv", target="kind")
    code, config = (run(*PETS, "kind", "--output-format", form) for form in ("code", "yaml"))
    assert (code.out, yaml.safe_load(config.out)) == (advice.snippet, advice.config)
    assert "Took '?' for a missing label" in code.err == config.err


def test_clean_labels_get_no_needless_code():
    snippet = outlayer.suggest(data="my pets.csv", target="size").snippet
    assert not re.search("labelled|known|class_weight|def ", snippet)


def test_the_runner_ups_command_works(run):
    command = run(*PETS, "size", "--framework", "torch", "--output-format", "json").json["evidence"]["runner_up"]
    assert "for ordinal, 3 classes (PyTorch)" in run(*shlex.split(command["command"])[1:]).out


def test_options_that_agree_with_the_labels_apply(write):
    def config(target, **options):
        return outlayer.suggest(data="my pets.csv", target=target, **options).config

    assert config("kind", classes=3, logits=True)["loss"]["from_logits"]
    assert config("price", max=200).items() >= {"task": "bounded", "min": 0, "max": 200}.items()
    assert config("price", quantiles=[0.2, 0.8])["task"] == "quantile"
    assert config("price", task="magnitude", rules=write("mine.yaml", magnitude_rules()))["task"] == "magnitude"


def test_masks_get_a_segmentation_head():
    np.save("masks.npy", np.arange(200).reshape(2, 10, 10) % 4)
    advice = outlayer.suggest(data="masks.npy")
    assert (advice.per, advice.units) == ("pixel", 4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("kind --classes 4", "--classes: my pets.csv has 3 classes, not 4"),
        ("price --classes 4", "--classes: .*numbers to predict"),
        ("price --outputs 2", "--outputs: .*1 column, not 2"),
        ("kind --labels one-hot", "--labels: .*one class to a row"),
        ("kind --task regression", "does not fit --task regression"),
        ("price --max 100", "--max: the labels go up to 147.5"),
        ("price,size --task quantile", "--target: .*one column"),
        ("kind --per token", "--data: .*no blanks"),
    ],
)
def test_a_contradiction_is_refused_with_the_reason(run, options, message):
    result = run(*PETS, *options.split())
    assert (result.code, result.out) == (2, "")
    assert re.search(message, result.err)


def test_a_terminal_shows_the_progress_of_a_read():
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    with reading_progress(screen := Terminal()) as show:
        assert screen.getvalue() == ""
        show(0.4)
    assert "40%" in screen.getvalue()
    with reading_progress(io.StringIO()) as show:
        assert show is None


def test_a_target_needs_a_file(run):
    assert "--target: this needs a label file" in run("suggest", "--task", "binary", "--target", "y").err


@pytest.mark.parametrize(
    ("replies", "options"),
    [
        ("3|my pets.csv|kind|", "--target kind"),
        ("file|'my pets.csv'|3|2|2", "--target 3 --task ordinal --framework torch"),
        ("3|gone.csv|my\\ pets.csv|id|kinds|kind|", "--target kind"),
    ],
)
def test_the_wizard_reads_a_file(run, replies, options):
    result = run("wizard", stdin=replies.replace("|", "\n") + "\n")
    command = result.out.splitlines()[-1]
    assert command == f"outlayer suggest --data 'my pets.csv' {options}"
    assert result.out.startswith(run(*shlex.split(command)[1:]).out)


RANDOM = np.random.default_rng(0)
BELL = RANDOM.normal(size=1000)


@pytest.mark.parametrize(
    ("task", "labels", "losses"),
    [
        ("binary", (BELL > 1.8) * 1, ["focal"]),
        ("binary", (BELL > 0.5) * 1, []),
        ("regression", BELL * np.where(np.arange(1000) % 40, 1, 50), ["huber"]),
        ("regression", BELL, []),
        ("nonnegative", np.maximum(0, BELL) * 30, ["tweedie"]),
        ("nonnegative", abs(BELL), []),
        ("count", RANDOM.negative_binomial(1, 0.2, 1000), ["negative-binomial"]),
        ("count", RANDOM.poisson(4, 1000), []),
    ],
)
def test_labels_point_to_the_loss_that_they_call_for(run, write, task, labels, losses):
    command = ("suggest", "--data", write("y.csv", "\n".join(map(str, ["y", *labels]))), "--task", task)
    assert re.findall(r"Consider --loss ([\w-]+)", run(*command).out) == losses
    for loss in losses:
        followed = run(*command, "--loss", loss)
        assert (followed.code, "Consider" in followed.out) == (0, False)


def test_angles_that_may_not_be_degrees_need_their_circle(run, write):
    def advise(step, *options):
        path = write("y.csv", "\n".join(map(str, ["y", *(step * (at % 24) + 0.5 for at in range(90))])))
        return run("suggest", "--data", path, "--task", "angle", "--output-format", "yaml", *options)

    assert "max: 360" in advise(15).out
    assert "24 for hours" in advise(1).err
    assert "max: 24" in advise(1, "--max", 24).out

import os
import shlex
import sys

import pexpect
import pytest

UP, DOWN, ESCAPE = "\x1b[A", "\x1b[B", "\x1b"


@pytest.mark.parametrize(
    ("replies", "options"),
    [
        ("1|n|1|", "--task binary"),
        ("category|No|2|10|pytorch", "--task multiclass --classes 10 --framework torch"),
        ("1|no|ordinal|5|tensorflow", "--task ordinal --classes 5"),
        ("1|Y|17|1", "--task multilabel --classes 17"),
        ("2|1|3|2", "--task regression --outputs 3 --framework torch"),
        ("number|non-negative||", "--task nonnegative"),
        ("2.|3||", "--task count"),
        ("2|4||-40 to 2.5|", "--task bounded --min -40 --max 2.5"),
        ("2|6||0 24|flax", "--task angle --min 0 --max 24 --framework flax"),
        ("1|no|4|3|", "--task segmentation --classes 3"),
        ("1|no|ner|9|hugging", "--task ner --classes 9 --framework transformers"),
        ("2|5|0.9, 0.25|", "--task quantile --quantiles 0.25,0.9"),
    ],
)
def test_it_ends_with_the_advice_and_its_command(run, replies, options):
    result = run("wizard", stdin=replies.replace("|", "\r\n") + "\n")
    assert result.code == 0
    assert result.err.count("> ") == replies.count("|") + 1 <= 5
    assert result.out.splitlines()[-1] == f"outlayer suggest {options}"
    assert result.out.startswith(run("suggest", *shlex.split(options)).out)


def test_a_bad_answer_is_asked_again_with_the_reason(run):
    result = run("wizard", stdin="4\n\n[bold]x\n2\n4\n0\n1.5\n1\n100\n9 1\n1 9\n1\n")
    said = " ".join(result.err.split())
    for reason in ("from 1 to 3", "no default", "'[bold]x' is not", "whole number", "not two numbers", "not above"):
        assert reason in said
    assert result.out.endswith("--task bounded --min 1 --max 9\n")


def test_going_back(run):
    result = run("wizard", stdin="<\n1\nyes\n17\n<\n<\nno\nordinal\n5\n\n")
    assert result.out.endswith("outlayer suggest --task ordinal --classes 5\n")


def test_only_the_frameworks_that_can_express_the_task_are_offered(run):
    assert "Transformers" in run("wizard", stdin="2\nregression\n\n\n").err
    assert "Transformers" not in run("wizard", stdin="2\ncount\n\n\n").err


def test_input_that_ends_early(run):
    result = run("wizard", stdin="1\n")
    assert (result.code, result.out) == (2, "")
    assert result.err.endswith("the input ended before an answer to: Can one example have several labels at once?\n")


def on_a_terminal():
    child = pexpect.spawn(
        sys.executable, ["-m", "outlayer"], env=os.environ | {"TERM": "xterm"}, encoding="utf-8", timeout=60
    )
    child.expect("What should the model predict")
    child.expect("Esc goes back")
    return child


def test_bare_command_is_the_wizard_on_a_terminal():
    child = on_a_terminal()
    for reply, next_words in [("1", "several labels"), ("yes", "How many"), ("x", "whole number"), ("17", "framework")]:
        child.sendline(reply)
        child.expect(next_words)
    child.sendline("")
    child.expect("binary_crossentropy")
    child.expect("outlayer suggest --task multilabel --classes 17")
    child.read()
    assert child.wait() == 0


def press(child, *steps):
    """Each step is some keys, and the words that they bring up."""
    for keys, words in steps:
        child.send(keys)
        child.expect(words)


def test_arrow_keys_choose_and_escape_goes_back():
    child = on_a_terminal()
    press(child, ("\r", "(?s)several labels.*goes back"), (ESCAPE, "(?s)What should.*goes back"))
    press(child, (DOWN + "\r", "(?s)fits best.*goes back"), (DOWN * 3 + UP + "\r", "(?s)How many.*goes back"))
    press(child, ("\r", "(?s)framework.*goes back"), (UP + "\r", "outlayer suggest --task count --framework flax"))
    child.read()
    assert child.wait() == 0


def test_tab_completes_files_and_columns(write):
    write("flowers.csv", "id,is_red,is_tall\n" + "".join(f"{row},{row % 2},{row // 3 % 2}\n" for row in range(30)))
    child = on_a_terminal()
    press(child, ("3\r", "Tab completes"), ("flo\t", "wers.csv"), ("\r", "(?s)Which column.*Tab completes"))
    press(child, ("is_r\t", "ed"), (",is_t\t", "all"), ("\r", "(?s)framework.*goes back"))
    press(child, ("\r", "outlayer suggest --data flowers.csv --target is_red,is_tall"))
    child.read()
    assert child.wait() == 0


@pytest.mark.parametrize(("key", "code"), [("c", 130), ("d", 2)])
@pytest.mark.usefixtures("ctrl_c")
def test_leaving_on_a_terminal(key, code):
    child = on_a_terminal()
    child.sendcontrol(key)
    assert "Traceback" not in child.read()
    assert child.wait() == code

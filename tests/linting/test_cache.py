"""The cache saves work, and never changes a report."""

import json
import os
import random
import resource
import subprocess
import sys
from dataclasses import dataclass

import pytest
from projects import CONFIGURED, LOGITS, PROBABILITIES, PROJECT, TRAIN, edit_at_random

import outlayer
from outlayer.analyser.reading import Analyser
from outlayer.records import Finding, Output, Pairing, Span, Step
from outlayer.storage import folder, plain
from outlayer.workspace import Workspace

JSON = ["lint", "--output-format", "json"]


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    path = tmp_path_factory.mktemp("cache") / "outlayer"
    monkeypatch.setenv("OUTLAYER_CACHE_DIR", str(path))
    return path


@pytest.fixture
def project(write):
    write("net.py", PROBABILITIES)
    write("train.py", TRAIN.format("net"))
    write("other/train.py", TRAIN.format("missing"))


@pytest.fixture
def redone(run, monkeypatch):
    """Lint with the cache, compare with a run without it, and return the files that were analysed."""
    paths, read = [], Analyser._read
    monkeypatch.setattr(Analyser, "_read", lambda self, path: paths.append(path) or read(self, path))

    def redone(*options):
        expected = run(*JSON, "--no-cache", *options)
        paths.clear()
        assert run(*JSON, *options) == expected
        return sorted(paths)

    return redone


def test_only_what_has_changed_is_redone(project, write, redone):
    assert redone() == ["net.py", "other/train.py", "train.py"]
    assert redone() == []
    write("net.py", LOGITS)
    assert redone() == ["net.py", "train.py"]
    write("net.py", LOGITS)  # the time changes, and the content does not
    write("notes.txt", "")
    assert redone() == []
    write("missing.py", PROBABILITIES)
    assert redone() == ["missing.py", "other/train.py"]
    os.remove("missing.py")
    assert redone() == ["other/train.py"]


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(project, write, redone):
    redone()
    before = os.stat("net.py")
    write("net.py", PROBABILITIES.replace("Softmax(dim=1)", "Identity(    )"))
    os.utime("net.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert os.stat("net.py").st_size == before.st_size
    assert "train.py" in redone()


def test_other_settings_get_their_own_report_from_the_same_results(project, write, redone):
    redone()
    assert redone("--ignore", "softmax-twice") == redone("--classes", "7") == []
    write("pyproject.toml", "[tool.outlayer.severity]\nsoftmax-twice = 'warning'")
    redone()
    write("pyproject.toml", "[tool.outlayer]\nignore = ['softmax-twice']")
    assert redone() == []


def test_other_rules_get_results_of_their_own(write, redone):
    write("train.py", 'import keras\nkeras.Sequential([keras.layers.Dense(3, "softmax")]).compile(loss="poly")')
    for expects in ("logits", "probabilities"):
        loss = {"framework": "keras", "family": "categorical", "expects": expects, "labels": "rows"}
        write(".cache/rules.yaml", json.dumps({"losses": {"poly": loss}}))
        assert redone("--rules", ".cache/rules.yaml") == ["train.py"]
        assert redone("--rules", ".cache/rules.yaml") == []


def test_a_label_file_is_read_on_each_run(write, found):
    write("model.yaml", "framework: torch\noutput: {units: 3, activation: linear}\nloss: CrossEntropyLoss")
    options = "model.yaml", "--data", "y.csv", "--target", "y", "--task", "multiclass"
    write("y.csv", "y\n" + "0\n1\n2\n" * 20)
    assert found(*options) == []
    write("y.csv", "y\n" + "0\n1\n2\n3\n" * 20)
    assert found(*options) != []


def test_another_version_does_not_use_it(project, redone, monkeypatch):
    redone()
    monkeypatch.setattr(folder, "_program", lambda: b"another version")
    assert len(redone()) == 3


def test_a_crash_is_not_stored(project, run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("outlayer.analyser.reading.Relevance.is_worth_running", lambda *_: 1 / 0)
        assert run("lint").code == 2
    assert run("lint").code == 1


def test_a_file_that_is_saved_during_the_run_is_checked_by_the_next(project, write):
    assert outlayer.lint(cache=True, on_progress=lambda done, total: done == total and write("net.py", LOGITS)).findings
    assert not outlayer.lint(cache=True).findings


def test_standard_input_does_not_stand_in_for_the_file_later(project, run):
    assert run("lint", "--stdin-filename", "train.py", stdin="").code == 0
    assert run("lint", "train.py").code == 1


def test_no_cache_leaves_no_file(project, run, cache_folder):
    assert run("lint", "--no-cache").code == 1
    assert not cache_folder.exists()


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data.replace(b"softmax", b"sigmoid")]
)
def test_a_damaged_file_is_replaced(project, redone, cache_folder, damage):
    redone()
    for file in cache_folder.iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert len(redone()) == 3
    assert redone() == []


def test_a_folder_that_cannot_be_written_costs_only_time(project, redone, cache_folder):
    cache_folder.write_text("a file is in the way")
    assert len(redone()) == len(redone()) == 3


def test_a_full_disk_leaves_no_trace(project, run, cache_folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    result = subprocess.run(
        [sys.executable, "-Bm", "outlayer", *JSON], preexec_fn=limit, capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == (run(*JSON, "--no-cache").out, "")
    assert list(cache_folder.iterdir()) == []


def test_runs_at_once_agree(project, run, redone):
    runs = [subprocess.Popen([sys.executable, "-m", "outlayer", *JSON], stdout=subprocess.PIPE) for _ in range(3)]
    assert {process.communicate()[0].decode() for process in runs} == {run(*JSON, "--no-cache").out}
    assert redone() == []


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 3), ("MAX_BYTES", 3_500)])
def test_the_least_recently_used_files_go_and_a_users_own_stay(cache_folder, monkeypatch, limit, value):
    monkeypatch.setattr(folder, limit, value)
    cache_folder.mkdir()
    (cache_folder / "notes.txt").write_text("mine" * 2_000)
    for age, name in enumerate("abc"):
        folder.write(name, b"x" * 1_000)
        os.utime(folder._path(name), (age, age))
    assert folder.read("a")
    folder.write("d", b"x" * 1_000)
    assert [name for name in "abcd" if folder.read(name)] == ["a", "c", "d"]
    assert (cache_folder / "notes.txt").exists()


def test_records_come_back_whole():
    span = Span("caf\udce9.py", 3, cell=2)
    pairing = Pairing(span, "torch", Output(span, (Step("softmax", span),), units="n"), None, program="train.py")
    value = {(1, None): [Finding("rule", "error", "", "", span, pairings=(pairing,))], "": {float("inf"), frozenset()}}
    loaded = plain.loads(plain.dumps(value))
    assert loaded == value
    assert loaded[1, None][0].pairings[0].program == "train.py"


@pytest.mark.parametrize("kind", [["os", "system"], ["builtins", "eval"], ["outlayer.workspace.files", "Workspace"]])
def test_nothing_but_records_is_built(kind):
    with pytest.raises((TypeError, KeyError)):
        plain.loads(json.dumps([[kind], [0, "1"]]).encode())


def test_an_answer_that_is_not_plain_data_still_links_its_readers_to_the_files(write):
    from outlayer.linting.cache import Cache

    @dataclass
    class Opaque:
        text: str

    def length():
        workspace = Workspace(fingerprints=True)
        memo = workspace.memo

        def opaque():
            return memo.ask(("opaque",), lambda: Opaque(workspace.source("a.py").text))

        return Cache(workspace, ["."]).ask(None, lambda: memo.ask(("length",), lambda: len(opaque().text)))

    write("a.py", "a")
    assert length() == length() == 1
    write("a.py", "abc")
    assert length() == 3


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_give_the_report_of_a_run_without_the_cache(write, seed):
    settings = ["", "[tool.outlayer]\nexclude = ['lib/']", "[tool.outlayer.targets.'*']\nclasses = 5"]
    texts = PROJECT | {
        "pyproject.toml": settings,
        "lib/pyproject.toml": ["[tool.outlayer]\nignore = ['softmax-twice']"],
    }
    chance, seen = random.Random(seed), set()
    for path in chance.sample(list(texts), 10):
        write(path, chance.choice(texts[path]))
    for _ in range(60):
        edit_at_random(chance, texts, write)
        paths = "train.py" if os.path.exists("train.py") and chance.random() < 0.3 else "."
        options = {"diff": chance.random() < 0.15, "unsafe_fixes": True}
        report = outlayer.lint(paths, cache=True, **options)
        assert report == outlayer.lint(paths, **options)
        seen.update([finding.rule for finding in report.findings], [pairing.status for pairing in report.pairings])
    assert seen >= {"softmax-twice", "checked", "unresolved"}


def test_random_edits_to_configs_and_to_the_readers_of_predictions(write):
    seen = set()
    for seed in range(10):
        chance = random.Random(seed)
        for path, texts in CONFIGURED.items():
            write(path, chance.choice(texts) if seed % 2 or path in ("train.py", "tools/fit.py") else texts[0])
        for _ in range(15):
            edit_at_random(chance, CONFIGURED, write)
            report = outlayer.lint(cache=True)
            assert report == outlayer.lint(), seed
            seen.update((finding.rule, finding.span.path) for finding in report.findings)
    assert seen >= {("wrong-threshold", "scores.py"), ("sigmoid-twice", "train.py"), ("sigmoid-twice", "tools/fit.py")}

import os
import random
import shutil
import subprocess

import pytest

import outlayer


@pytest.fixture
def paths(found):
    return lambda *arguments: [path for _, path in found(*arguments)]


def test_walk_skips_environments_and_caches(bad, write, paths):
    bad("env/model.yaml", "a/b/model.yaml")
    bad(*(f"{name}/x/model.yaml" for name in ("py311", "conda", "node_modules", ".ipynb_checkpoints", "dist")))
    write("py311/pyvenv.cfg", "")
    write("conda/conda-meta/history", "")
    assert paths() == ["a/b/model.yaml", "env/model.yaml"]
    assert paths("py311") == ["py311/x/model.yaml"]


def test_every_kind_of_ignore_file(bad, write, paths, monkeypatch):
    bad(*(f"repo/sub/{name}.yaml" for name in ("above", "global", "info", "kept", "nested", "outside", "back")))
    write(".gitignore", "outside.yaml")
    write(".cache/git/ignore", "global.yaml")
    write("repo/.git/info/exclude", "info.yaml")
    write("repo/.gitignore", b"\xef\xbb\xbf/sub/above.yaml\r\nback.*\r\n")
    write("repo/sub/.gitignore", "nested.yaml\n!back.yaml\n[z-a]\n\\")
    monkeypatch.chdir("repo/sub")
    assert paths() == ["back.yaml", "kept.yaml", "outside.yaml"]
    assert paths("info.yaml") == ["info.yaml"]
    assert len(paths("--no-gitignore")) == 7


def test_configured_global_ignore_file_in_a_linked_work_tree(bad, write, paths):
    bad("tree/a.yaml", "tree/b.yaml", "tree/c.yaml")
    write(".cache/gitconfig", f"[core]\n\texcludesFile = {write('mine', 'a.yaml')}\n")
    write("tree/.git", "gitdir: ../main/.git/worktrees/tree\n")
    write("main/.git/worktrees/tree/commondir", "../..\n")
    write("main/.git/info/exclude", "b.yaml")
    assert paths("tree") == ["tree/c.yaml"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_walk_agrees_with_git(write, analysed, monkeypatch):
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/", "c d/"]
    for folder in folders:
        for name in ("x.py", "y.py", "ab.py"):
            write(folder + name, "")
    subprocess.run(["git", "init", "-q"], check=True)
    seen = []
    monkeypatch.setattr("outlayer.analyser.read_sources", lambda paths, *_, **__: seen.extend(paths) or [])
    parts = ["a", "b", "*", "**", "x.py", "*.py", "[xy].py", "?", "a*", "c d", "[!a]*"]
    rng = random.Random(0)

    def pattern():
        body = "/".join(rng.choices(parts, k=rng.choice([1, 1, 2, 3])))
        return rng.choice(["", "", "!"]) + rng.choice(["", "", "/"]) + body + rng.choice(["", "", "/", " "])

    for _ in range(60):
        texts = [write(f"{f}.gitignore", "\n".join(pattern() for _ in range(4))).read_text() for f in ("", "a/")]
        seen.clear()
        outlayer.lint()
        listed = subprocess.run(["git", "ls-files", "-oz", "--exclude-standard"], capture_output=True, text=True)
        assert seen == sorted(path for path in listed.stdout.split("\0") if path.endswith(".py")), texts


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_what_git_tracks_is_not_ignored(bad, write, paths, run, monkeypatch):
    bad("models/a/net.yaml", "models/a/new.yaml", "models/b/net.yaml", "old.yaml", "older.yaml", "dist/net.yaml")
    write(".gitignore", "models/\nold*")
    write("monitor", "#!/bin/sh\ntouch ran").chmod(0o755)
    for command in ("init -q", "add -f models/a/net.yaml old.yaml dist", "config core.fsmonitor ./monitor"):
        subprocess.run(["git", *command.split()], check=True)
    assert paths() == ["models/a/net.yaml", "old.yaml"]
    assert not os.path.exists("ran")
    monkeypatch.setenv("PATH", "")
    assert "`git ls-files` failed" in run("lint").err


def test_links_pipes_and_odd_names(bad, run, tmp_path):
    bad("a/[x] 100%.yaml", "a/new\nline.yaml", os.fsdecode(b"a/caf\xe9.yaml"))
    (tmp_path / "a/loop").symlink_to(tmp_path)
    (tmp_path / "self.yaml").symlink_to("self.yaml")
    (tmp_path / "gone.py").symlink_to("nowhere")
    os.mkfifo("pipe.yaml")
    lines = run("lint", "--output-format", "concise").out.splitlines()
    assert [line.split(":")[0] for line in lines[:-3]] == ["a/[x] 100%.yaml", r"a/caf\udce9.yaml", r"a/new\nline.yaml"]
    for output_format in ("full", "json", "github", "gitlab", "sarif"):
        assert run("lint", "--output-format", output_format).code == 1
    assert "not a regular file" in run("lint", "pipe.yaml").err


def test_folder_that_cannot_be_listed_is_a_warning(bad, monkeypatch):
    bad("locked/model.yaml", "open/model.yaml")
    scandir = os.scandir

    def refuse(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    assert [(f.rule, f.severity) for f in outlayer.lint().findings] == [
        ("unreadable-file", "warning"),
        ("softmax-twice", "error"),
    ]


def test_a_file_is_checked_once_however_it_is_named(bad, paths, tmp_path):
    bad("a/model.yaml")
    assert paths(".", "a", "./a/../a/model.yaml", tmp_path / "a/model.yaml") == ["a/model.yaml"]


def test_missing_path(bad, run):
    bad("model.yaml")
    result = run("lint", "modle.yaml")
    assert (result.code, result.out) == (2, "")
    assert "Did you mean 'model.yaml'?" in result.err


def test_standard_input(bad, write, found, run):
    text = bad("model.yaml")[0].read_text()
    write("model.yaml", "")
    assert found("-", "--stdin-filename", "model.yaml", stdin=text) == [("softmax-twice", "model.yaml")]
    assert found("--stdin-filename", "new/m.yml", stdin=text) == [("softmax-twice", "new/m.yml")]
    assert "4 |   activation: softmax" in run("lint", "-", stdin="# a model\n" + text.partition("\n")[2]).out
    assert run("lint", ".", "--stdin-filename", "m.yaml").code == 2

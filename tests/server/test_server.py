"""`outlayer server`, as an editor sees it."""

import asyncio
import json
import os
import random
import subprocess
import sys
from functools import wraps

from editor import editing, underlined, uri
from lsprotocol import types
from projects import CONFIGURED, CUT, LOGITS, NETS, PROBABILITIES, TRAIN, edit_at_random, notebook

import outlayer
from outlayer.server.documents import Text
from outlayer.server.session import Session

FAULTY = PROBABILITIES + "nn.CrossEntropyLoss()(model(x), y)\n"
SAFELY_FIXED = "import keras\nm = keras.Sequential([keras.layers.Dense(3)])\n" + (
    "m.compile(loss=keras.losses.CategoricalCrossentropy())\nm.fit(x, y)\n"
)
TWICE = "softmax-twice"


def session(test):
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


@session
async def test_an_unsaved_edit_to_a_model_updates_the_file_that_trains_it(write):
    write("net.py", LOGITS)
    write("train.py", TRAIN.format("net"))
    async with editing(".") as editor:
        editor.open("net.py")
        await editor.shows("net.py")
        editor.replace("net.py", LOGITS, PROBABILITIES)
        (error,), (hint,) = await editor.shows("train.py", TWICE), await editor.shows("net.py", TWICE)
        assert (error.severity, hint.severity) == (types.DiagnosticSeverity.Error, types.DiagnosticSeverity.Hint)
        assert underlined(PROBABILITIES, hint.range) == "nn.Softmax(dim=1)"
        assert types.Location(uri("net.py"), hint.range) in [link.location for link in error.related_information]
        assert types.Location(uri("train.py"), error.range) in [link.location for link in hint.related_information]

        hover = await editor.text_document_hover_async(
            types.HoverParams(types.TextDocumentIdentifier(uri("net.py")), hint.range.start)
        )
        assert hover.contents.value.startswith(f"**{TWICE}**")
        assert "Right:" in hover.contents.value

        editor.close("net.py")  # without saving
        await editor.shows("train.py")
        assert editor.messages == []


@session
async def test_findings_stay_and_move_while_a_file_does_not_parse(write):
    write("train.py", FAULTY)
    write("model.yaml", "final_activation: softmax\nloss: CrossEntropyLoss\n")
    async with editing(".") as editor:
        for path, first, broken, fault in [
            ("train.py", "from torch", "def f(\n\n", "nn.Softmax(dim=1)"),
            ("model.yaml", "final", "sizes: [1,\n\n", "softmax"),
        ]:
            editor.open(path)
            await editor.shows(path, TWICE)
            editor.replace(path, first, broken + first)
            (kept,) = await editor.shows(path, TWICE)
            assert underlined(editor.texts[uri(path)], kept.range) == fault
            assert not await editor.actions(path, kept)
            editor.replace(path, fault, "nn.Identity()" if path == "train.py" else "linear")
            await editor.shows(path, TWICE)
            editor.replace(path, broken, "")
            await editor.shows(path)


@session
async def test_positions_count_as_the_editor_does(write):
    text = "\f\r\n" + FAULTY.replace("\n", "\r\n").replace("model = ", "note = '😀\u2028é'; model = ")
    async with editing(".") as editor:
        editor.open("new folder/é.py", text)
        await editor.shows("new folder/é.py", TWICE)
        editor.replace("new folder/é.py", "dim=1", "dim=-1")
        (found,) = await editor.shows("new folder/é.py", TWICE)
        assert underlined(editor.texts[uri("new folder/é.py")], found.range) == "nn.Softmax(dim=-1)"
        fix, _ = await editor.actions("new folder/é.py", found)
        assert editor.after(fix, "new folder/é.py") == text.replace(", nn.Softmax(dim=1)", "")


@session
async def test_a_fix_edits_the_other_file_and_saves_nothing(write):
    model = write("net.py", PROBABILITIES)
    write("train.py", TRAIN.format("net"))
    async with editing(".") as editor:
        editor.open("train.py")
        (found,) = await editor.shows("train.py", TWICE)
        for _ in range(2):
            fix, _ = await editor.actions("train.py", found)
            assert "Softmax" not in editor.after(fix, "net.py")
        assert fix.is_preferred != fix.title.endswith("(unsafe fix)")
        assert model.read_text() == PROBABILITIES


@session
async def test_fix_all_makes_what_the_command_makes(write, run):
    async with editing(".") as editor:
        editor.open("train.py", SAFELY_FIXED)
        (found,) = await editor.shows("train.py", "missing-activation")
        (action,) = await editor.actions("train.py", found, ["source.fixAll"])
        assert editor.after(action, "train.py") == run("lint", "--fix", "-", stdin=SAFELY_FIXED).out != SAFELY_FIXED


@session
async def test_an_ignore_comment_goes_where_it_works(write):
    comment = f"# outlayer: ignore[{TWICE}]"
    cases = {
        "plain.py": (FAULTY, f"(dim=1))  {comment}\n"),
        "joined.py": (FAULTY.replace("=1))", "=1))  # outlayer: ignore[batch-axis] why"), f"[batch-axis, {TWICE}] why"),
        "continued.py": (FAULTY.replace("=1))", "=1)) \\\n  .cuda()"), f"{comment}\nmodel = "),
        "string.py": (FAULTY.replace("=1))", '=1)); note = """\n"""'), f"{comment}\nmodel = "),
        "model.yaml": ("final_activation: softmax\nloss: CrossEntropyLoss", f"softmax  {comment}\n"),
    }
    write("pyproject.toml", "[tool.outlayer]\nignore = ['unused-ignore']")
    async with editing(".") as editor:
        for path, (text, expected) in cases.items():
            editor.open(path, text)
            (found,) = await editor.shows(path, TWICE)
            ignored = editor.after((await editor.actions(path, found))[-1], path)
            assert expected in ignored
            editor.replace(path, text, ignored)
            await editor.shows(path)


@session
async def test_a_notebook_is_checked_by_cell(write):
    notes, model, loss, added = (f"vscode-notebook-cell:/demo.ipynb#{name}" for name in "abcd")

    def change(**cells):
        document = types.VersionedNotebookDocumentIdentifier(2, uri("demo.ipynb"))
        event = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**cells))
        editor.notebook_document_did_change(types.DidChangeNotebookDocumentParams(document, event))

    def type_in(cell, old, new):
        change(text_content=[types.NotebookDocumentCellContentChanges(*editor.replacing(cell, old, new))])

    write("demo.ipynb", notebook(""))
    async with editing(".") as editor:
        items = [
            editor.item(notes, "Not (Python", "markdown"),
            editor.item(model, "%pip install torch\n" + LOGITS),
            editor.item(loss, "nn.CrossEntropyLoss()(model(x), y)"),
        ]
        cells = [types.NotebookCell(types.NotebookCellKind(1 if item.uri == notes else 2), item.uri) for item in items]
        document = types.NotebookDocument(uri("demo.ipynb"), "jupyter-notebook", 1, cells)
        editor.notebook_document_did_open(types.DidOpenNotebookDocumentParams(document, items))
        await editor.shows(model)
        type_in(model, LOGITS, PROBABILITIES)
        (found,), _ = await editor.shows(model, TWICE), await editor.shows(loss, TWICE)
        assert underlined(editor.texts[model], found.range) == "nn.Softmax(dim=1)"
        fix, ignore = await editor.actions(model, found)
        assert editor.after(fix, model) == editor.texts[model].replace(", nn.Softmax(dim=1)", "")
        assert "# outlayer: ignore" in editor.after(ignore, model)

        type_in(loss, "y)", "y")
        await editor.shows(loss, TWICE)
        inserted = types.NotebookCellArrayChange(2, 0, [types.NotebookCell(types.NotebookCellKind.Code, added)])
        change(structure=types.NotebookDocumentCellChangeStructure(inserted, [editor.item(added, LOGITS)]))
        await editor.shows(model)
        assert editor.messages == []


@session
async def test_a_notebook_that_is_closed_or_open_as_text_is_addressed_as_json(write):
    text = write("demo.ipynb", json.dumps(json.loads(notebook("", FAULTY)), indent=1)).read_text()
    async with editing(".") as editor:
        (closed,) = await editor.shows("demo.ipynb", TWICE)
        assert underlined(text, closed.range) == "nn.Softmax(dim=1)"
        editor.open("demo.ipynb", language="json")
        assert await editor.shows("demo.ipynb", TWICE) == (closed,)
        (fix,) = await editor.actions("demo.ipynb", closed)
        assert editor.after(fix, "demo.ipynb") == text.replace(", nn.Softmax(dim=1)", "")


@session
async def test_it_follows_the_disk_the_settings_and_the_baseline(write, run):
    write("train.py", TRAIN.format("net"))
    async with editing(".") as editor:
        editor.open("train.py")
        await editor.shows("train.py")
        assert [each.method for each in editor.registered] == ["workspace/didChangeWatchedFiles"]
        editor.changed_on_disk(write("net.py", PROBABILITIES))
        await editor.shows("train.py", TWICE)

        editor.changed_on_disk(write("pyproject.toml", "[tool.outlayer]\nignore = ['no-such-rule']"))
        await editor.until(lambda: editor.messages)
        editor.replace("train.py", "from", "\nfrom")
        write("pyproject.toml", "[tool.outlayer]\nbaseline = 'known.json'")
        run("lint", "--write-baseline", "known.json")
        editor.changed_on_disk("pyproject.toml")
        await editor.shows("train.py")
        assert "no-such-rule" in editor.messages[0]

        editor.changed_on_disk(write("pyproject.toml", ""))
        await editor.shows("train.py", TWICE)
        os.remove("net.py")
        editor.changed_on_disk("net.py")
        await editor.shows("train.py")


@session
async def test_several_folders_and_none(write):
    write("a/train.py", FAULTY)
    write("b/train.py", FAULTY)
    async with editing("a", "b") as editor:
        await editor.shows("a/train.py", TWICE)
        await editor.shows("b/train.py", TWICE)
    async with editing() as editor:
        editor.open("git:/b/train.py?HEAD", FAULTY)
        editor.open("untitled:Untitled-1", FAULTY)
        editor.open("a/train.py")
        await editor.shows("a/train.py", TWICE)
        await editor.shows("untitled:Untitled-1", TWICE)
        assert editor.published.keys() == {uri("a/train.py"), "untitled:Untitled-1"}
    assert editor.exit_code == 0


@session
async def test_no_finding_flickers_while_many_importers_are_checked_again(write):
    write("trainer.py", "from torch import nn\ndef fit(model):\n    nn.CrossEntropyLoss()(model(x), y)\n")
    for number in range(200):
        write(
            f"run_{number:03}.py", (PROBABILITIES if number == 199 else LOGITS) + "from trainer import fit\nfit(model)"
        )
    async with editing(".") as editor:
        editor.open("trainer.py")
        await editor.shows("trainer.py", TWICE)
        editor.history.clear()
        for _ in range(10):
            editor.replace("trainer.py", "def", "\ndef")
            await asyncio.sleep(0.02)
        (found,) = await editor.shows("trainer.py", TWICE)
        assert found.range.start.line == 12
        assert all(params.diagnostics for params in editor.history)


@session
async def test_a_finding_about_a_prediction_stays_while_its_programs_are_checked_again(write):
    write("nets.py", NETS)
    write("scores.py", CUT.format(0.5))
    write("serve.py", CONFIGURED["serve.py"][0])
    write("trainer.py", "from torch import nn\ndef fit(model):\n    nn.BCEWithLogitsLoss()(model(x), y)\n")
    write("train.py", "import nets, trainer\ntrainer.fit(nets.Plain())")
    async with editing(".") as editor:
        await editor.shows("scores.py", "wrong-threshold")
        editor.history.clear()
        for path in ("nets.py", "trainer.py", "scores.py"):
            editor.open(path)
            await editor.shows(path, "wrong-threshold")
            editor.replace(path, "def", "def ")
            await editor.shows(path, "wrong-threshold")
        assert all(params.diagnostics for params in editor.history)


@session
async def test_random_edits_in_buffers_and_on_disk_give_the_findings_of_lint(write):
    chance, seen, hint = random.Random(0), set(), types.DiagnosticSeverity.Hint
    buffers = {path: CONFIGURED[path][0] for path in ("nets.py", "train.py", "configs/a.yaml", "conf/model/small.yaml")}
    on_disk = {path: texts for path, texts in CONFIGURED.items() if path not in buffers}
    for path, texts in CONFIGURED.items():
        write(path, texts[0])

    def shown():
        found = ((where, each) for where, params in editor.published.items() for each in params.diagnostics)
        return sorted((where, each.range.start.line + 1, each.code) for where, each in found if each.severity != hint)

    async with editing(".") as editor:
        for path in buffers:
            editor.open(path)
        for _ in range(60):
            path = chance.choice(list(buffers))
            if (text := chance.choice(CONFIGURED[path])) not in ("", "{"):  # the server keeps what last parsed
                editor.replace(path, buffers[path], text)
                buffers[path] = text
            if chance.random() < 0.5:
                edit_at_random(chance, on_disk, write)
                editor.changed_on_disk(".")
            findings = outlayer.lint(unsaved=buffers).findings
            expected = sorted((uri(each.span.path), each.span.line, each.rule) for each in findings)
            await editor.until(lambda expected=expected: shown() == expected)
            seen.update(each.rule for each in findings)
        assert editor.messages == []
    assert seen >= {"wrong-threshold", "sigmoid-twice"}


def test_a_fault_in_a_shared_trainer_is_reported_before_all_its_scripts_are_checked(write):
    trainer = "from torch import nn\ndef fit(model, loss):\n    loss(model(x), y)\n"
    for number in range(20):
        write(f"run_{number}.py", LOGITS + "from trainer import fit\nfit(model, nn.CrossEntropyLoss())")
    checker = Session(is_outdated=bool)

    def runs(text):
        documents = {"trainer.py": {None: Text(uri("trainer.py"), 1, text, text)}}
        return [run for run in checker.check(documents, ["."], look_at_disk=False) if run]

    assert not runs(trainer)[-1].report.findings
    first = runs(trainer.replace("(x)", "(x).softmax(1)"))[0]
    assert [finding.rule for finding in first.report.findings] == [TWICE]
    assert len(first.paths) == 2


def test_it_ends_when_the_editor_is_gone(write):
    result = subprocess.run([sys.executable, "-m", "outlayer", "server", "--stdio"], input=b"", capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (1, b"", b"")

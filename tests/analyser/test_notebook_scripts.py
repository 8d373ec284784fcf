"""Notebooks that are kept as Python files: marimo's, and those that nbconvert and Colab export."""

import textwrap

import pytest
from analyser.programs import examine, notebook

import outlayer

IMPORT = "from torch import nn"
HEAD = "model = nn.Sequential(nn.Linear(8, 3), nn.Softmax(dim=1))"
RIGHT = "model = nn.Linear(8, 3)"
LOSS = "nn.CrossEntropyLoss()(model(x), y)"
MARK = "  # expect: error softmax-twice"
WRONG = LOSS + MARK
COLAB = "# Commented out IPython magic to ensure Python compatibility."


def marimo(*parts):
    return "\n\n".join(["import marimo\napp = marimo.App()", *parts, "if __name__ == '__main__':\n    app.run()\n"])


def cell(code, takes="", gives="", decorator="@app.cell"):
    return f"{decorator}\ndef _({takes}):\n{textwrap.indent(code, '    ')}\n    return {gives}"


def magic(code, name="time", arguments=""):
    return f"get_ipython().run_cell_magic({name!r}, {arguments!r}, {code!r})"


NN = cell(IMPORT, gives="(nn,)")
SCRIPTS = {
    "marimo": marimo(NN, cell(HEAD, "nn", "(model,)"), cell(WRONG, "model, nn")),
    "marimo, right": marimo(NN, cell(RIGHT, "nn", "(model,)"), cell(LOSS, "model, nn")),
    "marimo, backwards": marimo(cell(WRONG, "model, nn"), cell(HEAD, "nn", "model", "@app.cell(hide_code=True)"), NN),
    "marimo's setup, functions and classes": marimo(
        f"with app.setup(hide_code=True):\n    {IMPORT}",
        cell("fit(Net(8, 3))"),
        f"@app.function\ndef fit(model):\n    {WRONG}",
        "@app.class_definition\nclass Net(nn.Linear):\n    def forward(self, x): return super().forward(x).softmax(1)",
    ),
    "marimo's private names": marimo(
        NN,
        cell("_net = nn.Linear(8, 3)\ndef model(x):\n    return _net(x)", "nn", "(model,)"),
        cell("_net = nn.Sequential(nn.Linear(8, 3), nn.Softmax(dim=1))", "nn"),
        cell(LOSS, "model, nn"),
    ),
    "marimo's broken cell": marimo(
        NN, f"app._unparsable_cell(r'''{LOSS})''')  # expect: warning unreadable-file", cell(f"{RIGHT}\n{LOSS}", "nn")
    ),
    "a long marimo cell": marimo(NN, cell(HEAD + "\nz = 0" * 999, "nn", "(model,)"), cell(WRONG, "model, nn")),
    "shell lines": f"!pip install a \\\n  b\n%matplotlib inline\nif a:\n    !echo don't (\n{IMPORT}\n{HEAD}\n{WRONG}",
    "what only looks like a magic": f"!ls\n{IMPORT}\nt = '''\n%s'''\nu = ('%d'\n  %n)\n{HEAD}\n{WRONG}",
    "a real error beside a magic": f"!ls\n{IMPORT}\n{LOSS})  # expect: warning unreadable-file",
    "Colab's comments": f"{COLAB}\ntry:\n#   %tensorflow_version 2.x\nexcept: pass\nprint('%d'\n#   % (1))\n"
    f"{IMPORT}\n{HEAD}\n{WRONG}",
    "a timed cell": f"{IMPORT}\n{magic(HEAD)}\n{WRONG}",
    "a timed cell rebinds": f"{IMPORT}\n{HEAD}\n{magic('!ls\n' + RIGHT)}\n{LOSS}",
    "an indented timed cell": f"{IMPORT}\n{magic(f'  {HEAD}\n  {LOSS}\n', 'capture')}{MARK}",
    "a timed cell's line ends": f"{magic(f'{IMPORT}\r{HEAD}\r\n{LOSS}')}{MARK}",
    "a timed line": f"{IMPORT}\n{HEAD}\nfor _ in a:\n    get_ipython().run_line_magic('time', {LOSS!r}){MARK}",
    "a string in parts": f"{IMPORT}\nget_ipython().run_cell_magic('time', '', '{HEAD};' '{LOSS}'){MARK}",
    "a cell in another language": f"{IMPORT}\n{RIGHT}\n{magic(HEAD, 'bash')}\n{LOSS}",
    "a broken timed cell": f"{IMPORT}\n{HEAD}\n{magic(RIGHT + ')')}\n{LOSS}  # expect: unresolved: cannot be followed",
    "a broken timed loss": f"{IMPORT}\n{magic(LOSS + ')')}  # expect: warning unreadable-file",
    "an exported written module": f"{magic(f'{IMPORT}\n{HEAD}', 'writefile', 'net.py')}\nfrom net import *\n{WRONG}",
    "an exported ignore comment": f"{IMPORT}\n{magic(f'{HEAD}\n{LOSS}  # outlayer: ignore[softmax-twice]\n')}",
    "an ignore comment after a shell line": f"!echo don't\n{IMPORT}\n{HEAD}\n{LOSS}  # outlayer: ignore[softmax-twice]",
}


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_scripts(write, script):
    examine(write, {"lesson.py": script})


@pytest.mark.parametrize("quoted", [repr, ascii, lambda code: f'r"""{code}"""'])
def test_positions_within_a_string(write, quoted):
    code = f"{IMPORT}\nname = 'é\\t🙂'; {HEAD}\n{LOSS}\n"
    script = f"é = 1; get_ipython().run_cell_magic('time', '', {quoted(code)})"

    def shown(text):
        (finding,) = outlayer.lint(write("lesson.py", text)).findings
        spans = [finding.span, *(related.span for related in finding.related)]
        return [text.split("\n")[span.line - 1][span.column - 1 : span.end_column - 1] for span in spans]

    assert shown(script) == shown(code)


@pytest.mark.parametrize("name", ["marimo", "marimo, backwards", "shell lines"])
def test_fixes_are_made(write, name):
    write("lesson.py", SCRIPTS[name])
    report = outlayer.lint(fix=True, unsafe_fixes=True)
    assert (report.fixed, report.findings) == (1, ())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", f"{IMPORT}\n{magic(f'{HEAD}\n{LOSS}')}"),
        ("a.ipynb", notebook([IMPORT, f"%%writefile train.py\n{IMPORT}\n{HEAD}\n{LOSS}"])),
    ],
)
def test_no_fix_in_a_string_or_a_written_file(write, name, text):
    write(name, text)
    (finding,) = outlayer.lint().findings
    assert finding.fix is None


def test_a_fix_keeps_marimo_cells_wired(write):
    imports = cell("from torch.nn import BCELoss, Linear", gives="BCELoss, Linear")
    file = write("a.py", marimo(imports, cell("BCELoss()(Linear(8, 1)(x), y)", "BCELoss, Linear")))
    (finding,) = outlayer.lint(file).findings
    assert finding.fix is None

"""Awkward code ends soon and cleanly, a fault stays in its file, and results do not depend on how a run is split."""

import ast
import subprocess
import sys
from dataclasses import replace

import pytest
from analyser.programs import KERAS, TORCH, examine, table

import outlayer

LOSS = "F.nll_loss(model(x), y)"


def unresolved(reason):
    return f"{LOSS}  # expect: unresolved: {reason}\n"


test_endless_code = table(
    TORCH,
    f"""
=== recursion
def model(x):
    return model(x)
{unresolved("too deep")}
=== mutual recursion that fans out
def model(x):
    return other(x) + other(x) + other(x)
def other(x):
    return model(x) + model(x) + model(x)
{unresolved("cannot be traced")}
=== a callback that makes another of itself
def again():
    F.mse_loss(x, schedule(lambda: again()))  # expect: unresolved: `x` is not defined
again()
=== a model that holds itself
model = nn.Sequential()
model.append(model)
{unresolved("out of steps")}
=== a class that builds itself
class Net(nn.Module):
    def __init__(self):
        self.inner = Net()
    def forward(self, x):
        return self.inner(x)
model = Net()
{unresolved("too deep")}
=== a property that reads itself
class Box:
    @property
    def model(self):
        return self.model
    def __getattr__(self, name):
        return getattr(self, name)
model = Box().model or Box().other
{unresolved("too deep")}
=== containers that hold themselves
items, table = [], dict()
items.append(items)
table["self"] = table
model = items[0][0] if items == [items] else str(table)
{unresolved("cannot be traced")}
=== an import cycle
from first import model
{unresolved("cannot be traced")}
--- first.py
from second import *
from main import model
--- second.py
from first import model
=== huge constants
model = [9**9**9**9, 1 << 10**12, "a" * 10**12, [0] * 10**12, list(range(10**12)), f"{{1:>{{10**12}}}}"][which]
sizes = ["%999999999999d" % 1, "a".zfill(10**12), sum(range(10**12)), np.eye(10**9), 10**12 * (1,), pow(9, 9**12)]
{unresolved("cannot be traced")}
=== constants that double
text, number, items = "ab", 3, [0]
{"text, number, items = text + text, number * number, items + items; " * 60}
{unresolved("`model` is not defined")}
=== errors in constant arithmetic
model = [1 / 0, 1 % 0, 0**-1, 1 << -1, int("a"), [][3], 1e308**9, int(1e999), range(1, 2, 0), max([]), -"a"][which]
{unresolved("cannot be traced")}
=== nested loops
for a in range(20):
    for b in range(20):
        for c in range(20):
            for d in range(20):
                for e in range(10**9):
                    model = wrap(a, b, c, d, e)
{unresolved("`wrap` is not defined")}
=== labels that are infinite
F.cross_entropy(Logits()(x), [[1e309]])
""",
)

GENERATED = {
    "a long sum": "model = " + " + ".join(["part"] * 2_000),
    "a long chain of calls": "model = part" + ".step()" * 1_000,
    "nested lists": "model = " + "[" * 90 + "]" * 90,
    "a deep chain of functions": "".join(f"def f{n}(x): return f{n + 1}(x)\n" for n in range(200)) + "model = f0",
    "a deep chain of classes": "".join(f"class C{n + 1}(C{n}): pass\n" for n in range(200)) + "model = C200()",
    "many conditions": "model = 0\n" + "".join(f"if flag{n}: model = [model, {n}]\n" for n in range(60)),
    "a long elif": "if k == 0: model = 0\n" + "".join(f"elif k == {n}: model = {n}\n" for n in range(1, 150)),
    "a table of weights": f"model = {[[0.5] * 100] * 100}",
}


REASONS = {
    "a long sum": "out of steps",
    "a long chain of calls": "`part` is not defined",
    "a deep chain of functions": "too deep",
    "a long elif": "out of steps",
}


@pytest.mark.parametrize("name", GENERATED)
def test_generated_code_is_unresolved(write, name):
    loss = unresolved(REASONS.get(name, "cannot be traced"))
    examine(write, {"main.py": f"{TORCH}{GENERATED[name]}\n{loss}"})


def test_a_huge_file_is_unresolved(write):
    report = outlayer.lint(write("main.py", f"{TORCH}weights = '{'0' * 3_000_000}'\n{LOSS}"))
    assert ([pairing.status for pairing in report.pairings], report.findings) == (["unresolved"], ())


def test_nesting_that_python_refuses_is_unreadable(write):
    report = outlayer.lint(write("main.py", f"{TORCH}model = {'(' * 5_000}{')' * 5_000}\n{LOSS}"))
    assert [finding.rule for finding in report.findings] == ["unreadable-file"]


def test_checked_code_is_never_run(write, tmp_path):
    touch = "open('ran', 'w').close()\nexec(\"open('ran', 'w')\")\n"
    loss = unresolved("`model` is not defined")
    examine(write, {"main.py": f"{TORCH}import helper\n{touch}{loss}", "helper.py": TORCH + touch})
    assert not (tmp_path / "ran").exists()


def test_a_fault_in_one_file_spares_the_others(write, monkeypatch):
    def parse(source, *arguments, real=ast.parse, **options):
        if "cursed" in str(source):
            raise ZeroDivisionError("on purpose")
        return real(source, *arguments, **options)

    for name in ("before", "cursed", "later"):
        write(f"{name}.py", f"{TORCH}{name} = F.cross_entropy(Probs()(x), y)")
    with monkeypatch.context() as patch:
        patch.setattr(ast, "parse", parse)
        report = outlayer.lint(".")
    found = {finding.span.path: finding.rule for finding in report.findings}
    assert found == {"before.py": "softmax-twice", "cursed.py": "internal-error", "later.py": "softmax-twice"}
    assert report.exit_code == 2


def test_one_fault_gives_one_finding(write):
    uses = """
model, criterion = Probs(), nn.CrossEntropyLoss()
def run(loader):
    return [criterion(model(x), y) for x, y in loader]  # expect: error softmax-twice
def validate():
    return F.cross_entropy(model(x), y) + criterion(Probs(3)(x), y)
run(training), run(testing), validate()
"""
    examine(write, {"main.py": TORCH + uses})


def write_scripts(write, count):
    """Scripts that share a module and change it, each in its own way. Returns their paths."""
    write("shared.py", TORCH + "stack = nn.Sequential(Logits())\n")
    heads = ["nn.Softmax(1)", "nn.LogSoftmax(1)", "nn.ReLU()", "unknown"]
    losses = ["cross_entropy", "nll_loss", "binary_cross_entropy"]
    script = "from shared import *\nstack.append({})\nF.{}(stack(x), y)\n"
    return [write(f"run{at}.py", script.format(heads[at % 4], losses[at % 3])) for at in range(count)]


def test_one_file_gets_the_findings_that_its_folder_gives_it(write):
    paths = write_scripts(write, 12)
    write("run0.py", "from shared import *\nF.cross_entropy(Probs()(x), y)")
    write("run1.py", "from shared import *\nF.cross_entropy(Probs()(x), y)")
    folder = [replace(found, fix=None) for found in outlayer.lint(".").findings]
    assert len(folder) >= 5
    for path in paths:
        mine = [found for found in folder if path.name in {found.span.path, *(r.span.path for r in found.related)}]
        # A fix is offered only in the files that were named.
        assert [replace(found, fix=None) for found in outlayer.lint(path).findings] == mine


def test_file_order_does_not_matter(write):
    paths = write_scripts(write, 12)
    forwards = outlayer.lint(paths)
    assert forwards.findings
    assert forwards == outlayer.lint(paths[::-1])


# Workers are forked only from a process with one thread, which the test runner's may not be.
@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")
def test_the_number_of_workers_does_not_matter(write):
    write_scripts(write, 100)
    program = """
import os, sys, outlayer
os.sched_getaffinity = lambda process: range(int(sys.argv[1]))
os.register_at_fork(before=lambda: print("fork", file=sys.stderr))
print(outlayer.lint("."))
"""
    runs = [
        subprocess.run([sys.executable, "-c", program, cores], capture_output=True, text=True, check=True, timeout=60)
        for cores in "124"
    ]
    assert [run.stderr.count("fork") for run in runs] == [0, 2, 4]
    assert "softmax-twice" in runs[0].stdout
    assert runs[0].stdout == runs[1].stdout == runs[2].stdout


test_endless_code_in_keras = table(
    KERAS,
    """
=== a loss that compiles with itself
def loss(y_true, y_pred):
    model.compile(loss=loss)
    return losses.mse(y_true, y_pred)  # expect: unresolved: nothing shows what `y_pred` is
model.compile(loss=loss)
""",
)


def long_module(ending):
    """Long enough for its functions to be parsed only when they are called."""
    filler = "".join(f"    value{line} = {line}\n" for line in range(30))
    unused = "".join(f"\n\ndef unused{number}():\n{filler}" for number in range(20))
    return f"{TORCH}{unused}\n\ndef train(\n    model,\n):\n{filler}{ending}\n\ntrain(Probs())\n"


@pytest.mark.parametrize("before", ["", '    """A string\n\nthat runs left."""\n', "    more = [\n1]\n"])
def test_a_long_file_keeps_its_positions(write, before):
    examine(write, {"main.py": long_module(f"{before}    F.cross_entropy(model(x), y)  # expect: error softmax-twice")})


def test_a_long_file_reports_a_broken_function_that_is_called(write):
    text = long_module("    F.cross_entropy(model(x) y)")
    write("main.py", text.encode())
    [finding] = outlayer.lint("main.py").findings
    assert finding.rule == "unreadable-file"
    assert "model(x) y" in text.split("\n")[finding.span.line - 1]


@pytest.mark.parametrize("leave", ["continue", "return"])
def test_endless_conditions_end_as_unresolved(write, leave):
    branches = "".join(f"        if flag{n}:\n            {leave}\n        net = Logits({n})\n" for n in range(300))
    loss = "        F.nll_loss(net(x), y)  # expect: unresolved: out of steps\n"
    examine(write, {"main.py": f"{TORCH}def train():\n    for x in batches:\n{branches}{loss}train()\n"})


def test_models_that_build_each_other_leave_steps_for_the_rest(write):
    program = """
class Echo(nn.Module):
    def __init__(self):
        self.first, self.second = Echo(), Echo()
    def forward(self, x):
        return Echo()(self.first(x))
def main():
    F.nll_loss(Logits()(Echo()(x)), y)  # expect: error missing-activation
main()
"""
    examine(write, {"main.py": TORCH + program})


def test_compiles_past_the_limit_are_unresolved(write):
    write("main.py", (KERAS + 'train(net(3, "softmax"), CCE, y)\n' * 1001).encode())
    assert {pairing.status for pairing in outlayer.lint(".").pairings} == {"checked", "unresolved"}

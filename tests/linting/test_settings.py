import pytest


@pytest.fixture
def settings(write):
    return lambda text, folder=".": write(f"{folder}/pyproject.toml", "[tool.outlayer]\n" + text)


@pytest.mark.parametrize(
    ("text", "options", "code", "count"),
    [
        ("", [], 1, 1),
        ("", ["--exit-zero"], 0, 1),
        ("", ["--ignore", "spare-nodes, softmax-twice"], 0, 0),
        ("", ["--select", "spare-nodes", "--select", "softmax-twice"], 1, 1),
        ('select = ["spare-nodes"]', [], 0, 0),
        ('ignore = ["softmax-twice"]', ["--ignore", "spare-nodes"], 0, 0),
        ('ignore = ["softmax-twice"]', ["--select", "softmax-twice"], 1, 1),
        ('severity.softmax-twice = "warning"', [], 0, 1),
        ('severity.softmax-twice = "warning"', ["--fail-on", "warning"], 1, 1),
        ('severity.softmax-twice = "warning"\nfail-on = "warning"', [], 1, 1),
        ('severity.softmax-twice = "warning"\nfail-on = "warning"', ["--fail-on", "error"], 0, 1),
        ('per-file-ignores = {"a" = ["softmax-twice"]}', [], 0, 0),
        ('per-file-ignores = {"./a/*.yaml" = ["softmax-twice"]}', [], 0, 0),
        ('per-file-ignores = {"b/*" = ["softmax-twice"], "*" = ["spare-nodes"]}', [], 1, 1),
        ('exclude = ["a/"]', [], 0, 0),
        ('extend-exclude = ["*.yaml"]', [], 0, 0),
        ('exclude = ["a"]', ["a/model.yaml"], 1, 1),
        ('exclude = ["a"]', ["a"], 1, 1),
        ('exclude = ["a"]', ["a/model.yaml", "--force-exclude"], 0, 0),
        ('exclude = ["a/"]', ["a", "--force-exclude"], 0, 0),
        ('exclude = [".*"]', ["--force-exclude"], 1, 1),
        ('exclude = ["b"]', ["a", "--force-exclude"], 1, 1),
    ],
)
def test_settings_and_options(bad, settings, run, text, options, code, count):
    bad("a/model.yaml")
    settings(text)
    result = run("lint", "--output-format", "json", *options)
    assert (result.code, len(result.json["findings"])) == (code, count)


def test_nearest_settings_win_and_are_not_merged(bad, settings, write, found, monkeypatch):
    bad("model.yaml", "own/model.yaml", "own/old/model.yaml", "plain/model.yaml")
    settings('ignore = ["softmax-twice"]')
    settings('exclude = ["/old"]', "own")
    write("plain/pyproject.toml", '[project]\ndependencies = ["outlayer"]')
    assert found() == found("own", "plain/model.yaml") == [("softmax-twice", "own/model.yaml")]
    monkeypatch.chdir("plain")
    assert found("..") == [("softmax-twice", "../own/model.yaml")]


def test_each_project_has_its_own_rules_file(bad, settings, write, run):
    bad("a/model.yaml", "b/model.yaml")
    settings('rules = "mine.yaml"', "b")
    write("b/mine.yaml", "checks: {softmax-twice: {severity: warning}}")
    findings = run("lint", "--output-format", "json").json["findings"]
    assert [finding["severity"] for finding in findings] == ["error", "warning"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ignores = []", "tool.outlayer.ignores: there is no such key. Did you mean 'ignore'?"),
        ('fail_on = "error"', "Did you mean 'fail-on'?"),
        ('fail-on = "never"', "tool.outlayer.fail-on: should be 'error', 'warning' or 'unresolved', not 'never'"),
        ('exclude = "a"', "tool.outlayer.exclude: should be a valid list"),
        ('select = ["softmax-twise"]', "select: there is no rule 'softmax-twise'. Did you mean 'softmax-twice'?"),
        ('severity.nope = "error"', "severity: there is no rule 'nope'"),
        ('per-file-ignores.a = ["nope"]', "per-file-ignores.\"a\": there is no rule 'nope'"),
        ('task = "binary"', "[tool.outlayer.targets."),
        ('targets.a = "binary"', "targets.a: should be a table"),
        ("targets.a.clases = 3", "Did you mean 'classes'?"),
        ('targets.a.task = "multilable"', "Did you mean 'multilabel'?"),
        ("select = [", "not valid TOML"),
    ],
)
def test_bad_settings_name_the_key(settings, run, text, message):
    settings(text)
    result = run("lint")
    assert (result.code, result.out) == (2, "")
    assert "pyproject.toml" in result.err
    assert message in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--select softmax-twise", "--select: there is no rule 'softmax-twise'. Did you mean 'softmax-twice'?"),
        ("--ignore nope", "--ignore: there is no rule"),
        ("--task multilable", "Did you mean 'multilabel'?"),
        ("--classes 0", "--classes: should be greater"),
        ("--task regression --classes 5", "--classes: 5 does not fit the task regression"),
        ("--task binary --classes 3", "--classes"),
        ("--min 3 --max 1", "--min"),
        ("--quantiles 0.5,x", "--quantiles"),
        ("--labels ids", "--labels: should be 'integer', 'one-hot' or 'soft'"),
    ],
)
def test_bad_options(run, options, message):
    result = run("lint", "--exit-zero", *options.split())
    assert (result.code, result.out) == (2, "")
    assert message in result.err

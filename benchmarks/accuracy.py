"""Score `outlayer lint` on the case tables. docs/performance.md defines the tables and the figures.

Each case that falls short is listed on standard error, and the figures go to standard output.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from repositories import CASES, Clones, Row, read_table
from timing import OUTLAYER

TOLERANCE = 2  # lines between a finding and the place that it should point at
MAX_FILES = 400  # of a repository in lint.tsv with more files, only the cases' folders are linted
TIMEOUT_SECONDS = 300

type Finding = dict[str, Any]  # as in the JSON report


class Place(NamedTuple):
    path: str
    cell: int | None
    line: int


def parse_places(text: str) -> list[Place]:
    """`a.py@3,9|b.ipynb@2:5` is lines 3 and 9 of a.py, and line 5 of the second cell of b.ipynb."""
    places = []
    for part in text.split("|"):
        path, positions = part.rsplit("@", 1)
        for position in positions.split(","):
            cell, _, line = position.rpartition(":")
            places.append(Place(path, int(cell) if cell else None, int(line)))
    return places


def spans_of(finding: Finding) -> list[dict[str, Any]]:
    return [finding, *finding["related"]]


def pointing_at(places: list[Place], findings: Iterable[Finding]) -> list[Finding]:
    def is_near(span: dict[str, Any], place: Place) -> bool:
        is_same_file = (span["path"], span["cell"]) == (place.path, place.cell)
        return is_same_file and span["line"] - TOLERANCE <= place.line <= span["end_line"] + TOLERANCE

    return [found for found in findings if any(is_near(span, place) for span in spans_of(found) for place in places)]


def pointing_into(paths: set[str], findings: Iterable[Finding]) -> list[Finding]:
    """A file that only makes the labels for another file's wrong model is not blamed."""
    return [
        found
        for found in findings
        if any(span["path"] in paths and span.get("label") != "the labels" for span in spans_of(found))
    ]


def has_error(findings: Iterable[Finding]) -> bool:
    return any(found["severity"] == "error" for found in findings)


def by_commit(rows: Iterable[Row]) -> dict[tuple[str, str], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["repo"], row["commit"]].append(row)
    return groups


def note(outcome: str, repo: str, where: str) -> None:
    print(outcome, repo, where, sep="\t", file=sys.stderr)


class Linter:
    """Runs outlayer on scratch copies of commits, and counts the runs that crash or time out."""

    def __init__(self, clones: Clones, program: Path) -> None:
        self.clones = clones
        self.program = program
        self.failures = 0

    @contextmanager
    def copy_of(self, repo: str, commit: str, *, configs: bool = True) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, repo.replace("/", "+"))
            self.clones.export(repo, commit, folder, configs=configs)
            (folder / ".git").mkdir()  # so that outlayer sees where the project starts
            yield folder

    def report(self, folder: Path, paths: Iterable[str] = (".",)) -> dict[str, Any] | None:
        present = [path for path in paths if (folder / path).exists()]
        command = [self.program, "lint", "--exit-zero", "--output-format", "json", *present]
        try:
            run = subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=TIMEOUT_SECONDS)
        except subprocess.SubprocessError as error:
            self.failures += 1
            note("failed", folder.name, str(error))
            return None
        return json.loads(run.stdout)

    def findings(self, folder: Path, row: Row) -> list[Finding] | None:
        """What is found in the paths that a row says to lint. A file that does not parse is no fault of a model."""
        report = self.report(folder, row["lint"].split("|"))
        return report and [found for found in report["findings"] if found["rule"] != "unreadable-file"]


def score_programs(rows: list[Row], linter: Linter) -> Iterator[str]:
    """Files that are labelled as having a bug, or as clean."""
    bugs, clean = Counter[str](), Counter[str]()
    scored = [row for row in rows if row["verdict"] == "clean" or (row["verdict"] == "bug" and row["needs"] != "data")]
    for (repo, commit), cases in by_commit(scored).items():
        with linter.copy_of(repo, commit, configs=False) as folder:
            report = linter.report(folder, paths_to_lint(folder, cases)) or {"findings": [], "pairings": []}
        checked = {pairing["path"] for pairing in report["pairings"] if pairing["status"] == "checked"}
        for row in cases:
            if row["verdict"] == "bug":
                findings = pointing_at(parse_places(row["places"]), report["findings"])
                bugs.update(all=1, found=bool(findings), errors=has_error(findings))
                if not findings:
                    note("missed", repo, row["places"])
            else:
                findings = pointing_into({row["path"]}, report["findings"])
                clean.update(all=1, flagged=bool(findings), errors=has_error(findings), checked=row["path"] in checked)
                if findings:
                    note("false error" if has_error(findings) else "warned", repo, row["path"])
                elif row["path"] not in checked:
                    note("not checked", repo, row["path"])
    yield f"{bugs['found']} of {bugs['all']} bugs found, {bugs['errors']} as errors"
    warned = clean["flagged"] - clean["errors"]
    yield f"of {clean['all']} clean files, {clean['errors']} false errors, {warned} warned, {clean['checked']} checked"


def paths_to_lint(folder: Path, cases: list[Row]) -> list[str]:
    if sum(len(files) for _, _, files in folder.walk()) <= MAX_FILES:
        return ["."]
    return sorted({str(Path(place.path).parent) for row in cases for place in parse_places(row["places"])})


def score_plants(rows: list[Row], linter: Linter) -> Iterator[str]:
    """Bugs that are planted, one at a time, in projects that are right."""
    found = []
    for (repo, commit), cases in by_commit(rows).items():
        with linter.copy_of(repo, commit) as folder:
            before: dict[str, list[Finding] | None] = {}
            for row in cases:
                if row["lint"] not in before:
                    before[row["lint"]] = linter.findings(folder, row)
                place = Place(row["path"], int(row["cell"]) if row["cell"] else None, int(row["line"]))
                with planted(folder, place, row):
                    new = new_findings(before[row["lint"]], linter.findings(folder, row))
                if pointing_at([place, *parse_places(row["harms"])], new):
                    found.append(row)
                else:
                    note("missed", repo, f"{row['path']}@{row['line']}")
    return shares_by_stage(found, rows)


@contextmanager
def planted(folder: Path, place: Place, row: Row) -> Iterator[None]:
    """Make the row's edit, and undo it afterwards."""

    def edit(code: str) -> str:
        lines_before = code.split("\n")[: place.line - 1]
        start = sum(len(line) + 1 for line in lines_before) + int(row["column"]) - 1
        end = start + int(row["length"])
        return code[:start] + row["text"].replace("{}", code[start:end]) + code[end:]

    file = folder / place.path
    original, text = file.read_bytes(), file.read_text(encoding="utf-8")
    if place.cell:
        notebook = json.loads(text)
        cell = notebook["cells"][place.cell - 1]
        cell["source"] = edit("".join(cell["source"]))
        file.write_text(json.dumps(notebook), encoding="utf-8")
    else:
        file.write_text(edit(text), encoding="utf-8")
    yield
    file.write_bytes(original)


def new_findings(before: list[Finding] | None, after: list[Finding] | None) -> list[Finding]:
    if before is None or after is None:
        return []
    key = itemgetter("rule", "path", "cell", "line")
    old = set(map(key, before))
    return [found for found in after if key(found) not in old]


def score_mistakes(rows: list[Row], linter: Linter) -> Iterator[str]:
    """Real mistakes that the maintainers confirmed."""
    found = []
    for row in rows:
        if shortfall := judge_mistake(row, linter):
            note(shortfall, row["repo"], row["places"])
        else:
            found.append(row)
    return shares_by_stage(found, rows)


def judge_mistake(row: Row, linter: Linter) -> str | None:
    """Why the mistake does not count as found, if it does not."""
    places = parse_places(row["places"])
    with linter.copy_of(row["repo"], row["commit"]) as folder:
        before = linter.findings(folder, row) or []
    rules = {found["rule"] for found in pointing_at(places, before)}
    if not rules:
        return "missed"
    if not row["fixed"]:
        return None
    with linter.copy_of(row["repo"], row["fixed"]) as folder:
        after = linter.findings(folder, row)
    if after is None:
        return "missed"
    # A fix moves lines, so a finding is gone if its rule is reported less often in the same files.
    paths = {place.path for place in places}
    old, new = (Counter(found["rule"] for found in pointing_into(paths, findings)) for findings in (before, after))
    return None if any(new[rule] < old[rule] for rule in rules) else "still reported after the fix"


def shares_by_stage(found: list[Row], rows: list[Row]) -> Iterator[str]:
    hits = Counter(row["stage"] for row in found)
    for stage, total in sorted(Counter(row["stage"] for row in rows).items()):
        yield f"{hits[stage]} of {total} found at the {stage}"


def count_findings(rows: list[Row], linter: Linter, *, configs: bool) -> Iterator[str]:
    """Repositories with no labels. Nearly all their code is right, so each error is listed, to be read."""
    count = Counter[str]()
    for repo, commit in by_commit(rows):
        with linter.copy_of(repo, commit, configs=configs) as folder:
            report = linter.report(folder) or {"findings": [], "pairings": []}
        count.update(found["severity"] for found in report["findings"])
        count.update(pairing["status"] for pairing in report["pairings"])
        for found in report["findings"]:
            if found["severity"] == "error":
                position = f"{found['cell']}:{found['line']}" if found["cell"] else found["line"]
                note(found["rule"], repo, f"{found['path']}@{position}")
    yield f"{count['error']} errors, {count['warning']} warnings"
    yield f"{count['checked']} pairings checked, {count['unresolved']} unresolved"


SCORERS = {
    "lint": score_programs,
    "plants": score_plants,
    "first_sight": score_plants,
    "mended": score_mistakes,
    "corpus": partial(count_findings, configs=False),
    "projects": partial(count_findings, configs=True),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder of git clones, each named owner+name")
    parser.add_argument("tables", nargs="*", choices=SCORERS, help="by default, all of them")
    parser.add_argument("--repo", default="", help="only the repositories that have this in their name")
    parser.add_argument("--cases", type=Path, default=CASES, help="the folder of the tables")
    parser.add_argument("--outlayer", type=Path, default=OUTLAYER, help="the path of the program to score")
    options = parser.parse_args()

    tables = {
        name: [row for row in read_table(name, options.cases) if options.repo in row["repo"]]
        for name in options.tables or SCORERS
    }
    if not any(tables.values()):
        parser.error(f"--repo: no repository in those tables has '{options.repo}' in its name")
    clones = Clones(options.clones)
    clones.require(row for rows in tables.values() for row in rows)
    linter = Linter(clones, options.outlayer.absolute())
    for name, rows in tables.items():
        if rows:
            print(f"{name}: {'; '.join(SCORERS[name](rows, linter))}", flush=True)
    if linter.failures:
        print(f"{linter.failures} runs crashed or timed out")
    return 1 if linter.failures else 0


if __name__ == "__main__":
    sys.exit(main())

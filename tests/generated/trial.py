"""Hold outlayer to what generated programs do on the real frameworks.

For a long run, from the `tests` folder: python -m generated.trial torch 0 2000
"""

import contextlib
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from frameworks import Program, run_programs
from generated.generator import STEPS, Generated, generate

import outlayer

# Two runs of training that differ only in their loss end this far apart by chance.
NOISE = 0.04


class Outcome(NamedTuple):
    crash: str = ""
    trains_rightly: bool = False
    reads_rightly: bool = False
    score: float = 0  # as the program reports it
    held_out: float = 0  # the true score on new examples

    @property
    def is_right(self):
        return self.trains_rightly and self.reads_rightly


class Trial(NamedTuple):
    program: Generated
    findings: tuple
    versions: dict  # the source as it is, and after each kind of fix
    outcomes: dict

    def breaches(self):
        before = self.outcomes["as is"]
        if any(finding.rule == "internal-error" for finding in self.findings):
            yield "an internal error"
        if before.is_right and any(finding.severity == "error" for finding in self.findings):
            yield "an error on a right program"
        for kind in ("safe", "unsafe"):
            after = self.outcomes[kind]
            if after.crash and not before.crash:
                yield f"a crash after the {kind} fixes"
            elif before.trains_rightly > after.trains_rightly or before.reads_rightly > after.reads_rightly:
                yield f"the {kind} fixes made a right part wrong"
            elif not before.crash and _is_worse(before, after, kind):
                yield f"a worse score after the {kind} fixes"

    def __str__(self):
        findings = (f"{each.severity} {each.rule} at line {each.span.line}: {each.message}" for each in self.findings)
        versions = {source: kind for kind, source in reversed(self.versions.items())}
        shown = (f"--- {kind}: {self.outcomes[kind]}\n{source}" for source, kind in reversed(versions.items()))
        return "\n".join([f"{self.program.framework} {self.program.seed}", *findings, *shown])


def _is_worse(before, after, kind):
    """Only a safe fix must keep the program's own figure up: an unsafe one may correct a figure that read too high."""
    reports_less = kind == "safe" and after.reads_rightly and after.score < before.score - NOISE
    return reports_less or after.held_out < before.held_out - NOISE


def _versions(source):
    def fixed(**options):
        report = outlayer.lint("a.py", unsaved={"a.py": source}, fix=True, **options)
        return report.rewrites[0].after.decode() if report.rewrites else source

    findings = outlayer.lint("a.py", unsaved={"a.py": source}).findings
    safe = fixed() if any(each.fix and each.fix.safe for each in findings) else source
    unsafe = fixed(unsafe_fixes=True) if any(each.fix for each in findings) else source
    return findings, {"as is": source, "safe": safe, "unsafe": unsafe}


def run_trials(framework, seeds):
    programs = [generate(framework, seed) for seed in seeds]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        linted = [(program, *_versions(program.source)) for program in programs]
    runs = {(each.task, each.metric, source): None for each, _, versions in linted for source in versions.values()}
    oracle = Path(__file__).with_name("oracle.py").read_text()
    wanted = (f"[outcome({framework!r}, *run, {STEPS}) for run in runs]",)
    runtime = "keras-torch" if framework == "keras" else "torch"
    (results,) = run_programs(runtime, {"oracle": Program(oracle, {"runs": list(runs)}, wanted)})["oracle"]
    outcomes = {run: Outcome(**result) for run, result in zip(runs, results, strict=True)}
    return [
        Trial(
            each, findings, versions, {kind: outcomes[each.task, each.metric, text] for kind, text in versions.items()}
        )
        for each, findings, versions in linted
    ]


def tally(trials):
    counts = Counter(programs=len(trials))
    for trial in trials:
        state = "right" if trial.outcomes["as is"].is_right else "wrong"
        counts.update([state, *[f"{state}, with a finding"] * bool(trial.findings), *trial.breaches()])
        for kind in ("safe", "unsafe"):
            if trial.versions[kind] != trial.program.source:
                counts[f"changed by {kind} fixes"] += 1
                counts[f"right after {kind} fixes"] += trial.outcomes[kind].is_right
    return counts


if __name__ == "__main__":
    trials = run_trials(sys.argv[1], range(*map(int, sys.argv[2:])))
    for trial in trials:
        if breaches := list(trial.breaches()):
            print(*breaches, trial, sep="\n")
    print(*(f"{count:6} {name}" for name, count in sorted(tally(trials).items())), sep="\n")

"""A quick sample of generated programs. trial.py says how to run more."""

import pytest
from generated.generator import WRITERS, generate
from generated.trial import run_trials, tally

import outlayer

SAMPLES = {"torch": range(120), "keras": range(30), "flax": range(12, 24)}


@pytest.mark.parametrize("framework", WRITERS)
def test_a_seed_gives_one_program_and_outlayer_reads_it(framework, write):
    sources = [generate(framework, seed).source for seed in range(20)]
    assert sources == [generate(framework, seed).source for seed in range(20)]
    assert len(set(sources)) == len(sources)
    report = outlayer.lint([write(f"{seed}.py", source) for seed, source in enumerate(sources)])
    assert report.pairings
    assert not [finding for finding in report.findings if not finding.is_about_a_model]


@pytest.mark.slow
@pytest.mark.parametrize("framework", SAMPLES)
def test_no_error_on_a_right_program_and_no_fix_does_harm(framework):
    trials = run_trials(framework, SAMPLES[framework])
    breaches = [f"{breach}: {trial}" for trial in trials for breach in trial.breaches()]
    assert not breaches, "\n".join(breaches)
    counts = tally(trials)
    assert all(counts[name] for name in ("right", "wrong, with a finding", "right after unsafe fixes"))

"""Turn the uses that a run has noted into records."""

from collections.abc import Iterable, Iterator

from outlayer.analyser.engine import span_of
from outlayer.analyser.libraries.core.analysis import GuardedUse
from outlayer.records import Pairing, Use


def uses_of(found: list[GuardedUse], program: str, first_test: int = 0) -> Iterator[Use]:
    """Only the tests that lead to a use either way are kept. They are numbered from `first_test`."""
    outcomes = dict.fromkeys(outcome for use in found for outcome in use.conditions.items())
    forks = [test for test, holds in outcomes if holds and (test, False) in outcomes]
    numbers = {test: number for number, test in enumerate(forks, first_test)}
    for flow, consumer, site, details, conditions, _ in found:
        if output := flow.as_output(span_of):
            tests = frozenset((numbers[test], holds) for test, holds in conditions.items() if test in numbers)
            yield Use(span_of(site), output, consumer, program=program, conditions=tests, **details)


def worth_judging(found: Iterable[GuardedUse], pairings: list[Pairing]) -> Iterator[GuardedUse]:
    """Most activations are a model's hidden ones, such as attention's. Those that reach a loss are judged there."""
    outputs = [pairing.output for pairing in pairings if pairing.output]
    heads, judged = {output.span for output in outputs}, {step.span for output in outputs for step in output.steps}
    for use in found:
        if use.consumer != "activation":
            yield use
        elif use.flow.layer and (not use.inside_model or use.flow.meaning or span_of(use.flow.layer) in heads):
            yield from [use] if span_of(use.site) not in judged else ()

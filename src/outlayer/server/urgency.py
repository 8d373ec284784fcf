"""What is checked after an edit before anything is reported, so that no finding goes away only to come back."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from outlayer.checks.changes import parts_of
from outlayer.linting.run import Run
from outlayer.records import Pairing, Span


def urgent_programs(run: Run, edited: set[str]) -> Iterator[str]:
    """Those behind the findings of the last run, and a sample of those that use the edited heads and losses."""
    for finding in run.report.findings:
        yield finding.span.path
        yield from _samples(finding.pairings, edited)
    yield from _samples((each for each in run.pairings if _places_in(edited, each)), edited)
    yield from _behind_predictions(run, edited)


def _behind_predictions(run: Run, edited: set[str]) -> Iterator[str]:
    """A prediction is judged by how its head is trained, which another program may show."""
    findings = [finding for finding in run.report.findings if not finding.pairings]
    places = {place.span for finding in findings for place in finding.related} | {each.span for each in findings}
    yield from (use.program for use in run.uses if use.span in places)
    trainings = defaultdict(list)
    for each in run.pairings:
        trainings[each.output and each.output.span].append(each)
    trained = {(each.program, head) for head, pairings in trainings.items() for each in pairings}
    for head in {use.output.span for use in run.uses if (use.program, use.output.span) not in trained}:
        yield from _samples(trainings[head], edited)


def _samples(pairings: Iterable[Pairing], edited: set[str]) -> Iterable[str]:
    """One program for each way in which the edited code meets a loss. The many that are alike can wait."""

    def kind(pairing: Pairing) -> Hashable:
        steps = (step.name for step in (pairing.output.steps if pairing.output else ()))
        return pairing.loss and pairing.loss.name, *steps, *_places_in(edited, pairing)

    return {kind(each): each.program or each.span.path for each in pairings}.values()


def _places_in(paths: set[str], pairing: Pairing) -> list[Span]:
    spans = pairing.span, *pairing.via, *(part.span for part in parts_of(pairing))
    return [span for span in spans if span.path in paths]

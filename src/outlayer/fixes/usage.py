"""The known uses of a program's outputs, losses and metrics, looked up by the code that makes them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from outlayer.records import Finding, Loss, Metric, Output, Pairing, Span, Use


class Usage:
    def __init__(self, uses: Iterable[Use], *, is_complete: bool = True) -> None:
        """Unless `is_complete`, some code could not be followed, and may do anything with any output."""
        self._is_complete = is_complete
        self._uses: dict[Span, list[Use]] = defaultdict(list)
        self._objects: set[Span] = set()  # the losses and metrics that the program also uses for something else
        for use in uses:
            if use.output.from_layer or use.output.steps:
                for span in _spans(use.output):
                    self._uses[span].append(use)
            else:
                self._objects.add(use.output.span)

    def of(self, pairing: Pairing) -> list[Use]:
        """The uses of every output that shares a layer or a step with the pairing's."""
        if pairing.output is None:
            return []
        uses = self.sharing(pairing.output)
        return uses if self._is_complete else [*uses, Use(pairing.span, pairing.output, "computation")]

    def sharing(self, output: Output) -> list[Use]:
        return list(dict.fromkeys(use for span in _spans(output) for use in self._uses[span]))

    def is_shared(self, part: Loss | Metric) -> bool:
        return any(span.encloses(part.span) for span in self._objects)


class Routes(NamedTuple):
    """The uses again, losses among them, each with the expressions that lead to it."""

    usage: Usage
    is_complete: bool
    is_uniform: Callable[[Span], bool]  # whether an expression is the same output whenever it runs, in any program


class UsageFinder(Protocol):
    def of(self, finding: Finding) -> Usage: ...

    def routes(self, finding: Finding) -> Routes: ...


def identity(use: Use) -> tuple[object, ...]:
    """What two runs of a program agree on, whatever else each has found out."""
    return use.span, use.consumer, use.threshold, use.output.span, tuple(step.span for step in use.output.steps)


def _spans(output: Output) -> set[Span]:
    steps = (span for step in output.steps for span in (step.span, step.definition))
    return set(filter(None, (output.span, *steps)))

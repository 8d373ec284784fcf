"""Decide which of the combinations that the branches allow are sure to occur."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace

from outlayer.analyser.engine import Compound, Condition, Conditions, Member, Pick, Picks, Symbol, Test, agrees
from outlayer.analyser.libraries import GuardedPairing
from outlayer.records import RESHAPE, Doubt, Output, Pairing, Span, Target


def settle(found: list[GuardedPairing], program: str, picks: Picks) -> list[Pairing]:
    """The pairings, each with the doubt that the branches leave about it."""
    forks = _Forks(found)
    heads = _Selector(forks, lambda pairing: (pairing.span, _head_alone(pairing.output)))
    heads_anywhere = _Selector(forks, lambda pairing: (None, _kind_of_head(pairing.output)))
    networks = _Selector(forks, lambda pairing: (pairing.span, pairing.output))
    labels = _Selector(forks, lambda pairing: (pairing.span, (_labels_alone(pairing.target), pairing.metrics)))
    losses = _Selector(forks, lambda p: (None, p.loss and (p.loss.name, p.loss.from_logits)))
    written_losses = _Selector(forks, lambda pairing: (None, pairing.loss))
    forked = _forked(found, forks)
    fork = next(iter(forked.values()), None)
    picked = [pick for point, pick in picks.items() if len(pick.alternatives) > 1 or point in picks.plan]
    pairings = []
    for guarded in found:
        pairing, conditions = guarded.pairing, guarded.conditions
        head = heads.conditions(guarded)
        # Where a condition picks the module that holds the loss, only a known other loss is a rival.
        rest = {c for c in losses.conditions(guarded) if not c.picks_model or any(losses.opposite(guarded, c))}
        head |= rest & heads_anywhere.conditions(guarded)  # each outcome may have a call of the loss to itself
        rest |= labels.conditions(guarded) | (head & written_losses.conditions(guarded))
        if any(c.picks_model or _is_setting(c) for c in head):
            pairing = replace(pairing, is_alternative=True)
        if id(guarded) in forked:
            pairing = replace(pairing, fork=fork)
        if networks.conditions(guarded) - head:
            pairing = replace(pairing, output=_head_alone(pairing.output))
        pairings.append(_with_doubt(pairing, head, rest, conditions, picked))
    if picks.is_guess:
        pairings = [replace(each, output=each.output and replace(each.output, likely=True)) for each in pairings]
    return _in_run(pairings, program, picked)


def _with_doubt(
    pairing: Pairing, head: set[Condition], rest: set[Condition], conditions: Conditions, picked: list[Pick]
) -> Pairing:
    if any(map(_is_about_turn, head)):
        return replace(pairing, output=None, reason="the output depends on the turn of a loop")
    if doubt := _doubt(head, rest, conditions) or _doubt_of_picks(len(picked), head, rest):
        by_default = all(_is_default(c, conditions[c]) for c in head | rest) and all(p.is_default for p in picked)
        return replace(pairing, doubt=doubt, by_default=by_default)
    return pairing


def _in_run(pairings: list[Pairing], program: str, picked: list[Pick]) -> list[Pairing]:
    """The heads that one run cannot choose between are rivals of each other, and not of those of other runs."""
    undecided = {each.span for each in pairings if each.doubt == "head"} if len(picked) < 2 else set()
    run = " ".join([program, *(pick.value for pick in picked)])
    return [replace(each, program=program, run=run * (each.span in undecided)) for each in dict.fromkeys(pairings)]


def _forked(found: list[GuardedPairing], forks: _Forks) -> dict[int, Span]:
    """The places of the pairings, by id, whose head or loss is picked by a test that may be about the data."""
    designs = _Selector(forks, lambda p: (None, (_head_alone(p.output), p.loss and p.loss.name)))
    return {id(each): each.pairing.span for each in found if not all(map(_is_setting, designs.conditions(each)))}


def _head_alone(output: Output | None) -> Output | None:
    """Without what depends on the layers before it."""
    return output and replace(output, rank=None, linear_layers=0)


def _kind_of_head(output: Output | None) -> Hashable:
    """Without the shape that each loss is given it in."""
    return output and (output.span, tuple(step.span for step in output.steps if step.name != RESHAPE))


def _labels_alone(target: Target) -> Target:
    """Without the width, which is read off the labels in the light of the head, or an output that serves as labels."""
    return replace(target, width=None, output=None)


def _doubt(head: set[Condition], rest: set[Condition], conditions: Conditions) -> Doubt | None:
    shared = _subjects(head) & _subjects(rest)
    # `task == "a"` for the head and `task == "b"` for the loss may leave no third task to fail both.
    if any(
        _about(subject, head) != _about(subject, rest) and not _is_pinned(subject, conditions) for subject in shared
    ):
        return "both"

    def is_open_to_users(side: set[Condition]) -> bool:
        """A condition that picks both sides is taken at its word, as is an option, or one that picks a model."""
        return all(c.picks_model or c.subjects <= shared or _is_setting(c) for c in side)

    sure_head, sure_rest = is_open_to_users(head), is_open_to_users(rest)
    if sure_head and sure_rest:
        return "combination" if _subjects(head) - shared and _subjects(rest) - shared else None
    return "loss" if sure_head else "head" if sure_rest else "both"


def _doubt_of_picks(count: int, head: set[Condition], rest: set[Condition]) -> Doubt | None:
    """What a run has picked may have decided the head or the loss, and a user may never give it with the rest."""
    return "combination" if count + bool(_subjects(head) ^ _subjects(rest)) > 1 else None


def _is_about_turn(condition: Condition) -> bool:
    """Whether it tests a loop's variable. What a batch holds is as unknown as anything else."""
    if isinstance(condition, Compound):
        return any(map(_is_about_turn, condition.parts))
    assert isinstance(condition, Test)
    is_content = condition.comparison == "contains" or isinstance(condition.subject, Member)
    is_content |= condition.comparison == "truth" and getattr(condition.subject, "is_element", False)
    return condition.subject.origin == "loop" and not is_content


def _is_setting(condition: Condition) -> bool:
    """Whether a user decides it: it tests an option, or it is a flag or a name that whoever calls the code supplies."""
    if isinstance(condition, Compound):
        return all(map(_is_setting, condition.parts))
    assert isinstance(condition, Test)
    is_flag_or_name = condition.comparison in ("truth", "in") or isinstance(condition.operand, str)
    origin = condition.subject.origin
    return origin == "option" or (origin in ("parameter", "undefined") and is_flag_or_name)


def _subjects(conditions: set[Condition]) -> set[Symbol]:
    return {subject for condition in conditions for subject in condition.subjects}


def _about(subject: Symbol, conditions: set[Condition]) -> set[Condition]:
    return {condition for condition in conditions if subject in condition.subjects}


def _is_pinned(subject: Symbol, conditions: Conditions) -> bool:
    tests = (test for test, holds in conditions.items() if holds and isinstance(test, Test) and test.subject is subject)
    return any(test.comparison in ("==", "in") for test in tests)


def _is_default(condition: Condition, outcome: bool) -> bool:
    defaults = next(iter(condition.subjects)).defaults if len(condition.subjects) == 1 else ()
    return any(not agrees({condition: not outcome}, default) for default in defaults)


class _Forks:
    """The conditions that lead to a pairing either way, and the pairings, by number, that each outcome leads to."""

    def __init__(self, found: list[GuardedPairing]) -> None:
        numbers: dict[Pairing, int] = {}  # many paths give the same pairing
        self.numbers = {id(each): numbers.setdefault(each.pairing, len(numbers)) for each in found if each.conditions}
        self.pairings = list(numbers)
        leads_to: dict[tuple[Condition, bool], set[int]] = defaultdict(set)
        for guarded in found:
            for outcome in guarded.conditions.items():
                leads_to[outcome].add(self.numbers[id(guarded)])
        self.otherwise = {(condition, not holds): reached for (condition, holds), reached in leads_to.items()}
        self.outcomes = {
            id(each): [outcome for outcome in each.conditions.items() if outcome in self.otherwise] for each in found
        }


class _Selector:
    """Finds the conditions that select one side of a pairing: those under whose other outcome it is different."""

    def __init__(self, forks: _Forks, side: Callable[[Pairing], tuple[Hashable, Hashable]]) -> None:
        # Hashing a side is slow, so each distinct one gets a number. Nothing keeps 0, so that it is falsy.
        numbers: dict[Hashable, int] = {None: 0}
        self.forks = forks
        self.sides = [[numbers.setdefault(part, len(numbers)) for part in side(each)] for each in forks.pairings]
        self._opposites: dict[tuple[int, tuple[Condition, bool]], set[int]] = {}

    def opposite(self, guarded: GuardedPairing, condition: Condition) -> set[int]:
        """What the side is when the condition comes out the other way."""
        group, _ = self.sides[self.forks.numbers[id(guarded)]]
        return self._opposite(group, (condition, guarded.conditions[condition]))

    def _opposite(self, group: int, outcome: tuple[Condition, bool]) -> set[int]:
        if (found := self._opposites.get((group, outcome))) is None:
            sides = map(self.sides.__getitem__, self.forks.otherwise.get(outcome, ()))
            found = self._opposites[group, outcome] = {value for other, value in sides if other == group}
        return found

    def conditions(self, guarded: GuardedPairing) -> set[Condition]:
        if not (outcomes := self.forks.outcomes[id(guarded)]):
            return set()
        group, value = self.sides[self.forks.numbers[id(guarded)]]
        selecting = {each[0] for each in outcomes if (others := self._opposite(group, each)) and value not in others}
        # A compound adds nothing to its own parts, where those select.
        return {c for c in selecting if not (isinstance(c, Compound) and c.parts & selecting)}

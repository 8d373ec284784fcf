"""Find the fix for a finding: a remedy that repairs it, harms no other use, and can be written as edits."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import combinations
from typing import NamedTuple

from outlayer.checks.catalogue.metrics import NEAR_ZERO
from outlayer.checks.changes import LINEAR, Change, Nodes, Part, Place, parts_of, place_of
from outlayer.checks.judging import faults_of
from outlayer.checks.rule import REMEDIES, Fault
from outlayer.checks.subject import Subject
from outlayer.checks.wording import blamed_span
from outlayer.fixes.documents import NoFixError, require
from outlayer.fixes.effects import Effect, Impact
from outlayer.fixes.usage import Usage
from outlayer.records import MIXTURE, Edit, Finding, Fix, Loss, Metric, Pairing, Span, Step
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.text import is_config

MOST_FOLLOW_UPS = 8  # repairing one fault can uncover others, as in each metric
MOST_NAMED_USES = 3


class _Option(NamedTuple):
    change: Change
    doubts: list[Span]  # the uses that somebody has to check
    keeps_meaning: bool

    @property
    def is_safe(self) -> bool:
        return self.change.safe and not self.doubts

    def rank(self) -> tuple[bool, int]:
        """Safe fixes come first, from the smallest. Of the unsafe ones, those that keep the output's meaning do."""
        return (False, len(self.change.parts)) if self.is_safe else (True, not self.keeps_meaning)


class Planner:
    def __init__(
        self,
        rules: Rules,
        pairings: Iterable[Pairing],
        silenced: Collection[tuple[str, Pairing]],
        editable: Collection[str],
        workspace: Workspace,
        usage_of: Callable[[Finding], Usage],
    ) -> None:
        """`silenced` holds the rule and the pairing of each finding that the user does not want reported."""
        from outlayer.fixes.editors import Editors  # a run with nothing to fix never loads the editors

        self._rules = rules
        self._silenced = silenced
        self._editable = editable
        self._usage_of = usage_of
        self._editors = Editors(rules, workspace)
        self._faults = cache(self._find_faults)
        self._users: dict[Place, list[Pairing]] = defaultdict(list)
        self._untraced: dict[str, list[Pairing]] = defaultdict(list)
        for pairing in pairings:
            for part in parts_of(pairing):
                self._users[place_of(part)].append(pairing)
            if pairing.output is None and pairing.framework:
                self._untraced[pairing.span.path].append(pairing)

    def fix(self, finding: Finding) -> Fix | None:
        pairing = finding.pairings[0]
        if pairing.output and pairing.output.layer:  # a saved model
            return None
        if pairing.output and (pairing.output.likely or any(step.name == MIXTURE for step in pairing.output.steps)):
            return None  # the arithmetic on the way was written for the values as they are
        if is_config(pairing.span.path) and {part.span.path for part in parts_of(pairing)} != {pairing.span.path}:
            return None  # Hydra's command line can pair either file with another
        for option in sorted(self._options(finding), key=_Option.rank):
            with suppress(NoFixError, RecursionError):
                return self._as_edits(option, pairing)
        return None

    def _options(self, finding: Finding) -> Iterator[_Option]:
        pairing = finding.pairings[0]
        places = {finding.span, *(related.span for related in finding.related)}
        for fault in self._faults(pairing):
            if fault.rule.name != finding.rule or (isinstance(fault.blame, Metric) and fault.blame.span not in places):
                continue
            for remedy in self._remedies(pairing, fault):
                change = self._completed(remedy, pairing, finding.rule)
                is_sound = change and self._suits_all(change, finding) and self._keeps_metrics_right(change, pairing)
                if change and is_sound and (option := self._checked_against_uses(change, finding)):
                    yield option

    def _checked_against_uses(self, change: Change, finding: Finding) -> _Option | None:
        """The change, with the uses that it leaves in doubt. None if it makes one wrong."""
        pairing = finding.pairings[0]
        subject, usage = Subject(pairing, self._rules), self._usage_of(finding)
        changed = [old for old, _ in change.changes(pairing)]
        if any(usage.is_shared(part) for part in changed if isinstance(part, Loss | Metric)):
            return None
        impact = Impact(change, subject)
        repaired = {each.span for each in finding.pairings}
        others = [use for use in usage.of(pairing) if use.consumer != "loss" or use.span not in repaired]
        effects = [(impact.on(use), use.span) for use in others]
        if any(effect is Effect.WRONG for effect, _ in effects):
            return None
        doubts = sorted({span for effect, span in effects if effect is Effect.DOUBTFUL}, key=lambda span: span.order)
        return _Option(change, doubts, impact.keeps_meaning)

    def _find_faults(self, pairing: Pairing) -> list[Fault]:
        subject = Subject(pairing, self._rules)
        return sorted(faults_of(subject).values(), key=lambda fault: blamed_span(subject, fault).order)

    def _broken_rules(self, pairing: Pairing) -> Counter[str]:
        return Counter(fault.rule.name for fault in self._faults(pairing))

    def _remedies(self, pairing: Pairing, fault: Fault) -> Iterator[Change]:
        if remedy := REMEDIES.get(fault.rule.name):
            yield from remedy(Subject(pairing, self._rules), fault)

    def _completed(self, change: Change, pairing: Pairing, rule: str) -> Change | None:
        """The change, extended to repair the faults that it uncovers. None if its own fault or a new one is left.

        For example, `from_logits=True` uncovers an accuracy that now cuts logits at 0.5.
        """
        before = self._broken_rules(pairing)
        for _ in range(MOST_FOLLOW_UPS):
            changed = change.applied_to(pairing)
            after = self._broken_rules(changed)
            if after[rule] >= before[rule]:
                return None
            uncovered = next((fault for fault in self._faults(changed) if fault.rule.name in after - before), None)
            if uncovered is None:
                return change
            if (follow_up := next(self._remedies(changed, uncovered), None)) is None:
                return None
            change = change.then(follow_up)
        return None

    def _suits_all(self, change: Change, finding: Finding) -> bool:
        """Whether every pairing that depends on a changed part is at fault, and is the better for the change."""
        pairing = finding.pairings[0]
        changed = [new for _, new in change.changes(pairing)]
        for other in {*finding.pairings, *(user for part in changed for user in self._users[place_of(part)])}:
            before, after = self._broken_rules(other), self._broken_rules(change.applied_to(other))
            if not after < before or all((rule, other) in self._silenced for rule in before - after):
                return False
        if pairing.output and any(isinstance(part, Step) for part in changed):
            # A different loss in the same file may also take this head, if its own input could not be traced.
            near = (*self._untraced[pairing.span.path], *self._untraced[pairing.output.span.path])
            return all(_kind(other.loss) == _kind(pairing.loss) for other in near)
        return True

    def _keeps_metrics_right(self, change: Change, pairing: Pairing) -> bool:
        """Guards the metrics that no check reports, such as a cut-off of 0.7 on an output that becomes logits."""
        old, new = Subject(pairing, self._rules), Subject(change.applied_to(pairing), self._rules)
        metrics = new.pairing.metrics
        kinds = {self._rules.metrics[metric.name].kind for metric in metrics}
        if old.loss and new.loss and old.loss != new.loss:
            if new.loss.labels == "ids" and not kinds <= {"rows", "ids", "by-shape"}:
                return False
            if new.family == "binary" and kinds & {"rows", "ids"}:
                return False
        if new.profile.metrics_module and new.gives_logits and not old.gives_logits:
            return "f-score" not in kinds and not any((metric.threshold or 0) > NEAR_ZERO for metric in metrics)
        return True

    def _as_edits(self, option: _Option, pairing: Pairing) -> Fix:
        changes = option.change.changes(pairing)
        require(all(new.span.path in self._editable for _, new in changes))
        edits = dict.fromkeys(edit for old, new in changes for edit in self._editors.edits(old, new, pairing))
        require(edits and all(edit.span.path in self._editable for edit in edits))
        require(not any(collide(*two) for two in combinations(edits, 2)))
        safe = option.is_safe and not any(map(self._editors.drops_comment, edits))
        message = "; ".join(words for old, new in changes for words in self._described(old, new))
        if option.doubts:
            message += f"; then check how the output is used, {_listed(option.doubts, pairing)}"
        return Fix(message[0].upper() + message[1:], safe, tuple(sorted(edits, key=lambda edit: edit.span.order)))

    def _described(self, old: Part, new: Part) -> Iterator[str]:
        if isinstance(new, Nodes):
            yield f"set the node count to {new.units}"
        elif isinstance(old, Metric) and isinstance(new, Metric) and old.threshold != new.threshold:
            yield f"cut {old.name} at {new.threshold:g}"
        elif not isinstance(old, Nodes) and new.name != old.name:
            if new.name == LINEAR:
                yield f"remove the {old.name}"
            else:
                yield f"add {new.name}" if old.name == LINEAR else f"replace {old.name} with {new.name}"
        if isinstance(old, Step) and isinstance(new, Step) and old.axis != new.axis:
            yield f"run {new.name} over the classes"
        if isinstance(old, Loss | Metric) and isinstance(new, Loss | Metric) and old.from_logits != new.from_logits:
            flag = self._rules.losses[new.name].flag if isinstance(new, Loss) else None
            yield f"set {flag.name if flag else 'from_logits'}={new.from_logits} on {new.name}"


def collide(first: Edit, second: Edit) -> bool:
    """Whether two edits cannot both be made. Equal ones are made once."""
    one, other = sorted((first.span, second.span), key=lambda span: (span.order, span.end_line, span.end_column))
    if first == second or one.order[:2] != other.order[:2]:
        return False
    return (one.end_line, one.end_column) > (other.line, other.column)


def _listed(uses: list[Span], pairing: Pairing) -> str:
    if is_config(pairing.span.path):
        return "in the code that reads this config"
    places = list(dict.fromkeys(f"{use.path}:{f'cell {use.cell}:' if use.cell else ''}{use.line}" for use in uses))
    more = f" and {len(places) - MOST_NAMED_USES} more" if len(places) > MOST_NAMED_USES else ""
    return f"at {', '.join(places[:MOST_NAMED_USES])}{more}"


def _kind(loss: Loss | None) -> tuple[str, bool | None] | None:
    return (loss.name, loss.from_logits) if loss else None

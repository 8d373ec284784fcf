"""Find the fix for a finding: a remedy that repairs it, harms no other use, and can be written as edits."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from outlayer.checks.catalogue.metrics import NEAR_ZERO
from outlayer.checks.changes import LINEAR, Change, Nodes, Part, Place, parts_of, place_of
from outlayer.checks.judging import faults_of
from outlayer.checks.rule import REMEDIES, Fault
from outlayer.checks.subject import Subject
from outlayer.checks.wording import blamed_span
from outlayer.fixes.carrying import carry
from outlayer.fixes.documents import NoFixError, listed
from outlayer.fixes.effects import Effect, Impact, Verdict
from outlayer.fixes.repairing import Repairer
from outlayer.fixes.usage import UsageFinder
from outlayer.records import MIXTURE, Finding, Fix, Loss, Metric, Pairing, Span, Step, Stop, Use
from outlayer.rules import Rules
from outlayer.workspace import Workspace
from outlayer.workspace.text import is_config

MOST_FOLLOW_UPS = 8  # repairing one fault can uncover others, as in each metric


class _Option(NamedTuple):
    change: Change
    keeps_meaning: bool
    verdicts: dict[Use, Verdict]  # without any activations
    upset: list[tuple[Effect, Span]]  # the uses that it leaves in doubt, or makes wrong
    activations: Mapping[Stop, str] = {}  # that carry it through to the others

    @property
    def is_safe(self) -> bool:
        return self.change.safe and not self.upset

    def rank(self) -> tuple[bool, int]:
        """Safe fixes come first, from the smallest. Of the unsafe ones, those that keep the output's meaning do."""
        return (False, len(self.change.parts)) if self.is_safe else (True, not self.keeps_meaning)


class Planner:
    def __init__(
        self,
        rules: Rules,
        pairings: Collection[Pairing],
        silenced: Collection[tuple[str, Pairing]],
        editable: Collection[str],
        workspace: Workspace,
        usages: UsageFinder,
    ) -> None:
        """`silenced` holds the rule and the pairing of each finding that the user does not want reported."""
        from outlayer.fixes.editors import Editors  # a run with nothing to fix never loads the editors

        self._rules = rules
        self._silenced = silenced
        self._usages = usages
        self._editors = Editors(rules, workspace, editable)
        self._repairer = Repairer(rules, pairings, self._editors, usages)
        self._faults = cache(self._find_faults)
        self._users: dict[Place, list[Pairing]] = defaultdict(list)
        self._untraced: dict[str, list[Pairing]] = defaultdict(list)
        for pairing in pairings:
            for part in parts_of(pairing):
                self._users[place_of(part)].append(pairing)
            if pairing.output is None and pairing.framework:
                self._untraced[pairing.span.path].append(pairing)

    def fix(self, finding: Finding) -> Fix | None:
        if not finding.pairings:
            return self._repairer.fix(finding)
        pairing = finding.pairings[0]
        if pairing.output and pairing.output.layer:  # a saved model
            return None
        if pairing.output and (pairing.output.likely or any(step.name == MIXTURE for step in pairing.output.steps)):
            return None  # the arithmetic on the way was written for the values as they are
        if is_config(pairing.span.path) and {part.span.path for part in parts_of(pairing)} != {pairing.span.path}:
            return None  # Hydra's command line can pair either file with another
        for option in self._best_first(finding):
            with suppress(NoFixError, RecursionError):
                return self._as_edits(option, pairing)
        return None

    def _best_first(self, finding: Finding) -> Iterator[_Option]:
        """A fix that is safe by itself spares the search for the routes to the uses."""
        options = list(self._options(finding))
        yield from sorted((option for option in options if option.is_safe), key=_Option.rank)
        carried = (self._carried(option, finding) or option for option in options if not option.is_safe)
        harmless = (option for option in carried if all(effect < Effect.WRONG for effect, _ in option.upset))
        yield from sorted(harmless, key=_Option.rank)

    def _options(self, finding: Finding) -> Iterator[_Option]:
        pairing = finding.pairings[0]
        places = {finding.span, *(related.span for related in finding.related)}
        for fault in self._faults(pairing):
            if fault.rule.name != finding.rule or (isinstance(fault.blame, Metric) and fault.blame.span not in places):
                continue
            for remedy in self._remedies(pairing, fault):
                change = self._completed(remedy, pairing, finding.rule)
                if change and self._suits_all(change, finding) and self._keeps_metrics_right(change, pairing):
                    yield from self._checked_against_uses(change, finding)

    def _checked_against_uses(self, change: Change, finding: Finding) -> Iterator[_Option]:
        pairing, usage = finding.pairings[0], self._usages.of(finding)
        if not any(usage.is_shared(old) for old, _ in change.changes(pairing) if isinstance(old, Loss | Metric)):
            impact = Impact(change, Subject(pairing, self._rules))
            verdicts = self._verdicts(impact, change, finding)
            upset = [(effect, use.span) for use, (effect, _) in verdicts.items() if effect > Effect.RIGHT]
            yield _Option(change, impact.keeps_meaning, verdicts, upset)

    def _verdicts(self, impact: Impact, change: Change, finding: Finding) -> dict[Use, Verdict]:
        """On the output's other uses. A loss that the change reaches and does not help must get what it got before."""
        repaired = {each.span for each in finding.pairings}
        uses = self._usages.of(finding).of(finding.pairings[0])
        verdicts = {use: impact.on(use) for use in uses if use.consumer != "loss" or use.span not in repaired}
        for other in self._dependents(change, finding):
            if other.output and not self._helps(change, other):
                use = Use(other.span, other.output, "loss")
                verdicts[use] = impact.on(use)._replace(effect=Effect.WRONG)
        return verdicts

    def _carried(self, option: _Option, finding: Finding) -> _Option | None:
        """The option, with activations on the way to the uses that it would upset."""
        pairing = finding.pairings[0]
        upset = [verdict for verdict in option.verdicts.values() if verdict.effect > Effect.RIGHT]
        is_hopeless = any(effect is Effect.WRONG and not conversion for effect, conversion in upset)
        if (
            is_hopeless
            or not any(conversion for _, conversion in upset)
            or not pairing.output
            or is_config(pairing.span.path)
        ):
            return None
        framework = self._editors.framework_of(pairing.output, pairing.framework)

        def can_edit(stop: Stop, name: str) -> bool:
            with suppress(NoFixError):
                return bool(self._editors.activation(stop, name, framework))
            return False

        carried = carry(pairing.output, option.verdicts, self._usages.routes(finding), can_edit)
        return carried and option._replace(upset=carried.left, activations=carried.activations)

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

    def _dependents(self, change: Change, finding: Finding) -> list[Pairing]:
        changed = (new for _, new in change.changes(finding.pairings[0]))
        return list(dict.fromkeys(user for part in changed for user in self._users[place_of(part)]))

    def _helps(self, change: Change, pairing: Pairing) -> bool:
        before, after = self._broken_rules(pairing), self._broken_rules(change.applied_to(pairing))
        return after < before and not all((rule, pairing) in self._silenced for rule in before - after)

    def _suits_all(self, change: Change, finding: Finding) -> bool:
        """Whether every pairing that depends on a changed part is the better for it, or else shares only a step."""
        pairing = finding.pairings[0]
        changed = [new for _, new in change.changes(pairing)]
        sharing = (user for part in changed if not isinstance(part, Step) for user in self._users[place_of(part)])
        if not all(self._helps(change, other) for other in {*finding.pairings, *sharing}):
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
        keeps_places = any(use.consumer == "positions" for use in option.verdicts)
        edits = [edit for part in changes for edit in self._editors.edits(*part, pairing, keeps_places=keeps_places)]
        words = [words for old, new in changes for words in self._described(old, new)]
        for name in dict.fromkeys(option.activations.values()):
            stops = [stop for stop, each in option.activations.items() if each == name]
            framework = self._editors.framework_of(pairing.output, pairing.framework)
            edits += (edit for stop in stops for edit in self._editors.activation(stop, name, framework))
            words.append(f"apply {name} at {listed(stop.span for stop in stops)}")
        message = "; ".join(words)
        doubts = [span for _, span in option.upset]
        return self._editors.as_fix(message[:1].upper() + message[1:], edits, option.change.safe, doubts)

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


def _kind(loss: Loss | None) -> tuple[str, bool | None] | None:
    return (loss.name, loss.from_logits) if loss else None

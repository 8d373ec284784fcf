"""What a rule is made of, and how its file registers it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from outlayer.checks.changes import Change, Repair
from outlayer.checks.prediction import Prediction
from outlayer.checks.subject import Subject
from outlayer.records import Metric, Severity, Step


class Rule(NamedTuple):
    """A kind of fault. Its words are under its name in the `checks` of rules.yaml.

    One mistake often breaks several rules of a `group`, so a group reports only one fault for each pairing. The group
    "activation" compares the head with the loss, and "labels" compares either with the labels. The faults of "metrics"
    are all reported, but only if there is no error. A rule that stands alone has a group of its own.
    """

    name: str
    group: str
    about_labels: bool = False  # the finding also points at the labels
    about_nodes: bool = False  # the fault lies in the node count, and the finding also points there
    supersedes_labels: bool = False  # its fix changes the nodes or the loss, so faults of the labels are not reported
    needs_sure_labels: bool = False  # it is only a warning if the data may turn out otherwise than the code suggests


class Fault(NamedTuple):
    """One breach of a rule, before it is put into words."""

    rule: Rule
    case: str = "default"  # of the rule's wording
    blame: Literal["head", "nodes", "loss"] | Metric = "head"  # what the user would edit
    step: Step | None = None  # the step at fault, if it is not the final activation
    severity: Severity = "error"  # a rule that is a warning in rules.yaml stays one
    facts: Mapping[str, object] = {}  # for its wording, beside those that every rule has
    needs_training: bool = True  # False if it spoils the predictions of a model that is never trained here
    may_suit_other_head: bool = True  # of a use: it would be right for another head, so a branch may guard it


type Faults = Iterator[Fault]
type Changes = Iterator[Change]
type Check = Callable[[Subject], Faults]
type PredictionCheck = Callable[[Prediction], Faults]
type Remedy = Callable[[Subject, Fault], Changes]
type Repairs = Iterator[Repair]
type PredictionRemedy = Callable[[Prediction, Fault], Repairs]

CHECKS: list[tuple[int, Check]] = []
PREDICTION_CHECKS: list[tuple[int, PredictionCheck]] = []
REMEDIES: dict[str, Remedy] = {}
PREDICTION_REMEDIES: dict[str, PredictionRemedy] = {}


def check(precedence: int = 0) -> Callable[[Check], Check]:
    """Register a check. Of a group's faults, errors come before warnings, and then the lowest `precedence` wins."""
    return _registrar(CHECKS, precedence)


def prediction_check(precedence: int = 0) -> Callable[[PredictionCheck], PredictionCheck]:
    """Register a check of a use. A use gets one fault: an error before a warning, and then the lowest `precedence`."""
    return _registrar(PREDICTION_CHECKS, precedence)


def remedy(*rules: Rule) -> Callable[[Remedy], Remedy]:
    """Register a function that yields possible repairs, the best first. The planner tries each against the checks."""

    def register(function: Remedy) -> Remedy:
        REMEDIES.update({rule.name: function for rule in rules})
        return function

    return register


def prediction_remedy(*rules: Rule) -> Callable[[PredictionRemedy], PredictionRemedy]:
    """Register a function that yields possible repairs of a use, the best first."""

    def register(function: PredictionRemedy) -> PredictionRemedy:
        PREDICTION_REMEDIES.update({rule.name: function for rule in rules})
        return function

    return register


def _registrar[F](checks: list[tuple[int, F]], precedence: int) -> Callable[[F], F]:
    def register(function: F) -> F:
        checks.append((precedence, function))
        checks.sort(key=lambda entry: entry[0])
        return function

    return register

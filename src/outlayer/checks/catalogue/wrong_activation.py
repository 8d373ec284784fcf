"""An activation gives values that its loss, its task or the next activation cannot use."""

from dataclasses import replace

from outlayer.checks.changes import LINEAR, Change
from outlayer.checks.rule import Changes, Fault, Faults, Rule, check, remedy
from outlayer.checks.subject import Subject
from outlayer.checks.values import SOFTMAXES
from outlayer.records import Step

RULE = Rule("wrong-activation", "activation")
_DESTRUCTIVE = ("relu", "relu6", "tanh", "softsign")  # these erase or cap logits; the others only bend them


@check(precedence=50)
def before_loss(subject: Subject) -> Faults:
    kind = subject.values.kind
    # A pooled ReLU is how networks such as SqueezeNet are meant to end.
    is_distorted = kind == "activated" and not subject.values.pooled
    match subject.expects:
        case "logits" if kind == "log-probabilities" and subject.family == "binary":
            yield Fault(RULE, "logits")
        case "logits" if is_distorted and subject.family != "poisson":
            yield Fault(RULE, "logits", severity="error" if subject.activation in _DESTRUCTIVE else "warning")
        case "probabilities" | "log-probabilities" if kind in ("activated", "log-probabilities"):
            # Positive values will do for a loss that divides them by their sum: exp(x) / sum(exp(x)) is a softmax.
            is_positive = subject.activation in ("exponential", "softplus")
            if kind != subject.expects and not (is_positive and subject.loss and subject.loss.normalises):
                yield Fault(RULE, harm_of_other_values(subject))
        case "scores" if subject.never_negative:
            yield Fault(RULE, "scores", severity="warning")


@check(precedence=50)
def without_loss(subject: Subject) -> Faults:
    is_classifier = subject.task and subject.task.predicts != "values"
    has_no_loss = subject.loss is None and subject.pairing.reason is None
    if is_classifier and has_no_loss and subject.values.kind == "activated" and not subject.values.pooled:
        yield Fault(RULE, "task", severity="warning")


@check(precedence=80)
def before_final_activation(subject: Subject) -> Faults:
    for before, step in zip(subject.stages, subject.output.steps, strict=False):
        first = before.step
        if first and first.name in _DESTRUCTIVE and not before.pooled and step.name in (*SOFTMAXES, "sigmoid"):
            facts = {"second": step.name}
            yield Fault(RULE, "chain", step=first, severity="warning", facts=facts, needs_training=False)


def harm_of_other_values(subject: Subject) -> str:
    """What happens when a loss on probabilities or their logarithms gets other values, as a case of the wording."""
    if subject.expects == "log-probabilities":
        return "unbounded"
    if subject.family == "overlap" or not (subject.profile.clips or subject.family == "binary"):
        return "undefined"
    return "clipped" if subject.profile.clips else "crash"


@remedy(RULE)
def replace_activation(subject: Subject, _: Fault) -> Changes:
    yield from (Change(replace(step, name=LINEAR)) for step in subject.activations[:-1])
    if subject.activations and (wanted := suited_activation(subject)):
        yield Change(replace(subject.activations[-1], name=wanted))


def suited_activation(subject: Subject) -> str | None:
    """The one activation that gives the loss what it expects, if there is one."""
    if subject.expects in ("logits", "scores"):
        return LINEAR
    if subject.expects == "log-probabilities":
        return "log_softmax"
    return {"binary": "sigmoid", "categorical": "softmax"}.get(subject.family or "")


def is_plain_squashing(step: Step | None) -> bool:
    """Whether a fix can do just the same elsewhere."""
    return step is not None and step.name in ("sigmoid", "softmax") and step.axis == "classes"

"""The facts that any rule's message and help may name. A fault brings those that only its own rule needs."""

from outlayer.checks.rule import Fault
from outlayer.checks.subject import Subject
from outlayer.records import Metric


def facts_of(subject: Subject, fault: Fault) -> dict[str, object]:
    step, target, profile = fault.step or subject.values.step, subject.target, subject.profile
    binary = profile.binary_loss
    return {
        "activation": step.name if step else "linear",
        "units": subject.output.units or "class",
        "nodes": counted(subject.units, "node"),
        "metric": fault.blame.name if isinstance(fault.blame, Metric) else "",
        "loss": subject.pairing.loss.name if subject.pairing.loss else "the loss",
        "expects": subject.expects,
        "flag": subject.loss.flag.name if subject.loss and subject.loss.flag else "",
        "columns": counted(target.width or (target.shape[-1] if target.shape else 1), "column"),
        "encoding": target.encoding,
        "low": _number(target.low),
        "high": _number(target.high),
        "task": target.task,
        "framework": profile.title,
        "silent": f", or {profile.on_bad_ids}" if profile.on_bad_ids else "",
        # What to use instead.
        "wanted": _wanted_activation(subject),
        "head": _recommended_head(subject),
        "binary": f"{binary}, with no activation" if subject.prefers_logits else f"sigmoid with {binary}",
        "for_ids": _with_flag(subject, profile.ids_loss),
        "for_rows": _with_flag(subject, profile.rows_loss),
        "regression": profile.regression_loss,
        **fault.facts,
    }


def _wanted_activation(subject: Subject) -> str:
    if subject.expects == "log-probabilities":
        return "log_softmax"
    if subject.family == "binary" or subject.units == 1:
        return "sigmoid"
    return "sigmoid or softmax" if subject.family == "overlap" else "softmax"


def _recommended_head(subject: Subject) -> str:
    if subject.task is None:
        return ""
    head, rules = subject.task.heads[0], subject.rules
    name = head.loss.get(subject.framework or next(iter(rules.frameworks)))
    if name is None:  # the task names no loss for this framework
        return f"a {rules.losses[next(iter(head.loss.values()))].family} loss"
    loss = rules.losses[name]
    raw = head.activation == "linear" or loss.expects == "logits" or (loss.flag and loss.flag.default)
    return f"{name}, with {'no activation' if raw else head.activation}"


def _with_flag(subject: Subject, loss: str) -> str:
    flag = subject.rules.losses[loss].flag
    return f"{loss} with {flag.name}=True" if flag and "logits" in (subject.expects, subject.values.kind) else loss


def counted(count: object, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _number(value: float | None) -> str:
    if value is None:
        return "?"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"

"""Check a live Keras model or PyTorch module, with its loss and its real labels."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from outlayer.checks import judge, make_finding
from outlayer.errors import OutlayerError, did_you_mean
from outlayer.live.observation import Observation
from outlayer.live.report import Report, Verdict
from outlayer.live.tape import caller
from outlayer.live.targets import missing_labels, with_target
from outlayer.records import Finding, Severity, Target
from outlayer.rules import Rules, load_rules

__all__ = ["Report", "Verdict", "check"]

_REFUSED_LABELS = ("label-dtype", "label-encoding", "label-range", "label-shape", "node-count")


def check(
    model: Any,
    y: Any = None,
    *,
    loss: Any = None,
    x: Any = None,
    task: str | None = None,
    classes: int | None = None,
    ignore: str | Iterable[str] = (),
    fail_on: Severity = "error",
    rules: str | os.PathLike[str] | None = None,
) -> Report:
    """Check a model's output against its loss and its labels, and leave the model as it was.

    `y` holds the labels as the loss will get them: one batch, or better all of them. `x` is one batch of inputs.
    `loss` defaults to the one that a Keras model was compiled with. `task` and `classes` declare what the labels
    cannot show. The report is false if it has a finding at or above `fail_on`, or if nothing could be checked.
    """
    known = load_rules(rules)
    ignored = _rule_names(ignore, known)
    if fail_on not in ("error", "warning"):
        raise OutlayerError(f"fail_on: should be 'error' or 'warning', not {fail_on!r}.")
    if classes is not None and not (hasattr(classes, "__index__") and classes >= 2):
        raise OutlayerError(f"classes: should be a whole number, 2 or more, not {classes!r}.")
    declared = Target(task=task and known.require_task(str(task), "task"), classes=classes and int(classes))

    findings: dict[tuple[str, str], Finding] = {}
    verdicts = []
    observations = _observations(model, y, loss, x, known)
    for observation in observations:
        pairing = with_target(observation, declared, known)
        # One at a time, as all the outputs of a live model share one span.
        found, (coverage,) = judge([pairing], known)
        for finding in (*found, *missing_labels(observation, known)):
            findings.setdefault((finding.rule, finding.message), replace(finding, pairings=(pairing,)))
        verdicts.append(Verdict(observation.name, pairing, coverage.reason))
    reported = [finding for finding in findings.values() if finding.rule not in ignored]
    # A crash is reported only if no error explains it. An ignored error about the labels still explains it.
    causes = [*reported, *(finding for finding in findings.values() if finding.rule in _REFUSED_LABELS)]
    if "broken-loss" not in ignored and not any(finding.severity == "error" for finding in causes):
        reported += _broken_losses(observations, verdicts, known)
    return Report(tuple(reported), tuple(verdicts), fail_on)


def _broken_losses(observations: list[Observation], verdicts: list[Verdict], rules: Rules) -> Iterator[Finding]:
    for observation, verdict in zip(observations, verdicts, strict=True):
        if observation.trial and (failure := observation.trial()):
            pairing = verdict.pairing
            name = pairing.loss.name if pairing.loss and failure.case == "crash" else "the loss"
            name += f" of {observation.name}" if observation.name != "output" else ""
            finding = make_finding(rules, "broken-loss", pairing.span, failure.case, loss=name, reason=failure.reason)
            yield replace(finding, pairings=(pairing,))


def _observations(model: Any, y: Any, loss: Any, x: Any, rules: Rules) -> list[Observation]:
    """A model's framework is loaded already, so no other is ever imported."""
    if isinstance(loss, type):
        raise OutlayerError(f"loss: is a class. Pass an instance, as in loss={loss.__name__}().")
    # Keras comes first: on its torch backend, a model is a torch module too.
    for name in ("keras", "tf_keras"):
        if (keras := sys.modules.get(name)) and isinstance(model, keras.Model):
            from outlayer.live.keras_model import keras_observations

            return keras_observations(keras, model, y, loss, x, caller(), rules)
    if (torch := sys.modules.get("torch")) and isinstance(model, torch.nn.Module):
        from outlayer.live.torch_model import torch_observations

        return torch_observations(model, y, loss, x, caller(), rules)
    given = f"the class {model.__name__}" if isinstance(model, type) else f"a {type(model).__name__}"
    hint = " For a file, use outlayer.lint." if isinstance(model, str | os.PathLike) else ""
    raise OutlayerError(f"model: should be a Keras model or a PyTorch module, not {given}.{hint}")


def _rule_names(given: str | Iterable[str], rules: Rules) -> list[str]:
    names = [name.strip() for name in (given.split(",") if isinstance(given, str) else given)]
    for name in names:
        if name not in rules.checks:
            raise OutlayerError(f"ignore: there is no rule '{name}'.{did_you_mean(name, rules.checks)}")
    return names

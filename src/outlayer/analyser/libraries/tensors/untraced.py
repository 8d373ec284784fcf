"""Values of which nothing is known, but for the metrics that read them."""

from typing import NamedTuple

from outlayer.analyser.engine import Conditions, List, Run, Scope, Site, Unknown, Value
from outlayer.analyser.libraries.core.analysis import record, state_of
from outlayer.analyser.libraries.core.tensors import Tensor
from outlayer.records import LABELS


class MetricCall(NamedTuple):
    intake: str
    name: str
    site: Site
    conditions: Conditions
    scope: Scope


def compare_metrics(values: Value, new: MetricCall, run: Run) -> None:
    """Whatever they are, the same values cannot suit both a ranking metric and a metric of labels."""
    if not isinstance(values, Unknown | Tensor | List) or run.thorough:
        return
    parts = getattr(values, "cut_from", None) or (values,)  # `p[mask]` is the same each time
    readings = state_of(run).metrics.setdefault(tuple(map(id, parts)), (values, []))[1]
    values = parts[0]
    may_have_been_cut = isinstance(values, List) or getattr(values, "is_overwritten", False)
    for old in readings if new.intake == "scores" or not may_have_been_cut else ():
        is_on_one_path = (
            old.conditions.items() <= new.conditions.items() or new.conditions.items() <= old.conditions.items()
        )
        if old.intake != new.intake and old.scope is new.scope and is_on_one_path:
            labels, scores = (old, new) if new.intake == "scores" else (new, old)
            record(run, Tensor().then(LABELS, labels.site), "scores", scores.site, name=scores.name)
    readings.append(new)
